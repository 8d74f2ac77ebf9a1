#include "random/generator.h"
#include "random/paths.h"
#include "random/shrinker.h"
#include "support/files.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

namespace tepui::test {
namespace {

constexpr const char *usage = R"(usage: random-shaders [options] [FILE or FOLDER...]
Runs seeded random shaders, or the files, on several paths and compares the results.
A random shader that disagrees is shrunk and written to seed-N.comp.

  --first=N       the first seed (0)
  --count=N       how many seeds (100, or none if files are given)
  --size=N        how large the shaders are (100)
  --paths=A,B     compare only the paths whose names start so
  --no-lavapipe   leave out the paths that need lavapipe
  --no-shrink     write a disagreeing shader as it is
  --print         print the shaders instead of running them

Paths:
)";

constexpr unsigned seconds_per_shader = 60;

struct settings {
   uint32_t first = 0;
   std::optional<uint32_t> count;
   int size = default_program_size;
   std::vector<const execution_path *> paths;
   std::vector<std::string> files;
   bool shrinks = true;
   bool prints = false;
};

std::vector<const execution_path *> select_paths(const std::string &prefixes, bool uses_lavapipe)
{
   std::vector<const execution_path *> selected;
   for (const execution_path &path : execution_paths().subspan(1)) {
      bool is_named = false;
      for (size_t at = 0, end = 0; end < prefixes.size(); at = end + 1) {
         end = std::min(prefixes.find(',', at), prefixes.size());
         is_named |= std::string_view(path.name).starts_with(prefixes.substr(at, end - at));
      }
      if ((prefixes.empty() ? path.is_default : is_named) &&
          (uses_lavapipe || !path.needs_lavapipe))
         selected.push_back(&path);
   }
   if (selected.empty() && prefixes != execution_paths()[0].name)
      throw std::invalid_argument("no such path");
   return selected;
}

void add_folder(const std::string &folder, std::vector<std::string> &files)
{
   for (const auto &entry : std::filesystem::directory_iterator(folder))
      files.push_back(entry.path());
   std::ranges::sort(files);
}

settings read_settings(std::span<char *> arguments)
{
   settings result;
   std::string prefixes;
   bool uses_lavapipe = true;
   for (const std::string argument : arguments) {
      const std::string value = argument.substr(argument.find('=') + 1);
      if (argument.starts_with("--first="))
         result.first = std::stoul(value);
      else if (argument.starts_with("--count="))
         result.count = std::stoul(value);
      else if (argument.starts_with("--size="))
         result.size = std::max(std::stoi(value), 1);
      else if (argument.starts_with("--paths="))
         prefixes = value;
      else if (argument == "--no-lavapipe")
         uses_lavapipe = false;
      else if (argument == "--no-shrink")
         result.shrinks = false;
      else if (argument == "--print")
         result.prints = true;
      else if (argument.starts_with('-'))
         throw std::invalid_argument("unknown option");
      else if (std::filesystem::is_directory(argument))
         add_folder(argument, result.files);
      else
         result.files.push_back(argument);
   }
   result.paths = select_paths(prefixes, uses_lavapipe);
   result.count = result.count.value_or(result.files.empty() ? 100 : 0);
   return result;
}

/// Runs the work in a child process, so that a crash or a hang is a finding like any other. Returns
/// the signal that ended it, or 0. Only children start lavapipe, whose threads no fork survives.
int signal_from(const std::function<void()> &work, bool is_quiet = false)
{
   std::fflush(stdout);
   const pid_t child = fork();
   if (child < 0)
      throw std::runtime_error("cannot fork");
   if (child == 0) {
      if (is_quiet)
         close(STDERR_FILENO);
      alarm(seconds_per_shader);
      work();
      std::fflush(stdout);
      _exit(0);
   }
   int status = 0;
   waitpid(child, &status, 0);
   // The sanitizers exit where a plain build would abort.
   return WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status) != 0 ? SIGABRT : 0;
}

struct tally {
   uint32_t failures = 0;
   uint32_t driver_faults = 0;
};

void print_driver_fault(const std::string &shader, const disagreement &found)
{
   fmt::print("{}: {}: {}, but the driver agrees once spirv-opt has rearranged the module\n",
              shader, found.path->name, found.message);
   std::fflush(stdout);
}

class seed_runner {
public:
   explicit seed_runner(const settings &options)
      : options(options),
        shared(*new(mmap(nullptr, sizeof(progress), PROT_READ | PROT_WRITE,
                         MAP_SHARED | MAP_ANONYMOUS, -1, 0)) progress{options.first})
   {
   }

