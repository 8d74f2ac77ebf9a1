#include "compiler/targets/intel/select/select.h"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/Local.h>

namespace tepui::intel {

void set_purity(llvm_value result, purity kind)
{
   if (kind == purity::has_effect)
      return;
   if (auto *part = llvm::dyn_cast<llvm::ExtractValueInst>(result))
      result = part->getAggregateOperand();
   auto *call = llvm::cast<llvm::CallInst>(result);
   llvm::AttrBuilder attributes(call->getContext());
   attributes.addAttribute(llvm::Attribute::NoUnwind).addAttribute(llvm::Attribute::WillReturn);
   attributes.addMemoryAttr(kind == purity::reads_memory ? llvm::MemoryEffects::readOnly()
                                                         : llvm::MemoryEffects::none());
   if (kind == purity::convergent)
      attributes.addAttribute(llvm::Attribute::Convergent);
   call->setAttributes(
      llvm::AttributeList::get(call->getContext(), llvm::AttributeList::FunctionIndex, attributes));
}

void shape_blocks(llvm_builder &build)
{
   llvm::Function &function = build.function();
   if (build.blocks_made() == 1)
      return;
   llvm::removeUnreachableBlocks(function);
   llvm::SmallPtrSet<const llvm::BasicBlock *, 32> earlier;
   for (llvm::BasicBlock &block : function) {
      earlier.insert(&block);
      auto *branch = llvm::dyn_cast<llvm::BranchInst>(block.getTerminator());
      for (unsigned way = 0; branch && branch->isConditional() && way < 2; way++) {
         llvm::BasicBlock *exit = branch->getSuccessor(way);
         if (!earlier.contains(branch->getSuccessor(1 - way)) || exit == block.getNextNode())
            continue;
         auto *after =
            llvm::BasicBlock::Create(function.getContext(), "", &function, block.getNextNode());
         llvm::BranchInst::Create(exit, after);
         exit->replacePhiUsesWith(&block, after);
         branch->setSuccessor(way, after);
      }
   }
}

} // namespace tepui::intel
