#pragma once

#include "compiler/formats/texels.h"
#include "sim/sampling/cube.h"

#include <optional>

namespace tepui::sim {

struct texel_place {
   uint32_t x = 0;
   uint32_t y = 0;
   uint32_t slice = 0;
   uint32_t level = 0;
   uint32_t sample = 0;
};

/// Takes the bytes of the texel, or of its block.
texel_value texel_at(const format_info &format, const std::byte *stored, const texel_place &place);

struct sample_request {
   /// On a cube, s and t from 0 to 1.
   vector3 position{};
   /// It is clamped. Of an array of cubes, it counts cubes.
   uint32_t layer = 0;
   uint32_t face = 0;
   std::array<int32_t, 3> offset{};
   /// Before the sampler's bias and the clamps.
   float lod = 0;
   float lowest_lod = 0;
   std::optional<float> reference;
   bool is_unnormalized = false;
   /// An anisotropic look-up is this many, along that line.
   uint32_t taps = 1;
   vector3 spread{};
};

/// What a view and a sampler say, in Vulkan's terms. Levels count from the view's first.
struct filter_settings {
   const format_info *format = nullptr;
   /// Those that are filtered: a cube has two.
   uint32_t axes = 2;
   bool is_cube = false;
   uint32_t last_level = 0;

   std::array<VkSamplerAddressMode, 3> wrapping{};
   bool is_seamless = false;
   bool is_unnormalized = false;
   bool magnifies_linearly = false;
   bool minifies_linearly = false;
   /// Empty if only the first level is read.
   std::optional<VkSamplerMipmapMode> mipmapping;
   float lod_bias = 0;
   float min_lod = 0;
   float max_lod = 0;
   uint32_t anisotropy = 1;
   uint32_t comparison = VK_COMPARE_OP_NEVER;
   uint32_t reduction = VK_SAMPLER_REDUCTION_MODE_WEIGHTED_AVERAGE;
};

/// Filters as Vulkan describes, which is more exactly than hardware does. Each simulator derives
/// from it, to read its own descriptors and memory.
class texture_filter {
public:
   virtual ~texture_filter() = default;

   texel_value sample(const sample_request &request) const;
   texel_value gather(const sample_request &request, uint32_t channel) const;
   /// Takes the changes in position from one pixel to the next.
   void apply_gradients(sample_request &request, const vector3 &across, const vector3 &down) const;
   /// Takes them from the four pixels of a quad.
   void apply_quad(std::span<sample_request, 4> quad) const;
   /// The level that would be read, and the level of detail before clamping.
   std::array<float, 2> query_lod(const sample_request &request) const;

protected:
   explicit texture_filter(const filter_settings &settings) : settings(settings) {}

   /// Width, height, and depth or layers, where each face of a cube is a layer.
   virtual std::array<uint32_t, 3> extent(uint32_t level) const = 0;
   /// The place is in the view. Like the border, it comes before channels are selected.
   virtual texel_value read(const texel_place &place) const = 0;
   virtual texel_value border() const = 0;
   virtual texel_value select(const texel_value &texel, bool is_integer) const = 0;

   const filter_settings settings;

private:
   struct footprint {
      std::array<int32_t, 3> corner{};
      vector3 weights{};
      std::array<uint32_t, 3> sizes{};
      uint32_t level = 0;
      uint32_t slice = 0;
   };

   float clamped_lod(const sample_request &request) const;
   float level_of(float lod) const;
   footprint footprint_of(const sample_request &request, uint32_t level, bool is_linear) const;
   texel_value filter(const sample_request &request, uint32_t level, bool is_linear) const;
   texel_value texel(const sample_request &request, const footprint &area, uint32_t corner) const;
   texel_value fetch(std::array<int32_t, 3> at, const footprint &area) const;
   texel_value compared(const sample_request &request, const texel_value &value) const;
   texel_value fetch_across_faces(const sample_request &request, int32_t x, int32_t y,
                                  const footprint &area) const;
   /// Adds a value with its weight, or takes the least or greatest, as the sampler asks.
   void accumulate(std::optional<texel_value> &total, const texel_value &value, float weight) const;
};

} // namespace tepui::sim
