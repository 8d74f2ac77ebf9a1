#pragma once

#include <fmt/core.h>

#include <stdexcept>

namespace tepui::tool {

enum class exit_status { done = 0, input_errors = 1, usage_or_io = 2 };

/// Wrong usage, or a file that cannot be read or written.
class failure : public std::runtime_error {
public:
   template <typename... Arguments>
   explicit failure(fmt::format_string<Arguments...> text, Arguments &&...arguments)
      : std::runtime_error(fmt::vformat(text, fmt::make_format_args(arguments...)))
   {
   }
};

} // namespace tepui::tool
