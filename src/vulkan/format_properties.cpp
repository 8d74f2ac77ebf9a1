// What formats and images a device supports.

#include "compiler/formats/formats.h"
#include "vulkan/instance.h"

#include <algorithm>
#include <bit>

namespace tepui::vulkan {
namespace {

/// The least that Vulkan allows. Shaders address an image with 32-bit offsets.
constexpr VkDeviceSize largest_image_bytes = VkDeviceSize(1) << 31;

/// The bits above these exist only in VkFormatFeatureFlags2.
constexpr VkFormatFeatureFlags2 narrow_format_features = 0x7fffffff;

constexpr VkFormatFeatureFlags2 attachment_features =
   VK_FORMAT_FEATURE_2_COLOR_ATTACHMENT_BIT | VK_FORMAT_FEATURE_2_DEPTH_STENCIL_ATTACHMENT_BIT;

/// Each usage needs one of its features.
constexpr std::pair<VkImageUsageFlags, VkFormatFeatureFlags2> usage_features[] = {
   {VK_IMAGE_USAGE_TRANSFER_SRC_BIT, VK_FORMAT_FEATURE_2_TRANSFER_SRC_BIT},
   {VK_IMAGE_USAGE_TRANSFER_DST_BIT, VK_FORMAT_FEATURE_2_TRANSFER_DST_BIT},
   {VK_IMAGE_USAGE_SAMPLED_BIT, VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_BIT},
   {VK_IMAGE_USAGE_STORAGE_BIT, VK_FORMAT_FEATURE_2_STORAGE_IMAGE_BIT},
   {VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT, VK_FORMAT_FEATURE_2_COLOR_ATTACHMENT_BIT},
   {VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT, VK_FORMAT_FEATURE_2_DEPTH_STENCIL_ATTACHMENT_BIT},
   {VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT, attachment_features},
   {VK_IMAGE_USAGE_ATTACHMENT_FEEDBACK_LOOP_BIT_EXT, attachment_features},
};

bool allows_usage(VkFormatFeatureFlags2 features, VkImageUsageFlags usage)
{
   return std::ranges::all_of(usage_features, [&](const auto &rule) {
      return !(usage & rule.first) || (features & rule.second);
   });
}

/// Vulkan's classes of compatible formats.
bool can_view_as(const format_info &image, const format_info &view, VkImageCreateFlags flags)
{
   if (!(flags & VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT) || !image.is_color() || !view.is_color())
      return image.format == view.format;
   if (view.is_compressed())
      return image.encoding == view.encoding && image.block_width == view.block_width &&
             image.block_height == view.block_height;
   return image.bytes == view.bytes &&
          (!image.is_compressed() || (flags & VK_IMAGE_CREATE_BLOCK_TEXEL_VIEW_COMPATIBLE_BIT));
}

bool is_creatable(const gallium::adapter &adapter, const VkPhysicalDeviceImageFormatInfo2 &info,
                  VkImageUsageFlags usage)
{
   constexpr VkImageCreateFlags unsupported_flags =
      VK_IMAGE_CREATE_SPARSE_BINDING_BIT | VK_IMAGE_CREATE_SPARSE_RESIDENCY_BIT |
      VK_IMAGE_CREATE_SPARSE_ALIASED_BIT | VK_IMAGE_CREATE_PROTECTED_BIT |
      VK_IMAGE_CREATE_DISJOINT_BIT;
   const auto *external = find_in_chain<VkPhysicalDeviceExternalImageFormatInfo>(info.pNext);
   VkFormatFeatureFlags2 features = adapter.supported(info.format).image;
   if (features == 0 || (info.flags & unsupported_flags) || (external && external->handleType))
      return false;
   const format_info &format = info_of(info.format);
   if (info.type == VK_IMAGE_TYPE_3D && !format.is_color())
      return false;

   if (info.flags & VK_IMAGE_CREATE_EXTENDED_USAGE_BIT) {
      for (const format_info &view : all_formats())
         features |=
            can_view_as(format, view, info.flags) ? adapter.supported(view.format).image : 0;
   }
   return allows_usage(features, usage);
}

VkExtent3D largest_extent(const VkPhysicalDeviceLimits &limits,
                          const VkPhysicalDeviceImageFormatInfo2 &info)
{
   if (info.type == VK_IMAGE_TYPE_1D)
      return {limits.maxImageDimension1D, 1, 1};
   if (info.type == VK_IMAGE_TYPE_3D)
      return {limits.maxImageDimension3D, limits.maxImageDimension3D, limits.maxImageDimension3D};
   const uint32_t side = info.flags & VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT
                            ? limits.maxImageDimensionCube
                            : limits.maxImageDimension2D;
   return {side, side, 1};
}

} // namespace

void get_physical_device_format_properties(VkPhysicalDevice device, VkFormat format,
                                           VkFormatProperties *properties)
{
   const gallium::format_support support = device->adapter->supported(format);
   const auto image = VkFormatFeatureFlags(support.image & narrow_format_features);
   *properties = {support.is_tiled ? 0 : image, image,
                  VkFormatFeatureFlags(support.buffer & narrow_format_features)};
}

void get_physical_device_format_properties2(VkPhysicalDevice device, VkFormat format,
                                            VkFormatProperties2 *properties)
{
   get_physical_device_format_properties(device, format, &properties->formatProperties);
   if (auto *wide = find_in_chain<VkFormatProperties3>(properties->pNext)) {
      const gallium::format_support support = device->adapter->supported(format);
      *wide = {wide->sType, wide->pNext, support.is_tiled ? 0 : support.image, support.image,
               support.buffer};
   }
}

VkResult get_physical_device_image_format_properties2(VkPhysicalDevice device,
                                                      const VkPhysicalDeviceImageFormatInfo2 *info,
                                                      VkImageFormatProperties2 *properties)
{
   properties->imageFormatProperties = {};
   if (auto *external = find_in_chain<VkExternalImageFormatProperties>(properties->pNext))
      external->externalMemoryProperties = {};
   if (auto *planes =
          find_in_chain<VkSamplerYcbcrConversionImageFormatProperties>(properties->pNext))
      planes->combinedImageSamplerDescriptorCount = 1;

   const gallium::format_support support = device->adapter->supported(info->format);
   const auto *stencil = find_in_chain<VkImageStencilUsageCreateInfo>(info->pNext);
   const VkImageUsageFlags usage = info->usage | (stencil ? stencil->stencilUsage : 0);
   if (!is_creatable(*device->adapter, *info, usage) ||
       (support.is_tiled && info->tiling == VK_IMAGE_TILING_LINEAR) ||
       (!support.has_lines && info->type == VK_IMAGE_TYPE_1D))
      return VK_ERROR_FORMAT_NOT_SUPPORTED;

   const bool can_have_samples =
      info->type == VK_IMAGE_TYPE_2D && info->tiling == VK_IMAGE_TILING_OPTIMAL &&
      !(info->flags & VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT) && (support.image & attachment_features);
   VkSampleCountFlags samples = VK_SAMPLE_COUNT_1_BIT;
   if (can_have_samples)
      samples |=
         support.samples &
         (usage & VK_IMAGE_USAGE_STORAGE_BIT ? device->limits().storageImageSampleCounts : ~0U);

   const VkExtent3D extent = largest_extent(device->limits(), *info);
   properties->imageFormatProperties = {
      .maxExtent = extent,
      .maxMipLevels = uint32_t(std::bit_width(extent.width)),
      .maxArrayLayers = info->type == VK_IMAGE_TYPE_3D ? 1 : device->limits().maxImageArrayLayers,
      .sampleCounts = samples,
      .maxResourceSize = largest_image_bytes,
   };
   return VK_SUCCESS;
}

VkResult get_physical_device_image_format_properties(VkPhysicalDevice device, VkFormat format,
                                                     VkImageType type, VkImageTiling tiling,
                                                     VkImageUsageFlags usage,
                                                     VkImageCreateFlags flags,
                                                     VkImageFormatProperties *properties)
{
   const VkPhysicalDeviceImageFormatInfo2 info{{}, nullptr, format, type, tiling, usage, flags};
   VkImageFormatProperties2 answer{};
   const VkResult result = get_physical_device_image_format_properties2(device, &info, &answer);
   *properties = answer.imageFormatProperties;
   return result;
}

} // namespace tepui::vulkan
