#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace tepui {

/// A module of the writer's, in the syntax that spirv-as reads. Ids are named after their OpName,
/// or for types and constants after what they are.
std::string disassemble_spirv(std::span<const uint32_t> module);

} // namespace tepui
