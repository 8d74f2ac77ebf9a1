// ANV's vertex and fragment kernels and Tepui's get the same payloads, and must give the same
// outputs.

#include "sim/intel/stage_runners.h"

#include <gtest/gtest.h>

#include <cmath>

namespace tepui::test {
namespace {

using sim::xe::fragment_output;
using sim::xe::slot_value;
using vec4 = std::array<float, 4>;

/// Its legs lie along the axes, and are this long.
constexpr float leg = 32;
constexpr vec4 corners[] = {{0, 0, 0.25, 1}, {2 * leg, 0, 1, 2}, {0, 4 * leg, 3, 4}};
constexpr vec4 corner_values[] = {{1, 2, 3, 4}, {9, -6, 3, 0}, {-7, 10, 5, 20}};

/// Of `corner_values`, at a place in the window.
vec4 value_at(float x, float y, bool is_linear = false)
{
   float weights[] = {1 - x / leg - y / leg, x / leg, y / leg};
   for (unsigned i = 0; i < 3 && !is_linear; i++)
      weights[i] /= corners[i][3];
   vec4 value{};
   for (unsigned i = 0; i < 12; i++)
      value[i % 4] +=
         corner_values[i / 4][i % 4] * weights[i / 4] / (weights[0] + weights[1] + weights[2]);
   return value;
}

testing::AssertionResult is_near(const slot_value &bits, const vec4 &expected)
{
   const auto found = std::bit_cast<vec4>(bits);
   for (unsigned i = 0; i < 4; i++) {
      if (!(std::abs(found[i] - expected[i]) <= 1e-4F * (1 + std::abs(expected[i]))))
         return testing::AssertionFailure()
                << testing::PrintToString(found) << " is not " << testing::PrintToString(expected);
   }
   return testing::AssertionSuccess();
}

struct kernel_source {
   const char *name;
   stage_results (*run)(const stage_job &, uint32_t);
   uint32_t width;
};

class stage_threads : public testing::TestWithParam<kernel_source> {
protected:
   struct pixel {
      unsigned lane;
      /// Of its centre.
      float x;
      float y;
      const fragment_output &output;
   };

   stage_threads()
   {
      set_vertex_shader("", "");
      for (uint32_t i = 0; i < 7; i++)
         job.vertices.push_back({std::bit_cast<slot_value>(corners[i % 3]),
                                 std::bit_cast<slot_value>(corner_values[i % 3]),
                                 {100, 20, i, 3},
                                 {5}});
      set_fragment_shader("", "color = value;");
      job.pixels.quads = {{2, 4}, {8, 2}, {4, 12}, {12, 10}};
      job.pixels.coverage = {1, 1, 1, 1, 0, 1, 0, 0, 1, 1, 0, 1, 0, 0, 1, 1};
   }

   void set_vertex_shader(const std::string &declarations, const std::string &code)
   {
      job.vertex = declarations + R"(
         layout(location = 0) in vec4 position;
         layout(location = 1) in vec4 given;
         layout(location = 0) out vec4 value;
         void main() { gl_Position = position; value = given; )" +
                   code + "}";
   }

   void set_fragment_shader(const std::string &declarations, const std::string &code,
                            const std::string &qualifier = "")
   {
      job.fragment = declarations + "\nlayout(location = 0) " + qualifier + R"( in vec4 value;
         layout(location = 0) out vec4 color;
         void main() { )" +
                     code + "}";
   }

   /// Returns the pixels that are covered. The others must have written nothing.
   std::vector<pixel> run()
   {
      results = GetParam().run(job, GetParam().width);
      std::vector<pixel> covered;
      for (unsigned lane = 0; lane < 16; lane++) {
         const auto [x, y] = job.pixels.quads[lane / 4];
         if (job.pixels.coverage[lane])
            covered.push_back({lane, float(x + lane % 2) + 0.5F, float(y + (lane >> 1 & 1)) + 0.5F,
                               results.pixels.at(lane)});
         else
            EXPECT_FALSE(results.pixels.at(lane).is_kept);
      }
      return covered;
   }

