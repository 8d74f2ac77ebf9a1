#include "compiler/targets/amd/hardware.h"
#include "sim/amd/work.h"

#include <algorithm>
#include <deque>

namespace tepui::sim::navi {
namespace {

using triple = std::array<uint32_t, 3>;

/// The waves take turns, and a barrier opens when all that have not ended are at it.
void run_together(std::deque<wave> &waves)
{
   const auto any_is = [&](wave_state state) {
      return std::ranges::find(waves, state, &wave::state) != waves.end();
   };
   do {
      for (wave &member : waves) {
         if (member.state == wave_state::at_barrier)
            member.state = wave_state::running;
      }
      while (any_is(wave_state::running)) {
         for (wave &member : waves)
            member.run();
      }
   } while (any_is(wave_state::at_barrier));
}

void run_workgroup(shader_stage_setup &stage, uint32_t rsrc2, const triple &id, const triple &size)
{
   using namespace pgm_rsrc2;
   const uint32_t invocations = size[0] * size[1] * size[2];
   const uint32_t wave_count = (invocations + stage.wave_size - 1) / stage.wave_size;
   std::vector<uint32_t> shared_memory(lds_size.of(rsrc2) * rdna2.shared_unit_bytes / 4, poison);
   if (invocations == 0 || invocations > workgroup_invocations ||
       4 * shared_memory.size() > rdna2.shared_bytes_per_workgroup)
      fail("a workgroup cannot have {} invocations and {} bytes of LDS", invocations,
           4 * shared_memory.size());
   if (stage.has_scratch && tmpring_size::waves.of(stage.tmpring_size) < wave_count)
      fail("the scratch ring has fewer than the {} waves of one workgroup", wave_count);

   std::deque<wave> waves;
   for (uint32_t index = 0; index < wave_count; index++) {
      const uint32_t first = index * stage.wave_size;
      wave &started =
         waves.emplace_back(stage, low_bits(std::min(invocations - first, stage.wave_size)));
      started.shared_memory = std::as_writable_bytes(std::span(shared_memory));
      for_each_lane(tgid_xyz_en.of(rsrc2),
                    [&](uint32_t axis) { started.add_system_scalar(id[axis]); });
      if (tg_size_en.of(rsrc2))
         started.add_system_scalar(tg_size::waves(wave_count) | tg_size::ordered_wave_id(index) |
                                   tg_size::wave_id(index) | tg_size::is_first_wave(index == 0));
      started.add_scratch_offset();
      for_each_lane(started.exec(), [&](uint32_t lane) {
         for (uint32_t axis = 0, rest = first + lane; axis <= tidig_comp_cnt.of(rsrc2) % 3;
              axis++) {
            started.preload(axis, lane, rest % size[axis]);
            rest /= size[axis];
         }
      });
   }
   run_together(waves);
}

} // namespace

void run_dispatch(const register_file &registers, const memory_port &memory, triple end,
                  uint32_t initiator)
{
   using namespace pm4::dispatch_initiator;
   if (!compute_shader_en.of(initiator))
      fail("the dispatch's initiator does not enable the compute shader");
   shader_stage_setup stage =
      set_up_stage(stage_kind::compute, registers, memory, cs_w32_en.of(initiator));
   triple start, full, last;
   for (uint32_t axis = 0; axis < 3; axis++) {
      const uint32_t threads = registers[COMPUTE_NUM_THREAD_X + 4 * axis];
      start[axis] = force_start_at_000.of(initiator) ? 0 : registers[COMPUTE_START_X + 4 * axis];
      full[axis] = pm4::compute_num_thread::full.of(threads);
      last[axis] = partial_tg_en.of(initiator) ? pm4::compute_num_thread::partial.of(threads) : 0;
      if (use_thread_dimensions.of(initiator) && full[axis] != 0) {
         last[axis] = end[axis] % full[axis];
         end[axis] = (end[axis] + full[axis] - 1) / full[axis];
      }
   }
   for (uint32_t z = start[2]; z < end[2]; z++) {
      for (uint32_t y = start[1]; y < end[1]; y++) {
         for (uint32_t x = start[0]; x < end[0]; x++) {
            const triple id{x, y, z};
            triple size;
            for (uint32_t axis = 0; axis < 3; axis++)
               size[axis] = id[axis] + 1 == end[axis] && last[axis] ? last[axis] : full[axis];
            run_workgroup(stage, registers[COMPUTE_PGM_RSRC2], id, size);
         }
      }
   }
}

} // namespace tepui::sim::navi
