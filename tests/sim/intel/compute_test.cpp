// Commands and messages that the tests of tests/vulkan reach only by drawing, or together with
// features that Xe-LP lacks.

#include "vulkan/harness.h"

#include <cmath>
#include <numeric>

namespace tepui::test {
namespace {

using word_list = std::vector<uint32_t>;
using simulated_compute = vulkan_test;

constexpr const char *group_counter = R"(
   layout(binding = 0) buffer block { uvec3 size; uint count; };
   void main() { size = gl_NumWorkGroups; atomicAdd(count, 1); })";

TEST_F(simulated_compute, a_walker_takes_its_size_from_an_earlier_one)
{
   const buffer sizes = make_buffer(16), results = make_buffer(16);
   dispatch(make_compute("layout(binding = 0) buffer block { uvec4 size; };"
                         "void main() { size = uvec4(0, 3, 2, 4); }",
                         {storage(sizes)}));
   bind(make_compute(group_counter, {storage(results)}));
   vkCmdDispatchIndirect(commands, sizes.handle, 0);
   vkCmdDispatchIndirect(commands, sizes.handle, 4);
   barrier();
   EXPECT_EQ(read<uint32_t>(results), (word_list{3, 2, 4, 24}));
}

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
   EXPECT_EQ(read<uint32_t>(results)[3], 2U + 4U);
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

TEST_F(simulated_compute, halves_round_to_their_precision)
{
   NEEDS("shaderFloat16");
   const buffer values = make_buffer(std::vector{2048.0F, 3.0F, 0.1F, 70000.0F});
   dispatch(make_compute(R"(
      #extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
      layout(binding = 0) buffer block { vec4 values; };
      void main()
      {
         const f16vec4 h = f16vec4(values);
         values = vec4(h.x + h.y, h.y * h.z, sqrt(h.x + h.x), h.w);
      })",
                         {storage(values)}));
   EXPECT_EQ(read<float>(values), (std::vector{2052.0F, 0.2998046875F, 64.0F, INFINITY}));
}

} // namespace
} // namespace tepui::test
