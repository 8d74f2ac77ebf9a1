#include "vector3.h"
#include "workloads.h"

#include <algorithm>
#include <numbers>

namespace tepui::bench {

using namespace test;

namespace {

// Balls of radius 1 stand in rows in front of the eye, which looks along z, and a very large one is
// behind them. Each has 2,304 triangles, so they range from a pixel to a large part of the picture.

constexpr uint32_t scene_width = 1280;
constexpr uint32_t scene_height = 720;
constexpr uint32_t texture_levels = 10;
constexpr uint32_t texture_size = 1 << (texture_levels - 1);
constexpr uint32_t rings = 24;
constexpr uint32_t segments = 48;
constexpr double pi = std::numbers::pi;

constexpr const char *scene_vertex_source = R"(
   layout(location = 0) in vec3 normal;
   layout(location = 1) in vec2 coordinate;
   layout(location = 2) in vec4 ball;
   layout(binding = 0) uniform view { mat4 projection; vec3 light; };
   layout(location = 0) out vec3 out_position;
   layout(location = 1) out vec3 out_normal;
   layout(location = 2) out vec2 out_coordinate;
   void main()
   {
      out_position = ball.xyz + normal * ball.w;
      out_normal = normal;
      out_coordinate = coordinate * vec2(2.0, 1.0);
      gl_Position = projection * vec4(out_position, 1.0);
   })";

constexpr const char *scene_fragment_source = R"(
   layout(location = 0) in vec3 position;
   layout(location = 1) in vec3 normal;
   layout(location = 2) in vec2 coordinate;
   layout(binding = 0) uniform view { mat4 projection; vec3 light; };
   layout(binding = 1) uniform sampler2D paint;
   layout(location = 0) out vec4 color;
   void main()
   {
      vec3 n = normalize(normal);
      vec3 to_light = normalize(light - position);
      vec3 halfway = normalize(to_light - normalize(position));
      float diffuse = 0.2 + 0.6 * max(dot(n, to_light), 0.0);
      float specular = 0.2 * pow(max(dot(n, halfway), 0.0), 16.0);
      color = vec4(texture(paint, coordinate).rgb * diffuse + specular, 1.0);
   })";

constexpr vector3 light{-6, -8, -2};

std::vector<vec4> place_balls()
{
   std::vector<vec4> balls;
   for (int row = 0; row < 6; row++) {
      for (int column = -4; column <= 4; column++) {
         const auto away = float(row);
         balls.push_back({2.5F * float(column), 1.5F - 1.2F * away, 5 + 2.5F * away, 1});
      }
   }
   balls.push_back({0, 0, 190, 160});
   return balls;
}

/// It is smooth, so that every level of the texture is close to it.
vector3 paint_at(double u, double v)
{
   return {0.6 + 0.4 * std::sin(2 * pi * u), 0.6 + 0.4 * std::cos(2 * pi * u),
           0.6 + 0.4 * std::cos(2 * pi * v)};
}

uint32_t pack_color(vector3 color)
{
   return std::lround(color.x * 255) | std::lround(color.y * 255) << 8 |
          std::lround(color.z * 255) << 16 | 0xff000000;
}

image make_paint(workbench &bench)
{
   const image paint =
      bench.make_image({.extent = {texture_size, texture_size, 1}, .levels = texture_levels});
   for (uint32_t level = 0; level < texture_levels; level++) {
      const uint32_t size = texture_size >> level;
      std::vector<uint32_t> texels;
      for (uint32_t y = 0; y < size; y++) {
         for (uint32_t x = 0; x < size; x++)
            texels.push_back(pack_color(paint_at((x + 0.5) / size, (y + 0.5) / size)));
      }
      bench.write(paint, texels, {level});
   }
   return paint;
}

/// A normal and a texture coordinate for each.
std::vector<float> ball_vertices()
{
   std::vector<float> values;
   for (uint32_t ring = 0; ring <= rings; ring++) {
      for (uint32_t segment = 0; segment <= segments; segment++) {
         const double u = double(segment) / segments;
         const double v = double(ring) / rings;
         const double radius = std::sin(pi * v);
         for (double value : {radius * std::cos(2 * pi * u), std::cos(pi * v),
                              radius * std::sin(2 * pi * u), u, v})
            values.push_back(float(value));
      }
   }
   return values;
}

std::vector<uint16_t> ball_indices()
{
   std::vector<uint16_t> indices;
   for (uint32_t ring = 0; ring < rings; ring++) {
      for (uint32_t segment = 0; segment < segments; segment++) {
         for (uint32_t corner : {0U, 1U, segments + 1, 1U, segments + 2, segments + 1})
            indices.push_back(ring * (segments + 1) + segment + corner);
      }
   }
   return indices;
}

