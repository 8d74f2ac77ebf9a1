#include "compiler/glsl/semantics/variables.h"

#include "compiler/glsl/builtins/resource_limits.h"
#include "compiler/glsl/semantics/constructors.h"
#include "compiler/glsl/semantics/conversions.h"
#include "compiler/glsl/semantics/redeclarations.h"

#include <algorithm>

namespace tepui::glsl {
namespace {

constexpr keyword_set common_keywords =
   storage_keywords | precision_keywords | set_of(keyword::precise, keyword::nonuniform);

bool is_subpass_input(const ir_type *type)
{
   return type->base == base_type::image && type->shape.dimension == image_dimension::subpass;
}

base_type texel_of(image_format format)
{
   if (format >= image_format::rgba32ui)
      return base_type::uint32;
   return format >= image_format::rgba32i ? base_type::int32 : base_type::float32;
}

layout_set uniform_layouts(const ir_type *element)
{
   if (!element->is_opaque())
      return set_of(layout_id::location);
   if (element->base == base_type::atomic_counter)
      return set_of(layout_id::binding, layout_id::offset);
   const layout_set common = set_of(layout_id::location, layout_id::binding, layout_id::set);
   if (element->base != base_type::image)
      return common;
   return common |
          set_of(is_subpass_input(element) ? layout_id::input_attachment_index : layout_id::format);
}

} // namespace

void resize_array(context &state, ir_variable &variable, const declarator &declared)
{
   const std::span<const int32_t> highest = variable.highest_indices();
   const uint32_t length = declared.type->length;
   if (length != 0 && !highest.empty() && int64_t(length) <= highest[0])
      return state.log.error(declared.at, "'{}' cannot have {} elements: it was indexed with {}",
                             declared.text(), length, highest[0]);
   variable.type = declared.type;
   state.has_stale_types |= variable.is_statically_used;
}

ir_qualifiers &member_qualifiers(const ir_type *structure, uint32_t index)
{
   // The members were copied for this type alone, and nothing interns a structure by them.
   return const_cast<ir_member &>(structure->members[index]).qualifiers;
}

variable_mode variable_declarer::mode_of(const qualifier_list &list)
{
   if (state.symbols.is_global())
      return storage_of(state, list);
   return list.has(keyword::constant) ? variable_mode::constant : variable_mode::local;
}

void variable_declarer::check_qualifiers(const qualifier_list &list, variable_mode mode,
                                         const ir_type *type)
{
   const ir_type *element = type->without_arrays();
   const keyword_set pointed = element->is_reference() ? memory_keywords : 0;
   if (!state.symbols.is_global()) {
      allow_only(state, list,
                 (common_keywords & ~storage_keywords) | set_of(keyword::constant) | pointed, 0,
                 "a local variable");
      return;
   }
   const layout_set placement = set_of(layout_id::location, layout_id::component);
   switch (mode) {
   case variable_mode::input:
      allow_only(state, list, common_keywords | varying_keywords, placement, "this input");
      break;
   case variable_mode::output: {
      const layout_set blending =
         set_of(layout_id::index) | (list.has(keyword::inout) ? set_of(layout_id::noncoherent) : 0);
      const layout_set staged =
         state.stage() == shader_stage::fragment ? blending : layout.capture_layouts();
      allow_only(state, list, common_keywords | varying_keywords, placement | staged,
                 "this output");
      if (list.has(keyword::inout))
         check_fetch_coherence(state, list);
      break;
   }
   case variable_mode::uniform: {
      const keyword_set memory = element->base == base_type::image ? memory_keywords : 0;
      allow_only(state, list, (common_keywords & ~set_of(keyword::nonuniform)) | memory,
                 uniform_layouts(element), "a uniform of this type");
      break;
   }
   case variable_mode::constant:
      allow_only(state, list, common_keywords, set_of(layout_id::constant_id), "a constant");
      break;
   case variable_mode::storage_buffer:
      state.log.error(list.at, "a 'buffer' variable must be in a block");
      break;
   case variable_mode::global:
      allow_only(state, list, common_keywords | pointed, 0, "a global variable");
      break;
   case variable_mode::shared:
      allow_only(state, list, common_keywords | (state.dialect.is_vulkan() ? memory_keywords : 0),
                 0, "a shared variable");
      break;
   default: allow_only(state, list, common_keywords, set_of(layout_id::location), "this variable");
   }
}

void variable_declarer::check_image(const qualifier_list &list, const declarator &declared)
{
   const language &dialect = state.dialect;
   const ir_type *image = declared.type->without_arrays();
   const auto format = image_format(list.get(layout_id::format, 0));
   if (is_subpass_input(image)) {
      if (state.stage() != shader_stage::fragment)
         state.log.error(declared.at, "only a fragment shader has subpass inputs");
      else if (!list.has(layout_id::input_attachment_index))
         state.log.error(declared.at, "'{}' needs layout(input_attachment_index = ...)",
                         declared.text());
   } else if (format == image_format::unknown) {
      const bool may_be_written = !dialect.es || state.is_lenient();
      if (!(may_be_written && list.has(keyword::writeonly)) &&
          !dialect.has(extension::EXT_shader_image_load_formatted))
         state.log.error(declared.at, "'{}' needs a format{}", declared.text(),
                         may_be_written ? ", 'writeonly' or GL_EXT_shader_image_load_formatted"
                                        : "");
   } else if (texel_of(format) != image->shape.texel) {
      state.log.error(list.at, "'{}' is not a format for '{}'", name_of(format), type_name(image));
   } else if (dialect.es && !list.has(keyword::readonly) && !list.has(keyword::writeonly) &&
              (set_of(format) &
               set_of(image_format::r32f, image_format::r32i, image_format::r32ui)) == 0) {
      state.log.error(declared.at, "an image of format '{}' must be 'readonly' or 'writeonly'",
                      name_of(format));
   }
}

void variable_declarer::check_uniform(const qualifier_list &list, const declarator &declared)
{
   const language &dialect = state.dialect;
   const ir_type *element = declared.type->without_arrays();
   if (list.has(layout_id::location) && !dialect.is_vulkan())
      dialect.require({430, 310, {extension::ARB_explicit_uniform_location}}, list.at,
                      "a 'location' on a uniform");
   if (element->base == base_type::image)
      check_image(list, declared);
   if (element->base == base_type::atomic_counter && declared.type->is_unsized_array())
      state.log.error(declared.at, "an array of atomic counters needs a size");
   if (!dialect.is_vulkan())
      return;
   if (element->base == base_type::atomic_counter)
      state.log.error(declared.at, "Vulkan has no atomic counters");
   else if (element->is_structure() && element->contains_opaque)
      state.log.error(declared.at, "Vulkan has no opaque types within structures");
   else if (!element->is_opaque())
      state.log.error(declared.at, "Vulkan needs the uniform '{}' to be in a block",
                      declared.text());
   else if (element->shape.dimension == image_dimension::rectangle)
      state.log.error(declared.at, "Vulkan has no rectangle textures");
}

void variable_declarer::check_type(const qualifier_list &list, variable_mode mode,
                                   const declarator &declared)
{
   const ir_type *type = declared.type;
   if (is_interface(mode)) {
      declarator each = declared;
      each.type = type_per_vertex(state, layout, mode, list.to_ir(), declared);
      check_interface(state, list, mode, each, false);
      if (type->is_array() && state.contents.has_specialized_length(
                                 each.type->is_array() ? each.type->element : each.type))
         state.log.error(
            declared.at,
            "only the outermost size of an input or output may be a specialization constant");
      type = each.type;
   } else if (state.contents.has(type, bases(base_type::ray_query))) {
      if (mode != variable_mode::local && mode != variable_mode::global)
         state.log.error(declared.at, "a ray query cannot have a storage qualifier");
   } else if (mode == variable_mode::uniform) {
      check_uniform(list, declared);
   } else if (type->contains_opaque) {
      state.log.error(declared.at, "only a uniform or a parameter can be of the opaque type '{}'",
                      type_name(type));
   } else {
      require_arithmetic(state, type, declared.at);
   }
   const bool is_descriptor_array =
      mode == variable_mode::uniform && state.dialect.has(extension::EXT_nonuniform_qualifier);
   if (type->is_unsized_array() && state.dialect.es && !is_descriptor_array)
      state.log.error(declared.at, "the array '{}' needs a size", declared.text());
}

bool variable_declarer::redeclares_array(variable_mode mode, const declarator &declared)
{
   const symbol *earlier = state.symbols.find(declared.name);
   if (!earlier || earlier->kind != symbol_kind::variable || earlier->member >= 0 ||
       !state.symbols.is_in_this_scope(*earlier))
      return false;
   ir_variable &variable = *earlier->variable;
   if (!variable.type->is_unsized_array() || variable.type->element != declared.type->element ||
       variable.mode != mode)
      return false;
   resize_array(state, variable, declared);
   variable.declared_at = declared.at;
   layout.add_interface_variable(variable);
   return true;
}

value variable_declarer::checked_initializer(variable_mode mode, declarator &declared,
                                             value initializer)
{
   const language &dialect = state.dialect;
   const bool is_zero_fill =
      mode == variable_mode::shared && dialect.has(extension::EXT_null_initializer) &&
      initializer.is_constant() &&
      std::ranges::all_of(initializer.tree->values(), [](ir_scalar bits) { return bits == 0; });
   declared.type = complete_array_type(state.shader.types, declared.type, initializer.type());
   if (mode == variable_mode::uniform) {
      if (!dialect.require({120, never}, initializer.at, "an initializer on a uniform"))
         return state.invalid(initializer.at);
   } else if (mode != variable_mode::local && mode != variable_mode::global &&
              mode != variable_mode::constant && !is_zero_fill) {
      return state.fail(initializer.at,
                        "a variable with this storage qualifier cannot have an initializer");
   }
   initializer = convert_implicitly(state, initializer, declared.type, "an initializer");
   if (!require_whole_value(state, initializer.type(), initializer.at, "initialized"))
      return state.invalid(initializer.at);

   const bool is_global = state.symbols.is_global();
   const bool must_be_constant =
      mode == variable_mode::uniform || (is_global && dialect.es) ||
      (mode == variable_mode::constant && (is_global || !dialect.allows(features::pack_420)));
   const bool is_too_late = initializer.level == constness::variable ||
                            (mode == variable_mode::uniform && !initializer.is_constant());
   if (must_be_constant && is_too_late)
      return state.fail(initializer.at, "the initializer of '{}' must be a constant expression",
                        declared.text());
   return initializer;
}

ir_variable *variable_declarer::create_specialization_constant(const qualifier_list &list,
                                                               const declarator &declared,
                                                               const value &initializer)
{
   const int32_t id = list.get(layout_id::constant_id);
   if (!declared.type->is_scalar() || declared.type->is_reference())
      state.log.error(declared.at, "a specialization constant must be a scalar");
   else if (!initializer.is_constant())
      state.log.error(initializer.at,
                      "the default of a specialization constant cannot depend on another");
   else if (!constants.claim_id(id))
      state.log.error(list.at, "another specialization constant has the id {}", id);
   else
      return constants.create(declared.text(), id, initializer.tree, declared.at);
   return nullptr;
}

/// False if it has to be a variable that is not written again.
bool variable_declarer::declare_constant(const qualifier_list &list, const declarator &declared,
                                         const value &initializer, precision_level precision)
{
   ir_variable *specialized = nullptr;
   symbol_kind kind = symbol_kind::variable;
   if (initializer.is_error()) {
      kind = symbol_kind::invalid;
   } else if (list.has(layout_id::constant_id)) {
      specialized = create_specialization_constant(list, declared, initializer);
      kind = specialized ? kind : symbol_kind::invalid;
   } else if (initializer.is_constant()) {
      kind = symbol_kind::constant;
   } else if (initializer.level == constness::specialized &&
              is_specialization_tree(*initializer.tree)) {
      specialized = constants.derive(declared.text(), initializer.tree, declared.at);
   } else {
      return false;
   }
   symbol *entry = names.declare(kind, declared);
   entry->precision = precision_in_use(precision);
   entry->variable = specialized;
   entry->is_specialized = specialized != nullptr;
   entry->constant = initializer.tree;
   return true;
}

/// With no variable, this only moves the binding's next offset (GLSL 4.60, 4.4.7).
void variable_declarer::place_counter(const qualifier_list &list, ir_variable *variable)
{
   const int32_t binding = list.get(layout_id::binding);
   if (binding < 0 || binding >= resource_limits::max_atomic_counter_bindings)
      return state.log.error(list.at, "an atomic counter needs a 'binding' below {}",
                             resource_limits::max_atomic_counter_bindings);
   counter_offsets.resize(resource_limits::max_atomic_counter_bindings);
   int64_t &offset = counter_offsets[binding];
   offset = list.has(layout_id::offset) ? list.get(layout_id::offset) : offset;
   if (offset % 4 != 0)
      state.log.error(list.at, "the 'offset' of an atomic counter must be a multiple of 4");
   if (!variable)
      return;
   variable->binding = binding;
   variable->number = int32_t(offset);
   offset += int64_t{4} * variable->type->flattened_length();
   if (offset > resource_limits::max_atomic_counter_buffer_size)
      state.log.error(variable->declared_at, "'{}' ends past the {} bytes of a counter buffer",
                      variable->name, resource_limits::max_atomic_counter_buffer_size);
}

void variable_declarer::place_uniform(const qualifier_list &list, ir_variable &variable)
{
   const ir_type *element = variable.type->without_arrays();
   if (state.dialect.is_vulkan())
      variable.qualifiers.location = ir_qualifiers::unset;
   else if (int64_t(variable.qualifiers.location) + variable.type->flattened_length() >
               resource_limits::max_uniform_locations &&
            list.has(layout_id::location))
      state.log.error(list.at, "'{}' goes past the last uniform location, which is {}",
                      variable.name, resource_limits::max_uniform_locations - 1);

   if (element->base == base_type::atomic_counter) {
      place_counter(list, &variable);
   } else if (element->is_opaque()) {
      apply_binding(state, list, variable,
                    element->base == base_type::image
                       ? resource_limits::max_image_units
                       : resource_limits::max_combined_texture_image_units);
      variable.number = list.get(layout_id::input_attachment_index);
   } else if (!list.has(layout_id::location) && !state.dialect.is_vulkan()) {
      require_location(state, variable);
   }
}

ir_variable *variable_declarer::create_variable(const qualifier_list &list, variable_mode mode,
                                                const declarator &declared)
{
   const bool is_const = mode == variable_mode::constant;
   if (is_const)
      mode = state.symbols.is_global() ? variable_mode::global : variable_mode::local;
   ir_variable *variable = state.shader.create_variable(mode, declared.type, declared.text());
   variable->declared_at = declared.at;
   variable->is_declared_const = is_const;
   variable->qualifiers = list.to_ir();
   if (declared.type->without_arrays()->is_reference())
      variable->qualifiers.access &= access_restrict;
   if (declared.type->is_unsized_array()) {
      variable->track_highest_indices(state.shader.memory());
      if (mode == variable_mode::local)
         unsized_locals.push_back(variable);
   }
   if (mode == variable_mode::uniform)
      place_uniform(list, *variable);
   if (mode == variable_mode::output) {
      variable->qualifiers.is_fetched = list.has(keyword::inout);
      layout.apply_capture(list, declared.type, variable->qualifiers);
   }
   if (is_interface(mode)) {
      layout.add_interface_variable(*variable);
      if (!list.has(layout_id::location))
         require_location(state, *variable);
   }
   return variable;
}

void variable_declarer::initialize(ir_variable &variable, const value &initializer)
{
   variable.is_statically_written = true;
   if (initializer.is_error())
      return;
   if (!variable.belongs_to_function() && initializer.tree->is_constant())
      variable.initializer = initializer.tree;
   else
      state.builder.assign(&variable, initializer.tree);
}

void variable_declarer::declare(const qualifier_list &list, declarator declared,
                                const value *initializer)
{
   const variable_mode mode = mode_of(list);
   if (is_builtin_name(declared.text()) && state.symbols.is_global() && !initializer &&
       redeclare_builtin(state, names, layout, list, mode, declared))
      return;
   if (!list.is_empty() && !declared.type->is_error())
      check_qualifiers(list, mode, declared.type);
   const precision_level precision = declared_precision(state, list, declared.type, declared.at);

   value initial = state.invalid(declared.at);
   if (initializer)
      initial = checked_initializer(mode, declared, *initializer);
   else if (mode == variable_mode::constant)
      state.log.error(declared.at, "the constant '{}' needs an initializer", declared.text());
   if ((initializer && declared.type->contains_unsized_array) ||
       !check_object_type(state, declared, false)) {
      names.declare(symbol_kind::invalid, declared);
      return;
   }
   check_type(list, mode, declared);
   if (mode == variable_mode::constant && declare_constant(list, declared, initial, precision))
      return;

   if (!declared.type->is_array() || !redeclares_array(mode, declared)) {
      ir_variable *variable = create_variable(list, mode, declared);
      variable->qualifiers.precision = precision;
      symbol *entry = names.declare(symbol_kind::variable, declared);
      entry->variable = variable;
      entry->precision = precision_in_use(precision);
      entry->is_nonuniform = list.has(keyword::nonuniform) || initial.is_nonuniform;
      entry->is_specialized =
         mode == variable_mode::constant && initial.level != constness::variable;
      if (initializer)
         initialize(*variable, initial);
   } else if (initializer) {
      initialize(*state.symbols.find(declared.name)->variable, initial);
   }
}

void variable_declarer::declare_nothing(const qualifier_list &list, const ir_type *type,
                                        source_location at)
{
   if (type->is_error())
      return;
   const variable_mode mode = mode_of(list);
   check_qualifiers(list, mode, type);
   if (list.precision() != precision_level::none)
      declared_precision(state, list, type, at);
   if (list.has(keyword::invariant))
      check_invariant(state, mode, list.at);
   if (type->is_unsized_array() && state.dialect.es)
      state.log.error(at, "this array type needs a size");
   if (type->base == base_type::atomic_counter && mode == variable_mode::uniform)
      place_counter(list, nullptr);
}

void variable_declarer::specialize_builtin(const qualifier_list &list, located_name name,
                                           symbol &entry)
{
   if (!entry.is_builtin() || entry.kind != symbol_kind::constant || !entry.constant)
      return state.log.error(name.at, "only a built-in constant can get a 'constant_id' later");
   const declarator declared{name, entry.constant->type};
   if (ir_variable *specialized = create_specialization_constant(
          list, declared, value::of_constant(entry.constant, name.at))) {
      entry.kind = symbol_kind::variable;
      entry.variable = specialized;
      entry.is_specialized = true;
   }
}

void variable_declarer::requalify(const qualifier_list &list, located_name name)
{
   if (!allow_only(state, list, set_of(keyword::invariant, keyword::precise),
                   set_of(layout_id::constant_id), "a name that is already declared"))
      return;
   symbol *entry = names.find(name.name);
   if (!entry)
      return names.report_unknown(name, symbol_kind::variable);
   if (entry->kind == symbol_kind::invalid)
      return;
   if (!state.symbols.is_global() &&
       (list.keywords != set_of(keyword::precise) || !state.symbols.is_in_this_scope(*entry)))
      return state.log.error(name.at, "'{}' cannot be qualified again in this scope", name.text());
   if (entry->is_used)
      return state.log.error(name.at, "'{}' cannot be qualified after it has been used",
                             name.text());
   if (list.has(layout_id::constant_id))
      return specialize_builtin(list, name, *entry);
   if (entry->kind != symbol_kind::variable)
      return state.log.error(name.at, "'{}' is not a variable", name.text());

   ir_variable &variable = *entry->variable;
   ir_qualifiers &qualifiers =
      entry->member < 0 ? variable.qualifiers : member_qualifiers(variable.type, entry->member);
   if (list.has(keyword::invariant)) {
      check_invariant(state, variable.mode, name.at);
      if (qualifiers.builtin == builtin_variable::front_facing)
         state.log.error(name.at, "'{}' cannot be 'invariant'", name.text());
   }
   qualifiers.is_invariant = qualifiers.is_invariant || list.has(keyword::invariant);
   qualifiers.is_precise = qualifiers.is_precise || list.has(keyword::precise);
}

void variable_declarer::size_local_arrays()
{
   for (ir_variable *variable : unsized_locals) {
      if (!variable->type->is_unsized_array())
         continue;
      const uint32_t length = std::max(variable->highest_indices()[0], 0) + 1;
      variable->type = state.shader.types.array(variable->type->element, length);
      state.has_stale_types = true;
      check_object_type(
         state, {{state.identifiers.intern(variable->name), variable->declared_at}, variable->type},
         false);
   }
}

} // namespace tepui::glsl
