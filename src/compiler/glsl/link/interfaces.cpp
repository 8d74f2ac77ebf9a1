#include "compiler/glsl/builtins/resource_limits.h"
#include "compiler/glsl/link/location_map.h"
#include "compiler/glsl/link/steps.h"

#include <algorithm>

namespace tepui::glsl {
namespace {

/// Places the variables that are left, in order of declaration, as glslc does. Unlike glslc it
/// steps over the locations that are declared.
void place_in_order(location_map &map, bool only_used = false, uint32_t next = 0)
{
   for (ir_variable *variable : map.variables()) {
      if (location_map::is_placed(*variable) || (only_used && !variable->is_statically_used))
         continue;
      const uint32_t length = map.length_of(*variable);
      next = map.find_free(next, length);
      variable->qualifiers.location = int32_t(std::min<uint32_t>(next, INT32_MAX));
      map.add(*variable);
      next += length;
   }
}

void place_by_name(location_map &map, std::span<const named_location> names)
{
   for (ir_variable *variable : map.variables()) {
      const auto found = std::ranges::find(names, linking_name(*variable), &named_location::name);
      if (found == names.end() || location_map::is_placed(*variable))
         continue;
      variable->qualifiers.location = int32_t(found->location);
      variable->qualifiers.blend_index = found->blend_index;
      variable->qualifiers.has_blend_index = found->blend_index != 0;
      map.add(*variable);
   }
}

/// Gives each matched pair one location, which is free on both sides.
void place_pairs(std::span<const varying_pair> pairs, location_map &outputs, location_map &inputs)
{
   uint32_t next = 0;
   for (const auto &[output, input] : pairs) {
      if (location_map::is_placed(*input))
         continue;
      if (!location_map::is_placed(*output)) {
         const uint32_t length = outputs.length_of(*output);
         for (uint32_t tried = UINT32_MAX; tried != next;) {
            tried = next;
            next = inputs.find_free(outputs.find_free(next, length), length);
         }
         output->qualifiers.location = int32_t(std::min<uint32_t>(next, INT32_MAX));
         outputs.add(*output);
      }
      inherit_layout(*input, *output);
      inputs.add(*input);
   }
}

/// Puts what has no partner after all that the other side has, so that it meets nothing.
void place_unmatched(location_map &map, const location_map &other)
{
   uint32_t next = other.end();
   for (ir_variable *variable : map.variables()) {
      if (location_map::is_placed(*variable))
         continue;
      next = map.find_free(next, map.length_of(*variable));
      variable->qualifiers.location = int32_t(next);
      map.add(*variable);
   }
}

/// Vulkan 1.3, 15.1.3: every component that is read has an output of its type at its place.
void match_by_location(const linked_stage &producer, const location_map &outputs,
                       const linked_stage &consumer, const location_map &inputs, diagnostics &log)
{
   const std::vector<bool> is_live = find_live_variables(consumer.shader);
   const ir_variable *reported = nullptr;
   for (unsigned row = 0; row < 2; row++) {
      for (size_t i = 0; i < inputs.cells(row).size(); i++) {
         const location_map::cell &input = inputs.cells(row)[i];
         if (!input.variable || input.variable == reported || !is_live[input.variable->id])
            continue;
         const location_map::cell output =
            i < outputs.cells(row).size() ? outputs.cells(row)[i] : location_map::cell{};
         const source_location at = input.variable->declared_at.is_known()
                                       ? input.variable->declared_at
                                       : consumer.shader.location;
         if (!output.variable) {
            log.error(
               at, "the {} shader has no output at location {}, component {}, for the input '{}'",
               stage_name(producer.shader.stage), i / 4, i % 4, linking_name(*input.variable));
         } else if (output.base != input.base) {
            log.error(at,
                      "at location {}, the input '{}' holds '{}' but the output '{}' holds '{}'",
                      i / 4, linking_name(*input.variable), type_name(scalar_type(input.base)),
                      linking_name(*output.variable), type_name(scalar_type(output.base)));
         } else if (output.is_patch != input.is_patch ||
                    output.is_per_primitive != input.is_per_primitive) {
            log.error(at,
                      "at location {}, only one of the input '{}' and the output '{}' is per {}",
                      i / 4, linking_name(*input.variable), linking_name(*output.variable),
                      output.is_patch != input.is_patch ? "patch" : "primitive");
         } else {
            continue;
         }
         reported = input.variable;
      }
   }
}

uint32_t word_count(const ir_type *type)
{
   if (type->is_array())
      return type->length * word_count(type->element);
   uint32_t count = type->rows == 0 ? 0 : type->components * (bit_size(type->base) == 64 ? 2 : 1);
   for (const ir_member &member : type->members)
      count += word_count(member.type);
   return count;
}

/// Varyings are packed, so what counts is the components that the next stage uses.
void check_varying_limit(const linked_stage &consumer, const location_map &inputs, diagnostics &log)
{
   uint32_t words[2] = {};
   for (const ir_variable *input : inputs.variables()) {
      if (input->is_statically_used)
         words[input->qualifiers.is_patch] +=
            word_count(interface_type(*input, consumer.shader.stage));
   }
   constexpr uint32_t most[2] = {resource_limits::max_varying_components,
                                 resource_limits::max_tess_patch_components};
   for (unsigned is_patch = 0; is_patch < 2; is_patch++) {
      if (words[is_patch] > most[is_patch]) {
         log.error(consumer.shader.location,
                   "the {} shader has {} {}input components, and the limit is {}",
                   stage_name(consumer.shader.stage), words[is_patch], is_patch ? "patch " : "",
                   most[is_patch]);
      }
   }
}

void check_last_location(const location_map &map, unsigned row, uint32_t limit, diagnostics &log)
{
   for (size_t i = limit * 4; i < map.cells(row).size(); i++) {
      const ir_variable *variable = map.cells(row)[i].variable;
      if (variable && variable->is_statically_used) {
         return log.error(variable->declared_at, "'{}' needs location {}, and the last is {}",
                          linking_name(*variable), i / 4, limit - 1);
      }
   }
}

/// The inputs of the first stage, or the outputs of the last.
void link_end(const linked_stage &stage, variable_mode mode, const link_options &options,
              diagnostics &log)
{
   location_map map(stage, mode, log);
   if (stage.dialect.targets_spirv()) {
      if (options.assigns_locations)
         place_in_order(map);
      return;
   }

   const bool is_attributes =
      mode == variable_mode::input && stage.shader.stage == shader_stage::vertex;
   const bool is_colors =
      mode == variable_mode::output && stage.shader.stage == shader_stage::fragment;
   if (is_attributes || is_colors)
      place_by_name(map,
                    is_colors ? options.fragment_output_locations : options.attribute_locations);
   if (is_colors && stage.dialect.es && map.variables().size() > 1) {
      for (const ir_variable *output : map.variables()) {
         if (!location_map::is_placed(*output))
            log.error(output->declared_at, "'{}' needs a location, as one of several outputs",
                      output->name);
      }
   }
   // What is never used takes none of the few locations that there are.
   // Attribute 0 and gl_Vertex are one array.
   const bool reads_vertex =
      std::ranges::any_of(stage.shader.variables, [](const ir_variable *each) {
         return each->qualifiers.builtin == builtin_variable::vertex && each->is_statically_used;
      });
   if (is_attributes || is_colors)
      place_in_order(map, true, reads_vertex ? 1 : 0);
   place_in_order(map);
   if (is_attributes)
      check_last_location(map, 0, resource_limits::max_vertex_attribs, log);
   if (is_colors) {
      check_last_location(map, 0, resource_limits::max_draw_buffers, log);
      check_last_location(map, 1, resource_limits::max_dual_source_draw_buffers, log);
   }
}

void link_neighbours(const linked_stage &producer, const linked_stage &consumer,
                     const link_options &options, diagnostics &log)
{
   const uint32_t errors_before = log.error_count();
   location_map outputs(producer, variable_mode::output, log);
   location_map inputs(consumer, variable_mode::input, log);
   if (!consumer.dialect.targets_spirv()) {
      match_builtin_blocks(producer, consumer, options.is_separable, log);
      const std::vector<varying_pair> pairs = match_by_name(producer, consumer, log);
      if (log.error_count() != errors_before)
         return;
      check_last_location(outputs, 0, resource_limits::max_varying_vectors, log);
      check_last_location(inputs, 0, resource_limits::max_varying_vectors, log);
      place_pairs(pairs, outputs, inputs);
      place_unmatched(outputs, inputs);
      place_unmatched(inputs, outputs);
      check_varying_limit(consumer, inputs, log);
   } else if (options.assigns_locations) {
      place_in_order(outputs);
      place_in_order(inputs);
   }
   if (log.error_count() == errors_before)
      match_by_location(producer, outputs, consumer, inputs, log);
}

/// Whether the outputs of the one are the inputs of the other. Otherwise a stage is missing between
/// them, or they exchange no varyings.
bool are_neighbours(shader_stage first, shader_stage second)
{
   return second <= shader_stage::fragment && first != shader_stage::task;
}

} // namespace

void link_interfaces(std::span<linked_stage> stages, const link_options &options, diagnostics &log)
{
   link_end(stages.front(), variable_mode::input, options, log);
   for (size_t i = 1; i < stages.size(); i++) {
      if (are_neighbours(stages[i - 1].shader.stage, stages[i].shader.stage))
         link_neighbours(stages[i - 1], stages[i], options, log);
   }
   link_end(stages.back(), variable_mode::output, options, log);
}

} // namespace tepui::glsl
