#include "gallium/drivers/intel/encoder.h"

#include "gallium/drivers/common/counter_pool.h"
#include "gallium/drivers/intel/compute_encoder.h"
#include "gallium/drivers/intel/transfers.h"

namespace tepui::gallium::xe {

namespace {

class intel_encoder final : public compute_encoder {
public:
   explicit intel_encoder(gpu &owner) : out(owner) {}

   void reset() override
   {
      out.reset();
      bound = {};
   }

   void finish() override
   {
      out.stream.stall();
      batch = out.stream.upload(out.uploads);
   }

   upload_space upload(uint64_t bytes) override { return out.uploads.allocate(bytes); }

   void execute(const encoder &secondary) override
   {
      out.append(static_cast<const intel_encoder &>(secondary).out);
   }

   // Bindings

   void bind_program(VkPipelineBindPoint point, const program &code) override
   {
      bindings_at(point).program = static_cast<const intel_program *>(&code);
   }

   void bind_set(VkPipelineBindPoint point, uint32_t set, device_address address) override
   {
      bindings_at(point).sets[set] = address;
   }

   void bind_dynamic_buffers(VkPipelineBindPoint point, uint32_t first,
                             std::span<const buffer_range> buffers) override
   {
      std::ranges::copy(buffers, bindings_at(point).dynamic_buffers.begin() + first);
   }

   void push_constants(VkPipelineBindPoint point, uint32_t offset,
                       std::span<const std::byte> bytes) override
   {
      // Any queue may push to all stages.
      if (point == VK_PIPELINE_BIND_POINT_COMPUTE)
         std::ranges::copy(bytes, bound.push_constants.begin() + offset);
   }

   // Compute

   void dispatch(std::array<uint32_t, 3> first, std::array<uint32_t, 3> count) override
   {
      out.dispatch(bound, first, count);
   }

   void dispatch_indirect(device_address address) override
   {
      out.dispatch_indirect(bound, address);
   }

   // Transfers

   void copy(device_address source, device_address destination, uint64_t bytes) override
   {
      copy_rows(out, {source}, {destination}, {bytes});
   }

   void fill(buffer_range destination, uint32_t word) override
   {
      fill_rows(out, std::as_bytes(std::span(&word, 1)), {destination.address}, {destination.size});
   }

   void copy(device_address source, const image &destination,
             const VkBufferImageCopy &region) override
   {
      const texel_box box = box_of(destination, region);
      copy_rows(out, rows_of(source, region, box.plane), box.rows(), size_of(box));
   }

   void copy(const image &source, device_address destination,
             const VkBufferImageCopy &region) override
   {
      const texel_box box = box_of(source, region);
      copy_rows(out, box.rows(), rows_of(destination, region, box.plane), size_of(box));
   }

   void copy(const image &source, const image &destination, const VkImageCopy &region) override
   {
      copy_image(out, source, destination, region);
   }

   void clear(const image &destination, const VkImageSubresourceRange &range,
              const VkClearValue &value) override
   {
      clear_image(out, destination, range, value);
   }

   // Order

   void barrier(const memory_barrier &) override { out.stream.barrier(); }

   void write_event(device_address word, bool is_set) override
   {
      out.stream.stall();
      out.stream.write(word, is_set);
   }

   void wait_for_event(device_address word) override
   {
      out.stream.wait_for(word, 1);
      out.stream.barrier();
   }

   // Queries. Commands on one query are in order with no barrier from the application.

   void reset_queries(query_pool &pool, uint32_t first, uint32_t count) override
   {
      out.stream.barrier();
      fill(own(pool).range_of(first, count), 0);
      out.stream.stall();
   }

   void write_timestamp(query_pool &pool, uint32_t query) override
   {
      out.stream.stall(intel::pipe_control::timestamp, own(pool).address_of(query));
   }

   void copy_query_results(query_pool &pool, uint32_t first, uint32_t count,
                           device_address destination, uint64_t stride,
                           VkQueryResultFlags flags) override
   {
      out.stream.barrier();
      const auto constants = own(pool).copying(first, count, destination, stride, flags);
      out.run_internal(counter_pool::copy_glsl, std::as_bytes(std::span(&constants, 1)),
                       constants.workgroups());
   }

   buffer_range prepare_batch() const
   {
      out.fill_tables();
      return batch;
   }

private:
   static const counter_pool &own(query_pool &pool) { return static_cast<counter_pool &>(pool); }

   static texel_box box_of(const image &whole, const VkBufferImageCopy &region)
   {
      return {whole, region.imageSubresource.aspectMask, region.imageSubresource,
              region.imageOffset, region.imageExtent};
   }

   compute_bindings &bindings_at(VkPipelineBindPoint point)
   {
      if (point != VK_PIPELINE_BIND_POINT_COMPUTE)
         refuse();
      return bound;
   }

   recorder out;
   compute_bindings bound;
   buffer_range batch;
};

} // namespace

std::unique_ptr<encoder> create_encoder(gpu &owner)
{
   return std::make_unique<intel_encoder>(owner);
}

buffer_range prepare_batch(const encoder &commands)
{
   return static_cast<const intel_encoder &>(commands).prepare_batch();
}

} // namespace tepui::gallium::xe
