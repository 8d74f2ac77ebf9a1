#include "gallium/drivers/cpu/geometry/geometry_runner.h"

#include "gallium/drivers/cpu/geometry/assembly.h"

#include <algorithm>
#include <bit>

namespace tepui::gallium::cpu {

geometry_runner::geometry_runner(primitive_sink &sink) : sink(sink)
{
   arguments.receiver = this;
   arguments.emit_vertex = emit_vertex;
   arguments.end_primitive = end_primitive;
}

void geometry_runner::begin_job()
{
   info = &sink.stages->geometry->info<host::geometry_info>();
   arguments.view = sink.stages->call.view;
   arguments.count = 0;
   columns.reset(info->outputs.layout.stride);
   emitted.reset(info->outputs.layout.stride);
   lists.resize(std::max<size_t>(lists.size(), size_t(width) * info->max_vertices));
   for (std::vector<raster::assembled_primitive> &stream : primitives)
      stream.clear();
}

void geometry_runner::use_records(const std::byte *records, uint32_t stride)
{
   arguments.records = records;
   input_stride = stride;
   // Idle lanes, and vertices that the primitive lacks, read the first record.
   std::ranges::fill(arguments.offsets, host::column{});
}

void geometry_runner::add(std::span<const uint32_t> corners, uint32_t primitive_id)
{
   const size_t corner_count = std::min<size_t>(corners.size(), host::max_primitive_vertices);
   for (uint32_t invocation = 0; invocation < info->invocations; invocation++) {
      const uint32_t lane = arguments.count++;
      for (size_t i = 0; i < corner_count; i++)
         arguments.offsets[i].lanes[lane] = corners[i] * input_stride;
      arguments.primitive_ids.lanes[lane] = primitive_id;
      arguments.invocations.lanes[lane] = invocation;
      if (arguments.count == width)
         drain();
   }
}

void geometry_runner::emit_vertex(void *receiver, uint32_t stream, uint32_t lanes)
{
   geometry_runner &self = *static_cast<geometry_runner *>(receiver);
   const uint32_t limit = self.info->max_vertices;
   const uint32_t ended = self.ended[stream];
   uint32_t record = self.emitted.count;
   for (uint32_t rest = lanes; rest != 0; rest &= rest - 1) {
      const unsigned lane = std::countr_zero(rest);
      if (self.counts[lane] < limit)
         self.lists[lane * limit + self.counts[lane]++] = {record++, stream, ended >> lane & 1};
      else
         lanes &= ~(1U << lane);
   }
   self.columns.store(lanes, self.emitted.end());
   self.emitted.count = record;
   self.ended[stream] = ended & ~lanes;
}

void geometry_runner::end_primitive(void *receiver, uint32_t stream, uint32_t lanes)
{
   static_cast<geometry_runner *>(receiver)->ended[stream] |= lanes;
}

void geometry_runner::assemble_strips(std::span<const emitted_vertex> vertices,
                                      uint32_t primitive_id)
{
   struct open_strip {
      uint32_t length;
      /// Its last vertices, each at its position modulo 4.
      std::array<uint32_t, 4> records;
   };
   std::array<open_strip, max_vertex_streams> strips{};
   const uint32_t corners = info->primitive_vertices;
   const bool last_provokes = sink.stages->call.bound->assembly->last_vertex_provokes;

   for (const emitted_vertex vertex : vertices) {
      open_strip &strip = strips[vertex.stream];
      if (vertex.starts_strip)
         strip.length = 0;
      strip.records[strip.length++ % 4] = vertex.record;
      if (strip.length < corners)
         continue;
      const uint32_t number = strip.length - corners;
      const auto [a, b, c] = corners == 3 ? strip_triangle(number, last_provokes)
                                          : std::array{number, strip.length - 1, number};
      raster::assembled_primitive &made = primitives[vertex.stream].emplace_back();
      made.vertices[0] = strip.records[a % 4];
      made.vertices[1] = strip.records[b % 4];
      made.vertices[2] = strip.records[c % 4];
      made.id = primitive_id;
      made.continues_strip = corners == 2 && number > 0;
   }
}

void geometry_runner::drain()
{
   if (arguments.count == 0)
      return;
   // Nothing may throw while the shader runs.
   emitted.reserve(arguments.count * info->max_vertices);
   counts.fill(0);
   const compiled_stage &stage = *sink.stages->geometry;
   stage.entry<host::geometry_entry>()(sink.stages->call.bound->resources, stage.scratch(),
                                       &arguments, columns.data());

   for (size_t lane = 0; lane < arguments.count; lane++)
      assemble_strips(std::span(lists).subspan(lane * info->max_vertices, counts[lane]),
                      arguments.primitive_ids.lanes[lane]);
   sink.counted->statistics[counters::geometry_invocations] += std::exchange(arguments.count, 0);
   if (emitted.count >= vertices_per_batch)
      flush();
}

void geometry_runner::flush()
{
   for (uint32_t stream = 0; stream < max_vertex_streams; stream++) {
      sink.counted->statistics[counters::geometry_primitives] += primitives[stream].size();
      sink.deliver(stream, {raster::primitive_shape(info->primitive_vertices), emitted.data(),
                            emitted.count, primitives[stream]});
      primitives[stream].clear();
   }
   emitted.count = 0;
}

} // namespace tepui::gallium::cpu
