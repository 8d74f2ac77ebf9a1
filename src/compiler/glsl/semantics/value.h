#pragma once

#include "compiler/ir/expression.h"

namespace tepui::glsl {

struct symbol;

/// Whether something is a constant expression by the language's rules (GLSL 4.60, 4.3.3). The
/// builder may fold more than that.
enum class constness : uint8_t { variable, specialized, constant };

/// Only a literal has no precision. Whatever else was declared without one is `highp`.
constexpr precision_level precision_in_use(precision_level declared)
{
   return declared == precision_level::none ? precision_level::highp : declared;
}

/// An expression that has been parsed and checked. Its side effects have been emitted; the tree has
/// not been evaluated, and may still be a place in memory.
struct value {
   /// Never null: `void` and errors have a node of their type.
   ir_expression *tree = nullptr;
   /// The name at the root of a place or constant.
   symbol *origin = nullptr;
   source_location at;
   constness level = constness::variable;
   precision_level precision = precision_level::none;
   /// A name, or a member, element or swizzle of one. It may still be read-only.
   bool is_place : 1 = false;
   /// A place that was swizzled with one component twice.
   bool repeats_component : 1 = false;
   bool is_nonuniform : 1 = false;
   /// By the source, even if the tree shows nothing of it.
   bool is_swizzled : 1 = false;
   bool contains_comma : 1 = false;
   /// At least the height of the tree.
   uint8_t height = 1;

   static value of_constant(ir_expression *tree, source_location at)
   {
      return {.tree = tree, .at = at, .level = constness::constant};
   }

   const ir_type *type() const { return tree->type; }
   bool is_error() const { return type()->is_error(); }
   bool is_constant() const { return level == constness::constant && tree->is_constant(); }

   /// Takes on what an operation inherits from one of its operands.
   void absorb(const value &operand)
   {
      level = operand.level < level ? operand.level : level;
      precision = operand.precision > precision ? operand.precision : precision;
      height = operand.height > height ? operand.height : height;
      is_nonuniform = is_nonuniform || operand.is_nonuniform;
      contains_comma = contains_comma || operand.contains_comma;
   }
};

static_assert(sizeof(value) == 24);

/// A moment in the evaluation of an expression, at which statements can be inserted later.
struct sequence_point {
   ir_statement *after = nullptr;
   uint32_t writes = 0;
};

/// An argument, and the moment just after it was parsed.
struct argument {
   value content;
   sequence_point point;
};

} // namespace tepui::glsl
