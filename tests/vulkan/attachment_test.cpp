// What becomes of a fragment after its shader: tests, blending, formats, clears and resolves.

#include "vulkan/canvas.h"

#include <fmt/format.h>

#include <bit>
#include <cmath>

namespace tepui::test {
namespace {

template <typename Number>
bool compares(VkCompareOp operation, Number reference, Number stored)
{
   return operation & (reference < stored ? 1 : reference == stored ? 2 : 4);
}

uint8_t changed(VkStencilOp operation, int stored, int reference)
{
   const int results[] = {
      stored,  0,          reference, std::min(stored + 1, 255), std::max(stored - 1, 0),
      ~stored, stored + 1, stored - 1};
   return uint8_t(results[operation]);
}

struct blend_inputs {
   vec4 source;
   vec4 second;
   vec4 stored;
   vec4 constant;

   float factor(VkBlendFactor which, int channel) const
   {
      const int i = channel;
      const float factors[] = {0,
                               1,
                               source[i],
                               1 - source[i],
                               stored[i],
                               1 - stored[i],
                               source[3],
                               1 - source[3],
                               stored[3],
                               1 - stored[3],
                               constant[i],
                               1 - constant[i],
                               constant[3],
                               1 - constant[3],
                               i == 3 ? 1 : std::min(source[3], 1 - stored[3]),
                               second[i],
                               1 - second[i],
                               second[3],
                               1 - second[3]};
      return factors[which];
   }

   vec4 blend(const VkPipelineColorBlendAttachmentState &state) const
   {
      vec4 result;
      for (int i = 0; i < 4; i++) {
         const float s =
            source[i] * factor(i < 3 ? state.srcColorBlendFactor : state.srcAlphaBlendFactor, i);
         const float d =
            stored[i] * factor(i < 3 ? state.dstColorBlendFactor : state.dstAlphaBlendFactor, i);
         const float results[] = {s + d, s - d, d - s, std::min(source[i], stored[i]),
                                  std::max(source[i], stored[i])};
         result[i] = state.colorWriteMask >> i & 1
                        ? results[i < 3 ? state.colorBlendOp : state.alphaBlendOp]
                        : stored[i];
      }
      return result;
   }
};

class attachments : public canvas {
protected:
   bool can(VkFormat format, VkFormatFeatureFlags2 features) const
   {
      return (host.format_properties(format).optimalTilingFeatures & features) == features;
   }

   std::vector<VkFormat> depth_formats() const
   {
      std::vector<VkFormat> formats;
      for (int format = VK_FORMAT_D16_UNORM; format <= VK_FORMAT_D32_SFLOAT_S8_UINT; format++) {
         if (can(VkFormat(format), VK_FORMAT_FEATURE_2_DEPTH_STENCIL_ATTACHMENT_BIT))
            formats.push_back(VkFormat(format));
      }
      return formats;
   }

   static graphics_options testing_in(VkFormat format, const char *code = "color = value;")
   {
      graphics_options options = shading(code);
      options.depth_stencil_format = format;
      options.depth_stencil = {.depthTestEnable = true,
                               .depthWriteEnable = true,
                               .depthCompareOp = VK_COMPARE_OP_ALWAYS,
                               .maxDepthBounds = 1};
      return options;
   }

   /// The second has to be tested after its shader.
   static constexpr std::array early_and_late{"color = value;",
                                              "color = value; if (value.w < 0.0) discard;"};

