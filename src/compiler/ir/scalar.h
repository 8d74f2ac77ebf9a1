#pragma once

#include "compiler/ir/types.h"

namespace tepui {

/// One component of a value: the bits of its type, extended with zeros. A boolean is 0 or 1.
using ir_scalar = uint64_t;

constexpr ir_scalar scalar_mask(base_type base)
{
   return ~ir_scalar{0} >> (64 - bit_size(base));
}

/// Extends the sign of a signed integer, and leaves the others as they are.
constexpr int64_t to_integer(ir_scalar bits, base_type base)
{
   const unsigned spare = 64 - bit_size(base);
   return is_signed(base) ? int64_t(bits << spare) >> spare : int64_t(bits);
}

/// The value of a boolean or number.
double to_double(ir_scalar bits, base_type base);

/// Rounds to the nearest even float, or towards zero to an integer, saturating.
ir_scalar from_double(double value, base_type base);

} // namespace tepui
