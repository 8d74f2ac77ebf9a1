// A compute shader's function runs whole workgroups, each as one or more vectors. The lanes of a
// vector have consecutive local invocation indices.

#include "compiler/llvm/emit.h"
#include "compiler/targets/cpu/host_stage.h"

#include <bit>

namespace tepui::host {
namespace {

class compute_stage final : public host_stage {
public:
   explicit compute_stage(const stage_setup &setup) : host_stage(setup)
   {
      for (unsigned axis = 0; axis < 3; axis++)
         size[axis] = std::max(shader.modes.workgroup_size[axis], 1U);
      const uint64_t total = uint64_t(size[0]) * size[1] * size[2];
      if (total > UINT16_MAX || shader.modes.has_variable_workgroup_size)
         refuse("a workgroup of this size");
      invocations = uint32_t(total);
      vectors = (invocations + code.width - 1) / code.width;
      const bool has_short_rows = size[0] < invocations && size[0] == code.width / 2;
      if (has_short_rows)
         likely_run = size[0];
      else if (size[0] == invocations || size[0] % code.width == 0)
         likely_run = code.width;
   }

   std::string info() const override { return bytes_of(compute_info{invocations}); }

   void build_function() override
   {
      arguments = begin_stage({uniform(uint64)})[0];
      const uint32_t shared_bytes = shader.modes.shared_bytes;
      if (shared_bytes) {
         const uint64_t padding = std::bit_ceil(2 * uint64_t(lane_access::margin(shared_bytes)));
         shared_memory = reserve_scratch(shared_bytes + 2 * padding) + padding;
      }
      for (unsigned axis = 0; axis < 3; axis++)
         group[axis] = argument(offsetof(compute_arguments, group), axis);

      const lanes end = group[0] + argument(offsetof(compute_arguments, run_length));
      code.for_range(lanes(group[0]), end, 1, [&](const lanes &x) {
         group[0] = x;
         if (shared_bytes && shader.modes.zeroes_shared_memory)
            code.call("memset", {shared_memory, 0, uint64_t(shared_bytes)});
         run_together(vectors, [&](const lanes &index) { run_vector(index); });
      });
   }

private:
   lanes argument(size_t offset, unsigned index = 0)
   {
      return code.load_constant(uint32, arguments, offset + 4 * index);
   }

   /// The quotient or remainder by a constant, as a pattern where there is one.
   lanes divide(opcode op, const lanes &value, uint32_t divisor)
   {
      return code.wrap(emit_arithmetic(*this, op, uint32, {value.value, build.word(divisor)}),
                       uint32);
   }

   void run_vector(const lanes &index)
   {
      vector = vectors == 1 ? code.constant(uint32, 0) : index;
      const lanes flat = patterns.counting_from(vector * code.width);
      uint32_t below = 1;
      for (unsigned axis = 0; axis < 3; below *= size[axis++]) {
         const bool is_last = below * size[axis] == invocations;
         local_id[axis] = size[axis] == 1 ? code.constant(uint32, 0)
                          : below % code.width == 0
                             ? coordinate(vector, below / code.width, size[axis], is_last)
                             : coordinate(flat, below, size[axis], is_last);
      }
      // Rows of whole vectors have a pattern, even if their length is no power of two.
      if (size[0] % code.width == 0)
         local_id[0] = patterns.counting_from(
            coordinate(vector, 1, size[0] / code.width, size[0] == invocations) * code.width);
      run_shader(invocations % code.width == 0 ? lanes() : flat < invocations);
   }

   lanes coordinate(const lanes &flat, uint32_t step, uint32_t count, bool is_last)
   {
      const lanes quotient = step == 1 ? flat : divide(opcode::divide, flat, step);
      return is_last ? quotient : divide(opcode::remainder, quotient, count);
   }

   llvm_value read_input(const ir_variable &input, uint32_t component) override
   {
      switch (input.qualifiers.builtin) {
      case builtin_variable::local_invocation_id: return local_id[component].value;
      case builtin_variable::workgroup_id: return group[component].value;
      case builtin_variable::workgroup_size: return build.word(size[component]);
      case builtin_variable::num_workgroups:
         return argument(offsetof(compute_arguments, group_count), component).value;
      case builtin_variable::subgroup_id: return vector.value;
      case builtin_variable::num_subgroups: return build.word(vectors);
      default: break;
      }
      if (llvm_value value = read_common_input(input, component))
         return value;
      refuse(fmt::format("the input '{}' of a compute shader", input.name));
   }

   void write_outputs(std::span<const output_value>) override {}

   uint32_t size[3] = {};
   uint32_t invocations = 0;
   uint32_t vectors = 0;
   lanes arguments;
   lanes group[3];
   lanes vector;
   lanes local_id[3];
};

} // namespace

std::unique_ptr<host_stage> create_compute_stage(const stage_setup &setup)
{
   return std::make_unique<compute_stage>(setup);
}

} // namespace tepui::host
