#include "random/intel_threads.h"

#include "support/intel_shader.h"

namespace tepui::test {
namespace {

constexpr uint32_t results_binding = 3;

void replace_each(std::string &text, std::string_view old, std::string_view with)
{
   for (size_t at = text.find(old); at != text.npos; at = text.find(old, at + with.size()))
      text.replace(at, old.size(), with);
}

/// No invocation reads another's part of shared memory, so a global can stand for it.
std::string recast(std::string source, std::string_view id)
{
   constexpr std::string_view output = "layout(location = 0) out uvec4 result;";
   replace_each(source, "layout(local_size_x = 4, local_size_x_id = 2) in;", output);
   replace_each(source, "shared ivec3", "ivec3");
   replace_each(source, "gl_GlobalInvocationID.x", id);
   replace_each(source, "results[id]", "result");
   replace_each(source, "void main(", "void random_main(");
   return fmt::format("{}\nlayout(binding = {}) buffer Initial {{ uvec4 initial[]; }};\n"
                      "void main() {{ result = initial[{}]; random_main(); }}\n",
                      source, results_binding, id);
}

thread_resources for_threads(const interpreter_resources &resources)
{
   thread_resources given{.push_constants = resources.push_constants};
   for (const interpreter_buffer &buffer : resources.buffers) {
      if (buffer.address)
         given.addressed[buffer.address] = buffer.bytes;
      else
         given.buffers[buffer.binding] = buffer.bytes;
   }
   return given;
}

void keep_result(const thread_resources &given, uint32_t id, const sim::xe::slot_value &result)
{
   std::memcpy(&given.buffers.at(results_binding)[id * sizeof(result)], &result, sizeof(result));
}

} // namespace

void run_as_vertex_thread(const std::string &source, const interpreter_resources &resources)
{
   const thread_resources given = for_threads(resources);
   const intel_shader shader(TEPUI_STAGE_VERTEX, recast(source, "uint(gl_VertexIndex)"), 0, given);
   std::vector<sim::xe::vertex_slots> vertices;
   for (uint32_t id = 0; id < invocation_count; id++)
      vertices.push_back({{0, 0, id, 0}});
   const std::vector<sim::xe::vertex_slots> entries = shader.run(vertices);
   for (uint32_t id = 0; id < invocation_count; id++)
      keep_result(given, id, entries[id].at(intel::first_location_slot));
}

void run_as_fragment_threads(const std::string &source, const interpreter_resources &resources,
                             uint32_t width)
{
   const thread_resources given = for_threads(resources);
   const intel_shader shader(
      TEPUI_STAGE_FRAGMENT,
      recast(source, "(uint(gl_FragCoord.x) % 2u + uint(gl_FragCoord.y) % 2u * 2u)"), width, given);
   const uint32_t quads = shader.metadata.simd_width / 4;
   for (uint32_t first = 0; first < invocation_count; first += quads) {
      sim::xe::fragment_batch batch{.triangle = {{{0, 0}, {64, 0}, {0, 64}}}};
      const auto lane_of = [&](uint32_t quad) { return 4 * quad + first + quad; };
      for (uint32_t quad = 0; quad < quads; quad++) {
         batch.quads.push_back({uint16_t(2 * quad), 4});
         batch.coverage[lane_of(quad)] = 1;
      }
      const std::vector<sim::xe::fragment_output> outputs = shader.run(batch);
      for (uint32_t quad = 0; quad < quads; quad++)
         keep_result(given, first + quad, outputs[lane_of(quad)].colors.at(0));
   }
}

} // namespace tepui::test
