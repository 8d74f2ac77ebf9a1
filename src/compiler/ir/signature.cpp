#include "compiler/ir/signature.h"

#include "compiler/ir/shader.h"

#include <algorithm>
#include <bit>

namespace tepui {
namespace {

using operand_span = std::span<ir_expression *const>;

constexpr const char *wrong_operands = "the operands have the wrong types";
constexpr const char *wrong_result = "the result has the wrong type";

bool is_integers(const ir_type *type, unsigned count)
{
   return type->is_integer() && type->is_scalar_or_vector() && type->rows == count;
}

bool is_floats(const ir_type *type, unsigned count)
{
   return type->is_float() && type->is_scalar_or_vector() && type->rows == count;
}

bool is_plain_value(const ir_type *type)
{
   return type->base <= base_type::array && !type->contains_opaque && !type->contains_unsized_array;
}

// Opcodes that the table describes

uint8_t domain_of(const ir_type *type)
{
   if (!type->is_scalar_or_vector())
      return 0;
   if (type->is_integer())
      return type->is_signed() ? domain::signed_integers : domain::unsigned_integers;
   if (type->is_float())
      return domain::floats;
   return type->is_boolean() ? domain::booleans : domain::references;
}

/// Null for a rule that allows several types.
const ir_type *type_by_rule(type_rule rule, const ir_type *generic)
{
   switch (rule) {
   case type_rule::T: return generic;
   case type_rule::S: return generic->part(0);
   case type_rule::B: return with_base(generic, base_type::boolean);
   case type_rule::I: return with_base(generic, base_type::int32);
   case type_rule::b: return scalar_type(base_type::boolean);
   case type_rule::u: return scalar_type(base_type::uint32);
   case type_rule::vec2: return vector_type(base_type::float32, 2);
   case type_rule::vec4: return vector_type(base_type::float32, 4);
   case type_rule::uvec4: return vector_type(base_type::uint32, 4);
   case type_rule::nothing: return &void_type;
   default: return nullptr;
   }
}

bool fits_rule(const ir_type *type, type_rule rule, const ir_type *generic)
{
   switch (rule) {
   case type_rule::own: return true;
   case type_rule::n: return is_integers(type, 1);
   case type_rule::N: return is_integers(type, generic->rows);
   default: return type == type_by_rule(rule, generic);
   }
}

bool is_atomic(opcode op)
{
   return op >= opcode::atomic_load && op <= opcode::atomic_compare_exchange;
}

/// What T stands for. The void type if the opcode has no T; null if the operands break the table.
const ir_type *match_table(opcode op, operand_span operands)
{
   const opcode_info &description = info(op);
   if (description.is_variadic())
      return &void_type;
   if (operands.size() != description.operand_count())
      return nullptr;

   const ir_type *generic = nullptr;
   if (is_atomic(op)) {
      const bool is_counter = operands[0]->type->base == base_type::atomic_counter;
      generic = is_counter ? scalar_type(base_type::uint32) : operands[0]->type;
      if (!generic->is_scalar())
         return nullptr;
   }
   for (size_t i = 0; i < operands.size() && !generic; i++) {
      if (description.types[i + 1] == type_rule::T)
         generic = operands[i]->type;
   }
   if (generic && !(domain_of(generic) & description.domain))
      return nullptr;
   for (size_t i = 0; i < operands.size(); i++) {
      if (!fits_rule(operands[i]->type, description.types[i + 1], generic))
         return nullptr;
   }
   return generic ? generic : &void_type;
}

// Opcodes with rules of their own, whose operands decide the result

const ir_type *product_type(const ir_type *left, const ir_type *right)
{
   if (!left->is_float() || left->base != right->base)
      return nullptr;
   if (left->is_matrix() && right->is_scalar())
      return left;
   if (left->is_matrix() && left->columns == right->rows)
      return matrix_type(left->base, right->columns, left->rows);
   if (left->is_vector() && right->is_matrix() && left->rows == right->rows)
      return vector_type(left->base, right->columns);
   return nullptr;
}

const ir_type *matrix_result(opcode op, const ir_type *first, const ir_type *last)
{
   const bool is_square = first->is_matrix() && first->rows == first->columns;
   switch (op) {
   case opcode::matrix_multiply: return product_type(first, last);
   case opcode::outer_product:
      return first->is_float() && first->is_vector() && last->is_vector() &&
                   first->base == last->base
                ? matrix_type(first->base, last->rows, first->rows)
                : nullptr;
   case opcode::transpose:
      return first->is_matrix() ? matrix_type(first->base, first->rows, first->columns) : nullptr;
   case opcode::determinant: return is_square ? scalar_type(first->base) : nullptr;
   default: return is_square ? first : nullptr;
   }
}

const ir_type *swizzle_result(const ir_type *base, const ir_swizzle &swizzle)
{
   if (!base->is_scalar_or_vector() || base->is_reference() || swizzle.count < 1 ||
       swizzle.count > 4)
      return nullptr;
   const uint8_t highest =
      *std::max_element(swizzle.components, swizzle.components + swizzle.count);
   return highest < base->rows ? vector_type(base->base, swizzle.count) : nullptr;
}

const ir_type *call_result(const ir_function &callee, operand_span arguments)
{
   const bool fit = std::ranges::equal(arguments, callee.parameters, {}, &ir_expression::type,
                                       &ir_variable::type);
   return fit ? callee.return_type : nullptr;
}

/// Nothing if the operands do not decide the result; null if they are wrong.
std::optional<const ir_type *> own_result(opcode op, operand_span operands, ir_payload payload)
{
   const ir_type *first = operands.empty() ? &void_type : operands[0]->type;
   switch (op) {
   case opcode::variable: return payload.variable->type;
   case opcode::member:
      return payload.number < first->members.size() ? first->part(payload.number) : nullptr;
   case opcode::index: return first->is_array() || first->rows > 1 ? first->part(0) : nullptr;
   case opcode::pointee: return first->is_reference() ? first->element : nullptr;
   case opcode::swizzle: return swizzle_result(first, payload.swizzle);
   case opcode::call: return call_result(*payload.function, operands);
   case opcode::load: return is_plain_value(first) ? first : nullptr;
   case opcode::matrix_multiply:
   case opcode::outer_product:
   case opcode::transpose:
   case opcode::determinant:
   case opcode::inverse: return matrix_result(op, first, operands.back()->type);
   default: return std::nullopt;
   }
}

// Textures

constexpr uint16_t role_bits(std::initializer_list<texture_role> roles)
{
   uint16_t bits = 0;
   for (const texture_role role : roles)
      bits |= 1U << unsigned(role);
   return bits;
}

struct role_rule {
   uint16_t required;
   uint16_t optional;
};

role_rule roles_of(const ir_expression &node, const image_shape &shape)
{
   using enum texture_role;
   constexpr uint16_t lookup = role_bits({texture, coordinate});
   const uint16_t which_sample = shape.is_multisampled ? role_bits({sample}) : 0;
   switch (node.op) {
   case opcode::sample: return {lookup, role_bits({projector, compare, bias, offset, min_lod})};
   case opcode::sample_lod:
      if (node.payload.roles & role_bits({lod}))
         return {lookup, role_bits({lod, projector, compare, offset})};
      return {lookup | role_bits({gradient_x, gradient_y}),
              role_bits({projector, compare, offset, min_lod})};
   case opcode::gather:
      return {lookup, role_bits({compare, offset, offsets, component, bias, lod})};
   case opcode::fetch: return {uint16_t(lookup | which_sample), role_bits({lod, offset})};
   case opcode::query_lod: return {lookup, 0};
   case opcode::texture_size: return {role_bits({texture}), role_bits({lod})};
   case opcode::image_load:
      if (shape.dimension == image_dimension::subpass)
         return {uint16_t(role_bits({texture}) | which_sample), 0};
      return {uint16_t(lookup | which_sample), role_bits({lod})};
   case opcode::image_store:
      return {uint16_t(lookup | which_sample | role_bits({value})), role_bits({lod})};
   default: return {role_bits({texture}), 0};
   }
}

bool is_sampling(opcode op)
{
   return op == opcode::sample || op == opcode::sample_lod || op == opcode::gather ||
          op == opcode::query_lod;
}

/// An image's cube faces and layers share the third component.
unsigned integer_coordinate_components(const image_shape &shape)
{
   return shape.dimension == image_dimension::cube ? 3 : shape.coordinate_components();
}

bool fits_role(const ir_expression &node, texture_role role, const ir_type *type)
{
   const image_shape &shape = node.operand(0)->type->shape;
   switch (role) {
   case texture_role::texture:
      if (node.op == opcode::image_load || node.op == opcode::image_store)
         return type->base == base_type::image;
      if (is_sampling(node.op))
         return type->base == base_type::sampled_texture;
      return type->base == base_type::texture || type->base == base_type::sampled_texture ||
             (type->base == base_type::image && node.op != opcode::fetch);
   case texture_role::coordinate:
      if (node.op == opcode::query_lod)
         return is_floats(type, shape.spatial_components());
      return is_sampling(node.op) ? is_floats(type, shape.coordinate_components())
                                  : is_integers(type, integer_coordinate_components(shape));
   case texture_role::lod: return is_sampling(node.op) ? is_floats(type, 1) : is_integers(type, 1);
   case texture_role::gradient_x:
   case texture_role::gradient_y: return is_floats(type, shape.spatial_components());
   case texture_role::offset: return is_integers(type, shape.spatial_components());
   case texture_role::offsets:
      return type->is_array() && type->length == 4 && is_integers(type->element, 2);
   case texture_role::sample:
   case texture_role::component: return is_integers(type, 1);
   case texture_role::value: return type == vector_type(shape.texel, 4);
   default: return is_floats(type, 1);
   }
}

bool fits_texture_result(const ir_expression &node, const image_shape &shape)
{
   const ir_type *type = node.type;
   switch (node.op) {
   case opcode::query_lod: return is_floats(type, 2);
   case opcode::texture_size: return is_integers(type, shape.size_components());
   case opcode::texture_levels:
   case opcode::texture_samples: return is_integers(type, 1);
   case opcode::image_store: return type->is_void();
   default: break;
   }
   if (type->members.size() == 2 && type->part(0) == scalar_type(base_type::int32))
      type = type->part(1);
   const bool is_scalar = node.op != opcode::gather && node.texture_operand(texture_role::compare);
   return type == vector_type(shape.texel, is_scalar ? 1 : 4);
}

const char *texture_error(const ir_expression &node)
{
   const uint16_t roles = node.payload.roles;
   if (node.operand_count == 0 || unsigned(std::popcount(roles)) != node.operand_count)
      return "the operands do not match their roles";
   const image_shape &shape = node.operand(0)->type->shape;
   const role_rule rule = roles_of(node, shape);
   if ((roles & ~rule.optional) != rule.required)
      return "an operand is missing, or does not go with this operation";
   for (unsigned role = 0; role < texture_role_count; role++) {
      const ir_expression *operand = node.texture_operand(texture_role(role));
      if (operand && !fits_role(node, texture_role(role), operand->type))
         return wrong_operands;
   }
   return fits_texture_result(node, shape) ? nullptr : wrong_result;
}

// Opcodes whose result type is given

bool fits_construct(const ir_type *type, operand_span parts)
{
   if (type->is_vector()) {
      unsigned components = 0;
      for (const ir_expression *part : parts) {
         if (!part->type->is_scalar_or_vector() || part->type->base != type->base)
            return false;
         components += part->type->rows;
      }
      return components == type->rows;
   }
   if (type->is_scalar() || !is_plain_value(type) || parts.size() != type->part_count())
      return false;
   for (uint32_t i = 0; i < parts.size(); i++) {
      if (parts[i]->type != type->part(i))
         return false;
   }
   return true;
}

/// 0 for a type that has no defined bits.
unsigned total_bits(const ir_type *type)
{
   if (type->base == base_type::subroutine)
      return 32;
   return type->is_scalar_or_vector() && !type->is_boolean() ? bit_size(type->base) * type->rows
                                                             : 0;
}

bool fits_texel(const ir_type *type, operand_span operands)
{
   if (operands.empty() || operands[0]->type->base != base_type::image)
      return false;
   const image_shape &shape = operands[0]->type->shape;
   return operands.size() == 2U + shape.is_multisampled && type == scalar_type(shape.texel) &&
          is_integers(operands[1]->type, integer_coordinate_components(shape)) &&
          (!shape.is_multisampled || is_integers(operands[2]->type, 1));
}

bool fits_combine(const ir_type *type, const ir_type *texture, const ir_type *sampler)
{
   image_shape shape = texture->shape;
   shape.is_shadow = type->shape.is_shadow;
   return (texture->base == base_type::texture || texture->base == base_type::sampled_texture) &&
          sampler->base == base_type::sampler && type->base == base_type::sampled_texture &&
          type->shape == shape;
}

/// A letter for each operand: `a` acceleration structure, `q` ray query, `n` 32-bit integer, `f`
/// float, `v` vec3, `p` variable in memory.
bool fits_pattern(operand_span operands, std::string_view pattern)
{
   return std::ranges::equal(operands, pattern, [](const ir_expression *operand, char letter) {
      const ir_type *type = operand->type;
      switch (letter) {
      case 'a': return type->base == base_type::acceleration_structure;
      case 'q': return type->base == base_type::ray_query;
      case 'n': return is_integers(type, 1) && bit_size(type->base) == 32;
      case 'f': return type == scalar_type(base_type::float32);
      case 'v': return type == vector_type(base_type::float32, 3);
      default: return operand->op == opcode::variable && operand->is_in_memory();
      }
   });
}

bool fits_own_rule(const ir_expression &node)
{
   const operand_span operands = node.operands();
   const ir_type *type = node.type;
   const ir_type *first = operands.empty() ? &void_type : operands[0]->type;
   switch (node.op) {
   case opcode::constant:
   case opcode::undefined: return is_plain_value(type);
   case opcode::texel: return fits_texel(type, operands);
   case opcode::buffer_at:
      return total_bits(type) && (first->is_block || first == scalar_type(base_type::uint64));
   case opcode::shared_at: return total_bits(type);
   case opcode::load_input:
   case opcode::load_output: return type->is_scalar_or_vector() && type->base == base_type::uint32;
   case opcode::construct: return fits_construct(type, operands);
   case opcode::combine: return fits_combine(type, first, operands[1]->type);
   case opcode::array_length:
      return first->is_unsized_array() || operands[0]->op == opcode::buffer_at;
   case opcode::convert:
      return (domain_of(type) & domain::anything & ~domain::references) &&
             (domain_of(first) & domain::anything & ~domain::references) &&
             type->rows == first->rows;
   case opcode::bitcast: return total_bits(type) && total_bits(type) == total_bits(first);
   case opcode::cross: return type->rows == 3;
   case opcode::trace_ray: return fits_pattern(operands, "annnnnvfvfp");
   case opcode::execute_callable: return fits_pattern(operands, "np");
   case opcode::report_intersection: return fits_pattern(operands, "fn");
   case opcode::acceleration_structure_at:
      return total_bits(first) == 64 && type->base == base_type::acceleration_structure;
   case opcode::ray_query_initialize: return fits_pattern(operands, "qannvfvf");
   case opcode::ray_query_generate: return fits_pattern(operands, "qf");
   case opcode::ray_query_proceed:
   case opcode::ray_query_terminate:
   case opcode::ray_query_confirm: return fits_pattern(operands, "q");
   case opcode::ray_query_get:
      return type->rows > 0 && (fits_pattern(operands, "q") || fits_pattern(operands, "qn"));
   case opcode::emit_mesh_tasks:
      return fits_pattern(operands, "nnn") || fits_pattern(operands, "nnnp");
   case opcode::read_clock: return type->is_integer() && total_bits(type) == 64;
   case opcode::debug_printf: return std::ranges::all_of(operands, domain_of, &ir_expression::type);
   default: return true;
   }
}

} // namespace

const ir_type *result_type(opcode op, operand_span operands, ir_payload payload)
{
   const ir_type *generic = match_table(op, operands);
   if (!generic)
      return nullptr;
   if (info(op).types[0] == type_rule::own)
      return own_result(op, operands, payload).value_or(nullptr);
   return type_by_rule(info(op).types[0], generic);
}

const char *type_error(const ir_expression &node)
{
   const opcode_info &description = info(node.op);
   if (description.payload == payload_kind::roles)
      return texture_error(node);

   const ir_type *generic = match_table(node.op, node.operands());
   if (!generic)
      return wrong_operands;
   const std::optional<const ir_type *> expected =
      description.types[0] == type_rule::own ? own_result(node.op, node.operands(), node.payload)
                                             : type_by_rule(description.types[0], generic);
   if (expected && *expected != node.type)
      return *expected ? wrong_result : wrong_operands;
   return fits_own_rule(node) ? nullptr : "the result and the operands do not fit together";
}

} // namespace tepui
