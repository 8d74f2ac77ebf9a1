#include "support/files.h"
#include "util/file.h"
#include "vulkan/harness.h"

#include <filesystem>

namespace tepui::test {

namespace {

/// The text of every claim in this folder's tests.
std::string all_claims()
{
   const std::string_view opening = "NEEDS(\"";
   std::string claims;
   for (const auto &entry :
        std::filesystem::recursive_directory_iterator(source_path("tests/vulkan"))) {
      if (!entry.path().string().ends_with("_test.cpp"))
         continue;
      std::string text;
      EXPECT_FALSE(tepui::read_file(entry.path(), SIZE_MAX / 2, text));
      for (size_t at = 0; (at = text.find(opening, at)) != text.npos; at += opening.size())
         claims += text.substr(at, text.find(')', at) - at);
   }
   return claims;
}

TEST(claims, cover_each_feature_and_extension)
{
   gpu plain({.validates = false});
   if (!plain.is_tepui())
      GTEST_SKIP() << "the tests are for what Tepui has";
   for (const char *of_the_loader : {"VK_EXT_debug_report", "VK_KHR_portability_enumeration",
                                     "VK_LUNARG_direct_driver_loading"})
      plain.enabled.erase(of_the_loader);

   const std::string claims = all_claims();
   std::string unclaimed;
   for (const std::string &name : plain.enabled) {
      if (claims.find('"' + name + '"') == claims.npos)
         unclaimed += ' ' + name;
   }
   EXPECT_GT(plain.enabled.size(), 50U);
   EXPECT_EQ(unclaimed, "");
}

} // namespace

} // namespace tepui::test
