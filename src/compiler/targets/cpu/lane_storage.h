#pragma once

#include "compiler/llvm/variable_storage.h"
#include "compiler/targets/cpu/host_stage.h"

namespace tepui::host {

/// Keeps arrays that are indexed dynamically in scratch memory, as a vector for each scalar. A
/// uniform index then costs one load, and any other a gather. An index out of bounds stays within
/// the variable.
class lane_storage final : public variable_storage {
public:
   explicit lane_storage(host_stage &stage);

private:
   struct cell {
      lanes address;
      /// Of the place's first scalar. If it is uniform, it is that of lane 0.
      lanes offset;
      uint32_t scalar_stride;
   };

   llvm_value allocate(uint32_t bytes) override;
   components read_memory(const variable_place &place, const ir_swizzle &swizzle) override;
   void write_memory(const variable_place &place, const ir_swizzle &swizzle,
                     const components &value) override;
   cell locate(const variable_place &place);

   host_stage &stage;
   lane_builder &code;
};

} // namespace tepui::host