   void clear(VkImageAspectFlags aspects, VkClearValue value, VkRect2D area)
   {
      const VkClearAttachment attachment{aspects, 0, value};
      const VkClearRect rectangle{area, 0, 1};
      vkCmdClearAttachments(commands, 1, &attachment, 1, &rectangle);
   }
};

TEST_F(attachments, depth_compares_and_writes_in_every_format)
{
   const image target = make_target();
   for (const VkFormat format : depth_formats()) {
      if (format == VK_FORMAT_S8_UINT)
         continue;
      const image depth = make_target(format);
      for (const char *code : early_and_late) {
         graphics_options options = testing_in(format, code);
         options.blends = {adding};
         options.dynamic = {VK_DYNAMIC_STATE_DEPTH_COMPARE_OP, VK_DYNAMIC_STATE_DEPTH_WRITE_ENABLE};
         const pipeline bound = make_graphics(options);
         // A row of 12 for each comparison, and a column of 50 for each depth. The top half writes.
         const float depths[] = {0.25F, 0.375F, 0.75F};
         begin({.colors = {&target}, .depth_stencil = &depth, .clear_depth_stencil = {0.375F}});
         for (int row = 0; row < 16; row++) {
            vkCmdSetDepthCompareOp(commands, VkCompareOp(row / 2));
            vkCmdSetDepthWriteEnable(commands, row % 2 == 0);
            const auto top = float(6 * row);
            add(bound, join({box(0, top, 50, top + 6, {1}, depths[0]),
                             box(50, top, 100, top + 6, {1}, depths[1]),
                             box(100, top, 150, top + 6, {1}, depths[2])}));
         }
         end_rendering();
         // What was written must survive in memory.
         begin({.colors = {&target}, .depth_stencil = &depth, .clears = false});
         vkCmdSetDepthCompareOp(commands, VK_COMPARE_OP_EQUAL);
         for (int column = 0; column < 3; column++)
            add(bound,
                box(float(50 * column), 0, float(50 * column + 50), 96, {0, 1}, depths[column]));
         end_rendering();
         EXPECT_TRUE(matches(
            read<vec4>(target),
            [&](int x, int y) {
               const bool passes = y < 96 && compares(VkCompareOp(y / 12), depths[x / 50], 0.375F);
               return vec4{float(passes), float(y < 96 && (x / 50 == 1 || (passes && y % 12 < 6)))};
            },
            1e-5F))
            << format << code;
      }
   }
}

TEST_F(attachments, a_drawn_depth_equals_the_same_one_cleared)
{
   if (!host.is_tepui())
      GTEST_SKIP() << "the specification lets either round the other way";
   const image target = make_target();
   for (const VkFormat format : {VK_FORMAT_D16_UNORM, VK_FORMAT_X8_D24_UNORM_PACK32}) {
      if (!can(format, VK_FORMAT_FEATURE_2_DEPTH_STENCIL_ATTACHMENT_BIT))
         continue;
      const image depth = make_target(format);
      graphics_options options = testing_in(format);
      options.depth_stencil.depthCompareOp = VK_COMPARE_OP_EQUAL;
      begin({.colors = {&target}, .depth_stencil = &depth});
      vertices shapes;
      for (int x = 0; x < width; x++) {
         const float z = float(x) / (width - 1);
         clear(VK_IMAGE_ASPECT_DEPTH_BIT, {.depthStencil = {z}}, {{x, 0}, {1, height}});
         shapes = join({shapes, box(float(x), 0, float(x + 1), height, all(1), z)});
      }
      add(make_graphics(options), shapes);
      end_rendering();
      EXPECT_TRUE(matches(read<vec4>(target), [](int, int) { return all(1); }, 1e-5F)) << format;
   }
}

TEST_F(attachments, depth_bounds_look_at_what_is_stored)
{
   NEEDS("depthBounds");
   for (const VkFormat format : {VK_FORMAT_D16_UNORM, VK_FORMAT_D32_SFLOAT}) {
      const image target = make_target();
      const image depth = make_target(format);
      graphics_options bounded = testing_in(format, "color = vec4(1);");
      bounded.depth_stencil = {
         .depthBoundsTestEnable = true, .minDepthBounds = 0.125F, .maxDepthBounds = 0.5F};
      begin({.colors = {&target}, .depth_stencil = &depth});
      add(make_graphics(testing_in(format, "color = vec4(0);")), ramp());
      add(make_graphics(bounded), everywhere(all(1), 0.9F));
      end_rendering();
      EXPECT_TRUE(matches(read<vec4>(target), [](int x, int) { return all(x >= 32 && x < 128); }));
   }
}

TEST_F(attachments, depth_bias_has_a_constant_a_slope_and_a_clamp)
{
   NEEDS("depthBiasClamp");
   const image target = make_target();
   const image depth = make_target(VK_FORMAT_D32_SFLOAT);
   graphics_options options = testing_in(depth.format);
   options.raster.depthBiasEnable = true;
   options.dynamic = {VK_DYNAMIC_STATE_DEPTH_BIAS};
   const pipeline bound = make_graphics(options);
   // The greatest depth has an exponent of -1, so the unit is 2^-24.
   const vertices shapes{at(0, 0, {}, 0.25F), at(span, 0, {}, 0.75F), at(0, span, {}, 0.25F)};
   for (const auto &[constant, clamp, slope, bias] :
        std::vector<vec4>{{0x1p20F, 0, 0, 0.0625F},
                          {0, 0, -8, -1.0F / 64},
                          {0x1p20F, 0.01F, 8, 0.01F},
                          {-0x1p20F, -0.02F, 0, -0.02F}}) {
      begin({.colors = {&target}, .depth_stencil = &depth});
      vkCmdSetDepthBias(commands, constant, clamp, slope);
      add(bound, shapes);
      end_rendering();
      EXPECT_NEAR(read<float>(depth)[50 * width + 100], 0.25F + 100.5F / 512 + bias, 1e-5);
   }
}

TEST_F(attachments, stencil_follows_each_face_through_random_states)
{
   for (const VkFormat format : depth_formats()) {
      if (!(aspects_of(format) & VK_IMAGE_ASPECT_STENCIL_BIT))
         continue;
      const bool has_depth = format != VK_FORMAT_S8_UINT;
      std::vector<pipeline> pipelines;
      for (const char *code : early_and_late) {
         graphics_options options = testing_in(format, code);
         options.depth_stencil = {.depthTestEnable = has_depth,
                                  .depthCompareOp = VK_COMPARE_OP_LESS,
                                  .stencilTestEnable = true};
         options.blends = {adding};
         options.dynamic = {VK_DYNAMIC_STATE_STENCIL_OP, VK_DYNAMIC_STATE_STENCIL_REFERENCE,
                            VK_DYNAMIC_STATE_STENCIL_COMPARE_MASK,
                            VK_DYNAMIC_STATE_STENCIL_WRITE_MASK};
         pipelines.push_back(make_graphics(options));
      }
      const image target = make_target();
      const image stencil = make_target(format);
      std::vector<uint8_t> values(width * height, 254);
      picture passed(width * height);
      begin({.colors = {&target}, .depth_stencil = &stencil, .clear_depth_stencil = {0.5F, 254}});
      for (int round = 0; round < 100; round++) {
         const auto pick = [&](int count) { return uint32_t(random(0, float(count), 1)); };
         vertices shapes;
         for (const VkStencilFaceFlags face :
              {VK_STENCIL_FACE_FRONT_BIT, VK_STENCIL_FACE_BACK_BIT}) {
            const VkStencilOpState state{VkStencilOp(pick(8)),
                                         VkStencilOp(pick(8)),
                                         VkStencilOp(pick(8)),
                                         VkCompareOp(pick(8)),
                                         pick(3) ? 255 : pick(256),
                                         pick(2) ? 255 : pick(256),
                                         pick(256)};
            vkCmdSetStencilOp(commands, face, state.failOp, state.passOp, state.depthFailOp,
                              state.compareOp);
            vkCmdSetStencilCompareMask(commands, face, state.compareMask);
            vkCmdSetStencilWriteMask(commands, face, state.writeMask);
            vkCmdSetStencilReference(commands, face, state.reference);
            const int left = int(pick(110));
            const int top = int(pick(70));
            const bool is_near = pick(2) || !has_depth;
            vertices part = box(float(left), float(top), float(left + 40), float(top + 30), {1},
                                is_near ? 0.25F : 0.75F);
            if (face == VK_STENCIL_FACE_FRONT_BIT)
               std::ranges::reverse(part);
            shapes = join({shapes, part});
            for (int i = 0; i < 40 * 30; i++) {
               const int index = (top + i / 40) * width + left + i % 40;
               const uint8_t old = values[index];
               const bool passes = compares(state.compareOp, state.reference & state.compareMask,
                                            old & state.compareMask);
               const VkStencilOp operation = !passes   ? state.failOp
                                             : is_near ? state.passOp
                                                       : state.depthFailOp;
               values[index] = (changed(operation, old, int(state.reference)) & state.writeMask) |
                               (old & ~state.writeMask);
               passed[index][0] += passes && is_near;
            }
         }
         add(pipelines[round % 2], shapes);
      }
      end_rendering();
      EXPECT_TRUE(read<uint8_t>(stencil, {.aspect = VK_IMAGE_ASPECT_STENCIL_BIT}) == values)
         << format;
      EXPECT_TRUE(
         matches(read<vec4>(target), [&](int x, int y) { return passed[y * width + x]; }, 1e-3F));
   }
}

TEST_F(attachments, blending_has_every_factor_and_operation)
{
   NEEDS("dualSrcBlend");
   constexpr int factors = VK_BLEND_FACTOR_ONE_MINUS_SRC1_ALPHA + 1;
   for (const VkFormat format : {floats, VK_FORMAT_B8G8R8A8_UNORM}) {
      const blend_inputs given{{0.8F, 0.4F, 0.2F, 0.6F},
                               {0.1F, 0.9F, 0.3F, 0.7F},
                               {0.2F, 0.6F, 1, 0.8F},
                               {0.5F, 0.15F, 0.25F, 0.35F}};
      graphics_options options = shading("color = value; second = vec4(0.1, 0.9, 0.3, 0.7);",
                                         "layout(location = 0, index = 1) out vec4 second;");
      options.colors = {format};
      std::ranges::copy(given.constant, options.blend.blendConstants);
      const image target = make_target(format);
      begin({.colors = {&target}, .clear_color = std::bit_cast<VkClearColorValue>(given.stored)});
      std::vector<vec4> expected;
      for (int i = 0; i < factors + 2; i++) {
         const auto factor = [&](int step) { return VkBlendFactor((i + step) % factors); };
         const auto operation = [&](int step) {
            return VkBlendOp(i < factors ? (i + step) % 3 : 3 + (i + step) % 2);
         };
         options.blends = {
            {true, factor(0), factor(7), operation(0), factor(3), factor(12), operation(1), 0xf}};
         add(make_graphics(options), box(float(7 * i), 0, float(7 * i + 7), height, given.source));
         expected.push_back(given.blend(options.blends[0]));
         for (float &channel : expected.back())
            channel = format == floats ? channel : std::clamp(channel, 0.0F, 1.0F);
      }
      end_rendering();
      EXPECT_TRUE(matches(
         read_samples(target),
         [&](int x, int) { return x / 7 < factors + 2 ? expected[x / 7] : given.stored; },
         format == floats ? 1e-5F : 0.008F))
         << format;
   }
}

TEST_F(attachments, each_of_eight_has_its_own_blend_and_mask)
{
   NEEDS("independentBlend");
   graphics_options options = shading("for (int i = 0; i < 8; i++) color[i] = value + float(i);",
                                      "layout(location = 0) out vec4 color[8];");
   std::vector<image> targets;
   rendering_options scope{.clear_color = {{0.5F, 0.25F, 2, 3}}};
   targets.reserve(8);
   options.colors.assign(8, floats);
   for (uint32_t i = 0; i < 8; i++) {
      scope.colors.push_back(&targets.emplace_back(make_target()));
      options.blends.push_back({true, VkBlendFactor(i + 1), VkBlendFactor(8 - i), VK_BLEND_OP_ADD,
                                VK_BLEND_FACTOR_ONE, VK_BLEND_FACTOR_ONE, VkBlendOp(i % 5),
                                15 - 2 * i - i % 2});
   }
   begin(scope);
   add(make_graphics(options), everywhere(all(1)));
   end_rendering();
   for (uint32_t i = 0; i < 8; i++) {
      const vec4 expected =
         blend_inputs{all(float(i + 1)), {}, {0.5F, 0.25F, 2, 3}}.blend(options.blends[i]);
      EXPECT_TRUE(matches(read<vec4>(targets[i]), [&](int, int) { return expected; }, 1e-4F)) << i;
   }
}

TEST_F(attachments, logic_operations_combine_bits)
{
   NEEDS("logicOp");
   constexpr uint32_t s = 0x0c33aa5c;
   constexpr uint32_t d = 0x0a0ff03a;
   const uint32_t results[] = {0,        s & d,    s & ~d, s,      ~s & d, d,      s ^ d,    s | d,
                               ~(s | d), ~(s ^ d), ~d,     s | ~d, ~s,     ~s | d, ~(s & d), ~0U};
   const image target = make_target(VK_FORMAT_R8G8B8A8_UNORM);
   write(target, std::vector<uint32_t>(width * height, d));
   graphics_options options = shading("color = unpackUnorm4x8(0x0c33aa5cu);");
   options.colors = {target.format};
   begin({.colors = {&target}, .clears = false});
   for (int i = 0; i < 16; i++) {
      options.blend = {.logicOpEnable = true, .logicOp = VkLogicOp(i)};
      add(make_graphics(options), box(float(i), 0, float(i + 1), 1));
   }
   end_rendering();
   const std::vector<uint32_t> pixels = read(target);
   for (int i = 0; i < 16; i++)
      EXPECT_EQ(pixels[i], results[i]) << i;
}

TEST_F(attachments, clears_keep_to_their_rectangles_and_their_turn)
{
   const image target = make_target();
   write(target, picture(width * height, all(9)));
   begin({.colors = {&target}, .clear_color = {{1, 1, 1, 1}}, .adjust = [](VkRenderingInfo &info) {
             info.renderArea = {{3, 5}, {140, 90}};
          }});
   const VkRect2D area{{3, 5}, {140, 90}};
   vkCmdSetScissorWithCount(commands, 1, &area);
   const pipeline bound = make_graphics(shading());
   add(bound, box(0, 0, 80, 70, all(2)));
   clear(VK_IMAGE_ASPECT_COLOR_BIT, {{{3, 3, 3, 3}}}, {{51, 5}, {92, 66}});
   add(bound, box(70, 60, 100, 80, all(4)));
   end_rendering();
   EXPECT_TRUE(matches(
      read<vec4>(target),
      [](int x, int y) {
         return all(!is_within(x, y, 3, 5, 143, 95)    ? 9
                    : is_within(x, y, 70, 60, 100, 80) ? 4
                    : x >= 51 && y < 71                ? 3
                    : x < 80 && y < 70                 ? 2
                                                       : 1);
      },
      1e-5F));
}

TEST_F(attachments, depth_and_stencil_resolve_in_every_mode)
{
   NEEDS("VK_KHR_depth_stencil_resolve");
   const auto supported = host.properties_of<VkPhysicalDeviceDepthStencilResolveProperties>(
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DEPTH_STENCIL_RESOLVE_PROPERTIES);
   for (const VkFormat format : {VK_FORMAT_D24_UNORM_S8_UINT, VK_FORMAT_D32_SFLOAT_S8_UINT}) {
      if (!host.format_properties(format).optimalTilingFeatures)
         continue;
      const image source = make_target(format, 4);
      const image resolved = make_target(format);
      graphics_options options = testing_in(format, "gl_SampleMask[0] = int(value.x + 0.5);");
      options.colors = {};
      options.multisample.rasterizationSamples = VK_SAMPLE_COUNT_4_BIT;
      options.depth_stencil.stencilTestEnable = true;
      options.depth_stencil.back = {.passOp = VK_STENCIL_OP_INCREMENT_AND_WRAP,
                                    .compareOp = VK_COMPARE_OP_ALWAYS,
                                    .writeMask = 255};
      const pipeline bound = make_graphics(options);
      // The samples are at 0.5, 0.25, 1 and 0.25, with stencils of 6, 7, 5 and 7.
      for (const auto &[mode, depth, stencil] :
           {std::tuple(VK_RESOLVE_MODE_SAMPLE_ZERO_BIT, 0.5F, 6),
            {VK_RESOLVE_MODE_MIN_BIT, 0.25F, 5},
            {VK_RESOLVE_MODE_MAX_BIT, 1.0F, 7},
            {VK_RESOLVE_MODE_AVERAGE_BIT, 0.5F, 6}}) {
         const bool is_average = mode == VK_RESOLVE_MODE_AVERAGE_BIT;
         if (!(supported.supportedDepthResolveModes & mode) ||
             (is_average && !supported.independentResolve) ||
             !(is_average || supported.supportedStencilResolveModes & mode))
            continue;
         std::array<VkRenderingAttachmentInfo, 2> aspects;
         begin({.depth_stencil = &source,
                .clear_depth_stencil = {1, 5},
                .adjust = [&](VkRenderingInfo &info) {
                   aspects.fill(*info.pDepthAttachment);
                   aspects[0].resolveImageView = aspects[1].resolveImageView = resolved.view;
                   aspects[0].resolveMode = mode;
                   aspects[1].resolveMode = is_average ? VK_RESOLVE_MODE_SAMPLE_ZERO_BIT : mode;
                   info.pDepthAttachment = &aspects[0];
                   info.pStencilAttachment = &aspects[1];
                }});
         add(bound, join({everywhere(all(0b1011), 0.5F), everywhere(all(0b1010), 0.25F)}));
         end_rendering();
         EXPECT_NEAR(read_samples(resolved).back()[0], depth, 1e-6) << format << " " << mode;
         EXPECT_EQ(read<uint8_t>(resolved, {.aspect = VK_IMAGE_ASPECT_STENCIL_BIT}).back(),
                   stencil);
      }
   }
}

TEST_F(attachments, samples_have_depths_of_their_own)
{
   NEEDS("occlusionQueryPrecise");
   for (const char *code : early_and_late) {
      const image target = make_target(floats, 4);
      const image depth = make_target(VK_FORMAT_D32_SFLOAT, 4);
      graphics_options options = testing_in(depth.format, code);
      options.multisample.rasterizationSamples = VK_SAMPLE_COUNT_4_BIT;
      options.depth_stencil.depthCompareOp = VK_COMPARE_OP_LESS;
      VkQueryPool passed = count_samples(
         {.colors = {&target}, .depth_stencil = &depth, .clear_depth_stencil = {100.5F / span}},
         [&] { add(make_graphics(options), ramp()); });
      EXPECT_EQ(result_of(passed), 402U * height);
      picture depths = read_samples(depth);
      for (vec4 &sample : depths)
         sample = all(sample[0]);
      EXPECT_TRUE(matches(
         depths,
         [](int x, int y) {
            return all(float(std::min(x + sample_positions[y / height][0], 100.5)) / span);
         },
         1e-6F));
   }
}

/// Blits are the reference for how a format rounds.
class attachment_formats : public attachments {
protected:
   static constexpr VkExtent3D extent{70, 7, 1};
   static constexpr size_t pixel_count = size_t(extent.width) * extent.height;

