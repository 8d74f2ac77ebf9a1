#pragma once

#include "compiler/llvm/builder.h"

#include <functional>
#include <vector>

/// A small language for host SIMD code.
///
///    lanes x = code.load(float32, row, code.lane_index() * 4, is_on);
///    code.when(any(is_on & (x < 0)), [&] { total.set(total.get() + min(x * 0.5, limit)); });
namespace tepui::host {

class lane_builder;

inline constexpr base_type boolean = base_type::boolean, int8 = base_type::int8,
                           uint8 = base_type::uint8, int16 = base_type::int16,
                           uint16 = base_type::uint16, int32 = base_type::int32,
                           uint32 = base_type::uint32, int64 = base_type::int64,
                           uint64 = base_type::uint64, float16 = base_type::float16,
                           float32 = base_type::float32, float64 = base_type::float64;

/// A number or boolean for each lane. It is *uniform*, and one scalar, until it meets a value that
/// is not. An address is a uint64, and a mask is a boolean.
///
/// The operands of an operation have one type, but for signs: the left one's counts. A C++ number
/// takes the type of the other operand, or else keeps its own.
class lanes {
public:
   /// No value. As a mask, all lanes.
   lanes() = default;
   lanes(lane_builder &code, llvm_value value, base_type type)
      : code(&code), value(value), type(type)
   {
   }
   template <typename Number>
      requires std::is_arithmetic_v<Number>
   lanes(Number number)
      : type(
           std::is_same_v<Number, bool>    ? boolean
           : std::is_same_v<Number, float> ? float32
           : std::is_floating_point_v<Number>
              ? float64
              : integer_base(std::max<unsigned>(8 * sizeof number, 32), std::is_signed_v<Number>)),
        literal(static_cast<long double>(number))
   {
   }

   bool exists() const { return type != base_type::none; }
   bool is_uniform() const { return !value || !llvm_builder::is_vector(value); }
   /// Its bits, if it is a uniform constant.
   std::optional<uint64_t> known() const;

   /// By value. Floats are truncated, and give some value if they are out of range.
   lanes to(base_type other) const;
   /// The same bits, as a type of the same size.
   lanes as(base_type other) const;
   /// As a vector, even if it is uniform.
   lanes spread() const;
   /// One lane's value, as a uniform one.
   lanes at(const lanes &lane) const;
   /// With one lane's value replaced.
   lanes with(const lanes &lane, const lanes &uniform) const;

   /// Both are null for a C++ number.
   lane_builder *code = nullptr;
   llvm_value value = nullptr;
   base_type type = base_type::none;

private:
   friend class lane_builder;
   uint64_t literal_bits() const { return literal < 0 ? int64_t(literal) : uint64_t(literal); }

