#pragma once

#include "gallium/device/draw_state.h"
#include "gallium/drivers/cpu/raster/primitive.h"

#include <vector>

namespace tepui::gallium::raster {

/// All that decides where a draw's primitives fall. What it points at must outlast it.
struct setup_state {
   const raster_state *raster = nullptr;
   const viewport_state *viewport = nullptr;
   vertex_layout layout;
   bool last_vertex_provokes = false;
   /// Coverage is taken at the four standard positions, and not at the pixel's centre.
   bool is_multisampled = false;
   /// Of the depth attachment, for the unit of the bias: 16, 24, or 32 for floats. 0 for none.
   uint32_t depth_bits = 0;
   /// Nothing is drawn outside it.
   VkRect2D area{};
   /// Primitives for other layers are dropped, unless there is only one: it takes them all.
   uint32_t layers = 1;
};

/// What is left of it within the guard band, and at no negative position.
pixel_box box_of(const VkRect2D &area);

/// Culls, clips and projects. It keeps its buffers between batches, so each thread has one.
class projector {
public:
   /// Appends what is left of the batch to `results`, in order; they point into the batch's
   /// vertices. Returns how many primitives came out of clipping, whether they were culled or not.
   /// `stipple_position` goes from one batch to the next.
   uint32_t project(const setup_state &state, const primitive_batch &batch, float &stipple_position,
                    std::vector<primitive> &results);

private:
   std::vector<window_vertex> positions;
   std::vector<uint32_t> outside;
};

} // namespace tepui::gallium::raster
