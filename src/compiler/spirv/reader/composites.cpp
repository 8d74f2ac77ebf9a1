#include "compiler/spirv/reader/translator.h"

#include <algorithm>

namespace tepui::spirv_reader {
namespace {

using namespace spv;

/// A longer array is converted by a loop.
constexpr uint32_t unrolled_length = 16;

bool is_built_from_parts(const ir_expression &value)
{
   return value.op == opcode::construct && value.operand_count == value.type->part_count();
}

ir_expression *extract(translator &reader, ir_expression *whole, uint32_t index)
{
   const ir_type *type = whole->type;
   if (type->is_scalar() || (index >= type->part_count() && !type->length_constant) ||
       index > INT32_MAX)
      fail("a {} has no part {}", type_name(type), index);
   if (whole->op == opcode::undefined)
      return reader.builder.undefined(type->part(index));
   return is_built_from_parts(*whole) ? whole->operand(index) : reader.builder.part(whole, index);
}

ir_expression *construct(translator &reader, const ir_type *type, std::span<ir_expression *> parts)
{
   require(!type->length_constant, "constructing an array of specialized length is not supported");
   return reader.operation(opcode::construct, type, parts);
}

/// Joins neighbouring components of one variable into a swizzle: `vec4(v.x, v.y, 0, 1)`.
ir_expression *construct_vector(translator &reader, const ir_type *type,
                                std::span<ir_expression *> parts)
{
   const auto source_of = [](ir_expression *part) {
      return part->op == opcode::swizzle ? part->operand(0) : part;
   };
   const auto swizzle_of = [](const ir_expression *part) {
      return part->op == opcode::swizzle ? part->swizzle() : ir_swizzle::range(0, part->type->rows);
   };
   size_t count = 0;
   for (ir_expression *part : parts) {
      require(part->type->is_scalar_or_vector() && part->type->base == type->base,
              "a vector is made of scalars and vectors of its own component type");
      ir_expression *previous = count > 0 ? parts[count - 1] : nullptr;
      if (!previous || previous->type->rows + part->type->rows > 4 || !source_of(part)->is_path() ||
          !same_tree(*source_of(previous), *source_of(part))) {
         parts[count++] = part;
         continue;
      }
      ir_swizzle joined = swizzle_of(previous);
      const ir_swizzle added = swizzle_of(part);
      for (unsigned i = 0; i < added.count; i++)
         joined.components[joined.count++] = added.components[i];
      parts[count - 1] = reader.builder.swizzle(source_of(part), joined);
   }
   return count == 1 && parts[0]->type == type ? parts[0]
                                               : construct(reader, type, parts.first(count));
}

ir_expression *read_construct(translator &reader, const instruction &code)
{
   const ir_type *type = reader.value_type(code.type);
   const auto parts = reader.shader.memory().create_array<ir_expression *>(code.operands.size());
   for (size_t i = 0; i < parts.size(); i++)
      parts[i] = reader.value(code[i]);
   // A derived specialization constant must stay something that OpSpecConstantComposite can say.
   return type->is_vector() && reader.builder.cursor.list ? construct_vector(reader, type, parts)
                                                          : construct(reader, type, parts);
}

/// The whole with one part replaced, as a construction from all its parts.
ir_expression *rebuild(translator &reader, ir_expression *whole, operand_words indices,
                       ir_expression *replacement)
{
   if (indices.size() == 0) {
      require(whole->type == replacement->type, "the object is not of the type that it replaces");
      return replacement;
   }
   const ir_type *type = whole->type;
   if (type->is_scalar() || indices[0] >= type->part_count())
      fail("a {} has no part {}", type_name(type), indices[0]);
   require(type->part_count() <= 1024 && indices.size() <= 8,
           "inserting into so large a specialization constant is not supported");
   const auto parts = reader.shader.memory().create_array<ir_expression *>(type->part_count());
   if (is_built_from_parts(*whole)) {
      std::ranges::copy(whole->operands(), parts.begin());
   } else {
      const ir_reusable model = reader.builder.reuse(whole);
      for (uint32_t i = 0; i < parts.size(); i++)
         parts[i] = extract(reader, model, i);
   }
   parts[indices[0]] = rebuild(reader, parts[indices[0]], indices.from(1), replacement);
   return construct(reader, type, parts);
}

/// A local that holds the value, and that the current instruction may change.
ir_variable *take_local(translator &reader, uint32_t id)
{
   const entity &source = reader.lookup(id);
   const bool is_last_use = source.owns_local && source.uses == 1 && source.block == reader.block;
   ir_expression *value = reader.value(id);
   reader.operands_used.owns_local = true;
   if (is_last_use)
      return value->variable();
   ir_variable *local = reader.shader.create_variable(variable_mode::local, value->type);
   if (value->op != opcode::undefined)
      reader.builder.assign(local, value);
   return local;
}

ir_expression *finished_local(translator &reader, ir_variable *local)
{
   reader.operands_used.reads_mutable = false;
   return reader.builder.variable(local);
}

ir_expression *read_insert(translator &reader, const instruction &code)
{
   const operand_words indices = code.operands.from(2);
   require(indices.size() > 0, "an index is missing");
   ir_expression *object = reader.value(code[0]);
   if (reader.value_type(code.type)->is_vector() || !reader.builder.cursor.list)
      return rebuild(reader, reader.value(code[1]), indices, object);

   ir_variable *local = take_local(reader, code[1]);
   ir_expression *target = reader.builder.variable(local);
   for (const uint32_t index : indices)
      target = extract(reader, target, index);
   require(target->type == object->type, "the object is not of the type that it replaces");
   reader.builder.assign(target, object);
   return finished_local(reader, local);
}

ir_expression *dynamic_component(translator &reader, ir_expression *vector, uint32_t index)
{
   require(vector->type->is_vector(), "the operand is not a vector");
   return reader.operation(opcode::index, nullptr, {vector, reader.value(index)});
}

ir_expression *read_dynamic_insert(translator &reader, const instruction &code)
{
   ir_variable *local = take_local(reader, code[0]);
   ir_expression *component = reader.value(code[1]);
   ir_expression *target = dynamic_component(reader, reader.builder.variable(local), code[2]);
   reader.builder.assign(target, reader.as_type(component, target->type));
   return finished_local(reader, local);
}

ir_expression *read_shuffle(translator &reader, const instruction &code)
{
   ir_builder &builder = reader.builder;
   const ir_type *type = reader.value_type(code.type);
   ir_expression *sources[2] = {reader.value(code[0]), reader.value(code[1])};
   const operand_words choices = code.operands.from(2);
   require(type->is_vector() && choices.size() == type->rows,
           "the result is not one component for each choice");
   for (const ir_expression *source : sources)
      require(source->type->is_vector() && source->type->base == type->base,
              "the operands are not vectors of the result's component type");

   // Runs of components from one source. An undefined one joins the run before it.
   const uint32_t split = sources[0]->type->rows;
   ir_swizzle runs[4] = {};
   bool is_second[4] = {};
   unsigned run_count = 0;
   for (const uint32_t choice : choices) {
      const bool is_undefined = choice == UINT32_MAX;
      if (!is_undefined && choice >= split + sources[1]->type->rows)
         fail("the vectors have no component {}", choice);
      const bool takes_second = !is_undefined && choice >= split && code[0] != code[1];
      if (run_count == 0 || (!is_undefined && is_second[run_count - 1] != takes_second))
         is_second[run_count++] = takes_second;
      ir_swizzle &run = runs[run_count - 1];
      run.components[run.count++] = is_undefined ? 0 : choice >= split ? choice - split : choice;
   }

   ir_expression *parts[4];
   for (unsigned i = 0; i < run_count; i++) {
      ir_expression *&source = sources[is_second[i]];
      ir_expression *own = source;
      if (i + 2 < run_count) {
         const ir_reusable shared = builder.reuse(source);
         own = shared;
         source = shared;
      }
      parts[i] = builder.swizzle(own, runs[i]);
   }
   return builder.construct(type, std::span(parts, run_count));
}

/// Copies between structures that differ only in their decorations.
void copy_logically(translator &reader, const ir_expression &target, const ir_expression &source,
                    uint32_t loop_depth)
{
   ir_builder &builder = reader.builder;
   const ir_type *type = target.type;
   if (type == source.type) {
      builder.assign(builder.clone(&target), builder.clone(&source));
      return;
   }
   if (type->is_reference() && source.type->is_reference()) {
      builder.assign(builder.clone(&target), builder.bitcast(builder.clone(&source), type));
      return;
   }
   require(type->is_aggregate() && type->base == source.type->base &&
              type->part_count() == source.type->part_count() &&
              type->length_constant == source.type->length_constant,
           "the two types do not match logically");
   reader.check_growth();
   const bool loops = type->length_constant || (type->length > unrolled_length && loop_depth < 2);
   if (!loops) {
      for (uint32_t i = 0; i < type->part_count(); i++)
         copy_logically(reader, *builder.part(builder.clone(&target), i),
                        *builder.part(builder.clone(&source), i), loop_depth);
      return;
   }

   require(loop_depth < 3, "copying arrays of specialized length this deep is not supported");
   ir_expression *length =
      type->length_constant
         ? builder.convert(builder.variable(type->length_constant), base_type::uint32)
         : builder.uint_constant(type->length);
   builder.emit_counted_loop(length, [&](ir_reusable index) {
      copy_logically(reader, *builder.index(builder.clone(&target), index),
                     *builder.index(builder.clone(&source), index), loop_depth + 1);
   });
}

ir_expression *read_logical_copy(translator &reader, const instruction &code)
{
   const ir_type *type = reader.value_type(code.type);
   ir_expression *source = reader.value(code[0]);
   if (source->type == type)
      return source;
   if (source->op == opcode::undefined)
      return reader.builder.undefined(type);
   const ir_expression *stable = reader.builder.reuse(source);
   ir_variable *local = reader.shader.create_variable(variable_mode::local, type);
   copy_logically(reader, *reader.builder.variable(local), *stable, 0);
   return finished_local(reader, local);
}

/// A specialization constant is one expression, and so has no `if` to choose a composite with.
ir_expression *select_by_parts(translator &reader, const ir_expression &condition,
                               ir_expression *chosen, ir_expression *other, uint32_t &budget)
{
   ir_builder &builder = reader.builder;
   const ir_type *type = chosen->type;
   if (type->is_scalar_or_vector()) {
      return reader.operation(
         opcode::select, type,
         {builder.splat(builder.clone(&condition), type->rows), chosen, other});
   }
   require(type->part_count() <= budget,
           "selecting between so large specialization constants is not supported");
   budget -= type->part_count();
   const auto parts = reader.shader.memory().create_array<ir_expression *>(type->part_count());
   for (uint32_t i = 0; i < parts.size(); i++) {
      parts[i] = select_by_parts(reader, condition, extract(reader, builder.clone(chosen), i),
                                 extract(reader, builder.clone(other), i), budget);
   }
   return construct(reader, type, parts);
}

ir_expression *read_select(translator &reader, const instruction &code)
{
   ir_builder &builder = reader.builder;
   const ir_type *type = reader.value_type(code.type);
   ir_expression *condition = reader.value(code[0]);
   ir_expression *chosen = reader.value(code[1]);
   const bool is_one_condition = condition->type == scalar_type(base_type::boolean);
   if (type->is_scalar_or_vector()) {
      if (is_one_condition)
         condition = builder.splat(condition, type->rows);
      return reader.operation(opcode::select, type, {condition, chosen, reader.value(code[2])});
   }

   if (!builder.cursor.list) {
      ir_expression *other = reader.value(code[2]);
      require(is_one_condition && chosen->type == type && other->type == type,
              "the operands have the wrong types");
      uint32_t budget = 1024;
      return select_by_parts(reader, *condition, chosen, other, budget);
   }
   ir_variable *local = take_local(reader, code[2]);
   require(is_one_condition && chosen->type == local->type, "the operands have the wrong types");
   builder.within(builder.emit_if(condition)->then_body, [&] { builder.assign(local, chosen); });
   return finished_local(reader, local);
}

} // namespace

ir_expression *read_composite(translator &reader, const instruction &code)
{
   switch (code.op) {
   case OpCompositeConstruct: return read_construct(reader, code);
   case OpCompositeExtract: {
      ir_expression *part = reader.value(code[0]);
      for (const uint32_t index : code.operands.from(1))
         part = extract(reader, part, index);
      return part;
   }
   case OpCompositeInsert: return read_insert(reader, code);
   case OpVectorExtractDynamic: return dynamic_component(reader, reader.value(code[0]), code[1]);
   case OpVectorInsertDynamic: return read_dynamic_insert(reader, code);
   case OpVectorShuffle: return read_shuffle(reader, code);
   case OpCopyLogical: return read_logical_copy(reader, code);
   case OpSelect: return read_select(reader, code);
   default: return nullptr;
   }
}

} // namespace tepui::spirv_reader
