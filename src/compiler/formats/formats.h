#pragma once

#include <vulkan/vulkan_core.h>

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace tepui {

enum class base_type : uint8_t;
enum class image_format : uint8_t;

/// In the order that VkFormat lists them for each size.
enum class number_format : uint8_t {
   unorm,
   snorm,
   uscaled,
   sscaled,
   unsigned_integer,
   signed_integer,
   srgb,
   floating
};

enum class format_encoding : uint8_t {
   plain,
   /// B10G11R11.
   small_floats,
   /// E5B9G9R9.
   shared_exponent,
   bc1,
   bc1_alpha,
   bc2,
   bc3,
   bc4,
   bc5,
   bc6h,
   bc7,
   etc2,
   etc2_punch_through,
   etc2_alpha,
   eac_r,
   eac_rg,
   astc,
};

struct format_channel {
   /// 0 if the format lacks it.
   uint8_t bits;
   /// In bits from the start of a little-endian texel. Only a 64-bit channel crosses a 32-bit word.
   uint8_t shift;
};

struct format_info {
   VkFormat format;
   /// Without "VK_FORMAT_".
   std::string_view name;
   format_encoding encoding;
   /// With both depth and stencil, that of the depth. The alpha of an sRGB format is unorm.
   number_format number;
   /// Of a texel or a compressed block. With both depth and stencil, ask the planes.
   uint8_t bytes;
   uint8_t block_width;
   uint8_t block_height;
   /// They are the first of R, G, B and A.
   uint8_t channels;
   /// Of the widest channel.
   uint8_t bits;
   /// The channels are not whole bytes.
   bool is_packed;
   /// Blue is in the lowest bits, where red would be.
   bool swaps_red_and_blue;
   /// Depth, or else stencil, stands for R. Those of a compressed format lie as in `decoded`.
   std::array<format_channel, 4> rgba;
   /// How each aspect is stored and copied, or VK_FORMAT_UNDEFINED if the format lacks it.
   VkFormat depth_plane;
   VkFormat stencil_plane;
   /// The same bits without the sRGB curve: itself, unless it is sRGB.
   VkFormat linear;
   /// The same bits with the sRGB curve, or VK_FORMAT_UNDEFINED if there is no such format.
   VkFormat srgb;
   /// What a block decodes to: itself, unless it is compressed.
   VkFormat decoded;

   bool is_integer() const
   {
      return number == number_format::unsigned_integer || number == number_format::signed_integer;
   }
   bool is_signed_number() const
   {
      return number == number_format::snorm || number == number_format::sscaled ||
             number == number_format::signed_integer;
   }
   bool is_normalized() const
   {
      return number == number_format::unorm || number == number_format::snorm || is_srgb();
   }
   bool is_srgb() const { return number == number_format::srgb; }
   bool is_compressed() const { return encoding >= format_encoding::bc1; }
   bool has_depth() const { return depth_plane != VK_FORMAT_UNDEFINED; }
   bool has_stencil() const { return stencil_plane != VK_FORMAT_UNDEFINED; }
   bool is_color() const { return !has_depth() && !has_stencil(); }
   VkImageAspectFlags aspects() const;
   /// The format that holds an aspect. Of depth and stencil together, the depth's.
   const format_info &plane(VkImageAspectFlags aspect) const;

   uint32_t blocks_across(uint32_t width) const { return (width + block_width - 1) / block_width; }
   uint32_t blocks_down(uint32_t height) const
   {
      return (height + block_height - 1) / block_height;
   }
};

/// Those of Vulkan 1.0, and the two 4444 formats of 1.3.
std::span<const format_info> all_formats();

/// Takes any number for a VkFormat, and gives null if it is not in the table.
const format_info *find_format(uint32_t format);
/// It must be in the table.
const format_info &info_of(VkFormat format);

/// A format that a vertex attribute or colour attachment can have, or else null.
const format_info *find_color_format(uint32_t format);

/// The format of 32- or 64-bit channels that holds values of a base type.
VkFormat plain_format(base_type base, unsigned channels);

/// What a shader's layout qualifier stands for. VK_FORMAT_UNDEFINED for `unknown`.
VkFormat format_of(image_format qualifier);

} // namespace tepui
