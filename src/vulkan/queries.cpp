#include "vulkan/command_buffer.h"
#include "vulkan/resources.h"

#include <cstring>
#include <thread>

namespace tepui::vulkan {

struct query_pool : object {
   query_pool(gallium::device &driver, const VkQueryPoolCreateInfo &info)
      : queries(driver.create_query_pool(
           {info.queryType, info.queryCount,
            info.queryType == VK_QUERY_TYPE_PIPELINE_STATISTICS ? info.pipelineStatistics : 0}))
   {
   }

   std::unique_ptr<gallium::query_pool> queries;
};

} // namespace tepui::vulkan

TEPUI_HANDLE(VkQueryPool, query_pool);

namespace tepui::vulkan {
namespace {

/// Later work may wait for the host, and the query's own may not even be submitted yet, so no one
/// point on a timeline will do.
void await_query(const device &owner, const gallium::query_pool &pool, uint32_t query,
                 std::span<uint64_t> values)
{
   constexpr std::chrono::nanoseconds interval = std::chrono::milliseconds(1);
   for (bool is_idle = false; !pool.read(query, values);) {
      if (is_idle)
         std::this_thread::sleep_for(interval);
      is_idle = owner.wait(owner.queue.last_submission(), interval.count()) == VK_SUCCESS;
   }
}

void write_result(std::byte *results, size_t index, uint64_t value, VkQueryResultFlags flags)
{
   const auto narrow = uint32_t(value);
   if (flags & VK_QUERY_RESULT_64_BIT)
      std::memcpy(results + index * sizeof(value), &value, sizeof(value));
   else
      std::memcpy(results + index * sizeof(narrow), &narrow, sizeof(narrow));
}

} // namespace

VkResult create_query_pool(VkDevice device, const VkQueryPoolCreateInfo *info,
                           const VkAllocationCallbacks *callbacks, VkQueryPool *pool)
{
   return device->create(callbacks, pool, *device->driver, *info);
}

void destroy_query_pool(VkDevice device, VkQueryPool pool, const VkAllocationCallbacks *callbacks)
{
   device->destroy(callbacks, pool);
}

void reset_query_pool(VkDevice, VkQueryPool pool, uint32_t first, uint32_t count)
{
   pool->queries->reset(first, count);
}

VkResult get_query_pool_results(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count,
                                size_t, void *data, VkDeviceSize stride, VkQueryResultFlags flags)
{
   device->check_health();
   std::vector<uint64_t> values(pool->queries->values_per_query());
   VkResult result = VK_SUCCESS;
   for (uint32_t i = 0; i < count; i++) {
      if (flags & VK_QUERY_RESULT_WAIT_BIT)
         await_query(*device, *pool->queries, first + i, values);
      const bool is_available = pool->queries->read(first + i, values);
      if (!is_available)
         result = VK_NOT_READY;

      std::byte *results = static_cast<std::byte *>(data) + i * stride;
      if (is_available || (flags & VK_QUERY_RESULT_PARTIAL_BIT)) {
         for (size_t index = 0; index < values.size(); index++)
            write_result(results, index, values[index], flags);
      }
      if (flags & VK_QUERY_RESULT_WITH_AVAILABILITY_BIT)
         write_result(results, values.size(), is_available, flags);
   }
   return result;
}

void cmd_reset_query_pool(VkCommandBuffer commands, VkQueryPool pool, uint32_t first,
                          uint32_t count)
{
   commands->encoder->reset_queries(*pool->queries, first, count);
}

void cmd_begin_query(VkCommandBuffer commands, VkQueryPool pool, uint32_t query,
                     VkQueryControlFlags flags)
{
   cmd_begin_query_indexed(commands, pool, query, flags, 0);
}

void cmd_begin_query_indexed(VkCommandBuffer commands, VkQueryPool pool, uint32_t query,
                             VkQueryControlFlags, uint32_t stream)
{
   commands->encoder->begin_query(*pool->queries, query, stream);
}

void cmd_end_query(VkCommandBuffer commands, VkQueryPool pool, uint32_t query)
{
   commands->encoder->end_query(*pool->queries, query);
}

void cmd_end_query_indexed(VkCommandBuffer commands, VkQueryPool pool, uint32_t query, uint32_t)
{
   cmd_end_query(commands, pool, query);
}

void cmd_write_timestamp(VkCommandBuffer commands, VkPipelineStageFlagBits stage, VkQueryPool pool,
                         uint32_t query)
{
   cmd_write_timestamp2(commands, stage, pool, query);
}

void cmd_write_timestamp2(VkCommandBuffer commands, VkPipelineStageFlags2, VkQueryPool pool,
                          uint32_t query)
{
   commands->encoder->write_timestamp(*pool->queries, query);
}

void cmd_copy_query_pool_results(VkCommandBuffer commands, VkQueryPool pool, uint32_t first,
                                 uint32_t count, VkBuffer destination, VkDeviceSize offset,
                                 VkDeviceSize stride, VkQueryResultFlags flags)
{
   commands->encoder->copy_query_results(*pool->queries, first, count,
                                         address_in(destination, offset), stride, flags);
}

} // namespace tepui::vulkan
