// Each shader of modules/ is written for every version of SPIR-V, with and without -O and -g. The
// result must pass spirv-val, and its disassembly must assemble to the same module. Lines of a
// shader say what else to expect:
//
//    // from: 1.4         earlier versions are refused
//    // opengl            for OpenGL, not Vulkan
//    // has: PATTERN      the disassembly matches; `lacks:` is the opposite
//    // once: TEXT        the disassembly has exactly one
//    // decorates: OP D   some result of that instruction has that decoration
//    // -O 1.0 has: ...   only with that option (-O0, -O or -g), or in that version
//    // error: TEXT       it is refused, with this message
//
// Each shader of programs/ also runs on lavapipe, and must give what the interpreter gives.

#include "compiler/api/compile.h"
#include "compiler/ir/text.h"
#include "compiler/ir/validate.h"
#include "compiler/spirv/disassembler.h"
#include "compiler/spirv/instruction.h"
#include "compiler/spirv/writer.h"
#include "support/files.h"
#include "support/vulkan_runner.h"
#include "util/source_map.h"

#include <gtest/gtest.h>
#include <regex.h>
#include <spirv-tools/libspirv.hpp>

#include <algorithm>
#include <map>
#include <random>
#include <sstream>

namespace tepui {
namespace {

using module_words = std::vector<uint32_t>;

struct writer_setting {
   unsigned minor_version;
   /// -O0, -O or -g.
   std::string level;
   bool is_for_opengl = false;

