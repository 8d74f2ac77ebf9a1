#include "compiler/llvm/scalar_passes.h"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/Local.h>

namespace tepui {

void remove_dead_code(llvm_builder &build)
{
   llvm::SmallPtrSet<const llvm::Instruction *, 32> live;
   std::vector<const llvm::Instruction *> pending;
   for (const llvm::Instruction &instruction : llvm::instructions(build.function())) {
      if (instruction.isTerminator() || instruction.mayHaveSideEffects()) {
         live.insert(&instruction);
         pending.push_back(&instruction);
      }
   }
   while (!pending.empty()) {
      const llvm::Instruction *user = pending.back();
      pending.pop_back();
      for (const llvm::Value *operand : user->operand_values()) {
         const auto *source = llvm::dyn_cast<llvm::Instruction>(operand);
         if (source && live.insert(source).second)
            pending.push_back(source);
      }
   }

   std::vector<llvm::Instruction *> dead;
   for (llvm::Instruction &instruction : llvm::instructions(build.function())) {
      if (!live.contains(&instruction)) {
         instruction.dropAllReferences();
         dead.push_back(&instruction);
      }
   }
   for (llvm::Instruction *instruction : dead)
      instruction->eraseFromParent();
}

void remove_empty_blocks(llvm_builder &build)
{
   // Blocks are in tree order, so only a loop has an edge that leads backwards.
   llvm::SmallPtrSet<const llvm::BasicBlock *, 32> earlier;
   llvm::SmallPtrSet<const llvm::BasicBlock *, 8> headers;
   for (const llvm::BasicBlock &block : build.function()) {
      earlier.insert(&block);
      for (const llvm::BasicBlock *next : llvm::successors(&block)) {
         if (earlier.contains(next))
            headers.insert(next);
      }
   }
   for (llvm::BasicBlock &block : llvm::make_early_inc_range(llvm::drop_begin(build.function()))) {
      const auto *branch = llvm::dyn_cast<llvm::BranchInst>(block.getFirstNonPHI());
      if (branch && branch->isUnconditional() && !headers.contains(&block) &&
          !headers.contains(branch->getSuccessor(0)))
         llvm::TryToSimplifyUncondBranchFromEmptyBlock(&block);
   }
}

bool split_long_blocks(llvm_builder &build)
{
   constexpr size_t longest_whole = 4096;
   constexpr size_t piece = 512;
   std::vector<llvm::Instruction *> cuts;
   for (llvm::BasicBlock &block : build.function()) {
      if (block.size() <= longest_whole)
         continue;
      size_t count = 0;
      for (auto at = block.getFirstNonPHIOrDbgOrAlloca(); at != block.end(); ++at) {
         if (++count % piece == 0)
            cuts.push_back(const_cast<llvm::Instruction *>(&*at));
      }
   }
   // From the end, so that each instruction moves once.
   for (llvm::Instruction *first : llvm::reverse(cuts))
      first->getParent()->splitBasicBlock(first);
   return !cuts.empty();
}

} // namespace tepui
