#pragma once

#include "sim/amd/hazards.h"
#include "sim/amd/instruction.h"

#include <vector>

namespace tepui::sim::navi {

struct instruction {
   std::vector<uint32_t> words;
   std::string text;
   executor execute;
};

/// The code of one stage of one draw or dispatch. An instruction is decoded when it is first
/// reached, and is kept for later work as long as the memory there stays the same.
class shader_code {
public:
   shader_code(const memory_port &memory, uint64_t start, uint32_t wave_size)
      : start(start), memory(memory), wave_size(wave_size)
   {
   }

   const instruction &at(uint64_t address)
   {
      const uint64_t index = (address - start) / 4;
      return index < reached.size() && reached[index] ? *reached[index] : fetch(address);
   }

   const uint64_t start;

private:
   const instruction &fetch(uint64_t address);

   memory_port memory;
   uint32_t wave_size;
   std::vector<const instruction *> reached;
};

} // namespace tepui::sim::navi
