#include "sim/intel/surface.h"

#include <algorithm>
#include <cmath>

namespace tepui::sim::xe {
namespace {

/// The bytes that an untyped message addresses: a buffer, shared memory, the thread's scratch
/// memory, or with 64-bit addresses, everything.
class untyped_memory {
public:
   untyped_memory(const request &asked, bool has_wide_addresses, bool is_atomic = false)
      : code(asked.sender.code),
        who(is_atomic                                              ? client::unchecked
            : asked.sent.target == shared_function::constant_cache ? client::constant_cache
                                                                   : client::data_port)
   {
      const bool is_scratch_block =
         asked.sent.target == shared_function::data_cache0 && asked[scratch_block::is_scratch];
      const uint32_t index =
         is_scratch_block ? uint32_t(stateless_surface) : asked[message::surface];
      const bool is_stateless = index == stateless_surface || index == coherent_stateless_surface;
      if (has_wide_addresses) {
         if (!is_stateless)
            fail("a message with 64-bit addresses names surface {}", index);
      } else if (index == shared_memory_surface) {
         name = "shared";
         shared = std::as_writable_bytes(std::span(code.shared_memory)).data();
         size = 4 * code.shared_memory.size();
      } else if (is_stateless) {
         name = "scratch";
         who = client::unchecked;
         size = uint64_t(1024) << (asked.header(3) & 15);
         const uint32_t start = asked.header(5) & ~1023U;
         if (start != (asked.sender.header[5] & ~1023U) ||
             (asked.header(3) & 15) != (asked.sender.header[3] & 15))
            fail("the header does not name the thread's scratch memory");
         base = code.heaps.general.address_of(start, *size);
      } else {
         const surface buffer(asked, who);
         if (buffer.kind < surface_kind::buffer)
            fail("an untyped message names an image");
         base = buffer.base;
         size = buffer.elements * (buffer[surface_state::pitch] + 1);
      }
   }

   /// Null past the end of a buffer, where reads give zeros and writes are dropped.
   std::byte *at(uint64_t offset, unsigned bytes, unsigned alignment, permission use) const
   {
      if (offset % alignment)
         fail("address {:#x} is not a multiple of {}", offset, alignment);
      if (size && offset + bytes > *size) {
         if (name)
            fail("offset {:#x} is past the {} bytes of {} memory", offset, *size, name);
         return nullptr;
      }
      return shared ? shared + offset : code.memory.at(base + offset, bytes, use, who);
   }

