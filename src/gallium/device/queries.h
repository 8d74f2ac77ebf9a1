#pragma once

#include "gallium/device/adapter.h"

#include <span>

namespace tepui::gallium {

struct query_description {
   /// Occlusion (always exact), timestamp (in nanoseconds), pipeline statistics, transform feedback
   /// stream or primitives generated.
   VkQueryType type = VK_QUERY_TYPE_OCCLUSION;
   uint32_t count = 1;
   VkQueryPipelineStatisticFlags statistics = 0;
};

/// Its queries start unavailable.
class query_pool {
public:
   virtual ~query_pool() = default;

   virtual uint32_t values_per_query() const = 0;
   /// Returns whether the query is available. If not, the values are at most its final ones.
   virtual bool read(uint32_t query, std::span<uint64_t> values) const = 0;
   virtual void reset(uint32_t first, uint32_t count) = 0;
};

} // namespace tepui::gallium
