#pragma once

#include "gallium/winsys/drm/render_node.h"
#include "gallium/winsys/drm/sync_queue.h"

struct amdgpu_device;
struct amdgpu_context;

namespace tepui::gallium::amdgpu {

constexpr uint16_t pci_vendor = 0x1002;

struct chip_info : drm::chip_info {
   /// As LLVM names it. Empty for a chip that is not RDNA2.
   std::string_view processor;
   bool is_integrated = false;
   uint32_t compute_units = 0;
   /// A bit for each that works.
   uint32_t render_backend_mask = 0;
};

/// An open render node. Any thread may call it.
class connection {
public:
   explicit connection(const drm::render_node &node);
   connection(const connection &) = delete;
   ~connection();

   /// System memory that the GPU snoops. Every job may use it, so jobs need no list of buffers.
   std::unique_ptr<memory> allocate(uint64_t bytes) const;
   /// The counter that timestamps are taken from.
   uint64_t clock() const;
   int descriptor() const;

   amdgpu_device *handle = nullptr;
   chip_info chip;

private:
   void identify_chip();
};

/// The graphics ring, in a context of its own.
class graphics_ring final : public drm::ring {
public:
   explicit graphics_ring(const connection &kernel);
   graphics_ring(const graphics_ring &) = delete;
   ~graphics_ring();

   /// There must be a batch, and each is a multiple of 8 words long.
   void submit(const drm::job &work) override;
   bool was_reset() const override;

private:
   const connection &kernel;
   amdgpu_context *context = nullptr;
};

} // namespace tepui::gallium::amdgpu
