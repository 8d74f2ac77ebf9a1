// In OpenGL a structure may hold samplers, but a sampler needs a binding and its siblings need
// places in the default block. So each member becomes a uniform, or parameter, of its own, inside
// the arrays that were around it:
//
//    uniform Material materials[4]             uniform sampler2D materials.image[4]
//    ... materials[i].image ...          =>    uniform float materials.gloss[4]
//    call shade(materials[i])                  ... materials.image[i] ...
//                                              call shade(materials.image[i], materials.gloss[i])

#include "compiler/glsl/link/steps.h"
#include "compiler/ir/builder.h"
#include "compiler/ir/visit.h"
#include "util/limits.h"

#include <algorithm>

namespace tepui::glsl {
namespace {

bool needs_splitting(const ir_type *type)
{
   return type->contains_opaque && type->without_arrays()->is_structure();
}

class structure_splitter {
public:
   structure_splitter(ir_shader &shader, diagnostics &log)
      : shader(shader), log(log), builder(shader), splits(shader.variables.size())
   {
   }

   void run()
   {
      for (uint32_t id = 0; id < splits.size(); id++) {
         ir_variable &variable = *shader.variables[id];
         if (needs_splitting(variable.type))
            splits[id] = split(variable, variable.type->without_arrays());
      }
      for (ir_function *function : shader.functions) {
         std::vector<ir_variable *> parameters;
         for (ir_variable *parameter : function->parameters) {
            if (splits[parameter->id].members.empty())
               parameters.push_back(parameter);
            else
               collect_variables(splits[parameter->id], parameters);
         }
         function->parameters = shader.memory().copy_array(parameters);
         walk_expressions(function->body, [&](ir_expression *&node) { rewrite(node); });
      }
   }

private:
   /// What a structure or member has become: a variable, or else its members.
   struct split_part {
      ir_variable *variable = nullptr;
      std::vector<split_part> members;
   };

   void count_piece()
   {
      if (++piece_count > limits::structure_pieces) {
         log.fatal(shader.location,
                   "structures that hold samplers make more than the limit of {} variables and "
                   "arguments",
                   limits::structure_pieces);
      }
   }

   /// The variable itself becomes the first member, so that nothing is left of the whole.
   split_part split(ir_variable &variable, const ir_type *structure)
   {
      const ir_variable whole = variable;
      split_part result;
      int32_t location = whole.qualifiers.location;
      for (const ir_member &member : structure->members) {
         count_piece();
         ir_variable &piece =
            result.members.empty() ? variable : *shader.create_variable(whole.mode, member.type);
         piece.type = with_innermost(whole.type, member.type, shader);
         // A name repeats those around it, so a short source could fill memory if none were cut.
         piece.name = shader.memory().copy_string(
            fmt::format("{:.2048}.{:.1024}", linking_name(whole), member.name));
         piece.declared_at = whole.declared_at;
         piece.is_statically_used = whole.is_statically_used;
         piece.qualifiers = member.qualifiers;
         piece.qualifiers.location = location;
         if (location != ir_qualifiers::unset)
            location += int32_t(uniform_location_count(member.type));
         result.members.push_back(needs_splitting(member.type)
                                     ? split(piece, member.type->without_arrays())
                                     : split_part{&piece});
      }
      return result;
   }

   static void collect_variables(const split_part &part, std::vector<ir_variable *> &variables)
   {
      if (part.variable)
         variables.push_back(part.variable);
      for (const split_part &member : part.members)
         collect_variables(member, variables);
   }

   const split_part &follow(const ir_expression &path, std::vector<ir_expression *> &indices) const
   {
      if (path.op == opcode::variable)
         return splits[path.variable()->id];
      const split_part &base = follow(*path.operand(0), indices);
      if (path.op == opcode::member)
         return base.members[path.member_index()];
      indices.push_back(path.operand(1));
      return base;
   }

   /// Appends a path for each variable that this one has become.
   void expand(const ir_expression &path, std::vector<ir_expression *> &paths)
   {
      std::vector<ir_expression *> indices;
      std::vector<ir_variable *> variables;
      collect_variables(follow(path, indices), variables);
      for (ir_variable *variable : variables) {
         if (variables.size() > 1)
            count_piece();
         ir_expression *&added = paths.emplace_back(builder.variable(variable));
         for (const ir_expression *index : indices)
            added = builder.index(added, builder.clone(index));
      }
   }

   /// Nodes keep the types that they had before the split.
   void rewrite(ir_expression *&node)
   {
      std::vector<ir_expression *> paths;
      if (node->op == opcode::member && needs_splitting(node->operand(0)->type) &&
          !needs_splitting(node->type)) {
         expand(*node, paths);
         node = paths[0];
      } else if (node->op == opcode::call) {
         for (ir_expression *argument : node->operands()) {
            if (needs_splitting(argument->type))
               expand(*argument, paths);
            else
               paths.push_back(argument);
         }
         node = builder.node(opcode::call, node->type, paths, node->payload);
      }
   }

   ir_shader &shader;
   diagnostics &log;
   ir_builder builder;
   /// By the id of each variable that there was at first.
   std::vector<split_part> splits;
   uint32_t piece_count = 0;
};

} // namespace

bool split_opaque_structures(ir_shader &shader, diagnostics &log)
{
   if (std::ranges::none_of(shader.variables, needs_splitting, &ir_variable::type))
      return false;
   structure_splitter(shader, log).run();
   return true;
}

} // namespace tepui::glsl
