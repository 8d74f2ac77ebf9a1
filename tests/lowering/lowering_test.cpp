// Lowering must not change what a shader computes. The interpreter runs both levels, so most tests
// run a shader as written and lowered, and compare.

#include "compiler/ir/interpreter.h"
#include "compiler/ir/text.h"
#include "compiler/passes/compact.h"
#include "compiler/passes/specialize.h"
#include "support/compilation.h"
#include "support/files.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace tepui::test {
namespace {

constexpr uint64_t input_address = 0x1'0000'1000;

/// Binding 0 is also behind the reference in the push constants. Binding 1 takes the results.
std::vector<float> run_on_numbers(const ir_shader &shader)
{
   std::vector<float> inputs(1024);
   for (size_t i = 0; i < inputs.size(); i++)
      inputs[i] = float(int(i * 37 % 101) - 50) / 8;
   std::vector<float> outputs(2048, -12345);
   uint64_t address = input_address;
   interpret_compute(
      shader,
      {.buffers = {{.binding = 0,
                    .bytes = std::as_writable_bytes(std::span(inputs)),
                    .address = address},
                   {.binding = 1, .bytes = std::as_writable_bytes(std::span(outputs))}},
       .push_constants = std::as_writable_bytes(std::span(&address, 1))},
      {2, 1, 1});
   outputs.insert(outputs.end(), inputs.begin(), inputs.end());
   return outputs;
}

bool is_close(float got, float wanted)
{
   return std::bit_cast<uint32_t>(got) == std::bit_cast<uint32_t>(wanted) ||
          std::abs(got - wanted) <= 1e-4F * std::abs(wanted) + 2e-6F;
}

class lowered_program : public testing::TestWithParam<std::string> {};

TEST_P(lowered_program, computes_what_it_did_as_written)
{
   compilation compile;
   const std::string text = read_file(GetParam());
   const std::vector<float> wanted = run_on_numbers(compile.glsl(shader_stage::compute, text));
   ASSERT_NE(wanted[0], -12345);
   for (const bool optimizes : {false, true}) {
      ir_shader shader = compile.glsl(shader_stage::compute, text);
      compile.lower(shader, optimizes, expanding_everything());
      const std::vector<float> got = run_on_numbers(shader);
      for (size_t i = 0; i < got.size(); i++)
         ASSERT_TRUE(is_close(got[i], wanted[i])) << i << ": " << got[i] << " for " << wanted[i];
   }
}

INSTANTIATE_TEST_SUITE_P(lowering, lowered_program,
                         testing::ValuesIn(files_in("tests/lowering/programs")),
                         [](const auto &tested) { return test_name_of(tested.param); });

TEST(lowering, clamps_indices_when_asked)
{
   compilation compile;
   ir_shader shader = compile.glsl(shader_stage::compute, R"(#version 450
      layout(binding = 1) buffer Outputs { float got[]; };
      shared float cells[2];
      void main() {
         int far = int(got[9]);
         float values[3] = {1.0, 2.0, got[9]};
         cells[far] = 5.0;
         got[0] = values[far];
         got[1] = cells[1];
      })");
   compile.lower(shader, false, {.clamps_indices = true});
   const std::vector<float> got = run_on_numbers(shader);
   EXPECT_EQ(got[0], -12345);
   EXPECT_EQ(got[1], 5);
}

TEST(lowering, makes_a_plain_lookup_of_a_sparse_one)
{
   for (const bool optimizes : {false, true}) {
      compilation compile;
      ir_shader shader = compile.glsl(shader_stage::fragment, R"(#version 450
         #extension GL_ARB_sparse_texture2 : require
         layout(binding = 0) uniform sampler2D image;
         layout(location = 0) out vec4 color[2];
         void main() {
            sparseTextureARB(image, vec2(0.75), color[0]);
            sparseTexelFetchARB(image, ivec2(0), 0, color[1]);
         })");
      compile.lower(shader, optimizes);
      std::array<uint32_t, 4> texels[] = {{1, 2, 3, 4}, {5, 6, 7, 8}};
      const std::vector<interpreter_interface> quad(4);
      EXPECT_EQ(
         interpret_invocations(shader, {.images = {{.size = {2, 1, 1}, .texels = texels}}}, quad)[0]
            .words,
         (std::vector<uint32_t>{5, 6, 7, 8, 1, 2, 3, 4}));
   }
}

constexpr const char *varying_producer = R"(#version 450
   layout(location = 0) in vec4 given;
   layout(location = 1) in mat2 turn;
   layout(location = 3) out Block { vec2 twice; float unread; flat int whole; } block;
   layout(location = 7) out float known[2];
   layout(location = 9, component = 2) out vec2 repeated;
   layout(location = 10) flat out dvec3 wide;
   void main() {
      gl_Position = given;
      block.twice = turn * given.xy;
      block.unread = sin(given.w);
      block.whole = int(given.z);
      for (int i = 0; i < 2; i++)
         known[i] = float(i + 5);
      repeated = block.twice.yx;
      wide = dvec3(given.zyx);
      if (given.x > 0.0)
         return;
      wide = dvec3(0);
   })";

