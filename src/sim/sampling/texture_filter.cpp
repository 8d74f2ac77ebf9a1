#include "sim/sampling/texture_filter.h"

#include "compiler/formats/blocks.h"
#include "sim/sampling/comparison.h"

#include <algorithm>

namespace tepui::sim {
namespace {

/// -1 for the border.
int32_t wrap_texel(int32_t at, int32_t size, VkSamplerAddressMode mode)
{
   const auto mirrored = [](int32_t value) { return value < 0 ? -1 - value : value; };
   switch (mode) {
   case VK_SAMPLER_ADDRESS_MODE_REPEAT: return (at % size + size) % size;
   case VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT:
      return size - 1 - mirrored((at % (2 * size) + 2 * size) % (2 * size) - size);
   case VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE: return std::clamp(at, 0, size - 1);
   case VK_SAMPLER_ADDRESS_MODE_MIRROR_CLAMP_TO_EDGE: return std::min(mirrored(at), size - 1);
   default: return at >= 0 && at < size ? at : -1;
   }
}

} // namespace

texel_value texel_at(const format_info &format, const std::byte *stored, const texel_place &place)
{
   if (!format.is_compressed())
      return unpack_texel(format, stored);
   std::byte texels[max_decoded_block_bytes];
   decode_block(format, stored, texels);
   const format_info &decoded = info_of(format.decoded);
   const uint32_t index =
      place.y % format.block_height * format.block_width + place.x % format.block_width;
   return unpack_texel(decoded, texels + index * decoded.bytes);
}

void texture_filter::apply_gradients(sample_request &request, const vector3 &across,
                                     const vector3 &down) const
{
   const std::array<uint32_t, 3> sizes = extent(0);
   const auto length_of = [&](const vector3 &change) {
      double sum = 0;
      for (uint32_t axis = 0; axis < settings.axes; axis++)
         sum += std::pow(double(change[axis]) * sizes[axis], 2);
      return std::sqrt(sum);
   };
   const double x = length_of(across), y = length_of(down), longer = std::fmax(x, y);
   const double ratio = std::fmin(std::fmax(longer / std::fmin(x, y), 1), settings.anisotropy);
   request.lod += float(std::log2(longer / ratio));
   request.taps = uint32_t(std::ceil(ratio));
   request.spread = x > y ? across : down;
}

void texture_filter::apply_quad(std::span<sample_request, 4> quad) const
{
   const auto change_to = [&](const sample_request &other) {
      vector3 position = other.position;
      if (other.face != quad[0].face)
         position = onto_cube_face(
            quad[0].face, cube_direction(other.face, 2 * position[0] - 1, 2 * position[1] - 1));
      for (unsigned axis = 0; axis < 3; axis++)
         position[axis] -= quad[0].position[axis];
      return position;
   };
   const vector3 across = change_to(quad[1]), down = change_to(quad[2]);
   for (sample_request &request : quad)
      apply_gradients(request, across, down);
}

float texture_filter::clamped_lod(const sample_request &request) const
{
   return std::fmax(std::fmin(request.lod + settings.lod_bias, settings.max_lod),
                    std::fmax(settings.min_lod, request.lowest_lod));
}

float texture_filter::level_of(float lod) const
{
   const float level = std::min(lod, float(settings.last_level));
   return !settings.mipmapping                                     ? 0
          : *settings.mipmapping == VK_SAMPLER_MIPMAP_MODE_NEAREST ? std::floor(level + 0.5F)
                                                                   : level;
}

std::array<float, 2> texture_filter::query_lod(const sample_request &request) const
{
   return {level_of(clamped_lod(request)), std::fmax(request.lod + settings.lod_bias, -128.0F)};
}

texel_value texture_filter::sample(const sample_request &request) const
{
   const float lod = clamped_lod(request), level = level_of(lod);
   const bool is_linear = lod > 0 ? settings.minifies_linearly : settings.magnifies_linearly;
   const float blend = level - std::floor(level);
   std::optional<texel_value> total;
   const float taps = float(request.taps);
   for (uint32_t tap = 0; tap < request.taps; tap++) {
      sample_request moved = request;
      for (uint32_t axis = 0; axis < settings.axes && taps > 1; axis++)
         moved.position[axis] += request.spread[axis] * ((float(tap) + 0.5F) / taps - 0.5F);
      accumulate(total, filter(moved, uint32_t(level), is_linear), (1 - blend) / taps);
      if (blend != 0)
         accumulate(total, filter(moved, uint32_t(level) + 1, is_linear), blend / taps);
   }
   return select(*total, settings.format->is_integer() && !request.reference);
}

texel_value texture_filter::gather(const sample_request &request, uint32_t channel) const
{
   const footprint area =
      footprint_of(request, uint32_t(std::lround(level_of(clamped_lod(request)))), true);
   constexpr uint32_t corners[] = {0b10, 0b11, 0b01, 0b00};
   texel_value result;
   for (unsigned i = 0; i < 4; i++)
      result.uint32[i] =
         select(texel(request, area, corners[i]), settings.format->is_integer()).uint32[channel];
   return result;
}

texture_filter::footprint texture_filter::footprint_of(const sample_request &request,
                                                       uint32_t level, bool is_linear) const
{
   const bool is_in_texels = request.is_unnormalized || settings.is_unnormalized;
   footprint area{.sizes = extent(level), .level = level};
   for (uint32_t axis = 0; axis < settings.axes; axis++) {
      double at = double(request.position[axis]) * (is_in_texels ? 1 : area.sizes[axis]);
      at -= is_linear ? 0.5 : 0;
      at = std::isnan(at) ? 0 : std::clamp(at, -1e9, 1e9);
      area.corner[axis] = int32_t(std::floor(at)) + request.offset[axis];
      area.weights[axis] = is_linear ? float(at - std::floor(at)) : 0;
   }
   const uint32_t last_slice = area.sizes[2] - 1;
   if (settings.is_cube)
      area.slice = std::min(request.layer, last_slice / 6) * 6 + request.face;
   else if (settings.axes < 3)
      area.slice = std::min(request.layer, last_slice);
   return area;
}

void texture_filter::accumulate(std::optional<texel_value> &total, const texel_value &value,
                                float weight) const
{
   const uint32_t reduction = settings.reduction;
   if (weight == 1 || (!total && (reduction != 0 || settings.format->is_integer()))) {
      total = value;
      return;
   }
   if (settings.format->is_integer())
      return;
   total = total.value_or(texel_value{});
   for (unsigned i = 0; i < 4; i++) {
      float &sum = total->float32[i];
      sum = reduction == VK_SAMPLER_REDUCTION_MODE_MIN   ? std::min(sum, value.float32[i])
            : reduction == VK_SAMPLER_REDUCTION_MODE_MAX ? std::max(sum, value.float32[i])
                                                         : sum + weight * value.float32[i];
   }
}

texel_value texture_filter::filter(const sample_request &request, uint32_t level,
                                   bool is_linear) const
{
   const footprint area = footprint_of(request, level, is_linear);
   std::optional<texel_value> total;
   for (uint32_t corner = 0; corner < 1U << settings.axes; corner++) {
      float weight = 1;
      for (uint32_t axis = 0; axis < settings.axes; axis++)
         weight *= corner >> axis & 1 ? area.weights[axis] : 1 - area.weights[axis];
      if (weight != 0)
         accumulate(total, texel(request, area, corner), weight);
   }
   return *total;
}

texel_value texture_filter::texel(const sample_request &request, const footprint &area,
                                  uint32_t corner) const
{
   std::array<int32_t, 3> at = area.corner;
   for (uint32_t axis = 0; axis < settings.axes; axis++)
      at[axis] += corner >> axis & 1;
   return settings.is_cube && settings.is_seamless ? fetch_across_faces(request, at[0], at[1], area)
                                                   : compared(request, fetch(at, area));
}

texel_value texture_filter::compared(const sample_request &request, const texel_value &value) const
{
   if (!request.reference)
      return value;
   const bool is_bounded = settings.format->number == number_format::unorm;
   const float reference =
      is_bounded ? std::clamp(*request.reference, 0.0F, 1.0F) : *request.reference;
   const float result = passes(settings.comparison, reference, value.float32[0]);
   return {{result, result, result, result}};
}

texel_value texture_filter::fetch(std::array<int32_t, 3> at, const footprint &area) const
{
   for (uint32_t axis = 0; axis < settings.axes; axis++) {
      at[axis] = wrap_texel(at[axis], int32_t(area.sizes[axis]), settings.wrapping[axis]);
      if (at[axis] < 0)
         return border();
   }
   return read({uint32_t(at[0]), uint32_t(at[1]), area.slice + at[2], area.level});
}

texel_value texture_filter::fetch_across_faces(const sample_request &request, int32_t x, int32_t y,
                                               const footprint &area) const
{
   const int32_t size = int32_t(area.sizes[0]);
   const auto inside = [&](int32_t at) { return std::clamp(at, 0, size - 1); };
   const bool is_nearest = area.weights == vector3{} && x == area.corner[0] &&
                           y == area.corner[1] && (x == size || y == size);
   uint32_t face = area.slice % 6;
   if (x != inside(x) && y != inside(y) && !is_nearest && !settings.format->is_integer()) {
      // Three texels meet at a corner.
      texel_value mean{};
      for (const auto &[near_x, near_y] :
           {std::pair(inside(x), y), std::pair(x, inside(y)), std::pair(inside(x), inside(y))}) {
         const texel_value near = fetch_across_faces(request, near_x, near_y, area);
         for (unsigned i = 0; i < 4; i++)
            mean.float32[i] += near.float32[i] / 3;
      }
      return mean;
   }
   if ((x != inside(x) || y != inside(y)) && !is_nearest) {
      const auto centered = [&](int32_t at) { return float(2 * at + 1) / float(size) - 1; };
      const vector3 direction = cube_direction(face, centered(x), centered(y));
      face = cube_face_of(direction);
      const vector3 point = onto_cube_face(face, direction);
      x = int32_t(point[0] * float(size));
      y = int32_t(point[1] * float(size));
   }
   return compared(request, read({uint32_t(inside(x)), uint32_t(inside(y)),
                                  area.slice / 6 * 6 + face, area.level}));
}

} // namespace tepui::sim
