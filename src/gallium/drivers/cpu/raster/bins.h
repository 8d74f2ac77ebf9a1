#pragma once

#include "gallium/drivers/cpu/raster/setup.h"
#include "gallium/drivers/cpu/raster/tile_work.h"

namespace tepui::gallium::cpu {

/// Numbers the tiles of a scope's layers.
class tile_grid {
public:
   tile_grid() = default;
   explicit tile_grid(const raster::pixel_box &area)
      : columns((area.right >> tile_bits) + 1), rows((area.bottom >> tile_bits) + 1)
   {
   }

   uint32_t number(uint32_t layer, int32_t column, int32_t row) const
   {
      return (layer * rows + row) * columns + column;
   }
   tile_place place(uint32_t number) const
   {
      return {int32_t(number % columns * tile_size), int32_t(number / columns % rows * tile_size),
              number / columns / rows};
   }

private:
   uint32_t columns = 0;
   uint32_t rows = 0;
};

/// Something that belongs to a tile.
struct tile_entry {
   uint32_t tile;
   uint32_t item;
};

/// What one thread has binned since the last flush. Each batch sorts its own primitives by tile, so
/// threads share nothing, and memory goes by the work and not by the size of the framebuffer.
class alignas(64) thread_bins {
public:
   std::byte *allocate(size_t bytes);
   void add_batch(const tile_grid &grid, const raster::setup_state &state,
                  const raster::primitive_batch &batch, uint32_t view, float &stipple_position,
                  const tile_command &command, uint64_t place);
   /// A command without primitives.
   void add_area(const tile_grid &grid, const raster::pixel_box &area, uint32_t layer,
                 const tile_command &command, uint64_t place);

   size_t bytes_held() const;
   /// Keeps the memory.
   void clear();

   uint64_t clipping_invocations = 0;
   uint64_t clipping_primitives = 0;

private:
   friend class tile_schedule;

   struct run {
      uint32_t tile;
      /// In `indices`.
      uint32_t first;
      uint32_t count;
   };
   struct batch_runs {
      uint64_t place;
      const tile_command *command;
      /// In `runs`.
      uint32_t first;
      uint32_t end;
   };
   struct alignas(64) cache_line {
      std::byte bytes[64];
   };
   struct chunk {
      std::unique_ptr<cache_line[]> lines;
      size_t count;
   };

   void enter_large(const tile_grid &grid, uint32_t index, uint32_t layer);

   std::vector<chunk> chunks;
   size_t current_chunk = 0;
   size_t lines_used = 0;
   size_t vertex_bytes = 0;

   raster::projector projector;
   std::vector<raster::primitive> primitives;
   std::vector<uint32_t> indices;
   std::vector<run> runs;
   std::vector<batch_runs> batches;
   std::vector<tile_entry> entries;
   std::vector<tile_entry> spare_entries;
};

/// All threads' runs, by tile and then in the order of their places.
class tile_schedule {
public:
   /// It is valid until the bins change.
   void gather(std::span<const thread_bins> bins);

   size_t tile_count() const { return tiles.size() - 1; }
   uint32_t tile(size_t index) const { return tiles[index].tile; }
   std::span<const tile_run> runs(size_t index) const
   {
      return std::span(sorted).subspan(tiles[index].item,
                                       tiles[index + 1].item - tiles[index].item);
   }

private:
   std::vector<std::pair<const thread_bins *, const thread_bins::batch_runs *>> batches;
   std::vector<tile_run> unsorted;
   std::vector<tile_run> sorted;
   std::vector<tile_entry> entries;
   std::vector<tile_entry> spare_entries;
   /// Where each one's runs start, and then the end.
   std::vector<tile_entry> tiles;
};

} // namespace tepui::gallium::cpu
