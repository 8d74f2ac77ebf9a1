#pragma once

#include "gallium/drivers/common/code.h"
#include "gallium/drivers/common/upload_arena.h"
#include "gallium/winsys/amdgpu/winsys.h"

#include <map>

/// The driver for RDNA2.
namespace tepui::gallium::rdna {

class amd_program;

/// Memory for the waves of one pipe to spill to.
struct scratch_ring {
   std::unique_ptr<memory> bytes;
   /// For SPI_TMPRING_SIZE or COMPUTE_TMPRING_SIZE.
   uint32_t size_register;
};

/// What the programs and encoders of one device share. Any thread may call it.
class gpu {
public:
   explicit gpu(const amdgpu::connection &kernel);
   ~gpu();

   /// Programs whose needs round to the same power of two share one.
   std::shared_ptr<const scratch_ring> scratch_for(VkPipelineBindPoint pipe, uint32_t wave_bytes);
   /// A colour's place in the table, where it stays.
   uint32_t border_color_index(const VkClearColorValue &color);
   device_address border_colors() const { return border_table->address; }
   /// One of the driver's own compute shaders, compiled on first use.
   const amd_program &internal_program(const std::string &glsl,
                                       std::span<const descriptor_type> descriptors);
   upload_arena new_arena() const;

   const amdgpu::connection &kernel;

private:
   std::mutex mutex;
   std::map<std::pair<VkPipelineBindPoint, uint32_t>, std::weak_ptr<const scratch_ring>> rings;
   std::unique_ptr<memory> border_table;
   std::map<std::array<uint32_t, 4>, uint32_t> border_indices;
   internal_programs<amd_program> own_programs;
};

} // namespace tepui::gallium::rdna
