#pragma once

#include "compiler/targets/cpu/fragment_group.h"
#include "gallium/drivers/cpu/raster/pixel_state.h"

#include <variant>

/// What the bins hand to the code in tiles/.
namespace tepui::gallium::cpu {

class compiled_stage;

/// compiled_stage::scratch(), for code that is better off without the compiler's headers.
std::byte *scratch_of(const compiled_stage &stage);

struct tile_draw {
   const pixel_state *state;
   const compiled_stage *shader;
   host::fragment_entry *entry;
   const host::shader_resources *resources;
   const viewport_state *viewport;
   raster::vertex_layout layout;
   uint32_t view;
};

struct tile_clear {
   uint32_t surface;
   raster::pixel_box area;
   texel_words texel;
};

struct tile_resolve {};

using tile_command = std::variant<tile_draw, tile_clear, tile_resolve>;

/// A command's part in one tile.
struct tile_run {
   const tile_command *command;
   /// For a draw, those of `primitives` that may touch the tile.
   std::span<const uint32_t> indices;
   const raster::primitive *primitives;
};

struct tile_place {
   /// Of its top left pixel.
   int32_t x;
   int32_t y;
   uint32_t layer;
};

struct fragment_counts {
   uint64_t invocations = 0;
   uint64_t samples_passed = 0;
};

/// One thread's.
class tile_renderer {
public:
   virtual ~tile_renderer() = default;

   /// Does the runs in order, and leaves the results in memory.
   virtual fragment_counts render(const render_targets &targets, tile_place place,
                                  std::span<const tile_run> runs) = 0;
};

// tiles/ is compiled once for each host::lane_count(), with the instructions that go with it.

namespace lanes4 {
std::unique_ptr<tile_renderer> create_tile_renderer();
}
namespace lanes8 {
std::unique_ptr<tile_renderer> create_tile_renderer();
}
namespace lanes16 {
std::unique_ptr<tile_renderer> create_tile_renderer();
}

} // namespace tepui::gallium::cpu
