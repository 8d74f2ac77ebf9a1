#include "compiler/targets/amd/llvm_passes.h"

#include "compiler/llvm/scalar_passes.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/PatternMatch.h>

#include <bit>

namespace tepui::amd {
namespace {

constexpr unsigned widest_scalar_load = 16;

struct word_load {
   /// From the group's common base.
   uint32_t offset;
   llvm::IntrinsicInst *call;
};

/// A sum as its constant part and the rest, which is null if there is none.
std::pair<llvm_value, uint32_t> split_offset(llvm_value offset)
{
   using namespace llvm::PatternMatch;
   uint32_t bytes = 0;
   llvm_value rest = nullptr;
   const llvm::APInt *term = nullptr;
   for (; match(offset, m_c_Add(m_Value(rest), m_APInt(term))) && term->isNonNegative();
        offset = rest)
      bytes += uint32_t(term->getZExtValue());
   if (match(offset, m_APInt(term)))
      return {nullptr, bytes + uint32_t(term->getZExtValue())};
   return {offset, bytes};
}

/// How many of the sorted loads the first instruction should serve. Loads come in powers of two,
/// and a wider one is taken only if more than half of it is used, as registers are not free.
size_t loads_to_join(std::span<const word_load> loads)
{
   for (unsigned width = widest_scalar_load; width > 1; width /= 2) {
      size_t count = 0;
      while (count < loads.size() && loads[count].offset - loads[0].offset < 4 * width &&
             (loads[count].offset - loads[0].offset) % 4 == 0)
         count++;
      if (2 * count > width)
         return count;
   }
   return 1;
}

void join_loads(std::span<const word_load> loads, llvm_value base)
{
   llvm::IntrinsicInst *earliest = loads[0].call;
   for (const word_load &load : loads)
      earliest = load.call->comesBefore(earliest) ? load.call : earliest;
   const uint32_t first = loads[0].offset;
   const unsigned width = std::bit_ceil((loads.back().offset - first) / 4 + 1);
   if (width == 1)
      return;

   llvm::IRBuilder<> ir(earliest);
   llvm_value offset = !base   ? ir.getInt32(first)
                       : first ? ir.CreateAdd(base, ir.getInt32(first))
                               : base;
   llvm_value joined = ir.CreateIntrinsic(
      llvm::Intrinsic::amdgcn_s_buffer_load, {llvm::FixedVectorType::get(ir.getInt32Ty(), width)},
      {earliest->getArgOperand(0), offset, earliest->getArgOperand(2)});
   for (const word_load &load : loads)
      load.call->replaceAllUsesWith(ir.CreateExtractElement(joined, (load.offset - first) / 4));
}

void join_scalar_loads(llvm::BasicBlock &block)
{
   llvm::MapVector<std::pair<llvm_value, llvm_value>, std::vector<word_load>> groups;
   for (llvm::Instruction &instruction : block) {
      auto *call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
      if (!call || call->getIntrinsicID() != llvm::Intrinsic::amdgcn_s_buffer_load)
         continue;
      const auto [base, offset] = split_offset(call->getArgOperand(1));
      groups[{call->getArgOperand(0), base}].push_back({offset, call});
   }
   for (auto &[key, loads] : groups) {
      llvm::stable_sort(loads, [](auto &left, auto &right) { return left.offset < right.offset; });
      for (std::span<const word_load> rest = loads; !rest.empty();) {
         const size_t count = loads_to_join(rest);
         // An earlier group may have replaced the base, if that was itself a load.
         join_loads(rest.first(count), split_offset(rest[0].call->getArgOperand(1)).first);
         rest = rest.subspan(count);
      }
   }
}

/// `offset_operand` is absent where a format decides which channel comes first.
void narrow_vector_load(llvm::IntrinsicInst &call, std::optional<unsigned> offset_operand)
{
   const auto *type = llvm::dyn_cast<llvm::FixedVectorType>(call.getType());
   const auto index_of = [](const llvm::User *part) {
      return unsigned(llvm::cast<llvm::ConstantInt>(part->getOperand(1))->getZExtValue());
   };
   unsigned used = 0;
   for (const llvm::User *user : call.users()) {
      if (!type || !llvm::isa<llvm::ExtractElementInst>(user))
         return;
      used |= 1U << index_of(user);
   }
   const unsigned first = offset_operand ? std::countr_zero(used) : 0;
   const unsigned count = std::bit_width(used) - first;
   if (!used || count == type->getNumElements())
      return;

   llvm::IRBuilder<> ir(&call);
   llvm::SmallVector<llvm_value> arguments(call.args());
   if (first)
      arguments[*offset_operand] = ir.CreateAdd(arguments[*offset_operand], ir.getInt32(4 * first));
   llvm_type element = type->getElementType();
   llvm::CallInst *narrow = ir.CreateIntrinsic(
      call.getIntrinsicID(), {count == 1 ? element : llvm::FixedVectorType::get(element, count)},
      arguments);
   narrow->copyMetadata(call);
   for (llvm::User *user : call.users())
      user->replaceAllUsesWith(
         count == 1 ? narrow : ir.CreateExtractElement(narrow, index_of(user) - first));
}

void narrow_vector_loads(llvm::BasicBlock &block)
{
   for (llvm::Instruction &instruction : block) {
      auto *call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
      switch (call ? call->getIntrinsicID() : llvm::Intrinsic::not_intrinsic) {
      case llvm::Intrinsic::amdgcn_raw_buffer_load: narrow_vector_load(*call, 1); break;
      case llvm::Intrinsic::amdgcn_struct_buffer_load: narrow_vector_load(*call, 2); break;
      case llvm::Intrinsic::amdgcn_struct_buffer_load_format:
      case llvm::Intrinsic::amdgcn_struct_tbuffer_load:
         narrow_vector_load(*call, std::nullopt);
         break;
      default: break;
      }
   }
}

} // namespace

void shape_loads(llvm_builder &build)
{
   for (llvm::BasicBlock &block : build.function()) {
      join_scalar_loads(block);
      narrow_vector_loads(block);
   }
   remove_dead_code(build);
}

} // namespace tepui::amd
