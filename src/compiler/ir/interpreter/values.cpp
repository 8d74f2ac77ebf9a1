#include "compiler/ir/evaluate.h"
#include "compiler/ir/interpreter/machine.h"

#include <algorithm>

namespace tepui::interpreter {
namespace {

constexpr ir_scalar undefined_bits = 0xdead'beef'dead'beef;

bool is_common_to_lanes(const ir_variable &variable)
{
   return variable.is_memory() ||
          (variable.is_read_only() && variable.mode != variable_mode::input);
}

} // namespace

void fill_undefined(const ir_type *type, ir_scalar *cells)
{
   if (type->is_aggregate()) {
      for (uint32_t i = 0; i < type->part_count(); i++)
         fill_undefined(type->part(i), cells + type->part_offset(i));
   } else if (type->rows > 0) {
      std::fill_n(cells, type->components, undefined_bits & scalar_mask(type->base));
   }
}

void apply(opcode op, const ir_expression &model, std::span<const ir_scalar *const> operands,
           ir_scalar *result)
{
   // evaluate() asks a node's operands for nothing but their types.
   struct {
      ir_expression node;
      const ir_expression *operands[2];
   } tree{{.op = op, .operand_count = uint32_t(operands.size()), .type = model.type},
          {&model, &model}};
   evaluate(tree.node, operands, result);
}

ir_scalar *machine::allocate(const ir_type *type)
{
   return std::pmr::polymorphic_allocator<ir_scalar>(&scratch).allocate(type->components);
}

int64_t machine::integer(const ir_expression &node, unsigned component)
{
   return to_integer(value(node)[component], node.type->base);
}

const ir_scalar *machine::value(const ir_expression &node)
{
   if (node.is_constant())
      return node.payload.values;
   if (node.op == opcode::combine)
      return value(*node.operand(0));
   if (node.is_path()) {
      const place source = locate(node);
      if (source.where == place::kind::cells)
         return source.cells;
      ir_scalar *result = allocate(node.type);
      read(source, result);
      return result;
   }

   ir_scalar *result = allocate(node.type);
   if (can_evaluate(node.op)) {
      const ir_scalar **operands =
         std::pmr::polymorphic_allocator<const ir_scalar *>(&scratch).allocate(node.operand_count);
      for (uint32_t i = 0; i < node.operand_count; i++)
         operands[i] = value(*node.operand(i));
      if (node.op == opcode::index && *operands[1] >= node.operand(0)->type->part_count()) {
         fail("index {} is out of bounds of {}", integer(*node.operand(1)),
              type_name(node.operand(0)->type));
      }
      evaluate(node, {operands, node.operand_count}, result);
   } else if (node.op == opcode::undefined) {
      fill_undefined(node.type, result);
   } else if (node.op == opcode::array_length) {
      *result = array_length(*node.operand(0));
   } else if (node.op == opcode::texels_resident) {
      *result = true;
   } else if (info(node.op).payload == payload_kind::roles) {
      run_texture(node, result);
   } else {
      fail("'{}' is not modelled", info(node.op).name);
   }
   return result;
}

void machine::initialize(const ir_variable &variable, ir_scalar *cells)
{
   if (variable.initializer)
      std::copy_n(value(*variable.initializer), variable.type->components, cells);
   else if (variable.mode == variable_mode::input)
      read_input(variable, cells);
   else if (variable.is_read_only())
      fail("'{}' has no value", variable.name);
   else
      fill_undefined(variable.type, cells);
}

/// A variable gets its cells on first use. A local loses its value between calls, so that a store
/// that a pass has wrongly removed is not covered up by the one before.
ir_scalar *machine::cells_of(const ir_variable &variable)
{
   variable_storage &stored = storage[variable.id];
   const size_t size = variable.type->components;
   const size_t copies = is_common_to_lanes(variable) ? 1 : lanes.size();
   if (stored.activation == 0 ||
       (variable.mode == variable_mode::local && stored.activation != activation)) {
      stored.activation = activation;
      stored.cells.resize(size * copies);
      if (variable.mode == variable_mode::output)
         stored.is_written.resize(size * copies, variable.initializer != nullptr);
      const size_t asking = current;
      for (current = 0; current < copies; current++)
         initialize(variable, stored.cells.data() + current * size);
      current = asking;
   }
   return stored.cells.data() + (copies == 1 ? 0 : current * size);
}

ir_scalar *machine::result_of(const ir_effect &effect)
{
   return effect.result ? cells_of(*effect.result) : allocate(effect.operation->type);
}

} // namespace tepui::interpreter
