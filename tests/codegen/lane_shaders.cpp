#include "codegen/lane_shaders.h"

#include "random/random_source.h"

#include <fmt/format.h>

#include <utility>

namespace tepui::test {
namespace {

std::string shader_start(random_source &random)
{
   constexpr const char *shapes[] = {"1, 1, 1", "5, 1, 1",  "16, 1, 1", "24, 1, 1", "64, 1, 1",
                                     "8, 8, 1", "16, 4, 1", "4, 4, 4",  "3, 5, 2",  "48, 1, 1",
                                     "2, 8, 2", "32, 1, 2", "1, 16, 1", "4, 2, 3"};
   const std::string shape = random.pick(shapes);
   const size_t first = shape.find(',');
   const size_t second = shape.rfind(',');
   return fmt::format(R"(#version 460
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_scalar_block_layout : require
layout(local_size_x = {}, local_size_y = {}, local_size_z = {}) in;
const uint size = gl_WorkGroupSize.x * gl_WorkGroupSize.y * gl_WorkGroupSize.z;
#define local gl_LocalInvocationIndex
#define id (gl_WorkGroupID.x * size + local)
)",
                      shape.substr(0, first), shape.substr(first + 1, second - first - 1),
                      shape.substr(second + 1));
}

class flow_writer {
public:
   explicit flow_writer(uint32_t seed) : random(seed) {}

   std::string write()
   {
      std::string text = shader_start(random) + R"(
layout(binding = 0) readonly buffer Inputs { uint inputs[]; };
layout(binding = 1) buffer Results { uint results[]; };
shared uint common_words[size];
uint u0, u1, v0, v1, v2, table[12];
uvec2 pair;
bool flag;
)";
      for (; functions < 2; functions++)
         text += fmt::format("void f{}()\n{{\n{}}}\n", functions, statements(1));
      text += R"(void main()
{
u0 = inputs[0]; u1 = gl_WorkGroupID.x; v0 = inputs[id]; v1 = id; v2 = gl_LocalInvocationID.y;
pair = uvec2(3, u0); flag = false;
for (uint i = 0; i < 12; i++) table[i] = i;
)";
      for (unsigned part = 0; part < 2; part++)
         text += random.chance(50) ? rounds_with_barriers() : statements(0);
      return text + R"(results[id * 8] = u0 + 3 * u1 + 5 * v0 + 7 * v1 + 11 * v2;
results[id * 8 + 1] = table[v0 % 12] + table[3] + pair.x + 3 * pair.y + uint(flag);
})";
   }

private:
   std::string value(bool is_uniform)
   {
      constexpr const char *uniform[] = {"u0", "u1", "5u", "inputs[u1 % 64]", "gl_WorkGroupID.x"};
      constexpr const char *varying[] = {"v0",
                                         "v1",
                                         "v2",
                                         "pair.x",
                                         "pair.y",
                                         "local",
                                         "uint(flag)",
                                         "gl_LocalInvocationID.y",
                                         "table[u0 % 12]",
                                         "table[v1 % 12]",
                                         "inputs[v0 % 512]"};
      if (loops > 0 && random.chance(25))
         return fmt::format("i{}", random.below(loops));
      return is_uniform || random.chance(25) ? random.pick(uniform) : random.pick(varying);
   }

   std::string mixed(bool is_uniform)
   {
      const std::string first = value(is_uniform);
      const uint32_t factor = random.below(6) * 2 + 1;
      return fmt::format("({} * {}u + {} + 1u)", first, factor, value(is_uniform));
   }

   std::string condition()
   {
      if (random.chance(10))
         return "flag";
      const std::string tested = mixed(random.chance(35));
      return fmt::format("{} % 7 < {}", tested, 1 + random.below(5));
   }

   std::string assignment()
   {
      constexpr const char *targets[] = {"v0",
                                         "v1",
                                         "v2",
                                         "pair.x",
                                         "pair.y",
                                         "table[u1 % 12]",
                                         "table[v2 % 12]",
                                         "results[id * 8 + 2]"};
      constexpr const char *together[] = {"subgroupBallot(true).x", "subgroupAdd(v1)",
                                          "subgroupBroadcastFirst(v0)", "subgroupExclusiveAdd(u0)"};
      const uint32_t kind = random.below(10);
      if (kind == 0)
         return fmt::format("flag = {};\n", condition());
      if (kind < 4)
         return fmt::format("u{} += {};\n", kind % 2, mixed(true));
      const char *target = random.pick(targets);
      return fmt::format("{} += {};\n", target, kind < 6 ? random.pick(together) : mixed(false));
   }

   std::string jump()
   {
      const uint32_t kind = random.below(5);
      if (kind < 2 && (loops > 0 || in_switch))
         return "break;\n";
      if (kind < 4 && loops > 0)
         return "continue;\n";
      return functions < 2 ? "return;\n" : "";
   }

   std::string body(unsigned depth)
   {
      const std::string inner = random.chance(80) ? statements(depth + 1) : "";
      return "{\n" + inner + (random.chance(40) ? jump() : "") + "}\n";
   }

   std::string loop(unsigned depth)
   {
      const std::string bound = mixed(random.chance(50)) + " % 5";
      const uint32_t counter = loops++;
      const std::string inner = body(depth);
      loops--;
      if (random.chance(30))
         return fmt::format("{{ uint i{0} = 0; do {1} while (++i{0} < {2}); }}\n", counter, inner,
                            bound);
      return fmt::format("for (uint i{0} = 0; i{0} < {1}; i{0}++) {2}", counter, bound, inner);
   }

   std::string choice(unsigned depth)
   {
      std::string text = fmt::format("switch ({} % 6) {{\n", mixed(random.chance(40)));
      const bool was_in_switch = std::exchange(in_switch, true);
      const uint32_t default_at = random.below(6);
      for (uint32_t label = 0; label < 4; label++) {
         text += label == default_at ? "default:\n" : fmt::format("case {}u:\n", label);
         text += label == 3 || random.chance(75) ? body(depth + 1) : "";
      }
      in_switch = was_in_switch;
      return text + "}\n";
   }

   std::string statement(unsigned depth)
   {
      const uint32_t kind = depth > 3 ? 0 : random.below(12);
      if (kind < 4)
         return assignment();
      if (kind == 4 && functions > 0)
         return fmt::format("f{}();\n", random.below(functions));
      if (kind > 8)
         return kind == 9 ? choice(depth) : loop(depth);
      std::string text = "if (" + condition() + ") ";
      text += body(depth);
      return random.chance(40) ? text + "else " + body(depth) : text;
   }

   std::string statements(unsigned depth)
   {
      std::string text;
      for (uint32_t count = 1 + random.below(depth > 1 ? 2 : 3); count > 0; count--)
         text += statement(depth);
      return text;
   }

   std::string rounds_with_barriers()
   {
      const std::string before = statements(2);
      return fmt::format(R"(for (uint round = 0; round < inputs[1] % 2 + 2; round++) {{
{}common_words[local] = v0 + u0;
barrier();
v1 += common_words[(local + round + 17) % size];
if (round != gl_WorkGroupID.x) barrier();
{}barrier();
}}
)",
                         before, statements(2));
   }

   random_source random;
   unsigned functions = 0;
   unsigned loops = 0;
   bool in_switch = false;
};

} // namespace

