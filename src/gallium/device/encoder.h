#pragma once

#include "gallium/device/draw_state.h"
#include "gallium/device/queries.h"
#include "gallium/device/resources.h"

namespace tepui::gallium {

class program;

struct attachment {
   image_view view;
   bool is_cleared = false;
   VkClearValue clear_value{};
   /// Written at the end of the scope, if it has a source.
   image_view resolved;
   VkResolveModeFlagBits resolve_mode = VK_RESOLVE_MODE_AVERAGE_BIT;
};

struct render_scope {
   VkRect2D area{};
   uint32_t layers = 1;
   /// If not 0, each draw and clear is done once for each view, on the layer of its index.
   uint32_t view_mask = 0;
   std::array<attachment, max_color_attachments> colors;
   attachment depth;
   attachment stencil;
};

struct vertex_buffer {
   buffer_range range;
   uint32_t stride = 0;
};

/// Draws or dispatches whose parameters are in memory, in Vulkan's structures.
struct indirect_commands {
   device_address address = 0;
   uint32_t count = 1;
   uint32_t stride = 0;
   /// If given, the word there lowers `count`.
   device_address count_address = 0;
};

struct memory_barrier {
   VkPipelineStageFlags2 stages_before = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT;
   VkAccessFlags2 access_before = VK_ACCESS_2_MEMORY_WRITE_BIT;
   VkPipelineStageFlags2 stages_after = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT;
   VkAccessFlags2 access_after = VK_ACCESS_2_MEMORY_READ_BIT | VK_ACCESS_2_MEMORY_WRITE_BIT;
};

/// Memory that lasts until its encoder is reset.
struct upload_space {
   std::byte *data;
   device_address address;
};

/// Records commands in the form that the device runs. It copies its arguments, but programs, query
/// pools and memory must last until the commands have run. It is for one thread at a time, and may
/// be submitted many times, also while it is running.
class encoder {
public:
   virtual ~encoder() = default;

   /// Drops all commands and state. It must not be running.
   virtual void reset() = 0;
   /// Before it is submitted or executed.
   virtual void finish() = 0;
   /// At a multiple of 256 bytes if it is that large, and otherwise of 16.
   virtual upload_space upload(uint64_t bytes) = 0;
   /// Runs a secondary encoder here, in the current render scope if there is one. All bindings and
   /// state are undefined at its start, and afterwards.
   virtual void execute(const encoder &secondary) = 0;

   // Bindings, which last across render scopes and changes of program

   virtual void bind_program(VkPipelineBindPoint point, const program &bound) = 0;
   /// The set is read when the commands run.
   virtual void bind_set(VkPipelineBindPoint point, uint32_t set, device_address address) = 0;
   /// They are numbered in order of set, binding and element.
   virtual void bind_dynamic_buffers(VkPipelineBindPoint point, uint32_t first,
                                     std::span<const buffer_range> buffers) = 0;
   virtual void push_constants(VkPipelineBindPoint point, uint32_t offset,
                               std::span<const std::byte> bytes) = 0;
   /// Attributes and indices outside their ranges always read as zeros.
   virtual void bind_vertex_buffers(uint32_t first, std::span<const vertex_buffer> buffers) = 0;
   virtual void bind_index_buffer(buffer_range buffer, uint32_t index_bytes) = 0;
   /// `changed` has the draw_state::part bits that may differ from the last call.
   virtual void set_state(const draw_state &state, uint32_t changed) = 0;

   // Compute

   virtual void dispatch(std::array<uint32_t, 3> first, std::array<uint32_t, 3> count) = 0;
   virtual void dispatch_indirect(device_address address) = 0;

   // Rendering

   virtual void begin_rendering(const render_scope &scope) = 0;
   virtual void end_rendering() = 0;
   virtual void clear_attachment(const VkClearAttachment &clear, const VkClearRect &area) = 0;
   virtual void draw(const VkDrawIndirectCommand &parameters, uint32_t draw_index) = 0;
   virtual void draw(const VkDrawIndexedIndirectCommand &parameters, uint32_t draw_index) = 0;
   virtual void draw_indirect(const indirect_commands &commands, bool is_indexed) = 0;
   /// As many vertices as the bytes that a feedback counter holds, less `offset`, have room for.
   virtual void draw_from_counter(const VkDrawIndirectCommand &instances, device_address counter,
                                  uint32_t offset, uint32_t stride) = 0;

   /// Within a render scope. Writing starts at the offset in each counter that has an address, and
   /// otherwise at 0.
   virtual void begin_feedback(std::span<const buffer_range> buffers,
                               std::span<const device_address> counters) = 0;
   virtual void end_feedback(std::span<const device_address> counters) = 0;

   /// Draws, dispatches and clears of attachments are skipped if the word is 0, or if it is not.
   virtual void begin_condition(device_address word, bool is_inverted) = 0;
   virtual void end_condition() = 0;

   // Transfers, outside render scopes. Counts and sizes are real, never "the remaining".

   virtual void copy(device_address source, device_address destination, uint64_t bytes) = 0;
   virtual void fill(buffer_range destination, uint32_t word) = 0;
   virtual void copy(device_address source, const image &destination,
                     const VkBufferImageCopy &region) = 0;
   virtual void copy(const image &source, device_address destination,
                     const VkBufferImageCopy &region) = 0;
   virtual void copy(const image &source, const image &destination, const VkImageCopy &region) = 0;
   virtual void blit(const image &source, const image &destination, const VkImageBlit &region,
                     VkFilter filter) = 0;
   virtual void resolve(const image &source, const image &destination,
                        const VkImageResolve &region) = 0;
   virtual void clear(const image &destination, const VkImageSubresourceRange &range,
                      const VkClearValue &value) = 0;

   // Order

   /// Within a render scope too, for shaders that read what earlier draws wrote.
   virtual void barrier(const memory_barrier &order) = 0;
   /// An event is a 32-bit word. It is written once the commands before are done.
   virtual void write_event(device_address word, bool is_set) = 0;
   virtual void wait_for_event(device_address word) = 0;

   // Queries. Several of one type may be active, and they may span render scopes. With multiview a
   // query takes one place for each view, and the first has the whole result.

   virtual void reset_queries(query_pool &pool, uint32_t first, uint32_t count) = 0;
   virtual void begin_query(query_pool &pool, uint32_t query, uint32_t stream) = 0;
   virtual void end_query(query_pool &pool, uint32_t query) = 0;
   virtual void write_timestamp(query_pool &pool, uint32_t query) = 0;
   virtual void copy_query_results(query_pool &pool, uint32_t first, uint32_t count,
                                   device_address destination, uint64_t stride,
                                   VkQueryResultFlags flags) = 0;
};

} // namespace tepui::gallium
