// Shaders' memory: bounds, descriptors, addresses, atomics and order.
#include "vulkan/harness.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace tepui::test {

namespace {

using shader_memory = vulkan_test;
using words = std::vector<uint32_t>;

words counting(size_t count, uint32_t first = 0)
{
   words numbers(count);
   std::iota(numbers.begin(), numbers.end(), first);
   return numbers;
}

std::string with_extensions(std::initializer_list<const char *> names, const std::string &code)
{
   std::string source = "#version 460\n";
   for (const char *name : names)
      source += fmt::format("#extension GL_{} : require\n", name);
   return source + "#define id gl_GlobalInvocationID.x\n" + code;
}

/// Consecutive, strided, scattered, uniform, before the start, and far past the end.
constexpr const char *tested_indices[] = {
   "id",     "id * 2",          "id * id % 67",   "gl_WorkGroupID.x * 30",
   "id - 5", "id + 0x3fffffe0", "id * 0x01000000"};

uint32_t index_of(size_t kind, uint32_t id)
{
   return std::array{id,     id * 2,          id * id % 67,   id / 32 * 30,
                     id - 5, id + 0x3fffffe0, id * 0x01000000}[kind];
}

TEST_F(shader_memory, reads_past_the_range_give_zeros)
{
   NEEDS("robustBufferAccess2");
   const buffer source = make_buffer(counting(256, 1));
   for (size_t kind = 0; kind < std::size(tested_indices); kind++) {
      const buffer results = make_buffer(64 * 4);
      dispatch(make_compute(with_extensions({}, fmt::format(R"(
                  layout(local_size_x = 32) in;
                  layout(binding = 0) buffer Source {{ uint source[]; }};
                  layout(binding = 1) buffer Results {{ uint results[]; }};
                  void main() {{ results[id] = source[{}]; }})",
                                                            tested_indices[kind])),
                            {storage(source, 256, 21 * 4), storage(results)}),
               2);
      const words found = read<uint32_t>(results);
      for (uint32_t id = 0; id < 64; id++) {
         // An offset has 32 bits, so an index that is large enough comes round again.
         const uint32_t index = index_of(kind, id);
         if (index < 21 || index * 4 >= 21 * 4) {
            EXPECT_EQ(found[id], index < 21 ? 65 + index : 0) << tested_indices[kind] << " " << id;
         }
      }
   }
}

TEST_F(shader_memory, writes_and_atomics_past_the_range_are_dropped)
{
   NEEDS("robustBufferAccess2");
   for (size_t kind = 0; kind < std::size(tested_indices); kind++) {
      for (const char *statement : {"target[{}] = 7;", "atomicAdd(target[{}], 7);"}) {
         const buffer target = make_buffer(1024);
         dispatch(make_compute(with_extensions({}, R"(
                     layout(local_size_x = 32) in;
                     layout(binding = 0) buffer Target { uint target[]; };
                     void main() { )" + fmt::format(fmt::runtime(statement), tested_indices[kind]) +
                                                      "}"),
                               {storage(target, 256, 21 * 4)}),
                  2);
         words found = read<uint32_t>(target);
         for (uint32_t id = 0; id < 64; id++) {
            if (const uint32_t index = index_of(kind, id); index < 21) {
               EXPECT_NE(found[64 + index], 0U) << statement << tested_indices[kind];
            }
         }
         std::fill_n(&found[64], 21, 0);
         EXPECT_EQ(found, words(256)) << statement << tested_indices[kind];
      }
   }
}

