#include "compiler/targets/listing.h"

#include "util/source_map.h"

#include <fmt/core.h>

#include <algorithm>

namespace tepui {

namespace {

std::string quote_line(const source_position &position)
{
   // A line is quoted wherever its instructions go on, so a very long one would swamp the listing.
   constexpr size_t longest_quote = 200;
   std::string_view text = position.line_text;
   text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
   std::string quote = fmt::format("{}:{}:{}{}", position.file, position.line,
                                   text.empty() ? "" : " ", text.substr(0, longest_quote));
   // Nothing in a name or a line may end the comment.
   std::ranges::replace_if(quote, [](unsigned char letter) { return letter < ' '; }, ' ');
   return quote;
}

} // namespace

std::string print_instructions(std::span<const listed_instruction> listing,
                               const source_map &sources, std::string_view comment)
{
   std::string text;
   source_position quoted;
   for (const listed_instruction &instruction : listing) {
      if (!instruction.label.empty())
         text += instruction.label + ":\n";
      const source_position position = instruction.location.is_known()
                                          ? sources.resolve(instruction.location)
                                          : source_position();
      if (position.line && (position.line != quoted.line || position.file != quoted.file)) {
         text += fmt::format("{} {}\n", comment, quote_line(position));
         quoted = position;
      }
      text += fmt::format("\t{}\n", instruction.text);
   }
   return text;
}

} // namespace tepui
