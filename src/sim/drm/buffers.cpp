#include "sim/drm/buffers.h"

#include "sim/drm/fault.h"

#include <cerrno>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

namespace tepui::sim {

constexpr uint64_t file_bytes = uint64_t(1) << 40;

buffer_store::buffer_store() : descriptor(memfd_create("tepui-simulated-device", MFD_CLOEXEC))
{
   if (descriptor < 0 || ftruncate(descriptor, file_bytes) != 0)
      throw refusal{errno};
   void *mapped =
      mmap(nullptr, file_bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, descriptor, 0);
   if (mapped == MAP_FAILED)
      throw refusal{errno};
   // A core dump would read every page into existence.
   madvise(mapped, file_bytes, MADV_DONTDUMP);
   base = static_cast<std::byte *>(mapped);
}

uint32_t buffer_store::create(uint64_t bytes)
{
   if (bytes == 0)
      throw refusal{EINVAL};
   if (bytes > file_bytes - used)
      throw refusal{ENOMEM};
   const uint64_t size = (bytes + page_bytes - 1) / page_bytes * page_bytes;
   buffers[++last_handle] = {used, size, base + used};
   used += size;
   return last_handle;
}

const buffer &buffer_store::at(uint32_t handle) const
{
   const auto found = buffers.find(handle);
   if (found == buffers.end())
      throw refusal{ENOENT};
   return found->second;
}

void buffer_store::close(uint32_t handle)
{
   const buffer &closed = at(handle);
   fallocate(descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, off_t(closed.offset),
             off_t(closed.size));
   buffers.erase(handle);
}

} // namespace tepui::sim
