// Each piece of state must draw the same when it is dynamic as when it is in the pipeline.

#include "vulkan/harness.h"

namespace tepui::test {

namespace {

constexpr VkFormat depth_format = VK_FORMAT_D32_SFLOAT_S8_UINT;

/// Two overlapping triangles that face opposite ways, and slope in depth.
const std::vector<vec4> corners{{-0.9F, -0.9F, 0.2F, 1}, {0.9F, -0.7F, 0.8F, 1},
                                {0, 0.9F, 0.5F, 1},      {-0.9F, 0.8F, 0.9F, 1},
                                {0.9F, 0.9F, 0.1F, 1},   {0.1F, -0.9F, 0.4F, 1}};

struct pictures {
   std::vector<uint32_t> color;
   std::vector<float> depth;
   std::vector<uint8_t> stencil;

   bool operator==(const pictures &) const = default;
};

using change = std::function<void(graphics_options &)>;

class dynamic_state : public vulkan_test {
protected:
   graphics_options base() const
   {
      const VkStencilOpState stencil{VK_STENCIL_OP_INVERT,
                                     VK_STENCIL_OP_REPLACE,
                                     VK_STENCIL_OP_DECREMENT_AND_WRAP,
                                     VK_COMPARE_OP_GREATER,
                                     0xff,
                                     0xff,
                                     9};
      return {
         .vertex = R"(
                 layout(location = 0) in vec4 corner;
                 layout(location = 0) out vec4 shade;
                 void main() { gl_Position = corner; shade = corner * 0.5 + 0.5; })",
         .fragment = R"(
                 layout(location = 0) in vec4 shade;
                 layout(location = 0) out vec4 color;
                 void main() { color = shade; })",
         .depth_stencil_format = depth_format,
         .bindings = {{0, sizeof(vec4)}},
         .attributes = {{0, 0, VK_FORMAT_R32G32B32A32_SFLOAT}},
         .raster = {.depthBiasEnable = true, .depthBiasConstantFactor = 4096, .lineWidth = 1},
         .depth_stencil = {
            {}, nullptr, 0, true, true, VK_COMPARE_OP_LESS, false, true, stencil, stencil, 0, 1}};
   }

   pictures render(const graphics_options &options, const std::function<void()> &set = {})
   {
      begin_rendering({.colors = {&color},
                       .depth_stencil = &depth,
                       .clear_color = {.float32 = {0.25, 0.25, 0.25, 0.25}},
                       .clear_depth_stencil = {0.7F, 3}});
      const VkDeviceSize offset = 0;
      vkCmdBindVertexBuffers(commands, 0, 1, &vertices.handle, &offset);
      vkCmdBindIndexBuffer(commands, indices.handle, 0, VK_INDEX_TYPE_UINT16);
      // Binding comes after, and must leave what is dynamic alone.
      if (set)
         set();
      bind(make_graphics(options));
      vkCmdDrawIndexed(commands, 7, 1, 0, 0, 0);
      end_rendering();
      return {read(color), read<float>(depth),
              read<uint8_t>(depth, {0, VK_IMAGE_ASPECT_STENCIL_BIT})};
   }

   /// `prepare` makes the state matter, `fix` changes it in the pipeline, and `set` by command.
   void compare(VkDynamicState state, const change &fix, const std::function<void()> &set,
                const change &prepare = {})
   {
      graphics_options options = base();
      if (prepare)
         prepare(options);
      graphics_options fixed = options;
      fix(fixed);
      const pictures expected = render(fixed);
      EXPECT_FALSE(render(options) == expected) << "state " << state << " has no effect";
      options.dynamic.push_back(state);
      EXPECT_TRUE(render(options, set) == expected) << "state " << state;
   }

   const image color = make_image();
   const image depth = make_image({.format = depth_format});
   const buffer vertices = make_buffer(corners);
   const buffer indices = make_buffer(std::vector<uint16_t>{0, 1, 2, 3, 4, 5, 0});
};

// Within these, `o` is the pipeline's options and `c` the command buffer.
#define FIX(...) [&]([[maybe_unused]] graphics_options &o) { __VA_ARGS__; }
#define SET(...) [&, c = commands] { __VA_ARGS__; }

void as_lines(graphics_options &options)
{
   options.topology = VK_PRIMITIVE_TOPOLOGY_LINE_STRIP;
}

