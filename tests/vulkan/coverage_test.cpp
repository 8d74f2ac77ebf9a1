// Which samples a primitive covers: fill rules, clipping, viewports, points and lines.

#include "vulkan/canvas.h"

#include <cmath>

namespace tepui::test {
namespace {

struct point {
   double x;
   double y;
};

class coverage : public canvas {
protected:
   static point window(const vertex &corner)
   {
      return {(corner.position[0] + 1.0) * span / 2, (corner.position[1] + 1.0) * span / 2};
   }

   static point sample_at(int x, int y, uint32_t samples)
   {
      const auto [across, down] = samples > 1 ? sample_positions[y / height] : std::array{0.5, 0.5};
      return {x + across, y % height + down};
   }

   /// The top-left rule is the same as moving the sample a little to the right, and far less down.
   static bool covers(std::array<point, 3> corners, point sample)
   {
      int positive = 0;
      int negative = 0;
      for (int i = 0; i < 3; i++) {
         const point from = corners[i];
         const point side{corners[(i + 1) % 3].x - from.x, corners[(i + 1) % 3].y - from.y};
         const double value = side.x * (sample.y - from.y) - side.y * (sample.x - from.x);
         const double moved = value != 0 ? value : side.y != 0 ? -side.y : side.x;
         positive += moved > 0;
         negative += moved < 0;
      }
      return positive == 3 || negative == 3;
   }

   /// Red counts the primitives, and alpha is the last one's.
   static graphics_options counting(uint32_t samples = 1)
   {
      graphics_options options = shading();
      options.blends = {adding};
      options.blends[0].dstAlphaBlendFactor = VK_BLEND_FACTOR_ZERO;
      options.multisample.rasterizationSamples = VkSampleCountFlagBits(samples);
      return options;
   }

   void check_triangles(const vertices &shapes, uint32_t samples)
   {
      picture expected(width * height * samples);
      for (size_t first = 0; first < shapes.size(); first += 3) {
         const std::array corners{window(shapes[first]), window(shapes[first + 1]),
                                  window(shapes[first + 2])};
         const auto [left, right] = std::minmax({corners[0].x, corners[1].x, corners[2].x});
         const auto [top, bottom] = std::minmax({corners[0].y, corners[1].y, corners[2].y});
         for (int y = 0; y < height * int(samples); y++) {
            if (y % height + 1 < top || y % height > bottom)
               continue;
            for (int x = std::max(int(left), 0); x < width && x <= right; x++) {
               if (covers(corners, sample_at(x, y, samples)))
                  expected[y * width + x] = {expected[y * width + x][0] + 1, 0, 0,
                                             shapes[first].value[3]};
            }
         }
      }
      EXPECT_TRUE(matches(
         paint(counting(samples), shapes), [&](int x, int y) { return expected[y * width + x]; },
         0.01F));
   }

   /// All within the viewport, so that no device clips them.
   vertices random_triangles(int count, float size, float step)
   {
      vertices shapes;
      for (int i = 0; i < count; i++) {
         const float x = random(0, std::min<float>(width, span - size), step);
         const float y = random(0, std::min<float>(height, span - size), step);
         for (int corner = 0; corner < 3; corner++) {
            shapes.push_back(
               at(x + random(0, size, step), y + random(0, size, step), {1, 0, 0, float(i)}));
         }
      }
      return shapes;
   }

   graphics_options lines(VkLineRasterizationModeEXT mode, float line_width,
                          VkPrimitiveTopology topology = VK_PRIMITIVE_TOPOLOGY_LINE_LIST)
   {
      graphics_options options = counting();
      options.topology = topology;
      line_state.lineRasterizationMode = mode;
      options.raster.pNext = &line_state;
      options.raster.lineWidth = line_width;
      return options;
   }

   /// Whether a segment leaves a pixel's diamond, worked out as the specification words it.
   static bool leaves_diamond(point from, point to, point center)
   {
      const auto turned = [&](point end) {
         const point moved{end.x - 1e-5 - center.x, end.y - 1e-10 - center.y};
         return std::array{moved.x + moved.y, moved.x - moved.y};
      };
      const auto first = turned(from);
      const auto last = turned(to);
      double enters = 0;
      double leaves = 1;
      for (int axis = 0; axis < 2; axis++) {
         const double one = (-0.5 - first[axis]) / (last[axis] - first[axis]);
         const double other = (0.5 - first[axis]) / (last[axis] - first[axis]);
         enters = std::max(enters, std::min(one, other));
         leaves = std::min(leaves, std::max(one, other));
      }
      return enters < leaves && leaves < 1;
   }

