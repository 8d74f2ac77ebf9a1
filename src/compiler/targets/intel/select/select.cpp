// Instruction selection, in one sweep. An instruction that a later one absorbs, such as the product
// in a multiply-add, is selected all the same, and removed if nothing else needs it.
//
// A phi where branches meet has a value for each channel. A uniform one would need unmasked copies,
// and fused threads run those even in a block that no channel has reached. A loop's counter can be
// uniform, since all channels that are still in the loop have made the same number of trips.

#include "compiler/targets/intel/select/select.h"

#include "compiler/targets/intel/kernel/builder.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/KnownBits.h>

namespace tepui::intel {
namespace {

using llvm::Instruction;
using enum data_type;
namespace pattern = llvm::PatternMatch;

constexpr uint32_t bits_of_one = 0x3f800000;

condition condition_of(llvm::CmpInst::Predicate predicate)
{
   using enum llvm::CmpInst::Predicate;
   switch (predicate) {
   case ICMP_EQ:
   case FCMP_OEQ: return condition::equal;
   case ICMP_NE:
   case FCMP_UNE: return condition::not_equal;
   case ICMP_ULT:
   case ICMP_SLT:
   case FCMP_OLT: return condition::less;
   case ICMP_ULE:
   case ICMP_SLE:
   case FCMP_OLE: return condition::less_equal;
   case ICMP_UGT:
   case ICMP_SGT: return condition::greater;
   case ICMP_UGE:
   case ICMP_SGE: return condition::greater_equal;
   // The emitter asks this only of one value and itself.
   case FCMP_UNO: return condition::not_equal;
   default: throw std::logic_error("a comparison cannot be selected");
   }
}

uint32_t number_at(const Instruction &call, unsigned index)
{
   return uint32_t(llvm::cast<llvm::ConstantInt>(call.getOperand(index))->getZExtValue());
}

class selector {
public:
   selector(llvm::Function &function, std::span<const message_form> messages, kernel &built)
      : function(function), messages(messages), built(built), out(built)
   {
      for (size_t i = 0; i < std::size(primitive_names); i++) {
         if (const llvm::Function *callee = function.getParent()->getFunction(primitive_names[i]))
            primitives[callee] = primitive(i);
      }
   }

   void run()
   {
      number_blocks();
      loops.emplace(built.code.blocks);
      for (const llvm::BasicBlock &block : function) {
         current = &block;
         current_number = numbers[current];
         loop = loops->around(current_number);
         out.enter(current_number, loop != nullptr);
         for (const Instruction &in : block) {
            if (const llvm::DebugLoc &place = in.getDebugLoc())
               out.location = {place.getLine()};
            if (in.isTerminator())
               end_block(in);
            else
               define(in, llvm::isa<llvm::PHINode>(in) ? values[&in] : select(in));
         }
      }
      // A loop that never ends still needs a place after it, for its jumps to name.
      if (!llvm::isa<llvm::ReturnInst>(function.back().getTerminator()))
         built.code.blocks.emplace_back();
   }

private:
   void number_blocks()
   {
      for (const llvm::BasicBlock &block : function)
         numbers.try_emplace(&block, numbers.size());
      built.code.blocks.resize(numbers.size());
      for (const llvm::BasicBlock &block : function) {
         std::vector<uint32_t> &next = built.code.blocks[numbers[&block]].successors;
         for (const llvm::BasicBlock *successor : llvm::successors(&block))
            next.push_back(numbers[successor]);
         std::ranges::sort(next);
         next.erase(std::unique(next.begin(), next.end()), next.end());
      }
   }

   // Values

   value get(llvm_value source, data_type type)
   {
      auto *constant = llvm::dyn_cast<llvm::Constant>(source);
      if (!constant) {
         const auto kept = after_loops.find(source);
         if (kept != after_loops.end() && current_number > kept->second.last_block)
            return kept->second.in_channels.as(type);
         return values.find(source)->second.as(type);
      }
      if (llvm::isa<llvm::ConstantExpr>(constant))
         constant = llvm::ConstantFoldConstant(constant, function.getDataLayout());
      const auto bits = uint32_t(llvm_builder::constant_bits(constant).value_or(0));
      return value::immediate(source->getType()->isIntegerTy(1) ? -bits : bits, type);
   }

