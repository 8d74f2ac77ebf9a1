#pragma once

#include "gallium/device/adapter.h"
#include "gallium/frontends/gl/api.h"
#include "gallium/frontends/gl/driver_limits.h"

#include <array>
#include <optional>
#include <span>

namespace tepui::gl {

template <size_t Count, typename Element>
constexpr std::array<Element, Count> filled_array(const Element &value)
{
   std::array<Element, Count> result{};
   result.fill(value);
   return result;
}

struct viewport_settings {
   /// x, y, width and height.
   std::array<float, 4> box{};
   std::array<double, 2> depth_range{0, 1};
   std::array<GLint, 4> scissor{};
};

struct assembly_settings {
   bool restarts = false;
   bool restarts_at_fixed_index = false;
   GLuint restart_index = 0;
   GLenum provoking_vertex = GL_LAST_VERTEX_CONVENTION;
   GLint patch_vertices = 3;
   std::array<float, 4> outer_levels{1, 1, 1, 1};
   std::array<float, 2> inner_levels{1, 1};
   std::array<float, 8> bounding_box{-1, -1, -1, 1, 1, 1, 1, 1};
};

struct raster_settings {
   bool discards = false;
   bool culls = false;
   GLenum culled_face = GL_BACK;
   GLenum front_face = GL_CCW;
   /// Front, then back.
   std::array<GLenum, 2> polygon_modes{GL_FILL, GL_FILL};
   bool clamps_depth = false;
   /// A bit for each of GL_CLIP_DISTANCEi, which are also GL_CLIP_PLANEi.
   uint32_t clip_distances = 0;
   GLenum clip_origin = GL_LOWER_LEFT;
   GLenum clip_depth = GL_NEGATIVE_ONE_TO_ONE;
   bool offsets_fill = false;
   bool offsets_line = false;
   bool offsets_point = false;
   float offset_factor = 0;
   float offset_units = 0;
   float offset_clamp = 0;
   float line_width = 1;
   bool smooths_lines = false;
   bool smooths_polygons = false;
   bool stipples_lines = false;
   GLint stipple_factor = 1;
   GLushort stipple_pattern = 0xffff;
   float point_size = 1;
   float point_fade_threshold = 1;
   bool has_program_point_size = false;
   GLenum sprite_origin = GL_UPPER_LEFT;
};

struct multisample_settings {
   bool is_enabled = true;
   bool alpha_to_coverage = false;
   bool alpha_to_one = false;
   bool has_coverage = false;
   float coverage = 1;
   bool inverts_coverage = false;
   bool has_mask = false;
   GLbitfield mask = ~0U;
   bool shades_samples = false;
   float min_shading = 0;
};

struct stencil_settings {
   GLenum comparison = GL_ALWAYS;
   GLint reference = 0;
   GLuint value_mask = ~0U;
   GLuint write_mask = ~0U;
   GLenum on_fail = GL_KEEP;
   GLenum on_depth_fail = GL_KEEP;
   GLenum on_pass = GL_KEEP;
};

struct depth_stencil_settings {
   bool tests_depth = false;
   bool writes_depth = true;
   GLenum depth_comparison = GL_LESS;
   bool tests_stencil = false;
   /// Front, then back.
   std::array<stencil_settings, 2> faces;
};

struct blend_settings {
   GLenum color_equation = GL_FUNC_ADD;
   GLenum alpha_equation = GL_FUNC_ADD;
   GLenum source_color = GL_ONE;
   GLenum destination_color = GL_ZERO;
   GLenum source_alpha = GL_ONE;
   GLenum destination_alpha = GL_ZERO;
   /// Red is bit 0.
   uint8_t write_mask = 0xf;
};

struct color_settings {
   /// A bit for each draw buffer.
   uint32_t blended = 0;
   std::array<blend_settings, limits::max_draw_buffers> buffers;
   std::array<float, 4> constant{};
   bool has_logic_operation = false;
   GLenum logic_operation = GL_COPY;
   bool dithers = true;
   bool blends_coherently = true;
   bool encodes_srgb = false;
   GLenum clamps_reads = GL_FIXED_ONLY;
   /// The compatibility profile's; the shaders do the clamping.
   GLenum clamps_fragments = GL_FALSE;
   GLenum clamps_vertices = GL_FALSE;
};

struct clear_settings {
   VkClearColorValue color{};
   double depth = 1;
   GLint stencil = 0;
};

/// What glPixelStore sets, for one direction.
struct pixel_store {
   GLint swaps_bytes = 0;
   GLint is_lsb_first = 0;
   GLint row_length = 0;
   GLint image_height = 0;
   GLint skip_pixels = 0;
   GLint skip_rows = 0;
   GLint skip_images = 0;
   GLint alignment = 4;
   GLint block_width = 0;
   GLint block_height = 0;
   GLint block_depth = 0;
   GLint block_size = 0;
};

/// Returns it, if it is one of GL_NEVER to GL_ALWAYS.
inline GLenum check_comparison(GLenum comparison)
{
   if (comparison < GL_NEVER || comparison > GL_ALWAYS)
      fail_enum("comparison", comparison);
   return comparison;
}

constexpr VkCompareOp device_comparison(GLenum comparison)
{
   return VkCompareOp(comparison - GL_NEVER);
}

inline GLenum check_face(GLenum face)
{
   if (!is_any_of(face, GL_FRONT, GL_BACK, GL_FRONT_AND_BACK))
      fail_enum("face", face);
   return face;
}

/// Of the front and back settings, those that `face` names.
template <typename Settings>
std::span<Settings> faces_of(std::array<Settings, 2> &both, GLenum face)
{
   return std::span(both).subspan(check_face(face) == GL_BACK, face == GL_FRONT_AND_BACK ? 2 : 1);
}

/// Nothing if it is not a blend factor.
std::optional<VkBlendFactor> device_blend_factor(GLenum factor);

/// One of KHR_blend_equation_advanced, which the fragment shader has to apply.
constexpr bool is_advanced_equation(GLenum equation)
{
   return equation >= GL_MULTIPLY && equation <= GL_HSL_LUMINOSITY;
}

} // namespace tepui::gl
