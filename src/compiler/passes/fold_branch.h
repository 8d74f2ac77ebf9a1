#pragma once

#include "compiler/ir/builder.h"

namespace tepui {

/// If it is known which way an `if` or `switch` goes, takes out of it the statements that should
/// stand in its place. propagate_copies calls this as it goes, since folding one branch makes the
/// next condition constant.
std::optional<ir_list> fold_branch(ir_builder &builder, ir_statement &statement);

} // namespace tepui