TEST_F(shader_memory, short_and_null_uniform_buffers_read_as_zeros)
{
   NEEDS("robustBufferAccess2", "nullDescriptor");
   const buffer table = make_buffer(counting(256, 1));
   for (const uint32_t rows : {0, 16, 64}) {
      descriptor bound = uniform(table);
      bound.buffers[0] = {rows ? table.handle : nullptr, 0, rows ? rows * 16 : VK_WHOLE_SIZE};
      const buffer results = make_buffer(64 * 16);
      dispatch(make_compute(with_extensions({}, R"(
                  layout(local_size_x = 64) in;
                  layout(binding = 0) uniform Table { uvec4 rows[64]; };
                  layout(binding = 1) buffer Results { uvec4 results[]; };
                  void main() {
                     results[id] = uvec4(rows[1].y, rows[40].x, rows[id].w, rows[gl_NumWorkGroups.x + 20].z);
                  })"),
                            {bound, storage(results)}));
      const auto word = [&](uint32_t index) { return index < rows * 4 ? index + 1 : 0; };
      const std::vector<uvec4> found = read<uvec4>(results);
      for (uint32_t id = 0; id < 64; id++)
         EXPECT_EQ(found[id], uvec4({word(5), word(160), word(id * 4 + 3), word(86)})) << rows;
   }
}

TEST_F(shader_memory, arrays_of_buffers_take_any_index)
{
   NEEDS("shaderUniformBufferArrayDynamicIndexing", "shaderStorageBufferArrayDynamicIndexing",
         "shaderUniformBufferArrayNonUniformIndexing",
         "shaderStorageBufferArrayNonUniformIndexing");
   descriptor tables{VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER};
   descriptor targets{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER};
   std::vector<buffer> results;
   for (uint32_t i = 0; i < 3; i++) {
      tables.buffers.push_back(uniform(make_buffer(counting(4, 100 * i))).buffers[0]);
      targets.buffers.push_back(storage(results.emplace_back(make_buffer(4 * (9 + i)))).buffers[0]);
   }
   dispatch(make_compute(with_extensions({"EXT_nonuniform_qualifier"}, R"(
               layout(local_size_x = 24) in;
               layout(binding = 0) uniform Table { uvec4 row; } tables[3];
               layout(binding = 1) buffer Target { uint count; uint values[]; } targets[3];
               void main() {
                  uint own = id % 3, shared_index = gl_NumWorkGroups.x;
                  targets[nonuniformEXT(own)].values[id / 3] = tables[nonuniformEXT(2 - own)].row.y +
                     tables[shared_index].row.z + targets[nonuniformEXT(own)].values.length() * 1000;
                  atomicAdd(targets[nonuniformEXT(own)].count, 1);
                  atomicAdd(targets[shared_index].count, 10);
               })"),
                         {tables, targets}));
   for (uint32_t i = 0; i < 3; i++) {
      words expected(9 + i);
      expected[0] = i == 1 ? 248 : 8;
      std::fill_n(&expected[1], 8, 100 * (2 - i) + 1 + 102 + (8 + i) * 1000);
      EXPECT_EQ(read<uint32_t>(results[i]), expected);
   }
}

TEST_F(shader_memory, addresses_link_lists)
{
   NEEDS("bufferDeviceAddress", "VK_KHR_buffer_device_address");
   struct node {
      uint64_t next;
      uint32_t value;
      uint32_t total;
   };
   const buffer nodes = make_buffer(40 * sizeof(node));
   for (uint32_t i = 0; i < 40; i++) {
      const node one{i < 3 ? 0 : nodes.address + (i - 3) * sizeof(node), i, 0};
      std::memcpy(nodes.data + i * sizeof(node), &one, sizeof one);
   }
   const pipeline shader = make_compute(
      with_extensions({"EXT_buffer_reference2", "EXT_shader_explicit_arithmetic_types"}, R"(
         layout(local_size_x = 40) in;
         layout(buffer_reference, buffer_reference_align = 16) buffer Node { Node next; uint value, total; };
         layout(push_constant) uniform Constants { Node first; };
         void main() {
            uint total = 0;
            for (Node at = first[id]; uint64_t(at) != 0; at = at.next)
               total += at.value;
            first[id].total = total;
         })"),
      {});
   push(shader, nodes.address);
   dispatch(shader);
   const std::vector<node> found = read<node>(nodes);
   for (uint32_t i = 0; i < 40; i++)
      EXPECT_EQ(found[i].total, i + (i < 3 ? 0 : found[i - 3].total));
}

