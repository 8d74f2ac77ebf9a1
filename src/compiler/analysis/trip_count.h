#pragma once

#include "compiler/ir/shader.h"

namespace tepui {

/// How a loop is certain to end, unless it ends sooner.
struct loop_trips {
   /// The times that the body and the continuing part both run to their ends.
   uint32_t complete = 0;
   /// After those, the body runs up to this statement, which leaves the loop. Null if the exit
   /// condition ends the last complete trip.
   ir_statement *exit = nullptr;
};

/// Counts trips by running, on constants, the scalar assignments that stand directly in a loop.
/// Unlike matching `i += step` against `i < bound`, that is right for every type, operation and
/// overflow, and for the chains of copies that phis become.
class trip_counter {
public:
   /// Nothing if it is not known, or more than `limit`. It takes time for each trip that it runs.
   std::optional<loop_trips> count(ir_loop &loop, uint32_t limit);

private:
   struct variable_state {
      ir_scalar value = 0;
      /// These are numbers of calls of count(), so that nothing has to be cleared between them.
      uint32_t known_in = 0;
      uint32_t unstable_in = 0;
   };

   variable_state &state_of(const ir_variable &variable);
   std::optional<ir_scalar> value_of(const ir_expression &node);
   void execute(const ir_statement &statement);
   void find_initial_values(const ir_loop &loop);
   void mark_unstable(const ir_statement &statement);
   const ir_statement *find_unstable(ir_loop &loop);

   std::vector<variable_state> variables;
   uint32_t serial = 0;
};

} // namespace tepui
