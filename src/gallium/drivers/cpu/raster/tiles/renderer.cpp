// Finds a tile's covered samples, and tests them at once if the shader cannot change the result.

#include "gallium/drivers/cpu/raster/tiles/depth_stencil.h"
#include "gallium/drivers/cpu/raster/tiles/small_triangles.h"
#include "gallium/drivers/cpu/raster/triangles.h"

namespace tepui::gallium::cpu::TEPUI_LANES_NAMESPACE {
namespace {

/// Whether a draw's triangles need nothing but one sample and perhaps a depth test.
bool is_plain(const pixel_state &state)
{
   return state.samples == 1 && state.sample_mask && !state.tests_stencil &&
          !state.depth.has_bounds;
}

/// At one position within pixels of the tile.
TEPUI_INLINE ints depth_at(const primitive_slot &slot, floats x, floats y,
                           raster::subpixel_point position, float scale)
{
   using host::fragment_group;
   constexpr uint32_t z = raster::planes::depth;
   x += slot.placement[fragment_group::plane_x] + float(position.x) / raster::subpixels;
   y += slot.placement[fragment_group::plane_y] + float(position.y) / raster::subpixels;
   return encode_depth((slot.origin[z] + slot.down[z] * y) + slot.across[z] * x,
                       spread(slot.placement[fragment_group::least_depth]),
                       spread(slot.placement[fragment_group::greatest_depth]), scale);
}

/// What a plain draw does with depth before its shader.
struct early_depth {
   TEPUI_INLINE early_depth(const pixel_state &state, const tile_memory &memory) : test(state.depth)
   {
      test.writes &= !state.is_late;
      if (test.is_active && (!state.is_late || state.rejects_early))
         plane = memory.plane(memory.targets->surfaces[depth_surface]);
   }

   TEPUI_INLINE ints apply(ints inside, ints depth, adjacent_pixels pixels) const
   {
      const ints passed = inside & passes(test.comparison, depth, pixels.read(plane));
      if (test.writes)
         pixels.write(plane, depth, passed);
      return passed;
   }

   depth_test test;
   /// Null if it does nothing.
   int32_t *plane = nullptr;
};

/// Scans the primitive of the queue's next slot. `is_plain_triangle` leaves out what the commonest
/// do not need.
template <bool is_plain_triangle>
class scanner {
public:
   TEPUI_INLINE scanner(const pixel_state &state, const tile_memory &memory, fragment_queue &queue)
      : state(state), slot(queue.slots[queue.next_slot()]), drawn(*slot.source), memory(memory),
        queue(queue), box(memory.within(drawn.bounds)), left(box.left & -vector_columns),
        top(box.top & -vector_rows), early(state, memory),
        is_large(std::min(box.right - box.left, box.bottom - box.top) >= large_size)
   {
      set_edges();
   }

   TEPUI_INLINE void scan()
   {
      const bool is_wide = box.right - left >= 3 * vector_columns;
      for (int y = top; y <= box.bottom; y += vector_rows) {
         const auto [first, last] = is_wide ? touched_columns(y) : std::pair(left, int(box.right));
         scan_row(y, first, last);
      }
      queue.end_primitive(counted, next_quad, next_vector);
   }

private:
   static constexpr int edge_count = is_plain_triangle ? 3 : 4;
   static constexpr int sample_limit = is_plain_triangle ? 1 : 4;
   /// From this size on it pays to drain the queue, for the sake of adjacent pixels.
   static constexpr int large_size = 24;

   /// In whole pixels from (`left`, `top`). Dropping the subpixel bits keeps an edge's sign, and so
   /// does the clamp, since a tile moves it by less than 2^30.
   struct tile_edge {
      int32_t across;
      int32_t down;
      int32_t start[sample_limit];
      ints lanes;
   };

   TEPUI_INLINE uint32_t samples() const { return is_plain_triangle ? 1 : state.samples; }

   TEPUI_INLINE raster::subpixel_point position_of(uint32_t sample) const
   {
      return !is_plain_triangle && state.is_multisampled ? raster::sample_positions[sample]
                                                         : raster::pixel_center;
   }

