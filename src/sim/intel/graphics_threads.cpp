#include "sim/intel/graphics_threads.h"

#include "compiler/targets/intel/state/commands.h"
#include "sim/intel/surface.h"

#include <algorithm>

namespace tepui::sim::xe {
namespace {

constexpr unsigned vertex_lanes = 8;
/// Any will do, but a kernel that forgets to pass them on should not find that 0 works.
constexpr uint32_t first_urb_handle = 0x340;

/// Fields of a fragment thread's r1.
namespace pixel_header {
constexpr state_field samples{0, 0, 16};
constexpr state_field is_back_facing{1, 15, 1};
constexpr state_field layer{1, 16, 11};
constexpr unsigned first_quad = 2;
/// It is there twice.
constexpr state_field lit_pixels[] = {{7, 0, 16}, {7, 16, 16}};
} // namespace pixel_header

/// Places in a pixel, in sixteenths from its corner.
using subpixel = std::array<int32_t, 2>;
constexpr subpixel pixel_centre{8, 8};
constexpr subpixel four_samples[] = {{6, 2}, {14, 6}, {2, 10}, {10, 14}};

std::vector<uint32_t> thread_header(const stage_state &state)
{
   return {0, 0, 0, state.samplers | state.scratch_size, state.binding_table, state.scratch, 0, 0};
}

void add_pushed(std::vector<uint32_t> &payload, const stage_state &state)
{
   const size_t start = size_t(state.first_pushed_register) * register_words;
   if (start < payload.size())
      fail("the pushed registers start at r{}, inside the payload's first {}",
           state.first_pushed_register, payload.size() / register_words);
   payload.resize(start, poison);
   payload.insert(payload.end(), state.pushed.begin(), state.pushed.end());
}

void run_to_end(kernel &code, const stage_state &state, std::span<const uint32_t> payload,
                uint32_t channels, uint32_t lit)
{
   code.binding_table = state.binding_table;
   thread only(code, payload, channels);
   only.lit = lit;
   while (only.state == thread_state::running)
      only.run();
}

void write_urb(const request &asked, std::span<vertex_slots> entries)
{
   if (asked.sent.target != shared_function::urb || asked[urb::type] != urb::simd8_write ||
       !asked.header_words())
      fail("a vertex thread can only write to the URB, with its handles");
   asked.expect_lanes(vertex_lanes);
   const unsigned masks_start = asked[urb::has_slot_offsets] * vertex_lanes;
   const unsigned data_start = masks_start + asked[urb::has_channel_mask] * vertex_lanes;
   const unsigned count = std::clamp((int(asked.body_words()) - int(data_start)) / 8, 1, 8);
   asked.expect(data_start + count * vertex_lanes, 0);
   for_each_channel(asked.sent.channels, [&](unsigned lane) {
      const uint32_t vertex = asked.header(lane) - first_urb_handle;
      if (vertex >= entries.size())
         fail("{:#x} is not one of the thread's URB handles", asked.header(lane));
      const uint64_t first = uint64_t(asked[urb::offset]) + (masks_start ? asked.word(lane) : 0);
      const uint32_t mask =
         asked[urb::has_channel_mask] ? asked.word(masks_start + lane) >> 16 : ~0U;
      for_each_channel(mask & low_bits(count), [&](unsigned word) {
         if (first + word / 4 >= entries[vertex].size())
            fail("slot {} is past the {} of a URB entry", first + word / 4, entries[vertex].size());
         entries[vertex][first + word / 4][word % 4] =
            asked.word(data_start + word * vertex_lanes + lane);
      });
   });
}

/// The windower, the pixel interpolator and the render cache, for one thread.
class pixel_stage {
public:
   pixel_stage(const fragment_state &state, const fragment_batch &batch)
      : outputs(4 * batch.quads.size()), state(state), batch(batch)
   {
      if ((state.width != 8 && state.width != 16) || outputs.size() > state.width ||
          (batch.samples != 1 && batch.samples != 4) || batch.sample >= batch.samples)
         fail("a SIMD{} thread for {} quads of {} samples is not simulated", state.width,
              batch.quads.size(), batch.samples);
      for (unsigned lane = 0; lane < outputs.size(); lane++)
         lit |= uint32_t(batch.coverage[lane] != 0) << lane;
   }

