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

class texture_sampler final : public texture_filter {
public:
   texture_sampler(const memory_port &memory, const texture &view,
                   const std::array<uint32_t, 4> &words, uint64_t border_colors);

private:
   uint32_t operator[](descriptor_field field) const { return field.of(words.data()); }
   std::array<uint32_t, 3> extent(uint32_t level) const override;
   texel_value read(const texel_place &place) const override;
   texel_value border() const override;
   texel_value select(const texel_value &texel, bool is_integer) const override;

   memory_port memory;
   const texture &view;
   std::array<uint32_t, 4> words;
   uint64_t border_colors;
};

} // namespace tepui::sim::navi
