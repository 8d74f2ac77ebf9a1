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

/// In ir_variable::highest_indices: an array of descriptors that stays without a size.
constexpr int32_t run_time_sized = INT32_MAX;

/// A function that was declared with `subroutine(types...)`.
struct subroutine_function {
   ir_function *function = nullptr;
   /// What a uniform holds to choose it: its layout(index), or else one that the linker gives.
   uint32_t index = 0;
   bool has_explicit_index = false;
   std::vector<std::string> types;
};

/// In the IR it is a `uint` uniform, or an array of them. A call through it is a call of a function
/// that switches on its value.
struct subroutine_uniform {
   ir_variable *variable = nullptr;
   std::string type;
};

/// A `const` at global scope, which need not be a variable of the IR.
struct global_constant {
   std::string name;
   const ir_expression *value = nullptr;
   source_location declared_at;
};

/// One checked file. Until it is linked it may lack `main`, call functions that it only declares,
/// and have implicitly sized arrays.
struct unit {
   ir_shader shader;
   language dialect;
   /// Assigns the globals whose initialisers are not constant; null if there are none. The linker
   /// calls it at the start of `main`.
   ir_function *global_initializer = nullptr;
   std::vector<subroutine_function> subroutine_functions;
   std::vector<subroutine_uniform> subroutine_uniforms;
   /// Those functions, as prototypes named after their subroutine types. The linker defines them.
   std::vector<ir_function *> subroutine_dispatchers;
   /// Only for desktop OpenGL, where the files of a stage must agree on them.
   std::vector<global_constant> constants;
   /// A bit for each builtin_block that the source redeclared.
   uint8_t redeclared_blocks = 0;
};

/// Parses and checks all the tokens. The unit is of no use if the log has errors.
unit parse(preprocessor &tokens, const parser_options &options, diagnostics &log);

} // namespace tepui::glsl
