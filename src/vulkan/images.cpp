// Images, their views, and samplers.

#include "vulkan/resources.h"
#include "vulkan/window_system.h"

#include <algorithm>

namespace tepui::vulkan {
namespace {

uint32_t depth_at(const gallium::image &stored, uint32_t level)
{
   return std::max(stored.extent.depth >> level, 1U);
}

void report_image_requirements(const image &described, VkMemoryRequirements2 &requirements)
{
   const gallium::image_layout &layout = described.stored.layout;
   report_requirements(layout.size, layout.alignment, requirements);
}

VkClearColorValue border_of(const VkSamplerCreateInfo &info)
{
   switch (info.borderColor) {
   case VK_BORDER_COLOR_FLOAT_OPAQUE_BLACK: return {.float32 = {0, 0, 0, 1}};
   case VK_BORDER_COLOR_INT_OPAQUE_BLACK: return {.int32 = {0, 0, 0, 1}};
   case VK_BORDER_COLOR_FLOAT_OPAQUE_WHITE: return {.float32 = {1, 1, 1, 1}};
   case VK_BORDER_COLOR_INT_OPAQUE_WHITE: return {.int32 = {1, 1, 1, 1}};
   case VK_BORDER_COLOR_FLOAT_CUSTOM_EXT:
   case VK_BORDER_COLOR_INT_CUSTOM_EXT:
      return find_in_chain<VkSamplerCustomBorderColorCreateInfoEXT>(info.pNext)->customBorderColor;
   default: return {};
   }
}

} // namespace

image::image(const gallium::device &driver, const VkImageCreateInfo &info)
   : stored{{info.imageType, info.format, info.extent, info.mipLevels, info.arrayLayers,
             uint32_t(info.samples)}}
{
   stored.layout = driver.lay_out(stored);
}

VkImageSubresourceRange image::resolved(VkImageSubresourceRange range, uint32_t layers) const
{
   range.levelCount = std::min(range.levelCount, stored.levels - range.baseMipLevel);
   range.layerCount = std::min(range.layerCount, layers - range.baseArrayLayer);
   return range;
}

image_view::image_view(const VkImageViewCreateInfo &info)
{
   const gallium::image &stored = info.image->stored;
   const bool is_of_slices =
      stored.type == VK_IMAGE_TYPE_3D && info.viewType != VK_IMAGE_VIEW_TYPE_3D;
   const uint32_t layers =
      is_of_slices ? depth_at(stored, info.subresourceRange.baseMipLevel) : stored.layers;
   view = {&stored, info.viewType, info.format, info.components,
           info.image->resolved(info.subresourceRange, layers)};
}

sampler::sampler(const device &owner, const VkSamplerCreateInfo &info)
   : descriptor(owner.descriptor_bytes.sampler)
{
   const auto *reduction = find_in_chain<VkSamplerReductionModeCreateInfo>(info.pNext);
   const gallium::sampler_state state{
      .magnification = info.magFilter,
      .minification = info.minFilter,
      .mipmap = info.mipmapMode,
      .address = {info.addressModeU, info.addressModeV, info.addressModeW},
      .reduction =
         reduction ? reduction->reductionMode : VK_SAMPLER_REDUCTION_MODE_WEIGHTED_AVERAGE,
      .lod_bias = info.mipLodBias,
      .min_lod = info.minLod,
      .max_lod = info.maxLod,
      .max_anisotropy = info.anisotropyEnable ? info.maxAnisotropy : 1,
      .compares = info.compareEnable != 0,
      .comparison = info.compareEnable ? info.compareOp : VK_COMPARE_OP_NEVER,
      .border = border_of(info),
      .is_unnormalized = info.unnormalizedCoordinates != 0,
      .has_seamless_cubes = !(info.flags & VK_SAMPLER_CREATE_NON_SEAMLESS_CUBE_MAP_BIT_EXT),
   };
   owner.driver->describe(state, descriptor.data());
}

VkResult create_image(VkDevice device, const VkImageCreateInfo *info,
                      const VkAllocationCallbacks *callbacks, VkImage *image)
{
   return device->create(callbacks, image, *device->driver, *info);
}

void destroy_image(VkDevice device, VkImage image, const VkAllocationCallbacks *callbacks)
{
   device->destroy(callbacks, image);
}

void get_image_memory_requirements(VkDevice, VkImage image, VkMemoryRequirements *requirements)
{
   VkMemoryRequirements2 answer{};
   report_image_requirements(*image, answer);
   *requirements = answer.memoryRequirements;
}

void get_image_memory_requirements2(VkDevice, const VkImageMemoryRequirementsInfo2 *info,
                                    VkMemoryRequirements2 *requirements)
{
   report_image_requirements(*info->image, *requirements);
}

void get_device_image_memory_requirements(VkDevice device,
                                          const VkDeviceImageMemoryRequirements *info,
                                          VkMemoryRequirements2 *requirements)
{
   report_image_requirements(image(*device->driver, *info->pCreateInfo), *requirements);
}

VkResult bind_image_memory(VkDevice, VkImage image, VkDeviceMemory memory, VkDeviceSize offset)
{
   image->stored.address = memory->block->address + offset;
   return VK_SUCCESS;
}

VkResult bind_image_memory2(VkDevice device, uint32_t count, const VkBindImageMemoryInfo *infos)
{
   for (const VkBindImageMemoryInfo &info : std::span(infos, count)) {
      const auto *shown = find_in_chain<VkBindImageMemorySwapchainInfoKHR>(info.pNext);
      if (shown && shown->swapchain)
         info.image->stored.address = shown->swapchain->images[shown->imageIndex].memory->address;
      else
         bind_image_memory(device, info.image, info.memory, info.memoryOffset);
   }
   return VK_SUCCESS;
}

void get_image_subresource_layout(VkDevice, VkImage image, const VkImageSubresource *part,
                                  VkSubresourceLayout *layout)
{
   const gallium::level_layout &level = image->stored.layout.at(part->aspectMask, part->mipLevel);
   *layout = {
      .offset = level.offset + part->arrayLayer * level.slice_pitch,
      .size = level.slice_pitch * depth_at(image->stored, part->mipLevel),
      .rowPitch = level.row_pitch,
      .arrayPitch = level.slice_pitch,
      .depthPitch = level.slice_pitch,
   };
}

VkResult create_image_view(VkDevice device, const VkImageViewCreateInfo *info,
                           const VkAllocationCallbacks *callbacks, VkImageView *view)
{
   return device->create(callbacks, view, *info);
}

void destroy_image_view(VkDevice device, VkImageView view, const VkAllocationCallbacks *callbacks)
{
   device->destroy(callbacks, view);
}

VkResult create_sampler(VkDevice device, const VkSamplerCreateInfo *info,
                        const VkAllocationCallbacks *callbacks, VkSampler *sampler)
{
   return device->create(callbacks, sampler, *device, *info);
}

void destroy_sampler(VkDevice device, VkSampler sampler, const VkAllocationCallbacks *callbacks)
{
   device->destroy(callbacks, sampler);
}

} // namespace tepui::vulkan
