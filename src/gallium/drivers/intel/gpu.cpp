#include "gallium/drivers/intel/gpu.h"

#include "gallium/drivers/intel/program.h"
#include "gallium/drivers/intel/zones.h"

#include <bit>
#include <cstring>

namespace tepui::gallium::xe {

namespace {

/// A sampler's slot has its state, and then its border colour at the alignment that that needs.
constexpr uint32_t border_offset = 64;

} // namespace

class gpu::viewed_memory final : public memory {
public:
   viewed_memory(gpu &owner, std::unique_ptr<memory> block)
      : memory(*block), owner(owner), block(std::move(block))
   {
      size -= uniform_block_bytes;
   }
   ~viewed_memory() override { owner.release_surfaces({address, block->size}); }

private:
   gpu &owner;
   const std::unique_ptr<memory> block;
};

gpu::gpu(const i915::connection &kernel)
   : kernel(kernel), context(kernel),
     stall_target(context.allocate(sizeof(uint64_t), zones::general)),
     surfaces(context, zones::surfaces, sizeof(surface_words), "views of buffers and images"),
     samplers(context, zones::samplers, 2 * border_offset, "samplers")
{
   handle_of(null_surface());
   handle_of(sampler_state{});
}

gpu::~gpu() = default;

std::unique_ptr<memory> gpu::allocate(uint64_t bytes, buffer_range zone)
{
   if (bytes > kernel.chip.memory_bytes)
      throw device_error(VK_ERROR_OUT_OF_DEVICE_MEMORY, "the device has not that much memory");
   return std::make_unique<viewed_memory>(*this,
                                          context.allocate(bytes + uniform_block_bytes, zone));
}

upload_arena gpu::new_arena(buffer_range zone)
{
   return upload_arena([this, zone](uint64_t bytes) { return allocate(bytes, zone); });
}

uint32_t gpu::handle_of(const surface_words &state)
{
   device_address address = 0;
   std::memcpy(&address, &state[intel::surface_state::address], sizeof(address));
   const std::lock_guard lock(mutex);
   auto known = surface_offsets.find({address, state});
   if (known == surface_offsets.end()) {
      known = surface_offsets.emplace(std::pair(address, state), surfaces.take()).first;
      std::memcpy(surfaces.at(known->second), state.data(), sizeof(state));
   }
   return known->second << handle_shift;
}

void gpu::release_surfaces(buffer_range range)
{
   const std::lock_guard lock(mutex);
   const auto first = surface_offsets.lower_bound({range.address, {}});
   const auto last = surface_offsets.lower_bound({range.address + range.size, {}});
   for (auto entry = first; entry != last; ++entry)
      surfaces.release(entry->second);
   surface_offsets.erase(first, last);
}

uint32_t gpu::handle_of(const sampler_state &sampler)
{
   std::pair key(state_of(sampler), std::bit_cast<std::array<uint32_t, 4>>(sampler.border));
   const std::lock_guard lock(mutex);
   if (const auto known = sampler_offsets.find(key); known != sampler_offsets.end())
      return known->second;
   const uint32_t offset = samplers.take();
   sampler_offsets.emplace(key, offset);
   auto &[state, border] = key;
   constexpr intel::state_field pointer = intel::sampler_state::border_color;
   pointer.set(state, (offset + border_offset) >> pointer.low);
   std::memcpy(samplers.at(offset), state.data(), sizeof(state));
   std::memcpy(samplers.at(offset) + border_offset, border.data(), sizeof(border));
   return offset;
}

sampler_words gpu::sampler_at(uint32_t handle)
{
   sampler_words state;
   const std::lock_guard lock(mutex);
   std::memcpy(state.data(), samplers.at(handle), sizeof(state));
   return state;
}

std::shared_ptr<const memory> gpu::scratch_for(uint32_t thread_bytes)
{
   const std::lock_guard lock(mutex);
   std::shared_ptr<const memory> block = scratch[thread_bytes].lock();
   if (!block) {
      block = context.allocate(uint64_t(thread_bytes) * intel::tiger_lake::scratch_slots,
                               zones::scratch);
      scratch[thread_bytes] = block;
   }
   return block;
}

const intel_program &gpu::internal_program(const std::string &glsl)
{
   return own_programs.find(*this, glsl, {});
}

} // namespace tepui::gallium::xe