   static bool is_between_diamonds(point end)
   {
      return end.x == std::floor(end.x) && 2 * end.y == std::floor(2 * end.y);
   }

   void check_bresenham(int line_width, float step)
   {
      vertices shapes;
      picture expected(width * height);
      for (int i = 0; i < 150; i++) {
         const vertex first = at(random(20, 130, step), random(20, 80, step), {1, 0, 0, 1});
         const point from = window(first);
         const float reach = i % 3 ? 14 : 2;
         const point to{from.x + random(-reach, reach, step), from.y + random(-reach, reach, step)};
         if (is_between_diamonds(from) || is_between_diamonds(to))
            continue;
         shapes.insert(shapes.end(), {first, at(float(to.x), float(to.y), first.value)});
         const bool is_x_major = std::abs(to.x - from.x) >= std::abs(to.y - from.y);
         for (int k = 0; k < 32 * 32 * line_width; k++) {
            const int x = int(from.x) - 16 + k % 32 + (is_x_major ? 0 : k / 1024 - line_width / 2);
            const int y =
               int(from.y) - 16 + k / 32 % 32 + (is_x_major ? k / 1024 - line_width / 2 : 0);
            const double shift = (line_width - 1) / 2.0 - int(k / 1024);
            if (leaves_diamond(
                   from, to,
                   {x + 0.5 + (is_x_major ? 0 : shift), y + 0.5 + (is_x_major ? shift : 0)}))
               expected[y * width + x] = {expected[y * width + x][0] + 1, 0, 0, 1};
         }
      }
      EXPECT_TRUE(matches(
         paint(lines(VK_LINE_RASTERIZATION_MODE_BRESENHAM_EXT, float(line_width)), shapes),
         [&](int x, int y) { return expected[y * width + x]; }, 0.01F));
   }

