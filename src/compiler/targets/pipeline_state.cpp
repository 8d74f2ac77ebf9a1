#include "compiler/targets/pipeline_state.h"

#include "compiler/formats/formats.h"

#include <algorithm>
#include <map>

namespace tepui {
namespace {

/// What a layout gives an array of descriptors that the shader leaves unsized.
constexpr uint32_t unsized_descriptor_count = 16;

/// Far past any hardware's, so that a target still sees and refuses too many.
constexpr uint32_t derived_locations = 256;

constexpr uint32_t location_bytes = 16;

uint32_t descriptor_count(const ir_type *type)
{
   uint64_t count = 1;
   for (; type->is_array(); type = type->element) {
      count *= type->length ? type->length : unsized_descriptor_count;
      count = std::min<uint64_t>(count, UINT32_MAX);
   }
   return uint32_t(count);
}

std::vector<descriptor_binding> declared_descriptors(std::span<const ir_shader *const> stages)
{
   std::map<std::pair<uint32_t, uint32_t>, descriptor_binding> bindings;
   for (const ir_shader *stage : stages) {
      for (const ir_variable *variable : stage->variables) {
         const std::optional<descriptor_type> type = natural_descriptor_type(*variable);
         if (!type || variable->binding < 0)
            continue;
         const descriptor_binding declared{variable->set, uint32_t(variable->binding), *type,
                                           descriptor_count(variable->type)};
         descriptor_binding &merged =
            bindings.try_emplace({declared.set, declared.binding}, declared).first->second;
         merged.count = std::max(merged.count, declared.count);
         // HLSL declares a combined descriptor as a texture and a sampler at one binding.
         if (merged.type != *type &&
             std::max(merged.type, declared.type) <= descriptor_sampled_image)
            merged.type = descriptor_combined_image_sampler;
      }
   }
   std::vector<descriptor_binding> result;
   for (const auto &[place, binding] : bindings)
      result.push_back(binding);
   return result;
}

/// The format at each location of a stage's inputs or outputs, or 0.
std::vector<uint32_t> declared_formats(const ir_shader &stage, variable_mode mode)
{
   std::vector<uint32_t> formats;
   for (const ir_variable *variable : stage.variables) {
      const ir_type *type = variable->type->without_arrays();
      const builtin_variable builtin = variable->qualifiers.builtin;
      const bool is_color =
         builtin == builtin_variable::frag_color || builtin == builtin_variable::frag_data;
      const int32_t location = is_color ? 0 : variable->qualifiers.location;
      if (variable->mode != mode || location < 0 || type->rows == 0)
         continue;
      const bool is_wide = bit_size(type->base) == 64;
      const uint32_t step = is_wide && type->rows > 2 ? 2 : 1;
      const uint32_t end = uint32_t(std::min<uint64_t>(
         uint64_t(location) + variable->type->location_count(), derived_locations));
      formats.resize(std::max<size_t>(formats.size(), end));
      for (uint32_t slot = location; slot < end; slot += step)
         formats[slot] = plain_format(type->base, is_wide ? 2 * step : 4);
   }
   return formats;
}

void derive_vertex_input(pipeline_state &state, const ir_shader &stage)
{
   const std::vector<uint32_t> formats = declared_formats(stage, variable_mode::input);
   std::vector<vertex_attribute> &attributes = state.vertex_attributes.emplace();
   for (uint32_t location = 0; location < formats.size(); location++) {
      if (formats[location])
         attributes.push_back({location, 0, formats[location], location * location_bytes});
   }
   const uint32_t stride = std::max<uint32_t>(formats.size(), 1) * location_bytes;
   state.vertex_bindings = {{0, stride, false}};
}

bool is_declared_input(const ir_variable &variable)
{
   return variable.mode == variable_mode::input &&
          (!variable.is_implicit || variable.is_statically_used);
}

std::vector<builtin_variable> declared_builtin_inputs(const ir_shader &stage)
{
   std::vector<builtin_variable> builtins;
   for (const ir_variable *variable : stage.variables) {
      if (!is_declared_input(*variable))
         continue;
      if (variable->qualifiers.builtin != builtin_variable::none)
         builtins.push_back(variable->qualifiers.builtin);
      for (const ir_member &member : variable->type->members) {
         if (member.qualifiers.builtin != builtin_variable::none)
            builtins.push_back(member.qualifiers.builtin);
      }
   }
   return builtins;
}

bool declares_sample_rate(const ir_shader &stage)
{
   const auto is_per_sample = [](const ir_qualifiers &qualifiers) {
      return qualifiers.is_sample || qualifiers.builtin == builtin_variable::sample_id ||
             qualifiers.builtin == builtin_variable::sample_position;
   };
   return std::ranges::any_of(stage.variables, [&](const ir_variable *variable) {
      return is_declared_input(*variable) &&
             (is_per_sample(variable->qualifiers) ||
              std::ranges::any_of(variable->type->without_arrays()->members, is_per_sample,
                                  &ir_member::qualifiers));
   });
}

} // namespace

std::optional<descriptor_type> natural_descriptor_type(const ir_variable &variable)
{
   if (variable.mode == variable_mode::uniform_buffer)
      return descriptor_uniform_buffer;
   if (variable.mode == variable_mode::storage_buffer)
      return descriptor_storage_buffer;
   if (variable.mode != variable_mode::uniform)
      return std::nullopt;

   const ir_type *type = variable.type->without_arrays();
   const bool is_buffer = type->shape.dimension == image_dimension::buffer;
   switch (type->base) {
   case base_type::sampler: return descriptor_sampler;
   case base_type::texture:
      return is_buffer ? descriptor_uniform_texel_buffer : descriptor_sampled_image;
   case base_type::sampled_texture:
      return is_buffer ? descriptor_uniform_texel_buffer : descriptor_combined_image_sampler;
   case base_type::image:
      if (type->shape.dimension == image_dimension::subpass)
         return descriptor_input_attachment;
      return is_buffer ? descriptor_storage_texel_buffer : descriptor_storage_image;
   case base_type::acceleration_structure: return descriptor_acceleration_structure;
   default: return std::nullopt;
   }
}

void complete_pipeline_state(pipeline_state &state, std::span<const ir_shader *const> stages)
{
   if (!state.descriptors)
      state.descriptors = declared_descriptors(stages);
   for (const ir_shader *stage : stages) {
      if (stage->stage == shader_stage::vertex && !state.vertex_attributes)
         derive_vertex_input(state, *stage);
      if (stage->stage != shader_stage::fragment)
         continue;
      state.declares_sample_rate = declares_sample_rate(*stage);
      if (!state.color_formats)
         state.color_formats = declared_formats(*stage, variable_mode::output);
      if (!state.fragment_builtins)
         state.fragment_builtins = declared_builtin_inputs(*stage);
   }
}

} // namespace tepui
