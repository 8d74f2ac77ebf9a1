#include "sim/amd/texture.h"

#include "sim/amd/comparison.h"
#include "sim/amd/float_rules.h"
#include "sim/amd/formats.h"
#include "sim/amd/transfers.h"

namespace tepui::sim::navi {
namespace {

/// Where each face's major axis, s and t point.
struct face_axes {
   std::array<float, 3> major, s, t;
};

constexpr face_axes cube_faces[] = {
   {{1, 0, 0}, {0, 0, -1}, {0, -1, 0}}, {{-1, 0, 0}, {0, 0, 1}, {0, -1, 0}},
   {{0, 1, 0}, {1, 0, 0}, {0, 0, 1}},   {{0, -1, 0}, {1, 0, 0}, {0, 0, -1}},
   {{0, 0, 1}, {1, 0, 0}, {0, -1, 0}},  {{0, 0, -1}, {-1, 0, 0}, {0, -1, 0}},
};

/// -1 for the border.
int32_t wrap_texel(int32_t at, int32_t size, uint32_t mode)
{
   using namespace sampler_descriptor;
   const auto mirrored = [](int32_t value) { return value < 0 ? -1 - value : value; };
   switch (mode) {
   case wrap: return (at % size + size) % size;
   case mirror: return size - 1 - mirrored((at % (2 * size) + 2 * size) % (2 * size) - size);
   case clamp_last_texel: return std::clamp(at, 0, size - 1);
   case mirror_once_last_texel: return std::min(mirrored(at), size - 1);
   case clamp_border: return at >= 0 && at < size ? at : -1;
   default: fail("sampler clamp mode {} is not simulated", mode);
   }
}

} // namespace

std::array<float, 3> cube_direction(uint32_t face, float s, float t)
{
   const face_axes &axes = cube_faces[face];
   std::array<float, 3> direction;
   for (unsigned i = 0; i < 3; i++)
      direction[i] = axes.major[i] + s * axes.s[i] + t * axes.t[i];
   return direction;
}

std::array<float, 2> onto_cube_face(uint32_t face, const std::array<float, 3> &direction)
{
   const face_axes &axes = cube_faces[face];
   const auto along = [&](const std::array<float, 3> &axis) {
      return axis[0] * direction[0] + axis[1] * direction[1] + axis[2] * direction[2];
   };
   return {along(axes.s) / along(axes.major), along(axes.t) / along(axes.major)};
}

uint32_t sample_request::face() const
{
   return std::min(to_saturated<int32_t>(slice) & 7, 5);
}

texture::texture(const std::array<uint32_t, 8> &words)
{
   namespace fields = image_descriptor;
   const auto field = [&](descriptor_field which) { return which.of(words.data()); };
   if (field(fields::type) < first_image_type || !field(fields::resource_level))
      fail("the resource is not an image descriptor");
   if (field(fields::compression_en))
      fail("compressed metadata is not simulated: give RADV_DEBUG=nodcc,nohiz,nofmask");
   kind = image_kind(field(fields::type) - first_image_type);
   is_sliced = field(fields::array_pitch) & 1;
   min_lod = float(field(fields::min_lod)) / sampler_descriptor::lod_steps;
   selections = field(fields::dst_sel);
   border_order =
      std::min<uint32_t>(field(fields::bc_swizzle), fields::border_components.size() - 1);

   surface_description described{
      .base = (words[0] | uint64_t(field(fields::base_address_hi)) << 32) << 8,
      .format = describe_hardware_format(field(fields::format)),
      .width = (field(fields::width_lo) | field(fields::width_hi) << 2) + 1,
      .height = field(fields::height) + 1,
      .swizzle_mode = field(fields::sw_mode)};
   if (!described.format)
      fail("image format {} is not simulated", field(fields::format));
   if (is_multisampled()) {
      described.samples = 1 << field(fields::last_level);
   } else {
      described.levels = field(fields::max_mip) + 1;
      first_level = field(fields::base_level);
      last_level = std::max(first_level, field(fields::last_level));
   }
   // An image that can have no slices has its pitch in their place.
   const uint32_t depth = field(fields::depth);
   if (kind == image_kind::line || kind == image_kind::plane || kind == image_kind::multisampled) {
      described.pitch = depth && described.swizzle_mode == swizzle_mode::linear ? depth + 1 : 0;
   } else {
      first_slice = kind != image_kind::volume || is_sliced ? field(fields::base_array) : 0;
      last_slice = std::max(first_slice, depth);
   }
   image = surface(described);
}

uint32_t texture::slices_at(uint32_t level) const
{
   if (kind == image_kind::volume && !is_sliced)
      return std::max((last_slice + 1) >> level, 1U);
   return last_slice - first_slice + 1;
}

std::optional<texel_place> texture::find(texel_place place) const
{
   if (place.level > last_level - first_level)
      return std::nullopt;
   place.level += first_level;
   if (place.x >= image.width_at(place.level) || place.y >= image.height_at(place.level) ||
       place.slice >= slices_at(place.level) || place.sample >= image.samples)
      return std::nullopt;
   place.slice += first_slice;
   return place;
}

texture_sampler::texture_sampler(const memory_port &memory, const texture &view,
                                 const std::array<uint32_t, 4> &words, uint64_t border_colors)
   : memory(memory), view(view), words(words), border_colors(border_colors),
     axes(view.kind == image_kind::volume                                        ? 3
          : view.kind == image_kind::line || view.kind == image_kind::line_array ? 1
                                                                                 : 2)
{
}

void texture_sampler::apply_gradients(sample_request &request, const std::array<float, 3> &across,
                                      const std::array<float, 3> &down) const
{
   const uint32_t level = view.first_level;
   const uint32_t sizes[] = {view.image.width_at(level), view.image.height_at(level),
                             view.slices_at(level)};
   const auto length_of = [&](const std::array<float, 3> &change) {
      double sum = 0;
      for (uint32_t axis = 0; axis < axes; axis++)
         sum += std::pow(double(change[axis]) * sizes[axis], 2);
      return std::sqrt(sum);
   };
   const double x = length_of(across), y = length_of(down);
   const double most = 1 << (*this)[sampler_descriptor::max_aniso_ratio];
   const double ratio = smaller(larger(larger(x, y) / smaller(x, y), 1), most);
   request.lod += float(std::log2(larger(x, y) / ratio));
   request.taps = uint32_t(std::ceil(ratio));
   request.spread = x > y ? across : down;
}

float texture_sampler::clamped_lod(const sample_request &request) const
{
   using namespace sampler_descriptor;
   const float bias = float(sign_extend((*this)[lod_bias], lod_bias.bits.count));
   const float lowest = std::max({float((*this)[min_lod]), request.lowest_lod * lod_steps,
                                  (view.min_lod - float(view.first_level)) * lod_steps});
   const double lod = smaller(request.lod * lod_steps + bias, (*this)[max_lod]);
   return float(larger(lod, lowest)) / lod_steps;
}

float texture_sampler::level_of(float lod) const
{
   using namespace sampler_descriptor;
   const float level = std::min(lod, float(view.last_level - view.first_level));
   return (*this)[mip_filter] == no_mips       ? 0
          : (*this)[mip_filter] == nearest_mip ? std::floor(level + 0.5F)
                                               : level;
}

std::array<float, 2> texture_sampler::query_lod(const sample_request &request) const
{
   using namespace sampler_descriptor;
   const float bias = float(sign_extend((*this)[lod_bias], lod_bias.bits.count)) / lod_steps;
   return {level_of(clamped_lod(request)), float(larger(request.lod + bias, -128))};
}

texel_value texture_sampler::sample(const sample_request &request) const
{
   using namespace sampler_descriptor;
   const float lod = clamped_lod(request), level = level_of(lod);
   // The two anisotropic filters follow the two plain ones.
   const bool is_linear = (*this)[lod > 0 ? xy_min_filter : xy_mag_filter] % 2 != 0;
   const float blend = level - std::floor(level);
   std::optional<texel_value> total;
   const uint32_t lower = view.first_level + uint32_t(level);
   const float taps = float(request.taps);
   for (uint32_t tap = 0; tap < request.taps; tap++) {
      sample_request moved = request;
      for (uint32_t axis = 0; axis < axes && taps > 1; axis++)
         moved.position[axis] += request.spread[axis] * ((float(tap) + 0.5F) / taps - 0.5F);
      accumulate(total, filter(moved, lower, is_linear), (1 - blend) / taps);
      if (blend != 0)
         accumulate(total, filter(moved, lower + 1, is_linear), blend / taps);
   }
   return select_channels(*total, view.selections,
                          view.image.format->is_integer() && !request.reference);
}

texel_value texture_sampler::gather(const sample_request &request, uint32_t channel) const
{
   const uint32_t level = view.first_level + uint32_t(std::lround(level_of(clamped_lod(request))));
   const footprint area = footprint_of(request, level, true);
   constexpr uint32_t corners[] = {0b10, 0b11, 0b01, 0b00};
   texel_value result;
   for (unsigned i = 0; i < 4; i++) {
      result.uint32[i] = select_channels(texel(request, area, corners[i]), view.selections,
                                         view.image.format->is_integer())
                            .uint32[channel];
   }
   return result;
}

texture_sampler::footprint texture_sampler::footprint_of(const sample_request &request,
                                                         uint32_t level, bool is_linear) const
{
   using namespace sampler_descriptor;
   const uint32_t slices = view.slices_at(level);
   const uint32_t sizes[] = {view.image.width_at(level), view.image.height_at(level), slices};
   const bool is_in_texels = request.is_unnormalized || (*this)[force_unnormalized];
   footprint area{.level = level};
   for (uint32_t axis = 0; axis < axes; axis++) {
      double at = double(request.position[axis]) * (is_in_texels ? 1 : sizes[axis]);
      at -= is_linear ? 0.5 : 0;
      at = std::isnan(at) ? 0 : std::clamp(at, -1e9, 1e9);
      area.corner[axis] = int32_t(std::floor(at)) + request.offset[axis];
      area.weights[axis] = is_linear ? float(at - std::floor(at)) : 0;
   }
   const uint32_t slice = to_saturated<uint32_t>(request.slice);
   // A cube's layer is clamped apart from its face.
   if (view.kind == image_kind::cube)
      area.slice = std::min(slice / 8, (slices - 1) / 6) * 6 + request.face();
   else if (view.kind != image_kind::volume)
      area.slice = std::min(slice, slices - 1);
   return area;
}

void texture_sampler::accumulate(std::optional<texel_value> &total, const texel_value &value,
                                 float weight) const
{
   const uint32_t reduction = (*this)[sampler_descriptor::filter_mode];
   if (weight == 1 || (!total && (reduction != 0 || view.image.format->is_integer()))) {
      total = value;
      return;
   }
   if (view.image.format->is_integer())
      return;
   total = total.value_or(texel_value{});
   for (unsigned i = 0; i < 4; i++) {
      float &sum = total->float32[i];
      sum = reduction == VK_SAMPLER_REDUCTION_MODE_MIN   ? std::min(sum, value.float32[i])
            : reduction == VK_SAMPLER_REDUCTION_MODE_MAX ? std::max(sum, value.float32[i])
                                                         : sum + weight * value.float32[i];
   }
}

texel_value texture_sampler::filter(const sample_request &request, uint32_t level,
                                    bool is_linear) const
{
   const footprint area = footprint_of(request, level, is_linear);
   std::optional<texel_value> total;
   for (uint32_t corner = 0; corner < 1U << axes; corner++) {
      float weight = 1;
      for (uint32_t axis = 0; axis < axes; axis++)
         weight *= corner >> axis & 1 ? area.weights[axis] : 1 - area.weights[axis];
      if (weight != 0)
         accumulate(total, texel(request, area, corner), weight);
   }
   return *total;
}

texel_value texture_sampler::texel(const sample_request &request, const footprint &area,
                                   uint32_t corner) const
{
   std::array<int32_t, 3> at = area.corner;
   for (uint32_t axis = 0; axis < axes; axis++)
      at[axis] += corner >> axis & 1;
   const bool is_seamless =
      view.kind == image_kind::cube && !(*this)[sampler_descriptor::disable_cube_wrap];
   return is_seamless ? fetch_across_faces(request, at[0], at[1], area)
                      : compared(request, fetch(at, area));
}

texel_value texture_sampler::compared(const sample_request &request, const texel_value &value) const
{
   if (!request.reference)
      return value;
   const bool is_bounded = view.image.format->number == number_format::unorm;
   const float reference =
      is_bounded ? std::clamp(*request.reference, 0.0F, 1.0F) : *request.reference;
   const float result =
      passes((*this)[sampler_descriptor::depth_compare_func], reference, value.float32[0]);
   return {{result, result, result, result}};
}

texel_value texture_sampler::fetch(std::array<int32_t, 3> at, const footprint &area) const
{
   const uint32_t sizes[] = {view.image.width_at(area.level), view.image.height_at(area.level),
                             view.slices_at(area.level)};
   for (uint32_t axis = 0; axis < axes; axis++) {
      at[axis] = wrap_texel(at[axis], int32_t(sizes[axis]),
                            (*this)[sampler_descriptor::clamp_xyz] >> 3 * axis & 7);
      if (at[axis] < 0)
         return border();
   }
   return view.image.read(memory, {uint32_t(at[0]), uint32_t(at[1]),
                                   view.first_slice + area.slice + at[2], area.level});
}

texel_value texture_sampler::fetch_across_faces(const sample_request &request, int32_t x, int32_t y,
                                                const footprint &area) const
{
   const int32_t size = int32_t(view.image.width_at(area.level));
   const auto inside = [&](int32_t at) { return std::clamp(at, 0, size - 1); };
   const bool is_nearest = area.weights == std::array<float, 3>{} && x == area.corner[0] &&
                           y == area.corner[1] && (x == size || y == size);
   uint32_t face = area.slice % 6;
   if (x != inside(x) && y != inside(y) && !is_nearest && !view.image.format->is_integer()) {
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
      const std::array<float, 3> direction = cube_direction(face, centered(x), centered(y));
      face = uint32_t(on_cube(direction[0], direction[1], direction[2]).face);
      const std::array<float, 2> point = onto_cube_face(face, direction);
      x = int32_t((point[0] + 1) / 2 * float(size));
      y = int32_t((point[1] + 1) / 2 * float(size));
   }
   return compared(
      request, view.image.read(memory, {uint32_t(inside(x)), uint32_t(inside(y)),
                                        view.first_slice + area.slice / 6 * 6 + face, area.level}));
}

texel_value texture_sampler::border() const
{
   using namespace sampler_descriptor;
   const format_info &format = *view.image.format;
   const uint32_t one = format.is_integer() ? 1 : std::bit_cast<uint32_t>(1.0F);
   const uint32_t grey = (*this)[border_color_type] == opaque_white ? one : 0;
   texel_value color{
      .uint32 = {grey, grey, grey, (*this)[border_color_type] == transparent_black ? 0 : one}};
   if ((*this)[border_color_type] == border_in_table)
      color = memory.read<texel_value>(border_colors + sizeof(color) * (*this)[border_color_ptr]);
   texel_value stored;
   for (unsigned i = 0; i < 4; i++) {
      stored.uint32[i] = color.uint32[image_descriptor::border_components[view.border_order][i]];
      if (format.is_normalized())
         stored.float32[i] =
            std::clamp(stored.float32[i], format.is_signed_number() ? -1.0F : 0.0F, 1.0F);
   }
   return stored;
}

} // namespace tepui::sim::navi
