#include "compiler/glsl/builtins/texture_row.h"

namespace tepui::glsl {
namespace {

/// The words of texture_functions.inc.
namespace texture_words {

using namespace when;
using op = opcode;

/// Four bits for each dimension: plain, arrayed, then both again as shadow or multisampled. Only
/// two dimensions can be multisampled, and those get a place of their own.
constexpr unsigned shape_index(const image_shape &shape)
{
   if (shape.is_multisampled && shape.dimension == image_dimension::d2)
      return 4 * unsigned(image_dimension::buffer) + 2 + shape.is_arrayed;
   return 4 * unsigned(shape.dimension) + 2 * (shape.is_shadow || shape.is_multisampled) +
          shape.is_arrayed;
}

constexpr image_shape shape_at(unsigned index)
{
   image_shape shape{.dimension = image_dimension(index / 4), .is_arrayed = index % 2 != 0};
   const bool can_compare = shape.dimension < image_dimension::buffer;
   (can_compare ? shape.is_shadow : shape.is_multisampled) = index & 2;
   if (shape.is_multisampled && shape.dimension == image_dimension::buffer)
      shape.dimension = image_dimension::d2;
   return shape;
}

constexpr uint32_t plain(image_dimension dimension)
{
   return 1U << shape_index({.dimension = dimension});
}

constexpr uint32_t arrayed(uint32_t shapes)
{
   return shapes << 1;
}

constexpr uint32_t shadow(uint32_t shapes)
{
   return shapes << 2;
}

constexpr uint32_t d1 = plain(image_dimension::d1);
constexpr uint32_t d2 = plain(image_dimension::d2);
constexpr uint32_t d3 = plain(image_dimension::d3);
constexpr uint32_t cube = plain(image_dimension::cube);
constexpr uint32_t rectangle = plain(image_dimension::rectangle);
constexpr uint32_t buffer = plain(image_dimension::buffer);
constexpr uint32_t subpass = plain(image_dimension::subpass);
constexpr uint32_t external = plain(image_dimension::external);
constexpr uint32_t d1_array = arrayed(d1);
constexpr uint32_t d2_array = arrayed(d2);
constexpr uint32_t cube_array = arrayed(cube);
constexpr uint32_t shadow_1d = shadow(d1);
constexpr uint32_t shadow_2d = shadow(d2);
constexpr uint32_t shadow_cube = shadow(cube);
constexpr uint32_t shadow_rectangle = shadow(rectangle);
constexpr uint32_t shadow_1d_array = shadow(d1_array);
constexpr uint32_t shadow_2d_array = shadow(d2_array);
constexpr uint32_t shadow_cube_array = shadow(cube_array);
constexpr uint32_t d2_multisampled = 1U << shape_index({.is_multisampled = true});
constexpr uint32_t subpass_multisampled =
   1U << shape_index({.dimension = image_dimension::subpass, .is_multisampled = true});

constexpr uint32_t multisampled = d2_multisampled | arrayed(d2_multisampled);
constexpr uint32_t rectangles = rectangle | shadow_rectangle;
constexpr uint32_t linear = d1 | d1_array | shadow_1d | shadow_1d_array;
constexpr uint32_t planar = d2 | d2_array | shadow_2d | shadow_2d_array | rectangles;
constexpr uint32_t cubes = cube | cube_array | shadow_cube | shadow_cube_array;
constexpr uint32_t mipmapped = d1 | d2 | d3 | cube | d1_array | d2_array | cube_array;
/// Those whose coordinate and reference value leave room for a level in every API.
constexpr uint32_t shadows = shadow_1d | shadow_2d | shadow_1d_array;
constexpr uint32_t with_levels = mipmapped | shadows | shadow_2d_array | cubes;
constexpr uint32_t projectable = d1 | d2 | d3 | shadow_1d | shadow_2d;
constexpr uint32_t offsettable = (mipmapped | shadows) & ~cubes;
constexpr uint32_t fetchable = (mipmapped & ~cubes) | rectangle;
constexpr uint32_t all_images = mipmapped | rectangle | buffer | multisampled;

constexpr condition shadow_lod = by(EXT_texture_shadow_lod);
constexpr condition sample_counts = from(450, never, ARB_shader_texture_image_samples);
constexpr condition gather = from(400, 310, ARB_texture_gather, ARB_gpu_shader5);
constexpr condition full_gather = from(400, 310, ARB_gpu_shader5);
constexpr condition sparse = by(ARB_sparse_texture2);
constexpr condition clamp = by(ARB_sparse_texture_clamp);
constexpr condition image_atomics =
   from(420, 320, ARB_shader_image_load_store, OES_shader_image_atomic);
constexpr condition float_exchange =
   from(450, 320, ARB_ES3_1_compatibility, OES_shader_image_atomic, NV_shader_atomic_float,
        EXT_shader_atomic_float);
/// The extension brings these lookups to versions that lack their names.
constexpr condition cube_arrays = from(130, 300, ARB_texture_cube_map_array);
constexpr condition gpu_shader4 = by(EXT_gpu_shader4);
constexpr condition texture_array = by(EXT_texture_array, EXT_gpu_shader4);
constexpr condition explicit_lod = from(130, never, ARB_shader_texture_lod, EXT_gpu_shader4);
constexpr condition es_lod = by(EXT_shader_texture_lod).only(lifetime::deprecated);
constexpr condition bias = everywhere.in(stages::fragment);
constexpr condition shadow_array_bias = shadow_lod.in(stages::fragment);
constexpr condition external_in_es_300 = by(OES_EGL_image_external_essl3);
constexpr condition samplerless = by(EXT_samplerless_texture_functions);

constexpr named_row<texture_row> define(std::string_view name, opcode op, uint32_t shapes,
                                        condition available, unsigned traits = 0)
{
   const auto note = [&](std::string_view word, texture_trait trait) {
      traits |= name.find(word) != name.npos ? trait : 0;
   };
   note("Proj", trait_projective);
   note("Lod", trait_lod);
   note("Grad", trait_gradients);
   note("Offset", trait_offset);
   note("Offsets", trait_offsets);
   note("Clamp", trait_clamp);
   note("sparse", trait_sparse);
   note("image", trait_image);
   note("Image", trait_image);
   return {name, {op, uint16_t(traits), shapes, available}};
}

constexpr named_row<texture_row> sample(std::string_view name, uint32_t shapes, condition available)
{
   return define(name, op::sample, shapes, available);
}

constexpr named_row<texture_row> legacy(std::string_view name, uint32_t shapes, condition available)
{
   const uint32_t without_levels = name.ends_with("Lod") || name.ends_with("Grad") ? external : 0;
   return define(name, op::sample, shapes & ~without_levels, available, trait_legacy);
}

constexpr named_row<texture_row> rows[] = {
#include "compiler/glsl/builtins/texture_functions.inc"
};

/// The shapes whose types a dialect has. An argument is proof enough, so only listings ask.
uint32_t shapes_in(const language &dialect)
{
   const auto given = [&](const condition &when, uint32_t shapes) {
      return when.holds(dialect) ? 0 : shapes;
   };
   const uint32_t missing =
      given(desktop, linear | rectangles) | given(from(110, 300, OES_texture_3D), d3) |
      given(from(110, 300), shadow_2d) | given(integers, shadow_cube) |
      given(from(130, 300, EXT_texture_array, EXT_gpu_shader4),
            arrayed(d1 | d2 | shadow_1d | shadow_2d)) |
      given(from(400, 320, ARB_texture_cube_map_array, OES_texture_cube_map_array),
            cube_array | shadow_cube_array) |
      given(from(140, 320, EXT_gpu_shader4, OES_texture_buffer), buffer) |
      given(from(150, 310, ARB_texture_multisample), multisampled) |
      given(from(110, 320, OES_texture_storage_multisample_2d_array), arrayed(d2_multisampled)) |
      given(by(OES_EGL_image_external, OES_EGL_image_external_essl3), external);
   return ~missing;
}

} // namespace texture_words

constexpr name_table<texture_words::rows> texture_table;

const texture_row &row_at(unsigned number)
{
   return texture_table[number - texture_functions::first_row];
}

row_range numbered(row_range rows)
{
   return {uint16_t(rows.first + texture_functions::first_row), rows.count};
}

bool has_levels(const image_shape &shape)
{
   return shape.dimension != image_dimension::rectangle &&
          shape.dimension != image_dimension::buffer && !shape.is_multisampled;
}

void add_sampling_parameters(const texture_row &row, const image_shape &shape,
                             texture_parameters &result)
{
   const ir_type *number = scalar_type(base_type::float32);
   // The reference value joins the coordinate where there is room, but never before the third
   // place.
   unsigned components = shape.coordinate_components();
   const bool holds_reference = shape.is_shadow && row.op == opcode::sample && components < 4;
   if (holds_reference)
      components = std::max(components, 2U) + 1;
   components += row.has(trait_projective);
   result.add(texture_role::coordinate, vector_type(base_type::float32, components));
   if (shape.is_shadow && !holds_reference)
      result.add(texture_role::compare, number);
   if (row.has(trait_lod))
      result.add(texture_role::lod, number);
   if (row.has(trait_gradients)) {
      const ir_type *gradient = vector_type(base_type::float32, shape.spatial_components());
      result.add(texture_role::gradient_x, gradient);
      result.add(texture_role::gradient_y, gradient);
   }
}

void add_texel_parameters(const texture_row &row, const image_shape &shape,
                          texture_parameters &result)
{
   const ir_type *integer = scalar_type(base_type::int32);
   // The faces and layers of a cube image share one component.
   const unsigned components =
      shape.dimension == image_dimension::cube ? 3 : shape.coordinate_components();
   if (shape.dimension != image_dimension::subpass)
      result.add(texture_role::coordinate, vector_type(base_type::int32, components));
   if (shape.is_multisampled)
      result.add(texture_role::sample, integer);
   else if (row.op == opcode::fetch && has_levels(shape))
      result.add(texture_role::lod, integer);

   if (row.op == opcode::image_store) {
      result.add(texture_role::value, result.texel);
      result.texel = &void_type;
   } else if (row.is_atomic()) {
      for (unsigned i = 1; i < info(row.op).operand_count(); i++)
         result.add(texture_role::value, scalar_type(shape.texel));
      const unsigned orders = row.op == opcode::atomic_compare_exchange ? 2 : 1;
      for (unsigned i = 0; row.has(trait_scoped) && i < 1 + 2 * orders; i++)
         result.add(texture_role::value, integer);
      result.texel = row.op == opcode::atomic_store ? &void_type : scalar_type(shape.texel);
   }
}

void add_last_parameters(const texture_row &row, const image_shape &shape, ir_types &types,
                         texture_parameters &result)
{
   const ir_type *offset = vector_type(base_type::int32, shape.spatial_components());
   if (row.has(trait_offsets))
      result.add(texture_role::offsets, types.array(offset, 4));
   else if (row.has(trait_offset))
      result.add(texture_role::offset, offset);
   if (row.has(trait_clamp))
      result.add(texture_role::min_lod, scalar_type(base_type::float32));
   if (row.has(trait_sparse))
      result.add(texture_role::value, result.texel);

   const unsigned required = result.count;
   if (row.op == opcode::gather && !shape.is_shadow && !row.has(trait_legacy))
      result.add(texture_role::component, scalar_type(base_type::int32));
   if (row.op == opcode::sample && !row.has(trait_lod) && !row.has(trait_gradients) &&
       has_levels(shape))
      result.add(texture_role::bias, scalar_type(base_type::float32));
   result.ends_in_option = result.count > required;
}

bool takes(const texture_row &row, const ir_type &texture)
{
   const bool needs_sampler =
      row.op == opcode::sample || row.op == opcode::gather || row.op == opcode::query_lod;
   const bool is_right_kind = row.has(trait_image)
                                 ? texture.base == base_type::image
                                 : texture.base == base_type::sampled_texture ||
                                      (texture.base == base_type::texture && !needs_sampler);
   return is_right_kind && (row.shapes >> texture_words::shape_index(texture.shape) & 1) &&
          (!row.is_atomic() || row.has(trait_float_atomic) == is_float(texture.shape.texel));
}

const condition *unmet_condition(const texture_row &row, const ir_type &texture, bool has_option,
                                 const language &dialect)
{
   const image_shape &shape = texture.shape;
   const condition *needed[4] = {&row.available};
   if (has_option && row.op == opcode::gather)
      needed[1] = &texture_words::full_gather;
   else if (has_option && shape.is_shadow && shape.coordinate_components() > 2 && shape.is_arrayed)
      needed[1] = &texture_words::shadow_array_bias;
   else if (has_option)
      needed[1] = &texture_words::bias;
   if (row.has(trait_legacy) && !is_float(shape.texel))
      needed[2] = &texture_words::gpu_shader4;
   if (!row.has(trait_legacy) && shape.dimension == image_dimension::external)
      needed[2] = &texture_words::external_in_es_300;
   if (texture.base == base_type::texture && shape.dimension != image_dimension::buffer)
      needed[3] = &texture_words::samplerless;
   for (const condition *each : needed) {
      if (each && !each->holds(dialect))
         return each;
   }
   return nullptr;
}

void offer(const builtin_signature &signature, const overload_search &search)
{
   for (unsigned i = 0; search.arguments && i < signature.parameter_count; i++) {
      if (!has_same_shape((*search.arguments)[i], signature.parameter_types[i]))
         return;
   }
   search.found.push_back(signature);
}

/// Adds the overloads of one row for one type of texture. No two of them have the same shapes.
void find_for_texture(unsigned number, const ir_type *texture, const overload_search &search)
{
   const texture_row &row = row_at(number);
   if (!takes(row, *texture))
      return;
   const texture_parameters parameters = parameters_of(row, texture->shape, search.types);
   builtin_signature signature{.return_type = parameters.texel, .row = uint16_t(number)};
   if (row.has(trait_sparse))
      signature.return_type = scalar_type(base_type::int32);
   else if (row.has(trait_legacy) && texture->shape.is_shadow)
      signature.return_type = vector_type(base_type::float32, 4);
   signature.parameter_types[0] = texture;
   for (unsigned i = 0; i < parameters.count; i++) {
      signature.parameter_types[i + 1] = parameters.list[i].type;
      if (row.has(trait_sparse) && parameters.list[i].role == texture_role::value)
         signature.passing[i + 1] = parameter_passing::out;
   }

   for (unsigned option = 0; option <= unsigned(parameters.ends_in_option); option++) {
      signature.parameter_count =
         uint8_t(1 + parameters.count - parameters.ends_in_option + option);
      if (search.arguments && search.arguments->size() != signature.parameter_count)
         continue;
      if (!search.ignores_conditions && unmet_condition(row, *texture, option, search.dialect))
         continue;
      signature.has_option = option != 0;
      offer(signature, search);
      // A projective coordinate may also be a vec4, with unused components in the middle.
      if (row.has(trait_projective) && signature.parameter_types[1]->rows < 4) {
         builtin_signature wide = signature;
         wide.parameter_types[1] = vector_type(base_type::float32, 4);
         offer(wide, search);
      }
   }
}

void list_row(unsigned number, const overload_search &search)
{
   const texture_row &row = row_at(number);
   uint32_t shapes =
      row.shapes & (search.ignores_conditions ? ~0U : texture_words::shapes_in(search.dialect));
   for (; shapes != 0; shapes &= shapes - 1) {
      image_shape shape = texture_words::shape_at(std::countr_zero(shapes));
      const bool has_integers = !shape.is_shadow && shape.dimension != image_dimension::external;
      for (const base_type texel : {base_type::float32, base_type::int32, base_type::uint32}) {
         shape.texel = texel;
         if (!is_float(texel) && !has_integers)
            continue;
         const base_type kind =
            row.has(trait_image) ? base_type::image : base_type::sampled_texture;
         find_for_texture(number, search.types.opaque(kind, shape), search);
         if (search.dialect.is_vulkan() && has_integers)
            find_for_texture(number, search.types.opaque(base_type::texture, shape), search);
      }
   }
}

} // namespace

texture_parameters parameters_of(const texture_row &row, const image_shape &shape, ir_types &types)
{
   texture_parameters result;
   result.texel = vector_type(shape.texel, shape.is_shadow && row.op == opcode::sample ? 1 : 4);
   switch (row.op) {
   case opcode::texture_size:
      if (has_levels(shape) && !row.has(trait_image))
         result.add(texture_role::lod, scalar_type(base_type::int32));
      result.texel = vector_type(base_type::int32, shape.size_components());
      return result;
   case opcode::texture_levels:
   case opcode::texture_samples: result.texel = scalar_type(base_type::int32); return result;
   case opcode::query_lod:
      result.add(texture_role::coordinate,
                 vector_type(base_type::float32, shape.spatial_components()));
      result.texel = vector_type(base_type::float32, 2);
      return result;
   case opcode::sample:
   case opcode::gather: add_sampling_parameters(row, shape, result); break;
   default: add_texel_parameters(row, shape, result); break;
   }
   add_last_parameters(row, shape, types, result);
   return result;
}

row_range texture_functions::find(std::string_view name)
{
   return numbered(texture_table.find(name));
}

row_range texture_functions::range_at(unsigned first)
{
   return first - first_row < texture_table.size
             ? numbered(texture_table.range_at(first - first_row))
             : row_range{};
}

std::string_view texture_functions::name(unsigned row)
{
   return texture_table.name(row - first_row);
}

bool texture_functions::is_available(unsigned number, const language &dialect)
{
   const texture_row &row = row_at(number);
   return row.available.holds(dialect) &&
          ((row.shapes & texture_words::d2) || (row.shapes & texture_words::shapes_in(dialect)));
}

void texture_functions::search(row_range rows, const overload_search &search)
{
   for (unsigned number = rows.first; number < rows.end(); number++) {
      if (!search.arguments)
         list_row(number, search);
      else if (!search.arguments->empty())
         find_for_texture(number, search.arguments->front(), search);
   }
}

const condition &texture_functions::deciding_condition(const builtin_signature &signature,
                                                       const language &dialect)
{
   const texture_row &row = row_at(signature.row);
   const condition *unmet =
      unmet_condition(row, *signature.parameter_types[0], signature.has_option, dialect);
   return unmet ? *unmet : row.available;
}

builtin_result texture_functions::emit(const builtin_call &call)
{
   return emit_texture_function(row_at(call.signature.row), call);
}

} // namespace tepui::glsl