TEST_F(dynamic_state, of_vulkan_1_0)
{
   NEEDS("wideLines", "depthBounds", "depthBiasClamp");
   compare(VK_DYNAMIC_STATE_LINE_WIDTH, FIX(o.raster.lineWidth = 3), SET(vkCmdSetLineWidth(c, 3)),
           as_lines);
   compare(VK_DYNAMIC_STATE_DEPTH_BIAS,
           FIX(o.raster.depthBiasSlopeFactor = 2, o.raster.depthBiasClamp = 0.07F),
           SET(vkCmdSetDepthBias(c, 4096, 0.07F, 2)));
   compare(VK_DYNAMIC_STATE_DEPTH_BOUNDS, FIX(o.depth_stencil.minDepthBounds = 0.6F),
           SET(vkCmdSetDepthBounds(c, 0.6F, 1)), FIX(o.depth_stencil.depthBoundsTestEnable = true));
   const float constants[] = {0.5, 1, 0.25, 0};
   compare(VK_DYNAMIC_STATE_BLEND_CONSTANTS, FIX(std::copy_n(constants, 4, o.blend.blendConstants)),
           SET(vkCmdSetBlendConstants(c, constants)),
           FIX(o.blends = {{true, VK_BLEND_FACTOR_CONSTANT_COLOR, {}, {}, {}, {}, {}, 0xf}}));

   constexpr VkStencilFaceFlags front = VK_STENCIL_FACE_FRONT_BIT;
   constexpr VkStencilFaceFlags back = VK_STENCIL_FACE_BACK_BIT;
   compare(VK_DYNAMIC_STATE_STENCIL_COMPARE_MASK, FIX(o.depth_stencil.back.compareMask = 2),
           SET(vkCmdSetStencilCompareMask(c, front, 0xff), vkCmdSetStencilCompareMask(c, back, 2)));
   compare(
      VK_DYNAMIC_STATE_STENCIL_WRITE_MASK, FIX(o.depth_stencil.front.writeMask = 1),
      SET(vkCmdSetStencilWriteMask(c, front | back, 0xff), vkCmdSetStencilWriteMask(c, front, 1)));
   compare(VK_DYNAMIC_STATE_STENCIL_REFERENCE,
           FIX(o.depth_stencil.front.reference = 20, o.depth_stencil.back.reference = 30),
           SET(vkCmdSetStencilReference(c, front, 20), vkCmdSetStencilReference(c, back, 30)));
}

TEST_F(dynamic_state, viewport_and_scissor)
{
   const VkViewport viewport{2, 14, 10, -10, 0.1F, 0.6F};
   const VkRect2D scissor{{4, 1}, {7, 9}};
   const auto with = [&](const std::vector<VkDynamicState> &states,
                         const std::function<void()> &set) {
      graphics_options options = base();
      const auto viewports =
         typed<VkPipelineViewportStateCreateInfo>({{},
                                                   nullptr,
                                                   0,
                                                   1,
                                                   states.empty() ? &viewport : nullptr,
                                                   1,
                                                   states.empty() ? &scissor : nullptr});
      const auto dynamic = typed<VkPipelineDynamicStateCreateInfo>(
         {{}, nullptr, 0, uint32_t(states.size()), states.data()});
      options.adjust = [&](VkGraphicsPipelineCreateInfo &info) {
         info.pViewportState = &viewports;
         info.pDynamicState = &dynamic;
      };
      return render(options, set);
   };
   const pictures expected = with({}, {});
   EXPECT_FALSE(render(base()) == expected);
   EXPECT_TRUE(with({VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR},
                    SET(vkCmdSetViewport(c, 0, 1, &viewport),
                        vkCmdSetScissor(c, 0, 1, &scissor))) == expected);
   EXPECT_TRUE(render(base(), SET(vkCmdSetViewportWithCount(c, 1, &viewport),
                                  vkCmdSetScissorWithCount(c, 1, &scissor))) == expected);
}

