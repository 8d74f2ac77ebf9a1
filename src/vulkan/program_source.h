#pragma once

#include "vulkan/device.h"

#include <tepui/tepui.h>

namespace tepui::vulkan {

struct shader_module : object {
   explicit shader_module(std::string_view spirv) : spirv(spirv), hash(hash_of(spirv)) {}

   std::string spirv;
   program_key hash;
};

/// All that a pipeline's program is compiled from. It points into the create info.
class program_source {
public:
   program_source(const device &owner, VkPipelineCreateFlags flags, VkPipelineLayout layout);

   void add_stage(const VkPipelineShaderStageCreateInfo &info);

   program_key key() const;
   /// A shader that cannot be compiled is a device_error with the compiler's messages.
   std::unique_ptr<gallium::program> compile(gallium::device &driver) const;

   /// Without its stages.
   gallium::program_description description;

private:
   struct stage_source {
      shader_stage stage;
      const shader_module *module;
      std::string_view entry_point;
      std::vector<tepui_specialization> specializations;
   };

   /// In pipeline order.
   std::vector<stage_source> stages;
};

VkShaderStageFlagBits stage_flag_of(shader_stage stage);

} // namespace tepui::vulkan

TEPUI_HANDLE(VkShaderModule, shader_module);
