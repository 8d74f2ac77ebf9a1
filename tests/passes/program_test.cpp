// Executes the GLSL in programs/ as written and after each order of passes. A line
// `// run: INPUTS -> OUTPUTS` gives the floats of binding 0, and those that binding 1 must end
// with, which are worked out from the language's rules.

#include "../support/files.h"
#include "compiler/glsl/linker.h"
#include "compiler/ir/interpreter.h"
#include "compiler/ir/validate.h"
#include "compiler/ir/visit.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/specialize.h"
#include "util/diagnostics.h"
#include "util/source_map.h"

#include <gtest/gtest.h>

#include <iterator>
#include <sstream>

namespace tepui {
namespace {

TEPUI_NAMED_ENUM(pass_order, none, for_spirv, lowered, for_target)

ir_shader compile_program(const std::string &text, pass_order order, diagnostics &log)
{
   const glsl::preprocessor_options options{.stage = shader_stage::compute};
   glsl::preprocessor tokens("program.comp", text, options, log);
   std::vector<glsl::unit> units;
   units.push_back(glsl::parse(tokens, {}, log));
   if (log.has_errors())
      throw std::runtime_error(log.render());
   glsl::linked_stage stage = glsl::link_stage(std::move(units), log);
   glsl::link_program({&stage, 1}, {}, log);

   ir_shader *shader = &stage.shader;
   if (order == pass_order::for_spirv) {
      optimize_for_spirv(*shader, log);
   } else if (order != pass_order::none) {
      specialize(*shader, {}, log);
      prepare_for_target({&shader, 1}, {}, order == pass_order::for_target, log);
   }
   return std::move(stage.shader);
}

std::vector<float> floats_in(const std::string &text)
{
   std::istringstream words(text);
   return {std::istream_iterator<float>(words), {}};
}

void expect_run(const ir_shader &shader, const std::string &run)
{
   const size_t arrow = run.find("->");
   std::vector<float> inputs = floats_in(run.substr(0, arrow));
   const std::vector<float> wanted = floats_in(run.substr(arrow + 2));
   std::vector<float> outputs(wanted.size(), -12345);
   interpret_compute(
      shader, {.buffers = {{.binding = 0, .bytes = std::as_writable_bytes(std::span(inputs))},
                           {.binding = 1, .bytes = std::as_writable_bytes(std::span(outputs))}}});
   EXPECT_EQ(outputs, wanted) << run;
}

constexpr const char *program_prelude = R"(#version 450
layout(local_size_x = 1) in;
layout(binding = 0) readonly buffer Inputs { float given[]; };
layout(binding = 1) buffer Outputs { float got[]; };
)";

class pass_program : public testing::TestWithParam<std::string> {};

TEST_P(pass_program, gives_its_values_after_every_order_of_passes)
{
   const std::string text = test::read_file(GetParam());
   ASSERT_NE(text.find("// run:"), std::string::npos);
   for (const pass_order order :
        {pass_order::none, pass_order::for_spirv, pass_order::lowered, pass_order::for_target}) {
      SCOPED_TRACE(name_of(order));
      source_map sources;
      diagnostics log(sources);
      const ir_shader shader = compile_program(program_prelude + text, order, log);
      ASSERT_FALSE(log.has_errors()) << log.render();
      ASSERT_EQ(validate(shader), "");
      std::istringstream lines(text);
      for (std::string line; std::getline(lines, line);) {
         if (line.starts_with("// run:"))
            expect_run(shader, line.substr(7));
      }
   }
}

INSTANTIATE_TEST_SUITE_P(passes, pass_program,
                         testing::ValuesIn(test::files_in("tests/passes/programs")),
                         [](const auto &tested) { return test::test_name_of(tested.param); });

/// Each function calls the one before it twice, so inlining the last doubles the code each time.
std::string doubling_calls(unsigned levels)
{
   std::string text = std::string(program_prelude) + "float f0(float x) { return x + given[0]; }\n";
   for (unsigned i = 1; i <= levels; i++)
      text += fmt::format("float f{0}(float x) {{ return f{1}(f{1}(x)); }}\n", i, i - 1);
   return text + fmt::format("void main() {{ got[0] = f{}(0.0); }}\n", levels);
}

TEST(pass_limits, spirv_keeps_the_calls_that_would_multiply_the_code)
{
   source_map sources;
   diagnostics log(sources);
   const ir_shader shader = compile_program(doubling_calls(60), pass_order::for_spirv, log);
   unsigned statements = 0;
   for (const ir_function *function : shader.functions)
      walk_statements(function->body, [&](const ir_statement &) { statements++; });
   EXPECT_LT(statements, 2000U);
   expect_run(compile_program(doubling_calls(10), pass_order::for_spirv, log), "1 -> 1024");
}

TEST(pass_limits, a_target_refuses_calls_that_would_multiply_the_code)
{
   source_map sources;
   diagnostics log(sources);
   EXPECT_THROW(compile_program(doubling_calls(60), pass_order::for_target, log),
                compile_abandoned);
   EXPECT_NE(log.render().find("grows the shader by more than the limit"), std::string::npos);
}

} // namespace
} // namespace tepui
