#pragma once

#include "compiler/targets/amd/stage_target.h"

namespace tepui::amd {

/// One export instruction, and the format that the hardware must be told it has.
struct fragment_export {
   export_format format = export_format::zero;
   /// Null where nothing is exported.
   components values;
   /// Two values, each of two 16-bit channels.
   bool is_compressed = false;

   /// The channels of the attachment that it reaches, for CB_SHADER_MASK.
   uint32_t channel_mask() const;
};

/// A colour of four components, null where unwritten, for an attachment of a VkFormat.
fragment_export convert_color(stage_target &target, components color, base_type base,
                              uint32_t format);

/// From RDNA3 on, the two colours of dual-source blending come from a pair of lanes in each export:
/// the first export has the even lane's, and the second the odd lane's.
void interleave_sources(stage_target &target, fragment_export &first, fragment_export &second);

/// Any of the three may be null.
fragment_export convert_depth(llvm_builder &build, llvm_value depth, llvm_value stencil,
                              llvm_value sample_mask);

} // namespace tepui::amd
