#include "compiler/glsl/semantics/names.h"

#include "compiler/glsl/builtins/resource_limits.h"

namespace tepui::glsl {
namespace {

/// GLSL 1.10 lets a function and a variable share a name.
bool may_share_name(const language &dialect, symbol_kind first, symbol_kind second)
{
   return !dialect.es && dialect.version == 110 && first != symbol_kind::type &&
          second != symbol_kind::type &&
          (first == symbol_kind::function) != (second == symbol_kind::function);
}

uint32_t length_so_far(const ir_variable *array)
{
   if (!array)
      return 0;
   return array->type->length != 0 ? array->type->length : array->highest_indices()[0] + 1;
}

} // namespace

symbol *name_resolver::declare_builtin(identifier *name, const builtin_declaration &declaration)
{
   const bool is_constant = declaration.mode == variable_mode::constant;
   symbol *entry =
      state.symbols.add_builtin(is_constant ? symbol_kind::constant : symbol_kind::variable, name);
   entry->precision = precision_in_use(declaration.qualifiers.precision);
   entry->view = declaration.view;
   entry->block = declaration.block;
   entry->redeclarations = declaration.redeclarations;
   entry->constant = declaration.value;
   if (is_constant)
      return entry;

   for (ir_variable *known : builtin_list) {
      if (known->name == declaration.name && known->mode == declaration.mode)
         entry->variable = known;
   }
   if (!entry->variable) {
      entry->variable = builtin_list.emplace_back(builtins.declare(declaration));
      entry->variable->declared_at = state.builder.location;
      layout.add_interface_variable(*entry->variable);
   }
   return entry;
}

symbol *name_resolver::find(identifier *name)
{
   symbol *entry = state.symbols.find(name);
   if (entry && entry->kind == symbol_kind::function && entry->hidden &&
       may_share_name(state.dialect, entry->kind, entry->hidden->kind))
      return entry->hidden;
   if (entry || !is_builtin_name(name->text))
      return entry;
   const std::optional<builtin_declaration> declaration = builtins.find(name->text);
   return declaration ? declare_builtin(name, *declaration) : nullptr;
}

const ir_type *name_resolver::find_type(identifier *name)
{
   if (const symbol *entry = state.symbols.find(name))
      return entry->kind == symbol_kind::type ? entry->type : nullptr;
   return is_builtin_name(name->text) ? builtins.find_type(name->text) : nullptr;
}

bool name_resolver::is_omitted_member(const symbol &entry) const
{
   return entry.block != builtin_block::none && !entry.is_redeclared &&
          (state.output.redeclared_blocks & set_of(entry.block)) != 0;
}

value name_resolver::variable_value(symbol &entry, source_location at)
{
   ir_variable &variable = *entry.variable;
   variable.is_statically_used = true;
   value result{.tree = state.builder.variable(&variable),
                .origin = &entry,
                .at = at,
                .precision = entry.precision,
                .is_place = true,
                .is_nonuniform = entry.is_nonuniform};
   if (entry.member >= 0)
      result.tree = state.builder.member(result.tree, entry.member);
   if (entry.is_specialized)
      result.level = constness::specialized;
   if (!entry.is_builtin())
      return result;

   if (is_omitted_member(entry))
      return state.fail(at, "'{}' was left out when its block was redeclared", entry.name->text);
   if ((entry.redeclarations & redeclare_precision) != 0 && !entry.is_redeclared)
      check_fetch_coherence(state, {.at = at});
   if (variable.extension_warning != 0)
      state.log.warning(at, "'{}' uses the extension {}", entry.name->text,
                        name_of(extension(variable.extension_warning)));
   if (entry.view != builtin_view::itself)
      result = state.result(result, apply_view(entry.view, result.tree, state.builder));
   return result;
}

value name_resolver::resolve(located_name name)
{
   symbol *entry = find(name.name);
   if (!entry) {
      report_unknown(name, symbol_kind::variable);
      return state.invalid(name.at);
   }
   entry->is_used = true;
   switch (entry->kind) {
   case symbol_kind::variable:
   case symbol_kind::subroutine_uniform: return variable_value(*entry, name.at);
   case symbol_kind::constant: break;
   case symbol_kind::invalid: return state.invalid(name.at);
   case symbol_kind::function:
      return state.fail(name.at, "'{}' is a function, not a value", name.text());
   case symbol_kind::block_name:
      return state.fail(name.at, "'{}' is the name of a block, not of its instance", name.text());
   default: return state.fail(name.at, "'{}' is a type, not a value", name.text());
   }
   const ir_expression *constant = entry->constant;
   if (!constant)
      return layout.workgroup_size(name.at);
   return {.tree = state.builder.node(opcode::constant, constant->type, {}, constant->payload),
           .origin = entry,
           .at = name.at,
           .level = constness::constant,
           .precision = entry->precision};
}

ir_expression *name_resolver::read_builtin(std::string_view name, source_location at)
{
   return state.read(resolve({state.identifiers.intern(name), at})).tree;
}

void name_resolver::report_unknown(located_name name, symbol_kind kind,
                                   std::span<const std::string_view> others)
{
   const std::string_view text = name.text();
   const word *gated = find_word(*name.name);
   if (gated && !state.dialect.allows(gated->available)) {
      // A reserved word was reported when it was read.
      if (gated->kind != keyword::reserved)
         state.dialect.require(gated->available, name.at, fmt::format("'{}'", text));
   } else if (!is_builtin_name(text) || !builtins.explain_absence(text, name.at)) {
      suggestion nearest(text, state.log);
      const auto is_value = [](symbol_kind other) { return other <= symbol_kind::constant; };
      for (const symbol *entry : state.symbols.all_visible()) {
         if (entry && (entry->kind == kind || (is_value(kind) && is_value(entry->kind)) ||
                       (kind == symbol_kind::function && entry->kind == symbol_kind::type)))
            nearest.consider(entry->name->text);
      }
      for (const std::string_view other :
           is_value(kind) ? builtins.names() : type_names(state.dialect))
         nearest.consider(other);
      for (const std::string_view other : others)
         nearest.consider(other);
      state.log.error(name.at, "'{}' {}{}", text,
                      kind == symbol_kind::type ? "is not a type" : "is not declared",
                      nearest.text());
   }
   if (!state.symbols.find(name.name) && !is_builtin_name(text))
      state.symbols.add_global(symbol_kind::invalid, name.name, name.at);
}

bool name_resolver::check_not_reserved(located_name name)
{
   if (is_builtin_name(name.text()))
      state.log.error(name.at, "'{}' cannot be declared: names that start with 'gl_' are reserved",
                      name.text());
   return !is_builtin_name(name.text());
}

void name_resolver::report_redeclaration(located_name name, const symbol &earlier)
{
   state.log.error(name.at, "'{}' is already declared in this scope", name.text());
   state.log.note(earlier.declared_at, "it was declared here");
}

symbol *name_resolver::declare(symbol_kind kind, located_name name)
{
   bool is_free = check_not_reserved(name);
   for (const symbol *earlier = state.symbols.find(name.name);
        is_free && earlier && state.symbols.is_in_this_scope(*earlier); earlier = earlier->hidden) {
      is_free = earlier->kind == symbol_kind::invalid ||
                may_share_name(state.dialect, earlier->kind, kind);
      if (!is_free)
         report_redeclaration(name, *earlier);
   }
   return is_free ? state.symbols.add(kind, name.name, name.at) : state.scratch.create<symbol>();
}

const ir_variable *name_resolver::used_builtin(builtin_variable which, variable_mode mode) const
{
   for (const ir_variable *variable : builtin_list) {
      if (variable->qualifiers.builtin == which && variable->mode == mode &&
          (variable->is_statically_written || mode == variable_mode::input))
         return variable;
   }
   return nullptr;
}

/// A fragment shader writes its colours in one way only (GLSL 4.60, 7.1.7).
void name_resolver::check_fragment_outputs()
{
   const auto written = [&](builtin_variable which) {
      return used_builtin(which, variable_mode::output);
   };
   const ir_variable *single = written(builtin_variable::frag_color);
   single = single ? single : written(builtin_variable::secondary_frag_color);
   const ir_variable *array = written(builtin_variable::frag_data);
   array = array ? array : written(builtin_variable::secondary_frag_data);
   const ir_variable *first = single ? single : array;
   const ir_variable *second = single ? array : nullptr;
   for (size_t i = 0; first && !second && i < state.shader.variables.size(); i++) {
      const ir_variable *variable = state.shader.variables[i];
      if (variable->mode == variable_mode::output && variable->is_statically_written &&
          variable->qualifiers.builtin == builtin_variable::none)
         second = variable;
   }
   if (second)
      state.log.error(second->declared_at, "a shader cannot write both '{}' and '{}'", first->name,
                      second->name);

   const ir_variable *depth = written(builtin_variable::frag_depth);
   if (depth && state.dialect.es && state.shader.modes.has_early_fragment_tests)
      state.log.error(depth->declared_at, "a shader with early fragment tests cannot write '{}'",
                      depth->name);
}

void name_resolver::check_builtin_uses()
{
   if (state.stage() == shader_stage::fragment)
      check_fragment_outputs();
   const variable_mode mode =
      state.stage() == shader_stage::fragment ? variable_mode::input : variable_mode::output;
   const ir_variable *cull = used_builtin(builtin_variable::cull_distance, mode);
   const uint32_t distances =
      length_so_far(cull) + length_so_far(used_builtin(builtin_variable::clip_distance, mode));
   if (cull && distances > resource_limits::max_combined_clip_and_cull_distances)
      state.log.error(cull->declared_at, "there may be {} clip and cull distances together, not {}",
                      resource_limits::max_combined_clip_and_cull_distances, distances);
}

} // namespace tepui::glsl
