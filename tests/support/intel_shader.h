#pragma once

#include "sim/intel/graphics_threads.h"

#include <tepui/tepui.h>

#include <deque>

namespace tepui::test {

/// Of set 0. The bytes stay the caller's.
struct thread_resources {
   std::map<uint32_t, std::span<std::byte>> buffers;
   /// By device address.
   std::map<uint64_t, std::span<std::byte>> addressed;
   std::span<const std::byte> push_constants;
   /// Any other binding is a square of four floats a texel, with one level below the other, and a
   /// trilinear sampler that clamps.
   std::span<std::byte> texels;
   uint32_t texture_size = 0;
   uint32_t texture_levels = 1;
};

/// A shader that Tepui has compiled for Tiger Lake, set up as a driver would
/// by docs/intel-abi.md. It throws std::runtime_error on an error or a fault.
class intel_shader {
public:
   /// A width of 0 leaves it to the compiler.
   intel_shader(tepui_stage stage, const std::string &source, uint32_t width,
                const thread_resources &resources);
   /// From an ELF object.
   intel_shader(const std::string &object, const thread_resources &resources);

   /// Of a compute shader, along X.
   void dispatch(uint32_t workgroups);
   /// The attributes are those that `metadata` lists.
   std::vector<sim::xe::vertex_slots> run(std::span<const sim::xe::vertex_slots> vertices) const;
   std::vector<sim::xe::fragment_output> run(const sim::xe::fragment_batch &batch) const;

   intel::shader_metadata metadata;

private:
   /// Both return the address.
   uint64_t map(std::span<std::byte> bytes);
   uint64_t upload(std::span<const std::byte> bytes);
   std::span<const std::byte> bytes_of(const intel::resource &named) const;
   std::vector<uint32_t> surface_for(const intel::resource &named);
   void bind_resources();

   const thread_resources &resources;
   std::string code;
   std::deque<std::vector<std::byte>> owned;
   sim::address_space memory;
   uint64_t next_address = 0x10000;
   sim::xe::state_heaps heaps;
   sim::xe::stage_state stage;
};

} // namespace tepui::test
