#pragma once

#include "compiler/machine/program.h"

#include <string>

// The passes, in the order in which they are to run.

namespace tepui::mir {

void remove_unused(program &code);

/// Computes values right where a copy would put them, as into the payload of a message.
void coalesce_copies(program &code);

/// Orders each block to hide latency, as far as that leaves registers to spare.
void schedule(program &code);

/// Replaces phis by copies, most of which it then avoids.
void leave_ssa(program &code);

/// Merges the registers at the ends of the remaining copies, where no lane needs both.
void coalesce_webs(program &code);

/// Gives each register a location. Returns false if they do not fit, even with spilling if that is
/// allowed.
bool allocate_registers(program &code, bool may_spill);

/// Moves the registers to the spill area, and through short-lived ones at each use.
void spill_registers(program &code, std::span<const register_id> spilled);

/// Says what is wrong, if some lane could read a location that does not hold its value. It shares
/// no reasoning with the allocator.
std::string check_allocation(const program &code);

} // namespace tepui::mir