   TEPUI_INLINE raster::subpixel_point covering_point(int x, int y, uint32_t sample) const
   {
      const raster::subpixel_point offset = drawn.rule == raster::coverage_rule::bresenham_line
                                               ? raster::pixel_center
                                               : position_of(sample);
      return {(memory.place.x + x) * raster::subpixels + offset.x,
              (memory.place.y + y) * raster::subpixels + offset.y};
   }

   TEPUI_INLINE void set_edges()
   {
      constexpr int64_t limit = 1 << 30;
      const raster::outline shape =
         is_plain_triangle ? raster::triangle_outline(drawn) : raster::outline_of(drawn);
      for (int i = 0; i < edge_count; i++) {
         // Those past the outline's count are zeros, which keep everything.
         const raster::edge &side = shape.edges[i];
         edges[i].across = side.a;
         edges[i].down = side.b;
         edges[i].lanes = lane_x * side.a + lane_y * side.b;
         for (uint32_t sample = 0; sample < samples(); sample++) {
            const int64_t value = side.at(covering_point(left, top, sample));
            edges[i].start[sample] =
               int32_t(std::clamp(value >> raster::subpixel_bits, -limit, limit));
         }
      }
   }

   /// The first and last vector of a row that no edge rejects outright.
   TEPUI_INLINE std::pair<int, int> touched_columns(int y) const
   {
      constexpr ints columns = per_lane([](int lane) { return lane * vector_columns; });
      uint32_t touched = 0;
      for (int from = 0; from <= box.right - left; from += width * vector_columns) {
         ints outside = box.right - left - from - columns;
         for (const tile_edge &side : edges) {
            const int32_t best = *std::max_element(side.start, side.start + samples()) +
                                 std::max(side.across, 0) * (vector_columns - 1) +
                                 std::max(side.down, 0) * (vector_rows - 1);
            outside |= (best + side.down * (y - top) + side.across * from) + columns * side.across;
         }
         touched |= (~sign_bits(outside) & all_lanes) << (from / vector_columns);
      }
      return {left + std::countr_zero(touched) * vector_columns,
              left + (int(std::bit_width(touched)) - 1) * vector_columns};
   }

   TEPUI_INLINE void scan_row(int y, int first, int last)
   {
      const ints rows = lane_y + y;
      const ints row_outside = (rows - box.top) | (box.bottom - rows);
      const ints row_word = rows << host::fragment_word::y_shift |
                            int32_t(queue.next_slot() << host::fragment_word::slot_shift);
      for (int x = first; x <= last; x += vector_columns) {
         const ints columns = lane_x + x;
         const ints box_outside = row_outside | (columns - box.left) | (box.right - columns);
         ints covered{};
         ints live{};
         for (uint32_t sample = 0; sample < samples(); sample++) {
            ints outside = box_outside;
            for (const tile_edge &side : edges) {
               outside |= side.lanes +
                          (side.start[sample] + side.down * (y - top) + side.across * (x - left));
            }
            const ints inside =
               is_plain_triangle ? outside >= 0 : masked(outside >= 0, x, y, sample);
            const ints passed = test(inside, x, y, sample);
            covered |= inside & (1 << (host::fragment_word::covered_shift + sample));
            live |= passed & (1 << (host::fragment_word::live_shift + sample));
            const uint32_t passed_lanes = sign_bits(passed);
            counted.samples_passed += std::popcount(passed_lanes);
            if (is_plain_triangle)
               push(row_word | columns | covered | live, passed_lanes);
         }
         if (!is_plain_triangle)
            push_samples(row_word | columns, covered | live);
      }
   }

   /// Takes away what the sample mask and the stipple do.
   TEPUI_INLINE ints masked(ints inside, int x, int y, uint32_t sample) const
   {
      if (!(state.sample_mask >> sample & 1))
         return ints{};
      if (!state.stipple_factor || drawn.rule < raster::coverage_rule::rectangular_line)
         return inside;
      int32_t kept[width];
      store(kept, inside);
      for (uint32_t rest = sign_bits(inside); rest; rest &= rest - 1) {
         const int lane = std::countr_zero(rest);
         kept[lane] =
            -passes_stipple(drawn, covering_point(x + lane_x[lane], y + lane_y[lane], sample),
                            state.stipple_factor, state.stipple_pattern);
      }
      return load(kept);
   }

