// A stage's function, its scratch memory and its barriers.

#include "compiler/targets/cpu/host_stage.h"

#include "compiler/ir/visit.h"
#include "compiler/llvm/scalar_passes.h"
#include "compiler/targets/cpu/image_access.h"
#include "compiler/targets/cpu/lane_storage.h"
#include "compiler/targets/cpu/masked_flow.h"
#include "compiler/targets/cpu/subgroups.h"

namespace tepui::host {
namespace {

/// For each thread, so that a shader cannot ask for more than a machine has.
constexpr uint64_t max_scratch_bytes = 1 << 30;

/// The first word of a frame says where its vector goes on: 0 at the start, then after each
/// barrier, or this.
constexpr uint32_t vector_is_done = ~0U;

uint64_t padded_for_scratch(uint64_t bytes)
{
   return (bytes + scratch_alignment - 1) / scratch_alignment * scratch_alignment;
}

bool has_workgroup_barrier(const ir_shader &shader)
{
   bool found = false;
   walk_statements(shader.entry->body, [&](const ir_statement &statement) {
      const auto *effect = statement.as<ir_effect>();
      found |= effect && effect->operation->op == opcode::barrier &&
               effect->operation->payload.order.execution >= memory_scope::workgroup;
   });
   return found;
}

} // namespace

host_stage::host_stage(const stage_setup &setup)
   : shader_target(setup.code.build, setup.log, "the CPU"), code(setup.code), shader(setup.shader),
     request(setup.request), state(*setup.request.state), patterns(code), layout(setup.layout)
{
   location = shader.location;
}

host_stage::~host_stage() = default;

lanes_list host_stage::begin_stage(const std::vector<lane_type> &more)
{
   std::vector<lane_type> types = {uniform(uint64), uniform(uint64)};
   types.insert(types.end(), more.begin(), more.end());
   const lanes_list parameters = code.begin_function(types);
   resources = parameters[0];
   scratch = private_memory = parameters[1];
   load_buffer_descriptors();
   return {parameters.begin() + 2, parameters.end()};
}

void host_stage::run_shader(const lanes &mask)
{
   variables = std::make_unique<lane_storage>(*this);
   flow = std::make_unique<masked_flow>(shader, *this, *variables, code);
   if (frame_count)
      run_turn([&] { flow->run(mask); });
   else
      flow->run(mask);
}

lanes host_stage::active_lanes() const
{
   return flow->active_lanes();
}

lanes host_stage::first_active(const lanes &value) const
{
   return flow->first_active(value);
}

std::vector<output_value> host_stage::current_outputs()
{
   return variables->outputs();
}

uint32_t host_stage::take_scratch(uint64_t &used, uint64_t bytes)
{
   if (used + bytes > max_scratch_bytes)
      log.fatal(location, "the shader needs more than the limit of {} bytes of scratch memory",
                max_scratch_bytes);
   return uint32_t(std::exchange(used, used + padded_for_scratch(bytes)));
}

lanes host_stage::reserve_scratch(uint64_t bytes)
{
   return scratch + take_scratch(scratch_used, bytes);
}

uint32_t host_stage::reserve_private(uint64_t bytes)
{
   return take_scratch(turns.dispatch ? turns.frame_bytes : scratch_used, bytes);
}

void host_stage::run_together(uint32_t count, const std::function<void(lanes)> &vector)
{
   if (count == 1 || !has_workgroup_barrier(shader)) {
      code.for_range(0U, count, 1, vector);
      return;
   }
   frame_count = count;
   frame_stride = build.placeholder(build.i64);
   frames_start = build.placeholder(build.i64);
   turns.frame_bytes = scratch_alignment;
   const auto frame_of = [&](const lanes &index) {
      return scratch + code.wrap(frames_start, uint64) +
             index.to(uint64) * code.wrap(frame_stride, uint64);
   };
   // In memory, since the edges that finish_barriers adds carry no values.
   is_any_waiting = reserve_scratch(4);
   code.for_range(0U, count, 1, [&](const lanes &index) { code.store(0U, frame_of(index)); });
   code.repeat([&] {
      code.store(0U, is_any_waiting);
      code.for_range(0U, count, 1, [&](const lanes &index) {
         private_memory = frame_of(index);
         vector(index);
      });
      return code.load(uint32, is_any_waiting) != 0;
   });
}

void host_stage::run_turn(const lane_builder::body &whole)
{
   llvm_block start = build.create_block();
   turns.yield = build.create_block();
   turns.frame = build.to_pointer(private_memory.value, 0);
   turns.dispatch = build.switch_on(build.load(build.i32, turns.frame, {}), turns.yield);
   build.add_case(turns.dispatch, 0, start);
   build.enter(start);
   whole();
   code.store(vector_is_done, private_memory);

   llvm_block end = build.create_block();
   build.branch(end);
   build.enter(turns.yield);
   build.branch(end);
   build.enter(end);
}

void host_stage::barrier(const ir_memory_order &order)
{
   // One thread runs a workgroup, so narrower scopes need no fence.
   if (order.memory > memory_scope::workgroup && order.semantics != 0)
      build.fence(fence_order::acquire_release, "");
   if (order.execution < memory_scope::workgroup || !turns.dispatch)
      return;
   code.store(uint32_t(turns.suspensions.size() + 1), private_memory);
   code.store(1U, is_any_waiting);
   turns.suspensions.push_back({build.current_block(), build.create_block()});
   build.branch(turns.suspensions.back().after);
   build.enter(turns.suspensions.back().after);
}

void host_stage::finish_barriers()
{
   if (!turns.dispatch)
      return;
   remove_dead_code(build);
   split_at_suspensions(build, turns);
   const uint64_t stride = padded_for_scratch(turns.frame_bytes);
   const uint32_t start = take_scratch(scratch_used, stride * frame_count);
   build.resolve(frame_stride, build.constant(build.i64, stride));
   build.resolve(frames_start, build.constant(build.i64, start));
}

llvm_value host_stage::read_common_input(const ir_variable &input, uint32_t component)
{
   const uint32_t all_lanes = (1U << code.width) - 1;
   const auto ballot = [&](uint32_t (*of)(uint32_t own)) {
      if (component > 0)
         return build.word(0);
      return code.per_lane(uint32, [&](unsigned lane) { return of(1U << lane) & all_lanes; }).value;
   };
   switch (input.qualifiers.builtin) {
   case builtin_variable::device_index: return build.word(0);
   case builtin_variable::subgroup_size: return build.word(code.width);
   case builtin_variable::subgroup_invocation_id:
      return patterns.counting_from(code.constant(uint32, 0)).value;
   case builtin_variable::subgroup_eq_mask: return ballot([](uint32_t own) { return own; });
   case builtin_variable::subgroup_ge_mask: return ballot([](uint32_t own) { return -own; });
   case builtin_variable::subgroup_gt_mask: return ballot([](uint32_t own) { return -own << 1; });
   case builtin_variable::subgroup_le_mask: return ballot([](uint32_t own) { return 2 * own - 1; });
   case builtin_variable::subgroup_lt_mask: return ballot([](uint32_t own) { return own - 1; });
   default: return nullptr;
   }
}

components host_stage::effect(const ir_expression &operation, std::span<const components> operands)
{
   const opcode op = operation.op;
   if (op >= opcode::subgroup_elect && op <= opcode::quad_swap)
      return emit_subgroup_operation(*this, operation, operands);
   components result;
   switch (op) {
   case opcode::barrier: barrier(operation.payload.order); return {};
   case opcode::debug_printf: return {};
   case opcode::derivative_x:
   case opcode::derivative_y:
      for (llvm_value value : operands[0]) {
         const bool is_fine = operation.payload.number != unsigned(derivative_precision::coarse);
         result.push_back(
            derivative(code.wrap(value, operation.type->base), op == opcode::derivative_y, is_fine)
               .value);
      }
      return result;
   case opcode::read_clock: {
      const lanes time = code.wrap(build.call("llvm.readcyclecounter", build.i64, {}), uint64);
      if (operation.type->is_scalar())
         return {time.value};
      return {time.to(uint32).value, (time >> 32).to(uint32).value};
   }
   default: return stage_effect(operation, operands);
   }
}

lanes host_stage::derivative(const lanes &value, bool is_vertical, bool is_fine)
{
   const unsigned step = is_vertical ? 2 : 1;
   const unsigned kept = is_fine ? ~step : ~3U;
   return shuffle(value, [&](unsigned lane) { return (lane & kept) + step; }) -
          shuffle(value, [&](unsigned lane) { return lane & kept; });
}

components host_stage::stage_effect(const ir_expression &operation, std::span<const components>)
{
   refuse(fmt::format("'{}' in a {} shader", tepui::info(operation.op).name,
                      tepui::info(shader.stage).name));
}

void host_stage::discard(llvm_value)
{
   refuse("'discard' outside a fragment shader");
}

llvm_value host_stage::interpolate(opcode, const ir_variable &, uint32_t, const components &)
{
   refuse("interpolation outside a fragment shader");
}

lanes_list host_stage::subpass_coordinate()
{
   refuse("a subpass input outside a fragment shader");
}

components host_stage::texture(const texture_call &call)
{
   build.set_precise(true);
   const components result = emit_texture(*this, call);
   build.set_precise(false);
   return result;
}

llvm_value host_stage::texel_atomic(const texture_call &texel, const atomic_call &call)
{
   return emit_texel_atomic(*this, texel, call);
}

} // namespace tepui::host
