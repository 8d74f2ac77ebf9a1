// From a pipeline's create info to the device's draw state.

#include "vulkan/graphics_state.h"

#include <algorithm>
#include <cstring>

namespace tepui::vulkan {
namespace {

using gallium::draw_state;

constexpr VkDynamicState never_dynamic = VK_DYNAMIC_STATE_MAX_ENUM;

struct state_field {
   uint16_t offset;
   uint16_t bytes;
   uint32_t part;
   /// Either of these takes it from the pipeline.
   VkDynamicState state = never_dynamic;
   VkDynamicState other_state = never_dynamic;
};

#define PLACE(member)                                                                              \
   offsetof(graphics_state, member), sizeof(std::declval<graphics_state>().member)
#define DRAW(group, member) PLACE(draw.group.member), draw_state::group##_part

/// Every member of graphics_state that a pipeline can set.
constexpr state_field state_fields[] = {
   {DRAW(assembly, topology), VK_DYNAMIC_STATE_PRIMITIVE_TOPOLOGY},
   {DRAW(assembly, restarts), VK_DYNAMIC_STATE_PRIMITIVE_RESTART_ENABLE},
   {DRAW(assembly, patch_vertices), VK_DYNAMIC_STATE_PATCH_CONTROL_POINTS_EXT},
   {DRAW(assembly, domain_origin)},
   {DRAW(assembly, last_vertex_provokes)},

   {DRAW(raster, discards), VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE},
   {DRAW(raster, stream)},
   {DRAW(raster, cull), VK_DYNAMIC_STATE_CULL_MODE},
   {DRAW(raster, front_face), VK_DYNAMIC_STATE_FRONT_FACE},
   {DRAW(raster, polygon_modes)},
   {DRAW(raster, clamps_depth)},
   {DRAW(raster, has_negative_depth_range)},
   {DRAW(raster, biased_modes), VK_DYNAMIC_STATE_DEPTH_BIAS_ENABLE},
   {DRAW(raster, bias), VK_DYNAMIC_STATE_DEPTH_BIAS},
   {DRAW(raster, line_width), VK_DYNAMIC_STATE_LINE_WIDTH},
   {DRAW(raster, line_mode)},
   {DRAW(raster, stipple_pattern), VK_DYNAMIC_STATE_LINE_STIPPLE_EXT},
   {PLACE(clipping), draw_state::raster_part},
   {PLACE(stipples), draw_state::raster_part},
   {PLACE(stipple_factor), draw_state::raster_part, VK_DYNAMIC_STATE_LINE_STIPPLE_EXT},

   {DRAW(multisample, samples)},
   {DRAW(multisample, sample_mask)},
   {DRAW(multisample, alpha_to_coverage)},
   {DRAW(multisample, alpha_to_one)},

   {DRAW(depth_stencil, tests_depth), VK_DYNAMIC_STATE_DEPTH_TEST_ENABLE},
   {DRAW(depth_stencil, writes_depth), VK_DYNAMIC_STATE_DEPTH_WRITE_ENABLE},
   {DRAW(depth_stencil, depth_comparison), VK_DYNAMIC_STATE_DEPTH_COMPARE_OP},
   {DRAW(depth_stencil, tests_bounds), VK_DYNAMIC_STATE_DEPTH_BOUNDS_TEST_ENABLE},
   {DRAW(depth_stencil, min_bound), VK_DYNAMIC_STATE_DEPTH_BOUNDS},
   {DRAW(depth_stencil, max_bound), VK_DYNAMIC_STATE_DEPTH_BOUNDS},
   {DRAW(depth_stencil, tests_stencil), VK_DYNAMIC_STATE_STENCIL_TEST_ENABLE},
#define STENCIL_FACE(face)                                                                         \
   {DRAW(depth_stencil, face.failOp), VK_DYNAMIC_STATE_STENCIL_OP},                                \
      {DRAW(depth_stencil, face.passOp), VK_DYNAMIC_STATE_STENCIL_OP},                             \
      {DRAW(depth_stencil, face.depthFailOp), VK_DYNAMIC_STATE_STENCIL_OP},                        \
      {DRAW(depth_stencil, face.compareOp), VK_DYNAMIC_STATE_STENCIL_OP},                          \
      {DRAW(depth_stencil, face.compareMask), VK_DYNAMIC_STATE_STENCIL_COMPARE_MASK},              \
      {DRAW(depth_stencil, face.writeMask), VK_DYNAMIC_STATE_STENCIL_WRITE_MASK},                  \
   {                                                                                               \
      DRAW(depth_stencil, face.reference), VK_DYNAMIC_STATE_STENCIL_REFERENCE                      \
   }
   STENCIL_FACE(front),
   STENCIL_FACE(back),

   {DRAW(blend, has_logic_operation)},
   {DRAW(blend, logic_operation), VK_DYNAMIC_STATE_LOGIC_OP_EXT},
   {DRAW(blend, constants), VK_DYNAMIC_STATE_BLEND_CONSTANTS},
   {PLACE(written_colors), draw_state::blend_part, VK_DYNAMIC_STATE_COLOR_WRITE_ENABLE_EXT},
   {PLACE(blends), draw_state::blend_part},

   {DRAW(viewport, count), VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT},
   {DRAW(viewport, viewports), VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT},
   {DRAW(viewport, scissors), VK_DYNAMIC_STATE_SCISSOR, VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT},

   {PLACE(strides), graphics_state::vertex_buffers_part,
    VK_DYNAMIC_STATE_VERTEX_INPUT_BINDING_STRIDE},
};

#undef STENCIL_FACE
#undef DRAW
#undef PLACE

void read_assembly(graphics_state &state, const VkGraphicsPipelineCreateInfo &info)
{
   const VkPipelineVertexInputStateCreateInfo &input = *info.pVertexInputState;
   for (const auto &binding :
        std::span(input.pVertexBindingDescriptions, input.vertexBindingDescriptionCount))
      state.strides[binding.binding] = binding.stride;

   gallium::assembly_state &assembly = state.draw.assembly;
   assembly.topology = info.pInputAssemblyState->topology;
   assembly.restarts = info.pInputAssemblyState->primitiveRestartEnable;
   if (!info.pTessellationState)
      return;
   assembly.patch_vertices = info.pTessellationState->patchControlPoints;
   if (const auto *origin = find_in_chain<VkPipelineTessellationDomainOriginStateCreateInfo>(
          info.pTessellationState->pNext))
      assembly.domain_origin = origin->domainOrigin;
}

void read_rasterization(graphics_state &state, const VkPipelineRasterizationStateCreateInfo &info)
{
   gallium::raster_state &raster = state.draw.raster;
   raster.discards = info.rasterizerDiscardEnable;
   raster.cull = info.cullMode;
   raster.front_face = info.frontFace;
   raster.polygon_modes.fill(info.polygonMode);
   raster.clamps_depth = info.depthClampEnable;
   raster.biased_modes = info.depthBiasEnable ? graphics_state::every_polygon_mode : 0;
   raster.bias = {info.depthBiasConstantFactor, info.depthBiasSlopeFactor, info.depthBiasClamp};
   raster.line_width = info.lineWidth;

   const void *chain = info.pNext;
   if (const auto *stream = find_in_chain<VkPipelineRasterizationStateStreamCreateInfoEXT>(chain))
      raster.stream = stream->rasterizationStream;
   if (const auto *clip = find_in_chain<VkPipelineRasterizationDepthClipStateCreateInfoEXT>(chain))
      state.clipping = clip->depthClipEnable ? graphics_state::depth_clipping::always
                                             : graphics_state::depth_clipping::never;
   if (const auto *vertex =
          find_in_chain<VkPipelineRasterizationProvokingVertexStateCreateInfoEXT>(chain))
      state.draw.assembly.last_vertex_provokes =
         vertex->provokingVertexMode == VK_PROVOKING_VERTEX_MODE_LAST_VERTEX_EXT;
   if (const auto *lines = find_in_chain<VkPipelineRasterizationLineStateCreateInfoEXT>(chain)) {
      raster.line_mode = lines->lineRasterizationMode;
      raster.stipple_pattern = lines->lineStipplePattern;
      state.stipples = lines->stippledLineEnable;
      state.stipple_factor = lines->lineStippleFactor;
   }
}

void read_viewports(graphics_state &state, const VkPipelineViewportStateCreateInfo &info,
                    const dynamic_states &dynamic)
{
   gallium::viewport_state &viewport = state.draw.viewport;
   viewport.count = info.viewportCount;
   if (!dynamic.has(VK_DYNAMIC_STATE_VIEWPORT))
      std::copy_n(info.pViewports, info.viewportCount, viewport.viewports.begin());
   if (!dynamic.has(VK_DYNAMIC_STATE_SCISSOR))
      std::copy_n(info.pScissors, info.scissorCount, viewport.scissors.begin());
   if (const auto *range =
          find_in_chain<VkPipelineViewportDepthClipControlCreateInfoEXT>(info.pNext))
      state.draw.raster.has_negative_depth_range = range->negativeOneToOne;
}

gallium::multisample_state read_multisampling(const VkPipelineMultisampleStateCreateInfo &info)
{
   return {
      .samples = uint32_t(info.rasterizationSamples),
      .sample_mask = info.pSampleMask ? *info.pSampleMask : ~0U,
      .alpha_to_coverage = info.alphaToCoverageEnable != 0,
      .alpha_to_one = info.alphaToOneEnable != 0,
   };
}

gallium::depth_stencil_state read_depth_stencil(const VkPipelineDepthStencilStateCreateInfo &info)
{
   return {
      .tests_depth = info.depthTestEnable != 0,
      .writes_depth = info.depthWriteEnable != 0,
      .depth_comparison = info.depthCompareOp,
      .tests_bounds = info.depthBoundsTestEnable != 0,
      .min_bound = info.minDepthBounds,
      .max_bound = info.maxDepthBounds,
      .tests_stencil = info.stencilTestEnable != 0,
      .front = info.front,
      .back = info.back,
   };
}

void read_blending(graphics_state &state, const VkPipelineColorBlendStateCreateInfo &info,
                   const dynamic_states &dynamic)
{
   gallium::blend_state &blend = state.draw.blend;
   blend.has_logic_operation = info.logicOpEnable;
   if (info.logicOpEnable)
      blend.logic_operation = info.logicOp;
   std::ranges::copy(info.blendConstants, blend.constants.begin());
   std::copy_n(info.pAttachments, info.attachmentCount, state.blends.begin());

   const auto *writes = find_in_chain<VkPipelineColorWriteCreateInfoEXT>(info.pNext);
   if (writes && !dynamic.has(VK_DYNAMIC_STATE_COLOR_WRITE_ENABLE_EXT))
      state.written_colors =
         color_write_bits({writes->pColorWriteEnables, writes->attachmentCount});
}

} // namespace

uint8_t color_write_bits(std::span<const VkBool32> enables)
{
   uint8_t bits = 0xff;
   for (size_t i = 0; i < enables.size(); i++)
      bits &= ~(!enables[i] << i);
   return bits;
}

void graphics_state::derive(uint32_t parts)
{
   if (parts & draw_state::raster_part) {
      draw.raster.stipple_factor = stipples ? stipple_factor : 0;
      draw.raster.clips_depth = clipping == depth_clipping::unless_clamped
                                   ? !draw.raster.clamps_depth
                                   : clipping == depth_clipping::always;
   }
   if (parts & draw_state::blend_part) {
      draw.blend.attachments = blends;
      for (size_t i = 0; i < blends.size(); i++) {
         if (!(written_colors >> i & 1))
            draw.blend.attachments[i].colorWriteMask = 0;
      }
   }
}

bool dynamic_states::has(VkDynamicState state) const
{
   return std::ranges::find(listed, state) != listed.end();
}

VkGraphicsPipelineCreateInfo without_ignored_state(const VkGraphicsPipelineCreateInfo &info,
                                                   const attachment_formats &formats)
{
   VkGraphicsPipelineCreateInfo used = info;
   if (std::ranges::count(std::span(info.pStages, info.stageCount),
                          VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT,
                          &VkPipelineShaderStageCreateInfo::stage) == 0)
      used.pTessellationState = nullptr;

   const bool never_rasterizes =
      info.pRasterizationState->rasterizerDiscardEnable &&
      !dynamic_states(info.pDynamicState).has(VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE);
   if (never_rasterizes) {
      used.pViewportState = nullptr;
      used.pMultisampleState = nullptr;
   }
   if (never_rasterizes || (!formats.depth && !formats.stencil))
      used.pDepthStencilState = nullptr;
   if (never_rasterizes || std::ranges::none_of(formats.colors, std::identity()))
      used.pColorBlendState = nullptr;
   return used;
}

static_state::static_state(const VkGraphicsPipelineCreateInfo &info)
{
   const dynamic_states dynamic(info.pDynamicState);
   read_assembly(values, info);
   read_rasterization(values, *info.pRasterizationState);
   if (info.pViewportState)
      read_viewports(values, *info.pViewportState, dynamic);
   if (info.pMultisampleState)
      values.draw.multisample = read_multisampling(*info.pMultisampleState);
   if (info.pDepthStencilState)
      values.draw.depth_stencil = read_depth_stencil(*info.pDepthStencilState);
   if (info.pColorBlendState)
      read_blending(values, *info.pColorBlendState, dynamic);

   for (const state_field &field : state_fields) {
      if (dynamic.has(field.state) || dynamic.has(field.other_state))
         continue;
      byte_range *last = ranges.empty() ? nullptr : &ranges.back();
      if (last && last->part == field.part && last->offset + last->bytes == field.offset)
         last->bytes += field.bytes;
      else
         ranges.push_back({field.offset, field.bytes, field.part});
   }
}

uint32_t static_state::apply(graphics_state &current) const
{
   uint32_t changed = 0;
   for (const byte_range &range : ranges) {
      const auto *from = reinterpret_cast<const std::byte *>(&values) + range.offset;
      auto *to = reinterpret_cast<std::byte *>(&current) + range.offset;
      if (std::memcmp(to, from, range.bytes) != 0) {
         std::memcpy(to, from, range.bytes);
         changed |= range.part;
      }
   }
   return changed;
}

} // namespace tepui::vulkan
