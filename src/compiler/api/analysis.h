#pragma once

#include "compiler/targets/target.h"

namespace tepui {

class source_map;

/// The JSON of TEPUI_OUTPUT_ANALYSIS, which docs/reports.md describes.
std::string format_analysis(const generated_code &code, const source_map &sources);

} // namespace tepui
