#pragma once

#include "compiler/glsl/semantics/functions.h"
#include "compiler/glsl/semantics/overloads.h"

namespace tepui::glsl {

/// Chooses the overload of a call, and emits it with the copies in and out (GLSL 4.60, 6.1.1).
/// The arguments come unread, since the overload decides which of them are places.
class call_resolver {
public:
   call_resolver(context &state, name_resolver &names, builtin_functions &builtins,
                 function_declarer &functions)
      : state(state), names(names), builtins(builtins), functions(functions)
   {
   }

   value call(located_name name, std::span<argument> arguments);
   /// The selector is a subroutine uniform, or an element of an array of them.
   value call_subroutine(argument selector, std::span<argument> arguments);
   value call_debug_printf(std::string_view format, std::span<argument> arguments,
                           source_location at);

private:
   struct copy_out {
      value target;
      ir_variable *local;
   };

   bool gather_types(std::span<const argument> arguments);
   const symbol *find_function(const identifier *name) const;
   value report_no_match(located_name name, const symbol *entry, builtin_function builtin);
   void list_candidates(located_name name, std::span<const candidate> overloads);
   bool pass_arguments(const candidate &callee, std::span<argument> arguments, value &inherited);
   bool pass_out(const candidate &callee, size_t index, argument &given);
   void check_opaque_argument(const ir_variable &parameter, const value &given);
   value emit_call(const candidate &callee, std::span<argument> arguments, source_location at,
                   ir_expression *selector = nullptr);
   value emit_builtin(const candidate &callee, std::span<argument> arguments, located_name name);
   value finish(value result);
   std::span<const builtin_argument> as_builtin_arguments(std::span<const argument> arguments);

   context &state;
   name_resolver &names;
   builtin_functions &builtins;
   function_declarer &functions;
   // Kept between calls for their memory. The arguments are parsed first, so no use is nested.
   std::vector<const ir_type *> types;
   std::vector<builtin_signature> signatures;
   std::vector<candidate> candidates;
   std::vector<copy_out> copies;
   std::vector<builtin_argument> builtin_arguments;
   std::vector<ir_expression *> trees;
};

} // namespace tepui::glsl
