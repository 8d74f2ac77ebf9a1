#include "vulkan/program_source.h"

#include "compiler/api/specialization_values.h"
#include "compiler/spirv/reader.h"
#include "gallium/device/program_cache.h"
#include "util/byte_stream.h"
#include "util/diagnostics.h"
#include "util/float_environment.h"
#include "util/source_map.h"
#include "vulkan/descriptors.h"

#include <algorithm>
#include <cstring>

namespace tepui::vulkan {
namespace {

struct stage_flag {
   shader_stage stage;
   VkShaderStageFlagBits flag;
};

constexpr stage_flag stage_flags[] = {
   {shader_stage::vertex, VK_SHADER_STAGE_VERTEX_BIT},
   {shader_stage::tessellation_control, VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT},
   {shader_stage::tessellation_evaluation, VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT},
   {shader_stage::geometry, VK_SHADER_STAGE_GEOMETRY_BIT},
   {shader_stage::fragment, VK_SHADER_STAGE_FRAGMENT_BIT},
   {shader_stage::compute, VK_SHADER_STAGE_COMPUTE_BIT},
};

std::vector<tepui_specialization> read_specializations(const VkSpecializationInfo *info)
{
   std::vector<tepui_specialization> values;
   for (uint32_t i = 0; info && i < info->mapEntryCount; i++) {
      const VkSpecializationMapEntry &entry = info->pMapEntries[i];
      uint64_t bits = 0;
      std::copy_n(static_cast<const char *>(info->pData) + entry.offset,
                  std::min(entry.size, sizeof(bits)), reinterpret_cast<char *>(&bits));
      values.push_back({entry.constantID, TEPUI_VALUE_BITS, {bits}});
   }
   return values;
}

/// SPIR-V may declare these in either tessellation stage. Devices look where GLSL has them.
void gather_tessellation_modes(ir_modes &control, ir_modes &evaluation)
{
   const auto move_to_evaluation = [&]<typename Mode>(Mode ir_modes::*mode) {
      const Mode declared = std::exchange(control.*mode, Mode{});
      if (evaluation.*mode == Mode{})
         evaluation.*mode = declared;
   };
   move_to_evaluation(&ir_modes::input_primitive);
   move_to_evaluation(&ir_modes::spacing);
   move_to_evaluation(&ir_modes::order);
   move_to_evaluation(&ir_modes::is_point_mode);
   control.output_vertices =
      std::max(control.output_vertices, std::exchange(evaluation.output_vertices, -1));
}

} // namespace

VkShaderStageFlagBits stage_flag_of(shader_stage stage)
{
   return std::ranges::find(stage_flags, stage, &stage_flag::stage)->flag;
}

program_source::program_source(const device &owner, VkPipelineCreateFlags flags,
                               VkPipelineLayout layout)
{
   description.optimizes = !(flags & VK_PIPELINE_CREATE_DISABLE_OPTIMIZATION_BIT);
   description.is_inspected = flags & (VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR |
                                       VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR);
   pipeline_state &state = description.state;
   state.descriptors = layout->all_bindings();
   state.vertex_attributes.emplace();
   state.color_formats.emplace();
   // A null descriptor is an empty buffer, whose accesses only the bounds check stops.
   state.has_robust_buffer_access =
      owner.features.robustBufferAccess || owner.features.nullDescriptor;
}

void program_source::add_stage(const VkPipelineShaderStageCreateInfo &info)
{
   const stage_flag *known = std::ranges::find(stage_flags, info.stage, &stage_flag::flag);
   if (known == std::end(stage_flags))
      throw gallium::device_error(
         VK_ERROR_UNKNOWN,
         fmt::format("shader stage {:#x} is not supported", unsigned(info.stage)));
   stages.insert(
      std::ranges::lower_bound(stages, known->stage, {}, &stage_source::stage),
      {known->stage, info.module, info.pName, read_specializations(info.pSpecializationInfo)});
   if (const auto *size =
          find_in_chain<VkPipelineShaderStageRequiredSubgroupSizeCreateInfo>(info.pNext))
      description.state.wave_size = size->requiredSubgroupSize;
}

program_key program_source::key() const
{
   byte_writer key;
   key(description.state, description.optimizes);
   for (const stage_source &source : stages) {
      key(source.stage, source.module->hash, source.entry_point, source.specializations.size());
      for (const tepui_specialization &value : source.specializations)
         key(value.constant_id, value.value.bits);
   }
   return hash_of(key.bytes);
}

std::unique_ptr<gallium::program> program_source::compile(gallium::device &driver) const
{
   const default_float_environment float_environment;
   source_map sources;
   diagnostics log(sources, warning_policy::ignore);
   try {
      std::vector<ir_shader> shaders;
      for (const stage_source &source : stages) {
         const std::string name = fmt::format("{} shader", info(source.stage).name);
         const spirv_reader_options options{.entry_point = source.entry_point,
                                            .stage = source.stage,
                                            .allows_overlapping_locations = true};
         ir_shader &shader =
            shaders.emplace_back(read_spirv(name, source.module->spirv, options, log).shader);
         specialize(shader, convert_values(shader, source.specializations, log), log);
         if (log.has_errors())
            throw compile_abandoned{};
         if (source.stage == shader_stage::tessellation_evaluation)
            gather_tessellation_modes(shaders.end()[-2].modes, shader.modes);
      }

      std::vector<ir_shader *> pointers;
      for (ir_shader &shader : shaders)
         pointers.push_back(&shader);
      gallium::program_description whole = description;
      whole.stages = pointers;
      return compile_cached(driver, std::move(whole), log);
   } catch (const compile_abandoned &) {
      throw gallium::device_error(VK_ERROR_UNKNOWN,
                                  "the pipeline cannot be compiled:\n" + log.render());
   }
}

VkResult create_shader_module(VkDevice device, const VkShaderModuleCreateInfo *info,
                              const VkAllocationCallbacks *callbacks, VkShaderModule *module)
{
   return device->create(
      callbacks, module,
      std::string_view(reinterpret_cast<const char *>(info->pCode), info->codeSize));
}

void destroy_shader_module(VkDevice device, VkShaderModule module,
                           const VkAllocationCallbacks *callbacks)
{
   device->destroy(callbacks, module);
}

} // namespace tepui::vulkan
