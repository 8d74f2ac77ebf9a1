#include "vulkan/images/fixture.h"

namespace tepui::test {
namespace {

constexpr VkExtent2D astc_blocks[] = {{4, 4},  {5, 4},   {5, 5},   {6, 5},  {6, 6},
                                      {8, 5},  {8, 6},   {8, 8},   {10, 5}, {10, 6},
                                      {10, 8}, {10, 10}, {12, 10}, {12, 12}};

/// For each format from BC1 on, the sum of the channels of its random blocks, with random signs, as
/// Mesa 22.3's OpenGL decodes them. The unit tests check the decoders bit for bit.
constexpr double decoded_sums[] = {
   -86.16, 6.84,    82.90,  91.73,  -17.51, 22.15,   20.93,  35.15,  9.07,   -1.03,  -35.15,
   24.94,  64.39,   27.81,  -11.96, 9.28,   -37.22,  24.64,  22.02,  3.39,   -1.70,  -15.58,
   2.18,   -59.15,  -31.51, 100.15, -42.75, -108.68, 14.05,  82.34,  -22.58, -57.24, -14.16,
   -18.72, -22.79,  163.73, -15.26, -42.00, 55.95,   26.02,  -86.02, 58.56,  47.37,  32.03,
   -4.65,  -115.79, 24.06,  -49.36, 378.53, 104.14,  -97.23, 128.51, -44.66, 114.39,
};

class compressed : public image_test {
protected:
   /// Eight by eight blocks are fetched whole, and then filtered and blitted.
   void check_format(VkFormat format)
   {
      SCOPED_TRACE(fmt::format("VkFormat {}", int(format)));
      const bool is_astc = format >= VK_FORMAT_ASTC_4x4_UNORM_BLOCK;
      const VkExtent2D block =
         astc_blocks[is_astc ? (format - VK_FORMAT_ASTC_4x4_UNORM_BLOCK) / 2 : 0];
      const int width = 8 * block.width;
      const int height = 8 * block.height;
      const image picture =
         make_image({.format = format, .extent = {uint32_t(width), uint32_t(height), 1}});
      std::mt19937 source(format);
      std::vector<uint32_t> words(64 * 4);
      std::ranges::generate(words, std::ref(source));
      // Few random blocks are valid ASTC, unless the mode asks for few weights.
      for (size_t i = 0; i < words.size() && is_astc; i += 4)
         words[i] = (words[i] & ~0x17ffU) | 0x53;
      write(picture, words);

      std::vector<lookup> lookups(width * height);
      reference_sampler sampler;
      sampler.info.magFilter = sampler.info.minFilter = VK_FILTER_LINEAR;
      const auto evaluated = [&](const char *expression) {
         return evaluate("layout(binding = 2) uniform sampler2D picture;\n#define WIDTH "
                         "textureSize(picture, 0).x",
                         expression, {sampled(picture.view, make_sampler(sampler))}, lookups);
      };
      const std::vector<dvec4> texels =
         evaluated("texelFetch(picture, ivec2(i % WIDTH, i / WIDTH), 0)");
      double sum = 0;
      for (const dvec4 &texel : texels) {
         for (const double channel : texel)
            sum += std::clamp(channel, -1.0, 1.0) * (source() % 2 ? 1 : -1);
      }
      EXPECT_NEAR(sum, decoded_sums[format - VK_FORMAT_BC1_RGB_UNORM_BLOCK], 0.5);

      const bool is_hdr =
         format == VK_FORMAT_BC6H_UFLOAT_BLOCK || format == VK_FORMAT_BC6H_SFLOAT_BLOCK;
      const reference_texture reference{.levels = {{{width, height, 1}, texels}}};
      lookups.resize(100);
      std::vector<dvec4> expected;
      for (lookup &at : lookups) {
         at.coordinate = {float(between(-1, 2)), float(between(-1, 2))};
         expected.push_back(reference.sample(sampler, at));
      }
      EXPECT_TRUE(are_near(evaluated("textureLod(picture, at.coordinate.xy, 0)"), expected,
                           is_hdr       ? 1
                           : is_tepui() ? 2e-4
                                        : 0.015));
      if (host.can_draw)
         check_blit(picture, reference.levels[0]);
   }

