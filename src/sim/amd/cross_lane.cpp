// DPP, and the vector instructions that move values between lanes or choose their registers by M0.

#include "sim/amd/vector_instruction.h"

#include <algorithm>

namespace tepui::sim::navi {
namespace {

constexpr uint32_t row_lanes = 16;

namespace dpp16 {
constexpr bit_field control{8, 9}, fetch_inactive{18}, bound_ctrl{19}, bank_mask{24, 4},
   row_mask{28, 4};
/// A control's high bits. Those below `shift_left` permute quads.
enum pattern : uint32_t {
   shift_left = 0x10,
   shift_right,
   rotate_right,
   mirror = 0x14,
   share,
   exchange
};
} // namespace dpp16

/// Within its row; outside it if the lane has no source.
std::optional<int> dpp_source(uint32_t control, int lane)
{
   const int amount = int(control % 16);
   if (control / 16 < dpp16::shift_left)
      return lane / 4 * 4 + int(control >> lane % 4 * 2 & 3);
   switch (control / 16) {
   case dpp16::shift_left: return lane + amount;
   case dpp16::shift_right: return lane - amount;
   case dpp16::rotate_right: return (lane - amount) & 15;
   case dpp16::mirror: return amount > 1 ? std::optional<int>() : lane ^ (amount == 0 ? 15 : 7);
   case dpp16::share: return amount;
   case dpp16::exchange: return lane ^ amount;
   default: return std::nullopt;
   }
}

struct lane_operands {
   uint32_t destination;
   std::array<uint32_t, 3> sources;
   uint32_t literal;
   uint32_t op_sel;

   uint32_t scalar(const wave &running, unsigned which) const
   {
      return uint32_t(running.scalar_operand(sources[which], 32, literal));
   }
   uint32_t first_register() const
   {
      if (sources[0] < operand::first_vector)
         fail("the first source must be a VGPR");
      return sources[0] - operand::first_vector;
   }
};

void read_lane(wave &running, const lane_operands &given, uint32_t lane)
{
   running.set_scalar(given.destination,
                      running.vector(given.first_register(), lane_mask(1) << lane)[lane]);
}

void write_lane(wave &running, const lane_operands &given)
{
   lane_words values;
   values.fill(given.scalar(running, 0));
   running.set_vector(given.destination, values,
                      lane_mask(1) << given.scalar(running, 1) % running.size);
}

void permute_rows(wave &running, const lane_operands &given, uint32_t other_row)
{
   const uint64_t choices = given.scalar(running, 1) | uint64_t(given.scalar(running, 2)) << 32;
   lane_permutation permutation{.fetches_inactive = (given.op_sel & 1) != 0,
                                .reads_zero = (given.op_sel & 2) != 0};
   for (uint32_t lane = 0; lane < max_lanes; lane++) {
      const uint32_t row = lane / row_lanes ^ other_row;
      permutation.sources[lane] = row * row_lanes + (choices >> lane % row_lanes * 4) % row_lanes;
   }
   static const vector_operation *const move = find_vector_operation("v_mov_b32");
   vector_instruction{.operation = move,
                      .sources = {{{given.sources[0]}}},
                      .permutation = permutation,
                      .destination = given.destination}(running);
}

void move_relative(wave &running, const lane_operands &given, bool moves_source, bool moves_result)
{
   const uint32_t offset = std::min(running.scalar(operand::m0), 1U << 16);
   lane_words values;
   if (given.sources[0] < operand::first_vector)
      values.fill(given.scalar(running, 0));
   else
      values = running.vector(given.first_register() + (moves_source ? offset : 0));
   running.set_vector(given.destination + (moves_result ? offset : 0), values, running.exec());
}

void swap_registers(wave &running, const lane_operands &given)
{
   const lane_words saved = running.vector(given.destination);
   running.set_vector(given.destination, running.vector(given.first_register()), running.exec());
   running.set_vector(given.first_register(), saved, running.exec());
}

struct cross_lane_row {
   std::string_view name;
   void (*execute)(wave &, const lane_operands &);
};

#define DOES(statement) [](wave &w, const lane_operands &x) { statement; }

constexpr cross_lane_row cross_lane_rows[] = {
   {"v_nop", [](wave &, const lane_operands &) {}},
   {"v_readfirstlane_b32", DOES(read_lane(w, x, std::max(lowest_one(w.exec()), 0)))},
   {"v_readlane_b32", DOES(read_lane(w, x, x.scalar(w, 1) % w.size))},
   {"v_writelane_b32", write_lane},
   {"v_permlane16_b32", DOES(permute_rows(w, x, 0))},
   {"v_permlanex16_b32", DOES(permute_rows(w, x, 1))},
   {"v_movrels_b32", DOES(move_relative(w, x, true, false))},
   {"v_movreld_b32", DOES(move_relative(w, x, false, true))},
   {"v_movrelsd_b32", DOES(move_relative(w, x, true, true))},
   {"v_swap_b32", swap_registers},
};

#undef DOES

} // namespace

std::optional<lane_permutation> decode_dpp16(uint32_t word)
{
   using namespace dpp16;
   lane_permutation result{.enabled = 0,
                           .fetches_inactive = fetch_inactive.of(word) != 0,
                           .reads_zero = bound_ctrl.of(word) != 0};
   for (uint32_t lane = 0; lane < max_lanes; lane++) {
      const uint32_t row = lane / row_lanes;
      const std::optional<int> source = dpp_source(control.of(word), int(lane % row_lanes));
      if (!source)
         return std::nullopt;
      result.sources[lane] =
         uint32_t(*source) < row_lanes ? row * row_lanes + *source : lane_permutation::no_lane;
      if (row_mask.of(word) >> row & 1 && bank_mask.of(word) >> lane / 4 % 4 & 1)
         result.enabled |= lane_mask(1) << lane;
   }
   return result;
}

lane_permutation decode_dpp8(uint32_t word, bool fetches_inactive)
{
   lane_permutation result{.fetches_inactive = fetches_inactive};
   for (uint32_t lane = 0; lane < max_lanes; lane++)
      result.sources[lane] = lane / 8 * 8 + (word >> (8 + lane % 8 * 3)) % 8;
   return result;
}

executor decode_cross_lane(const encoded_instruction &encoded)
{
   const auto row = std::ranges::find(cross_lane_rows, encoded.name, &cross_lane_row::name);
   if (row == std::end(cross_lane_rows))
      return {};
   lane_operands given{encoded[vop::vdst], {encoded[vop::src0]}, encoded.literal(), 0};
   if (encoded.form == encoding::vop3) {
      given.destination = encoded[vop3::vdst];
      given.op_sel = encoded[vop3::op_sel];
      for (unsigned i = 0; i < 3; i++)
         given.sources[i] = encoded[vop3::sources[i]];
   }
   return [row, given](wave &running) { row->execute(running, given); };
}

} // namespace tepui::sim::navi
