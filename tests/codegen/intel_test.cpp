// The Intel back end, on the simulated Tiger Lake, against the interpreter.
#include "codegen/lane_shaders.h"
#include "codegen/operation_shaders.h"
#include "compiler/targets/target.h"
#include "support/compilation.h"
#include "support/files.h"
#include "support/intel_shader.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

namespace tepui::test {
namespace {

struct xe_run {
   uint32_t workgroups = 1;
   uint32_t width = 16;
   uint32_t register_limit = 0;
   bool optimizes = true;
   bool is_listed = false;
};

generated_code compile_for_xe(compilation &work, ir_shader &shader, const xe_run &run)
{
   const code_generator &generator = *tepui_code_generator();
   pipeline_state state{.wave_size = run.width};
   complete_pipeline_state(state, std::array{&std::as_const(shader)});
   work.lower(shader, run.optimizes, generator.lowering(intel::target_name, state));
   const code_request request{.target = intel::target_name,
                              .state = &state,
                              .wants_analysis = run.is_listed,
                              .register_limit = run.register_limit};
   return work.run([&] { return generator.generate(shader, request, work.log); });
}

/// The interpreter gets the lowered shader, so that it has the same invocations run together.
code_statistics run_both(compilation &work, ir_shader &shader, const xe_run &run,
                         interpreter_resources expected, const interpreter_resources &actual)
{
   const generated_code code = compile_for_xe(work, shader, run);
   expected.subgroup_size = run.width;
   try {
      interpret_compute(shader, expected, {run.workgroups, 1, 1});
   } catch (const interpreter_error &error) {
      throw std::runtime_error(error.message);
   }
   thread_resources given{.push_constants = actual.push_constants};
   for (const interpreter_buffer &buffer : actual.buffers) {
      given.buffers[buffer.binding] = buffer.bytes;
      if (buffer.address)
         given.addressed[buffer.address] = buffer.bytes;
   }
   intel_shader(code.object, given).dispatch(run.workgroups);
   return code.statistics;
}

bool has_doubles(const operation_shader &one)
{
   return one.base == base_type::float64 || one.result->base == base_type::float64;
}

/// The hardware may take it for zero.
bool is_denormal(ir_scalar bits, base_type base)
{
   return base == base_type::float32 &&
          std::fpclassify(float(to_double(bits, base))) == FP_SUBNORMAL;
}

bool agree_on_xe(const operation_shader &one, ir_scalar expected, ir_scalar actual)
{
   const base_type base = one.result->base;
   if (expected == actual || !is_float(base))
      return expected == actual;
   const bool is_approximate = one.op >= opcode::sqrt && one.op <= opcode::atanh;
   return (std::isnan(to_double(expected, base)) && std::isnan(to_double(actual, base))) ||
          is_denormal(expected, base) ||
          (is_approximate && std::max(expected, actual) - std::min(expected, actual) <= 2);
}

void expect_operation(const operation_shader &one, uint32_t together)
{
   const uint32_t rows = together == 1 ? 45 : 14 * 14;
   std::vector<ir_scalar> expected = input_rows(one, rows);
   for (ir_scalar &cell : expected)
      cell = is_denormal(cell, one.base) ? 0 : cell;
   std::vector<ir_scalar> actual = expected;
   const auto bound = [](std::vector<ir_scalar> &cells) {
      return interpreter_resources{.buffers = {{0, 0, std::as_writable_bytes(std::span(cells))}}};
   };
   compilation work;
   ir_shader shader = one.build();
   shader.modes.workgroup_size[0] = together;
   run_both(work, shader, {.workgroups = rows / together, .optimizes = false}, bound(expected),
            bound(actual));
   for (size_t cell = 0; cell < expected.size(); cell++) {
      if (cell % operation_shader::row_cells < operation_shader::result_cell)
         continue;
      const ir_scalar *operands = &expected[cell - operation_shader::result_cell];
      if (is_defined(one, operands[0], operands[4]) &&
          !agree_on_xe(one, expected[cell], actual[cell]))
         FAIL() << one.name() << std::hex << ": " << operands[0] << ", " << operands[4] << " gives "
                << actual[cell] << ", not " << expected[cell];
   }
}

void check_xe_operations(bool are_uniform)
{
   const auto expanded =
      tepui_code_generator()->lowering(intel::target_name, {}).expanded_operations;
   for (operation_shader one : operation_shaders()) {
      const bool is_integer_remainder = one.op == opcode::remainder && !is_float(one.base);
      if (has_doubles(one) || one.op >= opcode::subgroup_elect ||
          (expanded[size_t(one.op)] && !is_integer_remainder))
         continue;
      one.has_uniform_operands = are_uniform;
      try {
         expect_operation(one, are_uniform ? 1 : 28);
      } catch (const std::exception &error) {
         ADD_FAILURE() << one.name() << ": " << error.what();
      }
   }
}

TEST(xe, computes_each_operation_as_the_interpreter_does)
{
   check_xe_operations(false);
}

TEST(xe, computes_each_operation_on_uniform_values)
{
   check_xe_operations(true);
}

/// Returns the spills.
uint32_t expect_as_interpreted(const std::string &source, const xe_run &run)
{
   compilation work;
   ir_shader shader = work.glsl(shader_stage::compute, source);
   lane_buffers expected;
   lane_buffers actual;
   const code_statistics counts =
      run_both(work, shader, run, expected.resources(), actual.resources());
   const auto [wanted, found] = std::ranges::mismatch(expected.results, actual.results);
   if (wanted != expected.results.end())
      ADD_FAILURE() << "word " << wanted - expected.results.begin() << " is " << *found << ", not "
                    << *wanted << ", in SIMD" << run.width << "\n"
                    << source;
   return counts.spills;
}

/// $TEPUI_TEST_SEEDS asks for more.
void check_xe_seeds(std::string (*generate)(uint32_t), uint32_t count)
{
   const char *wanted = std::getenv("TEPUI_TEST_SEEDS");
   uint32_t spills = 0;
   for (uint32_t seed = 0; seed < (wanted ? std::stoul(wanted) : count); seed++) {
      SCOPED_TRACE(seed);
      const std::string source = generate(seed);
      if (source.find("double") != source.npos || source.find("dvec") != source.npos)
         continue;
      spills += expect_as_interpreted(
         source, {lane_shader_workgroups, 8U << seed % 2, seed % 3 ? 0U : 6U, seed % 5 != 0});
      ASSERT_FALSE(testing::Test::HasFailure());
   }
   EXPECT_GT(spills, 0U);
}

TEST(xe, follows_random_control_flow)
{
   check_xe_seeds(random_flow_shader, 60);
}

TEST(xe, reads_and_writes_in_random_patterns)
{
   check_xe_seeds(random_access_shader, 60);
}

TEST(xe, runs_the_written_shaders)
{
   for (const std::string &path : files_in("tests/codegen/intel")) {
      SCOPED_TRACE(path);
      for (const xe_run run :
           {xe_run{2, 8}, xe_run{2, 16}, xe_run{2, 16, 6}, xe_run{2, 8, 0, false}})
         expect_as_interpreted(read_file(path), run);
   }
}

/// The loop would never end for a pixel that is discarded.
TEST(xe, discarded_pixels_help_with_derivatives_and_stay_out_of_loops)
{
   const std::string source = R"(#version 460
      layout(binding = 0) buffer Counts { uint kept; };
      layout(location = 0) out uvec4 color;
      void main() {
         uint x = uint(gl_FragCoord.x), step = x < 8 ? (x + uint(gl_FragCoord.y)) % 3 : 0;
         if (step == 0)
            discard;
         color = uvec4(dFdxFine(float(x * x)), 0, 0, 0);
         atomicAdd(kept, 1);
         for (uint i = 0; i < 12; i += step)
            color.y++;
      })";
   for (const auto &[width, left] : {std::pair(8U, 0U), std::pair(16U, 0U), std::pair(16U, 8U)}) {
      uint32_t kept = 0;
      const thread_resources given{.buffers = {{0, std::as_writable_bytes(std::span(&kept, 1))}}};
      sim::xe::fragment_batch batch{.triangle = {{{0, 0}, {64, 0}, {0, 64}}}};
      for (uint32_t quad = 0; quad < width / 4; quad++)
         batch.quads.push_back({uint16_t(left + 2 * quad), 0});
      batch.coverage.fill(1);
      const auto outputs = intel_shader(TEPUI_STAGE_FRAGMENT, source, width, given).run(batch);
      for (uint32_t lane = 0; lane < width; lane++) {
         const uint32_t x = left + lane / 4 * 2 + lane % 2;
         const uint32_t step = x < 8 ? (x + lane / 2 % 2) % 3 : 0;
         ASSERT_EQ(outputs[lane].is_kept, step != 0) << lane;
         if (step != 0) {
            EXPECT_EQ(outputs[lane].colors.at(0),
                      (sim::xe::slot_value{2 * (x & ~1U) + 1, 12 / step}));
         }
      }
      EXPECT_EQ(kept, std::ranges::count_if(outputs, &sim::xe::fragment_output::is_kept));
   }
}

/// It fits no message, so its level is computed. Each level of the texture holds its number.
TEST(xe, clamps_the_level_of_a_lookup_with_gradients_and_an_offset)
{
   std::vector<std::array<float, 4>> texels(8 * 16);
   // Levels 1 and 2 lie side by side, below level 0.
   for (size_t i = 8 * 8; i < texels.size(); i++)
      texels[i].fill(i % 8 < 4 ? 1 : 2);
   const thread_resources given{
      .texels = std::as_writable_bytes(std::span(texels)), .texture_size = 8, .texture_levels = 3};
   const intel_shader shader(TEPUI_STAGE_VERTEX, R"(#version 460
      #extension GL_ARB_sparse_texture_clamp : require
      layout(binding = 0) uniform sampler2D image;
      float level(vec2 across, vec2 down, float least) {
         return textureGradOffsetClampARB(image, vec2(0.5), across, down, ivec2(1, 0), least).x;
      }
      void main() {
         gl_Position = vec4(level(vec2(0.25, 0), vec2(0), 0), level(vec2(0.1, 0), vec2(0, 0.5), 0),
                            level(vec2(0.125, 0), vec2(0), 1.5), level(vec2(0.125, 0), vec2(0), 0));
      })",
                             0, given);
   const sim::xe::vertex_slots entry = shader.run(std::array{sim::xe::vertex_slots()}).at(0);
   EXPECT_EQ((std::bit_cast<std::array<float, 4>>(entry.at(intel::position_slot))),
             (std::array{1.0F, 2.0F, 1.5F, 0.0F}));
}

