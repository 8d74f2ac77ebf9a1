#include "compiler/glsl/semantics/checker.h"

#include "compiler/ir/visit.h"

namespace tepui::glsl {
namespace {

void check_stage(context &state)
{
   // A ray-tracing stage that uses nothing of its extension need not name it.
   static constexpr gate ray_stages{460, never, {extension::EXT_ray_tracing}};
   const gate *needed = state.dialect.is_vulkan() ? &ray_stages : &features::ray_tracing;
   switch (state.stage()) {
   case shader_stage::vertex:
   case shader_stage::fragment: return;
   case shader_stage::tessellation_control:
   case shader_stage::tessellation_evaluation: needed = &features::tessellation; break;
   case shader_stage::geometry: needed = &features::geometry; break;
   case shader_stage::compute: needed = &features::compute; break;
   case shader_stage::task:
   case shader_stage::mesh: needed = &features::mesh; break;
   default: break;
   }
   if (!state.dialect.allows(*needed))
      state.dialect.require(*needed, state.shader.location,
                            fmt::format("a {} shader", info(state.stage()).name));
}

/// `#pragma STDGL invariant(all)`
void make_outputs_invariant(context &state)
{
   if (state.stage() == shader_stage::fragment && state.dialect.at_least(never, 300))
      return state.log.error(state.shader.location,
                             "a fragment shader cannot use '#pragma STDGL invariant(all)'");
   for (ir_variable *variable : state.shader.variables) {
      if (variable->mode == variable_mode::output && state.stage() != shader_stage::fragment)
         variable->qualifiers.is_invariant = true;
   }
}

/// With several outputs, GLSL ES leaves no location to the linker (GLSL ES 3.20, 4.4.2).
void check_es_output_locations(context &state)
{
   const ir_variable *unplaced = nullptr;
   unsigned count = 0;
   for (const ir_variable *variable : state.shader.variables) {
      if (variable->mode != variable_mode::output ||
          variable->qualifiers.builtin != builtin_variable::none)
         continue;
      count++;
      if (variable->qualifiers.location == ir_qualifiers::unset)
         unplaced = variable;
   }
   if (count > 1 && unplaced && !state.dialect.has(extension::EXT_blend_func_extended))
      state.log.error(unplaced->declared_at,
                      "'{}' needs a 'location', since there are several outputs", unplaced->name);
}

void check_references_defined(context &state)
{
   for (const symbol *entry : state.symbols.all_visible()) {
      if (entry && entry->kind == symbol_kind::type && entry->type->is_reference() &&
          !entry->type->element)
         state.log.error(entry->declared_at, "the block '{}' is never defined", entry->name->text);
   }
}

void list_constants(context &state)
{
   for (const symbol *entry : state.symbols.all_visible()) {
      if (entry && entry->kind == symbol_kind::constant && !entry->is_builtin())
         state.output.constants.push_back(
            {std::string(entry->name->text), entry->constant, entry->declared_at});
   }
}

} // namespace

void checker::finish(const pragma_state &pragmas)
{
   check_stage(state);
   names.check_builtin_uses();
   variables.size_local_arrays();
   if (pragmas.invariant_all)
      make_outputs_invariant(state);
   if (state.dialect.es && state.stage() == shader_stage::fragment &&
       !state.dialect.targets_spirv())
      check_es_output_locations(state);
   if (state.log.has_errors())
      return;
   if (state.dialect.has(extension::EXT_buffer_reference))
      check_references_defined(state);
   if (!state.dialect.es && !state.dialect.targets_spirv())
      list_constants(state);

   if (!state.global_statements.is_empty()) {
      ir_function *initializer = state.shader.create_function("initialize_globals", &void_type);
      initializer->body = state.global_statements;
      initializer->declared_at = initializer->body.first()->location;
      initializer->is_defined = true;
      state.output.global_initializer = initializer;
   }
   if (state.has_stale_types)
      retype_paths(state.shader);
}

} // namespace tepui::glsl
