// Passes leave dead variables, functions, types and nodes where they are. Copying what the entry
// point reaches drops them all at once: the remapper makes each thing when it first meets it.

#include "compiler/passes/compact.h"

#include "compiler/ir/remap.h"

namespace tepui {
namespace {

/// Declaring these makes a fragment shader run once for each sample (Vulkan 1.3, "Sample Shading").
bool forces_sample_shading(const ir_variable &input)
{
   const ir_qualifiers &qualifiers = input.qualifiers;
   if (qualifiers.builtin == builtin_variable::sample_id ||
       qualifiers.builtin == builtin_variable::sample_position)
      return input.is_statically_used;
   for (const ir_member &member : input.type->without_arrays()->members) {
      if (member.qualifiers.is_sample)
         return true;
   }
   return qualifiers.is_sample;
}

bool is_in_stage_interface(const ir_variable &variable, shader_stage stage)
{
   switch (variable.mode) {
   case variable_mode::output: return !variable.is_implicit || variable.is_statically_used;
   case variable_mode::input:
      return stage == shader_stage::fragment && forces_sample_shading(variable);
   case variable_mode::specialization_constant: return variable.number != ir_variable::unset;
   default: return false;
   }
}

bool is_kept(const ir_variable &variable, shader_stage stage, kept_variables kept)
{
   if (kept == kept_variables::declared)
      return !variable.belongs_to_function();
   return kept == kept_variables::stage_interface && is_in_stage_interface(variable, stage);
}

} // namespace

void compact(ir_shader &shader, kept_variables kept)
{
   ir_shader copy(shader.stage);
   ir_remapper remapper(copy, ir_remapper::renew::everything);
   for (const ir_variable *variable : shader.variables) {
      if (is_kept(*variable, shader.stage, kept))
         remapper.variable(variable);
   }
   remapper.copy_entry_point(shader);
   shader = std::move(copy);
}

} // namespace tepui
