#pragma once

#include "tools/tepuic/command.h"

namespace tepui::tool {

struct comparison {
   std::string summary;
   /// A line for each way in which the threshold is passed.
   std::string complaints;
};

/// --compare. Throws a failure unless the inputs are two outputs of --stats=json.
comparison compare_statistics(const command &asked);

} // namespace tepui::tool
