#pragma once

#include "compiler/targets/amd/object_file.h"
#include "compiler/targets/listing.h"

#include <map>

namespace tepui::amd {

struct decoded_instruction {
   uint32_t offset;
   /// Empty if LLVM cannot decode the word at the offset.
   std::string text;
};

std::vector<decoded_instruction> decode(const linked_code &code, const processor &chip,
                                        uint32_t wave_size);

/// Gives branches their labels, and instructions their locations, which are by offset.
std::vector<listed_instruction> make_listing(const linked_code &code,
                                             std::span<const decoded_instruction> instructions,
                                             const std::map<uint64_t, source_location> &locations);

/// Assembly that llvm-mc takes, under comments that give the metadata.
std::string print_listing(const linked_code &code, std::span<const listed_instruction> listing,
                          const processor &chip, const shader_metadata &metadata,
                          const source_map &sources);

} // namespace tepui::amd