   /// Moves up to four bytes between memory and a word of the message.
   void transfer(const request &asked, bool writes, uint64_t offset, unsigned bytes,
                 unsigned alignment, unsigned data_start, unsigned index) const
   {
      std::byte *place = at(offset, bytes, alignment, writes ? may_write : may_read);
      uint32_t word = writes ? asked.word(data_start + index) : 0;
      if (place && writes)
         std::memcpy(place, &word, bytes);
      else if (place)
         std::memcpy(&word, place, bytes);
      // The bytes above those that were read are undefined.
      if (!writes)
         asked.response[index] = word | (poison & ~low_bits(8 * bytes));
   }

private:
   kernel &code;
   client who;
   /// If it has a name, an access past its end is a fault.
   const char *name = nullptr;
   std::byte *shared = nullptr;
   uint64_t base = 0;
   std::optional<uint64_t> size;
};

uint64_t lane_address(const request &asked, unsigned lane, bool is_wide)
{
   return is_wide ? asked.word(2 * lane) | uint64_t(asked.word(2 * lane + 1)) << 32
                  : asked.word(lane);
}

void move_block(const request &asked, bool writes, bool is_wide, uint64_t offset, unsigned words)
{
   if (!asked.header_words())
      fail("a block message needs a header");
   asked.expect(writes ? words : 0, writes ? 0 : words);
   const untyped_memory memory(asked, is_wide);
   for (unsigned i = 0; i < words; i++) {
      if (asked.sent.channels >> i % asked.sent.width & 1)
         memory.transfer(asked, writes, offset + 4 * i, 4, 4, 0, i);
   }
}

unsigned block_words(const request &asked)
{
   const uint32_t code = asked[data_port::block_size];
   if (code == 1 || code > 4)
      fail("block size {} is not simulated", code);
   return code == 0 ? 4 : 2 << code;
}

/// One value for each lane. Its address counts in `unit` bytes.
void move_scattered(const request &asked, bool writes, bool is_wide, unsigned bytes, unsigned unit)
{
   const unsigned lanes =
      8 << asked[is_wide ? data_port::a64_scattered_is_simd16 : data_port::scattered_is_simd16];
   const unsigned data_start = lanes << is_wide;
   if (bytes > 4 || (is_wide && (asked.sent.descriptor >> 8 & 3) != 0))
      fail("this size of scattered message is not simulated");
   asked.expect_lanes(lanes);
   asked.expect(data_start + (writes ? lanes : 0), writes ? 0 : lanes);
   const untyped_memory memory(asked, is_wide);
   const uint64_t shared_offset = asked.header_words() ? asked.header(2) : 0;
   for_each_channel(asked.sent.channels, [&](unsigned lane) {
      const uint64_t offset = (shared_offset + lane_address(asked, lane, is_wide)) * unit;
      memory.transfer(asked, writes, offset, bytes, 1, data_start, lane);
   });
}

void move_vectors(const request &asked, bool writes, bool is_wide)
{
   const uint32_t mode = asked[data_port::simd_mode];
   const uint32_t components = ~asked[data_port::disabled_channels] & 15;
   if ((mode != 1 && mode != 2) || components == 0 || (writes && components & (components + 1)))
      fail("the SIMD mode or the channel mask of the untyped message is not allowed");
   const unsigned lanes = 16 / mode, data_start = lanes << is_wide;
   const unsigned data = lanes * std::popcount(components);
   asked.expect_lanes(lanes);
   asked.expect(data_start + (writes ? data : 0), writes ? 0 : data);
   const untyped_memory memory(asked, is_wide);
   for_each_channel(asked.sent.channels, [&](unsigned lane) {
      unsigned index = lane;
      for_each_channel(components, [&](unsigned component) {
         memory.transfer(asked, writes, lane_address(asked, lane, is_wide) + 4 * component, 4, 4,
                         data_start, index);
         index += lanes;
      });
   });
}

template <class Word>
Word integer_atomic_result(integer_atomic kind, Word old, Word a, Word b)
{
   using signed_word = std::make_signed_t<Word>;
   switch (kind) {
   case integer_atomic::bit_and: return old & a;
   case integer_atomic::bit_or: return old | a;
   case integer_atomic::bit_xor: return old ^ a;
   case integer_atomic::exchange: return a;
   case integer_atomic::increment: return old + 1;
   case integer_atomic::decrement: return old - 1;
   case integer_atomic::add: return old + a;
   case integer_atomic::subtract: return old - a;
   case integer_atomic::reverse_subtract: return a - old;
   case integer_atomic::signed_max: return std::max(signed_word(old), signed_word(a));
   case integer_atomic::signed_min: return std::min(signed_word(old), signed_word(a));
   case integer_atomic::unsigned_max: return std::max(old, a);
   case integer_atomic::unsigned_min: return std::min(old, a);
   case integer_atomic::compare_exchange: return old == a ? b : old;
   default: fail("atomic operation {} is not simulated", unsigned(kind));
   }
}

/// What an atomic message does to each lane's place. Its operands follow the addresses.
struct atomic_operation {
   atomic_operation(const request &asked, unsigned lanes, bool of_floats, unsigned words = 1)
      : asked(asked), code(asked[data_port::atomic]), lanes(lanes), words(words),
        of_floats(of_floats)
   {
      const auto kind = integer_atomic(code);
      if (of_floats ? float_atomic(code) == float_atomic::compare_exchange
                    : kind == integer_atomic::compare_exchange)
         operands = 2;
      else if (!of_floats &&
               (kind == integer_atomic::increment || kind == integer_atomic::decrement))
         operands = 0;
   }

