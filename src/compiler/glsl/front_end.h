#pragma once

#include "compiler/glsl/preprocessor.h"
#include "compiler/ir/shader.h"

namespace tepui::glsl {

struct parser_options {
   /// Resources need no binding, and inputs and outputs no location: the linker gives them theirs.
   bool assigns_bindings = false;
   bool assigns_locations = false;
   bool keeps_names = false;
};

/// One checked file. Until it is linked it may lack `main`, call functions that it only declares,
/// and have implicitly sized arrays.
struct unit {
   ir_shader shader;
   language dialect;
   /// Assigns the globals whose initialisers are not constant; null if there are none. The linker
   /// calls it at the start of `main`.
   ir_function *global_initializer = nullptr;
};

/// Parses and checks all the tokens. The unit is of no use if the log has errors.
unit parse(preprocessor &tokens, const parser_options &options, diagnostics &log);

} // namespace tepui::glsl
