#include "gallium/drivers/cpu/queries.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace tepui::gallium::cpu {

namespace {

uint32_t values_in(const query_description &description)
{
   if (description.type == VK_QUERY_TYPE_PIPELINE_STATISTICS)
      return std::popcount(description.statistics);
   return description.type == VK_QUERY_TYPE_TRANSFORM_FEEDBACK_STREAM_EXT ? 2 : 1;
}

} // namespace

cpu_query_pool::cpu_query_pool(const query_description &description)
   : description(description), value_count(values_in(description)), slots(description.count)
{
}

bool cpu_query_pool::read(uint32_t query, std::span<uint64_t> values) const
{
   const bool is_available = slots[query].is_available;
   for (uint32_t i = 0; i < value_count; i++)
      values[i] = is_available ? slots[query].values[i] : 0;
   return is_available;
}

void cpu_query_pool::reset(uint32_t first, uint32_t count)
{
   for (slot &query : std::span(slots).subspan(first, count))
      query.is_available = false;
}

cpu_query_pool::value_list cpu_query_pool::sample(uint32_t stream, const counters &now) const
{
   switch (description.type) {
   case VK_QUERY_TYPE_OCCLUSION: return {now.samples_passed};
   case VK_QUERY_TYPE_TIMESTAMP: return {nanoseconds_now()};
   case VK_QUERY_TYPE_TRANSFORM_FEEDBACK_STREAM_EXT:
      return {now.primitives_written[stream], now.primitives_needed[stream]};
   case VK_QUERY_TYPE_PRIMITIVES_GENERATED_EXT: return {now.primitives_generated[stream]};
   default: break;
   }
   value_list chosen{};
   uint32_t count = 0;
   for (uint32_t statistic = 0; statistic < counters::statistic_count; statistic++) {
      if (description.statistics >> statistic & 1)
         chosen[count++] = now.statistics[statistic];
   }
   return chosen;
}

void cpu_query_pool::begin(uint32_t query, uint32_t stream, const counters &now)
{
   slots[query].stream = stream;
   slots[query].values = sample(stream, now);
}

void cpu_query_pool::end(uint32_t query, uint32_t views, const counters &now)
{
   slot &ended = slots[query];
   const value_list final_values = sample(ended.stream, now);
   const bool is_difference = description.type != VK_QUERY_TYPE_TIMESTAMP;
   for (uint32_t i = 0; i < value_count; i++)
      ended.values[i] = final_values[i] - (is_difference ? ended.values[i] : 0);
   ended.is_available = true;

   for (size_t other = query + 1; other < std::min<size_t>(query + views, slots.size()); other++) {
      slots[other].values = {};
      slots[other].is_available = true;
   }
}

void cpu_query_pool::copy(uint32_t query, std::byte *destination, VkQueryResultFlags flags) const
{
   const auto write = [&](uint32_t index, uint64_t value) {
      if (flags & VK_QUERY_RESULT_64_BIT) {
         std::memcpy(destination + index * sizeof(value), &value, sizeof(value));
      } else {
         const uint32_t word = description.type == VK_QUERY_TYPE_TIMESTAMP
                                  ? value
                                  : std::min<uint64_t>(value, UINT32_MAX);
         std::memcpy(destination + index * sizeof(word), &word, sizeof(word));
      }
   };
   value_list values;
   const bool is_available = read(query, values);
   if (is_available || flags & VK_QUERY_RESULT_PARTIAL_BIT) {
      for (uint32_t i = 0; i < value_count; i++)
         write(i, values[i]);
   }
   if (flags & VK_QUERY_RESULT_WITH_AVAILABILITY_BIT)
      write(value_count, is_available);
}

} // namespace tepui::gallium::cpu
