#pragma once

#include <vulkan/vulkan_core.h>

#include <cstring>
#include <functional>
#include <string>
#include <vector>

/// What a workbench makes, and how to ask for it.
namespace tepui::test {

/// It has every usage, and is mapped and coherent.
struct buffer {
   VkBuffer handle = nullptr;
   VkDeviceMemory memory = nullptr;
   std::byte *data = nullptr;
   size_t size = 0;
   /// 0 without `bufferDeviceAddress`.
   VkDeviceAddress address = 0;

   template <typename T>
   std::vector<T> as() const
   {
      std::vector<T> elements(size / sizeof(T));
      std::memcpy(static_cast<void *>(elements.data()), data, elements.size() * sizeof(T));
      return elements;
   }
};

struct image_options {
   VkFormat format = VK_FORMAT_R8G8B8A8_UNORM;
   VkExtent3D extent{16, 16, 1};
   /// Of the default view, which also decides the image's type.
   VkImageViewType type = VK_IMAGE_VIEW_TYPE_2D;
   uint32_t levels = 1;
   uint32_t layers = 1;
   VkSampleCountFlagBits samples = VK_SAMPLE_COUNT_1_BIT;
   /// 0 for every usage that the format allows.
   VkImageUsageFlags usage = 0;
   VkImageCreateFlags flags = 0;
};

/// It is always in the general layout.
struct image : image_options {
   VkImage handle = nullptr;
   /// Of all levels, layers and aspects.
   VkImageView view = nullptr;
   VkImageAspectFlags aspects = 0;

   VkImageSubresourceRange range() const { return {aspects, 0, levels, 0, layers}; }
};

/// One level and aspect of an image, with all its layers. An aspect of 0 is the image's first.
struct image_part {
   uint32_t level = 0;
   VkImageAspectFlags aspect = 0;
};

/// One binding of set 0, with an element for each entry of the vector that its type uses.
struct descriptor {
   VkDescriptorType type;
   std::vector<VkDescriptorBufferInfo> buffers;
   std::vector<VkDescriptorImageInfo> images;
   std::vector<VkBufferView> texel_buffers;

   uint32_t count() const { return buffers.size() + images.size() + texel_buffers.size(); }
};

inline descriptor storage(const buffer &bound, VkDeviceSize offset = 0,
                          VkDeviceSize range = VK_WHOLE_SIZE)
{
   return {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, {{bound.handle, offset, range}}};
}

inline descriptor uniform(const buffer &bound)
{
   return {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, {{bound.handle, 0, VK_WHOLE_SIZE}}};
}

inline descriptor storage(VkImageView view)
{
   return {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, {}, {{nullptr, view, VK_IMAGE_LAYOUT_GENERAL}}};
}

/// Either may be null, for a separate image or sampler.
inline descriptor sampled(VkImageView view, VkSampler sampler)
{
   const VkDescriptorType type = !view      ? VK_DESCRIPTOR_TYPE_SAMPLER
                                 : !sampler ? VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE
                                            : VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
   return {type, {}, {{sampler, view, VK_IMAGE_LAYOUT_GENERAL}}};
}

inline descriptor storage(VkBufferView view)
{
   return {VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER, {}, {}, {view}};
}

inline descriptor uniform(VkBufferView view)
{
   return {VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER, {}, {}, {view}};
}

/// Its layout has set 0, and 128 bytes of push constants for all stages.
struct pipeline {
   VkPipeline handle = nullptr;
   VkPipelineBindPoint point = VK_PIPELINE_BIND_POINT_COMPUTE;
   VkPipelineLayout layout = nullptr;
   VkDescriptorSetLayout set_layout = nullptr;
   /// Null if there are no descriptors.
   VkDescriptorSet set = nullptr;
};

/// Covers the viewport in three vertices, at a depth of 0.5. `uv`, at location 0, goes from 0 to 1.
inline constexpr const char *covering_triangle = R"(
   layout(location = 0) out vec2 uv;
   void main()
   {
      uv = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2.0;
      gl_Position = vec4(uv * 2.0 - 1.0, 0.5, 1.0);
   })";

/// The viewport and scissor are dynamic, with their counts. Every `sType` is filled in for you.
struct graphics_options {
   /// GLSL; empty for a stage that is absent.
   std::string vertex = covering_triangle;
   std::string control;
   std::string evaluation;
   std::string geometry;
   std::string fragment;
   /// In order of binding.
   std::vector<descriptor> descriptors;
   std::vector<VkFormat> colors{VK_FORMAT_R8G8B8A8_UNORM};
   VkFormat depth_stencil_format = VK_FORMAT_UNDEFINED;
   uint32_t view_mask = 0;
   std::vector<VkVertexInputBindingDescription> bindings;
   std::vector<VkVertexInputAttributeDescription> attributes;
   VkPrimitiveTopology topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST;
   bool restarts = false;
   uint32_t patch_vertices = 3;
   VkPipelineRasterizationStateCreateInfo raster{.lineWidth = 1};
   VkPipelineMultisampleStateCreateInfo multisample{.rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
   VkPipelineDepthStencilStateCreateInfo depth_stencil{};
   /// An attachment that has no entry writes all channels, with no blending.
   std::vector<VkPipelineColorBlendAttachmentState> blends;
   VkPipelineColorBlendStateCreateInfo blend{};
   std::vector<VkDynamicState> dynamic;
   /// For all else: it has the last word, and may write through the pointers to the states.
   std::function<void(VkGraphicsPipelineCreateInfo &)> adjust;
};

struct rendering_options {
   /// Their default views are used, and the first gives the area and the layers.
   std::vector<const image *> colors;
   const image *depth_stencil = nullptr;
   bool clears = true;
   VkClearColorValue clear_color{};
   VkClearDepthStencilValue clear_depth_stencil{1, 0};
   /// Where the first colour attachment is resolved to.
   const image *resolved = nullptr;
   uint32_t view_mask = 0;
   /// The area, if there is no attachment.
   VkExtent2D extent{};
   std::function<void(VkRenderingInfo &)> adjust;
};

} // namespace tepui::test
