// Xe-LP has no 64-bit types, and its narrow ones have so many restrictions that 32 bits are
// simpler. A 64-bit integer becomes two words. A narrow integer, or the bits of a half, become one
// word with zeros above. A vector becomes the words of its elements.

#include "compiler/targets/intel/select/select.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace tepui::intel {
namespace {

using llvm::Instruction;
namespace intrinsic = llvm::Intrinsic;

bool is_illegal(const llvm::Value *value)
{
   const llvm::Type *type = value->getType();
   return type->isVectorTy() || type->isHalfTy() ||
          (type->isIntegerTy() && !type->isIntegerTy(1) && !type->isIntegerTy(32));
}

bool reads_signed(const Instruction &in)
{
   if (const auto *comparison = llvm::dyn_cast<llvm::ICmpInst>(&in))
      return comparison->isSigned();
   if (const auto *extreme = llvm::dyn_cast<llvm::MinMaxIntrinsic>(&in))
      return extreme->isSigned();
   if (const auto *call = llvm::dyn_cast<llvm::IntrinsicInst>(&in))
      return call->getIntrinsicID() == intrinsic::abs;
   return llvm::is_contained({Instruction::SDiv, Instruction::SRem, Instruction::AShr},
                             in.getOpcode()) ||
          llvm::isa<llvm::SExtInst, llvm::SIToFPInst>(in);
}

class legalizer {
public:
   explicit legalizer(llvm::Function &function) : function(function), ir(function.getContext()) {}

   void run()
   {
      std::vector<Instruction *> replaced;
      for (Instruction &in : llvm::instructions(function)) {
         if (is_illegal(&in) || llvm::any_of(in.operand_values(), is_illegal))
            replaced.push_back(&in);
      }
      for (Instruction *in : replaced) {
         ir.SetInsertPoint(in);
         const words result = rewrite(*in);
         if (is_illegal(in))
            rewritten[in] = result;
         else if (!result.empty())
            in->replaceAllUsesWith(ir.CreateBitCast(result[0], in->getType()));
      }
      for (Instruction *in : replaced) {
         if (const auto *phi = llvm::dyn_cast<llvm::PHINode>(in))
            fill_phi(*phi);
      }
      for (Instruction *in : replaced)
         in->dropAllReferences();
      for (Instruction *in : replaced)
         in->eraseFromParent();
   }

private:
   using words = llvm::SmallVector<llvm_value, 2>;

   static unsigned words_per_element(const llvm::Value &value)
   {
      return value.getType()->getScalarSizeInBits() > 32 ? 2 : 1;
   }

   llvm_value word(uint32_t bits) { return ir.getInt32(bits); }

   words words_of(llvm_value value)
   {
      auto *constant = llvm::dyn_cast<llvm::Constant>(value);
      if (!is_illegal(value))
         return {value->getType()->isFloatTy() ? ir.CreateBitCast(value, ir.getInt32Ty()) : value};
      if (!constant)
         return rewritten.lookup(value);
      constant = llvm::ConstantFoldConstant(constant, function.getDataLayout());
      words all;
      if (const auto *vector = llvm::dyn_cast<llvm::FixedVectorType>(value->getType())) {
         for (unsigned i = 0; i < vector->getNumElements(); i++)
            all.append(words_of(constant->getAggregateElement(i)));
         return all;
      }
      const uint64_t bits = llvm_builder::constant_bits(constant).value_or(0);
      for (unsigned i = 0; i < words_per_element(*value); i++)
         all.push_back(word(uint32_t(bits >> 32 * i)));
      return all;
   }

   llvm_value call(primitive which, llvm_type result, llvm::ArrayRef<llvm_value> arguments)
   {
      llvm::SmallVector<llvm_type, 3> types;
      for (llvm_value argument : arguments)
         types.push_back(argument->getType());
      llvm_value made = ir.CreateCall(
         function.getParent()->getOrInsertFunction(primitive_names[size_t(which)],
                                                   llvm::FunctionType::get(result, types, false)),
         arguments);
      set_purity(made, purity::pure);
      return made;
   }

   void fill_phi(const llvm::PHINode &phi)
   {
      const words parts = rewritten.lookup(&phi);
      for (unsigned edge = 0; edge < phi.getNumIncomingValues(); edge++) {
         const words incoming = words_of(phi.getIncomingValue(edge));
         for (unsigned i = 0; i < parts.size(); i++)
            llvm::cast<llvm::PHINode>(parts[i])->addIncoming(incoming[i],
                                                             phi.getIncomingBlock(edge));
      }
   }

