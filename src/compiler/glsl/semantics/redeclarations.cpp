#include "compiler/glsl/semantics/redeclarations.h"

#include "compiler/glsl/semantics/variables.h"

#include <algorithm>

namespace tepui::glsl {
namespace {

/// The same type, or the built-in's array with a size that it may have.
bool check_builtin_type(context &state, const ir_type *original, builtin_variable builtin,
                        const declarator &declared)
{
   const ir_type *type = declared.type;
   const uint32_t longest = max_length_of(builtin);
   const bool may_be_sized = original->is_unsized_array() || (original->is_array() && longest != 0);
   if (type != original &&
       !(may_be_sized && type->is_array() && type->element == original->element))
      state.log.error(declared.at, "'{}' has the type '{}', not '{}'", declared.text(),
                      type_name(original), type_name(type));
   else if (longest != 0 && type->length > longest)
      state.log.error(declared.at, "'{}' may have {} elements, not {}", declared.text(), longest,
                      type->length);
   else
      return true;
   return false;
}

/// What the source says, over what the built-in is.
ir_qualifiers merge(const ir_qualifiers &original, ir_qualifiers given)
{
   given.builtin = original.builtin;
   given.location = original.location;
   given.is_patch = original.is_patch;
   given.is_fetched = original.is_fetched;
   given.is_per_primitive = given.is_per_primitive || original.is_per_primitive;
   given.is_invariant = given.is_invariant || original.is_invariant;
   given.is_precise = given.is_precise || original.is_precise;
   if (given.interpolation == interpolation_mode::none)
      given.interpolation = original.interpolation;
   if (given.precision == precision_level::none)
      given.precision = original.precision;
   return given;
}

bool check_redeclared_qualifiers(context &state, const stage_layout &layout,
                                 const qualifier_list &list, const symbol &entry)
{
   const auto when = [&](redeclaration kind, uint64_t allowed) {
      return (entry.redeclarations & kind) != 0 ? allowed : 0;
   };
   const keyword_set keywords =
      storage_keywords | precision_keywords |
      set_of(keyword::invariant, keyword::precise, keyword::per_primitive) |
      when(redeclare_interpolation,
           interpolation_keywords | set_of(keyword::centroid, keyword::sample));
   const layout_set layouts =
      (entry.variable->mode == variable_mode::output ? layout.capture_layouts() & xfb_layouts : 0) |
      when(redeclare_origin,
           set_of(layout_id::origin_upper_left, layout_id::pixel_center_integer)) |
      when(redeclare_depth_layout, set_of(layout_id::depth)) |
      when(redeclare_precision, set_of(layout_id::noncoherent));
   return allow_only(state, list, keywords, layouts, fmt::format("'{}'", entry.name->text));
}

/// The layouts of gl_FragCoord and gl_FragDepth, which are the shader's.
void apply_fragment_modes(context &state, const qualifier_list &list, const symbol &entry,
                          source_location at)
{
   ir_modes &modes = state.shader.modes;
   const ir_modes before = modes;
   if ((entry.redeclarations & redeclare_origin) != 0) {
      modes.is_origin_upper_left =
         list.has(layout_id::origin_upper_left) || state.dialect.is_vulkan();
      modes.is_pixel_center_integer = list.has(layout_id::pixel_center_integer);
      if (modes.is_pixel_center_integer && state.dialect.is_vulkan())
         state.log.error(list.at, "Vulkan has no 'pixel_center_integer'");
   } else {
      modes.depth = depth_layout(list.get(layout_id::depth, 0));
   }
   const bool differs = before.is_origin_upper_left != modes.is_origin_upper_left ||
                        before.is_pixel_center_integer != modes.is_pixel_center_integer ||
                        (before.depth != modes.depth && before.depth != depth_layout::none);
   if (entry.is_used && !entry.is_redeclared)
      state.log.error(at, "'{}' must be redeclared before it is used", entry.name->text);
   else if (entry.is_redeclared && differs)
      state.log.error(at, "'{}' was redeclared with another layout before", entry.name->text);
}

bool is_mentioned(context &state, std::string_view name)
{
   const identifier *known = state.identifiers.find(name);
   const symbol *entry = known ? state.symbols.find(known) : nullptr;
   return entry && (entry->is_used || entry->is_redeclared);
}

bool check_block_header(context &state, const block_syntax &block,
                        const builtin_block_declaration &original)
{
   const std::string_view name = block.name.text();
   const bool is_array = block.instance.type->is_array();
   const auto is_member_mentioned = [&](const ir_member &member) {
      return is_mentioned(state, member.name);
   };
   if (block.instance.text() != original.instance_name ||
       is_array == original.instance_name.empty() ||
       (is_array && block.instance.type->element->is_array())) {
      if (original.instance_name.empty())
         state.log.error(block.instance.at, "this '{}' has no instance name", name);
      else
         state.log.error(block.name.at, "this '{}' must be redeclared as '{}[]'", name,
                         original.instance_name);
   } else if ((state.output.redeclared_blocks & set_of(original.block)) != 0) {
      state.log.error(block.name.at, "'{}' has already been redeclared", name);
   } else if (is_array ? is_mentioned(state, original.instance_name)
                       : std::ranges::any_of(original.members, is_member_mentioned)) {
      state.log.error(block.name.at, "'{}' must be redeclared before any of it is used", name);
   } else {
      return true;
   }
   return false;
}

/// OpenGL's drivers take gl_Layer and gl_ViewportIndex as members of a vertex shader's block.
std::optional<ir_member> find_member(const context &state, name_resolver &names,
                                     const builtin_block_declaration &block, std::string_view name)
{
   for (const ir_member &member : block.members) {
      if (name == member.name)
         return member;
   }
   if (state.dialect.targets_spirv() || state.shader.stage != shader_stage::vertex)
      return std::nullopt;
   const auto loose = names.builtins.find(name);
   if (!loose || (loose->qualifiers.builtin != builtin_variable::layer &&
                  loose->qualifiers.builtin != builtin_variable::viewport_index))
      return std::nullopt;
   return ir_member{.type = loose->type, .qualifiers = loose->qualifiers};
}

bool match_members(context &state, name_resolver &names, const block_syntax &block,
                   const builtin_block_declaration &original, std::span<ir_member> members)
{
   bool all_match = true;
   for (size_t i = 0; i < members.size(); i++) {
      const declarator &declared = block.members[i].declared;
      const std::optional<ir_member> model = find_member(state, names, original, declared.text());
      if (!model) {
         state.log.error(declared.at, "'{}' has no member '{}' here", original.name,
                         declared.text());
         all_match = false;
         continue;
      }
      if (members[i].qualifiers.location != ir_qualifiers::unset)
         state.log.error(declared.at, "a built-in cannot have a 'location'");
      all_match =
         check_builtin_type(state, model->type, model->qualifiers.builtin, declared) && all_match;
      members[i].qualifiers = merge(model->qualifiers, members[i].qualifiers);
   }
   return all_match;
}

} // namespace

bool redeclare_builtin(context &state, name_resolver &names, stage_layout &layout,
                       const qualifier_list &list, variable_mode mode, const declarator &declared)
{
   symbol *entry = names.find(declared.name);
   if (!entry || entry->kind != symbol_kind::variable)
      return false;
   ir_variable &variable = *entry->variable;
   const bool is_fetch = (entry->redeclarations & redeclare_precision) != 0;
   const bool is_in_redeclared_block = entry->block != builtin_block::none &&
                                       (state.output.redeclared_blocks & set_of(entry->block)) != 0;
   if (entry->redeclarations == 0 || is_in_redeclared_block) {
      state.log.error(declared.at, "'{}' cannot be redeclared here", declared.text());
      return true;
   }
   if (mode != (is_fetch ? variable_mode::global : variable.mode) || list.has(keyword::inout)) {
      state.log.error(declared.at, "'{}' must keep its storage qualifier", declared.text());
      return true;
   }
   if (!check_redeclared_qualifiers(state, layout, list, *entry) ||
       !check_builtin_type(state, variable.type, variable.qualifiers.builtin, declared))
      return true;

   if ((entry->redeclarations & (redeclare_origin | redeclare_depth_layout)) != 0)
      apply_fragment_modes(state, list, *entry, declared.at);
   if (is_fetch)
      check_fetch_coherence(state, list);
   if (list.has(keyword::invariant))
      check_invariant(state, mode, list.at);
   if (variable.type->is_unsized_array())
      resize_array(state, variable, declared);
   else if (entry->is_redeclared && declared.type != variable.type)
      state.log.error(declared.at, "'{}' already has a size", declared.text());
   ir_qualifiers given = list.to_ir();
   given.precision = state.dialect.es ? list.precision() : precision_level::none;
   if (mode == variable_mode::output)
      layout.apply_capture(list, declared.type, given);
   given.stream = 0;
   variable.qualifiers = merge(variable.qualifiers, given);
   variable.is_implicit = false;
   variable.declared_at = declared.at;
   entry->precision = precision_in_use(variable.qualifiers.precision);
   entry->is_redeclared = true;
   return true;
}

void redeclare_builtin_block(context &state, name_resolver &names, const block_syntax &block,
                             variable_mode mode, const ir_qualifiers &qualifiers,
                             std::span<ir_member> members)
{
   const std::optional<builtin_block_declaration> original =
      names.builtins.find_block(block.name.text(), mode);
   if (!original)
      return state.log.error(block.name.at, "this stage has no built-in block '{}' to redeclare",
                             block.name.text());
   if (!check_block_header(state, block, *original) ||
       !match_members(state, names, block, *original, members))
      return;
   if (qualifiers.location != ir_qualifiers::unset)
      state.log.error(block.name.at, "a built-in block cannot have a 'location'");
   state.output.redeclared_blocks |= set_of(original->block);

   const auto finish = [&](symbol *entry, source_location at) {
      entry->is_redeclared = true;
      entry->variable->is_implicit = false;
      entry->variable->declared_at = at;
   };
   if (block.instance.name) {
      builtin_declaration declaration = *names.builtins.find(original->instance_name);
      ir_types &types = state.shader.types;
      declaration.type =
         types.array(types.block(original->name, members), block.instance.type->length);
      declaration.qualifiers = merge(declaration.qualifiers, qualifiers);
      return finish(names.declare_builtin(block.instance.name, declaration), block.instance.at);
   }
   for (size_t i = 0; i < members.size(); i++) {
      const declarator &declared = block.members[i].declared;
      symbol *entry = names.find(declared.name);
      // An earlier, wrong declaration may have taken the name.
      if (!entry || entry->kind != symbol_kind::variable)
         continue;
      if (entry->variable->type->is_unsized_array())
         entry->variable->type = members[i].type;
      entry->variable->qualifiers = merge(entry->variable->qualifiers, members[i].qualifiers);
      finish(entry, declared.at);
   }
}

} // namespace tepui::glsl
