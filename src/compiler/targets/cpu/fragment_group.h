#pragma once

#include "compiler/targets/cpu/abi.h"
#include "compiler/targets/cpu/fragment_info.h"

namespace tepui::host {

/// The fields of the word that stands for one fragment shader invocation.
namespace fragment_word {

/// The position within the tile.
constexpr int x_shift = 0;
constexpr int y_shift = 6;
constexpr int position_bits = 6;
/// The one that it runs for, if it runs for each.
constexpr int sample_shift = 12;
constexpr int sample_bits = 2;
/// The samples that the primitive covers.
constexpr int covered_shift = 16;
/// Those of them that have passed the early tests. A helper has none.
constexpr int live_shift = 20;
constexpr int mask_bits = 4;
/// The rasteriser's own number for the primitive.
constexpr int slot_shift = 24;

} // namespace fragment_word

/// What one call of a fragment shader takes and gives. Its quads may be of different primitives.
struct alignas(64) fragment_group {
   /// A word for each lane.
   using lane_words = uint32_t[max_lanes];
   /// Four words for each quad. One shuffle within 128 bits gives a lane any of its quad's four.
   using quad_words = uint32_t[max_lanes];

   /// The components of `placement`.
   enum placement_component : uint32_t { plane_x, plane_y, least_depth, greatest_depth };
   /// The components of `planes`.
   enum plane_value : uint32_t { i_over_w, j_over_w, inverse_w, plane_depth };
   /// The components of fragment_info::primitive_group.
   enum primitive_value : uint32_t { primitive_id, layer_value, viewport_index, is_front_facing };

   lane_words fragments;
   /// Where the tile starts, from the origin of the planes.
   quad_words placement;
   /// A value is `(origin + down * y) + across * x`. The depth must be rounded just so.
   quad_words planes[3];

   /// Of the tile.
   int32_t x;
   int32_t y;
   int32_t layer;
   int32_t view;
   /// A byte for each sample: x and then y, in sixteenths of a pixel.
   uint32_t sample_positions;

   // Results. Only those that fragment_info names are written.

   /// The samples that the shader keeps, if it discards or writes the mask.
   alignas(64) lane_words kept_samples;
   lane_words depth;
   lane_words stencil;
   /// Those that are fetched start with the attachment's. The second source stands in number 1.
   lane_words colors[8][4];

   // Inputs, by fragment_info::input_group

   /// A value is `first + i * second + j * third`.
   quad_words interpolated[fragment_info::group_count][3];
   quad_words flat[fragment_info::group_count];
};

using fragment_entry = void(const shader_resources *, std::byte *scratch, fragment_group *);

} // namespace tepui::host
