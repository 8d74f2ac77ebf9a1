#include "gallium/drivers/common/code.h"

#include "compiler/api/code_module.h"
#include "compiler/passes/passes.h"

namespace tepui::gallium {

namespace {

executable inspect(shader_stage stage, generated_code &code, const code_target &target)
{
   const code_statistics &counts = code.statistics;
   executable shown{
      stage,
      counts.wave_size,
      {{"Instructions", "Machine instructions", counts.instructions},
       {"Code size", "Bytes of instructions", counts.code_bytes}},
      {{"LLVM IR", "What the code generator was given", std::move(code.llvm_ir)},
       {"Assembly", "The machine code, with the state that it needs", std::move(code.assembly)}},
   };
   for (const shown_statistic &figure : target.statistics)
      shown.statistics.push_back({figure.name, figure.description, counts.*figure.value});
   return shown;
}

} // namespace

compiled_stages compile_stages(const program_description &description, const code_target &target,
                               diagnostics &log)
{
   const code_generator &generator = code_generator_for(target.processor);
   prepare_for_target(description.stages, generator.lowering(target.processor, description.state),
                      description.optimizes, log);
   code_request request{.target = target.processor,
                        .state = &description.state,
                        .optimizes = description.optimizes,
                        .wants_assembly = description.is_inspected,
                        .wants_llvm_ir = description.is_inspected,
                        .wants_statistics = description.is_inspected};
   request.register_limit = target.register_limit;
   compiled_stages compiled;
   for (ir_shader *shader : description.stages) {
      generated_code generated = generator.generate(*shader, request, log);
      compiled.objects.push_back(std::move(generated.object));
      if (description.is_inspected)
         compiled.inspected.push_back(inspect(shader->stage, generated, target));
   }
   return compiled;
}

} // namespace tepui::gallium
