#include "vulkan/capture.h"

namespace tepui::test {
namespace {

constexpr VkPrimitiveTopology point_list = VK_PRIMITIVE_TOPOLOGY_POINT_LIST;

using geometry_shader = capture_test;

/// Invocations emit different numbers of vertices, and cut their strips in different places.
TEST_F(geometry_shader, keeps_the_strips_of_its_invocations_apart)
{
   NEEDS("geometryShader");
   const pipeline show = make_capturing({.vertex = passed_index,
                                         .geometry = R"(
      layout(points, invocations = 3) in;
      layout(triangle_strip, max_vertices = 10) out;
      layout(location = 0) in int index[];
      layout(location = 0, xfb_offset = 0) out int got;
      void main() {
         int own = 3 * index[0] + gl_InvocationID;
         for (int i = 0; i < 10; i++) {
            if (i == own % 11)
               return;
            got = 10 * own + i;
            EmitVertex();
            if (i == own % 7)
               EndPrimitive();
         }
      })",
                                         .topology = point_list});
   integers wanted;
   for (int own = 0; own < 3 * 500; own++) {
      for (int i = 0, number = 0; i + 2 < own % 11; i++, number++) {
         if (i == own % 7 + 1)
            number = 0;
         if (own % 7 == i || own % 7 == i + 1)
            continue;
         for (const int corner : {0, 1 + number % 2, 2 - number % 2})
            wanted.push_back(10 * own + i + corner);
      }
   }
   EXPECT_EQ(capture<int32_t>(show, drawing(500), 30'000), wanted);
}

TEST_F(geometry_shader, indexes_inputs_of_every_kind)
{
   NEEDS("geometryShader", "shaderFloat64", "shaderClipDistance");
   const pipeline show = make_capturing({.vertex = R"(
      struct Part { float unread; mat2 turn; };
      layout(location = 0) out Block { Part parts[2]; dvec3 wide; } block;
      layout(location = 9, component = 1) out ivec2 pair;
      out float gl_ClipDistance[3];
      void main() {
         float base = 100.0 * gl_VertexIndex;
         for (int i = 0; i < 2; i++) {
            block.parts[i] = Part(0.0, mat2(1, 2, 3, 4) + (base + 10 * i));
            pair[i] = 5 + int(base) + 10 * i;
            gl_ClipDistance[i + 1] = base + 7 + 10 * i;
         }
         block.wide = dvec3(30, 31, 32) + base;
         gl_Position = vec4(40, 41, 42, 43) + base;
      })",
                                         .geometry = R"(
      layout(lines) in;
      layout(points, max_vertices = 1) out;
      struct Part { float unread; mat2 turn; };
      layout(location = 0) in Block { Part parts[2]; dvec3 wide; } blocks[];
      layout(location = 9, component = 1) in ivec2 pairs[];
      in gl_PerVertex { vec4 gl_Position; float gl_ClipDistance[3]; } gl_in[];
      layout(location = 0, xfb_offset = 0) out int got[5];
      void main() {
         int i = gl_PrimitiveIDIn;
         Part whole[2] = blocks[1 - i].parts;
         got = int[](int(whole[i].turn[i][1 - i]), pairs[i][i], int(blocks[1].wide[i + 1]),
                     int(gl_in[i].gl_ClipDistance[i + 1]), int(gl_in[0].gl_Position[i]));
         gl_PointSize = 1.0;
         EmitVertex();
      })",
                                         .topology = VK_PRIMITIVE_TOPOLOGY_LINE_LIST});
   EXPECT_EQ(capture<int32_t>(show, drawing(4)),
             (integers{102, 5, 131, 7, 40, 213, 315, 332, 317, 241}));
}

TEST_F(geometry_shader, picks_the_layer_the_viewport_and_the_primitive_id)
{
   NEEDS("geometryShader", "multiViewport");
   const image target = make_image({.format = VK_FORMAT_R32_SINT,
                                    .extent = {2, 1, 1},
                                    .type = VK_IMAGE_VIEW_TYPE_2D_ARRAY,
                                    .layers = 3});
   const pipeline spread = make_graphics({.geometry = R"(
      layout(triangles, invocations = 5) in;
      layout(triangle_strip, max_vertices = 3) out;
      layout(location = 0) flat out int shade;
      void main() {
         for (int i = 0; i < 3; i++) {
            gl_Position = gl_in[i].gl_Position;
            gl_Layer = gl_InvocationID / 2;
            gl_ViewportIndex = gl_InvocationID % 2;
            gl_PrimitiveID = 10 * gl_InvocationID;
            shade = i + 1;
            EmitVertex();
         }
      })",
                                          .fragment = R"(
      layout(location = 0) flat in int shade;
      layout(location = 0) out int color;
      void main() { color = gl_PrimitiveID + shade; })",
                                          .colors = {target.format}});
   const VkViewport viewports[] = {{0, 0, 1, 1, 0, 1}, {1, 0, 1, 1, 0, 1}};
   const VkRect2D scissors[] = {{{0, 0}, {1, 1}}, {{1, 0}, {1, 1}}};
   begin_rendering({.colors = {&target}});
   bind(spread);
   vkCmdSetViewportWithCount(commands, 2, viewports);
   vkCmdSetScissorWithCount(commands, 2, scissors);
   vkCmdDraw(commands, 3, 1, 0, 0);
   end_rendering();
   EXPECT_EQ(read<int32_t>(target), (integers{1, 11, 21, 31, 41, 0}));
}