TEST_F(shader_memory, counters_hand_out_each_number_once)
{
   constexpr uint32_t groups = 300;
   const buffer counters = make_buffer(words{0, 0, ~0U, 0, 0, ~0U, 0, 0});
   const buffer tickets = make_buffer(groups * 50 * 4);
   dispatch(make_compute(with_extensions({}, R"(
               layout(local_size_x = 50) in;
               layout(binding = 0) buffer Counters { uint next, most, least, bits, flips, cleared, swapped; int lowest; };
               layout(binding = 1) buffer Tickets { uint tickets[]; };
               void main() {
                  tickets[id] = atomicAdd(next, 1);
                  atomicMax(most, id); atomicMin(least, id + 9); atomicMin(lowest, -int(id));
                  atomicOr(bits, 1 << id % 20); atomicXor(flips, id); atomicAnd(cleared, ~(id & 12));
                  for (uint seen = 0, before; (before = atomicCompSwap(swapped, seen, seen + 2)) != seen;)
                     seen = before;
               })"),
                         {storage(counters), storage(tickets)}),
            groups);
   words found = read<uint32_t>(tickets);
   std::ranges::sort(found);
   EXPECT_EQ(found, counting(15000));
   EXPECT_EQ(read<uint32_t>(counters),
             words({15000, 14999, 9, 0xfffff, 0, ~12U, 30000, uint32_t(-14999)}));
}

TEST_F(shader_memory, atomics_take_wide_integers)
{
   NEEDS("shaderBufferInt64Atomics", "shaderSharedInt64Atomics", "VK_KHR_shader_atomic_int64");
   const buffer totals = make_buffer(16);
   dispatch(make_compute(with_extensions(
                            {"EXT_shader_atomic_int64", "EXT_shader_explicit_arithmetic_types"}, R"(
                  layout(local_size_x = 40) in;
                  layout(binding = 0) buffer Totals { uint64_t sum; int64_t lowest; };
                  shared uint64_t part;
                  shared int64_t low;
                  void main() {
                     if (gl_LocalInvocationIndex == 0) { part = 0; low = 0; }
                     barrier();
                     atomicAdd(part, 0xffffffffUL);
                     atomicMin(low, -int64_t(id) << 33);
                     barrier();
                     atomicAdd(sum, part);
                     atomicMin(lowest, low);
                  })"),
                         {storage(totals)}),
            5);
   EXPECT_EQ(read<int64_t>(totals), std::vector<int64_t>({0xffffffffL * 40 * 200, -(199L << 33)}));
}

TEST_F(shader_memory, atomics_take_floats)
{
   NEEDS("shaderBufferFloat32Atomics", "shaderBufferFloat32AtomicAdd", "shaderSharedFloat32Atomics",
         "shaderSharedFloat32AtomicAdd");
   const buffer totals = make_buffer(std::vector<float>{0, 64, 0});
   dispatch(make_compute(with_extensions({"EXT_shader_atomic_float"}, R"(
               layout(local_size_x = 40) in;
               layout(binding = 0) buffer Totals { float sum, token, taken; };
               shared float part;
               void main() {
                  atomicExchange(part, 1.0);
                  barrier();
                  atomicAdd(part, 0.25);
                  barrier();
                  atomicAdd(sum, part);
                  atomicAdd(taken, atomicExchange(token, 0.5));
               })"),
                         {storage(totals)}),
            5);
   EXPECT_EQ(read<float>(totals), std::vector<float>({11 * 200, 0.5, 64 + 199 * 0.5}));
}

