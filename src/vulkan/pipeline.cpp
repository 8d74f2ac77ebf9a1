// Creating pipelines.

#include "vulkan/pipeline.h"

#include "compiler/formats/formats.h"
#include "vulkan/program_source.h"
#include "vulkan/render_pass.h"

#include <algorithm>
#include <chrono>
#include <numeric>

namespace tepui::vulkan {
namespace {

/// Code depends on a stride only for its alignment. Leaving the rest out lets pipelines share it.
constexpr uint32_t largest_useful_stride = 16;

/// Vulkan has every attribute aligned to its components, or to the whole if it is packed.
uint32_t least_stride_alignment(std::span<const vertex_attribute> attributes, uint32_t binding)
{
   uint32_t alignment = 1;
   for (const vertex_attribute &attribute : attributes) {
      const format_info &format = info_of(VkFormat(attribute.format));
      if (attribute.binding == binding)
         alignment =
            std::max<uint32_t>(alignment, format.is_packed ? format.bytes : format.bits / 8);
   }
   return alignment;
}

void read_vertex_input(pipeline_state &state, const VkPipelineVertexInputStateCreateInfo &info,
                       bool has_dynamic_strides)
{
   for (const auto &attribute :
        std::span(info.pVertexAttributeDescriptions, info.vertexAttributeDescriptionCount))
      state.vertex_attributes->push_back(
         {attribute.location, attribute.binding, uint32_t(attribute.format), attribute.offset});

   for (const auto &binding :
        std::span(info.pVertexBindingDescriptions, info.vertexBindingDescriptionCount)) {
      const uint32_t stride = has_dynamic_strides
                                 ? least_stride_alignment(*state.vertex_attributes, binding.binding)
                                 : std::gcd(binding.stride, largest_useful_stride);
      state.vertex_bindings.push_back(
         {binding.binding, stride, binding.inputRate == VK_VERTEX_INPUT_RATE_INSTANCE});
   }

   const auto *divisors = find_in_chain<VkPipelineVertexInputDivisorStateCreateInfoEXT>(info.pNext);
   for (uint32_t i = 0; divisors && i < divisors->vertexBindingDivisorCount; i++) {
      const auto [binding, divisor] = divisors->pVertexBindingDivisors[i];
      const auto found =
         std::ranges::find(state.vertex_bindings, binding, &vertex_binding::binding);
      if (found != state.vertex_bindings.end())
         found->divisor = divisor;
   }
}

std::unique_ptr<static_state> read_pipeline(program_source &source,
                                            const VkComputePipelineCreateInfo &info)
{
   source.add_stage(info.stage);
   return nullptr;
}

std::unique_ptr<static_state> read_pipeline(program_source &source,
                                            const VkGraphicsPipelineCreateInfo &given)
{
   const attachment_formats formats =
      given.renderPass
         ? given.renderPass->formats_of(given.subpass)
         : formats_of_rendering(find_in_chain<VkPipelineRenderingCreateInfo>(given.pNext));
   const VkGraphicsPipelineCreateInfo info = without_ignored_state(given, formats);
   const VkPipelineMultisampleStateCreateInfo *sampling = info.pMultisampleState;
   const bool rasterizes = info.pViewportState != nullptr;

   for (const VkPipelineShaderStageCreateInfo &stage : std::span(info.pStages, info.stageCount)) {
      if (rasterizes || stage.stage != VK_SHADER_STAGE_FRAGMENT_BIT)
         source.add_stage(stage);
   }
   pipeline_state &state = source.description.state;
   read_vertex_input(
      state, *info.pVertexInputState,
      dynamic_states(info.pDynamicState).has(VK_DYNAMIC_STATE_VERTEX_INPUT_BINDING_STRIDE));
   state.color_formats->assign(formats.colors.begin(), formats.colors.end());
   state.has_multiview = formats.view_mask != 0;
   state.has_sample_shading =
      sampling && sampling->sampleShadingEnable &&
      sampling->minSampleShading * float(sampling->rasterizationSamples) > 1;
   return std::make_unique<static_state>(info);
}

struct found_program {
   /// Null if it would have to be compiled, and that is forbidden.
   std::shared_ptr<const gallium::program> program;
   bool was_in_cache = false;
};

found_program find_program(device &owner, VkPipelineCache cache, const program_source &source,
                           bool may_compile)
{
   // Statistics and listings are not stored.
   if (source.description.is_inspected)
      return {may_compile ? source.compile(*owner.driver) : nullptr};

   const program_key key = source.key();
   const std::string *stored = cache ? cache->find(key) : nullptr;
   std::shared_ptr<const gallium::program> program = owner.programs.find(key);
   if (!program && stored)
      program = owner.programs.add(key, owner.driver->load_program(*stored));
   if (!program && may_compile)
      program = owner.programs.add(key, source.compile(*owner.driver));
   if (program && cache && !stored)
      cache->add(key, program->serialize());
   return {std::move(program), stored != nullptr};
}

/// The stages are compiled together, so none has feedback of its own.
void give_feedback(const void *chain, bool was_in_cache, std::chrono::nanoseconds duration)
{
   const auto *feedback = find_in_chain<VkPipelineCreationFeedbackCreateInfo>(chain);
   if (!feedback)
      return;
   VkPipelineCreationFeedbackFlags flags = VK_PIPELINE_CREATION_FEEDBACK_VALID_BIT;
   if (was_in_cache)
      flags |= VK_PIPELINE_CREATION_FEEDBACK_APPLICATION_PIPELINE_CACHE_HIT_BIT;
   *feedback->pPipelineCreationFeedback = {flags, uint64_t(duration.count())};
   std::fill_n(feedback->pPipelineStageCreationFeedbacks,
               feedback->pipelineStageCreationFeedbackCount, VkPipelineCreationFeedback{});
}

template <typename Info>
VkResult create_pipeline(device &owner, VkPipelineCache cache, const Info &info,
                         const VkAllocationCallbacks *callbacks, VkPipeline &pipeline)
try {
   const auto start = std::chrono::steady_clock::now();
   program_source source(owner, info.flags, info.layout);
   std::unique_ptr<static_state> state = read_pipeline(source, info);
   found_program found =
      find_program(owner, cache, source,
                   !(info.flags & VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT));
   if (!found.program)
      return VK_PIPELINE_COMPILE_REQUIRED;
   owner.create(callbacks, &pipeline, std::move(found.program), std::move(state));
   give_feedback(info.pNext, found.was_in_cache, std::chrono::steady_clock::now() - start);
   return VK_SUCCESS;
} catch (...) {
   return report_exception(owner.physical->instance);
}

/// One that fails stops no other, unless it asks to. An error outranks a compile that is required.
template <typename Info>
VkResult create_pipelines(device &owner, VkPipelineCache cache, std::span<const Info> infos,
                          const VkAllocationCallbacks *callbacks, VkPipeline *pipelines)
{
   std::fill_n(pipelines, infos.size(), nullptr);
   VkResult overall = VK_SUCCESS;
   for (const Info &info : infos) {
      const VkResult result = create_pipeline(owner, cache, info, callbacks, *pipelines++);
      if (result == VK_SUCCESS)
         continue;
      if (overall >= VK_SUCCESS)
         overall = result;
      if (info.flags & VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT)
         break;
   }
   return overall;
}

} // namespace

VkResult create_compute_pipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                  const VkComputePipelineCreateInfo *infos,
                                  const VkAllocationCallbacks *callbacks, VkPipeline *pipelines)
{
   return create_pipelines(*device, cache, std::span(infos, count), callbacks, pipelines);
}

VkResult create_graphics_pipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                   const VkGraphicsPipelineCreateInfo *infos,
                                   const VkAllocationCallbacks *callbacks, VkPipeline *pipelines)
{
   return create_pipelines(*device, cache, std::span(infos, count), callbacks, pipelines);
}

void destroy_pipeline(VkDevice device, VkPipeline pipeline, const VkAllocationCallbacks *callbacks)
{
   device->destroy(callbacks, pipeline);
}

} // namespace tepui::vulkan
