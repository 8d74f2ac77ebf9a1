#pragma once

#include "gallium/drivers/amd/descriptors.h"
#include "gallium/drivers/amd/program.h"

namespace tepui::gallium::rdna {

/// What is bound to the graphics or the compute pipe.
struct pipe_bindings {
   const amd_program *shaders = nullptr;
   std::array<device_address, max_bound_sets> sets{};
   std::array<buffer_words, max_dynamic_buffers> dynamic_buffers{};
   std::array<uint32_t, max_push_constant_bytes / 4> push_constants{};
   // These are for graphics alone.
   std::array<vertex_buffer, max_vertex_buffers> vertex_buffers{};
   uint32_t samples = 1;

   /// The user registers hold all of the above.
   bool is_emitted = false;
};

/// A command stream with its memory, and what is known of the GPU's state at its end. It is what
/// the application's commands and the driver's own have in common.
class recorder {
public:
   explicit recorder(gpu &owner) : owner(owner), uploads(owner.new_arena()) {}

   void reset();
   /// After packets that another recorder made.
   void forget_state();

   /// Sets the pipe's program and user registers, where they differ. Returns whether the program
   /// did.
   bool bind(pipe_bindings &bound);
   /// `flags` are bits of the packet's header.
   void dispatch(pipe_bindings &bound, std::array<uint32_t, 3> first, std::array<uint32_t, 3> count,
                 uint32_t flags);
   void dispatch_indirect(pipe_bindings &bound, device_address address, uint32_t flags);
   /// Runs one of the driver's compute shaders, whose descriptors are in set 0 in this order.
   void run_internal(const std::string &glsl, std::span<const descriptor_type> types,
                     std::span<const uint32_t> descriptors, std::span<const std::byte> constants,
                     std::array<uint32_t, 3> count, uint32_t flags = 0);
   /// Waits for all work, and makes its writes visible to all that follows. `caches` are bits of
   /// gcr_cntl, for more than the caches above L2.
   void barrier(uint32_t caches = 0);

   gpu &owner;
   command_stream stream;
   upload_arena uploads;
   /// Since the last barrier.
   bool has_drawn = false;

private:
   struct pipe_state {
      const amd_program *shaders = nullptr;
      const pipe_bindings *bindings = nullptr;
      const scratch_ring *scratch = nullptr;
   };

   void emit_user_registers(const pipe_bindings &bound, const amd::shader_metadata &stage);
   uint64_t user_value(const pipe_bindings &bound, const amd::user_data &entry);

   /// Graphics, then compute.
   pipe_state emitted[2];
   bool has_dispatched = false;
   /// A word for the end of the pipeline to write, and the command processor to wait for.
   device_address fence = 0;
};

/// The address of a stage's user register, or 0 if it has none of that kind.
uint32_t user_register(const amd::shader_metadata &stage, amd::user_data_kind kind);

} // namespace tepui::gallium::rdna