   VkPipelineRasterizationLineStateCreateInfoEXT line_state{
      VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_LINE_STATE_CREATE_INFO_EXT};
};

TEST_F(coverage, triangles_keep_the_top_left_rule_and_their_order)
{
   check_triangles(
      join({random_triangles(1500, 4, 0.5F), random_triangles(20, 150, 0.5F),
            random_triangles(1500, 3, 1.0F / 256), random_triangles(150, 30, 1.0F / 256)}),
      1);
}

TEST_F(coverage, triangles_cover_the_standard_samples)
{
   check_triangles(join({random_triangles(1000, 4, 0.125F), random_triangles(10, 150, 0.125F),
                         random_triangles(100, 30, 1.0F / 256)}),
                   4);
}

TEST_F(coverage, more_triangles_than_the_bins_hold_stay_in_order)
{
   constexpr uint32_t rounds = 12;
   graphics_options options = counting();
   options.vertex = R"(
      layout(location = 0) out vec4 value;
      void main()
      {
         int pixel = gl_VertexIndex / 3;
         vec2 corner = vec2(pixel % 150, pixel / 150) + 1.25 * vec2(equal(ivec2(gl_VertexIndex % 3), ivec2(1, 2)));
         gl_Position = vec4(corner / 128.0 - 1.0, 0.5, 1.0);
         value = vec4(1, 0, 0, gl_InstanceIndex);
      })";
   options.bindings = {};
   options.attributes = {};
   const image target = make_target();
   begin({.colors = {&target}});
   bind(make_graphics(options));
   vkCmdDraw(commands, 3 * width * height, rounds, 0, 0);
   end_rendering();
   EXPECT_TRUE(
      matches(read<vec4>(target), [](int, int) { return vec4{rounds, 0, 0, rounds - 1}; }, 0.01F));
}

TEST_F(coverage, a_fan_that_reaches_behind_the_eye_has_no_cracks)
{
   // A plane that fills the view: its depth is 0.5 / w, and it reaches far past every side.
   const auto on_plane = [](float x, float y) {
      return vertex{{x, y, 0.5F, 2 + x / 2}, {1, 0, 0, 1}};
   };
   vertices shapes;
   constexpr int blades = 23;
   for (int i = 0; i < blades; i++) {
      shapes.push_back(on_plane(-0.7F, -1.1F));
      for (const int blade : {i, (i + 1) % blades}) {
         const float angle = float(blade) * 6.2831853F / blades;
         shapes.push_back(on_plane(3 * std::cos(angle) * 3, 5000 * std::sin(angle)));
      }
   }
   EXPECT_TRUE(
      matches(paint(counting(), shapes), [](int, int) { return vec4{1, 0, 0, 1}; }, 1e-4F));
}

TEST_F(coverage, positions_that_are_no_numbers_harm_nothing_else)
{
   vertices shapes;
   for (const float odd : {NAN, INFINITY, -INFINITY, 1e38F, -1e38F, 0.0F, 1e-40F}) {
      for (int component = 0; component < 5; component++) {
         vertices triangle = everywhere(all(0));
         if (component < 4)
            triangle[1].position[component] = odd;
         else
            triangle[1].position = all(odd);
         shapes = join({shapes, triangle});
      }
   }
   for (const VkPrimitiveTopology topology :
        {VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST, VK_PRIMITIVE_TOPOLOGY_LINE_LIST}) {
      graphics_options options = shading("color = vec4(0);");
      options.topology = topology;
      const image target = make_target();
      begin({.colors = {&target}});
      add(make_graphics(options), shapes);
      add(make_graphics(shading()), box(5, 6, 70, 80));
      end_rendering();
      EXPECT_TRUE(matches(
         read<vec4>(target), [](int x, int y) { return all(is_within(x, y, 5, 6, 70, 80)); },
         1e-5F));
   }
}

TEST_F(coverage, culling_follows_the_front_face)
{
   vertices anticlockwise = box(70, 0, 150, 101);
   std::ranges::reverse(anticlockwise);
   graphics_options options = shading("color = vec4(gl_FrontFacing ? 1 : 2);");
   options.dynamic = {VK_DYNAMIC_STATE_CULL_MODE, VK_DYNAMIC_STATE_FRONT_FACE};
   const pipeline bound = make_graphics(options);
   const image target = make_target();
   for (uint32_t state = 0; state < 8; state++) {
      const VkCullModeFlags cull = state % 4;
      const auto front = VkFrontFace(state / 4);
      begin({.colors = {&target}});
      vkCmdSetCullMode(commands, cull);
      vkCmdSetFrontFace(commands, front);
      add(bound, join({box(0, 0, 70, 101), anticlockwise}));
      end_rendering();
      EXPECT_TRUE(matches(read<vec4>(target), [&](int x, int) {
         const uint32_t side = (x < 70) == (front == VK_FRONT_FACE_CLOCKWISE) ? 1 : 2;
         return all(cull & side ? 0 : float(side));
      })) << state;
   }
}

TEST_F(coverage, each_viewport_has_its_transform_and_scissor)
{
   NEEDS("multiViewport", "shaderOutputViewportIndex", "geometryShader",
         "VK_EXT_shader_viewport_index_layer");
   std::vector<VkViewport> viewports;
   std::vector<VkRect2D> scissors;
   vertices shapes;
   for (int i = 0; i < 16; i++) {
      const int left = i % 4 * 36;
      const int top = i / 4 * 24;
      // Odd ones are upside down.
      viewports.push_back(
         {float(left), float(top + i % 2 * 16), 32, i % 2 ? -16.0F : 16.0F, float(i) / 32, 1});
      scissors.push_back({{left + i, 0}, {1000, 1000}});
      shapes = join({shapes, box(-300, -300, 600, 128, all(float(i)), 0)});
   }
   const pipeline bound =
      make_graphics(shading("color = vec4(gl_ViewportIndex, gl_FragCoord.z, 0, 1);", "",
                            "gl_ViewportIndex = int(given.x);",
                            "#extension GL_ARB_shader_viewport_layer_array : require\n"));
   const image target = make_target();
   begin({.colors = {&target}});
   vkCmdSetViewportWithCount(commands, 16, viewports.data());
   vkCmdSetScissorWithCount(commands, 16, scissors.data());
   add(bound, shapes);
   end_rendering();
   EXPECT_TRUE(matches(
      read<vec4>(target),
      [](int x, int y) {
         const int i = x / 36 + y / 24 * 4;
         const bool is_drawn =
            x < 144 && y < 96 && is_within(x % 36, y % 24 - i % 2 * 8, i, 0, 32, 8);
         return is_drawn ? vec4{float(i), float(i) / 32, 0, 1} : vec4{};
      },
      1e-6F));
}

TEST_F(coverage, depth_is_clipped_or_clamped_in_both_conventions)
{
   NEEDS("depthClamp", "depthClipEnable", "depthClipControl", "VK_EXT_depth_clip_enable",
         "VK_EXT_depth_clip_control");
   // z is -2 at the left, and gains 1 in 32 pixels.
   const vertices shapes{at(0, 0, all(1), -2), at(span, 0, all(1), 6), at(0, span, all(1), -2)};
   const image depth = make_target(VK_FORMAT_D32_SFLOAT);
   for (const auto &[clips, clamps, is_negative] :
        std::vector<std::array<bool, 3>>{{1, 0, 0}, {1, 0, 1}, {0, 1, 0}, {0, 1, 1}, {1, 1, 0}}) {
      const VkPipelineRasterizationDepthClipStateCreateInfoEXT clip{
         VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_DEPTH_CLIP_STATE_CREATE_INFO_EXT, nullptr, 0,
         clips};
      const VkPipelineViewportDepthClipControlCreateInfoEXT control{
         VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_DEPTH_CLIP_CONTROL_CREATE_INFO_EXT, nullptr,
         is_negative};
      graphics_options options = shading();
      options.fragment = "";
      options.colors = {};
      options.depth_stencil_format = depth.format;
      options.depth_stencil = {
         .depthTestEnable = true, .depthWriteEnable = true, .depthCompareOp = VK_COMPARE_OP_ALWAYS};
      options.raster = {.pNext = &clip, .depthClampEnable = clamps};
      options.adjust = [&](VkGraphicsPipelineCreateInfo &info) {
         const_cast<VkPipelineViewportStateCreateInfo *>(info.pViewportState)->pNext = &control;
      };
      begin({.depth_stencil = &depth});
      const VkViewport viewport{0, 0, span, span, 0.75F, 0.25F};
      vkCmdSetViewportWithCount(commands, 1, &viewport);
      add(make_graphics(options), shapes);
      end_rendering();
      const std::vector<float> depths = read<float>(depth);
      for (int x = 0; x < width; x++) {
         const float z = (float(x) + 0.5F) / 32 - 2;
         const float unit = is_negative ? (z + 1) / 2 : z;
         const float kept = std::clamp(unit, 0.0F, 1.0F);
         ASSERT_NEAR(depths[70 * width + x], clips && kept != unit ? 1 : 0.75F - kept / 2, 1e-5)
            << "at " << x << " with " << clips << clamps << is_negative;
      }
   }
}

TEST_F(coverage, clip_and_cull_distances_cut_and_reach_the_fragment_shader)
{
   NEEDS("shaderClipDistance", "shaderCullDistance");
   const auto declared = [](const std::string &mode) {
      return mode + " float gl_ClipDistance[5]; " + mode + " float gl_CullDistance[2];";
   };
   const graphics_options options =
      shading("color = vec4(gl_ClipDistance[0], gl_ClipDistance[4], gl_CullDistance[1], 1);",
              declared("in"), R"(
         vec2 pixel = (position.xy + 1.0) * 128.0;
         gl_ClipDistance = float[](pixel.x - 10.0, 1.0, 90.0 - pixel.y, 0.0, 140.25 - pixel.x - pixel.y);
         gl_CullDistance = float[](1.0, given.x);)",
              declared("out"));
   vertices partly_negative = everywhere(all(-1));
   partly_negative[1].value = all(255);
   EXPECT_TRUE(matches(
      paint(options, join({partly_negative, everywhere(all(-1))})),
      [](int x, int y) {
         const vec4 value{float(x) - 9.5F, 139.25F - float(x + y), float(x) - 0.5F, 1};
         return value[0] > 0 && value[1] > 0 && y < 90 ? value : vec4{};
      },
      0.01F));
}

