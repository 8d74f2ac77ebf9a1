#pragma once

#include "gallium/drivers/cpu/geometry/geometry_unit.h"
#include "gallium/drivers/cpu/raster/rasterizer.h"

#include <optional>

namespace tepui::gallium::cpu {

class executor;

struct command {
   void (*run)(const command &self, executor &machine);
   const command *next;
};

/// What commands act on: the parts of the device, and the state that is known only when they run.
/// It is for the queue's thread.
class executor {
public:
   void run(const command *first);

   void dispatch(const dispatch_call &call);
   void begin_rendering(const render_scope &scope);
   void end_rendering();
   void draw(const draw_bindings *bound, const VkDrawIndirectCommand &parameters, uint32_t index);
   void draw(const draw_bindings *bound, const VkDrawIndexedIndirectCommand &parameters,
             uint32_t index);
   void draw_indirect(const draw_bindings *bound, const indirect_commands &commands,
                      bool is_indexed);
   void wait_for_event(uint32_t &word) const;
   /// Of all the commands before.
   const counters &settled_counters();
   /// The places that a query takes.
   uint32_t view_count() const;

   queue_context context;
   rasterizer raster{context};
   std::optional<feedback_targets> feedback;
   /// Conditional rendering is on, and its condition fails.
   bool skips_work = false;
   /// Another thread sets it when the device closes.
   std::atomic<bool> is_stopping = false;

private:
   void draw_views(draw_call call);

   geometry_unit geometry{context, raster};
   uint32_t view_mask = 0;
};

} // namespace tepui::gallium::cpu
