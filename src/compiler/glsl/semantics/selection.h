#pragma once

#include "compiler/glsl/semantics/context.h"

namespace tepui::glsl {

/// An operand that may not be evaluated at all, with its statements kept aside.
struct lazy_operand {
   ir_list statements;
   value content;
};

/// `&&` or `||`.
value apply_short_circuit(context &state, token_kind operation, value left, lazy_operand &right);

/// One `condition ? chosen :` of a chain. The first condition has no statements of its own.
struct conditional_arm {
   lazy_operand condition;
   lazy_operand chosen;
   source_location at;
};

/// How many lists deep apply_conditional may put the statements of an operand.
constexpr uint32_t conditional_depth = 5;

/// `a ? b : c ? d : last`, of any length.
value apply_conditional(context &state, std::span<conditional_arm> arms, lazy_operand &last);

} // namespace tepui::glsl