TEST_F(coverage, points_are_squares_with_coordinates)
{
   NEEDS("largePoints");
   const vertices points{at(3.5F, 2.5F, all(1)), at(10.25F, 10.75F, all(2)), at(64, 64, all(40)),
                         at(140.125F, 20.5F, all(30.5F), 0.5F, 4), at(20.75F, 90.25F, all(7))};
   graphics_options options =
      shading("color = vec4(gl_PointCoord, value.x, 1);", "", "gl_PointSize = given.x;");
   options.topology = VK_PRIMITIVE_TOPOLOGY_POINT_LIST;
   EXPECT_TRUE(matches(
      paint(options, points),
      [&](int x, int y) {
         for (vertex drawn : points) {
            const float size = drawn.value[0];
            const float w = drawn.position[3];
            const point center = window({{drawn.position[0] / w, drawn.position[1] / w}});
            const auto s = float(0.5 + (x + 0.5 - center.x) / size);
            const auto t = float(0.5 + (y + 0.5 - center.y) / size);
            if (s >= 0 && s < 1 && t >= 0 && t < 1)
               return vec4{s, t, size, 1};
         }
         return vec4{};
      },
      1e-4F));
}

TEST_F(coverage, rectangular_lines_cover_their_rectangles)
{
   NEEDS("wideLines", "rectangularLines", "VK_EXT_line_rasterization");
   const vertices shapes{at(10, 10, all(0)),    at(140, 40, all(1)), at(100.3F, 95, all(0)),
                         at(90, 50.2F, all(1)), at(70, 90, all(0)),  at(12, 45, all(1))};
   for (const auto &[line_width, samples] : {std::pair(1.0F, 1U), {6.5F, 1U}, {3.0F, 4U}}) {
      graphics_options options = lines(VK_LINE_RASTERIZATION_MODE_RECTANGULAR_EXT, line_width);
      options.fragment = shading("color = vec4(1, value.x, 0, 1);").fragment;
      options.multisample.rasterizationSamples = VkSampleCountFlagBits(samples);
      EXPECT_TRUE(matches(
         paint(options, shapes),
         [&](int x, int y) -> std::optional<vec4> {
            for (size_t first = 0; first < shapes.size(); first += 2) {
               const point from = window(shapes[first]);
               const point way{window(shapes[first + 1]).x - from.x,
                               window(shapes[first + 1]).y - from.y};
               const double length = std::hypot(way.x, way.y);
               const point sample = sample_at(x, y, samples);
               const double along =
                  ((sample.x - from.x) * way.x + (sample.y - from.y) * way.y) / length;
               const double aside =
                  ((sample.x - from.x) * way.y - (sample.y - from.y) * way.x) / length;
               const double margin =
                  std::min({along, length - along, line_width / 2 - std::abs(aside)});
               if (std::abs(margin) < 0.01)
                  return std::nullopt;
               if (margin > 0)
                  return vec4{1, float(along / length), 0, 1};
            }
            return vec4{};
         },
         samples > 1 ? 0.02F : 1e-3F))
         << line_width;
   }
}

