#include "vulkan/harness/workbench.h"

#include <tepui/tepui.h>

#include <memory>
#include <stdexcept>

namespace tepui::test {

namespace {

constexpr uint32_t push_constant_bytes = 128;

const char *file_name_for(VkShaderStageFlagBits stage)
{
   switch (stage) {
   case VK_SHADER_STAGE_VERTEX_BIT: return "shader.vert";
   case VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT: return "shader.tesc";
   case VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT: return "shader.tese";
   case VK_SHADER_STAGE_GEOMETRY_BIT: return "shader.geom";
   case VK_SHADER_STAGE_FRAGMENT_BIT: return "shader.frag";
   default: return "shader.comp";
   }
}

void complete(graphics_options &options)
{
   options.raster.sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO;
   if (options.raster.lineWidth == 0)
      options.raster.lineWidth = 1;
   options.multisample.sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO;
   options.depth_stencil.sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO;
   options.blends.resize(options.colors.size(), {.colorWriteMask = 0xf});
   options.blend.sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO;
   options.blend.attachmentCount = options.blends.size();
   options.blend.pAttachments = options.blends.data();
   options.dynamic.push_back(VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT);
   options.dynamic.push_back(VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT);
}

VkPipelineRenderingCreateInfo attachments_of(const graphics_options &options)
{
   const auto format_of = [&](VkImageAspectFlags aspect) {
      const VkFormat format = options.depth_stencil_format;
      return aspects_of(format) & aspect ? format : VK_FORMAT_UNDEFINED;
   };
   return {.sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
           .viewMask = options.view_mask,
           .colorAttachmentCount = uint32_t(options.colors.size()),
           .pColorAttachmentFormats = options.colors.data(),
           .depthAttachmentFormat = format_of(VK_IMAGE_ASPECT_DEPTH_BIT),
           .stencilAttachmentFormat = format_of(VK_IMAGE_ASPECT_STENCIL_BIT)};
}

} // namespace

std::vector<uint32_t> compile_glsl(VkShaderStageFlagBits stage, const std::string &source)
{
   const std::string text =
      source.find("#version") == std::string::npos ? "#version 460\n" + source : source;
   const tepui_input input{sizeof(input), file_name_for(stage), text.data(), text.size()};
   const tepui_options options{.struct_size = sizeof(options),
                               .outputs = TEPUI_OUTPUT_SPIRV,
                               .environment = TEPUI_ENVIRONMENT_VULKAN_1_3};
   const std::unique_ptr<tepui_result, void (*)(tepui_result *)> result(
      tepui_compile(&options, &input, 1), tepui_result_destroy);
   size_t size = 0;
   const void *spirv = tepui_result_output(result.get(), 0, TEPUI_OUTPUT_SPIRV, &size);
   if (!spirv)
      throw std::runtime_error(tepui_result_log(result.get()));
   std::vector<uint32_t> words(size / sizeof(uint32_t));
   std::memcpy(words.data(), spirv, size);
   return words;
}

VkShaderModule workbench::make_shader(VkShaderStageFlagBits stage, const std::string &source)
{
   const std::vector<uint32_t> words = compile_glsl(stage, source);
   return create(vkCreateShaderModule, vkDestroyShaderModule,
                 {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                  .codeSize = words.size() * sizeof(uint32_t),
                  .pCode = words.data()});
}

VkPipelineShaderStageCreateInfo workbench::make_stage(VkShaderStageFlagBits stage,
                                                      const std::string &source)
{
   return {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
           .stage = stage,
           .module = make_shader(stage, source),
           .pName = "main"};
}

pipeline workbench::make_layout(std::span<const descriptor> descriptors)
{
   std::vector<VkDescriptorSetLayoutBinding> bindings;
   std::vector<VkDescriptorPoolSize> sizes;
   for (const descriptor &given : descriptors) {
      const VkShaderStageFlags stages = given.type == VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT
                                           ? VK_SHADER_STAGE_FRAGMENT_BIT
                                           : VK_SHADER_STAGE_ALL;
      bindings.push_back({uint32_t(bindings.size()), given.type, given.count(), stages});
      sizes.push_back({given.type, given.count()});
   }
   pipeline made;
   made.set_layout = create(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                            {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0,
                             uint32_t(bindings.size()), bindings.data()});
   const VkPushConstantRange constants{VK_SHADER_STAGE_ALL, 0, push_constant_bytes};
   made.layout = create(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                        {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1,
                         &made.set_layout, 1, &constants});
   if (descriptors.empty())
      return made;

   VkDescriptorPool pool = create(vkCreateDescriptorPool, vkDestroyDescriptorPool,
                                  {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, 1,
                                   uint32_t(sizes.size()), sizes.data()});
   const VkDescriptorSetAllocateInfo one_set{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                             nullptr, pool, 1, &made.set_layout};
   check(vkAllocateDescriptorSets(device, &one_set, &made.set), "vkAllocateDescriptorSets");
   std::vector<VkWriteDescriptorSet> writes;
   for (const descriptor &given : descriptors) {
      writes.push_back({VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, made.set,
                        uint32_t(writes.size()), 0, given.count(), given.type, given.images.data(),
                        given.buffers.data(), given.texel_buffers.data()});
   }
   vkUpdateDescriptorSets(device, writes.size(), writes.data(), 0, nullptr);
   return made;
}

pipeline workbench::make_compute(const std::string &source,
                                 const std::vector<descriptor> &descriptors,
                                 const std::function<void(VkComputePipelineCreateInfo &)> &adjust)
{
   pipeline made = make_layout(descriptors);
   VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                    .stage = make_stage(VK_SHADER_STAGE_COMPUTE_BIT, source),
                                    .layout = made.layout};
   if (adjust)
      adjust(info);
   check(vkCreateComputePipelines(device, nullptr, 1, &info, nullptr, &made.handle),
         "vkCreateComputePipelines");
   at_exit([=, this] { vkDestroyPipeline(device, made.handle, nullptr); });
   return made;
}

