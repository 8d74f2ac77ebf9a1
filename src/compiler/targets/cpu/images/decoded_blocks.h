#pragma once

#include <cstddef>
#include <cstdint>

namespace tepui::host {

constexpr const char *block_reader_name = "tepui_read_block_texels";

/// What routines call for the compressed formats after BC5. `places` has `count` offsets of blocks,
/// and then as many indices of texels within them. They are replaced by the first and the second
/// word of each decoded texel.
void read_block_texels(uint32_t format, const std::byte *image, uint32_t *places,
                       uint32_t count) noexcept;

} // namespace tepui::host
