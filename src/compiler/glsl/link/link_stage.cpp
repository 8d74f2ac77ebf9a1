#include "compiler/analysis/call_graph.h"
#include "compiler/glsl/builtins/resource_limits.h"
#include "compiler/glsl/link/steps.h"
#include "compiler/ir/builder.h"
#include "compiler/ir/visit.h"

#include <algorithm>

namespace tepui::glsl {
namespace {

void check_calls(ir_shader &shader, diagnostics &log)
{
   const call_graph graph(shader);
   for (const call_graph::call &call : graph.recursive_calls())
      log.error(call.location, "'{}' is called recursively, which GLSL forbids", call.callee->name);
   for (const ir_function *caller : graph.reachable()) {
      for (const call_graph::call &call : graph.calls_in(*caller)) {
         if (!std::exchange(call.callee->is_defined, true))
            log.error(call.location, "'{}' is declared, but never defined", call.callee->name);
      }
   }
   // The remaining prototypes can never run, and become empty functions.
   for (ir_function *function : shader.functions)
      function->is_defined = true;
}

/// Requires the layout declarations that have no default, and gives the others theirs.
void complete_modes(ir_shader &shader, const language &dialect, diagnostics &log)
{
   ir_modes &modes = shader.modes;
   const auto require = [&](bool is_declared, std::string_view what, std::string_view example) {
      if (!is_declared) {
         log.error(shader.location, "a {} shader must declare {}, as in '{}'",
                   stage_name(shader.stage), what, example);
      }
   };
   const bool has_input = modes.input_primitive != primitive_kind::none;
   const bool has_output = modes.output_primitive != primitive_kind::none;
   switch (shader.stage) {
   case shader_stage::tessellation_control:
      require(modes.output_vertices >= 0, "its output vertices", "layout(vertices = 3) out;");
      break;
   case shader_stage::tessellation_evaluation:
      require(has_input, "its domain", "layout(triangles) in;");
      if (modes.spacing == tessellation_spacing::none)
         modes.spacing = tessellation_spacing::equal;
      if (modes.order == vertex_order::none)
         modes.order = vertex_order::ccw;
      break;
   case shader_stage::geometry:
      require(has_input, "its input primitive", "layout(triangles) in;");
      require(has_output, "its output primitive", "layout(triangle_strip) out;");
      require(modes.output_vertices >= 0, "its most vertices", "layout(max_vertices = 3) out;");
      modes.invocations = std::max(modes.invocations, 1U);
      break;
   case shader_stage::mesh:
      require(has_output, "its output primitive", "layout(triangles) out;");
      require(modes.output_vertices >= 0, "its most vertices", "layout(max_vertices = 3) out;");
      require(modes.output_primitives >= 0, "its most primitives",
              "layout(max_primitives = 1) out;");
      [[fallthrough]];
   case shader_stage::task:
   case shader_stage::compute:
      require(modes.workgroup_size[0] != 0 || modes.has_variable_workgroup_size ||
                 dialect.targets_spirv(),
              "its workgroup size", "layout(local_size_x = 64) in;");
      for (uint32_t &size : modes.workgroup_size)
         size = std::max(size, 1U);
      break;
   default: break;
   }
}

void check_streams(const ir_shader &shader, diagnostics &log)
{
   if (shader.stage != shader_stage::geometry ||
       shader.modes.output_primitive == primitive_kind::points)
      return;
   for (const ir_function *function : shader.functions) {
      walk_statements(function->body, [&](const ir_statement &statement) {
         const auto *effect = statement.as<ir_effect>();
         const opcode op = effect ? effect->operation->op : opcode::undefined;
         if ((op == opcode::emit_vertex || op == opcode::end_primitive) &&
             effect->operation->payload.number != 0)
            log.error(statement.location, "a stream other than 0 needs 'points' as its output");
      });
   }
}

/// The outputs that exclude each other.
void check_outputs(const ir_shader &shader, diagnostics &log)
{
   const ir_variable *clip_vertex = nullptr;
   const ir_variable *distances = nullptr;
   const ir_variable *colors = nullptr;
   uint32_t distance_count = 0;
   const auto exclude = [&](const ir_variable *first, const ir_variable *second) {
      if (first && second)
         log.error(shader.location, "a shader cannot write both '{}' and '{}'", first->name,
                   second->name);
   };
   const auto color_family = [](const ir_variable &output) {
      switch (output.qualifiers.builtin) {
      case builtin_variable::secondary_frag_color: return builtin_variable::frag_color;
      case builtin_variable::secondary_frag_data: return builtin_variable::frag_data;
      default: return output.qualifiers.builtin;
      }
   };

   for (const ir_variable *output : shader.variables) {
      if (output->mode != variable_mode::output || !output->is_statically_written)
         continue;
      switch (color_family(*output)) {
      case builtin_variable::clip_vertex: clip_vertex = output; break;
      case builtin_variable::clip_distance:
      case builtin_variable::cull_distance:
         distances = output;
         distance_count += output->type->length;
         break;
      case builtin_variable::none:
      case builtin_variable::frag_color:
      case builtin_variable::frag_data:
         if (colors && shader.stage == shader_stage::fragment &&
             color_family(*colors) != color_family(*output))
            exclude(colors, output);
         colors = output;
         break;
      default: break;
      }
   }
   exclude(clip_vertex, distances);
   if (distance_count > resource_limits::max_combined_clip_and_cull_distances) {
      log.error(shader.location, "the clip and cull distances number {}, and the limit is {}",
                distance_count, resource_limits::max_combined_clip_and_cull_distances);
   }
}

} // namespace

linked_stage link_stage(std::vector<unit> units, diagnostics &log)
{
   unit &whole = units.front();
   ir_shader &shader = whole.shader;
   const uint32_t errors_before = log.error_count();
   const auto is_sound = [&] { return log.error_count() == errors_before; };

   std::vector<ir_function *> initializers;
   if (units.size() > 1)
      initializers = merge_units(units, log);
   else if (whole.global_initializer)
      initializers.push_back(whole.global_initializer);

   if (is_sound() && (!shader.entry || !shader.entry->is_defined))
      log.error(shader.location, "the {} shader has no function 'main'", stage_name(shader.stage));
   if (is_sound())
      link_subroutines(whole, log);
   if (is_sound()) {
      ir_list &body = shader.entry->body;
      ir_builder builder(shader, {&body, body.first()});
      builder.location = shader.entry->declared_at;
      for (ir_function *initializer : initializers)
         builder.call(initializer, {});
      check_calls(shader, log);
      complete_modes(shader, whole.dialect, log);
   }
   if (is_sound()) {
      size_arrays(shader, log);
      if (!whole.dialect.targets_spirv())
         check_streams(shader, log);
      check_outputs(shader, log);
   }
   return {std::move(shader), whole.dialect, std::move(whole.subroutine_functions),
           std::move(whole.subroutine_uniforms), whole.redeclared_blocks};
}

} // namespace tepui::glsl
