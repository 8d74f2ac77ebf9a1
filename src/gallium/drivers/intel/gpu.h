#pragma once

#include "gallium/drivers/common/code.h"
#include "gallium/drivers/common/upload_arena.h"
#include "gallium/drivers/intel/state_heap.h"
#include "gallium/drivers/intel/states.h"

/// The driver for Tiger Lake.
namespace tepui::gallium::xe {

class intel_program;

/// A surface's handle is its offset in the heap, shifted by this.
constexpr uint32_t handle_shift = 6;
/// A buffer's descriptor has a second handle here, for reading in whole blocks.
constexpr uint32_t block_handle_offset = 4;

/// What the programs and encoders of one device share. Any thread may call it.
class gpu {
public:
   explicit gpu(const i915::connection &kernel);
   ~gpu();

   /// The states of the surfaces in it last as long as it does.
   std::unique_ptr<memory> allocate(uint64_t bytes, buffer_range zone);
   upload_arena new_arena(buffer_range zone);

   // A descriptor is a handle. Equal states have equal handles, and those of nothing are 0.

   uint32_t handle_of(const surface_words &state);
   uint32_t handle_of(const sampler_state &sampler);
   sampler_words sampler_at(uint32_t handle);

   /// For every thread that can run at once. Programs with the same need share it.
   std::shared_ptr<const memory> scratch_for(uint32_t thread_bytes);
   /// One of the driver's own compute shaders, which have no descriptors.
   const intel_program &internal_program(const std::string &glsl);

   const i915::connection &kernel;
   i915::render_context context;
   /// A stall waits for its flushes only if it also writes, and it writes here.
   const std::unique_ptr<memory> stall_target;

private:
   class viewed_memory;

   void release_surfaces(buffer_range range);

   std::mutex mutex;
   state_heap surfaces;
   /// By address first.
   std::map<std::pair<device_address, surface_words>, uint32_t> surface_offsets;
   state_heap samplers;
   /// By state and border colour.
   std::map<std::pair<sampler_words, std::array<uint32_t, 4>>, uint32_t> sampler_offsets;
   std::map<uint32_t, std::weak_ptr<const memory>> scratch;
   internal_programs<intel_program> own_programs;
};

} // namespace tepui::gallium::xe
