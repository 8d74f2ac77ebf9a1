#include "compiler/llvm/expression_emitter.h"

#include "compiler/llvm/emit.h"

#include <algorithm>

namespace tepui {
namespace {

bool is_memory_path(const ir_expression &node)
{
   return node.op == opcode::buffer_at || node.op == opcode::shared_at;
}

bool is_variable_path(const ir_expression &node)
{
   if (node.op == opcode::member || node.op == opcode::index)
      return is_variable_path(*node.operand(0));
   return node.op == opcode::variable;
}

ir_swizzle whole(const ir_type *type)
{
   return ir_swizzle::range(0, type->rows);
}

/// The base type that T stands for in an operation.
base_type operating_base(const ir_expression &node)
{
   return node.operand(node.op == opcode::select ? 1 : 0)->type->base;
}

/// A bitcast between components of two sizes, where each is a vector of invocations.
components regroup_bits(llvm_builder &build, const components &source, const ir_type &type)
{
   const unsigned from = build.element_bits(source[0]);
   const unsigned to = bit_size(type.base);
   llvm_type wide = build.integer_type(std::max(from, to));
   components result;
   for (unsigned first = 0; first < to * type.rows; first += to) {
      llvm_value bits = nullptr;
      for (unsigned at = first; at < first + to; at += from) {
         llvm_value part = build.reinterpret(source[at / from], build.integer_type(from));
         part = build.shift_right(build.convert(part, wide), build.constant(wide, at % from));
         part = build.shift_left(part, build.constant(wide, at - first));
         bits = bits ? build.bit_or(bits, part) : part;
      }
      bits = build.convert(bits, build.integer_type(to));
      result.push_back(build.reinterpret(bits, build.type_of(type.base)));
   }
   return result;
}

/// Machines compare bits, but a NaN equals nothing and the two zeros equal each other. So this
/// expects the zero that is there, and exchanges a NaN for itself.
llvm_value exchange_equal_float(shader_target &target, const memory_place &place,
                                const atomic_call &call)
{
   llvm_builder &build = target.build;
   const base_type bits = integer_base(bit_size(call.base), false);
   const auto as = [&](base_type base, llvm_value value) {
      return build.reinterpret(value, build.type_of(base));
   };
   const auto equals_expected = [&](llvm_value value) {
      return build.compare(comparison::equal, value, call.expected);
   };
   llvm_value found = as(call.base, target.atomic(place, {opcode::atomic_load, bits, call.order}));
   llvm_value expected =
      build.select(equals_expected(found), as(bits, found), as(bits, call.expected));
   llvm_value value = build.select(equals_expected(call.expected), as(bits, call.value), expected);
   return as(call.base, target.atomic(place, {call.op, bits, call.order, value, expected}));
}

} // namespace

const uniformity &expression_emitter::uniform_values()
{
   return analysis ? *analysis : analysis.emplace(shader);
}

bool expression_emitter::is_uniform(const ir_expression &value)
{
   return value.is_constant() || uniform_values().is_uniform(value);
}

llvm_value expression_emitter::evaluate_word(const ir_expression &node)
{
   return build.convert(evaluate(node)[0], build.i32, node.type->is_signed());
}

variable_place expression_emitter::place_in_variable(const ir_expression &path)
{
   if (path.op == opcode::variable) {
      const ir_variable &variable = *path.variable();
      if (variable.mode == variable_mode::uniform)
         target.refuse(fmt::format("the uniform '{}', which is outside any block,", variable.name));
      return {&variable, path.type, 0, {}};
   }
   variable_place place = place_in_variable(*path.operand(0));
   const ir_type *outer = std::exchange(place.type, path.type);
   if (path.op == opcode::member) {
      place.first += outer->part_offset(path.member_index());
   } else if (const ir_expression &index = *path.operand(1); index.is_constant()) {
      // Out of bounds is undefined, and can come from unrolling a loop that never gets that far.
      const uint64_t part = std::min<uint64_t>(index.integer_value(), outer->part_count() - 1);
      place.first += outer->part_offset(uint32_t(part));
   } else {
      place.steps.push_back({evaluate_word(index), path.type->components, outer->part_count()});
   }
   return place;
}

descriptor_reference expression_emitter::descriptor(const ir_expression &path)
{
   if (path.op == opcode::variable)
      return {path.variable(), build.word(0)};
   if (path.op != opcode::index)
      target.refuse("a texture or image that is a member of a structure");
   descriptor_reference element = descriptor(*path.operand(0));
   llvm_value outer = build.multiply(element.index, build.word(path.operand(0)->type->length));
   element.index = build.add(outer, evaluate_word(*path.operand(1)));
   lockstep_operations += !build.constant_bits(element.index);
   element.is_divergent |= path.is_nonuniform && !is_uniform(*path.operand(1));
   return element;
}

memory_place expression_emitter::place_in_memory(const ir_expression &path)
{
   memory_place place{.space = memory_space::shared, .access = path.payload.access};
   const ir_expression &base = *path.operand(0);
   const ir_expression &offset = *path.operands().back();
   if (path.op == opcode::buffer_at && base.type->is_scalar()) {
      place.space = memory_space::address;
      place.address = evaluate(base)[0];
      place.is_uniform = is_uniform(base) && is_uniform(offset);
   } else if (path.op == opcode::buffer_at) {
      place.space = memory_space::block;
      place.block = descriptor(base);
      place.is_uniform = !place.block.is_divergent && is_uniform(offset);
   }
   place.offset = evaluate(offset)[0];
   return place;
}

texture_call expression_emitter::describe_image(const ir_expression &node,
                                                const ir_expression &image)
{
   texture_call call{.op = node.op, .shape = image.type->shape, .result = node.type};
   const bool is_pair = image.op == opcode::combine;
   call.image = descriptor(is_pair ? *image.operand(0) : image);
   call.sampler = is_pair ? descriptor(*image.operand(1)) : call.image;
   return call;
}

texture_call expression_emitter::describe_texture(const ir_expression &node)
{
   if (node.type->is_structure())
      target.refuse("a sparse texture lookup");
   texture_call call = describe_image(node, *node.operand(0));
   for (unsigned role = 1; role < texture_role_count; role++) {
      const ir_expression *operand = node.texture_operand(texture_role(role));
      if (!operand)
         continue;
      if (texture_role(role) != texture_role::offsets) {
         call.operands[role] = evaluate(*operand);
         continue;
      }
      if (!operand->is_constant())
         target.refuse("a gather whose four offsets are not constant");
      for (unsigned i = 0; i < 8; i++)
         call.gather_offsets[i / 2].push_back(build.word(uint32_t(operand->values()[i])));
   }
   return call;
}

components expression_emitter::evaluate_swizzle(const ir_expression &node,
                                                const ir_swizzle &swizzle)
{
   if (is_variable_path(node))
      return variables.read(place_in_variable(node), swizzle);
   const components source = evaluate_loosely(node);
   components result;
   for (unsigned i = 0; i < swizzle.count; i++)
      result.push_back(source[swizzle.components[i]]);
   return result;
}

/// Of a vector that is in no variable.
components expression_emitter::evaluate_index(const ir_expression &node)
{
   const components source = evaluate_loosely(*node.operand(0));
   llvm_value index = evaluate_word(*node.operand(1));
   llvm_value result = source[0];
   for (unsigned i = 1; i < source.size(); i++)
      result =
         build.select(build.compare(comparison::equal, index, build.word(i)), source[i], result);
   return {result};
}

components expression_emitter::evaluate_bitcast(const ir_expression &node)
{
   components source = evaluate(*node.operand(0));
   llvm_type scalar = build.type_of(node.type->base);
   if (source.size() != node.type->rows) {
      if (std::ranges::any_of(source, llvm_builder::is_vector))
         return regroup_bits(build, source, *node.type);
      llvm_type vector = build.vector_type(scalar, node.type->rows);
      return split_vector(build, build.bitcast(build.gather(source), vector), node.type->rows);
   }
   for (llvm_value &value : source)
      value = build.reinterpret(value, scalar);
   return source;
}

components expression_emitter::evaluate_conversion(const ir_expression &node)
{
   const base_type from = operating_base(node);
   components scalars = evaluate(*node.operand(0));
   for (llvm_value &scalar : scalars) {
      llvm_value own = target.conversion(scalar, from, node.type->base);
      scalar = own ? own : emit_conversion(build, scalar, from, node.type->base);
   }
   return scalars;
}

components expression_emitter::evaluate_per_component(const ir_expression &node)
{
   components operands[4];
   for (unsigned i = 0; i < node.operand_count; i++)
      operands[i] = evaluate(*node.operand(i));

   build.set_precise(node.is_precise);
   components result;
   for (unsigned component = 0; component < node.type->rows; component++) {
      components scalars;
      for (const components &operand : std::span(operands, node.operand_count))
         scalars.push_back(operand[operand.size() == 1 ? 0 : component]);
      result.push_back(emit_arithmetic(target, node.op, operating_base(node), scalars));
   }
   build.set_precise(false);
   return result;
}

components expression_emitter::evaluate_loosely(const ir_expression &node)
{
   if (is_variable_path(node))
      return variables.read(place_in_variable(node), whole(node.type));
   if (node.has(property::per_component))
      return evaluate_per_component(node);
   if (info(node.op).payload == payload_kind::roles)
      return target.texture(describe_texture(node));

   components result;
   switch (node.op) {
   case opcode::constant:
      for (const ir_scalar bits : node.values())
         result.push_back(build.constant(build.type_of(node.type->base), bits));
      return result;
   case opcode::undefined:
      while (result.size() < node.type->rows)
         result.push_back(build.undefined(build.type_of(node.type->base)));
      return result;
   case opcode::construct:
      for (const ir_expression *part : node.operands()) {
         for (llvm_value scalar : evaluate_loosely(*part))
            result.push_back(scalar);
      }
      return result;
   case opcode::convert: return evaluate_conversion(node);
   case opcode::swizzle: return evaluate_swizzle(*node.operand(0), node.swizzle());
   case opcode::index: return evaluate_index(node);
   case opcode::bitcast: return evaluate_bitcast(node);
   case opcode::buffer_at: return target.load(place_in_memory(node), node.type);
   case opcode::array_length: {
      const memory_place array = place_in_memory(*node.operand(0));
      if (array.space != memory_space::block)
         target.refuse("the length of an array behind a reference");
      return {build.call("llvm.usub.sat", {target.block_size(array.block), array.offset})};
   }
   case opcode::texels_resident: target.refuse("a sparse texture lookup");
   default: target.refuse(fmt::format("'{}'", info(node.op).name));
   }
}

components expression_emitter::evaluate(const ir_expression &node)
{
   components result = evaluate_loosely(node);
   for (llvm_value &scalar : result) {
      if (build.is_undefined(scalar))
         scalar = build.constant(build.type_of(scalar), 0);
   }
   return result;
}

void expression_emitter::assign(const ir_assign &statement)
{
   const components value = evaluate_loosely(*statement.value);
   const ir_expression &path = *statement.target;
   if (is_memory_path(path)) {
      target.store(place_in_memory(path), value);
      return;
   }
   const ir_swizzle written =
      statement.write_mask ? ir_swizzle::of_mask(statement.write_mask) : whole(path.type);
   variables.write(place_in_variable(path), written, value);
}

llvm_value expression_emitter::evaluate_atomic(const ir_expression &node)
{
   const ir_expression &path = *node.operand(0);
   if (!path.type->is_scalar())
      target.refuse("an atomic operation on a vector or a counter");
   atomic_call call{node.op, path.type->base, node.payload.order};
   if (node.operand_count > 2)
      call.expected = evaluate(*node.operand(1))[0];
   if (node.operand_count > 1)
      call.value = evaluate(*node.operands().back())[0];
   if (is_memory_path(path) && call.expected && is_float(call.base))
      return exchange_equal_float(target, place_in_memory(path), call);
   if (is_memory_path(path))
      return target.atomic(place_in_memory(path), call);
   if (path.op != opcode::texel)
      target.refuse("an atomic operation outside buffers, images and shared memory");

   texture_call texel = describe_image(path, *path.operand(0));
   texel.operands[unsigned(texture_role::coordinate)] = evaluate(*path.operand(1));
   if (path.operand_count > 2)
      texel.operands[unsigned(texture_role::sample)] = evaluate(*path.operand(2));
   return target.texel_atomic(texel, call);
}

components expression_emitter::evaluate_interpolation(const ir_expression &node)
{
   const variable_place input = place_in_variable(*node.operand(0));
   const components where = node.operand_count > 1 ? evaluate(*node.operand(1)) : components();
   components result;
   for (unsigned i = 0; i < node.type->rows; i++)
      result.push_back(target.interpolate(node.op, *input.variable, input.first + i, where));
   return result;
}

components expression_emitter::evaluate_effect(const ir_expression &node)
{
   if (info(node.op).payload == payload_kind::roles)
      return target.texture(describe_texture(node));
   if (node.op == opcode::load && is_memory_path(*node.operand(0)))
      return target.load(place_in_memory(*node.operand(0)), node.type);
   if (node.op >= opcode::atomic_load && node.op <= opcode::atomic_compare_exchange)
      return {evaluate_atomic(node)};
   if (node.op >= opcode::interpolate_at_centroid && node.op <= opcode::interpolate_at_offset)
      return evaluate_interpolation(node);
   if (node.op >= opcode::ray_query_initialize && node.op <= opcode::ray_query_get)
      target.refuse("a ray query");

   lockstep_operations += node.op >= opcode::subgroup_elect && node.op <= opcode::quad_swap;
   std::vector<components> operands;
   for (const ir_expression *operand : node.operands()) {
      if (!operand->type->is_scalar_or_vector())
         target.refuse(fmt::format("'{}'", info(node.op).name));
      operands.push_back(evaluate(*operand));
   }
   build.set_precise(node.is_precise);
   const components result = target.effect(node, operands);
   build.set_precise(false);
   return result;
}

void expression_emitter::perform(const ir_effect &statement)
{
   const components value = evaluate_effect(*statement.operation);
   if (const ir_variable *result = statement.result)
      variables.write({result, result->type, 0, {}}, whole(result->type), value);
}

} // namespace tepui
