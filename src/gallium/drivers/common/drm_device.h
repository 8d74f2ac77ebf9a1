#pragma once

#include "gallium/drivers/common/counter_pool.h"
#include "gallium/winsys/drm/render_node.h"
#include "gallium/winsys/drm/sync_queue.h"

/// The adapter and the queue of any GPU behind a render node. `Driver` is the rest of a `device`,
/// made from its capabilities and a `Driver::connection`. It also has:
///
///    static capabilities capabilities_of(const drm::render_node &, const chip_info &);
///    static format_support support_of(VkFormat);
///    drm::ring &ring();
///    buffer_range batch_for(const encoder *);  // for null, one that does nothing
namespace tepui::gallium {

template <typename Driver>
class drm_device final : public Driver {
public:
   drm_device(const capabilities &abilities, const typename Driver::connection &kernel)
      : Driver(abilities, kernel), kernel(kernel), queue(kernel.descriptor(), Driver::ring())
   {
   }

   std::unique_ptr<timeline> create_timeline(uint64_t value) override
   {
      return queue.create_timeline(value);
   }

   void submit(const submission &work) override
   {
      std::vector<buffer_range> batches;
      for (const encoder *commands : work.encoders)
         batches.push_back(Driver::batch_for(commands));
      // The kernel takes no job without commands.
      if (batches.empty())
         batches.push_back(Driver::batch_for(nullptr));
      queue.submit(work, std::move(batches));
   }

   bool wait(std::span<const timeline_point> points, bool needs_all, uint64_t nanoseconds) override
   {
      return queue.wait(points, needs_all, nanoseconds);
   }

   uint64_t timestamp() const override
   {
      return nanoseconds_in(kernel.clock(), kernel.chip.clock_kilohertz);
   }

private:
   const typename Driver::connection &kernel;
   /// Its thread stops before the ring goes.
   drm::sync_queue queue;
};

template <typename Driver>
class drm_adapter final : public adapter {
public:
   explicit drm_adapter(const drm::render_node &node)
      : kernel(node), abilities(Driver::capabilities_of(node, kernel.chip))
   {
   }

   /// One for each node of a vendor that can be opened, and whose chip is supported.
   static std::vector<std::unique_ptr<adapter>> find_all(uint16_t vendor_id)
   {
      std::vector<std::unique_ptr<adapter>> found;
      for (const drm::render_node &node : drm::find_render_nodes(vendor_id)) {
         try {
            auto opened = std::make_unique<drm_adapter>(node);
            if (opened->kernel.chip.is_supported)
               found.push_back(std::move(opened));
         } catch (const device_error &) {
            // The node is not ours to use, or belongs to another kernel driver.
         }
      }
      return found;
   }

   const capabilities &supported() const override { return abilities; }
   format_support supported(VkFormat format) const override { return Driver::support_of(format); }
   std::unique_ptr<device> open() const override
   {
      return std::make_unique<drm_device<Driver>>(abilities, kernel);
   }

private:
   const typename Driver::connection kernel;
   const capabilities abilities;
};

} // namespace tepui::gallium
