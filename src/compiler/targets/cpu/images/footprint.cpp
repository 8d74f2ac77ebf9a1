#include "compiler/targets/cpu/images/footprint.h"

#include "compiler/targets/cpu/images/cube_faces.h"
#include "compiler/targets/cpu/lane_texels.h"

namespace tepui::host {
namespace {

lanes as_float(const lanes &size)
{
   return size.as(int32).to(float32);
}

} // namespace

lanes reduced(const filter_state &filter, const lanes &first, const lanes &second)
{
   return filter.reduction == VK_SAMPLER_REDUCTION_MODE_MIN ? min(first, second)
                                                            : max(first, second);
}

footprint::footprint(const image_fields &image, const routine_key &key,
                     const routine_arguments &arguments, const sample_point &point,
                     const lanes &level)
   : code(image.code), key(key), arguments(arguments), format(key.view.info()),
     memory(image, format, level), is_linear(key.filter.magnification || key.filter.minification)
{
   // A cube is square. Taking the smaller size keeps to the memory of an image that is not.
   const lanes face_size =
      point.face.exists() ? min(image.size(0, level), image.size(1, level)) : lanes();
   for (unsigned i = 0; i < point.coordinates.size(); i++)
      axes.push_back(
         face_size.exists()
            ? place_taps(i, point, face_size, min(image.extent(0, level), image.extent(1, level)))
            : place_taps(i, point, image.size(i, level), image.extent(i, level)));

   places.assign(is_linear ? 1 << axes.size() : 1, {.slice = point.face});
   for (unsigned i = 0; i < places.size(); i++) {
      lanes *const coordinates[] = {&places[i].x, &places[i].y, &places[i].slice};
      for (unsigned axis = 0; axis < axes.size(); axis++)
         *coordinates[axis] = axes[axis].index[i >> axis & 1];
   }
   if (key.filter.has_seamless_cubes)
      cross_edges(face_size);
   for (texel_place &place : places) {
      if (point.layer.exists())
         place.slice = point.face.exists() ? point.layer + place.slice : point.layer;
      if (point.face.exists())
         place.slice = min(place.slice, image.layers() - 1);
   }
}

footprint::axis_taps footprint::place_taps(unsigned axis, const sample_point &point,
                                           const lanes &size, const lanes &extent) const
{
   const VkSamplerAddressMode mode = key.filter.address_of(axis);
   const bool mirrors = mode == VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT;
   const bool repeats = mirrors || mode == VK_SAMPLER_ADDRESS_MODE_REPEAT;
   lanes texel = point.coordinates[axis];
   if (!key.filter.is_unnormalized) {
      if (repeats)
         texel = texel - (mirrors ? floor(texel * 0.5) * 2 : floor(texel));
      texel = texel * extent;
   }
   if (key.operation.has_offset)
      texel = texel + arguments[texture_role::offset][axis].to(float32);
   if (point.is_nearest.exists()) {
      const lanes nearest = floor(texel);
      texel = select(point.is_nearest,
                     key.filter.has_seamless_cubes ? clamp(nearest, 0, extent - 1) : nearest,
                     texel - 0.5);
   } else if (is_linear) {
      texel = texel - 0.5;
   }

   // Far outside, all texels are alike. This keeps the numbers small, and turns a NaN into one.
   if (key.filter.has_seamless_cubes)
      texel = clamp(texel, -0.5, extent - 0.5);
   else if (mode == VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE)
      texel = clamp(texel, key.operation.verb == image_verb::gather ? -1 : 0, extent - 1);
   else if (!repeats)
      texel = clamp(texel, -2 - extent, extent);

   axis_taps taps;
   const lanes first = floor(texel);
   taps.weight = repeats ? max(texel - first, 0) : texel - first;
   if (repeats)
      wrap_repeating(taps, first, size, mirrors);
   else
      wrap_clamped(taps, first, size, axis);
   return taps;
}

void footprint::wrap_repeating(axis_taps &taps, const lanes &first, const lanes &size,
                               bool mirrors) const
{
   const lanes period = mirrors ? size * 2 : size;
   lanes wrapped = first;
   if (key.operation.has_offset || key.filter.is_unnormalized)
      wrapped = first - floor(first / as_float(period)) * as_float(period);
   // Without a sign, -1 is past the end, and so becomes the last.
   taps.index[0] = min(wrapped.to(int32).as(uint32), period - 1);
   taps.index[1] = select(taps.index[0] + 1 == period, 0, taps.index[0] + 1);
   for (lanes &index : taps.index)
      index = mirrors ? min(index, period - 1 - index) : index;
}

void footprint::wrap_clamped(axis_taps &taps, const lanes &first, const lanes &size,
                             unsigned axis) const
{
   const VkSamplerAddressMode mode = key.filter.address_of(axis);
   for (unsigned i = 0; i < 2; i++) {
      lanes index = i ? first.to(int32) + 1 : first.to(int32);
      if (mode == VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER)
         taps.is_border[i] = index.as(uint32) >= size;
      else if (mode == VK_SAMPLER_ADDRESS_MODE_MIRROR_CLAMP_TO_EDGE)
         index = index ^ index >> 31;
      else if (key.operation.verb == image_verb::gather && !key.filter.has_seamless_cubes)
         index = max(index, 0);
      const bool is_inside = i == 0 && mode == VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE;
      taps.index[i] = is_inside || key.filter.has_seamless_cubes ? index.as(uint32)
                                                                 : min(index.as(uint32), size - 1);
   }
}

void footprint::cross_edges(const lanes &size)
{
   const auto listed = [&](bool crosses) {
      lanes_list list;
      for (const texel_place &given : places) {
         const texel_place place = crosses ? cross_cube_edge(given, size) : given;
         list.insert(list.end(), {place.x, place.y, place.slice});
      }
      return list;
   };
   const lanes furthest = max(max(places[0].x, places[0].y), max(places[3].x, places[3].y));
   const lanes_list moved = code.choose(
      any(furthest >= size), [&] { return listed(true); }, [&] { return listed(false); });
   for (unsigned i = 0; i < places.size(); i++) {
      is_corner.push_back(min(places[i].x, places[i].y) >= size);
      places[i] = {moved[3 * i], moved[3 * i + 1], moved[3 * i + 2]};
   }
}

std::vector<lanes_list> footprint::read_words() const
{
   if (!is_linear)
      return memory.read(places);
   if (key.operation.verb == image_verb::gather || key.filter.has_seamless_cubes)
      return memory.read_pairs(places, arguments.mask);
   // At a clamped edge the second texel has no weight.
   const bool is_clamped = key.filter.address_of(0) == VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE;
   return memory.read_pairs(places, is_clamped ? code.constant(boolean, false) : arguments.mask);
}

/// It keeps to the range of the format, as a texel does.
lanes footprint::border_channel(unsigned channel) const
{
   const lanes given = code.load_constant(channel_type(format), arguments.sampler,
                                          offsetof(sampler_descriptor, border) + 4 * channel);
   const unsigned bits = format.rgba[channel].bits;
   if (format.is_normalized())
      return clamp(given, format.is_signed_number() ? -1 : 0, 1);
   if (format.is_packed && !format.is_integer())
      return max(given, 0);
   if (!format.is_integer() || bits == 32)
      return given;
   const int largest = (1 << (bits - format.is_signed_number())) - 1;
   return clamp(given, format.is_signed_number() ? -largest - 1 : 0, largest);
}

lanes footprint::compare(const lanes &depth) const
{
   lanes reference = arguments[texture_role::compare][0];
   if (format.is_normalized())
      reference = clamp(reference, 0, 1);
   const lanes texel = depth.as(float32);
   lanes passes;
   switch (VkCompareOp(key.filter.comparison)) {
   case VK_COMPARE_OP_LESS: passes = reference < texel; break;
   case VK_COMPARE_OP_EQUAL: passes = reference == texel; break;
   case VK_COMPARE_OP_LESS_OR_EQUAL: passes = reference <= texel; break;
   case VK_COMPARE_OP_GREATER: passes = reference > texel; break;
   case VK_COMPARE_OP_NOT_EQUAL: passes = reference != texel; break;
   case VK_COMPARE_OP_GREATER_OR_EQUAL: passes = reference >= texel; break;
   default: return code.constant(float32, int(key.filter.comparison == VK_COMPARE_OP_ALWAYS));
   }
   return select(passes, 1.0F, 0.0F);
}

/// Vulkan, "Cube Map Edge Handling": the missing texel is the mean of the three at its corner.
void footprint::average_corners(std::vector<lanes_list> &texels) const
{
   const size_t channels = texels[0].size();
   const auto listed = [&](bool averages) {
      lanes_list list;
      for (unsigned i = 0; i < 4 * channels; i++) {
         const auto at = [&](unsigned other) { return texels[i % 4 ^ other][i / 4].spread(); };
         list.push_back(!averages
                           ? at(0)
                           : select(is_corner[i % 4],
                                    at(3) + (at(1) - at(3) + (at(2) - at(3))) * (1.0 / 3), at(0)));
      }
      return list;
   };
   const lanes_list averaged = code.choose(
      any(is_corner[0] | is_corner[1] | is_corner[2] | is_corner[3]), [&] { return listed(true); },
      [&] { return listed(false); });
   for (unsigned i = 0; i < averaged.size(); i++)
      texels[i % 4][i / 4] = averaged[i];
}

std::vector<lanes_list> footprint::read_texels() const
{
   std::vector<lanes_list> texels = read_words();
   for (unsigned i = 0; i < texels.size(); i++) {
      lanes_list &texel = texels[i];
      texel = unpack_lanes(info_of(format.decoded), texel);
      texel.resize(key.operation.compares ? 1 : format.channels);
      lanes is_border;
      for (unsigned axis = 0; axis < axes.size(); axis++) {
         if (const lanes &here = axes[axis].is_border[i >> axis & 1]; here.exists())
            is_border = is_border.exists() ? is_border | here : here;
      }
      for (unsigned channel = 0; channel < texel.size() && is_border.exists(); channel++)
         texel[channel] = select(is_border, border_channel(channel), texel[channel]);
      if (key.operation.compares)
         texel[0] = compare(texel[0]);
   }
   if (!is_corner.empty() && !format.is_integer() && !key.filter.reduction)
      average_corners(texels);
   return texels;
}

lanes footprint::blend(const lanes &first, const lanes &second, const lanes &weight) const
{
   const lanes both = key.filter.reduction ? reduced(key.filter, first, second)
                                           : multiply_add(second - first, weight, first);
   // A texel without weight must not count, though it be the least, or infinite.
   return key.filter.reduction || !format.is_normalized() ? select(weight > 0, both, first) : both;
}

bool footprint::can_filter_bytes() const
{
   return format.number == number_format::unorm && format.bits == 8 && places.size() == 4 &&
          is_corner.empty() && !axes[0].is_border[0].exists() && !axes[1].is_border[0].exists() &&
          !key.filter.reduction && !key.operation.compares;
}

/// With weights of 14 bits, so that one instruction weighs and adds two texels of a row.
lanes_list footprint::filter_bytes() const
{
   constexpr int weight_bits = 14;
   constexpr int one = 1 << weight_bits;
   const auto fixed = [](const lanes &weight) { return multiply_add(weight, one, 0.5).to(int32); };
   const lanes right = fixed(axes[0].weight);
   const lanes down = fixed(axes[1].weight);
   const lanes both = (sum_of_paired_products(right, down) + one / 2) >> weight_bits;
   const lanes lower = (down - both) | both << 16;
   const lanes row_weights[] = {((one - right) | right << 16) - lower, lower};

   const std::vector<lanes_list> words = read_words();
   lanes_list channels;
   for (const format_channel &channel : std::span(format.rgba).first(format.channels)) {
      const auto row_sum = [&](unsigned row) {
         const lanes &first = words[2 * row][0];
         const lanes &second = words[2 * row + 1][0];
         const lanes halves = channel.shift < 16 ? (first & 0xffff) | second << 16
                                                 : first >> 16 | (second & 0xffff0000);
         return sum_of_paired_products(halves >> channel.shift % 16 & 0x00ff00ff, row_weights[row]);
      };
      channels.push_back((row_sum(0) + row_sum(1)).to(float32) * (1.0 / (255 * one)));
   }
   return channels;
}

lanes_list footprint::filter() const
{
   if (can_filter_bytes())
      return filter_bytes();
   std::vector<lanes_list> texels = read_texels();
   for (unsigned axis = 0; texels.size() > 1; axis++) {
      for (size_t i = 0; i < texels.size() / 2; i++) {
         for (size_t channel = 0; channel < texels[i].size(); channel++)
            texels[i][channel] =
               blend(texels[2 * i][channel], texels[2 * i + 1][channel], axes[axis].weight);
      }
      texels.resize(texels.size() / 2);
   }
   return texels[0];
}

lanes_list footprint::gather(unsigned component) const
{
   const std::vector<lanes_list> texels = read_texels();
   lanes_list result;
   for (const unsigned texel : {2, 3, 1, 0})
      result.push_back(swizzled(code, key.view, texels[texel])[component]);
   return result;
}

} // namespace tepui::host
