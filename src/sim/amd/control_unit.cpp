// The scalar instructions that compute nothing: branches, waits and hardware registers.

#include "sim/amd/wave.h"

#include <algorithm>

namespace tepui::sim::navi {
namespace {

struct control_operands {
   uint32_t immediate;
   /// SOPK and SOP1 have it.
   uint32_t sdst;
   uint32_t literal;
};

namespace waitcnt {
constexpr bit_field vmcnt_low{0, 4}, expcnt{4, 3}, lgkmcnt{8, 6}, vmcnt_high{14, 2};
}

namespace hwreg {
constexpr bit_field id{0, 6}, offset{6, 5}, size_less_one{11, 5};
constexpr uint32_t mode = 1, flat_scratch_low = 20, flat_scratch_high = 21, shader_cycles = 29;
} // namespace hwreg

constexpr bit_field mode_rounding{0, 4}, mode_denormals{4, 4};

void branch_if(wave &running, const control_operands &given, bool is_taken)
{
   if (is_taken)
      running.program_counter += 4 * int16_t(given.immediate);
}

void wait_for_lds_and_scalars(wave &running, uint32_t left)
{
   running.in_flight.wait(busy_with::shared_memory, left);
   if (left == 0)
      running.in_flight.loading_scalars.reset();
}

void wait_for_counters(wave &running, uint32_t counts)
{
   using namespace waitcnt;
   running.in_flight.wait(busy_with::vector_memory, vmcnt_low.of(counts) | vmcnt_high.of(counts)
                                                                              << vmcnt_low.count);
   running.in_flight.wait(busy_with::exporting, expcnt.of(counts));
   wait_for_lds_and_scalars(running, lgkmcnt.of(counts));
}

uint32_t count_of(const wave &running, const control_operands &given)
{
   return running.scalar(given.sdst) + given.immediate;
}

void set_hardware_register(wave &running, uint32_t which, uint32_t value)
{
   const uint32_t offset = hwreg::offset.of(which);
   const uint32_t changed = uint32_t(low_bits(hwreg::size_less_one.of(which) + 1) << offset);
   const uint64_t scratch = running.flat_scratch.value_or(0);
   switch (hwreg::id.of(which)) {
   case hwreg::mode: running.mode = (running.mode & ~changed) | (value << offset & changed); break;
   case hwreg::flat_scratch_low: running.flat_scratch = scratch >> 32 << 32 | value; break;
   case hwreg::flat_scratch_high:
      running.flat_scratch = uint32_t(scratch) | uint64_t(value) << 32;
      break;
   default: fail("hardware register {} is not simulated", hwreg::id.of(which));
   }
}

uint32_t hardware_register(const wave &running, uint32_t which)
{
   const uint32_t id = hwreg::id.of(which);
   if (id != hwreg::mode && id != hwreg::shader_cycles)
      fail("hardware register {} is not simulated", id);
   const uint32_t value = id == hwreg::mode ? running.mode : running.executed % (1 << 20);
   return value >> hwreg::offset.of(which) & low_bits(hwreg::size_less_one.of(which) + 1);
}

void set_mode(wave &running, bit_field part, uint32_t value)
{
   running.mode = (running.mode & ~part(~0U)) | part(value);
}

struct control_row {
   std::string_view name;
   void (*execute)(wave &, const control_operands &);
};

#define DOES(statement) [](wave &w, [[maybe_unused]] const control_operands &x) { statement; }

constexpr control_row control_rows[] = {
   {"s_endpgm", DOES(w.state = wave_state::ended)},
   {"s_barrier", DOES(w.state = wave_state::at_barrier)},
   {"s_branch", DOES(branch_if(w, x, true))},
   {"s_cbranch_scc0", DOES(branch_if(w, x, !w.scc))},
   {"s_cbranch_scc1", DOES(branch_if(w, x, w.scc))},
   {"s_cbranch_vccz", DOES(branch_if(w, x, w.mask_at(operand::vcc) == 0))},
   {"s_cbranch_vccnz", DOES(branch_if(w, x, w.mask_at(operand::vcc) != 0))},
   {"s_cbranch_execz", DOES(branch_if(w, x, w.exec() == 0))},
   {"s_cbranch_execnz", DOES(branch_if(w, x, w.exec() != 0))},
   {"s_getpc_b64", DOES(w.set_scalar(x.sdst, w.program_counter, 64))},
   {"s_setpc_b64",
    DOES(w.program_counter = w.scalar_pair(x.immediate & 0xff) & address_space::address_mask)},

   {"s_waitcnt", DOES(wait_for_counters(w, x.immediate))},
   {"s_waitcnt_vmcnt", DOES(w.in_flight.wait(busy_with::vector_memory, count_of(w, x)))},
   {"s_waitcnt_expcnt", DOES(w.in_flight.wait(busy_with::exporting, count_of(w, x)))},
   {"s_waitcnt_lgkmcnt", DOES(wait_for_lds_and_scalars(w, count_of(w, x)))},

   {"s_round_mode", DOES(set_mode(w, mode_rounding, x.immediate))},
   {"s_denorm_mode", DOES(set_mode(w, mode_denormals, x.immediate))},
   {"s_setreg_b32", DOES(set_hardware_register(w, x.immediate, w.scalar(x.sdst)))},
   {"s_setreg_imm32_b32", DOES(set_hardware_register(w, x.immediate, x.literal))},
   {"s_getreg_b32", DOES(w.set_scalar(x.sdst, hardware_register(w, x.immediate)))},
};

#undef DOES

/// These change only timing, or wait for what the interpreter has done at once.
constexpr std::string_view idle_instructions[] = {
   "s_nop",     "s_clause",        "s_sleep",         "s_setprio",
   "s_version", "s_inst_prefetch", "s_waitcnt_vscnt", "s_waitcnt_depctr",
};

} // namespace

executor decode_control(const encoded_instruction &encoded)
{
   if (std::ranges::count(idle_instructions, encoded.name))
      return [](wave &) {};
   const auto row = std::ranges::find(control_rows, encoded.name, &control_row::name);
   if (row == std::end(control_rows))
      return {};
   const control_operands given{encoded[{0, {0, 16}}], encoded[{0, {16, 7}}], encoded.literal()};
   return [row, given](wave &running) { row->execute(running, given); };
}

} // namespace tepui::sim::navi