   long double literal = 0;
};

using lanes_list = std::vector<lanes>;

lanes operator+(const lanes &left, const lanes &right);
lanes operator-(const lanes &left, const lanes &right);
lanes operator*(const lanes &left, const lanes &right);
/// Neither traps, whatever the divisor.
lanes operator/(const lanes &left, const lanes &right);
lanes operator%(const lanes &left, const lanes &right);
lanes operator&(const lanes &left, const lanes &right);
lanes operator|(const lanes &left, const lanes &right);
lanes operator^(const lanes &left, const lanes &right);
/// The amount is any integer, and is taken modulo the width.
lanes operator<<(const lanes &value, const lanes &amount);
lanes operator>>(const lanes &value, const lanes &amount);
lanes operator-(const lanes &value);
lanes operator~(const lanes &value);
lanes operator!(const lanes &mask);
/// With a NaN, only != is true.
lanes operator==(const lanes &left, const lanes &right);
lanes operator!=(const lanes &left, const lanes &right);
lanes operator<(const lanes &left, const lanes &right);
lanes operator<=(const lanes &left, const lanes &right);
lanes operator>(const lanes &left, const lanes &right);
lanes operator>=(const lanes &left, const lanes &right);

lanes select(const lanes &mask, const lanes &if_true, const lanes &if_false);
/// If either is a NaN these give `right`, so clamp() turns a NaN into `low`.
lanes min(const lanes &left, const lanes &right);
lanes max(const lanes &left, const lanes &right);
lanes clamp(const lanes &value, const lanes &low, const lanes &high);
lanes abs(const lanes &value);
lanes floor(const lanes &value);
lanes ceil(const lanes &value);
lanes round_even(const lanes &value);
lanes sqrt(const lanes &value);
/// Fused if the processor can.
lanes multiply_add(const lanes &left, const lanes &right, const lanes &addend);
/// Multiplies the signed halves of words, and adds the two products of each.
lanes sum_of_paired_products(const lanes &left, const lanes &right);
lanes bit_count(const lanes &value);
/// The width for 0.
lanes trailing_zeros(const lanes &value);
lanes leading_zeros(const lanes &value);

// Of float32, to within a few units in the last place.
lanes exp2(const lanes &value);
lanes log2(const lanes &value);
lanes inverse_sqrt(const lanes &value);
lanes sin(const lanes &value);
lanes cos(const lanes &value);

// Across lanes

/// Uniform booleans.
lanes any(const lanes &mask);
lanes all(const lanes &mask);
/// A uniform uint32 with a bit for each lane. lane_builder::mask_of is the inverse.
lanes bits_of(const lanes &mask);
/// Lane i gets lane `source(i)`.
lanes shuffle(const lanes &value, const std::function<unsigned(unsigned)> &source);
/// The same from two values: the lanes of `second` are numbered after those of `first`.
lanes shuffle(const lanes &first, const lanes &second,
              const std::function<unsigned(unsigned)> &source);
/// Each lane gets the lane that it names, modulo their count.
lanes permute(const lanes &value, const lanes &source);
/// Combines all lanes in pairs, into a uniform value.
lanes reduce(const lanes &value, const std::function<lanes(lanes, lanes)> &combine);

/// What a parameter, result or variable holds.
struct lane_type {
   base_type base;
   bool is_uniform;
};

constexpr lane_type uniform(base_type base)
{
   return {base, true};
}

constexpr lane_type varying(base_type base)
{
   return {base, false};
}

/// A value that branches and loops may change. It ends up in registers. Assigning writes all lanes.
class lane_variable {
public:
   lane_variable() = default;
   lane_variable(lane_builder &code, lane_type type);
   lane_variable(lane_builder &code, lane_type type, const lanes &first);

   lanes get() const;
   void set(const lanes &value) const;

private:
   lane_builder *code = nullptr;
   lane_type type{};
   llvm_value place = nullptr;
};

/// Builds one function. Floats are computed as written, unless `build.set_precise(false)`.
class lane_builder {
public:
   using body = std::function<void()>;

   lane_builder(llvm_builder &build, unsigned width, const char *name);

   /// Starts the function, in the C convention, and gives its parameters. C++ can call it if all
   /// are uniform, and it has at most one result. A pointer is a uniform uint64.
   lanes_list begin_function(const std::vector<lane_type> &parameters,
                             const std::vector<lane_type> &results = {});
   /// What it returns, at its end. Without results, there is no need to call this.
   void set_results(const lanes_list &results);
   /// For whoever made this builder.
   void end_function();

   // Values

   /// Gives a C++ number the type. Any other value must have its size already.
   lanes constant(base_type type, const lanes &number);
   /// Lane i has `of(i)`.
   lanes per_lane(base_type type, const std::function<lanes(unsigned)> &of);
   /// A uint32 that counts from 0.
   lanes lane_index();
   lanes mask_of(const lanes &bits);
   lanes wrap(llvm_value value, base_type type) { return {*this, value, type}; }
   /// Integers come as unsigned.
   lanes wrap(llvm_value value);
   llvm_type type_of(lane_type type);
   /// The address of read-only bytes that go with the code.
   lanes table(std::string_view bytes);
   /// The address of 64 bytes of zeros.
   lanes zeros();
   /// The address of some bytes on the stack, at a multiple of 64.
   lanes stack(uint32_t bytes);

