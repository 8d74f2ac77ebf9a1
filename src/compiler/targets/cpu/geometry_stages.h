#pragma once

#include "compiler/targets/cpu/host_stage.h"

/// The stages before the rasteriser. geometry_abi.h has their entry points.
namespace tepui::host {

std::unique_ptr<host_stage> create_vertex_stage(const stage_setup &setup);
std::unique_ptr<host_stage> create_control_stage(const stage_setup &setup);
std::unique_ptr<host_stage> create_evaluation_stage(const stage_setup &setup);
std::unique_ptr<host_stage> create_geometry_stage(const stage_setup &setup);

/// What they have in common.
class pre_raster_stage : public host_stage {
protected:
   using host_stage::host_stage;

   /// For read_input: a built-in that any stage has, or else a refusal.
   llvm_value read_other_input(const ir_variable &input, uint32_t component)
   {
      if (llvm_value common = read_common_input(input, component))
         return common;
      refuse(fmt::format("the input '{}'", name_of(input.qualifiers.builtin)));
   }

   /// A field of the stage's arguments.
   lanes argument(size_t offset, base_type type = uint32) const
   {
      return code.load_constant(type, arguments, uint32_t(offset));
   }

   lanes arguments;
};

} // namespace tepui::host