   TEPUI_INLINE ints test(ints inside, int x, int y, uint32_t sample) const
   {
      const adjacent_pixels pixels{pixel_offset(x, y)};
      const ints depth = depth_at(slot, to_floats(lane_x + x), to_floats(lane_y + y),
                                  position_of(sample), early.test.scale);
      if constexpr (is_plain_triangle) {
         return early.plane ? early.apply(inside, depth, pixels) : inside;
      } else {
         if (state.is_late && !state.rejects_early)
            return inside;
         const bool side = drawn.is_front_facing;
         const ints reference = spread(int32_t(state.stencil[side].state.reference));
         return test_samples(state, memory, pixels, {inside, depth, reference, sample, side},
                             !state.is_late);
      }
   }

   TEPUI_INLINE void push_samples(ints position, ints masks)
   {
      using namespace host::fragment_word;
      if (!state.runs_per_sample)
         return push(position | masks, sign_bits(masks >= 1 << live_shift));
      for (uint32_t sample = 0; sample < samples(); sample++) {
         const ints own = masks & ((1 << covered_shift | 1 << live_shift) << sample);
         push(position | own | int32_t(sample << sample_shift), sign_bits(own >= 1 << live_shift));
      }
   }

   /// Without a branch, which coverage would make hard to predict.
   TEPUI_INLINE void push(ints fragments, uint32_t live_lanes)
   {
      counted.invocations += std::popcount(live_lanes);
      uint32_t quads = whole_quads(live_lanes);
      if (is_large) {
         const bool is_whole = quads == all_lanes;
         store(next_vector, fragments);
         next_vector += is_whole * width;
         quads &= uint32_t(is_whole) - 1;
      }
      store_packed(next_quad, fragments, quads);
      next_quad += std::popcount(quads);
   }

   const pixel_state &state;
   // Stores to the tile could change anything in memory, for all that the compiler knows, so the
   // loops work on copies.
   const primitive_slot slot;
   const raster::primitive &drawn;
   const tile_memory &memory;
   fragment_queue &queue;
   const raster::pixel_box box;
   const int left;
   const int top;
   const early_depth early;
   const bool is_large;
   int32_t *next_quad = queue.next_quad;
   int32_t *next_vector = queue.vectors;
   fragment_counts counted;
   tile_edge edges[edge_count];
};

class renderer final : public tile_renderer {
public:
   fragment_counts render(const render_targets &targets, tile_place place,
                          std::span<const tile_run> runs) override
   {
      memory.open(targets, place);
      const tile_command *current = nullptr;
      for (const tile_run &run : runs) {
         if (run.command != current)
            begin(*(current = run.command));
         if (const auto *draw = std::get_if<tile_draw>(current))
            scan(*draw, run);
      }
      queue.drain();
      memory.close();
      return std::exchange(queue.counted, {});
   }

private:
   void begin(const tile_command &command)
   {
      queue.drain();
      if (const auto *draw = std::get_if<tile_draw>(&command)) {
         memory.prepare(draw->state->used_surfaces, draw->state->written_surfaces);
         queue.begin_draw(*draw);
      } else if (const auto *clear = std::get_if<tile_clear>(&command)) {
         memory.clear(*clear);
      } else {
         memory.resolve();
      }
   }

   void scan(const tile_draw &draw, const tile_run &run)
   {
      const bool is_plain_draw = is_plain(*draw.state);
      const early_depth early(*draw.state, memory);
      for (size_t done = 0; done < run.indices.size(); done++) {
         const int lane = done % width;
         if (lane == 0)
            batch.set_up(memory, run.primitives, run.indices.subspan(done));
         if (done + width < run.indices.size())
            prefetch(run.primitives[run.indices[done + width]]);

         const raster::primitive &drawn = run.primitives[run.indices[done]];
         const bool is_triangle = drawn.rule == raster::coverage_rule::triangle;
         const bool is_small = is_triangle && batch.is_small(lane);
         primitive_slot &slot = begin_slot(draw, drawn);
         // Whichever loop scans it, so that its depths never depend on the draw's state.
         if (is_small)
            batch.fill_planes(lane, slot);
         else
            fill_planes(drawn, slot);

         if (is_plain_draw && is_small)
            scan_small(lane, slot, early);
         else if (is_plain_draw && is_triangle)
            scan_large<true>(*draw.state);
         else
            scan_large<false>(*draw.state);
      }
   }

