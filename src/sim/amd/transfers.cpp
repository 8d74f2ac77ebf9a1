#include "sim/amd/transfers.h"

#include "sim/amd/float_rules.h"

namespace tepui::sim::navi {
namespace {

struct transfer_row {
   std::string_view name;
   /// As shared memory has it.
   std::string_view other_name;
   uint32_t bytes;
   bool extends_sign = false;
};

constexpr transfer_row transfer_rows[] = {
   {"byte", "b8", 1},       {"ubyte", "u8", 1},    {"sbyte", "i8", 1, true},
   {"short", "b16", 2},     {"ushort", "u16", 2},  {"sshort", "i16", 2, true},
   {"dword", "b32", 4},     {"dwordx2", "b64", 8}, {"dwordx3", "b96", 12},
   {"dwordx4", "b128", 16},
};

double atomic_float(uint64_t value, unsigned bits)
{
   return bits == 32 ? std::bit_cast<float>(uint32_t(value)) : std::bit_cast<double>(value);
}

uint64_t atomic_bits(double value, unsigned bits)
{
   return bits == 32 ? std::bit_cast<uint32_t>(float(value)) : std::bit_cast<uint64_t>(value);
}

struct atomic_row {
   std::string_view name;
   decltype(atomic_transfer::combine) combine;
};

#define AS(expression)                                                                             \
   []([[maybe_unused]] uint64_t a, uint64_t b, [[maybe_unused]] uint64_t c,                        \
      [[maybe_unused]] unsigned bits) -> uint64_t { return expression; }

constexpr atomic_row atomic_rows[] = {
   {"swap", AS(b)},
   {"cmpswap", AS(a == c ? b : a)},
   {"add", AS(a + b)},
   {"sub", AS(a - b)},
   {"rsub", AS(b - a)},
   {"umin", AS(std::min(a, b))},
   {"umax", AS(std::max(a, b))},
   {"smin", AS(std::min(sign_extend(a, bits), sign_extend(b, bits)))},
   {"smax", AS(std::max(sign_extend(a, bits), sign_extend(b, bits)))},
   {"and", AS(a &b)},
   {"or", AS(a | b)},
   {"xor", AS(a ^ b)},
   {"inc", AS(a >= b ? 0 : a + 1)},
   {"dec", AS(a == 0 || a > b ? b : a - 1)},
   {"fadd", AS(atomic_bits(atomic_float(a, bits) + atomic_float(b, bits), bits))},
   {"fmin", AS(atomic_bits(smaller(atomic_float(a, bits), atomic_float(b, bits)), bits))},
   {"fmax", AS(atomic_bits(larger(atomic_float(a, bits), atomic_float(b, bits)), bits))},
   {"fcmpswap", AS(atomic_float(a, bits) == atomic_float(c, bits) ? b : a)},
};

#undef AS

channel_select selection_at(uint32_t selections, unsigned channel)
{
   return channel_select(selections >> 3 * channel & 7);
}

} // namespace

std::optional<plain_transfer> find_transfer(std::string_view name)
{
   const bool is_high = take_suffix(name, "_hi");
   const bool is_d16 = take_suffix(name, "_d16");
   for (const transfer_row &row : transfer_rows) {
      if (row.name == name || row.other_name == name)
         return plain_transfer{row.bytes, row.extends_sign, is_d16, is_high};
   }
   return std::nullopt;
}

void plain_transfer::load(wave &running, busy_with kind, uint32_t first,
                          const lane_locator &locate) const
{
   std::array<lane_words, 4> values{};
   const uint32_t words = (bytes + 3) / 4, each = std::min(bytes, 4U);
   for_each_lane(running.exec(), [&](uint32_t lane) {
      for (uint32_t word = 0; word < words; word++) {
         uint32_t value = 0;
         if (const std::byte *source = locate(lane, 4 * word, each))
            std::memcpy(&value, source, each);
         values[word][lane] = (extends_sign ? sign_extend(value, 8 * each) : value) << 16 * is_high;
      }
   });
   running.deliver(kind, first, std::span(values).first(words),
                   is_d16 ? 0xffffU << 16 * is_high : ~0U);
}

void plain_transfer::store(wave &running, uint32_t first, const lane_locator &locate) const
{
   const uint32_t each = std::min(bytes, 4U);
   for (uint32_t word = 0; 4 * word < bytes; word++) {
      const lane_words &values = running.vector(first + word);
      for_each_lane(running.exec(), [&](uint32_t lane) {
         const uint32_t value = values[lane] >> 16 * is_high;
         if (std::byte *destination = locate(lane, 4 * word, each))
            std::memcpy(destination, &value, each);
      });
   }
}

std::optional<atomic_transfer> find_atomic(std::string_view name)
{
   const uint32_t words = take_suffix(name, "_x2") ? 2 : 1;
   const auto row = std::ranges::find(atomic_rows, name, &atomic_row::name);
   if (row == std::end(atomic_rows))
      return std::nullopt;
   return atomic_transfer{row->combine, words, name.ends_with("cmpswap")};
}

void atomic_transfer::apply(wave &running, busy_with kind, uint32_t data, uint32_t compared,
                            std::optional<uint32_t> result, const lane_locator &locate) const
{
   std::array<lane_words, 2> before{};
   for_each_lane(running.exec(), [&](uint32_t lane) {
      const auto read = [&](uint32_t first) {
         return running.vector(first)[lane] |
                (words == 2 ? uint64_t(running.vector(first + 1)[lane]) << 32 : 0);
      };
      std::byte *place = locate(lane, 0, 4 * words);
      if (!place)
         return;
      if (reinterpret_cast<uintptr_t>(place) % (4 * words) != 0)
         fail("an atomic's address is not a multiple of its size");
      uint64_t old = 0;
      std::memcpy(&old, place, 4 * words);
      const uint64_t updated = combine(old, read(data), compares ? read(compared) : 0, 32 * words);
      std::memcpy(place, &updated, 4 * words);
      before[0][lane] = uint32_t(old);
      before[1][lane] = uint32_t(old >> 32);
   });
   if (result)
      running.deliver(kind, *result, std::span(before).first(words));
}

texel_value select_channels(const texel_value &stored, uint32_t selections, bool is_integer)
{
   texel_value result;
   for (unsigned i = 0; i < 4; i++) {
      const channel_select which = selection_at(selections, i);
      const uint32_t one = is_integer ? 1 : std::bit_cast<uint32_t>(1.0F);
      result.uint32[i] = which >= channel_select::x     ? stored.uint32[unsigned(which) % 4]
                         : which == channel_select::one ? one
                                                        : 0;
   }
   return result;
}

texel_value place_channels(const texel_value &given, uint32_t selections)
{
   texel_value result{};
   for (unsigned i = 4; i-- > 0;) {
      if (const channel_select which = selection_at(selections, i); which >= channel_select::x)
         result.uint32[unsigned(which) % 4] = given.uint32[i];
   }
   return result;
}

void channel_registers::deliver(wave &running, const std::array<texel_value, max_lanes> &texels,
                                bool is_integer) const
{
   std::array<lane_words, 4> values{};
   uint32_t count = 0;
   for_each_lane(mask, [&](uint32_t channel) {
      for_each_lane(running.exec(), [&](uint32_t lane) {
         const texel_value &texel = texels[lane];
         if (!is_d16)
            values[count][lane] = texel.uint32[channel];
         else if (is_integer)
            values[count / 2][lane] |= (texel.uint32[channel] & 0xffff) << count % 2 * 16;
         else
            values[count / 2][lane] |= uint32_t(half_bits(texel.float32[channel]))
                                       << count % 2 * 16;
      });
      count++;
   });
   running.deliver(busy_with::vector_memory, first,
                   std::span(values).first(is_d16 ? (count + 1) / 2 : count),
                   is_d16 && count == 1 ? 0xffff : ~0U);
}

texel_value channel_registers::read(const wave &running, uint32_t lane,
                                    const format_info &format) const
{
   texel_value texel{};
   uint32_t count = 0;
   for_each_lane(mask, [&](uint32_t channel) {
      const uint32_t word = running.vector(first + (is_d16 ? count / 2 : count))[lane];
      const uint32_t narrow = word >> count++ % 2 * 16 & 0xffff;
      if (!is_d16)
         texel.uint32[channel] = word;
      else if (format.is_integer())
         texel.int32[channel] = format.is_signed_number() ? int16_t(narrow) : int32_t(narrow);
      else
         texel.float32[channel] = float(half_value(narrow));
   });
   return texel;
}

} // namespace tepui::sim::navi
