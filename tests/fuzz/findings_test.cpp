#include "fuzz/targets.h"
#include "support/files.h"

#include <gtest/gtest.h>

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

} // namespace
} // namespace tepui::test
