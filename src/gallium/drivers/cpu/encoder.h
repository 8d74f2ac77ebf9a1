#pragma once

#include "compiler/targets/cpu/abi.h"
#include "gallium/drivers/cpu/executor.h"
#include "util/arena.h"

#include <algorithm>
#include <optional>

namespace tepui::gallium::cpu {

inline host::buffer_descriptor descriptor_of(const buffer_range &buffer)
{
   return {buffer.address, uint32_t(std::min<uint64_t>(buffer.size, host::max_buffer_bytes))};
}

/// Records a list of closures in an arena. Bindings and state are resolved here, into snapshots
/// that draws share, so that running a command changes nothing in it.
class cpu_encoder final : public encoder {
public:
   cpu_encoder() { reset(); }

   /// Null if there are none.
   const command *commands() const { return first_command; }

   void reset() override;
   void finish() override {}
   upload_space upload(uint64_t bytes) override;
   void execute(const encoder &secondary) override;

   void bind_program(VkPipelineBindPoint point, const program &code) override;
   void bind_set(VkPipelineBindPoint point, uint32_t set, device_address address) override;
   void bind_dynamic_buffers(VkPipelineBindPoint point, uint32_t first,
                             std::span<const buffer_range> buffers) override;
   void push_constants(VkPipelineBindPoint point, uint32_t offset,
                       std::span<const std::byte> bytes) override;
   void bind_vertex_buffers(uint32_t first, std::span<const vertex_buffer> buffers) override;
   void bind_index_buffer(buffer_range buffer, uint32_t index_bytes) override;
   void set_state(const draw_state &state, uint32_t changed) override;

   void dispatch(std::array<uint32_t, 3> first, std::array<uint32_t, 3> count) override;
   void dispatch_indirect(device_address address) override;

   void begin_rendering(const render_scope &scope) override;
   void end_rendering() override;
   void clear_attachment(const VkClearAttachment &clear, const VkClearRect &area) override;
   void draw(const VkDrawIndirectCommand &parameters, uint32_t draw_index) override;
   void draw(const VkDrawIndexedIndirectCommand &parameters, uint32_t draw_index) override;
   void draw_indirect(const indirect_commands &commands, bool is_indexed) override;
   void draw_from_counter(const VkDrawIndirectCommand &instances, device_address counter,
                          uint32_t offset, uint32_t stride) override;
   void begin_feedback(std::span<const buffer_range> buffers,
                       std::span<const device_address> counters) override;
   void end_feedback(std::span<const device_address> counters) override;
   void begin_condition(device_address word, bool is_inverted) override;
   void end_condition() override;

   void copy(device_address source, device_address destination, uint64_t bytes) override;
   void fill(buffer_range destination, uint32_t word) override;
   void copy(device_address source, const image &destination,
             const VkBufferImageCopy &region) override;
   void copy(const image &source, device_address destination,
             const VkBufferImageCopy &region) override;
   void copy(const image &source, const image &destination, const VkImageCopy &region) override;
   void blit(const image &source, const image &destination, const VkImageBlit &region,
             VkFilter filter) override;
   void resolve(const image &source, const image &destination,
                const VkImageResolve &region) override;
   void clear(const image &destination, const VkImageSubresourceRange &range,
              const VkClearValue &value) override;

   void barrier(const memory_barrier &order) override;
   void write_event(device_address word, bool is_set) override;
   void wait_for_event(device_address word) override;

   void reset_queries(query_pool &pool, uint32_t first, uint32_t count) override;
   void begin_query(query_pool &pool, uint32_t query, uint32_t stream) override;
   void end_query(query_pool &pool, uint32_t query) override;
   void write_timestamp(query_pool &pool, uint32_t query) override;
   void copy_query_results(query_pool &pool, uint32_t first, uint32_t count,
                           device_address destination, uint64_t stride,
                           VkQueryResultFlags flags) override;

private:
   /// Something that is changed in place, with the copy that commands use until it next is.
   template <typename T>
   struct tracked {
      T value{};
      const T *snapshot = nullptr;

      T &change()
      {
         snapshot = nullptr;
         return value;
      }
   };

   struct bindings {
      const cpu_program *compute_program = nullptr;
      tracked<host::shader_resources> compute;
      tracked<host::shader_resources> graphics;
      tracked<std::array<vertex_buffer, max_vertex_buffers>> vertex_buffers;
      tracked<draw_bindings> draw;
   };

   std::byte *allocate(size_t bytes, size_t alignment);
   template <typename T>
   const T *keep(const T &value);
   template <typename T>
   const T *snapshot_of(tracked<T> &state);
   template <typename Action>
   void record(const Action &action);
   template <typename Function, typename... Arguments>
   void record_transfer(Function *transfer, const Arguments &...arguments);
   host::shader_resources &change_resources(VkPipelineBindPoint point);
   const draw_bindings *bindings_for_draw();

   std::optional<arena> memory;
   const command *first_command = nullptr;
   /// Where the address of the next command goes.
   const command **tail = nullptr;
   bindings bound;
};

} // namespace tepui::gallium::cpu
