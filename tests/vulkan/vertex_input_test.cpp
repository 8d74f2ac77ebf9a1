#include "compiler/formats/texels.h"
#include "vulkan/capture.h"

#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <numeric>
#include <random>

namespace tepui::test {
namespace {

using vertex_input = capture_test;

constexpr VkPrimitiveTopology points = VK_PRIMITIVE_TOPOLOGY_POINT_LIST;

/// Copies one attribute to feedback for each of the types.
std::string copying_shader(const std::vector<std::string> &types, uint32_t locations_each = 1)
{
   std::string declarations = "#extension GL_EXT_shader_explicit_arithmetic_types : enable\n";
   std::string body;
   for (uint32_t i = 0; i < types.size(); i++) {
      declarations += fmt::format("layout(location = {0}) in {1} given{0};\n"
                                  "layout(location = {0}, xfb_offset = {2}) out {1} got{0};\n",
                                  i * locations_each, types[i], 16 * i * locations_each);
      body += fmt::format("got{0} = given{0};\n", i * locations_each);
   }
   return declarations + "void main() { gl_PointSize = 1.0;\n" + body + "}";
}

void expect_attribute(const format_info &format, const std::byte *stored, const uvec4 &got)
{
   const texel_value wanted = unpack_texel(format, stored);
   for (unsigned i = 0; i < 4; i++) {
      const auto number = std::bit_cast<float>(got[i]);
      if (format.is_integer() || got[i] == wanted.uint32[i])
         EXPECT_EQ(got[i], wanted.uint32[i]) << format.name;
      else if (std::isnan(wanted.float32[i]))
         EXPECT_TRUE(std::isnan(number)) << format.name;
      else
         EXPECT_NEAR(number, wanted.float32[i], format.is_srgb() ? 2e-3 : 1e-6) << format.name;
   }
}

std::vector<const format_info *> vertex_formats(const gpu &host, bool are_wide)
{
   std::vector<const format_info *> formats;
   for (const format_info &format : all_formats()) {
      if ((format.bits == 64) == are_wide && host.format_properties(format.format).bufferFeatures &
                                                VK_FORMAT_FEATURE_VERTEX_BUFFER_BIT)
         formats.push_back(&format);
   }
   return formats;
}

/// The elements are tight, so that they lie at every alignment that the format allows, and the last
/// one ends with its buffer.
TEST_F(vertex_input, converts_every_format)
{
   constexpr uint32_t count = 21;
   constexpr size_t per_pipeline = 12;
   std::mt19937 random(1);
   const std::vector<const format_info *> formats = vertex_formats(host, false);
   ASSERT_GT(formats.size(), 40U);
   for (size_t first = 0; first < formats.size(); first += per_pipeline) {
      const auto some =
         std::span(formats).subspan(first, std::min(per_pipeline, formats.size() - first));
      graphics_options options{.topology = points};
      std::vector<std::string> types;
      std::vector<buffer> sources;
      for (const format_info *format : some) {
         const auto index = uint32_t(types.size());
         types.emplace_back(!format->is_integer()        ? "vec4"
                            : format->is_signed_number() ? "ivec4"
                                                         : "uvec4");
         options.bindings.push_back({index, format->bytes});
         options.attributes.push_back({index, index, format->format, 0});
         const buffer &source = sources.emplace_back(make_buffer(size_t(count) * format->bytes));
         std::generate_n(source.data, source.size, [&] { return std::byte(random()); });
         bind_vertices(index, source);
      }
      options.vertex = copying_shader(types);
      const std::vector<uvec4> got = capture<uvec4>(make_capturing(options), drawing(count));
      ASSERT_EQ(got.size(), count * some.size());
      for (size_t i = 0; i < got.size(); i++) {
         const format_info &format = *some[i % some.size()];
         expect_attribute(format, sources[i % some.size()].data + i / some.size() * format.bytes,
                          got[i]);
      }
   }
}

TEST_F(vertex_input, copies_every_64_bit_format)
{
   NEEDS("shaderFloat64", "shaderInt64");
   std::vector<uint64_t> numbers(12);
   std::iota(numbers.begin(), numbers.end(), 0x4010'0000'0000'0123);
   const buffer source = make_buffer(numbers);
   for (const format_info *format : vertex_formats(host, true)) {
      const char *prefix = !format->is_integer() ? "f" : format->is_signed_number() ? "i" : "u";
      const char *scalar = *prefix == 'f' ? "double" : *prefix == 'i' ? "int64_t" : "uint64_t";
      const std::string type =
         format->channels == 1 ? scalar : fmt::format("{}64vec{}", prefix, format->channels);
      bind_vertices(0, source);
      const pipeline copy = make_capturing({.vertex = copying_shader({type}, 2),
                                            .bindings = {{0, format->bytes}},
                                            .attributes = {{0, 0, format->format, 0}},
                                            .topology = points});
      EXPECT_EQ(capture<uint64_t>(copy, drawing(3)),
                std::vector(numbers.begin(), numbers.begin() + 3L * format->channels))
         << format->name;
   }
}

TEST_F(vertex_input, takes_components_and_matrices_from_one_binding)
{
   std::vector<float> numbers(32);
   std::iota(numbers.begin(), numbers.end(), 0);
   bind_vertices(2, make_buffer(numbers), 4);
   const pipeline pick = make_capturing({.vertex = R"(
      layout(location = 3, component = 1) in vec2 middle;
      layout(location = 3, component = 3) in float missing;
      layout(location = 5) in mat2 columns;
      layout(location = 0, xfb_offset = 0) out vec4 got;
      void main() { got = vec4(middle, missing, columns[gl_VertexIndex].y); gl_PointSize = 1.0; })",
                                         .bindings = {{2, 40}},
                                         .attributes = {{3, 2, VK_FORMAT_R32G32B32_SFLOAT, 0},
                                                        {5, 2, VK_FORMAT_R32G32_SFLOAT, 12},
                                                        {6, 2, VK_FORMAT_R32G32_SFLOAT, 24}},
                                         .topology = points});
   EXPECT_EQ(capture<vec4>(pick, drawing(2)), (std::vector<vec4>{{2, 3, 1, 5}, {12, 13, 1, 18}}));
}

TEST_F(vertex_input, reads_zeros_outside_the_buffer)
{
   NEEDS("robustBufferAccess2");
   const buffer source = make_buffer(integers{1, 2, 3, 4, 5});
   bind_vertices(0, source);
   bind_vertices(1, source, 12);
   const buffer indices = make_buffer(std::vector<uint32_t>{1, 2, 0x2000'0000, 0});
   vkCmdBindIndexBuffer(commands, indices.handle, 0, VK_INDEX_TYPE_UINT32);
   const pipeline copy = make_capturing(
      {.vertex = R"(
         layout(location = 0) in ivec2 pair;
         layout(location = 1) in int each;
         layout(location = 0, xfb_offset = 0) out int got;
         void main() { got = pair.y + 10 * each; gl_PointSize = 1.0; })",
       .bindings = {{0, 8}, {1, 4, VK_VERTEX_INPUT_RATE_INSTANCE}},
       .attributes = {{0, 0, VK_FORMAT_R32G32_SINT, 0}, {1, 1, VK_FORMAT_R32_SINT, 0}},
       .topology = points});
   EXPECT_EQ(capture<int32_t>(copy, [&] { vkCmdDrawIndexed(commands, 4, 2, 0, 0, 1); }),
             (integers{54, 50, 50, 52, 4, 0, 0, 2}));
}

TEST_F(vertex_input, steps_instances_by_their_divisors)
{
   NEEDS("VK_EXT_vertex_attribute_divisor", "vertexAttributeInstanceRateDivisor",
         "vertexAttributeInstanceRateZeroDivisor");
   const VkVertexInputBindingDivisorDescriptionEXT divisors[] = {{1, 3}, {2, 0}};
   VkPipelineVertexInputDivisorStateCreateInfoEXT dividing{
      VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_DIVISOR_STATE_CREATE_INFO_EXT, nullptr, 2, divisors};
   graphics_options options{
      .vertex = R"(
      layout(location = 0) in int given[3];
      layout(location = 0, xfb_offset = 0) out int got;
      void main() { got = 100 * given[0] + 10 * given[1] + given[2]; gl_PointSize = 1.0; })",
      .topology = points,
      .adjust = [&](auto &info) { extend(info.pVertexInputState, dividing); }};
   const buffer source = make_buffer(integers{0, 1, 2, 3, 4, 5, 6, 7});
   for (uint32_t i = 0; i < 3; i++) {
      options.bindings.push_back({i, 4, VK_VERTEX_INPUT_RATE_INSTANCE});
      options.attributes.push_back({i, i, VK_FORMAT_R32_SINT, 0});
      bind_vertices(i, source);
   }
   EXPECT_EQ(capture<int32_t>(make_capturing(options), [&] { vkCmdDraw(commands, 1, 5, 0, 2); }),
             (integers{222, 322, 422, 532, 632}));
}

TEST_F(vertex_input, gives_the_parameters_of_each_draw)
{
   NEEDS("shaderDrawParameters", "VK_KHR_shader_draw_parameters", "multiDrawIndirect",
         "drawIndirectFirstInstance");
   const pipeline show = make_capturing({.vertex = R"(
      layout(location = 0, xfb_offset = 0) out int got[5];
      void main() {
         got = int[](gl_VertexIndex, gl_InstanceIndex, gl_BaseVertex, gl_BaseInstance, gl_DrawID);
         gl_PointSize = 1.0;
      })",
                                         .topology = points});
   const buffer indices = make_buffer(std::vector<uint16_t>{9, 20});
   const buffer draws =
      make_buffer(std::vector<VkDrawIndexedIndirectCommand>{{1, 1, 0, 5, 0}, {1, 2, 1, -3, 7}});
   vkCmdBindIndexBuffer(commands, indices.handle, 0, VK_INDEX_TYPE_UINT16);
   const auto draw_all = [&] {
      vkCmdDraw(commands, 1, 1, 4, 6);
      vkCmdDrawIndexedIndirect(commands, draws.handle, 0, 2, sizeof(VkDrawIndexedIndirectCommand));
   };
   EXPECT_EQ(capture<int32_t>(show, draw_all),
             (integers{4, 6, 4, 6, 0, 14, 0, 5, 0, 0, 17, 7, -3, 7, 1, 17, 8, -3, 7, 1}));
}

TEST_F(vertex_input, draws_no_more_than_a_count_in_memory_or_its_bound)
{
   NEEDS("drawIndirectCount", "VK_KHR_draw_indirect_count", "fullDrawIndexUint32");
   const pipeline show = make_capturing({.vertex = captured_index, .topology = points});
   const buffer indices = make_buffer(integers{0x7654321, INT32_MAX, -2});
   const buffer plain = make_buffer(integers{1, 1, 10, 0, 1, 1, 20, 0, 1, 1, 30, 0});
   const buffer indexed = make_buffer(integers{1, 1, 0, 0, 0, 2, 1, 1, 0, 0, 1, 1, 0, 5, 0});
   const buffer counts = make_buffer(integers{0, 2, 3});
   vkCmdBindIndexBuffer(commands, indices.handle, 0, VK_INDEX_TYPE_UINT32);
   const auto draw_all = [&] {
      vkCmdDrawIndirectCount(commands, plain.handle, 0, counts.handle, 0, 3, 16);
      vkCmdDrawIndirectCount(commands, plain.handle, 0, counts.handle, 4, 3, 16);
      vkCmdDrawIndexedIndirectCount(commands, indexed.handle, 0, counts.handle, 8, 2, 20);
   };
   EXPECT_EQ(capture<int32_t>(show, draw_all), (integers{10, 20, 0x7654321, INT32_MAX, -2}));
}

} // namespace
} // namespace tepui::test
