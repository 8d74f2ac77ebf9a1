#include "vulkan/images/fixture.h"

#include <fmt/ranges.h>

#include <bit>
#include <cmath>

namespace tepui::test {
namespace {

template <typename Tolerance>
testing::AssertionResult compare_texels(const std::vector<dvec4> &actual,
                                        const std::vector<dvec4> &expected, Tolerance tolerance_of)
{
   if (actual.size() != expected.size() || actual.empty())
      return testing::AssertionFailure() << actual.size() << " values for " << expected.size();
   for (size_t i = 0; i < actual.size(); i++) {
      const dvec4 tolerance = tolerance_of(expected[i]);
      for (unsigned channel = 0; channel < 4; channel++) {
         if (!(std::abs(actual[i][channel] - expected[i][channel]) <= tolerance[channel]))
            return testing::AssertionFailure()
                   << fmt::format("number {} is {}, not {}", i, actual[i], expected[i]);
      }
   }
   return testing::AssertionSuccess();
}

std::array<int, 3> level_size(const image &source, uint32_t level)
{
   const auto minify = [&](uint32_t size) { return int(std::max(size >> level, 1U)); };
   return {minify(source.extent.width), minify(source.extent.height), minify(source.extent.depth)};
}

size_t texel_count(const image &source, uint32_t level)
{
   const auto [width, height, depth] = level_size(source, level);
   return size_t(width) * height * depth * source.layers;
}

} // namespace

std::string test_texture::glsl_type(std::string_view kind) const
{
   constexpr const char *shapes[] = {"1D", "2D", "3D", "Cube", "1DArray", "2DArray", "CubeArray"};
   return fmt::format("{}{}{}", format->prefix(), kind, shapes[reference.type]);
}

bool image_test::supports(VkFormat format, VkFormatFeatureFlags2 features) const
{
   return (host.format_properties(format).optimalTilingFeatures & features) == features;
}

std::vector<texel_format> image_test::formats_with(VkFormatFeatureFlags2 features) const
{
   if (features & (VK_FORMAT_FEATURE_2_BLIT_SRC_BIT | VK_FORMAT_FEATURE_2_BLIT_DST_BIT))
      require_graphics();
   std::vector<texel_format> formats = texel_formats();
   std::erase_if(formats,
                 [&](const texel_format &entry) { // Lavapipe offers images of scaled formats, and
                                                  // writes them wrongly.
                    return !supports(entry.format, features) ||
                           (entry.number.ends_with("SCALED") && !is_tepui()) ||
                           (entry.aspect != VK_IMAGE_ASPECT_COLOR_BIT && !host.copies_depth());
                 });
   EXPECT_FALSE(formats.empty());
   return formats;
}

test_texture image_test::make_texture(const texel_format &format, image_options options)
{
   options.format = format.format;
   test_texture texture{make_image(options), nullptr, &format};
   texture.view = texture.made.view;
   if (texture.made.aspects != format.aspect) {
      texture.view = make_view(
         texture.made, {.viewType = options.type,
                        .subresourceRange = {format.aspect, 0, options.levels, 0, options.layers}});
   }
   texture.reference = {.type = options.type,
                        .layers = int(options.layers),
                        .clamps_reference = format.number == "UNORM"};
   for (uint32_t level = 0; level < options.levels; level++) {
      texture.bytes.push_back(format.random_texels(random, texel_count(texture.made, level)));
      write(texture.made, texture.bytes.back(), {level, format.aspect});
      texture.reference.levels.push_back(
         {level_size(texture.made, level), format.decode(texture.bytes.back())});
   }
   return texture;
}

VkSampler image_test::make_sampler(const reference_sampler &sampler)
{
   VkSamplerCreateInfo info = sampler.info;
   const VkSamplerReductionModeCreateInfo reduction{
      VK_STRUCTURE_TYPE_SAMPLER_REDUCTION_MODE_CREATE_INFO, info.pNext, sampler.reduction};
   info.pNext = &reduction;
   return workbench::make_sampler(info);
}

std::vector<uint8_t> image_test::read_bytes(const image &source, const texel_format &format,
                                            uint32_t level)
{
   const buffer texels = make_buffer(texel_count(source, level) * format.bytes());
   copy(source, texels, {level, format.aspect});
   return read<uint8_t>(texels);
}

void image_test::run(const std::string &source, const std::vector<descriptor> &descriptors,
                     uint32_t x, uint32_t y)
{
   VkPipeline &known = pipelines[source];
   pipeline bound = known ? make_layout(descriptors) : make_compute(source, descriptors);
   bound.handle = known = known ? known : bound.handle;
   dispatch(bound, x, y);
}

std::vector<dvec4> image_test::evaluate(const std::string &declarations,
                                        const std::string &expression,
                                        std::vector<descriptor> descriptors,
                                        const std::vector<lookup> &lookups, std::string_view prefix)
{
   const buffer results = make_buffer(lookups.size() * sizeof(uvec4));
   descriptors.insert(descriptors.begin(), {storage(make_buffer(lookups)), storage(results)});
   run(fmt::format(R"(
          {}
          {}
          layout(local_size_x = 32) in;
          layout(binding = 0) readonly buffer given {{ lookup lookups[]; }};
          layout(binding = 1) writeonly buffer taken {{ {}vec4 results[]; }};
          void main()
          {{
             const int i = int(gl_GlobalInvocationID.x);
             if (i < lookups.length()) {{
                const lookup at = lookups[i];
                results[i] = {}vec4({});
             }}
          }})",
                   declarations, lookup_declarations, prefix, prefix, expression),
       descriptors, (lookups.size() + 31) / 32);
   std::vector<dvec4> values;
   for (const uvec4 &words : read<uvec4>(results))
      values.push_back(from_words(words, prefix));
   return values;
}

dvec4 from_words(const uvec4 &words, std::string_view prefix)
{
   dvec4 value;
   for (unsigned i = 0; i < 4; i++)
      value[i] = prefix == "u"   ? double(words[i])
                 : prefix == "i" ? double(int32_t(words[i]))
                                 : std::bit_cast<float>(words[i]);
   return value;
}

uvec4 to_words(const dvec4 &value, std::string_view prefix)
{
   uvec4 words;
   for (unsigned i = 0; i < 4; i++)
      words[i] =
         prefix.empty() ? std::bit_cast<uint32_t>(float(value[i])) : uint32_t(int64_t(value[i]));
   return words;
}

testing::AssertionResult are_near(const std::vector<dvec4> &actual,
                                  const std::vector<dvec4> &expected, double absolute,
                                  double relative)
{
   return compare_texels(actual, expected, [&](dvec4 value) {
      for (double &channel : value)
         channel = absolute + relative * std::abs(channel);
      return value;
   });
}

testing::AssertionResult are_rounded(const texel_format &format, const std::vector<dvec4> &texels,
                                     const std::vector<dvec4> &exact, double steps)
{
   std::vector<dvec4> expected;
   for (const dvec4 &value : exact)
      expected.push_back(format.clamp(value));
   return compare_texels(texels, expected, [&](const dvec4 &value) {
      dvec4 tolerance = format.steps(value);
      for (double &channel : tolerance)
         channel = channel * steps + 1e-6;
      return tolerance;
   });
}

} // namespace tepui::test
