// The values of the built-in uniforms. glsl/builtins/state_slots.cpp has the rows of each
// structure.

#include "compiler/glsl/builtins/state_slots.h"
#include "gallium/frontends/gl/compat/compatibility.h"

#include <numbers>

namespace tepui::gl {
namespace {

/// Of the first three components.
vector4 unit_vector(const vector4 &vector)
{
   const float length = std::hypot(vector[0], vector[1], vector[2]);
   return length == 0 ? vector4{}
                      : vector4{vector[0] / length, vector[1] / length, vector[2] / length};
}

vector4 column_of(const matrix4 &matrix, unsigned column, unsigned variant)
{
   if (variant & glsl::matrix_transpose)
      return {matrix[0][column], matrix[1][column], matrix[2][column], matrix[3][column]};
   return matrix[column];
}

vector4 column_of(const matrix_stack &stack, unsigned column, unsigned variant)
{
   return column_of(variant & glsl::matrix_inverse ? stack.inverse() : stack.top(), column,
                    variant);
}

vector4 combined_column(const compatibility_state &fixed, unsigned column, unsigned variant)
{
   if (variant == 0)
      return transformed(fixed.projection.top(), fixed.model_view.top()[column]);
   return column_of(variant & glsl::matrix_inverse
                       ? product(fixed.model_view.inverse(), fixed.projection.inverse())
                       : product(fixed.projection.top(), fixed.model_view.top()),
                    column, variant);
}

vector4 light_row(const light_settings &light, unsigned row)
{
   const auto &[x, y, z, unused] = light.spot_direction;
   const auto &[constant, linear, quadratic] = light.attenuation;
   switch (row) {
   case 0: return light.ambient;
   case 1: return light.diffuse;
   case 2: return light.specular;
   case 3: return light.position;
   case 4: {
      vector4 half = unit_vector(light.position);
      half[2] += 1;
      half = unit_vector(half);
      return {half[0], half[1], half[2], 1};
   }
   case 5: return {x, y, z, std::cos(light.spot_cutoff * std::numbers::pi_v<float> / 180)};
   case 6: return {constant, linear, quadratic, light.spot_exponent};
   default: return {light.spot_cutoff};
   }
}

vector4 lighting_row(context &gl, glsl::gl_state state, unsigned light, unsigned row, unsigned face)
{
   settle_materials(gl);
   const lighting_settings &lighting = gl.compatibility->lighting;
   const material_settings &material = lighting.materials[face];
   if (state == glsl::gl_state::material)
      return row < 4 ? material.colors[row] : vector4{material.shininess};

   const bool is_scene = state == glsl::gl_state::light_model_product;
   const vector4 &color = material.colors[ambient_color + row];
   vector4 result = is_scene ? lighting.ambient : light_row(lighting.lights[light], row);
   for (unsigned i = 0; i < 3; i++)
      result[i] = result[i] * color[i] + (is_scene ? material.colors[emitted_color][i] : 0);
   result[3] = is_scene ? material.colors[diffuse_color][3] : color[3];
   return result;
}

/// A colour that fragments meet is clamped as they are.
vector4 for_fragments(const context &gl, vector4 color)
{
   for (float &channel : color) {
      if (gl.color.clamps_fragments != GL_FALSE)
         channel = std::clamp(channel, 0.0F, 1.0F);
   }
   return color;
}

} // namespace

vector4 fetch_fixed_state(context &gl, const ir_state_slot &slot)
{
   using enum glsl::gl_state;
   const compatibility_state &fixed = *gl.compatibility;
   const auto state = glsl::gl_state(slot.tokens[0]);
   const auto [unused, index, row, variant] = slot.tokens;
   switch (state) {
   case model_view_matrix: return column_of(fixed.model_view, row, variant);
   case projection_matrix: return column_of(fixed.projection, row, variant);
   case model_view_projection_matrix: return combined_column(fixed, row, variant);
   case texture_matrix: return column_of(fixed.units[index].matrices, row, variant);
   case eye_plane: return fixed.units[index].generation[variant].eye_plane;
   case object_plane: return fixed.units[index].generation[variant].object_plane;
   case material:
   case light_model_product:
   case light_product: return lighting_row(gl, state, index, row, variant);
   case light_source: return light_row(fixed.lighting.lights[index], row);
   case light_model: return fixed.lighting.ambient;
   case point:
      if (row == 1)
         return {fixed.point.attenuation[0], fixed.point.attenuation[1],
                 fixed.point.attenuation[2]};
      return {gl.raster.point_size, fixed.point.min_size, fixed.point.max_size,
              gl.raster.point_fade_threshold};
   case fog:
      if (row == 0)
         return for_fragments(gl, fixed.fog.color);
      return {fixed.fog.density, fixed.fog.start, fixed.fog.end,
              fixed.fog.end == fixed.fog.start ? 1 : 1 / (fixed.fog.end - fixed.fog.start)};
   case normal_scale: {
      const matrix4 &inverse = fixed.model_view.inverse();
      return {1 / std::hypot(inverse[0][2], inverse[1][2], inverse[2][2])};
   }
   case clip_plane: return fixed.clip_planes[index];
   case texture_environment_color: return for_fragments(gl, fixed.units[index].color);
   case alpha_reference: return for_fragments(gl, {fixed.alpha_reference});
   default: return {};
   }
}

} // namespace tepui::gl
