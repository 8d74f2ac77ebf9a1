#pragma once

#include "compiler/ir/types.h"
#include "util/source_location.h"

#include <functional>
#include <initializer_list>

namespace llvm {
class BasicBlock;
class Function;
class Module;
class Type;
class Value;
} // namespace llvm

namespace tepui {

using llvm_value = llvm::Value *;
using llvm_type = llvm::Type *;
using llvm_block = llvm::BasicBlock *;

/// A braced list or any contiguous range.
class value_list : public std::span<const llvm_value> {
public:
   using span::span;
   value_list(std::span<const llvm_value> values) : span(values) {}
   value_list(const std::initializer_list<llvm_value> &values) : span(values.begin(), values.size())
   {
   }
};

/// With a NaN, only not_equal is true.
enum class comparison : uint8_t { equal, not_equal, less, less_equal, unordered };

enum class atomic_operation : uint8_t {
   add,
   signed_min,
   signed_max,
   unsigned_min,
   unsigned_max,
   float_add,
   float_min,
   float_max,
   bit_and,
   bit_or,
   bit_xor,
   exchange,
   compare_exchange,
};

enum class fence_order : uint8_t { acquire, release, acquire_release };

struct pointer_access {
   unsigned alignment = 4;
   /// Nothing writes the place while the shader runs.
   bool is_invariant = false;
   bool is_volatile = false;
   /// Makes it a relaxed atomic within the synchronisation scope that LLVM calls this.
   const char *atomic_scope = nullptr;
};

struct llvm_parameter {
   llvm_type type;
   /// LLVM's `inreg`.
   bool is_in_register = false;
   /// If not 0, a 32-bit integer is less than this.
   uint32_t bound = 0;
};

/// Builds a module of one function, in a context of its own.
///
/// LLVM's headers take seconds to compile, so the emitter and the targets see only this. Arithmetic
/// is on integers or floats by the type of its operands, and constants fold at once. Where LLVM
/// would fold to poison the result is zero, since the tree promises some value. A scalar that meets
/// a vector stands for each of its elements.
class llvm_builder {
   struct state;
   std::unique_ptr<state> self;

public:
   llvm_builder(std::string_view triple, std::string_view data_layout);
   ~llvm_builder();

   llvm::Module &module();
   llvm::Function &function();
   std::string print() const;

   // The function

   /// Leaves the cursor in its first block.
   void begin_function(const char *name, unsigned calling_convention,
                       std::span<const llvm_parameter> parameters,
                       std::span<const llvm_type> results = {});
   void set_attribute(std::string_view name, std::string_view value);
   llvm_value parameter(unsigned index);
   void end_function(value_list results = {});
   /// By this builder, whatever passes have done since.
   size_t instructions_made() const;
   size_t blocks_made() const;
   /// Before begin_function: instructions then carry locations, down to the object's line table.
   void keep_locations();
   void set_location(source_location location);

   // Types

   llvm_type integer_type(unsigned bits);
   /// A reference is a 64-bit integer.
   llvm_type type_of(base_type base);
   /// The element itself if there is one.
   llvm_type vector_type(llvm_type element, unsigned count);
   llvm_type pointer_type(unsigned address_space);
   static llvm_type type_of(llvm_value value);
   static unsigned bits_of(llvm_type type);
   static unsigned bits_of(llvm_value value) { return bits_of(type_of(value)); }
   static bool is_float(llvm_value value);
   static bool is_vector(llvm_value value);
   /// Of a scalar, or of each element of a vector.
   static unsigned element_bits(llvm_value value);
   /// The scalar type, or a vector of it if the value is one.
   static llvm_type shaped_like(llvm_value value, llvm_type scalar);

   // Constants

   /// Of an integer or float type, from its bits.
   llvm_value constant(llvm_type type, uint64_t bits);
   llvm_value real(llvm_type type, double value);
   llvm_value word(uint32_t value) { return constant(i32, value); }
   llvm_value boolean(bool value) { return constant(i1, value); }
   llvm_value undefined(llvm_type type);
   static bool is_undefined(llvm_value value);
   static std::optional<uint64_t> constant_bits(llvm_value value);
   /// Whether it is a constant with all bits set.
   static bool is_all_ones(llvm_value value);
   /// A value that nothing folds, until resolve() puts another in its place.
   llvm_value placeholder(llvm_type type);
   static void resolve(llvm_value placeholder, llvm_value value);
   /// A pointer to read-only bytes that go with the code.
   llvm_value constant_table(std::string_view bytes, unsigned address_space);

   // Arithmetic

