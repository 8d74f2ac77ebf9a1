#pragma once

#include "vulkan/harness.h"

#include <algorithm>
#include <optional>
#include <random>

namespace tepui::test {

/// Draws shapes given in pixels, on a target that has several tiles and an odd size.
class canvas : public vulkan_test {
protected:
   static constexpr int width = 150;
   static constexpr int height = 101;
   /// The viewport's size, a power of two so that positions stay exact.
   static constexpr float span = 256;
   static constexpr VkFormat floats = VK_FORMAT_R32G32B32A32_SFLOAT;
   static constexpr VkPipelineColorBlendAttachmentState adding{true,
                                                               VK_BLEND_FACTOR_ONE,
                                                               VK_BLEND_FACTOR_ONE,
                                                               VK_BLEND_OP_ADD,
                                                               VK_BLEND_FACTOR_ONE,
                                                               VK_BLEND_FACTOR_ONE,
                                                               VK_BLEND_OP_ADD,
                                                               0xf};
   static constexpr std::array<std::array<double, 2>, 4> sample_positions{
      {{0.375, 0.125}, {0.875, 0.375}, {0.125, 0.625}, {0.625, 0.875}}};

   struct vertex {
      vec4 position;
      vec4 value;
   };
   using vertices = std::vector<vertex>;
   using picture = std::vector<vec4>;
   /// What a pixel should be, unless that is open.
   using model = std::function<std::optional<vec4>(int x, int y)>;

   static vertex at(float x, float y, vec4 value = {1, 1, 1, 1}, float z = 0.5F, float w = 1);
   /// Two clockwise triangles.
   static vertices box(float left, float top, float right, float bottom, vec4 value = {1, 1, 1, 1},
                       float z = 0.5F);
   static vertices everywhere(vec4 value = {1, 1, 1, 1}, float z = 0.5F);
   /// From 0 to 1 across the viewport: x, y and z in the value, and the same z as the depth.
   static vertices ramp();
   static vertices join(std::initializer_list<vertices> parts);

   /// The vertex shader passes `value` on and runs `vertex_code`. The fragment shader has `value`
   /// and `color`, with `declarations` before it.
   static graphics_options shading(const std::string &fragment_code = "color = value;",
                                   const std::string &declarations = "",
                                   const std::string &vertex_code = "",
                                   const std::string &vertex_declarations = "");

   image make_target(VkFormat format = floats, uint32_t samples = 1, uint32_t layers = 1);
   /// It also sets the viewport.
   void begin(const rendering_options &options);
   void add(const pipeline &bound, const vertices &shapes);
   /// On zeros. With several samples, each is a picture, one below the other.
   picture paint(const graphics_options &options, const vertices &shapes);
   /// Of any float or normalized format, through a sampler. Depth is in red.
   picture read_samples(const image &source);
   /// The samples that pass in what `draw` records, within a render scope.
   VkQueryPool count_samples(const rendering_options &options, const std::function<void()> &draw);
   uint64_t result_of(VkQueryPool queries);

   /// The rows go on through samples or layers.
   static testing::AssertionResult matches(const picture &pixels, const model &expected,
                                           float tolerance = 0);

   /// A multiple of `step` from `low`, below `high`.
   float random(float low, float high, float step = 1.0F / 256);

private:
   std::mt19937 generator;
};

inline vec4 all(float value)
{
   return {value, value, value, value};
}

inline bool is_within(int x, int y, int left, int top, int right, int bottom)
{
   return x >= left && x < right && y >= top && y < bottom;
}

} // namespace tepui::test
