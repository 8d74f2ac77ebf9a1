#include "compiler/passes/passes.h"
#include "compiler/spirv/writer.h"
#include "support/compilation.h"
#include "support/files.h"
#include "support/vulkan_runner.h"

#include <gtest/gtest.h>

#include <bit>
#include <map>
#include <numeric>
#include <sstream>

namespace tepui {
namespace {

enum class pass_level : uint8_t { as_parsed, optimized, lowered, lowered_and_optimized };

constexpr pass_level pass_levels[] = {pass_level::as_parsed, pass_level::optimized,
                                      pass_level::lowered, pass_level::lowered_and_optimized};

struct stage_source {
   shader_stage stage;
   std::string text;
};

std::vector<ir_shader> build_stages(test::compilation &compiler,
                                    std::span<const stage_source> sources, pass_level level)
{
   std::vector<ir_shader> shaders;
   std::vector<ir_shader *> pipeline;
   shaders.reserve(sources.size());
   for (const auto &[stage, text] : sources)
      pipeline.push_back(&shaders.emplace_back(compiler.glsl(stage, text)));
   for (ir_shader &shader : shaders) {
      if (level == pass_level::as_parsed)
         prepare_for_spirv(shader);
      else if (level == pass_level::optimized)
         compiler.optimize(shader);
   }
   if (level >= pass_level::lowered)
      compiler.lower(pipeline, level == pass_level::lowered_and_optimized);
   EXPECT_EQ(compiler.log.render(), "");
   return shaders;
}

/// What every program starts with, after its own `#extension` lines. `n[i]` is `i`, but not to the
/// compiler, and `put` appends each component of a value to the results.
constexpr std::string_view program_prelude = R"(
layout(binding = 0) readonly buffer Numbers { int n[]; };
layout(binding = 1) buffer Results { int result_count; float results[]; };
void put(float v) { results[result_count++] = v; }
void put(vec2 v) { put(v.x); put(v.y); }
void put(vec3 v) { put(v.xy); put(v.z); }
void put(vec4 v) { put(v.xyz); put(v.w); }
void put(bool v) { put(float(v)); }
#line 1
)";

template <typename Run>
std::vector<float> results_of(Run &&run)
{
   std::vector<int32_t> numbers(256);
   std::iota(numbers.begin(), numbers.end(), 0);
   std::vector<float> results(1024);
   std::vector<float> scratch(256);
   interpreter_resources resources;
   resources.buffers = {{0, 0, std::as_writable_bytes(std::span(numbers))},
                        {0, 1, std::as_writable_bytes(std::span(results))},
                        {0, 2, std::as_writable_bytes(std::span(scratch))}};
   try {
      run(resources);
   } catch (const interpreter_error &error) {
      ADD_FAILURE() << error.message;
   }
   return {results.begin() + 1, results.begin() + 1 + std::bit_cast<uint32_t>(results[0])};
}

/// Runs a compute program at every level in the interpreter, and as SPIR-V on lavapipe. Binding 2
/// is a kilobyte of zeros for it to use.
void check_program(const std::string &text, const std::vector<float> &expected,
                   bool uses_driver = true)
{
   const size_t last_extension = text.rfind("#extension");
   const size_t body = last_extension == text.npos ? 0 : text.find('\n', last_extension);
   const stage_source source{shader_stage::compute, "#version 460\n" + text.substr(0, body) +
                                                       std::string(program_prelude) +
                                                       text.substr(body)};
   for (const pass_level level : pass_levels) {
      SCOPED_TRACE(fmt::format("level {}", unsigned(level)));
      test::compilation compiler;
      ir_shader shader = std::move(build_stages(compiler, {&source, 1}, level)[0]);
      EXPECT_EQ(results_of([&](const auto &memory) { interpret_compute(shader, memory); }),
                expected);
      test::vulkan_runner *driver = uses_driver ? test::vulkan_runner::lavapipe() : nullptr;
      if (driver && level == pass_level::as_parsed) {
         const std::vector<uint32_t> module =
            write_spirv(shader, {.version = 0x10500}, compiler.log);
         EXPECT_EQ(results_of([&](const auto &memory) { driver->run(module, memory); }), expected)
            << "on lavapipe";
      }
   }
}

class glsl_program : public testing::TestWithParam<std::string> {};

/// The numbers after each `// =>` are the results, in order.
TEST_P(glsl_program, gives_the_values_in_its_comments)
{
   const std::string text = test::read_file(GetParam());
   std::vector<float> expected;
   for (size_t at = text.find("// =>"); at != text.npos; at = text.find("// =>", at + 1)) {
      std::istringstream numbers(text.substr(at + 5, text.find('\n', at) - at - 5));
      for (float number = 0; numbers >> number;)
         expected.push_back(number);
   }
   ASSERT_FALSE(expected.empty());
   check_program(text, expected);
}

INSTANTIATE_TEST_SUITE_P(files, glsl_program,
                         testing::ValuesIn(test::files_in("tests/glsl/programs")),
                         [](const auto &file) { return test::test_name_of(file.param); });

/// lavapipe of Mesa 22.3 takes many minutes to compile local arrays of this size.
TEST(glsl_program_without_driver, compares_long_arrays_within_long_arrays)
{
   check_program(R"(
      struct Row { vec2 cells[33]; int tag; };
      void main() {
         Row rows[33], others[33];
         for (int i = 0; i < n[33]; i++) {
            rows[i].tag = i;
            for (int j = 0; j < n[33]; j++)
               rows[i].cells[j] = vec2(i, j);
         }
         others = rows;
         put(rows == others);
         others[32].cells[32].y = 0;
         put(vec2(rows == others, rows[31] == others[31]));
      })",
                 {1, 0, 1}, false);
}

