#pragma once

#include "gallium/frontends/gl/programs/program_objects.h"

namespace tepui::gl {

stage_array stages_of(const bound_pipeline &bound);

/// Gives the encoder what the dirty bits call for: the variant, its sets and its constants.
void bind_pipeline(context &gl, bound_pipeline &bound, VkPipelineBindPoint point, uint32_t dirty,
                   const draw_inputs &inputs);

} // namespace tepui::gl
