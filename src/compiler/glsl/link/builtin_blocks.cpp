// GLSL 4.60, 7.1: all the shaders that use one side or the other of a built-in block must redeclare
// it in the same way, or none may.

#include "compiler/glsl/builtins/variables.h"
#include "compiler/glsl/link/steps.h"
#include "compiler/ir/visit.h"

#include <algorithm>
#include <bitset>

namespace tepui::glsl {
namespace {

/// What one shader does with one side of gl_PerVertex.
struct per_vertex_use {
   bool is_used = false;
   /// By builtin_variable; empty unless the block is redeclared.
   std::bitset<UINT8_MAX + 1> members;
};

per_vertex_use find_use(const ir_shader &shader, uint8_t redeclared_blocks, variable_mode mode)
{
   const builtin_block block =
      mode == variable_mode::input ? builtin_block::per_vertex_in : builtin_block::per_vertex_out;
   const bool is_redeclared = (redeclared_blocks >> unsigned(block) & 1) != 0;
   per_vertex_use use;
   for (const ir_variable *variable : shader.variables) {
      if (variable->mode != mode || !is_builtin(*variable))
         continue;
      if (const ir_type *type = block_of(*variable)) {
         use.is_used |= variable->is_statically_used;
         for (const ir_member &member : type->members)
            use.members.set(unsigned(member.qualifiers.builtin), is_redeclared);
      } else if (mode == variable_mode::output && is_per_vertex(variable->qualifiers.builtin)) {
         use.is_used |= variable->is_statically_used;
         use.members.set(unsigned(variable->qualifiers.builtin),
                         is_redeclared && !variable->is_implicit);
      }
   }
   return use;
}

bool uses_conflict(const per_vertex_use &first, const per_vertex_use &second)
{
   const auto takes_part = [](const per_vertex_use &use) {
      return use.is_used || use.members.any();
   };
   return takes_part(first) && takes_part(second) && first.members != second.members;
}

ir_variable *find_instance(const ir_shader &shader, variable_mode mode)
{
   const auto found = std::ranges::find_if(shader.variables, [&](const ir_variable *variable) {
      return variable->mode == mode && block_of(*variable) && is_builtin(*variable) &&
             linking_name(*variable) == "gl_PerVertex";
   });
   return found == shader.variables.end() ? nullptr : *found;
}

size_t index_of_builtin(std::span<const ir_member> members, const ir_member &wanted)
{
   return std::ranges::find(members, wanted.qualifiers.builtin,
                            [](const ir_member &member) { return member.qualifiers.builtin; }) -
          members.begin();
}

/// Gives an instance these members, among which are all that it had.
void widen_instance(ir_variable &instance, std::vector<ir_member> members, ir_shader &shader)
{
   const ir_type *before = block_of(instance);
   for (ir_member &member : members) {
      if (member.type->is_array())
         member.type = resized(member.type, member.type->length, shader);
   }
   for (const ir_function *function : shader.functions) {
      walk_expressions(function->body, [&](ir_expression *node) {
         if (node->op == opcode::member && node->operand(0)->type == before)
            node->payload.number = index_of_builtin(members, before->members[node->member_index()]);
      });
   }
   const std::span<const int32_t> highest = instance.highest_indices();
   replace_members(instance, members, shader);
   instance.track_highest_indices(shader.memory());
   instance.highest_indices()[0] = highest[0];
   for (size_t i = 0; i < before->members.size(); i++)
      instance.highest_indices()[1 + index_of_builtin(members, before->members[i])] =
         highest[1 + i];
   retype_paths(shader);
}

/// Unless it is redeclared, the members of `gl_in` or `gl_out` depend on each file's dialect.
void unify_instances(std::span<unit> units, variable_mode mode)
{
   std::vector<ir_member> members;
   std::vector<std::pair<ir_variable *, ir_shader *>> instances;
   bool do_differ = false;
   for (unit &file : units) {
      ir_variable *instance = find_instance(file.shader, mode);
      if (!instance || !instance->is_implicit)
         continue;
      for (const ir_member &member : block_of(*instance)->members) {
         if (index_of_builtin(members, member) == members.size()) {
            members.push_back(member);
            do_differ |= !instances.empty();
         }
      }
      do_differ |= block_of(*instance)->members.size() != members.size();
      instances.emplace_back(instance, &file.shader);
   }
   for (size_t i = 0; do_differ && i < instances.size(); i++)
      widen_instance(*instances[i].first, members, *instances[i].second);
}

} // namespace

void reconcile_builtin_blocks(std::span<unit> units, diagnostics &log)
{
   for (const variable_mode mode : {variable_mode::input, variable_mode::output}) {
      per_vertex_use earlier;
      for (const unit &file : units) {
         const per_vertex_use use = find_use(file.shader, file.redeclared_blocks, mode);
         if (uses_conflict(earlier, use)) {
            return log.error(file.shader.location,
                             "the files of a stage must redeclare the {} 'gl_PerVertex' alike",
                             name_of(mode));
         }
         earlier.is_used |= use.is_used;
         earlier.members |= use.members;
      }
      unify_instances(units, mode);
   }
}

void match_builtin_blocks(const linked_stage &producer, const linked_stage &consumer,
                          bool is_separable, diagnostics &log)
{
   const per_vertex_use written =
      find_use(producer.shader, producer.redeclared_blocks, variable_mode::output);
   const per_vertex_use read =
      find_use(consumer.shader, consumer.redeclared_blocks, variable_mode::input);
   // OpenGL 4.6, 7.4.1. Programs often break this rule where no later stage reads the block.
   const bool lacks_redeclaration =
      is_separable && consumer.dialect.at_least(150, never) && read.is_used && read.members.none();
   if (lacks_redeclaration || uses_conflict(written, read)) {
      log.error(consumer.shader.location,
                "the {} and {} shaders must redeclare 'gl_PerVertex' alike",
                stage_name(producer.shader.stage), stage_name(consumer.shader.stage));
   }
}

} // namespace tepui::glsl
