// Each case in isa/*.txt is `=== name stage options`, GLSL, and then lines about the assembly:
// `+ regex` is in it, `- regex` is not, and `2 regex` is there twice. `! regex` expects an error.
#include "codegen/operation_shaders.h"
#include "compiler/api/compile.h"
#include "compiler/targets/target.h"
#include "random/generator.h"
#include "support/compilation.h"
#include "support/files.h"
#include "util/limits.h"

#include <gtest/gtest.h>

#include <elf.h>

#include <cstring>
#include <regex>
#include <sstream>
#include <thread>

namespace tepui::test {
namespace {

struct isa_case {
   std::string name;
   std::string stage;
   std::vector<std::string> options;
   std::string source = "#version 460\n";
   std::vector<std::string> expectations;
};

void PrintTo(const isa_case &one, std::ostream *stream)
{
   *stream << one.name;
}

std::vector<isa_case> read_cases()
{
   std::vector<isa_case> cases;
   for (const std::string &path : files_in("tests/codegen/isa")) {
      std::istringstream lines(read_file(path));
      for (std::string line; std::getline(lines, line);) {
         if (line.starts_with("=== ")) {
            isa_case &added = cases.emplace_back();
            std::istringstream words(line.substr(4));
            words >> added.name >> added.stage;
            for (std::string option; words >> option;)
               added.options.push_back(option);
         } else if (line.size() > 2 && line[1] == ' ' && std::strchr("+-!123456789", line[0])) {
            cases.back().expectations.push_back(line);
         } else {
            cases.back().source += line + "\n";
         }
      }
   }
   return cases;
}

template <typename Element>
void append(std::optional<std::vector<Element>> &list, const Element &element)
{
   (list ? *list : list.emplace()).push_back(element);
}

void apply_option(pipeline_state &state, const std::string &option)
{
   uint32_t n[4] = {};
   const char *text = option.c_str();
   if (std::sscanf(text, "descriptor=%u,%u,%u,%u", n, n + 1, n + 2, n + 3) == 4) {
      append(state.descriptors, {n[0], n[1], n[2], n[3]});
   } else if (std::sscanf(text, "attribute=%u,%u,%u", n, n + 1, n + 2) == 3) {
      append(state.vertex_attributes, {n[0], 0, n[1], n[2]});
      state.vertex_bindings = {{0, 32, false}};
   } else if (std::sscanf(text, "divisor=%u", n) == 1) {
      state.vertex_bindings = {{0, 32, true, n[0]}};
   } else if (std::sscanf(text, "color=%u", n) == 1) {
      append(state.color_formats, n[0]);
   } else if (option == "robust") {
      state.has_robust_buffer_access = true;
   } else if (option == "multiview") {
      state.has_multiview = true;
   } else {
      ASSERT_EQ(std::sscanf(text, "wave=%u", &state.wave_size), 1) << option;
   }
}

compile_result compile_case(const isa_case &one, std::string_view target = "gfx1030")
{
   compile_options options{.target = target,
                           .outputs = TEPUI_OUTPUT_ASSEMBLY | TEPUI_OUTPUT_ELF | TEPUI_OUTPUT_CODE,
                           .optimization = TEPUI_OPTIMIZE_SPEED};
   for (const std::string &option : one.options) {
      if (option.starts_with("gfx"))
         options.target = option;
      else
         apply_option(options.state, option);
   }
   const std::string name = "case." + one.stage;
   const compile_input inputs[] = {{name, one.source}};
   return compile(options, inputs);
}

isa_case case_named(std::string_view name)
{
   for (const isa_case &one : read_cases()) {
      if (one.name == name)
         return one;
   }
   throw std::runtime_error("no such case");
}

bool has_undecoded_words(const std::string &assembly)
{
   return assembly.find(".long") < assembly.find("tables:");
}

class isa : public testing::TestWithParam<isa_case> {};

TEST_P(isa, matches)
{
   const compile_result result = compile_case(GetParam());
   const bool expects_error = GetParam().expectations.at(0)[0] == '!';
   ASSERT_EQ(result.status, expects_error ? TEPUI_ERROR_INPUT : TEPUI_SUCCESS) << result.log;
   const std::string &text =
      expects_error ? result.messages.at(0).message : result.shaders.at(0).assembly;
   EXPECT_FALSE(has_undecoded_words(text));

   std::string unmet;
   for (const std::string &expectation : GetParam().expectations) {
      const std::regex pattern(expectation.substr(2));
      const auto count = std::distance(std::sregex_iterator(text.begin(), text.end(), pattern), {});
      const char kind = expectation[0];
      if (kind == '+' || kind == '!' ? count == 0 : count != (kind == '-' ? 0 : kind - '0'))
         unmet += expectation + "\n";
   }
   EXPECT_EQ(unmet, "") << text;
}

TEST_P(isa, has_the_same_verdict_on_later_generations)
{
   const bool expects_error = GetParam().expectations.at(0)[0] == '!';
   for (const char *target : {"gfx1100", "gfx1201"}) {
      const compile_result result = compile_case(GetParam(), target);
      ASSERT_EQ(result.status, expects_error ? TEPUI_ERROR_INPUT : TEPUI_SUCCESS)
         << target << result.log;
      EXPECT_TRUE(expects_error || !has_undecoded_words(result.shaders.at(0).assembly)) << target;
   }
}

INSTANTIATE_TEST_SUITE_P(amd, isa, testing::ValuesIn(read_cases()),
                         [](const auto &one) { return one.param.name; });

template <typename Record>
Record record_at(const std::string &bytes, size_t offset)
{
   Record record;
   std::memcpy(&record, bytes.substr(offset, sizeof(record)).data(), sizeof(record));
   return record;
}

std::string section_of(const std::string &object, unsigned index)
{
   const auto header = record_at<Elf64_Ehdr>(object, 0);
   const auto section = record_at<Elf64_Shdr>(object, header.e_shoff + index * sizeof(Elf64_Shdr));
   return object.substr(section.sh_offset, section.sh_size);
}

TEST(amd_object, has_the_code_and_the_documented_note)
{
   const compiled_shader shader =
      compile_case(case_named("vertex_fetch_and_exports"), "gfx1032").shaders.at(0);
   const auto header = record_at<Elf64_Ehdr>(shader.object, 0);
   EXPECT_EQ(header.e_machine, EM_AMDGPU);
   EXPECT_EQ(header.e_flags & 0xff, 0x38U); // EF_AMDGPU_MACH_AMDGCN_GFX1032
   EXPECT_EQ(section_of(shader.object, 1), shader.code);
   EXPECT_EQ(record_at<uint32_t>(section_of(shader.object, 2), 0), 0xb128U);

   const std::string note = section_of(shader.object, 3);
   EXPECT_STREQ(&note[sizeof(Elf64_Nhdr)], "Tepui");
   const auto words = record_at<std::array<uint32_t, 24>>(note, sizeof(Elf64_Nhdr) + 8);
   const uint32_t code_bytes = words[3];
   EXPECT_EQ(words, (std::array<uint32_t, 24>{1, 0, 64, code_bytes, 0, 0, 0,  4, 1, 0, 0, 0,
                                              5, 0, 2,  9,          0, 4, 10, 0, 5, 0, 5, 0}));
   constexpr uint32_t s_endpgm = 0xbf810000;
   EXPECT_EQ(record_at<uint32_t>(shader.code, code_bytes - 4), s_endpgm);
   EXPECT_GE(shader.code.size(), code_bytes + 192);
}

TEST(amd_object, reaches_its_table_from_the_program_counter)
{
   const std::string code =
      compile_case(case_named("constant_table_follows_the_code")).shaders.at(0).code;
   constexpr uint32_t s_getpc_b64 = 0xbe801f00;
   constexpr uint32_t destination_bits = 0x7f0000;
   size_t next = 4;
   while ((record_at<uint32_t>(code, next - 4) & ~destination_bits) != s_getpc_b64)
      next += 4;
   // s_add_u32 and s_addc_u32 follow, each with a literal.
   EXPECT_EQ(record_at<uint32_t>(code, next + 12), 0U);
   EXPECT_EQ((record_at<std::array<uint32_t, 3>>(code, next + record_at<uint32_t>(code, next + 4))),
             (std::array<uint32_t, 3>{2, 3, 5}));
}

TEST(amd_threads, give_the_same_code)
{
   const std::vector<isa_case> cases = read_cases();
   std::vector<std::string> objects[3];
   {
      std::vector<std::jthread> threads;
      for (std::vector<std::string> &made : objects) {
         threads.emplace_back([&] {
            for (size_t i = 0; i < cases.size(); i += 4) {
               for (const compiled_shader &shader : compile_case(cases[i]).shaders)
                  made.push_back(shader.object);
            }
         });
      }
   }
   EXPECT_FALSE(objects[0].empty());
   EXPECT_TRUE(objects[0] == objects[1] && objects[0] == objects[2]);
}

TEST(amd_operations, of_random_shaders_compile)
{
   for (uint32_t seed = 0; seed < 20; seed++) {
      const compile_result result =
         compile_case({.stage = "comp",
                       .options = {seed % 2 ? "wave=32" : "wave=64"},
                       .source = render_shader(generate_program(seed, default_program_size))});
      ASSERT_EQ(result.status, TEPUI_SUCCESS) << "seed " << seed << ": " << result.log;
      EXPECT_FALSE(has_undecoded_words(result.shaders.at(0).assembly));
   }
}

compile_result compile_repeated(std::string_view statement, unsigned count)
{
   isa_case one{.stage = "comp"};
   one.source += "layout(binding = 0) buffer Data { float data[]; };\n"
                 "void main() { float x = data[0], y = data[1];\n";
   for (unsigned i = 0; i < count; i++)
      one.source += fmt::format(fmt::runtime(statement), i);
   one.source += "data[0] = x; }";
   return compile_case(one);
}

TEST(amd_size, a_long_block_keeps_every_operation)
{
   const compile_result result = compile_repeated("x = x * y + {}.25;\n", 2500);
   ASSERT_EQ(result.status, TEPUI_SUCCESS) << result.log;
   const std::string &assembly = result.shaders.at(0).assembly;
   size_t fused = 0;
   for (size_t at = 0; (at = assembly.find("v_fma", at + 1)) != assembly.npos;)
      fused++;
   EXPECT_EQ(fused, 2500U);
}

TEST(amd_size, too_many_branches_are_refused)
{
   const compile_result result =
      compile_repeated("if (x > {0}.5) x = data[{0}];\n", limits::generated_blocks / 2 + 1);
   EXPECT_EQ(result.status, TEPUI_ERROR_INPUT);
   EXPECT_NE(result.log.find("basic blocks"), std::string::npos) << result.log;
}

TEST(amd_operations, compile_on_every_type_or_are_refused_by_name)
{
   const code_generator &generator = *tepui_code_generator();
   const pipeline_state state{.descriptors = {{{0, 0, descriptor_storage_buffer, 1}}},
                              .wave_size = 64};
   for (const operation_shader &one : operation_shaders()) {
      SCOPED_TRACE(one.name());
      compilation work;
      ir_shader shader = one.build();
      work.lower(shader, false, generator.lowering("gfx1030", state));
      try {
         const code_request request{.target = "gfx1030", .state = &state, .wants_assembly = true};
         const std::string assembly = generator.generate(shader, request, work.log).assembly;
         EXPECT_FALSE(has_undecoded_words(assembly)) << assembly;
      } catch (const compile_abandoned &) {
         // No shading language has transcendental functions of doubles.
         EXPECT_TRUE(one.base == base_type::float64 && one.op >= opcode::exp &&
                     one.op <= opcode::atanh)
            << work.log.render();
         EXPECT_NE(work.log.render().find("of a double is not supported"), std::string::npos);
      }
   }
}

} // namespace
} // namespace tepui::test
