#include "gallium/drivers/cpu/cpu_device.h"

#include "gallium/drivers/cpu/capabilities.h"
#include "gallium/drivers/cpu/encoder.h"
#include "gallium/drivers/cpu/images/images.h"
#include "gallium/drivers/cpu/program.h"
#include "gallium/drivers/cpu/queries.h"
#include "gallium/drivers/cpu/queue.h"

#include <fmt/format.h>

#include <cstdlib>
#include <cstring>

namespace tepui::gallium::cpu {

namespace {

class host_memory final : public memory {
public:
   /// calloc takes large blocks fresh from the system, and so does not touch their pages.
   explicit host_memory(uint64_t bytes)
      : block(bytes <= max_allocation_bytes ? std::calloc(1, bytes + 2 * alignment) : nullptr)
   {
      if (!block) {
         throw device_error(VK_ERROR_OUT_OF_DEVICE_MEMORY,
                            fmt::format("cannot allocate {} bytes", bytes));
      }
      address = (reinterpret_cast<device_address>(block) + alignment - 1) & ~(alignment - 1);
      data = host_pointer(address);
      size = bytes;
   }
   host_memory(const host_memory &) = delete;
   ~host_memory() override { std::free(block); }

private:
   /// As much follows the end, so that a vector load that starts inside is harmless.
   static constexpr uint64_t alignment = 256;

   void *const block;
};

class cpu_device final : public device {
public:
   using device::device;

   std::unique_ptr<memory> allocate(uint64_t bytes) override
   {
      return std::make_unique<host_memory>(bytes);
   }

   image_layout lay_out(const image_description &description) const override
   {
      return lay_out_image(description);
   }

   descriptor_sizes descriptor_bytes() const override { return host::descriptor_bytes; }

   void describe(const buffer_range &buffer, std::byte *descriptor) override
   {
      const host::buffer_descriptor described = descriptor_of(buffer);
      std::memcpy(descriptor, &described, sizeof(described));
   }

   void describe(const texel_buffer_view &view, std::byte *descriptor) override
   {
      write_descriptor(view, descriptor);
   }

   void describe(const image_view &view, descriptor_type, std::byte *descriptor) override
   {
      write_descriptor(view, descriptor);
   }

   void describe(const sampler_state &sampler, std::byte *descriptor) override
   {
      write_descriptor(sampler, descriptor);
   }

   std::unique_ptr<program> compile(program_description description, diagnostics &log) override
   {
      return std::make_unique<cpu_program>(std::move(description), log);
   }

   std::unique_ptr<program> load_program(std::string_view bytes) override
   {
      return std::make_unique<cpu_program>(bytes);
   }

   std::unique_ptr<query_pool> create_query_pool(const query_description &queries) override
   {
      return std::make_unique<cpu_query_pool>(queries);
   }

   std::unique_ptr<timeline> create_timeline(uint64_t value) override
   {
      return only_queue.create_timeline(value);
   }

   std::unique_ptr<encoder> create_encoder() override { return std::make_unique<cpu_encoder>(); }

   void make_secondary(encoder &commands, const inherited_scope *) override { commands.reset(); }

   void submit(const submission &work) override { only_queue.submit(work); }

   bool wait(std::span<const timeline_point> points, bool needs_all, uint64_t nanoseconds) override
   {
      return only_queue.wait(points, needs_all, nanoseconds);
   }

   uint64_t timestamp() const override { return nanoseconds_now(); }

private:
   queue only_queue;
};

class cpu_adapter final : public adapter {
public:
   const capabilities &supported() const override { return abilities; }
   format_support supported(VkFormat format) const override { return support_of(format); }
   std::unique_ptr<device> open() const override { return std::make_unique<cpu_device>(abilities); }

private:
   const capabilities abilities = host_capabilities();
};

} // namespace

std::unique_ptr<adapter> create_adapter()
{
   return std::make_unique<cpu_adapter>();
}

} // namespace tepui::gallium::cpu
