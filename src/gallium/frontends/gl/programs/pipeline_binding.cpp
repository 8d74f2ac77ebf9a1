#include "gallium/frontends/gl/programs/pipeline_binding.h"

#include "compiler/glsl/builtins/state_slots.h"
#include "gallium/frontends/gl/compat/compatibility.h"

#include <bit>
#include <cstring>

namespace tepui::gl {
namespace {

texture_target target_of(const image_shape &shape)
{
   using enum texture_target;
   switch (shape.dimension) {
   case image_dimension::d1: return shape.is_arrayed ? one_d_array : one_d;
   case image_dimension::d3: return three_d;
   case image_dimension::cube: return shape.is_arrayed ? cube_array : cube;
   case image_dimension::rectangle: return rectangle;
   case image_dimension::buffer: return buffer;
   default:
      if (shape.is_multisampled)
         return shape.is_arrayed ? multisample_array : multisample;
      return shape.is_arrayed ? two_d_array : two_d;
   }
}

void describe_element(context &gl, const executable &linked, const stage_binding &binding,
                      uint32_t index, std::byte *descriptor)
{
   const auto describe_buffer = [&](const buffer_binding &source) {
      const access how = binding.is_written ? access::write : access::read;
      gl.device.describe(use_buffer(gl, source, how), descriptor);
   };
   switch (binding.holds) {
   case stage_binding::kind::texture:
      return describe_texture(gl, linked.units[index], target_of(binding.shape),
                              binding.shape.is_shadow, descriptor);
   case stage_binding::kind::image:
      return describe_image(gl, linked.units[index], target_of(binding.shape), descriptor);
   case stage_binding::kind::uniform_block:
      return describe_buffer(
         gl.uniform_buffers[linked.interfaces[uniform_block_interface][index].binding]);
   case stage_binding::kind::storage_block:
      return describe_buffer(
         gl.storage_buffers[linked.interfaces[storage_block_interface][index].binding]);
   case stage_binding::kind::counter_buffer: return describe_buffer(gl.counter_buffers[index]);
   }
}

gallium::device_address write_set(context &gl, const bound_pipeline &bound, stage_index stage)
{
   const executable &linked = *bound.programs[stage];
   const gallium::upload_space set = gl.commands.upload(bound.variant->set_bytes[stage]);
   const program_variant::placement *place = bound.variant->placements[stage].data();
   for (const stage_binding &binding : linked.stages[stage]->bindings) {
      for (uint32_t i = 0; i < binding.count; i++)
         describe_element(gl, linked, binding, binding.first + i,
                          set.data + place->offset + i * place->stride);
      place++;
   }
   return set.address;
}

/// 2 stands for the result of the comparison.
vector4 depth_mode_of(context &gl, const executable &linked, stage_index stage, uint32_t slot)
{
   vector4 mode{};
   for (const stage_binding &binding : linked.stages[stage]->bindings) {
      if (binding.holds != stage_binding::kind::texture || slot - binding.first >= binding.count)
         continue;
      std::ranges::transform(shadow_swizzle(gl, linked.units[slot], target_of(binding.shape)),
                             mode.begin(), [](GLenum source) {
                                return source == GL_ZERO ? 0.0F : source == GL_ONE ? 1.0F : 2.0F;
                             });
   }
   return mode;
}

/// An integer is given as its bits.
vector4 fetch_state(context &gl, const bound_pipeline &bound, const draw_inputs &inputs,
                    const ir_state_slot &slot)
{
   using enum glsl::gl_state;
   const uint16_t index = slot.tokens[1];
   const auto stage = stage_index(slot.tokens[3]);
   const assembly_settings &assembly = gl.assembly;
   const auto [near, far] = gl.viewports[0].depth_range;
   switch (glsl::gl_state(slot.tokens[0])) {
   case depth_range: return {float(near), float(far), float(far - near)};
   case sample_count: return {std::bit_cast<float>(inputs.samples)};
   case framebuffer_size: return {float(inputs.width), float(inputs.height)};
   case tessellation_levels:
      return index ? vector4{assembly.inner_levels[0], assembly.inner_levels[1]}
                   : assembly.outer_levels;
   case subroutine_choice:
      return {std::bit_cast<float>(
         subroutine_choices(gl, stage, *bound.programs[stage]->stages[stage])[index])};
   case depth_mode: return depth_mode_of(gl, *bound.programs[stage], stage, index);
   // A core context still compiles GLSL 1.10 to 1.30.
   default: return gl.compatibility ? fetch_fixed_state(gl, slot) : vector4{};
   }
}

gallium::buffer_range write_state_block(context &gl, const bound_pipeline &bound,
                                        const draw_inputs &inputs)
{
   const program_variant &variant = *bound.variant;
   const gallium::upload_space block = gl.commands.upload(variant.state_bytes);
   std::byte *next = block.data;
   for (const auto &[slot, components] : variant.state) {
      const vector4 row = fetch_state(gl, bound, inputs, slot);
      for (unsigned i = 0; i < components; i++, next += sizeof(float))
         std::memcpy(next, &row[slot.swizzle >> 2 * i & 3], sizeof(float));
   }
   return {block.address, variant.state_bytes};
}

void write_default_blocks(context &gl, bound_pipeline &bound)
{
   const executable *written = nullptr;
   gallium::buffer_range range;
   for (unsigned stage = 0; stage < stage_count; stage++) {
      const executable *linked = bound.programs[stage].get();
      if (!linked || linked->default_block.empty())
         continue;
      if (std::exchange(written, linked) != linked) {
         const gallium::upload_space block = gl.commands.upload(linked->default_block.size());
         std::ranges::copy(linked->default_block, block.data);
         range = {block.address, linked->default_block.size()};
      }
      bound.constants[2 * descriptor_set_of(stage_index(stage)) + default_block_binding] = range;
   }
}

} // namespace

stage_array stages_of(const bound_pipeline &bound)
{
   stage_array stages{};
   for (unsigned stage = 0; stage < stage_count; stage++) {
      if (bound.programs[stage])
         stages[stage] = &*bound.programs[stage]->stages[stage];
   }
   return stages;
}

void bind_pipeline(context &gl, bound_pipeline &bound, VkPipelineBindPoint point, uint32_t dirty,
                   const draw_inputs &inputs)
{
   const program_variant &variant = *bound.variant;
   if (dirty & dirty_program) {
      dirty = dirty_everything;
      gl.commands.use(bound.variant);
      gl.commands.encoder().bind_program(point, *variant.code);
      bound.constants = {};
   }
   for (unsigned index = 0; index < stage_count; index++) {
      const auto stage = stage_index(index);
      if (dirty & variant.set_dependencies[stage]) {
         const gallium::device_address set = write_set(gl, bound, stage);
         gl.commands.encoder().bind_set(point, descriptor_set_of(stage), set);
      }
   }

   if (!(dirty & (dirty_uniforms | variant.state_dependencies)))
      return;
   if (dirty & dirty_uniforms)
      write_default_blocks(gl, bound);
   if (dirty & variant.state_dependencies) {
      const gallium::buffer_range state = write_state_block(gl, bound, inputs);
      for (size_t i = state_block_binding; i < bound.constants.size(); i += 2)
         bound.constants[i] = state;
   }
   const size_t count = point == VK_PIPELINE_BIND_POINT_COMPUTE ? 2 : bound.constants.size();
   gl.commands.encoder().bind_dynamic_buffers(point, 0, std::span(bound.constants).first(count));
}

} // namespace tepui::gl