   words rewrite(Instruction &in)
   {
      words result;
      const auto operand = [&](unsigned index) { return words_of(in.getOperand(index)); };
      const auto start_of_element = [&](unsigned index) {
         return *llvm_builder::constant_bits(in.getOperand(index)) * words_per_element(in);
      };
      switch (in.getOpcode()) {
      case Instruction::PHI:
         while (result.size() < words_per_element(in))
            result.push_back(ir.CreatePHI(ir.getInt32Ty(), 2));
         return result;
      case Instruction::Select: return choose(in.getOperand(0), operand(1), operand(2));
      case Instruction::Freeze: return operand(0);
      case Instruction::BitCast: return regroup(in);
      case Instruction::InsertElement:
         result = operand(0);
         llvm::copy(operand(1), result.begin() + start_of_element(2));
         return result;
      case Instruction::ExtractElement:
         return words(llvm::ArrayRef(operand(0)).slice(start_of_element(1), words_per_element(in)));
      case Instruction::Switch: return rewrite_switch(llvm::cast<llvm::SwitchInst>(in));
      default: break;
      }
      if (words_per_element(in) == 2 || words_per_element(*in.getOperand(0)) == 2)
         return rewrite_wide(in);
      return {narrowed(rewrite_narrow(in), in.getType())};
   }

   words regroup(const Instruction &cast)
   {
      const words source = words_of(cast.getOperand(0));
      const unsigned from = std::min(cast.getOperand(0)->getType()->getScalarSizeInBits(), 32U);
      const unsigned to = std::min(cast.getType()->getScalarSizeInBits(), 32U);
      words result;
      for (unsigned first = 0; first < from * source.size(); first += to) {
         llvm_value bits = word(0);
         for (unsigned at = first; at < first + to; at += from)
            bits = ir.CreateOr(
               ir.CreateShl(ir.CreateLShr(source[at / from], at % from), at - first), bits);
         result.push_back(to < from ? narrowed(bits, ir.getIntNTy(to)) : bits);
      }
      return result;
   }

   words rewrite_switch(llvm::SwitchInst &choice)
   {
      const words selector = words_of(choice.getCondition());
      const bool is_wide = selector.size() > 1;
      llvm::SwitchInst *made = ir.CreateSwitch(selector[0], choice.getDefaultDest());
      ir.SetInsertPoint(made);
      llvm_value number = word(0);
      for (const auto &label : choice.cases()) {
         const words value = words_of(label.getCaseValue());
         llvm_value key = is_wide ? word(label.getCaseIndex() + 1) : value[0];
         if (is_wide)
            number = ir.CreateSelect(compare(llvm::CmpInst::ICMP_EQ, selector, value), key, number);
         made->addCase(llvm::cast<llvm::ConstantInt>(key), label.getCaseSuccessor());
      }
      if (is_wide)
         made->setCondition(number);
      return {};
   }

   // Narrow types

   /// The same number, in 32 bits.
   llvm_value widened(llvm_value value, bool has_sign)
   {
      if (!is_illegal(value))
         return value;
      llvm_value bits = words_of(value)[0];
      if (value->getType()->isHalfTy())
         return call(primitive::from_half, ir.getFloatTy(), {bits});
      const unsigned spare = 32 - value->getType()->getScalarSizeInBits();
      return has_sign ? ir.CreateAShr(ir.CreateShl(bits, spare), spare) : bits;
   }

   llvm_value narrowed(llvm_value value, llvm_type type)
   {
      if (type->isHalfTy())
         return call(primitive::to_half, ir.getInt32Ty(), {value});
      const unsigned bits = type->getScalarSizeInBits();
      return bits == 1 || bits == 32 ? value : ir.CreateAnd(value, (1U << bits) - 1);
   }

   llvm_value rewrite_narrow(Instruction &in)
   {
      auto *call = llvm::dyn_cast<llvm::IntrinsicInst>(&in);
      words operands;
      for (llvm_value operand : call ? call->args() : in.operands())
         operands.push_back(widened(operand, reads_signed(in)));
      llvm_type type = !is_illegal(&in)           ? in.getType()
                       : in.getType()->isHalfTy() ? ir.getFloatTy()
                                                  : ir.getInt32Ty();
      if (const auto *comparison = llvm::dyn_cast<llvm::CmpInst>(&in))
         return ir.CreateCmp(comparison->getPredicate(), operands[0], operands[1]);
      if (const auto *cast = llvm::dyn_cast<llvm::CastInst>(&in))
         return ir.CreateCast(cast->getOpcode(), operands[0], type);
      if (!call)
         return ir.CreateNAryOp(in.getOpcode(), operands);

      const intrinsic::ID id = call->getIntrinsicID();
      llvm_value result = ir.CreateIntrinsic(type, id, operands);
      const unsigned spare = 32 - in.getType()->getScalarSizeInBits();
      return id == intrinsic::ctlz         ? ir.CreateSub(result, word(spare))
             : id == intrinsic::bitreverse ? ir.CreateLShr(result, spare)
                                           : result;
   }

   // 64 bits

   words choose(llvm_value condition, words if_true, const words &if_false)
   {
      for (unsigned i = 0; i < if_true.size(); i++)
         if_true[i] = ir.CreateSelect(condition, if_true[i], if_false[i]);
      return if_true;
   }

   llvm_value compare(llvm::CmpInst::Predicate how, const words &left, const words &right)
   {
      llvm_value low = ir.CreateICmp(llvm::ICmpInst::getUnsignedPredicate(how), left[0], right[0]);
      return ir.CreateSelect(ir.CreateICmpEQ(left[1], right[1]), low,
                             ir.CreateICmp(how, left[1], right[1]));
   }