/// `pattern` for each number below 600, which is more than the IR's limits on depth.
std::string long_chain(std::string_view pattern)
{
   std::string text;
   for (int i = 0; i < 600; i++)
      text += fmt::format(fmt::runtime(pattern), i);
   return text;
}

void check_function(const std::string &body, const std::vector<float> &at_2_and_597_and_700)
{
   check_program("int f(int x) { int calls = 0; " + body +
                    " }\n"
                    "void main() {\n"
                    "   for (int i = 0; i < n[3]; i++) put(f(ivec3(2, 597, 700)[i]));\n"
                    "}\n",
                 at_2_and_597_and_700, false);
}

TEST(glsl_chains, of_else_if_take_one_arm)
{
   check_function(long_chain("if (x <= {0}) calls += {0}; else ") + "calls = -1; return calls;",
                  {2, 597, -1});
}

TEST(glsl_chains, of_conditionals_stop_at_the_first_that_holds)
{
   check_function("int y = " + long_chain("x == calls++ ? {0} : ") + "-1; return y * 1000 + calls;",
                  {2003, 597598, -400});
}

TEST(glsl_chains, of_logical_operators_stop_early)
{
   check_function(long_chain("x > calls++ && ") + "true; return calls;", {3, 598, 600});
}

TEST(glsl_chains, of_arithmetic_read_each_operand_in_its_turn)
{
   // 0 + 1 + ... + 599 is 179700.
   check_function("return " + long_chain("x + {0} + ") + "(x = 0);",
                  {179700 + 1200, 179700 + 597 * 600, 179700 + 700 * 600});
}

/// A piglit `.shader_test` of tests/cases, ported to Vulkan as it is read: each line of uniforms
/// becomes a block. It knows the few commands that those files use.
class ported_shader_test {
public:
   explicit ported_shader_test(const std::string &path)
   {
      std::istringstream lines(test::read_file(path));
      std::string section;
      for (std::string line; std::getline(lines, line);) {
         if (line.starts_with('['))
            section = line;
         if (line == "[vertex shader]" || line == "[fragment shader]")
            sources.push_back({line[1] == 'v' ? shader_stage::vertex : shader_stage::fragment});
         else if (section == "[test]")
            commands.push_back(line);
         else if (section.ends_with(" shader]"))
            sources.back().text += port(line) + "\n";
      }
   }

