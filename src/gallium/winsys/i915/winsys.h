#pragma once

#include "gallium/winsys/drm/render_node.h"
#include "gallium/winsys/drm/sync_queue.h"

#include <map>

namespace tepui::gallium::i915 {

constexpr uint16_t pci_vendor = 0x8086;

struct chip_info : drm::chip_info {
   uint32_t execution_units = 0;
};

/// An open render node. Any thread may call it.
class connection {
public:
   explicit connection(const drm::render_node &node);
   connection(const connection &) = delete;
   ~connection();

   /// The counter that timestamps are taken from.
   uint64_t clock() const;
   int descriptor() const { return file; }

   chip_info chip;

private:
   /// 0 if the kernel does not know it.
   int parameter(int which) const;

   const int file;
};

/// The render engine, in a context with addresses of its own. Any thread may call it, and it
/// outlives its memory.
class render_context final : public drm::ring {
public:
   explicit render_context(const connection &kernel);
   render_context(const render_context &) = delete;
   ~render_context();

   /// System memory, coherent through the last-level cache, at free addresses within a zone.
   std::unique_ptr<memory> allocate(uint64_t bytes, buffer_range zone);
   /// From an address to the end of its memory. Empty if nothing is there.
   std::span<const std::byte> bytes_at(device_address address) const;

   /// There must be a batch, and each starts and ends at a multiple of 8 bytes.
   void submit(const drm::job &work) override;
   bool was_reset() const override;

private:
   class buffer_object;

   device_address free_address(uint64_t bytes, buffer_range zone) const;
   const buffer_object *buffer_at(device_address address) const;
   void execute(buffer_range batch, const drm::sync_points &waits, const drm::sync_points &signals);

   const connection &kernel;
   uint32_t id = 0;
   mutable std::mutex mutex;
   std::map<device_address, const buffer_object *> buffers;
};

} // namespace tepui::gallium::i915
