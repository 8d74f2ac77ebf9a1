#pragma once

#include "compiler/analysis/dependent_functions.h"
#include "util/hash_map.h"

namespace tepui {

/// What a run of components holds: constants, or a copy of another variable's, or both, or neither.
struct known_value {
   const ir_scalar *constants = nullptr;
   ir_variable *source = nullptr;
   uint32_t offset = 0;
   /// The run was written in pieces, so its components may be better known one by one.
   bool is_fragmented = false;

   known_value advanced(uint32_t components) const
   {
      return {constants ? constants + components : nullptr, source, offset + components};
   }
};

/// The state of copy propagation: for each component of each variable, a trace of (time, value)
/// records. propagate_copies.cpp explains the rules.
///
/// A write of a whole variable is one record, whatever its size, and a component gets a trace of
/// its own only when it is written apart. All records are on one stack, so leaving a branch takes
/// time for what the branch wrote and for nothing else.
class value_traces {
public:
   /// Larger parts are followed only as a whole.
   static constexpr uint32_t component_limit = 64;

   explicit value_traces(const ir_shader &shader);

   /// Whether its type can be taken apart and put together by flattened offsets.
   bool can_trace(const ir_variable &variable)
   {
      return variable.type->rows > 0 || traits_of(*variable.type) != type_traits::irregular;
   }

   /// Starts a statement. All its writes happen at the same time.
   void tick() { now++; }
   void write(ir_variable &variable, uint32_t offset, uint32_t count, known_value value);
   /// Forgets the globals and outputs that a callee can write.
   void forget_written_by(const ir_function &callee);
   /// The oldest source that still holds the value, which may be the variable itself.
   known_value read(ir_variable &variable, uint32_t offset, uint32_t count);

   struct scope {
      uint32_t records;
      uint32_t pending;
   };

   scope open_scope() const { return {uint32_t(records.size()), uint32_t(pending.size())}; }
   /// Undoes the writes since a scope was opened, and notes them as pending.
   void close_scope(scope opened);
   /// Where paths meet: records unknown for what is pending since `first`.
   void join(scope first);
   /// Keeps what is pending since `first` for the next join_jumps(): that path ended in a jump.
   void defer(scope first);
   uint32_t deferred_count() const { return uint32_t(deferred.size()); }
   /// At the end of what jumps can name: records unknown for what was deferred within it.
   void join_jumps(uint32_t first);
   /// Between functions.
   void clear();

private:
   static constexpr uint32_t whole = UINT32_MAX;

   enum class type_traits : uint8_t { not_computed, plain, has_references, irregular };

   struct slot {
      ir_variable *variable;
      uint32_t component;
   };

   struct record {
      uint32_t time = 0;
      /// The record before it in its trace. Record 0 stands for "never written".
      uint32_t previous = 0;
      slot written = {};
      known_value value;
   };

   struct variable_state {
      uint32_t newest_whole = 0;
      /// Into `heads`, for a small variable that was written in parts.
      uint32_t first_head = 0;
      /// Leaving a scope does not turn this back: it is an upper bound.
      uint32_t last_partial_write = 0;
   };

   type_traits traits_of(const ir_type &type);
   variable_state &state_of(const ir_variable &variable);
   uint32_t &head_of(slot place);
   uint32_t newest_of_component(const ir_variable &variable, uint32_t component);
   void push(slot place, known_value value);
   void forget(slot place);
   const record *as_of(uint32_t newest, uint32_t time) const;
   uint32_t last_call_that_wrote(const ir_variable &variable) const;
   uint32_t last_write(const ir_variable &variable, uint32_t offset, uint32_t count);
   bool copy_still_holds(const known_value &copy, uint32_t count, uint32_t copied_at);
   const ir_scalar *initial_value(const ir_variable &variable, uint32_t offset, uint32_t count);

   const ir_shader &shader;
   const dependent_functions dependents;
   uint32_t now = 0;
   std::vector<record> records;
   std::vector<variable_state> states;
   std::vector<uint32_t> heads;
   /// For the components of larger variables.
   hash_map<uint64_t, uint32_t> sparse_heads;
   std::vector<slot> pending;
   std::vector<slot> deferred;
   std::vector<type_traits> traits;
   uint32_t called_at[dependent_functions::set_count] = {};
};

} // namespace tepui
