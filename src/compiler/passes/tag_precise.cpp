// Precise tagging (GLSL 4.60, 4.8.1 and 4.9).
//
//    local Pair pair
//    local float taken [precise]
//    pair.exact = add(multiply(a, b), c)       =>   precise add(precise multiply(a, b), c)
//    pair.loose = add(multiply(d, e), f)            unchanged
//    taken = pair.exact
//
// Tagging whole variables would stop `pair.loose` from being fused. So the unit is an access path:
// a variable and member indices, with all elements of an array taken as one. The paths form a tree
// for each variable, and each definition hangs on the path that it writes. A worklist of paths
// walks back through definitions, constructors, parameters and returns. A path covers those below
// it, and takes only its own part of what is stored to those above it.
//
// An invariant value must also come out the same in another shader, so for it the walk goes on
// through indices, and through the conditions that decide whether a definition runs.

#include "compiler/passes/tag_precise.h"

#include "compiler/analysis/statement_table.h"
#include "compiler/passes/rewrite.h"
#include "util/hash_map.h"

namespace tepui {
namespace {

constexpr uint32_t none = statement_table::none;

/// Each strict member looks at every store of its whole structure, so past this many all are
/// strict.
constexpr uint32_t strict_member_limit = 64;

enum class strictness : uint8_t { free, precise, invariant };

strictness strictness_of(const ir_qualifiers &qualifiers)
{
   if (qualifiers.is_invariant)
      return strictness::invariant;
   return qualifiers.is_precise ? strictness::precise : strictness::free;
}

bool has_strict_member(const ir_type &type)
{
   for (const ir_member &member : type.members) {
      if (strictness_of(member.qualifiers) != strictness::free)
         return true;
   }
   return false;
}

/// A value gets into a member only by a path to it, a constructor or a copy of another such member.
bool asks_for_precision(const ir_shader &shader)
{
   bool found = false;
   for (const ir_variable *variable : shader.variables) {
      found |= strictness_of(variable->qualifiers) != strictness::free ||
               has_strict_member(*variable->type->without_arrays());
   }
   for (const ir_function *function : shader.functions) {
      found |= function->returns_precise;
      walk_expressions(function->body, [&](const ir_expression *node) {
         if (node->op == opcode::member) {
            const ir_member &member = node->operand(0)->type->members[node->member_index()];
            found |= strictness_of(member.qualifiers) != strictness::free;
         } else if (node->op == opcode::construct) {
            found |= has_strict_member(*node->type);
         }
      });
   }
   return found;
}

class precise_tagger {
public:
   explicit precise_tagger(ir_shader &shader)
      : shader(shader), statements(shader), is_decided(statements.size()),
        first_call(statements.size(), none), next_call(statements.size(), none),
        paths(referenced_memory() + 1)
   {
   }

   bool run()
   {
      for (const ir_function *function : shader.functions) {
         require(result_of(*function),
                 function->returns_precise ? strictness::precise : strictness::free);
         for (uint32_t row = statements.row_of(*function) + 1;
              row < statements.size() && statements[row].statement; row++)
            collect(row, *function);
      }
      for (const ir_variable *variable : shader.variables) {
         require(variable->id, strictness_of(variable->qualifiers));
         if (!variable->belongs_to_function())
            require_members(variable->id, *variable->type->without_arrays());
      }

      while (!pending_paths.empty() || !pending_rows.empty()) {
         const bool is_path = !pending_paths.empty();
         std::vector<uint32_t> &pending = is_path ? pending_paths : pending_rows;
         const uint32_t item = pending.back();
         pending.pop_back();
         is_path ? visit_path(item) : visit_row(item);
      }
      return progress;
   }

private:
   /// The roots come first: variables, then functions' results, then all that references reach.
   struct access_path {
      uint32_t parent = none;
      uint32_t member = 0;
      uint32_t first_child = none;
      uint32_t next_sibling = none;
      uint32_t first_definition = none;
      uint32_t visited_children = 0;
      strictness level = strictness::free;
   };

   struct definition {
      /// If there is none, the value is that of the path `source`.
      ir_expression *value;
      uint32_t source;
      uint32_t row;
      uint32_t next;
   };

