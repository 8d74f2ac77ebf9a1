#pragma once

#include "compiler/targets/cpu/lane_patterns.h"

namespace tepui::host {

/// A buffer, the shared memory, or all that is behind an address.
struct memory_region {
   lanes address;
   /// A uint32; absent behind an address.
   lanes size;
   /// So many bytes can be read, whatever the size.
   uint32_t certain_bytes = 0;
   /// What is past the size must read as zeros, and not be written.
   bool is_guarded = false;
   bool is_constant = false;
   /// Instead of that: offsets are only kept within lane_access::margin of its constant size, and
   /// twice that on either side is there to be touched.
   bool is_padded = false;
};

/// Reads or writes a scalar or vector for each lane.
///
/// Gathers and scatters cost several times what plain vector accesses do. So where the lanes'
/// places lie in a short window, that is moved as whole vectors and shuffled. The layout is known
/// from a lane_pattern, or else guessed and tested at run time.
class lane_access {
public:
   static constexpr uint32_t window_vectors = 8;
   static constexpr uint32_t margin(uint32_t size) { return size + window_vectors * max_lanes * 8; }

   struct request {
      memory_region region;
      /// A uint32.
      lanes offset;
      std::optional<lane_pattern> pattern;
      base_type type;
      unsigned count;
      lanes mask;
      bool is_volatile = false;
      /// The lanes that are likely to name consecutive values, in each run of so many. 0 for none.
      unsigned likely_run = 0;
      /// The bytes from one such value to the next, if they are known.
      uint32_t likely_stride = 0;
   };

   lane_access(lane_builder &code, const request &what);

   lanes_list load();
   void store(const lanes_list &values);
   /// Of each lane, within a padded region.
   lanes bounded_offset() const;
   /// The mask, less the lanes whose component is out of bounds.
   lanes in_bounds(unsigned component) const;

private:
   /// Lane `first_lane + i` has its first component at element `elements[i]`.
   struct window {
      lanes address;
      /// In bytes, and signed.
      lanes start;
      uint32_t displacement = 0;
      unsigned first_lane = 0;
      std::vector<unsigned> elements;
   };

   bool needs_guard(unsigned component) const;
   lanes limit(unsigned component) const;
   lanes address_at(const lanes &address, const lanes &start) const;
   /// Whether a constant can be added to an address, where it folds into the instruction.
   bool can_displace(uint32_t constant) const;
   std::optional<window> known_window(bool needs_owners) const;
   /// In components.
   unsigned guessed_stride() const;
   bool can_guess() const;
   /// The windows that the guess gives, and whether it is right.
   std::pair<std::vector<window>, lanes> guess_windows() const;
   std::vector<int> owners_of(const window &place) const;
   lanes window_mask(const window &place, unsigned vector, bool needs_owners) const;

   lanes_list load_uniform();
   lanes_list load_scattered();
   void load_window(const window &place, lanes_list &values);
   void store_scattered(const lanes_list &values);
   void store_window(const window &place, const lanes_list &values);

   lane_builder &code;
   const request what;
   const memory_region &region = what.region;
   const uint32_t bytes = byte_size(what.type);
};

} // namespace tepui::host
