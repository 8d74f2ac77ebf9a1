// Binding pipelines, descriptors and buffers.

#include "vulkan/command_buffer.h"
#include "vulkan/pipeline.h"
#include "vulkan/resources.h"

#include <algorithm>
#include <cstring>
#include <stdexcept>

namespace tepui::vulkan {
namespace {

/// Changes a copy of the set that was last pushed, since a push may leave descriptors as they are.
template <typename Update>
void push_set(command_buffer &commands, VkPipelineBindPoint point, const pipeline_layout &layout,
              uint32_t set, Update update)
{
   bound_state::pushed_set &pushed = commands.bound.pushed[point];
   const bool is_new = pushed.layout != layout.sets[set].layout;
   if (is_new) {
      pushed.layout = layout.sets[set].layout;
      pushed.bytes.resize(pushed.layout->bytes);
   }
   if (pushed.bytes.empty())
      return;

   set_contents contents{pushed.layout, pushed.bytes};
   if (is_new)
      contents.write_immutable_samplers();
   update(contents);

   const gallium::upload_space space = commands.encoder->upload(pushed.bytes.size());
   std::memcpy(space.data, pushed.bytes.data(), pushed.bytes.size());
   commands.encoder->bind_set(point, set, space.address);
}

uint32_t index_bytes(VkIndexType type)
{
   switch (type) {
   case VK_INDEX_TYPE_UINT8_EXT: return 1;
   case VK_INDEX_TYPE_UINT16: return 2;
   default: return 4;
   }
}

} // namespace

void cmd_bind_pipeline(VkCommandBuffer commands, VkPipelineBindPoint point, VkPipeline pipeline)
{
   // Some programs, Zink among them, bind what a failed creation leaves.
   if (!pipeline)
      throw std::invalid_argument("vkCmdBindPipeline was given no pipeline");
   commands->encoder->bind_program(point, *pipeline->program);
   if (pipeline->state)
      commands->bound.changed |= pipeline->state->apply(commands->bound.graphics);
}

void cmd_bind_descriptor_sets(VkCommandBuffer commands, VkPipelineBindPoint point,
                              VkPipelineLayout layout, uint32_t first, uint32_t count,
                              const VkDescriptorSet *sets, uint32_t, const uint32_t *offsets)
{
   for (uint32_t i = 0; i < count; i++) {
      if (!sets[i])
         continue;
      commands->encoder->bind_set(point, first + i, sets[i]->address);

      const std::vector<gallium::buffer_range> &buffers = sets[i]->contents.dynamic_buffers;
      if (buffers.empty())
         continue;
      std::array<gallium::buffer_range, gallium::max_dynamic_buffers> moved;
      for (size_t index = 0; index < buffers.size(); index++)
         moved[index] = {buffers[index].address + *offsets++, buffers[index].size};
      commands->encoder->bind_dynamic_buffers(point, layout->sets[first + i].first_dynamic_buffer,
                                              {moved.data(), buffers.size()});
   }
}

void cmd_push_descriptor_set(VkCommandBuffer commands, VkPipelineBindPoint point,
                             VkPipelineLayout layout, uint32_t set, uint32_t count,
                             const VkWriteDescriptorSet *writes)
{
   push_set(*commands, point, *layout, set, [&](set_contents &contents) {
      for (const VkWriteDescriptorSet &write : std::span(writes, count))
         contents.write(*commands->device, to_descriptor_write(write));
   });
}

void cmd_push_descriptor_set_with_template(VkCommandBuffer commands,
                                           VkDescriptorUpdateTemplate update,
                                           VkPipelineLayout layout, uint32_t set, const void *data)
{
   push_set(*commands, update->bind_point, *layout, set,
            [&](set_contents &contents) { update->apply(*commands->device, contents, data); });
}

void cmd_push_constants(VkCommandBuffer commands, VkPipelineLayout, VkShaderStageFlags stages,
                        uint32_t offset, uint32_t size, const void *values)
{
   const std::span bytes(static_cast<const std::byte *>(values), size);
   if (stages & VK_SHADER_STAGE_ALL_GRAPHICS)
      commands->encoder->push_constants(VK_PIPELINE_BIND_POINT_GRAPHICS, offset, bytes);
   if (stages & VK_SHADER_STAGE_COMPUTE_BIT)
      commands->encoder->push_constants(VK_PIPELINE_BIND_POINT_COMPUTE, offset, bytes);
}

void cmd_bind_index_buffer(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset,
                           VkIndexType type)
{
   const uint32_t bytes = index_bytes(type);
   commands->encoder->bind_index_buffer(range_in(buffer, offset), bytes);
   const uint32_t all_ones = UINT32_MAX >> (32 - 8 * bytes);
   if (commands->bound.graphics.draw.assembly.restart_index != all_ones)
      commands->change(gallium::draw_state::assembly_part).draw.assembly.restart_index = all_ones;
}

void cmd_bind_vertex_buffers(VkCommandBuffer commands, uint32_t first, uint32_t count,
                             const VkBuffer *buffers, const VkDeviceSize *offsets)
{
   cmd_bind_vertex_buffers2(commands, first, count, buffers, offsets, nullptr, nullptr);
}

void cmd_bind_vertex_buffers2(VkCommandBuffer commands, uint32_t first, uint32_t count,
                              const VkBuffer *buffers, const VkDeviceSize *offsets,
                              const VkDeviceSize *sizes, const VkDeviceSize *strides)
{
   graphics_state &state = commands->change(graphics_state::vertex_buffers_part);
   bound_state &bound = commands->bound;
   bound.vertex_buffer_count = std::max(bound.vertex_buffer_count, first + count);
   for (uint32_t i = 0; i < count; i++) {
      bound.vertex_buffers[first + i].range =
         range_in(buffers[i], offsets[i], sizes ? sizes[i] : VK_WHOLE_SIZE);
      if (strides)
         state.strides[first + i] = strides[i];
   }
}

void cmd_bind_transform_feedback_buffers(VkCommandBuffer commands, uint32_t first, uint32_t count,
                                         const VkBuffer *buffers, const VkDeviceSize *offsets,
                                         const VkDeviceSize *sizes)
{
   for (uint32_t i = 0; i < count; i++)
      commands->bound.feedback_buffers[first + i] =
         range_in(buffers[i], offsets[i], sizes ? sizes[i] : VK_WHOLE_SIZE);
}

} // namespace tepui::vulkan
