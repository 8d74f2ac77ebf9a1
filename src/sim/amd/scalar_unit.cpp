// SOP1, SOP2, SOPK and SOPC.

#include "sim/amd/vector_operations.h"
#include "sim/amd/wave.h"

namespace tepui::sim::navi {
namespace {

struct scalar_values {
   /// The sources, and the destination's value before.
   uint64_t a;
   uint64_t b;
   uint64_t old;
   /// Of the first source.
   unsigned bits;
   bool &scc;

   int64_t signed_a() const { return sign_extend(a, bits); }
   int64_t signed_b() const { return int32_t(b); }
   unsigned shift() const { return b % bits; }
   uint64_t carrying(uint64_t sum) const { return scc = sum >> 32 != 0, sum; }
   uint64_t overflowing(int64_t sum) const { return scc = sum != int32_t(sum), sum; }
   uint64_t choosing(bool takes_a) const { return (scc = takes_a) ? a : b; }
   unsigned field_width() const { return std::min<unsigned>(b >> 16 & 0x7f, bits - shift()); }
};

enum scalar_flag : uint8_t { plain, sets_nonzero = 1, reads_old = 2 };

struct scalar_row {
   /// A # stands for both 32 and 64.
   std::string_view name;
   /// The words of the destination and the two sources: 0, 1, 2, or as the name says.
   std::string_view shape;
   uint8_t flags;
   uint64_t (*compute)(const scalar_values &);
};

uint64_t whole_quads(uint64_t mask)
{
   mask |= mask >> 1;
   return ((mask | mask >> 2) & 0x1111111111111111) * 0xf;
}

uint64_t bit_for_each_quad(uint64_t mask)
{
   uint64_t result = 0;
   for_each_lane(mask, [&](uint32_t lane) { result |= uint64_t(1) << lane / 4; });
   return result;
}

uint64_t doubled_bits(uint64_t mask)
{
   uint64_t result = 0;
   for_each_lane(mask, [&](uint32_t lane) { result |= uint64_t(3) << 2 * lane; });
   return result;
}

#define AS(expression) [](const scalar_values &x) -> uint64_t { return expression; }

constexpr scalar_row scalar_rows[] = {
   {"s_mov_b#", "##0", plain, AS(x.a)},
   {"s_movk_i32", "110", plain, AS(x.a)},
   {"s_cmov_b#", "##0", reads_old, AS(x.scc ? x.a : x.old)},
   {"s_cmovk_i32", "110", reads_old, AS(x.scc ? x.a : x.old)},
   {"s_cselect_b#", "###", plain, AS(x.scc ? x.a : x.b)},

   {"s_add_u32", "111", plain, AS(x.carrying(x.a + x.b))},
   {"s_sub_u32", "111", plain, AS(x.carrying(x.a - x.b))},
   {"s_addc_u32", "111", plain, AS(x.carrying(x.a + x.b + x.scc))},
   {"s_subb_u32", "111", plain, AS(x.carrying(x.a - x.b - x.scc))},
   {"s_add_i32", "111", plain, AS(x.overflowing(x.signed_a() + x.signed_b()))},
   {"s_sub_i32", "111", plain, AS(x.overflowing(x.signed_a() - x.signed_b()))},
   {"s_addk_i32", "110", reads_old, AS(x.overflowing(x.signed_a() + int32_t(x.old)))},
   {"s_lshl1_add_u32", "111", plain, AS(x.carrying((x.a << 1) + x.b))},
   {"s_lshl2_add_u32", "111", plain, AS(x.carrying((x.a << 2) + x.b))},
   {"s_lshl3_add_u32", "111", plain, AS(x.carrying((x.a << 3) + x.b))},
   {"s_lshl4_add_u32", "111", plain, AS(x.carrying((x.a << 4) + x.b))},
   {"s_mul_i32", "111", plain, AS(x.a *x.b)},
   {"s_mulk_i32", "110", reads_old, AS(x.a *x.old)},
   {"s_mul_hi_u32", "111", plain, AS(x.a *x.b >> 32)},
   {"s_mul_hi_i32", "111", plain, AS(x.signed_a() * x.signed_b() >> 32)},
   {"s_min_u32", "111", plain, AS(x.choosing(x.a < x.b))},
   {"s_max_u32", "111", plain, AS(x.choosing(x.a > x.b))},
   {"s_min_i32", "111", plain, AS(x.choosing(x.signed_a() < x.signed_b()))},
   {"s_max_i32", "111", plain, AS(x.choosing(x.signed_a() > x.signed_b()))},
   {"s_abs_i32", "110", sets_nonzero, AS(std::abs(x.signed_a()))},
   {"s_absdiff_i32", "111", sets_nonzero, AS(std::abs(sign_extend(x.a - x.b, 32)))},

   {"s_not_b#", "##0", sets_nonzero, AS(~x.a)},
   {"s_and_b#", "###", sets_nonzero, AS(x.a & x.b)},
   {"s_or_b#", "###", sets_nonzero, AS(x.a | x.b)},
   {"s_xor_b#", "###", sets_nonzero, AS(x.a ^ x.b)},
   {"s_nand_b#", "###", sets_nonzero, AS(~(x.a & x.b))},
   {"s_nor_b#", "###", sets_nonzero, AS(~(x.a | x.b))},
   {"s_xnor_b#", "###", sets_nonzero, AS(~(x.a ^ x.b))},
   {"s_andn1_b#", "###", sets_nonzero, AS(~x.a & x.b)},
   {"s_andn2_b#", "###", sets_nonzero, AS(x.a & ~x.b)},
   {"s_orn1_b#", "###", sets_nonzero, AS(~x.a | x.b)},
   {"s_orn2_b#", "###", sets_nonzero, AS(x.a | ~x.b)},

   {"s_lshl_b#", "##1", sets_nonzero, AS(x.a << x.shift())},
   {"s_lshr_b#", "##1", sets_nonzero, AS(x.a >> x.shift())},
   {"s_ashr_i#", "##1", sets_nonzero, AS(x.signed_a() >> x.shift())},
   {"s_bfm_b32", "111", plain, AS(low_bits(x.a % 32) << x.b % 32)},
   {"s_bfm_b64", "211", plain, AS(low_bits(x.a % 64) << x.b % 64)},
   {"s_bfe_u#", "##1", sets_nonzero, AS(x.a >> x.shift() & low_bits(x.field_width()))},
   {"s_bfe_i#", "##1", sets_nonzero,
    AS(x.field_width() ? sign_extend(x.a >> x.shift(), x.field_width()) : 0)},
   {"s_sext_i32_i8", "110", plain, AS(int8_t(x.a))},
   {"s_sext_i32_i16", "110", plain, AS(int16_t(x.a))},
   {"s_pack_ll_b32_b16", "111", plain, AS((x.a & 0xffff) | x.b << 16)},
   {"s_pack_lh_b32_b16", "111", plain, AS((x.a & 0xffff) | (x.b & 0xffff0000))},
   {"s_pack_hh_b32_b16", "111", plain, AS(x.a >> 16 | (x.b & 0xffff0000))},

   {"s_wqm_b#", "##0", sets_nonzero, AS(whole_quads(x.a))},
   {"s_quadmask_b#", "##0", sets_nonzero, AS(bit_for_each_quad(x.a))},
   {"s_bitreplicate_b64_b32", "210", plain, AS(doubled_bits(x.a))},
   {"s_brev_b#", "##0", plain, AS(reverse_bits(x.a, x.bits))},
   {"s_bcnt0_i32_b#", "1#0", sets_nonzero, AS(x.bits - std::popcount(x.a))},
   {"s_bcnt1_i32_b#", "1#0", sets_nonzero, AS(std::popcount(x.a))},
   {"s_ff0_i32_b#", "1#0", plain, AS(lowest_one(~x.a &low_bits(x.bits)))},
   {"s_ff1_i32_b#", "1#0", plain, AS(lowest_one(x.a))},
   {"s_flbit_i32_b#", "1#0", plain, AS(zeros_above(x.a, x.bits))},
   {"s_flbit_i32", "110", plain, AS(zeros_above(x.signed_a() ^ x.signed_a() >> 63, 32))},
   {"s_flbit_i32_i64", "120", plain, AS(zeros_above(x.signed_a() ^ x.signed_a() >> 63, 64))},
   {"s_bitset0_b32", "110", reads_old, AS(x.old & ~(uint64_t(1) << x.a % 32))},
   {"s_bitset0_b64", "210", reads_old, AS(x.old & ~(uint64_t(1) << x.a % 64))},
   {"s_bitset1_b32", "110", reads_old, AS(x.old | uint64_t(1) << x.a % 32)},
   {"s_bitset1_b64", "210", reads_old, AS(x.old | uint64_t(1) << x.a % 64)},

   {"s_bitcmp0_b#", "0#1", sets_nonzero, AS(~x.a >> x.shift() & 1)},
   {"s_bitcmp1_b#", "0#1", sets_nonzero, AS(x.a >> x.shift() & 1)},
   {"s_cmp_eq_u#", "0##", sets_nonzero, AS(x.a == x.b)},
   {"s_cmp_lg_u#", "0##", sets_nonzero, AS(x.a != x.b)},
   {"s_cmp_lt_u32", "011", sets_nonzero, AS(x.a < x.b)},
   {"s_cmp_le_u32", "011", sets_nonzero, AS(x.a <= x.b)},
   {"s_cmp_gt_u32", "011", sets_nonzero, AS(x.a > x.b)},
   {"s_cmp_ge_u32", "011", sets_nonzero, AS(x.a >= x.b)},
   {"s_cmp_eq_i32", "011", sets_nonzero, AS(x.a == x.b)},
   {"s_cmp_lg_i32", "011", sets_nonzero, AS(x.a != x.b)},
   {"s_cmp_lt_i32", "011", sets_nonzero, AS(x.signed_a() < x.signed_b())},
   {"s_cmp_le_i32", "011", sets_nonzero, AS(x.signed_a() <= x.signed_b())},
   {"s_cmp_gt_i32", "011", sets_nonzero, AS(x.signed_a() > x.signed_b())},
   {"s_cmp_ge_i32", "011", sets_nonzero, AS(x.signed_a() >= x.signed_b())},
};

#undef AS

/// A row at one width, with its operands.
struct scalar_instruction {
   const scalar_row *row = nullptr;
   /// Of the destination and the two sources.
   std::array<unsigned, 3> bits{};
   uint32_t destination = 0;
   std::array<uint32_t, 2> sources{};
   uint32_t literal = 0;