   void expect_addresses(unsigned address_words) const
   {
      asked.expect_lanes(lanes);
      asked.expect(address_words + operand_words(),
                   asked[data_port::atomic_returns] * lanes * words);
   }

   unsigned operand_words() const { return operands * lanes * words; }

   uint64_t operand(unsigned index, unsigned lane) const
   {
      if (index >= operands)
         return 0;
      const unsigned at = asked.body_words() - operand_words() + (index * lanes + lane) * words;
      return asked.word(at) | (words == 2 ? uint64_t(asked.word(at + 1)) << 32 : 0);
   }

   uint64_t result(uint64_t old, uint64_t a, uint64_t b) const
   {
      if (!of_floats && words == 2)
         return integer_atomic_result(integer_atomic(code), old, a, b);
      if (!of_floats)
         return integer_atomic_result<uint32_t>(integer_atomic(code), old, a, b);
      const auto x = std::bit_cast<float>(uint32_t(old)), y = std::bit_cast<float>(uint32_t(a));
      switch (float_atomic(code)) {
      case float_atomic::max: return std::bit_cast<uint32_t>(std::fmax(x, y));
      case float_atomic::min: return std::bit_cast<uint32_t>(std::fmin(x, y));
      case float_atomic::compare_exchange: return x == y ? b : old;
      default: fail("float atomic operation {} does not exist", code);
      }
   }

   void apply(unsigned lane, std::byte *place) const
   {
      const size_t bytes = size_t(4) * words;
      uint64_t old = 0;
      if (place) {
         std::memcpy(&old, place, bytes);
         const uint64_t changed = result(old, operand(0, lane), operand(1, lane));
         std::memcpy(place, &changed, bytes);
      }
      if (!asked.response.empty())
         std::memcpy(&asked.response[size_t(lane) * words], &old, bytes);
   }

