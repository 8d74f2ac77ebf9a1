#include "gallium/drivers/intel/intel_device.h"

#include "gallium/drivers/common/drm_device.h"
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

class intel_device : public device {
public:
   using connection = i915::connection;
   static constexpr auto capabilities_of = xe::capabilities_of;
   static constexpr auto support_of = xe::support_of;

   intel_device(const capabilities &abilities, const i915::connection &kernel)
      : device(abilities), shared(kernel), idle(xe::create_encoder(shared))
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

   std::unique_ptr<encoder> create_encoder() override { return xe::create_encoder(shared); }

   /// Every encoder sets the state that it needs, so a secondary one is no different.
   void make_secondary(encoder &commands, const inherited_scope *) override { commands.reset(); }

protected:
   drm::ring &ring() { return shared.context; }
   buffer_range batch_for(const encoder *commands) const
   {
      return prepare_batch(commands ? *commands : *idle);
   }

private:
   gpu shared;
   const std::unique_ptr<encoder> idle;
};

} // namespace

std::vector<std::unique_ptr<adapter>> find_adapters()
{
   return drm_adapter<intel_device>::find_all(i915::pci_vendor);
}

} // namespace tepui::gallium::xe
