#pragma once

#include "gallium/drivers/amd/recorder.h"

namespace tepui::gallium::rdna {

/// Occlusion or timestamp queries. A timestamp is the GPU's clock, or 0 until it is written. An
/// occlusion query is two readings from each render backend, which sets their top bits.
class amd_query_pool final : public query_pool {
public:
   amd_query_pool(const gpu &owner, const query_description &description);

   uint32_t values_per_query() const override { return 1; }
   bool read(uint32_t query, std::span<uint64_t> values) const override;
   void reset(uint32_t first, uint32_t count) override;

   void record_reset(recorder &out, uint32_t first, uint32_t count) const;
   void record_begin(recorder &out, uint32_t query) const;
   /// Or writes a timestamp. The places of the views after the first get a result too.
   void record_end(recorder &out, uint32_t query, uint32_t views) const;
   void record_copy(recorder &out, uint32_t first, uint32_t count, device_address destination,
                    uint64_t stride, VkQueryResultFlags flags) const;

private:
   device_address address_of(uint32_t query) const { return slots->address + query * slot_bytes; }

   const gpu &owner;
   const uint32_t query_count;
   /// 0 for timestamps.
   const uint32_t backends;
   const uint64_t slot_bytes;
   const std::unique_ptr<memory> slots;
};

} // namespace tepui::gallium::rdna
