#pragma once

#include "util/source_location.h"

#include <deque>
#include <string>
#include <string_view>
#include <vector>

namespace tepui {

struct source_position {
   std::string_view file;
   /// Both count from 1; 0 means unknown. Columns count bytes.
   uint32_t line = 0;
   uint32_t column = 0;
   /// Without its line ending. Empty when the text is not at hand.
   std::string_view line_text;
};

/// Owns the text of one compile's files and gives each byte a source_location.
///
/// Lines are counted only when a position is asked for, so a compile that reports nothing does not
/// pay for them. For that reason even the const functions are for one thread at a time.
class source_map {
public:
   struct added_file {
      /// Followed by a null character, and valid as long as the map.
      std::string_view text;
      /// Byte `i` of the text is at `start.advanced(i)`; its end has a location too.
      source_location start;
   };

   added_file add_file(std::string_view name, std::string text);

   /// A position in a file whose text is not at hand, as in SPIR-V's OpLine. Line 0 stands for the
   /// file as a whole.
   source_location add_position(std::string_view name, uint32_t line, uint32_t column);

   /// `#line`: the line that holds `from` has the number `line` and, unless `name` is empty, is in
   /// a file of that name. Calls for one file come in increasing order.
   void renumber(source_location from, uint32_t line, std::string_view name = {});

   source_position resolve(source_location location) const;

   struct file_text {
      std::string_view name;
      std::string_view text;
   };

   /// The file that holds a location, whatever `#line` says; empty if its text is not at hand.
   file_text file_at(source_location location) const;
   /// The line of that text, from 1.
   uint32_t physical_line(source_location location) const;

private:
   struct renumbering {
      uint32_t offset;
      uint32_t line;
      std::string_view name;
   };

   struct file {
      std::string name;
      std::string text;
      std::vector<renumbering> renumberings;
      mutable std::vector<uint32_t> line_starts;

      uint32_t line_index(uint32_t offset) const;
   };

   /// A file's text, or with no file one fixed position.
   struct range {
      uint32_t start;
      file *contents;
      source_position position;
   };

   const range &range_of(source_location location) const;
   std::string_view keep_name(std::string_view name);

   std::deque<file> files;
   std::deque<std::string> names;
   std::vector<range> ranges;
   uint32_t next_offset = 1;
};

} // namespace tepui
