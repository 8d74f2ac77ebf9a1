#include "compiler/llvm/frame_passes.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace tepui {
namespace {

/// Stores a value where it is made, and loads it for these uses, once in each block.
void keep_in_frame(llvm::Instruction &value, std::span<llvm::Use *const> uses, resumable_code &code)
{
   const uint64_t bytes = value.getDataLayout().getTypeAllocSize(value.getType());
   const llvm::Align alignment(std::min<uint64_t>(llvm::PowerOf2Ceil(bytes), 64));
   const uint64_t offset = llvm::alignTo(code.frame_bytes, alignment);
   code.frame_bytes = offset + bytes;

   llvm::IRBuilder<> ir(value.getParent(), *value.getInsertionPointAfterDef());
   const auto place = [&] { return ir.CreatePtrAdd(code.frame, ir.getInt64(offset)); };
   ir.CreateAlignedStore(&value, place(), alignment);

   llvm::SmallDenseMap<llvm_block, llvm::Instruction *> loads;
   for (llvm::Use *use : uses) {
      auto *user = llvm::cast<llvm::Instruction>(use->getUser());
      if (const auto *phi = llvm::dyn_cast<llvm::PHINode>(user))
         user = phi->getIncomingBlock(*use)->getTerminator();
      llvm::Instruction *&load = loads[user->getParent()];
      if (!load) {
         ir.SetInsertPoint(user);
         load = ir.CreateAlignedLoad(value.getType(), place(), alignment);
      } else if (user->comesBefore(load)) {
         load->moveBefore(user);
         llvm::cast<llvm::Instruction>(load->getOperand(0))->moveBefore(load);
      }
      use->set(load);
   }
}

} // namespace

void promote_variables(llvm_builder &build)
{
   llvm::SmallVector<llvm::AllocaInst *, 32> variables;
   for (llvm::Instruction &instruction : build.function().getEntryBlock()) {
      auto *place = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
      if (place && !place->getAllocatedType()->isArrayTy())
         variables.push_back(place);
   }
   if (variables.empty())
      return;
   llvm::DominatorTree dominators(build.function());
   llvm::PromoteMemToReg(variables, dominators);
}

void split_at_suspensions(llvm_builder &build, resumable_code &code)
{
   for (size_t i = 0; i < code.suspensions.size(); i++) {
      code.suspensions[i].before->getTerminator()->setSuccessor(0, code.yield);
      build.add_case(code.dispatch, i + 1, code.suspensions[i].after);
   }

   // A value lives across a suspension exactly if it no longer dominates a use.
   const llvm::DominatorTree dominators(build.function());
   std::vector<std::pair<llvm::Instruction *, std::vector<llvm::Use *>>> kept;
   for (llvm::Instruction &value : llvm::instructions(build.function())) {
      std::vector<llvm::Use *> uses;
      for (llvm::Use &use : value.uses()) {
         if (!dominators.dominates(&value, use))
            uses.push_back(&use);
      }
      if (!uses.empty())
         kept.emplace_back(&value, std::move(uses));
   }
   for (const auto &[value, uses] : kept)
      keep_in_frame(*value, uses, code);
}

} // namespace tepui