TEST_F(dynamic_state, extended)
{
   NEEDS("VK_EXT_extended_dynamic_state", "extendedDynamicState", "depthBounds");
   compare(VK_DYNAMIC_STATE_CULL_MODE, FIX(o.raster.cullMode = VK_CULL_MODE_BACK_BIT),
           SET(vkCmdSetCullMode(c, VK_CULL_MODE_BACK_BIT)));
   compare(VK_DYNAMIC_STATE_FRONT_FACE, FIX(o.raster.frontFace = VK_FRONT_FACE_CLOCKWISE),
           SET(vkCmdSetFrontFace(c, VK_FRONT_FACE_CLOCKWISE)),
           FIX(o.raster.cullMode = VK_CULL_MODE_BACK_BIT));
   compare(VK_DYNAMIC_STATE_PRIMITIVE_TOPOLOGY,
           FIX(o.topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_FAN),
           SET(vkCmdSetPrimitiveTopology(c, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_FAN)));
   const VkDeviceSize offset = 0;
   const VkDeviceSize stride = 2 * sizeof(vec4);
   compare(VK_DYNAMIC_STATE_VERTEX_INPUT_BINDING_STRIDE, FIX(o.bindings[0].stride = stride),
           SET(vkCmdBindVertexBuffers2(c, 0, 1, &vertices.handle, &offset, nullptr, &stride)));
   compare(VK_DYNAMIC_STATE_DEPTH_TEST_ENABLE, FIX(o.depth_stencil.depthTestEnable = false),
           SET(vkCmdSetDepthTestEnable(c, false)));
   compare(VK_DYNAMIC_STATE_DEPTH_WRITE_ENABLE, FIX(o.depth_stencil.depthWriteEnable = false),
           SET(vkCmdSetDepthWriteEnable(c, false)));
   compare(VK_DYNAMIC_STATE_DEPTH_COMPARE_OP,
           FIX(o.depth_stencil.depthCompareOp = VK_COMPARE_OP_GREATER),
           SET(vkCmdSetDepthCompareOp(c, VK_COMPARE_OP_GREATER)));
   compare(VK_DYNAMIC_STATE_DEPTH_BOUNDS_TEST_ENABLE,
           FIX(o.depth_stencil.depthBoundsTestEnable = true),
           SET(vkCmdSetDepthBoundsTestEnable(c, true)), FIX(o.depth_stencil.maxDepthBounds = 0.5F));
   compare(VK_DYNAMIC_STATE_STENCIL_TEST_ENABLE, FIX(o.depth_stencil.stencilTestEnable = false),
           SET(vkCmdSetStencilTestEnable(c, false)));
   const VkStencilOpState other{VK_STENCIL_OP_ZERO,
                                VK_STENCIL_OP_INCREMENT_AND_WRAP,
                                VK_STENCIL_OP_INVERT,
                                VK_COMPARE_OP_NOT_EQUAL,
                                0xff,
                                0xff,
                                9};
   compare(VK_DYNAMIC_STATE_STENCIL_OP, FIX(o.depth_stencil.front = o.depth_stencil.back = other),
           SET(vkCmdSetStencilOp(c, VK_STENCIL_FACE_FRONT_AND_BACK, other.failOp, other.passOp,
                                 other.depthFailOp, other.compareOp)));
}

TEST_F(dynamic_state, extended2)
{
   NEEDS("VK_EXT_extended_dynamic_state2", "extendedDynamicState2", "extendedDynamicState2LogicOp");
   compare(
      VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE, FIX(o.raster.rasterizerDiscardEnable = false),
      SET(vkCmdSetRasterizerDiscardEnable(c, false)), FIX(o.raster.rasterizerDiscardEnable = true));
   compare(VK_DYNAMIC_STATE_DEPTH_BIAS_ENABLE, FIX(o.raster.depthBiasEnable = false),
           SET(vkCmdSetDepthBiasEnable(c, false)));
   compare(VK_DYNAMIC_STATE_LOGIC_OP_EXT, FIX(o.blend.logicOp = VK_LOGIC_OP_XOR),
           SET(VK_FUNCTION(vkCmdSetLogicOpEXT)(c, VK_LOGIC_OP_XOR)),
           FIX(o.blend.logicOpEnable = true));

   const uint16_t two_fans[] = {0, 1, 2, 0xffff, 3, 4, 5};
   std::memcpy(indices.data, two_fans, sizeof(two_fans));
   compare(VK_DYNAMIC_STATE_PRIMITIVE_RESTART_ENABLE, FIX(o.restarts = true),
           SET(vkCmdSetPrimitiveRestartEnable(c, true)),
           FIX(o.topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_FAN));
}

