// The functions that a simulator replaces in the process that preloads it. libdrm lists the
// simulated device and no other, so no real GPU is ever reached, and nothing is made under /dev.

#include "sim/drm/kernel_device.h"

#include <xf86drm.h>

#include <atomic>
#include <cerrno>
#include <cstdarg>
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

namespace tepui::sim {
namespace {

/// ANV keeps the path in 20 bytes.
char node_path[] = "/dev/dri/renderD191";
constexpr unsigned node_major = 226, node_minor = 191;

/// Most processes that inherit the preload never ask for the device.
std::atomic<kernel_device *> started_device;

kernel_device &the_device()
{
   static kernel_device *const device = started_device = create_kernel_device();
   return *device;
}

bool is_node(const char *path)
{
   return path && std::string_view(path) == node_path;
}

bool is_device_file(int file)
{
   const kernel_device *device = started_device;
   struct stat given, own;
   return device && fstat(file, &given) == 0 && fstat(device->file(), &own) == 0 &&
          given.st_dev == own.st_dev && given.st_ino == own.st_ino;
}

drmDevicePtr description()
{
   const device_identity &identity = the_device().identity;
   static char *nodes[DRM_NODE_MAX] = {nullptr, nullptr, node_path};
   static drmPciBusInfo bus = {.bus = 1};
   static drmPciDeviceInfo product = {.vendor_id = identity.vendor,
                                      .device_id = identity.product,
                                      .revision_id = identity.revision};
   static drmDevice device = {nodes, 1 << DRM_NODE_RENDER, DRM_BUS_PCI, {&bus}, {&product}};
   return &device;
}

template <typename Function>
Function *next_definition(Function *, const char *name)
{
   return reinterpret_cast<Function *>(dlsym(RTLD_NEXT, name));
}

} // namespace
} // namespace tepui::sim

using namespace tepui::sim;

#define HOOK extern "C" __attribute__((visibility("default")))

HOOK int drmGetDevices2(uint32_t, drmDevicePtr devices[], int room)
{
   if (devices && room > 0)
      devices[0] = description();
   return !devices || room > 0;
}

HOOK int drmGetDevice2(int file, uint32_t, drmDevicePtr *device)
{
   if (!is_device_file(file))
      return -ENODEV;
   *device = description();
   return 0;
}

HOOK void drmFreeDevice(drmDevicePtr *device)
{
   if (device)
      *device = nullptr;
}

HOOK void drmFreeDevices(drmDevicePtr[], int) {}

// The C library's headers rename and wrap these, so they are defined under labels. Each has a twin
// for large files, which on a 64-bit system is the same function.

HOOK int open_hook(const char *path, int flags, ...) asm("open");
HOOK int open_twin(const char *path, int flags, ...) asm("open64") __attribute__((alias("open")));
HOOK int stat_hook(const char *path, struct stat *status) asm("stat");
HOOK int stat_twin(const char *path, struct stat *status) asm("stat64")
   __attribute__((alias("stat")));

int open_hook(const char *path, int flags, ...)
{
   static const auto original = next_definition(open_hook, "open64");
   if (is_node(path))
      return fcntl(the_device().file(), F_DUPFD_CLOEXEC, 0);
   va_list rest;
   va_start(rest, flags);
   const bool has_mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE;
   const mode_t mode = has_mode ? va_arg(rest, mode_t) : 0;
   va_end(rest);
   return original(path, flags, mode);
}

int stat_hook(const char *path, struct stat *status)
{
   static const auto original = next_definition(stat_hook, "stat64");
   if (!is_node(path))
      return original(path, status);
   *status = {};
   status->st_mode = S_IFCHR | 0666;
   status->st_rdev = makedev(node_major, node_minor);
   return 0;
}

HOOK int ioctl(int file, unsigned long request, ...) noexcept
{
   static const auto original = next_definition(ioctl, "ioctl");
   va_list rest;
   va_start(rest, request);
   void *argument = va_arg(rest, void *);
   va_end(rest);
   if (!is_device_file(file))
      return original(file, request, argument);
   const int error = the_device().control(request, argument);
   if (error)
      errno = error;
   return error ? -1 : 0;
}
