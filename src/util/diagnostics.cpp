#include "util/diagnostics.h"

#include "util/limits.h"
#include "util/source_map.h"

#include <iterator>

namespace tepui {
namespace {

constexpr const char *severity_names[] = {"note", "warning", "error"};

bool continues_character(char byte)
{
   return (byte & 0xc0) == 0x80;
}

/// Control characters from the source must not reach the user's terminal.
void append_printable(std::string &out, std::string_view text)
{
   for (const char byte : text)
      out += (uint8_t(byte) < ' ' && byte != '\t') || byte == '\x7f' ? '?' : byte;
}

void append_excerpt(std::string &out, const source_position &position)
{
   // Generated shaders can be one enormous line: show only the part around the caret.
   constexpr size_t context = 120;
   const size_t caret = position.column - 1;
   const size_t start = caret > context ? caret - context : 0;
   const std::string_view shown = position.line_text.substr(start, 2 * context);

   append_printable(out, shown);
   out += '\n';
   for (const char byte : shown.substr(0, caret - start)) {
      if (!continues_character(byte))
         out += byte == '\t' ? '\t' : ' ';
   }
   out += "^\n";
}

} // namespace

bool diagnostics::is_dropped(severity level)
{
   if (level == severity::warning)
      dropped_last = policy == warning_policy::ignore || ++warnings > limits::warnings;
   else if (level == severity::error)
      dropped_last = false;
   return dropped_last;
}

void diagnostics::report(severity level, source_location at, fmt::string_view text,
                         fmt::format_args arguments)
{
   if (level == severity::warning && policy == warning_policy::treat_as_error)
      level = severity::error;
   if (is_dropped(level))
      return;
   if (level == severity::error && ++errors > limits::errors) {
      list.push_back({level, at, fmt::format("more than {} errors; stopping", limits::errors)});
      throw compile_abandoned{};
   }
   list.push_back({level, at, fmt::vformat(text, arguments)});
}

std::string diagnostics::render() const
{
   std::string out;
   for (const diagnostic &entry : list) {
      const source_position position = map.resolve(entry.location);
      append_printable(out, position.file);
      if (position.line != 0 || position.column != 0)
         fmt::format_to(std::back_inserter(out), ":{}:{}", position.line, position.column);
      if (entry.location.is_known())
         out += ": ";
      fmt::format_to(std::back_inserter(out), "{}: ", severity_names[size_t(entry.level)]);
      append_printable(out, entry.message);
      out += '\n';
      if (!position.line_text.empty())
         append_excerpt(out, position);
   }
   return out;
}

} // namespace tepui