constexpr const char *varying_consumer = R"(#version 450
   layout(location = 3) in Block { vec2 twice; float unread; flat int whole; } block;
   layout(location = 7) in float known[2];
   layout(location = 9, component = 2) in vec2 repeated;
   layout(location = 10) flat in dvec3 wide;
   layout(location = 0) out vec4 color[2];
   void main() {
      color[0] = vec4(block.twice, interpolateAtCentroid(repeated));
      color[1] = vec4(interpolateAtSample(known[block.whole - 2], 0), wide.zx, block.whole);
   })";

std::vector<float> run_pipeline(const ir_shader &vertex, const ir_shader &fragment)
{
   interpreter_interface attributes;
   for (const float value : {1, 2, 3, 4, 10, 20, 0, 0, 30, 40, 0, 0})
      attributes.words.push_back(std::bit_cast<uint32_t>(value));
   interpreter_interface varyings = interpret_invocations(vertex, {}, {&attributes, 1})[0];
   varyings.builtins.clear();
   const std::vector<interpreter_interface> quad(4, varyings);
   const std::vector<interpreter_interface> pixels = interpret_invocations(fragment, {}, quad);
   std::vector<float> colors;
   for (const uint32_t word : pixels[0].words)
      colors.push_back(std::bit_cast<float>(word));
   return colors;
}

TEST(lowering, carries_varyings_between_stages)
{
   const std::vector<float> wanted = {70, 100, 100, 70, 6, 1, 3, 3};
   for (const bool optimizes : {false, true}) {
      compilation compile;
      ir_shader vertex = compile.glsl(shader_stage::vertex, varying_producer);
      ir_shader fragment = compile.glsl(shader_stage::fragment, varying_consumer);
      EXPECT_EQ(run_pipeline(vertex, fragment), wanted);
      compile.lower(std::array{&vertex, &fragment}, optimizes);
      EXPECT_EQ(run_pipeline(vertex, fragment), wanted);
   }
}

TEST(lowering, drops_forwards_and_packs_varyings)
{
   compilation compile;
   ir_shader vertex = compile.glsl(shader_stage::vertex, varying_producer);
   ir_shader fragment = compile.glsl(shader_stage::fragment, varying_consumer);
   compile.lower(std::array{&vertex, &fragment}, true);
   EXPECT_EQ(print_ir(vertex).find("sin("), std::string::npos);

   std::vector<int> slots;
   for (const ir_variable *variable : fragment.variables) {
      if (variable->mode == variable_mode::input)
         slots.push_back(4 * variable->qualifiers.location + variable->qualifiers.component);
   }
   std::ranges::sort(slots);
   // `twice`, which `repeated` repeats; then the flat ones: `whole` and two doubles.
   EXPECT_EQ(slots, (std::vector{0, 1, 4, 5, 6, 7, 8})) << print_ir(fragment);
}

