#pragma once

#include "gallium/drivers/cpu/raster/vertices.h"

#include <algorithm>

namespace tepui::gallium::raster {

constexpr int subpixel_bits = 8;
constexpr int32_t subpixels = 1 << subpixel_bits;

/// Corners lie within these, in pixels. They are less than 2^15 apart, so that an edge's `a` and
/// `b` have 23 bits and a sign.
constexpr int32_t guard_band_first = -8000;
constexpr int32_t guard_band_last = 24000;
constexpr float max_point_size = 1024;
constexpr float max_line_width = 256;

struct subpixel_point {
   int32_t x;
   int32_t y;
};

constexpr subpixel_point pixel_center{128, 128};
/// Vulkan's standard positions for four samples.
constexpr std::array<subpixel_point, 4> sample_positions{
   {{96, 32}, {224, 96}, {32, 160}, {160, 224}}};

struct window_vertex {
   /// In subpixels.
   int32_t x;
   int32_t y;
   float z;
   float inverse_w;
};

/// Pixels, with both ends included.
struct pixel_box {
   int16_t left;
   int16_t top;
   int16_t right;
   int16_t bottom;

   bool is_empty() const { return left > right || top > bottom; }
   pixel_box operator&(const pixel_box &other) const
   {
      return {std::max(left, other.left), std::max(top, other.top), std::min(right, other.right),
              std::min(bottom, other.bottom)};
   }
   bool operator==(const pixel_box &) const = default;
};

enum class coverage_rule : uint8_t { triangle, point, rectangular_line, bresenham_line };

/// What is left of a point, line or triangle after clipping. Clipping makes no new varyings: each
/// corner says how much it has of the vertices that were shaded.
struct primitive {
   /// As many as the rule's shape has.
   std::array<window_vertex, 3> corners;
   /// A value is `v0 + i (v1 - v0) + j (v2 - v0)`, except that all of a point has that of `v0`.
   std::array<const std::byte *, 3> vertices;
   /// The i and j of each corner.
   std::array<std::array<float, 2>, 3> weights;
   /// It covers nothing outside this, which the scissor has cut.
   pixel_box bounds;
   uint32_t id;
   /// A point's size, or a line's width.
   float size;
   /// At a line's first corner, in pixels.
   float stipple_position;
   uint16_t layer;
   uint8_t viewport;
   coverage_rule rule : 2;
   bool is_front_facing : 1;
   /// Which of `vertices`.
   uint8_t provoking : 2;
};

/// A position in subpixels is inside if `a x + b y + c` is not negative.
struct edge {
   int32_t a;
   int32_t b;
   int64_t c;

   int64_t at(subpixel_point where) const
   {
      return int64_t(a) * where.x + int64_t(b) * where.y + c;
   }
};

/// A primitive covers the samples within its bounds and inside all of these.
struct outline {
   std::array<edge, 4> edges;
   uint32_t count;
};

/// Four values that are linear on the screen: i / w, j / w, 1 / w and z. Positions are in pixels,
/// from the top left corner of the pixel at (`left`, `top`). That is near the primitive, for
/// precision, and does not depend on the scissor, for invariance. A point's i and j are its point
/// coordinates.
struct planes {
   enum value : uint32_t { i_over_w, j_over_w, inverse_w, depth };

   std::array<float, 4> origin;
   std::array<float, 4> across;
   std::array<float, 4> down;
   int32_t left;
   int32_t top;
};

/// The pixels that a point or line may cover, whatever `bounds` holds.
pixel_box extent_of(const primitive &drawn, bool is_multisampled);
outline outline_of(const primitive &drawn);
planes planes_of(const primitive &drawn);

/// How far a line moves the stipple.
float stipple_length(const primitive &line);
/// Whether a line's stipple keeps a sample that the line covers.
bool passes_stipple(const primitive &line, subpixel_point where, uint32_t factor, uint32_t pattern);

} // namespace tepui::gallium::raster
