#include "gallium/frontends/gl/textures/pixels.h"

#include "gallium/frontends/gl/context.h"

#include <algorithm>

namespace tepui::gl {
namespace {

struct format_row {
   GLenum name;
   GLenum integer_name;
   /// In the order of memory. L is luminance.
   std::string_view components;
};

constexpr format_row pixel_formats[] = {
   {GL_RGBA, GL_RGBA_INTEGER, "RGBA"},
   {GL_RGB, GL_RGB_INTEGER, "RGB"},
   {GL_BGRA, GL_BGRA_INTEGER, "BGRA"},
   {GL_BGR, GL_BGR_INTEGER, "BGR"},
   {GL_RG, GL_RG_INTEGER, "RG"},
   {GL_RED, GL_RED_INTEGER, "R"},
   {GL_GREEN, GL_GREEN_INTEGER, "G"},
   {GL_BLUE, GL_BLUE_INTEGER, "B"},
   {GL_ALPHA, GL_ALPHA_INTEGER, "A"},
   {GL_LUMINANCE, GL_LUMINANCE_INTEGER_EXT, "L"},
   {GL_LUMINANCE_ALPHA, GL_LUMINANCE_ALPHA_INTEGER_EXT, "LA"},
   {GL_ABGR_EXT, GL_ABGR_EXT, "ABGR"},
   {GL_DEPTH_COMPONENT, GL_DEPTH_COMPONENT, "R"},
   {GL_DEPTH_STENCIL, GL_DEPTH_STENCIL, "R"},
   {GL_STENCIL_INDEX, GL_STENCIL_INDEX, "R"},
};

struct type_row {
   GLenum name;
   uint8_t bytes;
   number_format number;
   /// Of a packed type, by component.
   std::array<uint8_t, 4> bits{};
   bool is_reversed = false;
};

constexpr type_row pixel_types[] = {
   {GL_UNSIGNED_BYTE, 1, number_format::unorm},
   {GL_FLOAT, 4, number_format::floating},
   {GL_BYTE, 1, number_format::snorm},
   {GL_UNSIGNED_SHORT, 2, number_format::unorm},
   {GL_SHORT, 2, number_format::snorm},
   {GL_UNSIGNED_INT, 4, number_format::unorm},
   {GL_INT, 4, number_format::snorm},
   {GL_HALF_FLOAT, 2, number_format::floating},
   {GL_UNSIGNED_BYTE_3_3_2, 1, number_format::unorm, {3, 3, 2}},
   {GL_UNSIGNED_BYTE_2_3_3_REV, 1, number_format::unorm, {3, 3, 2}, true},
   {GL_UNSIGNED_SHORT_5_6_5, 2, number_format::unorm, {5, 6, 5}},
   {GL_UNSIGNED_SHORT_5_6_5_REV, 2, number_format::unorm, {5, 6, 5}, true},
   {GL_UNSIGNED_SHORT_4_4_4_4, 2, number_format::unorm, {4, 4, 4, 4}},
   {GL_UNSIGNED_SHORT_4_4_4_4_REV, 2, number_format::unorm, {4, 4, 4, 4}, true},
   {GL_UNSIGNED_SHORT_5_5_5_1, 2, number_format::unorm, {5, 5, 5, 1}},
   {GL_UNSIGNED_SHORT_1_5_5_5_REV, 2, number_format::unorm, {5, 5, 5, 1}, true},
   {GL_UNSIGNED_INT_8_8_8_8, 4, number_format::unorm, {8, 8, 8, 8}},
   {GL_UNSIGNED_INT_8_8_8_8_REV, 4, number_format::unorm, {8, 8, 8, 8}, true},
   {GL_UNSIGNED_INT_10_10_10_2, 4, number_format::unorm, {10, 10, 10, 2}},
   {GL_UNSIGNED_INT_2_10_10_10_REV, 4, number_format::unorm, {10, 10, 10, 2}, true},
   {GL_UNSIGNED_INT_10F_11F_11F_REV, 4, number_format::floating},
   {GL_UNSIGNED_INT_5_9_9_9_REV, 4, number_format::floating},
   {GL_UNSIGNED_INT_24_8, 4, number_format::unorm},
   {GL_FLOAT_32_UNSIGNED_INT_24_8_REV, 4, number_format::floating},
};

const format_row &find_pixel_format(const context &gl, GLenum name)
{
   for (const format_row &row : pixel_formats) {
      const bool is_legacy = row.components == "A" || row.components[0] == 'L';
      if (is_any_of(gl.known(name), row.name, row.integer_name) && !(is_legacy && gl.is_core()))
         return row;
   }
   fail_enum("pixel format", name);
}

const type_row &find_pixel_type(const context &gl, GLenum name)
{
   const GLenum known = gl.known(name) == GL_HALF_FLOAT_OES ? GL_HALF_FLOAT : gl.known(name);
   const auto found = std::ranges::find(pixel_types, known, &type_row::name);
   if (found == std::end(pixel_types))
      fail_enum("pixel type", name);
   return *found;
}

format_info describe_depth_stencil(const type_row &type)
{
   const bool is_packed = type.name == GL_UNSIGNED_INT_24_8;
   format_info depth = array_format(type.number, 4, 1);
   depth.bytes = is_packed ? 4 : 8;
   depth.rgba[0] = is_packed ? format_channel{24, 8} : format_channel{32, 0};
   return depth;
}

format_info describe_components(const context &gl, const pixel_format &pixels, unsigned count,
                                const type_row &type)
{
   constexpr const char *mismatch = "the pixels' format and type do not go together";
   if (is_any_of(type.name, GL_UNSIGNED_INT_24_8, GL_FLOAT_32_UNSIGNED_INT_24_8_REV)) {
      check_operation(pixels.format == GL_DEPTH_STENCIL, mismatch);
      return describe_depth_stencil(type);
   }
   if (pixels.format == GL_DEPTH_STENCIL)
      fail(gl.is_es() || type.bits[0] ? GL_INVALID_OPERATION : GL_INVALID_ENUM, mismatch);
   if (is_any_of(type.name, GL_UNSIGNED_INT_10F_11F_11F_REV, GL_UNSIGNED_INT_5_9_9_9_REV)) {
      check_operation(pixels.format == GL_RGB, mismatch);
      return sized_format(type.name == GL_UNSIGNED_INT_5_9_9_9_REV ? GL_RGB9_E5 : GL_R11F_G11F_B10F)
         .info();
   }

   number_format number = type.number;
   if (pixels.is_integer && number == number_format::floating)
      fail(gl.is_compatibility() ? GL_INVALID_ENUM : GL_INVALID_OPERATION, mismatch);
   if ((pixels.is_integer || pixels.has_stencil()) && number != number_format::floating) {
      number = number == number_format::unorm ? number_format::unsigned_integer
                                              : number_format::signed_integer;
   }
   if (type.bits[0] == 0)
      return array_format(number, type.bytes, count);

   format_info packed = packed_format(number, type.bits, type.is_reversed);
   if (gl.is_es() && pixels.format == GL_RGB && type.name == GL_UNSIGNED_INT_2_10_10_10_REV)
      packed.channels = 3;
   check_operation(packed.channels == count && !is_any_of(pixels.format, GL_BGR, GL_BGR_INTEGER),
                   mismatch);
   return packed;
}

/// In the low byte of the last word.
unsigned stencil_offset(const pixel_format &pixels)
{
   return pixels.components.bytes - 4;
}

void swap_bytes(const texel_rows &rows, int32_t width, int32_t height, unsigned element_bytes)
{
   for (int32_t y = 0; y < height; y++) {
      for (std::byte *at = rows.at(0, y); at < rows.at(width, y); at += element_bytes)
         std::reverse(at, at + element_bytes);
   }
}

/// Bytes, in 128 bits so that no glPixelStore overflows them.
struct pixel_span {
   __int128 skipped;
   __int128 row_pitch;
   __int128 image_pitch;
   /// From the first byte that is touched to the last; 0 for none.
   __int128 length;
};

client_pixels place_pixels(context &gl, direction way, const pixel_span &span, client_memory memory,
                           unsigned alignment)
{
   const buffer *bound =
      (way == direction::pack ? gl.buffers.pixel_pack : gl.buffers.pixel_unpack).get();
   const __int128 end = span.length ? span.skipped + span.length : 0;
   auto *start = static_cast<std::byte *>(const_cast<void *>(memory.pointer));
   if (bound) {
      const auto offset = reinterpret_cast<uintptr_t>(memory.pointer);
      check_operation(!bound->is_locked(), "the pixel buffer is mapped");
      check_operation(offset % alignment == 0, "the offset is not a multiple of the type's size");
      check_operation(end == 0 || offset + end <= bound->size,
                      "the pixels are outside the pixel buffer");
      if (end == 0)
         return {};
      start =
         host_access(gl, *bound, way == direction::pack ? access::write : access::read) + offset;
   } else {
      check_operation(end <= memory.size, "the pixels do not fit in the memory that was given");
   }
   if (!start || end == 0)
      return {};
   return {start + ptrdiff_t(span.skipped), ptrdiff_t(span.row_pitch), ptrdiff_t(span.image_pitch)};
}

__int128 touched_bytes(const pixel_span &span, int64_t row_bytes, int64_t rows, int64_t images)
{
   if (row_bytes == 0 || rows == 0 || images == 0)
      return 0;
   return (images - 1) * span.image_pitch + (rows - 1) * span.row_pitch + row_bytes;
}

} // namespace

pixel_format::pixel_format(const context &gl, GLenum format_name, GLenum type_name)
   : format(format_name)
{
   const format_row &layout = find_pixel_format(gl, format_name);
   const type_row &element = find_pixel_type(gl, type_name);
   type = element.name;
   is_integer = format != layout.name;
   is_luminance = layout.components[0] == 'L';
   element_bytes = element.bytes;
   components = describe_components(gl, *this, layout.components.size(), element);

   to_channels = {GL_ZERO, GL_ZERO, GL_ZERO, GL_ONE};
   to_components = {};
   for (unsigned index = 0; index < layout.components.size(); index++) {
      const size_t channel = std::string_view("RGBAL").find(layout.components[index]) % 4;
      to_channels[channel] = GL_RED + index;
      to_components[index] = GL_RED + channel;
   }
   if (is_luminance)
      to_channels[1] = to_channels[2] = GL_RED;
}

VkImageAspectFlags pixel_format::aspects() const
{
   return is_color() * VK_IMAGE_ASPECT_COLOR_BIT | has_depth() * VK_IMAGE_ASPECT_DEPTH_BIT |
          has_stencil() * VK_IMAGE_ASPECT_STENCIL_BIT;
}

void check_upload(const context &gl, const pixel_format &pixels, const internal_format &format,
                  GLenum given_format)
{
   bool fits = pixels.is_color() == format.is_color() && pixels.has_depth() == format.has_depth() &&
               pixels.is_integer == format.is_integer();
   if (gl.is_es() && !format.is_compressed()) {
      const bool is_sized = given_format == format.name;
      const internal_format &typed =
         is_sized ? format : *choose_format(gl, given_format, pixels.type);
      fits &= pixels.format == format.pixel_format() &&
              std::ranges::count(typed.pixel_types, pixels.type) > 0;
   }
   check_operation(fits, "the pixels' format or type does not suit the internal format");
}

client_pixels locate_pixels(context &gl, direction way, const pixel_format &pixels,
                            const pixel_extent &extent, client_memory memory)
{
   const pixel_store &store = way == direction::pack ? gl.pack : gl.unpack;
   const int64_t bytes = pixels.components.bytes;
   const bool is_3d = extent.dimensions == 3;
   pixel_span span{};
   const int64_t row_bytes = (store.row_length ? store.row_length : extent.width) * bytes;
   span.row_pitch = (row_bytes + store.alignment - 1) / store.alignment * store.alignment;
   span.image_pitch =
      span.row_pitch * (is_3d && store.image_height ? store.image_height : extent.height);
   span.skipped = store.skip_pixels * bytes + store.skip_rows * span.row_pitch +
                  (is_3d ? store.skip_images * span.image_pitch : 0);
   span.length = touched_bytes(span, extent.width * bytes, extent.height, extent.depth);

   client_pixels placed = place_pixels(gl, way, span, memory, pixels.element_bytes);
   placed.swaps_bytes = store.swaps_bytes && pixels.element_bytes > 1;
   return placed;
}

client_pixels locate_blocks(context &gl, direction way, const format_info &format,
                            const pixel_extent &extent, client_memory memory)
{
   const pixel_store &store = way == direction::pack ? gl.pack : gl.unpack;
   const bool has_rows = store.block_size && store.block_width;
   const bool has_images = has_rows && store.block_height && extent.dimensions > 1;
   const bool has_volume = has_images && store.block_depth && extent.dimensions > 2;
   check_operation((!has_rows || store.skip_pixels % store.block_width == 0) &&
                      (!has_images || store.skip_rows % store.block_height == 0) &&
                      (!has_volume || store.skip_images % store.block_depth == 0),
                   "what is skipped is not whole blocks");

   pixel_span span{};
   const int32_t width = has_rows && store.row_length ? store.row_length : extent.width;
   const int32_t height = has_images && store.image_height ? store.image_height : extent.height;
   span.row_pitch = packed_bytes(format, width, 1);
   span.image_pitch = span.row_pitch * format.blocks_down(height);
   span.skipped = (has_rows ? packed_bytes(format, store.skip_pixels, 1) : 0) +
                  (has_images ? format.blocks_down(store.skip_rows) * span.row_pitch : 0) +
                  (has_volume ? store.skip_images * span.image_pitch : 0);
   span.length = touched_bytes(span, packed_bytes(format, extent.width, 1),
                               format.blocks_down(extent.height), extent.depth);
   return place_pixels(gl, way, span, memory, 1);
}

void unpack_pixels(const pixel_format &pixels, const client_pixels &source,
                   VkImageAspectFlags aspect, const texel_rows &destination, int32_t width,
                   int32_t height)
{
   format_info layout = pixels.components;
   texel_rows rows{source.data, source.row_pitch, &layout};
   std::vector<std::byte> swapped;
   if (source.swaps_bytes) {
      swapped.resize(packed_bytes(layout, width, height));
      const texel_rows copy = packed_rows(layout, swapped.data(), width);
      copy_rows(rows, copy, width, height);
      swap_bytes(copy, width, height, pixels.element_bytes);
      rows = copy;
   }
   if (aspect == VK_IMAGE_ASPECT_STENCIL_BIT && layout.number != number_format::floating &&
       !pixels.has_depth()) {
      // An index is masked, not clamped.
      layout.number = number_format::unsigned_integer;
      layout.rgba[0].bits = 8;
   } else if (aspect == VK_IMAGE_ASPECT_STENCIL_BIT && pixels.has_depth()) {
      layout.number = number_format::unsigned_integer;
      layout.rgba[0] = {8, uint8_t(stencil_offset(pixels) * 8)};
   }
   convert_rows(rows, destination, width, height,
                {.swizzle = pixels.to_channels, .clamps = aspect == VK_IMAGE_ASPECT_DEPTH_BIT});
}

void pack_pixels(const pixel_format &pixels, const client_pixels &destination,
                 VkImageAspectFlags aspect, const texel_rows &source, int32_t width, int32_t height,
                 conversion how)
{
   const texel_rows rows{destination.data, destination.row_pitch, &pixels.components};
   if (aspect == VK_IMAGE_ASPECT_STENCIL_BIT && pixels.has_depth()) {
      const unsigned offset = stencil_offset(pixels) + (destination.swaps_bytes ? 3 : 0);
      for (int32_t y = 0; y < height; y++) {
         for (int32_t x = 0; x < width; x++)
            rows.at(x, y)[offset] = *source.at(x, y);
      }
      return;
   }
   how.swizzle = compose(how.swizzle, pixels.to_components);
   convert_rows(source, rows, width, height, how);
   if (destination.swaps_bytes)
      swap_bytes(rows, width, height, pixels.element_bytes);
}

} // namespace tepui::gl