   uint32_t result_of(const ir_function &function) const
   {
      return uint32_t(shader.variables.size()) + function.id;
   }
   uint32_t referenced_memory() const
   {
      return uint32_t(shader.variables.size() + shader.functions.size());
   }

   uint32_t child(uint32_t parent, uint32_t member)
   {
      const auto [found, is_new] =
         children.try_emplace(uint64_t{parent} << 32 | member, uint32_t(paths.size()));
      if (is_new) {
         const uint32_t sibling = std::exchange(paths[parent].first_child, found->second);
         paths.push_back({.parent = parent, .member = member, .next_sibling = sibling});
      }
      return found->second;
   }

   /// Also requires the members along the way that are declared strict.
   uint32_t path_of(const ir_expression &place)
   {
      switch (place.op) {
      case opcode::variable: return place.variable()->id;
      case opcode::index:
      case opcode::texel: return path_of(*place.operand(0));
      case opcode::member: {
         const ir_member &member = place.operand(0)->type->members[place.member_index()];
         const uint32_t parent = path_of(*place.operand(0));
         // References of different types may overlap, so their members are not told apart.
         const uint32_t path =
            parent == referenced_memory() ? parent : child(parent, place.member_index());
         require(path, strictness_of(member.qualifiers));
         return path;
      }
      default: return referenced_memory();
      }
   }

   void define(uint32_t path, uint32_t row, ir_expression *value, uint32_t source = none)
   {
      const uint32_t next =
         std::exchange(paths[path].first_definition, uint32_t(definitions.size()));
      definitions.push_back({value, source, row, next});
   }

   void collect(uint32_t row, const ir_function &function)
   {
      ir_statement &statement = *statements[row].statement;
      if (const auto *assign = statement.as<ir_assign>())
         define(path_of(*assign->target), row, assign->value);
      else if (const auto *exit = statement.as<ir_return>(); exit && exit->value)
         define(result_of(function), row, exit->value);
      else if (const auto *effect = statement.as<ir_effect>())
         collect_effect(row, *effect);

      for_each_tree(statement, [&](ir_expression *&tree) {
         walk_tree(tree, [&](const ir_expression *node) {
            if (node->op != opcode::construct || !node->type->is_structure())
               return;
            for (unsigned i = 0; i < node->operand_count; i++)
               demand_whole(*node->operand(i), strictness_of(node->type->members[i].qualifiers));
         });
      });
   }

   void collect_effect(uint32_t row, const ir_effect &effect)
   {
      ir_expression &operation = *effect.operation;
      if (effect.result)
         define(effect.result->id, row, &operation);

      if (operation.op == opcode::call) {
         const ir_function &callee = *operation.callee();
         next_call[row] = std::exchange(first_call[statements.row_of(callee)], row);
         for (unsigned i = 0; i < operation.operand_count; i++) {
            const ir_variable &parameter = *callee.parameters[i];
            if (parameter.mode != variable_mode::parameter_out)
               define(parameter.id, row, operation.operand(i));
            if (parameter.mode != variable_mode::parameter_in)
               define(path_of(*operation.operand(i)), row, nullptr, parameter.id);
         }
      } else if (operation.has(property::side_effect) &&
                 (operation.has(property::takes_path) || operation.op == opcode::image_store)) {
         define(path_of(*operation.operand(0)), row, &operation);
      }
   }

   void require(uint32_t path, strictness level)
   {
      if (paths[path].level < level) {
         paths[path].level = level;
         pending_paths.push_back(path);
      }
   }

   void require_members(uint32_t path, const ir_type &type)
   {
      for (uint32_t i = 0; i < type.members.size(); i++) {
         if (const strictness level = strictness_of(type.members[i].qualifiers);
             level != strictness::free)
            require(child(path, i), level);
      }
   }

   void visit_path(uint32_t path)
   {
      const strictness level = paths[path].level;
      for (uint32_t below = paths[path].first_child; below != none;
           below = paths[below].next_sibling)
         require(below, level);

      const uint32_t parent = paths[path].parent;
      if (parent != none && ++paths[parent].visited_children > strict_member_limit)
         require(parent, level);

      for (uint32_t above = path; above != none; above = paths[above].parent) {
         // What is strict as a whole has its own visit.
         if (above != path && paths[above].level >= level)
            break;
         for (uint32_t i = paths[above].first_definition; i != none; i = definitions[i].next) {
            const definition &written = definitions[i];
            if (written.value)
               demand(*written.value, level);
            else
               require_part(written.source, level);
            if (level == strictness::invariant)
               require_decided(written.row);
         }
         members.push_back(paths[above].member);
      }
      members.clear();
   }

