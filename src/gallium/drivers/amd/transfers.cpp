#include "gallium/drivers/amd/transfers.h"

#include "compiler/formats/texels.h"
#include "gallium/drivers/amd/images.h"

#include <fmt/format.h>

#include <cstring>

namespace tepui::gallium::rdna {

using namespace amd;

namespace {

// Each shader is this text, with a source and a destination. Image instructions move four words
// whatever the format, so `vec4` serves for integers too, as long as nothing is computed.

constexpr const char *transfer_glsl = R"(#version 460
   #extension GL_EXT_shader_image_load_formatted : require
   layout(local_size_x = 8, local_size_y = 8) in;
   layout(push_constant) uniform constants {{
      vec4 value;
      vec4 scale;
      ivec4 from;
      ivec4 to;
      ivec4 size;
      ivec2 pitches;
      int only_sample;
   }};
   int element(ivec3 p) {{ return p.x + p.y * pitches.x + p.z * pitches.y; }}
   #define BINDING layout(binding = 0) uniform
   {}
   #undef BINDING
   #define BINDING layout(binding = 1) writeonly uniform
   {}
   vec4 encode(vec4 v) {{ {} }}
   void main()
   {{
      ivec3 p = ivec3(gl_GlobalInvocationID);
      int first = max(only_sample, 0), count = only_sample < 0 ? SAMPLES : 1;
      for (int i = first; i < first + count && all(lessThan(p.xy, size.xy)); i++)
         write(p + to.xyz, i, encode(read(p + from.xyz, i)));
   }})";

struct transfer_constants {
   std::array<uint32_t, 4> value{};
   std::array<float, 4> scale{};
   std::array<int32_t, 4> from{};
   std::array<int32_t, 4> to{};
   std::array<uint32_t, 4> size{};
   std::array<uint32_t, 2> pitches{};
   int32_t only_sample = -1;
};

/// Where a shader reads or writes: GLSL that defines `read` or `write`, and its descriptor.
struct endpoint {
   std::string glsl;
   descriptor_type type = descriptor_storage_image;
   std::vector<uint32_t> words = std::vector<uint32_t>(8);
   /// The body of a function from `v` to what is stored.
   const char *encoding = "return v;";
};

template <typename Words>
std::vector<uint32_t> listed(const Words &words)
{
   return {words.begin(), words.end()};
}

endpoint constant_source()
{
   return {"vec4 read(ivec3 p, int i) { return value; }"};
}

endpoint image_source(const image_view &view)
{
   return {view.source->samples > 1
              ? "BINDING image2DMSArray s; vec4 read(ivec3 p, int i) { return imageLoad(s, p, i); }"
              : "BINDING image2DArray s; vec4 read(ivec3 p, int i) { return imageLoad(s, p); }",
           descriptor_storage_image, listed(descriptor_of(view, descriptor_storage_image))};
}

endpoint buffer_source(const texel_buffer_view &view)
{
   return {"BINDING imageBuffer s; vec4 read(ivec3 p, int i) { return imageLoad(s, element(p)); }",
           descriptor_storage_texel_buffer, listed(descriptor_of(view))};
}

endpoint resolving_source(const image_view &view, VkResolveModeFlagBits mode)
{
   // Depth is never negative, so its bits are in the order of its values, as stencil's are.
   const char *const combined = mode == VK_RESOLVE_MODE_AVERAGE_BIT
                                   ? "(AT(0) + AT(1) + AT(2) + AT(3)) / 4.0"
                                : mode == VK_RESOLVE_MODE_MIN_BIT ? "EXTREME(min)"
                                : mode == VK_RESOLVE_MODE_MAX_BIT ? "EXTREME(max)"
                                                                  : "AT(0)";
   endpoint source = image_source(view);
   source.glsl = fmt::format(R"(
      #define AT(i) imageLoad(s, p, i)
      #define BITS(i) floatBitsToUint(AT(i))
      #define EXTREME(f) uintBitsToFloat(f(f(BITS(0), BITS(1)), f(BITS(2), BITS(3))))
      BINDING image2DMSArray s; vec4 read(ivec3 p, int i) {{ return {}; }})",
                             combined);
   return source;
}

