#include "compiler/formats/astc_integers.h"

namespace tepui::blocks {
namespace {

using digits = std::array<unsigned, 5>;

digits unpack_trits(unsigned packed)
{
   const bit_stream t(packed);
   digits trits;
   unsigned rest = t.at(0, 5);
   if (t.at(2, 3) == 7) {
      rest = t.at(5, 3) << 2 | t.at(0, 2);
      trits[3] = trits[4] = 2;
   } else {
      trits[3] = t.at(5, 2) == 3 ? t.at(7, 1) : t.at(5, 2);
      trits[4] = t.at(5, 2) == 3 ? 2 : t.at(7, 1);
   }
   const bit_stream c(rest);
   if (c.at(0, 2) == 3)
      return {std::min(c.at(2, 2), 2U), c.at(4, 1), 2, trits[3], trits[4]};
   if (c.at(2, 2) == 3)
      return {c.at(0, 2), 2, 2, trits[3], trits[4]};
   return {c.at(0, 2), c.at(2, 2), c.at(4, 1), trits[3], trits[4]};
}

digits unpack_quints(unsigned packed)
{
   const bit_stream q(packed);
   const bool is_marked = q.at(1, 2) == 3;
   if (is_marked && q.at(5, 2) == 0)
      return {4, 4, q.at(0, 1) ? 4 : q.at(3, 2)};
   const unsigned last = is_marked ? 4 : q.at(5, 2);
   const unsigned low = is_marked ? (q.at(5, 2) ^ 3) << 1 | q.at(0, 1) : q.at(0, 3);
   return low == 5 ? digits{q.at(3, 2), 4, last} : digits{low, q.at(3, 2), last};
}

/// `widen` takes a number's digit and its plain bits.
template <typename Widen>
void read_sequence(bit_stream::wide source, integer_range range, std::span<int> values, Widen widen)
{
   // The digits of a group are packed together, and a few of those bits follow each number.
   static constexpr unsigned trit_pieces[] = {2, 2, 1, 2, 1};
   static constexpr unsigned quint_pieces[] = {3, 2, 2};
   static constexpr unsigned no_pieces[] = {0};
   using list = std::span<const unsigned>;
   const list pieces = range.base == 3   ? list(trit_pieces)
                       : range.base == 5 ? list(quint_pieces)
                                         : list(no_pieces);

   bit_stream bits(source & ((bit_stream::wide(1) << range.bits_for(values.size())) - 1));
   for (size_t first = 0; first < values.size(); first += pieces.size()) {
      digits plain;
      bit_stream packed;
      for (size_t i = 0; i < pieces.size(); i++) {
         plain[i] = bits.take(range.bits);
         packed.put(bits.take(pieces[i]), pieces[i]);
      }
      const digits high = range.base == 3   ? unpack_trits(packed.at(0, 8))
                          : range.base == 5 ? unpack_quints(packed.at(0, 7))
                                            : digits{};
      for (size_t i = 0; i < pieces.size() && first + i < values.size(); i++)
         values[first + i] = widen(high[i], plain[i]);
   }
}

/// The specification's B, as a picture of the plain bits from `a` up, and its C.
struct widening {
   std::string_view picture;
   unsigned digit_scale;
};

/// By the count of plain bits, from 1: with a trit, and with a quint.
constexpr widening color_widenings[][2] = {
   {{"000000000", 204}, {"000000000", 113}}, {{"b000b0bb0", 93}, {"b0000bb00", 54}},
   {{"cb000cbcb", 44}, {"cb0000cbc", 26}},   {{"dcb000dcb", 22}, {"dcb0000dc", 13}},
   {{"edcb000ed", 11}, {"edcb0000e", 6}},    {{"fedcb000f", 5}},
};
constexpr widening weight_widenings[][2] = {
   {{"0000000", 50}, {"0000000", 28}},
   {{"b000b0b", 23}, {"b0000b0", 13}},
   {{"cb000cb", 11}},
};

int widen_with_digit(const widening &how, unsigned digit, unsigned plain)
{
   unsigned pictured = 0;
   for (const char letter : how.picture)
      pictured = pictured << 1 | (letter != '0' && (plain >> (letter - 'a') & 1));
   const unsigned flip = plain & 1 ? (1U << how.picture.size()) - 1 : 0;
   const unsigned top = 1U << (how.picture.size() - 2);
   return int((flip & top) | ((digit * how.digit_scale + pictured) ^ flip) >> 2);
}

} // namespace

void read_color_values(bit_stream::wide bits, integer_range range, std::span<int> values)
{
   read_sequence(bits, range, values, [&](unsigned digit, unsigned plain) {
      if (range.base == 1)
         return replicate(plain, range.bits, 8);
      return widen_with_digit(color_widenings[range.bits - 1][range.base == 5], digit, plain);
   });
}

void read_weights(bit_stream::wide bits, integer_range range, std::span<int> weights)
{
   read_sequence(bits, range, weights, [&](unsigned digit, unsigned plain) {
      if (range.bits == 0)
         return int(digit * 64 / (range.base - 1));
      const int weight =
         range.base == 1
            ? replicate(plain, range.bits, 6)
            : widen_with_digit(weight_widenings[range.bits - 1][range.base == 5], digit, plain);
      return weight + (weight > 32);
   });
}

} // namespace tepui::blocks
