#include "compiler/api/compile.h"
#include "support/files.h"
#include "util/limits.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <sstream>

namespace tepui {
namespace {

/// For OpenGL it stops where a driver's glCompileShader does.
compile_result compile_glsl(std::string_view name, std::string_view text, bool is_opengl = false)
{
   compile_options options;
   options.environment = is_opengl ? TEPUI_ENVIRONMENT_OPENGL : TEPUI_ENVIRONMENT_VULKAN_1_3;
   options.outputs = is_opengl ? 0 : TEPUI_OUTPUT_SPIRV;
   const compile_input input{name, text};
   return compile(options, {&input, 1});
}

/// One shader of a `.cases` file. It follows a line `=== NAME.STAGE`, which may end in `opengl`.
/// `// error: TEXT` and `// warning: TEXT` expect a message on their line that contains the text,
/// and `// note: TEXT` a note anywhere. There may be no other errors or warnings.
struct annotated_shader {
   struct expectation {
      severity level;
      uint32_t line;
      std::string text;
   };

   std::string name;
   bool is_opengl = false;
   std::string text;
   uint32_t line_count = 0;
   std::vector<expectation> expectations;

   void add_line(const std::string &line)
   {
      static const std::pair<std::string_view, severity> markers[] = {
         {"// error: ", severity::error},
         {"// warning: ", severity::warning},
         {"// note: ", severity::note},
      };
      text += line + "\n";
      line_count++;
      for (const auto &[marker, level] : markers) {
         for (size_t at = line.find(marker); at != line.npos; at = line.find(marker, at)) {
            at += marker.size();
            expectations.push_back({level, line_count, line.substr(at, line.find(" //", at) - at)});
         }
      }
   }
};

std::vector<annotated_shader> read_cases(const std::string &path)
{
   std::vector<annotated_shader> shaders;
   std::istringstream lines(test::read_file(path));
   for (std::string line; std::getline(lines, line);) {
      if (line.starts_with("=== "))
         shaders.push_back({line.substr(4, line.find(' ', 4) - 4), line.ends_with(" opengl")});
      else if (!shaders.empty())
         shaders.back().add_line(line);
   }
   return shaders;
}

void check_messages(annotated_shader shader)
{
   const compile_result result = compile_glsl(shader.name, shader.text, shader.is_opengl);
   for (const resolved_diagnostic &message : result.messages) {
      const auto expected = std::ranges::find_if(shader.expectations, [&](const auto &entry) {
         return entry.level == message.level &&
                (entry.line == message.line || entry.level == severity::note) &&
                message.message.find(entry.text) != std::string::npos;
      });
      if (expected != shader.expectations.end())
         shader.expectations.erase(expected);
      else if (message.level != severity::note)
         ADD_FAILURE() << shader.name << ":" << message.line << ": unexpected: " << message.message;
   }
   for (const auto &missing : shader.expectations)
      ADD_FAILURE() << shader.name << ":" << missing.line << ": missing: " << missing.text;
}

class glsl_diagnostics : public testing::TestWithParam<std::string> {};

TEST_P(glsl_diagnostics, are_those_in_the_comments)
{
   const std::vector<annotated_shader> shaders = read_cases(GetParam());
   ASSERT_FALSE(shaders.empty());
   for (const annotated_shader &shader : shaders)
      check_messages(shader);
}

INSTANTIATE_TEST_SUITE_P(files, glsl_diagnostics,
                         testing::ValuesIn(test::files_in("tests/glsl/diagnostics")),
                         [](const auto &file) { return test::test_name_of(file.param); });

TEST(glsl_cases, pass_or_fail_as_they_are_named)
{
   for (const std::string &path : test::files_in("tests/cases")) {
      if (path.ends_with(".shader_test"))
         continue;
      const compile_result result = compile_glsl(path, test::read_file(path));
      const bool must_pass = path.find(".pass.") != std::string::npos;
      EXPECT_EQ(result.status, must_pass ? TEPUI_SUCCESS : TEPUI_ERROR_INPUT) << path << result.log;
   }
}

/// A statement in `main`: `open` repeated, the middle, then `close` repeated.
std::string nested(uint32_t depth, std::string_view open, std::string_view middle,
                   std::string_view close)
{
   std::string text = "#version 450\n"
                      "layout(binding = 0) buffer Data { int x; int a[4]; };\n"
                      "int f(int n) { return n; }\n"
                      "void main() {\n";
   for (uint32_t i = 0; i < depth; i++)
      text += open;
   text += middle;
   for (uint32_t i = 0; i < depth; i++)
      text += close;
   return text + ";}\n";
}

struct nesting_shape {
   std::string_view open;
   std::string_view middle;
   std::string_view close;
};

constexpr nesting_shape nesting_shapes[] = {
   {"(", "x++", ")"},
   {"f(", "x", ")"},
   {"a[", "x", "]"},
   {"- ", "x", ""},
   {"x = ", "1", ""},
   {"x > 1 ? ", "x++", " : 2"},
   {"x > 1 && (", "x++ > 2", ")"},
   {"{", "x++;", "}"},
   {"if (x > 1) ", "x++", ""},
   {"while (x > 1) ", "x--", ""},
   {"switch (x) { default: ", "x++;", "}"},
};

TEST(glsl_nesting, is_taken_well_within_the_limit)
{
   for (const auto &[open, middle, close] : nesting_shapes) {
      const compile_result result = compile_glsl("a.comp", nested(60, open, middle, close));
      EXPECT_EQ(result.status, TEPUI_SUCCESS) << open << result.log;
   }
}

TEST(glsl_nesting, is_refused_past_the_limit)
{
   for (const auto &[open, middle, close] : nesting_shapes) {
      const compile_result result =
         compile_glsl("a.comp", nested(20 * limits::nesting, open, middle, close));
      ASSERT_EQ(result.status, TEPUI_ERROR_INPUT) << open;
      EXPECT_NE(result.messages.back().message.find("nested"), std::string::npos) << open;
   }
}

TEST(glsl_overloads, are_refused_past_the_limit)
{
   std::string text = "#version 450\nvoid main() {}\n";
   for (uint32_t i = 1; i <= limits::overloads; i++)
      text += fmt::format("void f(int[{}]);\n", i);
   EXPECT_EQ(compile_glsl("a.comp", text, true).log, "");
   EXPECT_NE(compile_glsl("a.comp", text + "void f();", true).log.find("overloads"),
             std::string::npos);
}

} // namespace
} // namespace tepui
