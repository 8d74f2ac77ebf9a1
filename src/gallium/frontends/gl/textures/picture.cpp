#include "gallium/frontends/gl/textures/picture.h"

#include "compiler/formats/blocks.h"
#include "gallium/frontends/gl/context.h"

#include <algorithm>
#include <cstring>

namespace tepui::gl {
namespace {

texel_rows without_srgb(texel_rows rows)
{
   rows.format = &info_of(rows.format->linear);
   return rows;
}

VkExtent2D extent_of(const rectangle &area)
{
   return {uint32_t(area.width), uint32_t(area.height)};
}

bool is_tiled(slice place, VkImageAspectFlags aspect)
{
   return place->storage->image.layout.at(aspect, place->level).row_pitch == 0;
}

texel_rows staged_rows(context &gl, slice place, VkImageAspectFlags aspect, access how,
                       uint32_t sample)
{
   gallium::image tiled = place.image();
   tiled.copied_sample = sample;
   const format_info &format = place->format->info().plane(aspect);
   const auto staging = std::make_shared<image_storage>();
   staging->memory = gl.device.allocate(packed_bytes(format, place->width, place->height));
   const VkBufferImageCopy whole{
      .imageSubresource = place.layers(aspect),
      .imageExtent = {uint32_t(place->width), uint32_t(place->height), 1}};
   gl.commands.use(place->storage);
   gl.commands.use(staging, access::write);
   gl.commands.outside_scope().copy(tiled, staging->memory->address, whole);
   gl.commands.wait_for(*staging, access::read);
   if (how == access::write) {
      gl.commands.use(staging);
      gl.commands.use(place->storage, access::write);
      gl.commands.outside_scope().copy(staging->memory->address, tiled, whole);
   }
   texel_rows rows = packed_rows(format, staging->memory->data, place->width);
   rows.staging = staging;
   return rows;
}

} // namespace

std::shared_ptr<image_storage> allocate_image(gallium::device &device,
                                              const gallium::image_description &description)
{
   auto storage = std::make_shared<image_storage>();
   storage->image = {description, device.lay_out(description)};
   storage->memory = device.allocate(storage->image.layout.size);
   storage->image.address = storage->memory->address;
   return storage;
}

rectangle intersect(const rectangle &first, const rectangle &second)
{
   const int32_t x = std::max(first.x, second.x);
   const int32_t y = std::max(first.y, second.y);
   const int64_t right = std::min(int64_t(first.x) + first.width, int64_t(second.x) + second.width);
   const int64_t top = std::min(int64_t(first.y) + first.height, int64_t(second.y) + second.height);
   return {x, y, int32_t(std::max<int64_t>(right - x, 0)), int32_t(std::max<int64_t>(top - y, 0))};
}

texel_rows packed_rows(const format_info &format, std::byte *data, int32_t width)
{
   return {data, ptrdiff_t(format.blocks_across(width)) * format.bytes, &format};
}

size_t packed_bytes(const format_info &format, int32_t width, int32_t height)
{
   return size_t(format.blocks_across(width)) * format.blocks_down(height) * format.bytes;
}

void copy_rows(const texel_rows &source, const texel_rows &destination, int32_t width,
               int32_t height)
{
   const size_t bytes = packed_bytes(*source.format, width, 1);
   for (ptrdiff_t row = 0; row < source.format->blocks_down(height); row++)
      memcpy(destination.data + row * destination.pitch, source.data + row * source.pitch, bytes);
}

gallium::image slice::image() const
{
   gallium::image result = source->storage->image;
   result.format = source->format->storage;
   return result;
}

VkImageSubresourceLayers slice::layers(VkImageAspectFlags aspects) const
{
   const bool is_3d = source->storage->image.type == VK_IMAGE_TYPE_3D;
   return {aspects, source->level, is_3d ? 0 : source->first_layer + z, 1};
}

VkOffset3D slice::offset(int32_t x, int32_t y) const
{
   return {x, y, source->storage->image.type == VK_IMAGE_TYPE_3D ? z : 0};
}

texel_rows host_rows(context &gl, slice place, VkImageAspectFlags aspect, access how,
                     uint32_t sample)
{
   if (is_tiled(place, aspect))
      return staged_rows(gl, place, aspect, how, sample);
   const image_storage &storage = *place->storage;
   gl.commands.wait_for(storage, how);
   const gallium::level_layout &layout = storage.image.layout.at(aspect, place->level);
   const uint64_t offset = layout.offset + (place->first_layer + place.z) * layout.slice_pitch +
                           sample * layout.sample_pitch;
   return {storage.memory->data + offset, layout.row_pitch, &place->format->info().plane(aspect)};
}

slice_reader::slice_reader(context &gl, slice place, VkImageAspectFlags aspect,
                           const rectangle &area)
{
   if (place->samples && aspect == VK_IMAGE_ASPECT_COLOR_BIT) {
      const picture copy = resolve_slice(gl, place, area, false);
      resolved = copy.storage;
      rows = without_srgb(host_rows(gl, {&copy}, aspect, access::read));
      return;
   }

   const texel_rows stored = host_rows(gl, place, aspect, access::read);
   const format_info &format = *stored.format;
   if (!format.is_compressed()) {
      rows = without_srgb(stored.from(area.x, area.y));
      return;
   }
   const int32_t left = area.x % format.block_width;
   const int32_t below = area.y % format.block_height;
   const rectangle blocks{area.x - left, area.y - below, area.width + left, area.height + below};
   const format_info &plain = info_of(format.decoded);
   decoded.resize(packed_bytes(plain, blocks.width, blocks.height));
   const texel_rows texels = packed_rows(plain, decoded.data(), blocks.width);
   decode_blocks(format, extent_of(blocks), stored.at(blocks.x, blocks.y), stored.pitch,
                 texels.data, texels.pitch);
   rows = without_srgb(texels.from(left, below));
}

void write_stored(context &gl, slice place, VkImageAspectFlags aspect, const rectangle &area,
                  const row_writer &write)
{
   if (!is_tiled(place, aspect) &&
       (place->samples || !gl.commands.is_busy(*place->storage, access::write))) {
      for (uint32_t sample = 0; sample < std::max(place->samples, 1U); sample++)
         write(host_rows(gl, place, aspect, access::write, sample).from(area.x, area.y));
      return;
   }

   gl.commands.flush_if_large();
   const format_info &format = place->format->info().plane(aspect);
   const gallium::upload_space staged =
      gl.commands.upload(packed_bytes(format, area.width, area.height));
   write(packed_rows(format, staged.data, area.width));
   gl.commands.use(place->storage, access::write);
   const VkBufferImageCopy region{.imageSubresource = place.layers(aspect),
                                  .imageOffset = place.offset(area.x, area.y),
                                  .imageExtent = {uint32_t(area.width), uint32_t(area.height), 1}};
   gl.commands.outside_scope().copy(staged.address, place.image(), region);
}

void write_texels(context &gl, slice place, VkImageAspectFlags aspect, const rectangle &area,
                  const row_writer &write)
{
   write_stored(gl, place, aspect, area, [&](const texel_rows &stored) {
      if (!stored.format->is_compressed())
         return write(without_srgb(stored));
      const format_info &plain = info_of(stored.format->decoded);
      std::vector<std::byte> bytes(packed_bytes(plain, area.width, area.height));
      const texel_rows texels = packed_rows(plain, bytes.data(), area.width);
      write(without_srgb(texels));
      encode_blocks(*stored.format, extent_of(area), texels.data, texels.pitch, stored.data,
                    stored.pitch);
   });
}

void copy_slice(context &gl, slice source, const rectangle &area, slice destination, int32_t x,
                int32_t y, VkImageAspectFlags aspects)
{
   gl.commands.use(source->storage);
   gl.commands.use(destination->storage, access::write);
   const VkImageCopy region{source.layers(aspects),
                            source.offset(area.x, area.y),
                            destination.layers(aspects),
                            destination.offset(x, y),
                            {uint32_t(area.width), uint32_t(area.height), 1}};
   gl.commands.outside_scope().copy(source.image(), destination.image(), region);
}

picture resolve_slice(context &gl, slice source, const rectangle &area, bool decodes_srgb)
{
   const VkExtent3D extent{uint32_t(area.width), uint32_t(area.height), 1};
   const picture result{
      .format = source->format,
      .width = area.width,
      .height = area.height,
      .depth = 1,
      .storage = allocate_image(gl.device, {.format = source->format->storage, .extent = extent}),
   };
   gallium::image from = source.image();
   gallium::image to = result.storage->image;
   if (!decodes_srgb)
      from.format = to.format = info_of(from.format).linear;

   gl.commands.use(source->storage);
   gl.commands.use(result.storage, access::write);
   gl.commands.count_garbage(to.layout.size);
   constexpr VkImageAspectFlags color = VK_IMAGE_ASPECT_COLOR_BIT;
   gl.commands.outside_scope().resolve(
      from, to,
      {source.layers(color), source.offset(area.x, area.y), {color, 0, 0, 1}, {}, extent});
   return result;
}

std::span<const VkImageAspectFlags> split_aspects(VkImageAspectFlags aspects)
{
   static constexpr VkImageAspectFlags each[] = {
      VK_IMAGE_ASPECT_COLOR_BIT, VK_IMAGE_ASPECT_DEPTH_BIT, VK_IMAGE_ASPECT_STENCIL_BIT};
   return std::span(each).subspan(std::countr_zero(aspects), std::popcount(aspects));
}

} // namespace tepui::gl