   /// Gives the number of draws, each of which must give white.
   unsigned run(pass_level level)
   {
      test::compilation compiler;
      const std::vector<ir_shader> program = build_stages(compiler, sources, level);
      unsigned draws = 0;
      for (const std::string &command : commands) {
         std::istringstream words(command);
         std::string verb;
         std::string type;
         std::string name;
         uint32_t binding = 0;
         uint32_t offset = 0;
         words >> verb;
         if (verb == "uniform" && words >> type >> name) {
            store(uniforms.at(name), type, words);
         } else if (verb == "ssbo" && words >> binding >> name >> type >> offset) {
            store({binding, offset}, type, words);
         } else if (verb == "draw") {
            EXPECT_EQ(draw(program), std::vector(4, std::bit_cast<uint32_t>(1.0F))) << draws;
            draws++;
         }
      }
      return draws;
   }

private:
   struct place {
      uint32_t binding;
      uint32_t offset;
   };

   std::string port(const std::string &line)
   {
      if (line.starts_with("#version"))
         return "#version 450";
      if (line.starts_with("in ") || line.starts_with("out "))
         return "layout(location = 0) " + line;
      if (!line.starts_with("uniform "))
         return line;
      const uint32_t binding = next_binding++;
      const std::string declaration = line.substr(line.find(' '));
      std::istringstream names(line.substr(line.find(' ', line.find(' ') + 1)));
      uint32_t offset = 0;
      for (std::string name; names >> name; offset += 16)
         uniforms[name.substr(0, name.size() - 1)] = {binding, offset};
      return fmt::format("layout(binding = {0}, align = 16) uniform Block{0} {{{1}}};", binding,
                         declaration);
   }

   void store(place where, const std::string &type, std::istream &numbers)
   {
      uint32_t word = where.offset / 4;
      for (float number = 0; numbers >> number; word++)
         buffers[where.binding].at(word) =
            type[0] == 'i' ? uint32_t(int32_t(number)) : std::bit_cast<uint32_t>(number);
   }

   std::vector<uint32_t> draw(std::span<const ir_shader> program)
   {
      interpreter_resources resources;
      for (auto &[binding, words] : buffers)
         resources.buffers.push_back({0, binding, std::as_writable_bytes(std::span(words))});
      interpreter_interface passed{.words = std::vector<uint32_t>(4)};
      for (const ir_shader &stage : program) {
         const std::vector quad(4, passed);
         passed = {interpret_invocations(stage, resources, quad)[0].words};
      }
      return passed.words;
   }

   std::vector<stage_source> sources;
   std::vector<std::string> commands;
   std::map<std::string, place> uniforms;
   std::map<uint32_t, std::array<uint32_t, 32>> buffers;
   /// Above those of the files' storage blocks.
   uint32_t next_binding = 4;
};

std::vector<std::string> shader_test_files()
{
   std::vector<std::string> paths = test::files_in("tests/cases");
   std::erase_if(paths, [](const std::string &path) { return !path.ends_with(".shader_test"); });
   return paths;
}

class glsl_shader_test : public testing::TestWithParam<std::string> {};

TEST_P(glsl_shader_test, passes_before_and_after_the_passes)
{
   for (const pass_level level : pass_levels) {
      SCOPED_TRACE(fmt::format("level {}", unsigned(level)));
      EXPECT_GT(ported_shader_test(GetParam()).run(level), 0U);
   }
}

INSTANTIATE_TEST_SUITE_P(files, glsl_shader_test, testing::ValuesIn(shader_test_files()),
                         [](const auto &file) { return test::test_name_of(file.param); });

} // namespace
} // namespace tepui
