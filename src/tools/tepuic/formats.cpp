#include "tools/tepuic/formats.h"

#include "tools/tepuic/failure.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cstring>
#include <iterator>

namespace tepui::tool {
namespace {

table_line heading_of(const statistics_row &row)
{
   table_line line{"file", "stage", "target"};
   for (const auto &[name, value] : row.values)
      line.push_back(name);
   return line;
}

table_line cells_of(const statistics_row &row)
{
   table_line line{row.file, row.stage, row.target};
   for (const auto &[name, value] : row.values)
      line.push_back(std::to_string(value));
   return line;
}

} // namespace

std::string format_table(std::span<const table_line> lines, size_t text_columns)
{
   std::string out;
   std::vector<size_t> widths(lines.front().size());
   for (const table_line &line : lines) {
      for (size_t i = 0; i < line.size(); i++)
         widths[i] = std::max(widths[i], line[i].size());
   }
   for (const table_line &line : lines) {
      for (size_t i = 0; i < line.size(); i++) {
         const std::string padding(widths[i] - line[i].size(), ' ');
         out += i < text_columns ? line[i] + padding : padding + line[i];
         out += i + 1 < line.size() ? "  " : "\n";
      }
   }
   return out;
}

std::string format_words(std::string_view bytes, word_format format)
{
   if (format == word_format::binary)
      return std::string(bytes);

   constexpr size_t bytes_per_line = 16;
   std::string text = format == word_format::c_initializer ? "{" : "";
   for (size_t at = 0; at < bytes.size(); at += sizeof(uint32_t)) {
      uint32_t word = 0;
      std::memcpy(&word, bytes.data() + at, std::min(sizeof word, bytes.size() - at));
      if (at != 0)
         text += at % bytes_per_line == 0 ? ",\n" : ",";
      fmt::format_to(std::back_inserter(text), "{:#010x}", word);
   }
   return text + (format == word_format::c_initializer ? "}\n" : "\n");
}

std::string escape_for_make(std::string_view path)
{
   // Make would take what follows one of these as a command, or as another kind of prerequisite.
   if (path.find_first_of("\n\r\t;|") != path.npos || path.ends_with('\\'))
      throw failure("the name '{}' cannot be written in a dependency file", path);

   std::string escaped;
   size_t backslashes = 0;
   for (const char letter : path) {
      if (letter == ' ' || letter == '#' || letter == ':')
         escaped.append(backslashes + 1, '\\');
      else if (letter == '$')
         escaped += '$';
      escaped += letter;
      backslashes = letter == '\\' ? backslashes + 1 : 0;
   }
   return escaped;
}

std::string format_statistics_json(const statistics_row &row)
{
   nlohmann::ordered_json object{{"version", statistics_json_version},
                                 {"file", row.file},
                                 {"stage", row.stage},
                                 {"target", row.target}};
   for (const auto &[name, value] : row.values)
      object[name] = value;
   return object.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

std::string format_statistics_table(std::span<const statistics_row> rows)
{
   std::string out;
   for (size_t i = 0; i < rows.size();) {
      std::vector<table_line> lines{heading_of(rows[i])};
      for (; i < rows.size() && heading_of(rows[i]) == lines.front(); i++)
         lines.push_back(cells_of(rows[i]));
      out += format_table(lines, 3);
   }
   return out;
}

std::string format_phases(std::span<const phase_total> phases)
{
   uint64_t total = 0;
   for (const phase_total &phase : phases)
      total += phase.nanoseconds;

   std::string out;
   const auto append = [&](std::string_view name, uint64_t nanoseconds) {
      fmt::format_to(std::back_inserter(out), "{:<24}{:10.3f} ms {:5.1f}%\n", name,
                     double(nanoseconds) / 1e6,
                     100.0 * double(nanoseconds) / double(std::max<uint64_t>(total, 1)));
   };
   for (const phase_total &phase : phases)
      append(phase.name, phase.nanoseconds);
   append("total", total);
   return out;
}

} // namespace tepui::tool
