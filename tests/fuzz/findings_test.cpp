#include "fuzz/targets.h"
#include "support/files.h"

#include <gtest/gtest.h>

#include <filesystem>

namespace tepui::test {
namespace {

TEST(fuzz_targets, find_nothing_in_good_shaders)
{
   for (const std::string &path : files_in("tests/random/shaders")) {
      const std::string text = read_file(path) + "// comp";
      EXPECT_EQ(fuzz_preprocessor(text), "") << path;
      EXPECT_EQ(fuzz_parser(text), "") << path;
   }
}

/// A finding's name starts with that of the target that made it.
TEST(fuzz_targets, find_nothing_in_past_findings)
{
   for (const std::string &path : files_in("tests/fuzz/findings")) {
      const std::string name = std::filesystem::path(path).filename();
      const auto target = name.starts_with("preprocessor-") ? fuzz_preprocessor
                          : name.starts_with("parser-")     ? fuzz_parser
                          : name.starts_with("reader-")     ? fuzz_reader
                                                            : nullptr;
      ASSERT_TRUE(target) << name;
      EXPECT_EQ(target(read_file(path)), "") << name;
   }
}

} // namespace
} // namespace tepui::test
