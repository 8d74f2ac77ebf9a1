#include "vulkan/capture.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace tepui::test {
namespace {

constexpr VkPrimitiveTopology patch_list = VK_PRIMITIVE_TOPOLOGY_PATCH_LIST;

using coordinate = std::array<float, 3>;
/// Four outer ones, then two inner ones.
using levels = std::array<float, 6>;

struct spacing {
   const char *name;
   /// Of the number of segments; -1 for any.
   int parity;

   int segments(float level) const
   {
      const float clamped =
         std::clamp(level, parity == 0 ? 2.0F : 1.0F, parity == 1 ? 63.0F : 64.0F);
      const int count = int(std::ceil(clamped));
      return count + (parity >= 0 && count % 2 != parity);
   }
};

constexpr spacing spacings[] = {
   {"equal_spacing", -1}, {"fractional_even_spacing", 0}, {"fractional_odd_spacing", 1}};

constexpr levels tested_levels[] = {
   {1, 1, 1, 1, 1, 1},      {1, 2, 1, 1, 1, -3},          {1, 1, 1, 1, 2, 5},
   {3, 4, 5, 6, 7, 2},      {2.5, 7.1, 1.2, 3.9, 4.4, 3}, {7.1, 2.5, 3.9, 1.2, 5.5, 9.01},
   {64, 1, 99, 17, 70, 12},
};

class tessellation : public capture_test {
protected:
   /// It takes the levels from the push constants, and captures the coordinates.
   pipeline make_tessellator(const std::string &layout,
                             std::function<void(VkGraphicsPipelineCreateInfo &)> adjust = {})
   {
      return make_capturing({.vertex = "void main() {}",
                             .control = R"(
         layout(vertices = 1) out;
         layout(push_constant) uniform levels { float outer[4]; float inner[2]; };
         void main() { gl_TessLevelOuter = outer; gl_TessLevelInner = inner; })",
                             .evaluation = "layout(" + layout + R"() in;
         layout(location = 0, xfb_offset = 0) out vec3 got;
         void main() { got = gl_TessCoord; gl_PointSize = 1.0; })",
                             .topology = patch_list,
                             .patch_vertices = 1,
                             .adjust = std::move(adjust)});
   }

   std::vector<coordinate> tessellate(const pipeline &tessellator, const levels &given)
   {
      push(tessellator, given);
      return capture<coordinate>(tessellator, drawing(1), 30'000);
   }

   void check_domain(bool is_quads, const spacing &spaced);
};

double signed_area(const coordinate *corners)
{
   double sum = 0;
   for (int i = 0; i < 3; i++) {
      const coordinate &next = corners[(i + 1) % 3];
      sum += double(corners[i][0]) * next[1] - double(next[0]) * corners[i][1];
   }
   return sum / 2;
}

/// Checks that the triangles are wound alike and cover the domain once. Returns the points of the
/// edges that only one of them has.
std::set<coordinate> boundary_of(const std::vector<coordinate> &corners, double area)
{
   std::map<std::pair<coordinate, coordinate>, int> edges;
   double covered = 0;
   for (size_t first = 0; first < corners.size(); first += 3) {
      EXPECT_GE(signed_area(&corners[first]), 0);
      covered += signed_area(&corners[first]);
      for (size_t i = 0; i < 3; i++) {
         edges[{corners[first + i], corners[first + (i + 1) % 3]}]++;
         edges[{corners[first + (i + 1) % 3], corners[first + i]}]--;
      }
   }
   EXPECT_NEAR(covered, area, 1e-6);
   std::set<coordinate> boundary;
   for (const auto &[edge, balance] : edges) {
      if (balance != 0)
         boundary.insert(edge.first);
   }
   return boundary;
}

/// Where the points on the edge of this outer level are along it.
std::set<float> points_along(const std::set<coordinate> &boundary, bool is_quads, int edge)
{
   const int axis = is_quads ? edge % 2 : edge;
   std::set<float> along;
   for (const coordinate &point : boundary) {
      if (point[axis] == float(is_quads && edge >= 2))
         along.insert(point[axis == 0]);
   }
   return along;
}

