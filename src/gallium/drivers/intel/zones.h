#pragma once

#include "gallium/device/resources.h"

/// Most state is named by an offset of 32 bits or fewer from a base, so each kind has its
/// addresses.
namespace tepui::gallium::xe::zones {

constexpr uint64_t megabyte = 1 << 20;
constexpr uint64_t gigabyte = 1 << 30;

/// The general state base is 0, and reaches 4 GiB less a page.
constexpr buffer_range scratch{megabyte, 4 * gigabyte - 2 * megabyte};
constexpr buffer_range code{4 * gigabyte, 2 * gigabyte};
/// It starts at the dynamic state base, since a border colour's offset has 24 bits.
constexpr buffer_range samplers{8 * gigabyte, 16 * megabyte};
/// What encoders write for each dispatch. The surface state base moves within it.
constexpr buffer_range dispatch_state{samplers.address + samplers.size, gigabyte};
/// The bindless surface states. Binding tables name them too, so they lie above those.
constexpr buffer_range surfaces{dispatch_state.address + dispatch_state.size, 64 * megabyte};
constexpr buffer_range general{16 * gigabyte, uint64_t(1) << 46};

} // namespace tepui::gallium::xe::zones
