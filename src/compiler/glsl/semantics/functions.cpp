#include "compiler/glsl/semantics/functions.h"

#include "compiler/glsl/semantics/conversions.h"
#include "util/limits.h"

#include <algorithm>

namespace tepui::glsl {
namespace {

variable_mode direction_of(const qualifier_list &list)
{
   if (list.has(keyword::inout) || (list.has(keyword::in) && list.has(keyword::out)))
      return variable_mode::parameter_inout;
   return list.has(keyword::out) ? variable_mode::parameter_out : variable_mode::parameter_in;
}

} // namespace

bool have_same_types(std::span<ir_variable *const> left, std::span<ir_variable *const> right)
{
   return std::ranges::equal(left, right, {}, &ir_variable::type, &ir_variable::type);
}

bool have_same_qualifiers(std::span<ir_variable *const> left, std::span<ir_variable *const> right)
{
   return std::ranges::equal(left, right, [](const ir_variable *a, const ir_variable *b) {
      return a->mode == b->mode && a->is_declared_const == b->is_declared_const &&
             a->qualifiers.access == b->qualifiers.access &&
             precision_in_use(a->qualifiers.precision) == precision_in_use(b->qualifiers.precision);
   });
}

void function_declarer::check_return_type(const function_syntax &syntax)
{
   const qualifier_list &list = syntax.qualifiers;
   const declarator &declared = syntax.declared;
   const ir_type *type = declared.type;
   allow_only(state, list,
              precision_keywords |
                 set_of(keyword::precise, keyword::nonuniform, keyword::subroutine),
              list.subroutine_types.empty() ? 0 : set_of(layout_id::index), "a function");
   if (!type->is_void() && require_whole_value(state, type, declared.at, "returned")) {
      check_object_type(state, declared, false);
      require_arithmetic(state, type, declared.at);
   }
   if (declared.text() == "main" && (!type->is_void() || !syntax.parameters.empty()))
      state.log.error(declared.at, "'main' must return 'void' and take no parameters");
}

ir_variable *function_declarer::create_parameter(const member_syntax &parameter)
{
   const auto &[list, declared] = parameter;
   const ir_type *type = declared.type;
   const ir_type *element = type->without_arrays();
   const keyword_set memory =
      element->base == base_type::image || element->is_reference() || element->is_error()
         ? memory_keywords
         : 0;
   allow_only(state, list,
              set_between(keyword::constant, keyword::inout) | precision_keywords |
                 set_of(keyword::precise, keyword::nonuniform) | memory,
              0, "this parameter");

   variable_mode mode = direction_of(list);
   if (list.has(keyword::inout) && (list.has(keyword::in) || list.has(keyword::out)))
      state.log.error(list.at, "'inout' cannot be added to 'in' or 'out'");
   else if (list.has(keyword::in) && list.has(keyword::out))
      state.dialect.require(features::pack_420, list.at, "'in' together with 'out'");
   if (mode != variable_mode::parameter_in && list.has(keyword::constant))
      state.log.error(list.at, "an 'out' or 'inout' parameter cannot be 'const'");
   if (mode != variable_mode::parameter_in && type->contains_opaque &&
       element->base != base_type::ray_query)
      state.log.error(list.at, "a parameter of the opaque type '{}' can only be 'in'",
                      type_name(type));
   if (mode != variable_mode::parameter_in && type->is_array())
      state.dialect.require({120, 100}, declared.at, "an array as an 'out' or 'inout' parameter");
   if (type->contains_opaque)
      mode = variable_mode::parameter_in;

   if (type->is_void() || type->contains_unsized_array) {
      state.log.error(declared.at, "a parameter cannot be {}",
                      type->is_void() ? "'void'" : "an array without a size");
      type = &error_type;
   } else if (check_object_type(state, declared, false)) {
      require_arithmetic(state, type, declared.at);
   }
   ir_variable *variable = state.shader.create_variable(mode, type, declared.text());
   variable->declared_at = declared.at;
   variable->qualifiers = list.to_ir();
   if (element->is_reference())
      variable->qualifiers.access &= access_restrict;
   variable->qualifiers.precision = declared_precision(state, list, type, declared.at);
   variable->is_declared_const = list.has(keyword::constant);
   return variable;
}

/// GLSL ES 1.00 lets a built-in function be overloaded, and later versions not even that.
bool function_declarer::check_builtin_clash(const function_syntax &syntax,
                                            std::span<ir_variable *const> parameters)
{
   const builtin_function builtin =
      state.dialect.es ? find_builtin_function(syntax.declared.text()) : builtin_function();
   if (!builtin || !builtins.is_available(builtin))
      return true;
   const auto is_same = [&](const builtin_signature &signature) {
      return std::ranges::equal(signature.parameters(), parameters, {}, {}, &ir_variable::type);
   };
   if (state.dialect.version < 300 &&
       std::ranges::none_of(builtins.all_signatures(builtin), is_same))
      return true;
   state.log.error(syntax.declared.at,
                   "GLSL ES does not let the built-in function '{}' be declared again",
                   syntax.declared.text());
   return false;
}

symbol *function_declarer::symbol_for(const declarator &declared)
{
   const bool has_own_names = !state.dialect.es && state.dialect.version == 110;
   for (symbol *entry = state.symbols.find(declared.name); entry;
        entry = has_own_names || !state.symbols.is_global() ? entry->hidden : nullptr) {
      if (entry->kind == symbol_kind::function)
         return entry;
   }
   if (state.symbols.is_global())
      return names.declare(symbol_kind::function, declared);
   return state.symbols.add_global(symbol_kind::function, declared.name, declared.at);
}

/// The function that this declares again, or null.
ir_function *function_declarer::match_earlier(const function_syntax &syntax, const symbol &entry,
                                              std::span<ir_variable *const> parameters,
                                              precision_level precision)
{
   const declarator &declared = syntax.declared;
   uint32_t others = 0;
   for (const user_function *overload = entry.overloads; overload; overload = overload->next) {
      ir_function &earlier = *overload->code;
      const bool is_same = have_same_types(earlier.parameters, parameters);
      if (!is_same && ++others == limits::overloads)
         state.log.fatal(declared.at, "'{}' has more than {} overloads", declared.text(),
                         limits::overloads);
      const char *problem = nullptr;
      if (overload->is_subroutine || (syntax.qualifiers.has(keyword::subroutine) && !is_same))
         problem = "cannot be overloaded, since it is a subroutine";
      else if (!is_same)
         continue;
      else if (earlier.return_type != declared.type ||
               precision_in_use(earlier.return_precision) != precision_in_use(precision))
         problem = "was declared with another return type";
      else if (!have_same_qualifiers(earlier.parameters, parameters))
         problem = "was declared with other qualifiers on its parameters";
      else if (syntax.has_body && earlier.is_defined)
         problem = "is already defined";
      else if (!syntax.has_body && !earlier.is_defined && state.dialect.es &&
               state.dialect.version == 100)
         problem = "may have only one prototype in GLSL ES 1.00";
      if (!problem)
         return &earlier;
      state.log.error(declared.at, "'{}' {}", declared.text(), problem);
      state.log.note(earlier.declared_at, "it was declared here");
      return state.shader.create_function(declared.text(), declared.type, parameters);
   }
   return nullptr;
}

ir_function *function_declarer::declare(const function_syntax &syntax)
{
   const qualifier_list &list = syntax.qualifiers;
   const declarator &declared = syntax.declared;
   if (!state.symbols.is_global() && state.dialect.at_least(state.is_lenient() ? never : 120, 100))
      state.log.error(declared.at, "a function must be declared at global scope");
   check_return_type(syntax);
   const precision_level precision = declared_precision(state, list, declared.type, declared.at);
   parameter_list.clear();
   for (const member_syntax &parameter : syntax.parameters)
      parameter_list.push_back(create_parameter(parameter));

   ir_function *function = nullptr;
   symbol *entry = nullptr;
   if (list.has(keyword::subroutine) && list.subroutine_types.empty()) {
      declare_subroutine_type(syntax, parameter_list);
      if (!syntax.has_body)
         return nullptr;
   } else if (check_builtin_clash(syntax, parameter_list)) {
      entry = symbol_for(declared);
      function = match_earlier(syntax, *entry, parameter_list, precision);
   }
   if (!function) {
      function = state.shader.create_function(declared.text(), declared.type, parameter_list);
      function->declared_at = declared.at;
      if (entry)
         entry->overloads = state.scratch.create<user_function>(function, entry->overloads);
   }
   function->return_precision = precision;
   function->returns_precise |= list.has(keyword::precise);
   if (entry && !list.subroutine_types.empty())
      add_subroutine(syntax, *entry->overloads);
   if (syntax.has_body) {
      std::ranges::copy(parameter_list, function->parameters.begin());
      function->declared_at = declared.at;
      function->is_defined = true;
   }
   return function;
}

void function_declarer::declare_parameters(const function_syntax &syntax,
                                           const ir_function &function)
{
   for (size_t i = 0; i < syntax.parameters.size(); i++) {
      const auto &[list, declared] = syntax.parameters[i];
      if (!declared.name && !state.is_lenient() && !declared.type->is_void())
         state.log.error(declared.at, "the parameter of a definition needs a name");
      if (!declared.name)
         continue;
      ir_variable *variable = function.parameters[i];
      symbol *entry = names.declare(
         variable->type->is_error() ? symbol_kind::invalid : symbol_kind::variable, declared);
      entry->variable = variable;
      entry->precision = precision_in_use(variable->qualifiers.precision);
      entry->is_nonuniform = list.has(keyword::nonuniform);
   }
}

} // namespace tepui::glsl
