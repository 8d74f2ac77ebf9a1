// Points are placed in fixed point. An edge's second half mirrors its first, so two patches that
// share an edge agree on it exactly, whichever way each of them runs along it.

#include "gallium/drivers/cpu/geometry/tessellator.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace tepui::gallium::cpu {
namespace {

constexpr uint32_t whole_edge = 1U << 23;
/// What an inner level of 1 counts as when another level is higher. It leaves the inner points
/// apart from the edge.
constexpr float just_over_one = 1 + 1.0F / 1024;

float clamp_level(float level, tessellation_spacing spacing)
{
   const float low = spacing == tessellation_spacing::fractional_even ? 2 : 1;
   const float high =
      max_tessellation_level - float(spacing == tessellation_spacing::fractional_odd);
   level = level > low ? std::min(level, high) : low;
   return spacing == tessellation_spacing::equal ? std::ceil(level) : level;
}

/// Gives the levels that decide the mesh, with 1 for those that the domain ignores. Returns false
/// if the patch is discarded.
bool settle_levels(const host::tessellation_modes &modes, tessellation_levels &levels)
{
   const bool is_isolines = modes.domain == primitive_kind::isolines;
   const unsigned outer = is_isolines ? 2 : modes.domain == primitive_kind::triangles ? 3 : 4;
   const unsigned inner = outer - 2;
   for (unsigned i = 0; i < levels.size(); i++) {
      if (i < outer && !(levels[i] > 0))
         return false;
      const auto spacing = is_isolines && i == 0 ? tessellation_spacing::equal : modes.spacing;
      levels[i] = i < outer || (i >= 4 && i < 4 + inner) ? clamp_level(levels[i], spacing) : 1;
   }
   if (std::ranges::max(levels) > 1) {
      for (unsigned i = 4; i < 4 + inner; i++)
         levels[i] = levels[i] == 1 ? clamp_level(just_over_one, modes.spacing) : levels[i];
   }
   return true;
}

/// The points along an edge, both ends too.
class subdivision {
public:
   subdivision(float level, tessellation_spacing spacing) : segments(uint32_t(std::ceil(level)))
   {
      if (spacing != tessellation_spacing::equal)
         segments += segments % 2 != uint32_t(spacing == tessellation_spacing::fractional_odd);

      // The two short segments are the last of each half, so that the other points move smoothly as
      // they grow. They keep some length, or points would coincide.
      const uint32_t half = segments / 2;
      const double length = whole_edge / double(level);
      for (uint32_t i = 0; i < half; i++)
         points[i] = uint32_t(std::lround(i * length));
      points[half] = uint32_t(std::lround((whole_edge - segments % 2 * length) / 2));
      if (half > 1)
         points[half - 1] = std::min(points[half - 1], points[half] - 2);
      else if (half == 1)
         points[1] = std::max(points[1], 3U);
      for (uint32_t i = half + 1; i <= segments; i++)
         points[i] = whole_edge - points[segments - i];
   }

   uint32_t operator[](uint32_t index) const { return points[index]; }

   uint32_t segments;

private:
   std::array<uint32_t, size_t(max_tessellation_level) + 1> points{};
};

/// One side of a ring, from corner to corner, with the inside on its left.
struct ring_side {
   struct stop {
      uint32_t point;
      /// How far it is along the domain's edge.
      uint32_t distance;
   };

   void add(uint32_t point, uint32_t distance) { stops[count++] = {point, distance}; }
   /// Twice the distance of the middle of the segment that starts there.
   uint32_t middle(uint32_t index) const
   {
      return stops[index].distance + stops[index + 1].distance;
   }

   std::array<stop, size_t(max_tessellation_level) + 1> stops;
   uint32_t count = 0;
};

/// A triangle's has three sides.
using ring = std::array<ring_side, 4>;

class mesh_builder {
public:
   mesh_builder(const host::tessellation_modes &modes, const tessellation_levels &levels,
                domain_mesh &mesh)
      : modes(modes), levels(levels), mesh(mesh)
   {
   }

