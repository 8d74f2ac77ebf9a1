#pragma once

#include "gallium/drivers/intel/gpu.h"

namespace tepui::gallium::xe {

std::unique_ptr<encoder> create_encoder(gpu &owner);
/// Makes a finished encoder ready for one more submission.
buffer_range prepare_batch(const encoder &commands);

} // namespace tepui::gallium::xe
