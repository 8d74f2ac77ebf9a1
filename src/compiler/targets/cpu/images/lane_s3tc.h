#pragma once

#include "compiler/formats/formats.h"
#include "compiler/targets/cpu/lanes.h"

namespace tepui::host {

/// The vector form of decode_block for BC1 to BC5. From the words of each lane's block and the
/// index of one texel in it, it gives that texel as a word of the decoded format.
lanes decode_s3tc_lanes(const format_info &format, const lanes_list &block, const lanes &index);

} // namespace tepui::host
