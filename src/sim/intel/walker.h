#pragma once

#include "compiler/targets/intel/state/commands.h"
#include "sim/intel/thread.h"

namespace tepui::sim::xe {

/// What the commands before a walker have loaded. Each is empty until it has been.
struct media_state {
   std::vector<uint32_t> front_end;
   std::vector<uint32_t> descriptors;
   std::vector<uint32_t> constants;
};

/// Runs the workgroups of a GPGPU_WALKER, one after another, up to `end`.
void run_walker(const device_memory &memory, const state_heaps &heaps, const media_state &media,
                std::span<const uint32_t> words, const std::array<uint32_t, 3> &end);

} // namespace tepui::sim::xe
