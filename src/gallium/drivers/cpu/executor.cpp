#include "gallium/drivers/cpu/executor.h"

#include "gallium/drivers/cpu/compute.h"

#include <algorithm>
#include <bit>
#include <chrono>

namespace tepui::gallium::cpu {

void executor::run(const command *first)
{
   for (const command *next = first; next; next = next->next)
      next->run(*next, *this);
}

void executor::dispatch(const dispatch_call &call)
{
   if (!skips_work && call.count[0] && call.count[1] && call.count[2])
      run_dispatch(context, call);
}

void executor::begin_rendering(const render_scope &scope)
{
   view_mask = scope.view_mask;
   raster.begin(scope);
}

void executor::end_rendering()
{
   raster.end();
   view_mask = 0;
}

void executor::draw_views(draw_call call)
{
   if (skips_work || call.count == 0 || call.instance_count == 0)
      return;
   call.feedback = feedback ? &*feedback : nullptr;
   for (uint32_t views = view_mask ? view_mask : 1; views; views &= views - 1) {
      call.view = std::countr_zero(views);
      geometry.draw(call);
   }
}

void executor::draw(const draw_bindings *bound, const VkDrawIndirectCommand &parameters,
                    uint32_t index)
{
   draw_views({.bound = bound,
               .is_indexed = false,
               .first = parameters.firstVertex,
               .count = parameters.vertexCount,
               .first_instance = parameters.firstInstance,
               .instance_count = parameters.instanceCount,
               .draw_index = index});
}

void executor::draw(const draw_bindings *bound, const VkDrawIndexedIndirectCommand &parameters,
                    uint32_t index)
{
   draw_views({.bound = bound,
               .is_indexed = true,
               .first = parameters.firstIndex,
               .count = parameters.indexCount,
               .vertex_offset = parameters.vertexOffset,
               .first_instance = parameters.firstInstance,
               .instance_count = parameters.instanceCount,
               .draw_index = index});
}

void executor::draw_indirect(const draw_bindings *bound, const indirect_commands &commands,
                             bool is_indexed)
{
   uint32_t count = commands.count;
   if (commands.count_address)
      count = std::min(count, *host_pointer<uint32_t>(commands.count_address));
   for (uint32_t index = 0; index < count; index++) {
      const device_address address = commands.address + uint64_t(index) * commands.stride;
      if (is_indexed)
         draw(bound, *host_pointer<VkDrawIndexedIndirectCommand>(address), index);
      else
         draw(bound, *host_pointer<VkDrawIndirectCommand>(address), index);
   }
}

void executor::wait_for_event(uint32_t &word) const
{
   // The host sets an event by writing its word, so there is nothing to be woken by.
   while (!std::atomic_ref(word).load() && !is_stopping)
      std::this_thread::sleep_for(std::chrono::microseconds(50));
}

const counters &executor::settled_counters()
{
   raster.flush();
   return context.counted;
}

uint32_t executor::view_count() const
{
   return std::max(std::popcount(view_mask), 1);
}

} // namespace tepui::gallium::cpu
