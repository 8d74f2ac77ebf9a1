#pragma once

#include "gallium/drivers/cpu/work.h"

#include <chrono>

namespace tepui::gallium::cpu {

inline uint64_t nanoseconds_now()
{
   return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// A query's result is how much the device's counters grew between its two ends.
class cpu_query_pool final : public query_pool {
public:
   explicit cpu_query_pool(const query_description &description);

   uint32_t values_per_query() const override { return value_count; }
   bool read(uint32_t query, std::span<uint64_t> values) const override;
   void reset(uint32_t first, uint32_t count) override;

   void begin(uint32_t query, uint32_t stream, const counters &now);
   /// Or writes a timestamp. The places of the views after the first get zeros.
   void end(uint32_t query, uint32_t views, const counters &now);
   /// As vkCmdCopyQueryPoolResults does.
   void copy(uint32_t query, std::byte *destination, VkQueryResultFlags flags) const;

private:
   using value_list = std::array<uint64_t, counters::statistic_count>;

   struct slot {
      /// The counters at the start, until it is available.
      value_list values{};
      uint32_t stream = 0;
      std::atomic<bool> is_available = false;
   };

   value_list sample(uint32_t stream, const counters &now) const;

   const query_description description;
   const uint32_t value_count;
   std::vector<slot> slots;
};

} // namespace tepui::gallium::cpu
