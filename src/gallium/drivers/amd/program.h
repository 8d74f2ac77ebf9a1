#pragma once

#include "compiler/targets/amd/object_reader.h"
#include "gallium/drivers/amd/command_stream.h"

namespace tepui::gallium::rdna {

/// A compute shader, or a vertex and a fragment shader, in GPU memory.
class amd_program final : public program {
public:
   /// As device::compile and device::load_program.
   amd_program(gpu &owner, program_description description, diagnostics &log);
   amd_program(gpu &owner, std::string_view bytes);

   std::vector<executable> executables() const override { return compiled.inspected; }
   std::string serialize() const override;

   std::vector<amd::shader_metadata> stages;
   /// Sets all the registers that depend on nothing else.
   command_stream binding;
   /// Null if it needs none.
   std::shared_ptr<const scratch_ring> scratch;
   /// For each vertex binding, where its last attribute ends; 0 if it has none.
   std::array<uint32_t, max_vertex_buffers> vertex_extents{};

private:
   void upload(gpu &owner);
   void link_varyings();

   compiled_stages compiled;
   std::unique_ptr<memory> code;
};

} // namespace tepui::gallium::rdna
