#pragma once

#include "compiler/ir/shader.h"
#include "compiler/passes/lowering.h"
#include "util/diagnostics.h"
#include "util/source_map.h"

namespace tepui::test {

/// The sources and messages of some shaders under test. Each step throws std::runtime_error with
/// the messages if there is an error, or with the broken rule if it leaves invalid IR.
class compilation {
public:
   /// One file of Vulkan GLSL, linked.
   ir_shader glsl(shader_stage stage, const std::string &text);
   /// The IR's text form.
   ir_shader ir(const std::string &text);

   void optimize(ir_shader &shader);
   /// Specializes with the default values first.
   void lower(std::span<ir_shader *const> stages, bool optimizes,
              const lowering_options &options = {});
   void lower(ir_shader &shader, bool optimizes, const lowering_options &options = {});

   /// Any other step.
   template <typename Step>
   auto run(Step &&step)
   {
      try {
         return step();
      } catch (const compile_abandoned &) {
         fail();
      }
   }
   void check(const ir_shader &shader) const;

   source_map sources;
   diagnostics log{sources};

private:
   [[noreturn]] void fail() const;
};

/// Options that expand every operation that can be.
inline lowering_options expanding_everything()
{
   return {.expanded_operations = std::bitset<opcode_count>().set()};
}

} // namespace tepui::test
