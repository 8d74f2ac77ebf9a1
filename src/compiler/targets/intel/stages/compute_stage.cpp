#include "compiler/targets/intel/stages/stage_target.h"

#include <bit>

namespace tepui::intel {
namespace {

/// The words of r0 that have the workgroup's id.
constexpr uint32_t workgroup_id_words[] = {1, 6, 7};

class compute_target final : public stage_target {
public:
   compute_target(llvm_builder &build, diagnostics &log, const shader_setup &setup)
      : stage_target(build, log, setup, hardware_stage::compute)
   {
   }

   void begin() override
   {
      check_workgroup(*this, shader.modes,
                      std::min(workgroup_invocations, threads_per_workgroup * simd_width),
                      shared_bytes_per_workgroup);
      for (uint32_t axis = 0; axis < 3; axis++)
         metadata.workgroup_size[axis] = size(axis);
      metadata.shared_bytes = (shader.modes.shared_bytes + 3) / 4 * 4;
      begin_function();
      // Once, for all blocks.
      index = build.add(build.multiply(thread_index(), build.word(simd_width)), channel_index());
      if (metadata.shared_bytes && shader.modes.zeroes_shared_memory) {
         zero_shared_memory(*this, index, survey.invocations, metadata.shared_bytes);
         barrier({memory_scope::workgroup, memory_scope::workgroup,
                  semantics_acquire_release | semantics_shared});
      }
   }

   void end(std::span<const output_value>) override
   {
      send({.form = {.unit = shared_function::thread_spawner,
                     .is_uniform = true,
                     .header = header_source::thread_header,
                     .ends_thread = true}});
      lay_out_payload(1, 0);
      payload_registers++;
   }

   llvm_value read_input(const ir_variable &input, uint32_t component) override
   {
      switch (input.qualifiers.builtin) {
      case builtin_variable::num_workgroups:
         return driver_constant(offsetof(driver_constants, workgroup_count) +
                                size_t(4) * component);
      case builtin_variable::workgroup_size: return build.word(size(component));
      case builtin_variable::workgroup_id: return header_word(0, workgroup_id_words[component]);
      case builtin_variable::local_invocation_id: return local_id(component);
      case builtin_variable::local_invocation_index: return index;
      case builtin_variable::global_invocation_id:
         return build.add(build.multiply(header_word(0, workgroup_id_words[component]),
                                         build.word(size(component))),
                          local_id(component));
      case builtin_variable::num_subgroups:
         return build.word((survey.invocations - 1) / simd_width + 1);
      case builtin_variable::subgroup_id: return thread_index();
      default: return read_common_input(input, component);
      }
   }

private:
   uint32_t size(uint32_t axis) const { return std::max(shader.modes.workgroup_size[axis], 1U); }

   llvm_value thread_index()
   {
      if (survey.invocations <= simd_width)
         return build.word(0);
      return header_word(1 + metadata.pushed_registers(), 0);
   }

   /// The index over a constant. For numbers up to 1024, a reciprocal of 20 bits is exact.
   llvm_value index_over(uint32_t divisor)
   {
      constexpr uint32_t fraction_bits = 20;
      if (divisor == survey.invocations)
         return build.word(0);
      if (std::has_single_bit(divisor))
         return build.shift_right(index, build.word(std::countr_zero(divisor)));
      llvm_value narrow = build.bit_and(index, build.word(workgroup_invocations - 1));
      return build.shift_right(
         build.multiply(narrow, build.word((1 << fraction_bits) / divisor + 1)),
         build.word(fraction_bits));
   }

   llvm_value local_id(uint32_t axis)
   {
      const uint32_t below = axis == 0 ? 1 : axis == 1 ? size(0) : size(0) * size(1);
      if (size(axis) == 1)
         return build.word(0);
      if (below * size(axis) == survey.invocations)
         return index_over(below);
      if (std::has_single_bit(size(axis)))
         return build.bit_and(index_over(below), build.word(size(axis) - 1));
      return build.subtract(index_over(below),
                            build.multiply(index_over(below * size(axis)), build.word(size(axis))));
   }

   llvm_value index = nullptr;
};

} // namespace

std::unique_ptr<stage_target> create_compute_target(llvm_builder &build, diagnostics &log,
                                                    const shader_setup &setup)
{
   return std::make_unique<compute_target>(build, log, setup);
}

} // namespace tepui::intel
