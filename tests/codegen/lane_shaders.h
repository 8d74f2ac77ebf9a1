#pragma once

#include <cstdint>
#include <string>

namespace tepui::test {

// Random compute shaders for what only many invocations show. They read `inputs` at binding 0 and
// write `results` at binding 1, whose address is also the push constants.

constexpr uint32_t lane_shader_words = 1 << 14;
constexpr uint32_t lane_shader_workgroups = 2;

/// Branches, loops, switches and returns that some lanes take, with subgroup operations that show
/// which lanes run together, arrays, and barriers.
std::string random_flow_shader(uint32_t seed);

/// Loads and stores of several types, at places that are consecutive, strided, shared or scattered.
std::string random_access_shader(uint32_t seed);

} // namespace tepui::test
