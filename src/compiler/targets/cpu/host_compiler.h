#pragma once

#include "compiler/targets/cpu/abi.h"
#include "compiler/targets/target.h"

#include <memory>

namespace tepui::host {

/// A function of the driver that code calls by name.
struct runtime_function {
   const char *name;
   void *address;
};

/// One function in executable memory, which is freed with this. No thread may be running it then.
class loaded_code {
public:
   virtual ~loaded_code() = default;

   template <typename Function>
   Function *entry() const
   {
      return reinterpret_cast<Function *>(address);
   }

   void *address = nullptr;
};

struct stage_request {
   const pipeline_state *state = nullptr;
   /// All the lowered stages of the program, in order.
   std::span<const ir_shader *const> stages;
   bool optimizes = true;
   /// Fill in the texts and the count of instructions.
   bool is_inspected = false;
};

struct stage_code {
   /// A relocatable ELF object, which holds no address of this process.
   std::string object;
   /// The bytes of the plain structure that the stage describes itself with.
   std::string info;
   uint64_t scratch_bytes = 0;
   uint32_t instructions = 0;
   uint32_t code_bytes = 0;
   std::string llvm_ir;
   std::string assembly;
};

/// The host target, as the code-generation module offers it. Any thread may call it.
class host_compiler {
public:
   virtual lowering_options lowering(const pipeline_state &state) const = 0;
   /// Takes a lowered shader. What the target cannot do is an error that names it.
   virtual stage_code generate(const ir_shader &shader, const stage_request &request,
                               diagnostics &log) const = 0;
   virtual std::unique_ptr<loaded_code> load(std::string_view object) const = 0;

protected:
   ~host_compiler() = default;
};

/// The first call loads the code-generation module, and with it LLVM.
const host_compiler &compiler();

} // namespace tepui::host
