#pragma once

#include "compiler/targets/intel/state/commands.h"
#include "sim/intel/graphics_threads.h"

namespace tepui::sim::xe {

/// What a driver has set up for a 3DPRIMITIVE, which is enough to run threads of its shaders.
class draw_state {
public:
   /// Takes any 3DSTATE command.
   void record(std::span<const uint32_t> words);

   vertex_state vertex_stage(const device_memory &memory) const;
   /// Empty if the driver has no kernel of that width.
   std::optional<fragment_state> fragment_stage(const device_memory &memory, uint32_t width) const;
   /// Those of the fragment shader. The index of a `location` is its slot in the URB entry.
   std::vector<attribute> attributes() const;

private:
   struct constant_range {
      uint64_t address;
      uint32_t registers;
   };

   std::span<const uint32_t> last(uint32_t opcode, size_t words) const;
   void read_stage(stage_state &state, const device_memory &memory, bool is_fragment) const;

   std::map<uint32_t, std::vector<uint32_t>> commands;
   /// Of the vertex and the fragment stage.
   std::array<std::vector<constant_range>, 2> constants;
};

/// It runs on the simulator's thread, in place of the draw, and may throw a `fault`.
using draw_observer =
   std::function<void(const device_memory &, const state_heaps &, const draw_state &)>;

} // namespace tepui::sim::xe

/// A draw is a fault unless a test has found this in the preloaded library, and set it.
extern "C" const tepui::sim::xe::draw_observer *tepui_intel_draw_observer;
