#pragma once

#include "compiler/targets/cpu/host_compiler.h"
#include "gallium/device/program.h"

#include <cstring>

namespace tepui::gallium::cpu {

/// One stage's code, ready to run.
class compiled_stage {
public:
   template <typename Function>
   Function *entry() const
   {
      return loaded->entry<Function>();
   }

   /// The plain structure that the stage's host_stage::info gave.
   template <typename Info>
   const Info &info() const
   {
      assert(code.info.size() == sizeof(Info));
      return *reinterpret_cast<const Info *>(aligned_info.data());
   }

   /// This thread's scratch memory, large enough for the stage. It is valid until the thread asks
   /// for any stage's again.
   std::byte *scratch() const;

private:
   friend class cpu_program;

   shader_stage stage{};
   host::stage_code code;
   std::vector<std::max_align_t> aligned_info;
   std::unique_ptr<host::loaded_code> loaded;
};

class cpu_program final : public program {
public:
   /// As device::compile and device::load_program.
   cpu_program(program_description description, diagnostics &log);
   explicit cpu_program(std::string_view bytes);

   /// Null if the program lacks it.
   const compiled_stage *find(shader_stage stage) const;

   std::vector<executable> executables() const override;
   std::string serialize() const override;

private:
   void add(shader_stage stage, host::stage_code code);

   std::vector<compiled_stage> stages;
};

} // namespace tepui::gallium::cpu
