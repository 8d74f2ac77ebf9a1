#include "compiler/glsl/builtins/resource_limits.h"
#include "compiler/glsl/semantics/functions.h"

#include <algorithm>

namespace tepui::glsl {
namespace {

constexpr gate explicit_locations{430, never, {extension::ARB_explicit_uniform_location}};

} // namespace

void function_declarer::declare_subroutine_type(const function_syntax &syntax,
                                                std::span<ir_variable *const> parameters)
{
   const declarator &declared = syntax.declared;
   if (syntax.has_body)
      state.log.error(declared.at, "a subroutine type cannot have a body");
   if (state.dialect.targets_spirv())
      state.log.error(syntax.qualifiers.at, "SPIR-V has no subroutines");
   names.declare(symbol_kind::subroutine_type, declared)->subroutine =
      state.scratch.create<subroutine_type>(declared.name, declared.type,
                                            state.scratch.copy_array(parameters));
}

void function_declarer::add_subroutine(const function_syntax &syntax, user_function &function)
{
   const qualifier_list &list = syntax.qualifiers;
   std::vector<subroutine_function> &all = state.output.subroutine_functions;
   if (!syntax.has_body)
      return state.log.error(syntax.declared.at, "a subroutine needs a body");
   const int32_t index = list.get(layout_id::index, 0);
   if (index >= resource_limits::max_subroutines || all.size() >= resource_limits::max_subroutines)
      return state.log.error(list.at, "a stage may have {} subroutines, numbered from 0",
                             resource_limits::max_subroutines);
   subroutine_function added{function.code, uint32_t(index), list.has(layout_id::index)};
   if (added.has_explicit_index) {
      state.dialect.require(explicit_locations, list.at, "an 'index' on a subroutine");
      if (std::ranges::any_of(all, [&](const subroutine_function &other) {
             return other.has_explicit_index && other.index == added.index;
          }))
         state.log.error(list.at, "another subroutine has the index {}", index);
   }
   for (const located_name &name : list.subroutine_types) {
      const symbol *entry = state.symbols.find(name.name);
      if (!entry || entry->kind != symbol_kind::subroutine_type)
         state.log.error(name.at, "'{}' is not a subroutine type", name.text());
      else if (const subroutine_type &type = *entry->subroutine;
               type.return_type != syntax.declared.type ||
               !have_same_types(type.parameters, parameter_list) ||
               !have_same_qualifiers(type.parameters, parameter_list))
         state.log.error(name.at, "'{}' does not have the signature of '{}'",
                         syntax.declared.text(), name.text());
      else
         added.types.emplace_back(name.text());
   }
   function.is_subroutine = true;
   all.push_back(std::move(added));
}

void function_declarer::declare_subroutine_uniform(const qualifier_list &list,
                                                   subroutine_type &type,
                                                   const declarator &declared)
{
   if (!state.symbols.is_global() || !list.has(keyword::uniform) || !list.subroutine_types.empty())
      state.log.error(declared.at,
                      "a variable of a subroutine type must be a 'subroutine uniform'");
   allow_only(state, list, set_of(keyword::subroutine, keyword::uniform),
              set_of(layout_id::location), "a subroutine uniform");
   if (declared.type->contains_unsized_array)
      state.log.error(declared.at, "the array '{}' needs a size", declared.text());
   if (list.has(layout_id::location))
      state.dialect.require(explicit_locations, list.at, "a 'location' on a subroutine uniform");
   if (int64_t(list.get(layout_id::location, 0)) + declared.type->flattened_length() >
       resource_limits::max_subroutine_uniform_locations)
      state.log.error(declared.at, "'{}' goes past the last location of subroutine uniforms",
                      declared.text());

   ir_variable *variable =
      state.shader.create_variable(variable_mode::uniform, declared.type, declared.text());
   variable->declared_at = declared.at;
   variable->qualifiers.location = list.get(layout_id::location);
   symbol *entry = names.declare(symbol_kind::subroutine_uniform, declared);
   entry->variable = variable;
   entry->subroutine = &type;
   state.output.subroutine_uniforms.push_back({variable, std::string(type.name->text)});
}

ir_function *function_declarer::dispatcher_of(subroutine_type &type)
{
   if (type.dispatcher)
      return type.dispatcher;
   std::vector<ir_variable *> parameters{state.shader.create_variable(
      variable_mode::parameter_in, scalar_type(base_type::uint32), "which")};
   parameters.insert(parameters.end(), type.parameters.begin(), type.parameters.end());
   type.dispatcher = state.shader.create_function(type.name->text, type.return_type, parameters);
   type.dispatcher->declared_at = state.builder.location;
   state.output.subroutine_dispatchers.push_back(type.dispatcher);
   return type.dispatcher;
}

} // namespace tepui::glsl
