#pragma once

#include "gallium/drivers/amd/recorder.h"

#include <list>

namespace tepui::gallium::rdna {

/// The clears and resolves of one render scope. They are transfers, between barriers.
class scope_transfers {
public:
   explicit scope_transfers(const render_scope &given);
   scope_transfers(const scope_transfers &) = delete;

   void load(recorder &out) const;
   void clear(recorder &out, const VkClearAttachment &what, const VkClearRect &where,
              bool is_conditional) const;
   void resolve(recorder &out) const;

private:
   /// The layers that an operation on these reaches, as first and count: the views, if there are
   /// any.
   std::vector<std::pair<uint32_t, uint32_t>> layer_runs(uint32_t first, uint32_t count) const;

   const VkRect2D area;
   const uint32_t layers;
   const uint32_t view_mask;
   /// The colours, then depth and stencil, each with its one aspect.
   std::vector<attachment> attachments;
   std::list<image> images;
};

} // namespace tepui::gallium::rdna
