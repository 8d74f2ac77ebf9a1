#include "support/intel_shader.h"

#include "compiler/targets/intel/state/surfaces.h"
#include "sim/intel/walker.h"

#include <algorithm>
#include <memory>

namespace tepui::test {
namespace {

using namespace intel;

std::string compile_for_tiger_lake(tepui_stage stage, const std::string &source, uint32_t width)
{
   const tepui_input input{sizeof input, "shader", source.data(), source.size(), nullptr, stage};
   const tepui_pipeline_state state{.struct_size = sizeof state, .wave_size = width};
   const tepui_options options{.struct_size = sizeof options,
                               .target = "tgl",
                               .outputs = TEPUI_OUTPUT_ELF,
                               .optimization = TEPUI_OPTIMIZE_SPEED,
                               .pipeline_state = &state};
   const std::unique_ptr<tepui_result, void (*)(tepui_result *)> result(
      tepui_compile(&options, &input, 1), tepui_result_destroy);
   size_t size = 0;
   const void *object = tepui_result_output(result.get(), 0, TEPUI_OUTPUT_ELF, &size);
   if (!object)
      throw std::runtime_error(tepui_result_log(result.get()));
   return {static_cast<const char *>(object), size};
}

void describe_square(std::span<uint32_t> words, uint32_t size, uint32_t level_count)
{
   using namespace surface_state;
   kind.set(words, surface_kind::plane);
   format.set(words, std::ranges::find(surface_formats, VK_FORMAT_R32G32B32A32_SFLOAT,
                                       &surface_format::format)
                        ->code);
   column_alignment.set(words, 1);
   row_alignment.set(words, 1);
   width.set(words, size - 1);
   height.set(words, size - 1);
   pitch.set(words, 16 * size - 1);
   levels.set(words, level_count - 1);
}

void describe_bytes(std::span<uint32_t> words, uint64_t bytes)
{
   using namespace surface_state;
   kind.set(words, bytes ? surface_kind::buffer : surface_kind::null);
   format.set(words, raw_format);
   bytes--;
   for (const state_field piece : elements) {
      piece.set(words, bytes);
      bytes >>= piece.count;
   }
}

std::array<uint32_t, sampler_state::words> trilinear_sampler()
{
   using namespace sampler_state;
   std::array<uint32_t, words> state{};
   minification.set(state, linear);
   magnification.set(state, linear);
   mipmap.set(state, linear_mips);
   lod_clamping.set(state, clamps_as_opengl);
   max_lod.set(state, 14 * lod_steps);
   for (const state_field axis : wrap)
      axis.set(state, clamp);
   return state;
}

} // namespace

intel_shader::intel_shader(tepui_stage kind, const std::string &source, uint32_t width,
                           const thread_resources &resources)
   : intel_shader(compile_for_tiger_lake(kind, source, width), resources)
{
}

intel_shader::intel_shader(const std::string &object, const thread_resources &resources)
   : resources(resources)
{
   shader_object read = read_object(object);
   code = read.code;
   metadata = std::move(read.metadata);
   heaps.instructions.base = upload(std::as_bytes(std::span(code)));
   if (metadata.scratch_bytes) {
      heaps.general.base = upload(std::vector(metadata.scratch_bytes, std::byte(0xcd)));
      stage.scratch_size = std::countr_zero(metadata.scratch_bytes / 1024);
   }
   for (const auto &[address, bytes] : resources.addressed)
      memory.map({address, bytes.size(), bytes.data(), 0, sim::may_read | sim::may_write});
   bind_resources();
}

uint64_t intel_shader::map(std::span<std::byte> bytes)
{
   const uint64_t address = next_address;
   // What follows it stays unmapped.
   next_address += (bytes.size() / 4096 + 2) * 4096;
   memory.map({address, bytes.size(), bytes.data(), 0, sim::may_read | sim::may_write});
   return address;
}

uint64_t intel_shader::upload(std::span<const std::byte> bytes)
{
   return map(owned.emplace_back(bytes.begin(), bytes.end()));
}

std::span<const std::byte> intel_shader::bytes_of(const resource &named) const
{
   static constexpr driver_constants constants{};
   switch (named.kind) {
   case resource_kind::descriptor: return resources.buffers.at(named.binding);
   case resource_kind::push_constants: return resources.push_constants;
   case resource_kind::driver_constants: return std::as_bytes(std::span(&constants, 1));
   case resource_kind::tables:
      return std::as_bytes(std::span(code)).subspan(metadata.tables_offset, metadata.tables_bytes);
   default: throw std::runtime_error("the shader needs a resource that tests cannot give");
   }
}

std::vector<uint32_t> intel_shader::surface_for(const resource &named)
{
   std::vector<uint32_t> words(surface_state::words);
   uint32_t &address = words[surface_state::address];
   const bool is_descriptor = named.kind == resource_kind::descriptor;
   if (named.kind == resource_kind::render_target) {
      describe_square(words, 1, 1);
   } else if (is_descriptor && !resources.buffers.contains(named.binding)) {
      describe_square(words, resources.texture_size, resources.texture_levels);
      address = map(resources.texels);
   } else {
      describe_bytes(words, bytes_of(named).size());
      address = is_descriptor ? map(resources.buffers.at(named.binding)) : upload(bytes_of(named));
   }
   for (uint32_t i = 0; i < 4; i++)
      surface_state::selections[i].set(words, surface_state::red + i);
   return words;
}

void intel_shader::bind_resources()
{
   heaps.surfaces.base = 0;
   std::vector<uint32_t> table;
   for (const resource &named : metadata.surfaces) {
      const std::vector<uint32_t> state = surface_for(named);
      table.push_back(upload(std::as_bytes(std::span(state))));
   }
   heaps.binding_tables.base = upload(std::as_bytes(std::span(table)));
   const std::vector samplers(metadata.samplers.size(), trilinear_sampler());
   heaps.dynamic.base = 0;
   stage.samplers = upload(std::as_bytes(std::span(samplers)));

   stage.first_pushed_register = metadata.first_pushed_register;
   for (const pushed_range &range : metadata.pushed) {
      const std::span<const std::byte> source = bytes_of(range.source);
      const size_t start = std::min(size_t(range.first) * register_bytes, source.size());
      std::vector<uint32_t> words(size_t(range.count) * sim::xe::register_words, sim::xe::poison);
      std::copy_n(source.begin() + start, std::min(4 * words.size(), source.size() - start),
                  std::as_writable_bytes(std::span(words)).begin());
      stage.pushed.insert(stage.pushed.end(), words.begin(), words.end());
   }
}

void intel_shader::dispatch(uint32_t workgroups)
{
   const uint32_t invocations =
      metadata.workgroup_size[0] * metadata.workgroup_size[1] * metadata.workgroup_size[2];
   const uint32_t count = (invocations - 1) / metadata.simd_width + 1;
   constexpr size_t enough_words = 16;
   sim::xe::media_state media{std::vector<uint32_t>(enough_words),
                              std::vector<uint32_t>(interface_descriptor::words), stage.pushed};
   for (uint32_t index = 0; index < count; index++)
      media.constants.resize(media.constants.size() + sim::xe::register_words, index);
   if (metadata.scratch_bytes) {
      // The walker gives its threads the last slots.
      front_end::scratch_size.set(media.front_end, stage.scratch_size);
      heaps.general.base =
         upload(std::vector(size_t(count) * metadata.scratch_bytes, std::byte(0xcd))) -
         uint64_t(tiger_lake::scratch_slots - count) * metadata.scratch_bytes;
   }

   using namespace interface_descriptor;
   threads.set(media.descriptors, count);
   common_constant_registers.set(media.descriptors, metadata.pushed_registers());
   thread_constant_registers.set(media.descriptors, 1);
   interface_descriptor::has_barrier.set(media.descriptors,
                                         (metadata.flags & intel::has_barrier) != 0);
   if (metadata.shared_bytes)
      shared_size.set(media.descriptors, std::bit_width((metadata.shared_bytes - 1) / 1024) + 1);
   std::vector<uint32_t> words(enough_words);
   walker::last_thread.set(words, count - 1);
   walker::simd_size.set(words, metadata.simd_width / 16);
   walker::bottom_mask.set(words, ~0U);
   walker::right_mask.set(words, (2U << (invocations - 1) % metadata.simd_width) - 1);
   run_walker({&memory}, heaps, media, words, {workgroups, 1, 1});
}

std::vector<sim::xe::vertex_slots>
intel_shader::run(std::span<const sim::xe::vertex_slots> vertices) const
{
   return run_vertex_thread({&memory}, heaps, {stage, metadata.vertex_slots}, vertices);
}

std::vector<sim::xe::fragment_output> intel_shader::run(const sim::xe::fragment_batch &batch) const
{
   sim::xe::fragment_state state{stage, metadata.simd_width, metadata.fragment_inputs,
                                 metadata.flags};
   for (size_t i = 0; i < metadata.attributes.size(); i++)
      state.flat_attributes |= metadata.attributes[i].is_flat << i;
   return run_fragment_thread({&memory}, heaps, state, batch);
}

} // namespace tepui::test
