#pragma once

#include "compiler/glsl/token.h"

#include <optional>

namespace tepui {
class diagnostics;
}

namespace tepui::glsl {

/// Cuts one file into preprocessing tokens, dropping line continuations and comments.
class lexer {
public:
   /// A null character must follow the text. Tokens point into it, or into `memory`.
   lexer(std::string_view text, source_location start, identifier_table &names, arena &memory,
         diagnostics &log);

   /// Passes over line ends.
   token next();

   /// Gives end_of_line, and stays there, at the end of the line or the file.
   token next_in_line();

   /// Whether next() found a line end, or the start of the file, before the token that it gave.
   bool began_line() const { return token_began_line; }

   /// Drops text up to and including the next `#` that begins a line. False at the end of the file.
   bool skip_to_directive();

   /// Reads `"name"` or `<name>`, with its delimiters. A backslash in it is no escape.
   std::optional<std::string_view> header_name();

   source_location location();

   /// Where the next line starts, when at the end of one.
   source_location next_line();

private:
   /// A line continuation was cut out before `position`; `removed` counts all bytes cut so far.
   struct splice {
      const char *position;
      uint32_t removed;
   };

   void remove_continuations(std::string_view text, arena &memory);
   bool skip_comment();
   bool skip_space_in_line();
   const char *string_end() const;
   void check_length(size_t length, source_location at) const;
   token scan(bool follows_space);
   token_kind scan_number();
   token_kind scan_punctuator();
   token_kind scan_other();

   const char *begin;
   const char *cursor;
   const char *end;
   source_location start;
   /// Those not passed yet, ended by one that is never reached.
   const splice *splices = nullptr;
   uint32_t removed = 0;
   bool at_line_start = true;
   bool token_began_line = false;
   identifier_table *names;
   diagnostics *log;
};

} // namespace tepui::glsl
