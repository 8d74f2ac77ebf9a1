#include "compiler/formats/texels.h"
#include "gallium/drivers/cpu/images/surface.h"
#include "gallium/drivers/cpu/images/transfers.h"

#include <cstring>

namespace tepui::gallium::cpu {
namespace {

struct resolve_job {
   surface source;
   surface destination;
   uint32_t width;
   uint32_t samples;
   VkResolveModeFlagBits mode;
};

/// Of four samples. It sums every other byte of a word at once, which leaves room for the carries.
void average_bytes(const std::byte *first, uint64_t sample_pitch, std::byte *destination,
                   size_t count)
{
   const auto average = [&]<typename Word>(Word, size_t at) {
      constexpr Word even_bytes = Word(0x00ff00ff00ff00ff);
      Word even = Word(0x0002000200020002);
      Word odd = even;
      for (unsigned sample = 0; sample < 4; sample++) {
         Word word;
         std::memcpy(&word, first + sample * sample_pitch + at, sizeof word);
         even += word & even_bytes;
         odd += word >> 8 & even_bytes;
      }
      const Word word = (even >> 2 & even_bytes) | (odd >> 2 & even_bytes) << 8;
      // Two bytes are read for the last of an odd count, which the image's padding allows.
      std::memcpy(destination + at, &word, sizeof word == 2 ? 1 : sizeof word);
   };
   size_t at = 0;
   for (; at + sizeof(uint64_t) <= count; at += sizeof(uint64_t))
      average(uint64_t(), at);
   for (; at < count; at++)
      average(uint16_t(), at);
}

void combine_sample(const resolve_job &job, texel_value &total, const texel_value &sample)
{
   if (job.mode == VK_RESOLVE_MODE_AVERAGE_BIT) {
      for (unsigned i = 0; i < 4; i++)
         total.float32[i] += sample.float32[i];
      return;
   }
   const bool is_less = job.source.format->is_integer() ? sample.uint32[0] < total.uint32[0]
                                                        : sample.float32[0] < total.float32[0];
   if (is_less == (job.mode == VK_RESOLVE_MODE_MIN_BIT))
      total = sample;
}

void resolve_values(const resolve_job &job, uint32_t y, uint32_t slice)
{
   constexpr uint32_t run = 64;
   const format_info &format = *job.source.format;
   texel_value totals[run];
   texel_value values[run];
   for (uint32_t x = 0; x < job.width; x += run) {
      const uint32_t count = std::min(run, job.width - x);
      unpack_texels(format, job.source.row(y, slice) + x * format.bytes, {totals, count});
      for (uint32_t sample = 1; sample < job.samples; sample++) {
         unpack_texels(format, job.source.row(y, slice, sample) + x * format.bytes,
                       {values, count});
         for (uint32_t i = 0; i < count; i++)
            combine_sample(job, totals[i], values[i]);
      }
      for (uint32_t i = 0; i < count && job.mode == VK_RESOLVE_MODE_AVERAGE_BIT; i++) {
         for (float &channel : totals[i].float32)
            channel /= float(job.samples);
      }
      const format_info &written = *job.destination.format;
      pack_texels(written, {totals, count}, job.destination.row(y, slice) + x * written.bytes);
   }
}

void resolve_rows(resolve_job job, uint32_t first, uint32_t end, uint32_t slice)
{
   const format_info &format = *job.source.format;
   const bool averages = job.mode == VK_RESOLVE_MODE_AVERAGE_BIT;
   if (job.mode == VK_RESOLVE_MODE_SAMPLE_ZERO_BIT || (averages && format.is_integer())) {
      job.mode = VK_RESOLVE_MODE_SAMPLE_ZERO_BIT;
      job.samples = 1;
   }
   const bool converts = job.destination.format != &format;
   const bool has_bytes = format.number == number_format::unorm && format.bits == 8;
   const size_t bytes = size_t(job.width) * format.bytes;
   for (uint32_t y = first; y < end; y++) {
      if (!converts && job.samples == 1)
         std::memcpy(job.destination.row(y, slice), job.source.row(y, slice), bytes);
      else if (!converts && averages && has_bytes && job.samples == 4)
         average_bytes(job.source.row(y, slice), job.source.sample_pitch,
                       job.destination.row(y, slice), bytes);
      else
         resolve_values(job, y, slice);
   }
}

} // namespace

void resolve_image(thread_pool &threads, const image &source, const image &destination,
                   const VkImageResolve &region)
{
   const VkImageSubresourceLayers &from = region.srcSubresource;
   const VkImageSubresourceLayers &to = region.dstSubresource;
   for_each_aspect(from.aspectMask, [&](VkImageAspectFlags aspect) {
      const resolve_job job{
         surface_of(source, aspect, from.mipLevel, from.baseArrayLayer).from(region.srcOffset),
         surface_of(destination, aspect, to.mipLevel, to.baseArrayLayer).from(region.dstOffset),
         region.extent.width, source.samples,
         aspect == VK_IMAGE_ASPECT_COLOR_BIT ? VK_RESOLVE_MODE_AVERAGE_BIT
                                             : VK_RESOLVE_MODE_SAMPLE_ZERO_BIT};
      for_each_band(threads, uint64_t(job.width) * job.source.format->bytes * job.samples,
                    region.extent.height, from.layerCount,
                    [&](uint32_t first, uint32_t end, uint32_t slice) {
                       resolve_rows(job, first, end, slice);
                    });
   });
}

void resolve_rectangle(const image_view &source, const image_view &destination,
                       VkImageAspectFlags aspect, uint32_t layer, const VkRect2D &area,
                       VkResolveModeFlagBits mode)
{
   const VkOffset3D corner{area.offset.x, area.offset.y, 0};
   resolve_rows({surface_of(source, aspect, layer).from(corner),
                 surface_of(destination, aspect, layer).from(corner), area.extent.width,
                 source.source->samples, mode},
                0, area.extent.height, 0);
}

} // namespace tepui::gallium::cpu
