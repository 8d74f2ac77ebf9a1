#pragma once

#include "compiler/targets/target.h"
#include "gallium/device/internal_shader.h"
#include "gallium/device/program.h"

#include <map>
#include <mutex>

/// Compiling for a GPU.
namespace tepui::gallium {

/// A figure of `code_statistics`, as a vendor names it.
struct shown_statistic {
   const char *name;
   const char *description;
   uint32_t code_statistics::*value;
};

/// What differs between the vendors.
struct code_target {
   std::string_view processor;
   /// Those after the count of instructions and their size.
   std::span<const shown_statistic> statistics;
   uint32_t register_limit = 0;
};

struct compiled_stages {
   /// The ELF objects.
   std::vector<std::string> objects;
   /// Empty unless the description asks for them.
   std::vector<executable> inspected;
};

/// As device::compile. The description's state must be complete.
compiled_stages compile_stages(const program_description &description, const code_target &target,
                               diagnostics &log);

/// A driver's own compute shaders, each compiled on first use. Any thread may call it.
template <typename Program>
class internal_programs {
public:
   /// The descriptors are in set 0, in this order.
   template <typename Owner>
   const Program &find(Owner &owner, const std::string &glsl,
                       std::span<const descriptor_type> descriptors)
   {
      const std::lock_guard lock(mutex);
      std::unique_ptr<Program> &known = programs[glsl];
      if (!known) {
         internal_shader compiled(shader_stage::compute, glsl);
         ir_shader *const stage = &compiled.shader;
         program_description description{.stages = {&stage, 1}};
         std::vector<descriptor_binding> &bindings = description.state.descriptors.emplace();
         for (const descriptor_type type : descriptors)
            bindings.push_back({0, uint32_t(bindings.size()), type, 1});
         known = std::make_unique<Program>(owner, std::move(description), compiled.log);
      }
      return *known;
   }

private:
   std::mutex mutex;
   std::map<std::string, std::unique_ptr<Program>> programs;
};

} // namespace tepui::gallium
