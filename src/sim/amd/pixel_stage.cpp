#include "sim/amd/pixel_stage.h"

#include "compiler/targets/amd/graphics_registers.h"
#include "compiler/targets/amd/hardware.h"
#include "sim/amd/vector_operations.h"

#include <cmath>

namespace tepui::sim::navi {
namespace {

const exported_vector *find_export(const wave &ended, uint32_t target)
{
   const auto found = std::ranges::find(ended.exports, target, &exported_vector::target);
   return found == ended.exports.end() ? nullptr : &*found;
}

/// Channels that the format does not carry are 0, and alpha 1.
texel_value read_export(const exported_vector *given, export_format format, uint32_t lane)
{
   texel_value result{{0, 0, 0, 1}};
   if (!given)
      return result;
   const auto word = [&](unsigned index) { return given->values[index][lane]; };
   for (unsigned i = 0; i < 4; i++) {
      const uint16_t narrow = uint16_t(word(i / 2) >> i % 2 * 16);
      switch (format) {
      case export_format::float16: result.float32[i] = float(half_value(narrow)); break;
      case export_format::unorm16: result.float32[i] = float(narrow) / 65535; break;
      case export_format::snorm16: result.float32[i] = float(int16_t(narrow)) / 32767; break;
      case export_format::uint16: result.uint32[i] = narrow; break;
      case export_format::sint16: result.int32[i] = int16_t(narrow); break;
      case export_format::abgr32: result.uint32[i] = word(i); break;
      default:
         // The second register is green or alpha.
         if (i == 0 || (i == 1 && format == export_format::gr32) ||
             (i == 3 && format == export_format::ar32))
            result.uint32[i] = word(i != 0);
      }
   }
   return result;
}

void check_sample_positions(const register_file &registers)
{
   uint32_t standard = 0;
   for (unsigned i = 0; i < raster::sample_positions.size(); i++) {
      const raster::subpixel_point at = raster::sample_positions[i];
      standard |= uint32_t(((at.x / 16 - 8) & 15) | ((at.y / 16 - 8) & 15) << 4) << 8 * i;
   }
   if (registers[PA_SC_AA_SAMPLE_LOCS_PIXEL_X0Y0_0] != standard)
      fail("only the standard positions of four samples are simulated");
}

} // namespace

pixel_stage::pixel_stage(const register_file &registers, const memory_port &memory,
                         uint32_t parameters)
   : samples(1 << pa_sc_aa_config::msaa_num_samples.of(registers[PA_SC_AA_CONFIG])),
     registers(registers),
     stage(set_up_stage(stage_kind::pixel, registers, memory,
                        spi_ps_in_control::ps_w32_en.of(registers[SPI_PS_IN_CONTROL]))),
     depths(registers, memory), parameters(parameters),
     shader_control(registers[DB_SHADER_CONTROL]),
     covers_by_sample(samples > 1 &&
                      pa_sc_mode_cntl_0::msaa_enable.of(registers[PA_SC_MODE_CNTL_0])),
     shades_each_sample(db_eqaa::ps_iter_samples.of(registers[DB_EQAA]) > 0 && samples > 1 &&
                        pa_sc_mode_cntl_1::ps_iter_sample.of(registers[PA_SC_MODE_CNTL_1])),
     has_alpha_to_coverage(db_alpha_to_mask::enable.of(registers[DB_ALPHA_TO_MASK]) &&
                           !db_shader_control::alpha_to_mask_disable.of(shader_control))
{
   using namespace db_shader_control;
   if (samples != 1 && samples != raster::sample_positions.size())
      fail("{} samples are not simulated", samples);
   if (covers_by_sample)
      check_sample_positions(registers);
   for (uint32_t index = 0; index < color_targets; index++) {
      if (registers[CB_SHADER_MASK] >> 4 * index & 0xf)
         colors.emplace_back(registers, memory, index);
   }
   const bool decides_tests =
      has_alpha_to_coverage ||
      shader_control & (z_export_enable(1) | kill_enable(1) | stencil_test_val_export_enable(1) |
                        mask_export_enable(1));
   tests_early = depth_before_shader.of(shader_control) ||
                 (!decides_tests && z_order.of(shader_control) != late_z);
   runs_shader = decides_tests || exec_on_noop.of(shader_control) ||
                 std::ranges::any_of(colors, &color_target::is_written);
   const uint32_t weights = low_bits(unsigned(pixel_input::line_stipple) + 1);
   if (runs_shader && !(registers[SPI_PS_INPUT_ENA] & weights))
      fail("SPI_PS_INPUT_ENA has no barycentric input, which hangs the hardware");
}

float pixel_stage::quad::value(raster::planes::value which, uint32_t pixel,
                               raster::subpixel_point at) const
{
   const double across = int32_t(x + pixel % 2) - planes.left + at.x / 256.0;
   const double down = int32_t(y + pixel / 2) - planes.top + at.y / 256.0;
   return float(planes.origin[which] + planes.across[which] * across + planes.down[which] * down);
}

raster::subpixel_point pixel_stage::sample_position(uint32_t sample) const
{
   return covers_by_sample ? raster::sample_positions[sample] : raster::pixel_center;
}

uint8_t pixel_stage::coverage_of(const raster::primitive &drawn, const raster::outline &edges,
                                 int32_t x, int32_t y) const
{
   const raster::pixel_box &box = drawn.bounds;
   if (x < box.left || x > box.right || y < box.top || y > box.bottom)
      return 0;
   uint8_t covered = 0;
   for (uint32_t sample = 0; sample < samples; sample++) {
      const raster::subpixel_point within = sample_position(sample);
      const raster::subpixel_point at{x * raster::subpixels + within.x,
                                      y * raster::subpixels + within.y};
      bool is_inside = true;
      for (uint32_t i = 0; i < edges.count; i++)
         is_inside &= edges.edges[i].at(at) >= 0;
      covered |= is_inside << sample;
   }
   return covered & registers[PA_SC_AA_MASK_X0Y0_X1Y0];
}

void pixel_stage::cover(const raster::primitive &drawn)
{
   const raster::outline edges = raster::outline_of(drawn);
   quad next{&drawn, raster::planes_of(drawn)};
   for (int32_t y = drawn.bounds.top & ~1; y <= drawn.bounds.bottom; y += 2) {
      for (int32_t x = drawn.bounds.left & ~1; x <= drawn.bounds.right; x += 2) {
         next.x = x;
         next.y = y;
         for (int32_t pixel = 0; pixel < 4; pixel++)
            next.covered[pixel] = coverage_of(drawn, edges, x + pixel % 2, y + pixel / 2);
         if (next.covered != std::array<uint8_t, 4>{})
            add_quad(next);
      }
   }
}

void pixel_stage::add_quad(quad added)
{
   std::array<uint8_t, 4> passed = added.covered;
   for (uint32_t pixel = 0; pixel < 4 && (tests_early || !runs_shader); pixel++)
      passed[pixel] = test(added, pixel, passed[pixel], std::nullopt, std::nullopt);
   if (db_shader_control::pre_shader_depth_coverage_enable.of(shader_control))
      added.covered = passed;
   for (; runs_shader && added.sample < (shades_each_sample ? samples : 1); added.sample++) {
      for (uint32_t pixel = 0; pixel < 4; pixel++)
         added.live[pixel] = passed[pixel] & (shades_each_sample ? 1 << added.sample : 0xff);
      if (added.live != std::array<uint8_t, 4>{})
         quads.push_back(added);
      if (4 * quads.size() == stage.wave_size)
         flush();
   }
}

uint8_t pixel_stage::test(const quad &tested, uint32_t pixel, uint8_t live,
                          std::optional<float> depth, std::optional<uint32_t> stencil)
{
   const raster::primitive &drawn = *tested.drawn;
   const uint32_t limits = PA_SC_VPORT_ZMIN_0 + drawn.viewport * viewport_depth_stride;
   const bool clamps =
      !db_render_override::disable_viewport_clamp.of(registers[DB_RENDER_OVERRIDE]);
   uint8_t passed = 0;
   for_each_lane(live, [&](uint32_t sample) {
      float z =
         depth ? *depth : tested.value(raster::planes::depth, pixel, sample_position(sample));
      if (clamps)
         z = std::min(std::max(z, registers.real(limits)), registers.real(limits + 4));
      const texel_place place{tested.x + pixel % 2, tested.y + pixel / 2, drawn.layer, 0, sample};
      passed |= depths.test(place, z, drawn.is_front_facing, stencil) << sample;
   });
   samples_passed += std::popcount(passed);
   return passed;
}

std::array<float, 2> pixel_stage::weights(const quad &shaded, uint32_t pixel,
                                          raster::subpixel_point at, bool is_linear) const
{
   using raster::planes;
   const raster::primitive &drawn = *shaded.drawn;
   const float i = shaded.value(planes::i_over_w, pixel, at);
   const float j = shaded.value(planes::j_over_w, pixel, at);
   if (is_linear) {
      const auto w_of = [&](unsigned corner) {
         return reinterpret_cast<const float *>(drawn.vertices[corner])[3];
      };
      return {i * w_of(1), j * w_of(2)};
   }
   const float inverse_w = shaded.value(planes::inverse_w, pixel, at);
   return {i / inverse_w, j / inverse_w};
}

void pixel_stage::load_inputs(wave &started, uint32_t lane) const
{
   using enum pixel_input;
   const quad &shaded = quads[lane / 4];
   const uint32_t pixel = lane % 4, x = shaded.x + pixel % 2, y = shaded.y + pixel / 2;
   const uint32_t covered = shaded.covered[pixel], control = registers[SPI_BARYC_CNTL];
   const bool is_whole = covered == 0 || covered == low_bits(samples);
   const raster::subpixel_point own =
      shades_each_sample ? sample_position(shaded.sample) : raster::pixel_center;
   const raster::subpixel_point points[] = {
      own, raster::pixel_center,
      is_whole || shades_each_sample ? own : sample_position(std::countr_zero(covered))};
   const raster::subpixel_point at =
      spi_baryc_cntl::pos_float_location.of(control) == spi_baryc_cntl::at_sample
         ? own
         : raster::pixel_center;

   uint32_t next = 0;
   for_each_lane(registers[SPI_PS_INPUT_ADDR] & 0xffff, [&](uint32_t bit) {
      const pixel_input input = pixel_input(bit);
      const uint32_t first = next;
      next += input == pull_model ? 3 : input < line_stipple ? 2 : 1;
      if (!(registers[SPI_PS_INPUT_ENA] >> bit & 1))
         return;
      const auto load = [&](auto value, uint32_t further = 0) {
         started.preload(first + further, lane, std::bit_cast<uint32_t>(value));
      };
      const bool is_front = shaded.drawn->is_front_facing;
      switch (input) {
      case pull_model:
         for (uint32_t i = 0; i < 3; i++)
            load(shaded.value(raster::planes::value(i), pixel, raster::pixel_center), i);
         break;
      case line_stipple: break;
      case position_x: return load(float(x) + float(at.x) / raster::subpixels);
      case position_y: return load(float(y) + float(at.y) / raster::subpixels);
      case position_z: return load(shaded.value(raster::planes::depth, pixel, at));
      case position_w: return load(1 / shaded.value(raster::planes::inverse_w, pixel, at));
      case front_face:
         return spi_baryc_cntl::front_face_all_bits.of(control) ? load(is_front ? ~0U : 0U)
                                                                : load(is_front ? 1.0F : -1.0F);
      case ancillary:
         return load(amd::ancillary::sample_id(shaded.sample) |
                     amd::ancillary::layer(shaded.drawn->layer));
      case sample_coverage: return load(covered);
      case fixed_position: return load(x | y << 16);
      default:
         const std::array<float, 2> pair =
            weights(shaded, pixel, points[bit % 4], input > pull_model);
         load(pair[0]);
         load(pair[1], 1);
      }
   });
}

std::array<uint32_t, 3> pixel_stage::attribute(uint32_t lane, uint32_t index,
                                               uint32_t channel) const
{
   using namespace spi_ps_input_cntl;
   using namespace spi_interp_control_0;
   constexpr uint32_t one = std::bit_cast<uint32_t>(1.0F);
   if (index >= spi_ps_in_control::num_interp.of(registers[SPI_PS_IN_CONTROL]))
      fail("attribute {} is beyond NUM_INTERP", index);
   if (lane / 4 >= quads.size())
      return {poison, poison, poison};
   const raster::primitive &drawn = *quads[lane / 4].drawn;
   const uint32_t control = registers[SPI_PS_INPUT_CNTL_0 + 4 * index];
   const uint32_t sprites = registers[SPI_INTERP_CONTROL_0];
   if (pt_sprite_tex.of(control) && pnt_sprite_ena.of(sprites) &&
       drawn.rule == raster::coverage_rule::point) {
      // A point's weights are its sprite's coordinates.
      const uint32_t top = pnt_sprite_top_1.of(sprites) ? one : 0;
      const std::array<uint32_t, 3> choices[] = {
         {}, {one, one, one}, {0, one, 0}, {top, top, top ^ one}};
      return choices[pnt_sprite_ovrd.of(sprites) >> 3 * channel & 3];
   }
   if (use_default.of(control)) {
      const uint32_t value = default_val.of(control) >> (channel < 3) & 1 ? one : 0;
      return {value, value, value};
   }
   if (offset.of(control) >= parameters)
      return {poison, poison, poison};
   const bool is_flat = flat_shade.of(control) && flat_shade_ena.of(sprites);
   std::array<uint32_t, 3> corners;
   for (unsigned i = 0; i < 3; i++) {
      std::memcpy(&corners[i],
                  drawn.vertices[is_flat ? drawn.provoking : i] + sizeof(vertex_record) +
                     16 * offset.of(control) + 4 * channel,
                  4);
   }
   return corners;
}

void pixel_stage::check_exports(const wave &ended) const
{
   const uint32_t formats = registers[SPI_SHADER_COL_FORMAT];
   const bool is_expected = formats != 0 || registers[SPI_SHADER_Z_FORMAT] != 0;
   if (is_expected && std::ranges::none_of(ended.exports, &exported_vector::is_done))
      fail("the pixel shader at {:#x} ends with no export that is marked done", stage.code.start);
   for (const exported_vector &given : ended.exports) {
      if (given.target > export_target::nothing)
         fail("the pixel shader at {:#x} exports to target {}", stage.code.start, given.target);
      const auto format = export_format(given.target == export_target::depth
                                           ? registers[SPI_SHADER_Z_FORMAT]
                                           : uint64_t(formats) >> 4 * given.target & 0xf);
      const bool is_narrow = format >= export_format::float16 && format <= export_format::sint16;
      if (given.channels && (format == export_format::zero || is_narrow != given.is_compressed))
         fail("the export to target {} of the pixel shader at {:#x} does not fit its format {}",
              given.target, stage.code.start, unsigned(format));
   }
}

void pixel_stage::finish_pixel(const wave &ended, uint32_t lane)
{
   using namespace db_shader_control;
   const quad &shaded = quads[lane / 4];
   const uint32_t pixel = lane % 4;
   const auto color_at = [&](uint32_t index) {
      return read_export(find_export(ended, index),
                         export_format(registers[SPI_SHADER_COL_FORMAT] >> 4 * index & 0xf), lane);
   };
   const texel_value extras = read_export(find_export(ended, export_target::depth),
                                          export_format(registers[SPI_SHADER_Z_FORMAT]), lane);
   uint8_t live = shaded.live[pixel];
   if (mask_export_enable.of(shader_control))
      live &= extras.uint32[2];
   if (has_alpha_to_coverage) {
      const float alpha = color_at(0).float32[3];
      live &= alpha > 0 ? low_bits(std::lround(std::min(alpha, 1.0F) * float(samples))) : 0;
   }
   if (!tests_early) {
      live =
         test(shaded, pixel, live,
              z_export_enable.of(shader_control) ? std::optional(extras.float32[0]) : std::nullopt,
              stencil_test_val_export_enable.of(shader_control) ? std::optional(extras.uint32[1])
                                                                : std::nullopt);
   }
   for (uint32_t index = 0; live && index < colors.size(); index++) {
      if (!colors[index].is_written() || !find_export(ended, index))
         continue;
      const texel_value color = color_at(index), second = color_at(1);
      for_each_lane(live, [&](uint32_t sample) {
         colors[index].write(
            {shaded.x + pixel % 2, shaded.y + pixel / 2, shaded.drawn->layer, 0, sample}, color,
            second);
      });
   }
}

void pixel_stage::flush()
{
   if (quads.empty())
      return;
   // Helper pixels start off, with their inputs loaded.
   lane_mask lanes = 0;
   for (uint32_t lane = 0; lane < 4 * quads.size(); lane++)
      lanes |= lane_mask(quads[lane / 4].live[lane % 4] != 0) << lane;
   wave running(stage, lanes);
   running.attributes = this;
   running.add_system_scalar(primitive_mask);
   running.add_scratch_offset();
   for (uint32_t lane = 0; lane < 4 * quads.size(); lane++)
      load_inputs(running, lane);
   running.run_to_end();
   check_exports(running);
   if (db_shader_control::kill_enable.of(shader_control))
      lanes &= running.valid_pixels.value_or(lanes);
   for_each_lane(lanes, [&](uint32_t lane) { finish_pixel(running, lane); });
   quads.clear();
}

} // namespace tepui::sim::navi
