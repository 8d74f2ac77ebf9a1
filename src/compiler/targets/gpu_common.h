#pragma once

#include "compiler/llvm/shader_target.h"
#include "compiler/targets/descriptor_layout.h"

// What the GPU targets do alike.

namespace tepui {

/// Refuses what only a fragment stage overrides.
class gpu_target : public shader_target {
public:
   using shader_target::shader_target;
   virtual ~gpu_target() = default;

   llvm_value interpolate(opcode, const ir_variable &, uint32_t, const components &) override
   {
      refuse("interpolation outside a fragment shader");
   }
   void discard(llvm_value) override { refuse("'discard' outside a fragment shader"); }
   /// Where a subpass input is read: x, y and the layer.
   virtual components subpass_coordinate() { refuse("a subpass input outside a fragment shader"); }
};

/// The binding behind a resource variable. It is an error if the layout has none that fits.
/// `wants_image` says that the sampler of a combined descriptor is not needed.
const placed_binding &find_binding(const shader_target &target, const descriptor_layout &layout,
                                   const ir_variable &variable, bool wants_image);

[[noreturn]] void refuse_builtin(const shader_target &target, shader_stage stage,
                                 const ir_variable &variable);

bool is_flat(const ir_variable &input);

/// The targets count on this order.
enum class pixel_point : uint8_t { center, centroid, sample };

/// Where a fragment shader's input is interpolated.
pixel_point point_of(const ir_variable &input, const pipeline_state &state);

/// It is an error if a workgroup has more invocations or shared memory than this.
void check_workgroup(const shader_target &target, const ir_modes &modes, uint32_t invocations,
                     uint32_t shared_bytes);

/// The invocations take words in turn. `index` counts them within the workgroup.
void zero_shared_memory(shader_target &target, llvm_value index, uint32_t invocations,
                        uint32_t bytes);

/// What a subgroup reduction gives for no values.
ir_scalar reduction_identity(opcode op, base_type base);

/// Float arithmetic in memory: retries `exchange(value, expected)`, on bits, until nobody came
/// between.
llvm_value combine_by_exchange(llvm_builder &build, atomic_operation operation, llvm_value value,
                               const std::function<llvm_value(llvm_value, llvm_value)> &exchange);

} // namespace tepui
