#pragma once

#include "compiler/glsl/semantics/calls.h"
#include "compiler/glsl/semantics/variables.h"

namespace tepui::glsl {

/// All the parts that check one file and emit its IR. The parser calls them as it goes.
struct checker {
   checker(unit &result, preprocessor &source, const parser_options &options, diagnostics &log)
      : state(result, source, options, log)
   {
   }

   /// What has to wait for the end of the file.
   void finish(const pragma_state &pragmas);

   context state;
   specialization_constants constants{state};
   stage_layout layout{state, constants};
   name_resolver names{state, layout};
   builtin_functions builtins{state.builder, state.dialect, names};
   variable_declarer variables{state, names, layout, constants};
   block_declarer blocks{state, names, layout};
   function_declarer functions{state, names, builtins};
   call_resolver calls{state, names, builtins, functions};
};

} // namespace tepui::glsl
