#pragma once

#include "compiler/targets/listing.h"

namespace tepui::amd {

/// Fills in `live_registers`, by backward data-flow over the assembly. It is the count that one
/// lane sees: a write under a partial EXEC mask ends a value there, though another lane may keep
/// its own.
void count_live_registers(std::span<listed_instruction> listing);

} // namespace tepui::amd