   // Memory, of any alignment. An offset is in bytes, and is taken as signed if it has 32 bits.
   // Lanes outside the mask touch no memory, and read as zero. Booleans cannot be stored.

   /// One scalar if address and offset are uniform, and otherwise a gather.
   lanes load(base_type type, const lanes &address, const lanes &offset = 0,
              const lanes &mask = {});
   /// Where lanes name one place, the highest wins.
   void store(const lanes &value, const lanes &address, const lanes &offset = 0,
              const lanes &mask = {});
   /// One scalar, from memory that nothing writes while the function runs.
   lanes load_constant(base_type type, const lanes &address, const lanes &offset = 0);
   /// Lane i has element i of an array at a uniform place.
   lanes load_vector(base_type type, const lanes &address, const lanes &offset = 0,
                     const lanes &mask = {});
   void store_vector(const lanes &value, const lanes &address, const lanes &offset = 0,
                     const lanes &mask = {});
   /// The same for `count` lanes from `first`, which is a power of two and a multiple of it. They
   /// are elements 0 and on. A load keeps the other lanes of `into`.
   lanes load_part(const lanes &into, unsigned first, unsigned count, const lanes &address,
                   const lanes &offset = 0, const lanes &mask = {});
   void store_part(const lanes &value, unsigned first, unsigned count, const lanes &address,
                   const lanes &offset = 0, const lanes &mask = {});
   /// For each lane in turn. It gives the values before; only compare_exchange takes `expected`.
   lanes atomic(atomic_operation operation, const lanes &address, const lanes &value,
                const lanes &expected, const lanes &mask);

   // Control flow, on uniform conditions. What a body computes is not valid after it: use a
   // lane_variable, or choose().

   void when(const lanes &condition, const body &then, const body &otherwise = {});
   /// Branches, and gives what the branch that was taken gave.
   lanes_list choose(const lanes &condition, const std::function<lanes_list()> &then,
                     const std::function<lanes_list()> &otherwise);
   void while_loop(const std::function<lanes()> &condition, const body &trip);
   /// Runs once, and again for as long as it gives true. Its last values are valid afterwards.
   void repeat(const std::function<lanes()> &trip);
   /// Counts up from `first`, for as long as it is below `end`.
   void for_range(const lanes &first, const lanes &end, const lanes &step,
                  const std::function<void(lanes)> &trip);
   /// With the index of each lane of the mask.
   void for_each_lane(const lanes &mask, const std::function<void(lanes)> &trip);
   /// With each value that lanes of the mask have, as a uniform one, and the lanes that have it.
   void for_each_value(const lanes &value, const lanes &mask,
                       const std::function<void(lanes value, lanes mask)> &trip);

   /// Calls a routine or a C++ function. Each argument must be as uniform or spread() as the callee
   /// takes it.
   lanes_list call(const lanes &address, const lanes_list &arguments,
                   const std::vector<lane_type> &results = {});
   /// The name is one of the runtime_functions that the code is loaded with, or the C library's.
   lanes_list call(const char *function, const lanes_list &arguments,
                   const std::vector<lane_type> &results = {});

   llvm_builder &build;
   /// 4, 8 or 16.
   const unsigned width;

private:
   friend class lane_variable;

   std::vector<llvm_type> types_of(const std::vector<lane_type> &types);
   llvm_value shaped(lane_type type, const lanes &value);
   llvm_value pointer_to(const lanes &address, const lanes &offset);
   llvm_value mask_value(const lanes &mask);
   lanes_list call(llvm_value callee, const lanes_list &arguments,
                   const std::vector<lane_type> &results);

   const char *name;
   lanes zero_table;
   std::vector<lane_type> result_types;
   std::vector<llvm_value> result_values;
};

} // namespace tepui::host