   uint64_t compute(wave &running) const
   {
      const auto read = [&](uint32_t code, unsigned width) {
         return width ? running.scalar_operand(code, width, literal) : 0;
      };
      const scalar_values values{read(sources[0], bits[1]), read(sources[1], bits[2]),
                                 read(destination, row->flags & reads_old ? bits[0] : 0), bits[1],
                                 running.scc};
      const uint64_t result = row->compute(values) & low_bits(std::max(bits[0], 32U));
      if (row->flags & sets_nonzero)
         running.scc = result != 0;
      return result;
   }

   void operator()(wave &running) const
   {
      running.set_scalar(destination, compute(running), bits[0]);
   }
};

scalar_instruction find_scalar_row(std::string_view name)
{
   for (const scalar_row &row : scalar_rows) {
      std::string_view rest = name, pattern = row.name;
      const bool has_both_widths = take_suffix(pattern, "#");
      if (!take(rest, pattern) || (has_both_widths ? rest != "32" && rest != "64" : !rest.empty()))
         continue;
      scalar_instruction found{&row};
      for (unsigned i = 0; i < 3; i++)
         found.bits[i] = row.shape[i] != '#' ? 32 * (row.shape[i] - '0') : rest == "64" ? 64 : 32;
      return found;
   }
   return {};
}

namespace sop {
constexpr descriptor_field ssrc0{0, {0, 8}}, ssrc1{0, {8, 8}}, sdst{0, {16, 7}}, simm16{0, {0, 16}};
}

/// s_and_saveexec_b64 and its like: the operation of that name, on the source and EXEC.
executor decode_exec_update(const encoded_instruction &encoded, std::string_view infix)
{
   std::string name(encoded.name);
   scalar_instruction update = find_scalar_row(name.erase(name.find(infix), infix.size()));
   if (!update.row)
      return {};
   update.sources = {encoded[sop::ssrc0], operand::exec};
   update.literal = encoded.literal();
   return [update, saved = encoded[sop::sdst], saves_old = infix == "_saveexec"](wave &running) {
      const unsigned bits = update.bits[0];
      const uint64_t old = running.scalar_operand(operand::exec, bits);
      const uint64_t result = update.compute(running);
      running.set_scalar(saved, saves_old ? old : result, bits);
      running.set_scalar(operand::exec, result, bits);
   };
}

executor decode_relative_move(const encoded_instruction &encoded)
{
   const bool moves_source = encoded.name.starts_with("s_movrels_");
   const unsigned bits = encoded.name.ends_with("64") ? 64 : 32;
   return [=, from = encoded[sop::ssrc0], to = encoded[sop::sdst],
           literal = encoded.literal()](wave &running) {
      const uint32_t offset = running.scalar(operand::m0);
      if (offset >= operand::vcc - (moves_source ? from : to))
         fail("M0 is {}, which is beyond the SGPRs", offset);
      running.set_scalar(to + (moves_source ? 0 : offset),
                         running.scalar_operand(from + (moves_source ? offset : 0), bits, literal),
                         bits);
   };
}

} // namespace

executor decode_scalar(const encoded_instruction &encoded)
{
   for (const std::string_view infix : {"_saveexec", "_wrexec"}) {
      if (encoded.name.find(infix) != std::string_view::npos)
         return decode_exec_update(encoded, infix);
   }
   if (encoded.name.starts_with("s_movrels_") || encoded.name.starts_with("s_movreld_"))
      return decode_relative_move(encoded);

   std::string_view relation = encoded.name;
   const bool compares_with_constant = take(relation, "s_cmpk_");
   scalar_instruction result = find_scalar_row(
      compares_with_constant ? "s_cmp_" + std::string(relation) : std::string(encoded.name));
   if (!result.row)
      return decode_control(encoded);
   result.destination = encoded[sop::sdst];
   result.sources = {encoded[sop::ssrc0], encoded[sop::ssrc1]};
   result.literal = encoded.literal();
   if (encoded.form == encoding::sopk) {
      const uint32_t constant = encoded[sop::simm16];
      result.literal = encoded.name.ends_with("u32") ? constant : int16_t(constant);
      result.sources = {compares_with_constant ? result.destination : operand::literal,
                        operand::literal};
   }
   return result;
}

} // namespace tepui::sim::navi
