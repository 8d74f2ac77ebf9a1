#include "compiler/formats/blocks.h"
#include "compiler/formats/texels.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>

namespace tepui {
namespace {

std::vector<std::byte> random_bytes(size_t count)
{
   std::mt19937 random(1);
   std::vector<std::byte> bytes(count);
   std::ranges::generate(bytes, [&] { return std::byte(random()); });
   return bytes;
}

uint64_t packed(VkFormat format, const texel_value &texel)
{
   uint64_t bits = 0;
   pack_texel(info_of(format), texel, reinterpret_cast<std::byte *>(&bits));
   return bits;
}

TEST(formats, table_describes_aspects_and_twins)
{
   const format_info &both = info_of(VK_FORMAT_D24_UNORM_S8_UINT);
   EXPECT_EQ(both.plane(VK_IMAGE_ASPECT_DEPTH_BIT).format, VK_FORMAT_X8_D24_UNORM_PACK32);
   EXPECT_EQ(both.plane(VK_IMAGE_ASPECT_STENCIL_BIT).format, VK_FORMAT_S8_UINT);
   EXPECT_EQ(info_of(VK_FORMAT_BC7_SRGB_BLOCK).linear, VK_FORMAT_BC7_UNORM_BLOCK);
   EXPECT_EQ(info_of(VK_FORMAT_B8G8R8A8_UNORM).srgb, VK_FORMAT_B8G8R8A8_SRGB);
   EXPECT_EQ(info_of(VK_FORMAT_R16_UNORM).srgb, VK_FORMAT_UNDEFINED);
   EXPECT_EQ(find_format(VK_FORMAT_UNDEFINED), nullptr);
   EXPECT_EQ(find_format(VK_FORMAT_G8B8G8R8_422_UNORM), nullptr);
   for (const format_info &format : all_formats())
      EXPECT_EQ(find_format(format.format), &format);
}

TEST(formats, packing_rounds_and_clamps)
{
   EXPECT_EQ(packed(VK_FORMAT_B5G5R5A1_UNORM_PACK16, {{1, NAN, -1, 0.6F}}), 0x003fU);
   EXPECT_EQ(packed(VK_FORMAT_R8G8B8_SNORM, {{-2, 0.5F, 1}}), 0x7f4081U);
   EXPECT_EQ(packed(VK_FORMAT_R8G8_SINT, {.int32 = {-300, 300}}), 0x7f80U);
   EXPECT_EQ(packed(VK_FORMAT_X8_D24_UNORM_PACK32, {{1}}), 0xffffffU);
   EXPECT_EQ(packed(VK_FORMAT_R8G8B8A8_SRGB, {{0.5F, 0.001F, 1, 0.5F}}), 0x80ff03bcU);
   EXPECT_EQ(packed(VK_FORMAT_R16G16B16A16_SFLOAT, {{-1, 1e5F, 0x1p-24F, 1 + 0x1p-11F}}),
             0x3c0000017c00bc00U);
   EXPECT_EQ(packed(VK_FORMAT_B10G11R11_UFLOAT_PACK32, {{1e9F, -1, INFINITY}}), 0xf80007bfU);
   EXPECT_EQ(packed(VK_FORMAT_E5B9G9R9_UFLOAT_PACK32, {{1, 0.5F, 0}}), 0x80010100U);
   EXPECT_EQ(packed(VK_FORMAT_R64_SFLOAT, {{1}}), 0x3ff0000000000000U);
}

TEST(formats, unpacked_values_survive_packing)
{
   for (const format_info &format : all_formats()) {
      if (format.is_compressed() || (format.has_depth() && format.has_stencil()))
         continue;
      std::vector<std::byte> bytes = random_bytes(2000 * format.bytes);
      std::vector<texel_value> first(2000);
      std::vector<texel_value> second(2000);
      unpack_texels(format, bytes.data(), first);
      pack_texels(format, first, bytes.data());
      unpack_texels(format, bytes.data(), second);
      for (size_t i = 0; i < 4 * first.size(); i++) {
         const bool stays_nan = !format.is_integer() && std::isnan(first[i / 4].float32[i % 4]) &&
                                std::isnan(second[i / 4].float32[i % 4]);
         ASSERT_TRUE(stays_nan || first[i / 4].uint32[i % 4] == second[i / 4].uint32[i % 4])
            << format.name << " " << i;
      }
   }
}

/// Mesa 22.3 decodes these 4096 random blocks of each format to the same texels, except that it
/// rounds BC1 to BC5 and linear ASTC more coarsely.
TEST(formats, blocks_decode_as_known)
{
   const std::pair<format_encoding, uint32_t> digests[] = {
      {format_encoding::bc1, 0xca6b60d8},        {format_encoding::bc1_alpha, 0x8671e28e},
      {format_encoding::bc2, 0xea399bd2},        {format_encoding::bc3, 0x7800dc52},
      {format_encoding::bc4, 0x63509f1b},        {format_encoding::bc5, 0x3963d985},
      {format_encoding::bc6h, 0xc905a585},       {format_encoding::bc7, 0xf4748e2e},
      {format_encoding::etc2, 0x3001fb1c},       {format_encoding::etc2_punch_through, 0x10d2a42c},
      {format_encoding::etc2_alpha, 0x4d2cb250}, {format_encoding::eac_r, 0xf7d1611f},
      {format_encoding::eac_rg, 0xd08ea31a},     {format_encoding::astc, 0x61810a7d},
   };
   for (const auto &[encoding, expected] : digests) {
      uint32_t digest = 0;
      for (const format_info &format : all_formats()) {
         if (format.encoding != encoding)
            continue;
         const std::vector<std::byte> blocks = random_bytes(4096 * format.bytes);
         std::vector<std::byte> texels(format.block_width * format.block_height *
                                       info_of(format.decoded).bytes);
         for (size_t at = 0; at < blocks.size(); at += format.bytes) {
            decode_block(format, &blocks[at], texels.data());
            for (const std::byte byte : texels)
               digest = digest * 31 + uint8_t(byte);
         }
      }
      EXPECT_EQ(digest, expected) << "encoding " << int(encoding);
   }
}

TEST(formats, encoded_ramps_are_close)
{
   constexpr VkExtent2D extent{30, 7};
   for (const format_info &format : all_formats()) {
      if (!can_encode(format))
         continue;
      const format_info &decoded = info_of(info_of(format.decoded).linear);
      const bool has_sign =
         format.is_signed_number() || format.format == VK_FORMAT_BC6H_SFLOAT_BLOCK;
      std::vector<texel_value> given(extent.width * extent.height);
      for (size_t i = 0; i < given.size(); i++) {
         const size_t diagonal = i % extent.width + i / extent.width;
         const float ramp = float(diagonal) / 50 + 0.25F;
         given[i] = {{ramp, has_sign ? -ramp : 1.2F - ramp, 0.5F, 1}};
      }
      std::vector<std::byte> texels(given.size() * decoded.bytes);
      pack_texels(decoded, given, texels.data());
      std::vector<std::byte> blocks(8 * 2 * format.bytes);
      encode_blocks(format, extent, texels.data(), extent.width * decoded.bytes, blocks.data(),
                    8 * format.bytes);
      std::ranges::fill(texels, std::byte());
      decode_blocks(format, extent, blocks.data(), 8 * format.bytes, texels.data(),
                    extent.width * decoded.bytes);
      for (size_t i = 0; i < given.size(); i++) {
         const texel_value found = unpack_texel(decoded, &texels[i * decoded.bytes]);
         for (unsigned channel = 0; channel < format.channels; channel++)
            ASSERT_NEAR(found.float32[channel], given[i].float32[channel], 0.04) << format.name;
      }
   }
}

} // namespace
} // namespace tepui
