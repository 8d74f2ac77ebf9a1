// Branch folding.
//
//    switch @0 2 {                        block @0 {
//    case 1:                                 b()
//       a()                                  if c {
//    case 2:                      =>            break @0
//       b()                                  }
//       if c { break @0 }                    d()
//    default:                             }
//       d()
//    }
//
// The chosen case is not enough: it may fall through, and its breaks need something to name.

#include "compiler/passes/fold_branch.h"

#include "compiler/passes/rewrite.h"

#include <algorithm>

namespace tepui {
namespace {

/// The case where execution starts, which is the end if none matches; nothing if it is not known.
std::optional<size_t> chosen_case(const ir_switch &choice)
{
   const ir_expression &selector = *choice.selector;
   size_t chosen = choice.cases.size();
   if (!selector.is_constant())
      return chosen == 0 || (chosen == 1 && choice.cases[0].is_default) ? std::optional<size_t>(0)
                                                                        : std::nullopt;
   for (size_t i = 0; i < choice.cases.size(); i++) {
      if (std::ranges::count(choice.cases[i].values, selector.values()[0]) > 0)
         return i;
      if (choice.cases[i].is_default)
         chosen = i;
   }
   return chosen;
}

} // namespace

std::optional<ir_list> fold_branch(ir_builder &builder, ir_statement &statement)
{
   if (auto *branch = statement.as<ir_if>()) {
      if (!branch->condition->is_constant())
         return std::nullopt;
      return std::exchange(branch->condition->values()[0] ? branch->then_body : branch->else_body,
                           {});
   }

   ir_switch &choice = *statement.as<ir_switch>();
   const std::optional<size_t> first = chosen_case(choice);
   if (!first)
      return std::nullopt;
   ir_list result;
   builder.within(result, [&] {
      ir_block *block = builder.emit_block();
      for (ir_case &label : choice.cases.subspan(*first))
         block->body.splice_before(nullptr, label.body);
      retarget_breaks(block->body, choice, *block);
   });
   return result;
}

} // namespace tepui