   const request &asked;
   uint32_t code;
   unsigned lanes;
   /// Of one value.
   unsigned words;
   bool of_floats;
   unsigned operands = 1;
};

void change_untyped(const request &asked, bool is_wide, bool of_floats)
{
   const unsigned lanes = is_wide || asked[data_port::atomic_is_simd8] ? 8 : 16;
   const unsigned words = is_wide && asked[data_port::a64_atomic_is_wide] ? 2 : 1;
   const atomic_operation atomic(asked, lanes, of_floats, words);
   atomic.expect_addresses(lanes << is_wide);
   const untyped_memory memory(asked, is_wide, true);
   for_each_channel(asked.sent.channels, [&](unsigned lane) {
      atomic.apply(lane,
                   memory.at(lane_address(asked, lane, is_wide), 4 * words, 4 * words, may_write));
   });
}

constexpr unsigned typed_lanes = 8;

/// The message has as many of U, V, R and the level as its length leaves room for.
unsigned typed_address_words(const request &asked, unsigned data_words)
{
   return std::clamp<int>(int(asked.body_words() - data_words), typed_lanes, 4 * typed_lanes);
}

texel_place typed_address(const request &asked, const surface &image, unsigned words, unsigned lane)
{
   const auto coordinate = [&](unsigned index) {
      return index * typed_lanes < words ? asked.word(index * typed_lanes + lane) : 0;
   };
   texel_place place = image.place_of({coordinate(0), coordinate(1), coordinate(2)});
   place.level = coordinate(3);
   return place;
}

void move_texels(const request &asked, bool writes)
{
   const uint32_t components = ~asked[data_port::disabled_channels] & 15;
   const unsigned data = typed_lanes * std::popcount(components);
   const unsigned data_start = typed_address_words(asked, writes ? data : 0);
   asked.expect_lanes(typed_lanes);
   asked.expect(data_start + (writes ? data : 0), writes ? 0 : data);
   const surface image(asked, client::data_port);
   if (image.format().is_compressed() || image.format().is_srgb())
      fail("the data port cannot convert {}", image.format().name);
   for_each_channel(asked.sent.channels, [&](unsigned lane) {
      const texel_place place = typed_address(asked, image, data_start, lane);
      texel_value texel = writes ? texel_value{} : image.read(place);
      unsigned index = lane;
      for_each_channel(components, [&](unsigned component) {
         if (writes)
            texel.uint32[component] = asked.word(data_start + index);
         else
            asked.response[index] = texel.uint32[component];
         index += typed_lanes;
      });
      if (std::byte *bytes = writes ? image.locate(place, may_write) : nullptr)
         pack_texel(image.format(), texel, bytes);
   });
}

void change_texels(const request &asked)
{
   const atomic_operation atomic(asked, typed_lanes, false);
   const unsigned address_words = typed_address_words(asked, atomic.operand_words());
   atomic.expect_addresses(address_words);
   const surface image(asked, client::unchecked);
   if (image.kind != surface_kind::null && image.format().bytes != 4)
      fail("{} has no atomic operations", image.format().name);
   for_each_channel(asked.sent.channels, [&](unsigned lane) {
      atomic.apply(lane, image.locate(typed_address(asked, image, address_words, lane), may_write));
   });
}

} // namespace

void serve_data_cache0(const request &asked)
{
   if (asked[scratch_block::is_scratch])
      return move_block(asked, asked[scratch_block::writes], false,
                        uint64_t(asked[scratch_block::offset]) * register_bytes,
                        register_words << asked[scratch_block::size]);
   using enum data_cache0_message;
   const auto type = data_cache0_message(asked[data_port::type]);
   const bool writes = type >= block_write;
   switch (type) {
   case block_read:
   case block_write:
      return move_block(asked, writes, false, uint64_t(asked.header(2)) * 16, block_words(asked));
   case unaligned_block_read:
      return move_block(asked, false, false, asked.header(2), block_words(asked));
   case dword_read:
   case dword_write: return move_scattered(asked, writes, false, 4, 4);
   case byte_read:
   case byte_write:
      return move_scattered(asked, writes, false, 1 << asked[data_port::scattered_size], 1);
   // Memory is always in order here.
   case fence: return asked.expect(0, asked[data_port::fence_commits]);
   default: fail("message {} of data cache 0 is not simulated", unsigned(type));
   }
}

void serve_data_cache1(const request &asked)
{
   using enum data_cache1_message;
   const auto type = data_cache1_message(asked[data_port::type]);
   switch (type) {
   case untyped_read:
   case untyped_write: return move_vectors(asked, type == untyped_write, false);
   case a64_untyped_read:
   case a64_untyped_write: return move_vectors(asked, type == a64_untyped_write, true);
   case a64_scattered_read:
   case a64_scattered_write:
      return move_scattered(asked, type == a64_scattered_write, true,
                            1 << asked[data_port::scattered_size], 1);
   case a64_block_read:
   case a64_block_write: {
      const uint64_t address = asked.header(0) | uint64_t(asked.header(1)) << 32;
      if (address % 16 && !asked[data_port::a64_block_is_unaligned])
         fail("the block at {:#x} is not aligned", address);
      return move_block(asked, type == a64_block_write, true, address, block_words(asked));
   }
   case untyped_atomic:
   case untyped_float_atomic: return change_untyped(asked, false, type == untyped_float_atomic);
   case a64_atomic:
   case a64_float_atomic: return change_untyped(asked, true, type == a64_float_atomic);
   case typed_read:
   case typed_write: return move_texels(asked, type == typed_write);
   case typed_atomic: return change_texels(asked);
   default: fail("message {} of data cache 1 is not simulated", unsigned(type));
   }
}

} // namespace tepui::sim::xe
