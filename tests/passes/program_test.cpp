// Executes the GLSL in programs/ as written and after each order of passes. A line
// `// run: INPUTS -> OUTPUTS` gives the floats of binding 0, and those that binding 1 must end
// with, which are worked out from the language's rules.

#include "../support/compilation.h"
#include "../support/files.h"
#include "compiler/ir/interpreter.h"
#include "compiler/ir/visit.h"

#include <gtest/gtest.h>

#include <iterator>
#include <sstream>

namespace tepui {
namespace {

TEPUI_NAMED_ENUM(pass_order, none, for_spirv, lowered, for_target)

constexpr const char *program_prelude = R"(#version 450
layout(local_size_x = 1) in;
layout(binding = 0) readonly buffer Inputs { float given[]; };
layout(binding = 1) buffer Outputs { float got[]; };
)";

ir_shader compile_program(const std::string &text, pass_order order)
{
   test::compilation compiled;
   ir_shader shader = compiled.glsl(shader_stage::compute, program_prelude + text);
   if (order == pass_order::for_spirv)
      compiled.optimize(shader);
   else if (order != pass_order::none)
      compiled.lower(shader, order == pass_order::for_target);
   return shader;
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

class pass_program : public testing::TestWithParam<std::string> {};

TEST_P(pass_program, gives_its_values_after_every_order_of_passes)
{
   const std::string text = test::read_file(GetParam());
   ASSERT_NE(text.find("// run:"), std::string::npos);
   for (const pass_order order :
        {pass_order::none, pass_order::for_spirv, pass_order::lowered, pass_order::for_target}) {
      SCOPED_TRACE(name_of(order));
      const ir_shader shader = compile_program(text, order);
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
   std::string text = "float f0(float x) { return x + given[0]; }\n";
   for (unsigned i = 1; i <= levels; i++)
      text += fmt::format("float f{0}(float x) {{ return f{1}(f{1}(x)); }}\n", i, i - 1);
   return text + fmt::format("void main() {{ got[0] = f{}(0.0); }}\n", levels);
}

TEST(pass_limits, spirv_keeps_the_calls_that_would_multiply_the_code)
{
   const ir_shader shader = compile_program(doubling_calls(60), pass_order::for_spirv);
   unsigned statements = 0;
   for (const ir_function *function : shader.functions)
      walk_statements(function->body, [&](const ir_statement &) { statements++; });
   EXPECT_LT(statements, 2000U);
   expect_run(compile_program(doubling_calls(10), pass_order::for_spirv), "1 -> 1024");
}

TEST(pass_limits, a_target_refuses_calls_that_would_multiply_the_code)
{
   try {
      compile_program(doubling_calls(60), pass_order::for_target);
      ADD_FAILURE() << "it compiled";
   } catch (const std::runtime_error &error) {
      EXPECT_NE(std::string(error.what()).find("grows the shader by more than the limit"),
                std::string::npos);
   }
}

} // namespace
} // namespace tepui