size_t inner_point_count(bool is_quads, const spacing &spaced, const levels &given)
{
   const auto is_one = [&](float level) { return spaced.segments(level) == 1; };
   if (std::all_of(given.begin(), given.begin() + 3 + is_quads, is_one) && is_one(given[4]) &&
       (!is_quads || is_one(given[5])))
      return 0;
   const auto inner = [&](int i) { return spaced.segments(std::max(given[4 + i], 1.01F)); };
   if (is_quads)
      return size_t(inner(0) - 1) * (inner(1) - 1);
   size_t count = 0;
   for (int segments = inner(0) - 2; segments >= 0; segments -= 2)
      count += std::max(3 * segments, 1);
   return count;
}

void tessellation::check_domain(bool is_quads, const spacing &spaced)
{
   const std::string layout = fmt::format("{}, {}", is_quads ? "quads" : "triangles", spaced.name);
   const pipeline triangles = make_tessellator(layout + ", cw");
   const pipeline points = make_tessellator(layout + ", point_mode");
   std::map<float, std::set<float>> edges_by_level;
   for (const levels &given : tested_levels) {
      SCOPED_TRACE(layout + testing::PrintToString(given));
      const std::vector<coordinate> corners = tessellate(triangles, given);
      const std::set<coordinate> boundary = boundary_of(corners, is_quads ? 1 : 0.5);
      size_t outer_points = 0;
      for (int edge = 0; edge < 3 + is_quads; edge++) {
         const std::set<float> along = points_along(boundary, is_quads, edge);
         EXPECT_EQ(along.size(), spaced.segments(given[edge]) + 1U) << edge;
         EXPECT_TRUE(std::ranges::all_of(along, [&](float x) { return along.contains(1 - x); }));
         EXPECT_EQ(edges_by_level.try_emplace(given[edge], along).first->second, along);
         outer_points += along.size() - 1;
      }
      EXPECT_EQ(boundary.size(), outer_points);

      const std::vector<coordinate> apart = tessellate(points, given);
      EXPECT_EQ(apart.size(), outer_points + inner_point_count(is_quads, spaced, given));
      EXPECT_EQ(std::set(apart.begin(), apart.end()), std::set(corners.begin(), corners.end()));
   }
}

TEST_F(tessellation, covers_triangles_without_cracks)
{
   NEEDS("tessellationShader", "shaderTessellationAndGeometryPointSize");
   for (const spacing &spaced : spacings)
      check_domain(false, spaced);
}

TEST_F(tessellation, covers_quads_without_cracks)
{
   NEEDS("tessellationShader", "shaderTessellationAndGeometryPointSize");
   for (const spacing &spaced : spacings)
      check_domain(true, spaced);
}

TEST_F(tessellation, spaces_isolines_and_their_segments)
{
   NEEDS("tessellationShader");
   const std::vector<coordinate> ends =
      tessellate(make_tessellator("isolines, fractional_odd_spacing"), {1.5, 4, 0, 0, 0, 0});
   std::map<float, std::multiset<float>> lengths;
   for (size_t i = 0; i < ends.size(); i += 2)
      lengths[ends[i][1]].insert(std::abs(ends[i + 1][0] - ends[i][0]));
   ASSERT_EQ(lengths.size(), 2U);
   for (const float line : {0.0F, 0.5F}) {
      const std::vector<float> sorted(lengths[line].begin(), lengths[line].end());
      ASSERT_EQ(sorted.size(), 5U);
      EXPECT_NEAR(sorted[0], sorted[1], 1e-4);
      EXPECT_LT(sorted[1], sorted[2]);
      EXPECT_NEAR(sorted[2], sorted[4], 1e-4);
   }
}

TEST_F(tessellation, winds_by_the_origin_and_discards_by_the_outer_levels)
{
   NEEDS("tessellationShader");
   VkPipelineTessellationDomainOriginStateCreateInfo lower_left{
      VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_DOMAIN_ORIGIN_STATE_CREATE_INFO, nullptr,
      VK_TESSELLATION_DOMAIN_ORIGIN_LOWER_LEFT};
   const pipeline upper = make_tessellator("triangles, ccw");
   const pipeline lower = make_tessellator(
      "triangles, ccw", [&](auto &info) { extend(info.pTessellationState, lower_left); });
   EXPECT_EQ(signed_area(&tessellate(upper, {1, 1, 1, 0, 1, 0}).at(0)), -0.5);
   EXPECT_EQ(signed_area(&tessellate(lower, {1, 1, 1, 0, 1, 0}).at(0)), 0.5);
   EXPECT_TRUE(tessellate(upper, {1, 1, 0, 1, 1, 1}).empty());
   EXPECT_TRUE(tessellate(upper, {NAN, 1, 1, 1, 1, 1}).empty());
}

