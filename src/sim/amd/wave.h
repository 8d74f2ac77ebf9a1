#pragma once

#include "sim/amd/decoder.h"
#include "sim/amd/scoreboard.h"
#include "sim/drm/fault.h"

#include <bit>
#include <optional>

namespace tepui::sim::navi {

constexpr uint32_t max_lanes = 64;
using lane_words = std::array<uint32_t, max_lanes>;

/// What registers and shared memory hold at first, so that a read of them shows in the results.
constexpr uint32_t poison = 0x7fadbeef;

template <typename Visit>
void for_each_lane(lane_mask lanes, Visit visit)
{
   for (; lanes; lanes &= lanes - 1)
      visit(uint32_t(std::countr_zero(lanes)));
}

/// What the registers say of one stage, for the length of a draw or dispatch.
struct shader_stage_setup {
   const char *name;
   memory_port memory;
   shader_code code;
   uint32_t wave_size;
   uint32_t rsrc1;
   /// In a wave of 64 these follow its own, and its two halves see the same 32 words.
   uint32_t shared_vector_registers;
   std::vector<uint32_t> user_data;
   bool has_scratch;
   uint32_t tmpring_size;
   uint64_t border_colors;
   uint32_t waves_started = 0;
};

struct exported_vector {
   uint32_t target;
   uint32_t channels = 0;
   /// Pairs of 16-bit channels, in the first two.
   bool is_compressed = false;
   bool is_done = false;
   std::array<lane_words, 4> values{};
};

/// What a pixel wave interpolates.
class attribute_source {
public:
   /// The bits of a channel at the three vertices of a lane's primitive.
   virtual std::array<uint32_t, 3> attribute(uint32_t lane, uint32_t index,
                                             uint32_t channel) const = 0;

   /// What the wave is given, and must put in M0.
   static constexpr uint32_t primitive_mask = 0x2a80;

protected:
   ~attribute_source() = default;
};

enum class wave_state : uint8_t { running, at_barrier, ended };

/// Every way to a register checks that it exists, and that nothing in flight is using it.
class wave {
public:
   /// It starts with the user data in its first SGPRs.
   wave(shader_stage_setup &stage, lane_mask lanes);

   /// The system SGPRs follow the user data. The last is the offset in the scratch ring, if any.
   void add_system_scalar(uint32_t value) { scalars[next_system_scalar++] = value; }
   void add_scratch_offset();
   /// Hardware may load a VGPR that the shader has not declared, and then drops it.
   void preload(uint32_t index, uint32_t lane, uint32_t value);

   /// Until it ends, reaches a barrier, or has had its turn. A fault says where it was.
   void run();
   void run_to_end();

   uint32_t scalar(uint32_t index) const;
   uint64_t scalar_pair(uint32_t index) const;
   /// An SGPR, an inline constant or the literal, of 16, 32 or 64 bits.
   uint64_t scalar_operand(uint32_t code, unsigned bits, uint32_t literal = 0) const;
   template <size_t Count>
   std::array<uint32_t, Count> descriptor(uint32_t first) const
   {
      std::array<uint32_t, Count> words;
      for (uint32_t i = 0; i < Count; i++)
         words[i] = scalar(first + i);
      return words;
   }
   void set_scalar(uint32_t index, uint64_t value, unsigned bits = 32);

   /// One register or two, as the wave's size is.
   lane_mask mask_at(uint32_t index) const { return scalar_operand(index, size); }
   void set_mask(uint32_t index, lane_mask mask) { set_scalar(index, mask, size); }
   lane_mask exec() const
   {
      return (scalars[operand::exec] | uint64_t(scalars[operand::exec + 1]) << 32) & low_bits(size);
   }

   bool has_vector(uint32_t index) const { return index < vectors.size(); }
   const lane_words &vector(uint32_t index, lane_mask lanes) const;
   const lane_words &vector(uint32_t index) const { return vector(index, exec()); }
   /// Only the bits of `written` change. A load may follow one of its own kind into a register.
   void set_vector(uint32_t index, const lane_words &values, lane_mask lanes,
                   uint32_t written = ~0U, std::optional<busy_with> loader = {});
   /// The results of a load, which may not be used before a wait.
   void deliver(busy_with kind, uint32_t first, std::span<const lane_words> values,
                uint32_t written = ~0U);

   memory_port port(bool is_coherent) const
   {
      return is_coherent ? memory.as(client::coherent_shader) : memory;
   }
   bool keeps_denormals(unsigned bits, bool of_results) const;
   uint32_t scratch_bytes_per_lane() const;

   shader_stage_setup &stage;
   memory_port memory;
   const uint32_t size;
   uint64_t program_counter;
   uint64_t executed = 0;
   wave_state state = wave_state::running;
   bool scc = false;
   /// Two bits for rounding 32-bit floats, two for the others, then the same for denormals.
   uint32_t mode;
   std::optional<uint64_t> flat_scratch;
   scoreboard in_flight;

   std::span<std::byte> shared_memory;
   const attribute_source *attributes = nullptr;
   std::vector<exported_vector> exports;
   /// EXEC at the last export that had the valid mask.
   std::optional<lane_mask> valid_pixels;

private:
   void check_scalar(uint32_t index) const;
   void check_vector(uint32_t index, lane_mask lanes, std::optional<busy_with> loader) const;

   std::array<uint32_t, 128> scalars;
   std::vector<lane_words> vectors;
   uint32_t own_vectors;
   uint32_t next_system_scalar;
};

} // namespace tepui::sim::navi
