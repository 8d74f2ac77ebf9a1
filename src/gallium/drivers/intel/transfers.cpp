#include "gallium/drivers/intel/transfers.h"

#include "compiler/formats/texels.h"

#include <fmt/format.h>

#include <bit>

namespace tepui::gallium::xe {

namespace {

constexpr uint32_t units_per_workgroup = 32;

/// Each invocation moves one unit. `source_mask` makes a fill read the same bytes again and again.
constexpr const char *transfer_glsl = R"(#version 460
   #extension GL_EXT_buffer_reference : require
   #extension GL_EXT_shader_explicit_arithmetic_types : require
   layout(local_size_x = {2}) in;
   layout(buffer_reference, buffer_reference_align = {1}) buffer unit {{ {0} value; }};
   layout(push_constant) uniform constants {{
      uint64_t from, from_row, from_slice, to, to_row, to_slice, source_mask, row_bytes;
   }};
   void main()
   {{
      uint64_t x = uint64_t(gl_GlobalInvocationID.x) * {1};
      uint y = gl_WorkGroupID.y, z = gl_WorkGroupID.z;
      if (x < row_bytes)
         unit(to + x + y * to_row + z * to_slice).value =
            unit(from + (x & source_mask) + y * from_row + z * from_slice).value;
   }})";

struct transfer_constants {
   row_layout from;
   row_layout to;
   uint64_t source_mask;
   uint64_t row_bytes;
};

void transfer(recorder &out, const row_layout &from, uint64_t source_mask, const row_layout &to,
              box_size size)
{
   uint64_t offsets = size.row_bytes;
   for (const row_layout &side : {from, to}) {
      offsets |= side.address | (size.rows > 1 ? side.row_pitch : 0) |
                 (size.slices > 1 ? side.slice_pitch : 0);
   }
   const auto [type, bytes] = offsets % 16 == 0  ? std::pair("uvec4", 16U)
                              : offsets % 4 == 0 ? std::pair("uint", 4U)
                                                 : std::pair("uint8_t", 1U);
   const transfer_constants constants{from, to, source_mask, size.row_bytes};
   const uint64_t workgroups =
      (size.row_bytes / bytes + units_per_workgroup - 1) / units_per_workgroup;
   out.run_internal(fmt::format(transfer_glsl, type, bytes, units_per_workgroup),
                    std::as_bytes(std::span(&constants, 1)),
                    {uint32_t(workgroups), size.rows, size.slices});
}

} // namespace

void copy_rows(recorder &out, const row_layout &from, const row_layout &to, box_size size)
{
   transfer(out, from, ~uint64_t(0), to, size);
}

void fill_rows(recorder &out, std::span<const std::byte> texel, const row_layout &to, box_size size)
{
   packed_texel pattern;
   for (size_t i = 0; i < pattern.size(); i++)
      pattern[i] = texel[i % texel.size()];
   transfer(out, {out.uploads.copy(pattern)}, pattern.size() - 1, to, size);
}

void copy_image(recorder &out, const image &source, const image &destination,
                const VkImageCopy &region)
{
   for_each_copied_box(source, destination, region,
                       [&](const texel_box &from, const texel_box &to) {
                          copy_rows(out, from.rows(), to.rows(), size_of(from));
                       });
}

void clear_image(recorder &out, const image &destination, const VkImageSubresourceRange &range,
                 const VkClearValue &value)
{
   const VkExtent3D &size = destination.extent;
   for (const VkImageAspectFlags aspect : aspects_in(range.aspectMask)) {
      const packed_texel texel = pack_clear_value(info_of(destination.format), aspect, value);
      for (uint32_t level = range.baseMipLevel; level < range.baseMipLevel + range.levelCount;
           level++) {
         const texel_box box(destination, aspect,
                             {aspect, level, range.baseArrayLayer, range.layerCount}, {},
                             {minified(size.width, level), minified(size.height, level),
                              minified(size.depth, level)});
         fill_rows(out, std::span(texel).first(box.plane.bytes), box.rows(), size_of(box));
      }
   }
}

} // namespace tepui::gallium::xe
