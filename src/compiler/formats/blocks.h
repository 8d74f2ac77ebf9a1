#pragma once

#include "compiler/formats/formats.h"

#include <cstddef>

/// Compressed blocks, to and from texels of the format's `decoded`.
namespace tepui {

/// The most that a block decodes to.
constexpr unsigned max_decoded_block_bytes = 12 * 12 * 8;

/// Writes the block's rows one after another. Any bytes are a block.
void decode_block(const format_info &format, const std::byte *block, std::byte *texels);

/// A picture of `extent` texels. Pitches are in bytes, between rows of blocks or of texels.
void decode_blocks(const format_info &format, VkExtent2D extent, const std::byte *blocks,
                   size_t block_pitch, std::byte *texels, size_t texel_pitch);

/// BC formats only, which are all that OpenGL asks a driver to compress.
bool can_encode(const format_info &format);
/// It is quick, and does not search for the best block.
void encode_blocks(const format_info &format, VkExtent2D extent, const std::byte *texels,
                   size_t texel_pitch, std::byte *blocks, size_t block_pitch);

} // namespace tepui
