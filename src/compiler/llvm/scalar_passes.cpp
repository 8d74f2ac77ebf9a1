#include "compiler/llvm/scalar_passes.h"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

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

} // namespace tepui
