#pragma once

#include "compiler/ir/builder.h"

namespace tepui {

/// The simplest known form of a value whose operands are simplified already: the node itself, or
/// a tree that has taken over its operands. It may insert temporaries at the builder's cursor. The
/// result can be a little deeper, so call this only in trees within `rewriting_depth`.
///
/// Passes call this as they rewrite, so that what one change makes constant is known to the next
/// statement within the same sweep.
ir_expression *simplify(ir_builder &builder, ir_expression *value);

/// The rules of algebra_rules.inc, which simplify() tries last. Null if none applies.
ir_expression *apply_algebra_rules(ir_builder &builder, ir_expression &value);

} // namespace tepui
