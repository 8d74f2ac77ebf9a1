#pragma once

#include "tools/tepuic/formats.h"

namespace tepui::tool {

/// One shader, for one target.
struct report_entry {
   statistics_row statistics;
   /// As TEPUI_OUTPUT_ANALYSIS gives it.
   std::string analysis;
};

/// --report: one HTML page that needs no other file.
std::string format_report(std::span<const report_entry> entries);

} // namespace tepui::tool
