#include "compiler/llvm/builder.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/raw_ostream.h>

#include <stdexcept>

namespace tepui {
namespace {

llvm_value without_poison(llvm_value value)
{
   return llvm::isa<llvm::UndefValue>(value) ? llvm::Constant::getNullValue(value->getType())
                                             : value;
}

bool is_zero(llvm_value value)
{
   const auto *constant = llvm::dyn_cast<llvm::Constant>(value);
   return constant && constant->isZeroValue();
}

llvm::AtomicRMWInst::BinOp to_llvm(atomic_operation operation)
{
   using enum llvm::AtomicRMWInst::BinOp;
   constexpr llvm::AtomicRMWInst::BinOp operations[] = {Add,  Min,  Max, UMin, UMax, FAdd,
                                                        FMin, FMax, And, Or,   Xor,  Xchg};
   return operations[unsigned(operation)];
}

} // namespace

struct llvm_builder::state {
   llvm::LLVMContext context;
   llvm::Module module{"", context};
   size_t instructions_made = 0;
   llvm::IRBuilder<llvm::ConstantFolder, llvm::IRBuilderCallbackInserter> ir{
      context, llvm::ConstantFolder(),
      llvm::IRBuilderCallbackInserter([this](llvm::Instruction *) { instructions_made++; })};
   llvm::Function *function = nullptr;
   /// Null unless locations are kept.
   llvm::DISubprogram *debug_scope = nullptr;
   /// By name: a declaration for each signature in use.
   llvm::StringMap<llvm::SmallVector<llvm::Function *, 2>> intrinsics;
   std::vector<llvm_block> blocks;
   size_t blocks_entered = 0;
   uint64_t allocated_bytes = 0;

   llvm::Function *declare(llvm::StringRef name, llvm::FunctionType *type)
   {
      auto &overloads = intrinsics[name];
      for (llvm::Function *overload : overloads) {
         if (overload->getFunctionType() == type)
            return overload;
      }
      const llvm::Intrinsic::ID id = llvm::Function::lookupIntrinsicID(name);
      llvm::SmallVector<llvm_type> types;
      if (!llvm::Intrinsic::getIntrinsicSignature(id, type, types))
         throw std::logic_error("LLVM has no intrinsic " + name.str() + " of these types");
      return overloads.emplace_back(llvm::Intrinsic::getDeclaration(&module, id, types));
   }

   llvm_type result_type(std::span<const llvm_type> results)
   {
      if (results.size() > 1)
         return llvm::StructType::get(context, llvm::ArrayRef(results.data(), results.size()));
      return results.empty() ? ir.getVoidTy() : results[0];
   }

   llvm_value spread(llvm_value value, llvm_type type)
   {
      const auto *vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
      if (!vector || is_vector(value))
         return value;
      return ir.CreateVectorSplat(vector->getNumElements(), value);
   }

   void match(llvm_value &left, llvm_value &right)
   {
      left = spread(left, right->getType());
      right = spread(right, left->getType());
   }

