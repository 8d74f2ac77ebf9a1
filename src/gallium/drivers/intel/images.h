#pragma once

#include "gallium/drivers/common/rows.h"

#include <optional>

namespace tepui::gallium::xe {

/// Each level of a 2D or 3D image starts at a multiple of this many texels or blocks, both ways.
constexpr uint32_t level_alignment = 4;

/// The hardware's number for a format of one aspect.
std::optional<uint32_t> surface_format_of(VkFormat format);
format_support support_of(VkFormat format);

/// Every image is linear. Each slice holds all levels, where the hardware expects them.
image_layout lay_out_image(const image_description &description);

} // namespace tepui::gallium::xe
