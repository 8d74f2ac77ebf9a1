#pragma once

#include "gallium/drivers/cpu/raster/tile_work.h"
#include "gallium/drivers/cpu/raster/tiles/vectors.h"

namespace tepui::gallium::cpu::TEPUI_LANES_NAMESPACE {

/// A plane is rows of 4x4 blocks, a block is four quads, and a quad is four words. So a vector of
/// any width is a rectangle, and a quad is one load.
constexpr int pixel_offset(int x, int y)
{
   return (y & ~3) * tile_size + (x & ~3) * 4 + (y & 2) * 4 + (x & 2) * 2 + (y & 1) * 2 + (x & 1);
}

/// The rectangle that a vector covers.
constexpr int vector_columns = width == 4 ? 2 : 4;
constexpr int vector_rows = width / vector_columns;
constexpr ints lane_x = per_lane([](int lane) { return (lane & 1) | (lane >> 1 & 2); });
constexpr ints lane_y = per_lane([](int lane) { return (lane >> 1 & 1) | (lane >> 2 & 2); });

/// The pixels of a vector that lie together in a plane.
struct adjacent_pixels {
   TEPUI_INLINE ints read(const int32_t *plane) const { return load(plane + offset); }
   TEPUI_INLINE void write(int32_t *plane, ints value, ints bits) const
   {
      store(plane + offset, choose_bits(bits, value, read(plane)));
   }

   int offset;
};

/// Quads anywhere. They are written in order, so several may be at one place.
struct scattered_pixels {
   TEPUI_INLINE ints read(const int32_t *plane) const
   {
      return load_quads([&](int index) { return plane + offsets[index]; });
   }
   TEPUI_INLINE void write(int32_t *plane, ints value, ints bits) const
   {
      for_each_quad(
         [&](int index, quad part, quad part_bits) {
            int32_t *place = plane + offsets[index];
            store(place, choose_bits(part_bits, part, load<quad>(place)));
         },
         value, bits);
   }

   int offsets[quad_count];
};

/// A thread's copy of one tile of the attachments. A surface is loaded when a draw needs it, and
/// stored if one wrote it. A clear of it all is only noted, and may go straight to memory.
class tile_memory {
public:
   void open(const render_targets &targets, tile_place place);
   /// Both have a bit for each surface.
   void prepare(uint32_t used, uint32_t written);
   void clear(const tile_clear &clear);
   void resolve();
   void close();

   int32_t *plane(const surface &of, uint32_t sample = 0, uint32_t word = 0) const
   {
      return planes[of.first_plane + sample * of.words + word].pixels;
   }

   const render_targets *targets = nullptr;
   tile_place place{};
   /// Its part of the render area, from its own corner.
   raster::pixel_box box{};

   /// The part of some pixels that is in `box`.
   raster::pixel_box within(const raster::pixel_box &pixels) const
   {
      return box & raster::pixel_box{int16_t(pixels.left - place.x), int16_t(pixels.top - place.y),
                                     int16_t(pixels.right - place.x),
                                     int16_t(pixels.bottom - place.y)};
   }

private:
   struct alignas(64) plane_memory {
      int32_t pixels[tile_pixels];
   };

   void fetch(uint32_t index);
   void store_picture(const surface &source, const picture &to, uint32_t sample) const;
   void fill_picture(uint32_t index, const picture &to, uint32_t sample) const;

   std::unique_ptr<plane_memory[]> planes;
   uint32_t plane_count = 0;
   // A bit for each surface.
   uint32_t present = 0;
   uint32_t dirty = 0;
   uint32_t cleared = 0;
   std::array<texel_words, surface_count> clear_texels{};
};

} // namespace tepui::gallium::cpu::TEPUI_LANES_NAMESPACE
