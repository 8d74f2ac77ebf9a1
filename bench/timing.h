#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <ctime>
#include <fstream>
#include <iostream>
#include <iterator>
#include <sstream>
#include <string>
#include <vector>

namespace tepui::bench {

struct source_file {
   std::string path;
   std::string text;
};

struct settings {
   int repeat = 3;
   bool optimizes = false;
   std::string target = "spirv";
};

inline settings read_settings(int argc, char **argv)
{
   settings result;
   for (const std::string &flag : std::vector<std::string>(argv + 1, argv + argc)) {
      const std::string value = flag.substr(flag.find('=') + 1);
      if (flag == "-O" || flag == "-O0")
         result.optimizes = flag == "-O";
      else if (flag.starts_with("--repeat="))
         result.repeat = std::max(1, std::stoi(value));
      else if (flag.starts_with("--target="))
         result.target = value;
      else
         throw std::runtime_error("the flags are -O, -O0, --repeat=N and --target=T");
   }
   return result;
}

inline std::vector<source_file> read_files(const std::string &line)
{
   std::vector<source_file> files;
   std::istringstream words(line);
   for (std::string path; words >> path;) {
      std::ifstream file(path, std::ios::binary);
      if (!file)
         throw std::runtime_error("cannot read " + path);
      files.push_back({path, {std::istreambuf_iterator<char>(file), {}}});
   }
   return files;
}

/// Unlike getrusage(), this does not count what the parent held before exec.
inline long peak_kilobytes()
{
   std::ifstream status("/proc/self/status");
   std::string word;
   while (status >> word && word != "VmHWM:")
      continue;
   long kilobytes = 0;
   status >> kilobytes;
   return kilobytes;
}

/// Times `compile` on the files of each line of standard input. It returns the bytes that it made,
/// or throws. Each row printed is the first file, a key and a value, between tabs; times are those
/// of the fastest run.
template <typename Compile>
void time_each_line(int repeat, Compile compile)
{
   using milliseconds = std::chrono::duration<double, std::milli>;
   for (std::string line; std::getline(std::cin, line);) {
      const std::vector<source_file> files = read_files(line);
      if (files.empty())
         continue;
      const char *name = files.front().path.c_str();
      try {
         milliseconds wall = std::chrono::hours(1);
         milliseconds processor = wall;
         size_t bytes = 0;
         for (int i = 0; i < repeat; i++) {
            const std::clock_t ticks = std::clock();
            const auto start = std::chrono::steady_clock::now();
            bytes = compile(files);
            wall = std::min<milliseconds>(wall, std::chrono::steady_clock::now() - start);
            processor = std::min(processor,
                                 milliseconds(1e3 * double(std::clock() - ticks) / CLOCKS_PER_SEC));
         }
         std::printf("%s\tms\t%.4f\n%s\tprocessor_ms\t%.4f\n%s\tbytes\t%zu\n", name, wall.count(),
                     name, processor.count(), name, bytes);
      } catch (const std::runtime_error &error) {
         const std::string message = error.what();
         std::printf("%s\terror\t%s\n", name, message.substr(0, message.find('\n')).c_str());
      }
   }
   std::printf("\tpeak_kilobytes\t%ld\n", peak_kilobytes());
}

} // namespace tepui::bench
