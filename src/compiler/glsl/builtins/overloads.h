#pragma once

#include "compiler/glsl/builtins/condition.h"
#include "compiler/glsl/builtins/functions.h"
#include "compiler/glsl/builtins/name_table.h"
#include "util/diagnostics.h"

namespace tepui::glsl {

using type_list = std::span<const ir_type *const>;

/// A search among the overloads of one name.
struct overload_search {
   const language &dialect;
   ir_types &types;
   std::vector<builtin_signature> &found;
   /// What narrows the search; absent to list every overload.
   std::optional<type_list> arguments;
   /// Finds what other dialects have too.
   bool ignores_conditions = false;
};

/// Whether an implicit conversion could lead from the one to the other, in some dialect.
inline bool has_same_shape(const ir_type *argument, const ir_type *parameter)
{
   return argument == parameter || (argument->rows == parameter->rows &&
                                    argument->columns == parameter->columns && argument->rows > 0);
}

inline bool takes_exactly(const builtin_signature &signature, type_list arguments)
{
   for (unsigned i = 0; i < arguments.size(); i++) {
      if (arguments[i] != signature.parameter_types[i])
         return false;
   }
   return true;
}

/// One call, while it is checked and emitted.
struct builtin_call {
   ir_builder &builder;
   const language &dialect;
   builtin_scope &scope;
   builtin_memo &memo;
   std::string_view name;
   const builtin_signature &signature;
   std::span<const builtin_argument> arguments;
   source_location at;

   ir_expression *argument(unsigned index) const { return arguments[index].value; }
   diagnostics &log() const { return *dialect.log; }

   /// The argument as a constant node. If it is none, logs that `what` must be, and gives null.
   ir_expression *constant_argument(unsigned index, std::string_view what) const;
   /// The same for an integer or boolean, which must also lie in a range.
   std::optional<int64_t> integer_argument(unsigned index, std::string_view what, int64_t least,
                                           int64_t most) const;
};

/// The constant that an expression is, looking through `const` variables; or null.
ir_expression *as_constant(ir_expression *value, ir_builder &builder);

/// An atomic on `place`. The arguments from `first` on are its data, then any scope and semantics.
ir_expression *emit_atomic(const builtin_call &call, opcode op, ir_expression *place,
                           unsigned first);

/// The functions on numbers, memory and the pipeline, whose rows are in value_functions.inc.
namespace value_functions {
row_range find(std::string_view name);
/// An empty range past the last row.
row_range range_at(unsigned first);
std::string_view name(unsigned row);
bool is_available(unsigned row, const language &dialect);
void search(row_range rows, const overload_search &search);
/// The first condition of the signature that the dialect does not meet, or else its main one.
const condition &deciding_condition(const builtin_signature &signature, const language &dialect);
builtin_result emit(const builtin_call &call);
} // namespace value_functions

/// The same for the functions on textures and images, in texture_functions.inc.
namespace texture_functions {
row_range find(std::string_view name);
row_range range_at(unsigned first);
std::string_view name(unsigned row);
bool is_available(unsigned row, const language &dialect);
void search(row_range rows, const overload_search &search);
const condition &deciding_condition(const builtin_signature &signature, const language &dialect);
builtin_result emit(const builtin_call &call);

/// Added to their row numbers, so that one number names a row of either table.
constexpr uint16_t first_row = 0x1000;
} // namespace texture_functions

} // namespace tepui::glsl
