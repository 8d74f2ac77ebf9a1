#pragma once

#include "gallium/drivers/amd/recorder.h"
#include "gallium/drivers/common/counter_pool.h"

namespace tepui::gallium::rdna {

/// Occlusion queries, whose units are the render backends, or timestamps.
class amd_query_pool final : public counter_pool {
public:
   amd_query_pool(const gpu &owner, const query_description &description);

   void record_reset(recorder &out, uint32_t first, uint32_t count) const;
   void record_begin(recorder &out, uint32_t query) const;
   /// Or writes a timestamp. The places of the views after the first get a result too.
   void record_end(recorder &out, uint32_t query, uint32_t views) const;
   void record_copy(recorder &out, uint32_t first, uint32_t count, device_address destination,
                    uint64_t stride, VkQueryResultFlags flags) const;
};

} // namespace tepui::gallium::rdna
