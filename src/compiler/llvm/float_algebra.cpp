#include "compiler/llvm/float_algebra.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/PatternMatch.h>

namespace tepui {
namespace {

using llvm::Instruction;

/// How deep into a sum or product a rule looks, which keeps the passes linear.
constexpr unsigned search_depth = 4;

/// Null unless the value is that operation, and need not be computed as written.
Instruction *as_loose(llvm_value value, unsigned opcode)
{
   auto *instruction = llvm::dyn_cast<Instruction>(value);
   return instruction && instruction->getOpcode() == opcode &&
                instruction->getType()->isFloatTy() && instruction->hasAllowContract()
             ? instruction
             : nullptr;
}

Instruction *as_loose_sum(llvm_value value)
{
   Instruction *sum = as_loose(value, Instruction::FAdd);
   return sum ? sum : as_loose(value, Instruction::FSub);
}

/// A value and whether it is to be negated.
struct signed_value {
   llvm_value value;
   bool is_negative = false;

   signed_value operator-() const { return {value, !is_negative}; }
};

signed_value without_negation(llvm_value value)
{
   if (auto *negation = llvm::dyn_cast<llvm::UnaryOperator>(value))
      return {negation->getOperand(0), true};
   return {value};
}

/// Builds the replacement of one instruction, just before it.
class rewriter : public llvm::IRBuilder<> {
public:
   explicit rewriter(Instruction &root) : IRBuilder(&root)
   {
      setFastMathFlags(root.getFastMathFlags());
   }

   signed_value add(signed_value left, signed_value right)
   {
      if (left.is_negative == right.is_negative)
         return {CreateFAdd(left.value, right.value), left.is_negative};
      if (left.is_negative)
         std::swap(left, right);
      return {CreateFSub(left.value, right.value)};
   }

