#include "compiler/glsl/semantics/constructors.h"

#include "compiler/glsl/semantics/conversions.h"
#include "util/limits.h"

#include <algorithm>

namespace tepui::glsl {
namespace {

/// Hands out the components of a constructor's arguments, in order and in as few pieces as it can.
class component_source {
public:
   component_source(ir_builder &builder, base_type base, std::span<const argument> arguments)
      : builder(builder), base(base), arguments(arguments)
   {
   }

   /// `is_last` says that nothing more will be taken.
   ir_expression *take_vector(unsigned size, bool is_last)
   {
      ir_expression *pieces[4];
      unsigned count = 0;
      for (unsigned missing = size; missing > 0;) {
         pieces[count] = take_piece(missing, is_last);
         missing -= pieces[count++]->type->rows;
      }
      return count == 1 ? pieces[0]
                        : builder.construct(vector_type(base, size), std::span(pieces, count));
   }

private:
   ir_expression *take_piece(unsigned wanted, bool is_last)
   {
      ir_expression *whole = arguments.front().content.tree;
      const ir_type *type = whole->type;
      const unsigned row = used % type->rows;
      const unsigned count = std::min(wanted, type->rows - row);
      const bool is_only_piece =
         used == 0 && (count == type->components || (is_last && count == wanted));
      if (used == 0 && !is_only_piece)
         shared = builder.reuse(whole);
      ir_expression *piece = is_only_piece ? whole : shared;
      if (type->is_matrix())
         piece = builder.part(piece, used / type->rows);
      if (count != type->rows)
         piece = builder.swizzle(piece, ir_swizzle::range(row, count));
      used += count;
      if (used == type->components) {
         arguments = arguments.subspan(1);
         used = 0;
      }
      return builder.convert(piece, base);
   }

