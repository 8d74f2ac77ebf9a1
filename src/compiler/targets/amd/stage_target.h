#pragma once

#include "compiler/llvm/emit.h"
#include "compiler/targets/amd/hardware.h"
#include "compiler/targets/amd/shader_usage.h"
#include "compiler/targets/gpu_common.h"

namespace tepui::amd {

/// What is settled before a shader is emitted.
struct shader_setup {
   const ir_shader &shader;
   const pipeline_state &state;
   const processor &chip;
   const descriptor_layout &layout;
   const shader_usage &usage;
   uint32_t wave_size;

   bool is_at_least(architecture level) const { return chip.hardware.level >= level; }
};

/// The register settings that LLVM gives with its code.
struct reported_registers {
   std::vector<register_setting> settings;

   /// 0 if it is absent.
   uint32_t operator[](uint32_t address) const;
};

enum class descriptor_part : uint8_t { buffer, image, sampler };

/// All that the hardware stages share. Each stage adds its inputs, outputs and registers.
class stage_target : public gpu_target, public shader_setup {
public:
   stage_target(llvm_builder &build, diagnostics &log, const shader_setup &setup,
                hardware_stage stage);

   /// Adds the stage's register settings to the metadata.
   virtual void set_registers(const reported_registers &reported) = 0;

   // stage_target.cpp
   llvm_value arithmetic(opcode op, base_type base, value_list operands) override;
   unsigned constant_address_space() const override { return address_space::constant; }
   components read_clock(const ir_type *type, bool is_shared) override;
   /// Null if it has no register.
   llvm_value user_register(user_data_kind kind, uint32_t index = 0) const;
   llvm_value field(llvm_value word, bit_field which);
   /// A byte offset from an address in the constant address space.
   llvm_value load_constant(llvm_type type, llvm_value address, llvm_value offset,
                            unsigned alignment = 4);
   /// Null components are left out. The last of a kind is `done`.
   void export_values(uint32_t target, const components &values, bool is_done,
                      bool is_compressed = false);

   // descriptors.cpp
   const placed_binding &binding_of(const ir_variable &variable, descriptor_part part);
   llvm_value set_address(uint32_t set);
   /// The index must be in a scalar register: see `waterfall`.
   llvm_value load_descriptor(const descriptor_reference &reference, descriptor_part part);

   // memory.cpp
   components load(const memory_place &place, const ir_type *type) override;
   void store(const memory_place &place, const components &value) override;
   llvm_value atomic(const memory_place &place, const atomic_call &call) override;
   llvm_value block_size(const descriptor_reference &block) override;
   void barrier(const ir_memory_order &order) override;

   // images.cpp
   components texture(const texture_call &call) override;
   llvm_value texel_atomic(const texture_call &texel, const atomic_call &call) override;

   // subgroups.cpp
   llvm_value opaque_true() override;
   components subgroup_operation(const ir_expression &operation,
                                 std::span<const components> operands) override;
   /// Null unless the input is about subgroups.
   llvm_value subgroup_input(builtin_variable input, uint32_t component);
   /// Each lane of a quad takes the value of the lane that its two bits of `pattern` name.
   llvm_value permute_quad(llvm_value value, uint8_t pattern);

   shader_metadata metadata;

protected:
   /// The function's parameters are any leading SGPRs, the user registers, then the stage's own.
   void begin_function(unsigned calling_convention, std::vector<user_data> for_stage,
                       std::span<const llvm_parameter> system_registers,
                       uint32_t leading_registers = 0);
   llvm_value system_register(unsigned index);
   /// The built-in inputs that every stage has. Refuses any other.
   llvm_value read_common_input(const ir_variable &input, uint32_t component);
   [[noreturn]] void refuse_builtin(const ir_variable &variable) const;
   /// The index of a parameter or attribute, which is added if it is new.
   uint32_t varying_slot(const varying &wanted);
   /// The fields that the stages' PGM_RSRC1 and PGM_RSRC2 share.
   uint32_t common_rsrc1(uint32_t reported, bit_field mem_ordered) const;
   uint32_t common_rsrc2() const;

private:
   unsigned first_system_parameter = 0;
};

std::unique_ptr<stage_target> create_vertex_target(llvm_builder &build, diagnostics &log,
                                                   const shader_setup &setup);
std::unique_ptr<stage_target> create_fragment_target(llvm_builder &build, diagnostics &log,
                                                     const shader_setup &setup);
std::unique_ptr<stage_target> create_compute_target(llvm_builder &build, diagnostics &log,
                                                    const shader_setup &setup);

} // namespace tepui::amd
