#pragma once

#include "gallium/device/queries.h"
#include "gallium/device/resources.h"

namespace tepui::gallium {

constexpr uint64_t nanoseconds_in(uint64_t ticks, uint64_t kilohertz)
{
   return ticks / kilohertz * 1'000'000 + ticks % kilohertz * 1'000'000 / kilohertz;
}

/// Queries that a GPU writes as 64-bit counters. A timestamp is its clock, or 0 until it is
/// written. Any other query is two readings from each of some units, which set their top bits.
class counter_pool : public query_pool {
public:
   /// The push constants of `copy_glsl`.
   struct copy_constants {
      uint64_t source, slot_bytes, destination, stride, kilohertz;
      uint32_t count, units, is_wide, wants_availability, wants_partial;

      std::array<uint32_t, 3> workgroups() const { return {(count + 63) / 64, 1, 1}; }
   };

   /// A compute shader for encoder::copy_query_results.
   static const char *const copy_glsl;

   /// `units` has a bit for each, and is 0 for timestamps.
   template <typename Allocate>
   counter_pool(uint32_t count, uint32_t units, uint32_t kilohertz, const Allocate &allocate)
      : query_count(count), units(units), kilohertz(kilohertz),
        slots(allocate(slot_bytes() * count))
   {
   }

   uint32_t values_per_query() const override { return 1; }
   bool read(uint32_t query, std::span<uint64_t> values) const override;
   void reset(uint32_t first, uint32_t count) override;

   device_address address_of(uint32_t query) const { return slots->address + query * slot_bytes(); }
   buffer_range range_of(uint32_t first, uint32_t count) const
   {
      return {address_of(first), count * slot_bytes()};
   }
   copy_constants copying(uint32_t first, uint32_t count, device_address destination,
                          uint64_t stride, VkQueryResultFlags flags) const;

protected:
   const uint32_t query_count;
   const uint32_t units;

private:
   uint64_t slot_bytes() const;

   const uint32_t kilohertz;
   const std::unique_ptr<memory> slots;
};

} // namespace tepui::gallium
