#include "compiler/ir/interpreter.h"
#include "random/random_source.h"
#include "support/compilation.h"

#include <gtest/gtest.h>

#include <bit>

namespace tepui::test {
namespace {

struct varying_shape {
   /// `@` is the name.
   const char *declaration;
   unsigned locations;
   /// Scalars and vectors within it. `#` is an index below 2, perhaps a dynamic one.
   std::vector<std::pair<const char *, const char *>> typed_parts;
   bool is_flat = false;
};

const varying_shape varying_shapes[] = {
   {"float @", 1, {{"float", "@"}}},
   {"vec3 @", 1, {{"vec2", "@.zx"}, {"float", "@.y"}}},
   {"vec2 @", 1, {{"float", "@[#]"}}},
   {"layout(component = 2) vec2 @", 1, {{"vec2", "@"}}},
   {"layout(component = 1) float @[2]", 2, {{"float", "@[#]"}}},
   {"mat2x3 @", 2, {{"vec3", "@[#]"}}},
   {"vec4 @[2][2]", 4, {{"vec4", "@[0][#]"}, {"vec4", "@[1][#]"}}},
   {"ivec3 @", 1, {{"ivec3", "@"}}, true},
   {"uint @[2]", 2, {{"uint", "@[#]"}}, true},
   {"dvec3 @", 2, {{"dvec2", "@.xz"}, {"double", "@.y"}}, true},
   {"Pair @[2]", 4, {{"vec2", "@[#].a"}, {"int", "@[#].b"}}, true},
   {"Block@ { vec2 a; flat int b[2]; noperspective float c; } @",
    4,
    {{"vec2", "@.a"}, {"int", "@.b[#]"}, {"float", "@.c"}}},
};

std::string with_mark_replaced(std::string_view text, char mark, const std::string &replacement)
{
   std::string result;
   for (const char letter : text)
      result += letter == mark ? replacement : std::string(1, letter);
   return result;
}

/// Two stages whose varyings are constant, repeated, unread, overwritten or dynamically indexed.
class random_pipeline {
public:
   explicit random_pipeline(uint32_t seed) : random(seed)
   {
      for (int count = random.between(1, 6); count > 0; count--)
         add_varying(random.pick(varying_shapes), fmt::format("v{}", count));
   }

   std::string vertex() const
   {
      return fmt::format("{}layout(location = 0) in vec4 given;\n"
                         "void main() {{\nint n = int(given.w);\nchoice = n;\n{}}}\n",
                         with_mark_replaced(declarations, '$', "out"), writes);
   }

   std::string fragment() const
   {
      return fmt::format("{}layout(location = 0) out uvec4 sum;\n"
                         "void main() {{\nint n = choice;\nsum = uvec4(0);\n{}}}\n",
                         with_mark_replaced(declarations, '$', "in"), reads);
   }

private:
   std::string any_value(const std::string &type)
   {
      constexpr const char *values[] = {"0", "1", "7", "given.x", "given.x", "given.y + 1", "n"};
      const char *const value = random.pick(values);
      return fmt::format("{}({})", type, random.chance(30) ? "given.zyxz" : value);
   }

   std::string any_index(const std::string &part)
   {
      constexpr const char *indices[] = {"0", "1", "n & 1"};
      return with_mark_replaced(part, '#', random.pick(indices));
   }

   void add_varying(const varying_shape &shape, const std::string &name)
   {
      constexpr const char *modes[] = {"", "", "flat", "noperspective", "centroid"};
      const bool is_block = std::string_view(shape.declaration).starts_with("Block");
      location += random.below(2);
      declarations += fmt::format("layout(location = {}) {} $ {};\n", location,
                                  is_block        ? ""
                                  : shape.is_flat ? "flat"
                                                  : random.pick(modes),
                                  with_mark_replaced(shape.declaration, '@', name));
      location += shape.locations;

      for (const auto &[type, pattern] : shape.typed_parts) {
         const std::string part = with_mark_replaced(pattern, '@', name);
         for (const char *const index : {"0", "1"})
            writes +=
               fmt::format("{} = {};\n", with_mark_replaced(part, '#', index), any_value(type));
         if (random.chance(30)) {
            const std::string target = any_index(part);
            writes += fmt::format("if (n > 0) {} += {};\n", target, any_value(type));
         }
         for (int count = random.between(0, 2); count > 0; count--) {
            const bool is_vector = std::string_view(type).find("vec") != std::string_view::npos;
            const std::string lanes =
               is_vector ? std::string("xyzw", std::string(type).back() - '0') : "w";
            reads += fmt::format("sum.{0} = sum.{0} * 31u + {1}({2});\n", lanes,
                                 is_vector ? fmt::format("uvec{}", lanes.size()) : "uint",
                                 any_index(part));
         }
      }
   }

   random_source random;
   uint32_t location = 1;
   std::string declarations = "#version 450\nstruct Pair { vec2 a; int b; };\n"
                              "layout(location = 0) flat $ int choice;\n";
   std::string writes;
   std::string reads;
};

/// Each fragment gets the outputs of one vertex.
std::vector<std::vector<uint32_t>> colors_from(const ir_shader &vertex, const ir_shader &fragment)
{
   std::vector<interpreter_interface> values(4);
   for (size_t i = 0; i < values.size(); i++) {
      for (const size_t attribute : {10 + i, 20 + i, 30 + i, i})
         values[i].words.push_back(std::bit_cast<uint32_t>(float(attribute)));
   }
   values = interpret_invocations(vertex, {}, values);
   std::vector<std::vector<uint32_t>> colors;
   for (const interpreter_interface &output : interpret_invocations(fragment, {}, values))
      colors.push_back(output.words);
   return colors;
}

TEST(random_pipelines, give_the_same_colors_once_linked_and_lowered)
{
   for (uint32_t seed = 0; seed < 200 && !HasFailure(); seed++) {
      const random_pipeline pipeline(seed);
      SCOPED_TRACE(pipeline.vertex() + pipeline.fragment());
      compilation steps;
      ir_shader vertex = steps.glsl(shader_stage::vertex, pipeline.vertex());
      ir_shader fragment = steps.glsl(shader_stage::fragment, pipeline.fragment());
      try {
         const auto expected = colors_from(vertex, fragment);
         ir_shader *const stages[] = {&vertex, &fragment};
         steps.lower(stages, seed % 4 != 0);
         EXPECT_EQ(colors_from(vertex, fragment), expected);
      } catch (const interpreter_error &error) {
         FAIL() << error.message;
      }
   }
}

} // namespace
} // namespace tepui::test
