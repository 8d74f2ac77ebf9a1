#include "util/diagnostics.h"
#include "util/limits.h"
#include "util/source_map.h"

#include <gtest/gtest.h>

namespace tepui {
namespace {

TEST(diagnostics, shows_the_line_and_a_caret)
{
   source_map sources;
   diagnostics log(sources);
   const auto file = sources.add_file("a.frag", "first\r\n\tint x;\r\n");
   log.error(file.start.advanced(12), "'{}' is wrong", "x");
   EXPECT_EQ(log.render(), "a.frag:2:6: error: 'x' is wrong\n\tint x;\n\t    ^\n");
}

TEST(diagnostics, follows_line_directives)
{
   source_map sources;
   const auto file = sources.add_file("a.frag", "a\nb\nc\nd");
   sources.renumber(file.start.advanced(2), 40, "other.glsl");
   const source_position position = sources.resolve(file.start.advanced(6));
   EXPECT_EQ(position.file, "other.glsl");
   EXPECT_EQ(position.line, 42U);
   EXPECT_EQ(position.line_text, "d");
   EXPECT_EQ(sources.resolve(file.start).file, "a.frag");
}

TEST(diagnostics, drops_the_notes_of_an_ignored_warning)
{
   source_map sources;
   diagnostics log(sources, warning_policy::ignore);
   log.warning({}, "unheard");
   log.note({}, "also unheard");
   log.error(sources.add_position("a.spv", 0, 0), "heard");
   EXPECT_EQ(log.render(), "a.spv: error: heard\n");
}

TEST(diagnostics, stops_after_too_many_errors)
{
   source_map sources;
   diagnostics log(sources, warning_policy::treat_as_error);
   for (uint32_t i = 0; i < limits::errors; i++)
      log.warning({}, "again");
   EXPECT_THROW(log.error({}, "once more"), compile_abandoned);
}

} // namespace
} // namespace tepui
