#pragma once

#include "util/source_location.h"

#include <map>
#include <string_view>

namespace tepui {

/// For an object whose builder kept locations: from each offset in its code on, where that comes
/// from.
std::map<uint64_t, source_location> read_line_table(std::string_view object);

} // namespace tepui
