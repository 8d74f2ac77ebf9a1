#pragma once

#include "compiler/targets/pipeline_state.h"

#include <string>
#include <vector>

namespace tepui::gallium {

struct program_description {
   /// One compute shader, or the graphics stages in order; the fragment stage may be missing. They
   /// are linked and specialized, and in Vulkan's terms: sets and bindings, locations, and `xfb_`
   /// qualifiers. Compiling uses them up.
   std::span<ir_shader *const> stages;
   /// Complete, but for `fragment_builtins` and `declares_sample_rate`. A vertex binding's stride
   /// here is any number that divides the real one.
   pipeline_state state;
   bool optimizes = true;
   /// Keep the statistics and texts of program::executables.
   bool is_inspected = false;
};

/// One stage's machine code, as VK_KHR_pipeline_executable_properties shows it.
struct executable {
   struct statistic {
      std::string name;
      std::string description;
      uint64_t value;
   };
   struct text {
      std::string name;
      std::string description;
      std::string contents;
   };

   shader_stage stage;
   uint32_t subgroup_size;
   std::vector<statistic> statistics;
   std::vector<text> texts;
};

/// Compiled stages. Their code is freed with it.
class program {
public:
   virtual ~program() = default;

   virtual std::vector<executable> executables() const = 0;
   /// For device::load_program, on an adapter with the same `pipelineCacheUUID`.
   virtual std::string serialize() const = 0;
};

} // namespace tepui::gallium
