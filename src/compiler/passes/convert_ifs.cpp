// If-conversion.
//
//    if c {                              bool %0 = c
//       x = y                            float %1 = y
//       y = 1.0                 =>       float %2 = add(x, 2.0)
//    } else {                            x = select(%0, %1, %2)
//       x = add(x, 2.0)                  y = select(%0, 1.0, y)
//    }
//
// Turning each assignment into a `select` where it stands would let the second arm wait for the
// first, and would read a variable that both arms overwrite. So all values are computed first, and
// the stores follow in pairs. Both arms now always run, so they must be short, and must not read
// what the condition may be there to protect.

#include "compiler/passes/convert_ifs.h"

#include "compiler/passes/rewrite.h"

#include <algorithm>

namespace tepui {
namespace {

/// For both arms, in the units of instruction_cost. A divergent branch takes about six itself.
constexpr uint32_t cost_limit = 16;
constexpr uint32_t hinted_cost_limit = 1024;
/// Matching stores with each other is quadratic.
constexpr size_t store_limit = 16;

/// In SPIR-V, dividing an integer by zero, or the least one by -1, is undefined behaviour.
bool is_safe_divisor(const ir_expression &divisor)
{
   return divisor.is_constant() && std::ranges::all_of(divisor.values(), [&](ir_scalar bits) {
             return bits != 0 && bits != scalar_mask(divisor.type->base);
          });
}

/// Whether it is harmless to evaluate where the source would not have.
bool can_speculate(const ir_expression &node)
{
   switch (node.op) {
   case opcode::variable:
      // A descriptor that is not used need not be bound.
      return !node.type->contains_opaque &&
             node.variable()->mode != variable_mode::uniform_buffer &&
             !node.variable()->is_memory() && node.variable()->mode != variable_mode::shader_record;
   case opcode::index:
      if (!node.operand(1)->is_constant() || node.operand(0)->type->length_constant)
         return false;
      break;
   case opcode::buffer_at: return node.operand(1)->is_constant() && can_speculate(*node.operand(0));
   case opcode::divide:
   case opcode::remainder:
   case opcode::modulo:
      if (!node.type->is_float() && !is_safe_divisor(*node.operand(1)))
         return false;
      break;
   case opcode::array_length:
   case opcode::pointee: return false;
   default: break;
   }
   return std::ranges::all_of(node.operands(),
                              [](auto *operand) { return can_speculate(*operand); });
}

bool mentions(const ir_expression &tree, const ir_variable *variable)
{
   if (tree.op == opcode::variable)
      return tree.variable() == variable;
   return std::ranges::any_of(tree.operands(),
                              [&](auto *operand) { return mentions(*operand, variable); });
}

/// The stores of an arm that holds nothing but temporaries and stores.
struct flat_arm {
   ir_assign *stores[store_limit];
   size_t store_count = 0;
   uint32_t cost = 0;

   std::span<ir_assign *> all() { return {stores, store_count}; }

   /// Takes the statements before `end`. Returns false if one cannot run unconditionally.
   bool gather(const ir_list &arm, const ir_statement *end, uint32_t limit)
   {
      for (ir_statement *statement = arm.first(); statement != end; statement = statement->next) {
         auto *assign = statement->as<ir_assign>();
         if (!assign || assign->target->op != opcode::variable || !can_speculate(*assign->value))
            return false;
         cost += instruction_cost(*assign->value);
         const ir_variable *target = assign->target->variable();
         for (const ir_assign *earlier : all()) {
            if (mentions(*assign->value, earlier->target->variable()))
               return false;
         }
         if (cost > limit)
            return false;
         if (target->mode == variable_mode::temporary)
            continue;
         if (!target->belongs_to_function() || !target->type->is_scalar_or_vector() ||
             target->type->is_reference() || store_count == store_limit)
            return false;
         stores[store_count++] = assign;
      }
      return true;
   }

