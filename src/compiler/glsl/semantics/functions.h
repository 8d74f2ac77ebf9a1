#pragma once

#include "compiler/glsl/semantics/blocks.h"

namespace tepui::glsl {

/// One overload. Its parameters' variables say how each is passed.
struct user_function {
   ir_function *code = nullptr;
   user_function *next = nullptr;
   bool is_subroutine = false;
};

struct subroutine_type {
   identifier *name = nullptr;
   /// The signature.
   const ir_type *return_type = nullptr;
   std::span<ir_variable *> parameters;
   /// Takes the value of a subroutine uniform, then the arguments. Made at the first call.
   ir_function *dispatcher = nullptr;
};

struct function_syntax {
   const qualifier_list &qualifiers;
   /// With the return type.
   declarator declared;
   /// Their names may be null.
   std::span<const member_syntax> parameters;
   bool has_body = false;
};

/// Checks the declarations of functions and subroutines, and makes them (GLSL 4.60, 6.1).
class function_declarer {
public:
   function_declarer(context &state, name_resolver &names, builtin_functions &builtins)
      : state(state), names(names), builtins(builtins)
   {
   }

   /// If there is a body, this gives a function that has none yet, even after an error.
   ir_function *declare(const function_syntax &syntax);
   /// Brings the parameters into the current scope.
   void declare_parameters(const function_syntax &syntax, const ir_function &function);

   void declare_subroutine_uniform(const qualifier_list &list, subroutine_type &type,
                                   const declarator &declared);
   ir_function *dispatcher_of(subroutine_type &type);

private:
   void check_return_type(const function_syntax &syntax);
   ir_variable *create_parameter(const member_syntax &parameter);
   bool check_builtin_clash(const function_syntax &syntax,
                            std::span<ir_variable *const> parameters);
   symbol *symbol_for(const declarator &declared);
   ir_function *match_earlier(const function_syntax &syntax, const symbol &entry,
                              std::span<ir_variable *const> parameters, precision_level precision);
   void declare_subroutine_type(const function_syntax &syntax,
                                std::span<ir_variable *const> parameters);
   void add_subroutine(const function_syntax &syntax, user_function &function);

   context &state;
   name_resolver &names;
   builtin_functions &builtins;
   std::vector<ir_variable *> parameter_list;
};

/// Whether two lists have the same types, and also the same qualifiers.
bool have_same_types(std::span<ir_variable *const> left, std::span<ir_variable *const> right);
bool have_same_qualifiers(std::span<ir_variable *const> left, std::span<ir_variable *const> right);

} // namespace tepui::glsl