   tally run()
   {
      while (const int signal = signal_from([&] { run_remaining(); })) {
         report_crash(signal);
         shared.seed++;
      }
      return shared.totals;
   }

private:
   struct progress {
      uint32_t seed;
      tally totals;
   };

   void run_remaining()
   {
      for (; shared.seed - options.first < *options.count; shared.seed++) {
         alarm(seconds_per_shader);
         node program = generate_program(shared.seed, options.size);
         const auto found = compare_paths(render_shader(program), options.paths);
         if (found && found->kind == fault::of_driver)
            print_driver_fault(fmt::format("seed {}", shared.seed), *found);
         else if (found)
            report(program, *found);
         shared.totals.driver_faults += found && found->kind == fault::of_driver;
      }
   }

   void report(node &program, disagreement found)
   {
      // Up to the first colon, a message says what kind of failure it is.
      const auto kind_of = [](const disagreement &failure) {
         return std::pair(failure.kind, failure.message.substr(0, failure.message.find(':')));
      };
      const bool is_valid = glslang_accepts(render_shader(program));
      const auto still_fails = [&](const std::string &source) {
         alarm(seconds_per_shader);
         const auto again = compare_paths(source, {&found.path, 1});
         if (!again || again->path != found.path || kind_of(*again) != kind_of(found) ||
             !glslang_accepts(source))
            return false;
         found = *again;
         return true;
      };
      if (options.shrinks && is_valid)
         shrink(program, still_fails);
      save(program, fmt::format("{}: {}", found.path->name, found.message));
   }

   void report_crash(int signal)
   {
      node program = generate_program(shared.seed, options.size);
      std::vector<const execution_path *> suspect;
      const auto crashes = [&](const std::string &source) {
         return signal_from([&] { compare_paths(source, suspect); }, true) == signal;
      };
      bool is_repeated = crashes(render_shader(program));
      for (size_t i = 0; i < options.paths.size() && !is_repeated; i++) {
         suspect = {options.paths[i]};
         is_repeated = crashes(render_shader(program));
      }
      if (options.shrinks && is_repeated && signal != SIGALRM)
         shrink(program, crashes);
      const char *const name = suspect.empty() ? execution_paths()[0].name : suspect[0]->name;
      save(program,
           fmt::format("{}: {}", is_repeated ? name : "not repeatable", strsignal(signal)));
   }

   void save(const node &program, const std::string &problem)
   {
      const std::string path = fmt::format("seed-{}.comp", shared.seed);
      const std::string source = render_shader(program);
      std::ofstream(path) << source;
      fmt::print("{} ({} lines): {}\n", path, std::ranges::count(source, '\n'), problem);
      std::fflush(stdout);
      shared.totals.failures++;
   }

   const settings &options;
   progress &shared;
};

int run(const settings &options)
{
   if (options.prints) {
      for (uint32_t i = 0; i < *options.count; i++)
         fmt::print("{}", render_shader(generate_program(options.first + i, options.size)));
      return 0;
   }
   // Nearly all of the time goes to LLVM inside lavapipe, on code that runs once.
   setenv("GALLIVM_PERF", "nopt", false);
   setenv("MESA_SHADER_CACHE_DISABLE", "true", false);
   auto [failures, driver_faults] = seed_runner(options).run();
   for (const std::string &path : options.files) {
      const auto found = compare_paths(read_file(path), options.paths);
      if (found && found->kind == fault::of_driver) {
         print_driver_fault(path, *found);
         driver_faults++;
      } else if (found) {
         fmt::print("{}: {}: {}\n", path, found->path->name, found->message);
         failures++;
      }
   }
   const size_t total = *options.count + options.files.size();
   fmt::print("{} of {} shaders agree on {} paths\n", total - failures - driver_faults, total,
              options.paths.size() + 1);
   if (driver_faults != 0)
      fmt::print("On {} more, only a driver that contradicts itself disagrees\n", driver_faults);
   return failures != 0;
}

} // namespace
} // namespace tepui::test

int main(int count, char **arguments)
{
   using namespace tepui::test;
   try {
      return run(read_settings({arguments + 1, arguments + count}));
   } catch (const std::logic_error &) {
      fmt::print(stderr, "{}", usage);
      for (const execution_path &path : execution_paths())
         fmt::print(stderr, "  {:26}{}{}\n", path.name, path.description,
                    path.is_default ? "" : " (only if named)");
   } catch (const std::exception &error) {
      fmt::print(stderr, "random-shaders: {}\n", error.what());
   }
   return 2;
}
