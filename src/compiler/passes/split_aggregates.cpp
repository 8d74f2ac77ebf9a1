// Splitting of aggregates.
//
//    local Ray r                            local vec3 r_origin
//    r = start                              local vec3 r_direction
//    loop {                                 r_origin = start.origin
//       r.origin = add(r.origin, d)   =>    r_direction = start.direction
//    }                                      loop {
//                                              r_origin = add(r_origin, d)
//                                           }
//
// Copy propagation already sees through an aggregate in straight-line code. But where paths join
// it must stay a variable, and then all of it is live as long as any of it is, and a back end keeps
// it in memory. Parts are made as they are met, so a large array costs only what is used of it.

#include "compiler/passes/split_aggregates.h"

#include "compiler/passes/rewrite.h"
#include "util/hash_map.h"

#include <algorithm>

namespace tepui {
namespace {

/// A variable that is also copied whole is split only if it has no more parts than this.
constexpr uint32_t copied_parts_limit = 16;
/// One sweep takes off one level of a type.
constexpr unsigned level_limit = 8;

bool is_candidate(const ir_variable *variable)
{
   const ir_type &type = *variable->type;
   return variable->mode == variable_mode::local && (type.is_aggregate() || type.is_matrix()) &&
          !type.contains_opaque && !type.length_constant;
}

/// The part of a candidate that a member or index node names; the variable is null if it is none.
struct named_part {
   ir_variable *variable = nullptr;
   std::optional<uint32_t> index;
};

named_part part_named_by(const ir_expression &node)
{
   if ((node.op != opcode::member && node.op != opcode::index) ||
       node.operand(0)->op != opcode::variable)
      return {};
   ir_variable *variable = node.operand(0)->variable();
   if (node.op == opcode::member)
      return {variable, node.member_index()};
   const ir_expression &index = *node.operand(1);
   if (index.is_constant() && index.values()[0] < variable->type->part_count())
      return {variable, uint32_t(index.values()[0])};
   return {variable, {}};
}

class aggregate_splitter {
public:
   explicit aggregate_splitter(ir_shader &shader) : builder(shader), usages(shader.variables.size())
   {
   }

   bool run()
   {
      const ir_shader &shader = builder.shader;
      for (const ir_function *function : shader.functions)
         find_usage(function->body);
      bool found = false;
      for (const ir_variable *variable : shader.variables) {
         usage &used = usages[variable->id];
         const bool is_copied = used.mentions > used.part_mentions;
         // SPIR-V has operations on whole matrices, which would have to be put together again.
         const uint32_t parts_limit = variable->type->is_matrix() ? 0 : copied_parts_limit;
         used.is_split = used.part_mentions > 0 && !used.must_stay && is_candidate(variable) &&
                         !(is_copied && variable->type->part_count() > parts_limit);
         found |= used.is_split;
      }
      if (!found)
         return false;
      for (ir_function *function : shader.functions)
         visit(function->body);
      return true;
   }

private:
   struct usage {
      uint32_t mentions = 0;
      uint32_t part_mentions = 0;
      bool must_stay = false;
      bool is_split = false;
   };

   void find_usage(const ir_list &body)
   {
      walk_expressions(body, [&](const ir_expression *node) {
         if (node->op == opcode::variable) {
            usages[node->variable()->id].mentions++;
         } else if (node->op == opcode::call) {
            for_each_written_argument(
               *node, [&](const ir_variable &local) { usages[local.id].must_stay = true; });
         } else if (const named_part part = part_named_by(*node); part.variable) {
            usages[part.variable->id].part_mentions++;
            usages[part.variable->id].must_stay |= !part.index;
         }
      });
   }

   bool is_split(const ir_variable *variable) const
   {
      return variable && variable->id < usages.size() && usages[variable->id].is_split;
   }

   bool is_whole(const ir_expression &node) const
   {
      return node.op == opcode::variable && is_split(node.variable());
   }

   ir_variable *part_of(const ir_variable &whole, uint32_t index)
   {
      ir_variable *&part = parts[uint64_t{whole.id} << 32 | index];
      if (part)
         return part;
      const ir_type &type = *whole.type;
      const bool is_member = type.is_structure();
      const std::string name = std::string(whole.name ? whole.name : "") + "_" +
                               (is_member ? type.members[index].name : std::to_string(index));
      part = builder.shader.create_variable(variable_mode::local, type.part(index), name);
      part->declared_at = whole.declared_at;
      part->qualifiers.precision =
         (is_member ? type.members[index].qualifiers : whole.qualifiers).precision;
      return part;
   }

   void rewrite(ir_expression *&node)
   {
      if (const named_part part = part_named_by(*node); is_split(part.variable)) {
         node = builder.variable(part_of(*part.variable, *part.index));
      } else if (is_whole(*node)) {
         ir_expression *operands[copied_parts_limit];
         const uint32_t count = node->type->part_count();
         for (uint32_t i = 0; i < count; i++)
            operands[i] = builder.variable(part_of(*node->variable(), i));
         // By a temporary, which keeps the tree as deep as it was.
         node = builder.variable(
            builder.store_temporary(builder.construct(node->type, std::span(operands, count))));
      } else {
         for (ir_expression *&operand : node->operands())
            rewrite(operand);
      }
   }

   void visit(ir_list &list)
   {
      for (ir_statement &statement : list) {
         for_each_list(statement, [&](ir_list &inner) { visit(inner); });
         move_to_trees(builder, list, statement);
         auto *assign = statement.as<ir_assign>();
         if (!assign || !is_whole(*assign->target)) {
            for_each_tree(statement, [&](ir_expression *&tree) { rewrite(tree); });
            continue;
         }

         rewrite(assign->value);
         const ir_reusable value = builder.reuse(assign->value);
         for (uint32_t i = 0; i < value.type()->part_count(); i++)
            builder.assign(part_of(*assign->target->variable(), i), builder.part(value, i));
         list.remove(assign);
      }
   }

   ir_builder builder;
   std::vector<usage> usages;
   hash_map<uint64_t, ir_variable *> parts;
};

} // namespace

bool split_aggregates(ir_shader &shader)
{
   // Only the parts that one sweep makes can give the next one work.
   size_t first_new = 0;
   unsigned levels = 0;
   while (levels < level_limit &&
          std::any_of(shader.variables.begin() + first_new, shader.variables.end(), is_candidate)) {
      first_new = shader.variables.size();
      if (!aggregate_splitter(shader).run())
         break;
      levels++;
   }
   return levels > 0;
}

} // namespace tepui