// The specification lets a device be a pixel away from the ideal rule. These ask for the ideal.
TEST_F(coverage, bresenham_lines_leave_their_diamonds)
{
   NEEDS("bresenhamLines", "wideLines");
   if (!host.is_tepui())
      GTEST_SKIP() << "only Tepui promises the ideal rule";
   check_bresenham(1, 1.0F / 256);
   check_bresenham(1, 0.25F);
   check_bresenham(3, 0.5F);
   check_bresenham(4, 1.0F / 64);
}

TEST_F(coverage, bresenham_lines_between_whole_numbers_are_half_open)
{
   NEEDS("bresenhamLines");
   const vec4 once{1, 0, 0, 1};
   const vertices shapes{at(20, 5.5F, once), at(30, 5.5F, once), at(5.5F, 20, once),
                         at(5.5F, 30, once)};
   EXPECT_TRUE(matches(
      paint(lines(VK_LINE_RASTERIZATION_MODE_BRESENHAM_EXT, 1), shapes),
      [&](int x, int y) { return std::min(x, y) == 5 && std::max(x, y) / 10 == 2 ? once : vec4{}; },
      1e-4F));
}

TEST_F(coverage, the_stipple_goes_on_along_a_strip)
{
   NEEDS("stippledBresenhamLines", "stippledRectangularLines");
   line_state.stippledLineEnable = true;
   line_state.lineStippleFactor = 3;
   line_state.lineStipplePattern = 0x2d0f;
   const auto kept = [](int counter) {
      return 0x2d0f >> (counter / 3 % 16) & 1 ? vec4{1, 0, 0, 1} : vec4{};
   };
   for (const auto mode :
        {VK_LINE_RASTERIZATION_MODE_BRESENHAM_EXT, VK_LINE_RASTERIZATION_MODE_RECTANGULAR_EXT}) {
      const float start = mode == VK_LINE_RASTERIZATION_MODE_BRESENHAM_EXT ? 5.5F : 5;
      const auto along = [&](float distance) { return at(start + distance, 9.5F, {1, 0, 0, 1}); };
      EXPECT_TRUE(matches(
         paint(lines(mode, 1, VK_PRIMITIVE_TOPOLOGY_LINE_STRIP), {along(0), along(50), along(130)}),
         [&](int x, int y) { return is_within(x, y, 5, 9, 135, 10) ? kept(x - 5) : vec4{}; },
         1e-4F))
         << mode;
      EXPECT_TRUE(matches(
         paint(lines(mode, 1), {along(0), along(50), along(50), along(130)}),
         [&](int x, int y) {
            return is_within(x, y, 5, 9, 135, 10) ? kept(x < 55 ? x - 5 : x - 55) : vec4{};
         },
         1e-4F))
         << mode;
   }
}

