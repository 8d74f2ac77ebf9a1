// VK_KHR_pipeline_executable_properties.

#include "vulkan/pipeline.h"
#include "vulkan/program_source.h"

#include <algorithm>

namespace tepui::vulkan {
namespace {

/// Cuts the text short if it must, and always ends it.
void copy_text(std::span<char> to, std::string_view text)
{
   if (!to.empty())
      to[text.copy(to.data(), to.size() - 1)] = '\0';
}

gallium::executable executable_of(const VkPipelineExecutableInfoKHR &info)
{
   return std::move(info.pipeline->program->executables()[info.executableIndex]);
}

} // namespace

VkResult get_pipeline_executable_properties(VkDevice, const VkPipelineInfoKHR *info,
                                            uint32_t *count,
                                            VkPipelineExecutablePropertiesKHR *properties)
{
   const std::vector<gallium::executable> all = info->pipeline->program->executables();
   return fill_array(all.size(), count, properties, [&](auto &element, uint32_t i) {
      const std::string stage(tepui::info(all[i].stage).name);
      element.stages = stage_flag_of(all[i].stage);
      element.subgroupSize = all[i].subgroup_size;
      copy_text(element.name, stage);
      copy_text(element.description, "The machine code of the " + stage + " shader");
   });
}

VkResult get_pipeline_executable_statistics(VkDevice, const VkPipelineExecutableInfoKHR *info,
                                            uint32_t *count,
                                            VkPipelineExecutableStatisticKHR *statistics)
{
   const auto all = executable_of(*info).statistics;
   return fill_array(all.size(), count, statistics, [&](auto &element, uint32_t i) {
      copy_text(element.name, all[i].name);
      copy_text(element.description, all[i].description);
      element.format = VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR;
      element.value.u64 = all[i].value;
   });
}

VkResult get_pipeline_executable_internal_representations(
   VkDevice, const VkPipelineExecutableInfoKHR *info, uint32_t *count,
   VkPipelineExecutableInternalRepresentationKHR *texts)
{
   const auto all = executable_of(*info).texts;
   bool is_cut = false;
   const VkResult result = fill_array(all.size(), count, texts, [&](auto &element, uint32_t i) {
      copy_text(element.name, all[i].name);
      copy_text(element.description, all[i].description);
      element.isText = true;
      const size_t whole = all[i].contents.size() + 1;
      element.dataSize = element.pData ? std::min(element.dataSize, whole) : whole;
      if (element.pData)
         copy_text({static_cast<char *>(element.pData), element.dataSize}, all[i].contents);
      is_cut |= element.dataSize < whole;
   });
   return is_cut ? VK_INCOMPLETE : result;
}

} // namespace tepui::vulkan
