#pragma once

#include "compiler/ir/shader.h"

namespace tepui {

/// Which functions reach which sets of variables, directly or through calls. It visits each
/// function once, callees first.
///
/// A set is one bit of a word, so that one walk answers for 64 sets, and the answer takes constant
/// space for each function however many variables there are.
class dependent_functions {
public:
   using variable_sets = uint64_t;
   static constexpr unsigned set_count = 64;

   struct summary {
      variable_sets reads = 0;
      variable_sets writes = 0;
      /// It stores to memory, waits on it, or has an operation with property::side_effect.
      bool has_side_effects = false;
   };

   /// `sets` holds, by variable id, the sets that each variable is in.
   dependent_functions(const ir_shader &shader, std::vector<variable_sets> sets);

   /// Deals the globals and outputs out to the sets in turn: up to 64, each has its own. A shader
   /// with one function has no calls to ask about, and costs nothing.
   explicit dependent_functions(const ir_shader &shader);

   const summary &of(const ir_function &function) const { return summaries[function.id]; }
   variable_sets sets_of(const ir_variable &variable) const
   {
      return variable.id < sets.size() ? sets[variable.id] : 0;
   }

private:
   void summarize_all(const ir_shader &shader);
   void add(summary &result, ir_statement &statement) const;

   std::vector<variable_sets> sets;
   std::vector<summary> summaries;
};

/// The memory_access bits of what a `load` or `image_load` reads; 0 for any other operation.
uint8_t access_of_load(const ir_expression &operation);

} // namespace tepui
