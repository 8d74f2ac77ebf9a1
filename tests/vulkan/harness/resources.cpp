#include "vulkan/harness/workbench.h"

#include <cstdlib>
#include <stdexcept>

namespace tepui::test {

namespace {

VkImageType image_type_of(VkImageViewType view)
{
   if (view == VK_IMAGE_VIEW_TYPE_1D || view == VK_IMAGE_VIEW_TYPE_1D_ARRAY)
      return VK_IMAGE_TYPE_1D;
   return view == VK_IMAGE_VIEW_TYPE_3D ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D;
}

VkImageUsageFlags usages_allowed_by(VkFormatFeatureFlags2 features)
{
   static constexpr std::pair<VkFormatFeatureFlags2, VkImageUsageFlags> usages[] = {
      {VK_FORMAT_FEATURE_2_TRANSFER_SRC_BIT, VK_IMAGE_USAGE_TRANSFER_SRC_BIT},
      {VK_FORMAT_FEATURE_2_TRANSFER_DST_BIT, VK_IMAGE_USAGE_TRANSFER_DST_BIT},
      {VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_BIT, VK_IMAGE_USAGE_SAMPLED_BIT},
      {VK_FORMAT_FEATURE_2_STORAGE_IMAGE_BIT, VK_IMAGE_USAGE_STORAGE_BIT},
      {VK_FORMAT_FEATURE_2_COLOR_ATTACHMENT_BIT,
       VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT},
      {VK_FORMAT_FEATURE_2_DEPTH_STENCIL_ATTACHMENT_BIT,
       VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT | VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT},
   };
   VkImageUsageFlags allowed = 0;
   for (const auto &[feature, usage] : usages)
      allowed |= features & feature ? usage : 0;
   return allowed;
}

} // namespace

VkImageAspectFlags aspects_of(VkFormat format)
{
   if (format < VK_FORMAT_D16_UNORM || format > VK_FORMAT_D32_SFLOAT_S8_UINT)
      return VK_IMAGE_ASPECT_COLOR_BIT;
   return (format != VK_FORMAT_S8_UINT ? VK_IMAGE_ASPECT_DEPTH_BIT : 0) |
          (format >= VK_FORMAT_S8_UINT ? VK_IMAGE_ASPECT_STENCIL_BIT : 0);
}

VkDeviceMemory workbench::allocate(const VkMemoryRequirements &needs,
                                   VkMemoryPropertyFlags properties)
{
   const VkMemoryAllocateFlagsInfo flags{
      .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
      .flags =
         host.has("bufferDeviceAddress") ? uint32_t(VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT) : 0};
   for (uint32_t type = 0; type < host.memory_properties.memoryTypeCount; type++) {
      const VkMemoryPropertyFlags offered = host.memory_properties.memoryTypes[type].propertyFlags;
      if ((needs.memoryTypeBits >> type & 1) && (offered & properties) == properties) {
         return create(vkAllocateMemory, vkFreeMemory,
                       {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, needs.size, type});
      }
   }
   throw std::runtime_error("no memory type fits");
}

buffer workbench::make_buffer(size_t bytes, VkBufferUsageFlags left_out)
{
   // The core usages are the bits up to that of indirect buffers.
   VkBufferUsageFlags usage = VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT * 2 - 1;
   if (host.has("bufferDeviceAddress"))
      usage |= VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
   if (host.has("conditionalRendering"))
      usage |= VK_BUFFER_USAGE_CONDITIONAL_RENDERING_BIT_EXT;
   if (host.has("transformFeedback")) {
      usage |= VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_BUFFER_BIT_EXT |
               VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_COUNTER_BUFFER_BIT_EXT;
   }
   buffer made{.size = bytes};
   made.handle = create(
      vkCreateBuffer, vkDestroyBuffer,
      {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = bytes, .usage = usage & ~left_out});
   VkMemoryRequirements needs;
   vkGetBufferMemoryRequirements(device, made.handle, &needs);
   made.memory =
      allocate(needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
   check(vkBindBufferMemory(device, made.handle, made.memory, 0));
   void *mapped = nullptr;
   check(vkMapMemory(device, made.memory, 0, VK_WHOLE_SIZE, 0, &mapped));
   made.data = static_cast<std::byte *>(std::memset(mapped, 0, bytes));
   if (host.has("bufferDeviceAddress")) {
      const VkBufferDeviceAddressInfo info{VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr,
                                           made.handle};
      made.address = vkGetBufferDeviceAddress(device, &info);
   }
   return made;
}

VkBufferView workbench::make_view(const buffer &source, VkFormat format, VkDeviceSize offset,
                                  VkDeviceSize range)
{
   return create(vkCreateBufferView, vkDestroyBufferView,
                 {VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO, nullptr, 0, source.handle, format,
                  offset, range});
}

image workbench::make_image(const image_options &options)
{
   image made{options};
   made.aspects = aspects_of(options.format);
   if (made.samples != VK_SAMPLE_COUNT_1_BIT ||
       (made.aspects != VK_IMAGE_ASPECT_COLOR_BIT && !host.copies_depth()))
      require_graphics();
   const bool is_linear = std::getenv("TEPUI_TEST_LINEAR_IMAGES");
   if (!made.usage) {
      const VkFormatProperties3 features = host.format_properties(options.format);
      made.usage = usages_allowed_by(is_linear ? features.linearTilingFeatures
                                               : features.optimalTilingFeatures);
      if (made.samples != VK_SAMPLE_COUNT_1_BIT && !host.has("shaderStorageImageMultisample"))
         made.usage &= ~VK_IMAGE_USAGE_STORAGE_BIT;
   }
   if (made.type == VK_IMAGE_VIEW_TYPE_CUBE || made.type == VK_IMAGE_VIEW_TYPE_CUBE_ARRAY)
      made.flags |= VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT;
   made.handle =
      create(vkCreateImage, vkDestroyImage,
             {VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO, nullptr, made.flags, image_type_of(made.type),
              made.format, made.extent, made.levels, made.layers, made.samples,
              is_linear ? VK_IMAGE_TILING_LINEAR : VK_IMAGE_TILING_OPTIMAL, made.usage});
   VkMemoryRequirements needs;
   vkGetImageMemoryRequirements(device, made.handle, &needs);
   check(vkBindImageMemory(device, made.handle, allocate(needs, 0), 0));
   if (made.usage & ~(VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT))
      made.view = make_view(made, {.viewType = made.type});

   const VkImageMemoryBarrier to_general{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                         .dstAccessMask =
                                            VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                                         .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                         .image = made.handle,
                                         .subresourceRange = made.range()};
   vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                        VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, nullptr, 0, nullptr, 1,
                        &to_general);
   return made;
}

VkImageView workbench::make_view(const image &source, VkImageViewCreateInfo info)
{
   info.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO;
   info.image = source.handle;
   if (info.format == VK_FORMAT_UNDEFINED)
      info.format = source.format;
   if (!info.subresourceRange.aspectMask)
      info.subresourceRange = source.range();
   return create(vkCreateImageView, vkDestroyImageView, info);
}

VkSampler workbench::make_sampler(VkSamplerCreateInfo info)
{
   info.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO;
   return create(vkCreateSampler, vkDestroySampler, info);
}

VkQueryPool workbench::make_queries(VkQueryType type, uint32_t count,
                                    VkQueryPipelineStatisticFlags statistics)
{
   VkQueryPool pool =
      create(vkCreateQueryPool, vkDestroyQueryPool,
             {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0, type, count, statistics});
   vkCmdResetQueryPool(commands, pool, 0, count);
   return pool;
}

} // namespace tepui::test
