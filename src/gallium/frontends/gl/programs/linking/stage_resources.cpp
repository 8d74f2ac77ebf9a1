// Gives a stage's resources the forms that Vulkan has:
//
//    uniform sampler2D maps[2][3]                uniform sampler2D maps[6] [binding 2]
//    uniform vec4 tint                     =>    uniform_buffer default_block "" [binding 0]
//    sample(maps[i][j], at) * tint               sample(maps[min(3 * i + j, 5)], at) * "".tint

#include "compiler/glsl/link/opengl_abi.h"
#include "gallium/frontends/gl/programs/linking/steps.h"
#include "gallium/frontends/gl/programs/shader_editing.h"

#include <map>

namespace tepui::gl {
namespace {

std::optional<stage_binding::kind> binding_kind(const ir_variable &variable)
{
   using enum stage_binding::kind;
   const base_type base = variable.type->without_arrays()->base;
   if (variable.mode == variable_mode::uniform_buffer)
      return uniform_block;
   if (variable.mode == variable_mode::storage_buffer)
      return storage_block;
   if (variable.mode == variable_mode::uniform && base == base_type::image)
      return image;
   if (variable.mode == variable_mode::uniform && base == base_type::sampled_texture)
      return texture;
   return std::nullopt;
}

class resource_binder {
public:
   explicit resource_binder(stage_in_link &stage)
      : stage(stage), shader(stage.shader), builder(shader)
   {
   }

   std::vector<stage_binding> run(const executable &linked)
   {
      for (size_t id = 0; id < stage.is_live.size(); id++) {
         ir_variable &variable = *shader.variables[id];
         if (const std::optional<stage_binding::kind> kind = binding_kind(variable);
             kind && stage.is_live[id])
            bind(variable, *kind, stage.first_slot[id]);
      }
      for (const glsl::subroutine_uniform &uniform : stage.linked.subroutine_uniforms)
         make_state(*uniform.variable);
      gather_default_block(linked);
      if (ir_variable *counters = glsl::move_counters_to_buffers(shader))
         bind(*counters, stage_binding::kind::counter_buffer, 0);

      walk_with_cursor(builder, shader.entry->body, [&](ir_statement &statement) {
         for_each_tree(statement, [&](ir_expression *&tree) {
            walk_tree(tree, [&](ir_expression *&node) { rewrite(node); });
         });
         if (auto *effect = statement.as<ir_effect>();
             effect && is_legacy_shadow(*effect->operation))
            apply_depth_mode(*effect);
      });
      for (const auto &[id, type] : new_types)
         shader.variables[id]->type = type;
      retype_paths(shader);
      return std::move(bindings);
   }

private:
   void bind(ir_variable &variable, stage_binding::kind kind, uint32_t first)
   {
      const ir_type *element = variable.type->without_arrays();
      const uint32_t count = variable.type->flattened_length();
      const bool is_written = kind != stage_binding::kind::texture &&
                              kind != stage_binding::kind::uniform_block &&
                              !(variable.qualifiers.access & access_readonly);
      variable.binding = int32_t(first_resource_binding + bindings.size());
      variable.qualifiers.location = glsl::unset;
      bindings.push_back({kind, element->shape, is_written, first, count});

      new_types[variable.id] =
         variable.type->is_array() ? shader.types.array(element, count) : element;
   }

   /// The context, not the program, holds the choice of subroutines.
   void make_state(ir_variable &uniform)
   {
      ir_variable *state = declare_state(shader, glsl::gl_state::subroutine_choice, uniform.type,
                                         uniform.qualifiers.location, stage.index);
      walk_expressions(shader.entry->body, [&](ir_expression *node) {
         if (node->op == opcode::variable && node->variable() == &uniform)
            node->payload.variable = state;
      });
      stage.is_live[uniform.id] = false;
   }

   void gather_default_block(const executable &linked)
   {
      std::vector<ir_variable *> uniforms;
      for (size_t id = 0; id < stage.is_live.size(); id++) {
         ir_variable *variable = shader.variables[id];
         if (variable->mode == variable_mode::uniform && stage.is_live[id] &&
             !variable->type->contains_opaque && variable->state_slots().empty())
            uniforms.push_back(variable);
      }
      if (!uniforms.empty())
         glsl::gather_uniforms(shader, uniforms, block_packing::scalar, linked.default_block.size())
            ->binding = default_block_binding;
   }

   void rewrite(ir_expression *&node)
   {
      if (node->op == opcode::index && !node->type->is_array())
         flatten_index(node);
      if (is_legacy_shadow(*node) && !node->has(property::statement)) {
         const ir_expression *sampler = node->operand(0);
         node->type = float_vector(1);
         node = with_depth_mode(node, *sampler);
      }
   }

   void flatten_index(ir_expression *&node)
   {
      ir_expression *root = node;
      while (root->op == opcode::index)
         root = root->operand(0);
      if (root->op != opcode::variable || !new_types.contains(root->variable()->id))
         return;
      ir_expression *flat = nullptr;
      for (const ir_expression *step = node; step != root; step = step->operand(0)) {
         ir_expression *part = builder.convert(step->operand(1), base_type::uint32);
         if (flat) {
            ir_expression *stride = builder.uint_constant(step->type->flattened_length());
            part = builder.operation(opcode::add,
                                     {flat, builder.operation(opcode::multiply, {part, stride})});
         }
         flat = part;
      }
      ir_expression *last = builder.uint_constant(root->type->flattened_length() - 1);
      node->operands()[0] = root;
      node->operands()[1] = builder.operation(opcode::min, {flat, last});
   }

   /// See glsl::driver_profile.
   static bool is_legacy_shadow(const ir_expression &node)
   {
      return (node.op == opcode::sample || node.op == opcode::sample_lod) &&
             node.texture_operand(texture_role::compare) && node.type->rows == 4;
   }

   /// Each component of the state is 0 or 1, or more where the comparison goes.
   ir_expression *with_depth_mode(ir_expression *comparison, const ir_expression &sampler)
   {
      const ir_variable &uniform = *sampler.root_variable();
      ir_variable *&modes = depth_modes[uniform.id];
      if (!modes)
         modes =
            declare_state(shader, glsl::gl_state::depth_mode,
                          shader.types.array(float_vector(4), uniform.type->flattened_length()),
                          stage.first_slot[uniform.id], stage.index);
      ir_expression *element =
         sampler.op == opcode::index ? builder.clone(sampler.operand(1)) : builder.uint_constant(0);
      const ir_reusable mode = builder.reuse(builder.index(builder.variable(modes), element));
      return builder.operation(
         opcode::select,
         {builder.operation(opcode::less, {builder.float_constant(1), mode}), comparison, mode});
   }

   void apply_depth_mode(ir_effect &lookup)
   {
      lookup.operation->type = float_vector(1);
      if (!lookup.result)
         return;
      ir_variable *comparison = shader.create_variable(variable_mode::temporary, float_vector(1));
      ir_variable *result = std::exchange(lookup.result, comparison);
      builder.cursor.before = lookup.next;
      builder.assign(result,
                     with_depth_mode(builder.variable(comparison), *lookup.operation->operand(0)));
   }

   stage_in_link &stage;
   ir_shader &shader;
   ir_builder builder;
   std::vector<stage_binding> bindings;
   /// Both by the id of a variable.
   std::map<uint32_t, const ir_type *> new_types;
   std::map<uint32_t, ir_variable *> depth_modes;
};

} // namespace

std::vector<stage_binding> bind_resources(stage_in_link &stage, const executable &linked)
{
   return resource_binder(stage).run(linked);
}

} // namespace tepui::gl
