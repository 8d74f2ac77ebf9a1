#pragma once

#include "compiler/targets/amd/stage_target.h"

namespace tepui::amd {

/// From RDNA3 on there is no hardware vertex stage. A vertex shader runs in the geometry stage
/// (NGG), in its pass-through mode: each lane may have a vertex, a primitive, both or neither.
/// Primitives are exported as they came, and parameters are stored to the attribute ring.
class primitive_shader {
public:
   static constexpr unsigned calling_convention = 88;
   /// The SGPRs that come before the user's.
   static constexpr uint32_t leading_registers = 8;

   explicit primitive_shader(stage_target &target) : target(target), build(target.build) {}

   /// The VGPRs before the vertex's id.
   unsigned primitive_registers() const { return target.is_at_least(architecture::rdna4) ? 3 : 5; }
   /// Counted from the vertex's id.
   unsigned instance_register() const { return target.is_at_least(architecture::rdna4) ? 1 : 3; }
   /// The VGPR that holds it.
   unsigned primitive_id_register() const
   {
      return target.is_at_least(architecture::rdna4) ? 1 : 2;
   }

   /// What follows runs in the lanes that have a vertex.
   void begin_vertex();
   /// Before the positions are exported. A primitive's id may follow these in the ring.
   void store_parameters(std::span<const components> values, bool has_primitive_id);
   /// Ends the vertex, and exports the lane's primitive. The id is null if nothing reads it.
   void export_primitive(llvm_value packed_vertices, llvm_value id);

private:
   /// Returns the block where the lanes meet again.
   llvm_block enter_lanes_below(bit_field count);
   void store_in_ring(uint32_t slot, const components &value);
   void finish_stores();

   stage_target &target;
   llvm_builder &build;
   llvm_block after_vertex = nullptr;
   /// In the ring. The hardware takes a vertex to have at least one.
   uint32_t vertex_slots = 1;
   uint32_t all_slots = 1;
};

} // namespace tepui::amd