   value get(llvm_value source) { return get(source, source->getType()->isFloatTy() ? f : ud); }
   value get_or_undefined(llvm_value source)
   {
      return llvm::isa<llvm::UndefValue>(source) ? value() : get(source);
   }

   bool leaves_loop(const Instruction &in) const
   {
      return llvm::any_of(in.uses(), [&](const llvm::Use &use) {
         const auto *user = llvm::cast<Instruction>(use.getUser());
         const auto *phi = llvm::dyn_cast<llvm::PHINode>(user);
         return numbers.lookup(phi ? phi->getIncomingBlock(use) : user->getParent()) > loop->last;
      });
   }

   /// Channels leave a loop at different times, and each must keep what it last saw of a uniform
   /// value that changes from trip to trip.
   void define(const Instruction &in, value result)
   {
      if (loop && has_changing_uniforms && result.is_general() && result.is_uniform() &&
          primitive_of(in) != primitive::message && leaves_loop(in))
         after_loops[&in] = {loop->last, out.in_channels(result)};
      values[&in] = result;
   }

   /// Null unless it is in this block, where its operands are sure to have their values still.
   const Instruction *nearby(const llvm::Value *source) const
   {
      const auto *in = llvm::dyn_cast<Instruction>(source);
      return in && in->getParent() == current ? in : nullptr;
   }

   std::optional<primitive> primitive_of(const Instruction &in) const
   {
      const auto *call = llvm::dyn_cast<llvm::CallInst>(&in);
      const auto found = call ? primitives.find(call->getCalledOperand()) : primitives.end();
      return found == primitives.end() ? std::nullopt : std::optional(found->second);
   }

   flag_test test_of(const llvm::CmpInst &comparison)
   {
      const data_type type = comparison.isFPPredicate() ? f : comparison.isSigned() ? d : ud;
      return {.test = condition_of(comparison.getPredicate()),
              .left = get(comparison.getOperand(0), type),
              .right = get(comparison.getOperand(1), type)};
   }

   flag_test test_of(llvm_value boolean)
   {
      bool is_inverted = false;
      for (llvm_value inner = nullptr;
           nearby(boolean) && match(boolean, pattern::m_Not(pattern::m_Value(inner)));
           boolean = inner)
         is_inverted = !is_inverted;
      const Instruction *in = nearby(boolean);
      flag_test test{.left = get(boolean)};
      if (const auto *comparison = llvm::dyn_cast_if_present<llvm::CmpInst>(in)) {
         test = test_of(*comparison);
      } else if (in && in->isBitwiseLogicOp() && in->hasOneUse()) {
         test = {
            .op = logic_of(*in), .left = get(in->getOperand(0)), .right = get(in->getOperand(1))};
      }
      test.is_inverted = is_inverted;
      return test;
   }

   static operation logic_of(const Instruction &in)
   {
      return in.getOpcode() == Instruction::And  ? operation::and_
             : in.getOpcode() == Instruction::Or ? operation::or_
                                                 : operation::xor_;
   }

   // Control flow

   /// Whether a value is made of nothing but a loop's phi and what is uniform before the loop.
   bool follows_from(llvm_value made, const llvm::PHINode &phi, unsigned depth)
   {
      if (made == &phi || llvm::isa<llvm::Constant>(made))
         return true;
      const auto *in = llvm::cast<Instruction>(made);
      if (numbers[in->getParent()] < numbers[phi.getParent()])
         return get(made).is_uniform();
      // What comes out of an inner loop is kept for each channel.
      return depth > 0 && llvm::isa<llvm::BinaryOperator>(in) &&
             loops->around(numbers[in->getParent()]) == loops->around(numbers[phi.getParent()]) &&
             follows_from(in->getOperand(0), phi, depth - 1) &&
             follows_from(in->getOperand(1), phi, depth - 1);
   }