   std::vector<VkFormat> color_formats() const
   {
      std::vector<VkFormat> formats{VK_FORMAT_A4R4G4B4_UNORM_PACK16,
                                    VK_FORMAT_A4B4G4R4_UNORM_PACK16};
      for (int format = 1; format < VK_FORMAT_D16_UNORM; format++)
         formats.push_back(VkFormat(format));
      std::erase_if(formats, [&](VkFormat format) {
         return !can(format, VK_FORMAT_FEATURE_2_COLOR_ATTACHMENT_BIT |
                                VK_FORMAT_FEATURE_2_BLIT_SRC_BIT |
                                VK_FORMAT_FEATURE_2_BLIT_DST_BIT);
      });
      return formats;
   }

   /// The format of 32-bit channels that holds its values. VkFormat lists the kinds in one order.
   static VkFormat wide_format(VkFormat format)
   {
      const auto kind_within = [&](VkFormat first, VkFormat last, int period, int unsigned_place) {
         return format >= first && format <= last ? (format - first) % period - unsigned_place : -1;
      };
      const int kind = std::max(
         {kind_within(VK_FORMAT_R8_UNORM, VK_FORMAT_A8B8G8R8_SRGB_PACK32, 7, 4),
          kind_within(VK_FORMAT_A2R10G10B10_UNORM_PACK32, VK_FORMAT_A2B10G10R10_SINT_PACK32, 6, 4),
          kind_within(VK_FORMAT_R16_UNORM, VK_FORMAT_R16G16B16A16_SFLOAT, 7, 4),
          kind_within(VK_FORMAT_R32_UINT, floats, 3, 0)});
      return kind == 0   ? VK_FORMAT_R32G32B32A32_UINT
             : kind == 1 ? VK_FORMAT_R32G32B32A32_SINT
                         : floats;
   }