   /// The store to a variable, if there is exactly one.
   ir_assign **only_store_to(const ir_variable *variable)
   {
      const auto is_it = [&](const ir_assign *store) {
         return store && store->target->variable() == variable;
      };
      return std::ranges::count_if(all(), is_it) == 1 ? &*std::ranges::find_if(all(), is_it)
                                                      : nullptr;
   }
};

class if_converter {
public:
   explicit if_converter(ir_shader &shader) : builder(shader) {}

   bool run()
   {
      for (ir_function *function : builder.shader.functions)
         visit(function->body);
      return progress;
   }

private:
   /// Moves an arm's temporaries to the cursor, and leaves each store with a value that is fixed.
   void hoist(ir_list &arm, const ir_statement *end)
   {
      while (arm.first() != end) {
         ir_assign &assign = *arm.first()->as<ir_assign>();
         arm.remove(&assign);
         builder.location = assign.location;
         if (defined_temporary(assign))
            builder.cursor.list->insert_before(builder.cursor.before, &assign);
         else
            assign.value = builder.reuse(assign.value);
      }
   }

   ir_expression *place_of(const ir_assign &store)
   {
      ir_expression *place = builder.clone(store.target);
      return store.write_mask ? builder.swizzle(place, ir_swizzle::of_mask(store.write_mask))
                              : place;
   }

   void store_selected(const ir_assign &store, ir_expression *condition, ir_expression *if_true,
                       ir_expression *if_false)
   {
      builder.location = store.location;
      builder.assign(place_of(store),
                     builder.operation(opcode::select, {condition, if_true, if_false}));
   }

   bool flatten(ir_list &list, ir_if &branch, uint32_t limit)
   {
      flat_arm taken;
      flat_arm other;
      if (!taken.gather(branch.then_body, nullptr, limit) ||
          !other.gather(branch.else_body, nullptr, limit - taken.cost))
         return false;

      builder.move_before(list, branch);
      const ir_reusable condition = builder.reuse(branch.condition);
      hoist(branch.then_body, nullptr);
      hoist(branch.else_body, nullptr);
      for (const ir_assign *store : taken.all()) {
         const ir_variable *variable = store->target->variable();
         ir_assign **twin = taken.only_store_to(variable) ? other.only_store_to(variable) : nullptr;
         const bool is_paired = twin && (*twin)->write_mask == store->write_mask;
         store_selected(*store, condition, store->value,
                        is_paired ? std::exchange(*twin, nullptr)->value : place_of(*store));
      }
      for (const ir_assign *store : other.all()) {
         if (store)
            store_selected(*store, condition, place_of(*store), store->value);
      }
      list.remove(&branch);
      return true;
   }

   /// `if a { if b { ... } }` is `if logical_and(a, b) { ... }`.
   bool merge_nested(ir_list &list, ir_if &outer, uint32_t limit)
   {
      auto *inner = outer.then_body.is_empty() ? nullptr : outer.then_body.last()->as<ir_if>();
      flat_arm before;
      if (!inner || !outer.else_body.is_empty() || !inner->else_body.is_empty() ||
          inner->hint == control_hint::keep || !before.gather(outer.then_body, inner, limit) ||
          before.store_count > 0 || !can_speculate(*inner->condition) ||
          before.cost + instruction_cost(*inner->condition) > limit)
         return false;

      builder.move_before(list, outer);
      hoist(outer.then_body, inner);
      inner->condition = builder.operation(
         opcode::logical_and, {builder.reuse(outer.condition), builder.reuse(inner->condition)});
      replace_statement(list, outer, outer.then_body);
      return true;
   }

   void visit(ir_list &list)
   {
      for (ir_statement &statement : list) {
         for_each_list(statement, [&](ir_list &inner) { visit(inner); });
         auto *branch = statement.as<ir_if>();
         if (!branch || branch->hint == control_hint::keep)
            continue;
         const uint32_t limit =
            branch->hint == control_hint::expand ? hinted_cost_limit : cost_limit;
         progress |= flatten(list, *branch, limit) || merge_nested(list, *branch, limit / 2);
      }
   }

   ir_builder builder;
   bool progress = false;
};

} // namespace

bool convert_ifs(ir_shader &shader)
{
   return if_converter(shader).run();
}

} // namespace tepui
