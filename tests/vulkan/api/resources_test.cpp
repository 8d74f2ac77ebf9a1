// Memory, buffers and images, and both forms of the transfer commands.

#include "vulkan/harness.h"

#include <numeric>

namespace tepui::test {

namespace {

using resources = vulkan_test;
using words = std::vector<uint32_t>;

constexpr VkImageSubresourceLayers first_layer{VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};

TEST_F(resources, buffers_at_offsets_share_one_allocation)
{
   NEEDS("VK_KHR_bind_memory2", "VK_KHR_get_memory_requirements2", "VK_KHR_dedicated_allocation",
         "maintenance4", "VK_KHR_maintenance4");
   const auto info =
      typed<VkBufferCreateInfo>({.size = 10, .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT});
   const VkBuffer buffers[] = {create(vkCreateBuffer, vkDestroyBuffer, info),
                               create(vkCreateBuffer, vkDestroyBuffer, info)};
   auto dedicated = typed<VkMemoryDedicatedRequirements>({.requiresDedicatedAllocation = true});
   auto needs = typed<VkMemoryRequirements2>({.pNext = &dedicated});
   const auto of_buffer = typed<VkBufferMemoryRequirementsInfo2>({.buffer = buffers[0]});
   vkGetBufferMemoryRequirements2(device, &of_buffer, &needs);
   EXPECT_FALSE(dedicated.requiresDedicatedAllocation);
   auto foretold = typed<VkMemoryRequirements2>();
   const auto of_info = typed<VkDeviceBufferMemoryRequirements>({.pCreateInfo = &info});
   vkGetDeviceBufferMemoryRequirements(device, &of_info, &foretold);
   EXPECT_EQ(foretold.memoryRequirements.size, needs.memoryRequirements.size);

   const VkDeviceSize second = std::max<VkDeviceSize>(needs.memoryRequirements.alignment, 16);
   const buffer whole = make_buffer(2 * second);
   const VkBindBufferMemoryInfo binds[] = {
      typed<VkBindBufferMemoryInfo>({{}, nullptr, buffers[0], whole.memory, 0}),
      typed<VkBindBufferMemoryInfo>({{}, nullptr, buffers[1], whole.memory, second})};
   check(vkBindBufferMemory2(device, 2, binds));
   // The whole size is rounded down to words.
   vkCmdFillBuffer(commands, buffers[0], 0, VK_WHOLE_SIZE, 5);
   const uint32_t update = 9;
   vkCmdUpdateBuffer(commands, buffers[1], 4, 4, &update);

   words expected(whole.size / 4);
   expected[0] = expected[1] = 5;
   expected[second / 4 + 1] = 9;
   EXPECT_EQ(read<uint32_t>(whole), expected);
}

TEST_F(resources, a_linear_image_is_laid_out_as_reported)
{
   const auto info = typed<VkImageCreateInfo>({{},
                                               nullptr,
                                               0,
                                               VK_IMAGE_TYPE_2D,
                                               VK_FORMAT_R8G8B8A8_UNORM,
                                               {3, 2, 1},
                                               1,
                                               1,
                                               VK_SAMPLE_COUNT_1_BIT,
                                               VK_IMAGE_TILING_LINEAR,
                                               VK_IMAGE_USAGE_TRANSFER_DST_BIT});
   image linear{{.extent = info.extent},
                create(vkCreateImage, vkDestroyImage, info),
                nullptr,
                VK_IMAGE_ASPECT_COLOR_BIT};
   VkMemoryRequirements needs;
   vkGetImageMemoryRequirements(device, linear.handle, &needs);
   const buffer backing = make_buffer(needs.size);
   const auto bind = typed<VkBindImageMemoryInfo>({{}, nullptr, linear.handle, backing.memory});
   check(vkBindImageMemory2(device, 1, &bind));
   const auto to_general = typed<VkImageMemoryBarrier>({.newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                                        .image = linear.handle,
                                                        .subresourceRange = linear.range()});
   vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                        VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, nullptr, 0, nullptr, 1,
                        &to_general);
   write(linear, words{1, 2, 3, 4, 5, 6});