   image converted(const image &source, VkFormat format)
   {
      const image result = make_image({.format = format, .extent = extent});
      const VkImageSubresourceLayers layer{VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};
      const VkOffset3D end{extent.width, extent.height, 1};
      const VkImageBlit whole{layer, {{}, end}, layer, {{}, end}};
      vkCmdBlitImage(commands, source.handle, VK_IMAGE_LAYOUT_GENERAL, result.handle,
                     VK_IMAGE_LAYOUT_GENERAL, 1, &whole, VK_FILTER_NEAREST);
      barrier();
      return result;
   }

   image holding(const picture &values, VkFormat format)
   {
      const image wide = make_image({.format = wide_format(format), .extent = extent});
      write(wide, values);
      return converted(wide, format);
   }

   picture values_of(const image &source)
   {
      return read<vec4>(converted(source, wide_format(source.format)));
   }
   picture rounded(const picture &values, VkFormat format)
   {
      return values_of(holding(values, format));
   }

   /// Of many magnitudes, and both signs.
   picture random_values(VkFormat format)
   {
      picture values(pixel_count);
      for (vec4 &value : values) {
         for (float &channel : value) {
            const float fraction = random(-0.3F, 1.1F, 1.0F / 65536);
            const auto whole = int32_t(std::ldexp(double(fraction), int(random(1, 31, 1))));
            channel = wide_format(format) != floats ? std::bit_cast<float>(whole)
                      : random(0, 4, 1) == 0        ? std::ldexp(fraction, int(random(-18, 15, 1)))
                                                    : fraction;
         }
      }
      return rounded(values, format);
   }