   uint32_t version() const { return 0x10000 | minor_version << 8; }
   std::string name() const { return fmt::format("{} 1.{}", level, minor_version); }
};

struct written_module {
   module_words words;
   std::string log;
};

written_module write_ir_file(const std::string &name, const std::string &text,
                             const writer_setting &setting)
{
   source_map sources;
   diagnostics log(sources);
   module_words words;
   try {
      ir_shader shader = parse_ir(name, text, log);
      EXPECT_EQ(validate(shader), "");
      words = write_spirv(shader,
                          {.version = setting.version(),
                           .is_for_opengl = setting.is_for_opengl,
                           .optimizes = setting.level == "-O",
                           .has_lines = setting.level == "-g"},
                          log);
   } catch (const compile_abandoned &) {
      words.clear();
   }
   return {words, log.render()};
}

written_module write_file(const std::string &name, const std::string &text,
                          const writer_setting &setting)
{
   if (name.ends_with(".ir"))
      return write_ir_file(name, text, setting);
   const uint32_t debug_flag = setting.level == "-g" ? uint32_t{TEPUI_FLAG_DEBUG_INFO} : 0;
   const compile_options options{
      .outputs = TEPUI_OUTPUT_SPIRV,
      .flags = TEPUI_FLAG_NO_WARNINGS | debug_flag,
      .optimization = setting.level == "-O" ? TEPUI_OPTIMIZE_SPEED : TEPUI_OPTIMIZE_NONE,
      .environment =
         setting.is_for_opengl ? TEPUI_ENVIRONMENT_OPENGL_SPIRV : TEPUI_ENVIRONMENT_VULKAN_1_3,
      .spirv_version = setting.version(),
   };
   const compile_input input{name, text, {}, {}};
   const compile_result result = compile(options, {&input, 1});
   return {result.shaders.empty() ? module_words() : result.shaders[0].spirv, result.log};
}

/// Against the oldest Vulkan that takes this version. Empty if it is valid.
std::string validator_messages(const module_words &words, const writer_setting &setting)
{
   constexpr spv_target_env environments[] = {
      SPV_ENV_VULKAN_1_0,           SPV_ENV_VULKAN_1_1, SPV_ENV_VULKAN_1_1, SPV_ENV_VULKAN_1_1,
      SPV_ENV_VULKAN_1_1_SPIRV_1_4, SPV_ENV_VULKAN_1_2, SPV_ENV_VULKAN_1_3};
   spvtools::SpirvTools tools(setting.is_for_opengl ? SPV_ENV_OPENGL_4_5
                                                    : environments[setting.minor_version]);
   std::string messages;
   tools.SetMessageConsumer([&](spv_message_level_t, const char *, const spv_position_t &,
                                const char *message) { messages += message; });
   spvtools::ValidatorOptions options;
   options.SetScalarBlockLayout(true);
   return tools.Validate(words.data(), words.size(), options) ? "" : "invalid: " + messages;
}

/// The instructions, with ids numbered in order of appearance.
module_words renumbered(const module_words &words)
{
   module_words result;
   module_words numbers(words[3]);
   uint32_t count = 0;
   const auto copy = [&](spirv_operand operand, std::span<const uint32_t> given) {
      if (operand.kind > spirv_operand_kind::id) {
         result.insert(result.end(), given.begin(), given.end());
         return;
      }
      uint32_t &number = numbers.at(given[0]);
      result.push_back(number ? number : number = ++count);
   };
   for_each_spirv_instruction(std::span(words).subspan(spirv_header_words), [&](auto instruction) {
      result.push_back(instruction.words[0]);
      if (instruction.op() != spv::OpSwitch)
         instruction.for_each_operand(copy);
   });
   return result;
}

void expect_to_assemble(const std::string &assembly, const module_words &words)
{
   module_words assembled;
   ASSERT_TRUE(spvtools::SpirvTools(SPV_ENV_UNIVERSAL_1_6).Assemble(assembly, &assembled))
      << assembly;
   EXPECT_EQ(renumbered(assembled), renumbered(words));
}

bool matches_pattern(const std::string &text, const std::string &pattern)
{
   regex_t compiled;
   EXPECT_EQ(regcomp(&compiled, pattern.c_str(), REG_EXTENDED | REG_NEWLINE | REG_NOSUB), 0);
   const bool matches = regexec(&compiled, text.c_str(), 0, nullptr, 0) == 0;
   regfree(&compiled);
   return matches;
}

/// The rest of each line that is `// KEY: `, with any conditions before the key met.
std::vector<std::string> directives(const std::string &text, const std::string &key,
                                    const writer_setting &setting)
{
   std::vector<std::string> found;
   std::istringstream lines(text);
   for (std::string line; std::getline(lines, line);) {
      const size_t at = line.find(" " + key + ": ");
      if (!line.starts_with("//") || at == std::string::npos)
         continue;
      std::istringstream conditions(line.substr(2, at - 2));
      bool holds = true;
      for (std::string condition; conditions >> condition;)
         holds &= (" " + setting.name() + " ").find(" " + condition + " ") != std::string::npos;
      if (holds)
         found.push_back(line.substr(at + key.size() + 3));
   }
   return found;
}

unsigned first_minor_version(const std::string &text)
{
   const std::vector<std::string> from = directives(text, "from", {});
   return from.empty() ? 0 : from[0].back() - '0';
}

bool decorates(const module_words &words, const std::string &instruction_and_decoration)
{
   std::multimap<uint32_t, std::string_view> decorations;
   bool is_found = false;
   for_each_spirv_instruction(std::span(words).subspan(spirv_header_words), [&](auto instruction) {
      if (instruction.op() == spv::OpDecorate) {
         decorations.emplace(instruction.words[1],
                             find_spirv_enumerant("Decoration", instruction.words[2])->name());
      }
      for (auto [next, end] = decorations.equal_range(instruction.result()); next != end; ++next) {
         is_found |= instruction_and_decoration ==
                     fmt::format("{} {}", instruction.grammar().name(), next->second);
      }
   });
   return is_found;
}

void check_module(const std::string &name, const std::string &text, const writer_setting &setting)
{
   SCOPED_TRACE(name + " " + setting.name());
   const written_module module = write_file(name, text, setting);
   std::vector<std::string> errors = directives(text, "error", setting);
   if (setting.minor_version < first_minor_version(text))
      errors = {"SPIR-V 1."};
   if (!errors.empty()) {
      EXPECT_TRUE(module.words.empty());
      EXPECT_NE(module.log.find(errors[0]), std::string::npos) << module.log;
      return;
   }

   ASSERT_FALSE(module.words.empty()) << module.log;
   EXPECT_EQ(module.words[1], setting.version());
   ASSERT_EQ(validator_messages(module.words, setting), "");
   const std::string assembly = disassemble_spirv(module.words);
   expect_to_assemble(assembly, module.words);
   // Under -g the module holds the source, and with it the patterns themselves.
   const size_t source = assembly.find("#version");
   const size_t source_end = assembly.find("\n\"\n");
   const std::string code = source == std::string::npos
                               ? assembly
                               : assembly.substr(0, source + 12) + assembly.substr(source_end);
   for (const std::string &pattern : directives(text, "has", setting))
      EXPECT_TRUE(matches_pattern(code, pattern)) << pattern << " is not in\n" << code;
   for (const std::string &line : directives(text, "once", setting))
      EXPECT_TRUE(code.find(line) != code.npos && code.find(line) == code.rfind(line)) << line;
   for (const std::string &pair : directives(text, "decorates", setting))
      EXPECT_TRUE(decorates(module.words, pair)) << pair << " is not in\n" << code;
   for (const std::string &pattern : directives(text, "lacks", setting))
      EXPECT_FALSE(matches_pattern(code, pattern)) << pattern << " is in\n" << code;
}

void check_in_every_setting(const std::string &name, const std::string &text)
{
   const bool is_for_opengl = text.find("\n// opengl\n") != std::string::npos;
   for (unsigned minor = 0; minor <= (is_for_opengl ? 0 : 6); minor++) {
      for (const char *level : {"-O0", "-O", "-g"}) {
         const bool had_failure = testing::Test::HasFailure();
         check_module(name, text, {minor, level, is_for_opengl});
         if (testing::Test::HasFailure() && !had_failure)
            return;
      }
   }
}

struct writer_case {
   std::string name;
   std::string text;
};

void PrintTo(const writer_case &printed, std::ostream *out) // NOLINT: GoogleTest's name for it
{
   *out << printed.name;
}

/// In a file of modules/, each shader follows a line `=== NAME`.
std::vector<writer_case> module_cases()
{
   std::vector<writer_case> cases;
   for (const std::string &path : test::files_in("tests/spirv_writer/modules")) {
      std::istringstream lines(test::read_file(path));
      for (std::string line; std::getline(lines, line);) {
         if (line.starts_with("=== "))
            cases.push_back({line.substr(4), ""});
         else
            cases.back().text += line + '\n';
      }
   }
   return cases;
}

class spirv_module : public testing::TestWithParam<writer_case> {};

TEST_P(spirv_module, is_valid_or_refused)
{
   check_in_every_setting(GetParam().name, GetParam().text);
}

INSTANTIATE_TEST_SUITE_P(spirv_writer, spirv_module, testing::ValuesIn(module_cases()),
                         [](const auto &tested) { return test::test_name_of(tested.param.name); });

/// Bindings 0 and 2 hold the same small numbers, and binding 1 starts as zeros.
struct program_buffers {
   static constexpr size_t words = 2048;

