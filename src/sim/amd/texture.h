#pragma once

#include "sim/amd/instruction.h"
#include "sim/amd/surface.h"

#include <optional>

namespace tepui::sim::navi {

/// An image descriptor that is not null.
struct texture {
   explicit texture(const std::array<uint32_t, 8> &words);

   bool is_multisampled() const { return kind >= image_kind::multisampled; }
   /// Layers, faces or depth, of the view.
   uint32_t slices_at(uint32_t level) const;
   /// Takes a place in the view, and gives the one in the image, unless it is outside.
   std::optional<texel_place> find(texel_place place) const;

   surface image;
   image_kind kind;
   uint32_t first_level = 0;
   uint32_t last_level = 0;
   uint32_t first_slice = 0;
   uint32_t last_slice = 0;
   /// A volume that is viewed as the slices of one level.
   bool is_sliced;
   float min_lod;
   uint32_t selections;
   uint32_t border_order;
};

/// On a cube, `position` has s and t from 0 to 1.
struct sample_request {
   std::array<float, 3> position{};
   /// The layer, or the face plus eight times the layer.
   float slice = 0;
   std::array<int32_t, 3> offset{};
   /// Before the sampler's bias and the clamps.
   float lod = 0;
   float lowest_lod = 0;
   std::optional<float> reference;
   bool is_unnormalized = false;
   /// An anisotropic look-up is this many, along that line.
   uint32_t taps = 1;
   std::array<float, 3> spread{};

   uint32_t face() const;
};

/// Filters as Vulkan describes, which is more exactly than hardware does.
class texture_sampler {
public:
   texture_sampler(const memory_port &memory, const texture &view,
                   const std::array<uint32_t, 4> &words, uint64_t border_colors);

   texel_value sample(const sample_request &request) const;
   texel_value gather(const sample_request &request, uint32_t channel) const;
   /// Takes the changes in position from one pixel to the next.
   void apply_gradients(sample_request &request, const std::array<float, 3> &across,
                        const std::array<float, 3> &down) const;
   /// The level that would be read, and the level of detail before clamping.
   std::array<float, 2> query_lod(const sample_request &request) const;

private:
   struct footprint {
      std::array<int32_t, 3> corner{};
      std::array<float, 3> weights{};
      uint32_t level = 0;
      uint32_t slice = 0;
   };

   uint32_t operator[](descriptor_field field) const { return field.of(words.data()); }
   float clamped_lod(const sample_request &request) const;
   float level_of(float lod) const;
   footprint footprint_of(const sample_request &request, uint32_t level, bool is_linear) const;
   texel_value filter(const sample_request &request, uint32_t level, bool is_linear) const;
   texel_value texel(const sample_request &request, const footprint &area, uint32_t corner) const;
   texel_value fetch(std::array<int32_t, 3> at, const footprint &area) const;
   texel_value compared(const sample_request &request, const texel_value &value) const;
   texel_value fetch_across_faces(const sample_request &request, int32_t x, int32_t y,
                                  const footprint &area) const;
   texel_value border() const;
   /// Adds a value with its weight, or takes the least or greatest, as the sampler asks.
   void accumulate(std::optional<texel_value> &total, const texel_value &value, float weight) const;

   memory_port memory;
   const texture &view;
   std::array<uint32_t, 4> words;
   uint64_t border_colors;
   uint32_t axes;
};

/// The direction of a point on a face, with s and t from -1 to 1; and the point of a direction on a
/// face's plane.
std::array<float, 3> cube_direction(uint32_t face, float s, float t);
std::array<float, 2> onto_cube_face(uint32_t face, const std::array<float, 3> &direction);

} // namespace tepui::sim::navi
