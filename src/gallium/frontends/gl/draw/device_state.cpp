// OpenGL's fixed state, as the device takes it.

#include "gallium/frontends/gl/draw/draw.h"

namespace tepui::gl {
namespace {

VkPolygonMode device_polygon_mode(GLenum mode)
{
   return mode == GL_FILL   ? VK_POLYGON_MODE_FILL
          : mode == GL_LINE ? VK_POLYGON_MODE_LINE
                            : VK_POLYGON_MODE_POINT;
}

VkCullModeFlags device_cull_mode(const raster_settings &raster)
{
   if (!raster.culls)
      return VK_CULL_MODE_NONE;
   return (raster.culled_face != GL_BACK ? VK_CULL_MODE_FRONT_BIT : 0) |
          (raster.culled_face != GL_FRONT ? VK_CULL_MODE_BACK_BIT : 0);
}

bool is_multisampled(const context &gl, const draw_cache &cache)
{
   return gl.multisample.is_enabled && cache.layout.samples > 0;
}

gallium::raster_state device_raster(const context &gl, const draw_cache &cache)
{
   const raster_settings &raster = gl.raster;
   const VkPhysicalDeviceLimits &limits = gl.device_limits();
   const pipeline_summary &pipeline = cache.pipeline;
   // Vulkan measures area with y downwards. An upper-left origin flips the viewport, and flips
   // OpenGL's own sign too.
   const bool is_clockwise = (raster.front_face == GL_CCW) == (raster.clip_origin == GL_LOWER_LEFT);
   const bool has_shaded_size =
      pipeline.writes_point_size &&
      (raster.has_program_point_size || gl.is_es() || pipeline.has_fixed_point_size);
   const bool has_wide_lines = is_multisampled(gl, cache) || raster.smooths_lines;
   const float line_width = has_wide_lines ? raster.line_width : std::round(raster.line_width);
   return {
      .discards = raster.discards,
      .cull = device_cull_mode(raster),
      .front_face = is_clockwise ? VK_FRONT_FACE_CLOCKWISE : VK_FRONT_FACE_COUNTER_CLOCKWISE,
      .polygon_modes = {device_polygon_mode(raster.polygon_modes[0]),
                        device_polygon_mode(raster.polygon_modes[1])},
      .clips_depth = !raster.clamps_depth,
      .clamps_depth = raster.clamps_depth,
      .has_negative_depth_range = raster.clip_depth == GL_NEGATIVE_ONE_TO_ONE,
      .clip_distances = uint8_t(
         gl.is_es() && !gl.has(extension::EXT_clip_cull_distance) ? 0 : raster.clip_distances),
      .biased_modes = uint8_t(raster.offsets_fill << VK_POLYGON_MODE_FILL |
                              raster.offsets_line << VK_POLYGON_MODE_LINE |
                              raster.offsets_point << VK_POLYGON_MODE_POINT),
      .bias = {raster.offset_units, raster.offset_factor, raster.offset_clamp},
      .line_width = std::clamp(line_width, 1.0F, limits.lineWidthRange[1]),
      .line_mode = has_wide_lines ? VK_LINE_RASTERIZATION_MODE_RECTANGULAR_EXT
                                  : VK_LINE_RASTERIZATION_MODE_BRESENHAM_EXT,
      .stipple_factor = uint16_t(raster.stipples_lines ? raster.stipple_factor : 0),
      .stipple_pattern = raster.stipple_pattern,
      .point_size =
         has_shaded_size ? 0 : std::clamp(raster.point_size, 1.0F, limits.pointSizeRange[1]),
   };
}

gallium::multisample_state device_multisample(const context &gl, const draw_cache &cache)
{
   const multisample_settings &settings = gl.multisample;
   gallium::multisample_state state{.samples = cache.inputs.samples,
                                    .covers_by_sample = settings.is_enabled};
   if (!is_multisampled(gl, cache))
      return state;
   if (settings.has_coverage) {
      const uint32_t covered = (1U << std::lround(settings.coverage * float(state.samples))) - 1;
      state.sample_mask = settings.inverts_coverage ? ~covered : covered;
   }
   if (settings.has_mask)
      state.sample_mask &= settings.mask;
   const slice first = draw_slice(*gl.draw_framebuffer, 0);
   if (!first || !first->format->is_integer()) {
      state.alpha_to_coverage = settings.alpha_to_coverage;
      state.alpha_to_one = settings.alpha_to_one;
   }
   return state;
}

VkStencilOp device_stencil_operation(GLenum operation)
{
   switch (operation) {
   case GL_ZERO: return VK_STENCIL_OP_ZERO;
   case GL_REPLACE: return VK_STENCIL_OP_REPLACE;
   case GL_INCR: return VK_STENCIL_OP_INCREMENT_AND_CLAMP;
   case GL_DECR: return VK_STENCIL_OP_DECREMENT_AND_CLAMP;
   case GL_INVERT: return VK_STENCIL_OP_INVERT;
   case GL_INCR_WRAP: return VK_STENCIL_OP_INCREMENT_AND_WRAP;
   case GL_DECR_WRAP: return VK_STENCIL_OP_DECREMENT_AND_WRAP;
   default: return VK_STENCIL_OP_KEEP;
   }
}

VkStencilOpState device_stencil(const stencil_settings &face)
{
   return {device_stencil_operation(face.on_fail),
           device_stencil_operation(face.on_pass),
           device_stencil_operation(face.on_depth_fail),
           device_comparison(face.comparison),
           face.value_mask & 0xff,
           face.write_mask & 0xff,
           uint32_t(std::clamp(face.reference, 0, 0xff))};
}

gallium::depth_stencil_state device_depth_stencil(const context &gl)
{
   const depth_stencil_settings &settings = gl.depth_stencil;
   const auto &attachments = gl.draw_framebuffer->attachments;
   gallium::depth_stencil_state state;
   if (settings.tests_depth && attachments[depth_attachment].source()) {
      state.tests_depth = true;
      state.writes_depth = settings.writes_depth;
      state.depth_comparison = device_comparison(settings.depth_comparison);
   }
   if (settings.tests_stencil && attachments[stencil_attachment].source()) {
      state.tests_stencil = true;
      state.front = device_stencil(settings.faces[0]);
      state.back = device_stencil(settings.faces[1]);
   }
   return state;
}

VkBlendOp device_equation(GLenum equation)
{
   switch (equation) {
   case GL_FUNC_SUBTRACT: return VK_BLEND_OP_SUBTRACT;
   case GL_FUNC_REVERSE_SUBTRACT: return VK_BLEND_OP_REVERSE_SUBTRACT;
   case GL_MIN: return VK_BLEND_OP_MIN;
   case GL_MAX: return VK_BLEND_OP_MAX;
   default: return VK_BLEND_OP_ADD;
   }
}

/// The storage may have an alpha that the format lacks, and an intensity is its own alpha.
GLenum factor_for_base(GLenum factor, GLenum base, bool is_for_alpha)
{
   if (base == GL_INTENSITY && is_any_of(factor, GL_DST_ALPHA, GL_ONE_MINUS_DST_ALPHA))
      return factor == GL_DST_ALPHA ? GL_DST_COLOR : GL_ONE_MINUS_DST_COLOR;
   if (reading_swizzle(base)[3] != GL_ONE || is_for_alpha)
      return factor;
   return factor == GL_DST_ALPHA                                             ? GL_ONE
          : is_any_of(factor, GL_ONE_MINUS_DST_ALPHA, GL_SRC_ALPHA_SATURATE) ? GL_ZERO
                                                                             : factor;
}

VkPipelineColorBlendAttachmentState device_blend(const context &gl, unsigned index,
                                                 const internal_format &format)
{
   const blend_settings &blend = gl.color.buffers[index];
   unsigned mask = blend.write_mask;
   // Whole texels are quicker to write, and what is in the extra channels does not matter.
   for (unsigned channel = 0; mask && channel < 4; channel++)
      mask |= unsigned(reading_swizzle(format.base)[channel] <= GL_ONE) << channel;
   if (!(gl.color.blended >> index & 1) || format.is_integer() || gl.color.has_logic_operation ||
       is_advanced_equation(blend.color_equation))
      return {.colorWriteMask = mask};

   const auto factor = [&](GLenum name, bool is_for_alpha) {
      return *device_blend_factor(factor_for_base(name, format.base, is_for_alpha));
   };
   return {VK_TRUE,
           factor(blend.source_color, false),
           factor(blend.destination_color, false),
           device_equation(blend.color_equation),
           factor(blend.source_alpha, true),
           factor(blend.destination_alpha, true),
           device_equation(blend.alpha_equation),
           mask};
}

gallium::blend_state device_blending(const context &gl, const draw_cache &cache)
{
   gallium::blend_state state{
      .has_logic_operation = gl.color.has_logic_operation,
      .logic_operation = VkLogicOp(gl.color.logic_operation - GL_CLEAR),
      .constants = gl.color.constant,
   };
   for (unsigned index = 0; index < limits::max_draw_buffers; index++) {
      const slice target = draw_slice(*gl.draw_framebuffer, index);
      if (target && (cache.pipeline.color_outputs >> index & 1))
         state.attachments[index] = device_blend(gl, index, *target->format);
   }
   return state;
}

void translate_viewports(const context &gl, const framebuffer_layout &layout,
                         gallium::viewport_state &state)
{
   const bool is_flipped = gl.raster.clip_origin == GL_UPPER_LEFT;
   state.count =
      gl.display->adapter->supported().features.multiViewport ? limits::max_viewports : 1;
   for (unsigned index = 0; index < state.count; index++) {
      const viewport_settings &viewport = gl.viewports[index];
      const auto [x, y, width, height] = viewport.box;
      state.viewports[index] = {x,
                                is_flipped ? y + height : y,
                                width,
                                is_flipped ? -height : height,
                                float(viewport.depth_range[0]),
                                float(viewport.depth_range[1])};
      rectangle area{0, 0, layout.width, layout.height};
      if (gl.scissored >> index & 1)
         area = intersect(area, std::bit_cast<rectangle>(viewport.scissor));
      state.scissors[index] =
         area.is_empty()
            ? VkRect2D{}
            : VkRect2D{{area.x, area.y}, {uint32_t(area.width), uint32_t(area.height)}};
   }
}

} // namespace

std::optional<VkBlendFactor> device_blend_factor(GLenum factor)
{
   // In the order of VkBlendFactor.
   constexpr GLenum factors[] = {GL_ZERO,
                                 GL_ONE,
                                 GL_SRC_COLOR,
                                 GL_ONE_MINUS_SRC_COLOR,
                                 GL_DST_COLOR,
                                 GL_ONE_MINUS_DST_COLOR,
                                 GL_SRC_ALPHA,
                                 GL_ONE_MINUS_SRC_ALPHA,
                                 GL_DST_ALPHA,
                                 GL_ONE_MINUS_DST_ALPHA,
                                 GL_CONSTANT_COLOR,
                                 GL_ONE_MINUS_CONSTANT_COLOR,
                                 GL_CONSTANT_ALPHA,
                                 GL_ONE_MINUS_CONSTANT_ALPHA,
                                 GL_SRC_ALPHA_SATURATE,
                                 GL_SRC1_COLOR,
                                 GL_ONE_MINUS_SRC1_COLOR,
                                 GL_SRC1_ALPHA,
                                 GL_ONE_MINUS_SRC1_ALPHA};
   const auto found = std::ranges::find(factors, factor);
   return found == std::end(factors) ? std::nullopt : std::optional(VkBlendFactor(found - factors));
}

void translate_state(const context &gl, draw_cache &cache, uint32_t dirty)
{
   gallium::draw_state &state = cache.state;
   if (dirty & dirty_assembly) {
      state.assembly.patch_vertices = gl.assembly.patch_vertices;
      state.assembly.domain_origin = VK_TESSELLATION_DOMAIN_ORIGIN_LOWER_LEFT;
      state.assembly.last_vertex_provokes =
         gl.assembly.provoking_vertex == GL_LAST_VERTEX_CONVENTION;
   }
   if (dirty & dirty_raster)
      state.raster = device_raster(gl, cache);
   if (dirty & dirty_multisample)
      state.multisample = device_multisample(gl, cache);
   if (dirty & dirty_depth_stencil)
      state.depth_stencil = device_depth_stencil(gl);
   if (dirty & dirty_blend)
      state.blend = device_blending(gl, cache);
   if (dirty & dirty_viewport)
      translate_viewports(gl, cache.layout, state.viewport);
}

} // namespace tepui::gl
