// Commands and messages that the tests of tests/vulkan reach only by drawing, or together with
// features that Xe-LP lacks.

#include "vulkan/harness.h"

#include <numeric>

namespace tepui::test {
namespace {

using word_list = std::vector<uint32_t>;
using simulated_compute = vulkan_test;

constexpr const char *group_counter = R"(
   layout(binding = 0) buffer block { uint count; };
   void main() { atomicAdd(count, 1); })";

TEST_F(simulated_compute, walkers_obey_the_predicate)
{
   NEEDS("conditionalRendering");
   const buffer conditions = make_buffer(word_list{0, 9}), results = make_buffer(16);
   bind(make_compute(group_counter, {storage(results)}));
   for (uint32_t i = 0; i < 4; i++) {
      const auto info = typed<VkConditionalRenderingBeginInfoEXT>(
         {{}, nullptr, conditions.handle, i % 2 * 4ULL, i / 2});
      VK_FUNCTION(vkCmdBeginConditionalRenderingEXT)(commands, &info);
      vkCmdDispatch(commands, 1 << i, 1, 1);
      VK_FUNCTION(vkCmdEndConditionalRenderingEXT)(commands);
      barrier();
   }
   EXPECT_EQ(read<uint32_t>(results)[0], 2U + 4U);
}

TEST_F(simulated_compute, the_streamer_copies_timestamps)
{
   const VkQueryPool queries = make_queries(VK_QUERY_TYPE_TIMESTAMP, 2);
   const buffer results = make_buffer(32);
   vkCmdResetQueryPool(commands, queries, 0, 2);
   vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, queries, 0);
   dispatch(make_compute(group_counter, {storage(make_buffer(16))}), 100);
   vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, queries, 1);
   vkCmdCopyQueryPoolResults(commands, queries, 0, 2, results.handle, 0, 16,
                             VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT |
                                VK_QUERY_RESULT_WITH_AVAILABILITY_BIT);
   barrier();
   const std::vector<uint64_t> copied = read<uint64_t>(results);
   EXPECT_GT(copied[0], 0U);
   EXPECT_GT(copied[2], copied[0]);
   EXPECT_TRUE(copied[1] && copied[3]);
}

TEST_F(simulated_compute, the_largest_workgroup_meets_at_barriers)
{
   const buffer results = make_buffer(4096);
   dispatch(make_compute(R"(
      layout(local_size_x = 1024) in;
      layout(binding = 0) buffer block { uint sums[]; };
      shared uint partial[1024];
      void main()
      {
         const uint id = gl_LocalInvocationIndex;
         partial[id] = id;
         for (uint step = 1; step < 1024; step *= 2) {
            barrier();
            const uint added = id >= step ? partial[id - step] : 0;
            barrier();
            partial[id] += added;
         }
         sums[id] = partial[id];
      })",
                         {storage(results)}));
   word_list expected(1024);
   std::iota(expected.begin(), expected.end(), 0);
   std::partial_sum(expected.begin(), expected.end(), expected.begin());
   EXPECT_EQ(read<uint32_t>(results), expected);
}

TEST_F(simulated_compute, buffers_take_wide_atomics)
{
   NEEDS("shaderBufferInt64Atomics");
   const buffer results = make_buffer(24);
   dispatch(make_compute(R"(
      #extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
      #extension GL_EXT_shader_atomic_int64 : require
      layout(local_size_x = 20) in;
      layout(binding = 0) buffer block { int64_t sum, least, chain; };
      void main()
      {
         const int64_t id = gl_LocalInvocationIndex;
         atomicAdd(sum, 0xc0000000L);
         atomicMin(least, -id << 33);
         for (int64_t seen = 0, old; (old = atomicCompSwap(chain, seen, seen + (id << 32))) != seen;)
            seen = old;
      })",
                         {storage(results)}));
   EXPECT_EQ(read<int64_t>(results),
             (std::vector<int64_t>{20 * 0xc000'0000L, -(19L << 33), 190L << 32}));
}

// A compute queue cannot fill a depth image. The sampler sees one of 32 bits as this format.
TEST_F(simulated_compute, the_sampler_compares_in_every_way)
{
   const image depths = make_image({.format = VK_FORMAT_R32_SFLOAT, .extent = {2, 2, 1}});
   dispatch(make_compute(R"(
      layout(binding = 0, r32f) uniform writeonly image2D depths;
      void main()
      {
         const ivec2 at = ivec2(gl_WorkGroupID);
         imageStore(depths, at, vec4(0.25 * (1 + at.x + at.y)));
      })",
                         {storage(depths.view)}),
            2, 2);
   for (uint32_t comparison = 0; comparison < 8; comparison++) {
      const buffer results = make_buffer(32);
      const VkSampler sampler =
         make_sampler({.compareEnable = true, .compareOp = VkCompareOp(comparison)});
      dispatch(make_compute(R"(
         layout(binding = 0) uniform sampler2DShadow depths;
         layout(binding = 1) buffer block { vec4 gathered, sampled; };
         void main()
         {
            const float zero = gl_WorkGroupID.x;
            gathered = textureGather(depths, vec2(0.5), 0.5);
            sampled = vec4(textureLod(depths, vec3(0.25, 0.75, 0.5), 0),
                           textureLod(depths, vec3(0.75, 0.75, 0.5), zero),
                           textureGatherOffset(depths, vec2(0), 0.5, ivec2(zero + 1)).z,
                           textureGrad(depths, vec3(0.25, 0.25, 0.5), vec2(zero), vec2(0)));
         })",
                            {sampled(depths.view, sampler), storage(results)}));
      // Of the reference against the texel.
      const auto less = float(comparison & 1), equal = float(comparison >> 1 & 1),
                 greater = float(comparison >> 2);
      EXPECT_EQ(read<float>(results),
                (std::vector{equal, less, equal, greater, equal, less, equal, greater}));
   }
}

} // namespace
} // namespace tepui::test
