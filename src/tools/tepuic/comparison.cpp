#include "tools/tepuic/comparison.h"

#include "tools/tepuic/argument_files.h"
#include "tools/tepuic/failure.h"
#include "tools/tepuic/formats.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <map>

namespace tepui::tool {
namespace {

constexpr size_t worst_shown = 10;

/// File, stage, target, and how many shaders before it had the same: a file may be in many
/// pipelines.
using shader_key = std::tuple<std::string, std::string, std::string, size_t>;
using statistics_run = std::map<shader_key, statistics_row>;

statistics_row parse_row(const std::string &line)
{
   const auto object = nlohmann::ordered_json::parse(line);
   if (object.at("version") > statistics_json_version)
      throw failure("it is from a later version of tepuic");
   statistics_row row{object.at("file"), object.at("stage"), object.at("target")};
   for (const auto &[name, value] : object.items()) {
      if (name != "version" && value.is_number_unsigned())
         row.values.emplace_back(name, value);
   }
   return row;
}

std::vector<statistics_row> read_rows(const std::string &path)
{
   std::vector<statistics_row> rows;
   size_t number = 0;
   for (const std::string &line : read_lines(path)) {
      number++;
      try {
         if (line.find_first_not_of(" \t") != line.npos)
            rows.push_back(parse_row(line));
      } catch (const std::exception &error) {
         throw failure("{}:{}: this is not a line of --stats=json: {}", path, number, error.what());
      }
   }
   if (rows.empty())
      throw failure("'{}' holds no statistics", path);
   return rows;
}

statistics_run read_run(const std::string &path)
{
   std::vector<statistics_row> rows = read_rows(path);
   // Two runs of one target each are compared even if those differ.
   const bool has_one_target =
      std::ranges::count(rows, rows[0].target, &statistics_row::target) == std::ssize(rows);
   statistics_run run;
   std::map<shader_key, size_t> seen;
   for (statistics_row &row : rows) {
      shader_key key{row.file, row.stage, has_one_target ? "" : row.target, 0};
      const size_t repeats = seen[key]++;
      std::get<3>(key) = repeats;
      run.emplace(std::move(key), std::move(row));
   }
   return run;
}

struct change {
   uint64_t before = 0;
   uint64_t after = 0;

   double percent() const
   {
      return before == after ? 0 : 100 * (double(after) - double(before)) / double(before);
   }

   std::string shown() const
   {
      return std::isinf(percent()) ? "new" : fmt::format("{:+.2f}%", percent());
   }

   /// In percent; negative for an improvement.
   double harm_to(std::string_view statistic) const
   {
      const bool more_is_better = statistic == "waves_per_simd" || statistic == "threads_per_eu" ||
                                  statistic == "simd_width";
      return statistic == "wave_size" ? 0 : more_is_better ? -percent() : percent();
   }
};

class comparer {
public:
   void add(const statistics_row &before, const statistics_row &after)
   {
      for (const auto &[name, value] : after.values) {
         const auto old =
            std::ranges::find(before.values, name, &std::pair<std::string, uint64_t>::first);
         if (old != before.values.end())
            add(after, name, {old->second, value});
      }
   }

   std::string summarize()
   {
      std::vector<table_line> lines{{"statistic", "before", "after", "change", "helped", "hurt"}};
      for (const total &each : totals) {
         lines.push_back({each.name, std::to_string(each.sum.before),
                          std::to_string(each.sum.after), each.sum.shown(),
                          std::to_string(each.helped), std::to_string(each.hurt)});
      }
      std::string text = format_table(lines, 1);
      if (worsened.empty())
         return text;

      std::ranges::stable_sort(worsened, std::greater(), [](const regression &each) {
         return each.values.harm_to(each.name);
      });
      worsened.resize(std::min(worsened.size(), worst_shown));
      lines = {{"worst changes", "stage", "statistic", "before", "after", "change"}};
      for (const auto &[shader, name, values] : worsened) {
         lines.push_back({shader->file, shader->stage, name, std::to_string(values.before),
                          std::to_string(values.after), values.shown()});
      }
      return text + '\n' + format_table(lines, 3);
   }

   std::string complain(double threshold) const
   {
      std::string text;
      for (const total &each : totals) {
         if (each.sum.harm_to(each.name) > threshold) {
            text +=
               fmt::format("tepuic: {} went from {} to {}, which is past the threshold of {}%\n",
                           each.name, each.sum.before, each.sum.after, threshold);
         }
      }
      return text;
   }

private:
   struct total {
      std::string name;
      change sum;
      size_t helped = 0;
      size_t hurt = 0;
   };

   struct regression {
      const statistics_row *shader;
      std::string name;
      change values;
   };

   void add(const statistics_row &shader, const std::string &name, change values)
   {
      auto found = std::ranges::find(totals, name, &total::name);
      if (found == totals.end())
         found = totals.insert(found, {name});
      found->sum.before += values.before;
      found->sum.after += values.after;
      found->helped += values.harm_to(name) < 0;
      found->hurt += values.harm_to(name) > 0;
      if (values.harm_to(name) > 0)
         worsened.push_back({&shader, name, values});
   }

   std::vector<total> totals;
   std::vector<regression> worsened;
};

} // namespace

comparison compare_statistics(const command &asked)
{
   if (asked.inputs.size() != 2)
      throw failure("--compare needs two files: the old statistics, then the new");
   const statistics_run before = read_run(asked.inputs[0].path);
   const statistics_run after = read_run(asked.inputs[1].path);

   comparer differences;
   size_t shared = 0;
   std::string first_lost;
   for (const auto &[key, row] : before) {
      const auto same = after.find(key);
      if (same != after.end()) {
         differences.add(row, same->second);
         shared++;
      } else if (first_lost.empty()) {
         first_lost = fmt::format("the {} shader of '{}'", row.stage, row.file);
      }
   }
   const size_t lost = before.size() - shared;
   comparison result{fmt::format("{} shaders compared, {} lost, {} gained\n\n{}", shared, lost,
                                 after.size() - shared, differences.summarize())};
   if (asked.threshold) {
      result.complaints = differences.complain(*asked.threshold);
      // One that no longer compiles would otherwise pass unseen.
      if (lost)
         result.complaints += fmt::format("tepuic: the new run lacks {}{}\n", first_lost,
                                          lost > 1 ? fmt::format(", and {} more", lost - 1) : "");
   }
   return result;
}

} // namespace tepui::tool