   template <typename Instruction>
   void describe(Instruction *instruction, const pointer_access &access)
   {
      instruction->setVolatile(access.is_volatile);
      if (access.atomic_scope)
         instruction->setAtomic(llvm::AtomicOrdering::Monotonic,
                                context.getOrInsertSyncScopeID(access.atomic_scope));
   }
};

llvm_builder::llvm_builder(std::string_view triple, std::string_view data_layout)
   : self(std::make_unique<state>()), void_type(self->ir.getVoidTy()), i1(integer_type(1)),
     i8(integer_type(8)), i16(integer_type(16)), i32(integer_type(32)), i64(integer_type(64)),
     f16(self->ir.getHalfTy()), f32(self->ir.getFloatTy()), f64(self->ir.getDoubleTy())
{
   self->context.setDiscardValueNames(true);
   self->module.setTargetTriple(triple);
   self->module.setDataLayout(data_layout);
   set_precise(false);
}

llvm_builder::~llvm_builder()
{
   // An error can leave blocks that were never entered, and the function frees only its own.
   for (llvm_block block : self->blocks) {
      if (!block->getParent())
         block->insertInto(self->function);
   }
}

llvm::Module &llvm_builder::module()
{
   return self->module;
}

llvm::Function &llvm_builder::function()
{
   return *self->function;
}

std::string llvm_builder::print() const
{
   std::string text;
   llvm::raw_string_ostream stream(text);
   self->module.print(stream, nullptr);
   return text;
}

void llvm_builder::begin_function(const char *name, unsigned calling_convention,
                                  std::span<const llvm_parameter> parameters,
                                  std::span<const llvm_type> results)
{
   llvm::SmallVector<llvm_type, 32> types;
   for (const llvm_parameter &parameter : parameters)
      types.push_back(parameter.type);
   self->function =
      llvm::Function::Create(llvm::FunctionType::get(self->result_type(results), types, false),
                             llvm::GlobalValue::ExternalLinkage, name, self->module);
   self->function->setCallingConv(calling_convention);

   const auto in_register =
      llvm::AttributeSet().addAttribute(self->context, llvm::Attribute::InReg);
   llvm::SmallVector<llvm::AttributeSet, 32> attributes;
   for (const llvm_parameter &parameter : parameters)
      attributes.push_back(parameter.is_in_register ? in_register : llvm::AttributeSet());
   self->function->setAttributes(llvm::AttributeList::get(self->context, {}, {}, attributes));
   for (unsigned i = 0; i < parameters.size(); i++) {
      if (const uint32_t bound = parameters[i].bound)
         self->function->addParamAttr(
            i,
            llvm::Attribute::get(self->context, llvm::Attribute::Range,
                                 llvm::ConstantRange(llvm::APInt(32, 0), llvm::APInt(32, bound))));
   }
   self->function->setDoesNotThrow();
   self->function->setSubprogram(self->debug_scope);
   enter(create_block());
}

void llvm_builder::set_attribute(std::string_view name, std::string_view value)
{
   if (const auto kind = llvm::Attribute::getAttrKindFromName(name))
      self->function->addFnAttr(kind);
   else
      self->function->addFnAttr(name, value);
}

llvm_value llvm_builder::parameter(unsigned index)
{
   return self->function->getArg(index);
}

void llvm_builder::keep_locations()
{
   self->module.addModuleFlag(llvm::Module::Warning, "Debug Info Version",
                              llvm::DEBUG_METADATA_VERSION);
   llvm::DIBuilder debug(self->module);
   llvm::DIFile *file = debug.createFile("locations", "");
   debug.createCompileUnit(llvm::dwarf::DW_LANG_C, file, "", true, "", 0, "",
                           llvm::DICompileUnit::LineTablesOnly);
   self->debug_scope = debug.createFunction(
      file, "main", "", file, 0, debug.createSubroutineType(debug.getOrCreateTypeArray({})), 0,
      llvm::DINode::FlagZero, llvm::DISubprogram::SPFlagDefinition);
   debug.finalize();
}

void llvm_builder::set_location(source_location location)
{
   // A location is one number for file, line and column, so it travels as the line.
   if (self->debug_scope) {
      self->ir.SetCurrentDebugLocation(
         llvm::DILocation::get(self->context, location.offset, 0, self->debug_scope));
   }
}

void llvm_builder::end_function(value_list results)
{
   if (results.size() > 1)
      self->ir.CreateAggregateRet(results.data(), results.size());
   else
      self->ir.CreateRet(results.empty() ? nullptr : results[0]);
   for (llvm_block block : std::exchange(self->blocks, {})) {
      if (!block->getParent())
         delete block;
   }
}

size_t llvm_builder::instructions_made() const
{
   return self->instructions_made;
}

size_t llvm_builder::blocks_made() const
{
   return self->blocks_entered;
}

llvm_type llvm_builder::integer_type(unsigned bits)
{
   return self->ir.getIntNTy(bits);
}

llvm_type llvm_builder::type_of(base_type base)
{
   switch (base) {
   case base_type::float16: return f16;
   case base_type::float32: return f32;
   case base_type::float64: return f64;
   default: return integer_type(bit_size(base));
   }
}

llvm_type llvm_builder::vector_type(llvm_type element, unsigned count)
{
   return count == 1 ? element : llvm::FixedVectorType::get(element, count);
}

llvm_type llvm_builder::pointer_type(unsigned address_space)
{
   return self->ir.getPtrTy(address_space);
}

llvm_type llvm_builder::type_of(llvm_value value)
{
   return value->getType();
}

unsigned llvm_builder::bits_of(llvm_type type)
{
   return type->getPrimitiveSizeInBits();
}

bool llvm_builder::is_float(llvm_value value)
{
   return value->getType()->isFPOrFPVectorTy();
}

bool llvm_builder::is_vector(llvm_value value)
{
   return value->getType()->isVectorTy();
}

unsigned llvm_builder::element_bits(llvm_value value)
{
   return value->getType()->getScalarSizeInBits();
}

llvm_type llvm_builder::shaped_like(llvm_value value, llvm_type scalar)
{
   return value->getType()->getWithNewType(scalar->getScalarType());
}

llvm_value llvm_builder::constant(llvm_type type, uint64_t bits)
{
   if (type->isVectorTy())
      return spread(constant(type->getScalarType(), bits), type);
   const unsigned width = bits_of(type);
   const llvm::APInt pattern(width, bits & llvm::maskTrailingOnes<uint64_t>(width));
   if (type->isIntegerTy())
      return llvm::ConstantInt::get(self->context, pattern);
   return llvm::ConstantFP::get(self->context, llvm::APFloat(type->getFltSemantics(), pattern));
}

llvm_value llvm_builder::real(llvm_type type, double value)
{
   return llvm::ConstantFP::get(type, value);
}

llvm_value llvm_builder::undefined(llvm_type type)
{
   return llvm::UndefValue::get(type);
}

bool llvm_builder::is_undefined(llvm_value value)
{
   return llvm::isa<llvm::UndefValue>(value);
}

std::optional<uint64_t> llvm_builder::constant_bits(llvm_value value)
{
   if (const auto *integer = llvm::dyn_cast<llvm::ConstantInt>(value))
      return integer->getZExtValue();
   if (const auto *real = llvm::dyn_cast<llvm::ConstantFP>(value))
      return real->getValue().bitcastToAPInt().getZExtValue();
   return std::nullopt;
}

bool llvm_builder::is_all_ones(llvm_value value)
{
   const auto *constant = llvm::dyn_cast<llvm::Constant>(value);
   return constant && constant->isAllOnesValue();
}

llvm_value llvm_builder::placeholder(llvm_type type)
{
   return self->ir.CreateFreeze(undefined(type));
}

void llvm_builder::resolve(llvm_value placeholder, llvm_value value)
{
   placeholder->replaceAllUsesWith(value);
}

llvm_value llvm_builder::constant_table(std::string_view bytes, unsigned address_space)
{
   llvm::Constant *data = llvm::ConstantDataArray::getString(self->context, bytes, false);
   auto *table = new llvm::GlobalVariable(
      self->module, data->getType(), true, llvm::GlobalValue::InternalLinkage, data, "table",
      nullptr, llvm::GlobalValue::NotThreadLocal, address_space);
   table->setAlignment(llvm::Align(16));
   return table;
}

llvm_value llvm_builder::add(llvm_value left, llvm_value right)
{
   self->match(left, right);
   if (is_float(left))
      return self->ir.CreateFAdd(left, right);
   if (is_zero(left) || is_zero(right))
      return is_zero(left) ? right : left;
   return self->ir.CreateAdd(left, right);
}

llvm_value llvm_builder::subtract(llvm_value left, llvm_value right)
{
   self->match(left, right);
   return is_float(left) ? self->ir.CreateFSub(left, right) : self->ir.CreateSub(left, right);
}

llvm_value llvm_builder::multiply(llvm_value left, llvm_value right)
{
   self->match(left, right);
   if (!is_float(left))
      return self->ir.CreateMul(left, right);
   // LLVM folds this only if NaNs are poison.
   if (!is_precise() && (is_zero(left) || is_zero(right)))
      return real(type_of(left), 0);
   return self->ir.CreateFMul(left, right);
}

llvm_value llvm_builder::divide(llvm_value left, llvm_value right, bool is_signed)
{
   self->match(left, right);
   if (is_float(left))
      return self->ir.CreateFDiv(left, right);
   return without_poison(is_signed ? self->ir.CreateSDiv(left, right)
                                   : self->ir.CreateUDiv(left, right));
}

llvm_value llvm_builder::remainder(llvm_value left, llvm_value right, bool is_signed)
{
   self->match(left, right);
   return without_poison(is_signed ? self->ir.CreateSRem(left, right)
                                   : self->ir.CreateURem(left, right));
}

llvm_value llvm_builder::negate(llvm_value value)
{
   return is_float(value) ? self->ir.CreateFNeg(value) : self->ir.CreateNeg(value);
}

llvm_value llvm_builder::min(llvm_value left, llvm_value right, bool is_signed)
{
   return call(is_float(left) ? "llvm.minnum"
               : is_signed    ? "llvm.smin"
                              : "llvm.umin",
               {left, right});
}

llvm_value llvm_builder::max(llvm_value left, llvm_value right, bool is_signed)
{
   return call(is_float(left) ? "llvm.maxnum"
               : is_signed    ? "llvm.smax"
                              : "llvm.umax",
               {left, right});
}

llvm_value llvm_builder::bit_and(llvm_value left, llvm_value right)
{
   self->match(left, right);
   if (is_all_ones(left) || is_all_ones(right))
      return is_all_ones(left) ? right : left;
   return self->ir.CreateAnd(left, right);
}

llvm_value llvm_builder::bit_or(llvm_value left, llvm_value right)
{
   self->match(left, right);
   return self->ir.CreateOr(left, right);
}

llvm_value llvm_builder::bit_xor(llvm_value left, llvm_value right)
{
   self->match(left, right);
   return self->ir.CreateXor(left, right);
}

llvm_value llvm_builder::bit_not(llvm_value value)
{
   return self->ir.CreateNot(value);
}

llvm_value llvm_builder::shift_left(llvm_value value, llvm_value amount)
{
   self->match(value, amount);
   return is_zero(amount) ? value : self->ir.CreateShl(value, amount);
}

llvm_value llvm_builder::shift_right(llvm_value value, llvm_value amount, bool is_signed)
{
   self->match(value, amount);
   if (is_zero(amount))
      return value;
   return is_signed ? self->ir.CreateAShr(value, amount) : self->ir.CreateLShr(value, amount);
}

llvm_value llvm_builder::field(llvm_value value, unsigned first, unsigned count)
{
   return bit_and(shift_right(value, word(first)), word(llvm::maskTrailingOnes<uint32_t>(count)));
}

llvm_value llvm_builder::compare(comparison how, llvm_value left, llvm_value right, bool is_signed)
{
   using enum llvm::CmpInst::Predicate;
   constexpr llvm::CmpInst::Predicate of_floats[] = {FCMP_OEQ, FCMP_UNE, FCMP_OLT, FCMP_OLE,
                                                     FCMP_UNO};
   constexpr llvm::CmpInst::Predicate of_integers[2][4] = {{ICMP_EQ, ICMP_NE, ICMP_ULT, ICMP_ULE},
                                                           {ICMP_EQ, ICMP_NE, ICMP_SLT, ICMP_SLE}};
   self->match(left, right);
   if (is_float(left))
      return self->ir.CreateFCmp(of_floats[unsigned(how)], left, right);
   return self->ir.CreateICmp(of_integers[is_signed][unsigned(how)], left, right);
}

llvm_value llvm_builder::select(llvm_value condition, llvm_value if_true, llvm_value if_false)
{
   if (const std::optional<uint64_t> known = constant_bits(condition))
      return *known ? if_true : if_false;
   if (if_true == if_false || is_all_ones(condition))
      return if_true;
   if_true = spread(if_true, type_of(condition));
   self->match(if_true, if_false);
   return self->ir.CreateSelect(condition, if_true, if_false);
}

llvm_value llvm_builder::convert(llvm_value value, llvm_type type, bool is_signed)
{
   type = shaped_like(value, type);
   const auto cast = llvm::CastInst::getCastOpcode(value, is_signed, type, is_signed);
   return without_poison(self->ir.CreateCast(cast, value, type));
}

llvm_value llvm_builder::bitcast(llvm_value value, llvm_type type)
{
   if (const auto *cast = llvm::dyn_cast<llvm::BitCastInst>(value))
      value = cast->getOperand(0);
   return self->ir.CreateBitCast(value, type);
}

llvm_value llvm_builder::reinterpret(llvm_value value, llvm_type scalar)
{
   return bitcast(value, shaped_like(value, scalar));
}

llvm_value llvm_builder::freeze(llvm_value value)
{
   const auto *constant = llvm::dyn_cast<llvm::Constant>(value);
   if (constant && !constant->containsUndefOrPoisonElement())
      return without_poison(value);
   return self->ir.CreateFreeze(value);
}

llvm_value llvm_builder::gather(value_list scalars)
{
   if (scalars.size() == 1)
      return scalars[0];
   llvm_value vector = llvm::PoisonValue::get(vector_type(type_of(scalars[0]), scalars.size()));
   for (unsigned i = 0; i < scalars.size(); i++)
      vector = self->ir.CreateInsertElement(vector, scalars[i], word(i));
   return vector;
}

llvm_value llvm_builder::element(llvm_value vector, unsigned index)
{
   return type_of(vector)->isVectorTy() ? self->ir.CreateExtractElement(vector, word(index))
                                        : vector;
}

llvm_value llvm_builder::element_at(llvm_value vector, llvm_value index)
{
   return is_vector(vector) ? self->ir.CreateExtractElement(vector, index) : vector;
}

llvm_value llvm_builder::with_element(llvm_value vector, llvm_value index, llvm_value scalar)
{
   return self->ir.CreateInsertElement(vector, scalar, index);
}

llvm_value llvm_builder::spread(llvm_value value, llvm_type type)
{
   return self->spread(value, type);
}

llvm_value llvm_builder::shuffle(llvm_value first, llvm_value second, std::span<const int> sources)
{
   return self->ir.CreateShuffleVector(first, second ? second : undefined(type_of(first)),
                                       llvm::ArrayRef(sources.data(), sources.size()));
}

llvm_value llvm_builder::call(std::string_view name, llvm_type result, value_list arguments)
{
   llvm::SmallVector<llvm_type, 16> types;
   for (llvm_value argument : arguments)
      types.push_back(type_of(argument));
   return self->ir.CreateCall(self->declare(name, llvm::FunctionType::get(result, types, false)),
                              llvm::ArrayRef(arguments.data(), arguments.size()));
}

llvm_value llvm_builder::call(std::string_view name, value_list arguments)
{
   llvm_type type = type_of(arguments[0]);
   for (llvm_value argument : arguments)
      type = type_of(argument)->getScalarType() == type ? type_of(argument) : type;
   llvm::SmallVector<llvm_value, 8> matched;
   for (llvm_value argument : arguments)
      matched.push_back(type_of(argument) == type->getScalarType() ? spread(argument, type)
                                                                   : argument);
   return call(name, type, std::span<const llvm_value>(matched));
}

std::vector<llvm_value> llvm_builder::call_function(llvm_value callee, value_list arguments,
                                                    std::span<const llvm_type> results)
{
   llvm::SmallVector<llvm_type, 16> types;
   for (llvm_value argument : arguments)
      types.push_back(type_of(argument));
   llvm_value returned =
      self->ir.CreateCall(llvm::FunctionType::get(self->result_type(results), types, false), callee,
                          llvm::ArrayRef(arguments.data(), arguments.size()));
   std::vector<llvm_value> values;
   for (unsigned i = 0; i < results.size(); i++)
      values.push_back(results.size() == 1 ? returned : self->ir.CreateExtractValue(returned, i));
   return values;
}

llvm_value llvm_builder::declare(const char *name)
{
   return self->module.getOrInsertFunction(name, void_type).getCallee();
}

void llvm_builder::make_convergent(llvm_value call)
{
   llvm::cast<llvm::CallInst>(call)->setConvergent();
}

void llvm_builder::make_invariant(llvm_value call)
{
   llvm::cast<llvm::Instruction>(call)->setMetadata(llvm::LLVMContext::MD_invariant_load,
                                                    llvm::MDNode::get(self->context, {}));
}

llvm_value llvm_builder::allocate(uint32_t bytes, unsigned alignment)
{
   llvm::BasicBlock &entry = self->function->getEntryBlock();
   llvm::IRBuilder<> at_entry(&entry, entry.begin());
   llvm::AllocaInst *memory = at_entry.CreateAlloca(llvm::ArrayType::get(i8, bytes));
   memory->setAlignment(llvm::Align(alignment));
   self->allocated_bytes += llvm::alignTo(bytes, 16);
   return memory;
}

llvm_value llvm_builder::allocate_variable(llvm_type type)
{
   llvm::BasicBlock &entry = self->function->getEntryBlock();
   return llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
}

uint64_t llvm_builder::allocated_bytes() const
{
   return self->allocated_bytes;
}

llvm_value llvm_builder::to_pointer(llvm_value address, unsigned address_space)
{
   return self->ir.CreateIntToPtr(address, shaped_like(address, pointer_type(address_space)));
}

llvm_value llvm_builder::offset_pointer(llvm_value pointer, llvm_value offset)
{
   if (is_zero(offset))
      return pointer;
   llvm_type index_type = self->module.getDataLayout().getIndexType(type_of(pointer));
   return self->ir.CreatePtrAdd(pointer, convert(offset, index_type));
}

llvm_value llvm_builder::index_pointer(llvm_value pointer, llvm_value offset)
{
   return is_zero(offset) && !is_vector(offset) ? pointer : self->ir.CreatePtrAdd(pointer, offset);
}

llvm_value llvm_builder::to_address(llvm_value pointer)
{
   return self->ir.CreatePtrToInt(pointer, i64);
}

llvm_value llvm_builder::load(llvm_type type, llvm_value pointer, const pointer_access &access)
{
   llvm::LoadInst *load = self->ir.CreateAlignedLoad(type, pointer, llvm::Align(access.alignment));
   self->describe(load, access);
   if (access.is_invariant)
      make_invariant(load);
   return load;
}

void llvm_builder::store(llvm_value value, llvm_value pointer, const pointer_access &access)
{
   self->describe(self->ir.CreateAlignedStore(value, pointer, llvm::Align(access.alignment)),
                  access);
}

llvm_value llvm_builder::atomic(atomic_operation operation, llvm_value pointer, llvm_value value,
                                llvm_value expected, const char *scope)
{
   constexpr auto relaxed = llvm::AtomicOrdering::Monotonic;
   const llvm::SyncScope::ID scope_id = self->context.getOrInsertSyncScopeID(scope);
   if (operation != atomic_operation::compare_exchange)
      return self->ir.CreateAtomicRMW(to_llvm(operation), pointer, value, {}, relaxed, scope_id);
   return self->ir.CreateExtractValue(
      self->ir.CreateAtomicCmpXchg(pointer, expected, value, {}, relaxed, relaxed, scope_id), 0);
}

void llvm_builder::fence(fence_order order, const char *scope, const char *tag,
                         const char *tag_value)
{
   using enum llvm::AtomicOrdering;
   constexpr llvm::AtomicOrdering orders[] = {Acquire, Release, AcquireRelease};
   llvm::LLVMContext &context = self->context;
   llvm::FenceInst *fence =
      self->ir.CreateFence(orders[unsigned(order)], context.getOrInsertSyncScopeID(scope));
   if (tag)
      fence->setMetadata(llvm::LLVMContext::MD_mmra,
                         llvm::MDNode::get(context, {llvm::MDString::get(context, tag),
                                                     llvm::MDString::get(context, tag_value)}));
}

llvm_block llvm_builder::create_block()
{
   return self->blocks.emplace_back(llvm::BasicBlock::Create(self->context));
}

void llvm_builder::enter(llvm_block block)
{
   block->insertInto(self->function);
   self->ir.SetInsertPoint(block);
   self->blocks_entered++;
}

llvm_block llvm_builder::current_block() const
{
   return self->ir.GetInsertBlock();
}

void llvm_builder::branch(llvm_block target)
{
   self->ir.CreateBr(target);
}

void llvm_builder::branch(llvm_value condition, llvm_block if_true, llvm_block if_false)
{
   self->ir.CreateCondBr(condition, if_true, if_false);
}

llvm_value llvm_builder::switch_on(llvm_value selector, llvm_block otherwise)
{
   return self->ir.CreateSwitch(selector, otherwise);
}

void llvm_builder::add_case(llvm_value choice, uint64_t value, llvm_block target)
{
   auto *instruction = llvm::cast<llvm::SwitchInst>(choice);
   llvm_value label = constant(type_of(instruction->getCondition()), value);
   instruction->addCase(llvm::cast<llvm::ConstantInt>(label), target);
}

llvm_value llvm_builder::phi(llvm_type type)
{
   return self->ir.CreatePHI(type, 2);
}

void llvm_builder::add_incoming(llvm_value phi, llvm_value value, llvm_block from)
{
   if (is_vector(phi) && !is_vector(value))
      append_to(from, [&] { value = spread(value, type_of(phi)); });
   llvm::cast<llvm::PHINode>(phi)->addIncoming(value, from);
}

void llvm_builder::append_to(llvm_block block, const std::function<void()> &emit)
{
   const llvm::IRBuilderBase::InsertPointGuard guard(self->ir);
   self->ir.SetInsertPoint(block->getTerminator());
   emit();
}

void llvm_builder::set_precise(bool is_precise)
{
   // Never `nnan` or `ninf`: they make a NaN poison, and is_nan must still see it.
   llvm::FastMathFlags flags;
   flags.setNoSignedZeros(!is_precise);
   flags.setAllowReciprocal(!is_precise);
   flags.setAllowContract(!is_precise);
   flags.setApproxFunc(!is_precise);
   self->ir.setFastMathFlags(flags);
}

bool llvm_builder::is_precise() const
{
   return !self->ir.getFastMathFlags().allowContract();
}

} // namespace tepui
