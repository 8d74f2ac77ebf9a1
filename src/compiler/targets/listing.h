#pragma once

#include "util/source_location.h"

#include <span>
#include <string>

namespace tepui {

class source_map;

/// One instruction of any GPU, for people to read.
struct listed_instruction {
   /// Without its colon. Empty if no branch comes here.
   std::string label;
   std::string text;
   source_location location;
   /// The vector registers that hold a value which is still needed, as the instruction starts.
   uint32_t live_registers = 0;
};

/// A line for each label and instruction. Wherever the source line changes, it is quoted in a
/// comment that starts with `comment`.
std::string print_instructions(std::span<const listed_instruction> listing,
                               const source_map &sources, std::string_view comment);

} // namespace tepui
