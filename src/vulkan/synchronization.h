#pragma once

#include "vulkan/device.h"

namespace tepui::vulkan {

/// It is signalled while its timeline is at `goal`, so resetting moves the goal on.
struct fence : object {
   fence(gallium::device &driver, bool is_signalled) : line(driver.create_timeline(is_signalled)) {}

   gallium::timeline_point point() const { return {line.get(), goal}; }

   std::unique_ptr<gallium::timeline> line;
   uint64_t goal = 1;
};

/// A binary semaphore counts its signals, and a wait is for the latest one.
struct semaphore : object {
   semaphore(gallium::device &driver, const VkSemaphoreTypeCreateInfo *type)
      : is_binary(!type || type->semaphoreType == VK_SEMAPHORE_TYPE_BINARY),
        line(driver.create_timeline(is_binary ? 0 : type->initialValue))
   {
   }

   gallium::timeline_point to_wait(uint64_t value = 0) const
   {
      return {line.get(), is_binary ? signals : value};
   }

   gallium::timeline_point to_signal(uint64_t value = 0)
   {
      return {line.get(), is_binary ? ++signals : value};
   }

   const bool is_binary;
   std::unique_ptr<gallium::timeline> line;
   uint64_t signals = 0;
};

struct event : object {
   explicit event(gallium::device &driver) : word(driver.allocate(sizeof(uint32_t))) {}

   std::atomic_ref<uint32_t> state() const
   {
      return std::atomic_ref(*reinterpret_cast<uint32_t *>(word->data));
   }

   std::unique_ptr<gallium::memory> word;
};

} // namespace tepui::vulkan

TEPUI_HANDLE(VkFence, fence);
TEPUI_HANDLE(VkSemaphore, semaphore);
TEPUI_HANDLE(VkEvent, event);