lane_buffers::lane_buffers() : inputs(lane_shader_words), results(lane_shader_words)
{
   random_source random(1);
   for (uint32_t &word : inputs)
      word = random.bits();
   for (uint32_t &word : results)
      word = random.bits();
}

interpreter_resources lane_buffers::resources(uint32_t subgroup_size)
{
   return {.buffers = {{0, 0, std::as_writable_bytes(std::span(inputs))},
                       {0, 1, std::as_writable_bytes(std::span(results)), 0, address}},
           .push_constants = std::as_writable_bytes(std::span(&address, 1)),
           .subgroup_size = subgroup_size};
}

std::string random_flow_shader(uint32_t seed)
{
   return flow_writer(seed).write();
}

std::string random_access_shader(uint32_t seed)
{
   struct element {
      const char *name;
      uint32_t bytes;
   };
   constexpr element elements[] = {{"uint", 4},     {"uint", 4},     {"uvec2", 8},
                                   {"uvec3", 12},   {"uvec4", 16},   {"uint64_t", 8},
                                   {"u64vec4", 32}, {"uint16_t", 2}, {"u16vec3", 6},
                                   {"uint8_t", 1},  {"u8vec4", 4}};
   // No two invocations have the same. With `i - 1`, the first is off.
   constexpr const char *distinct[] = {"i",
                                       "i * 2",
                                       "i * 3 + 1",
                                       "i - 1",
                                       "count - 1 - i",
                                       "count - total + i",
                                       "i ^ 5",
                                       "i * 9 % 131",
                                       "i + inputs_word % 7",
                                       "(i << 1) + 3",
                                       "i / 8 * (inputs_word % 3 + 9) + i % 8"};
   constexpr const char *repeated[] = {"i / 2",
                                       "i % 4",
                                       "i / 16",
                                       "i & 24",
                                       "i * i % 97",
                                       "7",
                                       "gl_LocalInvocationID.y * 16",
                                       "gl_LocalInvocationID.x"};
   constexpr const char *conditions[] = {"true", "true", "i < total - 3", "i % 3 != 1",
                                         "i % 16 > 9"};

   random_source random(seed);
   const std::string start = shader_start(random);
   const auto [type, bytes] = random.pick(elements);
   const std::string read = random.chance(60) ? random.pick(distinct) : random.pick(repeated);
   const std::string written = random.pick(distinct);
   const char *condition = random.pick(conditions);
   // Going through a loop hides the pattern of an index.
   const char *index = random.chance(35)
                          ? "for (uint i = id; i < total; i += total + inputs_word % 2)"
                          : "uint i = id;";
   const char *target = random.chance(30) ? "far.values" : "results";
   const char *source = random.chance(25)   ? "far.values[count / 2 + WHERE % 128]"
                        : random.chance(30) ? "staged[WHERE % 256]"
                                            : "inputs[WHERE]";
   return start + fmt::format(R"(#define T {}
const uint total = size * {};
const uint count = {};
layout(binding = 0, scalar) readonly buffer Inputs {{ T inputs[]; }};
layout(binding = 1, scalar) buffer Results {{ T results[]; }};
layout(buffer_reference, scalar, buffer_reference_align = 8) buffer Far {{ T values[]; }};
layout(push_constant) uniform Constants {{ Far far; }};
shared T staged[256];
#define WHERE ({})
void main()
{{
   uint inputs_word = uint(inputs[1].x);
   for (uint i = local; i < 256; i += size) staged[i] = inputs[i];
   barrier();
   {} {{
      if ({} && ({} || i > 0)) {}[{}] = {} + T(1);
   }}
}})",
                              type, lane_shader_workgroups, lane_shader_words * 4 / bytes, read,
                              index, condition, read != "i - 1" && written != "i - 1", target,
                              written, source);
}

} // namespace tepui::test
