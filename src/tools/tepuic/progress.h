#pragma once

#include <chrono>

namespace tepui::tool {

/// A count on standard error, if that is a terminal and the work takes long enough to wonder.
class progress_line {
public:
   explicit progress_line(size_t total);

   void show(size_t done);
   /// Before anything else is written.
   void hide();

private:
   const size_t total;
   const bool is_wanted;
   bool is_shown = false;
   std::chrono::steady_clock::time_point next_update;
};

} // namespace tepui::tool
