#include "gallium/drivers/cpu/compute.h"

#include "gallium/drivers/cpu/program.h"

#include <algorithm>

namespace tepui::gallium::cpu {
namespace {

/// Enough that threads finish at about the same time, even if workgroups differ in cost.
constexpr uint64_t pieces_per_thread = 32;

} // namespace

void run_dispatch(queue_context &queue, const dispatch_call &call)
{
   const compiled_stage &stage = *call.program->find(shader_stage::compute);
   const uint64_t groups = uint64_t(call.count[0]) * call.count[1] * call.count[2];
   queue.counted.statistics[counters::compute_invocations] +=
      groups * stage.info<host::compute_info>().invocations;

   const uint64_t piece = groups / (pieces_per_thread * queue.threads.size()) + 1;
   queue.threads.for_each((groups + piece - 1) / piece, [&](size_t index) {
      std::byte *scratch = stage.scratch();
      const uint64_t end = std::min(groups, (index + 1) * piece);
      for (uint64_t next = index * piece; next < end;) {
         const uint32_t x = next % call.count[0];
         const uint64_t row = next / call.count[0];
         const host::compute_arguments arguments{
            {call.count[0], call.count[1], call.count[2]},
            {call.first[0] + x, call.first[1] + uint32_t(row % call.count[1]),
             call.first[2] + uint32_t(row / call.count[1])},
            uint32_t(std::min<uint64_t>(call.count[0] - x, end - next))};
         stage.entry<host::compute_entry>()(call.resources, scratch, &arguments);
         next += arguments.run_length;
      }
   });
}

} // namespace tepui::gallium::cpu
