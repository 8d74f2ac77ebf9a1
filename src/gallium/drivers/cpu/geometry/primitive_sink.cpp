#include "gallium/drivers/cpu/geometry/primitive_sink.h"

#include "gallium/drivers/cpu/geometry/feedback.h"

namespace tepui::gallium::cpu {

draw_stages::draw_stages(const draw_call &call)
   : call(call), vertex(call.bound->program->find(shader_stage::vertex)),
     control(call.bound->program->find(shader_stage::tessellation_control)),
     evaluation(call.bound->program->find(shader_stage::tessellation_evaluation)),
     geometry(call.bound->program->find(shader_stage::geometry)),
     outputs(geometry     ? &geometry->info<host::geometry_info>().outputs
             : evaluation ? &evaluation->info<host::evaluation_info>().outputs
                          : &vertex->info<host::vertex_info>().outputs),
     is_rasterized(!call.bound->raster->discards && (geometry || call.bound->raster->stream == 0))
{
}

void primitive_sink::begin_job(const draw_stages &draw, counters &totals, job_order *shared,
                               uint32_t number)
{
   stages = &draw;
   counted = &totals;
   order = shared;
   job = number;
}

void primitive_sink::wait_for_turn() const
{
   if (!order || !order->is_strict)
      return;
   for (uint32_t turn = order->turn; turn != job; turn = order->turn)
      order->turn.wait(turn);
}

void primitive_sink::end_job()
{
   if (!order || !order->is_strict)
      return;
   wait_for_turn();
   order->turn++;
   order->turn.notify_all();
}

std::byte *primitive_sink::allocate(uint32_t records)
{
   if (!stages->is_rasterized)
      return nullptr;
   return raster.allocate_vertices(size_t(records) * stages->outputs->layout.stride, thread);
}

void primitive_sink::count_and_capture(uint32_t stream, const raster::primitive_batch &batch)
{
   wait_for_turn();
   counted->primitives_generated[stream] += batch.primitives.size();
   if (feedback_targets *targets = stages->call.feedback)
      write_feedback(*stages->outputs, stream, batch, *targets, *counted);
}

void primitive_sink::rasterize(const raster::primitive_batch &batch)
{
   if (order) {
      raster.add(batch, order->first_place + job, thread);
      order->delivered += batch.vertex_count + batch.primitives.size();
   } else {
      raster.add(batch, raster.reserve_places(1), thread);
      raster.make_room();
   }
}

void primitive_sink::deliver_allocated(const raster::primitive_batch &batch)
{
   count_and_capture(0, batch);
   rasterize(batch);
}

void primitive_sink::deliver(uint32_t stream, raster::primitive_batch batch)
{
   if (batch.primitives.empty())
      return;
   count_and_capture(stream, batch);
   if (!stages->is_rasterized || stream != stages->call.bound->raster->stream)
      return;
   std::byte *kept = allocate(batch.vertex_count);
   std::memcpy(kept, batch.vertices, size_t(batch.vertex_count) * stages->outputs->layout.stride);
   batch.vertices = kept;
   rasterize(batch);
}

} // namespace tepui::gallium::cpu