TEST(lowering, writes_no_output_that_the_shader_leaves_alone)
{
   compilation compile;
   ir_shader shader = compile.glsl(shader_stage::fragment, R"(#version 450
      layout(location = 0) out vec4 colors[3];
      void main() { colors[1].xy = gl_FragCoord.xy; })");
   compile.lower(shader, false);
   std::vector<int> locations;
   for (const ir_variable *variable : shader.variables) {
      if (variable->mode == variable_mode::output)
         locations.push_back(variable->qualifiers.location);
   }
   EXPECT_EQ(locations, std::vector{1});
}

TEST(lowering, starts_a_fetched_output_from_fetched_inputs)
{
   compilation compile;
   ir_shader shader = compile.ir(R"(fragment shader
      output vec2 color [location 2, fetched]
      entry void main() {
         color = color.yx
      })");
   compile.lower(shader, true);
   std::vector<int> slots;
   for (const ir_variable *variable : shader.variables) {
      if (variable->mode == variable_mode::input && variable->qualifiers.is_fetched)
         slots.push_back(4 * variable->qualifiers.location + variable->qualifiers.component);
   }
   std::ranges::sort(slots);
   EXPECT_EQ(slots, (std::vector{8, 9})) << print_ir(shader);
}

constexpr const char *specialized_source = R"(#version 450
   layout(local_size_x_id = 3) in;
   layout(constant_id = 0) const int count = 2;
   layout(constant_id = 1) const bool negates = false;
   layout(constant_id = 2) const float unused = 1.0;
   const int doubled = 2 * count;
   const int never_read = count + 7;
   layout(binding = 1) buffer Outputs { float got[]; };
   struct Unused { float x; };
   Unused dead() { return Unused(1.0); }
   void main() {
      float values[doubled];
      for (int i = 0; i < values.length(); i++)
         values[i] = float(i);
      got[0] = negates ? -values[doubled - 1] : values[doubled - 1];
      got[1] = float(gl_WorkGroupSize.x);
   })";

TEST(specialization, resizes_arrays_and_the_workgroup)
{
   compilation compile;
   ir_shader shader = compile.glsl(shader_stage::compute, specialized_source);
   constexpr specialization_value values[] = {{0, 5}, {1, 7}, {3, 4}};
   specialize(shader, values, compile.log);
   compile.check(shader);
   const std::vector<float> got = run_on_numbers(shader);
   EXPECT_EQ(got[0], -9);
   EXPECT_EQ(got[1], 4);
   EXPECT_EQ(shader.modes.workgroup_size[0], 4U);
}

TEST(specialization, refuses_lengths_out_of_range)
{
   for (const uint32_t count : {0U, uint32_t(-3), 1U << 29}) {
      compilation compile;
      ir_shader shader = compile.glsl(shader_stage::compute, specialized_source);
      const specialization_value value{0, count};
      EXPECT_THROW(specialize(shader, {&value, 1}, compile.log), compile_abandoned);
      EXPECT_NE(compile.log.render().find("specialization gives"), std::string::npos);
   }
}

TEST(compaction, keeps_only_what_runs_or_can_be_specialized)
{
   compilation compile;
   ir_shader shader = compile.glsl(shader_stage::compute, specialized_source);
   compact(shader, kept_variables::stage_interface);
   compile.check(shader);
   const std::string text = print_ir(shader);
   for (const char *kept : {"count", "unused", "doubled"})
      EXPECT_NE(text.find(kept), std::string::npos) << kept;
   for (const char *dropped : {"never_read", "Unused", "dead"})
      EXPECT_EQ(text.find(dropped), std::string::npos) << dropped;
   EXPECT_EQ(run_on_numbers(shader)[0], 3);
}

} // namespace
} // namespace tepui::test
