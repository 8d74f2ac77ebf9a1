#include "compiler/glsl/semantics/calls.h"

#include "compiler/glsl/semantics/conversions.h"
#include "compiler/glsl/semantics/operators.h"

#include <algorithm>

namespace tepui::glsl {
namespace {

constexpr size_t most_listed_candidates = 12;

candidate candidate_of(const user_function &overload)
{
   return {nullptr, overload.code, overload.code->parameters};
}

std::string describe_call(std::string_view name, std::span<const ir_type *const> types)
{
   std::string text = std::string(name) + "(";
   for (size_t i = 0; i < types.size(); i++)
      text += (i > 0 ? ", " : "") + type_name(types[i]);
   return text + ")";
}

bool has_side_effect_since(const context &state, sequence_point point)
{
   for (const ir_statement *statement = state.builder.cursor.list->last(); statement != point.after;
        statement = statement->previous) {
      const auto *effect = statement->as<ir_effect>();
      if (effect && effect->operation->has(property::side_effect))
         return true;
   }
   return false;
}

} // namespace

bool call_resolver::gather_types(std::span<const argument> arguments)
{
   types.clear();
   for (const argument &given : arguments) {
      if (given.content.is_error())
         return false;
      types.push_back(given.content.type());
   }
   return true;
}

const symbol *call_resolver::find_function(const identifier *name) const
{
   const symbol *entry = state.symbols.find(name);
   if (state.dialect.es || state.dialect.version != 110)
      return entry;
   // In GLSL 1.10 a variable does not hide a function.
   while (entry && entry->kind <= symbol_kind::constant)
      entry = entry->hidden;
   return entry;
}

void call_resolver::list_candidates(located_name name, std::span<const candidate> overloads)
{
   for (const candidate &overload :
        overloads.first(std::min(overloads.size(), most_listed_candidates)))
      state.log.note(overload.builtin ? source_location() : overload.function->declared_at,
                     "candidate: {}", overload.describe(name.text()));
   if (overloads.size() > most_listed_candidates)
      state.log.note({}, "and {} more", overloads.size() - most_listed_candidates);
}

value call_resolver::report_no_match(located_name name, const symbol *entry,
                                     builtin_function builtin)
{
   if (builtin && builtins.explain_absence(builtin, types, name.at))
      return state.invalid(name.at);
   candidates.clear();
   for (const user_function *overload = entry ? entry->overloads : nullptr; overload;
        overload = overload->next) {
      candidates.push_back(candidate_of(*overload));
      if (std::ranges::any_of(overload->code->parameters, &ir_type::is_error, &ir_variable::type))
         return state.invalid(name.at);
   }
   std::ranges::reverse(candidates);
   signatures = builtin ? builtins.all_signatures(builtin) : std::vector<builtin_signature>();
   for (const builtin_signature &signature : signatures)
      candidates.push_back({&signature});
   if (candidates.empty()) {
      names.report_unknown(name, symbol_kind::function, builtins.names());
      return state.invalid(name.at);
   }

   // The nearest come first: those that agree in the most arguments.
   const auto distance = [&](const candidate &overload) {
      size_t misses = overload.parameter_count() != types.size() ? 3 : 0;
      for (size_t i = 0; i < types.size(); i++)
         misses += i < overload.parameter_count() && overload.type(i) == types[i] ? 0
                   : types[i]->is_opaque()                                        ? 8
                                                                                  : 2;
      return misses;
   };
   std::ranges::stable_sort(candidates, {}, distance);
   state.log.error(name.at, "no overload fits the call '{}'", describe_call(name.text(), types));
   list_candidates(name, candidates);
   return state.invalid(name.at);
}

value call_resolver::call(located_name name, std::span<argument> arguments)
{
   const symbol *entry = find_function(name.name);
   if (entry && entry->kind != symbol_kind::function)
      return entry->kind == symbol_kind::invalid
                ? state.invalid(name.at)
                : state.fail(name.at, "'{}' is not a function", name.text());
   if (!gather_types(arguments)) {
      // They might have been written by the call, so they must not look uninitialised.
      for (const argument &given : arguments) {
         if (given.content.origin && given.content.origin->kind == symbol_kind::variable)
            given.content.origin->variable->is_statically_written = true;
      }
      return state.invalid(name.at);
   }

   candidates.clear();
   for (const user_function *overload = entry ? entry->overloads : nullptr; overload;
        overload = overload->next) {
      const candidate option = candidate_of(*overload);
      if (option.takes_exactly(types))
         return emit_call(option, arguments, name.at);
      if (option.takes(state.dialect, types))
         candidates.push_back(option);
   }

   // In GLSL 1.10 and 1.20, a function of the shader hides all built-in overloads of its name.
   const bool hides_builtins = entry && !state.dialect.at_least(130, 100);
   const builtin_function builtin =
      hides_builtins ? builtin_function() : find_builtin_function(name.text());
   signatures.clear();
   if (builtin)
      builtins.find_candidates(builtin, types, signatures);
   for (const builtin_signature &signature : signatures) {
      if (const candidate option{&signature}; option.takes(state.dialect, types))
         candidates.push_back(option);
   }
   if (candidates.empty())
      return report_no_match(name, entry, builtin);

   const candidate *best = best_candidate(state.dialect, candidates, types);
   if (!best) {
      state.log.error(name.at, "the call '{}' is ambiguous", describe_call(name.text(), types));
      list_candidates(name, candidates);
      return state.invalid(name.at);
   }
   return best->builtin ? emit_builtin(*best, arguments, name)
                        : emit_call(*best, arguments, name.at);
}

value call_resolver::call_subroutine(argument selector, std::span<argument> arguments)
{
   value &which = selector.content;
   const symbol &uniform = *which.origin;
   if (which.type()->is_array())
      return state.fail(which.at, "the array '{}' needs an index before it is called",
                        uniform.name->text);
   if (!gather_types(arguments))
      return state.invalid(which.at);
   ir_function *dispatcher = functions.dispatcher_of(*uniform.subroutine);
   const candidate callee{nullptr, dispatcher, dispatcher->parameters.subspan(1)};
   if (!callee.takes(state.dialect, types))
      return state.fail(which.at, "the call '{}' does not fit '{}'",
                        describe_call(uniform.name->text, types),
                        callee.describe(dispatcher->name));
   which.origin = nullptr;
   return emit_call(callee, arguments, which.at, state.read_at(selector.point, which).tree);
}

bool call_resolver::pass_out(const candidate &callee, size_t index, argument &given)
{
   value &target = given.content;
   if (!check_target(state, target, "pass as 'out' or 'inout'"))
      return false;
   const ir_type *type = callee.type(index);
   ir_builder &builder = state.builder;
   ir_variable *local = state.shader.create_variable(variable_mode::local, type);
   const ir_reusable place = state.place_at(given.point, target.tree);
   value old = target;
   if (callee.copies_in(index)) {
      old.tree = place;
      old = state.read_at(given.point, old);
      if (old.is_error())
         return false;
      builder.assign(local, old.tree);
   }
   target.tree = place;
   copies.push_back({target, local});
   target.tree = builder.variable(local);
   return true;
}

/// A call may add memory qualifiers to an image, and drop only `restrict` (GLSL 4.60, 4.10).
void call_resolver::check_opaque_argument(const ir_variable &parameter, const value &given)
{
   if (given.tree->op == opcode::combine)
      state.log.error(given.at,
                      "a sampler that is constructed can only be passed to a built-in function");
   if (parameter.type->without_arrays()->base != base_type::image)
      return;
   // GL_ARB_shader_image_load_store alone does not let it drop even that.
   const unsigned droppable = state.dialect.at_least(420, 310) ? access_restrict : 0;
   const unsigned dropped = access_at(*given.tree) & ~parameter.qualifiers.access & ~droppable;
   if (dropped != 0)
      state.log.error(
         given.at, "this image is '{}', so the parameter must be too",
         spelling_of(keyword(unsigned(keyword::coherent) + std::countr_zero(dropped))));
}

/// Leaves in each argument the tree that the callee takes.
bool call_resolver::pass_arguments(const candidate &callee, std::span<argument> arguments,
                                   value &inherited)
{
   copies.clear();
   bool is_sound = true;
   for (size_t i = 0; i < arguments.size(); i++) {
      value &given = arguments[i].content;
      if (callee.copies_out(i)) {
         is_sound = pass_out(callee, i, arguments[i]) && is_sound;
      } else if (callee.copies_in(i)) {
         given = convert_implicitly(state, state.read_at(arguments[i].point, given), callee.type(i),
                                    "a call");
         is_sound = is_sound && !given.is_error();
         if (callee.function && !given.is_error())
            check_opaque_argument(*callee.parameters[i], given);
      } else if (callee.builtin->passing[i] == parameter_passing::memory &&
                 !check_target(state, given, "change atomically")) {
         is_sound = false;
      } else if (callee.builtin->passing[i] == parameter_passing::interpolant &&
                 given.is_swizzled && !state.dialect.at_least(440, never) && !state.is_lenient()) {
         state.log.error(given.at, "in this version an interpolant cannot be swizzled");
         is_sound = false;
      } else if (given.is_place && state.has_written_since(arguments[i].point)) {
         given.tree = state.place_at(arguments[i].point, given.tree);
      }
      inherited.absorb(given);
   }
   return is_sound;
}

/// Copies the `out` arguments to their places.
value call_resolver::finish(value result)
{
   if (copies.empty())
      return result;
   ir_builder &builder = state.builder;
   if (!result.type()->is_void())
      result.tree = builder.reuse(result.tree);
   for (const auto &[target, local] : copies) {
      ir_expression *passed = builder.variable(local);
      builder.assign(target.tree, local->type == target.type()
                                     ? passed
                                     : builder.convert(passed, target.type()->base));
   }
   state.note_write();
   result.level = constness::variable;
   return result;
}

value call_resolver::emit_call(const candidate &callee, std::span<argument> arguments,
                               source_location at, ir_expression *selector)
{
   value inherited;
   const ir_type *return_type = callee.function->return_type;
   if (!pass_arguments(callee, arguments, inherited) || return_type->is_error())
      return state.invalid(at);
   trees.clear();
   if (selector)
      trees.push_back(selector);
   for (const argument &given : arguments)
      trees.push_back(given.content.tree);
   ir_expression *returned = state.builder.call(callee.function, trees);
   state.note_write();
   if (!returned)
      return finish(state.nothing(at));
   return finish({.tree = returned,
                  .at = at,
                  .precision = precision_in_use(callee.function->return_precision),
                  .is_nonuniform = inherited.is_nonuniform});
}

std::span<const builtin_argument>
call_resolver::as_builtin_arguments(std::span<const argument> arguments)
{
   builtin_arguments.clear();
   for (const auto &[content, point] : arguments)
      builtin_arguments.push_back({content.tree, content.at, content.precision});
   return builtin_arguments;
}

value call_resolver::emit_builtin(const candidate &callee, std::span<argument> arguments,
                                  located_name name)
{
   const builtin_signature &signature = *callee.builtin;
   if (signature.needs_top_of_main &&
       (!state.is_in_main || state.statement_depth > 0 || state.has_returned))
      state.log.error(
         name.at, "'{}' must be called in 'main', outside all control flow and before any 'return'",
         name.text());
   const bool may_be_constant = signature.can_be_constant && state.dialect.at_least(120, 100);
   value inherited{.at = name.at,
                   .level = may_be_constant ? constness::constant : constness::variable};
   if (!pass_arguments(callee, arguments, inherited))
      return state.invalid(name.at);

   const sequence_point before = state.here();
   const builtin_result result = builtins.call(signature, as_builtin_arguments(arguments), name.at);
   if (result.has_failed)
      return state.invalid(name.at);
   if (has_side_effect_since(state, before))
      state.note_write();
   if (!result.value)
      return finish(state.nothing(name.at));
   if (inherited.level == constness::constant && !result.value->is_constant())
      inherited.level = constness::variable;
   inherited.precision = result.precision;
   return finish(state.result(inherited, result.value, 12));
}

value call_resolver::call_debug_printf(std::string_view format, std::span<argument> arguments,
                                       source_location at)
{
   for (auto &[content, point] : arguments)
      content = state.read_at(point, content);
   if (!gather_types(arguments) ||
       builtins.call_debug_printf(format, as_builtin_arguments(arguments), at).has_failed)
      return state.invalid(at);
   return state.nothing(at);
}

} // namespace tepui::glsl
