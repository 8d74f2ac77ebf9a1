#include "compiler/targets/intel/stages/survey.h"

#include "compiler/ir/visit.h"
#include "compiler/targets/intel/isa/instruction.h"
#include "util/diagnostics.h"

#include <algorithm>
#include <map>
#include <set>

namespace tepui::intel {
namespace {

constexpr size_t most_pushed_ranges = 4;
constexpr uint32_t most_pushed_registers = 64;
/// For pushed ranges and attributes together. It leaves room for the rest of any payload.
constexpr uint32_t payload_budget = 76;
/// Unread registers that a range takes in, rather than end.
constexpr uint32_t longest_gap = 4;

/// Counts the reads of each 32 bytes that could be pushed.
class push_planner {
public:
   void note(const resource &source, uint64_t first_byte, uint64_t bytes)
   {
      constexpr uint64_t reach = 65536;
      for (uint64_t chunk = first_byte / register_bytes;
           chunk * register_bytes < std::min(first_byte + bytes, reach); chunk++)
         reads[{source.kind, source.set, source.binding, source.element, uint32_t(chunk)}]++;
   }

   std::vector<pushed_range> choose(uint32_t registers) const
   {
      std::vector<std::pair<uint32_t, pushed_range>> runs;
      for (const auto &[place, count] : reads) {
         const auto [kind, set, binding, element, chunk] = place;
         const resource source{kind, set, binding, element};
         const pushed_range *last = runs.empty() ? nullptr : &runs.back().second;
         if (!last || last->source != source || chunk > last->first + last->count + longest_gap)
            runs.push_back({0, {source, chunk, 0}});
         runs.back().first += count;
         runs.back().second.count = chunk + 1 - runs.back().second.first;
      }
      std::ranges::stable_sort(runs, std::greater(), [](const auto &run) { return run.first; });
      std::vector<pushed_range> chosen;
      for (auto [count, range] : runs) {
         range.count = std::min(range.count, registers);
         registers -= range.count;
         if (range.count && chosen.size() < most_pushed_ranges)
            chosen.push_back(range);
      }
      return chosen;
   }

private:
   std::map<std::tuple<resource_kind, uint32_t, uint32_t, uint32_t, uint32_t>, uint32_t> reads;
};

std::optional<resource> pushable_source(const ir_expression &block, bool pushes_buffers,
                                        const descriptor_layout &layout)
{
   if (block.op != opcode::variable)
      return std::nullopt;
   const ir_variable &variable = *block.variable();
   if (variable.mode == variable_mode::push_constant)
      return resource{resource_kind::push_constants};
   if (variable.mode != variable_mode::uniform_buffer || !pushes_buffers)
      return std::nullopt;
   const placed_binding *binding = layout.find(variable.set, variable.binding);
   if (!binding || binding->type == descriptor_inline_uniform_block)
      return std::nullopt;
   return resource{resource_kind::descriptor, binding->set, binding->binding};
}

} // namespace

shader_survey::shader_survey(const ir_shader &shader, const pipeline_state &state,
                             const descriptor_layout &layout, diagnostics &log)
{
   for (const uint32_t size : shader.modes.workgroup_size)
      invocations = uint32_t(std::min<uint64_t>(uint64_t(invocations) * std::max(size, 1U), ~0U));
   const bool pushes_buffers =
      shader.stage != shader_stage::compute && !state.has_robust_buffer_access;
   push_planner planner;
   source_location location = shader.location;
   const auto note = [&](const ir_expression *node) {
      operations.set(size_t(node->op));
      derives_after_discard |=
         has(opcode::discard) &&
         (node->op == opcode::sample || node->op == opcode::query_lod ||
          node->op == opcode::derivative_x || node->op == opcode::derivative_y);
      if (node->type->base == base_type::float64)
         log.fatal(location, "double precision is not supported on {}", target_name);
      if (node->op == opcode::index && !node->operand(1)->is_constant())
         computes_places |= node->type->contains_opaque || node->type->without_arrays()->is_block;
      if (node->op != opcode::buffer_at)
         return;
      computes_places |= node->operand(0)->type->is_scalar();
      const std::optional<resource> source =
         pushable_source(*node->operand(0), pushes_buffers, layout);
      if (source && node->operand(1)->is_constant())
         planner.note(*source, node->operand(1)->values()[0],
                      uint64_t(node->type->rows) * byte_size(node->type->base));
   };
   walk_statements(shader.entry->body, [&](ir_statement &statement) {
      location = statement.location.is_known() ? statement.location : location;
      for_each_tree(statement, [&](ir_expression *&tree) { walk_tree(tree, note); });
   });

   std::set<std::pair<builtin_variable, int32_t>> inputs;
   for (const ir_variable *variable : shader.variables) {
      const builtin_variable builtin = variable->qualifiers.builtin;
      if (variable->mode == variable_mode::input)
         inputs.insert({builtin, variable->qualifiers.location});
      needs_simd8 |=
         builtin == builtin_variable::frag_stencil_ref || variable->qualifiers.blend_index;
      if (builtin == builtin_variable::num_workgroups ||
          (state.has_multiview &&
           (builtin == builtin_variable::view_index || builtin == builtin_variable::position)))
         planner.note({resource_kind::driver_constants}, 0, sizeof(driver_constants));
   }
   const auto taken = uint32_t(inputs.size() * (shader.stage == shader_stage::vertex ? 4 : 2));
   pushed = planner.choose(
      std::min(most_pushed_registers, payload_budget - std::min(taken, payload_budget)));
}

bool shader_survey::has_any(opcode first, opcode last) const
{
   for (size_t op = size_t(first); op <= size_t(last); op++) {
      if (operations[op])
         return true;
   }
   return false;
}

} // namespace tepui::intel
