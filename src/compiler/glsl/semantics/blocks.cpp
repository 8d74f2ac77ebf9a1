#include "compiler/glsl/semantics/blocks.h"

#include "compiler/glsl/builtins/resource_limits.h"
#include "compiler/glsl/semantics/block_layout.h"
#include "compiler/glsl/semantics/redeclarations.h"

#include <algorithm>
#include <bit>

namespace tepui::glsl {
namespace {

bool has_layout(variable_mode mode)
{
   return mode >= variable_mode::uniform_buffer && mode <= variable_mode::storage_buffer;
}

bool is_buffer(variable_mode mode)
{
   return mode == variable_mode::storage_buffer || mode == variable_mode::shader_record;
}

/// What says nothing new of read-only memory.
keyword_set idle_keywords(const context &state)
{
   return state.is_lenient() ? set_of(keyword::readonly, keyword::restrict_access) : 0;
}

const ir_type *with_element(ir_types &types, const ir_type *arrays, const ir_type *element)
{
   if (!arrays->is_array())
      return element;
   return types.array(with_element(types, arrays->element, element), arrays->length,
                      arrays->length_constant);
}

} // namespace

bool block_declarer::convert_members(std::span<const member_syntax> members, std::string_view owner)
{
   converted.clear();
   converted.reserve(members.size());
   member_stamps.resize(state.identifiers.size());
   stamp++;
   bool is_sound = true;
   for (const auto &[list, declared] : members) {
      if (std::exchange(member_stamps[declared.name->id], stamp) == stamp)
         state.log.error(declared.at, "there is already a member '{}'", declared.text());
      if (!is_builtin_name(owner))
         names.check_not_reserved(declared);
      is_sound = check_object_type(state, declared, true) && is_sound;
      ir_member &member = converted.emplace_back(state.scratch.copy_string(declared.text()),
                                                 declared.type, list.to_ir());
      member.qualifiers.precision = declared_precision(state, list, declared.type, declared.at);
   }
   return is_sound;
}

const ir_type *block_declarer::declare_structure(located_name name,
                                                 std::span<const member_syntax> members)
{
   bool is_sound = convert_members(members, "");
   for (const auto &[list, declared] : members) {
      allow_only(state, list, precision_keywords | set_of(keyword::precise), 0,
                 "a member of a structure");
      const base_type base = declared.type->without_arrays()->base;
      if (declared.type->is_unsized_array())
         state.log.error(declared.at, "the array '{}' needs a size", declared.text());
      else if (base == base_type::atomic_counter || base == base_type::ray_query ||
               (base == base_type::image && state.dialect.es))
         state.log.error(declared.at, "a structure cannot contain '{}'", type_name(declared.type));
      is_sound = is_sound && !declared.type->is_unsized_array();
   }
   const ir_type *type =
      is_sound ? state.shader.types.structure(name.text(), converted) : &error_type;
   if (name.name)
      names.declare(symbol_kind::type, name)->type = type;
   return type;
}

ir_type *block_declarer::declare_reference(located_name name)
{
   const symbol *earlier = state.symbols.find(name.name);
   if (earlier && earlier->kind == symbol_kind::type && earlier->type->is_reference())
      return const_cast<ir_type *>(earlier->type);
   ir_type *reference = state.shader.types.reference(name.text());
   names.declare(symbol_kind::type, name)->type = reference;
   return reference;
}

variable_mode block_declarer::mode_of(const qualifier_list &list)
{
   const variable_mode mode = storage_of(state, list);
   if (mode == variable_mode::uniform)
      return list.has(layout_id::push_constant) ? variable_mode::push_constant
                                                : variable_mode::uniform_buffer;
   if (mode == variable_mode::storage_buffer && list.has(layout_id::shader_record))
      return variable_mode::shader_record;
   return mode;
}

void block_declarer::check_qualifiers(const qualifier_list &list, variable_mode mode)
{
   const language &dialect = state.dialect;
   const keyword_set storage =
      storage_keywords & ~set_of(keyword::inout, keyword::attribute, keyword::varying);
   const keyword_set common = storage | set_of(keyword::precise);
   const keyword_set idle = idle_keywords(state);
   const layout_set arrangement =
      set_of(layout_id::packing, layout_id::row_major, layout_id::align);
   const layout_set descriptor = arrangement | set_of(layout_id::binding, layout_id::set);
   switch (mode) {
   case variable_mode::input:
   case variable_mode::output:
      dialect.require(features::io_blocks, list.at, "an input or output block");
      allow_only(state, list,
                 common | set_of(keyword::patch, keyword::per_primitive, keyword::per_vertex),
                 set_of(layout_id::location) |
                    (mode == variable_mode::output ? layout.capture_layouts() : 0),
                 "this block");
      check_interface_stage(state, list, mode);
      if (state.stage() ==
          (mode == variable_mode::input ? shader_stage::vertex : shader_stage::fragment))
         state.log.error(list.at, "vertex inputs and fragment outputs cannot be in a block");
      if (list.has(layout_id::location))
         dialect.require({410,
                          310,
                          {extension::ARB_separate_shader_objects, extension::ARB_enhanced_layouts,
                           extension::KHR_vulkan_glsl}},
                         list.at, "a 'location' on a block");
      break;
   case variable_mode::uniform_buffer:
      dialect.require(features::uniform_blocks, list.at, "a uniform block");
      allow_only(state, list, common | idle, descriptor, "a uniform block");
      break;
   case variable_mode::push_constant:
      allow_only(state, list, common | idle, arrangement | set_of(layout_id::push_constant),
                 "push constants");
      break;
   case variable_mode::storage_buffer:
      allow_only(state, list, common | memory_keywords,
                 descriptor |
                    (list.has(layout_id::buffer_reference)
                        ? set_of(layout_id::buffer_reference, layout_id::buffer_reference_align)
                        : 0),
                 "this storage block");
      break;
   case variable_mode::shader_record:
      allow_only(state, list, common | memory_keywords,
                 arrangement | set_of(layout_id::shader_record), "the shader record");
      if (state.stage() < shader_stage::ray_generation)
         state.log.error(list.at, "only a ray-tracing stage has a shader record");
      break;
   default:
      if (mode < variable_mode::ray_payload)
         state.log.error(list.at, "a block must be 'in', 'out', 'uniform' or 'buffer'");
      else
         allow_only(state, list, common, set_of(layout_id::location), "this block");
   }
}

void block_declarer::check_member(const block_syntax &block, variable_mode mode, size_t index)
{
   const auto &[list, declared] = block.members[index];
   const keyword_set common = (block.qualifiers.keywords & storage_keywords) | precision_keywords |
                              set_of(keyword::precise);
   ir_qualifiers &qualifiers = converted[index].qualifiers;
   if (is_interface(mode)) {
      const layout_set layouts = set_of(layout_id::location, layout_id::component) |
                                 (mode == variable_mode::output ? layout.capture_layouts() : 0);
      allow_only(state, list, common | varying_keywords, layouts, "a member of this block");
      qualifier_list inherited = list;
      inherited.keywords |= block.qualifiers.keywords & set_of(keyword::per_vertex);
      if (!is_builtin_name(block.name.text()) || (list.keywords & ~common) != 0)
         check_interface(state, inherited, mode, declared, true);
      qualifiers.is_patch = qualifiers.is_patch || block.qualifiers.has(keyword::patch);
      qualifiers.is_per_primitive =
         qualifiers.is_per_primitive || block.qualifiers.has(keyword::per_primitive);
   } else {
      const layout_set layouts =
         has_layout(mode) ? set_of(layout_id::offset, layout_id::align, layout_id::row_major) : 0;
      allow_only(state, list, common | (is_buffer(mode) ? memory_keywords : idle_keywords(state)),
                 layouts, "a member of this block");
      if (declared.type->contains_opaque)
         state.log.error(declared.at, "a block cannot contain the opaque type '{}'",
                         type_name(declared.type));
      qualifiers.access = is_buffer(mode) ? qualifiers.access | block.qualifiers.to_ir().access : 0;
   }
   qualifiers.is_precise = qualifiers.is_precise || block.qualifiers.has(keyword::precise);

   if (!declared.type->is_unsized_array() || is_builtin_name(declared.text()))
      return;
   const bool is_last = index + 1 == block.members.size();
   const bool is_sized_by_use =
      !state.dialect.es && !block.qualifiers.has(layout_id::buffer_reference);
   if (!is_sized_by_use && !(is_buffer(mode) && is_last))
      state.log.error(declared.at,
                      "'{}' needs a size: only the last member of a storage block may go without",
                      declared.text());
}

/// If any member has a location, every member gets one and the variable has none.
void block_declarer::assign_locations(const block_syntax &block, ir_qualifiers &qualifiers,
                                      bool is_array)
{
   const auto is_placed = [](const ir_member &member) {
      return member.qualifiers.location != ir_qualifiers::unset || member.qualifiers.has_component;
   };
   if (std::ranges::none_of(converted, is_placed))
      return;
   if (is_array)
      return state.log.error(block.instance.at,
                             "the members of an array of blocks cannot have locations");
   const bool has_start = qualifiers.location != ir_qualifiers::unset;
   int64_t next = std::exchange(qualifiers.location, ir_qualifiers::unset);
   for (size_t i = 0; i < converted.size(); i++) {
      int32_t &location = converted[i].qualifiers.location;
      if (location == ir_qualifiers::unset && !has_start)
         return state.log.error(block.members[i].declared.at,
                                "'{}' needs a 'location', since its block has none",
                                converted[i].name);
      if (location == ir_qualifiers::unset)
         location = int32_t(std::min<int64_t>(next, INT32_MAX));
      next = int64_t(location) + converted[i].type->location_count();
   }
}

/// An offset on the block captures every member, one after another (GLSL 4.60, 4.4.2.1).
void block_declarer::assign_capture(const block_syntax &block, ir_qualifiers &qualifiers)
{
   const bool captures_all = block.qualifiers.has(layout_id::xfb_offset);
   uint32_t alignment = captures_all ? 2 : 4;
   for (size_t i = 0; captures_all && i < converted.size(); i++)
      alignment = std::max(alignment, captured_extent(state.contents, converted[i].type).alignment);
   layout.apply_capture(block.qualifiers, scalar_type(integer_base(8 * alignment, false)),
                        qualifiers);
   uint64_t next = std::exchange(qualifiers.xfb_offset, ir_qualifiers::unset);
   for (size_t i = 0; i < converted.size(); i++) {
      ir_member &member = converted[i];
      layout.apply_capture(block.members[i].qualifiers, member.type, member.qualifiers,
                           &qualifiers);
      if (!captures_all)
         continue;
      const capture_extent extent = captured_extent(state.contents, member.type);
      if (member.qualifiers.xfb_offset != ir_qualifiers::unset)
         next = member.qualifiers.xfb_offset;
      next = (next + extent.alignment - 1) / extent.alignment * extent.alignment;
      if (next > INT16_MAX || member.type->is_unsized_array())
         return state.log.error(block.members[i].declared.at,
                                "transform feedback cannot capture '{}'", member.name);
      member.qualifiers.xfb_offset = int16_t(next);
      next += extent.size;
   }
}

const ir_type *block_declarer::create_memory_block(const block_syntax &block, variable_mode mode)
{
   const qualifier_list &list = block.qualifiers;
   block_defaults rules =
      layout.defaults_for(is_buffer(mode) ? variable_mode::storage_buffer : mode);
   if (mode == variable_mode::push_constant)
      rules.packing = block_packing::std430;
   rules.packing = block_packing(list.get(layout_id::packing, int32_t(rules.packing)));
   rules.is_row_major = list.get(layout_id::row_major, rules.is_row_major) != 0;
   if (mode == variable_mode::uniform_buffer && rules.packing == block_packing::std430 &&
       !state.dialect.has(extension::EXT_scalar_block_layout))
      state.log.error(list.at, "a uniform block cannot be 'std430'");
   return state.shader.types.block(block.name.text(), converted, rules.packing,
                                   lay_out_block(state, block, rules));
}

void block_declarer::define_reference(const block_syntax &block, const ir_type *type)
{
   ir_type *reference = declare_reference(block.name);
   if (reference->element)
      return state.log.error(block.name.at, "the block '{}' is already defined", block.name.text());
   ir_layout *promised = state.shader.memory().create<ir_layout>(*type->layout);
   promised->alignment = block.qualifiers.get(layout_id::buffer_reference_align, 16);
   if (!std::has_single_bit(promised->alignment)) {
      state.log.error(block.qualifiers.at, "'buffer_reference_align' must be a power of two");
      promised->alignment = 16;
   }
   // The stride of references runs to the end of the last member, without the block's padding.
   promised->size = 0;
   for (const ir_layout::member &member : promised->members)
      promised->size = std::max(promised->size, member.offset + member.layout->size);
   reference->element = type;
   reference->layout = promised;
}

/// Each interface may have a block of the name, and nothing else at global scope may.
void block_declarer::declare_block_name(located_name name, variable_mode mode)
{
   const uint8_t interface =
      is_interface(mode) ? 1 << (mode == variable_mode::input) : 4 << is_buffer(mode);
   symbol *entry = state.symbols.find(name.name);
   if (!entry || entry->kind != symbol_kind::block_name || (entry->interfaces & interface) != 0)
      entry = names.declare(symbol_kind::block_name, name);
   entry->interfaces |= interface;
}

void block_declarer::declare_instance(const block_syntax &block, variable_mode mode,
                                      const ir_type *type, const ir_qualifiers &qualifiers)
{
   const qualifier_list &list = block.qualifiers;
   const declarator instance{
      {block.instance.name ? block.instance.name : block.name.name, block.instance.at},
      with_element(state.shader.types, block.instance.type, type)};
   const ir_type *each = type_per_vertex(state, layout, mode, qualifiers, instance);
   const bool may_be_unsized =
      !state.dialect.es ||
      (has_layout(mode) && state.dialect.has(extension::EXT_nonuniform_qualifier));
   if (!check_object_type(state, instance, has_layout(mode)))
      return;
   if (each->is_unsized_array() && !may_be_unsized)
      state.log.error(instance.at, "the array '{}' needs a size", instance.text());
   if (each->is_array() && each->element->is_array() && state.dialect.es)
      state.log.error(instance.at, "GLSL ES has no arrays of arrays of blocks");
   if (mode == variable_mode::push_constant || mode == variable_mode::shader_record) {
      if (each->is_array() || (single_blocks & set_of(mode)) != 0)
         state.log.error(block.name.at, "a stage may have only one such block");
      single_blocks |= set_of(mode);
   }

   ir_variable *variable = state.shader.create_variable(mode, instance.type, block.instance.text());
   variable->declared_at = block.name.at;
   variable->qualifiers = qualifiers;
   if (instance.type->contains_unsized_array)
      variable->track_highest_indices(state.shader.memory());
   if (mode == variable_mode::uniform_buffer || mode == variable_mode::storage_buffer)
      apply_binding(state, list, *variable,
                    is_buffer(mode) ? resource_limits::max_storage_buffer_bindings
                                    : resource_limits::max_uniform_buffer_bindings);
   if (is_interface(mode)) {
      layout.add_interface_variable(*variable);
      if (qualifiers.location == ir_qualifiers::unset &&
          converted[0].qualifiers.location == ir_qualifiers::unset)
         require_location(state, *variable);
   }

   if (block.instance.name) {
      names.declare(symbol_kind::variable, block.instance)->variable = variable;
      return;
   }
   for (size_t i = 0; i < converted.size(); i++) {
      symbol *entry = names.declare(symbol_kind::variable, block.members[i].declared);
      entry->variable = variable;
      entry->member = int32_t(i);
      entry->precision = precision_in_use(converted[i].qualifiers.precision);
   }
}

void block_declarer::declare_block(const block_syntax &block)
{
   const qualifier_list &list = block.qualifiers;
   const variable_mode mode = mode_of(list);
   const uint32_t errors_before = state.log.error_count();
   check_qualifiers(list, mode);
   if (block.instance.name && errors_before == state.log.error_count() && !state.is_lenient())
      state.dialect.require({150, 300}, block.instance.at, "an instance name");
   bool is_sound = convert_members(block.members, block.name.text());
   for (size_t i = 0; i < converted.size(); i++) {
      check_member(block, mode, i);
      is_sound = is_sound && !converted[i].type->contains_opaque;
   }
   if (!is_sound ||
       (!is_interface(mode) && !has_layout(mode) && mode < variable_mode::ray_payload)) {
      if (block.instance.name)
         names.declare(symbol_kind::invalid, block.instance);
      for (size_t i = 0; i < converted.size() && !block.instance.name; i++)
         state.symbols.add(symbol_kind::invalid, block.members[i].declared.name, block.name.at);
      return;
   }

   ir_qualifiers qualifiers = list.to_ir();
   if (!is_buffer(mode))
      qualifiers.access = 0;
   if (is_interface(mode)) {
      const auto is_patch = [](const ir_member &member) { return member.qualifiers.is_patch; };
      qualifiers.is_patch = std::ranges::all_of(converted, is_patch);
      if (!qualifiers.is_patch && std::ranges::any_of(converted, is_patch))
         state.log.error(block.name.at,
                         "a block cannot have both per-patch and per-vertex members");
      assign_locations(block, qualifiers,
                       block.instance.type->depth > layout.is_arrayed(mode, qualifiers));
   }
   if (mode == variable_mode::output)
      assign_capture(block, qualifiers);
   if (is_builtin_name(block.name.text()) && is_interface(mode))
      return redeclare_builtin_block(state, names, block, mode, qualifiers, converted);

   const ir_type *type = has_layout(mode) ? create_memory_block(block, mode)
                                          : state.shader.types.block(block.name.text(), converted);
   const bool is_reference =
      mode == variable_mode::storage_buffer && list.has(layout_id::buffer_reference);
   if (is_reference)
      define_reference(block, type);
   else
      declare_block_name(block.name, mode);
   if (!is_reference || block.instance.name)
      declare_instance(block, mode, type, qualifiers);
}

} // namespace tepui::glsl