   /// -1 if `left` is the smaller, else 0.
   llvm_value borrow(llvm_value left, llvm_value right)
   {
      return ir.CreateSExt(ir.CreateICmpULT(left, right), ir.getInt32Ty());
   }

   words subtract(const words &left, const words &right)
   {
      return {ir.CreateSub(left[0], right[0]),
              ir.CreateAdd(ir.CreateSub(left[1], right[1]), borrow(left[0], right[0]))};
   }

   words shift(unsigned opcode, const words &value, llvm_value amount)
   {
      llvm_value within = ir.CreateAnd(amount, 31);
      // Two steps, since a shift by 32 is not defined.
      llvm_value rest = ir.CreateXor(within, 31);
      llvm_value is_far = ir.CreateICmpUGE(amount, word(32));
      if (opcode == Instruction::Shl) {
         llvm_value low = ir.CreateShl(value[0], within);
         llvm_value carried = ir.CreateLShr(ir.CreateLShr(value[0], 1), rest);
         return choose(is_far, {word(0), low},
                       {low, ir.CreateOr(ir.CreateShl(value[1], within), carried)});
      }
      llvm_value high = ir.CreateBinOp(Instruction::BinaryOps(opcode), value[1], within);
      llvm_value carried = ir.CreateShl(ir.CreateShl(value[1], 1), rest);
      return choose(is_far,
                    {high, opcode == Instruction::AShr ? ir.CreateAShr(value[1], 31) : word(0)},
                    {ir.CreateOr(ir.CreateLShr(value[0], within), carried), high});
   }

   words rewrite_wide_call(const llvm::IntrinsicInst &call)
   {
      const intrinsic::ID id = call.getIntrinsicID();
      const words value = words_of(call.getOperand(0));
      if (const auto *extreme = llvm::dyn_cast<llvm::MinMaxIntrinsic>(&call)) {
         const words other = words_of(call.getOperand(1));
         return choose(compare(extreme->getPredicate(), value, other), value, other);
      }
      const auto of_word = [&](unsigned index) -> llvm_value {
         return call.arg_size() == 1 ? ir.CreateUnaryIntrinsic(id, value[index])
                                     : ir.CreateBinaryIntrinsic(id, value[index], ir.getTrue());
      };
      switch (id) {
      case intrinsic::abs:
         return choose(ir.CreateIsNeg(value[1]), subtract({word(0), word(0)}, value), value);
      case intrinsic::bitreverse: return {of_word(1), of_word(0)};
      case intrinsic::ctpop: return {ir.CreateAdd(of_word(0), of_word(1)), word(0)};
      default: break;
      }
      const unsigned near = id == intrinsic::ctlz;
      llvm_value far_count = ir.CreateAdd(of_word(1 - near), word(32));
      return {ir.CreateSelect(ir.CreateIsNull(value[near]), far_count, of_word(near)), word(0)};
   }

   words rewrite_wide(Instruction &in)
   {
      if (const auto *call = llvm::dyn_cast<llvm::IntrinsicInst>(&in))
         return rewrite_wide_call(*call);
      if (llvm::isa<llvm::ZExtInst, llvm::SExtInst>(in)) {
         const bool has_sign = reads_signed(in);
         llvm_value low =
            ir.CreateIntCast(widened(in.getOperand(0), has_sign), ir.getInt32Ty(), has_sign);
         return {low, has_sign ? ir.CreateAShr(low, 31) : word(0)};
      }
      const words left = words_of(in.getOperand(0));
      if (in.getOpcode() == Instruction::Trunc) {
         return {in.getType()->isIntegerTy(1) ? ir.CreateTrunc(left[0], in.getType())
                                              : narrowed(left[0], in.getType())};
      }
      const words right = words_of(in.getOperand(1));
      const auto each = [&](unsigned index) {
         return ir.CreateBinOp(Instruction::BinaryOps(in.getOpcode()), left[index], right[index]);
      };
      if (const auto *comparison = llvm::dyn_cast<llvm::ICmpInst>(&in))
         return {compare(comparison->getPredicate(), left, right)};
      if (in.isShift())
         return shift(in.getOpcode(), left, right[0]);
      if (in.getOpcode() == Instruction::Sub)
         return subtract(left, right);
      llvm_value low = each(0);
      if (in.getOpcode() == Instruction::Add)
         return {low, ir.CreateSub(each(1), borrow(low, left[0]))};
      if (in.getOpcode() != Instruction::Mul)
         return {low, each(1)};
      llvm_value high =
         call(primitive::multiply_high, ir.getInt32Ty(), {left[0], right[0], ir.getFalse()});
      high = ir.CreateAdd(high, ir.CreateMul(left[0], right[1]));
      return {low, ir.CreateAdd(high, ir.CreateMul(left[1], right[0]))};
   }

   llvm::Function &function;
   llvm::IRBuilder<> ir;
   llvm::DenseMap<const llvm::Value *, words> rewritten;
};

} // namespace

void legalize_types(llvm_builder &build)
{
   legalizer(build.function()).run();
}

} // namespace tepui::intel
