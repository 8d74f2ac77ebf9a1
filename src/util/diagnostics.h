#pragma once

#include "util/source_location.h"

#include <fmt/core.h>

#include <string>
#include <vector>

namespace tepui {

class source_map;

enum class severity : uint8_t { note, warning, error };

enum class warning_policy : uint8_t { report, ignore, treat_as_error };

struct diagnostic {
   severity level;
   source_location location;
   std::string message;
};

/// Thrown by diagnostics::fatal, once the error is recorded. The compile pipeline catches it.
struct compile_abandoned {};

/// Collects the messages of one compile. Messages start in lower case and end without a full stop.
class diagnostics {
public:
   explicit diagnostics(source_map &sources, warning_policy policy = warning_policy::report)
      : map(sources), policy(policy)
   {
   }

   /// Past limits::errors, this abandons the compile as fatal() does.
   template <typename... Arguments>
   void error(source_location at, fmt::format_string<Arguments...> text, Arguments &&...arguments)
   {
      report(severity::error, at, text, fmt::make_format_args(arguments...));
   }

   template <typename... Arguments>
   void warning(source_location at, fmt::format_string<Arguments...> text, Arguments &&...arguments)
   {
      report(severity::warning, at, text, fmt::make_format_args(arguments...));
   }

   /// Adds to the message before it, and is dropped if that was.
   template <typename... Arguments>
   void note(source_location at, fmt::format_string<Arguments...> text, Arguments &&...arguments)
   {
      report(severity::note, at, text, fmt::make_format_args(arguments...));
   }

   /// An error after which nothing useful can be said: a limit, or a malformed binary.
   template <typename... Arguments>
   [[noreturn]] void fatal(source_location at, fmt::format_string<Arguments...> text,
                           Arguments &&...arguments)
   {
      report(severity::error, at, text, fmt::make_format_args(arguments...));
      throw compile_abandoned{};
   }

   uint32_t error_count() const { return errors; }
   bool has_errors() const { return errors != 0; }
   const std::vector<diagnostic> &messages() const { return list; }
   source_map &sources() const { return map; }

   /// Every message as `file:line:column: error: ...`, with its source line and a caret.
   std::string render() const;

private:
   void report(severity level, source_location at, fmt::string_view text,
               fmt::format_args arguments);
   bool is_dropped(severity level);

   source_map &map;
   warning_policy policy;
   std::vector<diagnostic> list;
   uint32_t errors = 0;
   uint32_t warnings = 0;
   bool dropped_last = false;
};

} // namespace tepui