   void require_part(uint32_t path, strictness level)
   {
      for (size_t i = members.size(); i-- > 0 && path != referenced_memory();)
         path = child(path, members[i]);
      require(path, level);
   }

   void demand_whole(ir_expression &value, strictness level)
   {
      if (level == strictness::free)
         return;
      std::vector<uint32_t> outer = std::exchange(members, {});
      demand(value, level);
      members = std::move(outer);
   }

   /// Tags what the part of the value that `members` names is computed from.
   void demand(ir_expression &value, strictness level)
   {
      switch (value.op) {
      case opcode::variable: require_part(value.variable()->id, level); return;
      case opcode::call: require_part(result_of(*value.callee()), level); return;
      case opcode::load:
      case opcode::swizzle: demand(*value.operand(0), level); return;
      case opcode::member:
         members.push_back(value.member_index());
         demand(*value.operand(0), level);
         members.pop_back();
         return;
      case opcode::index:
         demand(*value.operand(0), level);
         if (level == strictness::invariant)
            demand_whole(*value.operand(1), level);
         return;
      case opcode::pointee:
         require(referenced_memory(), level);
         if (level == strictness::invariant)
            demand_whole(*value.operand(0), level);
         return;
      case opcode::construct: demand_construct(value, level); return;
      default: demand_operation(value, level);
      }
   }

   void demand_construct(ir_expression &value, strictness level)
   {
      if (!value.type->is_structure() || members.empty()) {
         for (ir_expression *operand : value.operands())
            demand(*operand, level);
         return;
      }
      const uint32_t member = members.back();
      members.pop_back();
      demand(*value.operand(member), level);
      members.push_back(member);
   }

   void demand_operation(ir_expression &value, strictness level)
   {
      // Integer arithmetic is exact however it is rewritten, so it only passes the demand on.
      bool uses_floats = value.type->is_float();
      for (ir_expression *operand : value.operands()) {
         uses_floats |= operand->type->is_float();
         demand_whole(*operand, level);
      }
      if (uses_floats && value.operand_count > 0 && !value.has(property::path_step)) {
         progress |= !value.is_precise;
         value.is_precise = true;
      }
   }

   void require_decided(uint32_t row)
   {
      if (row != none && !is_decided[row]) {
         is_decided[row] = true;
         pending_rows.push_back(row);
      }
   }

   /// Makes invariant all that decides whether a statement runs, and where it stores.
   void visit_row(uint32_t row)
   {
      require_decided(statements[row].parent);
      for (uint32_t jump = statements[row].first_jump; jump != none;
           jump = statements[jump].next_jump)
         require_decided(jump);
      for (uint32_t call = first_call[row]; call != none; call = next_call[call])
         require_decided(call);

      const auto demand_invariant = [&](ir_expression *tree) {
         demand(*tree, strictness::invariant);
      };
      ir_statement *statement = statements[row].statement;
      if (!statement || statement->as<ir_effect>() || statement->as<ir_return>())
         return;
      if (const auto *assign = statement->as<ir_assign>())
         for_each_path_value(*assign->target, demand_invariant);
      else
         for_each_tree(*statement, demand_invariant);
   }

   ir_shader &shader;
   const statement_table statements;
   std::vector<bool> is_decided;
   /// From a function's row, the chain of the rows that call it.
   std::vector<uint32_t> first_call;
   std::vector<uint32_t> next_call;
   std::vector<access_path> paths;
   hash_map<uint64_t, uint32_t> children;
   std::vector<definition> definitions;
   std::vector<uint32_t> pending_paths;
   std::vector<uint32_t> pending_rows;
   /// The part of a value that is in demand, with the outermost member last.
   std::vector<uint32_t> members;
   bool progress = false;
};

} // namespace

bool tag_precise(ir_shader &shader)
{
   return asks_for_precision(shader) && precise_tagger(shader).run();
}

} // namespace tepui