   const VkImageSubresource part{VK_IMAGE_ASPECT_COLOR_BIT};
   VkSubresourceLayout layout;
   vkGetImageSubresourceLayout(device, linear.handle, &part, &layout);
   const words stored = read<uint32_t>(backing);
   for (uint32_t i = 0; i < 6; i++)
      EXPECT_EQ(stored[(layout.offset + i / 3 * layout.rowPitch) / 4 + i % 3], i + 1);
}

TEST_F(resources, the_second_copy_commands_move_the_regions_given)
{
   NEEDS("VK_KHR_copy_commands2");
   require_graphics();
   constexpr VkImageLayout general = VK_IMAGE_LAYOUT_GENERAL;
   const buffer source = make_buffer(words{9, 9, 1, 2, 3, 4});
   const buffer staged = make_buffer(20);
   const image first = make_image({.extent = {2, 2, 1}});
   const image second = make_image({.extent = {3, 2, 1}});
   const image mirrored = make_image({.extent = {2, 2, 1}});
   const buffer results = make_buffer(20);

   const auto bytes = typed<VkBufferCopy2>({{}, nullptr, 8, 4, 16});
   const auto buffers =
      typed<VkCopyBufferInfo2>({{}, nullptr, source.handle, staged.handle, 1, &bytes});
   vkCmdCopyBuffer2(commands, &buffers);
   barrier();
   const auto texels =
      typed<VkBufferImageCopy2>({{}, nullptr, 4, 0, 0, first_layer, {}, {2, 2, 1}});
   const auto in = typed<VkCopyBufferToImageInfo2>(
      {{}, nullptr, staged.handle, first.handle, general, 1, &texels});
   vkCmdCopyBufferToImage2(commands, &in);
   barrier();
   const auto moved =
      typed<VkImageCopy2>({{}, nullptr, first_layer, {}, first_layer, {1, 0, 0}, {2, 2, 1}});
   const auto across = typed<VkCopyImageInfo2>(
      {{}, nullptr, first.handle, general, second.handle, general, 1, &moved});
   vkCmdCopyImage2(commands, &across);
   barrier();
   const auto flip = typed<VkImageBlit2>(
      {{}, nullptr, first_layer, {{3, 0, 0}, {1, 2, 1}}, first_layer, {{}, {2, 2, 1}}});
   const auto blit = typed<VkBlitImageInfo2>(
      {{}, nullptr, second.handle, general, mirrored.handle, general, 1, &flip});
   vkCmdBlitImage2(commands, &blit);
   barrier();
   const auto out = typed<VkCopyImageToBufferInfo2>(
      {{}, nullptr, mirrored.handle, general, results.handle, 1, &texels});
   vkCmdCopyImageToBuffer2(commands, &out);
   EXPECT_EQ(read<uint32_t>(results), (words{0, 2, 1, 4, 3}));

   const image samples = make_image({.extent = {2, 2, 1}, .samples = VK_SAMPLE_COUNT_4_BIT});
   const VkClearColorValue red{.float32 = {1, 0, 0, 0}};
   const VkImageSubresourceRange all{VK_IMAGE_ASPECT_COLOR_BIT, 0, VK_REMAINING_MIP_LEVELS, 0,
                                     VK_REMAINING_ARRAY_LAYERS};
   vkCmdClearColorImage(commands, samples.handle, general, &red, 1, &all);
   barrier();
   const auto corner =
      typed<VkImageResolve2>({{}, nullptr, first_layer, {}, first_layer, {1, 1, 0}, {1, 1, 1}});
   const auto resolve = typed<VkResolveImageInfo2>(
      {{}, nullptr, samples.handle, general, first.handle, general, 1, &corner});
   vkCmdResolveImage2(commands, &resolve);
   barrier();
   EXPECT_EQ(read(first), (words{1, 2, 3, 255}));
}

TEST_F(resources, slices_of_a_volume_are_viewed_as_2d)
{
   NEEDS("VK_KHR_maintenance1", "VK_EXT_image_2d_view_of_3d", "image2DViewOf3D",
         "sampler2DViewOf3D");
   const image volume = make_image({.format = VK_FORMAT_R32_UINT,
                                    .extent = {1, 1, 4},
                                    .type = VK_IMAGE_VIEW_TYPE_3D,
                                    .flags = VK_IMAGE_CREATE_2D_ARRAY_COMPATIBLE_BIT |
                                             VK_IMAGE_CREATE_2D_VIEW_COMPATIBLE_BIT_EXT});
   write(volume, words{10, 11, 12, 13});
   const auto slice = [&](uint32_t depth) {
      return make_view(volume, {.viewType = VK_IMAGE_VIEW_TYPE_2D,
                                .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, depth, 1}});
   };
   dispatch(make_compute(R"(
      layout(binding = 0) uniform usampler2D source;
      layout(binding = 1, r32ui) uniform uimage2D destination;
      void main() { imageStore(destination, ivec2(0), texelFetch(source, ivec2(0), 0) * 2); })",
                         {sampled(slice(1), make_sampler()), storage(slice(2))}));

   image last = volume;
   last.view = slice(3);
   begin_rendering({.colors = {&last}, .clear_color = {.uint32 = {7}}});
   end_rendering();
   EXPECT_EQ(read(volume), (words{10, 11, 22, 7}));
}

