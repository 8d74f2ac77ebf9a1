#include "sim/intel/stage_runners.h"

#include "sim/intel/draw_state.h"
#include "support/intel_shader.h"
#include "vulkan/harness.h"

#include <dlfcn.h>

namespace tepui::test {
namespace {

using namespace sim::xe;

/// The index of a `location` is its slot.
window_vertex set_up(const vertex_slots &entry, std::span<const attribute> attributes)
{
   const auto [x, y, z, w] = std::bit_cast<vec4>(entry.at(position_slot));
   window_vertex vertex{x / w, y / w, z / w, w};
   for (const attribute &wanted : attributes) {
      if (wanted.kind == attribute_kind::primitive_id)
         vertex.attributes.push_back({thread_primitive_id});
      else if (wanted.kind == attribute_kind::point_coord)
         vertex.attributes.push_back(std::bit_cast<slot_value>(vec4{0.25, 0.75}));
      else
         vertex.attributes.push_back(entry.at(wanted.index));
   }
   return vertex;
}

void shade_pixels(const stage_job &job, std::span<const attribute> attributes, uint32_t width,
                  const std::function<std::vector<fragment_output>(const fragment_batch &)> &run,
                  stage_results &results)
{
   fragment_batch batch = job.pixels;
   for (unsigned i = 0; i < 3; i++)
      batch.triangle[i] = set_up(results.entries.at(i), attributes);
   for (uint32_t first = 0; first < 16; first += width) {
      const auto quads = job.pixels.quads.begin() + first / 4;
      batch.quads.assign(quads, quads + width / 4);
      std::copy_n(job.pixels.coverage.begin() + first, width, batch.coverage.begin());
      for (const fragment_output &output : run(batch))
         results.pixels.push_back(output);
   }
}

vertex_slots fetch_attributes(const vertex_slots &vertex, std::span<const attribute> attributes)
{
   vertex_slots fetched;
   for (const attribute &wanted : attributes) {
      fetched.push_back(vertex.at(wanted.kind == attribute_kind::location     ? wanted.index
                                  : wanted.kind == attribute_kind::vertex_ids ? vertex.size() - 2
                                                                              : vertex.size() - 1));
   }
   return fetched;
}

/// Nothing that draws can fill it.
descriptor make_texture(workbench &bench)
{
   const image texture = bench.make_image({.format = VK_FORMAT_R32G32B32A32_SFLOAT,
                                           .extent = {thread_texture_size, thread_texture_size, 1},
                                           .levels = thread_texture_levels});
   for (uint32_t level = 0; level < thread_texture_levels; level++) {
      const VkImageView view = bench.make_view(
         texture, {.viewType = VK_IMAGE_VIEW_TYPE_2D,
                   .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, level, 1, 0, 1}});
      const pipeline filler = bench.make_compute(R"(
         layout(local_size_x = 8) in;
         layout(binding = 0, rgba32f) uniform writeonly image2D texels;
         layout(push_constant) uniform given { uint level; };
         void main()
         {
            const ivec2 at = ivec2(gl_GlobalInvocationID);
            imageStore(texels, at, vec4(at, level, 1));
         })",
                                                 {storage(view)});
      bench.push(filler, level);
      bench.dispatch(filler, (thread_texture_size >> level) / 8, thread_texture_size >> level);
   }
   constexpr VkSamplerAddressMode clamps = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE;
   return sampled(texture.view, bench.make_sampler({.magFilter = VK_FILTER_LINEAR,
                                                    .minFilter = VK_FILTER_LINEAR,
                                                    .mipmapMode = VK_SAMPLER_MIPMAP_MODE_LINEAR,
                                                    .addressModeU = clamps,
                                                    .addressModeV = clamps,
                                                    .maxLod = VK_LOD_CLAMP_NONE}));
}

graphics_options pipeline_of(const stage_job &job)
{
   graphics_options options{.vertex = job.vertex, .fragment = job.fragment, .colors = job.colors};
   options.depth_stencil_format = VK_FORMAT_D32_SFLOAT_S8_UINT;
   options.multisample.rasterizationSamples = VkSampleCountFlagBits(job.pixels.samples);
   options.bindings = {{0, 0}};
   for (uint32_t location = 0; location + 2 < job.vertices[0].size(); location++)
      options.attributes.push_back({location, 0, VK_FORMAT_R32G32B32A32_SFLOAT});
   if (job.has_second_source)
      options.blends = {{.blendEnable = true,
                         .srcColorBlendFactor = VK_BLEND_FACTOR_SRC1_COLOR,
                         .colorWriteMask = 15}};
   return options;
}