   program_buffers()
   {
      std::minstd_rand numbers;
      for (uint32_t &word : given)
         word = numbers() % 13;
   }

   interpreter_resources resources(const test::vulkan_runner &runner)
   {
      interpreter_resources result{.subgroup_size = runner.subgroup_size()};
      for (module_words *contents : {&given, &got, &given}) {
         const auto index = uint32_t(result.buffers.size());
         result.buffers.push_back({.binding = index,
                                   .bytes = std::as_writable_bytes(std::span(*contents)),
                                   .address = runner.buffer_address(index)});
      }
      address = runner.buffer_address(0);
      result.push_constants = std::as_writable_bytes(std::span(&address, 1));
      return result;
   }

   module_words given = module_words(words);
   module_words got = module_words(words);
   uint64_t address = 0;
};

/// A line `// specialize: ID VALUE` sets a constant.
module_words interpreted(const std::string &name, const std::string &text,
                         std::span<const specialization_value> values,
                         const test::vulkan_runner &runner)
{
   std::string ir = text;
   if (!name.ends_with(".ir")) {
      const compile_input input{name, text, {}, {}};
      const compile_result result = compile(
         {.outputs = TEPUI_OUTPUT_IR, .environment = TEPUI_ENVIRONMENT_VULKAN_1_3}, {&input, 1});
      ir = result.shaders.at(0).ir;
   }
   source_map sources;
   diagnostics log(sources);
   ir_shader shader = parse_ir(name, ir, log);
   specialize(shader, values, log);
   program_buffers buffers;
   interpret_compute(shader, buffers.resources(runner));
   return buffers.got;
}

class spirv_program : public testing::TestWithParam<std::string> {};

TEST_P(spirv_program, gives_the_interpreters_results_on_lavapipe)
{
   const std::string &name = GetParam();
   const std::string text = test::read_file(name);
   check_in_every_setting(name, text);
   ASSERT_FALSE(HasFailure());
   test::vulkan_runner *runner = test::vulkan_runner::lavapipe();
   if (!runner)
      GTEST_SKIP() << "lavapipe is not installed";

   std::vector<specialization_value> values;
   for (const std::string &line : directives(text, "specialize", {})) {
      specialization_value &value = values.emplace_back();
      std::istringstream(line) >> value.id >> value.bits;
   }
   const module_words expected = interpreted(name, text, values, *runner);
   ASSERT_NE(expected, module_words(expected.size()));
   for (const unsigned minor : {first_minor_version(text), 6U}) {
      for (const char *level : {"-O0", "-O"}) {
         const writer_setting setting{minor, level};
         program_buffers buffers;
         runner->run(write_file(name, text, setting).words, buffers.resources(*runner),
                     {.specializations = values});
         const auto [wanted, found] = std::ranges::mismatch(expected, buffers.got);
         EXPECT_TRUE(wanted == expected.end())
            << setting.name() << ": word " << wanted - expected.begin() << " is " << *found
            << ", not " << *wanted;
      }
   }
}

INSTANTIATE_TEST_SUITE_P(spirv_writer, spirv_program,
                         testing::ValuesIn(test::files_in("tests/spirv_writer/programs")),
                         [](const auto &tested) { return test::test_name_of(tested.param); });

std::string numbered_lines(unsigned count, fmt::format_string<unsigned &> line)
{
   std::string text;
   for (unsigned i = 0; i < count; i++)
      text += fmt::vformat(line, fmt::make_format_args(i)) + '\n';
   return text;
}

TEST(spirv_writer, refuses_a_switch_past_the_limit_of_the_format)
{
   const std::string text =
      "#version 450\n// error: at most 16383 cases\n"
      "layout(binding = 0) buffer B { int n; };\nvoid main() { switch (n) {\n" +
      numbered_lines(16384, "case {}:") + "n = 1; } }\n";
   check_module("cases.comp", text, {0, "-O0"});
}

TEST(spirv_writer, continues_a_long_source_in_whole_characters)
{
   const std::string text =
      "#version 450\n" + numbered_lines(9000, "// {} \xff €€€€€€€€€€") + "void main() {}\n";
   const module_words words = write_file("long.comp", text, {0, "-g"}).words;
   ASSERT_EQ(validator_messages(words, {0, "-g"}), "");
   std::vector<std::string> pieces;
   for_each_spirv_instruction(std::span(words).subspan(spirv_header_words), [&](auto instruction) {
      if (instruction.op() == spv::OpSource || instruction.op() == spv::OpSourceContinued) {
         const unsigned start = instruction.op() == spv::OpSource ? 4 : 1;
         pieces.emplace_back(reinterpret_cast<const char *>(&instruction.words[start]));
      }
   });
   ASSERT_EQ(pieces.size(), 2U);
   EXPECT_NE(pieces[1][0] & 0xc0, 0x80);
   std::string expected = text;
   std::ranges::replace(expected, '\xff', '?');
   EXPECT_TRUE(pieces[0] + pieces[1] == expected);
}

TEST(spirv_writer, keeps_phis_in_step_with_the_source)
{
   const auto size_with = [](unsigned count) {
      const std::string text = "#version 450\nlayout(binding = 0) buffer B { int n; };\n"
                               "void main() {\n" +
                               numbered_lines(count, "int v{} = n;") + "while (true) {\n" +
                               numbered_lines(count, "v{0} += n; if (v{0} > n) break;") + "}\n" +
                               numbered_lines(count, "n ^= v{};") + "}\n";
      return write_file("exits.comp", text, {0, "-O"}).words.size();
   };
   const size_t smaller = size_with(200);
   ASSERT_GT(smaller, 0U);
   EXPECT_LT(size_with(600), 4 * smaller);
}

} // namespace
} // namespace tepui
