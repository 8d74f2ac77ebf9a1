#pragma once

#include "compiler/targets/intel/metadata.h"
#include "sim/intel/thread.h"

/// The 3D pipeline is not simulated, but its threads are: these build the payload that the fixed
/// functions would, run one thread, and return what it sends back to them. They throw a `fault`.
namespace tepui::sim::xe {

using slot_value = std::array<uint32_t, 4>;
/// A vertex's attributes, or the slots of its URB entry.
using vertex_slots = std::vector<slot_value>;

/// What 3DSTATE_VS or 3DSTATE_PS, and the commands that go with it, say.
struct stage_state {
   /// Offsets in the heaps.
   uint32_t kernel = 0;
   uint32_t binding_table = 0;
   uint32_t samplers = 0;
   uint32_t scratch = 0;
   /// The logarithm of each thread's kilobytes.
   uint32_t scratch_size = 0;
   uint32_t first_pushed_register = 0;
   std::vector<uint32_t> pushed;
};

struct vertex_state : stage_state {
   /// Of a URB entry.
   uint32_t slots = 0;
};

struct fragment_state : stage_state {
   uint32_t width = 8;
   /// A bit for each fragment_input.
   uint32_t inputs = 0;
   /// The shader_flags that say which values a render target write has, and which messages may be
   /// sent.
   uint32_t flags = 0;
   /// A bit for each attribute with constant interpolation.
   uint32_t flat_attributes = 0;
};

/// Takes up to eight vertices. Words that the thread does not write are `poison`.
std::vector<vertex_slots> run_vertex_thread(const device_memory &memory, const state_heaps &heaps,
                                            const vertex_state &state,
                                            std::span<const vertex_slots> vertices);

struct window_vertex {
   /// In pixels.
   float x = 0;
   float y = 0;
   float depth = 0;
   /// As it was in clip coordinates.
   float w = 1;
   vertex_slots attributes;
};

/// Quads of one triangle. Lanes go across and then down each quad.
struct fragment_batch {
   /// The first provokes.
   std::array<window_vertex, 3> triangle;
   /// The top left pixel of each.
   std::vector<std::array<uint16_t, 2>> quads;
   /// The samples that are covered in each lane. One with none is a helper.
   std::array<uint16_t, 16> coverage{};
   /// 1 or 4, at the standard positions.
   uint32_t samples = 1;
   /// The one that is shaded, if the shader runs for each.
   uint32_t sample = 0;
   bool is_back_facing = false;
   uint32_t layer = 0;
};

struct fragment_output {
   /// By render target. A pixel that is discarded, or a helper, has nothing.
   std::map<uint32_t, slot_value> colors;
   std::optional<slot_value> second_color;
   std::optional<float> depth;
   std::optional<uint8_t> stencil;
   std::optional<uint16_t> sample_mask;
   /// It was in the write that ended the thread.
   bool is_kept = false;
};

/// Returns one for each lane of the quads.
std::vector<fragment_output> run_fragment_thread(const device_memory &memory,
                                                 const state_heaps &heaps,
                                                 const fragment_state &state,
                                                 const fragment_batch &batch);

} // namespace tepui::sim::xe
