#include "gallium/drivers/intel/intel_device.h"

#include "gallium/drivers/common/counter_pool.h"
#include "gallium/drivers/common/render_nodes.h"
#include "gallium/drivers/intel/capabilities.h"
#include "gallium/drivers/intel/encoder.h"
#include "gallium/drivers/intel/images.h"
#include "gallium/drivers/intel/program.h"
#include "gallium/drivers/intel/zones.h"

#include <cstring>

namespace tepui::gallium::xe {

namespace {

void store_handle(uint32_t handle, std::byte *descriptor)
{
   std::memcpy(descriptor, &handle, sizeof(handle));
}

class intel_device final : public device {
public:
   intel_device(const capabilities &abilities, const i915::connection &kernel)
      : device(abilities), shared(kernel), idle(xe::create_encoder(shared)),
        queue(kernel.descriptor(), shared.context)
   {
      idle->finish();
   }

   std::unique_ptr<memory> allocate(uint64_t bytes) override
   {
      return shared.allocate(bytes, zones::general);
   }

   image_layout lay_out(const image_description &description) const override
   {
      return within_limit(lay_out_image(description), max_allocation_bytes);
   }

   descriptor_sizes descriptor_bytes() const override { return intel::descriptor_bytes; }

   void describe(const buffer_range &buffer, std::byte *descriptor) override
   {
      store_handle(shared.handle_of(state_of(buffer)), descriptor);
      store_handle(shared.handle_of(state_of(in_whole_blocks(buffer))),
                   descriptor + block_handle_offset);
   }

   void describe(const texel_buffer_view &view, std::byte *descriptor) override
   {
      store_handle(shared.handle_of(state_of(view)), descriptor);
   }

   void describe(const image_view &view, descriptor_type type, std::byte *descriptor) override
   {
      store_handle(shared.handle_of(state_of(view, type)), descriptor);
   }

   void describe(const sampler_state &sampler, std::byte *descriptor) override
   {
      store_handle(shared.handle_of(sampler), descriptor);
   }

   std::unique_ptr<program> compile(program_description description, diagnostics &log) override
   {
      return std::make_unique<intel_program>(shared, std::move(description), log);
   }

   std::unique_ptr<program> load_program(std::string_view bytes) override
   {
      return std::make_unique<intel_program>(shared, bytes);
   }

   std::unique_ptr<query_pool> create_query_pool(const query_description &queries) override
   {
      if (queries.type != VK_QUERY_TYPE_TIMESTAMP)
         throw device_error(VK_ERROR_FEATURE_NOT_PRESENT,
                            "the device's only queries are timestamps");
      return std::make_unique<counter_pool>(queries.count, 0, shared.kernel.chip.clock_kilohertz,
                                            [&](uint64_t bytes) { return allocate(bytes); });
   }

   std::unique_ptr<timeline> create_timeline(uint64_t value) override
   {
      return queue.create_timeline(value);
   }

   std::unique_ptr<encoder> create_encoder() override { return xe::create_encoder(shared); }

   /// Every encoder sets the state that it needs, so a secondary one is no different.
   void make_secondary(encoder &commands, const inherited_scope *) override { commands.reset(); }

   void submit(const submission &work) override
   {
      std::vector<buffer_range> batches;
      for (const encoder *commands : work.encoders)
         batches.push_back(prepare_batch(*commands));
      if (batches.empty())
         batches.push_back(prepare_batch(*idle));
      queue.submit(work, std::move(batches));
   }

   bool wait(std::span<const timeline_point> points, bool needs_all, uint64_t nanoseconds) override
   {
      return queue.wait(points, needs_all, nanoseconds);
   }

   uint64_t timestamp() const override
   {
      return nanoseconds_in(shared.kernel.clock(), shared.kernel.chip.clock_kilohertz);
   }

private:
   gpu shared;
   /// The kernel takes no job without commands.
   const std::unique_ptr<encoder> idle;
   drm::sync_queue queue;
};

class intel_adapter final : public adapter {
public:
   explicit intel_adapter(const drm::render_node &node)
      : kernel(node), abilities(capabilities_of(node, kernel.chip))
   {
   }

   const capabilities &supported() const override { return abilities; }
   format_support supported(VkFormat format) const override { return support_of(format); }
   std::unique_ptr<device> open() const override
   {
      return std::make_unique<intel_device>(abilities, kernel);
   }

   bool is_supported() const { return kernel.chip.is_supported; }

private:
   const i915::connection kernel;
   const capabilities abilities;
};

} // namespace

std::vector<std::unique_ptr<adapter>> find_adapters()
{
   return open_render_nodes<intel_adapter>(i915::pci_vendor);
}

} // namespace tepui::gallium::xe
