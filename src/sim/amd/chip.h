#pragma once

#include "sim/drm/kernel_device.h"

/// What the kernel reports of the chip, and its other parts must agree with.
namespace tepui::sim::navi {

constexpr uint32_t clock_kilohertz = 100'000;
constexpr uint32_t render_backends = 16;

inline uint64_t clock_ticks()
{
   return uint64_t(monotonic_time()) / (1'000'000 / clock_kilohertz);
}

} // namespace tepui::sim::navi
