#pragma once

#include "compiler/targets/amd/packets.h"
#include "sim/amd/wave.h"

namespace tepui::sim::navi {

/// The registers that packets set, by byte address. A submission starts with none of them set, as
/// another process may have run before it.
class register_file {
public:
   register_file();

   void set(uint32_t address, uint32_t value) { values[address / 4] = value; }
   /// What CLEAR_STATE does.
   void clear_context();

   /// Faults if it has not been set.
   uint32_t operator[](uint32_t address) const;
   /// For one that only some work needs: that work then gets poison.
   uint32_t unchecked(uint32_t address) const { return values[address / 4].value_or(poison); }
   float real(uint32_t address) const { return std::bit_cast<float>((*this)[address]); }
   /// Two registers that count units of 256 bytes.
   uint64_t address(uint32_t low, uint32_t high) const
   {
      return ((*this)[low] | uint64_t((*this)[high] & 0xff) << 32) << 8;
   }

private:
   std::vector<std::optional<uint32_t>> values;
};

enum class stage_kind : uint8_t { compute, vertex, pixel };

shader_stage_setup set_up_stage(stage_kind kind, const register_file &registers,
                                const memory_port &memory, bool is_wave32);

} // namespace tepui::sim::navi
