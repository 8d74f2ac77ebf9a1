#pragma once

#include "gallium/drivers/cpu/geometry/records.h"
#include "gallium/drivers/cpu/program.h"
#include "gallium/drivers/cpu/raster/rasterizer.h"

namespace tepui::gallium::cpu {

/// A draw's stages, and what follows from them. Stages that it lacks are null.
struct draw_stages {
   explicit draw_stages(const draw_call &call);

   const draw_call &call;
   const compiled_stage *vertex;
   const compiled_stage *control;
   const compiled_stage *evaluation;
   const compiled_stage *geometry;
   /// Of the last of them.
   const host::output_info *outputs;
   bool is_rasterized;
};

/// What the threads that work on one draw share.
struct job_order {
   /// Jobs hand on their primitives one after another, for feedback or a stipple.
   bool is_strict = false;
   /// The job that may do so now.
   std::atomic<uint32_t> turn = 0;
   /// Of the first job, in the rasteriser's order.
   uint64_t first_place = 0;
   /// The vertices and primitives that the rasteriser has been given.
   std::atomic<uint64_t> delivered = 0;
};

/// Where one thread's finished primitives go: to the counters, transform feedback and rasteriser.
class primitive_sink {
public:
   primitive_sink(rasterizer &raster, unsigned thread) : raster(raster), thread(thread) {}

   /// With no order, this is the queue's thread, and no other is working.
   void begin_job(const draw_stages &draw, counters &totals, job_order *shared, uint32_t number);
   /// Lets the next job have its turn. It must be called even if the job failed.
   void end_job();

   /// For records that need no copying: memory of the rasteriser's, or null if it is not used.
   std::byte *allocate(uint32_t records);
   void deliver_allocated(const raster::primitive_batch &batch);
   /// The records and primitives are free again afterwards.
   void deliver(uint32_t stream, raster::primitive_batch batch);

   const draw_stages *stages = nullptr;
   counters *counted = nullptr;

private:
   void wait_for_turn() const;
   void count_and_capture(uint32_t stream, const raster::primitive_batch &batch);
   void rasterize(const raster::primitive_batch &batch);

   rasterizer &raster;
   const unsigned thread;
   job_order *order = nullptr;
   uint32_t job = 0;
};

/// Stages that make many vertices hand them on when they have this many.
constexpr uint32_t vertices_per_batch = 1024;

} // namespace tepui::gallium::cpu
