#pragma once

#include "sim/amd/register_file.h"

/// What the command processor starts.
namespace tepui::sim::navi {

/// `end` is past the last workgroup, or invocation if the initiator says so.
void run_dispatch(const register_file &registers, const memory_port &memory,
                  std::array<uint32_t, 3> end, uint32_t initiator);

struct draw_call {
   uint32_t count = 0;
   uint32_t instances = 1;
   bool is_indexed = false;
   uint64_t indices = 0;
   /// Indices past these read as 0.
   uint32_t readable_indices = 0;
};

/// Takes VGT_INDEX_TYPE.
uint32_t index_bytes(uint32_t index_type);

/// Returns how many samples passed the depth and stencil tests.
uint64_t run_draw(const register_file &registers, const memory_port &memory, const draw_call &call);

} // namespace tepui::sim::navi
