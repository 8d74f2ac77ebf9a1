#pragma once

#include "compiler/glsl/language.h"
#include "compiler/glsl/token.h"

#include <string>

namespace tepui::glsl {

/// Lays tokens out on the lines that they came from, with `#line` where that is not enough.
class token_printer {
public:
   token_printer(const language &dialect, source_location start);

   void add_token(const token &next);

   /// `text` is the whole line.
   void add_directive(source_location at, std::string_view text);

   std::string finish();

private:
   uint32_t move_to(source_location at);
   void end_line();
   std::string line_directive(uint32_t next_line, std::string_view name) const;

   const language &dialect;
   std::string out;
   std::string_view file;
   uint32_t line = 1;
   source_location furthest;
   token previous;
   bool line_is_empty = true;
   bool names_files = false;
   /// The place in `out`, and the line there, that follow `#version`.
   size_t body_offset = 0;
   uint32_t body_line = 1;
};

} // namespace tepui::glsl
