#include "sim/intel/thread.h"

namespace tepui::sim::xe {
namespace {

void check_operand(const instruction &in, const operand &place)
{
   const unsigned bytes = bytes_of(place.type);
   if (bytes == 8)
      fail("Xe-LP has no 64-bit types");
   if (!place.is_general() || place.is_indirect)
      return;
   if (place.offset % bytes)
      fail("an operand is not aligned to its type");
   if (place.offset + (place.elements.element(in.width - 1) + 1) * bytes > 2 * register_bytes)
      fail("an operand spans more than two registers");
}

void check_source_region(const instruction &in, const operand &source)
{
   const auto [vertical, width, horizontal] = source.elements;
   if (!source.is_general() || source.is_indirect || in.format() != instruction_format::basic)
      return;
   if (width > in.width || (width == 1 && horizontal != 0) ||
       (width == in.width && horizontal != 0 && vertical != width * horizontal))
      fail("the region <{};{},{}> is not allowed here", vertical, width, horizontal);
   const unsigned bytes = bytes_of(source.type);
   for (unsigned row = 0; row < in.width; row += width) {
      const unsigned first = source.offset + source.elements.element(row) * bytes;
      if (first / register_bytes != (first + (width - 1) * horizontal * bytes) / register_bytes)
         fail("a row of a region crosses from one register to the next");
   }
}

void check_types(const instruction &in)
{
   const unsigned count = in.source_count();
   unsigned widest = 0;
   for (unsigned i = 0; i < count; i++) {
      widest = std::max(widest, bytes_of(in.sources[i].type));
      if (is_float(in.sources[i].type) != is_float(in.sources[0].type))
         fail("the sources mix integers and floats");
   }
   const bool of_floats = is_float(in.sources[0].type);
   if (count == 2 && in.sources[0].is_immediate())
      fail("only the last of two sources can be an immediate");
   const bool multiplies = in.op == operation::mul || in.op == operation::mad;
   if (multiplies && !of_floats && bytes_of(in.sources[count - 1].type) == 4 &&
       bytes_of(in.sources[count - 2].type) == 4)
      fail("Xe-LP cannot multiply two 32-bit integers");

   // Halves may be packed, as mixed precision allows.
   const operand &destination = in.destination;
   const unsigned step = destination.elements.vertical * bytes_of(destination.type);
   if (destination.is_general() && destination.type != data_type::hf && in.width > 1 &&
       bytes_of(destination.type) < widest && step != widest)
      fail("a narrower destination must have the stride of the widest source");
}

} // namespace

void check_restrictions(const instruction &in)
{
   if (in.op == operation::illegal)
      fail("the instruction is illegal");
   if (in.width + in.first_channel > 32)
      fail("the instruction has channels past 31");
   if (in.format() != instruction_format::basic && in.format() != instruction_format::ternary)
      return;
   if (in.destination.elements.vertical == 0)
      fail("the destination has a stride of 0");
   check_operand(in, in.destination);
   for (unsigned i = 0; i < in.source_count(); i++) {
      check_operand(in, in.sources[i]);
      check_source_region(in, in.sources[i]);
   }
   check_types(in);
}

} // namespace tepui::sim::xe
