#include "gallium/drivers/cpu/encoder.h"

#include "gallium/drivers/cpu/images/transfers.h"
#include "gallium/drivers/cpu/program.h"
#include "gallium/drivers/cpu/queries.h"

#include <algorithm>

namespace tepui::gallium::cpu {

namespace {

using counter_addresses = std::array<device_address, max_feedback_buffers>;

counter_addresses padded(std::span<const device_address> counters)
{
   counter_addresses all{};
   std::ranges::copy(counters, all.begin());
   return all;
}

cpu_query_pool *own(query_pool &pool)
{
   return static_cast<cpu_query_pool *>(&pool);
}

} // namespace

// The list of commands

void cpu_encoder::reset()
{
   memory.emplace();
   first_command = nullptr;
   tail = &first_command;
   bound = {};
}

std::byte *cpu_encoder::allocate(size_t bytes, size_t alignment)
{
   const size_t slack = alignment > alignof(uint64_t) ? alignment : 0;
   auto *start = static_cast<std::byte *>(memory->allocate(bytes + slack));
   return start + (-reinterpret_cast<uintptr_t>(start) & (alignment - 1));
}

template <typename T>
const T *cpu_encoder::keep(const T &value)
{
   static_assert(std::is_trivially_destructible_v<T>);
   return new (allocate(sizeof(T), alignof(T))) T(value);
}

template <typename T>
const T *cpu_encoder::snapshot_of(tracked<T> &state)
{
   if (!state.snapshot)
      state.snapshot = keep(state.value);
   return state.snapshot;
}

template <typename Action>
void cpu_encoder::record(const Action &action)
{
   struct closure : command {
      Action action;
   };
   const auto run = [](const command &self, executor &machine) {
      static_cast<const closure &>(self).action(machine);
   };
   command *added = memory->create<closure>(closure{{run, nullptr}, action});
   *tail = added;
   tail = &added->next;
}

template <typename Function, typename... Arguments>
void cpu_encoder::record_transfer(Function *transfer, const Arguments &...arguments)
{
   record([=](executor &machine) { transfer(machine.context.threads, arguments...); });
}

upload_space cpu_encoder::upload(uint64_t bytes)
{
   std::byte *data = allocate(bytes, bytes >= 256 ? 256 : 16);
   return {data, reinterpret_cast<device_address>(data)};
}

void cpu_encoder::execute(const encoder &secondary)
{
   const command *first = static_cast<const cpu_encoder &>(secondary).commands();
   record([=](executor &machine) { machine.run(first); });
}

// Bindings

host::shader_resources &cpu_encoder::change_resources(VkPipelineBindPoint point)
{
   return (point == VK_PIPELINE_BIND_POINT_COMPUTE ? bound.compute : bound.graphics).change();
}

void cpu_encoder::bind_program(VkPipelineBindPoint point, const program &code)
{
   const auto *compiled = static_cast<const cpu_program *>(&code);
   if (point == VK_PIPELINE_BIND_POINT_COMPUTE)
      bound.compute_program = compiled;
   else
      bound.draw.change().program = compiled;
}

void cpu_encoder::bind_set(VkPipelineBindPoint point, uint32_t set, device_address address)
{
   change_resources(point).sets[set] = address;
}

void cpu_encoder::bind_dynamic_buffers(VkPipelineBindPoint point, uint32_t first,
                                       std::span<const buffer_range> buffers)
{
   std::ranges::transform(buffers, change_resources(point).dynamic_buffers + first, descriptor_of);
}

void cpu_encoder::push_constants(VkPipelineBindPoint point, uint32_t offset,
                                 std::span<const std::byte> bytes)
{
   std::ranges::copy(bytes, change_resources(point).push_constants + offset);
}

void cpu_encoder::bind_vertex_buffers(uint32_t first, std::span<const vertex_buffer> buffers)
{
   std::ranges::copy(buffers, bound.vertex_buffers.change().begin() + first);
}

void cpu_encoder::bind_index_buffer(buffer_range buffer, uint32_t index_bytes)
{
   draw_bindings &changed = bound.draw.change();
   changed.indices = buffer;
   changed.index_bytes = index_bytes;
}

void cpu_encoder::set_state(const draw_state &state, uint32_t changed)
{
   const auto update = [&]<typename T>(const T *draw_bindings::*kept, const T &given,
                                       draw_state::part part) {
      if (changed & part || !(bound.draw.value.*kept))
         bound.draw.change().*kept = keep(given);
   };
   update(&draw_bindings::assembly, state.assembly, draw_state::assembly_part);
   update(&draw_bindings::raster, state.raster, draw_state::raster_part);
   update(&draw_bindings::multisample, state.multisample, draw_state::multisample_part);
   update(&draw_bindings::depth_stencil, state.depth_stencil, draw_state::depth_stencil_part);
   update(&draw_bindings::blend, state.blend, draw_state::blend_part);
   update(&draw_bindings::viewport, state.viewport, draw_state::viewport_part);
}

const draw_bindings *cpu_encoder::bindings_for_draw()
{
   if (!bound.graphics.snapshot)
      bound.draw.change().resources = snapshot_of(bound.graphics);
   if (!bound.vertex_buffers.snapshot)
      bound.draw.change().vertex_buffers = snapshot_of(bound.vertex_buffers);
   return snapshot_of(bound.draw);
}

// Compute

void cpu_encoder::dispatch(std::array<uint32_t, 3> first, std::array<uint32_t, 3> count)
{
   const dispatch_call call{bound.compute_program, snapshot_of(bound.compute), first, count};
   record([=](executor &machine) { machine.dispatch(call); });
}

void cpu_encoder::dispatch_indirect(device_address address)
{
   record(
      [=, code = bound.compute_program, resources = snapshot_of(bound.compute)](executor &machine) {
         machine.dispatch({code, resources, {}, *host_pointer<std::array<uint32_t, 3>>(address)});
      });
}

// Rendering

void cpu_encoder::begin_rendering(const render_scope &scope)
{
   render_scope copy = scope;
   const auto keep_images = [&](attachment &target) {
      for (image_view *view : {&target.view, &target.resolved}) {
         if (view->source)
            view->source = keep(*view->source);
      }
   };
   std::ranges::for_each(copy.colors, keep_images);
   keep_images(copy.depth);
   keep_images(copy.stencil);
   record([kept = keep(copy)](executor &machine) { machine.begin_rendering(*kept); });
}

void cpu_encoder::end_rendering()
{
   record([](executor &machine) { machine.end_rendering(); });
}

void cpu_encoder::clear_attachment(const VkClearAttachment &clear, const VkClearRect &area)
{
   record([=](executor &machine) {
      if (!machine.skips_work)
         machine.raster.clear(clear, area);
   });
}

void cpu_encoder::draw(const VkDrawIndirectCommand &parameters, uint32_t draw_index)
{
   const draw_bindings *state = bindings_for_draw();
   record([=](executor &machine) { machine.draw(state, parameters, draw_index); });
}

void cpu_encoder::draw(const VkDrawIndexedIndirectCommand &parameters, uint32_t draw_index)
{
   const draw_bindings *state = bindings_for_draw();
   record([=](executor &machine) { machine.draw(state, parameters, draw_index); });
}

void cpu_encoder::draw_indirect(const indirect_commands &commands, bool is_indexed)
{
   const draw_bindings *state = bindings_for_draw();
   record([=](executor &machine) { machine.draw_indirect(state, commands, is_indexed); });
}

void cpu_encoder::draw_from_counter(const VkDrawIndirectCommand &instances, device_address counter,
                                    uint32_t offset, uint32_t stride)
{
   const draw_bindings *state = bindings_for_draw();
   record([=](executor &machine) {
      const uint32_t bytes = *host_pointer<uint32_t>(counter);
      VkDrawIndirectCommand parameters = instances;
      parameters.vertexCount = bytes > offset && stride ? (bytes - offset) / stride : 0;
      machine.draw(state, parameters, 0);
   });
}

void cpu_encoder::begin_feedback(std::span<const buffer_range> buffers,
                                 std::span<const device_address> counters)
{
   feedback_targets targets;
   std::ranges::copy(buffers, targets.buffers.begin());
   record([targets, addresses = padded(counters)](executor &machine) {
      machine.feedback = targets;
      for (uint32_t i = 0; i < max_feedback_buffers; i++) {
         if (addresses[i])
            machine.feedback->offsets[i] = *host_pointer<uint32_t>(addresses[i]);
      }
   });
}

void cpu_encoder::end_feedback(std::span<const device_address> counters)
{
   record([addresses = padded(counters)](executor &machine) {
      for (uint32_t i = 0; i < max_feedback_buffers; i++) {
         if (addresses[i])
            *host_pointer<uint32_t>(addresses[i]) = machine.feedback->offsets[i];
      }
      machine.feedback.reset();
   });
}

void cpu_encoder::begin_condition(device_address word, bool is_inverted)
{
   record([=](executor &machine) {
      machine.skips_work = (*host_pointer<uint32_t>(word) != 0) == is_inverted;
   });
}

void cpu_encoder::end_condition()
{
   record([](executor &machine) { machine.skips_work = false; });
}

// Transfers

void cpu_encoder::copy(device_address source, device_address destination, uint64_t bytes)
{
   record_transfer(copy_memory, source, destination, bytes);
}

void cpu_encoder::fill(buffer_range destination, uint32_t word)
{
   record_transfer(fill_memory, destination, word);
}

void cpu_encoder::copy(device_address source, const image &destination,
                       const VkBufferImageCopy &region)
{
   record_transfer(copy_to_image, source, destination, region);
}

void cpu_encoder::copy(const image &source, device_address destination,
                       const VkBufferImageCopy &region)
{
   record_transfer(copy_from_image, source, destination, region);
}

void cpu_encoder::copy(const image &source, const image &destination, const VkImageCopy &region)
{
   record_transfer(copy_image, source, destination, region);
}

void cpu_encoder::blit(const image &source, const image &destination, const VkImageBlit &region,
                       VkFilter filter)
{
   record_transfer(blit_image, source, destination, region, filter);
}

void cpu_encoder::resolve(const image &source, const image &destination,
                          const VkImageResolve &region)
{
   record_transfer(resolve_image, source, destination, region);
}

void cpu_encoder::clear(const image &destination, const VkImageSubresourceRange &range,
                        const VkClearValue &value)
{
   record_transfer(clear_image, destination, range, value);
}

// Order. Each command is done before the next starts, but for the fragments of a render scope.

void cpu_encoder::barrier(const memory_barrier &)
{
   record([](executor &machine) { machine.raster.flush(); });
}

void cpu_encoder::write_event(device_address word, bool is_set)
{
   record([=](executor &machine) {
      machine.raster.flush();
      std::atomic_ref(*host_pointer<uint32_t>(word)) = is_set;
   });
}

void cpu_encoder::wait_for_event(device_address word)
{
   record([=](executor &machine) { machine.wait_for_event(*host_pointer<uint32_t>(word)); });
}

// Queries

void cpu_encoder::reset_queries(query_pool &pool, uint32_t first, uint32_t count)
{
   record([=, queries = own(pool)](executor &) { queries->reset(first, count); });
}

void cpu_encoder::begin_query(query_pool &pool, uint32_t query, uint32_t stream)
{
   record([=, queries = own(pool)](executor &machine) {
      queries->begin(query, stream, machine.settled_counters());
   });
}

void cpu_encoder::end_query(query_pool &pool, uint32_t query)
{
   record([=, queries = own(pool)](executor &machine) {
      queries->end(query, machine.view_count(), machine.settled_counters());
   });
}

void cpu_encoder::write_timestamp(query_pool &pool, uint32_t query)
{
   end_query(pool, query);
}

void cpu_encoder::copy_query_results(query_pool &pool, uint32_t first, uint32_t count,
                                     device_address destination, uint64_t stride,
                                     VkQueryResultFlags flags)
{
   record([=, queries = own(pool)](executor &) {
      for (uint32_t i = 0; i < count; i++)
         queries->copy(first + i, host_pointer(destination + i * stride), flags);
   });
}

} // namespace tepui::gallium::cpu
