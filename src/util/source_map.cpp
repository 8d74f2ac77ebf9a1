#include "util/source_map.h"

#include <algorithm>
#include <cassert>

namespace tepui {

source_map::added_file source_map::add_file(std::string_view name, std::string text)
{
   file &added = files.emplace_back(std::string(name), std::move(text));
   const source_location start{next_offset};
   ranges.push_back({start.offset, &added});
   next_offset += added.text.size() + 1;
   return {added.text, start};
}

source_location source_map::add_position(std::string_view name, uint32_t line, uint32_t column)
{
   ranges.push_back({next_offset, nullptr, {keep_name(name), line, column}});
   return {next_offset++};
}

void source_map::renumber(source_location from, uint32_t line, std::string_view name)
{
   const range &found = range_of(from);
   assert(found.contents);
   std::vector<renumbering> &renumberings = found.contents->renumberings;
   if (!name.empty())
      name = keep_name(name);
   else
      name = renumberings.empty() ? found.contents->name : renumberings.back().name;
   renumberings.push_back({from.offset - found.start, line, name});
}

source_position source_map::resolve(source_location location) const
{
   if (!location.is_known())
      return {};
   const range &found = range_of(location);
   if (!found.contents)
      return found.position;

   const file &contents = *found.contents;
   const uint32_t offset = location.offset - found.start;
   const uint32_t index = contents.line_index(offset);
   const uint32_t line_start = contents.line_starts[index];
   const uint32_t line_end = contents.line_starts[index + 1] - 1;
   std::string_view text =
      std::string_view(contents.text).substr(line_start, line_end - line_start);
   if (text.ends_with('\r'))
      text.remove_suffix(1);

   source_position position{contents.name, index + 1, offset - line_start + 1, text};
   auto after = std::ranges::upper_bound(contents.renumberings, offset, {}, &renumbering::offset);
   if (after != contents.renumberings.begin()) {
      const renumbering &latest = *(after - 1);
      position.file = latest.name;
      position.line = latest.line + index - contents.line_index(latest.offset);
   }
   return position;
}

source_map::file_text source_map::file_at(source_location location) const
{
   const file *contents = location.is_known() ? range_of(location).contents : nullptr;
   return contents ? file_text{contents->name, contents->text} : file_text{};
}

uint32_t source_map::physical_line(source_location location) const
{
   const range &held = range_of(location);
   return held.contents->line_index(location.offset - held.start) + 1;
}

uint32_t source_map::file::line_index(uint32_t offset) const
{
   if (line_starts.empty()) {
      line_starts.push_back(0);
      for (uint32_t i = 0; i < text.size(); i++) {
         if (text[i] == '\n' || (text[i] == '\r' && text[i + 1] != '\n'))
            line_starts.push_back(i + 1);
      }
      line_starts.push_back(text.size() + 1);
   }
   return std::ranges::upper_bound(line_starts, offset) - line_starts.begin() - 1;
}

const source_map::range &source_map::range_of(source_location location) const
{
   assert(location.is_known() && location.offset < next_offset);
   return *(std::ranges::upper_bound(ranges, location.offset, {}, &range::start) - 1);
}

std::string_view source_map::keep_name(std::string_view name)
{
   if (names.empty() || names.back() != name)
      names.emplace_back(name);
   return names.back();
}

} // namespace tepui