TEST_F(resources, a_view_may_have_a_usage_that_the_images_format_lacks)
{
   NEEDS("VK_KHR_maintenance2", "VK_KHR_image_format_list", "VK_KHR_format_feature_flags2");
   const VkFormat formats[] = {VK_FORMAT_E5B9G9R9_UFLOAT_PACK32, VK_FORMAT_R32_UINT};
   ASSERT_FALSE(host.format_properties(formats[0]).optimalTilingFeatures &
                VK_FORMAT_FEATURE_2_STORAGE_IMAGE_BIT);
   const auto list = typed<VkImageFormatListCreateInfo>({{}, nullptr, 2, formats});
   auto info = typed<VkPhysicalDeviceImageFormatInfo2>({{},
                                                        &list,
                                                        formats[0],
                                                        VK_IMAGE_TYPE_2D,
                                                        VK_IMAGE_TILING_OPTIMAL,
                                                        VK_IMAGE_USAGE_STORAGE_BIT,
                                                        VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT});
   auto limits = typed<VkImageFormatProperties2>();
   EXPECT_EQ(vkGetPhysicalDeviceImageFormatProperties2(host.physical_device, &info, &limits),
             VK_ERROR_FORMAT_NOT_SUPPORTED);
   EXPECT_EQ(limits.imageFormatProperties.maxExtent.width, 0U);
   info.flags |= VK_IMAGE_CREATE_EXTENDED_USAGE_BIT;
   ASSERT_EQ(vkGetPhysicalDeviceImageFormatProperties2(host.physical_device, &info, &limits),
             VK_SUCCESS);
   EXPECT_EQ(limits.imageFormatProperties.maxExtent.width,
             host.properties.limits.maxImageDimension2D);

   info.usage = VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
   if (host.is_tepui()) {
      EXPECT_EQ(vkGetPhysicalDeviceImageFormatProperties2(host.physical_device, &info, &limits),
                VK_ERROR_FORMAT_NOT_SUPPORTED);
   }
}

TEST_F(resources, stencil_has_a_usage_of_its_own)
{
   NEEDS("VK_EXT_separate_stencil_usage");
   auto stencil =
      typed<VkImageStencilUsageCreateInfo>({.stencilUsage = VK_IMAGE_USAGE_SAMPLED_BIT});
   const auto info = typed<VkPhysicalDeviceImageFormatInfo2>({{},
                                                              &stencil,
                                                              VK_FORMAT_D32_SFLOAT_S8_UINT,
                                                              VK_IMAGE_TYPE_2D,
                                                              VK_IMAGE_TILING_OPTIMAL,
                                                              VK_IMAGE_USAGE_TRANSFER_DST_BIT});
   auto limits = typed<VkImageFormatProperties2>();
   EXPECT_EQ(vkGetPhysicalDeviceImageFormatProperties2(host.physical_device, &info, &limits),
             VK_SUCCESS);
   stencil.stencilUsage = VK_IMAGE_USAGE_STORAGE_BIT;
   EXPECT_EQ(vkGetPhysicalDeviceImageFormatProperties2(host.physical_device, &info, &limits),
             VK_ERROR_FORMAT_NOT_SUPPORTED);
}

TEST_F(resources, texel_buffers_need_only_the_alignment_reported)
{
   NEEDS("texelBufferAlignment", "VK_EXT_texel_buffer_alignment");
   const auto alignment = host.properties_of<VkPhysicalDeviceTexelBufferAlignmentProperties>(
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TEXEL_BUFFER_ALIGNMENT_PROPERTIES);
   const uint32_t offset = alignment.storageTexelBufferOffsetSingleTexelAlignment
                              ? 4
                              : alignment.storageTexelBufferOffsetAlignmentBytes;
   const buffer texels = make_buffer(offset + 12);
   dispatch(make_compute(R"(
      layout(binding = 0, r32ui) uniform uimageBuffer texels;
      void main() { imageStore(texels, 1, uvec4(imageSize(texels))); })",
                         {storage(make_view(texels, VK_FORMAT_R32_UINT, offset))}));
   EXPECT_EQ(read<uint32_t>(texels)[offset / 4 + 1], 3U);
}

} // namespace

} // namespace tepui::test
