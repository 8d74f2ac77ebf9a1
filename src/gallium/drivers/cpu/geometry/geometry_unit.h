#pragma once

#include "gallium/drivers/cpu/work.h"

namespace tepui::gallium::cpu {

class rasterizer;

/// All of a draw that comes before the rasteriser. Only the queue's thread calls it.
class geometry_unit {
public:
   geometry_unit(queue_context &context, rasterizer &raster);
   ~geometry_unit();

   /// Afterwards the shaders have run, feedback is written, the counters are up to date and the
   /// rasteriser has the primitives.
   void draw(const draw_call &call);

private:
   class scheduler;
   std::unique_ptr<scheduler> self;
};

} // namespace tepui::gallium::cpu
