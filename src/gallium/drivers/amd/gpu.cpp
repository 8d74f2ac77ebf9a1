#include "gallium/drivers/amd/gpu.h"

#include "compiler/targets/amd/hardware.h"
#include "gallium/drivers/amd/program.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace tepui::gallium::rdna {

using namespace amd;

namespace {

constexpr uint32_t border_table_entries = sampler_descriptor::border_color_ptr.bits.mask() + 1;

} // namespace

gpu::gpu(const amdgpu::connection &kernel)
   : kernel(kernel), border_table(kernel.allocate(border_table_entries * sizeof(VkClearColorValue)))
{
}

gpu::~gpu() = default;

std::shared_ptr<const scratch_ring> gpu::scratch_for(VkPipelineBindPoint pipe, uint32_t wave_bytes)
{
   const uint32_t units =
      std::min(std::bit_ceil(wave_bytes / rdna2.scratch_unit_bytes), rdna2.scratch_units_per_wave);
   const std::lock_guard lock(mutex);
   std::weak_ptr<const scratch_ring> &known = rings[{pipe, units}];
   if (std::shared_ptr<const scratch_ring> ring = known.lock())
      return ring;

   // Waves wait for a place, so a large need gets fewer. A whole workgroup must always fit.
   constexpr uint64_t usual_bytes = 256 << 20;
   constexpr uint32_t waves_per_unit = 32;
   constexpr uint32_t fewest_waves = workgroup_invocations / 32;
   const uint64_t bytes = uint64_t(units) * rdna2.scratch_unit_bytes;
   const uint64_t waves = std::max<uint64_t>(
      fewest_waves, std::min<uint64_t>(usual_bytes / bytes,
                                       uint64_t(waves_per_unit) * kernel.chip.compute_units));
   auto ring = std::make_shared<const scratch_ring>(scratch_ring{
      kernel.allocate(waves * bytes), tmpring_size::waves(waves) | tmpring_size::wavesize(units)});
   known = ring;
   return ring;
}

uint32_t gpu::border_color_index(const VkClearColorValue &color)
{
   const auto key = std::bit_cast<std::array<uint32_t, 4>>(color);
   const std::lock_guard lock(mutex);
   if (const auto known = border_indices.find(key); known != border_indices.end())
      return known->second;
   const uint32_t index = border_indices.size();
   if (index == border_table_entries)
      throw device_error(VK_ERROR_OUT_OF_DEVICE_MEMORY, "the table of border colours is full");
   std::memcpy(border_table->data + index * sizeof(color), &color, sizeof(color));
   return border_indices[key] = index;
}

const amd_program &gpu::internal_program(const std::string &glsl,
                                         std::span<const descriptor_type> descriptors)
{
   return own_programs.find(*this, glsl, descriptors);
}

upload_arena gpu::new_arena() const
{
   return upload_arena([this](uint64_t bytes) { return kernel.allocate(bytes); });
}

} // namespace tepui::gallium::rdna
