#include "compiler/targets/amd/memory_order.h"

namespace tepui::amd {
namespace {

constexpr uint16_t device_memory = semantics_buffer | semantics_image | semantics_atomic_counter;

void fence(llvm_builder &build, const ir_memory_order &order, fence_order which)
{
   if (order.memory < memory_scope::subgroup)
      return;
   const bool is_subgroup = order.memory == memory_scope::subgroup;
   if (order.semantics & device_memory) {
      const bool is_workgroup = order.memory == memory_scope::workgroup;
      build.fence(which, is_subgroup ? "wavefront" : is_workgroup ? "workgroup" : "agent");
   } else if (order.semantics & semantics_shared) {
      // The tag spares waiting for buffer stores and invalidating their cache.
      build.fence(which, is_subgroup ? "wavefront" : "workgroup", "amdgpu-as", "local");
   }
}

const char *instruction_name(atomic_operation operation)
{
   constexpr const char *names[] = {"add",  "smin", "smax", "umin", "umax", "fadd",   "fmin",
                                    "fmax", "and",  "or",   "xor",  "swap", "cmpswap"};
   return names[unsigned(operation)];
}

llvm_value call_atomic(llvm_builder &build, const resource_atomic &where,
                       atomic_operation operation, llvm_value value, llvm_value expected = nullptr)
{
   std::vector<llvm_value> arguments = {value};
   if (expected)
      arguments.push_back(expected);
   arguments.insert(arguments.end(), where.address.begin(), where.address.end());
   return build.call(fmt::format("{}{}{}", where.prefix, instruction_name(operation), where.suffix),
                     build.type_of(value), arguments);
}

} // namespace

void release(llvm_builder &build, const ir_memory_order &order)
{
   if (order.semantics & (semantics_release | semantics_acquire_release))
      fence(build, order, fence_order::release);
}

void acquire(llvm_builder &build, const ir_memory_order &order)
{
   if (order.semantics & (semantics_acquire | semantics_acquire_release))
      fence(build, order, fence_order::acquire);
}

void stage_target::barrier(const ir_memory_order &given)
{
   // A barrier that names memory but no direction orders both ways.
   ir_memory_order order = given;
   if (!(order.semantics & (semantics_acquire | semantics_release)))
      order.semantics |= semantics_acquire_release;

   release(build, order);
   if (order.execution >= memory_scope::workgroup && metadata.stage == hardware_stage::compute)
      build.call("llvm.amdgcn.s.barrier", build.void_type, {});
   else if (order.execution >= memory_scope::subgroup)
      build.call("llvm.amdgcn.wave.barrier", build.void_type, {});
   acquire(build, order);
}

uint32_t cache_policy_of(const shader_setup &setup, uint8_t access, bool is_store)
{
   using namespace cache_policy;
   if (!(access & (access_coherent | access_volatile)))
      return 0;
   const uint32_t kept = access & access_volatile ? is_volatile : 0;
   if (setup.is_at_least(architecture::rdna4))
      return kept | rdna4_device_scope;
   // Stores pass the L1 cache by themselves, and must not ask to.
   if (setup.is_at_least(architecture::rdna3))
      return kept | (is_store ? 0 : globally_coherent);
   return kept | globally_coherent | (is_store ? 0 : device_coherent);
}

uint32_t atomic_cache_policy(const shader_setup &setup)
{
   return setup.is_at_least(architecture::rdna4) ? cache_policy::rdna4_device_scope : 0;
}

llvm_value emit_resource_atomic(stage_target &target, const resource_atomic &where,
                                const atomic_call &call)
{
   llvm_builder &build = target.build;
   const atomic_operation operation = call.operation();
   const bool is_extreme =
      operation == atomic_operation::float_min || operation == atomic_operation::float_max;
   if (operation == atomic_operation::float_add ||
       (is_extreme && target.is_at_least(architecture::rdna3))) {
      return combine_by_exchange(
         build, operation, call.value, [&](llvm_value value, llvm_value expected) {
            return call_atomic(build, where, atomic_operation::compare_exchange, value, expected);
         });
   }
   if (operation != atomic_operation::exchange)
      return call_atomic(build, where, operation, call.value, call.expected);
   llvm_value bits = build.bitcast(call.value, build.integer_type(bit_size(call.base)));
   return build.bitcast(call_atomic(build, where, operation, bits), build.type_of(call.base));
}

} // namespace tepui::amd
