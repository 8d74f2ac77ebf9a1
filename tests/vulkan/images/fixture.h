#pragma once

#include "vulkan/harness.h"
#include "vulkan/images/reference.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>

namespace tepui::test {

/// An image of random texels, and what it holds.
struct test_texture {
   image made;
   /// Of the format's aspect.
   VkImageView view;
   const texel_format *format;
   reference_texture reference;
   /// By level.
   std::vector<std::vector<uint8_t>> bytes;

   /// "usampler2DArray" and the like, for "sampler", "texture" or "image".
   std::string glsl_type(std::string_view kind) const;
};

class image_test : public vulkan_test {
protected:
   /// Other drivers vouch for the tests, within the wider errors that Vulkan allows.
   bool is_tepui() const { return host.is_tepui(); }
   bool supports(VkFormat format, VkFormatFeatureFlags2 features) const;
   bool can_filter(const texel_format &format) const
   {
      return !format.is_integer() &&
             supports(format.format, VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_FILTER_LINEAR_BIT);
   }
   /// Those that have all the features.
   std::vector<texel_format> formats_with(VkFormatFeatureFlags2 features) const;

   double between(double low, double high) { return low + (high - low) * (random() / 0x1p32); }
   int below(int end) { return int(random() % end); }

   test_texture make_texture(const texel_format &format, image_options options);
   VkSampler make_sampler(const reference_sampler &sampler);
   std::vector<uint8_t> read_bytes(const image &source, const texel_format &format,
                                   uint32_t level = 0);

   /// Dispatches a shader that is compiled once for the test, whatever its descriptors hold.
   void run(const std::string &source, const std::vector<descriptor> &descriptors, uint32_t x = 1,
            uint32_t y = 1);

   /// The value of a GLSL expression for each lookup, which it knows as `at`, with the index `i`.
   /// Descriptors are bound from 2. `prefix` says of which type the expression is.
   std::vector<dvec4> evaluate(const std::string &declarations, const std::string &expression,
                               std::vector<descriptor> descriptors,
                               const std::vector<lookup> &lookups, std::string_view prefix = "");

   std::mt19937 random{1};

private:
   std::map<std::string, VkPipeline> pipelines;
};

/// What shaders declare to read lookups.
inline constexpr const char *lookup_declarations = R"(
   struct lookup {
      vec4 coordinate, gradient_x, gradient_y;
      ivec4 offset;
      float lod, reference, min_lod;
      uint has_gradients;
   };
)";

dvec4 from_words(const uvec4 &words, std::string_view prefix);
uvec4 to_words(const dvec4 &value, std::string_view prefix);

/// Within `absolute` plus `relative` of the expected value's size.
testing::AssertionResult are_near(const std::vector<dvec4> &actual,
                                  const std::vector<dvec4> &expected, double absolute = 0,
                                  double relative = 0);
/// The texels are the format's values that are nearest to `exact`, give or take some steps.
testing::AssertionResult are_rounded(const texel_format &format, const std::vector<dvec4> &texels,
                                     const std::vector<dvec4> &exact, double steps);

} // namespace tepui::test
