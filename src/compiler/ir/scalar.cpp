#include "compiler/ir/scalar.h"

#include <bit>
#include <cmath>

namespace tepui {
namespace {

ir_scalar saturated_integer(double value, base_type base)
{
   const ir_scalar largest = scalar_mask(base) >> unsigned(is_signed(base));
   const double bound = std::ldexp(1.0, int(bit_size(base)) - int(is_signed(base)));
   if (std::isnan(value))
      return 0;
   if (value >= bound)
      return largest;
   if (value >= 0)
      return ir_scalar(value);
   if (!is_signed(base))
      return 0;
   return value <= -bound ? largest + 1 : ir_scalar(int64_t(value)) & scalar_mask(base);
}

} // namespace

double to_double(ir_scalar bits, base_type base)
{
   switch (base) {
   case base_type::float16: return double(std::bit_cast<_Float16>(uint16_t(bits)));
   case base_type::float32: return std::bit_cast<float>(uint32_t(bits));
   case base_type::float64: return std::bit_cast<double>(bits);
   default: return is_signed(base) ? double(to_integer(bits, base)) : double(bits);
   }
}

ir_scalar from_double(double value, base_type base)
{
   switch (base) {
   case base_type::boolean: return value != 0;
   case base_type::float16: return std::bit_cast<uint16_t>(_Float16(value));
   case base_type::float32: return std::bit_cast<uint32_t>(float(value));
   case base_type::float64: return std::bit_cast<uint64_t>(value);
   default: return saturated_integer(value, base);
   }
}

} // namespace tepui
