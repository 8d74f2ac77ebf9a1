// An unrolled loop that adds up terms leaves the tree as all the terms' shared parts, and then one
// large sum. LLVM's scheduler does not find its way back from that order.
//
//    a0, b0 = ...                           a0, b0 = ...
//    a1, b1 = ...                    =>     x = a0 * b0;      y = a0 - b0
//    x = a0 * b0 + a1 * b1                  a1, b1 = ...
//    y = (a0 - b0) + (a1 - b1)              x += a1 * b1;     y += a1 - b1
//
// No single instruction there frees a register, so each use of a value is credited with an equal
// share of it. A tree moves up as soon as its leaves' shares come to a whole register.

#include "compiler/llvm/register_pressure.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include <numeric>

namespace tepui {
namespace {

using llvm::Instruction;

/// Bounds the recursion that moves a tree.
constexpr unsigned tallest_moved_tree = 24;

bool is_movable(const Instruction &instruction)
{
   const auto *call = llvm::dyn_cast<llvm::CallInst>(&instruction);
   if (call && call->isConvergent())
      return false;
   if (llvm::isa<llvm::LoadInst>(instruction))
      return instruction.hasMetadata(llvm::LLVMContext::MD_invariant_load);
   return !instruction.mayReadOrWriteMemory() && !instruction.mayHaveSideEffects() &&
          !instruction.isTerminator() && !llvm::isa<llvm::PHINode, llvm::AllocaInst>(instruction);
}

/// Instructions by their position, with the registers that each one's value takes.
class numbering {
public:
   explicit numbering(llvm::Function &function)
   {
      for (Instruction &instruction : llvm::instructions(function)) {
         const uint32_t count = is_shared(instruction) ? 0 : registers_for(instruction);
         positions[&instruction] = uint32_t(instructions.size());
         instructions.push_back(&instruction);
         registers.push_back(count);
      }
   }

   uint32_t operator[](const llvm::Value *instruction) const
   {
      return positions.lookup(instruction);
   }

   std::vector<Instruction *> instructions;
   std::vector<uint32_t> registers;

private:
   static uint32_t registers_for(const Instruction &instruction)
   {
      return uint32_t(instruction.getType()->getPrimitiveSizeInBits() + 30) / 32;
   }

   bool is_shared(const Instruction &instruction) const
   {
      const bool is_float = instruction.getType()->isFPOrFPVectorTy();
      if (llvm::isa<llvm::PHINode>(instruction) ||
          (is_float && !llvm::isa<llvm::BitCastInst, llvm::UnaryOperator>(instruction)))
         return false;
      return llvm::all_of(instruction.operand_values(), [&](const llvm::Value *operand) {
         if (const auto *argument = llvm::dyn_cast<llvm::Argument>(operand))
            return argument->hasInRegAttr();
         return !llvm::isa<Instruction>(operand) || registers[(*this)[operand]] == 0;
      });
   }

   llvm::DenseMap<const llvm::Value *, uint32_t> positions;
};

/// For each block, the first of those that run exactly when it does.
auto find_regions(llvm::Function &function)
{
   const llvm::DominatorTree dominators(function);
   const llvm::PostDominatorTree post_dominators(function);
   const llvm::LoopInfo loops(dominators);
   llvm::DenseMap<const llvm::BasicBlock *, const llvm::BasicBlock *> regions;
   for (const llvm::BasicBlock &block : function) {
      const llvm::Loop *loop = loops.getLoopFor(&block);
      const llvm::DomTreeNode *node = dominators.getNode(&block);
      const llvm::DomTreeNode *above = node ? node->getIDom() : nullptr;
      while (above && loops.getLoopFor(above->getBlock()) != loop)
         above = above->getIDom();
      const bool joins = above && post_dominators.dominates(&block, above->getBlock());
      const llvm::BasicBlock *first = joins ? regions.lookup(above->getBlock()) : &block;
      regions[&block] = first;
   }
   return regions;
}

class hoister {
public:
   explicit hoister(llvm::Function &function)
      : order(function), regions(find_regions(function)), nodes(order.instructions.size())
   {
   }

