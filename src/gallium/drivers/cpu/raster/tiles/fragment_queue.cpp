#include "gallium/drivers/cpu/raster/tiles/fragment_queue.h"

#include "gallium/drivers/cpu/raster/tiles/colors.h"
#include "gallium/drivers/cpu/raster/tiles/depth_stencil.h"

namespace tepui::gallium::cpu::TEPUI_LANES_NAMESPACE {
namespace {

using host::fragment_group;
using host::fragment_info;
namespace word = host::fragment_word;

static_assert(word::position_bits == tile_bits);

constexpr int32_t all_samples = (1 << word::mask_bits) - 1;
constexpr int32_t live_field = all_samples << word::live_shift;
constexpr int32_t position_field = (1 << 2 * word::position_bits) - 1;

constexpr uint32_t packed_positions(std::span<const raster::subpixel_point, 4> positions)
{
   uint32_t packed = 0;
   for (uint32_t i = 0; i < 4; i++)
      packed |= uint32_t(positions[i].x / 16 | positions[i].y / 16 << 4) << 8 * i;
   return packed;
}

TEPUI_INLINE int offset_of_fragment(int32_t fragment)
{
   return pixel_offset(fragment & (tile_size - 1), fragment >> word::y_shift & (tile_size - 1));
}

/// Whether two quads have one sample of one pixel.
TEPUI_INLINE bool overlaps(ints fragments)
{
   const auto meets = [&](ints other) {
      return (((fragments ^ other) & position_field) == 0) &
             ((fragments & other & live_field) != 0);
   };
   ints met{};
   if constexpr (quad_count > 1)
      met |= meets(shuffle(fragments, [](int lane) { return (lane + 4) % width; }));
   if constexpr (quad_count > 2)
      met |= meets(shuffle(fragments, [](int lane) { return (lane + 8) % width; }));
   return sign_bits(met);
}

} // namespace

void fragment_queue::begin_draw(const tile_draw &next)
{
   using raster::pixel_center;
   constexpr uint32_t standard = packed_positions(raster::sample_positions);
   constexpr uint32_t centered =
      packed_positions(std::array{pixel_center, pixel_center, pixel_center, pixel_center});

   draw = &next;
   state = next.state;
   if (!state->shades)
      return;
   entry = next.entry;
   scratch = scratch_of(*next.shader);
   flat_inputs = state->shader.flat_inputs;
   if (state->is_late && state->tests_stencil)
      flat_inputs |= uint64_t(1) << fragment_info::primitive_group;
   group.x = memory.place.x;
   group.y = memory.place.y;
   group.layer = int32_t(memory.place.layer);
   group.view = int32_t(next.view);
   group.sample_positions = state->is_multisampled ? standard : centered;
}

// Handing the primitives' values to the shader

TEPUI_INLINE uint32_t fragment_queue::offset_of(uint32_t input) const
{
   const raster::vertex_layout &layout = draw->layout;
   if (input < fragment_info::clip_distance_group)
      return layout.locations[input];
   const bool is_cull = input >= fragment_info::cull_distance_group;
   const uint32_t first = 4 * (input % 2);
   if (first >= (is_cull ? layout.cull_distance_count : layout.clip_distance_count))
      return raster::vertex_layout::absent;
   return (is_cull ? layout.cull_distances : layout.clip_distances) + 4 * first;
}

TEPUI_INLINE void fragment_queue::stage_interpolated(const quad_slots &sources, uint32_t input)
{
   auto &rows = group.interpolated[input];
   if (input == fragment_info::point_coord_group) {
      for (int row = 0; row < 3; row++)
         store(rows[row], to_floats(per_lane([&](int lane) { return lane % 4 + 1 == row; })));
      return;
   }
   const uint32_t offset = offset_of(input);
   const auto at = [&](int vertex) {
      return floats(
         load_quads([&](int index) { return sources[index]->vertices[vertex] + offset; }));
   };
   // An infinity that all three have must stay one.
   const floats first = at(0);
   const auto change = [&](floats other) { return other == first ? floats{} : other - first; };
   store(rows[0], first);
   store(rows[1], change(at(1)));
   store(rows[2], change(at(2)));
}

TEPUI_INLINE void fragment_queue::stage_flat(const quad_slots &sources, uint32_t input)
{
   const auto provoking = [&](int index) {
      const raster::primitive &source = *sources[index]->source;
      return source.vertices[source.provoking];
   };
   if (input < fragment_info::point_coord_group) {
      const uint32_t offset = offset_of(input);
      store(group.flat[input], load_quads([&](int index) { return provoking(index) + offset; }));
      return;
   }
   quad values[quad_count];
   for (int index = 0; index < quad_count; index++) {
      const primitive_slot &slot = *sources[index];
      const auto w = [&](int vertex) { return load<int32_t>(slot.vertices[vertex] + 12); };
      const auto written = [&](uint16_t offset) {
         return offset ? load<int32_t>(provoking(index) + offset) : 0;
      };
      values[index] = input == fragment_info::vertex_w_group
                         ? quad{w(0), w(1), w(2), 0}
                         : quad{int32_t(slot.source->id), written(draw->layout.layer),
                                written(draw->layout.viewport_index), slot.source->is_front_facing};
   }
   store(group.flat[input], load_quads([&](int index) { return &values[index]; }));
}

TEPUI_INLINE void fragment_queue::stage(const quad_slots &sources)
{
   if (state->shader.reads_planes || state->is_late) {
      const auto gather = [&](auto member) {
         return load_quads([&](int index) { return &(sources[index]->*member); });
      };
      store(group.placement, gather(&primitive_slot::placement));
      store(group.planes[0], gather(&primitive_slot::origin));
      store(group.planes[1], gather(&primitive_slot::across));
      store(group.planes[2], gather(&primitive_slot::down));
   }
   for (uint64_t inputs = state->shader.interpolated_inputs; inputs; inputs &= inputs - 1)
      stage_interpolated(sources, std::countr_zero(inputs));
   for (uint64_t inputs = flat_inputs; inputs; inputs &= inputs - 1)
      stage_flat(sources, std::countr_zero(inputs));
}

// Before and after the shader

template <typename Pixels>
[[gnu::noinline]] void fragment_queue::fetch_colors(ints fragments, const Pixels &pixels)
{
   const ints own_sample = fragments >> word::sample_shift & ((1 << word::sample_bits) - 1);
   for (uint32_t rest = state->shader.fetched_colors; rest; rest &= rest - 1) {
      const int index = std::countr_zero(rest);
      const surface &source = memory.targets->surfaces[index];
      texel_vector texels{};
      for (uint32_t sample = 0; sample < state->samples; sample++) {
         for (uint32_t part = 0; part < source.words; part++) {
            texels.parts[part] |=
               pixels.read(memory.plane(source, sample, part)) & (own_sample == int32_t(sample));
         }
      }
      color_vector color;
      decode_any_texels(source, texels, color);
      for (int channel = 0; channel < 4; channel++)
         store(group.colors[index][channel], color.channels[channel]);
   }
}

ints fragment_queue::apply_alpha(ints live)
{
   if (state->has_alpha_to_coverage) {
      const floats covered = load<floats>(group.colors[0][3]) * float(state->samples);
      ints kept{};
      for (uint32_t sample = 0; sample < state->samples; sample++)
         kept |= (covered >= float(sample) + 0.5F) & (1 << sample);
      live &= kept;
   }
   const uint32_t real_colors = (state->shader.written_colors & ~state->shader.integer_colors) |
                                state->shader.writes_second_source << 1;
   for (uint32_t rest = state->has_alpha_to_one ? real_colors : 0; rest; rest &= rest - 1)
      store(group.colors[std::countr_zero(rest)][3], spread(1.0F));
   return live;
}

template <typename Pixels>
[[gnu::noinline]] ints fragment_queue::test_late(ints fragments, ints live, const Pixels &pixels)
{
   const floats placement = load<floats>(group.placement);
   const auto depth_of = [&](int row) {
      return of_quad<fragment_group::plane_depth>(load<floats>(group.planes[row]));
   };
   const floats x =
      to_floats(fragments & (tile_size - 1)) + of_quad<fragment_group::plane_x>(placement);
   const floats y = to_floats(fragments >> word::y_shift & (tile_size - 1)) +
                    of_quad<fragment_group::plane_y>(placement);
   const ints is_front = state->tests_stencil ? -of_quad<fragment_group::is_front_facing>(
                                                   load(group.flat[fragment_info::primitive_group]))
                                              : spread(-1);

   ints passed{};
   for (uint32_t sample = 0; sample < state->samples; sample++) {
      const uint32_t position = group.sample_positions >> 8 * sample;
      const floats depth = state->shader.writes_depth
                              ? load<floats>(group.depth)
                              : (depth_of(0) + depth_of(2) * (y + float(position >> 4 & 15) / 16)) +
                                   depth_of(1) * (x + float(position & 15) / 16);
      const ints encoded =
         encode_depth(depth, of_quad<fragment_group::least_depth>(placement),
                      of_quad<fragment_group::greatest_depth>(placement), state->depth.scale);
      for (const bool side : {false, true}) {
         const ints mask = ((live & (1 << sample)) != 0) & (side ? is_front : ~is_front);
         if (!sign_bits(mask))
            continue;
         const ints reference = state->shader.writes_stencil
                                   ? load(group.stencil)
                                   : spread(int32_t(state->stencil[side].state.reference));
         const ints kept =
            test_samples(*state, memory, pixels, {mask, encoded, reference, sample, side}, true);
         counted.samples_passed += std::popcount(sign_bits(kept));
         passed |= kept & (1 << sample);
      }
   }
   return passed;
}

template <typename Pixels>
TEPUI_INLINE void fragment_queue::shade(ints fragments, const Pixels &pixels)
{
   store(group.fragments, fragments);
   if (state->shader.fetched_colors)
      fetch_colors(fragments, pixels);
   entry(draw->resources, scratch, &group);

   ints live = load(group.fragments) >> word::live_shift & all_samples;
   if (state->shader.discards || state->shader.writes_sample_mask)
      live &= load(group.kept_samples);
   if (state->has_alpha_to_coverage || state->has_alpha_to_one)
      live = apply_alpha(live);
   if (state->is_late)
      live = test_late(load(group.fragments), live, pixels);
   for (uint32_t i = 0; i < state->color_count; i++)
      color_writer<Pixels>(*state, state->colors[i], memory, pixels).write(group, live);
}

void fragment_queue::shade_scattered(const int32_t *fragments)
{
   scattered_pixels pixels;
   quad_slots sources;
   for (int index = 0; index < quad_count; index++) {
      pixels.offsets[index] = offset_of_fragment(fragments[4 * index]);
      sources[index] = &slots[fragments[4 * index] >> word::slot_shift];
   }
   stage(sources);

   const ints all = load(fragments);
   const int turns = state->reads_destination && overlaps(all) ? quad_count : 1;
   constexpr ints quad_number = per_lane([](int lane) { return lane / 4; });
   for (int turn = 0; turn < turns; turn++) {
      const ints some = turns == 1 ? all : all & ~((quad_number != turn) & live_field);
      if (sign_bits((some & live_field) != 0))
         shade(some, pixels);
   }
}

void fragment_queue::drain()
{
   drain(vectors);
}

void fragment_queue::drain(const int32_t *vectors_end)
{
   if (next_quad != quads) {
      // The last vector is filled with copies of a quad, which have no samples.
      store(next_quad, load_quads([&](int) { return next_quad - 4; }) & ~live_field);
      for (const int32_t *fragments = quads; fragments < next_quad; fragments += width)
         shade_scattered(fragments);
   }
   if (vectors_end != vectors) {
      quad_slots sources;
      sources.fill(&slots[vectors[0] >> word::slot_shift]);
      stage(sources);
      for (const int32_t *fragments = vectors; fragments < vectors_end; fragments += width)
         shade(load(fragments), adjacent_pixels{offset_of_fragment(*fragments)});
   }
   next_quad = quads;
   slot_count = 0;
}

} // namespace tepui::gallium::cpu::TEPUI_LANES_NAMESPACE
