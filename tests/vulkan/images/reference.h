#pragma once

#include <vulkan/vulkan_core.h>

#include <array>
#include <optional>
#include <random>
#include <span>
#include <string>
#include <vector>

/// Vulkan's chapters on formats and textures, written plainly in doubles. It shares nothing with
/// the driver.
namespace tepui::test {

using dvec4 = std::array<double, 4>;

/// One aspect of a format that is not compressed.
struct texel_format {
   VkFormat format;
   /// As in the format's name: "B5G6R5" and "UNORM".
   std::string layout;
   std::string number;
   bool is_packed = false;
   VkImageAspectFlags aspect = VK_IMAGE_ASPECT_COLOR_BIT;

   std::string name() const { return layout + "_" + number + " (" + std::to_string(format) + ")"; }
   unsigned bytes() const;
   /// 0 if it lacks the channel.
   unsigned bits(unsigned channel) const;
   bool is_integer() const { return number == "UINT" || number == "SINT"; }
   /// Of GLSL's types: "", "i" or "u".
   std::string prefix() const { return number == "UINT" ? "u" : number == "SINT" ? "i" : ""; }

   dvec4 decode(const uint8_t *texel) const;
   std::vector<dvec4> decode(std::span<const uint8_t> texels) const;
   /// The value within the format's range, with what it lacks filled in.
   dvec4 clamp(dvec4 value) const;
   /// How far apart the format's values are around these.
   dvec4 steps(const dvec4 &value) const;
   /// Floats are finite, normal and of moderate size, and depths are from 0 to 1.
   std::vector<uint8_t> random_texels(std::mt19937 &random, size_t count) const;
};

/// All that Vulkan 1.3 has, but for those of 64-bit channels and YCbCr.
const std::vector<texel_format> &texel_formats();
const texel_format &texel_format_of(VkFormat format);

struct reference_level {
   std::array<int, 3> size;
   /// By layer, z, y and x.
   std::vector<dvec4> texels;

   const dvec4 &at(int x, int y, int z, int layer = 0) const
   {
      return texels.at(((layer * size[2] + z) * size[1] + y) * size[0] + x);
   }
};

struct reference_sampler {
   VkSamplerCreateInfo info{.maxLod = VK_LOD_CLAMP_NONE};
   VkSamplerReductionMode reduction = VK_SAMPLER_REDUCTION_MODE_WEIGHTED_AVERAGE;
   /// What `info.borderColor` stands for, as the format holds it.
   dvec4 border{};
};

/// The operands of a lookup, as a shader's buffer holds them.
struct lookup {
   std::array<float, 4> coordinate{};
   std::array<float, 4> gradient_x{};
   std::array<float, 4> gradient_y{};
   std::array<int32_t, 4> offset{};
   /// Or the bias, with gradients.
   float lod = 0;
   float reference = 0;
   float min_lod = -1000;
   uint32_t has_gradients = false;
};

struct reference_texture {
   VkImageViewType type = VK_IMAGE_VIEW_TYPE_2D;
   int layers = 1;
   std::vector<reference_level> levels;
   VkComponentMapping swizzle{};
   bool clamps_reference = false;

   bool is_cube() const;
   bool is_arrayed() const { return type > VK_IMAGE_VIEW_TYPE_CUBE; }
   /// Of a coordinate, without the layer.
   int components() const;
   dvec4 swizzled(const dvec4 &texel) const;

   /// Before biases and clamps.
   double base_lod(const lookup &at) const;
   dvec4 sample(const reference_sampler &sampler, const lookup &at) const;
   dvec4 gather(const reference_sampler &sampler, const lookup &at, int component) const;
};

} // namespace tepui::test
