#include "gallium/drivers/cpu/geometry/feedback.h"

#include <algorithm>
#include <cstring>

namespace tepui::gallium::cpu {
namespace {

void write_capture(const host::feedback_capture &capture, const raster::primitive_batch &batch,
                   size_t record_stride, std::byte *destination, size_t stride)
{
   const std::byte *source = batch.vertices + capture.source;
   destination += capture.destination;
   for (const raster::assembled_primitive &primitive : batch.primitives) {
      for (unsigned i = 0; i < unsigned(batch.shape); i++, destination += stride)
         std::memcpy(destination, source + primitive.vertices[i] * record_stride, capture.bytes);
   }
}

} // namespace

void write_feedback(const host::output_info &outputs, uint32_t stream,
                    const raster::primitive_batch &batch, feedback_targets &targets,
                    counters &counted)
{
   const host::feedback_layout &layout = outputs.feedback;
   std::array<uint64_t, max_feedback_buffers> primitive_bytes{};
   uint64_t fitting = batch.primitives.size();
   for (uint32_t i = 0; i < max_feedback_buffers; i++) {
      const buffer_range &buffer = targets.buffers[i];
      if (layout.strides[i] == 0 || layout.streams[i] != stream || buffer.address == 0)
         continue;
      primitive_bytes[i] = uint64_t(layout.strides[i]) * unsigned(batch.shape);
      const uint64_t room = buffer.size - std::min(buffer.size, targets.offsets[i]);
      fitting = std::min(fitting, room / primitive_bytes[i]);
   }
   if (std::ranges::max(primitive_bytes) == 0)
      return;
   counted.primitives_needed[stream] += batch.primitives.size();
   counted.primitives_written[stream] += fitting;

   raster::primitive_batch written = batch;
   written.primitives = batch.primitives.first(fitting);
   for (const host::feedback_capture &capture :
        std::span(layout.captures).first(layout.capture_count)) {
      const uint32_t i = capture.buffer;
      if (primitive_bytes[i] != 0)
         write_capture(capture, written, outputs.layout.stride,
                       host_pointer(targets.buffers[i].address + targets.offsets[i]),
                       layout.strides[i]);
   }
   for (uint32_t i = 0; i < max_feedback_buffers; i++)
      targets.offsets[i] += fitting * primitive_bytes[i];
}

} // namespace tepui::gallium::cpu
