#include "vulkan/capture.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <random>

namespace tepui::test {
namespace {

using primitive_list = std::vector<integers>;

/// The formulas of Vulkan's "Primitive Topologies", for the first vertex provoking.
integers primitive_of(VkPrimitiveTopology topology, int i, int vertices)
{
   switch (topology) {
   case VK_PRIMITIVE_TOPOLOGY_POINT_LIST: return {i};
   case VK_PRIMITIVE_TOPOLOGY_LINE_LIST: return {2 * i, 2 * i + 1};
   case VK_PRIMITIVE_TOPOLOGY_LINE_STRIP: return {i, i + 1};
   case VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST: return {3 * i, 3 * i + 1, 3 * i + 2};
   case VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP: return {i, i + 1 + i % 2, i + 2 - i % 2};
   case VK_PRIMITIVE_TOPOLOGY_TRIANGLE_FAN: return {i + 1, i + 2, 0};
   case VK_PRIMITIVE_TOPOLOGY_LINE_LIST_WITH_ADJACENCY:
      return {4 * i, 4 * i + 1, 4 * i + 2, 4 * i + 3};
   case VK_PRIMITIVE_TOPOLOGY_LINE_STRIP_WITH_ADJACENCY: return {i, i + 1, i + 2, i + 3};
   case VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST_WITH_ADJACENCY:
      return {6 * i, 6 * i + 1, 6 * i + 2, 6 * i + 3, 6 * i + 4, 6 * i + 5};
   default: break;
   }
   const int after = 2 * i + 8 > vertices ? 2 * i + 5 : 2 * i + 6;
   if (i % 2 == 1)
      return {2 * i, 2 * i + 3, 2 * i + 4, after, 2 * i + 2, 2 * i - 2};
   return {2 * i, i == 0 ? 1 : 2 * i - 2, 2 * i + 2, after, 2 * i + 4, 2 * i + 3};
}

primitive_list assemble(VkPrimitiveTopology topology, const integers &indices, int32_t restart = -1)
{
   primitive_list primitives;
   for (auto first = indices.begin(); first < indices.end();) {
      const auto length = int(std::find(first, indices.end(), restart) - first);
      for (int i = 0;; i++) {
         integers corners = primitive_of(topology, i, length);
         if (std::ranges::max(corners) >= length)
            break;
         for (int32_t &corner : corners)
            corner = first[corner];
         primitives.push_back(corners);
      }
      first += std::min<ptrdiff_t>(length + 1, indices.end() - first);
   }
   return primitives;
}

integers counting_to(size_t count)
{
   integers numbers(count);
   std::iota(numbers.begin(), numbers.end(), 0);
   return numbers;
}

integers without_adjacency(const primitive_list &primitives)
{
   integers flat;
   for (integers corners : primitives) {
      if (corners.size() > 3)
         corners = corners.size() == 4 ? integers{corners[1], corners[2]}
                                       : integers{corners[0], corners[2], corners[4]};
      flat.insert(flat.end(), corners.begin(), corners.end());
   }
   return flat;
}

/// Runs of all lengths up to `longest`, between restarts.
integers random_indices(size_t count, int32_t restart, uint32_t longest)
{
   std::mt19937 random(count);
   integers indices;
   while (indices.size() < count) {
      for (uint32_t length = random() % longest; length > 0; length--)
         indices.push_back(int32_t(random() % 250));
      indices.push_back(restart);
   }
   return indices;
}

class assembly : public capture_test, public testing::WithParamInterface<int> {
protected:
   VkPrimitiveTopology topology = VkPrimitiveTopology(GetParam());

