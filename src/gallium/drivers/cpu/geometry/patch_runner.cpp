#include "gallium/drivers/cpu/geometry/patch_runner.h"

#include <algorithm>

namespace tepui::gallium::cpu {

void patch_runner::begin_job()
{
   const draw_stages &stages = *sink.stages;
   const auto &info = stages.evaluation->info<host::evaluation_info>();
   modes = info.modes;
   modes.is_clockwise ^=
      stages.call.bound->assembly->domain_origin == VK_TESSELLATION_DOMAIN_ORIGIN_UPPER_LEFT;
   columns.reset(info.outputs.layout.stride);
   evaluated.reset(info.outputs.layout.stride);
   primitives.clear();
   patch.assign(stages.control->info<host::control_info>().patch_bytes, std::byte{});
   // Vertices that a patch lacks read the first record.
   arguments = {.view = stages.call.view, .patch = patch.data()};
}

void patch_runner::add(const record_buffer &records, std::span<const uint32_t> corners,
                       uint32_t primitive_id)
{
   arguments.primitive_id = primitive_id;
   arguments.input_vertices = uint32_t(corners.size());
   arguments.records = records.data();
   for (size_t i = 0; i < corners.size(); i++)
      arguments.offsets[i] = corners[i] * records.stride;
   const compiled_stage &control = *sink.stages->control;
   control.entry<host::control_entry>()(sink.stages->call.bound->resources, control.scratch(),
                                        &arguments);
   sink.counted->statistics[counters::control_patches]++;

   tessellation_levels levels;
   std::memcpy(levels.data(), patch.data(), sizeof levels);
   if (const domain_mesh *mesh = domains.tessellate(modes, levels))
      evaluate(*mesh);
   if (evaluated.count >= vertices_per_batch)
      flush();
}

void patch_runner::evaluate(const domain_mesh &mesh)
{
   const uint32_t corners = corners_in_domain(modes);
   const uint32_t base = evaluated.count;
   for (size_t i = 0; i < mesh.corners.size(); i += corners) {
      const uint32_t *points = &mesh.corners[i];
      primitives.push_back(
         {{base + points[0], base + points[corners / 2], base + points[corners - 1]},
          arguments.primitive_id,
          false});
   }

   const compiled_stage &stage = *sink.stages->evaluation;
   std::byte *scratch = stage.scratch();
   evaluated.reserve(mesh.point_count);
   for (uint32_t first = 0; first < mesh.point_count; first += width) {
      const uint32_t count = std::min(width, mesh.point_count - first);
      stage.entry<host::evaluation_entry>()(sink.stages->call.bound->resources, scratch, &arguments,
                                            &mesh.u[first], &mesh.v[first], count, columns.data());
      columns.store(first_lanes(count), evaluated.end());
      evaluated.count += count;
   }
   sink.counted->statistics[counters::evaluation_invocations] += mesh.point_count;
}

void patch_runner::flush()
{
   const uint32_t corners = corners_in_domain(modes);
   if (sink.stages->geometry) {
      next.use_records(evaluated.data(), evaluated.stride);
      for (const raster::assembled_primitive &primitive : primitives)
         next.add(std::span(primitive.vertices).first(corners), primitive.id);
      next.drain();
   } else {
      sink.deliver(
         0, {raster::primitive_shape(corners), evaluated.data(), evaluated.count, primitives});
   }
   primitives.clear();
   evaluated.count = 0;
}

} // namespace tepui::gallium::cpu
