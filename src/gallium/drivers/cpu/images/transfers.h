#pragma once

#include "gallium/device/resources.h"
#include "util/thread_pool.h"

/// The transfers of `encoder`, done at once. Large ones use the threads, which must be idle.
namespace tepui::gallium::cpu {

void copy_memory(thread_pool &threads, device_address source, device_address destination,
                 uint64_t bytes);
void fill_memory(thread_pool &threads, buffer_range destination, uint32_t word);
void copy_to_image(thread_pool &threads, device_address source, const image &destination,
                   const VkBufferImageCopy &region);
void copy_from_image(thread_pool &threads, const image &source, device_address destination,
                     const VkBufferImageCopy &region);
void copy_image(thread_pool &threads, const image &source, const image &destination,
                const VkImageCopy &region);
void blit_image(thread_pool &threads, const image &source, const image &destination,
                const VkImageBlit &region, VkFilter filter);
/// Of depth, stencil and integers it takes sample 0.
void resolve_image(thread_pool &threads, const image &source, const image &destination,
                   const VkImageResolve &region);
void clear_image(thread_pool &threads, const image &destination,
                 const VkImageSubresourceRange &range, const VkClearValue &value);

// One aspect of one layer of a view, counted from its first, on the calling thread.

void clear_rectangle(const image_view &view, VkImageAspectFlags aspect, uint32_t layer,
                     const VkRect2D &area, const VkClearValue &value);
void resolve_rectangle(const image_view &source, const image_view &destination,
                       VkImageAspectFlags aspect, uint32_t layer, const VkRect2D &area,
                       VkResolveModeFlagBits mode);

} // namespace tepui::gallium::cpu
