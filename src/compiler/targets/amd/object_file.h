#pragma once

#include "compiler/targets/amd/hardware.h"
#include "compiler/targets/amd/metadata.h"

#include <span>
#include <string>

namespace tepui::amd {

/// Code that runs at any address that is a multiple of 256.
struct linked_code {
   /// The instructions, padding for the prefetcher, then the constant tables.
   std::string bytes;
   uint32_t instruction_bytes = 0;
   uint32_t tables_offset = 0;
   std::vector<register_setting> reported_registers;
   /// The ELF header's, which name the processor.
   uint32_t elf_flags = 0;
};

/// Takes what LLVM emitted, and resolves its references to the tables.
linked_code link_code(std::string_view object, const generation &hardware);

/// The ELF object of docs/amd-abi.md.
std::string write_object(const linked_code &code, const shader_metadata &metadata,
                         const generation &hardware);

} // namespace tepui::amd
