#include "gallium/drivers/cpu/program.h"

#include "compiler/passes/passes.h"
#include "util/byte_stream.h"
#include "util/diagnostics.h"

namespace tepui::gallium::cpu {
namespace {

struct alignas(host::scratch_alignment) scratch_line {
   std::byte bytes[host::scratch_alignment];
};

} // namespace

std::byte *compiled_stage::scratch() const
{
   thread_local std::unique_ptr<scratch_line[]> lines;
   thread_local size_t count = 0;
   const size_t wanted = code.scratch_bytes / sizeof(scratch_line) + 1;
   if (count < wanted) {
      lines = std::make_unique_for_overwrite<scratch_line[]>(wanted);
      count = wanted;
   }
   return lines[0].bytes;
}

cpu_program::cpu_program(program_description description, diagnostics &log)
{
   const host::host_compiler &compiler = host::compiler();
   const std::vector<const ir_shader *> shaders(description.stages.begin(),
                                                description.stages.end());
   complete_pipeline_state(description.state, shaders);
   // The tree's passes cost far less than LLVM would spend on what they remove, so they always run.
   prepare_for_target(description.stages, compiler.lowering(description.state), true, log);
   if (log.has_errors())
      throw compile_abandoned{};

   const host::stage_request request{&description.state, shaders, description.optimizes,
                                     description.is_inspected};
   for (const ir_shader *shader : shaders)
      add(shader->stage, compiler.generate(*shader, request, log));
}

cpu_program::cpu_program(std::string_view bytes)
{
   for (byte_reader read(bytes); !read.is_at_end();) {
      shader_stage stage{};
      host::stage_code code;
      read(stage, code.scratch_bytes, code.object, code.info);
      add(stage, std::move(code));
   }
}

void cpu_program::add(shader_stage stage, host::stage_code code)
{
   compiled_stage &added = stages.emplace_back();
   added.stage = stage;
   added.aligned_info.resize(code.info.size() / sizeof(std::max_align_t) + 1);
   std::memcpy(added.aligned_info.data(), code.info.data(), code.info.size());
   added.loaded = host::compiler().load(code.object);
   added.code = std::move(code);
}

const compiled_stage *cpu_program::find(shader_stage stage) const
{
   for (const compiled_stage &one : stages) {
      if (one.stage == stage)
         return &one;
   }
   return nullptr;
}

std::vector<executable> cpu_program::executables() const
{
   std::vector<executable> all;
   for (const compiled_stage &one : stages) {
      const host::stage_code &code = one.code;
      executable &shown = all.emplace_back(executable{one.stage, host::lane_count()});
      shown.statistics = {{"Scratch size", "Bytes of memory for each thread", code.scratch_bytes}};
      if (code.assembly.empty())
         continue;
      shown.statistics.push_back({"Instructions", "Machine instructions", code.instructions});
      shown.statistics.push_back({"Code size", "Bytes of machine code", code.code_bytes});
      shown.texts = {{"LLVM IR", "What LLVM's code generator is given", code.llvm_ir},
                     {"Assembly", "The machine code, before it is linked", code.assembly}};
   }
   return all;
}

std::string cpu_program::serialize() const
{
   byte_writer write;
   for (const compiled_stage &one : stages)
      write(one.stage, one.code.scratch_bytes, one.code.object, one.code.info);
   return std::move(write.bytes);
}

} // namespace tepui::gallium::cpu