/// The larger patch takes several vectors of invocations on any processor.
TEST_F(tessellation, shares_outputs_between_invocations_across_barriers)
{
   NEEDS("tessellationShader");
   for (const int size : {3, 32}) {
      const pipeline sum =
         make_capturing({.vertex = passed_index,
                         .control = fmt::format("const int size = {};", size) + R"(
         layout(vertices = size) out;
         layout(location = 0) in int index[];
         layout(location = 0) out ivec2 values[][2];
         layout(location = 2) patch out int totals[2];
         void main() {
            int own = gl_InvocationID;
            values[gl_InvocationID][own % 2].y = index[own % gl_PatchVerticesIn] + 100 * own;
            barrier();
            int opposite = values[size - 1 - own][(size - 1 - own) % 2].y;
            barrier();
            values[gl_InvocationID][0].x = opposite;
            if (own == size - 1)
               totals[gl_PrimitiveID % 2] = gl_PrimitiveID;
            gl_TessLevelOuter[own % 2] = 1.0;
         })",
                         .evaluation = R"(
         layout(isolines) in;
         layout(location = 0) in ivec2 values[][2];
         layout(location = 2) patch in int totals[2];
         layout(location = 0, xfb_offset = 0) out int got;
         void main() {
            int vertex = int(gl_TessCoord.x) * (gl_PatchVerticesIn - 1);
            got = values[vertex][0].x + 10000 * totals[gl_PrimitiveID % 2];
         })",
                         .topology = patch_list,
                         .patch_vertices = 5});
      integers wanted;
      for (int patch = 0; patch < 90; patch++) {
         for (const int own : {size - 1, 0})
            wanted.push_back(5 * patch + own % 5 + 100 * own + 10'000 * patch);
      }
      EXPECT_EQ(capture<int32_t>(sum, drawing(5 * 90 + 4)), wanted) << size;
   }
}

TEST_F(tessellation, feeds_a_geometry_shader_and_counts_each_stage)
{
   NEEDS("tessellationShader", "geometryShader", "pipelineStatisticsQuery",
         "primitiveTopologyPatchListRestart");
   const pipeline chain = make_capturing({.vertex = passed_index,
                                          .control = R"(
      layout(vertices = 2) out;
      layout(location = 0) in int index[];
      layout(location = 0) out int passed[];
      void main() {
         passed[gl_InvocationID] = index[gl_InvocationID];
         gl_TessLevelOuter[gl_InvocationID] = 1 + 2 * gl_InvocationID;
      })",
                                          .evaluation = R"(
      layout(isolines) in;
      layout(location = 0) in int passed[];
      layout(location = 0) out int sum;
      void main() { sum = passed[0] + passed[1]; })",
                                          .geometry = R"(
      layout(lines) in;
      layout(points, max_vertices = 1) out;
      layout(location = 0) in int sum[];
      layout(location = 0, xfb_offset = 0) out int got;
      void main() { got = sum[1] + 100 * gl_PrimitiveIDIn; gl_PointSize = 1.0; EmitVertex(); })",
                                          .topology = patch_list,
                                          .restarts = true,
                                          .patch_vertices = 2});
   VkQueryPool pool = make_queries(VK_QUERY_TYPE_PIPELINE_STATISTICS, 1, 0b11'0001'1010);
   const buffer indices = make_buffer(std::vector<uint16_t>{1, 2, 9, 0xffff, 3, 4});
   vkCmdBindIndexBuffer(commands, indices.handle, 0, VK_INDEX_TYPE_UINT16);
   const auto draw_patches = [&] {
      vkCmdBeginQuery(commands, pool, 0, 0);
      vkCmdDrawIndexed(commands, 6, 1, 0, 0, 0);
      vkCmdEndQuery(commands, pool, 0);
   };
   EXPECT_EQ(capture<int32_t>(chain, draw_patches), (integers{3, 3, 3, 107, 107, 107}));
   // Input primitives, geometry invocations and primitives, patches, and evaluations.
   EXPECT_EQ(read_query(pool, 0, 5), (std::vector<uint64_t>{2, 6, 6, 2, 8}));
}

} // namespace
} // namespace tepui::test
