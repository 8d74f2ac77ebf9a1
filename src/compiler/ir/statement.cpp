#include "compiler/ir/statement.h"

namespace tepui {

bool ir_statement::is_jump() const
{
   if (const auto *effect = as<ir_effect>())
      return effect->operation->has(property::terminates);
   return kind == statement_kind::break_out || kind == statement_kind::continue_loop ||
          kind == statement_kind::return_from;
}

void ir_list::insert_before(ir_statement *position, ir_statement *statement)
{
   ir_list single;
   single.head = statement;
   single.tail = statement;
   splice_before(position, single);
}

void ir_list::splice_before(ir_statement *position, ir_list &other)
{
   if (other.is_empty())
      return;
   ir_statement *&backward = position ? position->previous : tail;
   ir_statement *&forward = backward ? backward->next : head;
   other.head->previous = backward;
   other.tail->next = position;
   forward = other.head;
   backward = other.tail;
   other = {};
}

void ir_list::remove(ir_statement *statement)
{
   (statement->previous ? statement->previous->next : head) = statement->next;
   (statement->next ? statement->next->previous : tail) = statement->previous;
   statement->previous = nullptr;
   statement->next = nullptr;
}

ir_list ir_list::split_after(ir_statement *position)
{
   ir_list rest;
   rest.head = std::exchange(position ? position->next : head, nullptr);
   if (rest.head) {
      rest.head->previous = nullptr;
      rest.tail = std::exchange(tail, position);
   }
   return rest;
}

} // namespace tepui
