#pragma once

#include "gallium/drivers/cpu/geometry/geometry_runner.h"
#include "gallium/drivers/cpu/geometry/tessellator.h"

namespace tepui::gallium::cpu {

/// Takes patches through the control shader, the tessellator and the evaluation shader on one
/// thread, and gives the primitives to the geometry shader if there is one.
class patch_runner {
public:
   patch_runner(primitive_sink &sink, geometry_runner &next) : sink(sink), next(next) {}

   void begin_job();
   void add(const record_buffer &records, std::span<const uint32_t> corners, uint32_t primitive_id);
   /// Hands on all that was made.
   void flush();

private:
   void evaluate(const domain_mesh &mesh);

   output_columns columns;
   primitive_sink &sink;
   geometry_runner &next;
   const uint32_t width = host::lane_count();
   host::tessellation_modes modes;
   host::patch_arguments arguments{};
   std::vector<std::byte> patch;
   tessellator domains;
   record_buffer evaluated;
   std::vector<raster::assembled_primitive> primitives;
};

} // namespace tepui::gallium::cpu
