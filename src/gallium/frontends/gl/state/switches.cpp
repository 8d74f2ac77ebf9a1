// glEnable and its kin, hints and pixel storage.

#include "gallium/frontends/gl/state/switches.h"

#include "gallium/frontends/gl/framebuffers/framebuffer.h"
#include "gallium/frontends/gl/program_interface.h"

namespace tepui::gl {
namespace {

struct switch_place {
   bool *value;
   uint32_t dirty;
};

switch_place find_switch(context &gl, GLenum name)
{
   constexpr uint32_t dirty_samples = dirty_multisample | dirty_raster;
   switch (gl.known(name)) {
   case GL_PRIMITIVE_RESTART: return {&gl.assembly.restarts, dirty_assembly};
   case GL_PRIMITIVE_RESTART_FIXED_INDEX:
      return {&gl.assembly.restarts_at_fixed_index, dirty_assembly};
   case GL_RASTERIZER_DISCARD: return {&gl.raster.discards, dirty_raster};
   case GL_CULL_FACE: return {&gl.raster.culls, dirty_raster};
   case GL_DEPTH_CLAMP: return {&gl.raster.clamps_depth, dirty_raster};
   case GL_POLYGON_OFFSET_FILL: return {&gl.raster.offsets_fill, dirty_raster};
   case GL_POLYGON_OFFSET_LINE: return {&gl.raster.offsets_line, dirty_raster};
   case GL_POLYGON_OFFSET_POINT: return {&gl.raster.offsets_point, dirty_raster};
   case GL_LINE_SMOOTH: return {&gl.raster.smooths_lines, dirty_raster};
   case GL_POLYGON_SMOOTH: return {&gl.raster.smooths_polygons, dirty_raster};
   case GL_LINE_STIPPLE: return {&gl.raster.stipples_lines, dirty_raster};
   case GL_PROGRAM_POINT_SIZE: return {&gl.raster.has_program_point_size, dirty_raster};
   case GL_MULTISAMPLE: return {&gl.multisample.is_enabled, dirty_samples};
   case GL_SAMPLE_ALPHA_TO_COVERAGE: return {&gl.multisample.alpha_to_coverage, dirty_multisample};
   case GL_SAMPLE_ALPHA_TO_ONE: return {&gl.multisample.alpha_to_one, dirty_multisample};
   case GL_SAMPLE_COVERAGE: return {&gl.multisample.has_coverage, dirty_multisample};
   case GL_SAMPLE_MASK: return {&gl.multisample.has_mask, dirty_multisample};
   case GL_SAMPLE_SHADING: return {&gl.multisample.shades_samples, dirty_multisample};
   case GL_DEPTH_TEST: return {&gl.depth_stencil.tests_depth, dirty_depth_stencil};
   case GL_STENCIL_TEST: return {&gl.depth_stencil.tests_stencil, dirty_depth_stencil};
   case GL_COLOR_LOGIC_OP: return {&gl.color.has_logic_operation, dirty_blend};
   case GL_DITHER: return {&gl.color.dithers, 0};
   case GL_BLEND_ADVANCED_COHERENT_KHR: return {&gl.color.blends_coherently, 0};
   case GL_FRAMEBUFFER_SRGB: return {&gl.color.encodes_srgb, dirty_framebuffer};
   case GL_TEXTURE_CUBE_MAP_SEAMLESS: return {&gl.has_seamless_cubes, dirty_textures};
   case GL_DEBUG_OUTPUT: return {&gl.debug.is_enabled, 0};
   case GL_DEBUG_OUTPUT_SYNCHRONOUS: return {&gl.debug.is_synchronous, 0};
   default:
      return {gl.is_compatibility() ? find_fixed_function_switch(gl, name) : nullptr,
              dirty_fixed_function};
   }
}

/// Some bits of a mask. Queries see the lowest.
struct switch_bits {
   uint32_t *mask = nullptr;
   uint32_t bits = 0;
   uint32_t dirty = 0;