   /// It is asked at the end of the block before the loop.
   bool is_counter(const llvm::PHINode &phi)
   {
      constexpr unsigned longest_step = 2;
      if (phi.getNumIncomingValues() != 2)
         return false;
      const unsigned back = phi.getIncomingBlock(0) == current;
      return numbers[phi.getIncomingBlock(back)] >= numbers[phi.getParent()] &&
             get(phi.getIncomingValue(1 - back)).is_uniform() &&
             follows_from(phi.getIncomingValue(back), phi, longest_step);
   }

   void pass_values(const llvm::BasicBlock &next)
   {
      std::vector<mir::phi> &merges = built.code.blocks[numbers[&next]].phis;
      if (!merges.empty() && merges[0].incoming.back().block == current_number)
         return;
      for (size_t index = 0; const llvm::PHINode &phi : next.phis()) {
         if (index == merges.size()) {
            const value made = out.new_value(is_counter(phi));
            merges.push_back({out.reference_to(values[&phi] = made, built.simd_width), {}});
            has_changing_uniforms |= made.is_uniform();
         }
         value given = get_or_undefined(phi.getIncomingValueForBlock(current));
         if (!given.is_null())
            given = values[&phi].is_uniform() ? out.in_own_unit(given) : out.in_channels(given);
         merges[index++].incoming.push_back(
            {current_number, out.reference_to(given, built.simd_width)});
      }
   }

   void end_block(const Instruction &end)
   {
      for (const llvm::BasicBlock *next : llvm::successors(current))
         pass_values(*next);
      if (end.getNumSuccessors() == 0)
         return;
      const llvm::BasicBlock *otherwise = end.getSuccessor(0);
      if (const auto *choice = llvm::dyn_cast<llvm::SwitchInst>(&end)) {
         const value chosen = out.in_register(get(choice->getCondition()));
         for (const auto &label : choice->cases()) {
            const value key = value::immediate(uint32_t(label.getCaseValue()->getZExtValue()));
            out.jump(numbers[label.getCaseSuccessor()],
                     flag_test{.test = condition::equal, .left = chosen, .right = key});
         }
      } else if (end.getNumSuccessors() == 2) {
         const unsigned taken = end.getSuccessor(0) == current->getNextNode();
         flag_test test = test_of(llvm::cast<llvm::BranchInst>(end).getCondition());
         test.is_inverted ^= bool(taken);
         out.jump(numbers[end.getSuccessor(taken)], test);
         otherwise = end.getSuccessor(1 - taken);
      }
      if (otherwise != current->getNextNode())
         out.jump(numbers[otherwise], std::nullopt);
   }

   // Arithmetic

   value apply(operation op, data_type type, const Instruction &in)
   {
      std::array<value, 3> sources;
      for (unsigned i = 0; i < info(op).sources; i++)
         sources[i] = get(in.getOperand(i), type);
      return out.compute(op, type, sources);
   }

   value select_sum(const Instruction &sum)
   {
      const auto term = [&](unsigned index, const value &given) {
         return index == 1 && sum.getOpcode() == Instruction::FSub ? given.negated() : given;
      };
      const value terms[] = {term(0, get(sum.getOperand(0))), term(1, get(sum.getOperand(1)))};
      // A product with one use goes first, since it then needs no instruction of its own.
      for (unsigned attempt = 0; attempt < 4 && sum.hasAllowContract(); attempt++) {
         const unsigned side = attempt % 2;
         const Instruction *product = nearby(sum.getOperand(side));
         if (!product || product->getOpcode() != Instruction::FMul ||
             !product->hasAllowContract() || (attempt < 2 && !product->hasOneUse()))
            continue;
         return out.compute(operation::mad, f,
                            {terms[1 - side], term(side, get(product->getOperand(0))),
                             get(product->getOperand(1))});
      }
      return out.compute(operation::add, f, {terms[0], terms[1]});
   }

   value select_product(const Instruction &product)
   {
      for (unsigned side = 2; side-- > 0;) {
         const value factor = get(product.getOperand(side));
         const value other = get(product.getOperand(1 - side));
         if (factor.is_immediate() && std::has_single_bit(factor.bits)) {
            return out.compute(operation::shl, ud,
                               {other, value::immediate(std::countr_zero(factor.bits))});
         }
         if (computeKnownBits(product.getOperand(side), function.getDataLayout())
                .countMaxActiveBits() <= 16)
            return out.multiply(other, factor, true);
      }
      return out.multiply(get(product.getOperand(0)), get(product.getOperand(1)), false);
   }

