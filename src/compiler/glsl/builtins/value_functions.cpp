#include "compiler/glsl/builtins/value_row.h"

namespace tepui::glsl {
namespace {

/// The words of value_functions.inc.
namespace words {

using namespace when;
using op = opcode;
using as = recipe_kind;

constexpr base_type generic = base_type::error;

/// The generic type, its scalar, and its shape in booleans and in `int`.
constexpr type_pattern T{generic, extent::same};
constexpr type_pattern S{generic, extent::one};
constexpr type_pattern B{base_type::boolean, extent::same};
constexpr type_pattern I{base_type::int32, extent::same};
constexpr type_pattern transposed{generic, extent::transposed};
constexpr type_pattern column{generic, extent::column};
constexpr type_pattern row{generic, extent::row};
constexpr type_pattern memory{generic, extent::same, parameter_passing::memory};
constexpr type_pattern interpolant{generic, extent::same, parameter_passing::interpolant};

constexpr type_pattern void_{base_type::none};
constexpr type_pattern bool_{base_type::boolean};
constexpr type_pattern int_{base_type::int32};
constexpr type_pattern uint_{base_type::uint32};
constexpr type_pattern uvec2{base_type::uint32, extent::two};
constexpr type_pattern uvec4{base_type::uint32, extent::four};
constexpr type_pattern uint64{base_type::uint64};
constexpr type_pattern float_{base_type::float32};
constexpr type_pattern vec2{base_type::float32, extent::two};
constexpr type_pattern vec3{base_type::float32, extent::three};
constexpr type_pattern vec4{base_type::float32, extent::four};
constexpr type_pattern mat4x3{base_type::float32, extent::matrix_4x3};
constexpr type_pattern counter{base_type::atomic_counter};
constexpr type_pattern scene{base_type::acceleration_structure};
constexpr type_pattern query{base_type::ray_query};

constexpr type_pattern like(base_type base)
{
   return {base, extent::same};
}

constexpr type_pattern out(type_pattern type)
{
   return {type.base, type.shape, parameter_passing::out};
}

/// Scalars and vectors of these bases.
template <typename... Bases>
constexpr type_family only(Bases... bases)
{
   return {uint16_t(((1U << unsigned(bases)) | ...)), 0b1111};
}

constexpr type_family operator|(type_family left, type_family right)
{
   return {uint16_t(left.bases | right.bases), left.shapes};
}

constexpr type_family scalars(type_family family)
{
   return {family.bases, 0b0001};
}

constexpr type_family vectors(type_family family)
{
   return {family.bases, 0b1110};
}

constexpr type_family triples(type_family family)
{
   return {family.bases, 0b0100};
}

constexpr type_family booleans = only(base_type::boolean);
constexpr type_family float_32 = only(base_type::float32);
constexpr type_family float_64 = only(base_type::float64);
constexpr type_family short_floats = only(base_type::float16, base_type::float32);
constexpr type_family sized_floats = only(base_type::float16, base_type::float64);
constexpr type_family floats = float_32 | sized_floats;
constexpr type_family integers_16 = only(base_type::int16, base_type::uint16);
constexpr type_family integers_32 = only(base_type::int32, base_type::uint32);
constexpr type_family integers_64 = only(base_type::int64, base_type::uint64);
constexpr type_family sized_integers =
   only(base_type::int8, base_type::uint8) | integers_16 | integers_64;
constexpr type_family signed_integers =
   only(base_type::int8, base_type::int16, base_type::int32, base_type::int64);
constexpr type_family all_integers = integers_32 | sized_integers;
constexpr type_family numbers = floats | all_integers;
constexpr type_family values = numbers | booleans;
constexpr type_family trinary_types = short_floats | integers_16 | integers_32;
constexpr type_family matrices{floats.bases, 0b1110'1110'1110'0000};
constexpr type_family square_matrices{floats.bases, 0b1000'0100'0010'0000};
/// For a row with no generic type.
constexpr type_family fixed = scalars(float_32);

constexpr condition integer_mix = from(450, 310, EXT_shader_integer_mix, ARB_ES3_1_compatibility);
constexpr condition bit_encoding = from(330, 300, ARB_shader_bit_encoding, ARB_gpu_shader5);
constexpr condition bit_functions = from(400, 310, ARB_gpu_shader5, MESA_shader_integer_functions);
constexpr condition packing_16 = from(420, 300, ARB_shading_language_packing);
constexpr condition packing_8 = from(400, 310, ARB_shading_language_packing, ARB_gpu_shader5);
constexpr condition explicit_types =
   by(EXT_shader_explicit_arithmetic_types_int8, EXT_shader_explicit_arithmetic_types_int16,
      EXT_shader_explicit_arithmetic_types_int32, EXT_shader_explicit_arithmetic_types_int64);
constexpr condition trinary = by(AMD_shader_trinary_minmax);
constexpr condition noise = desktop.only(lifetime::not_in_vulkan);
constexpr condition derivatives = from(110, 300, OES_standard_derivatives).in(stages::fragment);
constexpr condition derivative_control =
   from(450, never, ARB_derivative_control).in(stages::fragment);
constexpr condition interpolation =
   from(400, 320, ARB_gpu_shader5, OES_shader_multisample_interpolation).in(stages::fragment);
constexpr condition interlock = by(ARB_fragment_shader_interlock).in(stages::fragment);
constexpr condition streams = from(400, never, ARB_gpu_shader5).in(stages::geometry);
constexpr condition atomics = from(430, 310, ARB_shader_storage_buffer_object, ARB_compute_shader);
constexpr condition atomics_64 = by(EXT_shader_atomic_int64);
constexpr condition opengl_counters = counters.only(lifetime::not_in_vulkan);
constexpr condition memory_barriers =
   from(430, 310, ARB_compute_shader, ARB_shader_storage_buffer_object);
constexpr condition images_or_compute =
   from(420, 310, ARB_shader_image_load_store, ARB_compute_shader);
constexpr condition subgroup_vote = by(KHR_shader_subgroup_vote);
constexpr condition subgroup_arithmetic = by(KHR_shader_subgroup_arithmetic);
constexpr condition quads = by(KHR_shader_subgroup_quad);

constexpr uint16_t all_storage =
   semantics_buffer | semantics_shared | semantics_atomic_counter | semantics_image;

constexpr named_row<value_row> rows[] = {
#include "compiler/glsl/builtins/value_functions.inc"
};

constexpr condition doubles =
   from(400, never, ARB_gpu_shader_fp64, EXT_shader_explicit_arithmetic_types_float64);
constexpr condition arithmetic_8 = by(EXT_shader_explicit_arithmetic_types_int8);
constexpr condition arithmetic_16 = by(EXT_shader_explicit_arithmetic_types_int16);
constexpr condition arithmetic_64 =
   by(ARB_gpu_shader_int64, EXT_shader_explicit_arithmetic_types_int64);
constexpr condition arithmetic_half = by(EXT_shader_explicit_arithmetic_types_float16);
constexpr condition subgroup_8 = by(EXT_shader_subgroup_extended_types_int8);
constexpr condition subgroup_16 = by(EXT_shader_subgroup_extended_types_int16);
constexpr condition subgroup_64 = by(EXT_shader_subgroup_extended_types_int64);
constexpr condition subgroup_half = by(EXT_shader_subgroup_extended_types_float16);

} // namespace words

constexpr name_table<words::rows> value_table;

/// What it takes to compute in a type; null if nothing.
const condition *condition_of(base_type base, bool is_across_subgroup)
{
   using namespace words;
   switch (base) {
   case base_type::int8:
   case base_type::uint8: return is_across_subgroup ? &subgroup_8 : &arithmetic_8;
   case base_type::int16:
   case base_type::uint16: return is_across_subgroup ? &subgroup_16 : &arithmetic_16;
   case base_type::int64:
   case base_type::uint64: return is_across_subgroup ? &subgroup_64 : &arithmetic_64;
   case base_type::float16: return is_across_subgroup ? &subgroup_half : &arithmetic_half;
   case base_type::float64: return &doubles;
   case base_type::uint32: return &integers;
   default: return nullptr;
   }
}

/// The first condition on the types of one overload that the dialect does not meet, or null.
const condition *unmet_by_types(const value_row &row, base_type generic, const language &dialect)
{
   const auto unmet = [&](base_type base) {
      const bool is_across_subgroup =
         row.how.op >= opcode::subgroup_elect && row.how.op <= opcode::quad_swap;
      const condition *needed =
         condition_of(base == words::generic ? generic : base, is_across_subgroup);
      return needed && !dialect.allows(needed->first) ? needed : nullptr;
   };
   // The first parameter and the result between them have every sized type of any row. A ballot is
   // 64 bits wide by its own extension.
   const condition *needed = unmet(row.parameters[0].base);
   return needed || row.how.kind == recipe_kind::ballot_64 ? needed : unmet(row.result.base);
}

const ir_type *instantiate(type_pattern pattern, const ir_type *generic, ir_types &types)
{
   const base_type base = pattern.base == words::generic ? generic->base : pattern.base;
   if (base > base_type::float64)
      return base == base_type::none ? &void_type : types.opaque(base);
   switch (pattern.shape) {
   case extent::same: return with_base(generic, base);
   case extent::transposed: return matrix_type(base, generic->rows, generic->columns);
   case extent::column: return vector_type(base, generic->rows);
   case extent::row: return vector_type(base, generic->columns);
   case extent::matrix_4x3: return matrix_type(base, 4, 3);
   default: return vector_type(base, unsigned(pattern.shape) - unsigned(extent::one) + 1);
   }
}

unsigned parameter_count(const value_row &row)
{
   unsigned count = 0;
   while (count < std::size(row.parameters) && row.parameters[count].base != base_type::none)
      count++;
   return count;
}

bool can_be_constant(const recipe &how)
{
   switch (how.kind) {
   case recipe_kind::operation: return !info(how.op).has(property::statement);
   case recipe_kind::reversed:
   case recipe_kind::bitcast:
   case recipe_kind::radians:
   case recipe_kind::degrees:
   case recipe_kind::of_three:
   case recipe_kind::median:
   case recipe_kind::derivative: return true;
   default: return false;
   }
}

builtin_signature make_signature(unsigned index, const ir_type *generic,
                                 const overload_search &search)
{
   const value_row &row = value_table[index];
   builtin_signature signature;
   signature.return_type = instantiate(row.result, generic, search.types);
   signature.parameter_count = uint8_t(parameter_count(row));
   for (unsigned i = 0; i < signature.parameter_count; i++) {
      signature.parameter_types[i] = instantiate(row.parameters[i], generic, search.types);
      signature.passing[i] = row.parameters[i].passing;
   }
   signature.needs_top_of_main = row.how.op == opcode::begin_interlock ||
                                 row.how.op == opcode::end_interlock ||
                                 (row.how.kind == recipe_kind::barrier &&
                                  search.dialect.stage == shader_stage::tessellation_control);
   signature.can_be_constant = can_be_constant(row.how);
   signature.row = uint16_t(index);
   return signature;
}

/// The generic type that the arguments suggest, which has the only shape that could fit. Null if
/// the row takes nothing of that shape.
const ir_type *suggested_type(const value_row &row, type_list arguments)
{
   const ir_type *type = scalar_type(base_type::float32);
   for (size_t i = 0; i < arguments.size(); i++) {
      const extent shape = row.parameters[i].shape;
      if (shape != extent::same && shape != extent::row)
         continue;
      if (arguments[i]->rows == 0 || arguments[i]->is_reference() ||
          (shape == extent::row && arguments[0]->rows == 0))
         return nullptr;
      type = shape == extent::same
                ? arguments[i]
                : matrix_type(arguments[i]->base, arguments[i]->rows, arguments[0]->rows);
      break;
   }
   return row.family.shapes >> (type->id % 16) & 1 ? type : nullptr;
}

bool is_offered(const value_row &row, base_type generic, const overload_search &search)
{
   return (row.family.bases >> unsigned(generic) & 1) &&
          (search.ignores_conditions ||
           (row.available.holds(search.dialect) && !unmet_by_types(row, generic, search.dialect)));
}

bool find_exact(unsigned index, const overload_search &search)
{
   const value_row &row = value_table[index];
   const type_list arguments = *search.arguments;
   if (parameter_count(row) != arguments.size())
      return false;
   const ir_type *generic = suggested_type(row, arguments);
   if (!generic || !is_offered(row, generic->base, search))
      return false;
   const builtin_signature signature = make_signature(index, generic, search);
   if (!takes_exactly(signature, arguments))
      return false;
   search.found.push_back(signature);
   return true;
}

/// An argument is proof enough that its type exists, so only listings ask.
uint16_t listed_shapes(const language &dialect)
{
   return dialect.at_least(120, 300) ? UINT16_MAX
                                     : words::floats.shapes | words::square_matrices.shapes;
}

/// Adds the row's overloads whose generic type has the shape of `model`.
void find_by_shape(unsigned index, const ir_type *model, const overload_search &search)
{
   for (unsigned bases = value_table[index].family.bases; bases != 0; bases &= bases - 1) {
      const auto base = base_type(std::countr_zero(bases));
      if (!is_offered(value_table[index], base, search))
         continue;
      const builtin_signature signature = make_signature(index, with_base(model, base), search);
      for (unsigned i = 0; search.arguments && i < signature.parameter_count; i++) {
         if (!has_same_shape((*search.arguments)[i], signature.parameter_types[i]))
            return;
      }
      search.found.push_back(signature);
   }
}

} // namespace

row_range value_functions::find(std::string_view name)
{
   return value_table.find(name);
}

row_range value_functions::range_at(unsigned first)
{
   return first < value_table.size ? value_table.range_at(first) : row_range{};
}

std::string_view value_functions::name(unsigned row)
{
   return value_table.name(row);
}

bool value_functions::is_available(unsigned index, const language &dialect)
{
   const value_row &row = value_table[index];
   if (!row.available.holds(dialect))
      return false;
   for (unsigned bases = row.family.bases; bases != 0; bases &= bases - 1) {
      if (!unmet_by_types(row, base_type(std::countr_zero(bases)), dialect))
         return true;
   }
   return false;
}

void value_functions::search(row_range rows, const overload_search &search)
{
   for (unsigned i = rows.first; search.arguments && i < rows.end(); i++) {
      if (find_exact(i, search))
         return;
   }
   for (unsigned i = rows.first; i < rows.end(); i++) {
      if (!search.arguments) {
         for (unsigned shapes = value_table[i].family.shapes & listed_shapes(search.dialect);
              shapes != 0; shapes &= shapes - 1)
            find_by_shape(i, &numeric_types[std::countr_zero(shapes)], search);
      } else if (parameter_count(value_table[i]) == search.arguments->size()) {
         if (const ir_type *model = suggested_type(value_table[i], *search.arguments))
            find_by_shape(i, model, search);
      }
   }
}

const condition &value_functions::deciding_condition(const builtin_signature &signature,
                                                     const language &dialect)
{
   const value_row &row = value_table[signature.row];
   const base_type generic =
      signature.parameter_count > 0 ? signature.parameter_types[0]->base : base_type::float32;
   const condition *unmet = unmet_by_types(row, generic, dialect);
   return unmet && row.available.holds(dialect) ? *unmet : row.available;
}

builtin_result value_functions::emit(const builtin_call &call)
{
   return emit_value_function(value_table[call.signature.row].how, call);
}

} // namespace tepui::glsl
