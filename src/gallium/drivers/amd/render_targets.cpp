#include "compiler/targets/amd/data_formats.h"
#include "compiler/targets/amd/graphics_registers.h"
#include "gallium/drivers/amd/graphics_state.h"
#include "gallium/drivers/amd/images.h"

namespace tepui::gallium::rdna {

using namespace amd;

namespace {

cb_color_info::swap channel_order(const format_info &format, const data_format &hardware)
{
   using namespace cb_color_info;
   switch (hardware.channel_of[0]) {
   case 0: return standard;
   case 1: return alternate_reversed;
   case 2: return format.channels == 4 ? alternate : reversed;
   default: return reversed;
   }
}

uint32_t color_info(const format_info &seen)
{
   using namespace cb_color_info;
   const data_format hardware = *data_format_of(seen);
   return format(hardware.color_format) | number_type(seen.number) |
          comp_swap(channel_order(seen, hardware)) | blend_clamp(seen.is_normalized()) |
          blend_bypass(seen.is_integer()) | simple_float(1) | round_mode(!seen.is_normalized());
}

void emit_color_target(command_stream &stream, uint32_t index, const image_view &view)
{
   const uint32_t spaced = index * color_target_stride;
   const uint32_t packed = index * 4;
   if (!view.source)
      return stream.set(CB_COLOR0_INFO + spaced, 0U);

   const image &target = *view.source;
   const VkImageSubresourceRange &range = view.range;
   const format_info &seen = info_of(view.format);
   const uint64_t place = target.address / 256;
   const uint32_t sample_bits = std::countr_zero(target.samples);
   stream.set(CB_COLOR0_BASE + spaced, low_word(place));
   stream.set(CB_COLOR0_BASE_EXT + packed, high_word(place));

   using namespace cb_color_view;
   using namespace cb_color_attrib;
   stream.set(CB_COLOR0_VIEW + spaced,
              {slice_start(range.baseArrayLayer) | mip_level(range.baseMipLevel) |
                  slice_max(range.baseArrayLayer + range.layerCount - 1),
               color_info(seen),
               num_samples(sample_bits) | num_fragments(sample_bits) |
                  force_dst_alpha_1(seen.channels < 4)});

   // A linear image of any type lies as an array of 2D ones does.
   constexpr uint32_t two_dimensions = 1;
   using namespace cb_color_attrib2;
   using namespace cb_color_attrib3;
   stream.set(CB_COLOR0_ATTRIB2 + packed, mip0_width(target.extent.width - 1) |
                                             mip0_height(target.extent.height - 1) |
                                             max_mip(target.levels - 1));
   stream.set(CB_COLOR0_ATTRIB3 + packed, mip0_depth(slices_of(target) - 1) |
                                             color_sw_mode(swizzle_mode_of(target)) |
                                             resource_type(two_dimensions) | resource_level(1));
}

void emit_plane_address(command_stream &stream, const image_view &view, VkImageAspectFlags aspect)
{
   // The stencil's registers each follow the depth's.
   const uint32_t plane = aspect == VK_IMAGE_ASPECT_STENCIL_BIT ? 4 : 0;
   const uint64_t place = view.source ? plane_of(*view.source, aspect).address / 256 : 0;
   for (const register_address low : {DB_Z_READ_BASE, DB_Z_WRITE_BASE})
      stream.set(low + plane, low_word(place));
   for (const register_address high : {DB_Z_READ_BASE_HI, DB_Z_WRITE_BASE_HI})
      stream.set(high + plane, high_word(place));
}

void emit_depth_stencil_target(command_stream &stream, const image_view &depth,
                               const image_view &stencil)
{
   using namespace db_z_info;
   const image_view &view = depth.source ? depth : stencil;
   if (!view.source)
      return stream.set(DB_Z_INFO, {0, 0});

   const image &target = *view.source;
   const int bits = info_of(target.format).plane(VK_IMAGE_ASPECT_DEPTH_BIT).bits;
   const bool is_float = bits == 32;
   stream.set(DB_Z_INFO,
              {format(!depth.source ? no_depth
                      : is_float    ? float32
                      : bits == 24  ? unorm24
                                    : unorm16) |
                  num_samples(std::countr_zero(target.samples)) | sw_mode(swizzle_mode_of(target)) |
                  maxmip(target.levels - 1) | zrange_precision(1),
               format(stencil.source != nullptr) | sw_mode(swizzle_mode_of(target)) |
                  tile_stencil_disable(1)});
   emit_plane_address(stream, depth, VK_IMAGE_ASPECT_DEPTH_BIT);
   emit_plane_address(stream, stencil, VK_IMAGE_ASPECT_STENCIL_BIT);

   using namespace db_depth_view;
   const uint32_t last = view.range.baseArrayLayer + view.range.layerCount - 1;
   stream.set(DB_DEPTH_VIEW, slice_start(view.range.baseArrayLayer) | slice_max(last) |
                                slice_max_hi(last >> slice_max.count) |
                                mipid(view.range.baseMipLevel));
   stream.set(DB_DEPTH_SIZE_XY, db_depth_size_xy::x_max(target.extent.width - 1) |
                                   db_depth_size_xy::y_max(target.extent.height - 1));

   using namespace pa_su_poly_offset;
   constexpr int mantissa_bits = 23;
   stream.set(PA_SU_POLY_OFFSET_DB_FMT_CNTL,
              neg_num_db_bits(is_float ? -mantissa_bits : -bits) | db_is_float_fmt(is_float));
}

} // namespace

void emit_render_targets(command_stream &stream, const render_scope &scope)
{
   for (uint32_t i = 0; i < max_color_attachments; i++)
      emit_color_target(stream, i, scope.colors[i].view);
   emit_depth_stencil_target(stream, scope.depth.view, scope.stencil.view);

   using namespace scissor_corner;
   const auto &[start, size] = scope.area;
   stream.set(PA_SC_WINDOW_SCISSOR_TL, {x(start.x) | y(start.y) | window_offset_disable(1),
                                        x(start.x + size.width) | y(start.y + size.height)});
}

} // namespace tepui::gallium::rdna
