#pragma once

#include "compiler/targets/cpu/geometry_abi.h"
#include "gallium/drivers/cpu/raster/vertices.h"
#include "gallium/drivers/cpu/work.h"

namespace tepui::gallium::cpu {

/// Transform feedback for one stream: appends as many whole primitives as all of its buffers have
/// room for, and counts them.
void write_feedback(const host::output_info &outputs, uint32_t stream,
                    const raster::primitive_batch &batch, feedback_targets &targets,
                    counters &counted);

} // namespace tepui::gallium::cpu
