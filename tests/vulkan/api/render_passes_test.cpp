// Render passes, dynamic rendering and secondary command buffers.

#include "vulkan/harness.h"

#include <fmt/core.h>

namespace tepui::test {

namespace {

using words = std::vector<uint32_t>;

constexpr VkImageLayout general = VK_IMAGE_LAYOUT_GENERAL;
constexpr VkFormat number = VK_FORMAT_R32_UINT;
constexpr VkRect2D two_pixels{{}, {2, 1}};

std::string writing(std::string_view value, std::string_view declarations = "")
{
   return fmt::format(R"(
      #extension GL_EXT_multiview : enable
      {}
      layout(location = 0) out uint color;
      void main() {{ color = {}; }})",
                      declarations, value);
}

VkClearValue clear_to(uint32_t value)
{
   return {.color = {.uint32 = {value}}};
}

template <typename Description = VkAttachmentDescription>
Description describe(const image &target, VkAttachmentLoadOp load = VK_ATTACHMENT_LOAD_OP_CLEAR)
{
   return {.format = target.format,
           .samples = target.samples,
           .loadOp = load,
           .stencilLoadOp = load,
           .initialLayout = general,
           .finalLayout = general};
}

VkAttachmentDescription2 describe2(const image &target,
                                   VkAttachmentLoadOp load = VK_ATTACHMENT_LOAD_OP_CLEAR)
{
   return typed(describe<VkAttachmentDescription2>(target, load));
}

VkAttachmentReference2 refer(uint32_t index, VkImageAspectFlags aspects = VK_IMAGE_ASPECT_COLOR_BIT)
{
   return typed<VkAttachmentReference2>({{}, nullptr, index, general, aspects});
}

VkSubpassDependency dependency(uint32_t before, uint32_t after)
{
   return {before,
           after,
           VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT,
           VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT,
           VK_ACCESS_MEMORY_WRITE_BIT,
           VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
}

class render_passes : public vulkan_test {
protected:
   void SetUp() override { require_graphics(); }

   image target(uint32_t layers = 1, VkFormat format = number,
                VkSampleCountFlagBits samples = VK_SAMPLE_COUNT_1_BIT)
   {
      return make_image({format,
                         {2, 1, 1},
                         layers > 1 ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D,
                         1,
                         layers,
                         samples});
   }

   VkFramebuffer framebuffer_of(VkRenderPass pass, const std::vector<VkImageView> &views)
   {
      return create(vkCreateFramebuffer, vkDestroyFramebuffer,
                    {{}, nullptr, 0, pass, uint32_t(views.size()), views.data(), 2, 1, 1});
   }

   pipeline in_subpass(VkRenderPass pass, uint32_t subpass, graphics_options options)
   {
      options.adjust = [=](VkGraphicsPipelineCreateInfo &info) {
         info.pNext = nullptr;
         info.renderPass = pass;
         info.subpass = subpass;
      };
      return make_graphics(options);
   }

   void begin(VkRenderPass pass, VkFramebuffer framebuffer, const std::vector<VkClearValue> &clears,
              VkSubpassContents contents = VK_SUBPASS_CONTENTS_INLINE, const void *chain = nullptr)
   {
      const auto info = typed<VkRenderPassBeginInfo>(
         {{}, chain, pass, framebuffer, two_pixels, uint32_t(clears.size()), clears.data()});
      vkCmdBeginRenderPass(commands, &info, contents);
   }

   void end()
   {
      vkCmdEndRenderPass(commands);
      barrier();
   }

   void draw_pixel(const pipeline &bound, int32_t x)
   {
      const VkViewport viewport{0, 0, 2, 1, 0, 1};
      const VkRect2D scissor{{x, 0}, {1, 1}};
      bind(bound);
      vkCmdSetViewportWithCount(commands, 1, &viewport);
      vkCmdSetScissorWithCount(commands, 1, &scissor);
      vkCmdDraw(commands, 3, 1, 0, 0);
   }

   /// Records with `commands` standing for the new buffer.
   VkCommandBuffer secondary(VkCommandBufferInheritanceInfo inherited,
                             VkCommandBufferUsageFlags flags, const std::function<void()> &body)
   {
      const auto one = typed<VkCommandBufferAllocateInfo>(
         {{}, nullptr, command_pool, VK_COMMAND_BUFFER_LEVEL_SECONDARY, 1});
      const VkCommandBuffer primary = commands;
      check(vkAllocateCommandBuffers(device, &one, &commands));
      inherited = typed(inherited);
      const auto info = typed<VkCommandBufferBeginInfo>({{}, nullptr, flags, &inherited});
      check(vkBeginCommandBuffer(commands, &info));
      body();
      check(vkEndCommandBuffer(commands));
      return std::exchange(commands, primary);
   }
};

TEST_F(render_passes, a_subpass_reads_what_earlier_ones_drew)
{
   const image first = target();
   const image constant = target();
   const image last = target();
   const VkAttachmentDescription attachments[] = {
      describe(first), describe(constant, VK_ATTACHMENT_LOAD_OP_LOAD), describe(last)};
   const VkAttachmentReference references[] = {{0, general}, {1, general}, {2, general}};
   const VkSubpassDescription subpasses[] = {
      {.colorAttachmentCount = 1, .pColorAttachments = &references[0]},
      {0, VK_PIPELINE_BIND_POINT_GRAPHICS, 2, references, 1, &references[2]},
      {.colorAttachmentCount = 1, .pColorAttachments = &references[0]}};
   const VkSubpassDependency order[] = {dependency(0, 1), dependency(1, 2)};
   write(constant, words{100, 200});
   const VkRenderPass pass = create(vkCreateRenderPass, vkDestroyRenderPass,
                                    {{}, nullptr, 0, 3, attachments, 3, subpasses, 2, order});
   const auto input = [](const image &source) {
      return descriptor{VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT, {}, {{nullptr, source.view, general}}};
   };
   const pipeline sum = in_subpass(pass, 1,
                                   {.fragment = writing("subpassLoad(a).x + subpassLoad(b).x", R"(
         layout(binding = 0, input_attachment_index = 0) uniform usubpassInput a;
         layout(binding = 1, input_attachment_index = 1) uniform usubpassInput b;)"),
                                    .descriptors = {input(first), input(constant)}});

   begin(pass, framebuffer_of(pass, {first.view, constant.view, last.view}),
         {clear_to(1), {}, clear_to(3)});
   draw_pixel(in_subpass(pass, 0, {.fragment = writing("20")}), 1);
   vkCmdNextSubpass(commands, VK_SUBPASS_CONTENTS_INLINE);
   draw_pixel(sum, 0);
   draw_pixel(sum, 1);
   vkCmdNextSubpass(commands, VK_SUBPASS_CONTENTS_INLINE);
   draw_pixel(in_subpass(pass, 2, {.fragment = writing("9")}), 0);
   end();
   EXPECT_EQ(read(last), (words{101, 220}));
   EXPECT_EQ(read(first), (words{9, 20})) << "only its first subpass clears it";
}

TEST_F(render_passes, an_array_of_input_attachments_is_indexed_by_each_pixel)
{
   NEEDS("shaderInputAttachmentArrayDynamicIndexing",
         "shaderInputAttachmentArrayNonUniformIndexing", "VK_EXT_load_store_op_none");
   const image inputs[] = {target(), target()};
   const image color = target();
   write(inputs[0], words{1, 2});
   write(inputs[1], words{10, 20});
   VkAttachmentDescription kept = describe(inputs[0], VK_ATTACHMENT_LOAD_OP_LOAD);
   kept.storeOp = VK_ATTACHMENT_STORE_OP_NONE;
   const VkAttachmentDescription attachments[] = {kept, kept,
                                                  describe(color, VK_ATTACHMENT_LOAD_OP_NONE_EXT)};
   const VkAttachmentReference references[] = {{0, general}, {1, general}, {2, general}};
   const VkSubpassDescription subpass{
      0, VK_PIPELINE_BIND_POINT_GRAPHICS, 2, references, 1, &references[2]};
   const VkRenderPass pass = create(vkCreateRenderPass, vkDestroyRenderPass,
                                    {{}, nullptr, 0, 3, attachments, 1, &subpass});
   const pipeline chooser =
      in_subpass(pass, 0,
                 {.fragment = writing("subpassLoad(inputs[nonuniformEXT(int(gl_FragCoord.x))]).x + "
                                      "100 * subpassLoad(inputs[chosen]).x",
                                      R"(
         #extension GL_EXT_nonuniform_qualifier : require
         layout(binding = 0, input_attachment_index = 0) uniform usubpassInput inputs[2];
         layout(push_constant) uniform constants { int chosen; };)"),
                  .descriptors = {
                     {VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT,
                      {},
                      {{nullptr, inputs[0].view, general}, {nullptr, inputs[1].view, general}}}}});
   begin(pass, framebuffer_of(pass, {inputs[0].view, inputs[1].view, color.view}), {});
   push(chooser, 1);
   draw_pixel(chooser, 0);
   draw_pixel(chooser, 1);
   end();
   EXPECT_EQ(read(color), (words{1001, 2020}));
   EXPECT_EQ(read(inputs[1]), (words{10, 20}));
}

TEST_F(render_passes, a_draw_samples_the_part_of_its_target_that_it_does_not_write)
{
   NEEDS("attachmentFeedbackLoopLayout", "VK_EXT_attachment_feedback_loop_layout");
   const image color =
      make_image({.format = number,
                  .extent = {2, 1, 1},
                  .usage = target().usage | VK_IMAGE_USAGE_ATTACHMENT_FEEDBACK_LOOP_BIT_EXT});
   write(color, words{0, 21});
   const pipeline doubling =
      make_graphics({.fragment = writing("2 * texelFetch(own, ivec2(1, 0), 0).x",
                                         "layout(binding = 0) uniform usampler2D own;"),
                     .descriptors = {sampled(color.view, make_sampler())},
                     .colors = {number},
                     .adjust = [](auto &info) {
                        info.flags = VK_PIPELINE_CREATE_COLOR_ATTACHMENT_FEEDBACK_LOOP_BIT_EXT;
                     }});
   begin_rendering({.colors = {&color}, .clears = false});
   draw_pixel(doubling, 0);
   end_rendering();
   EXPECT_EQ(read(color), (words{42, 21}));
}

TEST_F(render_passes, each_view_is_cleared_by_the_first_subpass_that_has_it)
{
   NEEDS("multiview", "VK_KHR_multiview");
   const image layers = target(4);
   write(layers, words(8, 77));
   const VkAttachmentDescription attachment = describe(layers);
   const VkAttachmentReference color{0, general};
   const VkSubpassDescription subpass{.colorAttachmentCount = 1, .pColorAttachments = &color};
   const VkSubpassDescription subpasses[] = {subpass, subpass};
   const uint32_t masks[] = {0b0011, 0b1010};
   const auto views = typed<VkRenderPassMultiviewCreateInfo>({{}, nullptr, 2, masks});
   const VkSubpassDependency order = dependency(0, 1);
   const VkRenderPass pass = create(vkCreateRenderPass, vkDestroyRenderPass,
                                    {{}, &views, 0, 1, &attachment, 2, subpasses, 1, &order});
   begin(pass, framebuffer_of(pass, {layers.view}), {clear_to(5)});
   draw_pixel(in_subpass(pass, 0, {.fragment = writing("10 + gl_ViewIndex")}), 0);
   vkCmdNextSubpass(commands, VK_SUBPASS_CONTENTS_INLINE);
   draw_pixel(in_subpass(pass, 1, {.fragment = writing("20 + gl_ViewIndex")}), 1);
   end();
   EXPECT_EQ(read(layers), (words{10, 5, 11, 21, 77, 77, 5, 23}));
}

TEST_F(render_passes, colour_depth_and_stencil_are_resolved)
{
   NEEDS("VK_KHR_create_renderpass2", "VK_KHR_depth_stencil_resolve", "separateDepthStencilLayouts",
         "VK_KHR_separate_depth_stencil_layouts");
   constexpr VkFormat depth_format = VK_FORMAT_D32_SFLOAT_S8_UINT;
   const image images[] = {target(1, VK_FORMAT_R8G8B8A8_UNORM, VK_SAMPLE_COUNT_4_BIT),
                           target(1, depth_format, VK_SAMPLE_COUNT_4_BIT),
                           target(1, VK_FORMAT_R8G8B8A8_UNORM), target(1, depth_format)};
   const VkAttachmentDescription2 attachments[] = {
      describe2(images[0]), describe2(images[1]),
      describe2(images[2], VK_ATTACHMENT_LOAD_OP_DONT_CARE), describe2(images[3])};
   const auto stencil_layout = typed<VkAttachmentReferenceStencilLayout>(
      {.stencilLayout = VK_IMAGE_LAYOUT_STENCIL_ATTACHMENT_OPTIMAL});
   VkAttachmentReference2 references[] = {refer(0), refer(1), refer(2), refer(3)};
   references[1].pNext = &stencil_layout;
   references[1].layout = VK_IMAGE_LAYOUT_DEPTH_ATTACHMENT_OPTIMAL;
   const auto resolve =
      typed<VkSubpassDescriptionDepthStencilResolve>({{},
                                                      nullptr,
                                                      VK_RESOLVE_MODE_SAMPLE_ZERO_BIT,
                                                      VK_RESOLVE_MODE_SAMPLE_ZERO_BIT,
                                                      &references[3]});
   const auto subpass = typed<VkSubpassDescription2>({.pNext = &resolve,
                                                      .colorAttachmentCount = 1,
                                                      .pColorAttachments = &references[0],
                                                      .pResolveAttachments = &references[2],
                                                      .pDepthStencilAttachment = &references[1]});
   const VkRenderPass pass = create(vkCreateRenderPass2, vkDestroyRenderPass,
                                    {{}, nullptr, 0, 4, attachments, 1, &subpass});
   const VkSampleMask first_sample = 1;
   const pipeline partial = in_subpass(
      pass, 0,
      {.fragment =
          "layout(location = 0) out vec4 color; void main() { color = vec4(0.8, 0, 0, 0); }",
       .multisample = {.rasterizationSamples = VK_SAMPLE_COUNT_4_BIT, .pSampleMask = &first_sample},
       .depth_stencil = {.depthTestEnable = true,
                         .depthWriteEnable = true,
                         .depthCompareOp = VK_COMPARE_OP_ALWAYS}});

   const VkClearValue clears[] = {{}, {.depthStencil = {0.25, 6}}, {}, {.depthStencil = {1, 1}}};
   const auto info = typed<VkRenderPassBeginInfo>(
      {{},
       nullptr,
       pass,
       framebuffer_of(pass, {images[0].view, images[1].view, images[2].view, images[3].view}),
       two_pixels,
       4,
       clears});
   const auto starting = typed<VkSubpassBeginInfo>();
   const auto ending = typed<VkSubpassEndInfo>();
   vkCmdBeginRenderPass2(commands, &info, &starting);
   draw_pixel(partial, 1);
   vkCmdEndRenderPass2(commands, &ending);
   barrier();
   EXPECT_EQ(read(images[2]), (words{0, 51}));
   EXPECT_EQ(read<float>(images[3]), (std::vector{0.25F, 0.5F}));
   EXPECT_EQ(read<uint8_t>(images[3], {0, VK_IMAGE_ASPECT_STENCIL_BIT}),
             (std::vector<uint8_t>{6, 6}));
}

TEST_F(render_passes, an_imageless_framebuffer_takes_its_views_at_the_start)
{
   NEEDS("imagelessFramebuffer", "VK_KHR_imageless_framebuffer");
   const image images[] = {target(), target()};
   const VkAttachmentDescription attachment = describe(images[0]);
   const VkAttachmentReference colors[] = {{VK_ATTACHMENT_UNUSED, general}, {0, general}};
   const VkSubpassDescription subpass{.colorAttachmentCount = 2, .pColorAttachments = colors};
   const VkRenderPass pass = create(vkCreateRenderPass, vkDestroyRenderPass,
                                    {{}, nullptr, 0, 1, &attachment, 1, &subpass});
   const auto shape = typed<VkFramebufferAttachmentImageInfo>(
      {{}, nullptr, 0, images[0].usage, 2, 1, 1, 1, &number});
   const auto shapes = typed<VkFramebufferAttachmentsCreateInfo>({{}, nullptr, 1, &shape});
   const VkFramebuffer framebuffer =
      create(vkCreateFramebuffer, vkDestroyFramebuffer,
             {{}, &shapes, VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT, pass, 1, nullptr, 2, 1, 1});
   for (uint32_t i = 0; i < 2; i++) {
      const auto views = typed<VkRenderPassAttachmentBeginInfo>({{}, nullptr, 1, &images[i].view});
      begin(pass, framebuffer, {clear_to(i + 1)}, VK_SUBPASS_CONTENTS_INLINE, &views);
      const VkClearAttachment clears[] = {{VK_IMAGE_ASPECT_COLOR_BIT, 0, clear_to(8)},
                                          {VK_IMAGE_ASPECT_COLOR_BIT, 1, clear_to(9)}};
      const VkClearRect area{{{int32_t(i), 0}, {1, 1}}, 0, 1};
      vkCmdClearAttachments(commands, 2, clears, 1, &area);
      end();
   }
   EXPECT_EQ(read(images[0]), (words{9, 1}));
   EXPECT_EQ(read(images[1]), (words{2, 9}));
}

TEST_F(render_passes, secondary_buffers_continue_a_subpass_and_a_query)
{
   NEEDS("inheritedQueries", "occlusionQueryPrecise");
   const image color = target();
   const VkAttachmentDescription attachment = describe(color);
   const VkAttachmentReference reference{0, general};
   const VkSubpassDescription subpass{.colorAttachmentCount = 1, .pColorAttachments = &reference};
   const VkRenderPass pass = create(vkCreateRenderPass, vkDestroyRenderPass,
                                    {{}, nullptr, 0, 1, &attachment, 1, &subpass});
   const auto drawing = [&](int32_t x) {
      const pipeline bound = in_subpass(pass, 0, {.fragment = writing(std::to_string(x + 4))});
      return secondary({.renderPass = pass,
                        .occlusionQueryEnable = true,
                        .queryFlags = VK_QUERY_CONTROL_PRECISE_BIT},
                       VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT,
                       [&] { draw_pixel(bound, x); });
   };
   const VkCommandBuffer parts[] = {drawing(0), drawing(1)};
   const VkQueryPool pool = make_queries(VK_QUERY_TYPE_OCCLUSION, 1);
   vkCmdResetQueryPool(commands, pool, 0, 1);
   vkCmdBeginQuery(commands, pool, 0, VK_QUERY_CONTROL_PRECISE_BIT);
   begin(pass, framebuffer_of(pass, {color.view}), {clear_to(0)},
         VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS);
   vkCmdExecuteCommands(commands, 2, parts);
   end();
   vkCmdEndQuery(commands, pool, 0);
   EXPECT_EQ(read(color), (words{4, 5}));
   uint32_t samples = 0;
   check(vkGetQueryPoolResults(device, pool, 0, 1, 4, &samples, 4, VK_QUERY_RESULT_WAIT_BIT));
   EXPECT_EQ(samples, 2U);
}

TEST_F(render_passes, suspended_rendering_is_cleared_once_and_goes_on_in_a_secondary_buffer)
{
   NEEDS("dynamicRendering", "VK_KHR_dynamic_rendering");
   const image color = target();
   const pipeline first = make_graphics({.fragment = writing("4"), .colors = {number}});
   const pipeline second = make_graphics({.fragment = writing("5"), .colors = {number}});
   const auto formats = typed<VkCommandBufferInheritanceRenderingInfo>(
      {.flags = VK_RENDERING_RESUMING_BIT,
       .colorAttachmentCount = 1,
       .pColorAttachmentFormats = &number,
       .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT});
   const VkCommandBuffer part =
      secondary({.pNext = &formats}, VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT,
                [&] { draw_pixel(second, 1); });
   const auto begin_with = [&](VkRenderingFlags flags) {
      begin_rendering({.colors = {&color}, .adjust = [=](auto &info) { info.flags = flags; }});
   };
   begin_with(VK_RENDERING_SUSPENDING_BIT);
   draw_pixel(first, 0);
   vkCmdEndRendering(commands);
   begin_with(VK_RENDERING_RESUMING_BIT | VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT);
   vkCmdExecuteCommands(commands, 1, &part);
   end_rendering();
   EXPECT_EQ(read(color), (words{4, 5}));

   // The same state as before must reach the device again.
   begin_rendering({.colors = {&color}});
   draw_pixel(first, 1);
   end_rendering();
   EXPECT_EQ(read(color), (words{0, 4}));
}

TEST_F(render_passes, a_secondary_buffer_runs_twice_under_the_primarys_condition)
{
   NEEDS("conditionalRendering", "inheritedConditionalRendering", "VK_EXT_conditional_rendering");
   const buffer count = make_buffer(4);
   const pipeline adder = make_compute(
      "layout(binding = 0) buffer B { uint count; }; void main() { count++; }", {storage(count)});
   const auto inherits =
      typed<VkCommandBufferInheritanceConditionalRenderingInfoEXT>({{}, nullptr, true});
   const VkCommandBuffer part = secondary(
      {.pNext = &inherits}, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT, [&] { dispatch(adder); });
   const buffer conditions = make_buffer(words{0, 1});
   const auto under = [&](VkDeviceSize offset, VkConditionalRenderingFlagsEXT flags) {
      const auto info =
         typed<VkConditionalRenderingBeginInfoEXT>({{}, nullptr, conditions.handle, offset, flags});
      VK_FUNCTION(vkCmdBeginConditionalRenderingEXT)(commands, &info);
      vkCmdExecuteCommands(commands, 1, &part);
      VK_FUNCTION(vkCmdEndConditionalRenderingEXT)(commands);
   };
   under(0, 0);
   under(4, 0);
   under(0, VK_CONDITIONAL_RENDERING_INVERTED_BIT_EXT);
   EXPECT_EQ(read<uint32_t>(count), words{2});
}

} // namespace

} // namespace tepui::test
