#pragma once

#include "compiler/glsl/builtins/functions.h"

namespace tepui::glsl {

/// One overload of a call: a built-in's signature, or else a function's parameters.
struct candidate {
   const builtin_signature *builtin = nullptr;
   ir_function *function = nullptr;
   std::span<ir_variable *const> parameters;

   size_t parameter_count() const { return builtin ? builtin->parameter_count : parameters.size(); }
   const ir_type *type(size_t index) const
   {
      return builtin ? builtin->parameter_types[index] : parameters[index]->type;
   }
   bool copies_in(size_t index) const
   {
      return builtin ? builtin->passing[index] == parameter_passing::in
                     : parameters[index]->mode != variable_mode::parameter_out;
   }
   bool copies_out(size_t index) const
   {
      return builtin ? builtin->passing[index] == parameter_passing::out
                     : parameters[index]->mode != variable_mode::parameter_in;
   }

   bool takes_exactly(std::span<const ir_type *const> arguments) const;
   /// Whether implicit conversions make the arguments fit.
   bool takes(const language &dialect, std::span<const ir_type *const> arguments) const;
   /// As in source, without the names of the parameters.
   std::string describe(std::string_view name) const;
};

/// Of candidates that all take the arguments, the one that is better than each other (GLSL 4.60,
/// 6.1), or null.
const candidate *best_candidate(const language &dialect, std::span<const candidate> candidates,
                                std::span<const ir_type *const> arguments);

} // namespace tepui::glsl