TEST_F(coverage, polygon_modes_draw_edges_and_corners)
{
   NEEDS("fillModeNonSolid");
   const vertices corners{at(10.5F, 10.5F), at(130.5F, 20.5F), at(70.5F, 90.5F)};
   const vertices culled{at(5.5F, 5.5F), at(5.5F, 50.5F), at(50.5F, 5.5F)};
   for (const VkPolygonMode mode : {VK_POLYGON_MODE_LINE, VK_POLYGON_MODE_POINT}) {
      graphics_options parts = shading("color = vec4(1);", "", "gl_PointSize = 1.0;");
      graphics_options polygons = parts;
      polygons.raster = {.polygonMode = mode, .cullMode = VK_CULL_MODE_FRONT_BIT};
      const bool is_line = mode == VK_POLYGON_MODE_LINE;
      parts.topology =
         is_line ? VK_PRIMITIVE_TOPOLOGY_LINE_STRIP : VK_PRIMITIVE_TOPOLOGY_POINT_LIST;
      const picture expected = paint(parts, join({corners, {corners[0]}}));
      EXPECT_GE(std::ranges::count(expected, all(1)), is_line ? 300 : 3);
      EXPECT_TRUE(matches(paint(polygons, join({corners, culled})),
                          [&](int x, int y) { return expected[y * width + x]; }));
   }
}

TEST_F(coverage, primitives_go_to_their_layers)
{
   NEEDS("shaderOutputLayer", "geometryShader");
   const image target = make_target(floats, 1, 3);
   begin({.colors = {&target}, .clear_color = {{9, 9, 9, 9}}});
   add(make_graphics(shading("color = vec4(gl_Layer);", "", "gl_Layer = int(given.x);",
                             "#extension GL_ARB_shader_viewport_layer_array : require\n")),
       join({box(0, 0, 90, 101, all(2)), box(0, 0, 30, 101, all(0)), box(0, 0, 60, 101, all(1))}));
   end_rendering();
   EXPECT_TRUE(matches(read<vec4>(target), [](int x, int y) {
      const int layer = y / height;
      return all(x < 30 + 30 * layer ? float(layer) : 9);
   }));
}

TEST_F(coverage, views_are_drawn_and_cleared_in_their_layers)
{
   NEEDS("multiview", "VK_KHR_multiview");
   const image target = make_target(floats, 1, 3);
   write(target, picture(3 * width * height, all(7)));
   const char *extension = "#extension GL_EXT_multiview : require\n";
   graphics_options options = shading("color = vec4(gl_ViewIndex + 1);", extension,
                                      "gl_Position.x += 0.25 * gl_ViewIndex;", extension);
   options.view_mask = 0b101;
   begin({.colors = {&target}, .view_mask = 0b101});
   add(make_graphics(options), box(0, 0, 40, 101));
   const VkClearAttachment clear{VK_IMAGE_ASPECT_COLOR_BIT, 0, {{{5, 5, 5, 5}}}};
   const VkClearRect strip{{{0, 90}, {width, 5}}, 0, 1};
   vkCmdClearAttachments(commands, 1, &clear, 1, &strip);
   end_rendering();
   EXPECT_TRUE(matches(read<vec4>(target), [](int x, int y) {
      const int view = y / height;
      if (view == 1 || is_within(x, y % height, 0, 90, width, 95))
         return all(view == 1 ? 7 : 5);
      return all(x >= 32 * view && x < 40 + 32 * view ? float(view + 1) : 0);
   }));
}

} // namespace
} // namespace tepui::test
