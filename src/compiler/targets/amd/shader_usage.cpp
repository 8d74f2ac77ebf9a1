#include "compiler/targets/amd/shader_usage.h"

#include "compiler/ir/visit.h"

#include <algorithm>

namespace tepui::amd {
namespace {

uint32_t total_registers(std::span<const user_data> entries)
{
   uint32_t count = 0;
   for (const user_data &entry : entries)
      count += entry.register_count();
   return count;
}

template <size_t Size>
void add_each(std::vector<user_data> &entries, user_data_kind kind,
              const std::bitset<Size> &indices)
{
   for (uint32_t index = 0; index < Size; index++) {
      if (indices[index])
         entries.push_back({kind, index});
   }
}

} // namespace

shader_usage::shader_usage(const ir_shader &shader, const descriptor_layout &layout)
{
   walk_statements(shader.entry->body, [&](ir_statement &statement) {
      if (const auto *assign = statement.as<ir_assign>())
         writes_memory |= assign->target->op == opcode::buffer_at;
      for_each_tree(statement, [&](ir_expression *&tree) {
         walk_tree(tree, [&](const ir_expression *node) { note(*node, layout); });
      });
   });
}

bool shader_usage::has_any(opcode first, opcode last) const
{
   for (size_t op = size_t(first); op <= size_t(last); op++) {
      if (operations[op])
         return true;
   }
   return false;
}

void shader_usage::note_push_constants(const ir_expression &place)
{
   const ir_expression &offset = *place.operand(1);
   const uint64_t first = offset.is_constant() ? offset.values()[0] : UINT32_MAX;
   const uint64_t end = first + place.type->rows * byte_size(place.type->base);
   if (end > 4 * push_constant_words.size()) {
      indexes_push_constants = true;
      return;
   }
   for (uint64_t word = first / 4; 4 * word < end; word++)
      push_constant_words.set(word);
}

void shader_usage::note(const ir_expression &node, const descriptor_layout &layout)
{
   operations.set(size_t(node.op));
   if (node.op >= opcode::atomic_store && node.op <= opcode::atomic_compare_exchange)
      writes_memory |= node.operand(0)->op != opcode::shared_at;
   writes_memory |= node.op == opcode::image_store;

   if (node.op == opcode::buffer_at) {
      const ir_expression &block = *node.operand(0);
      if (block.op == opcode::variable && block.variable()->mode == variable_mode::push_constant)
         note_push_constants(node);
   }
   if (node.op != opcode::variable)
      return;
   const ir_variable &variable = *node.variable();
   if (variable.mode == variable_mode::input) {
      builtins.set(size_t(variable.qualifiers.builtin));
      has_located_inputs |= variable.qualifiers.builtin == builtin_variable::none;
   } else if (variable.binding >= 0 && natural_descriptor_type(variable)) {
      const placed_binding *binding = layout.find(variable.set, variable.binding);
      if (binding && binding->is_dynamic())
         has_dynamic_buffers = true;
      else if (variable.set < descriptor_sets)
         sets.set(variable.set);
   }
}

std::vector<user_data> assign_user_registers(const shader_usage &usage,
                                             std::vector<user_data> for_stage, uint32_t first,
                                             uint32_t available)
{
   std::vector<user_data> entries = std::move(for_stage);
   if (usage.has_dynamic_buffers)
      entries.push_back({user_data_kind::dynamic_buffers});

   const size_t words = usage.push_constant_words.count();
   const size_t fewest_for_constants =
      usage.indexes_push_constants ? 2 : std::min<size_t>(words, 2);
   if (total_registers(entries) + 2 * usage.sets.count() + fewest_for_constants <= available)
      add_each(entries, user_data_kind::descriptor_set, usage.sets);
   else
      entries.push_back({user_data_kind::descriptor_set_table});

   if (!usage.indexes_push_constants && total_registers(entries) + words <= available)
      add_each(entries, user_data_kind::push_constant_word, usage.push_constant_words);
   else
      entries.push_back({user_data_kind::push_constants});

   // Addresses come first, which keeps each in an aligned pair.
   std::ranges::stable_sort(entries, {}, &user_data::kind);
   uint32_t next = first;
   for (user_data &entry : entries)
      entry.first_register = std::exchange(next, next + entry.register_count());
   assert(next <= first + available);
   return entries;
}

} // namespace tepui::amd
