#pragma once

#include "gallium/drivers/cpu/raster/vertices.h"
#include "gallium/drivers/cpu/work.h"

namespace tepui::gallium::cpu {

/// Sorts a render scope's primitives and clears into tiles, and draws the tiles when it is flushed.
/// It counts `clipping_invocations`, `clipping_primitives`, `fragment_invocations` and
/// `samples_passed`. Unless a comment says otherwise, only the queue's thread calls it.
class rasterizer {
public:
   explicit rasterizer(queue_context &context);
   ~rasterizer();

   /// It copies what it needs of the scope, and of its images.
   void begin(const render_scope &scope);
   /// With multiview, in every view.
   void clear(const VkClearAttachment &clear, const VkClearRect &area);
   /// Brings memory and the counters up to date. It costs nothing if they are, or outside a scope.
   void flush();
   /// Flushes and resolves.
   void end();

   /// Batches belong to this draw from now on, even after a flush. It must not have
   /// raster_state::discards.
   void begin_draw(const draw_call &call, const raster::vertex_layout &layout);
   /// Consecutive places in the order of primitives; returns the first.
   uint64_t reserve_places(uint64_t count);
   /// Memory that lasts until the next flush, at a multiple of 64 bytes, for the pool's thread of
   /// this number.
   std::byte *allocate_vertices(size_t bytes, unsigned thread);
   /// Clips and bins, on any of the pool's threads. The vertices must be from allocate_vertices and
   /// stay as they are; the primitives need not. Batches are drawn in the order of their places,
   /// and one thread may add several at one place. About 1,000 primitives make a good batch.
   void add(const raster::primitive_batch &batch, uint64_t place, unsigned thread);
   /// The draw has a stipple, which goes from one batch to the next: add one at a time, in order.
   bool needs_batches_in_order() const;
   /// Flushes if much memory is held. Call it every 100,000 vertices or so, when all the places
   /// that are reserved are filled and no vertices are needed any longer.
   void make_room();

private:
   struct state;
   std::unique_ptr<state> self;
};

} // namespace tepui::gallium::cpu