   bool is_on() const { return *mask & bits & -bits; }
};

switch_bits find_switch_bits(context &gl, GLenum name)
{
   if (name == GL_BLEND)
      return {&gl.color.blended, (1U << limits::max_draw_buffers) - 1, dirty_blend};
   if (name == GL_SCISSOR_TEST)
      return {&gl.scissored, (1U << limits::max_viewports) - 1, dirty_viewport};
   if (name - GL_CLIP_DISTANCE0 < limits::max_clip_distances && gl.knows(GL_CLIP_DISTANCE0))
      return {&gl.raster.clip_distances, 1U << (name - GL_CLIP_DISTANCE0),
              dirty_raster | dirty_fixed_function};
   return {};
}

switch_bits find_switch_bit(context &gl, GLenum name, GLuint index)
{
   if (!is_any_of(name, GL_BLEND, GL_SCISSOR_TEST))
      return {};
   switch_bits place = find_switch_bits(gl, name);
   check_value(index < 32 && (place.bits >> index & 1), "the capability has no such index");
   place.bits = 1U << index;
   return place;
}

void set_switch_bits(context &gl, GLenum name, const switch_bits &place, bool is_on)
{
   if (!place.mask)
      fail_enum("capability", name);
   const uint32_t mask = is_on ? *place.mask | place.bits : *place.mask & ~place.bits;
   if (std::exchange(*place.mask, mask) != mask)
      gl.invalidate(place.dirty);
}

void set_switch(context &gl, GLenum name, bool is_on)
{
   if (const switch_bits bits = find_switch_bits(gl, name); bits.mask)
      return set_switch_bits(gl, name, bits, is_on);
   const switch_place place = find_switch(gl, name);
   if (!place.value)
      fail_enum("capability", name);
   if (std::exchange(*place.value, is_on) == is_on)
      return;
   gl.invalidate(place.dirty);
   if (place.dirty & dirty_framebuffer)
      framebuffer_changed(gl);
}

struct pixel_store_row {
   GLenum pack;
   GLenum unpack;
   GLint pixel_store::*member;
};

constexpr pixel_store_row pixel_store_rows[] = {
   {GL_PACK_ALIGNMENT, GL_UNPACK_ALIGNMENT, &pixel_store::alignment},
   {GL_PACK_SWAP_BYTES, GL_UNPACK_SWAP_BYTES, &pixel_store::swaps_bytes},
   {GL_PACK_LSB_FIRST, GL_UNPACK_LSB_FIRST, &pixel_store::is_lsb_first},
   {GL_PACK_ROW_LENGTH, GL_UNPACK_ROW_LENGTH, &pixel_store::row_length},
   {GL_PACK_IMAGE_HEIGHT, GL_UNPACK_IMAGE_HEIGHT, &pixel_store::image_height},
   {GL_PACK_SKIP_PIXELS, GL_UNPACK_SKIP_PIXELS, &pixel_store::skip_pixels},
   {GL_PACK_SKIP_ROWS, GL_UNPACK_SKIP_ROWS, &pixel_store::skip_rows},
   {GL_PACK_SKIP_IMAGES, GL_UNPACK_SKIP_IMAGES, &pixel_store::skip_images},
   {GL_PACK_COMPRESSED_BLOCK_WIDTH, GL_UNPACK_COMPRESSED_BLOCK_WIDTH, &pixel_store::block_width},
   {GL_PACK_COMPRESSED_BLOCK_HEIGHT, GL_UNPACK_COMPRESSED_BLOCK_HEIGHT, &pixel_store::block_height},
   {GL_PACK_COMPRESSED_BLOCK_DEPTH, GL_UNPACK_COMPRESSED_BLOCK_DEPTH, &pixel_store::block_depth},
   {GL_PACK_COMPRESSED_BLOCK_SIZE, GL_UNPACK_COMPRESSED_BLOCK_SIZE, &pixel_store::block_size},
};

bool is_boolean_store(GLenum name)
{
   return is_any_of(name, GL_PACK_SWAP_BYTES, GL_UNPACK_SWAP_BYTES, GL_PACK_LSB_FIRST,
                    GL_UNPACK_LSB_FIRST);
}

} // namespace

std::optional<bool> query_switch(context &gl, GLenum name)
{
   if (const switch_bits bits = find_switch_bits(gl, name); bits.mask)
      return bits.is_on();
   const bool *value = find_switch(gl, name).value;
   return value ? std::optional(*value) : std::nullopt;
}

std::optional<bool> query_switch(context &gl, GLenum name, GLuint index)
{
   const switch_bits bit = find_switch_bit(gl, name, index);
   return bit.mask ? std::optional(bit.is_on()) : std::nullopt;
}

GLint *find_pixel_store(context &gl, GLenum name)
{
   for (const pixel_store_row &row : pixel_store_rows) {
      // By pointer: g++ 12 takes `(a ? b : c).*member` from a copy of the object.
      pixel_store *store = name == row.pack ? &gl.pack : &gl.unpack;
      if (is_any_of(gl.known(name), row.pack, row.unpack))
         return &(store->*row.member);
   }
   return nullptr;
}

bool is_hint(const context &gl, GLenum name)
{
   return is_any_of(gl.known(name), GL_LINE_SMOOTH_HINT, GL_POLYGON_SMOOTH_HINT,
                    GL_TEXTURE_COMPRESSION_HINT, GL_FRAGMENT_SHADER_DERIVATIVE_HINT,
                    GL_GENERATE_MIPMAP_HINT, GL_PERSPECTIVE_CORRECTION_HINT, GL_POINT_SMOOTH_HINT,
                    GL_FOG_HINT);
}

void api::Enable(context &gl, GLenum name)
{
   set_switch(gl, name, true);
}

void api::Disable(context &gl, GLenum name)
{
   set_switch(gl, name, false);
}

void api::Enablei(context &gl, GLenum name, GLuint index)
{
   set_switch_bits(gl, name, find_switch_bit(gl, name, index), true);
}

void api::Disablei(context &gl, GLenum name, GLuint index)
{
   set_switch_bits(gl, name, find_switch_bit(gl, name, index), false);
}

GLboolean api::IsEnabled(context &gl, GLenum name)
{
   if (const std::optional<bool> is_on = query_switch(gl, name))
      return *is_on;
   const bool is_array = (name >= GL_VERTEX_ARRAY && name <= GL_EDGE_FLAG_ARRAY) ||
                         is_any_of(name, GL_FOG_COORD_ARRAY, GL_SECONDARY_COLOR_ARRAY);
   GLboolean is_on = GL_FALSE;
   (is_array ? query_program_state(gl, name) : state_value()).store(name, &is_on);
   return is_on;
}

GLboolean api::IsEnabledi(context &gl, GLenum name, GLuint index)
{
   const std::optional<bool> is_on = query_switch(gl, name, index);
   if (!is_on)
      fail_enum("capability with indices", name);
   return *is_on;
}

void api::Hint(context &gl, GLenum name, GLenum mode)
{
   if (!is_hint(gl, name))
      fail_enum("hint", name);
   if (!is_any_of(mode, GL_DONT_CARE, GL_FASTEST, GL_NICEST))
      fail_enum("mode", mode);
   gl.hints[name] = mode;
}

void api::PixelStorei(context &gl, GLenum name, GLint value)
{
   GLint *place = find_pixel_store(gl, name);
   if (!place)
      fail_enum("parameter name", name);
   value = is_boolean_store(name) ? value != 0 : value;
   check_value(value >= 0, "the value is negative");
   check_value(!is_any_of(name, GL_PACK_ALIGNMENT, GL_UNPACK_ALIGNMENT) ||
                  is_any_of(value, 1, 2, 4, 8),
               "the alignment is not 1, 2, 4 or 8");
   *place = value;
}

void api::PixelStoref(context &gl, GLenum name, GLfloat value)
{
   PixelStorei(gl, name, is_boolean_store(name) ? value != 0 : round_to<GLint>(value));
}

} // namespace tepui::gl
