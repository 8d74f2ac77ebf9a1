#include "vulkan/command_buffer.h"
#include "vulkan/synchronization.h"

namespace tepui::vulkan {
namespace {

struct batch {
   std::vector<gallium::timeline_point> waits;
   std::vector<const gallium::encoder *> encoders;
   std::vector<gallium::timeline_point> signals;
};

batch gather_batch(const VkSubmitInfo &info)
{
   const auto *values = find_in_chain<VkTimelineSemaphoreSubmitInfo>(info.pNext);
   batch work;
   for (uint32_t i = 0; i < info.waitSemaphoreCount; i++) {
      const semaphore &awaited = *info.pWaitSemaphores[i];
      work.waits.push_back(
         awaited.to_wait(awaited.is_binary ? 0 : values->pWaitSemaphoreValues[i]));
   }
   for (const VkCommandBuffer commands : std::span(info.pCommandBuffers, info.commandBufferCount))
      work.encoders.push_back(commands->encoder.get());
   for (uint32_t i = 0; i < info.signalSemaphoreCount; i++) {
      semaphore &signalled = *info.pSignalSemaphores[i];
      work.signals.push_back(
         signalled.to_signal(signalled.is_binary ? 0 : values->pSignalSemaphoreValues[i]));
   }
   return work;
}

batch gather_batch(const VkSubmitInfo2 &info)
{
   batch work;
   for (const auto &wait : std::span(info.pWaitSemaphoreInfos, info.waitSemaphoreInfoCount))
      work.waits.push_back(wait.semaphore->to_wait(wait.value));
   for (const auto &commands : std::span(info.pCommandBufferInfos, info.commandBufferInfoCount))
      work.encoders.push_back(commands.commandBuffer->encoder.get());
   for (const auto &signal : std::span(info.pSignalSemaphoreInfos, info.signalSemaphoreInfoCount))
      work.signals.push_back(signal.semaphore->to_signal(signal.value));
   return work;
}

template <typename Info>
VkResult submit_batches(queue &target, std::span<const Info> infos, VkFence fence)
{
   for (const Info &info : infos) {
      batch work = gather_batch(info);
      if (fence && &info == &infos.back())
         work.signals.push_back(fence->point());
      target.submit(work.waits, work.encoders, std::move(work.signals));
   }
   if (fence && infos.empty())
      target.submit({}, {}, {fence->point()});
   return VK_SUCCESS;
}

} // namespace

queue::queue(VkDevice owner, gallium::device &driver)
   : device(owner), progress(driver.create_timeline(0))
{
}

gallium::timeline_point queue::submit(std::span<const gallium::timeline_point> waits,
                                      std::span<const gallium::encoder *const> encoders,
                                      std::vector<gallium::timeline_point> signals)
{
   const gallium::timeline_point done{progress.get(), submissions + 1};
   signals.push_back(done);
   device->driver->submit({waits, encoders, signals});
   submissions = done.value;
   return done;
}

VkResult queue_submit(VkQueue queue, uint32_t count, const VkSubmitInfo *infos, VkFence fence)
{
   return submit_batches(*queue, std::span(infos, count), fence);
}

VkResult queue_submit2(VkQueue queue, uint32_t count, const VkSubmitInfo2 *infos, VkFence fence)
{
   return submit_batches(*queue, std::span(infos, count), fence);
}

VkResult queue_wait_idle(VkQueue queue)
{
   return queue->device->wait(queue->last_submission());
}

} // namespace tepui::vulkan
