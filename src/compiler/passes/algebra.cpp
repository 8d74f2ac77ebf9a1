// Matches the rules of algebra_rules.inc.
//
//    multiply(multiply(2.0, x), 4.0)      =>   multiply(x, 8.0)
//
// Rules see one tree and never look through a temporary. What is nested has no other reader, so a
// rule that takes it apart cannot leave the old computation alive beside the new one.

#include "compiler/passes/algebra_pattern.h"
#include "compiler/passes/simplify.h"

#include <algorithm>
#include <cmath>

namespace tepui {
namespace {

using term = algebra_pattern::term;
using kind = algebra_pattern::kind;

enum class exactness : uint8_t { exact, inexact };

constexpr uint64_t opcode_bit(opcode op)
{
   return uint64_t{1} << (unsigned(op) % 64);
}

struct rule {
   algebra_pattern pattern;
   algebra_pattern replacement;
   uint8_t domain;
   exactness rounding;
};

using namespace domain;

constexpr rule rules[] = {
#define RULE(pattern, replacement, domain, rounding)                                               \
   {pattern, replacement, domain, exactness::rounding},
#include "compiler/passes/algebra_rules.inc"
};

/// Lets nearly every node be turned away without matching anything.
struct rule_index {
   struct range {
      uint8_t first = 0;
      uint8_t end = 0;
   };

   range by_opcode[opcode_count] = {};
   /// The opcodes that a rule needs among the operands of the root.
   uint64_t needed_operands[std::size(rules)] = {};

   consteval rule_index()
   {
      static_assert(std::size(rules) < 256);
      for (size_t i = 0; i < std::size(rules); i++) {
         const term *root = &rules[i].pattern.root();
         range &found = by_opcode[unsigned(root->op)];
         if (found.end != 0 && found.end != i)
            throw "the rules of one opcode must stand together";
         found = {found.end == 0 ? uint8_t(i) : found.first, uint8_t(i + 1)};
         for (const term *operand = root + 1; operand < root + root->size; operand += operand->size)
            needed_operands[i] |= operand->what == kind::any_value ? 0 : opcode_bit(operand->op);
      }
   }
};

constexpr rule_index rule_lookup;

uint8_t domain_of(const ir_type &type)
{
   if (type.is_integer())
      return type.is_signed() ? signed_integers : unsigned_integers;
   if (type.is_float())
      return floats;
   return type.is_boolean() ? booleans : references;
}

/// Whether combining it with another such constant can neither overflow nor swamp a value. That
/// also leaves alone the trick of rounding by adding and subtracting a large number.
bool is_moderate(const ir_expression &constant)
{
   const double limit = constant.type->base == base_type::float16 ? 0x1p7 : 0x1p20;
   return std::ranges::all_of(constant.values(), [&](ir_scalar bits) {
      const double size = std::fabs(to_double(bits, constant.type->base));
      return size <= limit && size >= 1 / limit;
   });
}

class rule_match {
public:
   bool match(const term &pattern, ir_expression &value)
   {
      switch (pattern.what) {
      case kind::operation: return value.op == pattern.op && match_operands(pattern, value);
      case kind::number: return !value.type->is_reference() && value.is_constant_of(pattern.number);
      case kind::all_ones:
         return value.is_constant() && std::ranges::all_of(value.values(), [&](ir_scalar bits) {
                   return bits == scalar_mask(value.type->base);
                });
      case kind::any_constant:
         if (!value.is_constant() || (value.type->is_float() && !is_moderate(value)))
            return false;
         break;
      case kind::any_value: break;
      }
      ir_expression *&captured = captures[pattern.capture];
      if (!captured)
         captured = &value;
      return captured == &value || same_tree(*captured, value);
   }

   bool fits(const rule &candidate) const
   {
      const ir_type &subject = *captures[0]->type;
      const bool may_round = candidate.rounding == exactness::inexact && subject.is_float();
      return (domain_of(subject) & candidate.domain) && !(may_round && is_precise);
   }

   ir_expression *replace(ir_builder &builder, const rule &chosen, const ir_expression &root)
   {
      for (unsigned i = 0; i < algebra_pattern::capture_count; i++) {
         is_repeated[i] = chosen.replacement.mentions(i) > 1;
         if (is_repeated[i])
            captures[i] = builder.reuse(captures[i]);
      }
      return build(builder, chosen.replacement.root(), root);
   }

private:
   bool match_operands(const term &pattern, ir_expression &value)
   {
      is_precise |= value.is_precise;
      const rule_match before = *this;
      for (unsigned swap = 0; swap <= unsigned(value.has(property::commutative)); swap++) {
         const term *operand = &pattern + 1;
         unsigned i = 0;
         while (i < value.operand_count && match(*operand, *value.operand(i < 2 ? i ^ swap : i))) {
            operand += operand->size;
            i++;
         }
         if (i == value.operand_count)
            return true;
         *this = before;
      }
      return false;
   }

   static bool is_literal(const term &part)
   {
      return part.what == kind::number || part.what == kind::all_ones;
   }

   static ir_expression *literal(ir_builder &builder, const term &part, const ir_type *type)
   {
      return part.what == kind::all_ones ? builder.constant_bits(type, ~ir_scalar{0})
                                         : builder.constant_number(type, part.number);
   }

   /// A literal has the type of the whole result.
   ir_expression *build(ir_builder &builder, const term &part, const ir_expression &root)
   {
      if (is_literal(part))
         return literal(builder, part, root.type);
      if (part.what != kind::operation) {
         ir_expression *captured = captures[part.capture];
         return is_repeated[part.capture] ? builder.clone(captured) : captured;
      }

      ir_expression *operands[4];
      unsigned count = 0;
      for (const term *operand = &part + 1; operand < &part + part.size; operand += operand->size)
         operands[count++] = build(builder, *operand, root);
      ir_expression *result = builder.operation(part.op, std::span(operands, count));
      if (!result->is_constant()) {
         result->is_precise = is_precise;
         result->is_relaxed = root.is_relaxed;
      }
      return simplify(builder, result);
   }

   ir_expression *captures[algebra_pattern::capture_count] = {};
   bool is_repeated[algebra_pattern::capture_count] = {};
   bool is_precise = false;
};

} // namespace

ir_expression *apply_algebra_rules(ir_builder &builder, ir_expression &value)
{
   const rule_index::range candidates = rule_lookup.by_opcode[unsigned(value.op)];
   if (candidates.end == 0)
      return nullptr;
   uint64_t operands = 0;
   for (const ir_expression *operand : value.operands())
      operands |= opcode_bit(operand->op);

   for (unsigned i = candidates.first; i < candidates.end; i++) {
      if (rule_lookup.needed_operands[i] & ~operands)
         continue;
      rule_match attempt;
      if (attempt.match(rules[i].pattern.root(), value) && attempt.fits(rules[i]))
         return attempt.replace(builder, rules[i], value);
   }
   return nullptr;
}

} // namespace tepui
