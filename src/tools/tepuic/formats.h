#pragma once

#include "tools/tepuic/command.h"

#include <string_view>

namespace tepui::tool {

/// -mfmt
std::string format_words(std::string_view bytes, word_format format);

using table_line = std::vector<std::string>;

/// The first `text_columns` are set to the left, and the others to the right.
std::string format_table(std::span<const table_line> lines, size_t text_columns);

/// A path as both Make and Ninja read it. Throws a failure if there is no such spelling.
std::string escape_for_make(std::string_view path);

constexpr int statistics_json_version = 1;

/// --stats, for one shader.
struct statistics_row {
   std::string file;
   std::string stage;
   std::string target;
   std::vector<std::pair<std::string, uint64_t>> values;
};

/// One line, with its newline.
std::string format_statistics_json(const statistics_row &row);

/// Rows with the same columns share a heading.
std::string format_statistics_table(std::span<const statistics_row> rows);

/// --time
struct phase_total {
   std::string name;
   uint64_t nanoseconds;
};

std::string format_phases(std::span<const phase_total> phases);

} // namespace tepui::tool