/// By casting a ray at true spheres.
vector3 color_seen(const std::vector<vec4> &balls, uint32_t x, uint32_t y)
{
   const vector3 ray =
      vector3{(2 * x + 1.0 - scene_width) / scene_height, (2 * y + 1.0) / scene_height - 1, 2}
         .normalized();
   double nearest = INFINITY;
   vector3 normal;
   for (const vec4 &ball : balls) {
      const vector3 center{ball[0], ball[1], ball[2]};
      const double along = center.dot(ray);
      const double square = along * along - center.dot(center) + ball[3] * ball[3];
      if (square > 0 && along - std::sqrt(square) < nearest) {
         nearest = along - std::sqrt(square);
         normal = (ray * nearest - center).normalized();
      }
   }
   const vector3 to_light = (light - ray * nearest).normalized();
   const double diffuse = 0.2 + 0.6 * std::max(normal.dot(to_light), 0.0);
   const double specular =
      0.2 * std::pow(std::max(normal.dot((to_light - ray).normalized()), 0.0), 16);
   return paint_at(std::atan2(normal.z, normal.x) / pi, std::acos(normal.y) / pi) * diffuse +
          vector3{1, 1, 1} * specular;
}

pipeline make_scene_pipeline(workbench &bench)
{
   const std::vector<vec4> view{{2.0F * scene_height / scene_width, 0, 0, 0},
                                {0, 2, 0, 0},
                                {0, 0, 1, 1},
                                {0, 0, -1, 0},
                                {float(light.x), float(light.y), float(light.z), 0}};
   VkSampler trilinear = bench.make_sampler({.magFilter = VK_FILTER_LINEAR,
                                             .minFilter = VK_FILTER_LINEAR,
                                             .mipmapMode = VK_SAMPLER_MIPMAP_MODE_LINEAR,
                                             .maxLod = VK_LOD_CLAMP_NONE});
   return bench.make_graphics({
      .vertex = scene_vertex_source,
      .fragment = scene_fragment_source,
      .descriptors = {uniform(bench.make_buffer(view)), sampled(make_paint(bench).view, trilinear)},
      .depth_stencil_format = VK_FORMAT_D32_SFLOAT,
      .bindings = {{0, 20, VK_VERTEX_INPUT_RATE_VERTEX}, {1, 16, VK_VERTEX_INPUT_RATE_INSTANCE}},
      .attributes = {{0, 0, VK_FORMAT_R32G32B32_SFLOAT, 0},
                     {1, 0, VK_FORMAT_R32G32_SFLOAT, 12},
                     {2, 1, VK_FORMAT_R32G32B32A32_SFLOAT, 0}},
      .raster = {.cullMode = VK_CULL_MODE_BACK_BIT, .frontFace = VK_FRONT_FACE_COUNTER_CLOCKWISE},
      .depth_stencil = {.depthTestEnable = true,
                        .depthWriteEnable = true,
                        .depthCompareOp = VK_COMPARE_OP_LESS},
   });
}

} // namespace

workload scene(workbench &bench)
{
   const VkExtent3D extent{scene_width, scene_height, 1};
   const image target = bench.make_image({.extent = extent});
   const image depth = bench.make_image({.format = VK_FORMAT_D32_SFLOAT, .extent = extent});
   const std::vector<vec4> balls = place_balls();
   const std::array<VkBuffer, 2> vertices{bench.make_buffer(ball_vertices()).handle,
                                          bench.make_buffer(balls).handle};
   const buffer indices = bench.make_buffer(ball_indices());
   const pipeline shaders = make_scene_pipeline(bench);

   const auto record = [=, &bench] {
      bench.begin_rendering({.colors = {&target}, .depth_stencil = &depth});
      bench.bind(shaders);
      const VkDeviceSize offsets[2] = {};
      vkCmdBindVertexBuffers(bench.commands, 0, 2, vertices.data(), offsets);
      vkCmdBindIndexBuffer(bench.commands, indices.handle, 0, VK_INDEX_TYPE_UINT16);
      for (uint32_t ball = 0; ball < balls.size(); ball++)
         vkCmdDrawIndexed(bench.commands, rings * segments * 6, 1, 0, 0, ball);
      bench.end_rendering();
   };
   const auto check = [=, &bench] {
      const std::vector<std::array<uint8_t, 4>> pixels = bench.read<std::array<uint8_t, 4>>(target);
      return share_failing(pixels.size(), 20000, [&](uint32_t index) {
         const vector3 drawn{pixels[index][0] / 255.0, pixels[index][1] / 255.0,
                             pixels[index][2] / 255.0};
         return (drawn - color_seen(balls, index % scene_width, index / scene_width)).length() <
                0.04;
      });
   };
   return {record, check, 0.02};
}

} // namespace tepui::bench
