// The interpreter has no tessellation or geometry stages, so these look at what lowering leaves.
// tests/vulkan runs such shaders.

#include "compiler/ir/interface_words.h"
#include "compiler/ir/text.h"
#include "compiler/ir/visit.h"
#include "support/compilation.h"

#include <gtest/gtest.h>

#include <set>

namespace tepui::test {
namespace {

using word_list = std::vector<uint32_t>;

word_list words_reached(const ir_shader &shader, opcode op, bool is_patch)
{
   word_set reached;
   reached.add_accessed(shader, op);
   word_list words;
   for (uint16_t word = 0; word < 256; word++) {
      if (reached.has_any({word, 1, is_patch}))
         words.push_back(word);
   }
   return words;
}

constexpr uint32_t word_at(uint32_t location, uint32_t component = 0)
{
   return first_varying_word + 4 * location + component;
}

constexpr const char *control_source = R"(#version 450
   layout(vertices = 3) out;
   layout(location = 1, component = 2) in float picked[][2];
   layout(location = 4) in Block { float unread; layout(location = 7) dvec3 wide; } blocks[];
   layout(location = 0) out vec2 passed[];
   layout(location = 1) out float dropped[];
   layout(location = 2) out float read_back[];
   layout(location = 3) patch out int whole;
   void main() {
      passed[gl_InvocationID].y = picked[1][gl_PrimitiveID];
      dropped[gl_InvocationID] = blocks[0].unread;
      read_back[gl_InvocationID] = gl_in[gl_InvocationID].gl_ClipDistance[2];
      barrier();
      whole = int(read_back[2]);
      gl_TessLevelInner[1] = float(blocks[2].wide.z);
   })";

constexpr const char *evaluation_source = R"(#version 450
   layout(triangles) in;
   layout(location = 0) in vec2 passed[];
   layout(location = 3) patch in int whole;
   void main() { gl_Position = vec4(passed[whole], gl_TessCoord.xy); })";

TEST(lowering, numbers_the_words_of_patches_and_drops_unread_ones)
{
   compilation compile;
   ir_shader control = compile.glsl(shader_stage::tessellation_control, control_source);
   ir_shader evaluation = compile.glsl(shader_stage::tessellation_evaluation, evaluation_source);
   compile.lower(std::array{&control, &evaluation}, true);

   EXPECT_EQ(words_reached(control, opcode::load_input, false),
             (word_list{10, word_at(1, 2), word_at(1, 3), word_at(2), word_at(2, 1), word_at(2, 2),
                        word_at(8), word_at(8, 1)}));
   EXPECT_EQ(words_reached(control, opcode::store_output, false),
             (word_list{word_at(0, 1), word_at(2)}));
   EXPECT_EQ(words_reached(control, opcode::store_output, true), (word_list{5, word_at(3)}));
   EXPECT_EQ(words_reached(evaluation, opcode::load_input, false),
             (word_list{word_at(0), word_at(0, 1)}));

   const std::string text = print_ir(control);
   EXPECT_EQ(print_ir(compile.ir(text)), text);
}

TEST(lowering, emits_the_outputs_of_each_stream)
{
   compilation compile;
   ir_shader shader = compile.glsl(shader_stage::geometry, R"(#version 450
      layout(points) in;
      layout(points, max_vertices = 2) out;
      layout(location = 0, stream = 0) out float first;
      layout(location = 1, stream = 1) out Block { float second; };
      void main() {
         first = 1.0;
         second = 2.0;
         EmitStreamVertex(1);
         EmitStreamVertex(0);
      })");
   compile.lower(shader, true);
   std::vector<int> emitted;
   walk_expressions(shader.entry->body, [&](const ir_expression *node) {
      if (node->op == opcode::emit_output)
         emitted.push_back(node->operand(0)->variable()->qualifiers.location);
      else if (node->op == opcode::emit_vertex)
         emitted.push_back(-1);
   });
   EXPECT_EQ(emitted, (std::vector{1, -1, 0, -1}));
}

TEST(lowering, gives_each_captured_word_its_place)
{
   compilation compile;
   ir_shader vertex = compile.glsl(shader_stage::vertex, R"(#version 450
      struct Mixed { float narrow; double wide; float last; };
      layout(location = 0, xfb_buffer = 0, xfb_offset = 8) out Mixed mixed[2];
      layout(location = 6, xfb_buffer = 1, xfb_offset = 4) out Block { float only; } blocks[2];
      layout(xfb_buffer = 3) out gl_PerVertex { layout(xfb_offset = 12) vec4 gl_Position; };
      void main() {
         mixed[0] = mixed[1] = Mixed(1.0, 2.0, 3.0);
         blocks[0].only = blocks[1].only = 4.0;
         gl_Position = vec4(5);
      })");
   ir_shader fragment = compile.glsl(shader_stage::fragment, "#version 450\nvoid main() {}");
   compile.lower(std::array{&vertex, &fragment}, true);
   std::vector<std::set<int>> offsets(4);
   for (const ir_variable *variable : vertex.variables) {
      if (variable->mode == variable_mode::output)
         offsets[variable->qualifiers.xfb_buffer].insert(variable->qualifiers.xfb_offset);
   }
   EXPECT_EQ(offsets,
             (std::vector<std::set<int>>{{8, 16, 20, 24, 32, 40, 44, 48}, {4}, {4}, {12}}));
}

} // namespace
} // namespace tepui::test
