#include "gallium/drivers/cpu/geometry/job_runner.h"

#include <algorithm>

namespace tepui::gallium::cpu {

/// Each instance's records follow those of the one before.
void job_runner::shade_vertices(const geometry_job &job, std::byte *records)
{
   const draw_call &call = sink.stages->call;
   const compiled_stage &stage = *sink.stages->vertex;
   std::byte *scratch = stage.scratch();
   host::vertex_arguments arguments{.view = call.view,
                                    .draw_index = call.draw_index,
                                    .base_vertex =
                                       call.is_indexed ? uint32_t(call.vertex_offset) : call.first,
                                    .base_instance = call.first_instance};
   fetcher.begin_draw(call, stage.info<host::vertex_info>());
   columns.reset(shaded.stride);

   for (uint32_t instance = 0; instance < job.instance_count; instance++) {
      arguments.instance = job.first_instance + instance;
      fetcher.fetch_instance(arguments.instance);
      for (uint32_t first = 0; first < assembler.vertex_count; first += width) {
         const uint32_t count = std::min(width, assembler.vertex_count - first);
         const uint32_t *indices = &assembler.vertex_indices[first];
         // The instances of a mesh that fits one vector find it still there.
         if (instance == 0 || assembler.vertex_count > width)
            fetcher.fetch_vertices(indices, count);
         stage.entry<host::vertex_entry>()(call.bound->resources, scratch, &arguments, indices,
                                           count, fetcher.data(), columns.data());
         columns.store(first_lanes(count), records);
         records += size_t(count) * shaded.stride;
      }
   }
   sink.counted->statistics[counters::vertex_invocations] +=
      uint64_t(assembler.vertex_count) * job.instance_count;
}

/// With no later stage, adjacent vertices are dropped.
void job_runner::finish_primitives(const geometry_job &job, std::span<const strip_piece> pieces)
{
   const topology_shape shape(*sink.stages->call.bound->assembly);
   const uint32_t kept = shape.has_adjacency ? shape.corners / 2 : shape.corners;
   const std::array<uint32_t, 3> picked = shape.corners == 6   ? std::array{0U, 2U, 4U}
                                          : shape.corners == 4 ? std::array{1U, 2U, 2U}
                                                               : std::array{0U, kept / 2, kept - 1};
   const bool is_line_strip = kept == 2 && shape.step == 1;
   const size_t total = size_t(assembler.corner_count / shape.corners) * job.instance_count;
   primitives.resize(std::max(primitives.size(), total));

   raster::assembled_primitive *next = primitives.data();
   for (uint32_t instance = 0; instance < job.instance_count; instance++) {
      const uint32_t base = instance * assembler.vertex_count;
      const uint32_t *corners = assembler.corners.data();
      uint32_t id = job.first_primitive_id;
      for (const strip_piece &piece : pieces) {
         for (uint32_t i = 0; i < piece.primitive_count; i++, corners += shape.corners) {
            *next++ = {
               {base + corners[picked[0]], base + corners[picked[1]], base + corners[picked[2]]},
               id++,
               is_line_strip && piece.first_primitive + i > 0};
         }
      }
   }

   const uint32_t count = assembler.vertex_count * job.instance_count;
   std::byte *allocated = sink.allocate(count);
   std::byte *records = allocated ? allocated : shaded.reserve(count);
   shade_vertices(job, records);
   const raster::primitive_batch batch{raster::primitive_shape(kept), records, count,
                                       std::span(primitives).first(total)};
   if (allocated)
      sink.deliver_allocated(batch);
   else
      sink.deliver(0, batch);
}

void job_runner::run_later_stages(const geometry_job &job)
{
   const draw_stages &stages = *sink.stages;
   shade_vertices(job, shaded.reserve(assembler.vertex_count * job.instance_count));
   if (stages.geometry)
      geometry.begin_job();
   if (stages.control)
      patches.begin_job();
   else
      geometry.use_records(shaded.data(), shaded.stride);

   const uint32_t size = topology_shape(*stages.call.bound->assembly).corners;
   const std::span corners = std::span(assembler.corners).first(assembler.corner_count);
   for (uint32_t instance = 0; instance < job.instance_count; instance++) {
      uint32_t id = job.first_primitive_id;
      for (size_t first = 0; first < corners.size(); first += size) {
         if (stages.control)
            patches.add(shaded, corners.subspan(first, size), id++);
         else
            geometry.add(corners.subspan(first, size), id++);
      }
      for (uint32_t &corner : corners)
         corner += assembler.vertex_count;
   }

   if (stages.control)
      patches.flush();
   if (stages.geometry) {
      geometry.drain();
      geometry.flush();
   }
}

void job_runner::run(const geometry_job &job, std::span<const strip_piece> pieces)
{
   const draw_stages &stages = *sink.stages;
   pieces = pieces.subspan(job.first_piece, job.piece_count);
   assembler.assemble(stages.call, pieces);
   shaded.reset(stages.vertex->info<host::vertex_info>().outputs.layout.stride);
   if (stages.control || stages.geometry)
      run_later_stages(job);
   else
      finish_primitives(job, pieces);
}

} // namespace tepui::gallium::cpu
