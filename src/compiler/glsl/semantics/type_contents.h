#pragma once

#include "compiler/ir/types.h"

#include <vector>

namespace tepui::glsl {

/// A bit for each base_type.
using base_set = uint32_t;

template <typename... Bases>
constexpr base_set bases(Bases... members)
{
   return ((base_set{1} << unsigned(members)) | ...);
}

constexpr base_set integer_bases = (bases(base_type::uint64) << 1) - bases(base_type::int8);
constexpr base_set bases_of_8_bits = bases(base_type::int8, base_type::uint8);
constexpr base_set bases_of_16_bits =
   bases(base_type::int16, base_type::uint16, base_type::float16);
constexpr base_set bases_of_64_bits =
   bases(base_type::int64, base_type::uint64, base_type::float64);

/// What types are made of. Each structure is looked at once, however often others repeat it.
class type_contents {
public:
   /// The base types of the type and of all within it, `array` and `structure` among them.
   base_set of(const ir_type *type) { return summary(type) & ~specialized_bit; }
   bool has(const ir_type *type, base_set wanted) { return (of(type) & wanted) != 0; }
   bool has_specialized_length(const ir_type *type)
   {
      return (summary(type) & specialized_bit) != 0;
   }

private:
   static constexpr base_set specialized_bit = 1U << 31;

   base_set summary(const ir_type *type);

   std::vector<base_set> known;
};

} // namespace tepui::glsl
