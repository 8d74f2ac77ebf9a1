#include "compiler/targets/amd/graphics_registers.h"
#include "gallium/drivers/amd/graphics_state.h"

#include <cmath>

namespace tepui::gallium::rdna {

using namespace amd;

namespace {

/// Vulkan's four standard positions, in sixteenths of a pixel from its centre.
constexpr int sample_offsets[4][2] = {{-2, -6}, {6, -2}, {-6, 2}, {2, 6}};
constexpr uint32_t farthest_sample = 6;
constexpr float largest_coordinate = 32767;
constexpr int64_t largest_target = 16384;

void emit_assembly(command_stream &stream, const assembly_state &state)
{
   using enum primitive_type;
   struct topology {
      primitive_type input;
      /// The corners of what is rasterised, less one.
      uint32_t output;
   };
   constexpr topology topologies[] = {
      {points, 0},
      {lines, 1},
      {line_strip, 1},
      {triangles, 2},
      {triangle_strip, 2},
      {triangle_fan, 2},
      {adjacent_lines, 1},
      {adjacent_line_strip, 1},
      {adjacent_triangles, 2},
      {adjacent_triangle_strip, 2},
   };
   constexpr uint32_t primitive_type_index = 1;
   stream.set(VGT_PRIMITIVE_TYPE, uint32_t(topologies[state.topology].input), primitive_type_index);
   stream.set(VGT_GS_OUT_PRIM_TYPE, topologies[state.topology].output);
   stream.set(VGT_MULTI_PRIM_IB_RESET_INDX, state.restart_index);
}

void emit_polygon_modes(command_stream &stream, const draw_state &state)
{
   using namespace pa_su_sc_mode_cntl;
   constexpr uint32_t primitives[] = {draw_triangles, draw_lines, draw_points};
   const raster_state &raster = state.raster;
   const auto [front, back] = raster.polygon_modes;
   const bool is_unfilled = front != VK_POLYGON_MODE_FILL || back != VK_POLYGON_MODE_FILL;
   stream.set(PA_SU_SC_MODE_CNTL,
              cull_front((raster.cull & VK_CULL_MODE_FRONT_BIT) != 0) |
                 cull_back((raster.cull & VK_CULL_MODE_BACK_BIT) != 0) |
                 front_is_clockwise(raster.front_face == VK_FRONT_FACE_CLOCKWISE) |
                 poly_mode(is_unfilled) | keep_together_enable(is_unfilled) |
                 polymode_front_ptype(primitives[front]) | polymode_back_ptype(primitives[back]) |
                 poly_offset_front_enable(raster.biased_modes >> front) |
                 poly_offset_back_enable(raster.biased_modes >> back) |
                 provoking_vtx_last(state.assembly.last_vertex_provokes));
}

void emit_raster(command_stream &stream, const raster_state &state, const shader_metadata &vertex)
{
   using namespace pa_cl_clip_cntl;
   stream.set(PA_CL_CLIP_CNTL,
              dx_clip_space_def(!state.has_negative_depth_range) |
                 dx_rasterization_kill(state.discards) | dx_linear_attr_clip_ena(1) |
                 zclip_near_disable(!state.clips_depth) | zclip_far_disable(!state.clips_depth));

   using namespace pa_cl_vs_out_cntl;
   const uint32_t outputs = vertex.setting(PA_CL_VS_OUT_CNTL);
   const uint32_t ignored = clip_dist_ena.of(outputs) & ~state.clip_distances;
   stream.set(PA_CL_VS_OUT_CNTL, outputs & ~(clip_dist_ena(ignored) | cull_dist_ena(ignored) |
                                             use_vtx_point_size(state.point_size != 0)));

   using namespace pa_su_size;
   const auto steps = [](float size) {
      return uint32_t(std::fmin(size * steps_per_pixel, low.mask()));
   };
   const uint32_t point = steps(state.point_size != 0 ? state.point_size : 1);
   stream.set(PA_SU_POINT_SIZE, low(point) | high(point));
   stream.set(PA_SU_LINE_CNTL, low(steps(state.line_width)));
   stream.set(PA_SC_LINE_CNTL, pa_sc_line_cntl::dx10_diamond_test_ena(1));

   const uint32_t slope = float_word(state.bias.slope * pa_su_poly_offset::slope_scale);
   const uint32_t constant = float_word(state.bias.constant);
   stream.set(PA_SU_POLY_OFFSET_CLAMP,
              {float_word(state.bias.clamp), slope, constant, slope, constant});
}

void emit_sample_positions(command_stream &stream, uint32_t samples)
{
   uint32_t positions = 0;
   for (uint32_t i = 0; i < 4 && samples > 1; i++)
      positions |= uint32_t((sample_offsets[i][0] & 0xf) | (sample_offsets[i][1] & 0xf) << 4)
                   << 8 * i;
   // Each pixel of a quad has room for sixteen.
   for (uint32_t pixel = 0; pixel < 4; pixel++)
      stream.set(PA_SC_AA_SAMPLE_LOCS_PIXEL_X0Y0_0 + 16 * pixel, positions);
   const uint32_t nearest_first = samples > 1 ? 0x32103210 : 0;
   stream.set(PA_SC_CENTROID_PRIORITY_0, {nearest_first, nearest_first});
}

void emit_multisample(command_stream &stream, const multisample_state &state,
                      const shader_metadata &fragment)
{
   const uint32_t bits = std::countr_zero(state.samples);
   const bool iterates = bits && fragment.runs_per_sample;
   emit_sample_positions(stream, state.samples);
   {
      using namespace pa_sc_aa_config;
      stream.set(PA_SC_AA_CONFIG, msaa_num_samples(bits) | msaa_exposed_samples(bits) |
                                     max_sample_dist(bits ? farthest_sample : 0) |
                                     covered_centroid_is_center(bits != 0));
   }
   {
      using namespace db_eqaa;
      stream.set(DB_EQAA, max_anchor_samples(bits) | ps_iter_samples(iterates ? bits : 0) |
                             mask_export_num_samples(bits) | alpha_to_mask_num_samples(bits) |
                             high_quality_intersections(1) | incoherent_eqaa_reads(1) |
                             static_anchor_associations(1));
   }
   {
      using namespace pa_sc_mode_cntl_0;
      using namespace pa_sc_mode_cntl_1;
      stream.set(PA_SC_MODE_CNTL_0,
                 {msaa_enable(bits && state.covers_by_sample) | vport_scissor_enable(1) |
                     alternate_rbs_per_tile(1),
                  walk_align8_prim_fits_st(1) | walk_fence_enable(1) | walk_fence_size(3) |
                     supertile_walk_order_enable(1) | tile_walk_order_enable(1) |
                     multi_shader_engine_prim_discard_enable(1) | force_eov_cntdwn_enable(1) |
                     force_eov_rez_enable(1) | ps_iter_sample(iterates)});
   }
   // Samples are always counted, so that a query is only two readings.
   using namespace db_count_control;
   stream.set(DB_COUNT_CONTROL, perfect_zpass_counts(1) | disable_conservative_zpass_counts(1) |
                                   sample_rate(bits) | zpass_enable(1) | slice_even_enable(1) |
                                   slice_odd_enable(1));
   const uint32_t two_pixels = (state.sample_mask & 0xffff) * 0x10001;
   stream.set(PA_SC_AA_MASK_X0Y0_X1Y0, {two_pixels, two_pixels});
   // Each pixel of a quad has the same threshold, so there is no dithering.
   stream.set(DB_ALPHA_TO_MASK,
              db_alpha_to_mask::enable(state.alpha_to_coverage) | db_alpha_to_mask::offsets(0xaa));
}

void emit_depth_stencil(command_stream &stream, const depth_stencil_state &state)
{
   using namespace db_depth_control;
   stream.set(DB_DEPTH_CONTROL,
              z_enable(state.tests_depth) |
                 z_write_enable(state.tests_depth && state.writes_depth) |
                 zfunc(state.depth_comparison) | depth_bounds_enable(state.tests_bounds) |
                 stencil_enable(state.tests_stencil) | backface_enable(state.tests_stencil) |
                 stencilfunc(state.front.compareOp) | stencilfunc_bf(state.back.compareOp));
   stream.set(DB_DEPTH_BOUNDS_MIN, {float_word(state.min_bound), float_word(state.max_bound)});

   using namespace db_stencil_control;
   const auto operations_of = [](const VkStencilOpState &face) {
      constexpr operation all[] = {keep,      zero,   replace_test, add_clamp,
                                   sub_clamp, invert, add_wrap,     sub_wrap};
      return stencilfail(all[face.failOp]) | stencilzpass(all[face.passOp]) |
             stencilzfail(all[face.depthFailOp]);
   };
   const auto values_of = [](const VkStencilOpState &face) {
      using namespace db_stencilrefmask;
      return testval(face.reference) | mask(face.compareMask) | writemask(face.writeMask) |
             opval(1);
   };
   stream.set(DB_STENCIL_CONTROL,
              {front(operations_of(state.front)) | back(operations_of(state.back)),
               values_of(state.front), values_of(state.back)});
}

uint32_t blend_equation(VkBlendFactor source, VkBlendFactor destination, VkBlendOp operation)
{
   using namespace cb_blend_control;
   constexpr factor factors[] = {
      zero,
      one,
      source_color,
      inverse_source_color,
      destination_color,
      inverse_destination_color,
      source_alpha,
      inverse_source_alpha,
      destination_alpha,
      inverse_destination_alpha,
      constant_color,
      inverse_constant_color,
      constant_alpha,
      inverse_constant_alpha,
      saturated_alpha,
      second_color,
      inverse_second_color,
      second_alpha,
      inverse_second_alpha,
   };
   constexpr function functions[] = {add, subtract, reverse_subtract, minimum, maximum};
   // The hardware applies the factors to these too.
   if (operation == VK_BLEND_OP_MIN || operation == VK_BLEND_OP_MAX)
      source = destination = VK_BLEND_FACTOR_ONE;
   return srcblend(factors[source]) | destblend(factors[destination]) |
          comb_fcn(functions[operation]);
}

uint32_t raster_operation(VkLogicOp operation)
{
   using namespace cb_color_control;
   // VkLogicOp is a truth table too.
   const uint32_t terms[] = {rop_source & rop_destination, rop_source & ~rop_destination,
                             ~rop_source & rop_destination, ~rop_source & ~rop_destination};
   uint32_t code = 0;
   for (uint32_t i = 0; i < 4; i++)
      code |= operation >> i & 1 ? terms[i] : 0;
   return code;
}

void emit_blend(command_stream &stream, const blend_state &state, const shader_metadata &fragment)
{
   std::array<uint32_t, max_color_attachments> controls{};
   uint32_t written = 0;
   for (uint32_t i = 0; i < max_color_attachments; i++) {
      using namespace cb_blend_control;
      const VkPipelineColorBlendAttachmentState &target = state.attachments[i];
      written |= (target.colorWriteMask & 0xf) << 4 * i;
      if (!target.blendEnable || state.has_logic_operation)
         continue;
      controls[i] = enable(1) | separate_alpha_blend(1) |
                    color(blend_equation(target.srcColorBlendFactor, target.dstColorBlendFactor,
                                         target.colorBlendOp)) |
                    alpha(blend_equation(target.srcAlphaBlendFactor, target.dstAlphaBlendFactor,
                                         target.alphaBlendOp));
   }
   written &= fragment.setting(CB_SHADER_MASK);
   stream.set(CB_BLEND0_CONTROL, controls);
   stream.set(CB_TARGET_MASK, written);
   stream.set(CB_BLEND_RED, std::bit_cast<std::array<uint32_t, 4>>(state.constants));

   using namespace cb_color_control;
   stream.set(CB_COLOR_CONTROL,
              disable_dual_quad(1) | mode(written ? normal : disabled) |
                 rop3(raster_operation(state.has_logic_operation ? state.logic_operation
                                                                 : VK_LOGIC_OP_COPY)));
}

/// Primitives are clipped only to the guard band, so the scissor must cut them to the viewport.
void emit_scissor(command_stream &stream, uint32_t index, const VkViewport &viewport,
                  const VkRect2D &scissor)
{
   const auto span = [](float start, float size, int64_t first, int64_t count) {
      const int64_t low = std::max<int64_t>(first, std::floor(std::min(start, start + size)));
      const int64_t high =
         std::min<int64_t>(first + count, std::ceil(std::max(start, start + size)));
      return std::pair(std::clamp<int64_t>(low, 0, largest_target),
                       std::clamp<int64_t>(high, 0, largest_target));
   };
   const auto [left, right] =
      span(viewport.x, viewport.width, scissor.offset.x, scissor.extent.width);
   const auto [top, bottom] =
      span(viewport.y, viewport.height, scissor.offset.y, scissor.extent.height);
   using namespace scissor_corner;
   stream.set(PA_SC_VPORT_SCISSOR_0_TL + index * viewport_scissor_stride,
              {x(left) | y(top) | window_offset_disable(1), x(right) | y(bottom)});
}

void emit_viewports(command_stream &stream, const viewport_state &state, const raster_state &raster)
{
   float guard_band[2] = {largest_coordinate, largest_coordinate};
   for (uint32_t i = 0; i < state.count; i++) {
      const VkViewport &viewport = state.viewports[i];
      const float depth = viewport.maxDepth - viewport.minDepth;
      const float scale[] = {viewport.width / 2, viewport.height / 2,
                             raster.has_negative_depth_range ? depth / 2 : depth};
      const float offset[] = {viewport.x + scale[0], viewport.y + scale[1],
                              viewport.minDepth + (raster.has_negative_depth_range ? scale[2] : 0)};
      stream.set(PA_CL_VPORT_XSCALE + i * viewport_stride,
                 {float_word(scale[0]), float_word(offset[0]), float_word(scale[1]),
                  float_word(offset[1]), float_word(scale[2]), float_word(offset[2])});
      const auto [low, high] = std::minmax(viewport.minDepth, viewport.maxDepth);
      stream.set(
         PA_SC_VPORT_ZMIN_0 + i * viewport_depth_stride,
         {float_word(raster.clamps_depth ? low : 0), float_word(raster.clamps_depth ? high : 1)});
      emit_scissor(stream, i, viewport, state.scissors[i]);
      for (uint32_t axis = 0; axis < 2; axis++) {
         const float room = largest_coordinate - std::abs(offset[axis]);
         guard_band[axis] =
            std::min(guard_band[axis], room / std::max(std::abs(scale[axis]), 0.5F));
      }
   }
   // Nothing inside the band is discarded, since a wide point or line may reach the viewport.
   const uint32_t across = float_word(std::max(guard_band[0], 1.0F));
   const uint32_t down = float_word(std::max(guard_band[1], 1.0F));
   stream.set(PA_CL_GB_VERT_CLIP_ADJ, {down, down, across, across});
}

} // namespace

void emit_draw_state(command_stream &stream, const draw_state &state, uint32_t parts,
                     const amd_program &shaders)
{
   if (parts & draw_state::assembly_part)
      emit_assembly(stream, state.assembly);
   if (parts & (draw_state::assembly_part | draw_state::raster_part))
      emit_polygon_modes(stream, state);
   if (parts & draw_state::raster_part)
      emit_raster(stream, state.raster, shaders.stages[0]);
   if (parts & draw_state::multisample_part)
      emit_multisample(stream, state.multisample, shaders.stages[1]);
   if (parts & draw_state::depth_stencil_part)
      emit_depth_stencil(stream, state.depth_stencil);
   if (parts & draw_state::blend_part)
      emit_blend(stream, state.blend, shaders.stages[1]);
   if (parts & (draw_state::viewport_part | draw_state::raster_part))
      emit_viewports(stream, state.viewport, state.raster);
}

std::array<float, 32> sample_positions(uint32_t samples)
{
   std::array<float, 32> positions;
   for (uint32_t i = 0; i < positions.size(); i++)
      positions[i] = 0.5F + (samples > 1 ? float(sample_offsets[i / 2 % 4][i % 2]) / 16 : 0);
   return positions;
}

} // namespace tepui::gallium::rdna
