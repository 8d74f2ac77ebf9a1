#include "compiler/formats/blocks.h"
#include "compiler/formats/texels.h"
#include "gallium/drivers/cpu/images/surface.h"
#include "gallium/drivers/cpu/images/transfers.h"

#include <cmath>
#include <cstring>
#include <utility>

namespace tepui::gallium::cpu {
namespace {

/// Where a column, row or slice of the destination comes from.
struct blit_tap {
   uint32_t first;
   uint32_t second;
   /// Of the second.
   float weight;
};

struct blit_axis {
   /// The destination's first.
   uint32_t start;
   std::vector<blit_tap> taps;
};

/// Vulkan, "Image Copies With Scaling".
blit_axis map_axis(const VkImageBlit &region, int32_t VkOffset3D::*axis, uint32_t source_size,
                   VkFilter filter)
{
   const int32_t from[] = {region.srcOffsets[0].*axis, region.srcOffsets[1].*axis};
   const int32_t to[] = {region.dstOffsets[0].*axis, region.dstOffsets[1].*axis};
   const auto inside = [&](double texel) {
      return uint32_t(std::clamp(texel, 0.0, source_size - 1.0));
   };
   blit_axis mapped{uint32_t(std::min(to[0], to[1]))};
   for (int32_t i = int32_t(mapped.start); i < std::max(to[0], to[1]); i++) {
      double place = from[0] + (i + 0.5 - to[0]) * (double(from[1]) - from[0]) / (to[1] - to[0]);
      place = filter == VK_FILTER_LINEAR ? place - 0.5 : std::floor(place);
      const uint32_t first = inside(std::floor(place));
      const uint32_t second = inside(std::ceil(place));
      mapped.taps.push_back(
         {first, second, first == second ? 0 : float(place - std::floor(place))});
   }
   return mapped;
}

bool blends(const blit_axis &axis)
{
   return std::ranges::any_of(axis.taps, [](const blit_tap &tap) { return tap.weight != 0; });
}

texel_value mix_texels(texel_value first, const texel_value &second, float weight)
{
   for (unsigned i = 0; i < 4 && weight != 0; i++)
      first.float32[i] += (second.float32[i] - first.float32[i]) * weight;
   return first;
}

/// One aspect of a blit, of one layer or of all slices.
class blitter {
public:
   blitter(const surface &source, const surface &destination, const blit_axis (&axes)[3])
      : source(source),
        destination(destination.from(
           {int32_t(axes[0].start), int32_t(axes[1].start), int32_t(axes[2].start)})),
        columns(axes[0].taps), rows(axes[1].taps), slices(axes[2].taps)
   {
      const uint32_t block_width = source.format->block_width;
      first_column = std::min(columns.front().first, columns.back().first);
      first_column -= first_column % block_width;
      column_count = std::max(columns.front().second, columns.back().second) + 1 - first_column;

      const format_info &format = *source.format;
      const bool keeps_format = &format == this->destination.format;
      copies = keeps_format && std::ranges::none_of(axes, blends);
      blends_bytes = keeps_format && format.number == number_format::unorm && format.bits == 8 &&
                     format.bytes == 4 && !blends(axes[2]);
   }

   void blit_rows(uint32_t first, uint32_t end, uint32_t slice, uint32_t sample) const
   {
      row_buffers buffers;
      for (uint32_t y = first; y < end; y++) {
         std::byte *written = destination.row(y, slice, sample);
         const std::byte *upper = source.row(rows[y].first, slices[slice].first, sample);
         if (copies)
            copy_row(upper, written);
         else if (blends_bytes)
            blend_bytes(upper, source.row(rows[y].second, slices[slice].first, sample),
                        rows[y].weight, written);
         else
            convert_row(rows[y], slices[slice], sample, buffers, written);
      }
   }

private:
   struct row_buffers {
      /// For the first and the second slice, and then for a second row.
      std::vector<texel_value> values[3];
      std::vector<texel_value> result;
      std::vector<std::byte> decoded;
      const std::byte *decoded_from = nullptr;
   };

   void copy_row(const std::byte *from, std::byte *to) const
   {
      const size_t bytes = source.format->bytes;
      if (columns.back().first - columns.front().first == columns.size() - 1) {
         std::memmove(to, from + columns.front().first * bytes, columns.size() * bytes);
      } else if (bytes == sizeof(uint32_t)) {
         for (size_t x = 0; x < columns.size(); x++)
            std::memmove(to + x * 4, from + size_t(columns[x].first) * 4, 4);
      } else {
         for (size_t x = 0; x < columns.size(); x++)
            std::memmove(to + x * bytes, from + columns[x].first * bytes, bytes);
      }
   }

