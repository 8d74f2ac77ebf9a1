#pragma once

#include "random/program.h"

namespace tepui::test {

/// A compute shader with one right result: it always ends, reads nothing uninitialised or out of
/// bounds, has no races, and does only exact float arithmetic. `size` is about the most nodes
/// that `main` has.
node generate_program(uint32_t seed, int size);

constexpr int default_program_size = 100;

} // namespace tepui::test
