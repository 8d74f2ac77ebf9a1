#pragma once

#include <fmt/core.h>

#include <stdexcept>

namespace tepui::sim {

/// Something that hardware would answer with a hang, a page fault or a wrong result. It ends the
/// submission, and its context is lost.
class fault : public std::runtime_error {
public:
   using std::runtime_error::runtime_error;
};

template <typename... Arguments>
[[noreturn]] void fail(fmt::format_string<Arguments...> format, Arguments &&...arguments)
{
   throw fault(fmt::format(format, std::forward<Arguments>(arguments)...));
}

/// The error of an ioctl, as a value of errno.
struct refusal {
   int code;
};

} // namespace tepui::sim
