// Fences, semaphores, events, and reading queries on the host.

#include "vulkan/harness.h"

#include <thread>

namespace tepui::test {

namespace {

using words = std::vector<uint32_t>;

constexpr VkPipelineStageFlags all_commands = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
constexpr uint64_t millisecond = 1'000'000;

class synchronization : public vulkan_test {
protected:
   VkCommandBuffer record(const std::function<void(VkCommandBuffer)> &body)
   {
      const auto one =
         typed<VkCommandBufferAllocateInfo>({.commandPool = command_pool, .commandBufferCount = 1});
      VkCommandBuffer made;
      check(vkAllocateCommandBuffers(device, &one, &made));
      const auto begin =
         typed<VkCommandBufferBeginInfo>({.flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT});
      check(vkBeginCommandBuffer(made, &begin));
      body(made);
      check(vkEndCommandBuffer(made));
      return made;
   }

   /// Copies one word of `chain` to the next.
   void pass_on(VkCommandBuffer to, uint32_t word)
   {
      const VkBufferCopy region{word * 4, word * 4 + 4, 4};
      vkCmdCopyBuffer(to, chain.handle, chain.handle, 1, &region);
   }

   VkCommandBuffer passing_on(uint32_t word)
   {
      return record([&](VkCommandBuffer to) { pass_on(to, word); });
   }

   void start(VkCommandBuffer work, VkFence fence = nullptr, VkSemaphore wait = nullptr,
              VkSemaphore signal = nullptr, const void *values = nullptr)
   {
      const auto info = typed<VkSubmitInfo>(
         {{}, values, wait != nullptr, &wait, &all_commands, 1, &work, signal != nullptr, &signal});
      check(vkQueueSubmit(host.queue, 1, &info, fence));
   }

   VkFence new_fence(VkFenceCreateFlags flags = 0)
   {
      return create(vkCreateFence, vkDestroyFence, {.flags = flags});
   }

   VkSemaphore new_timeline(uint64_t value)
   {
      const auto type =
         typed<VkSemaphoreTypeCreateInfo>({{}, nullptr, VK_SEMAPHORE_TYPE_TIMELINE, value});
      return create(vkCreateSemaphore, vkDestroySemaphore, {.pNext = &type});
   }

   void signal(VkSemaphore timeline, uint64_t value)
   {
      const auto info = typed<VkSemaphoreSignalInfo>({{}, nullptr, timeline, value});
      check(vkSignalSemaphore(device, &info));
   }

   VkResult wait(const std::vector<VkSemaphore> &timelines, const std::vector<uint64_t> &values,
                 uint64_t timeout, VkSemaphoreWaitFlags flags = 0)
   {
      const auto info = typed<VkSemaphoreWaitInfo>(
         {{}, nullptr, flags, uint32_t(values.size()), timelines.data(), values.data()});
      return vkWaitSemaphores(device, &info, timeout);
   }

   void set_first_word(uint32_t value) { std::memcpy(chain.data, &value, sizeof(value)); }

