#pragma once

#include "compiler/targets/amd/object_file.h"

namespace tepui::amd {

struct decoded_instruction {
   uint32_t offset;
   /// Empty if LLVM cannot decode the word at the offset.
   std::string text;
};

std::vector<decoded_instruction> decode(const linked_code &code, const processor &chip,
                                        uint32_t wave_size);

/// Assembly that llvm-mc takes, under comments that give the metadata.
std::string print_listing(const linked_code &code,
                          std::span<const decoded_instruction> instructions, const processor &chip,
                          const shader_metadata &metadata);

} // namespace tepui::amd
