#include "gallium/frontends/gl/textures/internal_formats.h"

#include "gallium/frontends/gl/context.h"

#include <algorithm>

namespace tepui::gl {
namespace {

namespace format_rows {
constexpr uint8_t V = internal_format::viewed;
constexpr uint8_t I = internal_format::image;
constexpr uint8_t EI = internal_format::es_image;
constexpr uint8_t B = internal_format::buffer;
constexpr uint8_t ER = internal_format::es_rendered;

constexpr internal_format table[] = {
#include "gallium/frontends/gl/textures/internal_formats.inc"
};
} // namespace format_rows

/// Unsized and generic compressed formats, and how they are stored.
constexpr std::pair<GLenum, GLenum> default_sizes[] = {
   {GL_RGBA, GL_RGBA8},
   {GL_RGB, GL_RGB8},
   {GL_RG, GL_RG8},
   {GL_RED, GL_R8},
   {GL_ALPHA, GL_ALPHA8},
   {GL_LUMINANCE, GL_LUMINANCE8},
   {GL_LUMINANCE_ALPHA, GL_LUMINANCE8_ALPHA8},
   {GL_INTENSITY, GL_INTENSITY8},
   {GL_DEPTH_COMPONENT, GL_DEPTH_COMPONENT24},
   {GL_DEPTH_STENCIL, GL_DEPTH24_STENCIL8},
   {GL_STENCIL_INDEX, GL_STENCIL_INDEX8},
   {GL_SRGB, GL_SRGB8},
   {GL_SRGB_ALPHA, GL_SRGB8_ALPHA8},
   {GL_SLUMINANCE, GL_SLUMINANCE8},
   {GL_SLUMINANCE_ALPHA, GL_SLUMINANCE8_ALPHA8},
   {GL_RED_SNORM, GL_R8_SNORM},
   {GL_RG_SNORM, GL_RG8_SNORM},
   {GL_RGB_SNORM, GL_RGB8_SNORM},
   {GL_RGBA_SNORM, GL_RGBA8_SNORM},
   {GL_ALPHA_SNORM, GL_ALPHA8_SNORM},
   {GL_LUMINANCE_SNORM, GL_LUMINANCE8_SNORM},
   {GL_INTENSITY_SNORM, GL_INTENSITY8_SNORM},
   {GL_LUMINANCE_ALPHA_SNORM, GL_LUMINANCE8_ALPHA8_SNORM},
   {GL_COMPRESSED_RGBA, GL_RGBA8},
   {GL_COMPRESSED_RGB, GL_RGB8},
   {GL_COMPRESSED_RG, GL_RG8},
   {GL_COMPRESSED_RED, GL_R8},
   {GL_COMPRESSED_ALPHA, GL_ALPHA8},
   {GL_COMPRESSED_LUMINANCE, GL_LUMINANCE8},
   {GL_COMPRESSED_INTENSITY, GL_INTENSITY8},
   {GL_COMPRESSED_LUMINANCE_ALPHA, GL_LUMINANCE8_ALPHA8},
   {GL_COMPRESSED_SRGB, GL_SRGB8},
   {GL_COMPRESSED_SRGB_ALPHA, GL_SRGB8_ALPHA8},
   {GL_COMPRESSED_SLUMINANCE, GL_SLUMINANCE8},
   {GL_COMPRESSED_SLUMINANCE_ALPHA, GL_SLUMINANCE8_ALPHA8},
};

const internal_format *find_row(GLenum name)
{
   const auto found = std::ranges::find(format_rows::table, name, &internal_format::name);
   return found == std::end(format_rows::table) ? nullptr : found;
}

/// The effective format of an unsized one in OpenGL ES, if the type gives it one.
const internal_format *effective_format(GLenum base, GLenum type)
{
   for (const internal_format &row : format_rows::table) {
      if (row.base == base && !row.is_integer() && row.pixel_types[0] == type &&
          row.info().number != number_format::snorm)
         return &row;
   }
   return base == GL_RGB && type == GL_UNSIGNED_INT_2_10_10_10_REV ? find_row(GL_RGB10) : nullptr;
}

/// Its place in the storage, or -1.
int channel_index(GLenum base, GLenum channel)
{
   switch (channel) {
   case GL_RED: return is_any_of(base, GL_RED, GL_RG, GL_RGB, GL_RGBA) ? 0 : -1;
   case GL_GREEN: return is_any_of(base, GL_RG, GL_RGB, GL_RGBA) ? 1 : -1;
   case GL_BLUE: return is_any_of(base, GL_RGB, GL_RGBA) ? 2 : -1;
   case GL_ALPHA: return is_any_of(base, GL_RGBA, GL_ALPHA, GL_LUMINANCE_ALPHA) ? 3 : -1;
   case GL_LUMINANCE: return is_any_of(base, GL_LUMINANCE, GL_LUMINANCE_ALPHA) ? 0 : -1;
   case GL_INTENSITY: return base == GL_INTENSITY ? 0 : -1;
   case GL_DEPTH: return is_any_of(base, GL_DEPTH_COMPONENT, GL_DEPTH_STENCIL) ? 0 : -1;
   default: return -1;
   }
}

} // namespace

unsigned internal_format::bits(GLenum channel) const
{
   if (channel == GL_STENCIL)
      return has_stencil() ? 8 : 0;
   const int index = channel_index(base, channel);
   if (index < 0)
      return 0;
   // These decode to more bits than they hold.
   const format_encoding encoding = info().encoding;
   if (encoding == format_encoding::bc4 || encoding == format_encoding::bc5)
      return 8;
   return encoding == format_encoding::eac_r || encoding == format_encoding::eac_rg
             ? 11
             : info().rgba[index].bits;
}

GLenum internal_format::channel_type(GLenum channel) const
{
   if (bits(channel) == 0)
      return GL_NONE;
   return channel == GL_STENCIL ? GL_UNSIGNED_INT : component_type();
}

GLenum internal_format::component_type() const
{
   switch (info().number) {
   case number_format::snorm: return GL_SIGNED_NORMALIZED;
   case number_format::unsigned_integer: return GL_UNSIGNED_INT;
   case number_format::signed_integer: return GL_INT;
   case number_format::floating: return GL_FLOAT;
   default: return GL_UNSIGNED_NORMALIZED;
   }
}

unsigned internal_format::bytes() const
{
   const format_info &stored = info();
   if (stored.is_compressed() || stored.is_packed || !is_color())
      return stored.bytes;
   const channel_swizzle read = reading_swizzle(base);
   return stored.bits / 8 * std::ranges::count_if(read, [](GLenum from) { return from > GL_ONE; });
}

GLenum internal_format::view_class() const
{
   if (!(uses & viewed))
      return GL_NONE;
   switch (info().encoding) {
   case format_encoding::bc1: return GL_VIEW_CLASS_S3TC_DXT1_RGB;
   case format_encoding::bc1_alpha: return GL_VIEW_CLASS_S3TC_DXT1_RGBA;
   case format_encoding::bc2: return GL_VIEW_CLASS_S3TC_DXT3_RGBA;
   case format_encoding::bc3: return GL_VIEW_CLASS_S3TC_DXT5_RGBA;
   case format_encoding::bc4: return GL_VIEW_CLASS_RGTC1_RED;
   case format_encoding::bc5: return GL_VIEW_CLASS_RGTC2_RG;
   case format_encoding::bc6h: return GL_VIEW_CLASS_BPTC_FLOAT;
   case format_encoding::bc7: return GL_VIEW_CLASS_BPTC_UNORM;
   case format_encoding::etc2: return GL_VIEW_CLASS_ETC2_RGB;
   case format_encoding::etc2_punch_through: return GL_VIEW_CLASS_ETC2_RGBA;
   case format_encoding::etc2_alpha: return GL_VIEW_CLASS_ETC2_EAC_RGBA;
   case format_encoding::eac_r: return GL_VIEW_CLASS_EAC_R11;
   case format_encoding::eac_rg: return GL_VIEW_CLASS_EAC_RG11;
   default: break;
   }
   switch (bytes()) {
   case 1: return GL_VIEW_CLASS_8_BITS;
   case 2: return GL_VIEW_CLASS_16_BITS;
   case 3: return GL_VIEW_CLASS_24_BITS;
   case 4: return GL_VIEW_CLASS_32_BITS;
   case 6: return GL_VIEW_CLASS_48_BITS;
   case 8: return GL_VIEW_CLASS_64_BITS;
   case 12: return GL_VIEW_CLASS_96_BITS;
   default: return GL_VIEW_CLASS_128_BITS;
   }
}

GLenum internal_format::pixel_format() const
{
   const bool is_whole = is_integer();
   switch (base) {
   case GL_RED: return is_whole ? GL_RED_INTEGER : base;
   case GL_RG: return is_whole ? GL_RG_INTEGER : base;
   case GL_RGB: return is_whole ? GL_RGB_INTEGER : base;
   case GL_RGBA: return is_whole ? GL_RGBA_INTEGER : name == GL_BGRA8_EXT ? GL_BGRA : base;
   case GL_ALPHA: return is_whole ? GL_ALPHA_INTEGER : base;
   case GL_INTENSITY:
   case GL_LUMINANCE: return is_whole ? GL_LUMINANCE_INTEGER_EXT : GL_LUMINANCE;
   case GL_LUMINANCE_ALPHA: return is_whole ? GL_LUMINANCE_ALPHA_INTEGER_EXT : base;
   default: return base;
   }
}

std::span<const internal_format> internal_formats()
{
   return format_rows::table;
}

const internal_format &sized_format(GLenum name)
{
   return *find_row(name);
}

const internal_format *find_sized_format(const context &gl, GLenum name)
{
   const internal_format *row = gl.knows(name) ? find_row(name) : nullptr;
   return row && row->is_legacy() && gl.is_core() ? nullptr : row;
}

const internal_format *choose_format(const context &gl, GLenum name, GLenum type)
{
   if (name >= 1 && name <= 4 && gl.is_compatibility())
      name = std::array{GL_LUMINANCE, GL_LUMINANCE_ALPHA, GL_RGB, GL_RGBA}[name - 1];
   if (name == GL_BGRA && gl.is_es())
      return find_row(GL_BGRA8_EXT);

   const auto unsized = std::ranges::find(default_sizes, name, &std::pair<GLenum, GLenum>::first);
   if (unsized == std::end(default_sizes))
      return find_sized_format(gl, name);
   const internal_format *row = find_row(unsized->second);
   if (!gl.knows(name) || (row->is_legacy() && gl.is_core()))
      return nullptr;
   const internal_format *effective = gl.is_es() ? effective_format(name, type) : nullptr;
   return effective ? effective : row;
}

bool is_renderable(const context &gl, const internal_format &format)
{
   if (gl.is_es() && format.is_color() && !(format.uses & internal_format::es_rendered))
      return false;
   constexpr VkFormatFeatureFlags2 attached =
      VK_FORMAT_FEATURE_2_COLOR_ATTACHMENT_BIT | VK_FORMAT_FEATURE_2_DEPTH_STENCIL_ATTACHMENT_BIT;
   return format.name != GL_RGB9_E5 &&
          (gl.display->adapter->supported(format.storage).image & attached);
}

bool is_image_format(const context &gl, const internal_format &format)
{
   const bool has_all = !gl.is_es() || gl.has(extension::NV_image_formats);
   return format.uses & (has_all ? internal_format::image : internal_format::es_image);
}

unsigned choose_samples(const context &gl, const internal_format &format, unsigned wanted)
{
   const VkSampleCountFlags counts = gl.display->adapter->supported(format.storage).samples;
   for (unsigned samples = 2; samples <= limits::max_samples; samples *= 2) {
      if (samples >= wanted && (counts & samples))
         return samples;
   }
   return 0;
}

channel_swizzle sampling_swizzle(GLenum base)
{
   switch (base) {
   case GL_LUMINANCE: return {GL_RED, GL_RED, GL_RED, GL_ONE};
   case GL_LUMINANCE_ALPHA: return {GL_RED, GL_RED, GL_RED, GL_ALPHA};
   case GL_INTENSITY: return {GL_RED, GL_RED, GL_RED, GL_RED};
   default: return reading_swizzle(base);
   }
}

channel_swizzle reading_swizzle(GLenum base)
{
   switch (base) {
   case GL_RGBA: return identity_swizzle;
   case GL_RGB: return {GL_RED, GL_GREEN, GL_BLUE, GL_ONE};
   case GL_RG: return {GL_RED, GL_GREEN, GL_ZERO, GL_ONE};
   case GL_ALPHA: return {GL_ZERO, GL_ZERO, GL_ZERO, GL_ALPHA};
   case GL_LUMINANCE_ALPHA: return {GL_RED, GL_ZERO, GL_ZERO, GL_ALPHA};
   default: return {GL_RED, GL_ZERO, GL_ZERO, GL_ONE};
   }
}

} // namespace tepui::gl