   ir_builder &builder;
   base_type base;
   std::span<const argument> arguments;
   ir_reusable shared;
   unsigned used = 0;
};

ir_expression *diagonal_matrix(ir_builder &builder, const ir_type *type, ir_expression *scalar)
{
   const ir_reusable diagonal = builder.reuse(builder.convert(scalar, type->base));
   ir_expression *columns[4];
   for (unsigned column = 0; column < type->columns; column++) {
      ir_expression *rows[4];
      for (unsigned row = 0; row < type->rows; row++)
         rows[row] = row == column ? diagonal : builder.zero(diagonal.type());
      columns[column] = builder.construct(type->part(0), std::span(rows, type->rows));
   }
   return builder.construct(type, std::span(columns, type->columns));
}

/// What the source lacks comes from the identity.
ir_expression *resized_matrix(ir_builder &builder, const ir_type *type, ir_expression *matrix)
{
   const ir_type *from = matrix->type;
   if (from->rows == type->rows && from->columns == type->columns)
      return builder.convert(matrix, type->base);
   const ir_reusable source = builder.reuse(matrix);
   ir_expression *columns[4];
   for (unsigned column = 0; column < type->columns; column++) {
      const unsigned kept = column < from->columns ? std::min(from->rows, type->rows) : 0;
      ir_expression *pieces[4];
      unsigned count = 0;
      if (kept > 0)
         pieces[count++] = builder.convert(
            builder.swizzle(builder.part(source, column), ir_swizzle::range(0, kept)), type->base);
      for (unsigned row = kept; row < type->rows; row++)
         pieces[count++] = builder.constant_number(scalar_type(type->base), row == column);
      columns[column] =
         count == 1 ? pieces[0] : builder.construct(type->part(0), std::span(pieces, count));
   }
   return builder.construct(type, std::span(columns, type->columns));
}

/// Reads the arguments in order, and gives what the result inherits from them.
value read_arguments(context &state, std::span<argument> arguments, source_location at)
{
   value inherited{.tree = state.nothing(at).tree, .at = at, .level = constness::constant};
   for (auto &[content, point] : arguments) {
      content = state.read_at(point, content);
      inherited.absorb(content);
      if (content.is_error())
         inherited.tree = content.tree;
   }
   return inherited;
}

bool check_components(context &state, const ir_type *type, std::span<const argument> arguments,
                      source_location at)
{
   uint32_t given = 0;
   for (const auto &[content, point] : arguments) {
      const ir_type *from = content.type();
      if (from->base > base_type::float64)
         state.log.error(content.at, "'{}' cannot be made from '{}'", type_name(type),
                         type_name(from));
      else if (given >= type->components)
         state.log.error(content.at, "too many arguments for '{}'", type_name(type));
      else if (type->is_matrix() && from->is_matrix() && arguments.size() > 1)
         state.log.error(content.at, "a matrix that is made from a matrix takes no other argument");
      else {
         given += from->components;
         continue;
      }
      return false;
   }
   if (type->is_matrix() && arguments[0].content.type()->is_matrix())
      return state.dialect.require({120, 100}, at, "making a matrix from a matrix");
   if (given == 1 || given >= type->components)
      return true;
   state.log.error(at, "'{}' needs {} components, but gets {}", type_name(type), type->components,
                   given);
   return false;
}

ir_expression *construct_numbers(ir_builder &builder, const ir_type *type,
                                 std::span<const argument> arguments)
{
   ir_expression *first = arguments[0].content.tree;
   if (arguments.size() == 1 && first->type->is_scalar()) {
      if (type->is_matrix())
         return diagonal_matrix(builder, type, first);
      first = builder.convert(first, type->base);
      return type->is_scalar() ? first : builder.splat(first, type->rows);
   }
   if (type->is_matrix() && first->type->is_matrix())
      return resized_matrix(builder, type, first);

   component_source source(builder, type->base, arguments);
   ir_expression *columns[4];
   for (unsigned column = 0; column < type->columns; column++)
      columns[column] = source.take_vector(type->rows, column + 1 == type->columns);
   return type->is_matrix() ? builder.construct(type, std::span(columns, type->columns))
                            : columns[0];
}

/// From exactly its members, elements, columns or components.
value construct_from_parts(context &state, const ir_type *type, std::span<argument> parts,
                           value inherited)
{
   const source_location at = inherited.at;
   if (type->is_array() && type->contains_unsized_array) {
      ir_types &types = state.shader.types;
      const ir_type *element = complete_array_type(types, type->element, parts[0].content.type());
      type = types.array(element, type->length != 0 ? type->length : uint32_t(parts.size()),
                         type->length_constant);
   }
   if (!require_whole_value(state, type, at, "constructed"))
      return state.invalid(at);
   if (type->components > limits::value_components)
      return state.fail(at, "this value has more than {} components", limits::value_components);
   if (parts.size() != type->part_count())
      return state.fail(at, "'{}' has {} parts, but gets {}", type_name(type), type->part_count(),
                        parts.size());

   const std::span<ir_expression *> trees =
      state.scratch.create_array<ir_expression *>(parts.size());
   bool has_failed = false;
   for (uint32_t i = 0; i < parts.size(); i++) {
      trees[i] =
         convert_implicitly(state, parts[i].content, type->part(i), "a constructor or initializer")
            .tree;
      has_failed = has_failed || trees[i]->type->is_error();
   }
   if (has_failed)
      return state.invalid(at);
   state.check_growth(at);
   return state.result(inherited, state.builder.construct(type, trees), 4);
}

value construct_sampler(context &state, const ir_type *type, std::span<const argument> arguments,
                        value inherited)
{
   image_shape shape = type->shape;
   shape.is_shadow = false;
   const ir_type *texture = state.shader.types.opaque(base_type::texture, shape);
   if (arguments.size() != 2 || arguments[0].content.type() != texture ||
       arguments[1].content.type()->base != base_type::sampler)
      return state.fail(inherited.at, "'{}' is made from a '{}' and a 'sampler'", type_name(type),
                        type_name(texture));
   inherited.precision = arguments[0].content.precision;
   return state.result(
      inherited, state.builder.operation(opcode::combine, type,
                                         {arguments[0].content.tree, arguments[1].content.tree}));
}

/// To or from a reference, or to an acceleration structure.
value construct_address(context &state, const ir_type *type, std::span<const argument> arguments,
                        value inherited)
{
   const ir_type *from = arguments[0].content.type();
   const ir_type *other =
      from->is_reference() && type->base != base_type::acceleration_structure ? type : from;
   const bool is_pair = other == vector_type(base_type::uint32, 2);
   const bool fits = is_pair || other == scalar_type(base_type::uint64) ||
                     (from->is_reference() && type->is_reference());
   if (arguments.size() != 1 || !fits)
      return state.fail(inherited.at, "'{}' cannot be made from '{}'", type_name(type),
                        type_name(from));
   inherited.level = constness::variable;
   inherited.precision = precision_level::none;
   ir_expression *source = arguments[0].content.tree;
   if (type->base == base_type::acceleration_structure)
      return state.result(
         inherited, state.builder.operation(opcode::acceleration_structure_at, type, {source}));
   if (is_pair)
      state.dialect.require({never, never, {extension::EXT_buffer_reference_uvec2}}, inherited.at,
                            "a conversion between a reference and 'uvec2'");
   return state.result(inherited, state.builder.bitcast(source, type));
}

} // namespace

const ir_type *complete_array_type(ir_types &types, const ir_type *declared, const ir_type *given)
{
   if (!declared->contains_unsized_array || !declared->is_array() || !given->is_array())
      return declared;
   const ir_type *sizing = declared->length != 0 ? declared : given;
   return types.array(complete_array_type(types, declared->element, given->element), sizing->length,
                      sizing->length_constant);
}

value apply_constructor(context &state, const ir_type *type, std::span<argument> arguments,
                        source_location at)
{
   const value inherited = read_arguments(state, arguments, at);
   if (type->is_error() || inherited.is_error())
      return state.invalid(at);
   if (arguments.empty())
      return state.fail(at, "the constructor of '{}' needs arguments", type_name(type));
   if (type->is_array() && !state.dialect.require(features::glsl_120, at, "an array constructor"))
      return state.invalid(at);
   if (type->is_aggregate())
      return construct_from_parts(state, type, arguments, inherited);
   if (type->base == base_type::sampled_texture && state.dialect.is_vulkan())
      return construct_sampler(state, type, arguments, inherited);
   if (type->is_reference() || type->base == base_type::acceleration_structure ||
       arguments[0].content.type()->is_reference())
      return construct_address(state, type, arguments, inherited);
   if (type->base == base_type::texture)
      return state.fail(at, "'{}' is a type in Vulkan; the function is called 'texture'",
                        type_name(type));
   if (type->rows == 0)
      return state.fail(at, "'{}' has no constructor", type_name(type));
   if (!check_components(state, type, arguments, at))
      return state.invalid(at);
   return state.result(inherited, construct_numbers(state.builder, type, arguments), 5);
}

value apply_initializer_list(context &state, const ir_type *type, std::span<argument> parts,
                             source_location at)
{
   const value inherited = read_arguments(state, parts, at);
   if (type->is_error() || inherited.is_error())
      return state.invalid(at);
   if (parts.empty()) {
      if (!state.dialect.require({never, never, {extension::EXT_null_initializer}}, at,
                                 "an empty initializer") ||
          !require_whole_value(state, type, at, "initialized with '{}'"))
         return state.invalid(at);
      if (type->components > limits::value_components)
         return state.fail(at, "this value has more than {} components", limits::value_components);
      state.check_growth(at);
      return value::of_constant(state.builder.zero(type), at);
   }
   if (!type->is_aggregate() && type->rows <= 1)
      return state.fail(at, "'{}' cannot be initialized with a list", type_name(type));
   return construct_from_parts(state, type, parts, inherited);
}

} // namespace tepui::glsl
