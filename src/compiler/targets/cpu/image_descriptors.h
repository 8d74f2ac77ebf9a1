#pragma once

#include "compiler/formats/formats.h"
#include "compiler/targets/cpu/abi.h"
#include "compiler/targets/descriptor_layout.h"

/// The descriptors of images and samplers. Each has a word of *state*, which selects the code that
/// runs, and numbers that the code reads. All zeros is a null descriptor.
namespace tepui::host {

constexpr uint32_t max_image_levels = 15;
/// Offsets into one plane of an image are signed words, as gathers take them.
constexpr uint64_t max_image_bytes = uint64_t(1) << 31;
/// Code may read this far past the last texel of an image.
constexpr uint32_t image_end_padding = 16;

/// Where a component of a result comes from: 0 to 3 are R, G, B and A.
enum channel_source : uint32_t { source_zero = 4, source_one };

struct view_state {
   /// The place in all_formats(), from 1. It has one aspect.
   uint32_t format : 8;
   /// The format's, for code that knows only how large a texel must be.
   uint32_t texel_bytes : 8;
   /// Three bits of channel_source for each component.
   uint32_t swizzle : 12;
   uint32_t has_mipmaps : 1;
   uint32_t unused : 3;

   static constexpr uint32_t identity = 0 | 1 << 3 | 2 << 6 | 3 << 9;
   static uint32_t number_of(const format_info &info) { return &info - all_formats().data() + 1; }
   const format_info &info() const { return all_formats()[format - 1]; }
   uint32_t source_of(unsigned component) const { return swizzle >> 3 * component & 7; }
};

/// Also the start of an image's descriptor.
struct texel_buffer_descriptor {
   uint64_t address;
   view_state state;
   /// In texels.
   uint32_t width;
};

/// It starts at the view's first level and layer.
struct image_descriptor {
   texel_buffer_descriptor row;
   /// By level, in bytes. Code loads 16 words of each, to look up all lanes' levels at once.
   uint32_t level_offsets[max_image_levels];
   uint32_t row_pitches[max_image_levels];
   uint32_t slice_pitches[max_image_levels];
   uint32_t sample_pitch;
   uint32_t height;
   uint32_t depth;
   /// Six for each cube.
   uint32_t layers;
   uint32_t levels;
   uint32_t samples;
   /// The same again as floats. Converting a scalar on x86 waits for the last value of its
   /// register, which at the start of a routine is the result of the lookup before.
   float extent[3];
   float layer_count;
   float last_level;
};

/// Each field holds the Vulkan enumeration or flag of its name.
struct filter_state {
   uint32_t magnification : 1;
   uint32_t minification : 1;
   uint32_t mipmap : 1;
   /// Three bits for each axis.
   uint32_t address : 9;
   uint32_t reduction : 2;
   uint32_t comparison : 3;
   uint32_t is_anisotropic : 1;
   uint32_t is_unnormalized : 1;
   uint32_t has_seamless_cubes : 1;
   /// The clamps on the level of detail leave only the first level.
   uint32_t keeps_first_level : 1;
   uint32_t unused : 11;

   VkSamplerAddressMode address_of(unsigned axis) const
   {
      return VkSamplerAddressMode(address >> 3 * axis & 7);
   }
};

struct alignas(16) sampler_descriptor {
   filter_state state;
   float lod_bias;
   float min_lod;
   float max_lod;
   uint32_t border[4];
   float max_anisotropy;
};

constexpr float max_lod_bias = 16;
constexpr float max_anisotropy = 16;

constexpr descriptor_sizes descriptor_bytes = {
   sizeof(buffer_descriptor), sizeof(texel_buffer_descriptor), sizeof(image_descriptor),
   sizeof(sampler_descriptor)};
static_assert(sizeof(texel_buffer_descriptor) % 16 == 0 && sizeof(image_descriptor) % 16 == 0);

} // namespace tepui::host
