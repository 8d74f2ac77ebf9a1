#include "compiler/glsl/builtins/resource_limits.h"
#include "compiler/glsl/semantics/functions.h"

#include <algorithm>
#include <bitset>

// A subroutine uniform is a `uint`, and a call through it is a call of its type's dispatcher:
//
//    function vec4 shade(in uint which, in vec3 normal) {
//       switch which { case 0: return call diffuse(normal)  case 1: default: return call
//       flat(normal) }
//    }

namespace tepui::glsl {
namespace {

constexpr gate explicit_locations{430, never, {extension::ARB_explicit_uniform_location}};

/// Calls `callee` with the dispatcher's own parameters, and returns what it gives.
void forward_call(ir_builder &builder, const ir_function &dispatcher, ir_function *callee)
{
   const std::span<ir_variable *> parameters = dispatcher.parameters.subspan(1);
   std::vector<ir_variable *> passed(parameters.begin(), parameters.end());
   std::vector<ir_expression *> arguments;
   for (ir_variable *&variable : passed) {
      if (variable->mode != variable_mode::parameter_in) {
         ir_variable *copy = builder.shader.create_variable(variable_mode::local, variable->type);
         if (variable->mode == variable_mode::parameter_inout)
            builder.assign(copy, builder.variable(variable));
         variable = copy;
      }
      arguments.push_back(builder.variable(variable));
   }
   ir_expression *result = builder.call(callee, arguments);
   for (size_t i = 0; i < passed.size(); i++) {
      if (passed[i] != parameters[i])
         builder.assign(parameters[i], builder.variable(passed[i]));
   }
   builder.emit_return(result);
}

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
   called_types.push_back(&type);
   return type.dispatcher;
}

void function_declarer::define_dispatcher(const subroutine_type &type)
{
   std::vector<const subroutine_function *> choices;
   for (const subroutine_function &candidate : state.output.subroutine_functions) {
      if (std::ranges::find(candidate.types, type.name->text) != candidate.types.end())
         choices.push_back(&candidate);
   }
   // Otherwise it stays a prototype, which another file of the stage must define.
   if (choices.empty())
      return;
   ir_function &dispatcher = *type.dispatcher;
   dispatcher.is_defined = true;
   ir_builder builder(state.shader, {&dispatcher.body, nullptr});
   builder.location = dispatcher.declared_at;
   ir_switch *choice =
      builder.emit_switch(builder.variable(dispatcher.parameters[0]), choices.size());
   for (size_t i = 0; i < choices.size(); i++) {
      ir_case &label = choice->cases[i];
      label.values = state.shader.memory().copy_array(std::array{ir_scalar{choices[i]->index}});
      label.is_default = i + 1 == choices.size();
      builder.within(label.body, [&] { forward_call(builder, dispatcher, choices[i]->function); });
   }
}

void function_declarer::finish_subroutines()
{
   std::bitset<resource_limits::max_subroutines> taken;
   for (const subroutine_function &function : state.output.subroutine_functions)
      taken[function.index] = taken[function.index] || function.has_explicit_index;
   uint32_t next = 0;
   for (subroutine_function &function : state.output.subroutine_functions) {
      if (function.has_explicit_index)
         continue;
      while (taken[next])
         next++;
      function.index = next++;
   }
   for (const subroutine_type *type : called_types)
      define_dispatcher(*type);
}

} // namespace tepui::glsl
