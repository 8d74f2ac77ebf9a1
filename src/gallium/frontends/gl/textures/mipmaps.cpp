#include "compiler/formats/blocks.h"
#include "gallium/frontends/gl/textures/texture.h"

namespace tepui::gl {
namespace {

constexpr VkImageAspectFlags first_aspect(const internal_format &format)
{
   return is_any_of(format.base, GL_DEPTH_COMPONENT) ? VK_IMAGE_ASPECT_DEPTH_BIT
                                                     : VK_IMAGE_ASPECT_COLOR_BIT;
}

/// The format that a slice_reader's rows have, with its sRGB curve.
const format_info &with_curve(const internal_format &format)
{
   return info_of(format.info().plane(first_aspect(format)).decoded);
}

/// Adds an eighth of each 2x2 texels of the source to the sums.
void accumulate_slice(context &gl, slice source, const picture &smaller,
                      std::span<texel_value> sums)
{
   const slice_reader reader(gl, source, first_aspect(*source->format), source->whole());
   std::vector<texel_value> row(source->width);
   for (int32_t y = 0; y < smaller.height * 2; y++) {
      unpack_texels(with_curve(*source->format), reader.rows.at(0, std::min(y, source->height - 1)),
                    row);
      for (int32_t x = 0; x < smaller.width * 2; x++) {
         texel_value &sum = sums[size_t(y / 2) * smaller.width + x / 2];
         for (unsigned channel = 0; channel < 4; channel++)
            sum.float32[channel] += row[std::min(x, source->width - 1)].float32[channel] / 8;
      }
   }
}

/// With a box filter, for the formats that the device does not blit to.
void reduce_on_host(context &gl, const texture &owner, int32_t level)
{
   const picture &shape = owner.at(level);
   const bool is_3d = owner.target == texture_target::three_d;
   for (int32_t z = 0; z < owner.slices(level); z++) {
      std::vector<texel_value> sums(size_t(shape.width) * shape.height);
      for (const int32_t half : {0, 1}) {
         const int32_t from = is_3d ? std::min(2 * z + half, owner.slices(level - 1) - 1) : z;
         accumulate_slice(gl, owner.slice_at(level - 1, from), shape, sums);
      }
      write_texels(gl, owner.slice_at(level, z), first_aspect(*shape.format), shape.whole(),
                   [&](const texel_rows &rows) {
                      for (int32_t y = 0; y < shape.height; y++)
                         pack_texels(with_curve(*shape.format),
                                     std::span(sums).subspan(size_t(y) * shape.width, shape.width),
                                     rows.at(0, y));
                   });
   }
}

void reduce_on_device(context &gl, const texture &owner, int32_t level)
{
   const bool is_3d = owner.target == texture_target::three_d;
   const auto layers_of = [&](slice first) {
      VkImageSubresourceLayers layers = first.layers(VK_IMAGE_ASPECT_COLOR_BIT);
      layers.layerCount = is_3d ? 1 : owner.slices(level);
      return layers;
   };
   const auto corner_of = [&](slice first) {
      return VkOffset3D{first->width, first->height, is_3d ? first->depth : 1};
   };
   const slice source = owner.slice_at(level - 1, 0);
   const slice destination = owner.slice_at(level, 0);
   gallium::image image = source.image();
   if (owner.sampling.srgb_decoding == GL_SKIP_DECODE_EXT)
      image.format = info_of(image.format).linear;

   gl.commands.use(destination->storage, access::write);
   const VkImageBlit region{layers_of(source),
                            {{}, corner_of(source)},
                            layers_of(destination),
                            {{}, corner_of(destination)}};
   gl.commands.outside_scope().blit(image, image, region, VK_FILTER_LINEAR);
}

/// Defines the levels after the first, in one storage with it.
void prepare_levels(context &gl, texture &owner, int32_t last)
{
   const int32_t first = owner.first_level();
   const picture &base = owner.at(first);
   if (base.level + (last - first) >= base.storage->image.levels) {
      const texture before = owner;
      define_levels(gl, owner, first, last - first + 1, base);
      for (int32_t z = 0; z < owner.slices(first); z++)
         copy_slice(gl, before.slice_at(first, z), base.whole(), owner.slice_at(first, z), 0, 0,
                    first_aspect(*base.format));
   }
   for (int32_t level = first + 1; level <= last; level++) {
      for (int32_t face = 0; face < owner.faces(); face++) {
         picture &defined = owner.edit(level, face) =
            minify(owner.target, owner.at(first, face), level - first);
         defined.level += level - first;
      }
   }
   pictures_changed(gl);
}

bool can_filter(const internal_format &format)
{
   return !format.is_integer() && !format.has_stencil() &&
          (!format.is_compressed() || can_encode(format.info()));
}

void generate_mipmaps(context &gl, texture &owner)
{
   const int32_t first = owner.first_level();
   const int32_t last = owner.last_level();
   const picture &base = owner.at(first);
   if (!base.storage || last == first)
      return;
   if (!owner.immutable_levels)
      prepare_levels(gl, owner, last);

   const bool is_blitted =
      base.format->is_color() && (gl.display->adapter->supported(base.format->storage).image &
                                  VK_FORMAT_FEATURE_2_BLIT_DST_BIT);
   for (int32_t level = first + 1; level <= last; level++)
      (is_blitted ? reduce_on_device : reduce_on_host)(gl, owner, level);
}

void check_and_generate(context &gl, texture &owner)
{
   const picture &base = owner.at(owner.first_level());
   check_operation(owner.faces() == 1 ||
                      (base.storage && owner.is_cube_complete(owner.first_level())),
                   "the cube is not complete");
   if (base.format) {
      const bool is_unsized = base.given_format != base.format->name;
      check_operation(can_filter(*base.format) &&
                         (!gl.is_es() || (base.format->is_color() &&
                                          (is_unsized || is_renderable(gl, *base.format)))),
                      "the format cannot be filtered and rendered");
   }
   generate_mipmaps(gl, owner);
}

} // namespace

void update_mipmaps(context &gl, texture &owner, int32_t level)
{
   if (owner.generates_mipmaps && level == owner.first_level() && owner.at(level).storage &&
       owner.is_cube_complete(level) && can_filter(*owner.at(level).format))
      generate_mipmaps(gl, owner);
}

void api::GenerateMipmap(context &gl, GLenum name)
{
   const std::optional<texture_target> target = find_target(gl, name);
   if (!target || max_levels(*target) == 1)
      fail_enum("target with mipmaps", name);
   check_and_generate(gl, bound_texture(gl, {*target}));
}

void api::GenerateTextureMipmap(context &gl, GLuint name)
{
   texture &owner = named_texture(gl, name);
   check_operation(max_levels(owner.target) > 1, "the texture's target has no mipmaps");
   check_and_generate(gl, owner);
}

} // namespace tepui::gl
