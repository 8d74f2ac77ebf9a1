// The back end has a validator of its own. This does not use it, so that a rule which one of them
// has wrong still shows, and ANV's kernels vouch that none here is too strict.

#include "sim/intel/thread.h"

#include <algorithm>

namespace tepui::sim::xe {
namespace {

void require(bool holds, const char *complaint)
{
   if (!holds)
      fail("{}", complaint);
}

bool is_modified(const operand &source)
{
   return source.is_negated || source.is_absolute;
}

void check_operand(const instruction &in, const operand &place)
{
   const unsigned bytes = bytes_of(place.type);
   require(bytes != 8, "Xe-LP has no 64-bit types");
   if (!place.is_general() || place.is_indirect)
      return;
   const unsigned end = place.offset + (place.elements.element(in.width - 1) + 1) * bytes;
   require(place.offset % bytes == 0, "an operand is not aligned to its type");
   require(end <= 2 * register_bytes, "an operand spans more than two registers");
   require(place.number * register_bytes + end <= general_registers * register_bytes,
           "an operand reaches past r127");
}

void check_source_region(const instruction &in, const operand &source)
{
   const auto [vertical, width, horizontal] = source.elements;
   if (!source.is_general() || source.is_indirect || in.format() != instruction_format::basic)
      return;
   if (width > in.width || (width == 1 && horizontal != 0) || (in.width == 1 && vertical != 0) ||
       (width == in.width && horizontal != 0 && vertical != width * horizontal) ||
       (width > 1 && vertical == 0 && horizontal == 0))
      fail("the region <{};{},{}> is not allowed here", vertical, width, horizontal);
   const unsigned bytes = bytes_of(source.type);
   for (unsigned row = 0; row < in.width; row += width) {
      const unsigned first = source.offset + source.elements.element(row) * bytes;
      require(first / register_bytes == (first + (width - 1) * horizontal * bytes) / register_bytes,
              "a row of a region crosses from one register to the next");
   }
}

void check_sources(const instruction &in, std::span<const operand> sources)
{
   for (const operand &source : sources) {
      const bool is_first = &source == sources.data();
      check_operand(in, source);
      check_source_region(in, source);
      require(!source.is_null(), "a source is the null register");
      require(is_first || bytes_of(source.type) > 1, "only the first source can be of bytes");
      require(is_float(source.type) == is_float(sources[0].type),
              "the sources mix integers and floats");
   }
   require(sources.size() != 2 || !sources[0].is_immediate(),
           "only the last of two sources can be an immediate");
}

void check_halves(const instruction &in, std::span<const operand> sources, unsigned step)
{
   const auto uses = [&](data_type type) {
      return in.destination.type == type ||
             std::ranges::any_of(sources, [&](const operand &source) {
                return source.type == type && !source.is_immediate();
             });
   };
   if (!uses(data_type::hf) || in.destination.is_null())
      return;
   require(is_float(in.destination.type) == is_float(sources[0].type) ||
              (step == 4 && in.destination.offset % 4 == 0),
           "a conversion between integers and halves must write every four bytes");
   if (!uses(data_type::f))
      return;
   require(in.width <= 8 || (in.destination.type == data_type::hf && step > 2),
           "halves and floats mix only in SIMD8, unless the result is of spaced halves");
   require(std::ranges::none_of(sources, &operand::is_indirect),
           "halves and floats do not mix with an indirect source");
}

void check_destination(const instruction &in, std::span<const operand> sources)
{
   const operand &destination = in.destination;
   const unsigned bytes = bytes_of(destination.type), step = destination.elements.vertical * bytes;
   require(step != 0, "the destination has a stride of 0");
   check_operand(in, destination);
   check_halves(in, sources, step);
   // Bytes are computed as 16 bits, unless they are only moved.
   const bool is_plain_move = in.op == operation::mov && !is_modified(sources[0]) && !in.saturates;
   unsigned widest = is_plain_move ? 1 : 2;
   for (const operand &source : sources)
      widest = std::max(widest, bytes_of(source.type));
   // Halves may be packed, as mixed precision allows.
   if (destination.is_general() && destination.type != data_type::hf && bytes < widest) {
      require(step == widest || in.width == 1,
              "a narrower destination must have the stride of the widest source");
      require(destination.offset % widest <= (bytes == 1),
              "a narrower destination must be aligned to the widest source");
   }
   if (sources.back().type >= data_type::uv)
      require(
         destination.offset % 16 == 0 && step == bytes_of(sources.back().type),
         "a packed immediate must go to a multiple of 16 bytes, with the stride of its elements");
}

void check_operation(const instruction &in, std::span<const operand> sources)
{
   const bool of_floats = is_float(sources[0].type);
   if ((in.op == operation::mul || in.op == operation::mad) && !of_floats) {
      const operand &left = sources[sources.size() - 2], &right = sources.back();
      const bool is_wide = bytes_of(left.type) == 4;
      require(bytes_of(right.type) < 4, "the second factor of integers must have 16 bits");
      require(!is_wide || !is_modified(right), "the narrow factor of a product takes no modifier");
      require(!is_wide || (!in.saturates && in.test == condition::none),
              "a product of a 32-bit integer takes no saturation and no condition");
      require(!left.is(accumulator_register), "an integer factor cannot be the accumulator");
   }
   if (in.op == operation::math && !of_floats)
      require(in.width <= 8 && std::ranges::none_of(sources, is_modified),
              "a division must be SIMD8, with no modifiers");
   if (in.op == operation::math)
      require(in.width <= (in.destination.type == data_type::hf ? 8 : 16),
              "the math unit is not that wide");
   if (in.op == operation::sel)
      require(of_floats == is_float(in.destination.type), "a selection does not convert");
   require(in.op != operation::mach || in.width <= 8, "the accumulator holds only eight products");
}

} // namespace

void check_restrictions(const instruction &in)
{
   require(in.op != operation::illegal, "the instruction is illegal");
   require(in.width + in.first_channel <= 32 && in.first_channel % in.width == 0,
           "the instruction cannot start at that channel");
   require(in.is_unordered() == (in.wait.use == token_use::set) || in.ends_thread,
           "an instruction must set a token exactly if it completes out of order");
   // Erratum 14013745556.
   require(!in.ends_thread || in.wait.distance == 1, "the end of a thread must wait at distance 1");
   if (in.format() != instruction_format::basic && in.format() != instruction_format::ternary)
      return;
   const std::span<const operand> sources(in.sources.data(), in.source_count());
   check_sources(in, sources);
   check_destination(in, sources);
   check_operation(in, sources);
}

} // namespace tepui::sim::xe
