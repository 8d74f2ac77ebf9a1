#pragma once

#include "compiler/llvm/emit.h"
#include "compiler/targets/gpu_common.h"
#include "compiler/targets/intel/kernel/message_form.h"
#include "compiler/targets/intel/select/primitives.h"
#include "compiler/targets/intel/stages/survey.h"

#include <algorithm>
#include <map>

namespace tepui::intel {

/// How far into scratch memory the messages for spills reach.
constexpr uint32_t spill_reach_bytes = (scratch_block::offset.mask() + 1) * register_bytes;

/// What is settled before a shader is emitted.
struct shader_setup {
   const ir_shader &shader;
   const pipeline_state &state;
   const descriptor_layout &layout;
   const shader_survey &survey;
   uint8_t simd_width;
};

using word_list = std::vector<llvm_value>;

/// A surface, as a message names it. Null stands for 0.
struct bound_surface {
   llvm_value descriptor = nullptr;
   llvm_value handle = nullptr;
};

struct bound_sampler {
   llvm_value descriptor;
   /// Null where the thread's own table serves, so that the message needs no header.
   llvm_value states = nullptr;
};

struct message_call {
   message_form form;
   purity kind = purity::has_effect;
   bound_surface surface;
   /// Null where any value will do.
   word_list payload;
   std::array<llvm_value, 2> header{};
   /// Null for all channels.
   llvm_value predicate = nullptr;
};

/// Makes operands uniform, as a message's descriptor must be. If they may differ, the code from
/// here to finish() is in a loop that takes, each time round, the channels that agree with the
/// first one left.
class uniform_region {
public:
   uniform_region(class stage_target &target, std::initializer_list<llvm_value *> operands,
                  bool may_differ);
   void finish();

private:
   llvm_builder &build;
   llvm_block head = nullptr;
   llvm_block latch = nullptr;
};

/// All that the hardware stages share. Each stage adds its inputs and outputs.
class stage_target : public gpu_target, public shader_setup {
public:
   stage_target(llvm_builder &build, diagnostics &log, const shader_setup &setup,
                hardware_stage stage);

   // stage_target.cpp
   llvm_value call(primitive which, llvm_type result, value_list arguments,
                   purity kind = purity::pure);
   /// The results are words.
   word_list send(const message_call &message);
   /// A uniform word of r0 or r1.
   llvm_value header_word(uint32_t number, uint32_t word);
   llvm_value channel_index() { return call(primitive::channel_index, build.i32, {}); }
   /// Any value as words, the narrow ones with zeros above, and back.
   components to_words(llvm_value value);
   llvm_value from_words(value_list words, llvm_type type);
   unsigned constant_address_space() const override { return 0; }
   components read_clock(const ir_type *type, bool is_shared) override;
   /// Blocks run in the order in which they are emitted, whatever LLVM takes a loop to be.
   llvm_value opaque_true() override { return nullptr; }
   /// The predicate of a message that changes memory which others see.
   virtual llvm_value begin_write();
   virtual void before_outermost_loop() {}

   // arithmetic.cpp
   llvm_value arithmetic(opcode op, base_type base, value_list operands) override;
   llvm_value conversion(llvm_value value, base_type from, base_type to) override;
   llvm_value math(math_function function, llvm_value operand);

   // resources.cpp
   bound_surface surface_of(const resource &whole);
   /// The index must be uniform.
   bound_surface surface_of(const descriptor_reference &reference);
   bound_sampler sampler_of(const descriptor_reference &reference);
   /// Where the thread's sampler states are, for the header of a message.
   llvm_value own_sampler_states();

   // memory.cpp
   components load(const memory_place &place, const ir_type *type) override;
   void store(const memory_place &place, const components &value) override;
   llvm_value atomic(const memory_place &place, const atomic_call &call) override;
   /// `message` has all but the operation and its data.
   llvm_value send_atomic(message_call message, const atomic_call &call);
   void barrier(const ir_memory_order &order) override;
   /// Words that nothing writes, at a multiple of 4 bytes.
   word_list load_constants(const resource &source, llvm_value offset, unsigned count);

   // images.cpp
   components texture(const texture_call &call) override;
   llvm_value texel_atomic(const texture_call &texel, const atomic_call &call) override;
   llvm_value block_size(const descriptor_reference &block) override;

   // subgroups.cpp
   components subgroup_operation(const ir_expression &operation,
                                 std::span<const components> operands) override;
   /// Null unless the input is about subgroups.
   llvm_value subgroup_input(builtin_variable input, uint32_t component);

   shader_metadata metadata;
   std::vector<message_form> messages;
   std::string tables;
   uint32_t payload_registers = 0;
   /// For each thread. The low arrays come before the spills, and the high ones past their reach.
   uint32_t low_array_bytes = 0;
   uint32_t high_array_bytes = 0;
   /// The first register of the pushed ranges, which is a placeholder until the stage ends.
   llvm_value pushed_register = nullptr;

protected:
   void begin_function();
   /// The first register of an attribute, likewise.
   llvm_value attribute_register(const attribute &wanted);
   /// Settles where the pushed ranges and the attributes are.
   void lay_out_payload(uint32_t first_register, uint32_t registers_per_attribute);
   llvm_value driver_constant(size_t byte);
   /// The built-in inputs that every stage has. Refuses any other.
   llvm_value read_common_input(const ir_variable &input, uint32_t component);

private:
   /// It asks for the whole descriptor, so that a block read can serve.
   llvm_value load_handle(const placed_binding &binding, llvm_value index, uint32_t offset);

   std::map<attribute, llvm_value> attribute_registers;
};

std::unique_ptr<stage_target> create_vertex_target(llvm_builder &build, diagnostics &log,
                                                   const shader_setup &setup);
std::unique_ptr<stage_target> create_fragment_target(llvm_builder &build, diagnostics &log,
                                                     const shader_setup &setup);
std::unique_ptr<stage_target> create_compute_target(llvm_builder &build, diagnostics &log,
                                                    const shader_setup &setup);

/// In place of emit_shader: it keeps arrays and tables behind messages.
void emit_stage(stage_target &target);

} // namespace tepui::intel
