#pragma once

#include "compiler/formats/formats.h"
#include "compiler/targets/cpu/lanes.h"

/// What compiler/formats/texels.h does, for a texel in each lane. A format here is not compressed,
/// and has one aspect. A texel's *words* are uint32, lowest first. Bits past its end do not matter.
namespace tepui::host {

inline unsigned words_of(const format_info &format)
{
   return (format.bytes + 3) / 4;
}

/// float32, int32 or uint32, or their 64-bit forms.
base_type channel_type(const format_info &format);

/// R, G, B and A. Those that the format lacks are the constants of (0, 0, 0, 1).
lanes_list unpack_lanes(const format_info &format, const lanes_list &words);
/// Takes at least the channels of a format that a storage image can have. It rounds and clamps.
lanes_list pack_lanes(const format_info &format, const lanes_list &channels);

} // namespace tepui::host
