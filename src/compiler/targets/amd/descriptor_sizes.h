#pragma once

#include "compiler/targets/descriptor_layout.h"

namespace tepui::amd {

constexpr uint32_t buffer_descriptor_bytes = 16;
constexpr uint32_t sampler_descriptor_bytes = 16;
constexpr uint32_t image_descriptor_bytes = 32;

constexpr descriptor_sizes descriptor_bytes{
   .buffer = buffer_descriptor_bytes,
   .texel_buffer = buffer_descriptor_bytes,
   .image = image_descriptor_bytes,
   .sampler = sampler_descriptor_bytes,
};

} // namespace tepui::amd
