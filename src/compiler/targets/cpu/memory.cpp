// Loads, stores and atomics on buffers, addresses and shared memory.

#include "compiler/llvm/emit.h"
#include "compiler/targets/cpu/host_stage.h"
#include "compiler/targets/cpu/subgroups.h"

namespace tepui::host {
namespace {

/// What an atomic leaves, for memory that no other thread sees.
lanes updated_value(host_stage &stage, const atomic_call &call, const lanes &before,
                    const lanes &value, const lanes &expected)
{
   const auto apply = [&](opcode op) {
      return stage.code.wrap(emit_arithmetic(stage, op, call.base, {before.value, value.value}),
                             call.base);
   };
   switch (call.op) {
   case opcode::atomic_add: return before + value;
   case opcode::atomic_min: return apply(is_float(call.base) ? opcode::min_number : opcode::min);
   case opcode::atomic_max: return apply(is_float(call.base) ? opcode::max_number : opcode::max);
   case opcode::atomic_and: return before & value;
   case opcode::atomic_or: return before | value;
   case opcode::atomic_xor: return before ^ value;
   case opcode::atomic_compare_exchange: return select(before == expected, value, before);
   default: return value;
   }
}

/// For one lane. It gives the value before.
lanes update_place(host_stage &stage, const atomic_call &call, bool is_private,
                   const lanes &address, const lanes &value, const lanes &expected)
{
   lane_builder &code = stage.code;
   llvm_builder &build = code.build;
   llvm_value pointer = build.to_pointer(address.value, 0);
   const pointer_access access{.alignment = byte_size(call.base),
                               .atomic_scope = is_private ? nullptr : ""};
   if (call.op == opcode::atomic_store) {
      build.store(value.value, pointer, access);
      return value;
   }
   if (!is_private && call.op != opcode::atomic_load)
      return code.wrap(build.atomic(call.operation(), pointer, value.value, expected.value, ""),
                       call.base);
   const lanes before = code.wrap(build.load(build.type_of(call.base), pointer, access), call.base);
   if (call.op != opcode::atomic_load)
      build.store(updated_value(stage, call, before, value, expected).value, pointer, access);
   return before;
}

} // namespace

lane_access::request host_stage::describe(const memory_place &place, base_type type, unsigned count,
                                          const lanes &mask)
{
   lane_access::request what{.offset = code.wrap(place.offset, uint32),
                             .type = type,
                             .count = count,
                             .mask = mask,
                             .is_volatile =
                                (place.access.flags & (access_coherent | access_volatile)) != 0,
                             .likely_run = likely_run};
   switch (place.space) {
   case memory_space::block: what.region = region_of(place.block); break;
   case memory_space::address: what.region.address = code.wrap(place.address, uint64); break;
   case memory_space::shared:
      what.region = {.address = shared_memory,
                     .size = code.constant(uint32, shader.modes.shared_bytes),
                     .certain_bytes = shader.modes.shared_bytes,
                     .is_guarded =
                        shader.stage != shader_stage::compute && state.has_robust_buffer_access,
                     .is_padded = shader.stage == shader_stage::compute};
   }
   if (place.is_uniform) {
      what.region.address = first_active(what.region.address);
      what.offset = first_active(what.offset);
   }
   what.pattern = patterns.find(what.offset.value);
   what.likely_stride = patterns.stride_of(what.offset.value);
   return what;
}

components host_stage::load(const memory_place &place, const ir_type *type)
{
   components result;
   for (const lanes &value :
        lane_access(code, describe(place, type->base, type->rows, active_lanes())).load())
      result.push_back(value.value);
   return result;
}

void host_stage::store(const memory_place &place, const components &value)
{
   lanes_list values;
   for (llvm_value component : value)
      values.push_back(code.wrap(component));
   lane_access(code, describe(place, values[0].type, value.size(), writing_lanes())).store(values);
}

llvm_value host_stage::atomic(const memory_place &place, const atomic_call &call)
{
   const lane_access::request what = describe(
      place, call.base, 1, call.op == opcode::atomic_load ? active_lanes() : writing_lanes());
   const lane_access access(code, what);
   const lanes mask = access.in_bounds(0);
   const lanes address = what.region.address + access.bounded_offset().to(uint64);
   const lanes value = call.value ? code.wrap(call.value, call.base) : lanes();
   const lanes expected = call.expected ? code.wrap(call.expected, call.base) : lanes();
   // One thread runs a whole workgroup.
   const bool is_private = place.space == memory_space::shared;
   const auto fence = [&](uint16_t semantics, fence_order order) {
      if (!is_private && call.order.semantics & (semantics | semantics_acquire_release))
         build.fence(order, "");
   };

   fence(semantics_release, fence_order::release);
   const lane_variable before(code, varying(call.base), 0);
   if (call.op == opcode::atomic_add && is_integer(call.base) && address.is_uniform()) {
      // A counter: one addition serves all lanes.
      code.when(any(mask), [&] {
         const lanes added = select(mask, value, 0);
         const lanes sums = running_sum(added);
         const lanes first =
            update_place(*this, call, is_private, address, sums.at(code.width - 1), {});
         before.set(first + (sums - added));
      });
   } else {
      code.for_each_lane(mask, [&](const lanes &lane) {
         const lanes found = update_place(*this, call, is_private, address.at(lane), value.at(lane),
                                          expected.at(lane));
         before.set(before.get().with(lane, found));
      });
   }
   fence(semantics_acquire, fence_order::acquire);
   return before.get().value;
}

} // namespace tepui::host
