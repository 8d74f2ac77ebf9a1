#include "compiler/targets/cpu/machine.h"

#include <fmt/core.h>
#include <llvm-c/Disassembler.h>
#include <llvm/ExecutionEngine/Orc/Core.h>
#include <llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/TargetParser/Host.h>

#include <dlfcn.h>

#include <stdexcept>

namespace tepui::host {
namespace {

namespace orc = llvm::orc;

void check(llvm::Error error)
{
   if (error)
      throw std::runtime_error("cannot load host code: " + llvm::toString(std::move(error)));
}

template <typename Value>
Value checked(llvm::Expected<Value> expected)
{
   check(expected.takeError());
   return std::move(*expected);
}

struct linker {
   /// Links on the thread that asks, so threads share nothing but the session's tables.
   orc::ExecutionSession session{checked(orc::SelfExecutorProcessControl::Create(
      nullptr, std::make_unique<orc::InPlaceTaskDispatcher>()))};
   orc::ObjectLinkingLayer layer{session};
   std::atomic<uint64_t> libraries = 0;
};

/// Never destroyed: at exit, other threads may be running its code.
linker &process_linker()
{
   static linker *const shared = new linker;
   return *shared;
}

/// A library for each object, so that names never clash.
class linked_object final : public loaded_code {
public:
   linked_object()
      : library(process_linker().session.createBareJITDylib(
           std::to_string(process_linker().libraries++)))
   {
   }
   linked_object(const linked_object &) = delete;
   ~linked_object() override
   {
      llvm::consumeError(process_linker().session.removeJITDylib(library));
   }

   orc::JITDylib &library;
};

std::unique_ptr<llvm::object::ObjectFile> parse_object(std::string_view object)
{
   return checked(llvm::object::ObjectFile::createObjectFile({object, "shader"}));
}

/// LLVM calls the C library and libgcc for what the processor lacks.
void *find_function(const std::string &name, std::span<const runtime_function> runtime)
{
   for (const runtime_function &function : runtime) {
      if (name == function.name)
         return function.address;
   }
   return dlsym(RTLD_DEFAULT, name.c_str());
}

machine_description describe_host()
{
#ifdef __x86_64__
   constexpr std::string_view triple = "x86_64-unknown-linux-gnu";
   if (lane_count() > 4)
      return {triple, lane_count() == 16 ? "x86-64-v4" : "x86-64-v3", "+fast-gather"};
   return {triple, __builtin_cpu_supports("sse4.2") ? "x86-64-v2" : "x86-64", ""};
#else
   return {LLVM_HOST_TRIPLE, "generic", ""};
#endif
}

} // namespace

void register_with_llvm()
{
   llvm::InitializeNativeTarget();
   llvm::InitializeNativeTargetAsmPrinter();
   llvm::InitializeNativeTargetDisassembler();
}

machine_description host_machine(bool optimizes)
{
   static const machine_description host = describe_host();
   return {host.triple, host.processor, host.features, optimizes};
}

std::unique_ptr<loaded_code> load_object(std::string_view object,
                                         std::span<const runtime_function> runtime)
{
   orc::ExecutionSession &session = process_linker().session;
   std::unique_ptr<llvm::MemoryBuffer> buffer = llvm::MemoryBuffer::getMemBufferCopy(object);
   const auto file = parse_object(buffer->getBuffer());
   orc::SymbolMap imports;
   std::string entry;
   for (const llvm::object::SymbolRef &symbol : file->symbols()) {
      const uint32_t flags = checked(symbol.getFlags());
      const std::string name = checked(symbol.getName()).str();
      if (!(flags & llvm::object::SymbolRef::SF_Global))
         continue;
      if (!(flags & llvm::object::SymbolRef::SF_Undefined))
         entry = name;
      else if (void *address = find_function(name, runtime))
         imports[session.intern(name)] = {orc::ExecutorAddr::fromPtr(address),
                                          llvm::JITSymbolFlags::Exported};
   }

   auto loaded = std::make_unique<linked_object>();
   if (!imports.empty())
      check(loaded->library.define(orc::absoluteSymbols(std::move(imports))));
   check(process_linker().layer.add(loaded->library, std::move(buffer)));
   loaded->address =
      checked(session.lookup({&loaded->library}, entry)).getAddress().toPtr<void *>();
   return loaded;
}

void disassemble(stage_code &code)
{
   const machine_description host = host_machine(true);
   const std::unique_ptr<void, decltype(&LLVMDisasmDispose)> disassembler(
      LLVMCreateDisasmCPU(host.triple.data(), host.processor.data(), nullptr, 0, nullptr, nullptr),
      LLVMDisasmDispose);
   const auto file = parse_object(code.object);
   for (const llvm::object::SectionRef &section : file->sections()) {
      if (!section.isText())
         continue;
      std::string text = checked(section.getContents()).str();
      code.code_bytes += text.size();
      for (size_t offset = 0; offset < text.size(); code.instructions++) {
         char line[256] = "";
         const size_t size =
            LLVMDisasmInstruction(disassembler.get(), reinterpret_cast<uint8_t *>(&text[offset]),
                                  text.size() - offset, offset, line, sizeof line);
         code.assembly += fmt::format("{:6x}:{}\n", offset, line);
         offset += std::max<size_t>(size, 1);
      }
   }
}

} // namespace tepui::host
