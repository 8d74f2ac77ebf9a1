#pragma once

#include "gallium/device/adapter.h"

#include <array>
#include <cstddef>
#include <optional>

namespace tepui::gallium {

/// What shaders and commands use to name memory. 0 is no address.
using device_address = uint64_t;

/// It starts as zeros, at a multiple of 256 bytes, and is mapped for all its life.
class memory {
public:
   virtual ~memory() = default;

   std::byte *data = nullptr;
   device_address address = 0;
   uint64_t size = 0;
};

/// A buffer is no more than this. An empty range reads as zeros, and drops writes.
struct buffer_range {
   device_address address = 0;
   uint64_t size = 0;
};

struct image_description {
   VkImageType type = VK_IMAGE_TYPE_2D;
   VkFormat format = VK_FORMAT_UNDEFINED;
   VkExtent3D extent{1, 1, 1};
   uint32_t levels = 1;
   uint32_t layers = 1;
   uint32_t samples = 1;
};

/// Rows of texels, or of compressed blocks. All in bytes.
struct level_layout {
   uint64_t offset = 0;
   /// 0 if the device tiles the image. Only commands can then reach its texels: a copy to a buffer
   /// reads the first sample, and one from a buffer writes every sample.
   uint32_t row_pitch = 0;
   /// From one layer or depth slice to the next.
   uint64_t slice_pitch = 0;
   /// Each sample of a slice is a picture of its own.
   uint64_t sample_pitch = 0;
};

struct image_layout {
   uint64_t size = 0;
   uint32_t alignment = 0;
   /// Colour or depth, then stencil, each stored as a buffer copy of that aspect would have it.
   std::array<level_layout, max_image_levels> planes[2]{};

   const level_layout &at(VkImageAspectFlags aspect, uint32_t level) const
   {
      return planes[aspect == VK_IMAGE_ASPECT_STENCIL_BIT][level];
   }
};

/// Only its memory must outlive the commands and descriptors that are made from it.
struct image : image_description {
   image_layout layout;
   device_address address = 0;
   /// The one sample that a copy to or from a buffer reaches, if the image is tiled. With none, it
   /// reads the first and writes them all.
   std::optional<uint32_t> copied_sample;
};

struct image_view {
   /// Null for no attachment, and for a descriptor that reads as zeros.
   const image *source = nullptr;
   VkImageViewType type = VK_IMAGE_VIEW_TYPE_2D;
   VkFormat format = VK_FORMAT_UNDEFINED;
   VkComponentMapping swizzle{};
   /// With real counts. In a 2D view of a 3D image, the layers are depth slices.
   VkImageSubresourceRange range{};
};

struct texel_buffer_view {
   buffer_range range;
   VkFormat format = VK_FORMAT_UNDEFINED;
   VkComponentMapping swizzle{};
};

struct sampler_state {
   VkFilter magnification = VK_FILTER_NEAREST;
   VkFilter minification = VK_FILTER_NEAREST;
   VkSamplerMipmapMode mipmap = VK_SAMPLER_MIPMAP_MODE_NEAREST;
   std::array<VkSamplerAddressMode, 3> address{};
   VkSamplerReductionMode reduction = VK_SAMPLER_REDUCTION_MODE_WEIGHTED_AVERAGE;
   float lod_bias = 0;
   float min_lod = 0;
   float max_lod = VK_LOD_CLAMP_NONE;
   /// 1 turns it off.
   float max_anisotropy = 1;
   bool compares = false;
   VkCompareOp comparison = VK_COMPARE_OP_NEVER;
   /// Floats or integers, as the view's format is. The view's swizzle applies to it.
   VkClearColorValue border{};
   bool is_unnormalized = false;
   bool has_seamless_cubes = true;
};

} // namespace tepui::gallium
