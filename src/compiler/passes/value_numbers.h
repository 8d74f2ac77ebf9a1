#pragma once

#include "compiler/ir/expression.h"

#include <vector>

namespace tepui {

/// A scoped hash table that gives equal numbers to equal computations. Numbers count up from 0 in
/// the order that values are first seen.
class value_numbers {
public:
   static constexpr uint32_t none = UINT32_MAX;

   value_numbers();

   /// `state` tells apart nodes that are written alike but read different things. The node must not
   /// change afterwards, apart from its operands.
   uint32_t find_or_add(const ir_expression &node, std::span<const uint32_t> operands,
                        uint32_t state);

   uint32_t count() const { return uint32_t(values.size()); }
   uint32_t operand_of(uint32_t number, unsigned index) const
   {
      return operand_numbers[values[number].first_operand + index];
   }
   /// Forgets the values from this number on.
   void truncate(uint32_t first);

private:
   struct value {
      const ir_expression *node;
      uint32_t hash;
      uint32_t state;
      uint32_t first_operand;
      uint32_t next_in_bucket;
   };

   bool is_same(const value &known, const ir_expression &node,
                std::span<const uint32_t> operands) const;
   void link(uint32_t number);

   std::vector<value> values;
   std::vector<uint32_t> operand_numbers;
   std::vector<uint32_t> buckets;
};

} // namespace tepui
