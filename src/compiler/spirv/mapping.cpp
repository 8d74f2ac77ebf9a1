#include "compiler/spirv/mapping.h"

namespace tepui {
namespace {

using namespace spv;

constexpr spirv_operation operations[] = {
#define ROW(form, op, types, instruction)                                                          \
   {spirv_form::form, opcode::op, domain::types, instruction},
#include "compiler/spirv/operations.inc"
};

constexpr unsigned row_count = std::size(operations);
static_assert(row_count < UINT8_MAX);

constexpr unsigned instruction_limit = OpAtomicFAddEXT + 1;

/// Row numbers, with row_count for none.
struct row_index {
   std::array<uint8_t, opcode_count> by_opcode;
   std::array<uint8_t, instruction_limit> by_core_instruction;
   std::array<uint8_t, GLSLstd450Count> by_extended_instruction;
};

constexpr row_index first_rows = [] {
   row_index index{};
   index.by_opcode.fill(row_count);
   index.by_core_instruction.fill(row_count);
   index.by_extended_instruction.fill(row_count);
   for (unsigned row = row_count; row-- > 0;) {
      const spirv_operation &operation = operations[row];
      index.by_opcode[unsigned(operation.op)] = uint8_t(row);
      if (operation.form == spirv_form::extended)
         index.by_extended_instruction.at(operation.instruction) = uint8_t(row);
      else
         index.by_core_instruction.at(operation.instruction) = uint8_t(row);
   }
   return index;
}();

uint8_t domain_bit(base_type base)
{
   if (is_float(base))
      return domain::floats;
   if (is_integer(base))
      return is_signed(base) ? domain::signed_integers : domain::unsigned_integers;
   return base == base_type::boolean ? domain::booleans : domain::references;
}

const spirv_operation *find_row(opcode op, base_type base, std::optional<spirv_form> form)
{
   const uint8_t wanted = domain_bit(base);
   for (unsigned row = first_rows.by_opcode[unsigned(op)]; row < row_count; row++) {
      const spirv_operation &operation = operations[row];
      if (operation.op == op && (operation.domain & wanted) && (!form || operation.form == *form))
         return &operation;
   }
   return nullptr;
}

const spirv_operation *indexed_row(std::span<const uint8_t> index, uint32_t instruction)
{
   const bool is_known = instruction < index.size() && index[instruction] < row_count;
   return is_known ? &operations[index[instruction]] : nullptr;
}

} // namespace

const spirv_operation *find_spirv_operation(opcode op, base_type base)
{
   return find_row(op, base, std::nullopt);
}

const spirv_operation *find_spirv_operation(opcode op, base_type base, spirv_form form)
{
   return find_row(op, base, form);
}

const spirv_operation *find_core_instruction(uint32_t instruction)
{
   return indexed_row(first_rows.by_core_instruction, instruction);
}

const spirv_operation *find_extended_instruction(uint32_t instruction)
{
   return indexed_row(first_rows.by_extended_instruction, instruction);
}

} // namespace tepui
