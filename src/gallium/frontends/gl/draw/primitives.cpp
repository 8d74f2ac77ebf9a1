#include "gallium/frontends/gl/draw/draw.h"

namespace tepui::gl {

// Each triangle keeps the winding, and has the whole primitive's provoking vertex at the end that
// provokes.
void split_primitives(GLenum mode, bool last_vertex_provokes, std::span<const uint32_t> vertices,
                      std::vector<uint32_t> &indices)
{
   const auto add = [&](size_t first, std::initializer_list<size_t> corners) {
      for (const size_t corner : corners)
         indices.push_back(vertices[first + corner]);
   };
   const size_t count = vertices.size();
   switch (mode) {
   case GL_LINE_LOOP:
      if (count >= 2) {
         indices.insert(indices.end(), vertices.begin(), vertices.end());
         indices.insert(indices.end(), {vertices[0], ~0U});
      }
      break;
   case GL_QUADS:
      for (size_t first = 0; first + 4 <= count; first += 4)
         last_vertex_provokes ? add(first, {0, 1, 3, 1, 2, 3}) : add(first, {0, 1, 2, 0, 2, 3});
      break;
   case GL_QUAD_STRIP:
      for (size_t first = 0; first + 4 <= count; first += 2)
         last_vertex_provokes ? add(first, {0, 1, 3, 2, 0, 3}) : add(first, {0, 1, 3, 0, 3, 2});
      break;
   default:
      for (size_t second = 1; second + 2 <= count; second++)
         last_vertex_provokes ? add(0, {second, second + 1, 0}) : add(0, {0, second, second + 1});
   }
}

} // namespace tepui::gl
