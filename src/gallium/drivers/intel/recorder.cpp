#include "gallium/drivers/intel/recorder.h"

#include "gallium/drivers/intel/zones.h"

#include <algorithm>
#include <bit>
#include <cassert>
#include <cstring>

namespace tepui::gallium::xe {

using intel::command;
using intel::resource_kind;

namespace {

constexpr uint32_t register_bytes = 32;
constexpr uint32_t state_alignment = 64;

uint32_t invocations_of(const intel::shader_metadata &shader)
{
   return shader.workgroup_size[0] * shader.workgroup_size[1] * shader.workgroup_size[2];
}

uint32_t threads_of(const intel::shader_metadata &shader)
{
   return (invocations_of(shader) + shader.simd_width - 1) / shader.simd_width;
}

/// The pushed ranges, and then one for each thread. They are loaded in pairs.
uint32_t constant_registers_of(const intel::shader_metadata &shader)
{
   return (shader.pushed_registers() + threads_of(shader) + 1) & ~1U;
}

uint32_t dynamic_offset(device_address address)
{
   return address - zones::samplers.address;
}

void store_word(std::byte *place, uint32_t word)
{
   std::memcpy(place, &word, sizeof(word));
}

} // namespace

/// Writes what one dispatch reads from memory: its tables, constants and interface descriptor.
class recorder::dispatch_state {
public:
   dispatch_state(recorder &out, const compute_bindings &bound, std::array<uint32_t, 3> count)
      : out(out), bound(bound), program(*bound.program), shader(program.shader),
        constants{{count[0], count[1], count[2]}}
   {
      for (uint32_t set = 0; set < max_bound_sets; set++) {
         if (bound.sets[set])
            sets[set] = out.owner.context.bytes_at(bound.sets[set]);
      }
   }

   device_address write_interface_descriptor()
   {
      using namespace intel::interface_descriptor;
      std::array<uint32_t, words> descriptor{};
      kernel.set(descriptor, (program.code->address - zones::code.address) >> kernel.low);
      // The counts of entries to prefetch stay 0, since unused entries may be anything.
      binding_table.set(descriptor, write_binding_table() >> binding_table.low);
      samplers.set(descriptor, write_sampler_table() >> samplers.low);
      // Stopping in the middle of a thread needs a system routine, which nobody has loaded.
      forbids_preemption.set(descriptor, true);
      threads.set(descriptor, threads_of(shader));
      common_constant_registers.set(descriptor, shader.pushed_registers());
      thread_constant_registers.set(descriptor, 1);
      has_barrier.set(descriptor, (shader.flags & intel::has_barrier) != 0);
      if (shader.shared_bytes)
         shared_size.set(descriptor, std::bit_width((shader.shared_bytes - 1) / 1024) + 1);
      return copy(descriptor);
   }

   device_address write_constants()
   {
      const uint32_t bytes = constant_registers_of(shader) * register_bytes;
      const upload_space space = out.states.allocate(bytes, state_alignment);
      std::memset(space.data, 0, bytes);
      size_t used = 0;
      for (const intel::pushed_range &range : shader.pushed) {
         const bool is_drivers = range.source.kind == resource_kind::driver_constants;
         assert(is_drivers ? range.first == 0 : range.source.kind == resource_kind::push_constants);
         const std::span<const std::byte> whole =
            is_drivers ? std::as_bytes(std::span(&constants, 1))
                       : std::span<const std::byte>(bound.push_constants);
         const size_t start = std::min(size_t(range.first) * register_bytes, whole.size());
         const size_t size = size_t(range.count) * register_bytes;
         std::copy_n(whole.data() + start, std::min(size, whole.size() - start), space.data + used);
         if (is_drivers)
            workgroup_counts.push_back(space.address + used);
         used += size;
      }
      for (uint32_t thread = 0; thread < threads_of(shader); thread++, used += register_bytes)
         store_word(space.data + used, thread);
      return space.address;
   }

   /// Where the count of workgroups has been written.
   std::vector<device_address> workgroup_counts;

private:
   template <typename T>
   device_address copy(const T &value)
   {
      const upload_space space = out.states.allocate(sizeof(value), state_alignment);
      std::memcpy(space.data, &value, sizeof(value));
      return space.address;
   }

   bool is_read_in_blocks(const placed_binding &binding) const
   {
      return !program.is_robust && (binding.type == descriptor_uniform_buffer ||
                                    binding.type == descriptor_dynamic_uniform_buffer);
   }

