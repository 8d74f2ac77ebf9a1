#include "compiler/targets/intel/select/select.h"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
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
         if (!earlier.contains(branch->getSuccessor(1 - way)) ||
             (exit == block.getNextNode() && exit->phis().empty()))
            continue;
         auto *after =
            llvm::BasicBlock::Create(function.getContext(), "", &function, block.getNextNode());
         llvm::BranchInst::Create(exit, after);
         exit->replacePhiUsesWith(&block, after);
         branch->setSuccessor(way, after);
      }
   }
}

void hoist_constant_reads(llvm_builder &build)
{
   // Each keeps two registers for the whole loop.
   constexpr unsigned most_for_a_loop = 6;
   const llvm::Function *reply_word =
      build.module().getFunction(primitive_names[size_t(primitive::reply_word)]);
   if (!reply_word || build.blocks_made() == 1)
      return;
   llvm::SmallPtrSet<const llvm::BasicBlock *, 32> earlier;
   llvm::BasicBlock *before_loop = nullptr;
   const llvm::BasicBlock *last_of_loop = nullptr;
   unsigned hoisted = 0;
   for (llvm::BasicBlock &block : build.function()) {
      for (const llvm::BasicBlock *source : llvm::predecessors(&block)) {
         if (!last_of_loop && !earlier.contains(source)) {
            last_of_loop = source;
            before_loop = block.getPrevNode();
            hoisted = 0;
         }
      }
      earlier.insert(&block);
      for (llvm::Instruction &in : llvm::make_early_inc_range(block)) {
         const auto *user =
            in.use_empty() ? nullptr : llvm::dyn_cast<llvm::CallInst>(in.user_back());
         if (last_of_loop && user && user->getCalledOperand() == reply_word &&
             llvm::all_of(in.operand_values(), llvm::IsaPred<llvm::Constant>) &&
             hoisted++ < most_for_a_loop)
            in.moveBefore(before_loop->getTerminator());
      }
      last_of_loop = &block == last_of_loop ? nullptr : last_of_loop;
   }
}

} // namespace tepui::intel
