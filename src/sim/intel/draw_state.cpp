#include "sim/intel/draw_state.h"

#include "compiler/targets/intel/isa/messages.h"

namespace tepui::sim::xe {
namespace {

/// The high half of each command's first word. A pair is for the vertex and the fragment stage.
namespace state_command {
constexpr uint32_t shaders[] = {0x7810, 0x7820};
constexpr uint32_t constants[] = {0x7815, 0x7817};
constexpr uint32_t binding_tables[] = {0x7826, 0x782a};
constexpr uint32_t samplers[] = {0x782b, 0x782f};
constexpr uint32_t windower = 0x7814, setup = 0x781f, vertex_urb = 0x7830, pixel_extra = 0x784f,
                   setup_swizzles = 0x7851, all_constants = 0x786d;
} // namespace state_command

namespace shader_command {
constexpr size_t words[] = {9, 12};
constexpr state_field scratch_size{4, 0, 4}, scratch{4, 10, 22};
constexpr state_field vertex_kernel{1, 6, 26}, vertex_first_pushed{6, 20, 5};
/// For 8, 16 and 32 pixels.
constexpr state_field pixel_widths{6, 0, 3};
/// The first is SIMD8's, or the only one. SIMD16's is otherwise the last.
constexpr state_field pixel_kernels[] = {{1, 6, 26}, {10, 6, 26}};
constexpr state_field pixel_first_pushed[] = {{7, 16, 7}, {7, 0, 7}};
constexpr state_field pixel_offsets{6, 3, 2};
} // namespace shader_command

namespace setup_command {
/// In pairs of slots.
constexpr state_field read_offset{1, 5, 6};
constexpr state_field count{1, 22, 6}, point_coords{2}, flat_attributes{3};
constexpr unsigned swizzled_attributes = 16;
/// In the 16 bits of each.
constexpr descriptor_field swizzled_slot{0, 5}, swizzled_constant{9, 2};
constexpr uint32_t primitive_id_constant = 3;
} // namespace setup_command

constexpr state_field updated_stages[] = {{0, 8, 1}, {0, 12, 1}};
constexpr state_field barycentric_modes{1, 11, 6};
/// In fours of slots, less one.
constexpr state_field urb_entry_size{1, 16, 9};

/// Of 3DSTATE_PS_EXTRA.
constexpr std::pair<state_field, fragment_input> extra_inputs[] = {
   {{1, 0, 2}, fragment_input::coverage},
   {{1, 23, 1}, fragment_input::w},
   {{1, 24, 1}, fragment_input::depth}};
constexpr std::pair<state_field, shader_flag> extra_flags[] = {
   {{1, 3, 1}, asks_interpolator}, {{1, 5, 1}, writes_stencil}, {{1, 6, 1}, runs_per_sample},
   {{1, 26, 2}, writes_depth},     {{1, 28, 1}, discards},      {{1, 29, 1}, writes_sample_mask}};

} // namespace

void draw_state::record(std::span<const uint32_t> words)
{
   const uint32_t opcode = words[0] >> 16;
   commands[opcode].assign(words.begin(), words.end());
   const auto address_at = [&](size_t index) {
      return (words[index] & ~31U) | uint64_t(words[index + 1]) << 32;
   };
   for (unsigned stage = 0; stage < 2; stage++) {
      std::vector<constant_range> &ranges = constants[stage];
      if (opcode == state_command::constants[stage]) {
         ranges.clear();
         const std::span<const uint32_t> checked = last(opcode, 11);
         for (unsigned i = 0; i < 4; i++)
            ranges.push_back({address_at(3 + 2 * i), checked[1 + i / 2] >> i % 2 * 16 & 0xffff});
      } else if (opcode == state_command::all_constants && updated_stages[stage].of(words)) {
         ranges.clear();
         for (size_t i = 2; i + 1 < words.size(); i += 2)
            ranges.push_back({address_at(i), words[i] & 31});
      }
   }
}

std::span<const uint32_t> draw_state::last(uint32_t opcode, size_t words) const
{
   const auto found = commands.find(opcode);
   if (found == commands.end() || found->second.size() != words)
      fail("there has been no command {:#x} of {} words", opcode, words);
   return found->second;
}

void draw_state::read_stage(stage_state &state, const device_memory &memory, bool is_fragment) const
{
   const auto pointer = [&](uint32_t opcode) {
      return commands.contains(opcode) ? last(opcode, 2)[1] : 0;
   };
   const auto shader =
      last(state_command::shaders[is_fragment], shader_command::words[is_fragment]);
   state.binding_table = pointer(state_command::binding_tables[is_fragment]);
   state.samplers = pointer(state_command::samplers[is_fragment]);
   state.scratch = shader_command::scratch.in_place(shader);
   state.scratch_size = shader_command::scratch_size.of(shader);
   for (const auto &[address, registers] : constants[is_fragment]) {
      for (uint64_t word = 0; word < uint64_t(registers) * register_words; word++)
         state.pushed.push_back(memory.read<uint32_t>(address + 4 * word, client::streamer));
   }
}

vertex_state draw_state::vertex_stage(const device_memory &memory) const
{
   vertex_state state;
   read_stage(state, memory, false);
   const auto shader = last(state_command::shaders[0], shader_command::words[0]);
   state.kernel = shader_command::vertex_kernel.in_place(shader);
   state.first_pushed_register = shader_command::vertex_first_pushed.of(shader);
   state.slots = 4 * (urb_entry_size.of(last(state_command::vertex_urb, 2)) + 1);
   return state;
}

std::optional<fragment_state> draw_state::fragment_stage(const device_memory &memory,
                                                         uint32_t width) const
{
   const auto shader = last(state_command::shaders[1], shader_command::words[1]);
   const uint32_t widths = shader_command::pixel_widths.of(shader);
   if (width > 16 || !(widths & width / 8))
      return std::nullopt;
   fragment_state state;
   read_stage(state, memory, true);
   const bool is_later = width == 16 && widths != 2;
   state.kernel = shader_command::pixel_kernels[is_later].in_place(shader);
   state.first_pushed_register = shader_command::pixel_first_pushed[is_later].of(shader);
   state.width = width;
   state.flat_attributes = setup_command::flat_attributes.of(last(state_command::setup, 6));
   state.inputs = barycentric_modes.of(last(state_command::windower, 2));
   if (shader_command::pixel_offsets.of(shader))
      state.inputs |= 1 << unsigned(fragment_input::sample_offsets);
   const auto extra = last(state_command::pixel_extra, 2);
   for (const auto &[field, input] : extra_inputs)
      state.inputs |= field.of(extra) ? 1 << unsigned(input) : 0;
   for (const auto &[field, flag] : extra_flags)
      state.flags |= field.of(extra) ? uint32_t(flag) : 0;
   return state;
}

std::vector<attribute> draw_state::attributes() const
{
   using namespace setup_command;
   const auto setup = last(state_command::setup, 6),
              swizzles = last(state_command::setup_swizzles, 11);
   std::vector<attribute> found;
   for (uint32_t i = 0; i < count.of(setup); i++) {
      const uint32_t swizzle = i < swizzled_attributes ? swizzles[1 + i / 2] >> i % 2 * 16 : i;
      if (point_coords.of(setup) >> i & 1)
         found.push_back({attribute_kind::point_coord});
      else if (swizzled_constant.of(swizzle) == primitive_id_constant)
         found.push_back({attribute_kind::primitive_id});
      else
         found.push_back(
            {attribute_kind::location, 2 * read_offset.of(setup) + swizzled_slot.of(swizzle)});
   }
   return found;
}

} // namespace tepui::sim::xe
