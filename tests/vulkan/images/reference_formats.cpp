#include "vulkan/images/reference.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace tepui::test {
namespace {

struct field {
   char letter;
   unsigned bits;
   unsigned shift;

   int channel() const
   {
      return letter == 'D' || letter == 'S' ? 0 : int(std::string_view("RGBA").find(letter));
   }
};

std::vector<field> fields_of(const texel_format &format)
{
   std::vector<field> fields;
   for (const char letter : format.layout) {
      if (letter >= 'A')
         fields.push_back({letter, 0, 0});
      else
         fields.back().bits = fields.back().bits * 10 + (letter - '0');
   }
   if (format.is_packed)
      std::ranges::reverse(fields);
   for (size_t i = 1; i < fields.size(); i++)
      fields[i].shift = fields[i - 1].shift + fields[i - 1].bits;
   return fields;
}

uint64_t bits_at(const uint8_t *texel, const field &place)
{
   uint64_t value = 0;
   for (unsigned i = 0; i < place.bits; i++)
      value |= uint64_t(texel[(place.shift + i) / 8] >> (place.shift + i) % 8 & 1) << i;
   return value;
}

int mantissa_bits(unsigned bits)
{
   return bits == 32 ? 23 : bits == 16 ? 10 : int(bits) - 5;
}

double float_value(uint64_t raw, unsigned bits)
{
   const int mantissa = mantissa_bits(bits);
   const int top = bits == 32 ? 255 : 31;
   const int exponent = int(raw >> mantissa) & top;
   const double fraction = std::ldexp(double(raw % (1 << mantissa)), -mantissa);
   if (exponent == top)
      return fraction == 0 ? INFINITY : NAN;
   const double sign = bits >= 16 && raw >> (bits - 1) ? -1 : 1;
   return sign * std::ldexp((exponent != 0) + fraction, std::max(exponent, 1) - top / 2);
}

double channel_value(const std::string &number, const field &place, uint64_t raw)
{
   const double count = std::ldexp(1, int(place.bits));
   const double with_sign = double(raw) - (double(raw) >= count / 2 ? count : 0);
   const double normalized = double(raw) / (count - 1);
   if (number == "UINT" || number == "USCALED")
      return double(raw);
   if (number == "SINT" || number == "SSCALED")
      return with_sign;
   if (number == "SNORM")
      return std::max(with_sign / (count / 2 - 1), -1.0);
   if (number == "SRGB" && place.letter != 'A')
      return normalized <= 0.04045 ? normalized / 12.92
                                   : std::pow((normalized + 0.055) / 1.055, 2.4);
   return number.ends_with("FLOAT") ? float_value(raw, place.bits) : normalized;
}

std::vector<texel_format> list_formats()
{
   std::vector<texel_format> formats;
   int next = 1;
   const auto add = [&](std::vector<const char *> layouts, std::vector<const char *> numbers,
                        bool is_packed) {
      for (const char *layout : layouts) {
         for (const char *number : numbers)
            formats.push_back({VkFormat(next++), layout, number, is_packed});
      }
   };
   const auto numbers = [](std::vector<const char *> last) {
      last.insert(last.begin(), {"UNORM", "SNORM", "USCALED", "SSCALED", "UINT", "SINT"});
      return last;
   };
   add({"R4G4", "R4G4B4A4", "B4G4R4A4", "R5G6B5", "B5G6R5", "R5G5B5A1", "B5G5R5A1", "A1R5G5B5"},
       {"UNORM"}, true);
   add({"R8", "R8G8", "R8G8B8", "B8G8R8", "R8G8B8A8", "B8G8R8A8"}, numbers({"SRGB"}), false);
   add({"A8B8G8R8"}, numbers({"SRGB"}), true);
   add({"A2R10G10B10", "A2B10G10R10"}, numbers({}), true);
   add({"R16", "R16G16", "R16G16B16", "R16G16B16A16"}, numbers({"SFLOAT"}), false);
   add({"R32", "R32G32", "R32G32B32", "R32G32B32A32"}, {"UINT", "SINT", "SFLOAT"}, false);
   next = VK_FORMAT_B10G11R11_UFLOAT_PACK32;
   add({"B10G11R11", "E5B9G9R9"}, {"UFLOAT"}, true);
   next = VK_FORMAT_A4R4G4B4_UNORM_PACK16;
   add({"A4R4G4B4", "A4B4G4R4"}, {"UNORM"}, true);

   constexpr std::pair<const char *, const char *> depths[] = {
      {"D16", "UNORM"}, {"X8D24", "UNORM"}, {"D32", "SFLOAT"}};
   for (int i = 0; i < 7; i++) {
      const VkFormat format = VkFormat(VK_FORMAT_D16_UNORM + i);
      if (i != 3)
         formats.push_back(
            {format, depths[i % 4].first, depths[i % 4].second, true, VK_IMAGE_ASPECT_DEPTH_BIT});
      if (i >= 3)
         formats.push_back({format, "S8", "UINT", true, VK_IMAGE_ASPECT_STENCIL_BIT});
   }
   return formats;
}

} // namespace

