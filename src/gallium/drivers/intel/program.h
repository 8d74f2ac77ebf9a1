#pragma once

#include "compiler/targets/intel/metadata.h"
#include "gallium/drivers/intel/gpu.h"

namespace tepui::gallium::xe {

/// What applications are told that a subgroup has.
constexpr uint32_t default_simd_width = 16;

/// A compute shader in GPU memory. Graphics stages are compiled, and can only be inspected.
class intel_program final : public program {
public:
   /// As device::compile and device::load_program.
   intel_program(gpu &owner, program_description description, diagnostics &log);
   intel_program(gpu &owner, std::string_view bytes);

   std::vector<executable> executables() const override { return compiled.inspected; }
   std::string serialize() const override;

   intel::shader_metadata shader;
   bool is_robust = false;
   descriptor_layout layout{{}, intel::descriptor_bytes};
   std::unique_ptr<memory> code;
   /// Null if it needs none.
   std::shared_ptr<const memory> scratch;

private:
   void upload(gpu &owner);

   compiled_stages compiled;
   std::vector<descriptor_binding> bindings;
};

} // namespace tepui::gallium::xe
