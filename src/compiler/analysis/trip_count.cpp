#include "compiler/analysis/trip_count.h"

#include "compiler/ir/evaluate.h"
#include "compiler/ir/visit.h"

namespace tepui {
namespace {

/// How many statements before a loop may set up its counter.
constexpr unsigned preamble_limit = 64;

/// Calls `visit` on the statement and all within it.
template <typename Visit>
void walk_from(ir_statement &statement, Visit &&visit)
{
   visit(statement);
   for_each_list(statement, [&](const ir_list &inner) { walk_statements(inner, visit); });
}

bool is_plain(const ir_statement &statement)
{
   const auto *effect = statement.as<ir_effect>();
   return effect ? effect->operation->op != opcode::call : statement.as<ir_assign>() != nullptr;
}

} // namespace

trip_counter::variable_state &trip_counter::state_of(const ir_variable &variable)
{
   if (variable.id >= variables.size())
      variables.resize(size_t{variable.id} * 2 + 1);
   return variables[variable.id];
}

std::optional<ir_scalar> trip_counter::value_of(const ir_expression &node)
{
   if (!node.type->is_scalar())
      return {};
   if (node.is_constant())
      return node.values()[0];
   if (node.op == opcode::variable) {
      const variable_state &state = state_of(*node.variable());
      if (state.known_in != serial || state.unstable_in == serial)
         return {};
      return state.value;
   }
   if (!can_evaluate(node.op) || node.operand_count > 4)
      return {};

   ir_scalar values[4];
   const ir_scalar *operands[4];
   for (unsigned i = 0; i < node.operand_count; i++) {
      const std::optional<ir_scalar> value = value_of(*node.operand(i));
      if (!value)
         return {};
      values[i] = *value;
      operands[i] = &values[i];
   }
   ir_scalar result = 0;
   evaluate(node, std::span(operands, node.operand_count), &result);
   return result;
}

void trip_counter::execute(const ir_statement &statement)
{
   const auto *assign = statement.as<ir_assign>();
   if (!assign || assign->target->op != opcode::variable ||
       !assign->target->variable()->belongs_to_function())
      return;
   const std::optional<ir_scalar> value = value_of(*assign->value);
   variable_state &state = state_of(*assign->target->variable());
   state.value = value.value_or(0);
   state.known_in = value ? serial : 0;
}

void trip_counter::find_initial_values(const ir_loop &loop)
{
   const ir_statement *first = &loop;
   for (unsigned i = 0; i < preamble_limit && first->previous && is_plain(*first->previous); i++)
      first = first->previous;
   for (; first != &loop; first = first->next)
      execute(*first);
}

void trip_counter::mark_unstable(const ir_statement &statement)
{
   if (const auto *assign = statement.as<ir_assign>()) {
      const ir_variable *target = assign->target->root_variable();
      if (target && target->mode != variable_mode::temporary)
         state_of(*target).unstable_in = serial;
   } else if (const auto *effect = statement.as<ir_effect>(); effect && !is_plain(*effect)) {
      for (unsigned i = 0; i < effect->operation->operand_count; i++) {
         if (effect->operation->callee()->parameters[i]->mode != variable_mode::parameter_in)
            state_of(*effect->operation->operand(i)->root_variable()).unstable_in = serial;
      }
   }
}

/// Gives up on the variables that are written on some trips only. Returns the first statement of
/// the body that may `continue`, from which on that is true of every write.
const ir_statement *trip_counter::find_unstable(ir_loop &loop)
{
   const ir_statement *first_continue = nullptr;
   for_each_list(loop, [&](const ir_list &list) {
      for (ir_statement &statement : list) {
         if (is_plain(statement) && (!first_continue || &list == &loop.continuing))
            continue;
         walk_from(statement, [&](const ir_statement &inner) {
            mark_unstable(inner);
            const auto *jump = inner.as<ir_continue>();
            if (jump && jump->target == &loop && !first_continue)
               first_continue = &statement;
         });
      }
   });
   return first_continue;
}

std::optional<loop_trips> trip_counter::count(ir_loop &loop, uint32_t limit)
{
   serial++;
   find_initial_values(loop);
   const ir_statement *first_continue = find_unstable(loop);

   for (uint32_t trip = 0; trip <= limit; trip++) {
      bool has_known_test = false;
      for (ir_statement *statement = loop.body.first(); statement != first_continue;
           statement = statement->next) {
         execute(*statement);
         const ir_statement *last = statement;
         if (const auto *branch = statement->as<ir_if>()) {
            const std::optional<ir_scalar> condition = value_of(*branch->condition);
            has_known_test |= condition.has_value();
            last =
               condition ? (*condition ? branch->then_body : branch->else_body).last() : nullptr;
         }
         if (last && last->is_jump())
            return loop_trips{trip, statement};
      }

      for (const ir_statement &statement : loop.continuing)
         execute(statement);
      const std::optional<ir_scalar> ends =
         loop.exit_condition ? value_of(*loop.exit_condition) : std::nullopt;
      if (ends == ir_scalar{1} && trip < limit)
         return loop_trips{trip + 1, nullptr};
      if (!ends && !has_known_test)
         break;
   }
   return {};
}

} // namespace tepui