/// It samples at `value + scale * (p + 0.5)`.
endpoint filtered_source(const image_view &view, VkFilter filter, gpu &owner)
{
   constexpr VkSamplerAddressMode edge = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE;
   endpoint source{fmt::format(R"(BINDING {} s;
         vec4 read(ivec3 p, int i) {{ return textureLod(s, value.xyz + scale.xyz * (p + 0.5), 0); }})",
                               view.type == VK_IMAGE_VIEW_TYPE_3D ? "sampler3D" : "sampler2DArray"),
                   descriptor_combined_image_sampler,
                   listed(descriptor_of(view, descriptor_sampled_image))};
   const sampler_words sampler = descriptor_of(
      {.magnification = filter, .minification = filter, .address = {edge, edge, edge}}, owner);
   source.words.insert(source.words.end(), sampler.begin(), sampler.end());
   return source;
}

endpoint image_destination(image_view view)
{
   // Stores can make neither of these.
   constexpr const char *to_srgb = R"(
      vec3 curve = 1.055 * pow(max(v.rgb, 0.0), vec3(1.0 / 2.4)) - 0.055;
      return vec4(mix(curve, v.rgb * 12.92, lessThan(v.rgb, vec3(0.0031308))), v.a);)";
   constexpr const char *to_24_bits =
      "return uintBitsToFloat(uvec4(round(clamp(v.x, 0.0, 1.0) * 16777215.0lf)));";
   const format_info &format = info_of(view.format);
   view.format = format.bits == 24 ? VK_FORMAT_R32_UINT : format.linear;
   return {view.source->samples > 1 ? R"(#define SAMPLES 4
                 BINDING image2DMSArray d; void write(ivec3 p, int i, vec4 v) { imageStore(d, p, i, v); })"
                                    : R"(#define SAMPLES 1
                 BINDING image2DArray d; void write(ivec3 p, int i, vec4 v) { imageStore(d, p, v); })",
           descriptor_storage_image, listed(descriptor_of(view, descriptor_storage_image)),
           format.is_srgb()    ? to_srgb
           : format.bits == 24 ? to_24_bits
                               : endpoint().encoding};
}

endpoint buffer_destination(const texel_buffer_view &view)
{
   return {R"(#define SAMPLES 1
              BINDING imageBuffer d; void write(ivec3 p, int i, vec4 v) { imageStore(d, element(p), v); })",
           descriptor_storage_texel_buffer, listed(descriptor_of(view))};
}

void run_transfer(recorder &out, const endpoint &source, const endpoint &destination,
                  const transfer_constants &constants, bool is_conditional = false)
{
   std::vector<uint32_t> set = source.words;
   set.insert(set.end(), destination.words.begin(), destination.words.end());
   const descriptor_type types[] = {source.type, destination.type};
   out.run_internal(fmt::format(transfer_glsl, source.glsl, destination.glsl, destination.encoding),
                    types, set, std::as_bytes(std::span(&constants, 1)),
                    {(constants.size[0] + 7) / 8, (constants.size[1] + 7) / 8, constants.size[2]},
                    pm4::header::predicate(is_conditional));
}

/// The same texels as plain bits.
image_view as_bits(image_view view)
{
   constexpr VkFormat by_size[] = {VK_FORMAT_R8_UINT, VK_FORMAT_R16_UINT, VK_FORMAT_R32_UINT,
                                   VK_FORMAT_R32G32_UINT, VK_FORMAT_R32G32B32A32_UINT};
   view.format = by_size[std::countr_zero(info_of(view.format).plane(view.range.aspectMask).bytes)];
   return view;
}

image_view as_array(image_view view)
{
   view.type = VK_IMAGE_VIEW_TYPE_2D_ARRAY;
   view.swizzle = {};
   view.format = info_of(view.format).plane(view.range.aspectMask).format;
   return view;
}

/// Layers of one aspect and level, or the depth slices of a 3D image, as an array of 2D images.
image_view slices_view(const image &whole, VkImageAspectFlags aspect, uint32_t level,
                       uint32_t first, uint32_t count)
{
   return as_array(
      {.source = &whole, .format = whole.format, .range = {aspect, level, 1, first, count}});
}

struct image_box : texel_box {
   using texel_box::texel_box;
   image_box(const texel_box &box) : texel_box(box) {}

   bool is_linear() const { return swizzle_mode_of(whole) == swizzle_mode::linear; }

   image_view view = as_bits(as_array({.source = &whole, .format = whole.format, .range = range}));
};

