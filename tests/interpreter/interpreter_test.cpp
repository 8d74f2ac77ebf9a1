#include "compiler/ir/interpreter.h"
#include "support/compilation.h"

#include <gtest/gtest.h>

#include <bit>

namespace tepui::test {
namespace {

using word_list = std::vector<uint32_t>;

ir_shader shader_to_interpret(shader_stage stage, const std::string &body)
{
   std::string text = "#version 460\n";
   for (const char *name :
        {"KHR_shader_subgroup_arithmetic", "KHR_shader_subgroup_ballot",
         "KHR_shader_subgroup_clustered", "KHR_shader_subgroup_quad", "KHR_shader_subgroup_shuffle",
         "KHR_shader_subgroup_shuffle_relative", "KHR_shader_subgroup_vote", "EXT_buffer_reference",
         "EXT_buffer_reference_uvec2", "EXT_demote_to_helper_invocation"})
      text += std::string("#extension GL_") + name + " : enable\n";
   return compilation().glsl(stage, text + body);
}

word_list bits_of_floats(std::initializer_list<float> values)
{
   word_list words;
   for (const float value : values)
      words.push_back(std::bit_cast<uint32_t>(value));
   return words;
}

/// Eight zeros at binding 0; the words 0 to 31 at binding 1, at address 0x1000 and as push
/// constants; and at binding 2 an image of 2 by 2 texels whose components count from 0.
struct interpreter_bench {
   word_list results = word_list(8);
   word_list counting = word_list(32);
   std::array<uint32_t, 4> texels[4] = {
      {0, 1, 2, 3}, {4, 5, 6, 7}, {8, 9, 10, 11}, {12, 13, 14, 15}};
   interpreter_resources resources{.subgroup_size = 4, .step_limit = 10'000};

   interpreter_bench()
   {
      for (uint32_t i = 0; i < counting.size(); i++)
         counting[i] = i;
      resources.push_constants = std::as_writable_bytes(std::span(counting));
      resources.buffers = {{0, 0, std::as_writable_bytes(std::span(results))},
                           {0, 1, resources.push_constants, 0, 0x1000}};
      resources.images = {{0, 2, {2, 2, 1}, texels}};
   }

   /// Returns the error, if any.
   std::string compute(const ir_shader &shader)
   {
      try {
         interpret_compute(shader, resources);
         return {};
      } catch (const interpreter_error &error) {
         return error.message;
      }
   }

   /// Eight invocations, each with `i` and its own result `r`.
   std::string compute(const std::string &declarations, const std::string &body)
   {
      return compute(shader_to_interpret(
         shader_stage::compute,
         "layout(local_size_x = 8) in; layout(binding = 0) buffer R { uint results[]; };\n"
         "#define i gl_LocalInvocationIndex\n#define r results[i]\n" +
            declarations + "\nvoid main() {" + body + "}"));
   }
};

TEST(interpreter, computes)
{
   const struct {
      const char *declarations;
      const char *body;
      word_list expected;
   } cases[] = {
      // Control flow
      {"",
       "for (uint k = 0; k < i; k++) { if (k == 1) continue; if (k == 4) break; r += k + 1; }",
       {0, 1, 1, 4, 8, 8, 8, 8}},
      {"",
       "switch (i) { case 1: r += 1; default: r += 10; case 2: r += 100; break; case 3: r = 3; }",
       {110, 111, 100, 3, 110, 110, 110, 110}},
      {"uint f(inout uint n) { do { if (n % 3 == 0) return 10; n++; } while (n < 5); return 20; }",
       "uint n = i; r = f(n); r += n;",
       {10, 13, 13, 13, 25, 26, 16, 28}},
      {"layout(constant_id = 0) const uint a = 3; const uint b = a * 2; uint g[b];",
       "if (i > 1) return; g[5] = b; r = g[5] + i;",
       {6, 7, 0, 0, 0, 0, 0, 0}},

      // Memory
      {"layout(binding = 1, std140) uniform U { uint a[2]; layout(row_major) mat2x3 m; };",
       "r = i < 2 ? a[i] : floatBitsToUint(m[(i - 2) / 3][(i - 2) % 3]);",
       {0, 4, 8, 12, 16, 9, 13, 17}},
      {"layout(binding = 1, std430) buffer B { bool no, yes; uvec3 rest[]; };",
       "r = i < 7 ? rest[i].y : rest.length() + 10 * uint(yes) + 100 * uint(no);",
       {5, 9, 13, 17, 21, 25, 29, 17}},
      {"layout(push_constant) uniform P { layout(offset = 8) uvec2 p; };",
       "r = p[i % 2];",
       {2, 3, 2, 3, 2, 3, 2, 3}},
      {"layout(buffer_reference, buffer_reference_align = 4) buffer P { uint first, second; };",
       "P p = P(uvec2(0x1000 + 8 * i, 0)); p.first += p.second; r = p.first;",
       {1, 5, 9, 13, 17, 21, 25, 29}},
      {"shared uint s[8];", "s[i] = i * i; barrier(); r = s[7 - i];", {49, 36, 25, 16, 9, 4, 1, 0}},
      {"shared uint s;", "s = 1; barrier(); r = atomicAdd(s, i);", {1, 1, 2, 4, 7, 11, 16, 22}},
      {"shared int s;",
       "s = 0; barrier(); atomicMin(s, 2 - int(i)); barrier(); r = -s;",
       {5, 5, 5, 5, 5, 5, 5, 5}},
      {"", "atomicCompSwap(results[0], i, i + 2);", {8, 0, 0, 0, 0, 0, 0, 0}},

      // Subgroups
      {"", "if (i != 1) r = subgroupAdd(i);", {5, 0, 5, 5, 22, 22, 22, 22}},
      {"",
       "r = subgroupExclusiveMul(i + 1) + 1000 * subgroupClusteredMax(i, 2);",
       {1001, 1001, 3002, 3006, 5001, 5005, 7030, 7210}},
      {"",
       "for (uint k = 0; k <= i; k++) r = subgroupBallot(true).x;",
       {15, 14, 12, 8, 15, 14, 12, 8}},
      {"",
       "if (i % 4 != 0) r = subgroupBroadcastFirst(i) + 10 * uint(subgroupElect());",
       {0, 11, 1, 1, 0, 15, 5, 5}},
      {"",
       "r = subgroupShuffleXor(i, 1) + 10 * subgroupQuadSwapVertical(i);",
       {21, 30, 3, 12, 65, 74, 47, 56}},
      {"",
       "r = uint(subgroupAny(i == 2)) + 2 * uint(subgroupAllEqual(i > 1)) + 4 * gl_SubgroupID;",
       {1, 1, 1, 1, 6, 6, 6, 6}},

      // Images
      {"layout(binding = 2) uniform usampler2D t; uint f(usampler2D s, vec2 p) "
       "{ return textureLod(s, p, 0).y; }",
       "r = f(t, vec2(i % 4, i / 4) * 0.6 - vec2(0.3, 0));",
       {1, 1, 5, 5, 9, 9, 13, 13}},
      {"layout(binding = 2) uniform usampler2D t;",
       "r = i < 4 ? textureGather(t, vec2(0.5), 2)[i] : textureSize(t, 0).x;",
       {10, 14, 6, 2, 2, 2, 2, 2}},
      {"layout(binding = 2, r32ui) uniform uimage2D t;",
       "imageStore(t, ivec2(1), uvec4(9)); imageAtomicAdd(t, ivec2(1), i);"
       "r = imageLoad(t, ivec2(i % 2, 1)).x;",
       {8, 37, 8, 37, 8, 37, 8, 37}},
   };
   for (const auto &[declarations, body, expected] : cases) {
      interpreter_bench bench;
      EXPECT_EQ(bench.compute(declarations, body), "") << body;
      EXPECT_EQ(bench.results, expected) << body;
   }
}

TEST(interpreter, refuses_what_is_undefined)
{
   const std::array<const char *, 3> cases[] = {
      {"", "uint a[7]; a[i] = 1;", "index 7 is out of bounds"},
      {"", "r = (uvec4(i) + 1)[i];", "index 4 is out of bounds"},
      {"", "results[i + 1] = 1;", "offset 32 is outside the 32 bytes"},
      {"", "while (r == 0) {}", "has not ended"},
      {"", "if (i > 0) barrier();", "7 of 8 invocations reach a barrier"},
      {"layout(binding = 5) uniform U { uint u; };", "r = u;", "no buffer at set 0, binding 5"},
      {"layout(buffer_reference) buffer P { uint x; };", "r = P(uvec2(0x1080, 0)).x;",
       "0x1080 is in no buffer"},
      {"layout(binding = 2) uniform usampler2D t;", "r = texelFetch(t, ivec2(i, 0), 0).x;",
       "texel (2, 0, 0) is outside"},
   };
   for (const auto &[declarations, body, message] : cases) {
      const std::string error = interpreter_bench().compute(declarations, body);
      EXPECT_NE(error.find(message), error.npos) << body << ": " << error;
   }
}

TEST(interpreter, forgets_locals_between_calls)
{
   interpreter_bench bench;
   EXPECT_EQ(bench.compute("uint f(bool sets) { uint x; if (sets) x = 1; return x; }",
                           "f(true); r = f(false);"),
             "");
   EXPECT_NE(bench.results[0], 1U);
}

TEST(interpreter, runs_the_lowered_level)
{
   const auto run = [](interpreter_bench &bench, const std::string &offset) {
      return bench.compute(compilation().ir(R"(
         compute shader [is_lowered, workgroup_size_x 1, shared_bytes 8]
         block Words std430 {
            uint[] words
         }
         storage_buffer Words results [binding 0]
         entry void main() {
            uvec2 %0 = load(buffer_at<uvec2, alignment 8>(convert<uint64_t>(4096u), )" +
                                            offset + R"())
            shared_at<uvec2, alignment 8>(0u) = %0
            uint %1 = atomic_add<memory workgroup>(shared_at<uint, alignment 4>(4u), 1u)
            uint %2 = array_length(buffer_at<uint, alignment 4>(results, 12u))
            buffer_at<uvec2, alignment 4>(results, 4u) = uvec2(%1, %2)
         })"));
   };
   interpreter_bench bench;
   EXPECT_EQ(run(bench, "16u"), "");
   EXPECT_EQ(bench.results, (word_list{0, 5, 20, 0, 0, 0, 0, 0}));
   EXPECT_EQ(run(bench, "4u"), "an access at 0x1004 promises an alignment of 8");
}

TEST(interpreter, exchanges_inputs_and_outputs_by_location)
{
   const ir_shader shader = shader_to_interpret(shader_stage::vertex, R"(
      layout(location = 1, component = 2) in vec2 p;
      layout(location = 0) out Block { float a[2]; layout(location = 2, component = 1) int b; };
      void main() { a[0] = p.x; a[1] = p.y; b = gl_VertexIndex; gl_Position = p.yyxx; })");
   const interpreter_interface input{bits_of_floats({0, 0, 0, 0, 0, 0, 2, 3}),
                                     {{builtin_variable::vertex_index, {7}}}};
   const interpreter_interface output = interpret_invocations(shader, {}, {&input, 1})[0];
   word_list expected = bits_of_floats({2, 0, 0, 0, 3, 0, 0, 0, 0, 0, 0, 0});
   expected[9] = 7;
   EXPECT_EQ(output.words, expected);
   ASSERT_EQ(output.builtins.size(), 1U);
   EXPECT_EQ(output.builtins[0].words, bits_of_floats({3, 3, 2, 2}));
}

TEST(interpreter, keeps_demoted_fragments_for_derivatives_alone)
{
   const ir_shader shader = shader_to_interpret(shader_stage::fragment, R"(
      layout(location = 0) in float x;
      layout(location = 0) out vec4 color;
      layout(binding = 0) buffer R { uint count; };
      void main() {
         if (x == 1) demote;
         color = vec4(dFdxFine(x), dFdyFine(x), dFdxCoarse(x), fwidthFine(-x));
         if (x == 2) discard;
         atomicAdd(count, 1);
      })");
   const interpreter_interface inputs[] = {
      {bits_of_floats({1})}, {bits_of_floats({2})}, {bits_of_floats({4})}, {bits_of_floats({8})}};
   interpreter_bench bench;
   const auto outputs = interpret_invocations(shader, bench.resources, inputs);
   EXPECT_TRUE(outputs[0].is_discarded && outputs[1].is_discarded && !outputs[2].is_discarded);
   EXPECT_EQ(outputs[2].words, bits_of_floats({4, 3, 1, 7}));
   EXPECT_EQ(outputs[3].words, bits_of_floats({4, 6, 1, 10}));
   EXPECT_EQ(bench.results[0], 2U);
}

} // namespace
} // namespace tepui::test
