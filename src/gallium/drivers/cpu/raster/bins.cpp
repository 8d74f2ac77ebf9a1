#include "gallium/drivers/cpu/raster/bins.h"

#include <numeric>
#include <utility>

namespace tepui::gallium::cpu {
namespace {

/// A stable radix sort. Entries are mostly of tiles near each other, which takes one pass or none.
void sort_by_tile(std::vector<tile_entry> &entries, std::vector<tile_entry> &spare)
{
   constexpr uint32_t digit_bits = 8;
   constexpr uint32_t digit_mask = (1 << digit_bits) - 1;
   if (std::ranges::is_sorted(entries, {}, &tile_entry::tile))
      return;
   uint32_t least = ~0U;
   uint32_t greatest = 0;
   for (const tile_entry &entry : entries) {
      least = std::min(least, entry.tile);
      greatest = std::max(greatest, entry.tile);
   }
   spare.resize(entries.size());
   for (uint32_t shift = 0; uint64_t(greatest - least) >> shift; shift += digit_bits) {
      const auto digit = [&](tile_entry entry) {
         return (entry.tile - least) >> shift & digit_mask;
      };
      std::array<uint32_t, digit_mask + 1> starts{};
      for (const tile_entry entry : entries)
         starts[digit(entry)]++;
      std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0U);
      for (const tile_entry entry : entries)
         spare[starts[digit(entry)]++] = entry;
      entries.swap(spare);
   }
}

bool may_touch(const raster::outline &shape, int32_t column, int32_t row)
{
   constexpr int32_t span = tile_size * raster::subpixels;
   return std::all_of(
      shape.edges.begin(), shape.edges.begin() + shape.count, [&](const raster::edge &side) {
         return side.at({(column + (side.a > 0)) * span, (row + (side.b > 0)) * span}) >= 0;
      });
}

template <typename Visit>
void for_each_tile(const raster::pixel_box &area, Visit visit)
{
   for (int32_t row = area.top >> tile_bits; row <= area.bottom >> tile_bits; row++) {
      for (int32_t column = area.left >> tile_bits; column <= area.right >> tile_bits; column++)
         visit(column, row);
   }
}

} // namespace

std::byte *thread_bins::allocate(size_t bytes)
{
   constexpr size_t chunk_lines = 4096;
   // A load of four words may start at a record's last one.
   const size_t lines = (bytes + 16 + sizeof(cache_line) - 1) / sizeof(cache_line);
   if (current_chunk < chunks.size() && lines_used + lines > chunks[current_chunk].count) {
      current_chunk += lines_used > 0;
      lines_used = 0;
   }
   if (current_chunk == chunks.size())
      chunks.emplace_back();
   if (chunks[current_chunk].count < lines) {
      const size_t count = std::max(lines, chunk_lines);
      chunks[current_chunk] = {std::make_unique_for_overwrite<cache_line[]>(count), count};
   }
   vertex_bytes += lines * sizeof(cache_line);
   return chunks[current_chunk].lines[std::exchange(lines_used, lines_used + lines)].bytes;
}

void thread_bins::add_batch(const tile_grid &grid, const raster::setup_state &state,
                            const raster::primitive_batch &batch, uint32_t view,
                            float &stipple_position, const tile_command &command, uint64_t place)
{
   const auto first = uint32_t(primitives.size());
   clipping_invocations += batch.primitives.size();
   clipping_primitives += projector.project(state, batch, stipple_position, primitives);

   entries.clear();
   for (auto index = first, end = uint32_t(primitives.size()); index < end; index++) {
      const raster::pixel_box &box = primitives[index].bounds;
      const uint32_t layer = primitives[index].layer + view;
      if (((box.left ^ box.right) | (box.top ^ box.bottom)) >= tile_size)
         enter_large(grid, index, layer);
      else
         entries.push_back(
            {grid.number(layer, box.left >> tile_bits, box.top >> tile_bits), index});
   }
   if (entries.empty())
      return;

   sort_by_tile(entries, spare_entries);
   const auto first_run = uint32_t(runs.size());
   auto next = uint32_t(indices.size());
   indices.resize(next + entries.size());
   for (auto entry = entries.begin(); entry != entries.end();) {
      run made{entry->tile, next, 0};
      for (; entry != entries.end() && entry->tile == made.tile; ++entry)
         indices[next++] = entry->item;
      made.count = next - made.first;
      runs.push_back(made);
   }
   batches.push_back({place, &command, first_run, uint32_t(runs.size())});
}

void thread_bins::enter_large(const tile_grid &grid, uint32_t index, uint32_t layer)
{
   const raster::pixel_box &box = primitives[index].bounds;
   const bool is_worth_testing =
      std::min(box.right - box.left, box.bottom - box.top) > tile_size / 2;
   const raster::outline shape =
      is_worth_testing ? raster::outline_of(primitives[index]) : raster::outline{};
   for_each_tile(box, [&](int32_t column, int32_t row) {
      if (may_touch(shape, column, row))
         entries.push_back({grid.number(layer, column, row), index});
   });
}

void thread_bins::add_area(const tile_grid &grid, const raster::pixel_box &area, uint32_t layer,
                           const tile_command &command, uint64_t place)
{
   if (area.is_empty())
      return;
   const auto first_run = uint32_t(runs.size());
   for_each_tile(area, [&](int32_t column, int32_t row) {
      runs.push_back({grid.number(layer, column, row), 0, 0});
   });
   batches.push_back({place, &command, first_run, uint32_t(runs.size())});
}

size_t thread_bins::bytes_held() const
{
   // A run grows when it is scheduled.
   return vertex_bytes + std::span(primitives).size_bytes() + std::span(indices).size_bytes() +
          runs.size() * (sizeof(run) + 2 * sizeof(tile_run) + 2 * sizeof(tile_entry));
}

void thread_bins::clear()
{
   current_chunk = lines_used = vertex_bytes = 0;
   clipping_invocations = clipping_primitives = 0;
   primitives.clear();
   indices.clear();
   runs.clear();
   batches.clear();
}

void tile_schedule::gather(std::span<const thread_bins> bins)
{
   batches.clear();
   for (const thread_bins &thread : bins) {
      for (const thread_bins::batch_runs &batch : thread.batches)
         batches.emplace_back(&thread, &batch);
   }
   std::ranges::stable_sort(batches, {}, [](const auto &batch) { return batch.second->place; });

   unsorted.clear();
   entries.clear();
   for (const auto &[thread, batch] : batches) {
      for (uint32_t index = batch->first; index < batch->end; index++) {
         const thread_bins::run &run = thread->runs[index];
         entries.push_back({run.tile, uint32_t(unsorted.size())});
         unsorted.push_back({batch->command,
                             std::span(thread->indices).subspan(run.first, run.count),
                             thread->primitives.data()});
      }
   }
   sort_by_tile(entries, spare_entries);

   sorted.clear();
   tiles.clear();
   for (const tile_entry &entry : entries) {
      if (tiles.empty() || tiles.back().tile != entry.tile)
         tiles.push_back({entry.tile, uint32_t(sorted.size())});
      sorted.push_back(unsorted[entry.item]);
   }
   tiles.push_back({0, uint32_t(sorted.size())});
}

} // namespace tepui::gallium::cpu
