// Works between two lowered stages, where each varying is one scalar, written once at the end:
//
//    a = 1.0                                                    // `a` is 1.0
//    b = %0        and in the next stage, after this pass:      // `b` is `b`
//    c = %0                                                     // `c` is `b`
//
// so the first stage keeps only `b = %0`. A geometry shader writes its varyings many times, and the
// stages before it read theirs by computed offsets, so there only unread outputs are dropped.

#include "compiler/ir/interface_words.h"
#include "compiler/passes/lowering.h"
#include "compiler/passes/rewrite.h"

#include <algorithm>
#include <map>

namespace tepui {
namespace {

bool is_varying(const ir_variable *variable, variable_mode mode)
{
   return variable && variable->mode == mode &&
          variable->qualifiers.builtin == builtin_variable::none &&
          !variable->qualifiers.is_fetched;
}

uint32_t varying_slot_of(const ir_variable &varying)
{
   return 4 * uint32_t(varying.qualifiers.location) + varying.qualifiers.component;
}

/// The inputs that the stage reads, in the order of their slots.
std::vector<ir_variable *> varyings_read_by(const ir_shader &consumer)
{
   std::vector<ir_variable *> inputs;
   std::vector<bool> is_listed(consumer.variables.size());
   walk_expressions(consumer.entry->body, [&](const ir_expression *node) {
      ir_variable *variable = node->op == opcode::variable ? node->variable() : nullptr;
      if (is_varying(variable, variable_mode::input) && !is_listed[variable->id]) {
         is_listed[variable->id] = true;
         inputs.push_back(variable);
      }
   });
   std::ranges::sort(inputs, {}, [](const ir_variable *input) {
      return std::pair(varying_slot_of(*input), input->id);
   });
   return inputs;
}

std::map<uint32_t, ir_assign *> varyings_written_by(const ir_shader &producer)
{
   std::map<uint32_t, ir_assign *> writes;
   for (ir_statement &statement : producer.entry->body) {
      auto *assign = statement.as<ir_assign>();
      if (assign && is_varying(assign->target->root_variable(), variable_mode::output))
         writes[varying_slot_of(*assign->target->root_variable())] = assign;
   }
   return writes;
}

bool are_interpolated_alike(const ir_variable &left, const ir_variable &right)
{
   const ir_qualifiers &a = left.qualifiers;
   const ir_qualifiers &b = right.qualifiers;
   return left.type == right.type && a.interpolation == b.interpolation &&
          a.is_centroid == b.is_centroid && a.is_sample == b.is_sample;
}

/// Nothing but other outputs is written once the outputs begin, so equal trees have equal values.
bool write_the_same(const ir_assign &left, const ir_assign &right)
{
   return same_tree(*left.value, *right.value);
}

/// Replaces reads of inputs by clones of constants or of other inputs, given by variable id.
void replace_inputs(ir_builder &builder, ir_list &list,
                    std::span<ir_expression *const> replacements)
{
   for (ir_statement &statement : list) {
      for_each_list(statement,
                    [&](ir_list &inner) { replace_inputs(builder, inner, replacements); });
      for_each_tree(statement, [&](ir_expression *&tree) {
         walk_tree(tree, [&](ir_expression *&node) {
            if (node->op == opcode::variable && replacements[node->variable()->id])
               node = builder.clone(replacements[node->variable()->id]);
         });
      });

      // A constant is the same wherever it is interpolated.
      const auto *effect = statement.as<ir_effect>();
      if (effect && effect->operation->has(property::takes_path) &&
          effect->operation->operand(0)->is_constant()) {
         builder.move_before(list, statement);
         if (effect->result)
            builder.assign(effect->result, effect->operation->operand(0));
         list.remove(&statement);
      }
   }
}

/// The output that a statement assigns or emits, else null.
ir_variable *output_written_by(const ir_statement &statement)
{
   const auto *effect = statement.as<ir_effect>();
   if (effect && effect->operation->op == opcode::emit_output)
      return effect->operation->operand(0)->root_variable();
   const auto *assign = statement.as<ir_assign>();
   ir_variable *variable = assign ? assign->target->root_variable() : nullptr;
   return variable && variable->mode == variable_mode::output ? variable : nullptr;
}

bool is_unread_write(const ir_statement &statement, const word_set &read)
{
   const auto *effect = statement.as<ir_effect>();
   if (effect && effect->operation->op == opcode::store_output)
      return !read.has_any(accessed_words(*effect->operation));
   const ir_variable *output = output_written_by(statement);
   return is_varying(output, variable_mode::output) && output->qualifiers.xfb_offset < 0 &&
          !read.has_any(*words_of(*output));
}

bool drop_unread_writes(ir_list &list, const word_set &read)
{
   bool progress = false;
   for (ir_statement &statement : list) {
      for_each_list(statement,
                    [&](ir_list &inner) { progress |= drop_unread_writes(inner, read); });
      if (is_unread_write(statement, read)) {
         list.remove(&statement);
         progress = true;
      }
   }
   return progress;
}

bool drop_unread_outputs(ir_shader &producer, const ir_shader &consumer)
{
   word_set read;
   read.add_accessed(consumer, opcode::load_input);
   read.add_accessed(producer, opcode::load_output);
   read.add(tessellation_level_words);
   if (consumer.stage == shader_stage::fragment) {
      for (const ir_variable *input : varyings_read_by(consumer))
         read.add(*words_of(*input));
   }
   return drop_unread_writes(producer.entry->body, read);
}

} // namespace

bool optimize_varyings(ir_shader &producer, ir_shader &consumer)
{
   if (producer.stage == shader_stage::geometry || consumer.stage != shader_stage::fragment)
      return drop_unread_outputs(producer, consumer);

   const std::map<uint32_t, ir_assign *> writes = varyings_written_by(producer);
   ir_builder builder(consumer);
   std::vector<ir_expression *> replacements(consumer.variables.size());
   std::vector<std::pair<ir_variable *, const ir_assign *>> needed;
   bool progress = false;

   for (ir_variable *input : varyings_read_by(consumer)) {
      const auto found = writes.find(varying_slot_of(*input));
      const ir_assign *write = found == writes.end() ? nullptr : found->second;
      const auto is_twin = [&](const auto &other) {
         return are_interpolated_alike(*input, *other.first) &&
                write_the_same(*write, *other.second);
      };
      ir_expression *&replacement = replacements[input->id];
      if (!write || write->value->op == opcode::undefined)
         replacement = builder.zero(input->type);
      else if (write->value->is_constant())
         replacement = builder.constant_bits(input->type, write->value->values()[0]);
      else if (const auto twin = std::ranges::find_if(needed, is_twin); twin != needed.end())
         replacement = builder.variable(twin->first);
      else
         needed.emplace_back(input, write);
      progress |= replacement != nullptr;
   }
   if (progress)
      replace_inputs(builder, consumer.entry->body, replacements);

   for (const auto &[slot, write] : writes) {
      const bool is_captured = write->target->root_variable()->qualifiers.xfb_offset >= 0;
      const auto is_reader = [wanted = write](const auto &read) { return read.second == wanted; };
      if (!is_captured && std::ranges::none_of(needed, is_reader)) {
         producer.entry->body.remove(write);
         progress = true;
      }
   }
   return progress;
}

void pack_varyings(ir_shader &producer, ir_shader &consumer)
{
   if (consumer.stage != shader_stage::fragment)
      return;
   const std::vector<ir_variable *> inputs = varyings_read_by(consumer);
   std::map<uint32_t, uint32_t> new_slots;
   uint32_t next = 0;
   const auto renumber = [&](ir_variable &varying) {
      const auto [entry, is_new] = new_slots.try_emplace(varying_slot_of(varying), next);
      next += is_new;
      varying.qualifiers.location = int32_t(entry->second / 4);
      varying.qualifiers.component = entry->second % 4;
      varying.qualifiers.has_component = entry->second % 4 != 0;
   };

   // Hardware decides for a whole location whether it is flat.
   for (const bool is_flat : {false, true}) {
      for (ir_variable *input : inputs) {
         if ((input->qualifiers.interpolation == interpolation_mode::flat) == is_flat)
            renumber(*input);
      }
      next = (next + 3) & ~3U;
   }
   std::vector<bool> is_renumbered(producer.variables.size());
   walk_statements(producer.entry->body, [&](const ir_statement &statement) {
      ir_variable *output = output_written_by(statement);
      if (is_varying(output, variable_mode::output) && !is_renumbered[output->id]) {
         is_renumbered[output->id] = true;
         renumber(*output);
      }
   });
}

} // namespace tepui