   std::vector<uint32_t> payload() const
   {
      std::vector<uint32_t> words = thread_header(state);
      std::array<uint32_t, register_words> pixels{};
      pixel_header::samples.set(pixels, state.flags & runs_per_sample ? batch.sample * 0x1111 : 0);
      pixel_header::is_back_facing.set(pixels, batch.is_back_facing);
      pixel_header::layer.set(pixels, batch.layer);
      for (size_t i = 0; i < batch.quads.size(); i++)
         pixels[pixel_header::first_quad + i] = batch.quads[i][0] | uint32_t(batch.quads[i][1])
                                                                       << 16;
      for (const state_field field : pixel_header::lit_pixels)
         field.set(pixels, lit);
      words.insert(words.end(), pixels.begin(), pixels.end());
      for_each_channel(state.inputs,
                       [&](unsigned input) { add_input(words, fragment_input(input)); });
      add_pushed(words, state);
      for (size_t attribute = 0; attribute < batch.triangle[0].attributes.size(); attribute++) {
         for (unsigned component = 0; component < 4; component++)
            add_plane(words, attribute, component);
      }
      return words;
   }

   void serve(const request &asked)
   {
      if (asked.sent.target == shared_function::pixel_interpolator && !asked.sent.ends_thread)
         return interpolate(asked);
      if (asked.sent.target != shared_function::render_cache ||
          asked[render_target::type] != render_target::write || asked.header_words() ||
          asked[render_target::slot_group])
         fail("of a fragment thread's outputs, only render target writes with no header are "
              "simulated");
      if (!asked.sent.waits_for_earlier_pixels)
         fail("a render target write must be a sendc, to keep the order of primitives");
      if (asked.sent.ends_thread && !asked[render_target::is_last])
         fail("the write that ends the thread is not marked as the last");
      write_target(asked);
   }

   std::vector<fragment_output> outputs;
   uint32_t lit = 0;

private:
   subpixel sample_place(uint32_t sample) const
   {
      return batch.samples == 1 ? pixel_centre : four_samples[sample % 4];
   }
   subpixel shaded_place() const
   {
      return state.flags & runs_per_sample ? sample_place(batch.sample) : pixel_centre;
   }
   subpixel centroid(unsigned lane) const
   {
      const uint32_t covered = batch.coverage[lane];
      return covered == 0 || covered == low_bits(batch.samples)
                ? pixel_centre
                : sample_place(std::countr_zero(covered));
   }

   /// Of the three vertices, in the window.
   std::array<double, 3> weights(unsigned lane, subpixel place) const
   {
      const double x = batch.quads[lane / 4][0] + lane % 2 + place[0] / 16.0;
      const double y = batch.quads[lane / 4][1] + (lane >> 1 & 1) + place[1] / 16.0;
      std::array<double, 3> areas{};
      for (unsigned i = 0; i < 3; i++) {
         const window_vertex &a = batch.triangle[(i + 1) % 3], &b = batch.triangle[(i + 2) % 3];
         areas[i] = (a.x - x) * (b.y - y) - (b.x - x) * (a.y - y);
      }
      const double whole = areas[0] + areas[1] + areas[2];
      return {areas[0] / whole, areas[1] / whole, areas[2] / whole};
   }

   double w_at(const std::array<double, 3> &linear) const
   {
      const auto &[a, b, c] = batch.triangle;
      return 1 / (linear[0] / a.w + linear[1] / b.w + linear[2] / c.w);
   }

