#include "gallium/drivers/common/counter_pool.h"

#include <atomic>
#include <bit>
#include <cstring>

namespace tepui::gallium {

// It does what read() does.
const char *const counter_pool::copy_glsl = R"(#version 460
   #extension GL_EXT_buffer_reference : require
   #extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
   layout(local_size_x = 64) in;
   layout(buffer_reference, buffer_reference_align = 8) buffer wide { uint64_t at[]; };
   layout(buffer_reference, buffer_reference_align = 4) buffer narrow { uint at[]; };
   layout(push_constant) uniform constants {
      uint64_t source, slot_bytes, destination, stride, kilohertz;
      uint count, units, is_wide, wants_availability, wants_partial;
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
      if (units == 0) {
         uint64_t ticks = slot.at[0];
         value = ticks / kilohertz * 1000000 + ticks % kilohertz * 1000000 / kilohertz;
         is_available = ticks != 0;
      }
      for (uint left = units; left != 0; left &= left - 1) {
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

uint64_t counter_pool::slot_bytes() const
{
   return sizeof(uint64_t) * (units ? 2 * std::bit_width(units) : 1);
}

bool counter_pool::read(uint32_t query, std::span<uint64_t> values) const
{
   const auto word = [&](uint32_t index) {
      return std::atomic_ref(
                reinterpret_cast<uint64_t *>(slots->data + query * slot_bytes())[index])
         .load();
   };
   if (!units) {
      values[0] = nanoseconds_in(word(0), kilohertz);
      return values[0] != 0;
   }
   values[0] = 0;
   for (uint32_t left = units; left; left &= left - 1) {
      const uint64_t start = word(2 * std::countr_zero(left));
      const uint64_t end = word(2 * std::countr_zero(left) + 1);
      if (int64_t(start & end) >= 0)
         return false;
      values[0] += end - start;
   }
   return true;
}

void counter_pool::reset(uint32_t first, uint32_t count)
{
   std::memset(slots->data + first * slot_bytes(), 0, count * slot_bytes());
}

counter_pool::copy_constants counter_pool::copying(uint32_t first, uint32_t count,
                                                   device_address destination, uint64_t stride,
                                                   VkQueryResultFlags flags) const
{
   return {address_of(first),
           slot_bytes(),
           destination,
           stride,
           kilohertz,
           count,
           units,
           flags & VK_QUERY_RESULT_64_BIT,
           flags & VK_QUERY_RESULT_WITH_AVAILABILITY_BIT,
           flags & VK_QUERY_RESULT_PARTIAL_BIT};
}

} // namespace tepui::gallium