   /// Null if it is past the end of the set's memory, as that of a variable count can be.
   const std::byte *handle_of(const intel::resource &entry, bool is_sampler) const
   {
      const placed_binding &binding = *program.layout.find(entry.set, entry.binding);
      const uint64_t offset = binding.offset + uint64_t(entry.element) * binding.stride +
                              (is_sampler ? binding.stride - intel::descriptor_bytes.sampler : 0) +
                              (is_read_in_blocks(binding) ? block_handle_offset : 0);
      return offset + sizeof(uint32_t) <= sets.at(entry.set).size() ? &sets[entry.set][offset]
                                                                    : nullptr;
   }

   /// The buffer of an entry that has no state in the heap.
   std::optional<buffer_range> buffer_of(const intel::resource &entry)
   {
      switch (entry.kind) {
      case resource_kind::descriptor: {
         const placed_binding &binding = *program.layout.find(entry.set, entry.binding);
         if (!binding.is_dynamic())
            return std::nullopt;
         const buffer_range &buffer =
            bound.dynamic_buffers.at(binding.offset / binding.stride + entry.element);
         return is_read_in_blocks(binding) ? in_whole_blocks(buffer) : buffer;
      }
      case resource_kind::descriptor_set: {
         const buffer_range set =
            in_whole_blocks({bound.sets.at(entry.set), program.layout.set_bytes(entry.set)});
         return buffer_range{set.address, std::min(set.size, sets[entry.set].size())};
      }
      case resource_kind::push_constants:
         return buffer_range{out.uploads.copy(bound.push_constants), max_push_constant_bytes};
      case resource_kind::driver_constants:
         workgroup_counts.push_back(out.uploads.copy(std::as_bytes(std::span(&constants, 1))));
         return in_whole_blocks({workgroup_counts.back(), sizeof(constants)});
      case resource_kind::tables:
         return in_whole_blocks(
            {program.code->address + shader.tables_offset, shader.tables_bytes});
      default: return buffer_range{};
      }
   }

   /// Returns its offset from the surface state base, which it moves if that is too far.
   uint32_t write_binding_table()
   {
      constexpr intel::state_field pointer = intel::interface_descriptor::binding_table;
      constexpr uint64_t reach = uint64_t(1) << (pointer.low + pointer.count);
      constexpr uint64_t page_bytes = 4096;
      std::vector<std::optional<buffer_range>> buffers;
      for (const intel::resource &entry : shader.surfaces)
         buffers.push_back(buffer_of(entry));

      // Entries are offsets from the base too, so the states of those buffers follow the table.
      size_t used = (buffers.size() * sizeof(uint32_t) / state_alignment + 1) * state_alignment;
      const size_t state_count =
         buffers.size() - std::count(buffers.begin(), buffers.end(), std::nullopt);
      const upload_space table =
         out.states.allocate(used + state_count * sizeof(surface_words), state_alignment);
      if (table.address - out.surface_base >= reach - page_bytes) {
         out.surface_base = table.address & ~(page_bytes - 1);
         out.stream.set_bases(out.surface_base);
         out.front_end = {};
      }
      const uint32_t offset = table.address - out.surface_base;
      const uint32_t heap_offset = zones::surfaces.address - out.surface_base;
      for (size_t i = 0; i < buffers.size(); i++) {
         std::byte *const place = table.data + i * sizeof(uint32_t);
         store_word(place, buffers[i] ? offset + used : heap_offset);
         if (buffers[i]) {
            std::memcpy(table.data + used, state_of(*buffers[i]).data(), sizeof(surface_words));
            used += sizeof(surface_words);
         } else if (const std::byte *handle = handle_of(shader.surfaces[i], false)) {
            out.entries.push_back({handle, place, heap_offset});
         }
      }
      return offset;
   }

   uint32_t write_sampler_table()
   {
      if (shader.samplers.empty())
         return 0;
      const upload_space table =
         out.states.allocate(shader.samplers.size() * sizeof(sampler_words), state_alignment);
      for (size_t i = 0; i < shader.samplers.size(); i++) {
         if (const std::byte *handle = handle_of(shader.samplers[i], true))
            out.entries.push_back({handle, table.data + i * sizeof(sampler_words), 0});
      }
      return dynamic_offset(table.address);
   }

