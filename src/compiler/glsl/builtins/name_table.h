#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <string_view>

namespace tepui::glsl {

template <typename Row>
struct named_row {
   std::string_view name;
   Row row;
};

struct row_range {
   uint16_t first = 0;
   uint16_t count = 0;

   unsigned end() const { return first + count; }
};

/// An array of named_row, hashed by the compiler. Rows of one name must be adjacent. It holds no
/// pointer, so loading the library neither relocates nor touches it.
template <const auto &Source>
class name_table {
   using row_type = decltype(Source[0].row);

public:
   static constexpr unsigned size = std::size(Source);

   consteval name_table()
   {
      unsigned used = 0;
      unsigned first = 0;
      for (unsigned i = 0; i < size; i++) {
         const std::string_view text = Source[i].name;
         rows[i] = Source[i].row;
         if (i > 0 && text == Source[first].name) {
            names[i] = names[first];
            names[first].row_count++;
            continue;
         }
         first = i;
         const unsigned slot = slot_of(text);
         if (slots[slot] != 0)
            throw "the rows of one name are not adjacent";
         slots[slot] = uint16_t(i + 1);
         names[i] = {uint16_t(used), uint8_t(text.size()), 1};
         for (const char letter : text)
            letters[used++] = letter;
      }
   }

   row_range find(std::string_view text) const
   {
      const unsigned found = slots[slot_of(text)];
      return found ? range_at(found - 1) : row_range{};
   }

   /// The rows of a name, given its first.
   row_range range_at(unsigned first) const { return {uint16_t(first), names[first].row_count}; }

   constexpr std::string_view name(unsigned index) const
   {
      return {letters + names[index].offset, names[index].length};
   }

   const row_type &operator[](unsigned index) const { return rows[index]; }

private:
   struct name_span {
      uint16_t offset;
      uint8_t length;
      uint8_t row_count;
   };

   static consteval unsigned letter_count()
   {
      unsigned count = 0;
      for (const auto &entry : Source)
         count += entry.name.size();
      return count;
   }

   /// Where the name is, or else the free slot where it would go.
   constexpr unsigned slot_of(std::string_view text) const
   {
      uint32_t hash = 0;
      for (const char letter : text)
         hash = hash * 31 + uint8_t(letter);
      unsigned slot = (hash ^ hash >> 11) % std::size(slots);
      while (slots[slot] != 0 && name(slots[slot] - 1) != text)
         slot = (slot + 1) % std::size(slots);
      return slot;
   }

   /// One more than the index of a name's first row.
   uint16_t slots[std::bit_ceil(size * 2)] = {};
   name_span names[size] = {};
   char letters[letter_count()] = {};
   row_type rows[size] = {};
};

} // namespace tepui::glsl
