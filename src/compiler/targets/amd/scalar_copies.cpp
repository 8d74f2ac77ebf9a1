// LLVM does uniform integer arithmetic in scalar registers. Where an operand is made in a vector
// register, it weighs each use against all the others, in cubic time: a few hundred lines of
// hashing on a word from a buffer take it minutes. Such operands are therefore made to look
// divergent.

#include "compiler/targets/amd/llvm_passes.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>

namespace tepui::amd {
namespace {

constexpr size_t affordable_copies = 64;

/// Those that come from the invocation's own registers. Missing some only costs an instruction.
llvm::DenseSet<const llvm::Value *> find_divergent_values(const llvm::Function &function)
{
   llvm::DenseSet<const llvm::Value *> divergent;
   std::vector<const llvm::Value *> pending;
   for (const llvm::Argument &argument : function.args()) {
      if (!argument.hasInRegAttr())
         pending.push_back(&argument);
   }
   while (!pending.empty()) {
      const llvm::Value *source = pending.back();
      pending.pop_back();
      for (const llvm::User *user : source->users()) {
         if (divergent.insert(user).second)
            pending.push_back(user);
      }
   }
   return divergent;
}

bool is_made_in_vector_register(const llvm::Value *value)
{
   while (llvm::isa<llvm::BitCastInst, llvm::ExtractElementInst>(value))
      value = llvm::cast<llvm::Instruction>(value)->getOperand(0);
   const auto *instruction = llvm::dyn_cast<llvm::Instruction>(value);
   if (!instruction)
      return false;
   if (const auto *load = llvm::dyn_cast<llvm::LoadInst>(instruction))
      return !load->hasMetadata(llvm::LLVMContext::MD_invariant_load);
   return instruction->mayReadFromMemory() || instruction->getType()->isFPOrFPVectorTy() ||
          llvm::isa<llvm::FPToSIInst, llvm::FPToUIInst>(instruction);
}

bool is_integer_arithmetic(const llvm::Use &use)
{
   const auto *user = llvm::cast<llvm::Instruction>(use.getUser());
   return user->getType()->isIntOrIntVectorTy() && !user->mayReadOrWriteMemory();
}

} // namespace

void avoid_scalar_copies(llvm_builder &build)
{
   if (build.instructions_made() <= affordable_copies)
      return;
   const llvm::DenseSet<const llvm::Value *> divergent = find_divergent_values(build.function());
   const auto is_copy = [&](const llvm::Use &use) {
      return is_integer_arithmetic(use) && !divergent.contains(use.getUser());
   };

   std::vector<llvm::Instruction *> sources;
   size_t copies = 0;
   for (llvm::Instruction &instruction : llvm::instructions(build.function())) {
      if (!instruction.getType()->isIntegerTy(32) || !is_made_in_vector_register(&instruction))
         continue;
      if (const size_t count = llvm::count_if(instruction.uses(), is_copy)) {
         sources.push_back(&instruction);
         copies += count;
      }
   }
   if (copies <= affordable_copies)
      return;

   for (llvm::Instruction *source : sources) {
      // This adds to its second operand the count of no bits.
      llvm::IRBuilder<> ir(source->getNextNode());
      llvm_value same =
         ir.CreateIntrinsic(llvm::Intrinsic::amdgcn_mbcnt_lo, {}, {ir.getInt32(0), source});
      source->replaceUsesWithIf(
         same, [&](const llvm::Use &use) { return use.getUser() != same && is_copy(use); });
   }
}

} // namespace tepui::amd
