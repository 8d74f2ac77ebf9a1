#include "vulkan/canvas.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

namespace tepui::test {

canvas::vertex canvas::at(float x, float y, vec4 value, float z, float w)
{
   return {{(2 * x / span - 1) * w, (2 * y / span - 1) * w, z * w, w}, value};
}

canvas::vertices canvas::box(float left, float top, float right, float bottom, vec4 value, float z)
{
   return {at(left, top, value, z),  at(right, top, value, z),    at(left, bottom, value, z),
           at(right, top, value, z), at(right, bottom, value, z), at(left, bottom, value, z)};
}

canvas::vertices canvas::everywhere(vec4 value, float z)
{
   return {at(0, 0, value, z), at(span, 0, value, z), at(0, span, value, z)};
}

canvas::vertices canvas::ramp()
{
   return {at(0, 0, {0, 0, 0, 1}, 0), at(span, 0, {1, 0, 1, 1}, 1), at(0, span, {0, 1, 0, 1}, 0)};
}

canvas::vertices canvas::join(std::initializer_list<vertices> parts)
{
   vertices joined;
   for (const vertices &part : parts)
      joined.insert(joined.end(), part.begin(), part.end());
   return joined;
}

graphics_options canvas::shading(const std::string &fragment_code, const std::string &declarations,
                                 const std::string &vertex_code,
                                 const std::string &vertex_declarations)
{
   const auto unless_declared = [&](const char *name, const char *declaration) {
      return declarations.find(name) == std::string::npos ? declaration : "";
   };
   return {
      .vertex = vertex_declarations + R"(
         layout(location = 0) in vec4 position;
         layout(location = 1) in vec4 given;
         layout(location = 0) out vec4 value;
         void main() { gl_Position = position; value = given; )" +
                vertex_code + "}",
      .fragment = declarations + unless_declared(" value;", "layout(location = 0) in vec4 value;") +
                  unless_declared(" color", "layout(location = 0) out vec4 color;") +
                  "void main() {" + fragment_code + "}",
      .colors = {floats},
      .bindings = {{0, sizeof(vertex), VK_VERTEX_INPUT_RATE_VERTEX}},
      .attributes = {{0, 0, floats, offsetof(vertex, position)},
                     {1, 0, floats, offsetof(vertex, value)}},
   };
}

image canvas::make_target(VkFormat format, uint32_t samples, uint32_t layers)
{
   return make_image({.format = format,
                      .extent = {width, height, 1},
                      .type = layers > 1 ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D,
                      .layers = layers,
                      .samples = VkSampleCountFlagBits(samples)});
}

void canvas::begin(const rendering_options &options)
{
   begin_rendering(options);
   const VkViewport viewport{0, 0, span, span, 0, 1};
   vkCmdSetViewportWithCount(commands, 1, &viewport);
}

void canvas::add(const pipeline &bound, const vertices &shapes)
{
   const buffer source = make_buffer(shapes);
   const VkDeviceSize offset = 0;
   bind(bound);
   vkCmdBindVertexBuffers(commands, 0, 1, &source.handle, &offset);
   vkCmdDraw(commands, shapes.size(), 1, 0, 0);
}

canvas::picture canvas::paint(const graphics_options &options, const vertices &shapes)
{
   const image target = make_target(options.colors[0], options.multisample.rasterizationSamples);
   const pipeline bound = make_graphics(options);
   begin({.colors = {&target}});
   add(bound, shapes);
   end_rendering();
   return read_samples(target);
}

canvas::picture canvas::read_samples(const image &source)
{
   if (source.format == floats && source.samples == 1)
      return read<vec4>(source);
   const buffer results = make_buffer(sizeof(vec4) * width * height * source.samples);
   const VkImageView view =
      make_view(source, {.viewType = VK_IMAGE_VIEW_TYPE_2D,
                         .subresourceRange = {source.aspects & -source.aspects, 0, 1, 0, 1}});
   const std::string code =
      fmt::format(R"(
      layout(local_size_x = {0}) in;
      layout(binding = 0) uniform {2} source;
      layout(binding = 1) buffer results {{ vec4 texels[][{1}][{0}]; }};
      void main()
      {{
         ivec3 at = ivec3(gl_GlobalInvocationID);
         texels[at.z][at.y][at.x] = texelFetch(source, at.xy, at.z);
      }})",
                  width, height, source.samples > 1 ? "sampler2DMS" : "sampler2D");
   dispatch(make_compute(code, {sampled(view, make_sampler()), storage(results)}), 1, height,
            source.samples);
   return read<vec4>(results);
}

VkQueryPool canvas::count_samples(const rendering_options &options,
                                  const std::function<void()> &draw)
{
   VkQueryPool queries = make_queries(VK_QUERY_TYPE_OCCLUSION, 1);
   vkCmdResetQueryPool(commands, queries, 0, 1);
   begin(options);
   vkCmdBeginQuery(commands, queries, 0, VK_QUERY_CONTROL_PRECISE_BIT);
   draw();
   vkCmdEndQuery(commands, queries, 0);
   end_rendering();
   return queries;
}

uint64_t canvas::result_of(VkQueryPool queries)
{
   submit();
   uint64_t result = 0;
   check(vkGetQueryPoolResults(device, queries, 0, 1, sizeof(result), &result, sizeof(result),
                               VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT));
   return result;
}

testing::AssertionResult canvas::matches(const picture &pixels, const model &expected,
                                         float tolerance)
{
   std::string report;
   int wrong = 0;
   int checked = 0;
   for (int index = 0; index < int(pixels.size()); index++) {
      const std::optional<vec4> wanted = expected(index % width, index / width);
      if (!wanted)
         continue;
      checked++;
      const auto is_near = [&](float one, float other) {
         return one == other || std::abs(one - other) <= tolerance;
      };
      if (!std::ranges::equal(pixels[index], *wanted, is_near) && wrong++ < 4) {
         report += fmt::format("\n({}, {}) is {}, not {}", index % width, index / width,
                               pixels[index], *wanted);
      }
   }
   if (wrong || !checked)
      return testing::AssertionFailure() << wrong << " of " << checked << " are wrong" << report;
   return testing::AssertionSuccess();
}

float canvas::random(float low, float high, float step)
{
   return low + step * float(generator() % uint32_t((high - low) / step));
}

} // namespace tepui::test
