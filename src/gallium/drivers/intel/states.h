#pragma once

#include "compiler/targets/intel/state/surfaces.h"
#include "compiler/targets/pipeline_state.h"
#include "gallium/device/resources.h"

/// Surface and sampler states.
namespace tepui::gallium::xe {

using surface_words = std::array<uint32_t, intel::surface_state::words>;
using sampler_words = std::array<uint32_t, intel::sampler_state::words>;

constexpr uint64_t max_buffer_surface_bytes = 1 << 30;

/// It reads as zeros, and drops writes.
surface_words null_surface();
surface_words state_of(const buffer_range &buffer);
surface_words state_of(const texel_buffer_view &view);
surface_words state_of(const image_view &view, descriptor_type type);
/// Without the offset of its border colour.
sampler_words state_of(const sampler_state &sampler);

} // namespace tepui::gallium::xe
