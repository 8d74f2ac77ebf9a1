#include "compiler/glsl/semantics/conversions.h"

namespace tepui::glsl {
namespace {

using enum extension;

constexpr gate sized_types{
   never,
   never,
   {EXT_shader_explicit_arithmetic_types_int8, EXT_shader_explicit_arithmetic_types_int16,
    EXT_shader_explicit_arithmetic_types_int32, EXT_shader_explicit_arithmetic_types_int64,
    EXT_shader_explicit_arithmetic_types_float16, EXT_shader_explicit_arithmetic_types_float64}};
constexpr gate to_float{120, never, {EXT_shader_implicit_conversions}};
constexpr gate to_unsigned{
   400, never, {ARB_gpu_shader5, MESA_shader_integer_functions, EXT_shader_implicit_conversions}};

const gate &arithmetic_on(base_type base)
{
   if (base > base_type::float64 || base == base_type::boolean || bit_size(base) >= 32)
      return always;
   if (is_float(base))
      return features::float16;
   return bit_size(base) == 8 ? features::int8 : features::int16;
}

bool widens(base_type from, base_type to)
{
   if (is_float(from))
      return is_float(to) && to > from;
   if (!is_integer(from))
      return false;
   if (is_float(to))
      return bit_size(to) >= bit_size(from);
   // The integers are in order of size, and within a size the signed one is first.
   return is_integer(to) && to > from;
}

} // namespace

bool converts(const language &dialect, base_type from, base_type to)
{
   if (from == to)
      return true;
   if (!widens(from, to))
      return false;
   if (bit_size(from) < 32)
      return dialect.allows(arithmetic_on(from)) && dialect.allows(arithmetic_on(to));
   if (from == base_type::uint32 && to == base_type::int64)
      return dialect.allows(sized_types);
   return dialect.allows(to == base_type::uint32 ? to_unsigned : to_float) ||
          dialect.allows(sized_types);
}

bool converts(const language &dialect, const ir_type *from, const ir_type *to)
{
   return from == to || (from->rows == to->rows && from->columns == to->columns &&
                         from->base != to->base && converts(dialect, from->base, to->base));
}

base_type common_base(const language &dialect, base_type left, base_type right)
{
   for (const base_type base : {left, right, base_type::float32}) {
      if (converts(dialect, left, base) && converts(dialect, right, base) &&
          (base != base_type::float32 || is_float(left) || is_float(right)))
         return base;
   }
   return base_type::error;
}

value convert_implicitly(context &state, value operand, const ir_type *to, std::string_view where)
{
   const ir_type *from = operand.type();
   if (from == to)
      return operand;
   if (from->is_error() || to->is_error())
      return state.invalid(operand.at);
   if (!converts(state.dialect, from, to))
      return state.fail(operand.at, "cannot convert '{}' to '{}' in {}", type_name(from),
                        type_name(to), where);
   return state.result(operand, state.builder.convert(operand.tree, to->base), 3);
}

bool require_arithmetic(context &state, const ir_type *type, source_location at)
{
   const base_set small = state.contents.of(type) & (bases_of_8_bits | bases_of_16_bits);
   for (unsigned base = 0; small >> base != 0; base++) {
      const gate &needed = arithmetic_on(base_type(base));
      if ((small >> base & 1) != 0 && !state.dialect.allows(needed))
         return state.dialect.require(needed, at, fmt::format("this use of '{}'", type_name(type)));
   }
   return true;
}

bool require_whole_value(context &state, const ir_type *type, source_location at,
                         std::string_view verb)
{
   if (type->columns != 0)
      return true;
   if (type->is_void())
      state.log.error(at, "'void' cannot be {}", verb);
   else if (type->contains_opaque)
      state.log.error(at, "'{}' is opaque, so it cannot be {}", type_name(type), verb);
   else if (type->contains_unsized_array)
      state.log.error(at, "an array without a size cannot be {}", verb);
   else if (state.contents.has_specialized_length(type))
      state.log.error(at, "an array whose size is a specialization constant cannot be {}", verb);
   else if (type->is_array() ||
            (state.dialect.es && state.contents.has(type, bases(base_type::array))))
      return state.dialect.require(features::glsl_120, at, "an operation on a whole array");
   else
      return !type->is_error();
   return false;
}

} // namespace tepui::glsl
