// VOP1, VOP2, VOPC, VOP3 and VOP3P, with SDWA and DPP, into one form.

#include "sim/amd/vector_instruction.h"

#include <algorithm>

namespace tepui::sim::navi {
namespace {

namespace sdwa {
constexpr descriptor_field src0{1, {0, 8}}, dst_sel{1, {8, 3}}, dst_unused{1, {11, 2}},
   clamp{1, {13}}, omod{1, {14, 2}}, sdst{1, {8, 7}}, has_sdst{1, {15}};
constexpr descriptor_field sources[] = {{1, {16, 8}}, {1, {24, 8}}};
/// Within a source's byte.
constexpr bit_field sel{0, 3}, sext{3}, neg{4}, abs{5}, is_scalar{7};
} // namespace sdwa

namespace dpp {
constexpr descriptor_field src0{1, {0, 8}}, modifiers{1, {20, 4}};
}

/// The index of a name is its truth table.
constexpr std::string_view float_relations[] = {"f",   "lt",  "eq",  "le",  "gt",  "lg",
                                                "ge",  "o",   "u",   "nge", "nlg", "ngt",
                                                "nle", "neq", "nlt", "tru"};
constexpr std::string_view integer_relations[] = {"f", "lt", "eq", "le", "gt", "ne", "ge", "t"};

/// Where a short form of an operation finds its third source.
enum class implied_source : uint8_t { none, destination, literal_addend, literal_factor };

struct short_form {
   std::string_view prefix;
   std::string_view replacement;
   implied_source implied;
};

constexpr short_form short_forms[] = {
   {"v_fmac_", "v_fma_", implied_source::destination},
   {"v_dot2c_", "v_dot2_", implied_source::destination},
   {"v_dot4c_", "v_dot4_", implied_source::destination},
   {"v_fmaak_", "v_fma_", implied_source::literal_addend},
   {"v_fmamk_", "v_fma_", implied_source::literal_factor},
};

void find_comparison_row(std::string_view name, vector_instruction &result)
{
   if (name.starts_with("class_")) {
      result.operation = find_comparison(name);
      result.true_relations = is_equal;
      return;
   }
   const std::string_view type = name.substr(name.find('_') + 1);
   std::span<const std::string_view> relations = integer_relations;
   if (type.starts_with('f'))
      relations = float_relations;
   result.operation = find_comparison(type);
   result.true_relations =
      std::ranges::find(relations, name.substr(0, name.find('_'))) - relations.begin();
}

void decode_sdwa(const encoded_instruction &encoded, vector_instruction &result)
{
   const uint32_t numbers[] = {encoded[sdwa::src0], encoded[vop::vsrc1]};
   for (unsigned i = 0; i < 2; i++) {
      const uint32_t bits = encoded[sdwa::sources[i]];
      result.sources[i] = {numbers[i] + (sdwa::is_scalar.of(bits) ? 0 : operand::first_vector),
                           register_part(sdwa::sel.of(bits)), sdwa::sext.of(bits) != 0,
                           sdwa::abs.of(bits) != 0, sdwa::neg.of(bits) != 0};
   }
   if (encoded.form == encoding::vopc) {
      result.flag_destination = encoded[sdwa::has_sdst] ? encoded[sdwa::sdst] : operand::vcc;
      return;
   }
   result.destination_part = register_part(encoded[sdwa::dst_sel]);
   result.rest = unused_bits(encoded[sdwa::dst_unused]);
   result.clamps = encoded[sdwa::clamp];
   result.output_modifier = encoded[sdwa::omod];
}

bool decode_short(const encoded_instruction &encoded, vector_instruction &result)
{
   const uint32_t first = encoded[vop::src0];
   result.sources = {{{first}, {operand::first_vector + encoded[vop::vsrc1]}, {operand::vcc}}};
   result.destination = encoded[vop::vdst];
   if (first == operand::sdwa) {
      decode_sdwa(encoded, result);
   } else if (first == operand::dpp8 || first == operand::dpp8_fetching_inactive) {
      result.sources[0].code = operand::first_vector + encoded[dpp::src0];
      result.permutation = decode_dpp8(encoded.words[1], first != operand::dpp8);
   } else if (first == operand::dpp16) {
      result.sources[0].code = operand::first_vector + encoded[dpp::src0];
      for (unsigned i = 0; i < 2; i++) {
         result.sources[i].is_negated = encoded[dpp::modifiers] >> 2 * i & 1;
         result.sources[i].is_absolute = encoded[dpp::modifiers] >> 2 * i & 2;
      }
      result.permutation = decode_dpp16(encoded.words[1]);
      return result.permutation.has_value();
   }
   return true;
}

void decode_long(const encoded_instruction &encoded, vector_instruction &result)
{
   const vector_operation &operation = *result.operation;
   // The carry's register takes the place of `abs` and `op_sel`.
   const uint32_t absolute = operation.has_flag_result ? 0 : encoded[vop3::abs];
   const uint32_t high_halves = operation.has_flag_result ? 0 : encoded[vop3::op_sel];
   for (unsigned i = 0; i < 3; i++) {
      result.sources[i] = {.code = encoded[vop3::sources[i]],
                           .part =
                              high_halves >> i & 1 ? register_part::word1 : register_part::whole,
                           .is_absolute = (absolute >> i & 1) != 0,
                           .is_negated = (encoded[vop3::neg] >> i & 1) != 0};
   }
   result.sources[3] = {operand::vcc};
   result.destination = encoded[vop3::vdst];
   if (high_halves >> 3)
      result.destination_part = register_part::word1;
   result.flag_destination = result.true_relations ? result.destination : encoded[vop3::sdst];
   result.clamps = encoded[vop3::clamp];
   result.output_modifier = encoded[vop3::omod];
}

uint32_t high_selections(const encoded_instruction &encoded)
{
   return encoded[vop3::op_sel_hi01] | encoded[vop3::op_sel_hi2] << 2;
}

register_part half_at(uint32_t selections, unsigned source)
{
   return selections >> source & 1 ? register_part::word1 : register_part::word0;
}

vector_instruction packed_basics(const encoded_instruction &encoded, std::string_view name)
{
   vector_instruction result{.operation = find_vector_operation(name),
                             .literal = encoded.literal(),
                             .destination = encoded[vop3::vdst],
                             .clamps = encoded[vop3::clamp] != 0};
   for (unsigned i = 0; i < 3; i++) {
      result.sources[i] = {.code = encoded[vop3::sources[i]],
                           .is_negated = (encoded[vop3::neg] >> i & 1) != 0};
   }
   return result;
}

executor decode_mixed(const encoded_instruction &encoded)
{
   vector_instruction result = packed_basics(encoded, "v_fma_f32");
   for (unsigned i = 0; i < 3; i++) {
      vector_source &source = result.sources[i];
      source.is_absolute = encoded[vop3::neg_hi] >> i & 1;
      source.is_widened = high_selections(encoded) >> i & 1;
      if (source.is_widened)
         source.part = half_at(encoded[vop3::op_sel], i);
   }
   result.is_narrowed = encoded.name.ends_with("f16");
   if (result.is_narrowed)
      result.destination_part = half_at(encoded.name == "v_fma_mixhi_f16", 0);
   return result;
}

/// The 16-bit operation of the same name, on each half.
executor decode_packed(const encoded_instruction &encoded, std::string_view name)
{
   std::string single = "v_" + std::string(name);
   if (!find_vector_operation(single))
      single.insert(single.rfind('_'), "_nc");
   std::array<vector_instruction, 2> halves;
   if (encoded.form == encoding::vop3p) {
      halves.fill(packed_basics(encoded, single));
   } else {
      halves[0] = {.operation = find_vector_operation("v_fma_f16"), .literal = encoded.literal()};
      if (!decode_short(encoded, halves[0]))
         return {};
      halves[0].sources[2].code = operand::first_vector + halves[0].destination;
      halves[1] = halves[0];
   }
   if (!halves[0].operation)
      return {};
   const bool is_long = encoded.form == encoding::vop3p;
   for (unsigned i = 0; i < 3; i++) {
      halves[0].sources[i].part = half_at(is_long ? encoded[vop3::op_sel] : 0, i);
      halves[1].sources[i].part = half_at(is_long ? high_selections(encoded) : ~0U, i);
      halves[1].sources[i].is_negated = is_long && encoded[vop3::neg_hi] >> i & 1;
   }
   halves[0].destination_part = register_part::word0;
   halves[1].destination_part = register_part::word1;
   return [halves](wave &running) {
      const vector_instruction::outcome high = halves[1].compute(running);
      halves[0](running);
      halves[1].store(running, high);
   };
}

executor decode_dot_product(const encoded_instruction &encoded)
{
   const vector_instruction result = packed_basics(encoded, encoded.name);
   const bool is_plain = encoded[vop3::op_sel] % 4 == 0 && encoded[vop3::op_sel_hi01] == 3 &&
                         (encoded[vop3::neg] | encoded[vop3::neg_hi]) % 4 == 0;
   return result.operation && is_plain ? executor(result) : executor();
}

} // namespace

executor decode_vector(const encoded_instruction &encoded)
{
   std::string_view name = encoded.name;
   if (name.starts_with("v_interp_"))
      return decode_interpolation(encoded);
   if (name.starts_with("v_fma_mix"))
      return decode_mixed(encoded);
   if (take(name, "v_pk_"))
      return decode_packed(encoded, name);
   if (encoded.form == encoding::vop3p)
      return decode_dot_product(encoded);

   vector_instruction result{.literal = encoded.literal()};
   implied_source implied = implied_source::none;
   const bool sets_exec = take(name, "v_cmpx_");
   if (sets_exec || take(name, "v_cmp_"))
      find_comparison_row(name, result);
   else
      result.operation = find_vector_operation(name);
   for (const short_form &form : short_forms) {
      if (!result.operation && take(name, form.prefix)) {
         result.operation = find_vector_operation(std::string(form.replacement).append(name));
         implied = form.implied;
      }
   }
   if (!result.operation)
      return decode_cross_lane(encoded);

   const value_type type = result.operation->result;
   // A 16-bit result leaves the other half of its register alone.
   if (type.bits == 16)
      result.destination_part = register_part::word0;
   if (encoded.form == encoding::vop3)
      decode_long(encoded, result);
   else if (!decode_short(encoded, result))
      return {};

   if (sets_exec)
      result.flag_destination = operand::exec;
   if (implied == implied_source::destination)
      result.sources[2].code = operand::first_vector + result.destination;
   else if (implied != implied_source::none)
      result.sources[2].code = operand::literal;
   if (implied == implied_source::literal_factor)
      std::swap(result.sources[1], result.sources[2]);
   const bool can_clamp =
      type.is_float() || result.operation->can_saturate || result.operation->sources[0].is_float();
   return !result.clamps || can_clamp ? executor(result) : executor();
}

} // namespace tepui::sim::navi
