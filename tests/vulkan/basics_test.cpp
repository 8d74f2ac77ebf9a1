#include "vulkan/harness.h"

#include <numeric>

namespace tepui::test {

namespace {

using basics = vulkan_test;

TEST_F(basics, dispatch_reads_and_writes_buffers)
{
   std::vector<uint32_t> numbers(300);
   std::iota(numbers.begin(), numbers.end(), 0);
   const buffer results = make_buffer(numbers.size() * sizeof(uint32_t));
   const pipeline scale = make_compute(R"(
      layout(local_size_x = 100) in;
      layout(binding = 0) readonly buffer source { uint numbers[]; };
      layout(binding = 1) buffer destination { uint results[]; };
      layout(push_constant) uniform constants { uint factor; };
      void main() { results[gl_GlobalInvocationID.x] = numbers[gl_GlobalInvocationID.x] * factor; })",
                                       {storage(make_buffer(numbers)), storage(results)});
   push(scale, 7U);
   dispatch(scale, 3);

   for (uint32_t &number : numbers)
      number *= 7;
   EXPECT_EQ(read<uint32_t>(results), numbers);
}

TEST_F(basics, triangle_interpolates_across_the_target)
{
   const image target = make_image({.format = VK_FORMAT_R32G32B32A32_SFLOAT, .extent = {8, 4, 1}});
   draw(make_graphics({.fragment = R"(
                          layout(location = 0) in vec2 uv;
                          layout(location = 0) out vec4 color;
                          void main() { color = vec4(uv, gl_FragCoord.zw); })",
                       .colors = {target.format}}),
        target);

   const std::vector<vec4> pixels = read<vec4>(target);
   for (uint32_t i = 0; i < pixels.size(); i++) {
      const uint32_t row = i / 8;
      const vec4 expected{(i % 8 + 0.5F) / 8, (row + 0.5F) / 4, 0.5F, 1};
      for (unsigned channel = 0; channel < 4; channel++)
         EXPECT_NEAR(pixels[i][channel], expected[channel], 1e-5) << "pixel " << i;
   }
}

TEST_F(basics, vertices_convert_short_attributes)
{
   NEEDS("vertexPipelineStoresAndAtomics");
   const buffer vertex = make_buffer(std::vector<uint16_t>{0, 0xffff, 0x8000, 0x7fff, 0xc100});
   const buffer results = make_buffer(4 * sizeof(vec4));
   const pipeline copy = make_graphics({.vertex = R"(
         layout(location = 0) in vec4 given[4];
         layout(binding = 0) buffer destination { vec4 results[4]; };
         void main() { results = given; gl_Position = vec4(0); })",
                                        .fragment = "void main() {}",
                                        .descriptors = {storage(results)},
                                        .bindings = {{0, 0}},
                                        .attributes = {{0, 0, VK_FORMAT_R16G16_UNORM, 0},
                                                       {1, 0, VK_FORMAT_R16G16_SNORM, 4},
                                                       {2, 0, VK_FORMAT_R16G16_SNORM, 0},
                                                       {3, 0, VK_FORMAT_R16_SFLOAT, 8}}});
   const VkDeviceSize offset = 0;
   vkCmdBindVertexBuffers(commands, 0, 1, &vertex.handle, &offset);
   draw(copy, make_image());

   const std::vector<vec4> found = read<vec4>(results);
   const vec4 expected[] = {{0, 1, 0, 1}, {-1, 1, 0, 1}, {0, -1.0F / 32767, 0, 1}, {-2.5, 0, 0, 1}};
   for (unsigned i = 0; i < 16; i++)
      EXPECT_FLOAT_EQ(found[i / 4][i % 4], expected[i / 4][i % 4]) << i;
}

TEST_F(basics, triangle_samples_a_texture)
{
   const std::vector<uint32_t> texels{0xff0000ff, 0xff00ff00, 0xffff0000, 0x80402010};
   const image texture = make_image({.extent = {2, 2, 1}});
   write(texture, texels);
   const image target = make_image({.extent = {2, 2, 1}});
   draw(make_graphics({.fragment = R"(
                          layout(binding = 0) uniform sampler2D picture;
                          layout(location = 0) in vec2 uv;
                          layout(location = 0) out vec4 color;
                          void main() { color = texture(picture, uv); })",
                       .descriptors = {sampled(texture.view, make_sampler())}}),
        target);
   EXPECT_EQ(read(target), texels);
}

} // namespace

} // namespace tepui::test
