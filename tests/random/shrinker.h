#pragma once

#include "random/program.h"

#include <functional>

namespace tepui::test {

/// Makes the program smaller, and keeps it well defined, for as long as `still_fails` holds of its
/// text. Some of the texts that are tried do not compile.
void shrink(node &program, const std::function<bool(const std::string &)> &still_fails);

} // namespace tepui::test