void copy_rows(command_stream &stream, const row_layout &from, const row_layout &to,
               const image_box &box)
{
   const uint64_t row_bytes = box.row_bytes();
   const uint32_t rows_at_once =
      from.row_pitch == row_bytes && to.row_pitch == row_bytes ? box.size[1] : 1;
   for (uint32_t z = 0; z < box.size[2]; z++) {
      for (uint32_t y = 0; y < box.size[1]; y += rows_at_once) {
         stream.copy(from.address + z * from.slice_pitch + y * from.row_pitch,
                     to.address + z * to.slice_pitch + y * to.row_pitch, row_bytes * rows_at_once);
      }
   }
}

void copy_with_buffer(recorder &out, const image &whole, device_address buffer,
                      const VkBufferImageCopy &region, bool is_upload)
{
   const image_box box(whole, region.imageSubresource.aspectMask, region.imageSubresource,
                       region.imageOffset, region.imageExtent);
   const row_layout rows = rows_of(buffer, region, box.plane);
   if (box.is_linear()) {
      return is_upload ? copy_rows(out.stream, rows, box.rows(), box)
                       : copy_rows(out.stream, box.rows(), rows, box);
   }
   const texel_buffer_view texels{{rows.address, rows.slice_pitch * box.size[2]}, box.view.format};
   transfer_constants constants{.size = box.size,
                                .pitches = {uint32_t(rows.row_pitch / box.plane.bytes),
                                            uint32_t(rows.slice_pitch / box.plane.bytes)}};
   if (whole.copied_sample)
      constants.only_sample = int32_t(*whole.copied_sample);
   (is_upload ? constants.to : constants.from) = box.start;
   if (is_upload)
      run_transfer(out, buffer_source(texels), image_destination(box.view), constants);
   else
      run_transfer(out, image_source(box.view), buffer_destination(texels), constants);
}

/// Fills whole levels by DMA, if the texel repeats within a word.
bool clear_by_filling(command_stream &stream, const image_view &view, const VkRect2D &area,
                      const packed_texel &texel)
{
   const image &whole = *view.source;
   const VkImageSubresourceRange &range = view.range;
   const uint32_t bytes = info_of(view.format).bytes;
   std::array<std::byte, max_texel_bytes> pattern;
   for (uint32_t i = 0; i < pattern.size(); i++)
      pattern[i] = texel[i % bytes];
   const auto words = std::bit_cast<std::array<uint32_t, 4>>(pattern);
   const uint32_t height = minified(whole.extent.height, range.baseMipLevel);
   if (std::ranges::count(words, words[0]) != 4 || area.extent.height != height ||
       area.extent.width != minified(whole.extent.width, range.baseMipLevel))
      return false;

   if (whole.levels == 1 && range.layerCount == slices_of(whole)) {
      stream.fill(plane_of(whole, range.aspectMask), words[0]);
      return true;
   }
   if (swizzle_mode_of(whole) != swizzle_mode::linear)
      return false;
   const level_layout &level = whole.layout.at(range.aspectMask, range.baseMipLevel);
   for (uint32_t z = range.baseArrayLayer; z < range.baseArrayLayer + range.layerCount; z++) {
      stream.fill(
         {whole.address + level.offset + z * level.slice_pitch, uint64_t(level.row_pitch) * height},
         words[0]);
   }
   return true;
}

void blit_aspect(recorder &out, const image &source, const image &destination,
                 const VkImageBlit &region, VkImageAspectFlags aspect, VkFilter filter)
{
   const auto axes = [](const VkOffset3D &corner) {
      return std::array{corner.x, corner.y, corner.z};
   };
   const VkImageSubresourceLayers &from = region.srcSubresource;
   const VkImageSubresourceLayers &to = region.dstSubresource;
   const uint32_t extent[] = {source.extent.width, source.extent.height, source.extent.depth};
   transfer_constants constants;
   for (uint32_t axis = 0; axis < 3; axis++) {
      const int32_t source_start = axes(region.srcOffsets[0])[axis];
      const int32_t start = axes(region.dstOffsets[0])[axis];
      const int32_t end = axes(region.dstOffsets[1])[axis];
      if (start == end)
         return;
      const double step = double(axes(region.srcOffsets[1])[axis] - source_start) / (end - start);
      const double texels = minified(extent[axis], from.mipLevel);
      constants.to[axis] = std::min(start, end);
      constants.size[axis] = std::abs(end - start);
      constants.scale[axis] = float(step / texels);
      constants.value[axis] =
         float_word(float((source_start + (constants.to[axis] - start) * step) / texels));
   }

   image_view sampled =
      slices_view(source, aspect, from.mipLevel, from.baseArrayLayer, from.layerCount);
   if (source.type == VK_IMAGE_TYPE_3D) {
      sampled.type = VK_IMAGE_VIEW_TYPE_3D;
   } else {
      constants.value[2] = float_word(-0.5F);
      constants.scale[2] = from.layerCount > 1;
      constants.size[2] *= to.layerCount;
   }
   const uint32_t first_slice = to.baseArrayLayer + std::exchange(constants.to[2], 0);
   run_transfer(out, filtered_source(sampled, filter, out.owner),
                image_destination(
                   slices_view(destination, aspect, to.mipLevel, first_slice, constants.size[2])),
                constants);
}

} // namespace

