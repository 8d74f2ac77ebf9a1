#include "gallium/frontends/gl/programs/variant_cache.h"

#include "compiler/glsl/builtins/state_slots.h"
#include "gallium/device/program_cache.h"
#include "util/diagnostics.h"
#include "util/float_environment.h"
#include "util/source_map.h"

namespace tepui::gl {
namespace {

/// A separable program may outlive any number of partners, whose variants would stay for ever.
constexpr size_t most_variants = 1024;

descriptor_type descriptor_type_of(const stage_binding &binding)
{
   const bool is_buffer = binding.shape.dimension == image_dimension::buffer;
   switch (binding.holds) {
   case stage_binding::kind::texture:
      return is_buffer ? descriptor_uniform_texel_buffer : descriptor_combined_image_sampler;
   case stage_binding::kind::image:
      return is_buffer ? descriptor_storage_texel_buffer : descriptor_storage_image;
   case stage_binding::kind::uniform_block: return descriptor_uniform_buffer;
   default: return descriptor_storage_buffer;
   }
}

uint32_t dependencies_of(const stage_binding &binding)
{
   // The storage behind a buffer texture can change too.
   if (binding.shape.dimension == image_dimension::buffer)
      return dirty_textures | dirty_buffers;
   return binding.holds <= stage_binding::kind::image ? dirty_textures : dirty_buffers;
}

uint32_t dependencies_of(glsl::gl_state state)
{
   using enum glsl::gl_state;
   switch (state) {
   case depth_range: return dirty_viewport;
   case sample_count:
   case framebuffer_size: return dirty_framebuffer;
   case tessellation_levels: return dirty_assembly;
   case depth_mode: return dirty_textures;
   case point: return dirty_raster | dirty_state_uniforms | dirty_fixed_function;
   // Materials may follow the current colour.
   case material:
   case light_product:
   case light_model_product:
      return dirty_vertex_arrays | dirty_state_uniforms | dirty_fixed_function;
   default: return dirty_state_uniforms | dirty_fixed_function;
   }
}

/// Every set has both dynamic buffers, so that their numbers never change.
std::vector<descriptor_binding> descriptors_of(const stage_array &stages)
{
   std::vector<descriptor_binding> descriptors;
   for (uint32_t set = 0; set < (stages[compute_stage] ? 1 : uint32_t(compute_stage)); set++) {
      for (const uint32_t binding : {default_block_binding, state_block_binding})
         descriptors.push_back({set, binding, descriptor_dynamic_uniform_buffer, 1});
      const executable_stage *stage = stages[stages[compute_stage] ? uint32_t(compute_stage) : set];
      for (uint32_t i = 0; stage && i < stage->bindings.size(); i++)
         descriptors.push_back({set, first_resource_binding + i,
                                descriptor_type_of(stage->bindings[i]), stage->bindings[i].count});
   }
   return descriptors;
}

pipeline_state state_of(const variant_key &key, const stage_array &stages,
                        std::span<const placed_attribute> attributes)
{
   pipeline_state state{.descriptors = descriptors_of(stages),
                        .has_robust_buffer_access = true,
                        .has_sample_shading = key.shades_samples};
   state.color_formats.emplace(key.color_formats.begin(), key.color_formats.end());
   state.vertex_attributes.emplace();
   for (const placed_attribute &attribute : attributes) {
      const vertex_input &input = key.attributes[attribute.attribute];
      state.vertex_attributes->push_back(
         {attribute.location, attribute.attribute, uint32_t(input.format), 0});
      state.vertex_bindings.push_back(
         {attribute.attribute, input.alignment, input.divisor != 0, std::max(input.divisor, 1U)});
   }
   return state;
}

void place_descriptors(program_variant &variant, const stage_array &stages,
                       const descriptor_layout &layout)
{
   for (unsigned stage = 0; stage < stage_count; stage++) {
      const uint32_t set = descriptor_set_of(stage_index(stage));
      for (uint32_t i = 0; stages[stage] && i < stages[stage]->bindings.size(); i++) {
         const placed_binding &placed = *layout.find(set, first_resource_binding + i);
         variant.placements[stage].push_back({uint32_t(placed.offset), placed.stride});
         variant.set_bytes[stage] = uint32_t(layout.set_bytes(set));
         variant.set_dependencies[stage] |= dependencies_of(stages[stage]->bindings[i]);
      }
   }
}

std::shared_ptr<program_variant> compile_variant(gallium::device &device, const variant_key &key,
                                                 const stage_array &stages,
                                                 std::span<const placed_attribute> attributes)
{
   const default_float_environment float_environment;
   variant_shaders shaders = make_variant(stages, key.switches);
   std::vector<ir_shader *> pointers;
   for (ir_shader &shader : shaders.stages)
      pointers.push_back(&shader);

   const auto variant = std::make_shared<program_variant>();
   pipeline_state state = state_of(key, stages, attributes);
   place_descriptors(*variant, stages, {*state.descriptors, device.descriptor_bytes()});
   variant->state = std::move(shaders.state);
   variant->state_bytes = shaders.state_bytes;
   for (const state_entry &entry : variant->state)
      variant->state_dependencies |= dependencies_of(glsl::gl_state(entry.slot.tokens[0]));

   // The stages' source positions are those of their own links, so only the words are reported.
   source_map no_sources;
   diagnostics log(no_sources, warning_policy::ignore);
   try {
      variant->code = compile_cached(device, {.stages = pointers, .state = std::move(state)}, log);
   } catch (const compile_abandoned &) {
      fail(GL_INVALID_OPERATION, "the device cannot run the program: {}",
           log.messages()[0].message);
   }
   return variant;
}

} // namespace

const std::shared_ptr<program_variant> &
variant_cache::find(context &gl, const variant_key &key, const stage_array &stages,
                    std::span<const placed_attribute> attributes)
{
   if (const auto found = variants.find(key); found != variants.end())
      return found->second;
   std::shared_ptr<program_variant> made = compile_variant(gl.device, key, stages, attributes);
   if (variants.size() == most_variants)
      variants.clear();
   return variants[key] = std::move(made);
}

} // namespace tepui::gl