   llvm_value add(llvm_value left, llvm_value right);
   llvm_value subtract(llvm_value left, llvm_value right);
   llvm_value multiply(llvm_value left, llvm_value right);
   llvm_value divide(llvm_value left, llvm_value right, bool is_signed = false);
   llvm_value remainder(llvm_value left, llvm_value right, bool is_signed);
   llvm_value negate(llvm_value value);
   llvm_value min(llvm_value left, llvm_value right, bool is_signed = false);
   llvm_value max(llvm_value left, llvm_value right, bool is_signed = false);
   llvm_value bit_and(llvm_value left, llvm_value right);
   llvm_value bit_or(llvm_value left, llvm_value right);
   llvm_value bit_xor(llvm_value left, llvm_value right);
   llvm_value bit_not(llvm_value value);
   llvm_value shift_left(llvm_value value, llvm_value amount);
   llvm_value shift_right(llvm_value value, llvm_value amount, bool is_signed = false);
   /// Some bits of a 32-bit integer.
   llvm_value field(llvm_value value, unsigned first, unsigned count);
   llvm_value compare(comparison how, llvm_value left, llvm_value right, bool is_signed = false);
   llvm_value select(llvm_value condition, llvm_value if_true, llvm_value if_false);
   /// Between any two numbers, in the shape of the value. `is_signed` is about the source if that
   /// is an integer, and otherwise about the result.
   llvm_value convert(llvm_value value, llvm_type type, bool is_signed = false);
   llvm_value bitcast(llvm_value value, llvm_type type);
   /// A bitcast of each element to the scalar type.
   llvm_value reinterpret(llvm_value value, llvm_type scalar);
   /// Some fixed value in place of poison.
   llvm_value freeze(llvm_value value);

   /// The scalar itself if there is one.
   llvm_value gather(value_list scalars);
   /// Of a vector, or a scalar itself.
   llvm_value element(llvm_value vector, unsigned index);
   llvm_value element_at(llvm_value vector, llvm_value index);
   llvm_value with_element(llvm_value vector, llvm_value index, llvm_value scalar);
   /// A scalar in each element of the type, if that is a vector. Any other value stays.
   llvm_value spread(llvm_value value, llvm_type type);
   /// The elements of `second`, which may be null, count on from those of `first`. -1 is any value.
   llvm_value shuffle(llvm_value first, llvm_value second, std::span<const int> sources);

   /// Calls an intrinsic, named without the suffixes for its types.
   llvm_value call(std::string_view name, llvm_type result, value_list arguments);
   /// The same, where the result has the type of the first argument.
   llvm_value call(std::string_view name, value_list arguments);
   /// Calls a function in the C convention: one behind a pointer, or one that declare() gave.
   std::vector<llvm_value> call_function(llvm_value callee, value_list arguments,
                                         std::span<const llvm_type> results);
   llvm_value declare(const char *name);
   /// Keeps a call in its control flow.
   static void make_convergent(llvm_value call);
   /// Says that nothing writes what a call reads.
   void make_invariant(llvm_value call);

   // Memory

   llvm_value allocate(uint32_t bytes, unsigned alignment = 16);
   /// A place for one value, which promote_variables turns into SSA form.
   llvm_value allocate_variable(llvm_type type);
   uint64_t allocated_bytes() const;
   llvm_value to_pointer(llvm_value address, unsigned address_space);
   /// The offset is in bytes, and unsigned.
   llvm_value offset_pointer(llvm_value pointer, llvm_value offset);
   /// The offset is signed, and either may be a vector.
   llvm_value index_pointer(llvm_value pointer, llvm_value offset);
   llvm_value to_address(llvm_value pointer);
   llvm_value load(llvm_type type, llvm_value pointer, const pointer_access &access);
   void store(llvm_value value, llvm_value pointer, const pointer_access &access);
   /// Relaxed. It gives the value before; only compare_exchange takes `expected`.
   llvm_value atomic(atomic_operation operation, llvm_value pointer, llvm_value value,
                     llvm_value expected, const char *scope);
   /// A tag and its value, if given, narrow the memory that is ordered in a way that the target
   /// defines.
   void fence(fence_order order, const char *scope, const char *tag = nullptr,
              const char *tag_value = nullptr);

   // Control flow

   /// A block takes its place in the function, last, when it is entered.
   llvm_block create_block();
   void enter(llvm_block block);
   llvm_block current_block() const;
   void branch(llvm_block target);
   void branch(llvm_value condition, llvm_block if_true, llvm_block if_false);
   llvm_value switch_on(llvm_value selector, llvm_block otherwise);
   void add_case(llvm_value choice, uint64_t value, llvm_block target);
   llvm_value phi(llvm_type type);
   /// A scalar for a vector is spread at the end of its block.
   void add_incoming(llvm_value phi, llvm_value value, llvm_block from);
   /// What `emit` builds goes before the branch that ends an earlier block.
   void append_to(llvm_block block, const std::function<void()> &emit);

   /// Float operations from now on are computed as written.
   void set_precise(bool is_precise);
   bool is_precise() const;

   llvm_type void_type, i1, i8, i16, i32, i64, f16, f32, f64;
};

} // namespace tepui
