#include "compiler/passes/value_numbers.h"

#include "util/hash_map.h"

#include <algorithm>

namespace tepui {
namespace {

constexpr size_t initial_capacity = 256;

uint64_t hash_of_payload(const ir_expression &node)
{
   switch (info(node.op).payload) {
   case payload_kind::variable: return node.variable()->id;
   case payload_kind::number: return node.payload.number;
   case payload_kind::roles: return node.payload.roles;
   case payload_kind::words: return node.payload.words.first;
   case payload_kind::swizzle: return node.swizzle().components[0];
   case payload_kind::values: {
      uint64_t hash = 0;
      for (const ir_scalar bits : node.values().first(std::min(node.type->components, 16U)))
         hash = hash_combine(hash, bits);
      return hash;
   }
   default: return 0;
   }
}

} // namespace

value_numbers::value_numbers() : buckets(initial_capacity, none)
{
   values.reserve(initial_capacity);
   operand_numbers.reserve(initial_capacity);
}

bool value_numbers::is_same(const value &known, const ir_expression &node,
                            std::span<const uint32_t> operands) const
{
   const ir_expression &other = *known.node;
   if (other.op != node.op || other.type != node.type ||
       other.operand_count != node.operand_count || other.is_precise != node.is_precise ||
       other.is_nonuniform != node.is_nonuniform || other.is_relaxed != node.is_relaxed ||
       !same_payload(other, node))
      return false;

   const uint32_t *numbers = operand_numbers.data() + known.first_operand;
   const size_t swapped =
      node.has(property::commutative) && numbers[0] == operands[1] && numbers[1] == operands[0] ? 2
                                                                                                : 0;
   return std::equal(operands.begin() + swapped, operands.end(), numbers + swapped);
}

uint32_t value_numbers::find_or_add(const ir_expression &node, std::span<const uint32_t> operands,
                                    uint32_t state)
{
   uint64_t mixed = hash_combine(uint64_t{state} << 32 | node.type->id << 8 | unsigned(node.op),
                                 hash_of_payload(node) << 16);
   const size_t unordered = node.has(property::commutative) ? 2 : 0;
   if (unordered)
      mixed = hash_combine(mixed, uint64_t{operands[0]} * operands[1] + operands[0] + operands[1]);
   for (const uint32_t operand : operands.subspan(unordered))
      mixed = hash_combine(mixed, operand);
   const auto hash = uint32_t(mixed);

   for (uint32_t i = buckets[hash & (buckets.size() - 1)]; i != none;
        i = values[i].next_in_bucket) {
      if (values[i].hash == hash && values[i].state == state && is_same(values[i], node, operands))
         return i;
   }

   if (values.size() == buckets.size()) {
      buckets.assign(buckets.size() * 4, none);
      for (uint32_t i = 0; i < count(); i++)
         link(i);
   }
   values.push_back({&node, hash, state, uint32_t(operand_numbers.size()), none});
   for (const uint32_t operand : operands)
      operand_numbers.push_back(operand);
   link(count() - 1);
   return count() - 1;
}

void value_numbers::link(uint32_t number)
{
   value &linked = values[number];
   linked.next_in_bucket = std::exchange(buckets[linked.hash & (buckets.size() - 1)], number);
}

/// The newest value is always the first of its bucket.
void value_numbers::truncate(uint32_t first)
{
   if (first < count())
      operand_numbers.resize(values[first].first_operand);
   for (; count() > first; values.pop_back())
      buckets[values.back().hash & (buckets.size() - 1)] = values.back().next_in_bucket;
}

} // namespace tepui
