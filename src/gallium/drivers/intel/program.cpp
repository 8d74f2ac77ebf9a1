#include "gallium/drivers/intel/program.h"

#include "compiler/api/code_module.h"
#include "compiler/ir/visit.h"
#include "gallium/drivers/intel/zones.h"
#include "util/byte_stream.h"

namespace tepui::gallium::xe {

namespace {

constexpr shown_statistic statistics[] = {
   {"SIMD width", "Invocations in each thread", &code_statistics::wave_size},
   {"Registers", "General registers", &code_statistics::vector_registers},
   {"Sends", "Messages to the sampler, memory and other units", &code_statistics::sends},
   {"Spills", "Registers that are kept elsewhere for a time", &code_statistics::spills},
   {"Scratch size", "Bytes of private memory", &code_statistics::scratch_bytes},
   {"SLM size", "Bytes of shared memory for each workgroup", &code_statistics::shared_bytes},
   {"Threads per EU", "Threads that can be resident at once", &code_statistics::waves_per_simd},
};

bool can_see_its_subgroup(const ir_shader &shader)
{
   bool is_seen = std::ranges::any_of(shader.variables, [](const ir_variable *variable) {
      const builtin_variable builtin = variable->qualifiers.builtin;
      return builtin >= builtin_variable::subgroup_size &&
             builtin <= builtin_variable::subgroup_lt_mask;
   });
   for (const ir_function *function : shader.functions) {
      walk_expressions(function->body, [&](const ir_expression *node) {
         is_seen |= node->op >= opcode::subgroup_elect && node->op <= opcode::quad_swap;
      });
   }
   return is_seen;
}

} // namespace

intel_program::intel_program(gpu &owner, program_description description, diagnostics &log)
{
   pipeline_state &state = description.state;
   complete_pipeline_state(state, description.stages);
   // Otherwise the compiler is free to choose the width that does not spill.
   if (!state.wave_size && can_see_its_subgroup(*description.stages[0]))
      state.wave_size = default_simd_width;
   compiled = compile_stages(description, {intel::target_name, statistics, register_limit()}, log);
   is_robust = state.has_robust_buffer_access;
   bindings = std::move(*state.descriptors);
   upload(owner);
}

intel_program::intel_program(gpu &owner, std::string_view bytes)
{
   byte_reader stored(bytes);
   stored(is_robust, bindings, compiled.objects);
   upload(owner);
}

std::string intel_program::serialize() const
{
   byte_writer stored;
   stored(is_robust, bindings, compiled.objects);
   return std::move(stored.bytes);
}

void intel_program::upload(gpu &owner)
{
   intel::shader_object object = intel::read_object(compiled.objects[0]);
   shader = std::move(object.metadata);
   if (shader.stage != intel::hardware_stage::compute)
      return;
   layout = descriptor_layout(bindings, intel::descriptor_bytes);
   code = owner.allocate(object.code.size(), zones::code);
   std::memcpy(code->data, object.code.data(), object.code.size());
   if (shader.scratch_bytes)
      scratch = owner.scratch_for(shader.scratch_bytes);
}

} // namespace tepui::gallium::xe
