#include "compiler/targets/cpu/generator.h"

#include "compiler/llvm/emit.h"
#include "compiler/llvm/scalar_passes.h"
#include "compiler/targets/cpu/geometry_stages.h"
#include "compiler/targets/cpu/image_access.h"
#include "compiler/targets/cpu/image_descriptors.h"
#include "compiler/targets/cpu/machine.h"
#include "compiler/targets/cpu/routine.h"

#include <cstdlib>
#include <stdexcept>

namespace tepui::host {
namespace {

/// One function on its way to object code.
class function_compile {
public:
   function_compile(const char *name, bool optimizes)
      : pipeline(host_machine(optimizes)),
        build(host_machine(optimizes).triple, pipeline.data_layout()),
        code(build, lane_count(), name)
   {
   }

   void end_function()
   {
      code.end_function();
      promote_variables(build);
   }

   stage_code emit(bool is_inspected)
   {
      static const bool dumps = std::getenv("TEPUI_CPU_DUMP");
      pipeline.share_values(build);
      split_long_blocks(build);
      stage_code result;
      if (is_inspected || dumps)
         result.llvm_ir = build.print();
      emitted_object emitted = pipeline.emit(build, needless_passes());
      if (!emitted.error.empty())
         throw std::runtime_error("cannot generate host code: " + emitted.error);
      result.object = std::move(emitted.bytes);
      if (is_inspected || dumps)
         disassemble(result);
      if (dumps)
         fmt::print(stderr, "{}\n{}\n", result.llvm_ir, result.assembly);
      return result;
   }

   code_pipeline pipeline;
   llvm_builder build;
   lane_builder code;
};

std::unique_ptr<host_stage> create_stage(const stage_setup &setup)
{
   switch (setup.shader.stage) {
   case shader_stage::vertex: return create_vertex_stage(setup);
   case shader_stage::tessellation_control: return create_control_stage(setup);
   case shader_stage::tessellation_evaluation: return create_evaluation_stage(setup);
   case shader_stage::geometry: return create_geometry_stage(setup);
   case shader_stage::fragment: return create_fragment_stage(setup);
   case shader_stage::compute: return create_compute_stage(setup);
   default:
      setup.log.fatal(setup.shader.location, "a {} shader is not supported on the CPU",
                      info(setup.shader.stage).name);
   }
}

class llvm_host_compiler final : public host_compiler {
public:
   lowering_options lowering(const pipeline_state &) const override
   {
      lowering_options options{.expanded_operations = operations_to_expand(),
                               .zeroes_shared_memory = true};
      for (size_t op = size_t(opcode::ballot_bit_extract); op <= size_t(opcode::ballot_find_msb);
           op++)
         options.expanded_operations.set(op);
      return options;
   }

   stage_code generate(const ir_shader &shader, const stage_request &request,
                       diagnostics &log) const override
   {
      const descriptor_layout layout(*request.state->descriptors, descriptor_bytes);
      function_compile function(info(shader.stage).name.data(), request.optimizes);
      const std::unique_ptr<host_stage> stage =
         create_stage({function.code, log, shader, request, layout});
      stage->build_function();
      function.end_function();
      stage->finish_barriers();

      stage_code code = function.emit(request.is_inspected);
      code.info = stage->info();
      code.scratch_bytes = stage->scratch_bytes();
      return code;
   }

   std::unique_ptr<loaded_code> load(std::string_view object) const override
   {
      return load_object(object, image_runtime());
   }
};

} // namespace

std::unique_ptr<loaded_code> make_routine(const char *name,
                                          const std::function<void(lane_builder &)> &write,
                                          std::span<const runtime_function> runtime)
{
   function_compile function(name, true);
   write(function.code);
   function.end_function();
   return load_object(function.emit(false).object, runtime);
}

const host_compiler &module_compiler()
{
   static const llvm_host_compiler compiler;
   return compiler;
}

} // namespace tepui::host
