#pragma once

#include "compiler/targets/intel/state/surfaces.h"
#include "sim/intel/messages.h"
#include "sim/sampling/texture_filter.h"

namespace tepui::sim::xe {

/// The surface state that a message names. Its memory is laid out as on hardware. Places are in
/// the view, whose first level and slice are 0.
class surface {
public:
   surface(const request &asked, client who);

   uint32_t operator[](state_field field) const { return field.of(words); }
   /// Faults if it has none.
   const format_info &format() const;
   /// Width, height, and depth or layers, where each face of a cube is a layer.
   std::array<uint32_t, 3> extent(uint32_t level) const;
   /// Takes the coordinates that the kind of surface has, from U, V and R.
   texel_place place_of(const std::array<uint32_t, 3> &coordinates) const;
   /// Of the texel or its block. Null if it is outside.
   std::byte *locate(const texel_place &place, permission use) const;
   /// Before channels are selected.
   texel_value read(const texel_place &place) const;
   texel_value select_channels(const texel_value &texel, bool is_integer) const;

   surface_kind kind;
   uint64_t base;
   /// Of a buffer; otherwise 0.
   uint64_t elements = 0;
   uint32_t first_level;
   uint32_t levels;

private:
   uint64_t offset_of(const texel_place &place) const;

   const device_memory &memory;
   client who;
   std::array<uint32_t, surface_state::words> words;
   const format_info *known_format = nullptr;
};

} // namespace tepui::sim::xe
