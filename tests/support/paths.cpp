// The only file that is compiled with absolute paths, so that the others hit in ccache.
#include "support/files.h"

namespace tepui::test {

std::string source_path(const std::string &relative)
{
   return TEPUI_SOURCE_DIRECTORY "/" + relative;
}

std::string build_path(const std::string &relative)
{
   return TEPUI_BUILD_DIRECTORY "/" + relative;
}

} // namespace tepui::test
