#include "sim/amd/vector_instruction.h"

#include <algorithm>
#include <cmath>

namespace tepui::sim::navi {
namespace {

using lane_values = std::array<uint64_t, max_lanes>;

bit_field field_of(register_part part)
{
   const uint8_t index = uint8_t(part);
   return part < register_part::word0 ? bit_field{uint8_t(8 * index), 8}
                                      : bit_field{uint8_t(16 * (index - 4)), 16};
}

uint64_t without_denormal(uint64_t value, unsigned bits)
{
   const unsigned mantissa_bits = bits == 16 ? 10 : bits == 32 ? 23 : 52;
   return (value & low_bits(bits - 1)) >> mantissa_bits ? value : value & ~low_bits(bits - 1);
}

double float_value(uint64_t value, unsigned bits)
{
   return bits == 16   ? half_value(value)
          : bits == 32 ? std::bit_cast<float>(uint32_t(value))
                       : std::bit_cast<double>(value);
}

uint64_t float_bits(double value, unsigned bits)
{
   return bits == 16   ? half_bits(value)
          : bits == 32 ? std::bit_cast<uint32_t>(float(value))
                       : std::bit_cast<uint64_t>(value);
}

void read_source(const wave &running, uint32_t code, value_type type, uint32_t literal,
                 lane_values &values)
{
   if (type.kind == value_kind::flag) {
      const lane_mask mask = running.scalar_operand(code, running.size, literal);
      for (uint32_t lane = 0; lane < max_lanes; lane++)
         values[lane] = mask >> lane & 1;
   } else if (code >= operand::first_vector) {
      std::ranges::copy(running.vector(code - operand::first_vector), values.begin());
      if (type.bits < 64)
         return;
      const lane_words &high = running.vector(code - operand::first_vector + 1);
      for (uint32_t lane = 0; lane < max_lanes; lane++)
         values[lane] |= uint64_t(high[lane]) << 32;
   } else if (code == operand::literal && type.bits == 64 && type.is_float()) {
      values.fill(uint64_t(literal) << 32);
   } else {
      // An integer operation of 16 bits takes a float constant in its 32-bit form.
      const unsigned bits = type.is_float() ? type.bits : std::max<unsigned>(type.bits, 32);
      values.fill(running.scalar_operand(code, bits, literal));
   }
}

/// Returns the lanes that take part.
lane_mask permute(const lane_permutation &permutation, lane_mask active, lane_values &values)
{
   const lane_values before = values;
   lane_mask kept = active & permutation.enabled;
   for_each_lane(kept, [&](uint32_t lane) {
      const uint8_t source = permutation.sources[lane];
      const bool exists = source != lane_permutation::no_lane &&
                          (permutation.fetches_inactive || active >> source & 1);
      values[lane] = exists ? before[source] : 0;
      if (!exists && !permutation.reads_zero)
         kept &= ~(lane_mask(1) << lane);
   });
   return kept;
}

void modify_source(const wave &running, const vector_source &source, value_type type,
                   lane_values &values)
{
   if (source.part != register_part::whole) {
      const bit_field field = field_of(source.part);
      for (uint64_t &value : values) {
         value = field.of(uint32_t(value));
         value = source.extends_sign ? uint32_t(sign_extend(value, field.count)) : value;
      }
   }
   if (source.is_absolute || source.is_negated) {
      const uint64_t sign = uint64_t(1) << (type.bits - 1);
      for (uint64_t &value : values)
         value = (source.is_absolute ? value & ~sign : value) ^ (source.is_negated ? sign : 0);
   }
   if (type.is_float() && !running.keeps_denormals(type.bits, false)) {
      for (uint64_t &value : values)
         value = without_denormal(value, type.bits);
   }
   if (source.is_widened) {
      for (uint64_t &value : values)
         value = float_bits(half_value(value), 32);
   }
}

void modify_result(const wave &running, const vector_instruction &given, lane_values &values)
{
   const unsigned bits = given.operation->result.bits;
   const bool keeps_denormals = running.keeps_denormals(bits, true);
   // Hardware ignores the output modifier in these modes.
   const bool scales = given.output_modifier != 0 && !keeps_denormals &&
                       !pgm_rsrc1::ieee_mode.of(running.stage.rsrc1);
   if (scales || given.clamps) {
      constexpr double factors[] = {1, 2, 4, 0.5};
      const bool zeroes_nans = pgm_rsrc1::dx10_clamp.of(running.stage.rsrc1);
      for (uint64_t &value : values) {
         double real = float_value(value, bits) * factors[scales ? given.output_modifier : 0];
         if (given.clamps && (zeroes_nans || !std::isnan(real)))
            real = real > 0 ? std::min(real, 1.0) : 0;
         value = float_bits(real, bits);
      }
   }
   if (!keeps_denormals) {
      for (uint64_t &value : values)
         value = without_denormal(value, bits);
   }
   if (given.is_narrowed) {
      for (uint64_t &value : values)
         value = half_bits(float_value(value, 32));
   }
}

} // namespace

vector_instruction::outcome vector_instruction::compute(const wave &running) const
{
   outcome result{.values{}, .lanes = running.exec()};
   std::array<lane_values, 4> inputs;
   unsigned count = 0;
   for (; count < inputs.size() && operation->sources[count].kind != value_kind::none; count++) {
      const vector_source &source = sources[count];
      const value_type type =
         source.is_widened ? value_type{value_kind::floating, 16} : operation->sources[count];
      read_source(running, source.code, type, literal, inputs[count]);
      if (count == 0 && permutation)
         result.lanes = permute(*permutation, result.lanes, inputs[0]);
      modify_source(running, source, type, inputs[count]);
   }

   const value_type type = operation->result;
   if (type.is_float() && (running.mode >> (type.bits == 32 ? 0 : 2) & 3) != 0)
      fail("rounding other than to the nearest is not simulated");
   lane_inputs given{.clamps = clamps};
   for_each_lane(result.lanes, [&](uint32_t lane) {
      given.lane = lane;
      for (unsigned i = 0; i < count; i++)
         given.sources[i] = inputs[i][lane];
      const lane_result computed = operation->compute(given);
      result.values[lane] = computed.bits;
      result.flags |=
         lane_mask(true_relations ? (computed.bits & *true_relations) != 0 : computed.flag) << lane;
   });
   if (type.is_float())
      modify_result(running, *this, result.values);
   return result;
}

void vector_instruction::store(wave &running, const outcome &result) const
{
   if (!true_relations) {
      lane_words words;
      std::ranges::copy(result.values, words.begin());
      uint32_t written = ~0U;
      if (destination_part != register_part::whole) {
         const bit_field field = field_of(destination_part);
         for (uint32_t &word : words) {
            word = rest == unused_bits::sign_extended
                      ? uint32_t(sign_extend(word, field.count) << field.first)
                      : field(word);
         }
         written = rest == unused_bits::preserved ? field(~0U) : ~0U;
      }
      running.set_vector(destination, words, result.lanes, written);
      if (operation->result.bits == 64) {
         for (uint32_t lane = 0; lane < max_lanes; lane++)
            words[lane] = uint32_t(result.values[lane] >> 32);
         running.set_vector(destination + 1, words, result.lanes);
      }
   }
   if (true_relations || operation->has_flag_result)
      running.set_mask(flag_destination, result.flags);
}

} // namespace tepui::sim::navi
