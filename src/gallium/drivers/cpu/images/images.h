#pragma once

#include "compiler/targets/cpu/image_descriptors.h"
#include "gallium/device/resources.h"

/// The parts of `adapter` and `device` that are about images. host::descriptor_bytes has the sizes.
namespace tepui::gallium::cpu {

format_support support_of(VkFormat format);

/// Throws VK_ERROR_OUT_OF_DEVICE_MEMORY if a plane would pass host::max_image_bytes.
image_layout lay_out_image(const image_description &description);

void write_descriptor(const texel_buffer_view &view, std::byte *descriptor);
/// Sampled images, storage images and input attachments are alike.
void write_descriptor(const image_view &view, std::byte *descriptor);
void write_descriptor(const sampler_state &sampler, std::byte *descriptor);

} // namespace tepui::gallium::cpu
