#include "gallium/drivers/amd/recorder.h"

#include "gallium/drivers/amd/graphics_state.h"

#include <cstring>

namespace tepui::gallium::rdna {

using namespace amd;

namespace {

register_address first_user_register(hardware_stage stage)
{
   return stage == hardware_stage::vertex     ? SPI_SHADER_USER_DATA_VS_0
          : stage == hardware_stage::fragment ? SPI_SHADER_USER_DATA_PS_0
                                              : COMPUTE_USER_DATA_0;
}

uint32_t initiator_for(const shader_metadata &stage)
{
   using namespace pm4::dispatch_initiator;
   return compute_shader_en(1) | order_mode(1) | cs_w32_en(stage.wave_size == 32);
}

} // namespace

uint32_t user_register(const shader_metadata &stage, user_data_kind kind)
{
   const auto entry = std::ranges::find(stage.user_registers, kind, &user_data::kind);
   return entry == stage.user_registers.end()
             ? 0
             : first_user_register(stage.stage) + 4 * entry->first_register;
}

void recorder::reset()
{
   stream = {};
   uploads.reset();
   forget_state();
   has_drawn = has_dispatched = false;
   fence = 0;
}

void recorder::forget_state()
{
   emitted[0] = emitted[1] = {};
   has_drawn = has_dispatched = true;
}

uint64_t recorder::user_value(const pipe_bindings &bound, const user_data &entry)
{
   const auto upload = [&](const auto &array) {
      return uploads.copy(std::as_bytes(std::span(array)));
   };
   switch (entry.kind) {
   case user_data_kind::scratch:
      return bound.shaders->scratch ? bound.shaders->scratch->bytes->address : 0;
   case user_data_kind::descriptor_set: return bound.sets.at(entry.index);
   case user_data_kind::descriptor_set_table: return upload(bound.sets);
   case user_data_kind::dynamic_buffers: return upload(bound.dynamic_buffers);
   case user_data_kind::push_constants: return upload(bound.push_constants);
   case user_data_kind::push_constant_word:
      return entry.index < bound.push_constants.size() ? bound.push_constants[entry.index] : 0;
   case user_data_kind::sample_positions: return upload(sample_positions(bound.samples));
   case user_data_kind::vertex_buffers: {
      std::array<buffer_words, max_vertex_buffers> descriptors{};
      size_t used = 0;
      for (size_t i = 0; i < descriptors.size(); i++) {
         if (const uint32_t extent = bound.shaders->vertex_extents[i]) {
            descriptors[i] = descriptor_of(bound.vertex_buffers[i], extent);
            used = i + 1;
         }
      }
      return upload(std::span(descriptors).first(used));
   }
   // Each draw or dispatch sets the rest.
   default: return 0;
   }
}

void recorder::emit_user_registers(const pipe_bindings &bound, const shader_metadata &stage)
{
   std::array<uint32_t, 32> values{};
   uint32_t count = 0;
   for (const user_data &entry : stage.user_registers) {
      const uint64_t value = user_value(bound, entry);
      std::memcpy(&values[entry.first_register], &value, entry.register_count() * sizeof(uint32_t));
      count = std::max(count, entry.first_register + entry.register_count());
   }
   stream.set(first_user_register(stage.stage), std::span(values).first(count));
}

bool recorder::bind(pipe_bindings &bound)
{
   const amd_program &shaders = *bound.shaders;
   const bool is_compute = shaders.stages[0].stage == hardware_stage::compute;
   pipe_state &pipe = emitted[is_compute];
   const bool is_new = std::exchange(pipe.shaders, &shaders) != &shaders;
   if (is_new)
      stream.append(shaders.binding.words);
   if (shaders.scratch && std::exchange(pipe.scratch, &*shaders.scratch) != &*shaders.scratch) {
      // Waves that are running hold places in the old ring.
      stream.event(is_compute ? pm4::event::cs_partial_flush : pm4::event::ps_partial_flush,
                   pm4::event::partial_flush_index);
      stream.set(is_compute ? COMPUTE_TMPRING_SIZE : SPI_TMPRING_SIZE, pipe.scratch->size_register);
   }
   if (is_new || pipe.bindings != &bound || !bound.is_emitted) {
      for (const shader_metadata &stage : shaders.stages)
         emit_user_registers(bound, stage);
      pipe.bindings = &bound;
      bound.is_emitted = true;
   }
   (is_compute ? has_dispatched : has_drawn) = true;
   return is_new;
}

void recorder::dispatch(pipe_bindings &bound, std::array<uint32_t, 3> first,
                        std::array<uint32_t, 3> count, uint32_t flags)
{
   if (std::ranges::count(count, 0U))
      return;
   bind(bound);
   const shader_metadata &stage = bound.shaders->stages[0];
   if (const uint32_t counts = user_register(stage, user_data_kind::workgroup_count))
      stream.set(counts, count);
   stream.set(COMPUTE_START_X, first);
   // The packet gives where each axis ends.
   stream.packet(
      pm4::DISPATCH_DIRECT,
      {first[0] + count[0], first[1] + count[1], first[2] + count[2], initiator_for(stage)},
      flags | pm4::header::is_compute(1));
}

void recorder::dispatch_indirect(pipe_bindings &bound, device_address address, uint32_t flags)
{
   bind(bound);
   const shader_metadata &stage = bound.shaders->stages[0];
   if (const uint32_t counts = user_register(stage, user_data_kind::workgroup_count)) {
      stream.packet(pm4::LOAD_SH_REG_INDEX, {low_word(address), high_word(address),
                                             (counts - pm4::shader_space.first) / 4, 3});
   }
   const uint32_t compute = pm4::header::is_compute(1);
   stream.packet(pm4::SET_BASE,
                 {pm4::set_base::indirect_arguments, low_word(address), high_word(address)},
                 compute);
   stream.packet(pm4::DISPATCH_INDIRECT,
                 {0, initiator_for(stage) | pm4::dispatch_initiator::force_start_at_000(1)},
                 flags | compute);
}

void recorder::run_internal(const std::string &glsl, std::span<const descriptor_type> types,
                            std::span<const uint32_t> descriptors,
                            std::span<const std::byte> constants, std::array<uint32_t, 3> count,
                            uint32_t flags)
{
   pipe_bindings bound{.shaders = &owner.internal_program(glsl, types),
                       .sets = {uploads.copy(std::as_bytes(descriptors))}};
   std::memcpy(bound.push_constants.data(), constants.data(), constants.size());
   dispatch(bound, {}, count, flags);
   emitted[1].bindings = nullptr;
}

void recorder::barrier(uint32_t caches)
{
   stream.finish_transfers();
   if (std::exchange(has_dispatched, false))
      stream.event(pm4::event::cs_partial_flush, pm4::event::partial_flush_index);
   if (std::exchange(has_drawn, false)) {
      // Only an event at the end of the pipeline flushes the colour and depth caches to L2.
      if (!fence)
         fence = uploads.allocate(sizeof(uint32_t)).address;
      stream.write(fence, {0});
      stream.write_at_end(pm4::event::cache_flush_and_inv_ts, pm4::release_mem::data32, fence, 1);
      stream.wait_for(fence, 1);
   }
   using namespace pm4::gcr_cntl;
   constexpr uint32_t poll_interval = 10;
   stream.packet(pm4::ACQUIRE_MEM, {0, ~0U, 0xffffff, 0, 0, poll_interval,
                                    caches | glk_inv(1) | glv_inv(1) | gl1_inv(1)});
   // The prefetcher reads indices and indirect commands, and runs ahead unless it is held.
   stream.packet(pm4::PFP_SYNC_ME, {0});
}

} // namespace tepui::gallium::rdna
