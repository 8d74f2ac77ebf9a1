#include "gallium/drivers/amd/amd_device.h"

#include "compiler/targets/amd/descriptor_sizes.h"
#include "gallium/drivers/amd/capabilities.h"
#include "gallium/drivers/amd/encoder.h"
#include "gallium/drivers/amd/images.h"
#include "gallium/drivers/amd/queries.h"
#include "gallium/drivers/common/render_nodes.h"

#include <cstring>

namespace tepui::gallium::rdna {

namespace {

template <typename Words>
void store(const Words &words, std::byte *descriptor)
{
   std::memcpy(descriptor, words.data(), sizeof(words));
}

class amd_device final : public device {
public:
   amd_device(const capabilities &abilities, const amdgpu::connection &kernel)
      : device(abilities), shared(kernel), padding(shared.new_arena()),
        empty_batch(upload_commands(padding, {})), ring(kernel), queue(kernel.descriptor(), ring)
   {
   }

   std::unique_ptr<memory> allocate(uint64_t bytes) override
   {
      return shared.kernel.allocate(bytes);
   }

   image_layout lay_out(const image_description &description) const override
   {
      return within_limit(lay_out_image(description), max_allocation_bytes);
   }

   descriptor_sizes descriptor_bytes() const override { return amd::descriptor_bytes; }

   void describe(const buffer_range &buffer, std::byte *descriptor) override
   {
      store(descriptor_of(buffer), descriptor);
   }

   void describe(const texel_buffer_view &view, std::byte *descriptor) override
   {
      store(descriptor_of(view), descriptor);
   }

   void describe(const image_view &view, descriptor_type type, std::byte *descriptor) override
   {
      store(descriptor_of(view, type), descriptor);
   }

   void describe(const sampler_state &sampler, std::byte *descriptor) override
   {
      store(descriptor_of(sampler, shared), descriptor);
   }

   std::unique_ptr<program> compile(program_description description, diagnostics &log) override
   {
      return std::make_unique<amd_program>(shared, std::move(description), log);
   }

   std::unique_ptr<program> load_program(std::string_view bytes) override
   {
      return std::make_unique<amd_program>(shared, bytes);
   }

   std::unique_ptr<query_pool> create_query_pool(const query_description &queries) override
   {
      return std::make_unique<amd_query_pool>(shared, queries);
   }

   std::unique_ptr<timeline> create_timeline(uint64_t value) override
   {
      return queue.create_timeline(value);
   }

   std::unique_ptr<encoder> create_encoder() override { return rdna::create_encoder(shared); }

   void make_secondary(encoder &commands, const inherited_scope *scope) override
   {
      rdna::make_secondary(commands, scope);
   }

   void submit(const submission &work) override
   {
      std::vector<buffer_range> batches;
      for (const encoder *commands : work.encoders)
         batches.push_back(batch_of(*commands));
      if (batches.empty())
         batches.push_back(empty_batch);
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
   upload_arena padding;
   /// The kernel takes no job without commands.
   const buffer_range empty_batch;
   amdgpu::graphics_ring ring;
   drm::sync_queue queue;
};

class amd_adapter final : public adapter {
public:
   explicit amd_adapter(const drm::render_node &node)
      : kernel(node), abilities(capabilities_of(node, kernel.chip))
   {
   }

   const capabilities &supported() const override { return abilities; }
   format_support supported(VkFormat format) const override { return support_of(format); }
   std::unique_ptr<device> open() const override
   {
      return std::make_unique<amd_device>(abilities, kernel);
   }

   bool is_supported() const { return !kernel.chip.processor.empty(); }

private:
   const amdgpu::connection kernel;
   const capabilities abilities;
};

} // namespace

std::vector<std::unique_ptr<adapter>> find_adapters()
{
   return open_render_nodes<amd_adapter>(amdgpu::pci_vendor);
}

} // namespace tepui::gallium::rdna
