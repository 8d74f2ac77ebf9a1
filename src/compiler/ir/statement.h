#pragma once

#include "compiler/ir/expression.h"
#include "util/arena.h"

namespace tepui {

enum class statement_kind : uint8_t {
   assign,
   effect,
   block,
   if_then,
   switch_on,
   loop,
   break_out,
   continue_loop,
   return_from,
};

struct ir_statement {
   statement_kind kind;
   source_location location;
   ir_statement *previous = nullptr;
   ir_statement *next = nullptr;

   explicit ir_statement(statement_kind kind) : kind(kind) {}

   /// Null if this is another kind.
   template <typename Node>
   Node *as()
   {
      return kind == Node::tag ? static_cast<Node *>(this) : nullptr;
   }
   template <typename Node>
   const Node *as() const
   {
      return kind == Node::tag ? static_cast<const Node *>(this) : nullptr;
   }

   /// A break, continue, return or terminating effect. What follows it in its list never runs.
   bool is_jump() const;
};

/// Statements in order. A loop over one may remove the current statement or insert around it; what
/// it inserts directly after is not visited.
class ir_list {
public:
   class iterator {
   public:
      explicit iterator(ir_statement *first)
         : current(first), following(first ? first->next : first)
      {
         prefetch_past(current, walk_direction::forward);
         __builtin_prefetch(following);
      }
      ir_statement &operator*() const { return *current; }
      void operator++() { *this = iterator(following); }
      bool operator==(const iterator &other) const { return current == other.current; }

   private:
      ir_statement *current;
      ir_statement *following;
   };

   iterator begin() const { return iterator(head); }
   iterator end() const { return iterator(nullptr); }
   ir_statement *first() const { return head; }
   ir_statement *last() const { return tail; }
   bool is_empty() const { return head == nullptr; }

   /// A null `position` is the end.
   void insert_before(ir_statement *position, ir_statement *statement);
   void push_back(ir_statement *statement) { insert_before(nullptr, statement); }
   /// Moves all of `other` here, in constant time.
   void splice_before(ir_statement *position, ir_list &other);
   void remove(ir_statement *statement);
   /// Takes out all that follows `position` (everything, if it is null), in constant time.
   ir_list split_after(ir_statement *position);

private:
   ir_statement *head = nullptr;
   ir_statement *tail = nullptr;
};

template <statement_kind Kind>
struct ir_tagged_statement : ir_statement {
   static constexpr statement_kind tag = Kind;
   ir_tagged_statement() : ir_statement(Kind) {}
};

/// The value and the target's indices are evaluated before anything is written.
struct ir_assign : ir_tagged_statement<statement_kind::assign> {
   /// 0 writes the whole target. Otherwise some, not all, components of a vector: the value has
   /// one component for each bit, in order.
   uint8_t write_mask = 0;
   ir_expression *target = nullptr; ///< a path
   ir_expression *value = nullptr;
};

/// An operation that has property::statement: a call, load, atomic, derivative and so on.
struct ir_effect : ir_tagged_statement<statement_kind::effect> {
   /// A temporary; null if there is no result or it is unused.
   ir_variable *result = nullptr;
   ir_expression *operation = nullptr;
};

/// Something to break out of.
struct ir_block : ir_tagged_statement<statement_kind::block> {
   ir_list body;
};

/// From control-flow attributes. `expand` is flatten or unroll; `keep` is their opposite.
TEPUI_NAMED_ENUM(control_hint, none, expand, keep)

struct ir_if : ir_tagged_statement<statement_kind::if_then> {
   control_hint hint = control_hint::none;
   ir_expression *condition = nullptr;
   ir_list then_body;
   ir_list else_body;
};

struct ir_case {
   std::span<const ir_scalar> values;
   bool is_default = false;
   /// Falls through to the next case.
   ir_list body;
};

struct ir_switch : ir_tagged_statement<statement_kind::switch_on> {
   control_hint hint = control_hint::none;
   ir_expression *selector = nullptr;
   std::span<ir_case> cases;
};

/// Repeats the body, then the continuing part, until a break or the exit condition ends it.
struct ir_loop : ir_tagged_statement<statement_kind::loop> {
   control_hint hint = control_hint::none;
   ir_list body;
   /// Where `continue` goes. No break, continue or return leaves it.
   ir_list continuing;
   /// Evaluated as if at the end of the continuing part, for do-while. May be null.
   ir_expression *exit_condition = nullptr;
};

struct ir_break : ir_tagged_statement<statement_kind::break_out> {
   /// Any enclosing block, switch or loop.
   ir_statement *target = nullptr;
};

struct ir_continue : ir_tagged_statement<statement_kind::continue_loop> {
   /// Any enclosing loop.
   ir_loop *target = nullptr;
};

struct ir_return : ir_tagged_statement<statement_kind::return_from> {
   ir_expression *value = nullptr;
};

} // namespace tepui
