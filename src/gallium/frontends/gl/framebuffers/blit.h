#pragma once

#include "gallium/frontends/gl/textures/picture.h"

namespace tepui::gl {

/// Between areas of one size that are within their pictures, in any two formats of a kind. It
/// resolves samples, and leaves sRGB values as they are.
void copy_converting(context &gl, slice source, const rectangle &read, slice destination,
                     const rectangle &written, VkImageAspectFlags aspect);

} // namespace tepui::gl
