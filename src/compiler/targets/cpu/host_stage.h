#pragma once

#include "compiler/llvm/frame_passes.h"
#include "compiler/llvm/shader_target.h"
#include "compiler/targets/cpu/host_compiler.h"
#include "compiler/targets/cpu/lane_access.h"
#include "compiler/targets/descriptor_layout.h"

namespace tepui::host {

class lane_storage;
class masked_flow;

struct stage_setup {
   lane_builder &code;
   diagnostics &log;
   const ir_shader &shader;
   const stage_request &request;
   const descriptor_layout &layout;
};

/// What all stages share: descriptors, memory, arithmetic, subgroups and derivatives. Every
/// llvm_value that comes or goes is a uniform scalar or a vector of lanes; `code.wrap` makes it
/// `lanes`. In a fragment shader, lanes 4q to 4q + 3 are a 2x2 quad, with x changing fastest.
///
/// A stage overrides build_function, read_input and write_outputs, and where it has them
/// interpolate, discard, stage_effect and writing_lanes.
class host_stage : public shader_target {
public:
   explicit host_stage(const stage_setup &setup);
   virtual ~host_stage();

   /// Calls begin_stage, and then run_shader once, within whatever loops it likes.
   virtual void build_function() = 0;
   /// For stage_code::info, after build_function: `bytes_of(some plain structure)`.
   virtual std::string info() const = 0;

   /// The lanes that run the current statement, helpers too. There is at least one.
   lanes active_lanes() const;
   /// Those of them that may write memory. There may be none.
   virtual lanes writing_lanes() { return active_lanes(); }

   /// The uniform form of a value that all active lanes share.
   lanes first_active(const lanes &value) const;

   /// The address of a descriptor. It is uniform unless the index is divergent, and then it is
   /// valid only in the active lanes.
   lanes descriptor_address(const descriptor_reference &descriptor);
   /// Refuses a variable that the layout lacks.
   const placed_binding &binding_of(const ir_variable &variable) const;
   /// Differences within quads, of any value.
   lanes derivative(const lanes &value, bool is_vertical, bool is_fine);
   /// Where a subpass input is read: x, y and the layer, as int32.
   virtual lanes_list subpass_coordinate();

   /// The bytes that the function needs behind its `scratch` parameter.
   uint64_t scratch_bytes() const { return scratch_used; }
   /// After mutable variables are in registers: makes the barriers of run_together work.
   void finish_barriers();

   lane_builder &code;
   const ir_shader &shader;
   const stage_request &request;
   const pipeline_state &state;
   /// The address of the shader_resources.
   lanes resources;

protected:
   /// Starts `void (const shader_resources *, std::byte *scratch, more...)`, and gives `more`.
   lanes_list begin_stage(const std::vector<lane_type> &more);
   /// Emits the shader for the lanes of the mask, of which there must be one. Afterwards the code
   /// goes on here, also if all of them were discarded.
   void run_shader(const lanes &mask);
   /// For shaders with barriers between several vectors: calls `vector` with each uniform uint32
   /// below `count`, and it calls run_shader. All reach a barrier before any passes it. What
   /// `vector` does before run_shader is done again after each barrier, so it must only compute.
   void run_together(uint32_t count, const std::function<void(lanes index)> &vector);
   /// The address of some bytes of scratch memory, at a multiple of 64. Not within run_together.
   lanes reserve_scratch(uint64_t bytes);

   /// At the shader's end, unless all lanes were discarded. active_lanes() has the others.
   virtual void write_outputs(std::span<const output_value> outputs) = 0;
   /// The outputs as they are at the current statement, for emit_vertex.
   std::vector<output_value> current_outputs();
   /// A statement that only some stages have: demote, is_helper_invocation, the interlocks,
   /// emit_vertex and end_primitive. It applies to active_lanes(). The default refuses it.
   virtual components stage_effect(const ir_expression &operation,
                                   std::span<const components> operands);
   /// The condition is a mask of active lanes, which the emitter then turns off for good.
   void discard(llvm_value condition) override;
   llvm_value interpolate(opcode op, const ir_variable &input, uint32_t component,
                          const components &where) override;
   /// For read_input: the built-ins of subgroups and device_index. Null for any other input.
   llvm_value read_common_input(const ir_variable &input, uint32_t component);

   /// What `shared_at` is relative to. A stage that has it sets it before run_shader, and it may
   /// differ between lanes. `shader.modes.shared_bytes` from there must be valid.
   lanes shared_memory;
   lane_patterns patterns;
   /// See lane_access::request.
   unsigned likely_run = 0;

private:
   friend class lane_storage;

   void begin() final {}
   void end(std::span<const output_value> outputs) final { write_outputs(outputs); }
   llvm_value arithmetic(opcode op, base_type base, value_list operands) final;
   llvm_value conversion(llvm_value value, base_type from, base_type to) final;
   unsigned constant_address_space() const final { return 0; }
   components load(const memory_place &place, const ir_type *type) final;
   void store(const memory_place &place, const components &value) final;
   llvm_value atomic(const memory_place &place, const atomic_call &call) final;
   llvm_value block_size(const descriptor_reference &block) final;
   components texture(const texture_call &call) final;
   llvm_value texel_atomic(const texture_call &texel, const atomic_call &call) final;
   components effect(const ir_expression &operation, std::span<const components> operands) final;
   llvm_value opaque_true() final { return nullptr; }

   void load_buffer_descriptors();
   memory_region region_of(const descriptor_reference &block);
   lane_access::request describe(const memory_place &place, base_type type, unsigned count,
                                 const lanes &mask);
   uint32_t take_scratch(uint64_t &used, uint64_t bytes);
   /// Gives an offset from private_memory.
   uint32_t reserve_private(uint64_t bytes);
   void run_turn(const lane_builder::body &whole);
   void barrier(const ir_memory_order &order);

   const descriptor_layout &layout;
   /// By variable id.
   hash_map<uint32_t, memory_region> single_buffers;
   std::unique_ptr<lane_storage> variables;
   std::unique_ptr<masked_flow> flow;

   lanes scratch;
   uint64_t scratch_used = 0;
   /// Where this vector's arrays are: the scratch memory or, with barriers, its frame.
   lanes private_memory;

   // With barriers, the vectors of a workgroup take turns.
   uint32_t frame_count = 0;
   resumable_code turns;
   llvm_value frames_start = nullptr;
   llvm_value frame_stride = nullptr;
   /// The address of a word.
   lanes is_any_waiting;
};

template <typename Plain>
std::string bytes_of(const Plain &info)
{
   static_assert(std::is_trivially_copyable_v<Plain>);
   return {reinterpret_cast<const char *>(&info), sizeof info};
}

std::unique_ptr<host_stage> create_fragment_stage(const stage_setup &setup);
std::unique_ptr<host_stage> create_compute_stage(const stage_setup &setup);

} // namespace tepui::host