   recorder &out;
   const compute_bindings &bound;
   const intel_program &program;
   const intel::shader_metadata &shader;
   const intel::driver_constants constants;
   std::array<std::span<const std::byte>, max_bound_sets> sets;
};

recorder::recorder(gpu &owner)
   : owner(owner), stream(owner.stall_target->address), uploads(owner.new_arena(zones::general)),
     states(owner.new_arena(zones::dispatch_state))
{
}

void recorder::reset()
{
   stream.words.clear();
   uploads.reset();
   states.reset();
   entries.clear();
   surface_base = 0;
}

void recorder::append(const recorder &other)
{
   stream.words.insert(stream.words.end(), other.stream.words.begin(), other.stream.words.end());
   entries.insert(entries.end(), other.entries.begin(), other.entries.end());
   surface_base = 0;
}

void recorder::fill_tables() const
{
   // While the commands are running this writes what is there already, or what they do not use.
   for (const table_entry &entry : entries) {
      uint32_t handle = 0;
      std::memcpy(&handle, entry.handle, sizeof(handle));
      if (entry.heap_offset)
         store_word(entry.place, entry.heap_offset + (handle >> handle_shift));
      else
         std::memcpy(entry.place, owner.sampler_at(handle).data(), sizeof(sampler_words));
   }
}

void recorder::set_front_end(const intel_program &program, uint32_t constant_registers)
{
   using namespace intel::front_end;
   front_end_words wanted{};
   last_thread.set(wanted,
                   owner.kernel.chip.execution_units * intel::tiger_lake::threads_per_unit - 1);
   // A walker uses no URB entries, but there must be some.
   urb_entries.set(wanted, 2);
   urb_entry_size.set(wanted, 2);
   constant_space.set(wanted, constant_registers);
   if (program.scratch) {
      scratch_size.set(wanted, std::countr_zero(program.shader.scratch_bytes / 1024));
      scratch_offset.set(wanted, program.scratch->address >> scratch_offset.low);
   }
   if (std::exchange(front_end, wanted) == wanted)
      return;
   stream.stall();
   std::copy(wanted.begin() + 1, wanted.end(),
             stream.begin(command::media_front_end_state, words).begin() + 1);
}

void recorder::load(const compute_bindings &bound, std::array<uint32_t, 3> count,
                    device_address indirect_count)
{
   dispatch_state state(*this, bound, count);
   const device_address descriptor = state.write_interface_descriptor();
   const device_address constants = state.write_constants();
   if (indirect_count && !state.workgroup_counts.empty()) {
      for (const device_address place : state.workgroup_counts) {
         for (size_t offset = 0; offset < sizeof(count); offset += sizeof(count[0]))
            stream.copy_word(indirect_count + offset, place + offset);
      }
      stream.barrier();
   }
   const uint32_t registers = constant_registers_of(bound.program->shader);
   set_front_end(*bound.program, registers);
   stream.add(command::load_interface_descriptor,
              {0, 4 * intel::interface_descriptor::words, dynamic_offset(descriptor)});
   stream.add(command::load_constants, {0, registers * register_bytes, dynamic_offset(constants)});
}

void recorder::walk(const intel::shader_metadata &shader, std::array<uint32_t, 3> first,
                    std::array<uint32_t, 3> count, bool is_indirect)
{
   namespace fields = intel::walker;
   const std::span walker = stream.begin(command::walker, fields::words);
   fields::is_indirect.set(walker, is_indirect);
   fields::simd_size.set(walker, std::countr_zero(shader.simd_width / 8));
   fields::last_thread.set(walker, threads_of(shader) - 1);
   for (uint32_t axis = 0; axis < 3; axis++) {
      fields::first_group[axis].set(walker, first[axis]);
      fields::end_group[axis].set(walker, first[axis] + count[axis]);
   }
   const uint32_t last_channel = (invocations_of(shader) - 1) % shader.simd_width;
   fields::right_mask.set(walker, (2U << last_channel) - 1);
   fields::bottom_mask.set(walker, ~0U);
   stream.add(command::media_state_flush, {0});
}

void recorder::dispatch(const compute_bindings &bound, std::array<uint32_t, 3> first,
                        std::array<uint32_t, 3> count)
{
   if (std::ranges::count(count, 0U))
      return;
   load(bound, count, 0);
   // A walker goes back to 0 for each new row and slice, so one that starts elsewhere takes one.
   const uint32_t rows = first[0] ? 1 : count[1];
   const uint32_t slices = first[0] || first[1] ? 1 : count[2];
   for (uint32_t z = 0; z < count[2]; z += slices) {
      for (uint32_t y = 0; y < count[1]; y += rows)
         walk(bound.program->shader, {first[0], first[1] + y, first[2] + z},
              {count[0], rows, slices});
   }
}

void recorder::dispatch_indirect(const compute_bindings &bound, device_address address)
{
   load(bound, {}, address);
   for (uint32_t offset = 0; offset < sizeof(VkDispatchIndirectCommand); offset += 4) {
      stream.add(command::load_register, {intel::streamer_register::dispatch_size + offset,
                                          low_word(address + offset), high_word(address + offset)});
   }
   walk(bound.program->shader, {}, {}, true);
}

void recorder::run_internal(const std::string &glsl, std::span<const std::byte> constants,
                            std::array<uint32_t, 3> count)
{
   compute_bindings bound{.program = &owner.internal_program(glsl)};
   std::ranges::copy(constants, bound.push_constants.begin());
   dispatch(bound, {}, count);
}

} // namespace tepui::gallium::xe
