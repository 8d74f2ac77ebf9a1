#include "sim/amd/formats.h"

#include "compiler/targets/amd/data_formats.h"

namespace tepui::sim::navi {
namespace {

struct known_format {
   format_info stored{};
   uint32_t color_format = 0;
};

/// The compiler's table, the other way round.
const std::array<known_format, 256> &known_formats()
{
   static const auto formats = [] {
      std::array<known_format, 256> table;
      for (const format_info &format : all_formats()) {
         const auto hardware = format.is_color() || format.format == VK_FORMAT_X8_D24_UNORM_PACK32
                                  ? amd::data_format_of(format)
                                  : std::nullopt;
         if (!hardware)
            continue;
         // Of two formats with one number the later stays, which for BC1 is the one with alpha.
         known_format &entry = table[hardware->number] = {format, hardware->color_format};
         entry.stored.swaps_red_and_blue = false;
         for (unsigned i = 0; i < format.channels; i++)
            entry.stored.rgba[hardware->channel_of[i]] = format.rgba[i];
      }
      return table;
   }();
   return formats;
}

} // namespace

const format_info *describe_hardware_format(uint32_t format)
{
   const bool is_known = format < known_formats().size() && known_formats()[format].stored.bytes;
   return is_known ? &known_formats()[format].stored : nullptr;
}

const format_info *describe_color_format(uint32_t format, uint32_t number_type)
{
   for (const known_format &known : known_formats()) {
      if (known.color_format == format && known.stored.number == number_format(number_type))
         return &known.stored;
   }
   return nullptr;
}

} // namespace tepui::sim::navi
