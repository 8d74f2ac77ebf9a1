#pragma once

#include "compiler/glsl/builtins/overloads.h"

namespace tepui::glsl {

/// The shape of a result or parameter. The first four follow the row's generic type.
enum class extent : uint8_t { same, transposed, column, row, one, two, three, four, matrix_4x3 };

struct type_pattern {
   /// `error` stands for the base of the generic type.
   base_type base = base_type::none;
   extent shape = extent::one;
   parameter_passing passing = parameter_passing::in;
};

/// What the generic type may be.
struct type_family {
   /// A bit for each base_type.
   uint16_t bases;
   /// Bit `4 * (columns - 1) + (rows - 1)` for each shape.
   uint16_t shapes;
};

/// How a call becomes IR.
enum class recipe_kind : uint8_t {
   /// The opcode, on the arguments as they are or in reverse order.
   operation,
   reversed,
   bitcast,
   radians,
   degrees,
   modf,
   frexp,
   add_carry,
   subtract_borrow,
   multiply_extended,
   /// The opcode, twice.
   of_three,
   median,
   derivative,
   noise,
   ftransform,
   interpolate,
   atomic,
   counter,
   counter_increment,
   counter_decrement,
   counter_subtract,
   /// The number holds the storage semantics.
   barrier,
   subgroup_barrier,
   device_memory_barrier,
   workgroup_memory_barrier,
   subgroup_memory_barrier,
   scoped_barrier,
   stream,
   /// The number is the opcode that combines.
   reduction,
   ballot_64,
   /// The opcode, with the signature's result type and the number as its payload.
   typed,
   ray_query_get,
   with_payload,
   emit_mesh_tasks,
};

struct recipe {
   constexpr recipe(opcode op = opcode::undefined) : op(op) {}
   constexpr recipe(recipe_kind kind, opcode op = opcode::undefined) : kind(kind), op(op) {}
   template <typename Number>
   constexpr recipe(recipe_kind kind, opcode op, Number number)
      : kind(kind), op(op), number(uint16_t(number))
   {
   }

   recipe_kind kind = recipe_kind::operation;
   opcode op;
   uint16_t number = 0;
};

struct value_row {
   type_pattern result;
   /// Up to the first that is `void`.
   type_pattern parameters[builtin_signature::max_parameters];
   type_family family;
   condition available;
   recipe how;
};

builtin_result emit_value_function(const recipe &how, const builtin_call &call);

/// The recipes from `atomic` to `scoped_barrier`.
ir_expression *emit_memory_function(const recipe &how, const builtin_call &call);

} // namespace tepui::glsl
