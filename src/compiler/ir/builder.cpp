#include "compiler/ir/builder.h"

#include "compiler/ir/evaluate.h"
#include "compiler/ir/signature.h"
#include "compiler/ir/visit.h"

#include <algorithm>

namespace tepui {
namespace {

bool follows_shape(type_rule rule)
{
   return rule == type_rule::T || rule == type_rule::B || rule == type_rule::N;
}

/// Whether cloning it is as good as a temporary.
bool is_stable_and_cheap(const ir_expression &value)
{
   switch (value.op) {
   case opcode::constant:
   case opcode::undefined: return true;
   case opcode::variable: return value.variable()->is_immutable();
   case opcode::member:
   case opcode::swizzle: return is_stable_and_cheap(*value.operand(0));
   case opcode::index:
      return value.operand(1)->is_constant() && is_stable_and_cheap(*value.operand(0));
   default: return false;
   }
}

bool is_identity(const ir_swizzle &swizzle, unsigned components)
{
   for (unsigned i = 0; i < swizzle.count; i++) {
      if (swizzle.components[i] != i)
         return false;
   }
   return swizzle.count == components;
}

} // namespace

texture_operands texture_operands::of(const ir_expression &operation)
{
   texture_operands operands;
   for (unsigned role = 0; role < texture_role_count; role++)
      operands.by_role[role] = operation.texture_operand(texture_role(role));
   return operands;
}

ir_expression *ir_builder::node(opcode op, const ir_type *type, operand_list operands,
                                ir_payload payload)
{
   void *memory = shader.memory().allocate(sizeof(ir_expression) + operands.size_bytes());
   auto *result = new (memory) ir_expression{
      .op = op, .operand_count = uint32_t(operands.size()), .type = type, .payload = payload};
   std::ranges::copy(operands, result->operands().begin());
   return result;
}

ir_expression *ir_builder::fold(ir_expression *tree)
{
   for (const ir_expression *operand : tree->operands()) {
      if (!operand->is_constant())
         return tree;
   }
   if (!can_evaluate(tree->op))
      return tree;

   // A part of a table shares the table's values, however large it is.
   if (tree->op == opcode::member || tree->op == opcode::index) {
      const ir_expression &whole = *tree->operand(0);
      const uint64_t index =
         tree->op == opcode::member ? tree->member_index() : tree->operand(1)->values()[0];
      const uint32_t offset = whole.type->part_offset(index < whole.type->part_count() ? index : 0);
      return node(opcode::constant, tree->type, {}, {.values = whole.payload.values + offset});
   }

   const auto inputs = shader.memory().create_array<const ir_scalar *>(tree->operand_count);
   for (unsigned i = 0; i < inputs.size(); i++)
      inputs[i] = tree->operand(i)->payload.values;
   const auto values = shader.memory().create_array<ir_scalar>(tree->type->components);
   evaluate(*tree, inputs, values.data());
   return node(opcode::constant, tree->type, {}, {.values = values.data()});
}

ir_expression *ir_builder::constant(const ir_type *type, std::span<const ir_scalar> values)
{
   assert(values.size() == type->components);
   return node(opcode::constant, type, {}, {.values = shader.memory().copy_array(values).data()});
}

ir_expression *ir_builder::constant_bits(const ir_type *type, ir_scalar bits)
{
   const auto values = shader.memory().create_array<ir_scalar>(type->components);
   std::ranges::fill(values, type->rows > 0 ? bits & scalar_mask(type->base) : bits);
   return node(opcode::constant, type, {}, {.values = values.data()});
}

ir_expression *ir_builder::constant_number(const ir_type *type, double value)
{
   return constant_bits(type, from_double(value, type->base));
}

ir_expression *ir_builder::bool_constant(bool value)
{
   return constant_bits(scalar_type(base_type::boolean), value);
}

ir_expression *ir_builder::int_constant(int32_t value)
{
   return constant_bits(scalar_type(base_type::int32), uint32_t(value));
}

ir_expression *ir_builder::uint_constant(uint32_t value)
{
   return constant_bits(scalar_type(base_type::uint32), value);
}

ir_expression *ir_builder::float_constant(float value)
{
   return constant_number(scalar_type(base_type::float32), value);
}

ir_expression *ir_builder::undefined(const ir_type *type)
{
   return node(opcode::undefined, type, {});
}

ir_expression *ir_builder::variable(ir_variable *variable)
{
   return node(opcode::variable, variable->type, {}, {.variable = variable});
}

ir_expression *ir_builder::member(ir_expression *base, uint32_t index)
{
   assert(base->type->is_structure() && index < base->type->part_count());
   return fold(node(opcode::member, base->type->part(index), {base}, {.number = index}));
}

ir_expression *ir_builder::index(ir_expression *base, ir_expression *index)
{
   const bool is_component =
      base->type->is_vector() && index->is_constant() && index->values()[0] < base->type->rows;
   if (is_component && !(base->is_in_memory() && base->is_path()))
      return component(base, index->values()[0]);
   return fold(node(opcode::index, base->type->part(0), {base, index}));
}

ir_expression *ir_builder::part(ir_expression *base, uint32_t number)
{
   if (base->type->is_structure())
      return member(base, number);
   if (base->type->is_scalar_or_vector() && (base->type->is_scalar() || !base->is_in_memory()))
      return component(base, number);
   return index(base, int_constant(int32_t(number)));
}

ir_expression *ir_builder::pointee(ir_expression *reference)
{
   assert(reference->type->is_reference());
   return node(opcode::pointee, reference->type->element, {reference});
}

ir_expression *ir_builder::swizzle(ir_expression *base, ir_swizzle swizzle)
{
   assert(base->type->is_scalar_or_vector());
   if (base->op == opcode::swizzle) {
      for (unsigned i = 0; i < swizzle.count; i++)
         swizzle.components[i] = base->swizzle().components[swizzle.components[i]];
      base = base->operand(0);
   }
   if (is_identity(swizzle, base->type->rows))
      return base;
   std::fill(swizzle.components + swizzle.count, std::end(swizzle.components), 0);
   const ir_type *type = vector_type(base->type->base, swizzle.count);
   return fold(node(opcode::swizzle, type, {base}, {.swizzle = swizzle}));
}

ir_expression *ir_builder::component(ir_expression *base, unsigned index)
{
   return swizzle(base, ir_swizzle::range(index, 1));
}

ir_expression *ir_builder::splat(ir_expression *scalar, unsigned count)
{
   return swizzle(scalar, {uint8_t(count), {}});
}

ir_expression *ir_builder::as_path(ir_expression *place)
{
   if (place->op != opcode::swizzle || place->swizzle().count != 1)
      return place;
   return node(opcode::index, place->type,
               {place->operand(0), int_constant(place->swizzle().components[0])});
}

ir_expression *ir_builder::read(ir_expression *place)
{
   if (!place->is_in_memory())
      return place;
   // One component is loaded alone: another invocation may be writing its neighbours.
   place = as_path(place);
   if (place->is_path())
      return operation(opcode::load, place->type, {place});
   place->operands()[0] = read(place->operand(0));
   return place;
}

ir_expression *ir_builder::construct(const ir_type *type, operand_list parts)
{
   if (parts.size() == 1 && parts[0]->type == type)
      return parts[0];
   return operation(opcode::construct, type, parts);
}

ir_expression *ir_builder::convert(ir_expression *value, base_type base)
{
   if (value->type->base == base)
      return value;
   const ir_type *type = with_base(value->type, base);
   if (!type->is_matrix())
      return operation(opcode::convert, type, {value});

   const ir_reusable matrix = reuse(value);
   ir_expression *columns[4];
   for (unsigned i = 0; i < type->columns; i++)
      columns[i] = convert(part(matrix, i), base);
   return construct(type, std::span(columns, type->columns));
}

ir_expression *ir_builder::bitcast(ir_expression *value, const ir_type *type)
{
   return value->type == type ? value : operation(opcode::bitcast, type, {value});
}

ir_expression *ir_builder::by_column(opcode op, const ir_type *matrix, operand_list operands)
{
   ir_reusable inputs[4];
   for (size_t i = 0; i < operands.size(); i++)
      inputs[i] = reuse(operands[i]);

   ir_expression *columns[4];
   for (unsigned column = 0; column < matrix->columns; column++) {
      ir_expression *parts[4];
      for (size_t i = 0; i < operands.size(); i++)
         parts[i] = inputs[i].type()->is_matrix() ? part(inputs[i], column) : inputs[i];
      columns[column] = operation(op, std::span(parts, operands.size()));
   }
   return construct(matrix, std::span(columns, matrix->columns));
}

ir_expression *ir_builder::operation(opcode op, operand_list operands, ir_payload payload)
{
   const opcode_info &description = info(op);
   ir_expression *widened[4];
   if (description.has(property::per_component)) {
      assert(operands.size() == description.operand_count());
      unsigned width = 1;
      for (const ir_expression *operand : operands) {
         if (operand->type->is_matrix())
            return by_column(op, operand->type, operands);
         width = std::max<unsigned>(width, operand->type->rows);
      }
      for (size_t i = 0; i < operands.size(); i++) {
         const bool repeats =
            operands[i]->type->rows < width && follows_shape(description.types[i + 1]);
         widened[i] = repeats ? splat(operands[i], width) : operands[i];
      }
      operands = std::span(widened, operands.size());
   }
   const ir_type *type = result_type(op, operands, payload);
   assert(type && "the operands do not fit the opcode, or do not decide its type");
   return operation(op, type, operands, payload);
}

ir_expression *ir_builder::operation(opcode op, const ir_type *type, operand_list operands,
                                     ir_payload payload)
{
   ir_expression *result = node(op, type, operands, payload);
   result->is_precise = is_precise;
   if (!result->has(property::statement))
      return fold(result);

   ir_effect *effect = emit<ir_effect>();
   effect->operation = result;
   if (type->is_void())
      return nullptr;
   effect->result = shader.create_variable(variable_mode::temporary, type);
   return variable(effect->result);
}

ir_expression *ir_builder::texture(opcode op, const ir_type *type, const texture_operands &operands)
{
   ir_expression *present[texture_role_count];
   size_t count = 0;
   uint16_t roles = 0;
   for (unsigned role = 0; role < texture_role_count; role++) {
      if (operands.by_role[role]) {
         present[count++] = operands.by_role[role];
         roles |= 1U << role;
      }
   }
   return operation(op, type, std::span(present, count), {.roles = roles});
}

ir_expression *ir_builder::call(ir_function *callee, operand_list arguments)
{
   return operation(opcode::call, callee->return_type, arguments, {.function = callee});
}

ir_expression *ir_builder::clone(const ir_expression *tree)
{
   ir_expression *copy = node(tree->op, tree->type, tree->operands());
   *copy = *tree;
   for (ir_expression *&operand : copy->operands())
      operand = clone(operand);
   return copy;
}

ir_variable *ir_builder::store_temporary(ir_expression *value)
{
   ir_variable *temporary = shader.create_variable(variable_mode::temporary, value->type);
   assign(temporary, value);
   return temporary;
}

ir_reusable ir_builder::reuse(ir_expression *value)
{
   if (!cursor.list || is_stable_and_cheap(*value))
      return {*this, value};
   if (value->type->contains_opaque)
      return reuse_path(value);
   return {*this, variable(store_temporary(value))};
}

ir_reusable ir_builder::reuse_path(ir_expression *path)
{
   const auto capture = [&](ir_expression *&value) { value = reuse(value); };
   if (path->op == opcode::combine || path->op == opcode::acceleration_structure_at)
      std::ranges::for_each(path->operands(), capture);
   else
      for_each_path_value(*path, capture);
   return {*this, path};
}

ir_assign *ir_builder::assign(ir_expression *target, ir_expression *value)
{
   uint8_t mask = 0;
   if (target->op == opcode::swizzle) {
      // A mask writes in component order, so `v.zx = a` is `v.xz = a.yx`.
      const ir_swizzle written = target->swizzle();
      uint8_t source_of[4] = {};
      for (uint8_t i = 0; i < written.count; i++) {
         mask |= 1U << written.components[i];
         source_of[written.components[i]] = i;
      }
      ir_swizzle order = ir_swizzle::of_mask(mask);
      for (unsigned i = 0; i < order.count; i++)
         order.components[i] = source_of[order.components[i]];
      value = swizzle(value, order);
      target = target->operand(0);
      if (order.count == target->type->rows)
         mask = 0;
   }
   ir_assign *statement = emit<ir_assign>();
   statement->target = target;
   statement->value = value;
   statement->write_mask = mask;
   return statement;
}

ir_assign *ir_builder::assign(ir_variable *target, ir_expression *value)
{
   return assign(variable(target), value);
}

ir_block *ir_builder::emit_block()
{
   return emit<ir_block>();
}

ir_if *ir_builder::emit_if(ir_expression *condition)
{
   ir_if *statement = emit<ir_if>();
   statement->condition = condition;
   return statement;
}

ir_switch *ir_builder::emit_switch(ir_expression *selector, size_t case_count)
{
   ir_switch *statement = emit<ir_switch>();
   statement->selector = selector;
   statement->cases = shader.memory().create_array<ir_case>(case_count);
   return statement;
}

ir_loop *ir_builder::emit_loop()
{
   return emit<ir_loop>();
}

std::pair<ir_loop *, ir_variable *> ir_builder::emit_empty_counted_loop(ir_expression *count)
{
   ir_variable *counter = shader.create_variable(variable_mode::local, count->type, "element");
   assign(counter, uint_constant(0));
   ir_loop *loop = emit_loop();
   within(loop->continuing,
          [&] { assign(counter, operation(opcode::add, {variable(counter), uint_constant(1)})); });
   loop->exit_condition = operation(opcode::equal, {variable(counter), count});
   return {loop, counter};
}

void ir_builder::emit_break(ir_statement *target)
{
   emit<ir_break>()->target = target;
}

void ir_builder::emit_continue(ir_loop *target)
{
   emit<ir_continue>()->target = target;
}

void ir_builder::emit_return(ir_expression *value)
{
   emit<ir_return>()->value = value;
}

} // namespace tepui
