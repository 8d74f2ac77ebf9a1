#include "tools/tepuic/report.h"

#include "tools/tepuic/report_assets.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>
#include <set>

namespace tepui::tool {
namespace {

using nlohmann::json;

std::string escape_html(std::string_view text)
{
   std::string escaped;
   for (const char letter : text) {
      if (std::string_view("&<>\"'").find(letter) != std::string_view::npos)
         escaped += fmt::format("&#{};", int(letter));
      else
         escaped += letter;
   }
   return escaped;
}

/// Assembly may be padded into columns, for which the page has no room.
std::string without_padding(std::string_view text)
{
   std::string squeezed;
   for (const char letter : text) {
      if (letter != ' ' || !(squeezed.empty() || squeezed.ends_with(' ')))
         squeezed += letter;
   }
   return squeezed;
}

/// One shader, with a column for its source and one for each target.
class report_section {
public:
   void add(const report_entry &entry)
   {
      const json analysis = json::parse(entry.analysis);
      if (targets.empty()) {
         title = fmt::format("{} ({})", escape_html(entry.statistics.file), entry.statistics.stage);
      }
      std::vector<size_t> places;
      for (const json &source : analysis.at("sources"))
         places.push_back(place_of(source));
      targets +=
         summary_of(entry.statistics, analysis) + code_of(analysis.at("instructions"), places);
   }

   std::string html() const
   {
      std::string text = fmt::format("<section><h2>{}</h2><div class=columns>\n<div "
                                     "class=summary><h3>Source</h3><p class=figures>"
                                     "Point at a line to see its instructions, and click to bring "
                                     "them into view. Grey lines left "
                                     "none.</p></div>\n<div class='code source'>",
                                     title);
      for (size_t place = 0; place < sources.size(); place++)
         text += lines_of(place);
      return text + "</div>\n" + targets + "</div></section>\n";
   }

private:
   size_t place_of(const json &source)
   {
      const size_t place = std::ranges::find(sources, source) - sources.begin();
      if (place == sources.size())
         sources.push_back(source);
      return place;
   }

   static std::string summary_of(const statistics_row &row, const json &analysis)
   {
      std::string figures;
      for (const auto &[name, value] : row.values)
         figures += fmt::format("{}{}&nbsp;<b>{}</b>", figures.empty() ? "" : ", ", name, value);

      // The plot's units are instructions and registers.
      const json &instructions = analysis.at("instructions");
      uint32_t most = 0;
      for (const json &instruction : instructions)
         most = std::max<uint32_t>(most, instruction.at("live_registers"));
      std::string outline;
      for (const json &instruction : instructions)
         outline += fmt::format("V{}h1", most - instruction.at("live_registers").get<uint32_t>());
      return fmt::format(
         "<div class=summary><h3>{0}</h3><p class=figures>{1}</p><p>{2}</p><p class=figures>Live "
         "vector registers along the program, and in the margin: at most <b>{3}</b></p>"
         "<svg viewBox='0 0 {4} {3}' preserveAspectRatio=none role=img aria-label='Live registers'>"
         "<path d='M0 {3}{5}V{3}z'/></svg></div>\n",
         escape_html(row.target), figures, escape_html(analysis.at("occupancy").get<std::string>()),
         most, instructions.size(), outline);
   }

   std::string code_of(const json &instructions, std::span<const size_t> places)
   {
      std::string text = "<div class=code>";
      for (size_t index = 0; const json &instruction : instructions) {
         if (instruction.contains("label"))
            text += fmt::format("<div class=label>{}:</div>",
                                escape_html(instruction["label"].get<std::string>()));
         text += fmt::format("<div data-index={} data-margin={}", index++,
                             instruction.at("live_registers").get<uint32_t>());
         if (instruction.contains("line")) {
            const std::pair<size_t, size_t> line{places[instruction["source"]],
                                                 instruction["line"]};
            used_lines.insert(line);
            text += fmt::format(" data-line={}-{}", line.first, line.second);
         }
         text += fmt::format(
            ">{}</div>", escape_html(without_padding(instruction.at("text").get<std::string>())));
      }
      return text + "</div>\n";
   }

   std::string lines_of(size_t place) const
   {
      std::string text = fmt::format("<div class=name>{}</div>",
                                     escape_html(sources[place].at("name").get<std::string>()));
      const auto add_line = [&](size_t number, std::string_view line) {
         text += fmt::format("<div data-margin={}{}>{}</div>", number,
                             used_lines.contains({place, number})
                                ? fmt::format(" data-line={}-{}", place, number)
                                : "",
                             escape_html(line));
      };
      std::string_view rest = sources[place].at("text").get_ref<const std::string &>();
      // SPIR-V may have line numbers with no text.
      for (const auto &[file, number] : used_lines) {
         if (rest.empty() && file == place)
            add_line(number, "");
      }
      for (size_t number = 1; !rest.empty(); number++) {
         const size_t end = std::min(rest.find_first_of("\r\n"), rest.size());
         add_line(number, rest.substr(0, end));
         rest.remove_prefix(
            std::min(end + (rest.substr(end).starts_with("\r\n") ? 2 : 1), rest.size()));
      }
      return text;
   }

   std::string title;
   std::vector<json> sources;
   std::set<std::pair<size_t, size_t>> used_lines;
   std::string targets;
};

} // namespace

std::string format_report(std::span<const report_entry> entries)
{
   // A file may be in several pipelines: each target's nth shader of a name goes to its nth
   // section.
   using shader_name = std::pair<std::string, std::string>;
   std::map<shader_name, std::vector<size_t>> sections_by_name;
   std::map<std::pair<shader_name, std::string>, size_t> seen;
   std::vector<report_section> sections;
   for (const report_entry &entry : entries) {
      const shader_name name{entry.statistics.file, entry.statistics.stage};
      std::vector<size_t> &own = sections_by_name[name];
      const size_t repeats = seen[{name, entry.statistics.target}]++;
      if (repeats == own.size()) {
         own.push_back(sections.size());
         sections.emplace_back();
      }
      sections[own[repeats]].add(entry);
   }

   std::string page =
      fmt::format("<!DOCTYPE html>\n<html lang=en><meta charset=utf-8>"
                  "<title>Tepui report</title><style>{}</style>\n<h1>Tepui report</h1>\n",
                  report_style);
   for (const report_section &section : sections)
      page += section.html();
   return page + fmt::format("<script>{}</script>\n", report_script);
}

} // namespace tepui::tool