TEST_F(geometry_shader, sees_the_view_as_every_other_stage_does)
{
   NEEDS("multiview", "multiviewGeometryShader", "multiviewTessellationShader");
   const image target = make_image({.format = VK_FORMAT_R32_SINT,
                                    .extent = {1, 1, 1},
                                    .type = VK_IMAGE_VIEW_TYPE_2D_ARRAY,
                                    .layers = 3});
   const std::string multiview = "#extension GL_EXT_multiview : require\n";
   const pipeline sum = make_graphics({.vertex = multiview + R"(
      layout(location = 0) out int sum;
      void main() { sum = gl_ViewIndex; })",
                                       .control = multiview + R"(
      layout(vertices = 1) out;
      layout(location = 0) in int before[];
      layout(location = 0) patch out int sum;
      void main() {
         sum = before[0] + 10 * gl_ViewIndex;
         gl_TessLevelOuter = float[](1, 1, 1, 1);
         gl_TessLevelInner = float[](1, 1);
      })",
                                       .evaluation = multiview + R"(
      layout(triangles) in;
      layout(location = 0) patch in int before;
      layout(location = 0) out int sum;
      void main() {
         sum = before + 100 * gl_ViewIndex;
         gl_Position = vec4(gl_TessCoord.xy * 6.0 - 2.0, 0.0, 1.0);
      })",
                                       .geometry = multiview + R"(
      layout(triangles) in;
      layout(triangle_strip, max_vertices = 3) out;
      layout(location = 0) in int before[];
      layout(location = 0) flat out int sum;
      void main() {
         for (int i = 0; i < 3; i++) {
            sum = before[i] + 1000 * gl_ViewIndex;
            gl_Position = gl_in[i].gl_Position;
            EmitVertex();
         }
      })",
                                       .fragment = R"(
      layout(location = 0) flat in int sum;
      layout(location = 0) out int color;
      void main() { color = sum; })",
                                       .colors = {target.format},
                                       .view_mask = 0b111,
                                       .topology = VK_PRIMITIVE_TOPOLOGY_PATCH_LIST});
   begin_rendering({.colors = {&target}, .view_mask = 0b111});
   bind(sum);
   vkCmdDraw(commands, 3, 1, 0, 0);
   end_rendering();
   EXPECT_EQ(read<int32_t>(target), (integers{0, 1111, 2222}));
}

using feedback = capture_test;

constexpr const char *four_streams = R"(
   layout(points) in;
   layout(points, max_vertices = 6) out;
   layout(location = 0) in int index[];
   layout(location = 0, stream = 0, xfb_buffer = 3, xfb_offset = 0) out int first;
   layout(location = 1, stream = 1, xfb_buffer = 2, xfb_offset = 0) out int second;
   layout(location = 2, stream = 2, xfb_buffer = 1, xfb_offset = 0) out int third;
   layout(location = 3, stream = 3, xfb_buffer = 0, xfb_offset = 0) out int fourth;
   void main() {
      first = index[0];
      gl_PointSize = 1.0;
      EmitStreamVertex(0);
      second = 10 + index[0];
      if (index[0] != 1)
         EmitStreamVertex(1);
      for (int i = 0; i < index[0]; i++) {
         third = 20 + i;
         EmitStreamVertex(2);
      }
      fourth = 30 + index[0];
      EmitStreamVertex(3);
   })";