   void run()
   {
      mesh.u.clear();
      mesh.v.clear();
      mesh.corners.clear();
      if (modes.domain == primitive_kind::isolines)
         add_isolines();
      else if (modes.domain == primitive_kind::triangles)
         add_triangle_domain();
      else
         add_quad_domain();
      mesh.point_count = uint32_t(mesh.u.size());
      mesh.u.resize(mesh.point_count + host::max_lanes);
      mesh.v.resize(mesh.point_count + host::max_lanes);
   }

private:
   subdivision divide(unsigned level) const { return {levels[level], modes.spacing}; }

   uint32_t add_point(uint32_t u, uint32_t v)
   {
      const auto point = uint32_t(mesh.u.size());
      mesh.u.push_back(float(u) / whole_edge);
      mesh.v.push_back(float(v) / whole_edge);
      if (modes.makes_points)
         mesh.corners.push_back(point);
      return point;
   }

   /// Takes them counter-clockwise.
   void add_triangle(uint32_t first, uint32_t second, uint32_t third)
   {
      if (modes.is_clockwise)
         std::swap(second, third);
      if (!modes.makes_points)
         mesh.corners.insert(mesh.corners.end(), {first, second, third});
   }

   void add_isolines()
   {
      const subdivision lines(levels[0], tessellation_spacing::equal);
      const subdivision along = divide(1);
      for (uint32_t line = 0; line < lines.segments; line++) {
         for (uint32_t i = 0; i <= along.segments; i++) {
            const uint32_t point = add_point(along[i], lines[line]);
            if (i > 0 && !modes.makes_points)
               mesh.corners.insert(mesh.corners.end(), {point - 1, point});
         }
      }
   }

   /// Fills the strip between two parallel sides, taking their segments in order of their middles.
   void stitch(const ring_side &outer, const ring_side &inner)
   {
      uint32_t i = 0;
      uint32_t j = 0;
      while (i + 1 < outer.count || j + 1 < inner.count) {
         const bool takes_outer =
            j + 1 == inner.count || (i + 1 < outer.count && outer.middle(i) <= inner.middle(j));
         const uint32_t next = takes_outer ? outer.stops[i + 1].point : inner.stops[j + 1].point;
         add_triangle(outer.stops[i].point, next, inner.stops[j].point);
         (takes_outer ? i : j)++;
      }
   }

   /// Leaves out `inset` points at both ends of each edge. `place(side, distance)` adds a point.
   template <typename Place>
   ring add_ring(std::span<const subdivision> edges, uint32_t inset, const Place &place)
   {
      ring made;
      for (unsigned side = 0; side < edges.size(); side++) {
         for (uint32_t i = inset; i < edges[side].segments - inset; i++)
            made[side].add(place(side, edges[side][i]), edges[side][i]);
      }
      for (unsigned side = 0; side < edges.size(); side++)
         made[side].add(made[(side + 1) % edges.size()].stops[0].point,
                        whole_edge - edges[side][inset]);
      return made;
   }

   /// A ring whose corners are `depth` along the edges. Its sides run along v = 0, w = 0 and u = 0.
   ring add_triangle_ring(std::span<const subdivision> edges, uint32_t inset)
   {
      const uint32_t depth = edges[0][inset];
      const uint32_t third = (depth + 1) / 3;
      if (2 * inset == edges[0].segments) {
         ring centre;
         const uint32_t point = add_point(2 * third, 2 * third);
         for (ring_side &side : centre)
            side.add(point, depth);
         return centre;
      }
      return add_ring(edges, inset, [&](unsigned side, uint32_t distance) {
         const uint32_t opposite = 2 * third;
         const uint32_t ahead = distance == depth ? opposite : distance - third;
         const uint32_t behind = whole_edge - ahead - opposite;
         return side == 0   ? add_point(ahead, opposite)
                : side == 1 ? add_point(behind, ahead)
                            : add_point(opposite, behind);
      });
   }

