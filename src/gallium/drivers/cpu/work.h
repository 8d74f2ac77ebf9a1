#pragma once

#include "gallium/device/encoder.h"
#include "util/thread_pool.h"

namespace tepui::host {
struct shader_resources;
}

/// What the queue hands to the parts of the CPU device. It calls them on its own thread, one at a
/// time, and they may throw std::bad_alloc or device_error, which loses the device.
namespace tepui::gallium::cpu {

class cpu_program;

template <typename T = std::byte>
T *host_pointer(device_address address)
{
   return reinterpret_cast<T *>(address);
}

/// What queries count, since the device was opened. The queue reads them when no work is pending,
/// so a part adds what its threads counted on the queue's thread, by the time that it is flushed.
struct counters {
   /// In the order of VkQueryPipelineStatisticFlagBits.
   enum statistic : uint32_t {
      input_vertices,
      input_primitives,
      vertex_invocations,
      geometry_invocations,
      geometry_primitives,
      clipping_invocations,
      clipping_primitives,
      fragment_invocations,
      control_patches,
      evaluation_invocations,
      compute_invocations,
      statistic_count,
   };

   std::array<uint64_t, statistic_count> statistics{};
   uint64_t samples_passed = 0;
   /// By vertex stream, with or without transform feedback.
   std::array<uint64_t, max_vertex_streams> primitives_generated{};
   /// While transform feedback is active: those that reached it, and those that fitted.
   std::array<uint64_t, max_vertex_streams> primitives_needed{};
   std::array<uint64_t, max_vertex_streams> primitives_written{};
};

/// What lasts as long as the device.
struct queue_context {
   thread_pool threads{available_processors()};
   counters counted;
};

struct dispatch_call {
   const cpu_program *program;
   const host::shader_resources *resources;
   std::array<uint32_t, 3> first;
   std::array<uint32_t, 3> count;
};

/// All that was bound at a draw. It, and what it points at, is part of the recorded commands: none
/// of it changes or moves before the render scope ends. Draws share a part until it is set again,
/// so equal pointers within one scope mean equal contents.
struct draw_bindings {
   const cpu_program *program = nullptr;
   const host::shader_resources *resources = nullptr;
   const assembly_state *assembly = nullptr;
   const raster_state *raster = nullptr;
   const multisample_state *multisample = nullptr;
   const depth_stencil_state *depth_stencil = nullptr;
   const blend_state *blend = nullptr;
   const viewport_state *viewport = nullptr;
   const std::array<vertex_buffer, max_vertex_buffers> *vertex_buffers = nullptr;
   buffer_range indices;
   uint32_t index_bytes = 4;
};

/// The buffers of active transform feedback. Draws advance the offsets.
struct feedback_targets {
   std::array<buffer_range, max_feedback_buffers> buffers{};
   std::array<uint64_t, max_feedback_buffers> offsets{};
};

/// One draw, for one view. Indirect draws, counters and conditions are resolved already. Unlike its
/// bindings, it lasts only for the call.
struct draw_call {
   const draw_bindings *bound;
   bool is_indexed;
   /// Of indices, or else of vertices. Neither count is 0.
   uint32_t first;
   uint32_t count;
   int32_t vertex_offset;
   uint32_t first_instance;
   uint32_t instance_count;
   uint32_t draw_index;
   /// With multiview, the layer to draw to, and the shaders' view index. Otherwise 0.
   uint32_t view;
   /// Null unless it is active.
   feedback_targets *feedback;
};

} // namespace tepui::gallium::cpu
