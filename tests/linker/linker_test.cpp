// A `.cases` file holds programs. Each starts with a line `=== NAME OPTIONS...`, and has
//
//    --- STAGE VERSION    a file: its extension, its #version, and then its text
//    error: TEXT          linking must fail with a message that contains the text
//    STAGE has: TEXT      the stage's reflection, without its quotation marks, contains the text
//    STAGE ir: TEXT       so does its IR, as the target receives it
//
// A program with no `error:` must link.

#include "compiler/api/compile.h"
#include "compiler/ir/interpreter.h"
#include "support/compilation.h"
#include "support/files.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <sstream>

namespace tepui::test {
namespace {

struct link_case {
   std::string header;
   std::vector<std::pair<std::string, std::string>> files;
   std::vector<std::string> errors;
   std::vector<std::string> reflections;
   std::vector<std::string> listings;

   bool has_option(const std::string &word) const
   {
      return (header + ' ').find(' ' + word + ' ') != std::string::npos;
   }
};

std::vector<link_case> read_link_cases(const std::string &path)
{
   std::vector<link_case> cases;
   std::istringstream lines(read_file(path));
   for (std::string line; std::getline(lines, line);) {
      if (line.starts_with("=== ")) {
         cases.push_back({line.substr(4)});
         continue;
      }
      link_case &last = cases.back();
      if (line.starts_with("--- "))
         last.files.emplace_back(fmt::format("{}.{}", last.files.size(), line.substr(4, 4)),
                                 fmt::format("#version {}\n", line.substr(9)));
      else if (line.starts_with("error: "))
         last.errors.push_back(line.substr(7));
      else if (line.find(" has: ") == 4)
         last.reflections.push_back(line);
      else if (line.find(" ir: ") == 4)
         last.listings.push_back(line);
      else
         last.files.back().second += line + '\n';
   }
   return cases;
}

compile_options options_of(const link_case &program)
{
   compile_options options;
   options.environment =
      program.has_option("opengl") ? TEPUI_ENVIRONMENT_OPENGL : TEPUI_ENVIRONMENT_VULKAN_1_2;
   options.flags = TEPUI_FLAG_LINK;
   if (program.has_option("automatic"))
      options.flags |= TEPUI_FLAG_AUTO_BINDINGS | TEPUI_FLAG_AUTO_LOCATIONS;
   if (program.has_option("bases"))
      options.binding_bases = {{TEPUI_RESOURCE_UNIFORM_BUFFER, TEPUI_STAGE_UNSPECIFIED, 10},
                               {TEPUI_RESOURCE_TEXTURE, TEPUI_STAGE_FRAGMENT, 20}};
   options.outputs = TEPUI_OUTPUT_REFLECTION;
   if (program.has_option("gfx1030")) {
      options.target = "gfx1030";
      options.outputs |= TEPUI_OUTPUT_IR | TEPUI_OUTPUT_CODE;
   }
   return options;
}

void expect_in_stage(const compile_result &result, const std::string &line,
                     std::string compiled_shader::*output)
{
   const auto shader = std::ranges::find(result.shaders, stage_of_file("." + line.substr(0, 4)),
                                         &compiled_shader::stage);
   ASSERT_NE(shader, result.shaders.end()) << line;
   std::string text = *shader.*output;
   std::erase(text, '"');
   EXPECT_NE(text.find(line.substr(line.find(": ") + 2)), text.npos) << line << "\nin " << text;
}

class linked_programs : public testing::TestWithParam<std::string> {};

TEST_P(linked_programs, are_as_the_cases_say)
{
   for (const link_case &program : read_link_cases(GetParam())) {
      SCOPED_TRACE(program.header);
      std::vector<compile_input> inputs;
      for (const auto &[name, text] : program.files)
         inputs.push_back({name, text});
      const compile_result result = compile(options_of(program), inputs);
      EXPECT_EQ(result.status, program.errors.empty() ? TEPUI_SUCCESS : TEPUI_ERROR_INPUT)
         << result.log;
      for (const std::string &error : program.errors)
         EXPECT_NE(result.log.find(error), std::string::npos) << error << "\nin " << result.log;
      for (const resolved_diagnostic &message : result.messages)
         EXPECT_NE(message.file, "") << message.message;
      for (const std::string &line : program.reflections)
         expect_in_stage(result, line, &compiled_shader::reflection);
      for (const std::string &line : program.listings)
         expect_in_stage(result, line, &compiled_shader::ir);
   }
}

INSTANTIATE_TEST_SUITE_P(files, linked_programs,
                         testing::ValuesIn(files_in("tests/linker/programs")),
                         [](const auto &file) { return test_name_of(file.param); });

TEST(reflection, is_the_same_when_optimised_and_from_spirv)
{
   const compile_input source{"a.comp", R"(#version 450
      layout(local_size_x = 8, local_size_y_id = 3) in;
      layout(constant_id = 1) const float gain = 0.5;
      struct Light { vec3 position; mat2x3 frame; };
      layout(binding = 2) buffer Data { layout(row_major) Light lights[2]; float rest[]; } data;
      layout(binding = 1) uniform sampler2D unused;
      layout(binding = 0) readonly buffer Table { int entries[]; };
      layout(push_constant) uniform Push { layout(offset = 16) uint index; } push;
      void main() { data.rest[push.index] = gain * data.lights[1].frame[0].x; })"};
   compile_options options;
   options.outputs = TEPUI_OUTPUT_REFLECTION | TEPUI_OUTPUT_SPIRV;
   const compiled_shader plain = compile(options, {&source, 1}).shaders.at(0);

   const compile_input module{
      "a.comp", {reinterpret_cast<const char *>(plain.spirv.data()), plain.spirv.size() * 4}};
   options.optimization = TEPUI_OPTIMIZE_SPEED;
   EXPECT_EQ(compile(options, {&source, 1}).shaders.at(0).reflection, plain.reflection);
   EXPECT_EQ(compile(options, {&module, 1}).shaders.at(0).reflection, plain.reflection);
}

// What only a driver can ask of the linker, and what linked code computes

glsl::linked_stage link_opengl_files(compilation &compiler, shader_stage stage,
                                     std::initializer_list<std::string> files)
{
   const glsl::preprocessor_options options{.target = glsl::target_environment::opengl,
                                            .stage = stage};
   std::vector<glsl::unit> units;
   for (const std::string &text : files) {
      glsl::preprocessor tokens("test", "#version 450\n" + text, options, compiler.log);
      units.push_back(glsl::parse(tokens, {}, compiler.log));
      if (compiler.log.has_errors())
         throw std::runtime_error(compiler.log.render());
   }
   glsl::linked_stage linked = glsl::link_stage(std::move(units), compiler.log);
   compiler.check(linked.shader);
   return linked;
}

TEST(linker, shares_globals_and_functions_between_files)
{
   const std::string common = "layout(std430, binding = 0) buffer Results { int results[4]; };"
                              "struct Pair { int a; int b; }; int table[]; int sum(Pair);";
   compilation compiler;
   const glsl::linked_stage linked = link_opengl_files(
      compiler, shader_stage::compute,
      {common + "int start; int seed = 5; void fill() { table[6] = 2; }",
       common + "layout(local_size_x = 1) in; int start; void fill(); void main() { fill();"
                "results[0] = sum(Pair(1, 20)); results[1] = table.length(); results[2] = start; }",
       common + "int seed; int start = seed + results[3];"
                "int sum(Pair pair) { return pair.a + pair.b + table[6] * 100; }"});
   std::array<int32_t, 4> results = {0, 0, 0, 30};
   interpret_compute(linked.shader, {{{0, 0, std::as_writable_bytes(std::span(results))}}});
   EXPECT_EQ(results, (std::array{221, 7, 35, 30}));
}

TEST(linker, dispatches_to_the_subroutines_of_all_files)
{
   const std::string type = "subroutine int change(int);";
   compilation compiler;
   glsl::linked_stage linked = link_opengl_files(
      compiler, shader_stage::compute,
      {type + "subroutine(change) int twice(int x) { return 2 * x; }",
       type + "layout(index = 0) subroutine(change) int next(int x) { return x + 1; }",
       type + "layout(local_size_x = 1) in; subroutine uniform change steps[2];"
              "layout(binding = 0) buffer Result { int result; };"
              "void main() { result = steps[1](steps[0](10)); }"});
   const glsl::linked_program program = glsl::link_program({&linked, 1}, {}, compiler.log);
   glsl::apply_opengl_abi({&linked, 1}, program, compiler.log);
   compiler.check(linked.shader);

   ASSERT_EQ(linked.subroutine_functions.size(), 2U);
   EXPECT_EQ(linked.subroutine_functions[0].index, 1U);
   std::array<uint32_t, 8> steps = {1, 0, 0, 0, 0};
   int32_t result = 0;
   interpret_compute(linked.shader, {{{1, 0, std::as_writable_bytes(std::span(&result, 1))},
                                      {0, 90, std::as_writable_bytes(std::span(steps))}}});
   EXPECT_EQ(result, 21);
}

TEST(linker, puts_atomic_counters_in_buffers)
{
   compilation compiler;
   glsl::linked_stage linked = link_opengl_files(compiler, shader_stage::compute, {R"(
      #extension GL_ARB_shader_atomic_counter_ops : require
      layout(local_size_x = 1) in;
      layout(binding = 0) uniform atomic_uint single;
      layout(binding = 1, offset = 4) uniform atomic_uint pair[2];
      layout(binding = 0) buffer Results { uvec4 results; };
      uint take(atomic_uint counter) { return atomicCounterDecrement(counter); }
      void main() {
         results = uvec4(atomicCounterIncrement(single), take(pair[results.x]),
                         atomicCounterSubtractARB(pair[0], 5), atomicCounter(pair[0]));
      })"});
   glsl::apply_opengl_abi({&linked, 1}, glsl::link_program({&linked, 1}, {}, compiler.log),
                          compiler.log);
   compiler.check(linked.shader);

   std::array<uint32_t, 4> counters = {10, 20, 30, 40};
   std::array<uint32_t, 4> results = {1};
   const auto bytes = std::as_writable_bytes(std::span(counters));
   interpret_compute(linked.shader, {{{1, 0, std::as_writable_bytes(std::span(results))},
                                      {4, 0, bytes.first(4), 0},
                                      {4, 0, bytes.subspan(4), 1}}});
   EXPECT_EQ(results, (std::array<uint32_t, 4>{10, 39, 30, 25}));
   EXPECT_EQ(counters, (std::array<uint32_t, 4>{11, 20, 25, 39}));
}

TEST(linker, splits_structures_that_hold_samplers)
{
   compilation compiler;
   glsl::linked_stage linked = link_opengl_files(compiler, shader_stage::compute, {R"(
      layout(local_size_x = 1) in;
      struct Layer { isampler2D image; int scale; };
      uniform Layer layers[2];
      layout(binding = 0) buffer Result { int result; };
      int look(int bias, Layer layer) { return texelFetch(layer.image, ivec2(0), 0).x * layer.scale + bias; }
      void main() { result = look(layers[0].scale, layers[result]); })"});
   glsl::apply_opengl_abi({&linked, 1}, glsl::link_program({&linked, 1}, {}, compiler.log),
                          compiler.log);
   compiler.check(linked.shader);

   std::array<uint32_t, 4> texels[2] = {{3}, {7}};
   std::array<int32_t, 8> scales = {2, 0, 0, 0, 100};
   int32_t result = 1;
   interpret_compute(linked.shader, {{{1, 0, std::as_writable_bytes(std::span(&result, 1))},
                                      {0, 90, std::as_writable_bytes(std::span(scales))}},
                                     {{2, 0, {1, 1, 1}, {&texels[0], 1}, 0},
                                      {2, 0, {1, 1, 1}, {&texels[1], 1}, 1}}});
   EXPECT_EQ(result, 702);
}

/// Each capture as `first component+components@buffer:offset`, then the strides; or the errors.
std::string captures_of(std::vector<std::string_view> names, bool has_separate_buffers = false)
{
   compilation compiler;
   glsl::linked_stage linked =
      link_opengl_files(compiler, shader_stage::vertex,
                        {"struct Light { float power; vec3 color; }; out Light lights[2];"
                         "out Named { vec2 uv; float weights[3]; } named; out Bare { int id; };"
                         "void main() { gl_Position = vec4(0); }"});
   const glsl::linked_program program = glsl::link_program(
      {&linked, 1},
      {.feedback_varyings = names, .has_separate_feedback_buffers = has_separate_buffers},
      compiler.log);
   if (compiler.log.has_errors())
      return compiler.log.messages()[0].message;
   std::string text;
   for (const glsl::feedback_capture &capture : program.captures)
      text += fmt::format("{}+{}@{}:{} ", capture.first_component, capture.type->components,
                          capture.buffer, capture.offset);
   return text + fmt::format("{}", fmt::join(linked.shader.modes.xfb_strides, ","));
}

TEST(linker, captures_varyings_by_name)
{
   EXPECT_EQ(captures_of({"gl_Position", "gl_SkipComponents2", "lights[1].color", "gl_NextBuffer",
                          "Named.weights[2]", "id"}),
             "0+4@0:0 5+3@0:24 4+1@1:0 0+1@1:4 36,8,0,0");
   EXPECT_EQ(captures_of({"Named.uv", "Named.weights"}, true), "0+2@0:0 2+3@1:0 8,12,0,0");
   EXPECT_EQ(captures_of({"Named.weights", "Named.weights[1]"}),
             "transform feedback captures 'Named.weights[1]' twice");
   EXPECT_EQ(captures_of({"id", "gl_NextBuffer"}, true),
             "'gl_NextBuffer' needs interleaved transform feedback");
   for (const char *name :
        {"named.uv", "lights[2].power", "lights[0]", "Named.weights[", "nothing"})
      EXPECT_EQ(captures_of({name}),
                fmt::format(
                   "transform feedback names '{}', which is no output of the vertex shader", name));
}

TEST(linker, binds_attributes_by_name_unless_they_have_a_location)
{
   compilation compiler;
   glsl::linked_stage linked =
      link_opengl_files(compiler, shader_stage::vertex,
                        {"in mat2 a; in vec2 b; layout(location = 4) in vec2 c;"
                         "void main() { gl_Position = vec4(a * b, c); }"});
   const glsl::named_location names[] = {{"b", 1}, {"c", 0}};
   glsl::link_program({&linked, 1}, {.attribute_locations = names}, compiler.log);
   compiler.check(linked.shader);
   std::vector<int32_t> locations;
   for (const ir_variable *variable : linked.shader.variables) {
      if (variable->mode == variable_mode::input)
         locations.push_back(variable->qualifiers.location);
   }
   EXPECT_EQ(locations, (std::vector{2, 1, 4}));
}

} // namespace
} // namespace tepui::test
