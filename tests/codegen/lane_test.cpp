// The host target, against the interpreter. The suite runs once for each width of vector.
#include "codegen/cpu_runner.h"
#include "codegen/lane_shaders.h"
#include "compiler/targets/cpu/abi.h"
#include "random/random_source.h"

#include <gtest/gtest.h>

#include <cmath>
#include <cstdlib>
#include <future>

namespace tepui::test {
namespace {

using words = std::vector<uint32_t>;

/// The interpreter gets the lowered shader, so that it has the same invocations run together.
testing::AssertionResult runs_as_interpreted(const std::string &source, const cpu_run &run)
{
   compilation work;
   ir_shader shader = work.glsl(shader_stage::compute, source);
   lower_for_cpu(work, shader);
   lane_buffers expected;
   lane_buffers actual;
   try {
      interpret_compute(shader, expected.resources(host::lane_count()), run.workgroups);
   } catch (const interpreter_error &error) {
      return testing::AssertionFailure() << error.message << "\n" << source;
   }
   run_on_cpu(work, shader, actual.resources(host::lane_count()), run);
   for (size_t i = 0; i < lane_shader_words; i++) {
      if (actual.results[i] != expected.results[i])
         return testing::AssertionFailure() << "word " << i << " is " << actual.results[i]
                                            << ", not " << expected.results[i] << "\n"
                                            << source;
   }
   return testing::AssertionSuccess();
}

/// $TEPUI_TEST_SEEDS asks for more.
void check_seeds(std::string (*generate)(uint32_t), uint32_t count)
{
   const char *wanted = std::getenv("TEPUI_TEST_SEEDS");
   for (uint32_t seed = 0; seed < (wanted ? std::stoul(wanted) : count); seed++) {
      const cpu_run run{{lane_shader_workgroups, 1, 1}, seed % 2 == 0, seed % 5 != 0};
      ASSERT_TRUE(runs_as_interpreted(generate(seed), run)) << "seed " << seed;
   }
}

TEST(lanes, follow_random_control_flow)
{
   check_seeds(random_flow_shader, 60);
}

TEST(lanes, read_and_write_in_random_patterns)
{
   check_seeds(random_access_shader, 150);
}

TEST(lanes, compile_on_many_threads_at_once)
{
   std::vector<std::future<bool>> outcomes;
   for (uint32_t first = 0; first < 16; first += 4) {
      outcomes.push_back(std::async(std::launch::async, [first] {
         bool agree = true;
         for (uint32_t seed = first; seed < first + 4; seed++)
            agree &= bool(runs_as_interpreted(random_access_shader(seed), {}));
         return agree;
      }));
   }
   for (std::future<bool> &outcome : outcomes)
      EXPECT_TRUE(outcome.get());
}

/// Each expression's result is kept apart, without the sign of a zero. `x` is of type T, and `lane`
/// the subgroup's invocation.
std::string subgroup_shader(const char *type, std::span<const char *const> expressions,
                            const char *condition)
{
   std::string source = "#version 460\n";
   for (const char *name :
        {"KHR_shader_subgroup_ballot", "KHR_shader_subgroup_arithmetic", "KHR_shader_subgroup_vote",
         "KHR_shader_subgroup_shuffle", "KHR_shader_subgroup_shuffle_relative",
         "KHR_shader_subgroup_clustered", "KHR_shader_subgroup_quad",
         "EXT_shader_explicit_arithmetic_types", "EXT_shader_subgroup_extended_types_int8",
         "EXT_shader_subgroup_extended_types_int16", "EXT_shader_subgroup_extended_types_int64",
         "EXT_shader_subgroup_extended_types_float16"})
      source += fmt::format("#extension GL_{} : require\n", name);
   source += fmt::format(R"(#define T {}
      layout(local_size_x = 32) in;
      layout(binding = 0) readonly buffer Inputs {{ uint inputs[]; }};
      layout(binding = 1) buffer Results {{ dvec2 results[]; }};
      void main() {{
         uint id = gl_LocalInvocationIndex, lane = gl_SubgroupInvocationID, last = gl_SubgroupSize - 1;
         T x = T(ivec2(inputs[id] % 4, inputs[id + 32] % 3) - 1);
         uvec4 bits = uvec4(inputs[gl_SubgroupID], 0, 5, 0);
         if ({}) {{
      )",
                         type, condition);
   for (size_t i = 0; i < expressions.size(); i++)
      source +=
         fmt::format("precise dvec2 r{0} = dvec2({1}) + 0.0; results[id * 32 + {0}] = r{0};\n", i,
                     expressions[i]);
   return source + "}}";
}

TEST(lanes, combine_and_exchange_values_of_every_type)
{
   const char *const exchanges[] = {
      "subgroupBroadcast(x, 2)",
      "subgroupShuffle(x, inputs[id] & last)",
      "subgroupShuffle(x, inputs[0] & last)",
      "subgroupShuffleXor(x, 3)",
      "subgroupShuffleXor(x, inputs[1] & last)",
      "mix(T(0), subgroupShuffleUp(x, 1), bvec2(lane > 0))",
      "mix(T(0), subgroupShuffleDown(x, inputs[2] % 2 + 1), bvec2(lane + 2 <= last))",
      "subgroupQuadBroadcast(x, 3)",
      "subgroupQuadSwapHorizontal(x)",
      "subgroupQuadSwapVertical(x)",
      "subgroupQuadSwapDiagonal(x)",
      "subgroupBroadcastFirst(x)",
      "subgroupAllEqual(x)"};
   const char *const arithmetic[] = {"subgroupAdd(x)",
                                     "subgroupMul(x)",
                                     "subgroupMin(x)",
                                     "subgroupMax(x)",
                                     "subgroupInclusiveAdd(x)",
                                     "subgroupExclusiveAdd(x)",
                                     "subgroupInclusiveMul(x)",
                                     "subgroupExclusiveMul(x)",
                                     "subgroupExclusiveMin(x)",
                                     "subgroupExclusiveMax(x)",
                                     "subgroupClusteredAdd(x, 1)",
                                     "subgroupClusteredMax(x, 4)",
                                     "subgroupAdd(T(1))",
                                     "subgroupBroadcastFirst(x)"};
   const char *const logic[] = {"subgroupAnd(x)",
                                "subgroupOr(x)",
                                "subgroupXor(x)",
                                "subgroupExclusiveAnd(x)",
                                "subgroupInclusiveXor(x)",
                                "subgroupClusteredOr(x, 2)",
                                "subgroupAllEqual(T(lane / 64))"};
   const auto check = [](const char *type, std::span<const char *const> list,
                         const char *condition) {
      EXPECT_TRUE(runs_as_interpreted(subgroup_shader(type, list, condition), {}));
   };
   for (const char *type :
        {"bvec2", "i8vec2", "u16vec2", "ivec2", "uvec2", "i64vec2", "f16vec2", "vec2", "dvec2"}) {
      check(type, exchanges, "true");
      if (type[0] != 'b')
         check(type, arithmetic, "inputs[id + 64] % 4 != 0");
      if (std::string_view("biu").find(type[0]) != std::string_view::npos)
         check(type, logic, "inputs[id + 64] % 4 != 0");
   }
}

TEST(lanes, vote_and_count_ballots)
{
   const char *const votes[] = {"subgroupElect()",
                                "subgroupAll(x.x >= 0)",
                                "subgroupAny(x.x == 2)",
                                "subgroupBallot(x.y > 0)",
                                "subgroupInverseBallot(bits)",
                                "subgroupBallotBitExtract(bits, lane)",
                                "subgroupBallotBitCount(bits)",
                                "subgroupBallotInclusiveBitCount(bits)",
                                "subgroupBallotExclusiveBitCount(bits)",
                                "subgroupBallotFindLSB(bits | 8)",
                                "subgroupBallotFindMSB(bits | 1)",
                                "gl_SubgroupEqMask",
                                "gl_SubgroupGeMask",
                                "gl_SubgroupGtMask",
                                "gl_SubgroupLeMask",
                                "gl_SubgroupLtMask",
                                "gl_NumSubgroups, gl_SubgroupID"};
   for (const char *condition : {"true", "inputs[id + 64] % 4 != 0"})
      EXPECT_TRUE(runs_as_interpreted(subgroup_shader("ivec2", votes, condition), {}));
}

/// What such a shader computes is undefined, but it touches only its own memory.
TEST(lanes, keep_wild_indices_within_arrays_and_shared_memory)
{
   for (const char *index :
        {"inputs[id]", "inputs[3]", "id + inputs[5]", "id * 3 - inputs[2] % 999"}) {
      compilation work;
      ir_shader shader = work.glsl(shader_stage::compute, fmt::format(R"(#version 460
         layout(local_size_x = 32) in;
         layout(binding = 0) readonly buffer Inputs {{ uint inputs[]; }};
         layout(binding = 1) buffer Results {{ uint results[]; }};
         shared uvec4 cells[100];
         const uint table[6] = uint[](1, 2, 3, 5, 8, 13);
         void main() {{
            uint id = gl_LocalInvocationIndex, index = {}, own[50];
            cells[index + 90] = uvec4(id);
            own[index] = atomicAdd(cells[index].y, table[index]);
            results[id + 32] = cells[index + 7].w + own[index + 1];
            results[id] = id;
         }})",
                                                                      index));
      lower_for_cpu(work, shader);
      lane_buffers buffers;
      run_on_cpu(work, shader, buffers.resources(host::lane_count()), {});
      EXPECT_EQ(buffers.results[31], 31U);
   }
}

std::vector<float> apply_function(const char *function, std::vector<float> values)
{
   compilation work;
   ir_shader shader = work.glsl(shader_stage::compute, fmt::format(R"(#version 460
      layout(local_size_x = 64) in;
      layout(binding = 0) buffer Values {{ float values[]; }};
      void main() {{ values[gl_GlobalInvocationID.x] = {}(values[gl_GlobalInvocationID.x]); }})",
                                                                   function));
   lower_for_cpu(work, shader);
   run_on_cpu(work, shader, {.buffers = {{0, 0, std::as_writable_bytes(std::span(values))}}},
              {{uint32_t(values.size() + 63) / 64, 1, 1}, true});
   return values;
}

TEST(lanes, approximate_transcendentals_closely)
{
   struct range {
      const char *name;
      double (*exact)(double);
      double low;
      double high;
      /// If 0, three units in the last place are allowed.
      double absolute_error;
   };
   const range ranges[] = {{"exp2", std::exp2, -126, 127.99, 0},
                           {"exp2", std::exp2, -1, 1, 0},
                           {"log2", std::log2, 0.25, 4, 0},
                           {"log2", std::log2, 1e-37, 1e-33, 0},
                           {"log2", std::log2, 1, 3e38, 0},
                           {"sin", std::sin, -1, 1, 0},
                           {"sin", std::sin, -1e4, 1e4, 3e-7},
                           {"cos", std::cos, -7, 7, 3e-7},
                           {"cos", std::cos, -1e4, 1e4, 3e-7},
                           {"inversesqrt", [](double x) { return 1 / std::sqrt(x); }, 0.01, 9, 0}};
   for (const auto &[name, exact, low, high, absolute_error] : ranges) {
      std::vector<float> values(100'003);
      for (size_t i = 0; i < values.size(); i++)
         values[i] = float(std::lerp(low, high, double(i) / double(values.size())));
      const std::vector<float> results = apply_function(name, values);
      for (size_t i = 0; i < values.size(); i++) {
         const double expected = exact(values[i]);
         const double unit = expected == 0 ? 0 : std::ldexp(1, std::ilogb(expected) - 23);
         ASSERT_NEAR(results[i], expected, absolute_error > 0 ? absolute_error : 3 * unit)
            << name << " of " << values[i];
      }
   }
}

TEST(lanes, give_exact_transcendentals_where_there_are_some)
{
   using floats = std::vector<float>;
   EXPECT_EQ(apply_function("exp2", {0, 3, -2, 128, 1e30F, INFINITY, -200, -INFINITY}),
             floats({1, 8, 0.25, INFINITY, INFINITY, INFINITY, 0, 0}));
   EXPECT_EQ(apply_function("log2", {1, 8, 0.25, 0, INFINITY}),
             floats({0, 3, -2, -INFINITY, INFINITY}));
   EXPECT_EQ(apply_function("inversesqrt", {1, 4, 0, INFINITY}), floats({1, 0.5, INFINITY, 0}));
   EXPECT_EQ(apply_function("sin", {0}), floats{0});
   EXPECT_EQ(apply_function("cos", {0}), floats{1});
   EXPECT_TRUE(std::isnan(apply_function("log2", {-1})[0]));
   for (const char *name : {"exp2", "log2", "sin", "cos"})
      EXPECT_TRUE(std::isnan(apply_function(name, {NAN})[0])) << name;
   for (const char *name : {"sin", "cos"}) {
      for (const float result : apply_function(name, {1e9F, -3e20F, 3e38F}))
         EXPECT_LE(std::abs(result), 1) << name;
   }
}

} // namespace
} // namespace tepui::test