   void check_blit(const image &picture, const reference_level &level)
   {
      const texel_format &wide = texel_format_of(VK_FORMAT_R32G32B32A32_SFLOAT);
      const image target = make_image({.format = wide.format, .extent = {9, 10, 1}});
      const VkImageSubresourceLayers part{VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};
      const VkImageBlit region{part, {{14, 13, 0}, {23, 23, 1}}, part, {{}, {9, 10, 1}}};
      vkCmdBlitImage(commands, picture.handle, VK_IMAGE_LAYOUT_GENERAL, target.handle,
                     VK_IMAGE_LAYOUT_GENERAL, 1, &region, VK_FILTER_NEAREST);
      barrier();
      std::vector<dvec4> expected;
      for (int i = 0; i < 90; i++)
         expected.push_back(level.at(14 + i % 9, 13 + i / 9, 0));
      EXPECT_TRUE(are_near(wide.decode(read_bytes(target, wide)), expected, 4e-5));
   }

   void check_formats(VkFormat first, VkFormat last)
   {
      for (int format = first; format <= last; format++)
         check_format(VkFormat(format));
   }
};

TEST_F(compressed, bc_formats_are_decoded)
{
   NEEDS("textureCompressionBC");
   check_formats(VK_FORMAT_BC1_RGB_UNORM_BLOCK, VK_FORMAT_BC7_SRGB_BLOCK);
}

TEST_F(compressed, etc_formats_are_decoded)
{
   NEEDS("textureCompressionETC2");
   check_formats(VK_FORMAT_ETC2_R8G8B8_UNORM_BLOCK, VK_FORMAT_EAC_R11G11_SNORM_BLOCK);
}

TEST_F(compressed, astc_formats_are_decoded)
{
   NEEDS("textureCompressionASTC_LDR");
   check_formats(VK_FORMAT_ASTC_4x4_UNORM_BLOCK, VK_FORMAT_ASTC_12x12_SRGB_BLOCK);
}

TEST_F(compressed, blocks_are_copied_and_viewed_as_texels)
{
   NEEDS("textureCompressionBC");
   const texel_format &plain = texel_format_of(VK_FORMAT_R32G32_UINT);
   const test_texture source = make_texture(plain, {.extent = {3, 2, 1}});
   const image blocks = make_image({.format = VK_FORMAT_BC1_RGB_UNORM_BLOCK,
                                    .extent = {22, 12, 1},
                                    .levels = 2,
                                    .flags = VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT |
                                             VK_IMAGE_CREATE_BLOCK_TEXEL_VIEW_COMPATIBLE_BIT});
   write(blocks, source.bytes[0], {1});
   const image copied = make_image({.format = plain.format, .extent = {3, 2, 1}});
   const VkImageCopy region{{plain.aspect, 1, 0, 1}, {}, {plain.aspect, 0, 0, 1}, {}, {11, 6, 1}};
   vkCmdCopyImage(commands, blocks.handle, VK_IMAGE_LAYOUT_GENERAL, copied.handle,
                  VK_IMAGE_LAYOUT_GENERAL, 1, &region);
   barrier();
   EXPECT_EQ(read_bytes(copied, plain), source.bytes[0]);

   const VkImageView view = make_view(blocks, {.viewType = VK_IMAGE_VIEW_TYPE_2D,
                                               .format = plain.format,
                                               .subresourceRange = {plain.aspect, 1, 1, 0, 1}});
   EXPECT_EQ(evaluate("layout(binding = 2) uniform usampler2D picture;",
                      "texelFetch(picture, ivec2(i % textureSize(picture, 0).x, i / 3), 0)",
                      {sampled(view, make_sampler({}))}, std::vector<lookup>(6), "u"),
             source.reference.levels[0].texels);
}

} // namespace
} // namespace tepui::test
