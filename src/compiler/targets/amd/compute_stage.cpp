#include "compiler/targets/amd/stage_target.h"

#include <bit>

namespace tepui::amd {
namespace {

constexpr unsigned amdgpu_cs = 90;

class compute_target final : public stage_target {
public:
   compute_target(llvm_builder &build, diagnostics &log, const shader_setup &setup)
      : stage_target(build, log, setup, hardware_stage::compute),
        has_workgroup_id(usage.reads(builtin_variable::workgroup_id)),
        has_wave_id(usage.reads(builtin_variable::subgroup_id))
   {
   }

   void begin() override
   {
      check_workgroup(*this, shader.modes, workgroup_invocations,
                      chip.hardware.shared_bytes_per_workgroup);
      std::vector<user_data> counts;
      for (uint32_t axis = 0; axis < 3; axis++) {
         if (usage.reads(builtin_variable::num_workgroups))
            counts.push_back({user_data_kind::workgroup_count, axis});
         if ((usage.reads(builtin_variable::local_invocation_id) ||
              shader.modes.zeroes_shared_memory) &&
             size(axis) > 1)
            local_axes = axis + 1;
      }
      std::vector<llvm_parameter> registers(scalar_count(), {build.i32, true});
      // With bounds, multiplying these takes the fast 24-bit instructions.
      for (uint32_t axis = 0; axis < (has_packed_ids() ? 1 : local_axes); axis++) {
         const bool holds_several = has_packed_ids() && local_axes > 1;
         registers.push_back({.type = build.i32, .bound = holds_several ? 0 : size(axis)});
      }
      begin_function(amdgpu_cs, std::move(counts), registers);

      metadata.shared_bytes = shader.modes.shared_bytes;
      build.set_attribute("amdgpu-flat-work-group-size", fmt::format("{0},{0}", invocations()));
      if (metadata.shared_bytes)
         build.set_attribute("amdgpu-lds-size", std::to_string(metadata.shared_bytes));
      if (metadata.shared_bytes && shader.modes.zeroes_shared_memory)
         zero_shared_memory();
   }

   void end(std::span<const output_value>) override {}

   llvm_value read_input(const ir_variable &input, uint32_t component) override
   {
      switch (input.qualifiers.builtin) {
      case builtin_variable::num_workgroups:
         return user_register(user_data_kind::workgroup_count, component);
      case builtin_variable::workgroup_size: return build.word(size(component));
      case builtin_variable::workgroup_id: return workgroup_id(component);
      case builtin_variable::local_invocation_id: return local_id(component);
      case builtin_variable::num_subgroups:
         return build.word((invocations() + wave_size - 1) / wave_size);
      case builtin_variable::subgroup_id:
         return is_at_least(architecture::rdna4)
                   ? build.call("llvm.amdgcn.wave.id", build.i32, {})
                   : field(system_register(scalar_count() - 1), tg_size::wave_id);
      default: return read_common_input(input, component);
      }
   }

   void set_registers(const reported_registers &reported) override
   {
      using namespace pgm_rsrc1;
      using namespace pgm_rsrc2;
      const uint32_t unit = chip.hardware.shared_unit_bytes;
      metadata.registers = {
         {COMPUTE_PGM_RSRC1,
          common_rsrc1(reported[COMPUTE_PGM_RSRC1], compute_mem_ordered) | compute_wgp_mode(1)},
         {COMPUTE_PGM_RSRC2, common_rsrc2() | tgid_xyz_en(has_workgroup_id ? 0b111 : 0) |
                                tg_size_en(has_wave_id && !is_at_least(architecture::rdna4)) |
                                tidig_comp_cnt(local_axes - 1) |
                                lds_size((metadata.shared_bytes + unit - 1) / unit)},
         {COMPUTE_PGM_RSRC3, 0},
         {COMPUTE_NUM_THREAD_X, size(0)},
         {COMPUTE_NUM_THREAD_Y, size(1)},
         {COMPUTE_NUM_THREAD_Z, size(2)},
      };
   }

private:
   uint32_t size(uint32_t axis) const { return std::max(shader.modes.workgroup_size[axis], 1U); }
   uint32_t invocations() const { return size(0) * size(1) * size(2); }
   bool has_packed_ids() const { return is_at_least(architecture::rdna3); }

   /// RDNA4 has these ids in its trap registers instead.
   unsigned scalar_count() const
   {
      return is_at_least(architecture::rdna4) ? 0 : 3 * has_workgroup_id + has_wave_id;
   }

   llvm_value workgroup_id(uint32_t axis)
   {
      if (!is_at_least(architecture::rdna4))
         return system_register(axis);
      return build.call(fmt::format("llvm.amdgcn.workgroup.id.{}", "xyz"[axis]), build.i32, {});
   }

   llvm_value local_id(uint32_t axis)
   {
      constexpr unsigned bits_per_axis = 10;
      if (size(axis) == 1)
         return build.word(0);
      if (!has_packed_ids() || local_axes == 1)
         return system_register(scalar_count() + axis);
      return build.field(system_register(scalar_count()), bits_per_axis * axis,
                         std::bit_width(size(axis) - 1));
   }

   /// LDS is allocated in larger units, so the last word is there.
   void zero_shared_memory()
   {
      llvm_value index = local_id(2);
      for (const uint32_t axis : {1, 0})
         index = build.add(build.multiply(index, build.word(size(axis))), local_id(axis));
      tepui::zero_shared_memory(*this, index, invocations(), metadata.shared_bytes);
      barrier({memory_scope::workgroup, memory_scope::workgroup,
               semantics_acquire_release | semantics_shared});
   }

   const bool has_workgroup_id;
   const bool has_wave_id;
   /// The VGPRs that hold the local invocation id. The first is always filled.
   unsigned local_axes = 1;
};

} // namespace

std::unique_ptr<stage_target> create_compute_target(llvm_builder &build, diagnostics &log,
                                                    const shader_setup &setup)
{
   return std::make_unique<compute_target>(build, log, setup);
}

} // namespace tepui::amd