   void run()
   {
      for (uint32_t position = 0; position < nodes.size(); position++)
         visit(position);
   }

private:
   struct node {
      /// The position of the instruction that it now follows, or its own.
      uint32_t time = 0;
      /// The earliest time that it could follow, if it is going to be taken along with a user.
      uint32_t earliest = 0;
      uint32_t height = 0;
      /// What each of its uses frees.
      float share = 0;
      /// The last instruction that has been moved up to this one.
      Instruction *tail = nullptr;
   };

   const llvm::BasicBlock *region_of(const Instruction &instruction) const
   {
      return regions.lookup(instruction.getParent());
   }

   void visit(uint32_t position)
   {
      Instruction &instruction = *order.instructions[position];
      const auto registers = float(order.registers[position]);
      node &own = nodes[position];
      own = {position, position, 0, registers / float(std::max(instruction.getNumUses(), 1U))};
      if (llvm::isa<llvm::PHINode>(instruction)) {
         // Nothing may stand between phis, so each has the time of the last.
         const bool is_first = &instruction == &instruction.getParent()->front();
         own.time = is_first ? order[instruction.getParent()->getFirstNonPHI()] - 1
                             : nodes[position - 1].time;
         own.earliest = own.time;
      }
      if (!is_movable(instruction))
         return;

      node tree{position};
      for (const llvm::Value *operand : instruction.operand_values()) {
         const auto *source = llvm::dyn_cast<Instruction>(operand);
         if (!source)
            continue;
         const node &leaf = nodes[order[source]];
         const bool is_near = region_of(*source) == region_of(instruction);
         tree.earliest = std::max(tree.earliest, is_near ? leaf.earliest : leaf.time);
         tree.height = std::max(tree.height, leaf.height + 1);
         tree.share += leaf.share;
      }
      if (tree.height > tallest_moved_tree)
         return;
      if (registers == 0 && tree.share == 0) {
         own = tree;
      } else if (tree.share > std::max(registers, 1.0F) - 0.01F) {
         if (region_of(*order.instructions[tree.earliest]) == region_of(instruction))
            move_up(position, tree.earliest);
         own.earliest = own.time;
      } else if (instruction.hasOneUse()) {
         own = tree;
      }
   }

   void move_up(uint32_t position, uint32_t time)
   {
      Instruction &instruction = *order.instructions[position];
      for (const llvm::Value *operand : instruction.operand_values()) {
         if (llvm::isa<Instruction>(operand) && nodes[order[operand]].time > time)
            move_up(order[operand], time);
      }
      Instruction *&tail = nodes[time].tail;
      if (!tail)
         tail = order.instructions[time];
      instruction.moveAfter(tail);
      tail = &instruction;
      nodes[position].time = time;
   }

   const numbering order;
   const llvm::DenseMap<const llvm::BasicBlock *, const llvm::BasicBlock *> regions;
   std::vector<node> nodes;
};

} // namespace

uint32_t estimate_register_pressure(llvm_builder &build)
{
   const numbering order(build.function());
   std::vector<int32_t> changes(order.instructions.size() + 1);
   for (uint32_t position = 0; position < order.instructions.size(); position++) {
      uint32_t last = position;
      for (const llvm::Use &use : order.instructions[position]->uses()) {
         const auto *phi = llvm::dyn_cast<llvm::PHINode>(use.getUser());
         last = std::max(last,
                         order[phi ? phi->getIncomingBlock(use)->getTerminator() : use.getUser()]);
      }
      changes[position] += int32_t(order.registers[position]);
      changes[last] -= int32_t(order.registers[position]);
   }
   std::partial_sum(changes.begin(), changes.end(), changes.begin());
   return std::ranges::max(changes);
}

void reduce_register_pressure(llvm_builder &build)
{
   hoister(build.function()).run();
}

} // namespace tepui
