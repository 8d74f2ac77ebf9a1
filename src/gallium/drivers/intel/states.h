#pragma once

#include "compiler/targets/intel/state/surfaces.h"
#include "compiler/targets/pipeline_state.h"
#include "gallium/device/resources.h"

/// Surface and sampler states.
namespace tepui::gallium::xe {

using surface_words = std::array<uint32_t, intel::surface_state::words>;
using sampler_words = std::array<uint32_t, intel::sampler_state::words>;

constexpr uint64_t max_buffer_surface_bytes = 1 << 30;

/// Without robust access, shaders read uniform data in blocks of this size. All memory has this
/// much to spare at its end.
constexpr uint64_t uniform_block_bytes = 64;

inline buffer_range in_whole_blocks(buffer_range buffer)
{
   return {buffer.address, (buffer.size + uniform_block_bytes - 1) & -uniform_block_bytes};
}

/// It reads as zeros, and drops writes.
surface_words null_surface();
surface_words state_of(const buffer_range &buffer);
surface_words state_of(const texel_buffer_view &view);
surface_words state_of(const image_view &view, descriptor_type type);
/// Without the offset of its border colour.
sampler_words state_of(const sampler_state &sampler);

} // namespace tepui::gallium::xe
