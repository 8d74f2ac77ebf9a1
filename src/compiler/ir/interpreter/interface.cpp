#include "compiler/ir/interpreter/machine.h"

#include <algorithm>
#include <bit>

namespace tepui::interpreter {
namespace {

/// Where one component of an input or output is exchanged.
struct interface_slot {
   builtin_variable builtin;
   /// Among the built-in's words, or those of the locations.
   uint32_t word;
   base_type base;

   unsigned word_count() const { return bit_size(base) == 64 ? 2 : 1; }
};

/// Appends the slots of a value that starts at `location`, which it moves past the value.
void list_slots(const ir_type *type, const ir_qualifiers &qualifiers, uint32_t &location,
                std::vector<interface_slot> &slots)
{
   if (qualifiers.builtin != builtin_variable::none) {
      for (uint32_t i = 0; i < type->components; i++)
         slots.push_back({qualifiers.builtin, i, type->without_arrays()->base});
      return;
   }
   if (qualifiers.location != ir_qualifiers::unset)
      location = qualifiers.location + qualifiers.blend_index;
   if (type->is_scalar_or_vector()) {
      uint32_t word = 4 * location + qualifiers.component;
      for (unsigned i = 0; i < type->rows; i++) {
         slots.push_back({builtin_variable::none, word, type->base});
         word += slots.back().word_count();
      }
      location += type->location_count();
      return;
   }
   const ir_qualifiers of_element{.component = qualifiers.component};
   for (uint32_t i = 0; i < type->part_count(); i++) {
      list_slots(type->part(i), type->is_structure() ? type->members[i].qualifiers : of_element,
                 location, slots);
   }
}

std::vector<interface_slot> slots_of(const ir_variable &variable)
{
   std::vector<interface_slot> slots;
   uint32_t location = 0;
   list_slots(variable.type, variable.qualifiers, location, slots);
   return slots;
}

std::vector<uint32_t> &words_for(interpreter_interface &interface, builtin_variable builtin)
{
   using builtin_value = interpreter_interface::builtin_value;
   if (builtin == builtin_variable::none)
      return interface.words;
   auto found = std::ranges::lower_bound(interface.builtins, builtin, {}, &builtin_value::builtin);
   if (found == interface.builtins.end() || found->builtin != builtin)
      found = interface.builtins.insert(found, {builtin, {}});
   return found->words;
}

std::vector<uint32_t> lane_range_mask(uint32_t begin, uint32_t end)
{
   std::vector<uint32_t> words(4);
   for (uint32_t i = begin; i < end; i++)
      words[i / 32] |= 1U << i % 32;
   return words;
}

std::array<uint32_t, 3> workgroup_size_of(const ir_shader &shader)
{
   const auto &size = shader.modes.workgroup_size;
   return {std::max(size[0], 1U), std::max(size[1], 1U), std::max(size[2], 1U)};
}

std::array<uint32_t, 3> local_id_of(const ir_shader &shader, uint32_t lane)
{
   const auto [width, height, layers] = workgroup_size_of(shader);
   const uint32_t in_layer = lane % (width * height);
   const uint32_t z = lane / (width * height);
   if (shader.modes.derivatives != derivative_group::quads)
      return {in_layer % width, in_layer / width, z};
   const uint32_t quad_start = in_layer / 4 * 2;
   return {quad_start % width + lane % 2, quad_start / width * 2 + lane / 2 % 2, z};
}

/// Empty if it is not one of a compute shader's.
std::vector<uint32_t> workgroup_builtin(builtin_variable builtin, const ir_shader &shader,
                                        const workgroup &group, uint32_t lane)
{
   const std::array<uint32_t, 3> size = workgroup_size_of(shader);
   const auto [x, y, z] = local_id_of(shader, lane);
   switch (builtin) {
   case builtin_variable::num_workgroups: return {group.count.begin(), group.count.end()};
   case builtin_variable::workgroup_size: return {size.begin(), size.end()};
   case builtin_variable::workgroup_id: return {group.id.begin(), group.id.end()};
   case builtin_variable::local_invocation_id: return {x, y, z};
   case builtin_variable::global_invocation_id:
      return {group.id[0] * size[0] + x, group.id[1] * size[1] + y, group.id[2] * size[2] + z};
   case builtin_variable::local_invocation_index: return {(z * size[1] + y) * size[0] + x};
   default: return {};
   }
}

} // namespace

machine::machine(const ir_shader &shader, const interpreter_resources &resources, size_t lane_count)
   : shader(shader), resources(resources), lanes(lane_count), running_count(lane_count),
     storage(shader.variables.size())
{
   const uint32_t size = resources.subgroup_size;
   if (size < 4 || size > 128 || !std::has_single_bit(size))
      fail("a subgroup cannot have {} invocations", size);
   if (!shader.entry)
      fail("the shader has no entry point");

   uint32_t shared_bytes = shader.modes.shared_bytes;
   for (const ir_variable *variable : shader.variables) {
      const ir_type &type = *variable->type;
      if (variable->mode == variable_mode::shared && type.is_block && type.layout)
         shared_bytes = std::max(shared_bytes, type.layout->size);
   }
   shared_memory.resize(shared_bytes,
                        shader.modes.zeroes_shared_memory ? std::byte{0} : std::byte{0xef});
}

std::vector<uint32_t> machine::builtin_words(builtin_variable builtin) const
{
   if (!group) {
      for (const auto &given : inputs[current].builtins) {
         if (given.builtin == builtin)
            return given.words;
      }
   } else if (auto words = workgroup_builtin(builtin, shader, *group, current); !words.empty()) {
      return words;
   }

   const uint32_t size = resources.subgroup_size;
   const uint32_t self = current % size;
   switch (builtin) {
   case builtin_variable::helper_invocation:
   case builtin_variable::device_index: return {0};
   case builtin_variable::subgroup_size: return {size};
   case builtin_variable::num_subgroups: return {uint32_t(lanes.size() + size - 1) / size};
   case builtin_variable::subgroup_id: return {uint32_t(current / size)};
   case builtin_variable::subgroup_invocation_id: return {self};
   case builtin_variable::subgroup_eq_mask: return lane_range_mask(self, self + 1);
   case builtin_variable::subgroup_ge_mask: return lane_range_mask(self, size);
   case builtin_variable::subgroup_gt_mask: return lane_range_mask(self + 1, size);
   case builtin_variable::subgroup_le_mask: return lane_range_mask(0, self + 1);
   case builtin_variable::subgroup_lt_mask: return lane_range_mask(0, self);
   default: fail("the built-in '{}' has no value", name_of(builtin));
   }
}

void machine::read_input(const ir_variable &variable, ir_scalar *cells) const
{
   std::vector<uint32_t> of_builtin;
   for (const interface_slot &slot : slots_of(variable)) {
      const bool is_builtin = slot.builtin != builtin_variable::none;
      if (is_builtin && slot.word == 0)
         of_builtin = builtin_words(slot.builtin);
      const std::vector<uint32_t> &words = is_builtin || group ? of_builtin : inputs[current].words;
      if (slot.word + slot.word_count() > words.size())
         fail("the input '{}' has too few words", variable.name);
      ir_scalar bits = words[slot.word];
      if (slot.word_count() == 2)
         bits |= ir_scalar{words[slot.word + 1]} << 32;
      *cells++ = slot.base == base_type::boolean ? bits != 0 : bits & scalar_mask(slot.base);
   }
}

interpreter_interface machine::collect_outputs() const
{
   interpreter_interface result{.is_discarded = lanes[current].is_discarded};
   for (const ir_variable *variable : shader.variables) {
      const variable_storage &stored = storage[variable->id];
      if (stored.is_written.empty() || result.is_discarded)
         continue;
      size_t cell = current * variable->type->components;
      for (const interface_slot &slot : slots_of(*variable)) {
         for (unsigned i = 0; stored.is_written[cell] && i < slot.word_count(); i++) {
            std::vector<uint32_t> &words = words_for(result, slot.builtin);
            words.resize(std::max<size_t>(words.size(), slot.word + i + 1));
            words[slot.word + i] = uint32_t(stored.cells[cell] >> 32 * i);
         }
         cell++;
      }
   }
   result.words.resize((result.words.size() + 3) / 4 * 4);
   return result;
}

void machine::run_workgroup(const workgroup &place_in_dispatch)
{
   group = &place_in_dispatch;
   run(shader.entry->body);
}

std::vector<interpreter_interface>
machine::run_invocations(std::span<const interpreter_interface> given)
{
   inputs = given;
   each_running([&] {
      const std::vector<uint32_t> flag = builtin_words(builtin_variable::helper_invocation);
      lanes[current].is_helper = !flag.empty() && flag[0] != 0;
      for (const ir_variable *variable : shader.variables) {
         if (variable->mode == variable_mode::output && variable->initializer)
            cells_of(*variable);
      }
   });
   run(shader.entry->body);

   std::vector<interpreter_interface> outputs;
   for (current = 0; current < lanes.size(); current++)
      outputs.push_back(collect_outputs());
   return outputs;
}

} // namespace tepui::interpreter

namespace tepui {

void interpret_compute(const ir_shader &shader, const interpreter_resources &resources,
                       std::array<uint32_t, 3> workgroup_count)
{
   if (shader.stage != shader_stage::compute)
      interpreter::fail("a {} shader is not a compute shader", info(shader.stage).name);
   const auto [width, height, layers] = interpreter::workgroup_size_of(shader);
   for (uint32_t z = 0; z < workgroup_count[2]; z++) {
      for (uint32_t y = 0; y < workgroup_count[1]; y++) {
         for (uint32_t x = 0; x < workgroup_count[0]; x++) {
            interpreter::machine(shader, resources, size_t{width} * height * layers)
               .run_workgroup({{x, y, z}, workgroup_count});
         }
      }
   }
}

std::vector<interpreter_interface>
interpret_invocations(const ir_shader &shader, const interpreter_resources &resources,
                      std::span<const interpreter_interface> inputs)
{
   if (shader.stage != shader_stage::vertex && shader.stage != shader_stage::fragment)
      interpreter::fail("the inputs of a {} shader are not modelled", info(shader.stage).name);
   return interpreter::machine(shader, resources, inputs.size()).run_invocations(inputs);
}

} // namespace tepui
