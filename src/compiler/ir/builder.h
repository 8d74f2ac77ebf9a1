#pragma once

#include "compiler/ir/shader.h"

#include <initializer_list>

namespace tepui {

/// Where a statement goes: before another, or at the end of the list if that is null.
struct ir_cursor {
   ir_list *list = nullptr;
   ir_statement *before = nullptr;
};

/// Operands, as a braced list (which C++ evaluates in order) or any contiguous range.
class operand_list : public std::span<ir_expression *const> {
public:
   using span::span;
   operand_list(std::span<ir_expression *const> operands) : span(operands) {}
   operand_list(const std::initializer_list<ir_expression *> &operands)
      : span(operands.begin(), operands.size())
   {
   }
};

/// A texture operation's operands, by role; null where absent.
struct texture_operands {
   ir_expression *by_role[texture_role_count] = {};

   ir_expression *&operator[](texture_role role) { return by_role[unsigned(role)]; }
   static texture_operands of(const ir_expression &operation);
};

class ir_builder;

/// A value that can have many parents: each conversion to an expression gives a new node.
class ir_reusable {
public:
   ir_reusable() = default;
   ir_reusable(ir_builder &builder, const ir_expression *model) : builder(&builder), model(model) {}

   operator ir_expression *() const;
   const ir_type *type() const { return model->type; }

private:
   ir_builder *builder = nullptr;
   const ir_expression *model = nullptr;
};

/// Makes expressions, and inserts statements at a cursor.
///
/// A node that is passed in becomes part of the result: use clone() or reuse() to use it again.
/// Operations on constants are folded at once, which is how GLSL gets its constant expressions.
class ir_builder {
public:
   explicit ir_builder(ir_shader &shader, ir_cursor cursor = {}) : shader(shader), cursor(cursor) {}

   /// Inserts before a statement from now on, with its source location.
   void move_before(ir_list &list, ir_statement &statement)
   {
      cursor = {&list, &statement};
      location = statement.location;
   }
   void move_to_end(ir_list &list) { cursor = {&list, nullptr}; }

   // Constants

   /// The values are copied.
   ir_expression *constant(const ir_type *type, std::span<const ir_scalar> values);
   /// The same bits, or the same number, in every component.
   ir_expression *constant_bits(const ir_type *type, ir_scalar bits);
   ir_expression *constant_number(const ir_type *type, double value);
   ir_expression *zero(const ir_type *type) { return constant_bits(type, 0); }
   ir_expression *bool_constant(bool value);
   ir_expression *int_constant(int32_t value);
   ir_expression *uint_constant(uint32_t value);
   ir_expression *float_constant(float value);
   ir_expression *undefined(const ir_type *type);

   // Paths and parts. None of these reads memory: see read().

   ir_expression *variable(ir_variable *variable);
   ir_expression *member(ir_expression *base, uint32_t index);
   /// Of an array, matrix or vector. A constant index into a vector outside memory is a swizzle.
   ir_expression *index(ir_expression *base, ir_expression *index);
   /// A member, element, column or component.
   ir_expression *part(ir_expression *base, uint32_t index);
   ir_expression *pointee(ir_expression *reference);
   /// Merges with a swizzle below it, and leaves none that changes nothing.
   ir_expression *swizzle(ir_expression *base, ir_swizzle swizzle);
   ir_expression *component(ir_expression *base, unsigned index);
   ir_expression *splat(ir_expression *scalar, unsigned count);
   /// Turns a swizzle of one component of a path into an index, as an atomic needs.
   ir_expression *as_path(ir_expression *place);
   /// The value of any expression. If it is in memory, that takes a `load` statement.
   ir_expression *read(ir_expression *place);

   // Operations

   /// A vector from scalars and vectors of its base type; anything else from exactly its parts.
   ir_expression *construct(const ir_type *type, operand_list parts);
   /// Of a scalar, vector or matrix. Both return the value itself if it has that type.
   ir_expression *convert(ir_expression *value, base_type base);
   ir_expression *bitcast(ir_expression *value, const ir_type *type);

   /// Any operation whose type follows from its operands.
   ///
   /// A per-component operation may mix scalars with vectors, or apply to matrices: scalars are
   /// repeated and matrices taken by column. An opcode with property::statement is inserted as an
   /// ir_effect, and what comes back is its result, or null if it has none.
   ir_expression *operation(opcode op, operand_list operands, ir_payload payload = {});
   /// As above, with the type given and the operands taken exactly as they are.
   ir_expression *operation(opcode op, const ir_type *type, operand_list operands,
                            ir_payload payload = {});
   ir_expression *texture(opcode op, const ir_type *type, const texture_operands &operands);
   ir_expression *call(ir_function *callee, operand_list arguments);

   /// Exactly this node: nothing is folded, simplified or inserted.
   ir_expression *node(opcode op, const ir_type *type, operand_list operands,
                       ir_payload payload = {});
   /// The constant that a node of constant operands gives, or else the node.
   ir_expression *fold(ir_expression *node);

   // Using a value more than once

   ir_expression *clone(const ir_expression *tree);
   /// Evaluates a value here, into a new temporary.
   ir_variable *store_temporary(ir_expression *value);
   /// The value as it is here. It takes a temporary unless it is a constant or a part of something
   /// immutable, or there is no cursor.
   ir_reusable reuse(ir_expression *value);
   /// The place that a path, or a swizzle of one, names here: its indices are evaluated now.
   ir_reusable reuse_path(ir_expression *path);

   // Statements

   /// The target is a path, or a swizzle of one with no component twice.
   ir_assign *assign(ir_expression *target, ir_expression *value);
   ir_assign *assign(ir_variable *target, ir_expression *value);
   /// These leave the cursor after the new statement: move it into the lists to fill them.
   ir_block *emit_block();
   ir_if *emit_if(ir_expression *condition);
   ir_switch *emit_switch(ir_expression *selector, size_t case_count);
   ir_loop *emit_loop();
   void emit_break(ir_statement *target);
   void emit_continue(ir_loop *target);
   void emit_return(ir_expression *value = nullptr);

   /// Inserts an empty statement of any kind.
   template <typename Node>
   Node *emit()
   {
      Node *statement = shader.memory().create<Node>();
      statement->location = location;
      cursor.list->insert_before(cursor.before, statement);
      return statement;
   }

   /// Runs `fill` with the cursor at the end of `list`.
   template <typename Fill>
   void within(ir_list &list, Fill &&fill)
   {
      const ir_cursor saved = std::exchange(cursor, {&list, nullptr});
      fill();
      cursor = saved;
   }

   /// A loop that runs `fill(ir_reusable index)` for each unsigned index below `count`, which is
   /// not 0.
   template <typename Fill>
   void emit_counted_loop(ir_expression *count, Fill &&fill)
   {
      const auto [loop, counter] = emit_empty_counted_loop(count);
      within(loop->body, [&, counter = counter] { fill(reuse(variable(counter))); });
   }

   ir_shader &shader;
   ir_cursor cursor;
   /// What new statements and operations are given.
   source_location location;
   bool is_precise = false;

private:
   ir_expression *by_column(opcode op, const ir_type *matrix, operand_list operands);
   std::pair<ir_loop *, ir_variable *> emit_empty_counted_loop(ir_expression *count);
};

inline ir_reusable::operator ir_expression *() const
{
   return builder->clone(model);
}

} // namespace tepui
