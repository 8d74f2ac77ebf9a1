#include "compiler/llvm/code_pipeline.h"

#include "compiler/llvm/float_algebra.h"
#include "compiler/llvm/scalar_passes.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/PassInfo.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Scalar.h>

#include <pthread.h>

#include <future>
#include <list>
#include <mutex>

namespace tepui {
namespace {

/// LLVM's passes keep a little from each module. Retiring them now and then keeps memory flat.
constexpr unsigned compiles_per_instance = 2000;

class filtering_pass_manager final : public llvm::legacy::PassManager {
public:
   explicit filtering_pass_manager(pass_names skipped) : skipped(std::move(skipped)) {}

   void add(llvm::Pass *pass) override
   {
      const llvm::PassInfo *known = llvm::Pass::lookupPassInfo(pass->getPassID());
      const std::string_view name = known ? known->getPassArgument() : pass->getPassName();
      if (llvm::is_contained(skipped, name))
         delete pass;
      else
         PassManager::add(pass);
   }

   const pass_names skipped;
};

/// Without a handler, LLVM prints an error and ends the process.
class error_collector final : public llvm::DiagnosticHandler {
public:
   bool handleDiagnostics(const llvm::DiagnosticInfo &message) override
   {
      if (message.getSeverity() == llvm::DS_Error && first_error.empty()) {
         llvm::raw_string_ostream stream(first_error);
         llvm::DiagnosticPrinterRawOStream printer(stream);
         message.print(printer);
      }
      return true;
   }

   std::string first_error;
};

/// Some of LLVM's passes recurse once for each block, or each link in a chain of values. Up to
/// these sizes that fits any thread's stack.
constexpr size_t blocks_on_any_stack = 256;
constexpr size_t instructions_on_any_stack = 2048;
constexpr size_t large_stack_bytes = 256 << 20;

void run_on_large_stack(std::packaged_task<void()> task)
{
   const auto run = [](void *given) -> void * {
      (*static_cast<std::packaged_task<void()> *>(given))();
      return nullptr;
   };
   std::future<void> outcome = task.get_future();
   pthread_attr_t attributes;
   pthread_attr_init(&attributes);
   pthread_attr_setstacksize(&attributes, large_stack_bytes);
   pthread_t thread;
   const int error = pthread_create(&thread, &attributes, run, &task);
   pthread_attr_destroy(&attributes);
   if (error)
      throw std::bad_alloc();
   pthread_join(thread, nullptr);
   outcome.get();
}

std::unique_ptr<llvm::TargetMachine> create_machine(const machine_description &description)
{
   if (description.triple.empty())
      return nullptr;
   std::string error;
   const llvm::Target *target = llvm::TargetRegistry::lookupTarget(description.triple, error);
   assert(target);
   return std::unique_ptr<llvm::TargetMachine>(target->createTargetMachine(
      description.triple, description.processor, description.features, {}, llvm::Reloc::PIC_,
      std::nullopt,
      description.optimizes ? llvm::CodeGenOptLevel::Default : llvm::CodeGenOptLevel::None));
}

} // namespace

struct code_pipeline::instance {
   explicit instance(const machine_description &description)
      : description(description), machine(create_machine(description)),
        data_layout(machine ? machine->createDataLayout().getStringRepresentation() : ""),
        library(llvm::Triple(description.triple))
   {
      // LLVM must not turn a shader's code into calls to the C library.
      library.disableAllFunctions();
      cleaning.add(new llvm::TargetLibraryInfoWrapperPass(library));
      cleaning.add(llvm::createEarlyCSEPass());
   }

   llvm::legacy::PassManager &generator_without(const pass_names &skipped)
   {
      for (filtering_pass_manager &passes : generators) {
         if (passes.skipped == skipped)
            return passes;
      }
      filtering_pass_manager &passes = generators.emplace_back(skipped);
      passes.add(new llvm::TargetLibraryInfoWrapperPass(library));
      machine->addPassesToEmitFile(passes, stream, nullptr, llvm::CodeGenFileType::ObjectFile);
      return passes;
   }

   machine_description description;
   std::unique_ptr<llvm::TargetMachine> machine;
   std::string data_layout;
   llvm::TargetLibraryInfoImpl library;
   llvm::SmallString<0> object;
   llvm::raw_svector_ostream stream{object};
   llvm::legacy::PassManager cleaning;
   std::list<filtering_pass_manager> generators;
   unsigned compiles = 0;
};

namespace {

struct pipeline_pool {
   std::mutex lock;
   std::vector<std::unique_ptr<code_pipeline::instance>> idle;
};

/// Never destroyed: at exit, LLVM's own statics may be gone, and other threads may be compiling.
pipeline_pool &pool()
{
   static pipeline_pool *const shared = new pipeline_pool;
   return *shared;
}

} // namespace

code_pipeline::code_pipeline(const machine_description &machine)
{
   {
      const std::lock_guard guard(pool().lock);
      auto &idle = pool().idle;
      const auto found =
         llvm::find_if(idle, [&](const auto &one) { return one->description == machine; });
      if (found != idle.end()) {
         borrowed = std::move(*found);
         idle.erase(found);
         return;
      }
   }
   borrowed = std::make_unique<instance>(machine);
}

code_pipeline::~code_pipeline()
{
   // An exception, such as bad_alloc, may have left a pass half-way.
   if (std::uncaught_exceptions() > 0 || borrowed->compiles >= compiles_per_instance)
      return;
   const std::lock_guard guard(pool().lock);
   pool().idle.push_back(std::move(borrowed));
}

std::string_view code_pipeline::data_layout() const
{
   return borrowed->data_layout;
}

void code_pipeline::clean_up(llvm_builder &build)
{
   assert(!llvm::verifyModule(build.module(), &llvm::errs()));
   normalize_floats(build);
   borrowed->cleaning.run(build.module());
   remove_dead_code(build);
   regroup_sums(build);
   remove_dead_code(build);
   remove_empty_blocks(build);
}

void code_pipeline::share_values(llvm_builder &build)
{
   assert(!llvm::verifyModule(build.module(), &llvm::errs()));
   borrowed->cleaning.run(build.module());
   remove_dead_code(build);
}

emitted_object code_pipeline::emit(llvm_builder &build, const pass_names &skipped)
{
   assert(!llvm::verifyModule(build.module(), &llvm::errs()));
   auto handler = std::make_unique<error_collector>();
   const std::string &error = handler->first_error;
   build.module().getContext().setDiagnosticHandler(std::move(handler));
   borrowed->compiles++;
   borrowed->object.clear();
   const auto generate = [&] { borrowed->generator_without(skipped).run(build.module()); };
   if (build.blocks_made() <= blocks_on_any_stack &&
       build.instructions_made() <= instructions_on_any_stack)
      generate();
   else
      run_on_large_stack(std::packaged_task<void()>(generate));
   return {std::string(borrowed->object), error};
}

} // namespace tepui
