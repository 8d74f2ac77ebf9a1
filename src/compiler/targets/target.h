#pragma once

#include "compiler/passes/lowering.h"
#include "compiler/targets/listing.h"
#include "compiler/targets/pipeline_state.h"

namespace tepui {

class diagnostics;

namespace host {
class host_compiler;
}

struct code_request {
   /// An AMD processor as LLVM names it, or `tgl`.
   std::string_view target;
   const pipeline_state *state = nullptr;
   bool optimizes = false;
   bool wants_assembly = false;
   bool wants_llvm_ir = false;
   /// `instructions` takes decoding the code.
   bool wants_statistics = false;
   /// The assembly quotes the source.
   bool wants_source_lines = false;
   /// `listing`, with its locations and live registers, and `occupancy`.
   bool wants_analysis = false;
   /// For `tgl`, unless it is 0: spills until the shader takes about this many registers.
   uint32_t register_limit = 0;
};

struct code_statistics {
   uint32_t instructions = 0;
   /// Without the padding at the end.
   uint32_t code_bytes = 0;
   uint32_t wave_size = 0;
   uint32_t scalar_registers = 0;
   uint32_t vector_registers = 0;
   uint32_t spills = 0;
   uint32_t scratch_bytes = 0;
   uint32_t shared_bytes = 0;
   uint32_t waves_per_simd = 0;
   /// Intel's messages.
   uint32_t sends = 0;
};

struct generated_code {
   /// An ELF object.
   std::string object;
   /// Bare machine code, ready to upload.
   std::string code;
   std::string assembly;
   std::string llvm_ir;
   code_statistics statistics;
   std::vector<listed_instruction> listing;
   /// A sentence that says what limits it.
   std::string occupancy;
};

/// What the code-generation module offers. It holds all that needs LLVM, so it is loaded on first
/// use. Any thread may call it.
class code_generator {
public:
   /// Every name that code_request::target can be.
   virtual std::span<const std::string_view> targets() const = 0;
   virtual lowering_options lowering(std::string_view target,
                                     const pipeline_state &state) const = 0;
   /// Takes a lowered shader. What the target cannot do is an error that names it.
   virtual generated_code generate(ir_shader &shader, const code_request &request,
                                   diagnostics &log) const = 0;
   virtual const host::host_compiler &host() const = 0;

protected:
   ~code_generator() = default;
};

/// The one symbol that libtepui-codegen.so exports.
extern "C" const code_generator *tepui_code_generator();

} // namespace tepui
