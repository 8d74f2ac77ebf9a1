#pragma once

#include "gallium/device/encoder.h"

namespace tepui::gallium::xe {

/// An encoder for a device without graphics. It refuses what Vulkan allows only on a graphics
/// queue, and conditional rendering. Its only queries are timestamps.
class compute_encoder : public encoder {
public:
   void bind_vertex_buffers(uint32_t, std::span<const vertex_buffer>) final { refuse(); }
   void bind_index_buffer(buffer_range, uint32_t) final { refuse(); }
   void set_state(const draw_state &, uint32_t) final { refuse(); }
   void begin_rendering(const render_scope &) final { refuse(); }
   void end_rendering() final { refuse(); }
   void clear_attachment(const VkClearAttachment &, const VkClearRect &) final { refuse(); }
   void draw(const VkDrawIndirectCommand &, uint32_t) final { refuse(); }
   void draw(const VkDrawIndexedIndirectCommand &, uint32_t) final { refuse(); }
   void draw_indirect(const indirect_commands &, bool) final { refuse(); }
   void draw_from_counter(const VkDrawIndirectCommand &, device_address, uint32_t, uint32_t) final
   {
      refuse();
   }
   void begin_feedback(std::span<const buffer_range>, std::span<const device_address>) final
   {
      refuse();
   }
   void end_feedback(std::span<const device_address>) final { refuse(); }
   void begin_condition(device_address, bool) final { refuse(); }
   void end_condition() final { refuse(); }
   void blit(const image &, const image &, const VkImageBlit &, VkFilter) final { refuse(); }
   void resolve(const image &, const image &, const VkImageResolve &) final { refuse(); }
   void begin_query(query_pool &, uint32_t, uint32_t) final { refuse(); }
   void end_query(query_pool &, uint32_t) final { refuse(); }

protected:
   [[noreturn]] static void refuse()
   {
      throw device_error(VK_ERROR_FEATURE_NOT_PRESENT,
                         "the command needs a graphics queue, which the device lacks");
   }
};

} // namespace tepui::gallium::xe
