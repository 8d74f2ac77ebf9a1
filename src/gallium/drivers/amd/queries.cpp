#include "gallium/drivers/amd/queries.h"

#include <atomic>
#include <cstring>

namespace tepui::gallium::rdna {

using namespace amd;

namespace {

/// It does what read() does.
constexpr const char *copy_results_glsl = R"(#version 460
   #extension GL_EXT_buffer_reference : require
   #extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
   layout(local_size_x = 64) in;
   layout(buffer_reference, buffer_reference_align = 8) buffer wide { uint64_t at[]; };
   layout(buffer_reference, buffer_reference_align = 4) buffer narrow { uint at[]; };
   layout(push_constant) uniform constants {
      uint64_t source, slot_bytes, destination, stride, kilohertz;
      uint count, backends, is_wide, wants_availability, wants_partial;
   };
   void put(uint index, uint64_t value)
   {
      uint64_t place = destination + gl_GlobalInvocationID.x * stride;
      if (is_wide != 0)
         wide(place).at[index] = value;
      else
         narrow(place).at[index] = uint(value);
   }
   void main()
   {
      if (gl_GlobalInvocationID.x >= count)
         return;
      wide slot = wide(source + gl_GlobalInvocationID.x * slot_bytes);
      uint64_t value = 0;
      bool is_available = true;
      if (backends == 0) {
         uint64_t ticks = slot.at[0];
         value = ticks / kilohertz * 1000000 + ticks % kilohertz * 1000000 / kilohertz;
         is_available = ticks != 0;
      }
      for (uint left = backends; left != 0; left &= left - 1) {
         uint64_t start = slot.at[2 * findLSB(left)];
         uint64_t end = slot.at[2 * findLSB(left) + 1];
         is_available = is_available && int64_t(start & end) < 0;
         value += end - start;
      }
      if (is_available || wants_partial != 0)
         put(0, is_available ? value : 0ul);
      if (wants_availability != 0)
         put(1, uint64_t(is_available));
   })";

struct copy_results_constants {
   uint64_t source, slot_bytes, destination, stride, kilohertz;
   uint32_t count, backends, is_wide, wants_availability, wants_partial;
};

void read_counters(command_stream &stream, device_address address)
{
   using namespace pm4::event;
   stream.packet(pm4::EVENT_WRITE,
                 {type(zpass_done) | index(zpass_index), low_word(address), high_word(address)});
}

} // namespace

amd_query_pool::amd_query_pool(const gpu &owner, const query_description &description)
   : owner(owner), query_count(description.count),
     backends(description.type == VK_QUERY_TYPE_OCCLUSION ? owner.kernel.chip.render_backend_mask
                                                          : 0),
     slot_bytes(backends ? std::bit_width(backends) * pm4::event::zpass_stride : sizeof(uint64_t)),
     slots(owner.kernel.allocate(slot_bytes * query_count))
{
   if (description.type != VK_QUERY_TYPE_OCCLUSION && description.type != VK_QUERY_TYPE_TIMESTAMP)
      throw device_error(VK_ERROR_FEATURE_NOT_PRESENT, "the device lacks this type of query");
}

bool amd_query_pool::read(uint32_t query, std::span<uint64_t> values) const
{
   const auto word = [&](uint32_t index) {
      return std::atomic_ref(reinterpret_cast<uint64_t *>(slots->data + query * slot_bytes)[index])
         .load();
   };
   if (!backends) {
      values[0] = owner.nanoseconds_in(word(0));
      return values[0] != 0;
   }
   values[0] = 0;
   for (uint32_t left = backends; left; left &= left - 1) {
      const uint64_t start = word(2 * std::countr_zero(left));
      const uint64_t end = word(2 * std::countr_zero(left) + 1);
      if (!(start & end & pm4::event::zpass_valid))
         return false;
      values[0] += end - start;
   }
   return true;
}

void amd_query_pool::reset(uint32_t first, uint32_t count)
{
   std::memset(slots->data + first * slot_bytes, 0, count * slot_bytes);
}

void amd_query_pool::record_reset(recorder &out, uint32_t first, uint32_t count) const
{
   // Commands on one query are in order with no barrier from the application.
   const uint32_t to_memory = pm4::gcr_cntl::gl2_wb(1) | pm4::gcr_cntl::gl2_inv(1);
   out.barrier();
   out.stream.fill({address_of(first), count * slot_bytes}, 0);
   out.barrier(to_memory);
}

void amd_query_pool::record_begin(recorder &out, uint32_t query) const
{
   read_counters(out.stream, address_of(query));
}

void amd_query_pool::record_end(recorder &out, uint32_t query, uint32_t views) const
{
   for (uint32_t place = query; place < std::min(query + views, query_count); place++) {
      if (!backends) {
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
   const copy_results_constants constants{address_of(first),
                                          slot_bytes,
                                          destination,
                                          stride,
                                          owner.kernel.chip.clock_kilohertz,
                                          count,
                                          backends,
                                          flags & VK_QUERY_RESULT_64_BIT,
                                          flags & VK_QUERY_RESULT_WITH_AVAILABILITY_BIT,
                                          flags & VK_QUERY_RESULT_PARTIAL_BIT};
   out.run_internal(copy_results_glsl, {}, {}, std::as_bytes(std::span(&constants, 1)),
                    {(count + 63) / 64, 1, 1});
}

} // namespace tepui::gallium::rdna
