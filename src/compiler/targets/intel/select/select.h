#pragma once

#include "compiler/targets/intel/kernel/kernel.h"
#include "compiler/targets/intel/kernel/message_form.h"
#include "compiler/targets/intel/select/primitives.h"

namespace tepui::intel {

/// Rewrites vectors, halves and integers of 8, 16 and 64 bits in terms of 32-bit values. Division
/// of 64 bits, and conversions between that and floats, are left to the stages.
void legalize_types(llvm_builder &build);

/// Removes unreachable blocks, and gives each loop's last block a way out right after it. That has
/// no phis, whose copies would run on every trip.
void shape_blocks(llvm_builder &build);

/// Moves a few reads of uniform buffers at constant offsets out of each loop.
void hoist_constant_reads(llvm_builder &build);

/// Takes a function that those have seen, with its blocks in tree order.
kernel select_instructions(llvm_builder &build, std::span<const message_form> messages,
                           uint8_t simd_width);

} // namespace tepui::intel