   const buffer chain = make_buffer(words{7, 0, 0, 0});
};

TEST_F(synchronization, a_fence_is_signalled_reset_and_signalled_again)
{
   const VkFence fences[] = {new_fence(VK_FENCE_CREATE_SIGNALED_BIT), new_fence()};
   EXPECT_EQ(vkGetFenceStatus(device, fences[0]), VK_SUCCESS);
   EXPECT_EQ(vkGetFenceStatus(device, fences[1]), VK_NOT_READY);
   EXPECT_EQ(vkWaitForFences(device, 2, fences, false, 0), VK_SUCCESS);
   EXPECT_EQ(vkWaitForFences(device, 2, fences, true, millisecond), VK_TIMEOUT);
   for (uint32_t word = 0; word < 3; word++) {
      check(vkResetFences(device, 2, fences));
      EXPECT_EQ(vkWaitForFences(device, 2, fences, false, 0), VK_TIMEOUT);
      start(passing_on(word), fences[0]);
      check(vkQueueSubmit(host.queue, 0, nullptr, fences[1]));
      ASSERT_EQ(vkWaitForFences(device, 2, fences, true, UINT64_MAX), VK_SUCCESS);
      EXPECT_EQ(chain.as<uint32_t>()[word + 1], 7U);
   }
}

TEST_F(synchronization, a_binary_semaphore_orders_many_submissions)
{
   const VkSemaphore link = create(vkCreateSemaphore, vkDestroySemaphore, {});
   start(passing_on(0), nullptr, nullptr, link);
   start(passing_on(1), nullptr, link, link);
   start(passing_on(2), nullptr, link);
   check(vkDeviceWaitIdle(device));
   EXPECT_EQ(chain.as<uint32_t>(), words(4, 7));
}

TEST_F(synchronization, work_waits_for_a_timeline_that_the_host_signals_later)
{
   NEEDS("timelineSemaphore", "VK_KHR_timeline_semaphore");
   const VkSemaphore gate = new_timeline(4);
   const VkSemaphore done = new_timeline(0);
   const uint64_t opened = 5;
   const uint64_t finished = uint64_t(1) << 40;
   const auto values =
      typed<VkTimelineSemaphoreSubmitInfo>({{}, nullptr, 1, &opened, 1, &finished});
   start(passing_on(0), nullptr, gate, done, &values);
   EXPECT_EQ(wait({gate, done}, {4, 1}, 5 * millisecond), VK_TIMEOUT);
   EXPECT_EQ(wait({gate, done}, {4, 1}, 0, VK_SEMAPHORE_WAIT_ANY_BIT), VK_SUCCESS);

   std::jthread opener([&] {
      set_first_word(8);
      signal(gate, 6);
   });
   ASSERT_EQ(wait({done}, {finished}, UINT64_MAX), VK_SUCCESS);
   EXPECT_EQ(chain.as<uint32_t>()[1], 8U);
   uint64_t value = 0;
   check(vkGetSemaphoreCounterValue(device, gate, &value));
   EXPECT_EQ(value, 6U);
}

TEST_F(synchronization, the_second_commands_order_work_too)
{
   NEEDS("synchronization2", "VK_KHR_synchronization2", "timelineSemaphore");
   const VkEvent event = create(vkCreateEvent, vkDestroyEvent, {});
   const auto order = typed<VkMemoryBarrier2>({{},
                                               nullptr,
                                               VK_PIPELINE_STAGE_2_COPY_BIT,
                                               VK_ACCESS_2_TRANSFER_WRITE_BIT,
                                               VK_PIPELINE_STAGE_2_COPY_BIT,
                                               VK_ACCESS_2_TRANSFER_READ_BIT});
   const auto dependency =
      typed<VkDependencyInfo>({.memoryBarrierCount = 1, .pMemoryBarriers = &order});
   const auto work = typed<VkCommandBufferSubmitInfo>(
      {.commandBuffer = record([&](VkCommandBuffer to) {
          pass_on(to, 0);
          vkCmdPipelineBarrier2(to, &dependency);
          pass_on(to, 1);
          vkCmdSetEvent2(to, event, &dependency);
          vkCmdWaitEvents2(to, 1, &event, &dependency);
          pass_on(to, 2);
          vkCmdResetEvent2(to, event, VK_PIPELINE_STAGE_2_COPY_BIT);
       })});
   const VkSemaphore line = new_timeline(0);
   const auto before = typed<VkSemaphoreSubmitInfo>({{}, nullptr, line, 1, all_commands});
   const auto after = typed<VkSemaphoreSubmitInfo>({{}, nullptr, line, 2, all_commands});
   const VkSubmitInfo2 batches[] = {
      typed<VkSubmitInfo2>({.signalSemaphoreInfoCount = 1, .pSignalSemaphoreInfos = &before}),
      typed<VkSubmitInfo2>({{}, nullptr, 0, 1, &before, 1, &work, 1, &after})};
   check(vkQueueSubmit2(host.queue, 2, batches, nullptr));
   ASSERT_EQ(wait({line}, {2}, UINT64_MAX), VK_SUCCESS);
   EXPECT_EQ(chain.as<uint32_t>(), words(4, 7));
   EXPECT_EQ(vkGetEventStatus(device, event), VK_EVENT_RESET);
}

TEST_F(synchronization, events_pass_between_the_host_and_the_device)
{
   const VkEvent go = create(vkCreateEvent, vkDestroyEvent, {});
   const VkEvent done = create(vkCreateEvent, vkDestroyEvent, {});
   EXPECT_EQ(vkGetEventStatus(device, go), VK_EVENT_RESET);
   check(vkSetEvent(device, go));
   EXPECT_EQ(vkGetEventStatus(device, go), VK_EVENT_SET);
   start(record([&](VkCommandBuffer to) {
      vkCmdWaitEvents(to, 1, &go, VK_PIPELINE_STAGE_HOST_BIT, all_commands, 0, nullptr, 0, nullptr,
                      0, nullptr);
      pass_on(to, 0);
      vkCmdSetEvent(to, done, all_commands);
      vkCmdResetEvent(to, go, all_commands);
   }));
   check(vkQueueWaitIdle(host.queue));
   EXPECT_EQ(chain.as<uint32_t>()[1], 7U);
   EXPECT_EQ(vkGetEventStatus(device, go), VK_EVENT_RESET);
   EXPECT_EQ(vkGetEventStatus(device, done), VK_EVENT_SET);
   check(vkResetEvent(device, done));
   EXPECT_EQ(vkGetEventStatus(device, done), VK_EVENT_RESET);
}

TEST_F(synchronization, a_query_is_read_in_either_width_until_the_host_resets_it)
{
   NEEDS("hostQueryReset", "VK_EXT_host_query_reset");
   const VkQueryPool pool = make_queries(VK_QUERY_TYPE_TIMESTAMP, 2);
   vkResetQueryPool(device, pool, 0, 2);
   start(record([&](VkCommandBuffer to) {
      vkCmdWriteTimestamp(to, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool, 0);
   }));
   uint64_t wide = 0;
   EXPECT_EQ(vkGetQueryPoolResults(device, pool, 0, 1, 8, &wide, 8,
                                   VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
             VK_SUCCESS);
   check(vkQueueWaitIdle(host.queue));
   EXPECT_NE(wide, 0U);

   const auto read_both = [&] {
      words narrow(6, 99);
      EXPECT_EQ(vkGetQueryPoolResults(device, pool, 0, 2, 24, narrow.data(), 12,
                                      VK_QUERY_RESULT_WITH_AVAILABILITY_BIT),
                VK_NOT_READY);
      return narrow;
   };
   EXPECT_EQ(read_both(), (words{uint32_t(wide), 1, 99, 99, 0, 99}));
   vkResetQueryPool(device, pool, 0, 1);
   EXPECT_EQ(read_both(), (words{99, 0, 99, 99, 0, 99}));
}

TEST_F(synchronization, a_reset_pool_forgets_its_commands)
{
   const VkCommandBuffer work = passing_on(0);
   check(vkResetCommandPool(device, command_pool, 0));
   vkTrimCommandPool(device, command_pool, 0);
   const auto begin = typed<VkCommandBufferBeginInfo>();
   check(vkBeginCommandBuffer(work, &begin));
   vkCmdFillBuffer(work, chain.handle, 12, 4, 3);
   check(vkEndCommandBuffer(work));
   start(work);
   check(vkQueueWaitIdle(host.queue));
   EXPECT_EQ(chain.as<uint32_t>(), (words{7, 0, 0, 3}));
}

} // namespace

} // namespace tepui::test
