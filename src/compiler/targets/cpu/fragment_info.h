#pragma once

#include <cstdint>

namespace tepui::host {

/// What the rasteriser must know of a fragment shader. It is plain bytes, to be serialized.
struct fragment_info {
   /// Inputs come in groups of four components, numbered as locations are and then like this.
   enum input_group : uint32_t {
      clip_distance_group = 32,
      cull_distance_group = 34,
      point_coord_group = 36,
      /// Primitive ID, layer, viewport index, and whether it is front-facing. Only flat.
      primitive_group,
      /// The clip w of each of the three vertices. Only flat.
      vertex_w_group,
      group_count,
   };

   /// A bit for each group.
   uint64_t interpolated_inputs = 0;
   uint64_t flat_inputs = 0;
   /// A bit for each colour attachment.
   uint8_t written_colors = 0;
   uint8_t fetched_colors = 0;
   /// Those written as integers.
   uint8_t integer_colors = 0;
   bool writes_second_source = false;
   bool writes_depth = false;
   bool writes_stencil = false;
   bool writes_sample_mask = false;
   bool discards = false;
   bool writes_memory = false;
   bool has_early_tests = false;
   bool runs_per_sample = false;
   /// It evaluates the planes of position.
   bool reads_planes = false;
};

} // namespace tepui::host
