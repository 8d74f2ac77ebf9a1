#pragma once

#include "gallium/device/program.h"
#include "vulkan/graphics_state.h"
#include "vulkan/object.h"

#include <memory>

namespace tepui::vulkan {

struct pipeline : object {
   pipeline(std::shared_ptr<const gallium::program> program,
            std::unique_ptr<const static_state> state)
      : program(std::move(program)), state(std::move(state))
   {
   }

   std::shared_ptr<const gallium::program> program;
   /// Null for compute.
   std::unique_ptr<const static_state> state;
};

} // namespace tepui::vulkan

TEPUI_HANDLE(VkPipeline, pipeline);