   void add_triangle_domain()
   {
      const subdivision inner = divide(4);
      ring outside = add_triangle_ring(std::array{divide(1), divide(2), divide(0)}, 0);
      for (uint32_t inset = 1; 2 * inset <= inner.segments; inset++) {
         const ring inside = add_triangle_ring(std::array{inner, inner, inner}, inset);
         for (unsigned side = 0; side < 3; side++)
            stitch(outside[side], inside[side]);
         outside = inside;
      }
      if (inner.segments % 2 == 1)
         add_triangle(outside[1].stops[0].point, outside[2].stops[0].point,
                      outside[0].stops[0].point);
   }

   /// Returns the ring around it.
   ring add_inner_grid(const subdivision &across, const subdivision &up)
   {
      const uint32_t width = across.segments - 1;
      const uint32_t height = up.segments - 1;
      const auto first = uint32_t(mesh.u.size());
      const auto at = [&](uint32_t x, uint32_t y) { return first + y * width + x; };
      for (uint32_t y = 0; y < height; y++) {
         for (uint32_t x = 0; x < width; x++) {
            add_point(across[x + 1], up[y + 1]);
            if (x > 0 && y > 0) {
               add_triangle(at(x - 1, y - 1), at(x, y - 1), at(x, y));
               add_triangle(at(x - 1, y - 1), at(x, y), at(x - 1, y));
            }
         }
      }

      ring border;
      for (uint32_t x = 0; x < width; x++) {
         border[0].add(at(x, 0), across[x + 1]);
         border[2].add(at(width - 1 - x, height - 1), across[x + 1]);
      }
      for (uint32_t y = 0; y < height; y++) {
         border[1].add(at(width - 1, y), up[y + 1]);
         border[3].add(at(0, height - 1 - y), up[y + 1]);
      }
      return border;
   }

   /// Its sides run along v = 0, u = 1, v = 1 and u = 0.
   void add_quad_domain()
   {
      const std::array edges{divide(1), divide(2), divide(3), divide(0)};
      const ring outside = add_ring(edges, 0, [&](unsigned side, uint32_t distance) {
         const uint32_t along = side < 2 ? distance : whole_edge - distance;
         const uint32_t fixed = side == 1 || side == 2 ? whole_edge : 0;
         return side % 2 == 0 ? add_point(along, fixed) : add_point(fixed, along);
      });
      if (levels[4] == 1) {
         add_triangle(0, 1, 2);
         add_triangle(0, 2, 3);
         return;
      }
      const ring inside = add_inner_grid(divide(4), divide(5));
      for (unsigned side = 0; side < 4; side++)
         stitch(outside[side], inside[side]);
   }

   const host::tessellation_modes &modes;
   const tessellation_levels &levels;
   domain_mesh &mesh;
};

} // namespace

uint32_t corners_in_domain(const host::tessellation_modes &modes)
{
   return modes.makes_points ? 1 : modes.domain == primitive_kind::isolines ? 2 : 3;
}

const domain_mesh *tessellator::tessellate(const host::tessellation_modes &modes,
                                           tessellation_levels levels)
{
   if (!settle_levels(modes, levels))
      return nullptr;
   uint32_t hash = 0;
   for (const float level : levels)
      hash = (std::rotl(hash, 13) ^ std::bit_cast<uint32_t>(level)) * 0x9e3779b1;
   known_mesh &entry = known[uint64_t(hash) * known.size() >> 32];
   if (entry.levels != levels || entry.modes != modes) {
      // No patch has these, in case memory runs out half way.
      entry.levels = {};
      mesh_builder(modes, levels, entry.mesh).run();
      entry.modes = modes;
      entry.levels = levels;
   }
   return &entry.mesh;
}

} // namespace tepui::gallium::cpu
