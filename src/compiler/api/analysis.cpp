#include "compiler/api/analysis.h"

#include "util/source_map.h"

#include <nlohmann/json.hpp>

namespace tepui {

namespace {

constexpr int analysis_version = 1;

using json = nlohmann::ordered_json;

/// The files that instructions come from, each once.
class source_list {
public:
   explicit source_list(const source_map &sources) : sources(sources) {}

   void place(source_location location, json &instruction)
   {
      // Lines are those of the text as it is shown, whatever `#line` says.
      const source_map::file_text held = sources.file_at(location);
      const source_position position = sources.resolve(location);
      if (held.name.empty() && position.line == 0)
         return;
      const std::string_view name = held.name.empty() ? position.file : held.name;
      const auto known = std::ranges::find(names, name);
      instruction["source"] = known - names.begin();
      instruction["line"] = held.name.empty() ? position.line : sources.physical_line(location);
      if (known == names.end()) {
         names.push_back(name);
         entries.push_back({{"name", name}, {"text", held.text}});
      }
   }

   json entries = json::array();

private:
   const source_map &sources;
   std::vector<std::string_view> names;
};

} // namespace

std::string format_analysis(const generated_code &code, const source_map &sources)
{
   source_list files(sources);
   json instructions = json::array();
   for (const listed_instruction &listed : code.listing) {
      json instruction{{"text", listed.text}, {"live_registers", listed.live_registers}};
      if (!listed.label.empty())
         instruction["label"] = listed.label;
      if (listed.location.is_known())
         files.place(listed.location, instruction);
      instructions.push_back(std::move(instruction));
   }
   const json analysis{{"version", analysis_version},
                       {"occupancy", code.occupancy},
                       {"sources", std::move(files.entries)},
                       {"instructions", std::move(instructions)}};
   return analysis.dump(-1, ' ', false, json::error_handler_t::replace) + '\n';
}

} // namespace tepui
