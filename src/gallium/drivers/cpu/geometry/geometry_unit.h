#pragma once

#include "gallium/drivers/cpu/raster/rasterizer.h"

namespace tepui::gallium::cpu {

/// Runs a draw's stages before the rasteriser.
class geometry_unit {
public:
   explicit geometry_unit(queue_context &context);
   ~geometry_unit();

   void run(const draw_call &call, rasterizer &raster);

private:
   struct state;
   std::unique_ptr<state> self;
};

} // namespace tepui::gallium::cpu
