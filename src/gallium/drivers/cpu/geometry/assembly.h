#pragma once

#include "gallium/drivers/cpu/work.h"

namespace tepui::gallium::cpu {

/// How a topology takes the vertices between two restarts.
struct topology_shape {
   explicit topology_shape(const assembly_state &state);

   uint32_t primitives_in(uint32_t vertices) const
   {
      return vertices < corners ? 0 : (vertices - corners) / step + 1;
   }

   /// The vertices of a primitive, adjacent ones too.
   uint32_t corners = 0;
   /// From one primitive to the next.
   uint32_t step = 0;
   bool has_adjacency = false;
};

/// The vertices of a triangle strip's primitive of this number, with the provoking one in its
/// place.
inline std::array<uint32_t, 3> strip_triangle(uint32_t number, bool last_vertex_provokes)
{
   const uint32_t odd = number & 1;
   if (last_vertex_provokes)
      return {number + odd, number + 1 - odd, number + 2};
   return {number, number + 1 + odd, number + 2 - odd};
}

/// Some consecutive primitives of one run of vertices between restarts.
struct strip_piece {
   /// Of the whole run, counted from the draw's first vertex or index.
   uint32_t start;
   uint32_t length;
   uint32_t first_primitive;
   uint32_t primitive_count;
};

/// Cuts one instance of a draw into pieces that can be assembled apart.
class strip_cutter {
public:
   explicit strip_cutter(const draw_call &call);

   /// Adds pieces with up to `limit` primitives in all, and returns how many. 0 is the end.
   uint32_t take(uint32_t limit, std::vector<strip_piece> &pieces);
   /// Whether take() would give nothing more.
   bool is_done();

   /// Those that it has passed, without the restart indices.
   uint32_t vertices = 0;
   uint32_t primitives = 0;

private:
   uint32_t find_restart(uint32_t from) const;

   const draw_call *call;
   topology_shape shape;
   /// What is left of the current run.
   strip_piece rest{};
   uint64_t next_start = 0;
};

/// Turns pieces into the vertices to shade, each once, and primitives of those.
class primitive_assembler {
public:
   /// The most corners that the pieces may have in all.
   static constexpr uint32_t max_corners = 4096;

   void assemble(const draw_call &call, std::span<const strip_piece> pieces);

   /// With the draw's vertex offset. A vector more than `vertex_count` can be read.
   std::array<uint32_t, 2 * max_corners + 16> vertex_indices{};
   uint32_t vertex_count = 0;
   /// Places in `vertex_indices`: topology_shape::corners for each primitive.
   std::array<uint32_t, max_corners> corners;
   uint32_t corner_count = 0;

private:
   template <typename Index>
   void add_indexed(const draw_call &call, uint32_t start, uint32_t count, uint32_t *places);
   void add_vertices(const draw_call &call, uint32_t start, uint32_t count, uint32_t *places);
   void add_piece(const draw_call &call, const topology_shape &shape, const strip_piece &piece);

   /// Where an index with these low bits was put. Entries are checked, so they are never cleared.
   std::array<uint16_t, 4096> cache{};
   /// The places of the vertices of one piece.
   std::array<uint32_t, max_corners + 8> run;
};

} // namespace tepui::gallium::cpu