   /// Draws each pixel's value from a buffer, in all but the first column.
   void draw_values(const image &target, const picture &values, graphics_options options,
                    const image *resolved = nullptr)
   {
      const VkFormat wide = wide_format(target.format);
      options.fragment = fmt::format(R"(
         layout(binding = 0) readonly buffer source {{ {0}vec4 values[][{1}]; }};
         layout(location = 0) out {0}vec4 color;
         void main() {{ color = values[int(gl_FragCoord.y)][int(gl_FragCoord.x)]; }})",
                                     wide == floats                        ? ""
                                     : wide == VK_FORMAT_R32G32B32A32_UINT ? "u"
                                                                           : "i",
                                     extent.width);
      options.colors = {target.format};
      options.descriptors = {storage(make_buffer(values))};
      options.multisample.rasterizationSamples = target.samples;
      begin_rendering(
         {.colors = {&target},
          .clears = resolved != nullptr,
          .resolved = resolved,
          .adjust = [&](VkRenderingInfo &info) {
             if (resolved && wide != floats)
                const_cast<VkRenderingAttachmentInfo *>(info.pColorAttachments)->resolveMode =
                   VK_RESOLVE_MODE_SAMPLE_ZERO_BIT;
          }});
      const VkViewport viewport{1, 0, extent.width, extent.height, 0, 1};
      vkCmdSetViewportWithCount(commands, 1, &viewport);
      bind(make_graphics(options));
      vkCmdDraw(commands, 3, 1, 0, 0);
      end_rendering();
   }

