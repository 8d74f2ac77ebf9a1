#include "gallium/drivers/amd/program.h"

#include "compiler/formats/formats.h"
#include "compiler/targets/amd/graphics_registers.h"
#include "util/byte_stream.h"

#include <algorithm>
#include <cstring>

namespace tepui::gallium::rdna {

using namespace amd;

namespace {

constexpr uint64_t code_alignment = 256;

register_address code_register(hardware_stage stage)
{
   return stage == hardware_stage::vertex     ? SPI_SHADER_PGM_LO_VS
          : stage == hardware_stage::fragment ? SPI_SHADER_PGM_LO_PS
                                              : COMPUTE_PGM_LO;
}

constexpr shown_statistic statistics[] = {
   {"SGPRs", "Scalar registers", &code_statistics::scalar_registers},
   {"VGPRs", "Vector registers", &code_statistics::vector_registers},
   {"Spills", "Registers that are kept elsewhere for a time", &code_statistics::spills},
   {"Scratch size", "Bytes of private memory for each invocation", &code_statistics::scratch_bytes},
   {"LDS size", "Bytes of shared memory for each workgroup", &code_statistics::shared_bytes},
   {"Subgroups per SIMD", "Waves that can be resident at once", &code_statistics::waves_per_simd},
};

} // namespace

amd_program::amd_program(gpu &owner, program_description description, diagnostics &log)
{
   std::vector<ir_shader *> shaders(description.stages.begin(), description.stages.end());
   // The hardware always runs a fragment stage.
   std::optional<internal_shader> empty;
   if (shaders.back()->stage < shader_stage::fragment) {
      empty.emplace(shader_stage::fragment, "#version 460\nvoid main() {}");
      shaders.push_back(&empty->shader);
   }

   pipeline_state &state = description.state;
   complete_pipeline_state(state, shaders);
   // Applications are told that a subgroup has 64 invocations.
   if (!state.wave_size)
      state.wave_size = 64;
   if (!state.vertex_attributes)
      state.vertex_attributes.emplace();
   for (const vertex_attribute &attribute : *state.vertex_attributes) {
      uint32_t &extent = vertex_extents.at(attribute.binding);
      extent = std::max(extent, attribute.offset + info_of(VkFormat(attribute.format)).bytes);
   }
   // A buffer may be bound at any multiple of a channel's size, so wider loads could be misaligned.
   for (vertex_binding &buffer : state.vertex_bindings)
      buffer.stride = 1;

   description.stages = shaders;
   compiled = compile_stages(description, {owner.kernel.chip.processor, statistics}, log);
   if (empty && description.is_inspected)
      compiled.inspected.pop_back();
   upload(owner);
}

amd_program::amd_program(gpu &owner, std::string_view bytes)
{
   byte_reader stored(bytes);
   stored(vertex_extents, compiled.objects);
   upload(owner);
}

std::string amd_program::serialize() const
{
   byte_writer stored;
   stored(vertex_extents, compiled.objects);
   return std::move(stored.bytes);
}

void amd_program::upload(gpu &owner)
{
   std::string all_code;
   std::vector<uint64_t> offsets;
   uint32_t scratch_bytes = 0;
   for (const std::string &object : compiled.objects) {
      shader_object read = read_object(object);
      offsets.push_back(all_code.size());
      all_code += read.code;
      all_code.resize((all_code.size() + code_alignment - 1) & ~(code_alignment - 1));
      scratch_bytes = std::max(scratch_bytes, read.metadata.scratch_bytes_per_wave);
      stages.push_back(std::move(read.metadata));
   }
   code = owner.kernel.allocate(all_code.size());
   std::memcpy(code->data, all_code.data(), all_code.size());

   for (size_t i = 0; i < stages.size(); i++) {
      const uint64_t place = (code->address + offsets[i]) / code_alignment;
      binding.set(code_register(stages[i].stage), {low_word(place), high_word(place)});
      for (const register_setting &setting : stages[i].registers)
         binding.set(setting.address, setting.value);
   }
   const bool is_compute = stages[0].stage == hardware_stage::compute;
   if (scratch_bytes) {
      scratch = owner.scratch_for(is_compute ? VK_PIPELINE_BIND_POINT_COMPUTE
                                             : VK_PIPELINE_BIND_POINT_GRAPHICS,
                                  scratch_bytes);
   }
   if (!is_compute) {
      using namespace vgt_shader_stages_en;
      binding.set(VGT_SHADER_STAGES_EN,
                  max_primgrp_in_wave(2) | vs_w32_en(stages[0].wave_size == 32));
      link_varyings();
   }
}

void amd_program::link_varyings()
{
   using namespace spi_ps_input_cntl;
   const std::vector<varying> &parameters = stages[0].varyings;
   std::vector<uint32_t> controls;
   for (const varying &attribute : stages[1].varyings) {
      const auto source = std::ranges::find(parameters, varying{attribute.kind, attribute.index});
      if (source != parameters.end())
         controls.push_back(offset(source - parameters.begin()) | flat_shade(attribute.is_flat));
      else
         controls.push_back(use_default(1) |
                            pt_sprite_tex(attribute.kind == varying_kind::point_coord));
   }
   if (!controls.empty())
      binding.set(SPI_PS_INPUT_CNTL_0, controls);
}

} // namespace tepui::gallium::rdna