   /// Those of the second and third vertices.
   std::array<uint32_t, 2> barycentrics(unsigned lane, subpixel place, bool is_linear) const
   {
      const std::array<double, 3> linear = weights(lane, place);
      const auto of = [&](unsigned vertex) {
         const double correction = is_linear ? 1 : w_at(linear) / batch.triangle[vertex].w;
         return std::bit_cast<uint32_t>(float(linear[vertex] * correction));
      };
      return {of(1), of(2)};
   }

   uint32_t lane_input(fragment_input input, unsigned lane) const
   {
      if (input == fragment_input::coverage)
         return batch.coverage[lane];
      const std::array<double, 3> linear = weights(lane, shaded_place());
      const auto &[a, b, c] = batch.triangle;
      const double depth = linear[0] * a.depth + linear[1] * b.depth + linear[2] * c.depth;
      return std::bit_cast<uint32_t>(float(input == fragment_input::w ? w_at(linear) : depth));
   }

   void add_input(std::vector<uint32_t> &words, fragment_input input) const
   {
      const size_t start = words.size();
      if (input == fragment_input::sample_offsets) {
         const auto [x, y] = shaded_place();
         words.resize(start + register_words, (x | y << 8) * 0x10001);
         return;
      }
      const bool is_pair = input < fragment_input::depth;
      words.resize(start + (state.width << is_pair), poison);
      for (unsigned lane = 0; lane < outputs.size(); lane++) {
         if (!is_pair) {
            words[start + lane] = lane_input(input, lane);
            continue;
         }
         const subpixel places[] = {pixel_centre, centroid(lane), shaded_place()};
         const auto pair =
            barycentrics(lane, places[unsigned(input) % 3], input >= fragment_input::linear_pixel);
         // The two alternate, eight lanes at a time.
         words[start + lane + (lane & 8)] = pair[0];
         words[start + lane + (lane & 8) + 8] = pair[1];
      }
   }

   void add_plane(std::vector<uint32_t> &words, size_t attribute, unsigned component) const
   {
      const auto at = [&](unsigned vertex) {
         return batch.triangle[vertex].attributes.at(attribute)[component];
      };
      const auto change_to = [&](unsigned vertex) {
         const float change = std::bit_cast<float>(at(vertex)) - std::bit_cast<float>(at(0));
         return state.flat_attributes >> attribute & 1 ? 0 : std::bit_cast<uint32_t>(change);
      };
      words.insert(words.end(), {change_to(1), change_to(2), poison, at(0)});
   }

   void interpolate(const request &asked) const
   {
      if (!(state.flags & asks_interpolator))
         fail("the state does not let the shader ask the pixel interpolator");
      const unsigned lanes = 8 << asked[interpolator::is_simd16];
      const auto type = interpolator_message(asked[interpolator::type]);
      asked.expect_lanes(lanes);
      asked.expect(type == interpolator_message::slot_offsets ? 2 * lanes : register_words,
                   2 * lanes);
      const auto from_centre = [](uint32_t x, uint32_t y) {
         return subpixel{int32_t((x ^ 8) & 15), int32_t((y ^ 8) & 15)};
      };
      for_each_channel(asked.sent.channels, [&](unsigned lane) {
         subpixel place = centroid(lane);
         if (type == interpolator_message::shared_offset)
            place = from_centre(asked.sent.descriptor, asked.sent.descriptor >> 4);
         else if (type == interpolator_message::slot_offsets)
            place = from_centre(asked.word(lane), asked.word(lanes + lane));
         else if (type == interpolator_message::sample)
            place = sample_place(asked[interpolator::sample]);
         const auto pair = barycentrics(lane, place, asked[interpolator::is_linear]);
         asked.response[lane + (lane & 8)] = pair[0];
         asked.response[lane + (lane & 8) + 8] = pair[1];
      });
   }