   /// Four bytes a texel, with weights of eight bits, and two channels in each 64-bit sum.
   void blend_bytes(const std::byte *upper, const std::byte *lower, float row_weight,
                    std::byte *to) const
   {
      constexpr uint64_t two_channels = 0x000000ff000000ff;
      const auto fixed = [](float weight) { return (uint32_t(weight * 512) + 1) / 2; };
      const uint32_t down = fixed(row_weight);
      for (const blit_tap &column : columns) {
         const uint32_t across = fixed(column.weight);
         uint64_t even = 0x0000800000008000;
         uint64_t odd = even;
         const auto add = [&](const std::byte *row, size_t x, uint32_t weight) {
            uint32_t texel;
            std::memcpy(&texel, row + x * sizeof texel, sizeof texel);
            const uint64_t spread = (texel & 0xffff) | uint64_t(texel >> 16) << 32;
            even += (spread & two_channels) * weight;
            odd += (spread >> 8 & two_channels) * weight;
         };
         add(upper, column.first, (256 - across) * (256 - down));
         add(upper, column.second, across * (256 - down));
         add(lower, column.first, (256 - across) * down);
         add(lower, column.second, across * down);
         const uint64_t spread = (even >> 16 & two_channels) | (odd >> 16 & two_channels) << 8;
         const uint32_t texel = uint32_t(spread | spread >> 16);
         std::memcpy(to, &texel, sizeof texel);
         to += sizeof texel;
      }
   }

   void read_row(uint32_t y, uint32_t slice, uint32_t sample, row_buffers &buffers,
                 std::vector<texel_value> &values) const
   {
      const format_info &format = *source.format;
      const format_info &decoded = info_of(format.decoded);
      const std::byte *texels =
         source.from({int32_t(first_column), int32_t(y), int32_t(slice)}).row(0, 0, sample);
      if (format.is_compressed()) {
         const size_t pitch = size_t(column_count) * decoded.bytes;
         buffers.decoded.resize(pitch * format.block_height);
         if (std::exchange(buffers.decoded_from, texels) != texels)
            decode_blocks(format, {column_count, format.block_height}, texels, 0,
                          buffers.decoded.data(), pitch);
         texels = buffers.decoded.data() + y % format.block_height * pitch;
      }
      values.resize(column_count);
      unpack_texels(decoded, texels, values);
   }

   static void mix_rows(std::vector<texel_value> &first, const std::vector<texel_value> &second,
                        float weight)
   {
      for (size_t x = 0; x < first.size(); x++)
         first[x] = mix_texels(first[x], second[x], weight);
   }

   void convert_row(const blit_tap &row, const blit_tap &slice, uint32_t sample,
                    row_buffers &buffers, std::byte *to) const
   {
      const auto read_slice = [&](uint32_t z, std::vector<texel_value> &values) {
         read_row(row.first, z, sample, buffers, values);
         if (row.weight != 0) {
            read_row(row.second, z, sample, buffers, buffers.values[2]);
            mix_rows(values, buffers.values[2], row.weight);
         }
      };
      std::vector<texel_value> &values = buffers.values[0];
      read_slice(slice.first, values);
      if (slice.weight != 0) {
         read_slice(slice.second, buffers.values[1]);
         mix_rows(values, buffers.values[1], slice.weight);
      }
      buffers.result.resize(columns.size());
      for (size_t x = 0; x < columns.size(); x++)
         buffers.result[x] =
            mix_texels(values[columns[x].first - first_column],
                       values[columns[x].second - first_column], columns[x].weight);
      pack_texels(*destination.format, buffers.result, to);
   }

   const surface source;
   const surface destination;
   const std::vector<blit_tap> &columns;
   const std::vector<blit_tap> &rows;
   const std::vector<blit_tap> &slices;
   /// The part of a source row that is read.
   uint32_t first_column;
   uint32_t column_count;
   bool copies;
   bool blends_bytes;
};

} // namespace

void blit_image(thread_pool &threads, const image &source, const image &destination,
                const VkImageBlit &region, VkFilter filter)
{
   const VkImageSubresourceLayers &from = region.srcSubresource;
   const VkImageSubresourceLayers &to = region.dstSubresource;
   const VkExtent3D size = extent_of(source, from.mipLevel);
   const blit_axis axes[] = {map_axis(region, &VkOffset3D::x, size.width, filter),
                             map_axis(region, &VkOffset3D::y, size.height, filter),
                             map_axis(region, &VkOffset3D::z, size.depth, filter)};
   if (std::ranges::any_of(axes, [](const blit_axis &axis) { return axis.taps.empty(); }))
      return;
   for_each_aspect(from.aspectMask, [&](VkImageAspectFlags aspect) {
      for (uint32_t layer = 0; layer < from.layerCount; layer++) {
         const blitter job(surface_of(source, aspect, from.mipLevel, from.baseArrayLayer + layer),
                           surface_of(destination, aspect, to.mipLevel, to.baseArrayLayer + layer),
                           axes);
         for_each_band(threads, axes[0].taps.size() * sizeof(texel_value), axes[1].taps.size(),
                       axes[2].taps.size(), [&](uint32_t first, uint32_t end, uint32_t slice) {
                          for (uint32_t i = 0; i < std::min(source.samples, destination.samples);
                               i++)
                             job.blit_rows(first, end, slice, i);
                       });
      }
   });
}

} // namespace tepui::gallium::cpu