pipeline workbench::make_graphics(graphics_options options)
{
   require_graphics();
   complete(options);
   pipeline made = make_layout(options.descriptors);
   made.point = VK_PIPELINE_BIND_POINT_GRAPHICS;

   std::vector<VkPipelineShaderStageCreateInfo> stages;
   uint32_t stage = VK_SHADER_STAGE_VERTEX_BIT;
   for (const std::string &source :
        {options.vertex, options.control, options.evaluation, options.geometry, options.fragment}) {
      if (!source.empty())
         stages.push_back(make_stage(VkShaderStageFlagBits(stage), source));
      stage <<= 1;
   }

   VkPipelineRenderingCreateInfo attachments = attachments_of(options);
   VkPipelineVertexInputStateCreateInfo input{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
      .vertexBindingDescriptionCount = uint32_t(options.bindings.size()),
      .pVertexBindingDescriptions = options.bindings.data(),
      .vertexAttributeDescriptionCount = uint32_t(options.attributes.size()),
      .pVertexAttributeDescriptions = options.attributes.data()};
   VkPipelineInputAssemblyStateCreateInfo assembly{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
      .topology = options.topology,
      .primitiveRestartEnable = options.restarts};
   VkPipelineTessellationStateCreateInfo tessellation{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO,
      .patchControlPoints = options.patch_vertices};
   VkPipelineViewportStateCreateInfo viewports{
      VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO};
   VkPipelineDynamicStateCreateInfo dynamic{.sType =
                                               VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
                                            .dynamicStateCount = uint32_t(options.dynamic.size()),
                                            .pDynamicStates = options.dynamic.data()};
   VkGraphicsPipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                     .pNext = &attachments,
                                     .stageCount = uint32_t(stages.size()),
                                     .pStages = stages.data(),
                                     .pVertexInputState = &input,
                                     .pInputAssemblyState = &assembly,
                                     .pTessellationState = &tessellation,
                                     .pViewportState = &viewports,
                                     .pRasterizationState = &options.raster,
                                     .pMultisampleState = &options.multisample,
                                     .pDepthStencilState = &options.depth_stencil,
                                     .pColorBlendState = &options.blend,
                                     .pDynamicState = &dynamic,
                                     .layout = made.layout};
   if (options.adjust)
      options.adjust(info);
   check(vkCreateGraphicsPipelines(device, nullptr, 1, &info, nullptr, &made.handle),
         "vkCreateGraphicsPipelines");
   at_exit([=, this] { vkDestroyPipeline(device, made.handle, nullptr); });
   return made;
}

} // namespace tepui::test
