#pragma once

#include "compiler/targets/intel/kernel/kernel.h"
#include "compiler/targets/intel/metadata.h"
#include "compiler/targets/listing.h"

namespace tepui::intel {

std::vector<listed_instruction> make_listing(const placed_block &code);

/// In the syntax of Intel's assembler, with the metadata and the tables as comments.
std::string print_listing(std::span<const listed_instruction> listing, const shader_object &shader,
                          const source_map &sources);

} // namespace tepui::intel
