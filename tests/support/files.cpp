#include "support/files.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>

namespace tepui::test {

std::string read_file(const std::string &path)
{
   std::ifstream file(path, std::ios::binary);
   if (!file)
      throw std::runtime_error("cannot read " + path);
   return {std::istreambuf_iterator<char>(file), {}};
}

std::vector<std::string> files_in(const std::string &relative)
{
   std::vector<std::string> paths;
   for (const auto &entry : std::filesystem::directory_iterator(source_path(relative))) {
      if (entry.is_regular_file())
         paths.push_back(entry.path());
   }
   if (paths.empty())
      throw std::runtime_error("no files in " + relative);
   std::ranges::sort(paths);
   return paths;
}

std::string test_name_of(const std::string &path)
{
   std::string name = std::filesystem::path(path).filename();
   std::ranges::replace_if(name, [](unsigned char letter) { return !std::isalnum(letter); }, '_');
   return name;
}

} // namespace tepui::test
