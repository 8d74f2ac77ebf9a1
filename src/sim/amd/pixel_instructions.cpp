// VINTRP and EXP: how a wave gets attributes, and hands on its results.

#include "compiler/targets/amd/hardware.h"
#include "sim/amd/wave.h"

#include <algorithm>
#include <cmath>

namespace tepui::sim::navi {
namespace {

namespace vintrp {
constexpr descriptor_field vsrc{0, {0, 8}}, channel{0, {8, 2}}, attribute{0, {10, 6}},
   vdst{0, {18, 8}};
/// What v_interp_mov takes in place of a register.
enum parameter : uint32_t { p10, p20, p0 };
} // namespace vintrp

namespace export_fields {
constexpr descriptor_field enabled{0, {0, 4}}, target{0, {4, 6}}, compressed{0, {10}},
   done{0, {11}}, valid_mask{0, {12}};
}

struct interpolation {
   /// A step adds its weight times this difference, and a move gives it.
   uint32_t parameter;
   bool is_move;
   uint32_t weights;
   uint32_t attribute;
   uint32_t channel;
   uint32_t destination;

   void operator()(wave &running) const
   {
      if (!running.attributes)
         fail("only a pixel shader has attributes");
      if (running.scalar(operand::m0) != attribute_source::primitive_mask)
         fail("M0 does not hold the primitive mask");
      const auto real = [](uint32_t bits) { return std::bit_cast<float>(bits); };
      lane_words results{};
      if (!is_move && parameter == vintrp::p20)
         results = running.vector(destination);
      const lane_words *factors = is_move ? nullptr : &running.vector(weights);
      for_each_lane(running.exec(), [&](uint32_t lane) {
         const std::array<uint32_t, 3> corners =
            running.attributes->attribute(lane, attribute, channel);
         if (parameter == vintrp::p0) {
            results[lane] = corners[0];
            return;
         }
         const uint32_t other = corners[parameter + 1];
         float value = other == corners[0] ? 0 : real(other) - real(corners[0]);
         if (factors)
            value = std::fma(value, real((*factors)[lane]),
                             real(parameter == vintrp::p10 ? corners[0] : results[lane]));
         results[lane] = std::bit_cast<uint32_t>(value);
      });
      running.set_vector(destination, results, running.exec());
   }
};

constexpr uint32_t undefined_register = 128;

struct export_instruction {
   uint32_t target;
   uint32_t channels;
   bool is_compressed;
   bool is_done;
   bool has_valid_mask;
   /// A byte for each.
   uint32_t sources;

   void operator()(wave &running) const
   {
      const auto is_finished = [](const exported_vector &earlier) { return earlier.is_done; };
      if (target < export_target::first_parameter &&
          std::ranges::any_of(running.exports, is_finished))
         fail("an export follows the one that was marked done");
      auto found = std::ranges::find(running.exports, target, &exported_vector::target);
      if (found == running.exports.end())
         found = running.exports.insert(found, {target});
      found->channels |= channels;
      found->is_compressed = is_compressed;
      found->is_done = is_done;

      running.in_flight.begin(busy_with::exporting, 0, 0, 0);
      for (uint32_t i = 0; i < (is_compressed ? 2 : 4); i++) {
         if (!(is_compressed ? channels >> 2 * i & 3 : channels >> i & 1))
            continue;
         const uint32_t source = sources >> 8 * i & 0xff;
         // ACO exports v128 for a value that is undefined, whether the shader has that register or
         // not.
         if (source == undefined_register && !running.has_vector(source))
            continue;
         const lane_words &values = running.vector(source);
         for_each_lane(running.exec(),
                       [&](uint32_t lane) { found->values[i][lane] = values[lane]; });
         running.in_flight.extend(busy_with::exporting, source, running.exec());
      }
      if (has_valid_mask)
         running.valid_pixels = running.exec();
   }
};

} // namespace

executor decode_interpolation(const encoded_instruction &encoded)
{
   using namespace vintrp;
   const bool is_move = encoded.name == "v_interp_mov_f32";
   const uint32_t step = encoded.name == "v_interp_p1_f32" ? p10 : p20;
   if (encoded.form != encoding::vintrp || (is_move && encoded[vsrc] > p0))
      return {};
   return interpolation{is_move ? encoded[vsrc] : step,
                        is_move,
                        encoded[vsrc],
                        encoded[attribute],
                        encoded[channel],
                        encoded[vdst]};
}

executor decode_export(const encoded_instruction &encoded)
{
   return export_instruction{
      encoded[export_fields::target],          encoded[export_fields::enabled],
      encoded[export_fields::compressed] != 0, encoded[export_fields::done] != 0,
      encoded[export_fields::valid_mask] != 0, encoded.words[1]};
}

} // namespace tepui::sim::navi