void copy_to_image(recorder &out, device_address source, const image &destination,
                   const VkBufferImageCopy &region)
{
   copy_with_buffer(out, destination, source, region, true);
}

void copy_from_image(recorder &out, const image &source, device_address destination,
                     const VkBufferImageCopy &region)
{
   copy_with_buffer(out, source, destination, region, false);
}

void copy_image(recorder &out, const image &source, const image &destination,
                const VkImageCopy &region)
{
   for_each_copied_box(source, destination, region,
                       [&](const image_box &from, const image_box &to) {
                          if (from.is_linear() && to.is_linear()) {
                             copy_rows(out.stream, from.rows(), to.rows(), from);
                          } else {
                             run_transfer(out, image_source(from.view), image_destination(to.view),
                                          {.from = from.start, .to = to.start, .size = from.size});
                          }
                       });
}

void blit_image(recorder &out, const image &source, const image &destination,
                const VkImageBlit &region, VkFilter filter)
{
   for (const VkImageAspectFlags aspect : aspects_in(region.srcSubresource.aspectMask))
      blit_aspect(out, source, destination, region, aspect, filter);
}

void resolve_image(recorder &out, const image &source, const image &destination,
                   const VkImageResolve &region)
{
   const VkImageSubresourceLayers &from = region.srcSubresource;
   const VkImageSubresourceLayers &to = region.dstSubresource;
   const format_info &format = info_of(source.format);
   const bool averages = format.is_color() && !format.is_integer();
   for (const VkImageAspectFlags aspect : aspects_in(from.aspectMask)) {
      resolve_view(
         out, slices_view(source, aspect, 0, from.baseArrayLayer, from.layerCount),
         {region.srcOffset.x, region.srcOffset.y},
         slices_view(destination, aspect, to.mipLevel, to.baseArrayLayer + region.dstOffset.z,
                     to.layerCount),
         {{region.dstOffset.x, region.dstOffset.y}, {region.extent.width, region.extent.height}},
         averages ? VK_RESOLVE_MODE_AVERAGE_BIT : VK_RESOLVE_MODE_SAMPLE_ZERO_BIT);
   }
}

void clear_image(recorder &out, const image &destination, const VkImageSubresourceRange &range,
                 const VkClearValue &value)
{
   const VkExtent3D &size = destination.extent;
   for (const VkImageAspectFlags aspect : aspects_in(range.aspectMask)) {
      for (uint32_t level = range.baseMipLevel; level < range.baseMipLevel + range.levelCount;
           level++) {
         clear_view(out,
                    slices_view(destination, aspect, level, range.baseArrayLayer,
                                range.layerCount * minified(size.depth, level)),
                    {{}, {minified(size.width, level), minified(size.height, level)}}, value,
                    false);
      }
   }
}

void clear_view(recorder &out, const image_view &view, const VkRect2D &area,
                const VkClearValue &value, bool is_conditional)
{
   const packed_texel texel = pack_clear_value(info_of(view.format), view.range.aspectMask, value);
   const image_view bits = as_bits(as_array(view));
   if (!is_conditional && clear_by_filling(out.stream, bits, area, texel))
      return;
   transfer_constants constants{
      .to = {area.offset.x, area.offset.y},
      .size = {area.extent.width, area.extent.height, view.range.layerCount}};
   std::memcpy(constants.value.data(), texel.data(), info_of(bits.format).bytes);
   run_transfer(out, constant_source(), image_destination(bits), constants, is_conditional);
}

void resolve_view(recorder &out, const image_view &source, VkOffset2D source_offset,
                  const image_view &destination, const VkRect2D &area, VkResolveModeFlagBits mode)
{
   run_transfer(out, resolving_source(as_array(source), mode),
                image_destination(as_array(destination)),
                {.from = {source_offset.x, source_offset.y},
                 .to = {area.offset.x, area.offset.y},
                 .size = {area.extent.width, area.extent.height, source.range.layerCount}});
}

} // namespace tepui::gallium::rdna
