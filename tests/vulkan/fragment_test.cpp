// What a fragment shader reads, and what it can do to its own fragment.

#include "vulkan/canvas.h"

#include <bit>
#include <cmath>

namespace tepui::test {
namespace {

class fragments : public canvas {
protected:
   static graphics_options multisampled(graphics_options options)
   {
      options.multisample.rasterizationSamples = VK_SAMPLE_COUNT_4_BIT;
      return options;
   }

   static graphics_options depth_tested(graphics_options options)
   {
      options.depth_stencil_format = VK_FORMAT_D32_SFLOAT;
      options.depth_stencil = {
         .depthTestEnable = true, .depthWriteEnable = true, .depthCompareOp = VK_COMPARE_OP_LESS};
      return options;
   }

   /// A box whose value is its position in pixels.
   static vertices positions(float left, float top, float right, float bottom)
   {
      vertices shapes = box(left, top, right, bottom);
      for (vertex &corner : shapes)
         corner.value = {(corner.position[0] + 1) * span / 2, (corner.position[1] + 1) * span / 2};
      return shapes;
   }

   static std::array<float, 2> position_of(int sample)
   {
      return {float(sample_positions[sample][0]), float(sample_positions[sample][1])};
   }
};

TEST_F(fragments, inputs_are_smooth_linear_or_flat)
{
   const graphics_options options =
      shading("color = vec4(value.x, linear, first, gl_FragCoord.w);",
              "layout(location = 1) noperspective in float linear; layout(location = 31) flat in "
              "int first;",
              "linear = given.x; first = int(given.y);",
              "layout(location = 1) out float linear; layout(location = 31) out int first;");
   // The far plane cuts the second, which must change nothing that is left.
   for (const float z : {0.5F, 2.5F}) {
      const vertices shapes{at(0, 0, {0, 5}, 0.5F, 1), at(span, 0, {1, 6}, z, 4),
                            at(0, span, {3, 7}, 0.5F, 0.5F)};
      EXPECT_TRUE(matches(
         paint(options, shapes),
         [&](int x, int y) {
            const float i = (float(x) + 0.5F) / span;
            const float j = (float(y) + 0.5F) / span;
            const float inverse_w = (1 - i - j) + i / 4 + j * 2;
            return z > 1 && x >= 64 ? vec4{}
                                    : vec4{(i / 4 + 6 * j) / inverse_w, i + 3 * j, 5, inverse_w};
         },
         1e-4F))
         << z;
   }
}

TEST_F(fragments, small_primitives_keep_their_own_inputs)
{
   NEEDS("geometryShader", "shaderFloat64");
   vertices shapes;
   for (int index = 0; index < 50 * 20; index++) {
      const auto x = float(index % 50 * 3);
      const auto y = float(int(index / 50) * 3);
      const vec4 value = all(float(index));
      shapes.insert(shapes.end(),
                    {at(x, y, value), at(x + 2.25F, y, value), at(x, y + 2.25F, value)});
   }
   const graphics_options options =
      shading("color = vec4(value.x, gl_PrimitiveID, float(wide.y - 1e12lf), 1);",
              "layout(location = 1) flat in dvec3 wide;", "wide = dvec3(0, 1e12lf + given.x, 0);",
              "layout(location = 1) out dvec3 wide;");
   EXPECT_TRUE(matches(
      paint(options, shapes),
      [](int x, int y) {
         const auto index = float(int(x / 3 + y / 3 * 50));
         return y < 60 && x % 3 + y % 3 < 2 ? vec4{index, index, index, 1} : vec4{};
      },
      1e-3F));
}

TEST_F(fragments, the_last_vertex_may_provoke)
{
   NEEDS("provokingVertexLast", "VK_EXT_provoking_vertex");
   const VkPipelineRasterizationProvokingVertexStateCreateInfoEXT last{
      VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_PROVOKING_VERTEX_STATE_CREATE_INFO_EXT, nullptr,
      VK_PROVOKING_VERTEX_MODE_LAST_VERTEX_EXT};
   graphics_options options = shading("color = value;", "layout(location = 0) flat in vec4 value;");
   options.raster.pNext = &last;
   // Even if it is clipped away.
   const vertices shapes{at(0, 0, all(1)), at(span, 0, all(2)), at(0, 4 * span, all(3), 1.5F)};
   EXPECT_TRUE(matches(paint(options, shapes), [](int, int) { return all(3); }));
}

TEST_F(fragments, helpers_give_derivatives_and_write_nothing)
{
   NEEDS("fragmentStoresAndAtomics");
   const buffer counter = make_buffer(4);
   graphics_options options = shading(R"(
      atomicAdd(count, 1);
      color = vec4(dFdx(value.x), dFdy(value.y), dFdxFine(float(gl_HelperInvocation)), 1);)",
                                      "layout(binding = 0) buffer counter { uint count; };");
   options.descriptors = {storage(counter)};
   const vertices shapes{at(64, 7, {0, 0}), at(65.25F, 7, {2.5F, 0}), at(64, 8.25F, {0, 5})};
   EXPECT_TRUE(matches(
      paint(options, shapes),
      [](int x, int y) { return x == 64 && y == 7 ? vec4{2, 4, 1, 1} : vec4{}; }, 1e-3F));
   EXPECT_EQ(read<uint32_t>(counter)[0], 1U);
}

TEST_F(fragments, discarded_and_demoted_ones_leave_no_trace)
{
   NEEDS("shaderDemoteToHelperInvocation", "shaderTerminateInvocation", "occlusionQueryPrecise",
         "VK_EXT_shader_demote_to_helper_invocation", "VK_KHR_shader_terminate_invocation");
   for (const std::string ending : {"discard", "terminateInvocation", "demote"}) {
      const buffer counter = make_buffer(4);
      graphics_options options = depth_tested(
         shading("if (int(gl_FragCoord.x) % 2 == 1 || gl_FragCoord.y > 80.0) " + ending +
                    "; atomicAdd(count, 1); color = vec4(" +
                    (ending == "demote" ? "dFdx(float(helperInvocationEXT()))" : "1") + ");",
                 R"(#extension GL_EXT_demote_to_helper_invocation : require
            #extension GL_EXT_terminate_invocation : require
            layout(binding = 0) buffer counter { uint count; };)"));
      options.descriptors = {storage(counter)};
      const image target = make_target();
      const image depth = make_target(VK_FORMAT_D32_SFLOAT);
      VkQueryPool passed = count_samples({.colors = {&target}, .depth_stencil = &depth},
                                         [&] { add(make_graphics(options), everywhere()); });
      const auto is_kept = [](int x, int y) { return x % 2 == 0 && y < 80; };
      EXPECT_TRUE(matches(read<vec4>(target), [&](int x, int y) { return all(is_kept(x, y)); }))
         << ending;
      const std::vector<float> depths = read<float>(depth);
      EXPECT_EQ(std::ranges::count(depths, 0.5F), 75 * 80);
      EXPECT_EQ(result_of(passed), 75U * 80);
      EXPECT_EQ(read<uint32_t>(counter)[0], 75U * 80);
   }
}

TEST_F(fragments, stores_come_before_the_tests_unless_those_are_forced_early)
{
   for (const bool is_early : {false, true}) {
      const buffer counter = make_buffer(4);
      graphics_options options =
         depth_tested(shading("atomicAdd(count, 1); color = value; if (value.x == 1.0) discard;",
                              std::string(is_early ? "layout(early_fragment_tests) in;" : "") +
                                 "layout(binding = 0) buffer counter { uint count; }; "
                                 "layout(location = 0) flat in vec4 value;"));
      options.descriptors = {storage(counter)};
      const image target = make_target();
      const image depth = make_target(VK_FORMAT_D32_SFLOAT);
      begin({.colors = {&target}, .depth_stencil = &depth});
      add(make_graphics(options),
          join({box(0, 0, 10, 10, all(1), 0.25F), box(10, 0, 20, 10, all(2), 0.25F),
                box(0, 0, 30, 10, all(3), 0.5F)}));
      end_rendering();
      EXPECT_TRUE(matches(read<vec4>(target), [&](int x, int y) {
         return all(y >= 10 || x >= 30 || (x < 10 && is_early) ? 0 : x / 10 == 1 ? 2 : 3);
      }));
      EXPECT_EQ(read<uint32_t>(counter)[0], is_early ? 300U : 500U);
   }
}

TEST_F(fragments, written_depths_are_tested_in_order)
{
   vertices shapes;
   picture expected(width * height);
   for (int i = 0; i < 2000; i++) {
      const int x = int(random(60, 68, 1));
      const int y = int(random(0, 60, 1));
      const float z = random(0.01F, 0.99F);
      shapes.push_back(at(float(x) + 0.5F, float(y) + 0.5F, {1, 0, 0, z}));
      vec4 &pixel = expected[y * width + x];
      if (pixel[0] == 0 || z < pixel[3])
         pixel = {pixel[0] + 1, 0, 0, z};
   }
   graphics_options options =
      depth_tested(shading("color = value; gl_FragDepth = value.w;", "", "gl_PointSize = 1.0;"));
   options.topology = VK_PRIMITIVE_TOPOLOGY_POINT_LIST;
   options.blends = {adding};
   options.blends[0].dstAlphaBlendFactor = VK_BLEND_FACTOR_ZERO;
   const image target = make_target();
   const image depth = make_target(VK_FORMAT_D32_SFLOAT);
   begin({.colors = {&target}, .depth_stencil = &depth});
   add(make_graphics(options), shapes);
   end_rendering();
   EXPECT_TRUE(matches(read<vec4>(target), [&](int x, int y) { return expected[y * width + x]; }));
}

TEST_F(fragments, depth_is_the_same_by_every_path)
{
   // A large triangle, and small ones in front of it.
   vertices shapes{at(-9.3F, -7, all(1), 0.53F, 3), at(400, 0.7F, all(1), 0.91F, 1.1F),
                   at(3, 300.1F, all(1), 0.67F, 0.3F)};
   for (int i = 0; i < 3 * 60; i++) {
      const int cell = i / 3;
      shapes.push_back(at(float(cell % 10 * 15) + random(0, 14),
                          float(int(cell / 10) * 15) + random(0, 14), all(1), random(0, 0.5F),
                          random(1, 4)));
   }
   const image target = make_target();
   const image depth = make_target(VK_FORMAT_D32_SFLOAT);
   begin({.colors = {&target}, .depth_stencil = &depth});
   add(make_graphics(depth_tested(shading("color = vec4(0);"))), shapes);
   const VkRect2D scissor{{13, 17}, {500, 500}};
   vkCmdSetScissorWithCount(commands, 1, &scissor);
   for (const char *code : {"", "if (value.x < 0.0) discard;", "gl_FragDepth = gl_FragCoord.z;"}) {
      graphics_options options = depth_tested(shading(std::string("color = vec4(1);") + code));
      options.depth_stencil.depthCompareOp = VK_COMPARE_OP_EQUAL;
      options.blends = {adding};
      add(make_graphics(options), shapes);
   }
   end_rendering();
   EXPECT_TRUE(
      matches(read<vec4>(target), [](int x, int y) { return all(x >= 13 && y >= 17 ? 3 : 0); }));
}

TEST_F(fragments, the_stencil_reference_can_be_exported)
{
   NEEDS("VK_EXT_shader_stencil_export");
   const image stencil = make_target(VK_FORMAT_D32_SFLOAT_S8_UINT);
   graphics_options options =
      shading("gl_FragStencilRefARB = int(gl_FragCoord.x) * 3;",
              "#extension GL_ARB_shader_stencil_export : require\n// color\n");
   options.colors = {};
   options.depth_stencil_format = stencil.format;
   const VkStencilOpState replacing{.passOp = VK_STENCIL_OP_REPLACE,
                                    .compareOp = VK_COMPARE_OP_GREATER,
                                    .compareMask = 0xff,
                                    .writeMask = 0xff};
   options.depth_stencil = {.stencilTestEnable = true, .front = replacing, .back = replacing};
   begin({.depth_stencil = &stencil, .clear_depth_stencil = {1, 40}});
   add(make_graphics(options), everywhere());
   end_rendering();
   const std::vector<uint8_t> values =
      read<uint8_t>(stencil, {.aspect = VK_IMAGE_ASPECT_STENCIL_BIT});
   for (int x = 0; x < width; x++)
      ASSERT_EQ(values[90 * width + x], std::max(x * 3 % 256, 40)) << x;
}

TEST_F(fragments, sample_masks_come_in_and_go_out)
{
   graphics_options options = multisampled(
      shading("color = vec4(gl_SampleMaskIn[0]); gl_SampleMask[0] = int(gl_FragCoord.x);"));
   // The last row has only the two upper samples.
   const vertices shapes{at(0, 70.5F), at(0, 0), at(span, 70.5F)};
   const auto drawn = [&](uint32_t mask) {
      return [=](int x, int y) -> std::optional<vec4> {
         if (y % height < 45)
            return std::nullopt;
         const uint32_t covered = y % height < 70 ? 15 : y % height == 70 ? 3 : 0;
         if (!((covered & mask & x) >> y / height & 1))
            return vec4{};
         // Whether the shader sees the pipeline's mask has changed between versions of Vulkan.
         return mask == 15 ? std::optional(all(float(covered))) : std::nullopt;
      };
   };
   EXPECT_TRUE(matches(paint(options, shapes), drawn(15)));
   const VkSampleMask mask = 0b1010;
   options.multisample.pSampleMask = &mask;
   EXPECT_TRUE(matches(paint(options, shapes), drawn(mask)));
}

TEST_F(fragments, the_sample_mask_may_come_after_the_depth_test)
{
   NEEDS("VK_EXT_post_depth_coverage");
   const image target = make_target(floats, 4);
   const image depth = make_target(VK_FORMAT_D32_SFLOAT, 4);
   for (const bool is_after : {false, true}) {
      const std::string layout = is_after ? "layout(post_depth_coverage) in;" : "";
      begin({.colors = {&target}, .depth_stencil = &depth, .clear_depth_stencil = {100.5F / span}});
      add(make_graphics(multisampled(depth_tested(shading(
             "color = vec4(gl_SampleMaskIn[0]);",
             "#extension GL_EXT_post_depth_coverage : require\nlayout(early_fragment_tests) in;" +
                layout)))),
          ramp());
      end_rendering();
      EXPECT_EQ(read_samples(target)[100], all(is_after ? 0b0101 : 0b1111));
   }
}

TEST_F(fragments, sample_shading_runs_at_each_sample)
{
   NEEDS("sampleRateShading");
   const vertices shapes = positions(0, 0, span, span);
   const auto at_samples = [](int x, int y) {
      const auto [across, down] = position_of(y / height);
      return vec4{float(x) + across, float(y % height) + down, float(x) + across,
                  float(y % height) + down};
   };
   // Vulkan lets plain inputs stay at the centre, but OpenGL does not.
   graphics_options forced = multisampled(shading(
      host.is_tepui() ? "color = vec4(value.xy, gl_FragCoord.xy);" : "color = gl_FragCoord.xyxy;"));
   forced.multisample.sampleShadingEnable = true;
   forced.multisample.minSampleShading = 1;
   EXPECT_TRUE(matches(paint(forced, shapes), at_samples, 1e-3F));
   EXPECT_TRUE(matches(paint(multisampled(shading("color = value.xyxy;",
                                                  "layout(location = 0) sample in vec4 value;")),
                             shapes),
                       at_samples, 1e-3F));

   const graphics_options built_ins =
      shading("color = vec4(gl_SamplePosition, gl_SampleID, gl_SampleMaskIn[0]);");
   EXPECT_TRUE(matches(paint(multisampled(built_ins), shapes), [](int, int y) {
      const int sample = y / height;
      return vec4{position_of(sample)[0], position_of(sample)[1], float(sample),
                  float(1 << sample)};
   }));
   EXPECT_TRUE(matches(paint(built_ins, shapes), [](int, int) { return vec4{0.5F, 0.5F, 0, 1}; }));
}

TEST_F(fragments, inputs_can_be_interpolated_elsewhere)
{
   NEEDS("sampleRateShading");
   const graphics_options options = multisampled(shading(R"(
      color = vec4(interpolateAtSample(value, int(gl_FragCoord.x) % 4).xy,
                   interpolateAtOffset(value, vec2(0.25, -0.375)).xy);)"));
   EXPECT_TRUE(matches(
      paint(options, positions(0, 0, span, span)),
      [](int x, int y) {
         const auto [across, down] = position_of(x % 4);
         const auto row = float(y % height);
         return vec4{float(x) + across, row + down, float(x) + 0.75F, row + 0.125F};
      },
      1e-3F));
}

TEST_F(fragments, the_centroid_is_within_the_primitive)
{
   const graphics_options options = multisampled(
      shading(R"(
      vec2 other = interpolateAtCentroid(copy).xy;
      color = vec4(value.x > 10.75, value.y < 50.25, distance(value.xy, other) < 0.001,
                   distance(value.xy, gl_FragCoord.xy) < (gl_SampleMaskIn[0] == 15 ? 0.001 : 0.5));)",
              "layout(location = 0) centroid in vec4 value; layout(location = 1) in vec4 copy;",
              "copy = given;", "layout(location = 1) out vec4 copy;"));
   EXPECT_TRUE(matches(paint(options, positions(10.75F, 0, span, 50.25F)), [](int x, int y) {
      const auto [across, down] = position_of(y / height);
      return all(float(x) + across > 10.75F && float(y % height) + down < 50.25F);
   }));
}

TEST_F(fragments, alpha_decides_coverage_and_becomes_one)
{
   NEEDS("alphaToOne");
   graphics_options options =
      multisampled(shading("color = vec4(1, 0, 0, floor(gl_FragCoord.x / 30.0) / 4.0);"));
   options.multisample.alphaToCoverageEnable = true;
   options.multisample.alphaToOneEnable = true;
   const picture samples = paint(options, everywhere());
   for (int x = 0; x < width; x++) {
      int covered = 0;
      for (int sample = 0; sample < 4; sample++)
         covered += samples[sample * width * height + x] == vec4{1, 0, 0, 1};
      ASSERT_EQ(covered, x / 30) << x;
   }
}

TEST_F(fragments, they_run_and_count_without_attachments)
{
   NEEDS("fragmentStoresAndAtomics", "occlusionQueryPrecise", "variableMultisampleRate");
   const buffer counter = make_buffer(4);
   graphics_options options =
      shading("atomicAdd(count, bitCount(gl_SampleMaskIn[0]));",
              "layout(binding = 0) buffer counter { uint count; }; // color\n");
   options.colors = {};
   options.descriptors = {storage(counter)};
   VkQueryPool passed = count_samples({.extent = {width, height}}, [&] {
      add(make_graphics(options), box(100, 0, 200, 10));
      add(make_graphics(multisampled(options)), box(0, 0, 100, 10.5F));
   });
   EXPECT_EQ(result_of(passed), 500U + 4200);
   EXPECT_EQ(read<uint32_t>(counter)[0], 500U + 4200);
}

TEST_F(fragments, their_invocations_are_counted)
{
   NEEDS("pipelineStatisticsQuery");
   VkQueryPool queries = make_queries(VK_QUERY_TYPE_PIPELINE_STATISTICS, 1,
                                      VK_QUERY_PIPELINE_STATISTIC_FRAGMENT_SHADER_INVOCATIONS_BIT);
   const image target = make_target();
   vkCmdResetQueryPool(commands, queries, 0, 1);
   vkCmdBeginQuery(commands, queries, 0, 0);
   begin({.colors = {&target}});
   add(make_graphics(shading()), everywhere());
   end_rendering();
   vkCmdEndQuery(commands, queries, 0);
   // Helpers may count.
   EXPECT_GE(result_of(queries), uint64_t(width * height));
   EXPECT_LE(result_of(queries), 152U * 104);
}

} // namespace
} // namespace tepui::test
