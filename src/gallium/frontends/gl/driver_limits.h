#pragma once

#include "compiler/glsl/builtins/resource_limits.h"

/// What the driver allows, beside what the language does.
namespace tepui::gl::limits {

using namespace glsl::resource_limits;

constexpr int32_t max_texture_levels = 15;
constexpr int32_t max_texture_size = 1 << (max_texture_levels - 1);
constexpr int32_t max_3d_texture_size = 2048;
constexpr int32_t max_array_layers = 2048;
constexpr int32_t max_texture_buffer_size = 1 << 27;
constexpr float max_lod_bias = 16;
constexpr int32_t max_vertex_stride = 2048;
constexpr int32_t max_relative_offset = 2047;
constexpr int32_t viewport_bound = 32768;
/// Of uniform, storage and texture buffers.
constexpr int32_t buffer_offset_alignment = 16;
constexpr int32_t max_label_length = 256;
constexpr int32_t max_debug_message_length = 4096;
constexpr int32_t max_debug_messages = 64;
constexpr int32_t max_debug_groups = 64;

} // namespace tepui::gl::limits
