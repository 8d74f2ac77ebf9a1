// No GPU runs the emitter's code in these tests, but this processor does.
#include "codegen/cpu_runner.h"
#include "codegen/host_target.h"
#include "codegen/operation_shaders.h"
#include "compiler/llvm/emit.h"
#include "random/buffers.h"
#include "random/generator.h"
#include "support/compilation.h"
#include "support/files.h"

#include <gtest/gtest.h>

#include <cmath>

namespace tepui::test {
namespace {

bool agree(const operation_shader &one, ir_scalar expected, ir_scalar actual)
{
   if (expected == actual || !one.result->is_float())
      return expected == actual;
   const base_type base = one.result->base;
   const bool is_approximate = one.op >= opcode::inverse_sqrt && one.op <= opcode::cos;
   return (std::isnan(to_double(expected, base)) && std::isnan(to_double(actual, base))) ||
          (is_approximate && std::max(expected, actual) - std::min(expected, actual) <= 2);
}

interpreter_resources bind(std::vector<ir_scalar> &cells)
{
   return {.buffers = {{0, 0, std::as_writable_bytes(std::span(cells))}}};
}

enum class value_shape : uint8_t { gpu_scalars, uniform_lanes, varying_lanes };

void expect_same_results(const operation_shader &one, value_shape shape)
{
   constexpr uint32_t rows = 14 * 14;
   std::vector<ir_scalar> expected = input_rows(one, rows);
   std::vector<ir_scalar> actual = expected;
   compilation work;
   ir_shader shader = one.build();
   interpret_compute(shader, bind(expected), {rows, 1, 1});
   const uint32_t together = shape == value_shape::varying_lanes ? 28 : 1;
   shader.modes.workgroup_size[0] = together;
   work.lower(shader, false, {.expanded_operations = operations_to_expand()});
   if (shape == value_shape::gpu_scalars)
      work.run([&] { run_on_host(shader, bind(actual), rows, work.log); });
   else
      run_on_cpu(work, shader, bind(actual), {{rows / together, 1, 1}});

   for (size_t cell = 0; cell < expected.size(); cell++) {
      if (cell % operation_shader::row_cells < operation_shader::result_cell)
         continue;
      const ir_scalar *operands = &expected[cell - operation_shader::result_cell];
      if (is_defined(one, operands[0], operands[4]) && !agree(one, expected[cell], actual[cell]))
         FAIL() << one.name() << std::hex << ": " << operands[0] << ", " << operands[4] << " gives "
                << actual[cell] << ", not " << expected[cell];
   }
}

void check_operations(value_shape shape)
{
   const auto expanded = operations_to_expand();
   for (const operation_shader &one : operation_shaders()) {
      const bool is_integer_remainder = one.op == opcode::remainder && !is_float(one.base);
      // The host target's polynomials have tests of their own.
      if (shape != value_shape::gpu_scalars && one.op >= opcode::exp && one.op <= opcode::cos &&
          one.base != base_type::float16)
         continue;
      if (one.op < opcode::subgroup_elect && (!expanded[size_t(one.op)] || is_integer_remainder))
         expect_same_results(one, shape);
   }
}

TEST(emitter_on_host, computes_each_operation_as_the_interpreter_does)
{
   check_operations(value_shape::gpu_scalars);
}

TEST(uniform_lanes, compute_each_operation_as_the_interpreter_does)
{
   check_operations(value_shape::uniform_lanes);
}

TEST(lanes, compute_each_operation_as_the_interpreter_does)
{
   check_operations(value_shape::varying_lanes);
}

void expect_same_buffers(const std::string &source, bool optimizes)
{
   compilation work;
   ir_shader shader = work.glsl(shader_stage::compute, source);
   shader_buffers expected;
   shader_buffers actual;
   interpret_compute(shader, expected.resources());
   work.lower(shader, optimizes, {.expanded_operations = operations_to_expand()});
   work.run([&] { run_on_host(shader, actual.resources(), 1, work.log); });
   EXPECT_EQ(actual.difference_from(expected), "") << source;
}

TEST(emitter_on_host, runs_random_shaders_as_the_interpreter_does)
{
   for (uint32_t seed = 0; seed < 40; seed++)
      expect_same_buffers(render_shader(generate_program(seed, default_program_size)), seed % 2);
}

/// What random shaders do not have. The buffers are theirs.
TEST(emitter_on_host, runs_the_written_shaders_as_the_interpreter_does)
{
   for (const std::string &path : files_in("tests/codegen/host")) {
      expect_same_buffers(read_file(path), false);
      expect_same_buffers(read_file(path), true);
   }
}

} // namespace
} // namespace tepui::test
