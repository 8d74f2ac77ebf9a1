#include "gallium/drivers/amd/amd_device.h"

#include "compiler/targets/amd/descriptor_sizes.h"
#include "gallium/drivers/amd/capabilities.h"
#include "gallium/drivers/amd/encoder.h"
#include "gallium/drivers/amd/images.h"
#include "gallium/drivers/amd/queries.h"
#include "gallium/drivers/common/drm_device.h"

#include <cstring>

namespace tepui::gallium::rdna {

namespace {

template <typename Words>
void store(const Words &words, std::byte *descriptor)
{
   std::memcpy(descriptor, words.data(), sizeof(words));
}

class amd_device : public device {
public:
   using connection = amdgpu::connection;
   static constexpr auto capabilities_of = rdna::capabilities_of;
   static constexpr auto support_of = rdna::support_of;

   amd_device(const capabilities &abilities, const amdgpu::connection &kernel)
      : device(abilities), shared(kernel), padding(shared.new_arena()),
        empty_batch(upload_commands(padding, {})), graphics(kernel)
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

   std::unique_ptr<encoder> create_encoder() override { return rdna::create_encoder(shared); }

   void make_secondary(encoder &commands, const inherited_scope *scope) override
   {
      rdna::make_secondary(commands, scope);
   }

protected:
   drm::ring &ring() { return graphics; }
   buffer_range batch_for(const encoder *commands) const
   {
      return commands ? batch_of(*commands) : empty_batch;
   }

private:
   gpu shared;
   upload_arena padding;
   const buffer_range empty_batch;
   amdgpu::graphics_ring graphics;
};

} // namespace

std::vector<std::unique_ptr<adapter>> find_adapters()
{
   return drm_adapter<amd_device>::find_all(amdgpu::pci_vendor);
}

} // namespace tepui::gallium::rdna