TEST_F(feedback, writes_and_counts_four_streams_until_their_buffers_are_full)
{
   NEEDS("geometryShader", "geometryStreams");
   const std::vector targets{make_buffer(8), make_buffer(16), make_buffer(16), make_buffer(16)};
   const buffer counters = make_buffer(16);
   VkQueryPool pool = make_queries(VK_QUERY_TYPE_TRANSFORM_FEEDBACK_STREAM_EXT, 4);
   const pipeline split =
      make_capturing({.vertex = passed_index, .geometry = four_streams, .topology = point_list});
   with_feedback(split, targets, counters, [&] {
      for (uint32_t stream = 0; stream < 4; stream++)
         VK_FUNCTION(vkCmdBeginQueryIndexedEXT)(commands, pool, stream, 0, stream);
      vkCmdDraw(commands, 3, 1, 0, 0);
      for (uint32_t stream = 0; stream < 4; stream++)
         VK_FUNCTION(vkCmdEndQueryIndexedEXT)(commands, pool, stream, stream);
   });
   EXPECT_EQ(read<int32_t>(counters), (integers{8, 12, 8, 12}));
   EXPECT_EQ(targets[3].as<int32_t>(), (integers{0, 1, 2, 0}));
   EXPECT_EQ(targets[2].as<int32_t>(), (integers{10, 12, 0, 0}));
   EXPECT_EQ(targets[1].as<int32_t>(), (integers{20, 20, 21, 0}));
   EXPECT_EQ(targets[0].as<int32_t>(), (integers{30, 31}));
   const std::vector<uint64_t> written_and_needed[] = {{3, 3}, {2, 2}, {3, 3}, {2, 3}};
   for (uint32_t stream = 0; stream < 4; stream++)
      EXPECT_EQ(read_query(pool, stream, 2), written_and_needed[stream]) << stream;
}

TEST_F(feedback, counts_generated_primitives_without_being_active)
{
   NEEDS("geometryStreams", "VK_EXT_primitives_generated_query", "primitivesGeneratedQuery",
         "primitivesGeneratedQueryWithRasterizerDiscard",
         "primitivesGeneratedQueryWithNonZeroStreams");
   VkQueryPool pool = make_queries(VK_QUERY_TYPE_PRIMITIVES_GENERATED_EXT, 2);
   begin_rendering({.extent = {1, 1}});
   bind(make_capturing({.vertex = passed_index, .geometry = four_streams, .topology = point_list}));
   for (uint32_t query = 0; query < 2; query++) {
      VK_FUNCTION(vkCmdBeginQueryIndexedEXT)(commands, pool, query, 0, 2 * query);
      vkCmdDraw(commands, 4, 1, 0, 0);
      VK_FUNCTION(vkCmdEndQueryIndexedEXT)(commands, pool, query, 2 * query);
   }
   end_rendering();
   EXPECT_EQ(read_query(pool, 0, 1)[0], 4U);
   EXPECT_EQ(read_query(pool, 1, 1)[0], 6U);
}

TEST_F(feedback, leaves_gaps_resumes_and_writes_only_whole_primitives)
{
   NEEDS("transformFeedback", "VK_EXT_transform_feedback");
   const pipeline write = make_capturing({.vertex = R"(
      layout(xfb_buffer = 0, xfb_stride = 12) out;
      layout(location = 2, component = 3, xfb_offset = 0) out int before;
      layout(location = 0, xfb_offset = 8) out int after;
      layout(xfb_buffer = 1) out gl_PerVertex { layout(xfb_offset = 0) float gl_PointSize; };
      void main() {
         before = gl_VertexIndex;
         after = 10 + gl_VertexIndex;
         gl_PointSize = 20 + gl_VertexIndex;
      })",
                                          .topology = VK_PRIMITIVE_TOPOLOGY_LINE_LIST});
   const std::vector targets{make_buffer(integers(18, -1)), make_buffer(20)};
   const buffer counters = make_buffer(8);
   with_feedback(write, targets, counters, drawing(2));
   with_feedback(write, targets, counters, [&] { vkCmdDraw(commands, 4, 1, 5, 0); });
   EXPECT_EQ(read<int32_t>(targets[0]),
             (integers{0, -1, 10, 1, -1, 11, 5, -1, 15, 6, -1, 16, -1, -1, -1, -1, -1, -1}));
   EXPECT_EQ(targets[1].as<float>(), (std::vector<float>{20, 21, 25, 26, 0}));
   EXPECT_EQ(counters.as<int32_t>(), (integers{48, 16}));
}

TEST_F(feedback, draws_as_many_vertices_as_a_counter_holds)
{
   const pipeline show = make_capturing({.vertex = captured_index, .topology = point_list});
   const buffer counter = make_buffer(4);
   with_feedback(show, {make_buffer(64)}, counter, drawing(8));
   const auto draw_again = [&] {
      VK_FUNCTION(vkCmdDrawIndirectByteCountEXT)(commands, 2, 0, counter.handle, 0, 0, 8);
   };
   EXPECT_EQ(capture<int32_t>(show, draw_again), (integers{0, 1, 2, 3, 0, 1, 2, 3}));
}

} // namespace
} // namespace tepui::test
