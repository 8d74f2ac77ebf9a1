#pragma once

#include "compiler/formats/formats.h"

namespace tepui::sim::navi {

/// A descriptor's format, with x, y, z and w in the places of R, G, B and A. Null if it is unknown.
const format_info *describe_hardware_format(uint32_t format);
/// The same for the `format` and `number_type` of CB_COLOR_INFO.
const format_info *describe_color_format(uint32_t format, uint32_t number_type);

} // namespace tepui::sim::navi
