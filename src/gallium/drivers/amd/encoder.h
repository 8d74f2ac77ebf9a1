#pragma once

#include "gallium/drivers/amd/gpu.h"

namespace tepui::gallium::rdna {

std::unique_ptr<encoder> create_encoder(gpu &owner);
/// As device::make_secondary.
void make_secondary(encoder &commands, const inherited_scope *scope);
/// The first indirect buffer of a primary encoder that is finished.
buffer_range batch_of(const encoder &commands);

} // namespace tepui::gallium::rdna
