#include "compiler/formats/texels.h"
#include "sim/intel/thread.h"

#include <cmath>

namespace tepui::sim::xe {
namespace {

element immediate_element(const operand &source, unsigned channel)
{
   const uint32_t nibble = source.bits >> channel % 8 * 4 & 15;
   switch (source.type) {
   case data_type::uv: return element_of(nibble, data_type::uw);
   case data_type::v: return element_of((nibble ^ 8) - 8, data_type::w);
   case data_type::vf: {
      // A sign, three bits of exponent with a bias of 3, and four of mantissa.
      const uint32_t byte = source.bits >> channel % 4 * 8 & 255;
      const uint32_t magnitude = byte & 127 ? ((byte & 127) + ((127 - 3) << 4)) << 19 : 0;
      return element_of((byte & 128) << 24 | magnitude, data_type::f);
   }
   default: return element_of(source.bits, source.type);
   }
}

/// As region::element, without its division: this is the interpreter's innermost step.
unsigned element_index(region elements, unsigned channel)
{
   return (channel >> std::countr_zero(elements.width)) * elements.vertical +
          (channel & (elements.width - 1)) * elements.horizontal;
}

} // namespace

element element_of(uint32_t bits, data_type type)
{
   const unsigned count = 8 * bytes_of(type);
   element value{.bits = bits & low_bits(count)};
   if (type == data_type::hf)
      value.real = small_float_value(value.bits, 10);
   else if (is_float(type))
      value.real = std::bit_cast<float>(bits);
   else if (is_signed(type))
      value.integer = int32_t(bits << (32 - count)) >> (32 - count);
   else
      value.integer = value.bits;
   return value;
}

std::byte *thread::locate(const instruction &in, const operand &place, unsigned channel,
                          bool writes)
{
   const unsigned bytes = bytes_of(place.type);
   region elements = place.elements;
   unsigned byte = place.is_general() ? place.first_byte() : place.offset;
   if (place.is_indirect) {
      unsigned index = place.offset;
      if (elements.vertical == address_per_row) {
         index += channel / elements.width;
         elements.vertical = 0;
      }
      if (index >= addresses.size())
         fail("a0 has no word {}", index);
      dependencies.read(scoreboard::address_start + 2 * index, 2);
      byte = uint16_t(addresses[index] + place.bits);
   }
   byte += element_index(elements, channel) * bytes;
   if (!place.is_general())
      return locate_special(in, place, byte, writes);
   if (byte & (bytes - 1) || byte >= sizeof(registers))
      fail("an operand is at byte {} of the registers", byte);
   if (writes)
      dependencies.write(byte, bytes);
   else
      dependencies.read(byte, bytes);
   return reinterpret_cast<std::byte *>(registers.data()) + byte;
}

std::byte *thread::locate_special(const instruction &in, const operand &place, unsigned byte,
                                  bool writes)
{
   std::span<std::byte> storage;
   unsigned tracked = 0;
   if (place.is(flag_register)) {
      storage = std::as_writable_bytes(std::span(flags));
      byte += place.number % 16 * 4;
   } else if (place.number == address_register) {
      storage = std::as_writable_bytes(std::span(addresses));
      tracked = scoreboard::address_start;
   } else if (place.number == control_register) {
      storage = std::as_writable_bytes(std::span(control));
      tracked = scoreboard::control_start;
   } else if (!writes) {
      storage = std::as_writable_bytes(std::span(special));
      switch (place.number) {
      // Channels that were never dispatched read as enabled.
      case channel_enable_register: special = {(active | ~dispatched) >> in.first_channel}; break;
      case state_register: special = {0, 0, lit, dispatched}; break;
      case timestamp_register: special = {uint32_t(executed), uint32_t(executed >> 32)}; break;
      default: storage = {};
      }
   }
   if (byte + bytes_of(place.type) > storage.size())
      fail("byte {} of architecture register {:#x} cannot be {}", byte, place.number,
           writes ? "written" : "read");
   if (tracked && writes)
      dependencies.write(tracked + byte, bytes_of(place.type));
   else if (tracked)
      dependencies.read(tracked + byte, bytes_of(place.type));
   return &storage[byte];
}

element &thread::accumulator_of(const operand &place, unsigned channel)
{
   const unsigned index =
      (place.number % 16 * register_bytes + place.offset) / bytes_of(place.type) +
      place.elements.element(channel);
   if (index >= accumulators.size())
      fail("the accumulators have no element {}", index);
   return accumulators[index];
}

element thread::load(const instruction &in, const operand &source, unsigned channel)
{
   if (source.is_immediate())
      return immediate_element(source, channel);
   uint32_t bits = 0;
   if (source.is(accumulator_register))
      bits = accumulator_of(source, channel).bits;
   else
      std::memcpy(&bits, locate(in, source, channel, false), bytes_of(source.type));
   return element_of(bits, source.type);
}

void thread::store(const instruction &in, unsigned channel, const element &value)
{
   const operand &destination = in.destination;
   if (destination.is(accumulator_register))
      accumulator_of(destination, channel) = value;
   else if (!destination.is_null())
      std::memcpy(locate(in, destination, channel, true), &value.bits, bytes_of(destination.type));
}

} // namespace tepui::sim::xe
