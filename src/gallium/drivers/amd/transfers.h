#pragma once

#include "gallium/drivers/amd/recorder.h"

/// The transfers of `encoder`. Rows of linear images go through the command processor's DMA engine,
/// and all else through compute shaders.
namespace tepui::gallium::rdna {

void copy_to_image(recorder &out, device_address source, const image &destination,
                   const VkBufferImageCopy &region);
void copy_from_image(recorder &out, const image &source, device_address destination,
                     const VkBufferImageCopy &region);
void copy_image(recorder &out, const image &source, const image &destination,
                const VkImageCopy &region);
void blit_image(recorder &out, const image &source, const image &destination,
                const VkImageBlit &region, VkFilter filter);
void resolve_image(recorder &out, const image &source, const image &destination,
                   const VkImageResolve &region);
void clear_image(recorder &out, const image &destination, const VkImageSubresourceRange &range,
                 const VkClearValue &value);

// These take one aspect and level of each view, with all its layers.

/// With `is_conditional`, conditional rendering applies.
void clear_view(recorder &out, const image_view &view, const VkRect2D &area,
                const VkClearValue &value, bool is_conditional);
void resolve_view(recorder &out, const image_view &source, VkOffset2D source_offset,
                  const image_view &destination, const VkRect2D &area, VkResolveModeFlagBits mode);

} // namespace tepui::gallium::rdna