   template <typename Index>
   void expect_restarts(const pipeline &show, VkIndexType type, size_t count, uint32_t longest)
   {
      constexpr auto restart = int32_t(Index(~0U));
      const integers indices = random_indices(count, restart, longest);
      const buffer stored = make_buffer(std::vector<Index>(indices.begin(), indices.end()));
      vkCmdBindIndexBuffer(commands, stored.handle, 0, type);
      integers wanted =
         without_adjacency(assemble(topology, {indices.begin() + 2, indices.end()}, restart));
      for (int32_t &index : wanted)
         index += 1000;
      const auto draw_all = [&] { vkCmdDrawIndexed(commands, indices.size() - 2, 1, 2, 1000, 0); };
      EXPECT_EQ(capture<int32_t>(show, draw_all, 4 * indices.size()), wanted);
   }
};

/// The longer draws are shared between threads.
TEST_P(assembly, keeps_the_order_of_primitives_and_instances)
{
   NEEDS("geometryShader", "VK_EXT_provoking_vertex", "transformFeedbackPreservesProvokingVertex");
   const pipeline show = make_capturing({.vertex = captured_index, .topology = topology});
   for (const auto &[count, instances] : {std::pair(1U, 1U), {7, 900}, {13, 1}, {9001, 2}}) {
      const integers once = without_adjacency(assemble(topology, counting_to(count)));
      integers wanted;
      for (uint32_t i = 0; i < instances; i++)
         wanted.insert(wanted.end(), once.begin(), once.end());
      EXPECT_EQ(capture<int32_t>(show, drawing(count, instances), 60'000), wanted) << count;
   }
}

TEST_P(assembly, restarts_with_each_type_of_index)
{
   NEEDS("geometryShader", "VK_EXT_primitive_topology_list_restart", "primitiveTopologyListRestart",
         "VK_EXT_index_type_uint8", "indexTypeUint8");
   const pipeline show =
      make_capturing({.vertex = captured_index, .topology = topology, .restarts = true});
   expect_restarts<uint8_t>(show, VK_INDEX_TYPE_UINT8_EXT, 200, 12);
   expect_restarts<uint16_t>(show, VK_INDEX_TYPE_UINT16, 5000, 20);
   expect_restarts<uint32_t>(show, VK_INDEX_TYPE_UINT32, 9000, 4000);
}

TEST_P(assembly, gives_a_geometry_shader_all_vertices_and_an_id)
{
   NEEDS("geometryShader");
   constexpr const char *inputs[] = {
      "", "points", "lines", "triangles", "lines_adjacency", "", "triangles_adjacency"};
   const size_t corners = primitive_of(topology, 0, 6).size();
   const pipeline show =
      make_capturing({.vertex = passed_index,
                      .geometry = fmt::format("layout({}) in;", inputs[corners]) + R"(
         layout(points, max_vertices = 7) out;
         layout(location = 0) in int index[];
         layout(location = 0, xfb_offset = 0) out int got;
         void main() {
            for (int i = 0; i <= index.length(); i++) {
               got = i == 0 ? gl_PrimitiveIDIn : index[i - 1];
               gl_PointSize = 1.0;
               EmitVertex();
            }
         })",
                      .topology = topology});
   for (const uint32_t count : {6, 9, 2000}) {
      integers wanted;
      for (int instance = 0; instance < 2; instance++) {
         int32_t id = 0;
         for (const integers &primitive : assemble(topology, counting_to(count))) {
            wanted.push_back(id++);
            wanted.insert(wanted.end(), primitive.begin(), primitive.end());
         }
      }
      EXPECT_EQ(capture<int32_t>(show, drawing(count, 2), 20'000), wanted) << count;
   }
}

TEST_P(assembly, can_put_the_provoking_vertex_last)
{
   NEEDS("geometryShader", "provokingVertexLast", "transformFeedbackPreservesProvokingVertex");
   VkPipelineRasterizationProvokingVertexStateCreateInfoEXT last{
      VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_PROVOKING_VERTEX_STATE_CREATE_INFO_EXT, nullptr,
      VK_PROVOKING_VERTEX_MODE_LAST_VERTEX_EXT};
   const pipeline show =
      make_capturing({.vertex = captured_index, .topology = topology, .adjust = [&](auto &info) {
                         extend(info.pRasterizationState, last);
                      }});
   // It is the highest one, and the winding stays.
   const primitive_list primitives = assemble(topology, counting_to(14));
   integers wanted = without_adjacency(primitives);
   const auto size = ptrdiff_t(wanted.size() / primitives.size());
   for (auto first = wanted.begin(); first != wanted.end(); first += size)
      std::rotate(first, std::max_element(first, first + size) + 1, first + size);
   EXPECT_EQ(capture<int32_t>(show, drawing(14)), wanted);
}

INSTANTIATE_TEST_SUITE_P(topologies, assembly,
                         testing::Range(0, int(VK_PRIMITIVE_TOPOLOGY_PATCH_LIST)));

using indexed_draw = capture_test;

TEST_F(indexed_draw, shades_each_vertex_of_a_mesh_about_once)
{
   NEEDS("pipelineStatisticsQuery");
   constexpr uint32_t side = 40;
   std::vector<uint32_t> indices;
   for (uint32_t cell = 0; cell < side * side; cell++) {
      for (const uint32_t corner : {0U, 1U, side + 1, 1U, side + 2, side + 1})
         indices.push_back(cell + cell / side + corner);
   }
   VkQueryPool pool = make_queries(VK_QUERY_TYPE_PIPELINE_STATISTICS, 1, 0b111);
   vkCmdBindIndexBuffer(commands, make_buffer(indices).handle, 0, VK_INDEX_TYPE_UINT32);
   const auto draw_mesh = [&] {
      vkCmdBeginQuery(commands, pool, 0, 0);
      vkCmdDrawIndexed(commands, indices.size(), 1, 0, 0, 0);
      vkCmdEndQuery(commands, pool, 0);
   };
   EXPECT_EQ(
      capture<uint32_t>(make_capturing({.vertex = captured_index}), draw_mesh, indices.size()),
      indices);
   const std::vector<uint64_t> counts = read_query(pool, 0, 3);
   EXPECT_EQ(counts[0], indices.size());
   EXPECT_EQ(counts[1], indices.size() / 3);
   EXPECT_GE(counts[2], (side + 1) * (side + 1));
   EXPECT_LT(counts[2], 3 * (side + 1) * (side + 1) / 2);
}

/// It makes more than the rasteriser keeps at a time.
TEST_F(indexed_draw, draws_the_last_of_many_points_on_top)
{
   constexpr uint32_t count = 400'000;
   const image target = make_image({.format = VK_FORMAT_R32_UINT});
   draw(make_graphics({.vertex = R"(
                          layout(location = 0) flat out uint index;
                          void main() {
                             index = gl_VertexIndex;
                             vec2 pixel = vec2(index % 16, index / 16 % 16) + 0.5;
                             gl_Position = vec4(pixel / 8.0 - 1.0, 0.0, 1.0);
                             gl_PointSize = 1.0;
                          })",
                       .fragment = R"(
                          layout(location = 0) flat in uint index;
                          layout(location = 0) out uint color;
                          void main() { color = index; })",
                       .colors = {target.format},
                       .topology = VK_PRIMITIVE_TOPOLOGY_POINT_LIST}),
        target, count);
   const std::vector<uint32_t> pixels = read(target);
   for (uint32_t index = count - 256; index < count; index++)
      ASSERT_EQ(pixels[index % 256], index);
}

} // namespace
} // namespace tepui::test
