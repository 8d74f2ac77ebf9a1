#include "compiler/glsl/semantics/interface_rules.h"

#include "util/limits.h"

namespace tepui::glsl {
namespace {

using enum extension;

/// A type that the interface cannot carry, in words, or null.
const char *forbidden_content(context &state, const ir_type *type, bool is_attribute, bool is_color,
                              bool is_member)
{
   const base_set held = state.contents.of(type);
   const ir_type *element = type->without_arrays();
   if (type->contains_opaque)
      return "an opaque type";
   if ((held & bases(base_type::boolean)) != 0)
      return "a boolean";
   if ((held & bases(base_type::reference)) != 0)
      return "a reference";
   if ((held & bases_of_8_bits) != 0)
      return "an 8-bit type";
   if (element->is_structure() && (is_attribute || is_color))
      return "a structure";
   if (is_color && element->is_matrix())
      return "a matrix";
   if (is_color && (held & bases_of_64_bits) != 0)
      return "a 64-bit type";
   if (!state.dialect.es || is_member)
      return nullptr;

   if (type->is_array() && is_attribute)
      return "an array in GLSL ES";
   if (type->is_array() && type->element->is_aggregate())
      return "an array of arrays or structures in GLSL ES";
   for (const ir_member &member : type->members) {
      if (member.type->is_aggregate())
         return "a structure with an array or structure in it, in GLSL ES";
   }
   return nullptr;
}

void check_versions(context &state, const declarator &declared, bool is_attribute)
{
   const language &dialect = state.dialect;
   const base_set held = state.contents.of(declared.type);
   if ((held & integer_bases) != 0)
      dialect.require(features::integers, declared.at, "an input or output of integers");
   if ((held & bases(base_type::structure)) != 0)
      dialect.require({150, 300}, declared.at, "a structure as an input or output");
   if (is_attribute && declared.type->is_array() && !dialect.es)
      dialect.require({150, never}, declared.at, "an array as a vertex input");
   if (is_attribute && (held & bases(base_type::float64)) != 0)
      dialect.require({410, never, {ARB_vertex_attrib_64bit}}, declared.at,
                      "a vertex input of doubles");
}

void check_interpolation(context &state, const qualifier_list &list, variable_mode mode,
                         const declarator &declared)
{
   const language &dialect = state.dialect;
   const bool has_interpolation = (list.keywords & interpolation_keywords) != 0;
   if (list.has(keyword::varying) &&
       (list.has(keyword::sample) || (has_interpolation && !dialect.has(EXT_gpu_shader4))))
      state.log.error(list.at,
                      "a 'varying' can only be 'centroid' or 'invariant'; use 'in' or 'out'");
   if (list.has(keyword::patch) && has_interpolation && dialect.es)
      state.log.error(list.at, "a 'patch' variable is not interpolated");

   const bool is_interpolated =
      state.stage() == shader_stage::fragment
         ? mode == variable_mode::input
         : dialect.es && dialect.version == 300 && mode == variable_mode::output;
   if (is_interpolated && !list.has(keyword::flat) && !list.has(keyword::per_vertex) &&
       state.contents.has(declared.type, integer_bases | bases(base_type::float64)))
      state.log.error(declared.at, "'{}' must be 'flat', since '{}' cannot be interpolated",
                      declared.text(), type_name(declared.type));
}

void check_component(context &state, const qualifier_list &list, const ir_type *type)
{
   const int64_t first = list.get(layout_id::component);
   type = type->without_arrays();
   if (!type->is_scalar_or_vector())
      return state.log.error(list.at, "only scalars and vectors can have a 'component'");
   const int width = bit_size(type->base) == 64 ? 2 : 1;
   if (first + type->rows * width > 4 || first % width != 0)
      state.log.error(list.at, "'{}' cannot start at component {}", type_name(type), first);
}

void check_location(context &state, const qualifier_list &list, bool is_at_end_of_pipeline,
                    bool is_member)
{
   constexpr gate attribute_locations{330, 300, {ARB_explicit_attrib_location, KHR_vulkan_glsl}};
   constexpr gate varying_locations{
      410, 310, {ARB_separate_shader_objects, EXT_separate_shader_objects, KHR_vulkan_glsl}};
   constexpr gate member_locations{
      440, 320, {ARB_enhanced_layouts, OES_shader_io_blocks, KHR_vulkan_glsl}};
   const language &dialect = state.dialect;
   if (list.has(layout_id::location) && !(dialect.es && dialect.has(EXT_separate_shader_objects)))
      dialect.require(is_member               ? member_locations
                      : is_at_end_of_pipeline ? attribute_locations
                                              : varying_locations,
                      list.at, "a 'location' here");
   if (!is_member && !list.has(layout_id::location) &&
       (list.has(layout_id::component) || list.has(layout_id::index)))
      state.log.error(list.at, "'component' and 'index' need a 'location'");
   if (list.has(layout_id::index)) {
      dialect.require(
         {330, never, {ARB_explicit_attrib_location, EXT_blend_func_extended, KHR_vulkan_glsl}},
         list.at, "'index'");
      if (list.get(layout_id::index) > 1)
         state.log.error(list.at, "the 'index' of an output must be 0 or 1");
   }
}

} // namespace

void check_interface_stage(context &state, const qualifier_list &list, variable_mode mode)
{
   using enum shader_stage;
   const shader_stage stage = state.stage();
   const bool is_input = mode == variable_mode::input;
   if (is_input && (stage >= compute || stage == task || stage == mesh))
      state.log.error(list.at, "a {} shader cannot declare inputs", info(stage).name);
   if (list.has(keyword::patch) &&
       stage != (is_input ? tessellation_evaluation : tessellation_control))
      state.log.error(list.at,
                      "'patch' is only for tessellation control outputs and evaluation inputs");
   if (list.has(keyword::per_primitive) && stage != (is_input ? fragment : mesh))
      state.log.error(list.at, "'perprimitiveEXT' is only for mesh outputs and fragment inputs");
   if (list.has(keyword::per_vertex) && (stage != fragment || !is_input))
      state.log.error(list.at, "'pervertexEXT' is only for fragment inputs");
}

void check_invariant(context &state, variable_mode mode, source_location at)
{
   const language &dialect = state.dialect;
   const shader_stage stage = state.stage();
   // Older versions wanted an input to repeat the `invariant` of its output.
   const bool is_allowed = mode == variable_mode::output
                              ? stage != shader_stage::fragment || dialect.at_least(130, 100)
                              : mode == variable_mode::input && stage != shader_stage::vertex &&
                                   !dialect.at_least(dialect.targets_spirv() ? 420 : never, 300);
   if (!is_allowed)
      state.log.error(at, "only an output of this stage can be 'invariant'");
}

void check_interface(context &state, const qualifier_list &list, variable_mode mode,
                     const declarator &declared, bool is_member)
{
   if (declared.type->is_error())
      return;
   const bool is_attribute = mode == variable_mode::input && state.stage() == shader_stage::vertex;
   const bool is_color = mode == variable_mode::output && state.stage() == shader_stage::fragment;
   const std::string_view what = is_attribute ? "a vertex input"
                                 : is_color   ? "a fragment output"
                                              : "an input or output";
   check_interface_stage(state, list, mode);
   if (const char *content =
          forbidden_content(state, declared.type, is_attribute, is_color, is_member))
      return state.log.error(declared.at, "{} cannot be or contain {}", what, content);
   check_versions(state, declared, is_attribute);
   if (is_attribute || is_color)
      allow_only(state, list, ~(auxiliary_keywords | interpolation_keywords), ~layout_set{0}, what);
   else
      check_interpolation(state, list, mode, declared);
   if (list.has(keyword::invariant))
      check_invariant(state, mode, list.at);
   if (list.layouts != 0)
      check_location(state, list, is_attribute || is_color, is_member);
   if (list.has(layout_id::component))
      check_component(state, list, declared.type);
}

const ir_type *type_per_vertex(context &state, const stage_layout &layout, variable_mode mode,
                               const ir_qualifiers &qualifiers, const declarator &declared)
{
   const ir_type *type = declared.type;
   if (!layout.is_arrayed(mode, qualifiers) || type->is_error())
      return type;
   if (type->is_array())
      return type->element;
   state.log.error(declared.at, "'{}' must be an array, with an element for each vertex",
                   declared.text());
   return type;
}

void apply_binding(context &state, const qualifier_list &list, ir_variable &variable, int32_t limit)
{
   const ir_type *type = variable.type;
   const std::string_view name = *variable.name ? variable.name : type->name;
   variable.binding = list.get(layout_id::binding);
   variable.set = uint8_t(list.get(layout_id::set, 0));
   variable.has_explicit_set = list.has(layout_id::set);
   if (list.get(layout_id::set, 0) > UINT8_MAX)
      state.log.error(list.at, "'set' must be at most {}", UINT8_MAX);
   if (!list.has(layout_id::binding)) {
      if (state.dialect.targets_spirv() && !state.options.assigns_bindings)
         state.log.error(variable.declared_at,
                         "'{}' needs layout(binding = ...), or -fauto-bind-uniforms", name);
   } else if (!state.dialect.is_vulkan()) {
      const bool takes_one =
         type->without_arrays()->base == base_type::atomic_counter || type->is_unsized_array();
      if (int64_t(variable.binding) + (takes_one ? 1 : type->flattened_length()) > limit)
         state.log.error(list.at, "'{}' goes past the last binding, which is {}", name, limit - 1);
   }
   if (state.dialect.is_vulkan() && type->is_array() && type->element->is_array())
      state.log.error(variable.declared_at, "Vulkan has no arrays of arrays of descriptors");
}

void require_location(context &state, const ir_variable &variable)
{
   if (state.dialect.targets_spirv() && !state.options.assigns_locations)
      state.log.error(variable.declared_at,
                      "'{}' needs layout(location = ...), or -fauto-map-locations",
                      *variable.name ? variable.name : variable.type->name);
}

bool check_object_type(context &state, const declarator &declared, bool is_in_buffer)
{
   const ir_type *type = declared.type;
   const ir_type *inner = type->is_array() ? type->element : type;
   if (type->depth >= limits::nesting)
      state.log.fatal(declared.at, "this type is nested more than {} levels deep", limits::nesting);
   if (type->is_void())
      state.log.error(declared.at, "'{}' cannot be 'void'", declared.text());
   else if (inner->is_array() && inner->contains_unsized_array &&
            !inner->without_arrays()->contains_unsized_array)
      state.log.error(declared.at, "only the outermost size of '{}' may be left out",
                      declared.text());
   else if (!is_in_buffer && type->components > limits::value_components)
      state.log.error(declared.at, "'{}' has more than {} components", declared.text(),
                      limits::value_components);
   else
      return !type->is_error();
   return false;
}

} // namespace tepui::glsl