   void expect_colors(const std::function<vec4(const pixel &)> &model)
   {
      for (const pixel &at : run()) {
         ASSERT_TRUE(at.output.is_kept) << "lane " << at.lane;
         EXPECT_TRUE(is_near(at.output.colors.at(0), model(at))) << "lane " << at.lane;
      }
   }

   /// The pixel's neighbours in its quad, which may be helpers, across and down.
   static std::array<vec4, 2> changes_at(const pixel &at)
   {
      const float left = at.x - float(at.lane % 2), top = at.y - float(at.lane >> 1 & 1);
      std::array<vec4, 2> changes{};
      for (unsigned i = 0; i < 4; i++) {
         changes[0][i] = value_at(left + 1, at.y)[i] - value_at(left, at.y)[i];
         changes[1][i] = value_at(at.x, top + 1)[i] - value_at(at.x, top)[i];
      }
      return changes;
   }

   stage_job job;
   stage_results results;
};

constexpr const char *texture_declaration = "layout(binding = 2) uniform sampler2D texels;";

TEST_P(stage_threads, vertices_take_uniforms_and_push_constants)
{
   set_vertex_shader("layout(binding = 0) uniform block { mat4 matrix; vec4 table[4]; };"
                     "layout(push_constant) uniform pushed { vec4 unused[3]; vec4 added; };",
                     "gl_Position = matrix * position + added + table[int(given.x) & 3];");
   job.uniforms = {0, 1, 0, 0, 2,  0,  0,  0,  0, 0, 3, 0, 0, 0, 0, 1,
                   0, 0, 0, 0, 10, 20, 30, 40, 0, 0, 0, 0, 0, 0, 0, 0};
   job.push_constants[13] = 5;
   run();
   for (unsigned i = 0; i < job.vertices.size(); i++) {
      const auto [x, y, z, w] = corners[i % 3];
      EXPECT_TRUE(is_near(results.entries[i][1], {2 * y + 10, x + 25, 3 * z + 30, w + 40}));
   }
}

TEST_P(stage_threads, vertices_have_ids_and_built_in_outputs)
{
   set_vertex_shader("#extension GL_ARB_shader_viewport_layer_array : require\n"
                     "out gl_PerVertex { vec4 gl_Position; float gl_PointSize; float "
                     "gl_ClipDistance[5]; float gl_CullDistance[1]; };",
                     R"(gl_PointSize = gl_DrawID + 0.5;
                        gl_Layer = gl_VertexIndex;
                        gl_ViewportIndex = gl_InstanceIndex & 15;
                        gl_ClipDistance = float[](gl_BaseVertex, gl_BaseInstance, given.x, given.y, given.z);
                        gl_CullDistance[0] = given.w;)");
   set_fragment_shader(
      "in float gl_ClipDistance[5];",
      "color = vec4(gl_ClipDistance[2], gl_ClipDistance[0], gl_ClipDistance[4], value.w);");
   expect_colors([](const pixel &at) {
      const vec4 value = value_at(at.x, at.y);
      return vec4{value[0], 100, value[2], value[3]};
   });
   for (uint32_t i = 0; i < job.vertices.size(); i++) {
      const vec4 &given = corner_values[i % 3];
      EXPECT_EQ(results.entries[i][0], (slot_value{0, 100 + i, 7, std::bit_cast<uint32_t>(5.5F)}));
      EXPECT_TRUE(is_near(results.entries[i][2], {100, 20, given[0], given[1]}));
      const slot_value &last = results.entries[i][3];
      EXPECT_TRUE(is_near({last[0], last[1]}, {given[2], given[3]}));
   }
}

TEST_P(stage_threads, vertices_diverge_sample_and_store)
{
   set_vertex_shader(std::string(texture_declaration) +
                        "layout(binding = 1) buffer block { uint sum; };",
                     R"(for (int i = 100; i < gl_VertexIndex; i++)
                           gl_Position.z += textureLod(texels, vec2(0.5), 1.0).x;
                        atomicAdd(sum, gl_VertexIndex);)");
   run();
   for (unsigned i = 0; i < job.vertices.size(); i++) {
      const auto [x, y, z, w] = corners[i % 3];
      EXPECT_TRUE(is_near(results.entries[i][1], {x, y, z + 3.5F * float(i), w}));
   }
   EXPECT_EQ(results.storage[0], 721U);
}

TEST_P(stage_threads, inputs_are_perspective_linear_or_flat)
{
   set_vertex_shader(
      "layout(location = 3) out float straight; layout(location = 7) out ivec2 whole;",
      "straight = given.y; whole = ivec2(gl_VertexIndex, given.w);");
   set_fragment_shader("layout(location = 3) noperspective in float straight; layout(location = 7) "
                       "flat in ivec2 whole;",
                       "color = vec4(value.w, straight, whole);");
   expect_colors([](const pixel &at) {
      return vec4{value_at(at.x, at.y)[3], value_at(at.x, at.y, true)[1], 100, 4};
   });
}

TEST_P(stage_threads, fragments_know_their_place)
{
   set_fragment_shader("", "color = gl_FragCoord;");
   expect_colors([](const pixel &at) {
      const float u = at.x / leg, v = at.y / leg;
      return vec4{at.x, at.y, 0.25F + u / 4 + v / 2, 1 - u / 2 - v * 3 / 4};
   });
}

TEST_P(stage_threads, fragments_know_their_primitive)
{
   set_fragment_shader("", "color = vec4(gl_FrontFacing, gl_PrimitiveID, gl_PointCoord);");
   for (const bool is_back_facing : {false, true}) {
      job.pixels.is_back_facing = is_back_facing;
      expect_colors([&](const pixel &) {
         return vec4{float(!is_back_facing), thread_primitive_id, 0.25, 0.75};
      });
   }
}

TEST_P(stage_threads, derivatives_take_helpers)
{
   set_fragment_shader("", "color = vec4(dFdxFine(value.x), dFdyFine(value.y), "
                           "dFdxCoarse(value.z), dFdyCoarse(value.w));");
   expect_colors([](const pixel &at) {
      const auto fine = changes_at(at);
      const auto coarse =
         changes_at({0, at.x - float(at.lane % 2), at.y - float(at.lane >> 1 & 1), at.output});
      return vec4{fine[0][0], fine[1][1], coarse[0][2], coarse[1][3]};
   });
}

TEST_P(stage_threads, helpers_know_it_and_store_nothing)
{
   set_fragment_shader(
      "layout(binding = 1) buffer block { uint count; uint marks[16]; };",
      R"(color = vec4(dFdxFine(float(gl_HelperInvocation)), gl_HelperInvocation, 0, 0);
                          atomicAdd(count, 1);
                          marks[int(gl_FragCoord.x)] = 1;)");
   job.storage.resize(17);
   job.pixels.coverage = {1, 0, 1, 0, 0, 1, 0, 0, 1, 1, 0, 1, 0, 0, 1, 1};
   expect_colors([&](const pixel &at) {
      return vec4{float(job.pixels.coverage[at.lane & ~1U] - job.pixels.coverage[at.lane | 1])};
   });
   EXPECT_EQ(results.storage,
             (std::vector<uint32_t>{8, 0, 0, 1, 0, 1, 1, 0, 0, 0, 1, 0, 0, 1, 1, 0, 0}));
}

TEST_P(stage_threads, discard_ends_stores_and_writes)
{
   set_fragment_shader("layout(binding = 1) buffer block { uint before, after; };",
                       R"(atomicAdd(before, 1);
                          for (int i = 0; i < gl_FragCoord.x; i++) {
                             if (i == 9 || gl_FragCoord.y == 13.5)
                                discard;
                          }
                          atomicAdd(after, 1);
                          color = value;)");
   for (const pixel &at : run()) {
      ASSERT_EQ(at.output.is_kept, at.x < 9 && at.y != 13.5) << "lane " << at.lane;
      EXPECT_TRUE(!at.output.is_kept || is_near(at.output.colors.at(0), value_at(at.x, at.y)));
   }
   EXPECT_EQ(results.storage[0], 10U);
   EXPECT_EQ(results.storage[1], 6U);
}

TEST_P(stage_threads, a_thread_ends_when_all_is_discarded)
{
   set_fragment_shader("", "color = value; if (gl_FragCoord.x > 0) discard;");
   for (const pixel &at : run())
      EXPECT_FALSE(at.output.is_kept);
}

TEST_P(stage_threads, demoted_pixels_still_help)
{
   set_fragment_shader("#extension GL_EXT_demote_to_helper_invocation : require",
                       R"(if (int(gl_FragCoord.x) % 2 == 0)
                             demote;
                          color = vec4(dFdxFine(value.xy), dFdxFine(float(helperInvocationEXT())), 0);)");
   for (const pixel &at : run()) {
      ASSERT_EQ(at.output.is_kept, at.lane % 2 == 1);
      const vec4 change = changes_at(at)[0];
      EXPECT_TRUE(!at.output.is_kept ||
                  is_near(at.output.colors.at(0), {change[0], change[1], -1, 0}));
   }
}

TEST_P(stage_threads, textures_choose_their_level_from_the_quad)
{
   // A pixel is 2 to the power of a half texels.
   set_fragment_shader(texture_declaration,
                       R"(const vec2 at = gl_FragCoord.xy * vec2(1, sqrt(2.0)) / 16;
                          color = vec4(texture(texels, at).xz, texture(texels, at, 0.25).z, textureQueryLod(texels, at).y);)");
   expect_colors([](const pixel &at) { return vec4{0.75F * at.x - 0.5F, 0.5, 0.75, 0.5}; });
}

TEST_P(stage_threads, textures_are_fetched_gathered_and_offset)
{
   set_fragment_shader(texture_declaration, R"(
      const vec2 at = gl_FragCoord.xy / 16;
      color = vec4(texelFetch(texels, ivec2(gl_FragCoord) / 2, 1).y, textureGather(texels, at - 0.01, 1).w,
                   textureOffset(texels, at, ivec2(-2, 1)).x, textureGrad(texels, at, vec2(0.125, 0), vec2(0)).z);)");
   expect_colors(
      [](const pixel &at) { return vec4{std::floor(at.y / 2), at.y - 1.5F, at.x - 2.5F, 1}; });
}

TEST_P(stage_threads, several_targets_take_depth_and_a_sample_mask)
{
   set_fragment_shader("layout(location = 1) out ivec4 whole; layout(location = 2) out vec4 last;",
                       R"(color = value;
                          whole = ivec4(gl_FragCoord.xy, -1, 7);
                          last = value.wzyx;
                          gl_FragDepth = gl_FragCoord.x / 64;
                          gl_SampleMask[0] = int(gl_FragCoord.y) & gl_SampleMaskIn[0];)");
   job.colors = {job.colors[0], VK_FORMAT_R32G32B32A32_SINT, job.colors[0]};
   job.pixels.samples = 4;
   job.pixels.coverage = {15, 7, 4, 1, 0, 3, 0, 0, 8, 12, 0, 13, 0, 0, 9, 2};
   for (const pixel &at : run()) {
      const vec4 value = value_at(at.x, at.y);
      EXPECT_TRUE(is_near(at.output.colors.at(0), value));
      EXPECT_EQ(at.output.colors.at(1), (slot_value{uint32_t(at.x), uint32_t(at.y), ~0U, 7}));
      EXPECT_TRUE(is_near(at.output.colors.at(2), {value[3], value[2], value[1], value[0]}));
      EXPECT_EQ(at.output.depth, at.x / 64);
      EXPECT_EQ(at.output.sample_mask, uint16_t(at.y) & job.pixels.coverage[at.lane]);
   }
}

TEST_P(stage_threads, stencil_and_a_second_source_are_written)
{
   job.fragment = R"(#extension GL_ARB_shader_stencil_export : require
      layout(location = 0) in vec4 value;
      layout(location = 0, index = 0) out vec4 color;
      layout(location = 0, index = 1) out vec4 second;
      void main() { color = value; second = gl_FragCoord.xyxy; gl_FragStencilRefARB = int(gl_FragCoord.x); })";
   job.has_second_source = true;
   for (const pixel &at : run()) {
      EXPECT_TRUE(is_near(at.output.colors.at(0), value_at(at.x, at.y)));
      EXPECT_TRUE(is_near(at.output.second_color.value(), {at.x, at.y, at.x, at.y}));
      EXPECT_EQ(at.output.stencil, uint8_t(at.x));
   }
}

TEST_P(stage_threads, a_centroid_is_at_a_covered_sample)
{
   set_fragment_shader("", "color = value;", "centroid");
   job.pixels.samples = 4;
   job.pixels.coverage = {15, 4, 4, 15, 0, 4, 0, 0, 15, 15, 0, 4, 0, 0, 4, 15};
   expect_colors([&](const pixel &at) {
      return job.pixels.coverage[at.lane] == 15 ? value_at(at.x, at.y)
                                                : value_at(at.x - 0.375F, at.y + 0.125F);
   });
}

TEST_P(stage_threads, a_sample_is_shaded_at_its_position)
{
   set_fragment_shader("", "color = vec4(value.x, gl_SampleID, gl_SamplePosition);", "sample");
   job.pixels.samples = 4;
   job.pixels.sample = 1;
   for (uint16_t &covered : job.pixels.coverage)
      covered <<= 1;
   expect_colors([](const pixel &at) {
      return vec4{value_at(at.x + 0.375F, at.y - 0.125F)[0], 1, 0.875, 0.375};
   });
}

TEST_P(stage_threads, inputs_are_interpolated_elsewhere)
{
   set_fragment_shader("", R"(
      const int odd = int(gl_FragCoord.x) % 2;
      color = vec4(interpolateAtOffset(value.x, vec2(0.25, -0.5)), interpolateAtOffset(value.y, vec2(-0.125, 0.25) * odd),
                   interpolateAtSample(value.z, 3), interpolateAtSample(value.w, odd));)");
   job.pixels.samples = 4;
   expect_colors([](const pixel &at) {
      const auto odd = float(at.lane % 2);
      return vec4{value_at(at.x + 0.25F, at.y - 0.5F)[0],
                  value_at(at.x - odd / 8, at.y + odd / 4)[1],
                  value_at(at.x + 0.125F, at.y + 0.375F)[2],
                  value_at(at.x - 0.125F + odd / 2, at.y - 0.375F + odd / 4)[3]};
   });
}

TEST_P(stage_threads, a_large_array_lives_in_scratch)
{
   set_fragment_shader("", R"(
      float table[300];
      for (int i = 0; i < 200 + gl_FragCoord.y; i++)
         table[i] = value.x * i;
      color = vec4(table[int(gl_FragCoord.x)], dFdxFine(table[1 + int(gl_FragCoord.z)]), 0, 0);)");
   expect_colors([](const pixel &at) {
      return vec4{value_at(at.x, at.y)[0] * std::floor(at.x), changes_at(at)[0][0]};
   });
}

INSTANTIATE_TEST_SUITE_P(, stage_threads,
                         testing::Values(kernel_source{"anv8", run_anv_kernels, 8},
                                         kernel_source{"anv16", run_anv_kernels, 16},
                                         kernel_source{"tepui8", run_tepui_kernels, 8},
                                         kernel_source{"tepui16", run_tepui_kernels, 16}),
                         [](const auto &test) { return test.param.name; });

} // namespace
} // namespace tepui::test
