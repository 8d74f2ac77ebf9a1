#include "tools/tepuic/progress.h"

#include "tools/tepuic/output_files.h"

#include <fmt/core.h>
#include <unistd.h>

#include <utility>

namespace tepui::tool {

using namespace std::chrono_literals;

progress_line::progress_line(size_t total)
   : total(total), is_wanted(total > 1 && isatty(STDERR_FILENO)),
     next_update(std::chrono::steady_clock::now() + 500ms)
{
}

void progress_line::show(size_t done)
{
   if (!is_wanted || std::chrono::steady_clock::now() < next_update)
      return;
   next_update = std::chrono::steady_clock::now() + 100ms;
   write_standard_error(fmt::format("\r{} of {} compiled", done, total));
   is_shown = true;
}

void progress_line::hide()
{
   if (std::exchange(is_shown, false))
      write_standard_error("\r\033[K");
}

} // namespace tepui::tool