void submit_observing(workbench &bench, const draw_observer &observer)
{
   auto *hook =
      static_cast<const draw_observer **>(dlsym(RTLD_DEFAULT, "tepui_intel_draw_observer"));
   if (!hook || bench.host.is_tepui())
      throw std::runtime_error("run this under tepui-run --device=intel-sim --system-driver");
   *hook = &observer;
   bench.submit();
   *hook = nullptr;
}

} // namespace

stage_results run_tepui_kernels(const stage_job &job, uint32_t width)
{
   stage_results results{.storage = job.storage};
   std::vector<float> uniforms = job.uniforms;
   std::vector<vec4> texels;
   for (uint32_t level = 0; level < thread_texture_levels; level++) {
      for (uint32_t y = 0; y < thread_texture_size >> level; y++) {
         for (uint32_t x = 0; x < thread_texture_size; x++)
            texels.push_back({float(x), float(y), float(level), 1});
      }
   }
   const thread_resources resources{
      .buffers = {{0, std::as_writable_bytes(std::span(uniforms))},
                  {1, std::as_writable_bytes(std::span(results.storage))}},
      .push_constants = std::as_bytes(std::span(job.push_constants)),
      .texels = std::as_writable_bytes(std::span(texels)),
      .texture_size = thread_texture_size,
      .texture_levels = thread_texture_levels};

   const intel_shader vertex(TEPUI_STAGE_VERTEX, "#version 460\n" + job.vertex, 0, resources);
   std::vector<vertex_slots> vertices;
   for (const vertex_slots &given : job.vertices)
      vertices.push_back(fetch_attributes(given, vertex.metadata.attributes));
   results.entries = vertex.run(vertices);

   const intel_shader fragment(TEPUI_STAGE_FRAGMENT, "#version 460\n" + job.fragment, width,
                               resources);
   std::vector<attribute> attributes = fragment.metadata.attributes;
   for (attribute &wanted : attributes)
      wanted.index += wanted.kind == attribute_kind::location ? first_location_slot : distance_slot;
   shade_pixels(
      job, attributes, fragment.metadata.simd_width,
      [&](const fragment_batch &batch) { return fragment.run(batch); }, results);
   return results;
}

stage_results run_anv_kernels(const stage_job &job, uint32_t width)
{
   workbench bench(shared_gpu());
   const buffer written = bench.make_buffer(job.storage);
   graphics_options options = pipeline_of(job);
   options.descriptors = {uniform(bench.make_buffer(job.uniforms)), storage(written),
                          make_texture(bench)};
   std::deque<image> targets;
   rendering_options scope{.clears = false};
   for (const VkFormat format : job.colors)
      scope.colors.push_back(&targets.emplace_back(
         bench.make_image({.format = format,
                           .samples = options.multisample.rasterizationSamples,
                           .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT})));
   // ANV may draw to prepare a new image.
   submit_observing(bench, [](const device_memory &, const state_heaps &, const draw_state &) {});

   const pipeline bound = bench.make_graphics(options);
   const VkDeviceSize offset = 0;
   bench.begin_rendering(scope);
   bench.bind(bound);
   bench.push(bound, job.push_constants);
   vkCmdBindVertexBuffers(bench.commands, 0, 1, &written.handle, &offset);
   vkCmdDraw(bench.commands, 3, 1, 0, 0);
   bench.end_rendering();

   stage_results results;
   submit_observing(bench, [&](const device_memory &memory, const state_heaps &heaps,
                               const draw_state &draw) {
      results.entries = run_vertex_thread(memory, heaps, draw.vertex_stage(memory), job.vertices);
      std::optional<fragment_state> state = draw.fragment_stage(memory, width);
      if (!state)
         state = draw.fragment_stage(memory, width == 8 ? 16 : 8);
      if (!state)
         sim::fail("ANV has made no fragment kernel");
      shade_pixels(
         job, draw.attributes(), state->width,
         [&](const fragment_batch &batch) {
            return run_fragment_thread(memory, heaps, *state, batch);
         },
         results);
   });
   results.storage = written.as<uint32_t>();
   return results;
}

} // namespace tepui::test
