#include "vulkan/images/reference.h"

#include <algorithm>
#include <cmath>

namespace tepui::test {
namespace {

using dvec3 = std::array<double, 3>;

/// The directions of each face's s and t, and of its centre.
constexpr dvec3 face_axes[6][3] = {
   {{0, 0, -1}, {0, -1, 0}, {1, 0, 0}}, {{0, 0, 1}, {0, -1, 0}, {-1, 0, 0}},
   {{1, 0, 0}, {0, 0, 1}, {0, 1, 0}},   {{1, 0, 0}, {0, 0, -1}, {0, -1, 0}},
   {{1, 0, 0}, {0, -1, 0}, {0, 0, 1}},  {{-1, 0, 0}, {0, -1, 0}, {0, 0, -1}},
};

double dot(const dvec3 &a, const dvec3 &b)
{
   return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

int face_of(const dvec3 &direction)
{
   const auto nearness = [&](const auto &axes) { return dot(axes[2], direction); };
   return int(std::ranges::max_element(face_axes, {}, nearness) - face_axes);
}

dvec3 on_face(int face, const dvec3 &direction)
{
   const auto &[s, t, centre] = face_axes[face];
   const double distance = 2 * dot(centre, direction);
   return {dot(s, direction) / distance + 0.5, dot(t, direction) / distance + 0.5};
}

dvec3 first_three(const std::array<float, 4> &vector)
{
   return {vector[0], vector[1], vector[2]};
}

/// -1 for the border.
int wrap(int index, int size, VkSamplerAddressMode mode)
{
   const auto mirror = [](int n) { return n >= 0 ? n : -1 - n; };
   const auto modulo = [](int n, int m) { return (n % m + m) % m; };
   switch (mode) {
   case VK_SAMPLER_ADDRESS_MODE_REPEAT: return modulo(index, size);
   case VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT:
      return size - 1 - mirror(modulo(index, 2 * size) - size);
   case VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE: return std::clamp(index, 0, size - 1);
   case VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER: return index >= 0 && index < size ? index : -1;
   default: return std::min(mirror(index), size - 1);
   }
}

struct weighted_texel {
   dvec4 value;
   double weight;
};

dvec4 combine(const std::vector<weighted_texel> &texels, VkSamplerReductionMode reduction)
{
   dvec4 result;
   result.fill(reduction == VK_SAMPLER_REDUCTION_MODE_MIN   ? INFINITY
               : reduction == VK_SAMPLER_REDUCTION_MODE_MAX ? -INFINITY
                                                            : 0);
   for (const auto &[value, weight] : texels) {
      for (int i = 0; i < 4 && weight > 0; i++)
         result[i] = reduction == VK_SAMPLER_REDUCTION_MODE_MIN   ? std::min(result[i], value[i])
                     : reduction == VK_SAMPLER_REDUCTION_MODE_MAX ? std::max(result[i], value[i])
                                                                  : result[i] + value[i] * weight;
   }
   return result;
}

/// One lookup in one level.
class level_lookup {
public:
   level_lookup(const reference_texture &texture, const reference_sampler &sampler,
                const lookup &at, int number)
      : texture(texture), sampler(sampler), at(at), level(texture.levels[number]),
        point(first_three(at.coordinate)), axes(texture.is_cube() ? 2 : texture.components())
   {
      const int faces = texture.is_cube() ? 6 : 1;
      if (texture.is_arrayed())
         layer = faces * std::clamp(int(std::nearbyint(at.coordinate[texture.components()])), 0,
                                    texture.layers / faces - 1);
      if (texture.is_cube()) {
         face = face_of(point);
         point = on_face(face, point);
      }
   }

   std::vector<weighted_texel> taps(bool is_linear) const
   {
      std::vector<weighted_texel> result;
      for (int tap = 0; tap < (is_linear ? 1 << axes : 1); tap++) {
         std::array<int, 3> index{};
         double weight = 1;
         for (int axis = 0; axis < axes; axis++) {
            const double scale = sampler.info.unnormalizedCoordinates ? 1 : level.size[axis];
            const double place = point[axis] * scale + at.offset[axis] - (is_linear ? 0.5 : 0);
            const double fraction = is_linear ? place - std::floor(place) : 0;
            index[axis] = int(std::floor(place)) + (tap >> axis & 1);
            weight *= tap >> axis & 1 ? fraction : 1 - fraction;
         }
         const bool is_seamless =
            texture.is_cube() &&
            !(sampler.info.flags & VK_SAMPLER_CREATE_NON_SEAMLESS_CUBE_MAP_BIT_EXT);
         result.push_back(
            {is_seamless ? seamless_texel(index[0], index[1]) : texel(index), weight});
      }
      return result;
   }

private:
   dvec4 compared(const dvec4 &value) const
   {
      if (!sampler.info.compareEnable)
         return value;
      const float reference =
         texture.clamps_reference ? std::clamp(at.reference, 0.0F, 1.0F) : at.reference;
      const float depth = float(value[0]);
      const int relation = reference < depth ? 1 : reference == depth ? 2 : 4;
      return {double((sampler.info.compareOp & relation) != 0), 0, 0, 1};
   }

   dvec4 texel(std::array<int, 3> index) const
   {
      const VkSamplerAddressMode modes[] = {sampler.info.addressModeU, sampler.info.addressModeV,
                                            sampler.info.addressModeW};
      for (int axis = 0; axis < axes; axis++)
         index[axis] = wrap(index[axis], level.size[axis], modes[axis]);
      return compared(std::ranges::min(index) < 0
                         ? sampler.border
                         : level.at(index[0], index[1], index[2], layer + face));
   }

   /// A texel off the face is the one that lies in the direction of its centre.
   dvec4 seamless_texel(int x, int y) const
   {
      const int size = level.size[0];
      const int near_x = std::clamp(x, 0, size - 1);
      const int near_y = std::clamp(y, 0, size - 1);
      if (x != near_x && y != near_y) {
         const dvec4 corners[] = {seamless_texel(near_x, y), seamless_texel(x, near_y),
                                  seamless_texel(near_x, near_y)};
         return combine({{corners[0], 1.0 / 3}, {corners[1], 1.0 / 3}, {corners[2], 1.0 / 3}},
                        sampler.reduction);
      }
      const auto &[s, t, centre] = face_axes[face];
      dvec3 direction;
      for (int i = 0; i < 3; i++)
         direction[i] = centre[i] * size + s[i] * (2 * x + 1 - size) + t[i] * (2 * y + 1 - size);
      const int other = face_of(direction);
      const dvec3 place = on_face(other, direction);
      return compared(level.at(int(place[0] * size), int(place[1] * size), 0, layer + other));
   }

   const reference_texture &texture;
   const reference_sampler &sampler;
   const lookup &at;
   const reference_level &level;
   dvec3 point;
   const int axes;
   int layer = 0;
   int face = 0;
};

} // namespace

bool reference_texture::is_cube() const
{
   return type == VK_IMAGE_VIEW_TYPE_CUBE || type == VK_IMAGE_VIEW_TYPE_CUBE_ARRAY;
}

int reference_texture::components() const
{
   return std::min(type % 4 + 1, 3);
}

dvec4 reference_texture::swizzled(const dvec4 &texel) const
{
   const VkComponentSwizzle sources[] = {swizzle.r, swizzle.g, swizzle.b, swizzle.a};
   dvec4 result;
   for (int i = 0; i < 4; i++) {
      const double choices[] = {texel[i], 0, 1, texel[0], texel[1], texel[2], texel[3]};
      result[i] = choices[sources[i]];
   }
   return result;
}

double reference_texture::base_lod(const lookup &at) const
{
   double longest = 0;
   for (const std::array<float, 4> &gradient : {at.gradient_x, at.gradient_y}) {
      dvec3 step = first_three(gradient);
      if (is_cube()) {
         const dvec3 here = first_three(at.coordinate);
         const dvec3 there{here[0] + step[0] * 1e-6, here[1] + step[1] * 1e-6,
                           here[2] + step[2] * 1e-6};
         for (int i = 0; i < 3; i++)
            step[i] = (on_face(face_of(here), there)[i] - on_face(face_of(here), here)[i]) * 1e6;
      }
      for (int i = 0; i < 3; i++)
         step[i] *= i < components() ? levels[0].size[i] : 0;
      longest = std::max(longest, dot(step, step));
   }
   return std::log2(longest) / 2;
}

dvec4 reference_texture::sample(const reference_sampler &sampler, const lookup &at) const
{
   const VkSamplerCreateInfo &info = sampler.info;
   double lod = (at.has_gradients ? base_lod(at) : 0) + at.lod + info.mipLodBias;
   lod = std::min<double>(std::max<double>({lod, info.minLod, at.min_lod}), info.maxLod);
   const bool is_linear = (lod <= 0 ? info.magFilter : info.minFilter) == VK_FILTER_LINEAR;
   double level = std::clamp<double>(lod, 0, levels.size() - 1);
   if (info.mipmapMode == VK_SAMPLER_MIPMAP_MODE_NEAREST)
      level = std::ceil(level + 0.5) - 1;
   const auto filtered = [&](double number) {
      return combine(level_lookup(*this, sampler, at, int(number)).taps(is_linear),
                     sampler.reduction);
   };
   const double fraction = level - std::floor(level);
   return swizzled(
      combine({{filtered(level), 1 - fraction}, {filtered(std::ceil(level)), fraction}},
              sampler.reduction));
}

dvec4 reference_texture::gather(const reference_sampler &sampler, const lookup &at,
                                int component) const
{
   const std::vector<weighted_texel> taps = level_lookup(*this, sampler, at, 0).taps(true);
   const auto of = [&](int tap) { return swizzled(taps[tap].value)[component]; };
   return {of(2), of(3), of(1), of(0)};
}

} // namespace tepui::test
