#pragma once

#include "compiler/formats/texels.h"
#include "sim/amd/wave.h"

/// What the buffer, flat, image and shared-memory instructions have in common.
namespace tepui::sim::navi {

/// Finds up to four bytes of one lane, at an offset from the lane's address. Null is out of range:
/// it reads as zeros, and drops writes.
using lane_locator = std::function<std::byte *(uint32_t lane, uint32_t offset, uint32_t bytes)>;

/// A load or store that converts nothing.
struct plain_transfer {
   uint32_t bytes = 0;
   bool extends_sign = false;
   /// It uses one half of its register.
   bool is_d16 = false;
   bool is_high = false;

   void load(wave &running, busy_with kind, uint32_t first, const lane_locator &locate) const;
   void store(wave &running, uint32_t first, const lane_locator &locate) const;
};

/// Takes the end of a mnemonic, such as "dwordx2", "sbyte_d16_hi" or "b96".
std::optional<plain_transfer> find_transfer(std::string_view name);

struct atomic_transfer {
   uint64_t (*combine)(uint64_t old, uint64_t data, uint64_t compared, unsigned bits);
   uint32_t words;
   bool compares;

   /// In order of lanes. The old values go to `result`, if there is one.
   void apply(wave &running, busy_with kind, uint32_t data, uint32_t compared,
              std::optional<uint32_t> result, const lane_locator &locate) const;
};

/// Takes the name that buffers have for it, such as "smin" or "add_x2".
std::optional<atomic_transfer> find_atomic(std::string_view name);

/// Applies a descriptor's `dst_sel`.
texel_value select_channels(const texel_value &stored, uint32_t selections, bool is_integer);
/// The other way, for a store.
texel_value place_channels(const texel_value &given, uint32_t selections);

/// The channels of a format instruction that its mask names, in consecutive registers.
struct channel_registers {
   uint32_t first;
   uint32_t mask;
   /// Two to a register.
   bool is_d16;

   void deliver(wave &running, const std::array<texel_value, max_lanes> &texels,
                bool is_integer) const;
   texel_value read(const wave &running, uint32_t lane, const format_info &format) const;
};

} // namespace tepui::sim::navi
