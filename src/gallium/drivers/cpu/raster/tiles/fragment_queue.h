#pragma once

#include "gallium/drivers/cpu/raster/tiles/tile_memory.h"

namespace tepui::gallium::cpu::TEPUI_LANES_NAMESPACE {

/// What shading needs of a primitive, in the form of host::fragment_group's quads.
struct alignas(64) primitive_slot {
   std::array<float, 4> placement;
   std::array<float, 4> origin;
   std::array<float, 4> across;
   std::array<float, 4> down;
   std::array<const std::byte *, 3> vertices;
   const raster::primitive *source;
};

/// Quads of one draw that wait for the shader, as host::fragment_word. Small primitives share
/// vectors, so that the shader has few idle lanes.
class fragment_queue {
public:
   explicit fragment_queue(tile_memory &memory) : memory(memory) {}

   /// The queue must be empty.
   void begin_draw(const tile_draw &draw);
   /// Shades and writes all that waits.
   void drain();

   /// The next primitive's, which adds its fragments and then calls end_primitive.
   uint32_t next_slot() const { return slot_count; }
   /// With what passed the early tests, and the new ends of `quads` and `vectors`.
   TEPUI_INLINE void end_primitive(fragment_counts passed, int32_t *quads_end,
                                   const int32_t *vectors_end)
   {
      counted.invocations += state->has_shader ? passed.invocations : 0;
      counted.samples_passed += state->is_late ? 0 : passed.samples_passed;
      if (!state->shades)
         return;
      slot_count += quads_end != next_quad;
      next_quad = quads_end;
      if (vectors_end != vectors || slot_count == slot_limit || next_quad >= quads + word_limit)
         drain(vectors_end);
   }

   static constexpr uint32_t slot_limit = 64;
   static constexpr uint32_t word_limit = 512;
   /// What one primitive can add, if it is shaded for each sample.
   static constexpr uint32_t most_words = 4 * tile_pixels;

   fragment_counts counted;
   int32_t *next_quad = quads;
   primitive_slot slots[slot_limit];
   alignas(64) int32_t quads[word_limit + most_words + width];
   /// The current primitive's vectors whose pixels are adjacent, which are quicker to write.
   alignas(64) int32_t vectors[most_words + width];

private:
   using quad_slots = std::array<const primitive_slot *, quad_count>;

   void drain(const int32_t *vectors_end);
   void stage(const quad_slots &sources);
   void stage_interpolated(const quad_slots &sources, uint32_t input);
   void stage_flat(const quad_slots &sources, uint32_t input);
   uint32_t offset_of(uint32_t input) const;

   void shade_scattered(const int32_t *fragments);
   template <typename Pixels>
   void shade(ints fragments, const Pixels &pixels);
   template <typename Pixels>
   void fetch_colors(ints fragments, const Pixels &pixels);
   template <typename Pixels>
   ints test_late(ints fragments, ints live, const Pixels &pixels);
   ints apply_alpha(ints live);

   tile_memory &memory;
   const tile_draw *draw = nullptr;
   const pixel_state *state = nullptr;
   host::fragment_entry *entry = nullptr;
   std::byte *scratch = nullptr;
   uint64_t flat_inputs = 0;
   uint32_t slot_count = 0;
   host::fragment_group group{};
};

} // namespace tepui::gallium::cpu::TEPUI_LANES_NAMESPACE
