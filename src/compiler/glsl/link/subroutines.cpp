// A subroutine uniform is a `uint`, and a call through it is a call of its type's dispatcher. The
// subroutines of a type may be in any file of the stage, so the dispatcher is made here:
//
//    function vec4 shade(in uint which, in vec3 normal) {
//       switch which {
//       case 0:
//          return call diffuse(normal)
//       case 1, default:
//          return call specular(normal)
//       }
//    }

#include "compiler/glsl/builtins/resource_limits.h"
#include "compiler/glsl/link/steps.h"
#include "compiler/ir/builder.h"
#include "util/hash_map.h"

#include <algorithm>
#include <bitset>

namespace tepui::glsl {
namespace {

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

void number_subroutines(std::span<subroutine_function> subroutines, diagnostics &log)
{
   std::bitset<resource_limits::max_subroutines> taken;
   if (subroutines.size() > taken.size()) {
      return log.error(subroutines.back().function->declared_at,
                       "a stage may have only {} subroutines", taken.size());
   }
   for (const subroutine_function &subroutine : subroutines) {
      if (!subroutine.has_explicit_index)
         continue;
      if (taken[subroutine.index]) {
         log.error(subroutine.function->declared_at, "another subroutine has the index {}",
                   subroutine.index);
      }
      taken.set(subroutine.index);
   }
   uint32_t next = 0;
   for (subroutine_function &subroutine : subroutines) {
      if (subroutine.has_explicit_index)
         continue;
      while (taken[next])
         next++;
      subroutine.index = next++;
   }
}

bool fits_dispatcher(const ir_function &subroutine, const ir_function &dispatcher)
{
   return subroutine.return_type == dispatcher.return_type &&
          std::ranges::equal(subroutine.parameters, dispatcher.parameters.subspan(1),
                             [](const ir_variable *left, const ir_variable *right) {
                                return left->mode == right->mode && left->type == right->type;
                             });
}

void define_dispatcher(ir_function &dispatcher, std::span<const subroutine_function *const> choices,
                       ir_shader &shader, diagnostics &log)
{
   dispatcher.is_defined = true;
   ir_builder builder(shader, {&dispatcher.body, nullptr});
   builder.location = dispatcher.declared_at;
   ir_switch *choice =
      builder.emit_switch(builder.variable(dispatcher.parameters[0]), choices.size());
   for (size_t i = 0; i < choices.size(); i++) {
      ir_function *subroutine = choices[i]->function;
      if (!fits_dispatcher(*subroutine, dispatcher)) {
         return log.error(subroutine->declared_at, "another file gives '{}' a different signature",
                          dispatcher.name);
      }
      ir_case &label = choice->cases[i];
      label.values = shader.memory().copy_array(std::array{ir_scalar{choices[i]->index}});
      label.is_default = i + 1 == choices.size();
      builder.within(label.body, [&] { forward_call(builder, dispatcher, subroutine); });
   }
}

} // namespace

void link_subroutines(unit &whole, diagnostics &log)
{
   if (whole.subroutine_functions.empty() && whole.subroutine_uniforms.empty())
      return;
   number_subroutines(whole.subroutine_functions, log);
   hash_map<std::string_view, std::vector<const subroutine_function *>> by_type;
   for (const subroutine_function &subroutine : whole.subroutine_functions) {
      for (const std::string &type : subroutine.types) {
         std::vector<const subroutine_function *> &choices = by_type[type];
         if (choices.empty() || choices.back() != &subroutine)
            choices.push_back(&subroutine);
      }
   }
   for (const subroutine_uniform &uniform : whole.subroutine_uniforms) {
      if (!by_type.contains(uniform.type)) {
         log.error(uniform.variable->declared_at, "no subroutine has the type '{}' of '{}'",
                   uniform.type, uniform.variable->name);
      }
   }
   for (ir_function *dispatcher : whole.subroutine_dispatchers) {
      if (!dispatcher->is_defined && !log.has_errors())
         define_dispatcher(*dispatcher, by_type[dispatcher->name], whole.shader, log);
   }
}

} // namespace tepui::glsl