   TEPUI_INLINE static void prefetch(const raster::primitive &drawn)
   {
      __builtin_prefetch(&drawn);
      __builtin_prefetch(&drawn.vertices[1]);
      __builtin_prefetch(&drawn.viewport);
   }

   TEPUI_INLINE primitive_slot &begin_slot(const tile_draw &draw, const raster::primitive &drawn)
   {
      primitive_slot &slot = queue.slots[queue.next_slot()];
      const auto [least, greatest] = depth_range(draw, drawn.viewport);
      slot.placement[host::fragment_group::least_depth] = least;
      slot.placement[host::fragment_group::greatest_depth] = greatest;
      slot.vertices = drawn.vertices;
      slot.source = &drawn;
      for (const std::byte *vertex : drawn.vertices)
         __builtin_prefetch(vertex + draw.layout.stride / 2);
      return slot;
   }

   [[gnu::noinline]] void fill_planes(const raster::primitive &drawn, primitive_slot &slot) const
   {
      const raster::planes planes = drawn.rule == raster::coverage_rule::triangle
                                       ? raster::triangle_planes(drawn)
                                       : raster::planes_of(drawn);
      slot.placement[host::fragment_group::plane_x] = float(memory.place.x - planes.left);
      slot.placement[host::fragment_group::plane_y] = float(memory.place.y - planes.top);
      slot.origin = planes.origin;
      slot.across = planes.across;
      slot.down = planes.down;
      if (drawn.rule == raster::coverage_rule::point)
         slot.vertices.fill(drawn.vertices[0]);
   }

   /// One loop over all the vectors of its box, so that only one branch is hard to predict.
   TEPUI_INLINE void scan_small(int lane, const primitive_slot &slot, const early_depth &early)
   {
      using namespace host::fragment_word;
      const int left = batch.left[lane] & -vector_columns;
      const int right = batch.right[lane];
      const int bottom = batch.bottom[lane];
      const auto slot_field = int32_t(queue.next_slot() << slot_shift);
      int32_t *next_quad = queue.next_quad;
      uint32_t count = 0;
      for (int x = left, y = batch.top[lane] & -vector_rows; y <= bottom;) {
         const ints columns = lane_x + x;
         const ints rows = lane_y + y;
         const floats across = to_floats(columns);
         const floats down = to_floats(rows);
         ints outside = (columns - batch.left[lane]) | (right - columns) |
                        (rows - batch.top[lane]) | (bottom - rows);
         for (const small_triangles::edge_lanes &edge : batch.edges) {
            outside |= ints(
               multiply_add(across, spread(edge.across[lane]),
                            multiply_add(down, spread(edge.down[lane]), spread(edge.start[lane]))));
         }
         const ints inside = ~outside >> 31;
         ints live = inside;
         if (early.plane)
            live = early.apply(live,
                               depth_at(slot, across, down, raster::pixel_center, early.test.scale),
                               {pixel_offset(x, y)});
         const uint32_t live_lanes = sign_bits(live);
         const uint32_t quads = whole_quads(live_lanes);
         const ints masks = (inside & 1 << covered_shift) | (live & 1 << live_shift);
         store_packed(next_quad, columns | rows << y_shift | slot_field | masks, quads);
         next_quad += std::popcount(quads);
         count += std::popcount(live_lanes);

         const int wraps = -int(x + vector_columns > right);
         x = choose_bits(wraps, left, x + vector_columns);
         y += wraps & vector_rows;
      }
      queue.end_primitive({count, count}, next_quad, queue.vectors);
   }

   template <bool is_plain_triangle>
   [[gnu::noinline]] void scan_large(const pixel_state &state)
   {
      scanner<is_plain_triangle>(state, memory, queue).scan();
   }

   small_triangles batch;
   tile_memory memory;
   fragment_queue queue{memory};
};

} // namespace

std::unique_ptr<tile_renderer> create_tile_renderer()
{
   return std::make_unique_for_overwrite<renderer>();
}

} // namespace tepui::gallium::cpu::TEPUI_LANES_NAMESPACE