TEST_F(dynamic_state, patch_size)
{
   NEEDS("extendedDynamicState2PatchControlPoints", "tessellationShader");
   compare(VK_DYNAMIC_STATE_PATCH_CONTROL_POINTS_EXT, FIX(o.patch_vertices = 4),
           SET(VK_FUNCTION(vkCmdSetPatchControlPointsEXT)(c, 4)), [](graphics_options &options) {
              options.topology = VK_PRIMITIVE_TOPOLOGY_PATCH_LIST;
              options.control = R"(
                 layout(vertices = 3) out;
                 void main()
                 {
                    gl_out[gl_InvocationID].gl_Position = gl_in[gl_PatchVerticesIn - 1 - gl_InvocationID].gl_Position;
                    gl_TessLevelOuter = float[](1, 1, 1, 1);
                    gl_TessLevelInner = float[](1, 1);
                 })";
              options.evaluation = R"(
                 layout(triangles) in;
                 layout(location = 0) out vec4 shade;
                 void main()
                 {
                    gl_Position = mat3x4(gl_in[0].gl_Position, gl_in[1].gl_Position, gl_in[2].gl_Position) * gl_TessCoord;
                    shade = vec4(1);
                 })";
           });
}

TEST_F(dynamic_state, line_stipple)
{
   NEEDS("stippledBresenhamLines");
   const auto stipple = [](uint32_t factor, uint16_t pattern) {
      return typed<VkPipelineRasterizationLineStateCreateInfoEXT>(
         {{}, nullptr, VK_LINE_RASTERIZATION_MODE_BRESENHAM_EXT, true, factor, pattern});
   };
   const auto solid = stipple(1, 0xffff);
   const auto dashed = stipple(2, 0x3535);
   compare(VK_DYNAMIC_STATE_LINE_STIPPLE_EXT, FIX(o.raster.pNext = &dashed),
           SET(VK_FUNCTION(vkCmdSetLineStippleEXT)(c, 2, 0x3535)),
           FIX(as_lines(o), o.raster.pNext = &solid));
}

TEST_F(dynamic_state, color_writes)
{
   NEEDS("colorWriteEnable", "VK_EXT_color_write_enable");
   const VkBool32 off = false;
   const auto writes = typed<VkPipelineColorWriteCreateInfoEXT>({{}, nullptr, 1, &off});
   compare(VK_DYNAMIC_STATE_COLOR_WRITE_ENABLE_EXT, FIX(o.blend.pNext = &writes),
           SET(VK_FUNCTION(vkCmdSetColorWriteEnableEXT)(c, 1, &off)));
}

TEST_F(dynamic_state, multiple_draws_have_their_own_ranges_and_indices)
{
   NEEDS("multiDraw", "VK_EXT_multi_draw", "shaderDrawParameters",
         "vertexPipelineStoresAndAtomics");
   const buffer seen = make_buffer(4 * sizeof(uint32_t));
   begin_rendering({.colors = {&color}});
   bind(make_graphics({.vertex = R"(
                          layout(binding = 0) buffer B { uint seen[]; };
                          void main() { atomicOr(seen[gl_InstanceIndex + gl_DrawID], 1 << gl_VertexIndex); gl_PointSize = 1; })",
                       .descriptors = {storage(seen)},
                       .topology = VK_PRIMITIVE_TOPOLOGY_POINT_LIST}));
   const VkMultiDrawInfoEXT draws[] = {{1, 2}, {9, 9}, {4, 1}};
   VK_FUNCTION(vkCmdDrawMultiEXT)(commands, 2, draws, 1, 0, 2 * sizeof(draws[0]));
   vkCmdBindIndexBuffer(commands, indices.handle, 0, VK_INDEX_TYPE_UINT16);
   const VkMultiDrawIndexedInfoEXT indexed[] = {{0, 1, 8}, {2, 2, 16}};
   VK_FUNCTION(vkCmdDrawMultiIndexedEXT)(commands, 2, indexed, 1, 2, sizeof(indexed[0]), nullptr);
   const int32_t shared_offset = 1;
   VK_FUNCTION(vkCmdDrawMultiIndexedEXT)(commands, 1, indexed, 1, 2, sizeof(indexed[0]),
                                         &shared_offset);
   end_rendering();
   EXPECT_EQ(read<uint32_t>(seen), (std::vector<uint32_t>{0b110, 0b10000, 0x102, 0xc0000}));
}

} // namespace

} // namespace tepui::test