   llvm_value finish(signed_value result)
   {
      return result.is_negative ? CreateFNeg(result.value) : result.value;
   }
};

std::pair<signed_value, signed_value> terms_of(const Instruction &sum)
{
   const signed_value right = without_negation(sum.getOperand(1));
   return {without_negation(sum.getOperand(0)),
           sum.getOpcode() == Instruction::FSub ? -right : right};
}

/// Whether a product of two such constants is far from overflow and underflow.
bool is_moderate(const llvm::APFloat &constant)
{
   return constant.isNormal() && std::abs(ilogb(constant)) <= 20;
}

llvm_value normalize_product(Instruction &product)
{
   using namespace llvm::PatternMatch;
   signed_value left = without_negation(product.getOperand(0));
   signed_value right = without_negation(product.getOperand(1));
   if (llvm::isa<llvm::Constant>(left.value))
      std::swap(left, right);
   const bool is_negative = left.is_negative != right.is_negative;
   rewriter ir(product);

   llvm_value inner = nullptr;
   if (left.value == right.value &&
       match(left.value, m_CombineOr(m_Sqrt(m_Value(inner)),
                                     m_Intrinsic<llvm::Intrinsic::amdgcn_sqrt>(m_Value(inner)))))
      return ir.finish({inner, is_negative});

   const llvm::APFloat *first = nullptr;
   const llvm::APFloat *second = nullptr;
   if (match(right.value, m_APFloat(second)) && as_loose(left.value, Instruction::FMul) &&
       match(left.value, m_c_FMul(m_Value(inner), m_APFloat(first))) && is_moderate(*first) &&
       is_moderate(*second)) {
      llvm_value both = llvm::ConstantFP::get(product.getType(), *first * *second);
      return ir.finish({ir.CreateFMul(inner, both), is_negative});
   }

   if (!left.is_negative && !right.is_negative)
      return nullptr;
   return ir.finish({ir.CreateFMul(left.value, right.value), is_negative});
}

llvm_value normalize_sum(Instruction &sum)
{
   if (llvm::none_of(sum.operand_values(), llvm::IsaPred<llvm::UnaryOperator>))
      return nullptr;
   const auto [left, right] = terms_of(sum);
   rewriter ir(sum);
   return ir.finish(ir.add(left, right));
}

/// Whether an instruction exists only for one other, beside which it could be computed.
bool is_private_to(const Instruction *part, const Instruction &root)
{
   return part && part->hasOneUse() && part->getParent() == root.getParent();
}

void collect_factors(llvm_value value, const Instruction &root, unsigned depth,
                     llvm::SmallVectorImpl<llvm_value> &factors)
{
   const Instruction *product = as_loose(value, Instruction::FMul);
   if (depth == 0 || !is_private_to(product, root)) {
      factors.push_back(value);
      return;
   }
   for (llvm_value factor : product->operands())
      collect_factors(factor, root, depth - 1, factors);
}

/// A product with one of its factors taken out, and the rest grouped as they were. Null if that
/// leaves nothing. `factor` becomes null once it is found.
llvm_value remove_factor(rewriter &ir, llvm_value value, const Instruction &root, unsigned depth,
                         llvm_value &factor)
{
   if (value == factor)
      return factor = nullptr;
   const Instruction *product = as_loose(value, Instruction::FMul);
   if (depth == 0 || !is_private_to(product, root))
      return value;
   for (unsigned i = 0; i < 2; i++) {
      llvm_value rest = remove_factor(ir, product->getOperand(i), root, depth - 1, factor);
      llvm_value other = product->getOperand(1 - i);
      if (!factor)
         return rest ? ir.CreateFMul(rest, other) : other;
   }
   return value;
}

/// a*r*b + c*r*d becomes (a*b + c*d) * r. Normalising a vector for one dot product gives this.
llvm_value extract_common_factor(Instruction &sum)
{
   auto [left, right] = terms_of(sum);
   llvm::SmallVector<llvm_value, 16> of_left;
   llvm::SmallVector<llvm_value, 16> of_right;
   collect_factors(left.value, sum, search_depth, of_left);
   collect_factors(right.value, sum, search_depth, of_right);
   const auto *common = std::ranges::find_first_of(of_left, of_right);
   if (of_left.size() < 2 || of_right.size() < 2 || common == of_left.end())
      return nullptr;

   rewriter ir(sum);
   for (signed_value *term : {&left, &right}) {
      llvm_value factor = *common;
      term->value = remove_factor(ir, term->value, sum, search_depth, factor);
   }
   const signed_value rest = ir.add(left, right);
   return ir.finish({ir.CreateFMul(rest.value, *common), rest.is_negative});
}

/// Returns false unless the value is a sum of nothing but products.
bool collect_products(signed_value term, const Instruction &root, unsigned depth,
                      llvm::SmallVectorImpl<signed_value> &products)
{
   if (is_private_to(as_loose(term.value, Instruction::FMul), root)) {
      products.push_back(term);
      return true;
   }
   const Instruction *sum = as_loose_sum(term.value);
   if (depth == 0 || !is_private_to(sum, root))
      return false;
   const auto [left, right] = terms_of(*sum);
   return collect_products(term.is_negative ? -left : left, root, depth - 1, products) &&
          collect_products(term.is_negative ? -right : right, root, depth - 1, products);
}

/// (a*b + c*d) + e becomes (e + a*b) + c*d, in which every product is fused.
llvm_value accumulate_products(Instruction &sum)
{
   auto [start, rest] = terms_of(sum);
   for (unsigned attempt = 0; attempt < 2; attempt++, std::swap(start, rest)) {
      llvm::SmallVector<signed_value, 8> products;
      if (as_loose(start.value, Instruction::FMul) ||
          !collect_products(rest, sum, search_depth, products) || products.size() < 2)
         continue;
      rewriter ir(sum);
      for (const signed_value &product : products)
         start = ir.add(start, product);
      return ir.finish(start);
   }
   return nullptr;
}

/// Takes a dead tree's operands away from it, so that they count as used no longer.
void release_operands(Instruction &dead, unsigned depth)
{
   for (llvm::Use &operand : dead.operands()) {
      auto *source = llvm::dyn_cast<Instruction>(operand.get());
      operand.set(llvm::PoisonValue::get(operand->getType()));
      if (depth > 0 && llvm::isa_and_present<llvm::BinaryOperator, llvm::UnaryOperator>(source) &&
          source->use_empty())
         release_operands(*source, depth - 1);
   }
}

/// `rule` gives an instruction's replacement, or null. What it builds is not visited.
template <typename Rule>
void apply(llvm_builder &build, Rule &&rule)
{
   for (Instruction &instruction : llvm::instructions(build.function())) {
      if (llvm_value replacement = instruction.use_empty() ? nullptr : rule(instruction)) {
         instruction.replaceAllUsesWith(replacement);
         release_operands(instruction, 2 * search_depth);
      }
   }
}

} // namespace

void normalize_floats(llvm_builder &build)
{
   apply(build, [](Instruction &instruction) -> llvm_value {
      if (as_loose(&instruction, Instruction::FMul))
         return normalize_product(instruction);
      return as_loose_sum(&instruction) ? normalize_sum(instruction) : nullptr;
   });
}

void regroup_sums(llvm_builder &build)
{
   for (const auto rule : {extract_common_factor, accumulate_products})
      apply(build, [&](Instruction &sum) { return as_loose_sum(&sum) ? rule(sum) : nullptr; });

   // LLVM would fuse a product that is needed anyway, which only keeps its factors alive longer.
   for (Instruction &instruction : llvm::instructions(build.function())) {
      if (as_loose(&instruction, Instruction::FMul) && instruction.hasNUsesOrMore(2) &&
          !llvm::all_of(instruction.users(), as_loose_sum))
         instruction.setHasAllowContract(false);
   }
}

} // namespace tepui
