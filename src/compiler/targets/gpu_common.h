#pragma once

#include "compiler/llvm/shader_target.h"
#include "compiler/targets/descriptor_layout.h"

// What the GPU targets do alike.

namespace tepui {

/// Sorts out the effects that all stages have, and refuses what only a fragment stage overrides.
class gpu_target : public shader_target {
public:
   gpu_target(llvm_builder &build, diagnostics &log, std::string_view name, shader_stage stage)
      : shader_target(build, log, name), source_stage(stage)
   {
   }
   virtual ~gpu_target() = default;

   components effect(const ir_expression &operation, std::span<const components> operands) override;
   virtual components subgroup_operation(const ir_expression &operation,
                                         std::span<const components> operands) = 0;
   virtual void barrier(const ir_memory_order &order) = 0;
   /// As one or two components. A shared clock is the same for all subgroups.
   virtual components read_clock(const ir_type *type, bool is_shared) = 0;

   llvm_value interpolate(opcode, const ir_variable &, uint32_t, const components &) override
   {
      refuse("interpolation outside a fragment shader");
   }
   void discard(llvm_value) override { refuse("'discard' outside a fragment shader"); }
   /// Where a subpass input is read: x, y and the layer.
   virtual components subpass_coordinate() { refuse("a subpass input outside a fragment shader"); }

private:
   shader_stage source_stage;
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

/// Chooses the barycentric weights with which a fragment stage reads each input.
template <typename Stage>
class interpolating_target : public Stage {
public:
   using Stage::Stage;

   llvm_value read_input(const ir_variable &input, uint32_t component) final
   {
      if (!is_varying(input, component))
         return read_builtin(input, component);
      return read_varying(input, component,
                          is_flat(input) ? components()
                                         : weights(input, point_of(input, this->state)));
   }

   llvm_value interpolate(opcode op, const ir_variable &input, uint32_t component,
                          const components &where) final
   {
      if (!is_varying(input, component) || is_flat(input))
         return read_input(input, component);
      if (op == opcode::interpolate_at_centroid)
         return read_varying(input, component, weights(input, pixel_point::centroid));
      return read_varying(input, component,
                          op == opcode::interpolate_at_sample ? weights_at_sample(input, where[0])
                                                              : weights_at_offset(input, where));
   }

private:
   /// It comes from the vertices, and is not in a register.
   virtual bool is_varying(const ir_variable &input, uint32_t component) const = 0;
   virtual llvm_value read_builtin(const ir_variable &input, uint32_t component) = 0;
   /// Without weights, the provoking vertex's value.
   virtual llvm_value read_varying(const ir_variable &input, uint32_t component,
                                   const components &weights) = 0;
   virtual components weights(const ir_variable &input, pixel_point point) = 0;
   virtual components weights_at_sample(const ir_variable &input, llvm_value sample) = 0;
   virtual components weights_at_offset(const ir_variable &input, const components &offset) = 0;
};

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
