#pragma once

#include <cstddef>
#include <cstdint>
#include <map>

namespace tepui::sim {

constexpr uint64_t page_bytes = 4096;

struct buffer {
   /// In the device's file, so it is also what the driver gives to mmap.
   uint64_t offset;
   uint64_t size;
   std::byte *data;
};

/// GEM objects. They are ranges of one sparse memfd, which is also the device's file: mmap then
/// needs no hook. No range is used twice, so a pointer to a freed buffer is harmless.
class buffer_store {
public:
   buffer_store();

   int file() const { return descriptor; }
   /// Returns the handle of a buffer of zeros.
   uint32_t create(uint64_t bytes);
   const buffer &at(uint32_t handle) const;
   void close(uint32_t handle);

private:
   int descriptor;
   std::byte *base;
   uint64_t used = page_bytes;
   uint32_t last_handle = 0;
   std::map<uint32_t, buffer> buffers;
};

} // namespace tepui::sim
