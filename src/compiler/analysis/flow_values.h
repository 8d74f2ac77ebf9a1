#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace tepui {

/// The value of each of many slots at the current point of a walk over structured control flow:
/// SSA construction in one pass, after Brandis and Mössenböck.
///
/// Copying all slots at each branch would cost variables times branches. Instead a journal holds
/// what each open construct has overwritten, so an edge costs only what changed before it.
///
///    join end = values.open();
///    (then)  values.add_edge(end);  values.rewind(end);
///    (else)  values.add_edge(end);
///    values.merge(end, make_phi);
template <typename Value>
class flow_values {
public:
   struct change {
      uint32_t slot;
      Value value;
   };
   /// What differs, on one way into a join, from when the join was opened.
   using edge = std::vector<change>;

   struct join {
      size_t journal_start;
      uint32_t outer_scope;
      std::vector<edge> edges;
   };

   /// Adds slots that hold `Value{}`, and returns the first.
   uint32_t add_slots(uint32_t count)
   {
      slots.resize(slots.size() + count);
      return uint32_t(slots.size() - count);
   }

   Value get(uint32_t slot) const { return slots[slot].value; }

   void set(uint32_t slot, Value value)
   {
      slot_state &state = slots[slot];
      if (state.saved_in != scope)
         journal.push_back({slot, std::exchange(state.saved_in, scope), state.value});
      state.value = value;
   }

   /// For a slot that is read only where this write dominates, so that no join needs it.
   void define(uint32_t slot, Value value) { slots[slot].value = value; }

   /// Joins are merged in the reverse order of their opening.
   join open() { return {journal.size(), std::exchange(scope, ++scopes), {}}; }

   edge changes_since(const join &start) const
   {
      edge changes;
      for (size_t i = start.journal_start; i < journal.size(); i++)
         changes.push_back({journal[i].slot, get(journal[i].slot)});
      return changes;
   }

   /// Calls `visit(slot, value before)` for what was set since the join was opened. A slot may come
   /// more than once, and first with the value that it had then.
   template <typename Visit>
   void for_each_overwritten(const join &start, Visit &&visit) const
   {
      for (size_t i = start.journal_start; i < journal.size(); i++)
         visit(journal[i].slot, journal[i].value);
   }

   void add_edge(join &target) const { target.edges.push_back(changes_since(target)); }

   /// Undoes all that was set since the innermost join was opened.
   void rewind(const join &start)
   {
      for (; journal.size() > start.journal_start; journal.pop_back()) {
         const overwritten &last = journal.back();
         slots[last.slot].value = last.value;
         slots[last.slot].saved_in = last.saved_in;
      }
   }

   /// Sets each slot that an edge changed to `combine(its value on each edge)`.
   template <typename Combine>
   void merge(const join &target, Combine &&combine)
   {
      rewind(target);
      scope = target.outer_scope;

      const size_t width = target.edges.size();
      std::vector<uint32_t> changed;
      std::vector<Value> table;
      for (size_t column = 0; column < width; column++) {
         for (const auto &[slot, value] : target.edges[column]) {
            uint32_t &row = slots[slot].merge_row;
            if (row >= changed.size() || changed[row] != slot) {
               row = uint32_t(changed.size());
               changed.push_back(slot);
               table.insert(table.end(), width, get(slot));
            }
            table[row * width + column] = value;
         }
      }
      for (size_t row = 0; row < changed.size(); row++)
         set(changed[row], combine(std::span<const Value>(&table[row * width], width)));
   }

private:
   struct slot_state {
      Value value{};
      /// The scope whose part of the journal has this slot already.
      uint32_t saved_in = 0;
      uint32_t merge_row = 0;
   };

   struct overwritten {
      uint32_t slot;
      uint32_t saved_in;
      Value value;
   };

   std::vector<slot_state> slots;
   std::vector<overwritten> journal;
   uint32_t scope = 0;
   uint32_t scopes = 0;
};

} // namespace tepui