/// The last workgroup to count itself done sums what all the others wrote.
TEST_F(shader_memory, release_and_acquire_pass_data_between_workgroups)
{
   NEEDS("vulkanMemoryModel", "vulkanMemoryModelDeviceScope",
         "vulkanMemoryModelAvailabilityVisibilityChains", "VK_KHR_vulkan_memory_model");
   const buffer data = make_buffer(4 * (2 + 200 * 32));
   dispatch(make_compute(with_extensions({"KHR_memory_scope_semantics"}, R"(
               #pragma use_vulkan_memory_model
               layout(local_size_x = 32) in;
               layout(binding = 0) buffer Data { uint done, total; nonprivate uint parts[]; };
               const int both = gl_SemanticsAcquireRelease | gl_SemanticsMakeAvailable | gl_SemanticsMakeVisible;
               void main() {
                  parts[id] = id;
                  controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer, both);
                  if (gl_LocalInvocationIndex != 0 ||
                      atomicAdd(done, 1, gl_ScopeDevice, gl_StorageSemanticsBuffer, both) != 199)
                     return;
                  uint sum = 0;
                  for (int i = 0; i < parts.length(); i++)
                     sum += parts[i];
                  atomicStore(total, sum, gl_ScopeDevice, 0, 0);
               })"),
                         {storage(data)}),
            200);
   EXPECT_EQ(read<uint32_t>(data)[1], 6400U * 6399 / 2);
}

TEST_F(shader_memory, shared_variables_can_start_as_zeros)
{
   NEEDS("shaderZeroInitializeWorkgroupMemory", "VK_KHR_zero_initialize_workgroup_memory");
   const buffer results = make_buffer(100 * 20 * 4);
   dispatch(make_compute(with_extensions({"EXT_null_initializer"}, R"(
               layout(local_size_x = 20) in;
               layout(binding = 0) buffer Results { uint results[]; };
               shared uint cells[20] = {};
               void main() {
                  cells[gl_LocalInvocationIndex] += id;
                  barrier();
                  results[id] = cells[gl_LocalInvocationIndex];
               })"),
                         {storage(results)}),
            100);
   EXPECT_EQ(read<uint32_t>(results), counting(2000));
}

TEST_F(shader_memory, workgroup_ids_start_at_the_base)
{
   const buffer results = make_buffer(7 * 3 * 2 * 16);
   const pipeline shader = make_compute(
      R"(layout(local_size_x = 1) in;
         layout(binding = 0) buffer Results { uvec4 results[2][3][7]; };
         void main() {
            uvec3 group = gl_WorkGroupID, count = gl_NumWorkGroups;
            results[group.z - 9][group.y - 1][group.x - 4] += uvec4(group, count.x * 100 + count.y * 10 + count.z);
         })",
      {storage(results)},
      [](VkComputePipelineCreateInfo &info) { info.flags = VK_PIPELINE_CREATE_DISPATCH_BASE_BIT; });
   bind(shader);
   vkCmdDispatchBase(commands, 4, 1, 9, 7, 3, 2);
   barrier();
   const std::vector<uvec4> found = read<uvec4>(results);
   for (uint32_t i = 0; i < found.size(); i++)
      EXPECT_EQ(found[i], uvec4({4 + i % 7, 1 + i / 7 % 3, 9 + i / 21, 732}));
}

TEST_F(shader_memory, clocks_go_forwards)
{
   NEEDS("shaderSubgroupClock", "shaderDeviceClock", "VK_KHR_shader_clock");
   const buffer times = make_buffer(40);
   dispatch(make_compute(
      with_extensions({"ARB_shader_clock", "EXT_shader_realtime_clock", "ARB_gpu_shader_int64"}, R"(
               layout(local_size_x = 1) in;
               layout(binding = 0) buffer Times { uint64_t early; uvec2 late; uvec2 before; uint64_t after; uint work; };
               void main() {
                  early = clockARB();
                  before = clockRealtime2x32EXT();
                  for (int i = 0; i < 1000; i++)
                     atomicAdd(work, 1);
                  late = clock2x32ARB();
                  after = clockRealtimeEXT();
               })"),
      {storage(times)}));
   const std::vector<uint64_t> found = read<uint64_t>(times);
   EXPECT_LT(found[0], found[1]);
   EXPECT_LT(found[2], found[3]);
}

} // namespace

} // namespace tepui::test
