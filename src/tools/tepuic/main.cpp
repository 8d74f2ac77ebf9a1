#include "tools/tepuic/argument_files.h"
#include "tools/tepuic/comparison.h"
#include "tools/tepuic/glslang_mode.h"
#include "tools/tepuic/job.h"
#include "tools/tepuic/progress.h"
#include "util/thread_pool.h"

#include <algorithm>
#include <csignal>
#include <map>
#include <set>

namespace tepui::tool {
namespace {

constexpr char program_name[] = "tepuic";

void print(std::string text)
{
   const output_file file{"-", std::move(text)};
   write_files({&file, 1});
}

/// Writes what the jobs made in the order of the jobs, whichever finishes first, so that nothing
/// depends on the number of threads.
class ordered_writer {
public:
   ordered_writer(std::span<const job> jobs, const command &given)
      : jobs(jobs), report_file(given.report_file), progress(jobs.size())
   {
      protect(given.batch_file);
      for (const job &work : jobs) {
         for (const input_file &input : work.inputs)
            protect(input.path);
      }
   }

   /// For any thread. One at a time writes all that is ready, while the others go on compiling.
   void deliver(size_t index, outcome made)
   {
      std::unique_lock lock(mutex);
      waiting.emplace(index, std::move(made));
      while (auto ready = waiting.extract(next)) {
         lock.unlock();
         write(jobs[ready.key()], ready.mapped());
         progress.show(ready.key() + 1);
         lock.lock();
         next++;
      }
   }

   exit_status finish()
   {
      progress.hide();
      if (!phases.empty())
         write_standard_error(format_phases(phases));
      if (!table_rows.empty())
         print(format_statistics_table(table_rows));
      if (!report.empty()) {
         check_destination(jobs[0], report_file);
         const output_file page{report_file, format_report(report)};
         write_files({&page, 1});
      }
      return status;
   }

private:
   void protect(const std::string &path)
   {
      if (const std::optional<file_identity> identity = identify_file(path))
         sources.insert(*identity);
   }

   void check_destination(const job &work, const std::string &path)
   {
      const std::optional<file_identity> identity =
         is_standard_output(path) ? std::nullopt : identify_file(path);
      if (identity && sources.contains(*identity))
         throw failure("'{}' is an input, and would be overwritten; name another output with -o",
                       path);
      if (!written.insert(path).second && identity)
         write_standard_error(fmt::format(
            "{}: warning: '{}' replaces an earlier output of the same name\n", work.origin, path));
   }

   void add_phase(const phase_total &phase)
   {
      const auto total = std::ranges::find(phases, phase.name, &phase_total::name);
      if (total == phases.end())
         phases.push_back(phase);
      else
         total->nanoseconds += phase.nanoseconds;
   }

   void write(const job &work, outcome &made)
   {
      status = std::max(status, made.status);
      if (!made.messages.empty() || std::ranges::count(made.files, "-", &output_file::path))
         progress.hide();
      write_standard_error(made.messages);
      try {
         if (!made.listed_messages.empty())
            print(std::move(made.listed_messages));
         for (const phase_total &phase : made.phases)
            add_phase(phase);
         for (const std::string &path : made.included_files)
            protect(path);
         for (const output_file &file : made.files)
            check_destination(work, file.path);
         write_files(made.files);
         std::ranges::move(made.table_rows, std::back_inserter(table_rows));
         std::ranges::move(made.report, std::back_inserter(report));
      } catch (const std::exception &error) {
         progress.hide();
         write_standard_error(error_line(work.origin, error.what()));
         status = exit_status::usage_or_io;
      }
   }

   std::span<const job> jobs;
   const std::string report_file;
   progress_line progress;
   std::mutex mutex;
   std::map<size_t, outcome> waiting;
   size_t next = 0;

   std::set<file_identity> sources;
   std::set<std::string> written;
   std::vector<statistics_row> table_rows;
   std::vector<report_entry> report;
   std::vector<phase_total> phases;
   exit_status status = exit_status::done;
};

void add_batch_line(std::string_view line, const command &given, std::vector<std::string> arguments,
                    const std::string &origin, std::vector<job> &jobs)
{
   const std::vector<std::string> words = expand_response_files(split_arguments(line));
   if (words.empty())
      return;
   arguments.insert(arguments.end(), words.begin(), words.end());
   command asked = parse_command(arguments);
   if (asked.batch_file != given.batch_file || asked.report_file != given.report_file ||
       asked.compares || asked.show_help || asked.show_version)
      throw failure(
         "--batch, --report, --compare, --help and --version cannot be used inside a batch");
   add_jobs(std::move(asked), origin, jobs);
}

std::vector<job> read_batch(const command &given, const std::vector<std::string> &arguments)
{
   std::vector<job> jobs;
   size_t number = 0;
   for (const std::string &line : read_lines(given.batch_file)) {
      const std::string origin = fmt::format("{}:{}", given.batch_file, ++number);
      try {
         add_batch_line(line, given, arguments, origin, jobs);
      } catch (const failure &error) {
         jobs.push_back({.origin = origin, .usage_error = error.what()});
      }
   }
   return jobs;
}

void check_standard_input(const command &given, std::span<const job> jobs)
{
   size_t readers = given.batch_file == "-";
   for (const job &work : jobs)
      readers += std::ranges::count(work.inputs, "-", &input_file::path);
   if (readers > 1)
      throw failure("standard input can be read only once");
}

exit_status run(const command &given, const std::vector<std::string> &arguments)
{
   if (given.show_help || given.show_version) {
      print(given.show_help ? given.glslang ? glslang_help_text : help_text
                            : fmt::format("tepuic {}\n", tepui_version()));
      return exit_status::done;
   }

   if (given.compares) {
      const comparison compared = compare_statistics(given);
      print(compared.summary);
      write_standard_error(compared.complaints);
      return compared.complaints.empty() ? exit_status::done : exit_status::input_errors;
   }

   std::vector<job> jobs;
   if (given.batch_file.empty())
      add_jobs(given, program_name, jobs);
   else
      jobs = read_batch(given, arguments);
   check_standard_input(given, jobs);

   ordered_writer writer(jobs, given);
   thread_pool pool(std::min<size_t>(given.threads, jobs.size()));
   pool.for_each(jobs.size(), [&](size_t i) { writer.deliver(i, run_job(jobs[i])); });
   return writer.finish();
}

} // namespace
} // namespace tepui::tool

int main(int argc, char **argv)
{
   using namespace tepui::tool;

   // A closed pipe or a quota is then a failed write, which leaves no partial file.
   std::signal(SIGPIPE, SIG_IGN);
   std::signal(SIGXFSZ, SIG_IGN);
   const bool is_glslang = argc > 0 && is_glslang_name(argv[0]);
   exit_status status = exit_status::usage_or_io;
   try {
      const std::vector<std::string> arguments =
         expand_response_files({argv + std::min(argc, 1), argv + argc});
      status =
         run(is_glslang ? parse_glslang_command(arguments) : parse_command(arguments), arguments);
   } catch (const std::exception &error) {
      write_standard_error(error_line(program_name, error.what()));
   }
   return is_glslang ? glslang_status(status) : int(status);
}
