#include "gallium/drivers/amd/queries.h"

namespace tepui::gallium::rdna {

using namespace amd;

namespace {

void read_counters(command_stream &stream, device_address address)
{
   using namespace pm4::event;
   stream.packet(pm4::EVENT_WRITE,
                 {type(zpass_done) | index(zpass_index), low_word(address), high_word(address)});
}

} // namespace

amd_query_pool::amd_query_pool(const gpu &owner, const query_description &description)
   : counter_pool(
        description.count,
        description.type == VK_QUERY_TYPE_OCCLUSION ? owner.kernel.chip.render_backend_mask : 0,
        owner.kernel.chip.clock_kilohertz,
        [&](uint64_t bytes) { return owner.kernel.allocate(bytes); })
{
   static_assert(pm4::event::zpass_stride == 16 && pm4::event::zpass_valid == uint64_t(1) << 63);
   if (description.type != VK_QUERY_TYPE_OCCLUSION && description.type != VK_QUERY_TYPE_TIMESTAMP)
      throw device_error(VK_ERROR_FEATURE_NOT_PRESENT, "the device lacks this type of query");
}

void amd_query_pool::record_reset(recorder &out, uint32_t first, uint32_t count) const
{
   // Commands on one query are in order with no barrier from the application.
   const uint32_t to_memory = pm4::gcr_cntl::gl2_wb(1) | pm4::gcr_cntl::gl2_inv(1);
   out.barrier();
   out.stream.fill(range_of(first, count), 0);
   out.barrier(to_memory);
}

void amd_query_pool::record_begin(recorder &out, uint32_t query) const
{
   read_counters(out.stream, address_of(query));
}

void amd_query_pool::record_end(recorder &out, uint32_t query, uint32_t views) const
{
   for (uint32_t place = query; place < std::min(query + views, query_count); place++) {
      if (!units) {
         out.stream.write_at_end(pm4::event::bottom_of_pipe_ts, pm4::release_mem::timestamp,
                                 address_of(place));
         continue;
      }
      if (place != query)
         record_begin(out, place);
      read_counters(out.stream, address_of(place) + sizeof(uint64_t));
   }
   out.has_drawn = true;
}

void amd_query_pool::record_copy(recorder &out, uint32_t first, uint32_t count,
                                 device_address destination, uint64_t stride,
                                 VkQueryResultFlags flags) const
{
   out.barrier(pm4::gcr_cntl::gl2_wb(1) | pm4::gcr_cntl::gl2_inv(1));
   const copy_constants constants = copying(first, count, destination, stride, flags);
   out.run_internal(copy_glsl, {}, {}, std::as_bytes(std::span(&constants, 1)),
                    constants.workgroups());
}

} // namespace tepui::gallium::rdna
