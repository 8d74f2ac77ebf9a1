// Draws and dispatches, and what brackets them: transform feedback and conditions.

#include "vulkan/command_buffer.h"
#include "vulkan/resources.h"

namespace tepui::vulkan {
namespace {

using feedback_counters = std::array<gallium::device_address, gallium::max_feedback_buffers>;

feedback_counters counters_in(uint32_t first, uint32_t count, const VkBuffer *buffers,
                              const VkDeviceSize *offsets)
{
   feedback_counters counters{};
   for (uint32_t i = 0; buffers && i < count; i++)
      counters[first + i] = address_in(buffers[i], offsets ? offsets[i] : 0);
   return counters;
}

template <typename Element>
const Element &strided(const Element *first, uint32_t index, uint32_t stride)
{
   return *reinterpret_cast<const Element *>(reinterpret_cast<const std::byte *>(first) +
                                             size_t(index) * stride);
}

} // namespace

gallium::encoder &command_buffer::ready_to_draw()
{
   const uint32_t changed = std::exchange(bound.changed, 0);
   if (const uint32_t parts = changed & gallium::draw_state::every_part) {
      bound.graphics.derive(parts);
      encoder->set_state(bound.graphics.draw, parts);
   }
   if ((changed & graphics_state::vertex_buffers_part) && bound.vertex_buffer_count != 0) {
      for (uint32_t i = 0; i < bound.vertex_buffer_count; i++)
         bound.vertex_buffers[i].stride = bound.graphics.strides[i];
      encoder->bind_vertex_buffers(0, {bound.vertex_buffers.data(), bound.vertex_buffer_count});
   }
   return *encoder;
}

void cmd_draw(VkCommandBuffer commands, uint32_t vertices, uint32_t instances,
              uint32_t first_vertex, uint32_t first_instance)
{
   commands->ready_to_draw().draw(
      VkDrawIndirectCommand{vertices, instances, first_vertex, first_instance}, 0);
}

void cmd_draw_indexed(VkCommandBuffer commands, uint32_t indices, uint32_t instances,
                      uint32_t first_index, int32_t vertex_offset, uint32_t first_instance)
{
   commands->ready_to_draw().draw(
      VkDrawIndexedIndirectCommand{indices, instances, first_index, vertex_offset, first_instance},
      0);
}

void cmd_draw_multi(VkCommandBuffer commands, uint32_t count, const VkMultiDrawInfoEXT *draws,
                    uint32_t instances, uint32_t first_instance, uint32_t stride)
{
   for (uint32_t i = 0; i < count; i++) {
      const VkMultiDrawInfoEXT &draw = strided(draws, i, stride);
      commands->ready_to_draw().draw(
         VkDrawIndirectCommand{draw.vertexCount, instances, draw.firstVertex, first_instance}, i);
   }
}

void cmd_draw_multi_indexed(VkCommandBuffer commands, uint32_t count,
                            const VkMultiDrawIndexedInfoEXT *draws, uint32_t instances,
                            uint32_t first_instance, uint32_t stride, const int32_t *vertex_offset)
{
   for (uint32_t i = 0; i < count; i++) {
      const VkMultiDrawIndexedInfoEXT &draw = strided(draws, i, stride);
      commands->ready_to_draw().draw(
         VkDrawIndexedIndirectCommand{draw.indexCount, instances, draw.firstIndex,
                                      vertex_offset ? *vertex_offset : draw.vertexOffset,
                                      first_instance},
         i);
   }
}

void cmd_draw_indirect(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset,
                       uint32_t count, uint32_t stride)
{
   cmd_draw_indirect_count(commands, buffer, offset, nullptr, 0, count, stride);
}

void cmd_draw_indexed_indirect(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset,
                               uint32_t count, uint32_t stride)
{
   cmd_draw_indexed_indirect_count(commands, buffer, offset, nullptr, 0, count, stride);
}

void cmd_draw_indirect_count(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset,
                             VkBuffer counter, VkDeviceSize counter_offset, uint32_t most,
                             uint32_t stride)
{
   commands->ready_to_draw().draw_indirect(
      {address_in(buffer, offset), most, stride, address_in(counter, counter_offset)}, false);
}

void cmd_draw_indexed_indirect_count(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset,
                                     VkBuffer counter, VkDeviceSize counter_offset, uint32_t most,
                                     uint32_t stride)
{
   commands->ready_to_draw().draw_indirect(
      {address_in(buffer, offset), most, stride, address_in(counter, counter_offset)}, true);
}

void cmd_draw_indirect_byte_count(VkCommandBuffer commands, uint32_t instances,
                                  uint32_t first_instance, VkBuffer counter,
                                  VkDeviceSize counter_offset, uint32_t skipped_bytes,
                                  uint32_t stride)
{
   commands->ready_to_draw().draw_from_counter({0, instances, 0, first_instance},
                                               address_in(counter, counter_offset), skipped_bytes,
                                               stride);
}

void cmd_dispatch(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z)
{
   commands->encoder->dispatch({}, {x, y, z});
}

void cmd_dispatch_base(VkCommandBuffer commands, uint32_t first_x, uint32_t first_y,
                       uint32_t first_z, uint32_t x, uint32_t y, uint32_t z)
{
   commands->encoder->dispatch({first_x, first_y, first_z}, {x, y, z});
}

void cmd_dispatch_indirect(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset)
{
   commands->encoder->dispatch_indirect(address_in(buffer, offset));
}

void cmd_begin_transform_feedback(VkCommandBuffer commands, uint32_t first, uint32_t count,
                                  const VkBuffer *counters, const VkDeviceSize *offsets)
{
   commands->encoder->begin_feedback(commands->bound.feedback_buffers,
                                     counters_in(first, count, counters, offsets));
}

void cmd_end_transform_feedback(VkCommandBuffer commands, uint32_t first, uint32_t count,
                                const VkBuffer *counters, const VkDeviceSize *offsets)
{
   commands->encoder->end_feedback(counters_in(first, count, counters, offsets));
}

void cmd_begin_conditional_rendering(VkCommandBuffer commands,
                                     const VkConditionalRenderingBeginInfoEXT *info)
{
   commands->encoder->begin_condition(address_in(info->buffer, info->offset),
                                      info->flags & VK_CONDITIONAL_RENDERING_INVERTED_BIT_EXT);
}

void cmd_end_conditional_rendering(VkCommandBuffer commands)
{
   commands->encoder->end_condition();
}

} // namespace tepui::vulkan
