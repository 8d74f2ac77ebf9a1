#pragma once

#include "gallium/drivers/cpu/geometry/primitive_sink.h"

namespace tepui::gallium::cpu {

/// Runs a geometry shader on one thread. It gathers invocations until they fill a vector, and puts
/// what they emit back into the order of their primitives.
class geometry_runner {
public:
   explicit geometry_runner(primitive_sink &sink);

   void begin_job();
   /// Primitives are made of these from now on. They must stay until drain().
   void use_records(const std::byte *records, uint32_t stride);
   void add(std::span<const uint32_t> corners, uint32_t primitive_id);
   /// Runs the invocations that are waiting.
   void drain();
   /// After drain(): hands on all that was emitted.
   void flush();

private:
   struct emitted_vertex {
      uint32_t record : 29;
      uint32_t stream : 2;
      uint32_t starts_strip : 1;
   };

   static void emit_vertex(void *receiver, uint32_t stream, uint32_t lanes);
   static void end_primitive(void *receiver, uint32_t stream, uint32_t lanes);
   void assemble_strips(std::span<const emitted_vertex> vertices, uint32_t primitive_id);

   host::geometry_arguments arguments{};
   output_columns columns;
   primitive_sink &sink;
   const uint32_t width = host::lane_count();
   const host::geometry_info *info = nullptr;
   uint32_t input_stride = 0;

   record_buffer emitted;
   /// geometry_info::max_vertices entries for each lane, of which `counts` are in use.
   std::vector<emitted_vertex> lists;
   std::array<uint32_t, host::max_lanes> counts{};
   /// By stream, a bit for each lane whose next vertex starts a strip.
   std::array<uint32_t, max_vertex_streams> ended{};
   std::array<std::vector<raster::assembled_primitive>, max_vertex_streams> primitives;
};

} // namespace tepui::gallium::cpu
