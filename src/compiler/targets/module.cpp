#include "compiler/targets/amd/generator.h"
#include "compiler/targets/cpu/generator.h"
#include "compiler/targets/cpu/machine.h"
#include "compiler/targets/intel/generator.h"
#include "compiler/targets/intel/metadata.h"

namespace tepui {
namespace {

class module_generator final : public code_generator {
public:
   module_generator()
   {
      amd::register_with_llvm();
      host::register_with_llvm();
      for (size_t i = 0; i < std::size(amd::processors); i++)
         names[i] = amd::processors[i].name;
      names.back() = intel::target_name;
   }

   std::span<const std::string_view> targets() const override { return names; }

   lowering_options lowering(std::string_view target, const pipeline_state &state) const override
   {
      return target == intel::target_name ? intel::lowering(state) : amd::lowering(state);
   }

   generated_code generate(ir_shader &shader, const code_request &request,
                           diagnostics &log) const override
   {
      if (request.target == intel::target_name)
         return intel::generate(shader, request, log);
      const amd::processor *chip = amd::processors;
      while (chip->name != request.target)
         chip++;
      return amd::generate(shader, *chip, request, log);
   }

   const host::host_compiler &host() const override { return host::module_compiler(); }

private:
   std::array<std::string_view, std::size(amd::processors) + 1> names;
};

} // namespace

[[gnu::visibility("default")]] const code_generator *tepui_code_generator()
{
   static const module_generator generator;
   return &generator;
}

} // namespace tepui

/// The linker sends here the destructors of the module's static objects, LLVM's among them, so they
/// never run. A program may exit while a device's thread, or one of its own, is still compiling.
extern "C" int __wrap___cxa_atexit(void (*)(void *), void *, void *)
{
   return 0;
}
