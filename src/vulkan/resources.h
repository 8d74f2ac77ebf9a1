#pragma once

#include "vulkan/device.h"

namespace tepui::vulkan {

struct device_memory : object {
   device_memory(gallium::device &driver, VkDeviceSize bytes) : block(driver.allocate(bytes)) {}

   std::unique_ptr<gallium::memory> block;
};

struct buffer : object {
   explicit buffer(VkDeviceSize size) : size(size) {}

   VkDeviceSize size;
   gallium::device_address address = 0;
};

struct buffer_view : object {
   explicit buffer_view(const gallium::texel_buffer_view &view) : view(view) {}

   gallium::texel_buffer_view view;
};

struct image : object {
   image(const gallium::device &driver, const VkImageCreateInfo &info);

   /// With real counts for "the remaining" ones.
   VkImageSubresourceRange resolved(VkImageSubresourceRange range, uint32_t layers) const;

   gallium::image stored;
};

struct image_view : object {
   explicit image_view(const VkImageViewCreateInfo &info);

   gallium::image_view view;
};

struct sampler : object {
   sampler(const device &owner, const VkSamplerCreateInfo &info);

   std::vector<std::byte> descriptor;
};

} // namespace tepui::vulkan

TEPUI_HANDLE(VkDeviceMemory, device_memory);
TEPUI_HANDLE(VkBuffer, buffer);
TEPUI_HANDLE(VkBufferView, buffer_view);
TEPUI_HANDLE(VkImage, image);
TEPUI_HANDLE(VkImageView, image_view);
TEPUI_HANDLE(VkSampler, sampler);

namespace tepui::vulkan {

/// A null buffer has no address and an empty range.
inline gallium::device_address address_in(VkBuffer buffer, VkDeviceSize offset)
{
   return buffer ? buffer->address + offset : 0;
}

inline gallium::buffer_range range_in(VkBuffer buffer, VkDeviceSize offset,
                                      VkDeviceSize size = VK_WHOLE_SIZE)
{
   if (!buffer || offset > buffer->size)
      return {};
   return {buffer->address + offset, std::min(size, buffer->size - offset)};
}

/// Fills the structure and its chain.
void report_requirements(VkDeviceSize size, VkDeviceSize alignment,
                         VkMemoryRequirements2 &requirements);

} // namespace tepui::vulkan