   value select_division(const Instruction &in, bool is_remainder, data_type type)
   {
      const value dividend = get(in.getOperand(0), type);
      const value divisor = get(in.getOperand(1), type);
      if (type == d || !divisor.is_immediate() || !std::has_single_bit(divisor.bits)) {
         return out.math(is_remainder ? math_function::remainder : math_function::quotient,
                         dividend, out.in_register(divisor));
      }
      if (is_remainder)
         return out.compute(operation::and_, ud, {dividend, value::immediate(divisor.bits - 1)});
      return out.compute(operation::shr, ud,
                         {dividend, value::immediate(std::countr_zero(divisor.bits))});
   }

   /// The hardware takes the low five bits of the amount by itself.
   value select_shift(const Instruction &in, operation op, data_type type)
   {
      llvm_value amount = in.getOperand(1);
      llvm_value unmasked = nullptr;
      if (nearby(amount) &&
          match(amount, pattern::m_And(pattern::m_Value(unmasked), pattern::m_SpecificInt(31))))
         amount = unmasked;
      return out.compute(op, type, {get(in.getOperand(0), type), get(amount, type)});
   }

   value select_choice(const Instruction &in)
   {
      const value if_true = get(in.getOperand(1));
      const value if_false = get(in.getOperand(2));
      if (if_true.is_immediate() && if_false.is_immediate() && if_false.bits == 0)
         return out.compute(operation::and_, ud, {get(in.getOperand(0)), if_true.as(ud)});
      return out.select(test_of(in.getOperand(0)), if_true, if_false);
   }

   value select_cast(const Instruction &in)
   {
      llvm_value operand = in.getOperand(0);
      const bool is_boolean = operand->getType()->isIntegerTy(1);
      const auto masked = [&](uint32_t mask) {
         return out.compute(operation::and_, ud, {get(operand), value::immediate(mask)});
      };
      switch (in.getOpcode()) {
      case Instruction::ZExt: return masked(1);
      case Instruction::Trunc: return out.compare({.left = masked(1)});
      case Instruction::UIToFP:
         return is_boolean ? masked(bits_of_one) : out.compute(operation::mov, f, {get(operand)});
      case Instruction::SIToFP: return out.compute(operation::mov, f, {get(operand, d)});
      case Instruction::FPToUI: return out.compute(operation::mov, ud, {get(operand)});
      case Instruction::FPToSI: return out.compute(operation::mov, d, {get(operand)});
      default: return out.without_modifiers(get(operand));
      }
   }

   std::optional<value> select_saturation(const llvm::IntrinsicInst &call)
   {
      using namespace pattern;
      llvm_value clamped = nullptr;
      if (!nearby(call.getOperand(0)) ||
          !match(&call, m_FMin(m_FMax(m_Value(clamped), m_AnyZeroFP()), m_FPOne())))
         return std::nullopt;
      const Instruction *source = nearby(clamped);
      return out.saturate(get(clamped), source && llvm::isa<llvm::BinaryOperator>(source) &&
                                           source->hasOneUse() && call.getOperand(0)->hasOneUse());
   }

