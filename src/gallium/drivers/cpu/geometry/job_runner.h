#pragma once

#include "gallium/drivers/cpu/geometry/assembly.h"
#include "gallium/drivers/cpu/geometry/patch_runner.h"
#include "gallium/drivers/cpu/geometry/vertex_fetch.h"

namespace tepui::gallium::cpu {

/// Some consecutive primitives of a draw: part of one instance, or several whole ones.
struct geometry_job {
   /// Among the pieces that the jobs are run with.
   uint32_t first_piece;
   uint32_t piece_count;
   uint32_t first_primitive_id;
   /// It counts from 0.
   uint32_t first_instance;
   uint32_t instance_count;
};

/// Takes jobs from their indices to the rasteriser, on one thread.
class job_runner {
public:
   job_runner(rasterizer &raster, unsigned thread) : sink(raster, thread) {}

   /// Within sink.begin_job() and sink.end_job().
   void run(const geometry_job &job, std::span<const strip_piece> pieces);

   primitive_sink sink;
   /// For a thread that is not the queue's: what it has counted since this was last taken.
   counters counted;

private:
   void shade_vertices(const geometry_job &job, std::byte *records);
   void finish_primitives(const geometry_job &job, std::span<const strip_piece> pieces);
   void run_later_stages(const geometry_job &job);

   vertex_fetcher fetcher;
   output_columns columns;
   const uint32_t width = host::lane_count();
   primitive_assembler assembler;
   record_buffer shaded;
   std::vector<raster::assembled_primitive> primitives;
   geometry_runner geometry{sink};
   patch_runner patches{sink, geometry};
};

} // namespace tepui::gallium::cpu
