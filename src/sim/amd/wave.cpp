#include "sim/amd/wave.h"

#include "compiler/ir/scalar.h"
#include "compiler/targets/amd/hardware.h"

#include <algorithm>
#include <cstdlib>

namespace tepui::sim::navi {
namespace {

/// A wave that spins on another's write must let that one run.
constexpr uint32_t instructions_per_turn = 1024;

uint64_t instruction_limit()
{
   static const char *const given = std::getenv("TEPUI_SIM_INSTRUCTION_LIMIT");
   return given ? std::strtoull(given, nullptr, 10) : 20'000'000;
}

uint64_t float_constant(uint32_t code, unsigned bits)
{
   // The double is one unit below the nearest to 1 / 2 pi.
   constexpr double inverse_turn = std::bit_cast<double>(0x3fc45f306dc9c882);
   constexpr double values[] = {0.5, -0.5, 1, -1, 2, -2, 4, -4, inverse_turn};
   const double value = values[code - operand::first_float];
   return bits == 64   ? std::bit_cast<uint64_t>(value)
          : bits == 32 ? std::bit_cast<uint32_t>(float(value))
                       : from_double(value, base_type::float16);
}

} // namespace

wave::wave(shader_stage_setup &stage, lane_mask lanes)
   : stage(stage), memory(stage.memory), size(stage.wave_size), program_counter(stage.code.start),
     mode(pgm_rsrc1::float_mode.of(stage.rsrc1)),
     own_vectors((pgm_rsrc1::vgprs.of(stage.rsrc1) + 1) * (256 / size)),
     next_system_scalar(stage.user_data.size())
{
   lane_words poisoned;
   poisoned.fill(poison);
   vectors.assign(std::min(own_vectors + stage.shared_vector_registers, 256U), poisoned);
   scalars.fill(poison);
   std::ranges::copy(stage.user_data, scalars.begin());
   set_scalar(operand::exec, lanes, 64);
}

void wave::add_scratch_offset()
{
   if (!stage.has_scratch)
      return;
   const uint32_t slots = tmpring_size::waves.of(stage.tmpring_size);
   if (slots == 0 || scratch_bytes_per_lane() == 0)
      fail("the {} shader has scratch, but TMPRING_SIZE gives it none", stage.name);
   // Starting at the far end shows up a ring that is too small.
   const uint32_t slot = slots - 1 - stage.waves_started++ % slots;
   add_system_scalar(slot * scratch_bytes_per_lane() * size);
}

uint32_t wave::scratch_bytes_per_lane() const
{
   const uint32_t units = stage.has_scratch ? tmpring_size::wavesize.of(stage.tmpring_size) : 0;
   return units * rdna2.scratch_unit_bytes / size;
}

void wave::preload(uint32_t index, uint32_t lane, uint32_t value)
{
   if (index < vectors.size())
      vectors[index][lane] = value;
}

void wave::run()
{
   const uint64_t limit = instruction_limit();
   for (uint32_t i = 0; i < instructions_per_turn && state == wave_state::running; i++) {
      const uint64_t address = program_counter;
      const instruction *current = nullptr;
      try {
         current = &stage.code.at(address);
         if (++executed > limit)
            fail("the shader runs away: a wave has run {} instructions", limit);
         program_counter += 4 * current->words.size();
         current->execute(*this);
      } catch (const fault &error) {
         fail("{}, {}at offset {:#x} of the {} shader at {:#x}", error.what(),
              current ? "in '" + current->text + "' " : "", address - stage.code.start, stage.name,
              stage.code.start);
      }
   }
}

void wave::run_to_end()
{
   while (state != wave_state::ended) {
      state = wave_state::running;
      run();
   }
}

void wave::check_scalar(uint32_t index) const
{
   if (index >= scalars.size() || (index >= operand::first_trap_register && index < operand::m0))
      fail("scalar operand {} is not a register that a shader has", index);
   if (in_flight.loading_scalars[index])
      fail("s{} is used before s_waitcnt lgkmcnt(0) has waited for its load", index);
}

uint32_t wave::scalar(uint32_t index) const
{
   check_scalar(index);
   return index == operand::null ? 0 : scalars[index];
}

uint64_t wave::scalar_pair(uint32_t index) const
{
   if (index == operand::null)
      return 0;
   if (index % 2 != 0)
      fail("a pair of registers starts at s{}, which is odd", index);
   return scalar(index) | uint64_t(scalar(index + 1)) << 32;
}

uint64_t wave::scalar_operand(uint32_t code, unsigned bits, uint32_t literal) const
{
   using namespace operand;
   const uint64_t kept = low_bits(std::max(bits, 32U));
   if (code < zero)
      return bits == 64 ? scalar_pair(code) : scalar(code);
   if (code <= last_negative)
      return (code <= last_positive ? code - zero : uint64_t(last_positive) - code) & kept;
   if (code >= first_float && code <= last_float)
      return float_constant(code, bits);
   switch (code) {
   case vccz: return mask_at(vcc) == 0;
   case execz: return exec() == 0;
   case operand::scc: return scc;
   case operand::literal: return literal;
   default: fail("operand {} is not simulated", code);
   }
}

void wave::set_scalar(uint32_t index, uint64_t value, unsigned bits)
{
   if (index == operand::null)
      return;
   if (bits == 64 && index % 2 != 0)
      fail("a pair of registers starts at s{}, which is odd", index);
   for (unsigned word = 0; word < bits / 32; word++) {
      check_scalar(index + word);
      scalars[index + word] = uint32_t(value >> 32 * word);
   }
}

void wave::check_vector(uint32_t index, lane_mask lanes, std::optional<busy_with> loader) const
{
   if (index >= vectors.size())
      fail("v{} is beyond the {} VGPRs that the shader declares", index, vectors.size());
   for (const busy_with kind : {busy_with::vector_memory, busy_with::shared_memory}) {
      if (in_flight.lanes(kind, index) & lanes && kind != loader)
         fail("v{} is used before s_waitcnt {} has waited for its load", index,
              kind == busy_with::vector_memory ? "vmcnt" : "lgkmcnt");
   }
}

const lane_words &wave::vector(uint32_t index, lane_mask lanes) const
{
   check_vector(index, lanes, std::nullopt);
   return vectors[index];
}

void wave::set_vector(uint32_t index, const lane_words &values, lane_mask lanes, uint32_t written,
                      std::optional<busy_with> loader)
{
   check_vector(index, lanes, loader);
   if (in_flight.lanes(busy_with::exporting, index) & lanes)
      fail("v{} is written before s_waitcnt expcnt has waited for its export", index);
   lane_words &target = vectors[index];
   if (lanes == low_bits(size) && written == ~0U && index < own_vectors) {
      target = values;
      return;
   }
   for_each_lane(lanes, [&](uint32_t lane) {
      target[lane] = (target[lane] & ~written) | (values[lane] & written);
      if (index >= own_vectors)
         target[lane ^ 32] = target[lane];
   });
}

void wave::deliver(busy_with kind, uint32_t first, std::span<const lane_words> values,
                   uint32_t written)
{
   for (uint32_t i = 0; i < values.size(); i++)
      set_vector(first + i, values[i], exec(), written, kind);
   in_flight.begin(kind, first, values.size(), exec());
}

bool wave::keeps_denormals(unsigned bits, bool of_results) const
{
   return mode >> ((bits == 32 ? 4 : 6) + of_results) & 1;
}

} // namespace tepui::sim::navi
