#pragma once

#include "compiler/ir/types.h"

namespace tepui {

/// In the order that VkFormat lists them for each size.
enum class number_format : uint8_t {
   unorm,
   snorm,
   uscaled,
   sscaled,
   unsigned_integer,
   signed_integer,
   srgb,
   floating
};

/// A format that a vertex attribute or colour attachment can have.
struct format_info {
   uint8_t channels;
   /// Of the widest channel.
   uint8_t bits;
   number_format number;
   /// The channels differ in size, or are not whole bytes.
   bool is_packed;
   /// Blue is in the lowest bits, where red would be.
   bool swaps_red_and_blue;

   bool is_integer() const
   {
      return number == number_format::unsigned_integer || number == number_format::signed_integer;
   }
};

/// Takes a VkFormat. Depth, compressed and planar formats have no description.
std::optional<format_info> describe_format(uint32_t format);

/// The VkFormat of 32- or 64-bit channels that holds values of a base type.
uint32_t plain_format(base_type base, unsigned channels);

} // namespace tepui