   value select_intrinsic(const llvm::IntrinsicInst &call)
   {
      namespace id = llvm::Intrinsic;
      const auto operand = [&](unsigned index) { return get(call.getOperand(index)); };
      const auto extreme = [&](condition test, data_type type) {
         return out.extreme(test, operand(0).as(type), operand(1).as(type));
      };
      switch (call.getIntrinsicID()) {
      case id::fabs: return operand(0).absolute();
      case id::abs: return out.compute(operation::mov, d, {operand(0).as(d).absolute()});
      case id::fma: return out.compute(operation::mad, f, {operand(2), operand(0), operand(1)});
      case id::floor: return apply(operation::rndd, f, call);
      case id::ceil: return apply(operation::rndu, f, call);
      case id::trunc: return apply(operation::rndz, f, call);
      case id::roundeven: return apply(operation::rnde, f, call);
      case id::sqrt: return out.math(math_function::sqrt, operand(0));
      case id::exp2: return out.math(math_function::exp, operand(0));
      case id::log2: return out.math(math_function::log, operand(0));
      case id::sin: return out.math(math_function::sin, operand(0));
      case id::cos: return out.math(math_function::cos, operand(0));
      case id::minnum:
         if (const std::optional<value> saturated = select_saturation(call))
            return *saturated;
         return extreme(condition::less, f);
      case id::maxnum: return extreme(condition::greater_equal, f);
      case id::smin: return extreme(condition::less, d);
      case id::smax: return extreme(condition::greater_equal, d);
      case id::umin: return extreme(condition::less, ud);
      case id::umax: return extreme(condition::greater_equal, ud);
      case id::usub_sat:
         return out.compute(
            operation::add, d,
            {extreme(condition::greater_equal, ud).as(d), operand(1).as(d).negated()});
      case id::ctlz: return apply(operation::lzd, ud, call);
      case id::cttz: return apply(operation::fbl, ud, call);
      case id::ctpop: return apply(operation::cbit, ud, call);
      case id::bitreverse: return apply(operation::bfrev, ud, call);
      default: throw std::logic_error("an intrinsic cannot be selected");
      }
   }

   value select(const Instruction &in)
   {
      const auto operand = [&](unsigned index) { return get(in.getOperand(index)); };
      if (in.isCast())
         return select_cast(in);
      if (in.isBitwiseLogicOp())
         return apply(logic_of(in), ud, in);
      switch (in.getOpcode()) {
      case Instruction::FNeg: return operand(0).negated();
      case Instruction::FAdd:
      case Instruction::FSub: return select_sum(in);
      case Instruction::FMul: return apply(operation::mul, f, in);
      case Instruction::Add: return apply(operation::add, d, in);
      case Instruction::Sub:
         return out.compute(operation::add, d, {operand(0).as(d), operand(1).as(d).negated()});
      case Instruction::Mul: return select_product(in);
      case Instruction::UDiv: return select_division(in, false, ud);
      case Instruction::SDiv: return select_division(in, false, d);
      case Instruction::URem: return select_division(in, true, ud);
      case Instruction::SRem: return select_division(in, true, d);
      case Instruction::Shl: return select_shift(in, operation::shl, ud);
      case Instruction::LShr: return select_shift(in, operation::shr, ud);
      case Instruction::AShr: return select_shift(in, operation::asr, d);
      case Instruction::ICmp:
      case Instruction::FCmp: return out.compare(test_of(llvm::cast<llvm::CmpInst>(in)));
      case Instruction::Select: return select_choice(in);
      case Instruction::Freeze: return operand(0);
      case Instruction::Fence: return {};
      case Instruction::ExtractValue:
         return operand(0).advanced(4 * llvm::cast<llvm::ExtractValueInst>(in).getIndices()[0] *
                                    (operand(0).is_uniform() ? 1 : built.simd_width));
      case Instruction::Call:
         if (const std::optional<primitive> which = primitive_of(in))
            return select_primitive(*which, llvm::cast<llvm::CallInst>(in));
         return select_intrinsic(llvm::cast<llvm::IntrinsicInst>(in));
      default: throw std::logic_error(std::string(in.getOpcodeName()) + " cannot be selected");
      }
   }

   // Primitives

   value select_message(const llvm::CallInst &call)
   {
      const auto operand = [&](unsigned index) { return get(call.getOperand(index)); };
      message_operands operands{
         .descriptor = operand(descriptor_argument),
         .handle = operand(handle_argument),
         .header = {operand(header_arguments), operand(header_arguments + 1)},
         .has_effect = !call.doesNotAccessMemory()};
      if (llvm_value predicate = call.getOperand(predicate_argument);
          !llvm_builder::is_all_ones(predicate))
         operands.predicate = test_of(predicate);
      for (llvm_value argument : llvm::drop_begin(call.args(), payload_arguments))
         operands.payload.push_back(get_or_undefined(argument));
      for (const llvm::User *user : call.users()) {
         const auto *part = llvm::dyn_cast<llvm::ExtractValueInst>(user);
         operands.used_results =
            std::max(operands.used_results, part ? part->getIndices()[0] + 1 : 1);
      }
      return out.send(messages[number_at(call, form_argument)], std::move(operands));
   }

