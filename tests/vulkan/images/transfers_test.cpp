#include "vulkan/images/fixture.h"

#include <cmath>

namespace tepui::test {
namespace {

constexpr VkImageLayout general = VK_IMAGE_LAYOUT_GENERAL;
constexpr VkImageSubresourceLayers first_color{VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};

class transfers : public image_test {
protected:
   /// Of the widest format that a blit can turn the format into.
   static const texel_format &wide_format_for(const texel_format &format)
   {
      if (format.aspect != VK_IMAGE_ASPECT_COLOR_BIT)
         return format;
      return texel_format_of(format.number == "UINT"   ? VK_FORMAT_R32G32B32A32_UINT
                             : format.number == "SINT" ? VK_FORMAT_R32G32B32A32_SINT
                                                       : VK_FORMAT_R32G32B32A32_SFLOAT);
   }

   /// Blits the whole source to the whole of a new image, turning x round.
   void check_blit(const test_texture &source, const texel_format &format, VkExtent3D extent,
                   VkFilter filter)
   {
      require_graphics();
      const image target =
         make_image({.format = format.format, .extent = extent, .type = source.made.type});
      const auto [width, height, depth] = source.reference.levels[0].size;
      const VkImageSubresourceLayers part{format.aspect, 0, 0, 1};
      const VkImageBlit region{part,
                               {{width, 0, 0}, {0, height, depth}},
                               part,
                               {{}, {int(extent.width), int(extent.height), int(extent.depth)}}};
      vkCmdBlitImage(commands, source.made.handle, general, target.handle, general, 1, &region,
                     filter);
      barrier();

      constexpr VkSamplerAddressMode edge = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE;
      const reference_sampler sampler{
         {.magFilter = filter, .addressModeU = edge, .addressModeV = edge, .addressModeW = edge}};
      std::vector<dvec4> expected;
      for (uint32_t i = 0; i < extent.width * extent.height * extent.depth; i++) {
         const auto centre = [](uint32_t index, uint32_t size) {
            return (float(index % size) + 0.5F) / float(size);
         };
         expected.push_back(source.reference.sample(
            sampler, {{1 - centre(i, extent.width), centre(i / extent.width, extent.height),
                       centre(i / extent.width / extent.height, extent.depth)}}));
      }
      for (dvec4 &value : expected)
         value = format.clamp(value);
      const std::vector<dvec4> written = format.decode(read_bytes(target, format));
      const bool is_rough = !is_tepui();
      EXPECT_TRUE(format.bits(0) == 32 && !format.is_integer()
                     ? are_near(written, expected, is_rough ? 0.01 : 3e-5)
                     : are_rounded(format, written, expected,
                                   is_rough  ? 3
                                   : !filter ? 0.52
                                             : 1.5))
         << source.format->name() << " to " << format.name();
   }
};

TEST_F(transfers, every_format_is_copied_in_parts)
{
   for (const texel_format &format :
        formats_with(VK_FORMAT_FEATURE_2_TRANSFER_SRC_BIT | VK_FORMAT_FEATURE_2_TRANSFER_DST_BIT)) {
      const image_options options{
         .extent = {14, 10, 1}, .type = VK_IMAGE_VIEW_TYPE_2D_ARRAY, .levels = 2, .layers = 3};
      const test_texture source = make_texture(format, options);
      const test_texture target = make_texture(format, options);
      const VkImageCopy region{
         {format.aspect, 0, 0, 2}, {9, 5, 0}, {format.aspect, 1, 1, 2}, {2, 1, 0}, {4, 3, 1}};
      vkCmdCopyImage(commands, source.made.handle, general, target.made.handle, general, 1,
                     &region);
      barrier();

      // Out again, to a buffer with longer rows and taller layers.
      const size_t bytes = format.bytes();
      const buffer spaced = make_buffer((4 + 9 * 6 * 3) * bytes);
      const VkBufferImageCopy out{4 * bytes, 9, 6, {format.aspect, 1, 0, 3}, {1, 0, 0}, {6, 5, 1}};
      vkCmdCopyImageToBuffer(commands, target.made.handle, general, spaced.handle, 1, &out);
      barrier();
      std::vector<uint8_t> expected(spaced.size);
      for (size_t i = 0; i < 6 * 5 * 3; i++) {
         const size_t x = i % 6 + 1, y = i / 6 % 5, layer = i / 30;
         const bool is_copied = x >= 2 && x < 6 && y >= 1 && y < 4 && layer >= 1;
         const uint8_t *texel =
            is_copied ? &source.bytes[0][(((layer - 1) * 10 + y + 4) * 14 + x + 7) * bytes]
                      : &target.bytes[1][((layer * 5 + y) * 7 + x) * bytes];
         std::copy_n(texel, bytes, &expected[(4 + (layer * 6 + y) * 9 + x - 1) * bytes]);
      }
      EXPECT_TRUE(read<uint8_t>(spaced) == expected) << format.name();
   }
}

TEST_F(transfers, layers_are_copied_to_slices_and_back)
{
   const texel_format &format = texel_format_of(VK_FORMAT_R16G16_UINT);
   const image_options layered{.format = format.format,
                               .extent = {5, 4, 1},
                               .type = VK_IMAGE_VIEW_TYPE_2D_ARRAY,
                               .layers = 3};
   const test_texture source = make_texture(format, layered);
   const image volume = make_image(
      {.format = VK_FORMAT_R32_SFLOAT, .extent = {5, 4, 4}, .type = VK_IMAGE_VIEW_TYPE_3D});
   const image target = make_image(layered);
   const VkImageSubresourceLayers all{format.aspect, 0, 0, 3};
   const VkImageCopy there{all, {}, first_color, {0, 0, 1}, {5, 4, 3}};
   vkCmdCopyImage(commands, source.made.handle, general, volume.handle, general, 1, &there);
   barrier();
   const VkImageCopy back{first_color, {0, 0, 1}, all, {}, {5, 4, 3}};
   vkCmdCopyImage(commands, volume.handle, general, target.handle, general, 1, &back);
   barrier();
   EXPECT_EQ(read_bytes(target, format), source.bytes[0]);
}

TEST_F(transfers, large_ones_are_whole)
{
   std::vector<uint32_t> words(700 * 500);
   std::ranges::generate(words, std::ref(random));
   const image picture = make_image({.extent = {700, 500, 1}});
   const buffer source = make_buffer(words);
   const buffer middle = make_buffer(source.size);
   const VkBufferCopy whole{0, 0, source.size};
   vkCmdCopyBuffer(commands, source.handle, middle.handle, 1, &whole);
   barrier();
   vkCmdFillBuffer(commands, middle.handle, 4 * 1001, 4 * 200001, 0x12345678);
   barrier();
   copy(middle, picture);
   std::fill_n(&words[1001], 200001, 0x12345678);
   EXPECT_TRUE(read(picture) == words);
}

TEST_F(transfers, every_format_is_cleared)
{
   for (const texel_format &format : formats_with(VK_FORMAT_FEATURE_2_TRANSFER_DST_BIT)) {
      const test_texture texture = make_texture(
         format,
         {.extent = {70, 4, 1}, .type = VK_IMAGE_VIEW_TYPE_2D_ARRAY, .levels = 2, .layers = 2});
      dvec4 value{between(0, 1), between(-1, 0), between(1, 2), between(0, 1)};
      if (format.is_integer())
         value = format.decode(format.random_texels(random, 1).data());
      VkClearColorValue color;
      std::ranges::copy(to_words(value, format.prefix()), color.uint32);
      const VkClearDepthStencilValue depth{format.is_integer() ? 0 : color.float32[0],
                                           color.uint32[0]};
      const VkImageSubresourceRange range{format.aspect, 1, 1, 1, VK_REMAINING_ARRAY_LAYERS};
      if (format.aspect == VK_IMAGE_ASPECT_COLOR_BIT)
         vkCmdClearColorImage(commands, texture.made.handle, general, &color, 1, &range);
      else
         vkCmdClearDepthStencilImage(commands, texture.made.handle, general, &depth, 1, &range);
      barrier();
      std::vector<dvec4> expected = texture.reference.levels[1].texels;
      std::fill(expected.begin() + 70, expected.end(), value);
      EXPECT_TRUE(are_rounded(format, format.decode(read_bytes(texture.made, format, 1)), expected,
                              is_tepui() ? 0.52 : 1))
         << format.name();
   }
}

TEST_F(transfers, every_format_is_a_source_of_blits)
{
   for (const texel_format &format : formats_with(VK_FORMAT_FEATURE_2_BLIT_SRC_BIT)) {
      const texel_format &wide = wide_format_for(format);
      if (!supports(wide.format, VK_FORMAT_FEATURE_2_BLIT_DST_BIT))
         continue;
      const test_texture source = make_texture(format, {.extent = {7, 5, 1}});
      check_blit(source, wide, {9, 3, 1}, VK_FILTER_NEAREST);
      if (format.aspect == VK_IMAGE_ASPECT_COLOR_BIT && can_filter(format))
         check_blit(source, wide, {4, 8, 1}, VK_FILTER_LINEAR);
   }
}

TEST_F(transfers, every_format_is_a_destination_of_blits)
{
   for (const texel_format &format : formats_with(VK_FORMAT_FEATURE_2_BLIT_DST_BIT))
      check_blit(make_texture(wide_format_for(format), {.extent = {7, 5, 1}}), format, {7, 5, 1},
                 VK_FILTER_NEAREST);
}

TEST_F(transfers, blits_scale_within_a_format)
{
   for (const VkFormat number :
        {VK_FORMAT_R8G8B8A8_UNORM, VK_FORMAT_R8G8B8A8_SRGB, VK_FORMAT_R8G8_UNORM}) {
      const texel_format &format = texel_format_of(number);
      const test_texture flat = make_texture(format, {.extent = {14, 10, 1}});
      check_blit(flat, format, {7, 5, 1}, VK_FILTER_LINEAR);
      check_blit(flat, format, {19, 13, 1}, VK_FILTER_LINEAR);
      check_blit(flat, format, {6, 22, 1}, VK_FILTER_NEAREST);
      check_blit(make_texture(format, {.extent = {6, 4, 4}, .type = VK_IMAGE_VIEW_TYPE_3D}), format,
                 {3, 5, 2}, VK_FILTER_LINEAR);
   }
}

TEST_F(transfers, resolves_average_the_samples)
{
   NEEDS("shaderStorageImageMultisample");
   for (const VkFormat number :
        {VK_FORMAT_R8G8B8A8_UNORM, VK_FORMAT_R8_UNORM, VK_FORMAT_R16G16B16A16_SFLOAT}) {
      const texel_format &format = texel_format_of(number);
      const test_texture samples = make_texture(
         format, {.extent = {11, 3, 1}, .type = VK_IMAGE_VIEW_TYPE_2D_ARRAY, .layers = 4});
      const image source =
         make_image({.format = number, .extent = {11, 3, 1}, .samples = VK_SAMPLE_COUNT_4_BIT});
      run(R"(layout(local_size_x = 11, local_size_y = 3, local_size_z = 4) in;
             layout(binding = 0) uniform sampler2DArray samples;
             layout(binding = 1) writeonly uniform image2DMS picture;
             void main()
             {
                const ivec3 at = ivec3(gl_LocalInvocationID);
                imageStore(picture, at.xy, at.z, texelFetch(samples, at, 0));
             })",
          {sampled(samples.view, make_sampler({})), storage(source.view)});
      const image target = make_image({.format = number, .extent = {9, 2, 1}});
      const VkImageResolve region{first_color, {2, 1, 0}, first_color, {}, target.extent};
      vkCmdResolveImage(commands, source.handle, general, target.handle, general, 1, &region);
      barrier();
      std::vector<dvec4> expected(18);
      for (int i = 0; i < 18 * 16; i++)
         expected[i / 16][i % 4] +=
            samples.reference.levels[0].at(i / 16 % 9 + 2, i / 16 / 9 + 1, 0, i / 4 % 4)[i % 4] / 4;
      EXPECT_TRUE(are_rounded(format, format.decode(read_bytes(target, format)), expected,
                              is_tepui() ? 0.52 : 1))
         << format.name();
   }
}

} // namespace
} // namespace tepui::test