   /// Each result must be what something near the exact one rounds to.
   void expect_rounded(const image &target, const std::function<float(size_t, int)> &exact)
   {
      std::array<picture, 2> limits{picture(pixel_count), picture(pixel_count)};
      for (size_t i = 0; i < 4 * pixel_count; i++) {
         const float value = exact(i / 4, int(i % 4));
         limits[0][i / 4][i % 4] = value - 0.005F * std::max(std::abs(value), 1.0F);
         limits[1][i / 4][i % 4] = value + 0.005F * std::max(std::abs(value), 1.0F);
      }
      const picture results = values_of(target);
      const picture least = rounded(limits[0], target.format);
      const picture greatest = rounded(limits[1], target.format);
      for (size_t i = 0; i < 4 * pixel_count; i++) {
         ASSERT_GE(results[i / 4][i % 4], least[i / 4][i % 4]) << i;
         ASSERT_LE(results[i / 4][i % 4], greatest[i / 4][i % 4]) << i;
      }
   }

   static bool is_same(vec4 one, vec4 other, VkFormat format)
   {
      return wide_format(format) == floats
                ? one == other
                : std::bit_cast<uvec4>(one) == std::bit_cast<uvec4>(other);
   }
};

TEST_F(attachment_formats, each_keeps_its_own_values_under_a_mask)
{
   for (const VkFormat format : color_formats()) {
      const picture before = random_values(format);
      const picture drawn = random_values(format);
      const image target = holding(before, format);
      const uint32_t mask = 0xf & ~(1U << format % 5);
      draw_values(target, drawn, {.blends = {{.colorWriteMask = mask}}});
      const picture results = values_of(target);
      for (size_t i = 0; i < pixel_count; i++) {
         vec4 expected = before[i];
         for (int channel = 0; channel < 4 && i % extent.width; channel++)
            expected[channel] = (mask >> channel & 1 ? drawn : before)[i][channel];
         ASSERT_TRUE(is_same(results[i], expected, format)) << "format " << format << " at " << i;
      }
   }
}

TEST_F(attachment_formats, each_blends)
{
   for (const VkFormat format : color_formats()) {
      if (!can(format, VK_FORMAT_FEATURE_2_COLOR_ATTACHMENT_BLEND_BIT))
         continue;
      SCOPED_TRACE(format);
      const picture before = random_values(format);
      const picture drawn = random_values(format);
      const image target = holding(before, format);
      const VkPipelineColorBlendAttachmentState mixing{true,
                                                       VK_BLEND_FACTOR_CONSTANT_COLOR,
                                                       VK_BLEND_FACTOR_ONE_MINUS_CONSTANT_COLOR,
                                                       VK_BLEND_OP_ADD,
                                                       VK_BLEND_FACTOR_CONSTANT_COLOR,
                                                       VK_BLEND_FACTOR_ONE_MINUS_CONSTANT_COLOR,
                                                       VK_BLEND_OP_ADD,
                                                       0xf};
      draw_values(target, drawn,
                  {.blends = {mixing}, .blend = {.blendConstants = {0.2F, 0.2F, 0.2F, 0.2F}}});
      expect_rounded(target, [&](size_t i, int channel) {
         return i % extent.width ? 0.2F * drawn[i][channel] + 0.8F * before[i][channel]
                                 : before[i][channel];
      });
   }
}

TEST_F(attachment_formats, each_is_cleared_and_resolved)
{
   for (const VkFormat format : color_formats()) {
      SCOPED_TRACE(format);
      const picture drawn = random_values(format);
      const image resolved = holding(drawn, format);
      const VkSampleMask mask = 0b1011;
      const image target = make_image({.format = format,
                                       .extent = extent,
                                       .samples = VK_SAMPLE_COUNT_4_BIT,
                                       .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT});
      draw_values(target, drawn, {.multisample = {.pSampleMask = &mask}}, &resolved);
      if (wide_format(format) == floats)
         expect_rounded(resolved, [&](size_t i, int channel) {
            return i % extent.width ? 0.75F * drawn[i][channel] : 0;
         });
      else
         EXPECT_TRUE(is_same(values_of(resolved).back(), drawn.back(), format));

      begin_rendering(
         {.colors = {&resolved}, .clear_color = std::bit_cast<VkClearColorValue>(drawn[0])});
      clear(VK_IMAGE_ASPECT_COLOR_BIT, {std::bit_cast<VkClearColorValue>(drawn[1])},
            {{1, 0}, {2, 1}});
      end_rendering();
      const picture cleared = values_of(resolved);
      for (size_t i = 0; i < pixel_count; i++)
         ASSERT_TRUE(is_same(cleared[i], drawn[i == 1 || i == 2], format)) << i;
   }
}

} // namespace
} // namespace tepui::test