/// The simulator cannot tell.
TEST(xe, clears_read_suppression_before_channels_part)
{
   compilation work;
   ir_shader shader =
      work.glsl(shader_stage::compute, read_file(files_in("tests/codegen/intel").at(0)));
   const std::vector<listed_instruction> listing =
      compile_for_xe(work, shader, {.is_listed = true}).listing;
   unsigned branches = 0;
   for (size_t i = 1; i < listing.size(); i++) {
      if (listing[i].text[0] != '(' || listing[i].text.find("goto") == std::string::npos)
         continue;
      size_t before = i - 1;
      while (listing[before].text.find("sync") != std::string::npos)
         before--;
      EXPECT_NE(listing[before].text.find("csel"), std::string::npos) << listing[i].text;
      branches++;
   }
   EXPECT_GT(branches, 0U);
}

TEST(xe, names_what_it_cannot_do)
{
   for (const auto &[statement, message] :
        {std::pair("data[0] = uint64_t(double(data[1]) * 0.3);", "double precision"),
         std::pair("atomicAdd(data[0], 1ul);", "an atomic operation on uint64"),
         std::pair("uint large[40000]; large[uint(data[0])] = 1; data[1] = large[uint(data[2])];",
                   "scratch memory")}) {
      const std::string source = std::string(R"(#version 460
         #extension GL_ARB_gpu_shader_int64 : require
         #extension GL_EXT_shader_atomic_int64 : require
         layout(binding = 0) buffer Data { uint64_t data[]; };
         void main() { )") + statement +
                                 "}";
      try {
         const intel_shader compiled(TEPUI_STAGE_COMPUTE, source, 16, {});
         ADD_FAILURE() << statement;
      } catch (const std::runtime_error &error) {
         EXPECT_NE(std::string_view(error.what()).find(message), std::string_view::npos)
            << error.what();
      }
   }
}

} // namespace
} // namespace tepui::test
