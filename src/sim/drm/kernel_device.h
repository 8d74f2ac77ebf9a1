#pragma once

#include "sim/drm/address_space.h"
#include "sim/drm/buffers.h"
#include "sim/drm/fault.h"
#include "sim/drm/sync_object.h"

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <span>
#include <string_view>

namespace tepui::sim {

struct device_identity {
   /// The kernel driver's name and version.
   std::string_view driver;
   int major;
   int minor;
   uint16_t vendor;
   uint16_t product;
   uint8_t revision;
};

/// What every DRM driver does: the version, capabilities, closing buffers, sync objects, and one
/// thread that runs jobs in order. A process has one device, however often it opens the node.
class kernel_device {
public:
   explicit kernel_device(const device_identity &identity) : identity(identity) {}
   virtual ~kernel_device() = default;

   /// Returns 0, or a value of errno.
   int control(unsigned long request, void *argument);
   int file() const { return buffers.file(); }

   const device_identity identity;

protected:
   /// It runs unlocked, on the mappings as they are when it starts.
   using job = std::function<void(const address_space &)>;

   // These are called with the device locked.

   /// Takes the number of an ioctl less DRM_COMMAND_BASE. Throws a refusal.
   virtual void control_driver(unsigned number, void *argument) = 0;
   /// If the work faults, the message is printed, `on_fault` is called locked, and the fence is
   /// signaled all the same, as after a reset.
   fence enqueue(job work, std::function<void()> on_fault);
   /// The deadline is in nanoseconds of CLOCK_MONOTONIC. Returns false if it passes first.
   bool wait_for(fence awaited, int64_t deadline);
   fence last_fence() const { return submitted; }
   sync_object &sync_object_at(uint32_t handle);
   /// Refuses a point that nothing will signal, unless the flags ask to wait until something will.
   fence fence_at(uint32_t handle, uint64_t point, uint32_t flags);
   /// Says what was asked for, and refuses it.
   [[noreturn]] void refuse_unknown(std::string_view kind, uint64_t number) const;

   buffer_store buffers;
   address_space addresses;

private:
   void control_core(unsigned long request, void *argument);
   void control_sync_object(unsigned long request, void *argument);
   bool wait_until(const std::function<bool()> &is_done, int64_t deadline);
   uint32_t wait_for_points(std::span<const uint32_t> handles, const uint64_t *points,
                            uint32_t flags, int64_t deadline);
   void run_jobs();

   std::mutex mutex;
   std::condition_variable_any changed;
   std::deque<std::pair<job, std::function<void()>>> jobs;
   fence submitted = 0;
   fence completed = 0;
   uint32_t last_sync_object = 0;
   std::map<uint32_t, sync_object> sync_objects;
};

/// Each simulator defines this. It is called once, and the device lasts as long as the process.
kernel_device *create_kernel_device();

/// The array that an ioctl's argument points to.
template <typename Element>
std::span<Element> user_array(uint64_t address, size_t count)
{
   return {reinterpret_cast<Element *>(address), count};
}

/// Nanoseconds of CLOCK_MONOTONIC.
int64_t monotonic_time();

} // namespace tepui::sim
