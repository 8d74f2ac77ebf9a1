#pragma once

#include "compiler/llvm/code_pipeline.h"
#include "compiler/targets/cpu/host_compiler.h"

namespace tepui::host {

void register_with_llvm();

/// The instruction set depends only on lane_count() and, for 4 lanes, on whether there is SSE4.2.
machine_description host_machine(bool optimizes);

/// The passes of LLVM's code generator to leave out.
pass_names needless_passes();

/// Links an object of one function into this process.
std::unique_ptr<loaded_code> load_object(std::string_view object,
                                         std::span<const runtime_function> runtime);

/// Fills in the assembly and the sizes of the code, from its object.
void disassemble(stage_code &code);

} // namespace tepui::host