unsigned texel_format::bytes() const
{
   const field last = fields_of(*this).back();
   return (last.shift + last.bits) / 8;
}

unsigned texel_format::bits(unsigned channel) const
{
   for (const field &place : fields_of(*this)) {
      if (place.channel() == int(channel))
         return place.bits;
   }
   return 0;
}

dvec4 texel_format::decode(const uint8_t *texel) const
{
   return decode({texel, bytes()})[0];
}

std::vector<dvec4> texel_format::decode(std::span<const uint8_t> texels) const
{
   const std::vector<field> fields = fields_of(*this);
   const size_t size = bytes();
   std::vector<dvec4> values(texels.size() / size, {0, 0, 0, 1});
   for (size_t i = 0; i < values.size(); i++) {
      const uint8_t *texel = &texels[i * size];
      for (const field &place : fields) {
         if (place.channel() < 0)
            continue;
         const uint64_t raw = bits_at(texel, place);
         values[i][place.channel()] =
            layout[0] == 'E' ? std::ldexp(double(raw), int(bits_at(texel, fields.back())) - 24)
                             : channel_value(number, place, raw);
      }
   }
   return values;
}

dvec4 texel_format::clamp(dvec4 value) const
{
   for (unsigned i = 0; i < 4; i++) {
      const double count = std::ldexp(1, int(bits(i)));
      if (bits(i) == 0)
         value[i] = i == 3;
      else if (number == "UINT")
         value[i] = std::clamp(value[i], 0.0, count - 1);
      else if (number == "SINT")
         value[i] = std::clamp(value[i], -count / 2, count / 2 - 1);
      else if (number == "UFLOAT")
         value[i] = std::max(value[i], 0.0);
      else if (number != "SFLOAT")
         value[i] = std::clamp(value[i], number == "SNORM" ? -1.0 : 0.0, 1.0);
   }
   return value;
}

dvec4 texel_format::steps(const dvec4 &value) const
{
   dvec4 result{};
   for (unsigned i = 0; i < 4 && !is_integer(); i++) {
      const int width = int(bits(i));
      if (width == 0)
         continue;
      if (layout[0] == 'E')
         result[i] = std::max({value[0], value[1], value[2], 0x1p-16}) / 256;
      else if (number.ends_with("FLOAT"))
         result[i] = std::ldexp(std::max(std::abs(value[i]), 0x1p-14), -mantissa_bits(width));
      else
         result[i] = 1 / (std::ldexp(1, width - (number == "SNORM")) - 1);
      if (number == "SRGB" && i < 3)
         result[i] *= 0.08 + 2.3 * std::sqrt(value[i]);
   }
   return result;
}

std::vector<uint8_t> texel_format::random_texels(std::mt19937 &random, size_t count) const
{
   std::vector<uint8_t> texels(count * bytes());
   std::ranges::generate(texels, [&] { return uint8_t(random()); });
   const size_t size = bytes();
   for (const field &place : fields_of(*this)) {
      // The exponent's highest bits become 011 or 100, and padding zeros.
      const bool has_exponent = layout[0] == 'E' ? place.letter == 'E' : number.ends_with("FLOAT");
      const unsigned top = place.shift + place.bits - (number == "SFLOAT") - 1;
      for (size_t first = 0; first < texels.size(); first += size) {
         const auto set = [&](unsigned bit, bool value) {
            uint8_t &byte = texels[first + bit / 8];
            byte = (byte & ~(1 << bit % 8)) | value << bit % 8;
         };
         const bool is_large = place.letter != 'D' && random() % 2;
         for (unsigned i = 0; i < (place.bits == 32 ? 7U : 4U) && has_exponent; i++)
            set(top - i, (i == 0) == is_large);
         if (place.letter == 'D' && has_exponent) {
            set(31, false);
            set(23, false);
         }
         if (place.letter == 'X')
            texels[first + 3] = 0;
      }
   }
   return texels;
}

const std::vector<texel_format> &texel_formats()
{
   static const std::vector<texel_format> formats = list_formats();
   return formats;
}

const texel_format &texel_format_of(VkFormat format)
{
   return *std::ranges::find(texel_formats(), format, &texel_format::format);
}

} // namespace tepui::test
