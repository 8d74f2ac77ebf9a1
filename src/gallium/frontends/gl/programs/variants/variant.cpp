#include "compiler/glsl/link/declarations.h"
#include "compiler/glsl/link/opengl_abi.h"
#include "compiler/ir/remap.h"
#include "compiler/ir/validate.h"
#include "gallium/frontends/gl/programs/variants/passes.h"

#include <algorithm>

namespace tepui::gl {
namespace {

void add_state_entries(const ir_type *type, const ir_state_slot *&slot, variant_shaders &variant)
{
   if (type->is_scalar_or_vector()) {
      variant.state.push_back({*slot++, type->rows});
      variant.state_bytes += 4 * type->rows;
      return;
   }
   for (uint32_t i = 0; i < type->part_count(); i++)
      add_state_entries(type->part(i), slot, variant);
}

void gather_state(ir_shader &shader, variant_shaders &variant)
{
   const std::vector<bool> is_live = glsl::find_live_variables(shader);
   std::vector<ir_variable *> uniforms;
   for (ir_variable *variable : shader.variables) {
      const ir_state_slot *slot = variable->state_slots().data();
      if (!slot || !is_live[variable->id])
         continue;
      variable->number = int32_t(variant.state_bytes);
      add_state_entries(variable->type, slot, variant);
      uniforms.push_back(variable);
   }
   if (!uniforms.empty())
      glsl::gather_uniforms(shader, uniforms, block_packing::scalar, variant.state_bytes)->binding =
         state_block_binding;
}

void convert_graphics_stages(std::vector<ir_shader> &stages, const shader_switches &switches)
{
   const bool has_fragments = stages.back().stage == shader_stage::fragment;
   ir_shader &last_of_vertices = stages[stages.size() - 1 - has_fragments];
   convert_vertex_inputs(stages.front(), switches);
   finish_vertices(last_of_vertices, switches);
   if (has_fragments) {
      convert_fragment_inputs(stages.back(), last_of_vertices, switches);
      convert_fragment_outputs(stages.back(), switches);
      if (switches.advanced_equation)
         blend_in_shader(stages.back(), switches.advanced_equation - 1);
   }
   for (size_t i = 0; i + has_fragments < stages.size(); i++)
      place_varyings(stages[i], i + 1 < stages.size() ? &stages[i + 1] : nullptr);
   // It keeps the locations that the vertex and evaluation stages have agreed on.
   if (switches.patch_vertices)
      stages.insert(stages.begin() + 1, make_control_stage(stages[1], switches.patch_vertices));
}

} // namespace

variant_shaders make_variant(const stage_array &stages, const shader_switches &switches)
{
   variant_shaders variant;
   for (const executable_stage *stage : stages) {
      if (stage)
         variant.stages.push_back(clone(stage->shader));
   }
   if (!stages[compute_stage])
      convert_graphics_stages(variant.stages, switches);

   for (ir_shader &shader : variant.stages) {
      gather_state(shader, variant);
      for (ir_variable *variable : shader.variables) {
         if (variable->binding != glsl::unset) {
            variable->set = uint8_t(descriptor_set_of(index_of(shader.stage)));
            variable->has_explicit_set = true;
         }
      }
      assert_valid(shader, "make_variant");
   }
   return variant;
}

} // namespace tepui::gl
