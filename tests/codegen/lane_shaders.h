#pragma once

#include "compiler/ir/interpreter.h"

#include <string>

namespace tepui::test {

// Random compute shaders for what only many invocations show. They read `inputs` at binding 0 and
// write `results` at binding 1, whose address is also the push constants.

constexpr uint32_t lane_shader_words = 1 << 14;
constexpr uint32_t lane_shader_workgroups = 2;

/// Both start with the same random words each time.
struct lane_buffers {
   lane_buffers();
   interpreter_resources resources(uint32_t subgroup_size = 8);

   std::vector<uint32_t> inputs;
   std::vector<uint32_t> results;
   /// Offsets from it carry into the upper word.
   uint64_t address = 0x1'ffff'f000;
};

/// Branches, loops, switches and returns that some lanes take, with subgroup operations that show
/// which lanes run together, arrays, and barriers.
std::string random_flow_shader(uint32_t seed);

/// Loads and stores of several types, at places that are consecutive, strided, shared or scattered.
std::string random_access_shader(uint32_t seed);

} // namespace tepui::test
