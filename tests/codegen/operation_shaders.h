#pragma once

#include "compiler/ir/shader.h"

namespace tepui::test {

/// A compute shader of one precise operation. Each workgroup has a row of 64-bit cells in binding
/// 0: four for each operand's components, and then four for the result's.
struct operation_shader {
   static constexpr unsigned result_cell = 16;
   static constexpr unsigned row_cells = 20;

   opcode op;
   /// What T stands for, or what is converted.
   base_type base;
   const ir_type *result;
   std::vector<const ir_type *> operands;
   ir_payload payload{};
   /// Each goes through a broadcast.
   bool has_uniform_operands = false;

   std::string name() const;
   ir_shader build() const;
};

/// Rows that pair each edge value of the first operand with each of the second.
std::vector<ir_scalar> input_rows(const operation_shader &one, uint32_t count);
bool is_defined(const operation_shader &one, ir_scalar first, ir_scalar second);

/// Every arithmetic and subgroup operation on every type that it takes, and every conversion.
std::vector<operation_shader> operation_shaders();

} // namespace tepui::test