   value select_scan(const llvm::CallInst &call)
   {
      using enum operation;
      constexpr operation by_step[] = {add, mul, sel, sel, sel, sel, and_, or_, xor_};
      const auto step = scan_step(number_at(call, 2));
      const bool has_sign = step == scan_step::signed_min || step == scan_step::signed_max;
      const value source = has_sign ? get(call.getOperand(0), d) : get(call.getOperand(0));
      scan_form form{by_step[size_t(step)], condition::none, get(call.getOperand(1)),
                     uint8_t(number_at(call, 4))};
      if (form.op == sel)
         form.test = step == scan_step::min || step == scan_step::signed_min
                        ? condition::less
                        : condition::greater_equal;
      const auto kind = scan_kind(number_at(call, 3));
      return kind == scan_kind::reduce ? out.reduce(form, source)
                                       : out.scan(form, source, kind == scan_kind::exclusive);
   }

   value select_primitive(primitive which, const llvm::CallInst &call)
   {
      const auto operand = [&](unsigned index) { return get(call.getOperand(index)); };
      const auto number = [&](unsigned index) { return number_at(call, index); };
      has_changing_uniforms |= loop && which >= primitive::ballot && which <= primitive::first;
      switch (which) {
      case primitive::payload:
         return out.payload(number(0) * register_bytes + number(1), number(2));
      case primitive::weight: return out.weight(number(0), number(1));
      case primitive::pixel: return out.pixel(number(0));
      case primitive::channel_index: return out.channel_index();
      case primitive::ballot: return out.ballot(test_of(call.getOperand(0)));
      case primitive::shuffle: return out.shuffle(operand(0), operand(1));
      case primitive::scan: return select_scan(call);
      case primitive::first: return out.uniform(operand(0));
      case primitive::derivative: {
         const auto kind = derivative_kind(number(1));
         return out.derivative(operand(0),
                               kind == derivative_kind::coarse_y || kind == derivative_kind::fine_y,
                               kind >= derivative_kind::fine_x);
      }
      case primitive::fract: return apply(operation::frc, f, call);
      case primitive::math: return out.math(math_function(number(1)), operand(0));
      case primitive::multiply_high:
         return out.multiply_high(operand(0).as(number(2) ? d : ud),
                                  operand(1).as(number(2) ? d : ud));
      case primitive::to_half: return out.to_half(operand(0));
      case primitive::from_half: return out.from_half(operand(0));
      case primitive::clock: return out.clock(number(0));
      case primitive::barrier: out.barrier(); return {};
      case primitive::reply_word: return operand(0).advanced(4 * number(1));
      default: return select_message(call);
      }
   }

   llvm::Function &function;
   const std::span<const message_form> messages;
   kernel &built;
   kernel_builder out;
   llvm::DenseMap<const llvm::Value *, primitive> primitives;
   llvm::DenseMap<const llvm::BasicBlock *, uint32_t> numbers;
   llvm::DenseMap<const llvm::Value *, value> values;
   const llvm::BasicBlock *current = nullptr;
   uint32_t current_number = 0;
   std::optional<mir::loop_nest> loops;
   const mir::loop_nest::loop *loop = nullptr;
   /// Some loop so far has a uniform counter, or looks across channels.
   bool has_changing_uniforms = false;
   struct kept_value {
      uint32_t last_block;
      value in_channels;
   };
   llvm::DenseMap<const llvm::Value *, kept_value> after_loops;
};

} // namespace

kernel select_instructions(llvm_builder &build, std::span<const message_form> messages,
                           uint8_t simd_width)
{
   kernel built{.simd_width = simd_width};
   built.forms.reserve(build.instructions_made());
   selector(build.function(), messages, built).run();
   return built;
}

} // namespace tepui::intel
