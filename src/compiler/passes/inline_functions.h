#pragma once

#include "compiler/ir/shader.h"

namespace tepui {

class diagnostics;

struct inlining_options {
   enum class policy : uint8_t {
      everything,
      /// The callees in `chosen`.
      chosen,
      /// Those that add little code. At a limit the call stays, so this never fails.
      profitable,
   };

   policy callees = policy::everything;
   /// By function id.
   std::vector<bool> chosen;
};

/// Replaces calls by the bodies of their callees, then drops the functions that the entry point no
/// longer reaches and renumbers the rest. Passing a limit on growth or depth is a fatal error.
bool inline_functions(ir_shader &shader, const inlining_options &options, diagnostics &log);

} // namespace tepui