   /// The payload has, of what the state and the descriptors name: the first target's alpha, the
   /// sample mask, one or two colours, the depth, and the stencil reference.
   void write_target(const request &asked)
   {
      using enum render_target_layout;
      const auto layout = render_target_layout(asked[render_target::layout]);
      const bool is_dual = layout == dual_source_low || layout == dual_source_high;
      const unsigned lanes = layout == simd16 ? 16 : 8, first = layout == dual_source_high ? 8 : 0;
      if (layout == simd16_replicated || layout > simd8 || first != asked.sent.first_channel)
         fail("render target layout {} is not simulated for these channels", unsigned(layout));
      if (state.flags & writes_stencil && lanes != 8)
         fail("a write with a stencil reference must be SIMD8");
      const uint32_t extended = asked.sent.extended_descriptor;
      const unsigned mask_start = extended_message::has_source0_alpha.of(extended) * lanes;
      const unsigned color_start =
         mask_start + (state.flags & writes_sample_mask ? register_words : 0);
      const unsigned depth_start = color_start + (4 * lanes << is_dual);
      const unsigned stencil_start = depth_start + (state.flags & writes_depth ? lanes : 0);
      asked.expect_lanes(lanes);
      asked.expect(stencil_start + (state.flags & writes_stencil ? register_words : 0), 0);
      const bool has_target = !extended_message::is_null_render_target.of(extended) &&
                              surface(asked, client::unchecked).kind != surface_kind::null;

      for_each_channel(asked.sent.channels & lit >> first, [&](unsigned lane) {
         fragment_output &output = outputs[first + lane];
         const auto color_at = [&](unsigned start) {
            const auto word = [&](unsigned channel) {
               return asked.word(start + channel * lanes + lane);
            };
            return slot_value{word(0), word(1), word(2), word(3)};
         };
         output.is_kept |= asked[render_target::is_last] != 0;
         if (has_target)
            output.colors[extended_message::render_target.of(extended)] = color_at(color_start);
         if (is_dual)
            output.second_color = color_at(color_start + 4 * lanes);
         if (state.flags & writes_sample_mask)
            output.sample_mask = asked.word(mask_start + (first + lane) / 2) >> lane % 2 * 16;
         if (state.flags & writes_depth)
            output.depth = std::bit_cast<float>(asked.word(depth_start + lane));
         if (state.flags & writes_stencil)
            output.stencil = asked.word(stencil_start + lane / 4) >> lane % 4 * 8;
      });
   }

   const fragment_state &state;
   const fragment_batch &batch;
};

} // namespace

std::vector<vertex_slots> run_vertex_thread(const device_memory &memory, const state_heaps &heaps,
                                            const vertex_state &state,
                                            std::span<const vertex_slots> vertices)
{
   if (vertices.empty() || vertices.size() > vertex_lanes)
      fail("a thread cannot take {} vertices", vertices.size());
   std::vector<uint32_t> payload = thread_header(state);
   for (uint32_t lane = 0; lane < vertex_lanes; lane++)
      payload.push_back(lane < vertices.size() ? first_urb_handle + lane : poison);
   add_pushed(payload, state);
   for (size_t word = 0; word < 4 * vertices[0].size(); word++) {
      for (uint32_t lane = 0; lane < vertex_lanes; lane++)
         payload.push_back(lane < vertices.size() ? vertices[lane].at(word / 4)[word % 4] : poison);
   }

   std::vector<vertex_slots> entries(vertices.size(),
                                     vertex_slots(state.slots, {poison, poison, poison, poison}));
   kernel code(memory, heaps, state.kernel);
   code.fixed_functions = [&](const request &asked) { write_urb(asked, entries); };
   run_to_end(code, state, payload, low_bits(vertices.size()), low_bits(vertices.size()));
   return entries;
}

std::vector<fragment_output> run_fragment_thread(const device_memory &memory,
                                                 const state_heaps &heaps,
                                                 const fragment_state &state,
                                                 const fragment_batch &batch)
{
   pixel_stage stage(state, batch);
   kernel code(memory, heaps, state.kernel);
   code.fixed_functions = [&](const request &asked) { stage.serve(asked); };
   run_to_end(code, state, stage.payload(), low_bits(stage.outputs.size()), stage.lit);
   return stage.outputs;
}

} // namespace tepui::sim::xe
