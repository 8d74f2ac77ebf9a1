#pragma once

#include "gallium/drivers/amd/gpu.h"

namespace tepui::gallium::rdna {

using buffer_words = std::array<uint32_t, 4>;
using sampler_words = std::array<uint32_t, 4>;
using image_words = std::array<uint32_t, 8>;

buffer_words descriptor_of(const buffer_range &buffer);
/// `extent` is where the last attribute of an element ends.
buffer_words descriptor_of(const vertex_buffer &buffer, uint32_t extent);
buffer_words descriptor_of(const texel_buffer_view &view);
image_words descriptor_of(const image_view &view, descriptor_type type);
sampler_words descriptor_of(const sampler_state &sampler, gpu &owner);

} // namespace tepui::gallium::rdna
