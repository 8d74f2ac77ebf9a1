// The ways to start compute work, and the state that must follow it.

#include "vulkan/harness.h"

#include <numeric>

namespace tepui::test {

namespace {

using words = std::vector<uint32_t>;
using dispatches = vulkan_test;

constexpr const char *adding_glsl = R"(
   layout(binding = 0) buffer Sums { uint sums[]; };
   layout(push_constant) uniform Constants { uint place, value; };
   void main() { sums[place] += value; })";

TEST_F(dispatches, an_indirect_one_takes_its_size_from_the_one_before)
{
   const buffer size = make_buffer(16);
   const buffer results = make_buffer(8);
   const pipeline sizing = make_compute(R"(
      layout(binding = 0) buffer Size { uvec4 size; };
      void main() { size = size.y == 0 ? uvec4(9, 3, 2, 4) : uvec4(9, 5, 0, 1); })",
                                        {storage(size)});
   const pipeline counting = make_compute(R"(
      layout(local_size_x = 5, local_size_y = 7) in;
      layout(binding = 0) buffer Results { uint invocations, groups; };
      void main()
      {
         atomicAdd(invocations, 1);
         atomicMax(groups, gl_NumWorkGroups.x * 100 + gl_NumWorkGroups.y * 10 + gl_NumWorkGroups.z);
      })",
                                          {storage(results)});
   // The second time, there are no workgroups.
   for (int round = 0; round < 2; round++) {
      dispatch(sizing);
      bind(counting);
      vkCmdDispatchIndirect(commands, size.handle, 4);
      barrier();
   }
   EXPECT_EQ(read<uint32_t>(results), (words{35 * 24, 324}));
}

TEST_F(dispatches, each_of_many_has_its_own_constants_and_set)
{
   constexpr uint32_t count = 1500;
   const buffer sums[] = {make_buffer(4 * count), make_buffer(4 * count)};
   const pipeline adding[] = {make_compute(adding_glsl, {storage(sums[0])}),
                              make_compute(adding_glsl, {storage(sums[1])})};
   for (uint32_t i = 0; i < 2 * count; i++) {
      bind(adding[i % 2]);
      push(adding[i % 2], std::array{i / 2, i / 2 + i % 2});
      vkCmdDispatch(commands, 1, 1, 1);
   }
   words expected(count);
   for (uint32_t side = 0; side < 2; side++) {
      std::iota(expected.begin(), expected.end(), side);
      EXPECT_EQ(read<uint32_t>(sums[side]), expected);
   }
}

TEST_F(dispatches, a_secondary_buffer_runs_between_others)
{
   const buffer outer = make_buffer(4);
   const buffer inner = make_buffer(4);
   const pipeline outside = make_compute(adding_glsl, {storage(outer)});
   const pipeline inside = make_compute(adding_glsl, {storage(inner)});
   const auto add = [&](const pipeline &bound, uint32_t value) {
      push(bound, std::array{0U, value});
      dispatch(bound);
   };

   const VkCommandBuffer primary = commands;
   const auto one = typed<VkCommandBufferAllocateInfo>(
      {{}, nullptr, command_pool, VK_COMMAND_BUFFER_LEVEL_SECONDARY, 1});
   check(vkAllocateCommandBuffers(device, &one, &commands));
   const auto inherited = typed<VkCommandBufferInheritanceInfo>();
   const auto begin = typed<VkCommandBufferBeginInfo>(
      {{}, nullptr, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT, &inherited});
   check(vkBeginCommandBuffer(commands, &begin));
   add(inside, 20);
   check(vkEndCommandBuffer(commands));
   const VkCommandBuffer secondary = std::exchange(commands, primary);

   for (uint32_t value = 1; value <= 2; value++) {
      add(outside, value);
      vkCmdExecuteCommands(commands, 1, &secondary);
   }
   add(outside, 4);
   EXPECT_EQ(read<uint32_t>(outer), words{7});
   EXPECT_EQ(read<uint32_t>(inner), words{40});
}

TEST_F(dispatches, private_arrays_of_different_sizes_keep_apart)
{
   const buffer results = make_buffer(4 * 80);
   words expected(80);
   for (const uint32_t size : {200, 900, 200}) {
      dispatch(make_compute("const uint size = " + std::to_string(size) + R"(;
         layout(local_size_x = 40) in;
         layout(binding = 0) buffer Results { uint results[]; };
         void main()
         {
            uint id = gl_GlobalInvocationID.x, table[size];
            for (uint i = 0; i < size; i += 5)
               table[i] = i * id;
            barrier();
            results[id] += table[id * 35 % size];
         })",
                            {storage(results)}),
               2);
      for (uint32_t id = 0; id < 80; id++)
         expected[id] += id * 35 % size * id;
   }
   EXPECT_EQ(read<uint32_t>(results), expected);
}

TEST_F(dispatches, a_short_uniform_buffer_is_read_without_robust_access)
{
   gpu trusting({false, {"robustBufferAccess", "robustBufferAccess2", "nullDescriptor"}});
   workbench bench(trusting);
   const buffer result = bench.make_buffer(4);
   bench.dispatch(
      bench.make_compute(R"(
      layout(binding = 0) uniform Given { uvec4 first; uint last; };
      layout(binding = 1) buffer Result { uint result; };
      void main() { result = first.y * last; })",
                         {uniform(bench.make_buffer(words{1, 2, 3, 4, 5})), storage(result)}));
   EXPECT_EQ(bench.read<uint32_t>(result), words{10});
}

TEST_F(dispatches, timestamps_round_one_are_copied_as_the_host_reads_them)
{
   const VkQueryPool pool = make_queries(VK_QUERY_TYPE_TIMESTAMP, 3);
   const buffer results = make_buffer(std::vector<uint64_t>(6, 99));
   const pipeline adding = make_compute(adding_glsl, {storage(make_buffer(4))});
   vkCmdResetQueryPool(commands, pool, 0, 3);
   vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, pool, 0);
   push(adding, std::array{0U, 1U});
   dispatch(adding);
   vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool, 1);
   submit();
   vkCmdCopyQueryPoolResults(commands, pool, 0, 3, results.handle, 0, 16,
                             VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WITH_AVAILABILITY_BIT);
   const std::vector<uint64_t> copied = read<uint64_t>(results);
   uint64_t times[2];
   check(vkGetQueryPoolResults(device, pool, 0, 2, 16, times, 8, VK_QUERY_RESULT_64_BIT));
   EXPECT_LE(times[0], times[1]);
   EXPECT_EQ(copied, (std::vector<uint64_t>{times[0], 1, times[1], 1, 99, 0}));
}

} // namespace

} // namespace tepui::test
