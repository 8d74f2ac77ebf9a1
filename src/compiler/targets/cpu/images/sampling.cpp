#include "compiler/targets/cpu/images/cube_faces.h"
#include "compiler/targets/cpu/images/footprint.h"

namespace tepui::host {
namespace {

/// Within 0.0001, and exact at powers of two. That of 0 is -127.
lanes rough_log2(const lanes &value)
{
   const lanes bits = value.as(int32);
   const lanes fraction = ((bits & 0x007fffff) | 0x3f800000).as(float32) - 1;
   lanes sum = multiply_add(fraction, -0.08212243, 0.32117049);
   for (const double coefficient : {-0.67777119, 1.43872313})
      sum = multiply_add(sum, fraction, coefficient);
   return multiply_add(sum, fraction, ((bits >> 23) - 127).to(float32));
}

/// One difference for each quad.
lanes quad_difference(const lanes &value, unsigned step)
{
   return shuffle(value, [&](unsigned lane) { return lane / 4 * 4 + step; }) -
          shuffle(value, [](unsigned lane) { return lane / 4 * 4; });
}

/// Vulkan's "Image Sample Operations", down to the choice of levels.
class sampler_writer {
public:
   sampler_writer(lane_builder &code, const routine_key &key, const routine_arguments &arguments)
      : code(code), key(key), operation(key.operation), arguments(arguments),
        image(code, arguments.image)
   {
      const lanes_list &given = arguments[texture_role::coordinate];
      spatial.assign(given.begin(), given.begin() + operation.spatial_components());
      point.coordinates = spatial;
      if (operation.is(image_dimension::cube)) {
         cube.emplace(spatial);
         point.coordinates = cube->coordinates();
         point.face = cube->face();
      }
      if (operation.is_arrayed) {
         const lanes count = image.number(offsetof(image_descriptor, layer_count)) / (cube ? 6 : 1);
         const lanes layer = max(min(round_even(given.back()), count - 1), 0).to(int32).as(uint32);
         point.layer = cube ? layer * 6 : layer;
      }
   }

   lanes_list gather() const
   {
      return footprint(image, key, arguments, point, {}).gather(operation.component);
   }

   lanes_list query_lod()
   {
      const lanes lod = biased(base_lod());
      if (!key.view.has_mipmaps)
         return {code.constant(float32, 0), lod};
      const lanes level = level_of(clamped(lod));
      return {key.filter.mipmap ? level : ceil(level - 0.5), lod};
   }

   lanes_list sample()
   {
      const filter_state &filter = key.filter;
      const bool has_two_filters = filter.magnification != filter.minification;
      lanes lod;
      if (key.view.has_mipmaps || has_two_filters || filter.is_anisotropic)
         lod = clamped(biased(base_lod()));
      if (has_two_filters)
         point.is_nearest = filter.magnification ? lod > 0 : lod <= 0;
      const lanes level = key.view.has_mipmaps ? level_of(lod) : lanes();
      return swizzled(code, key.view,
                      filter.is_anisotropic ? sample_along_axis(level)
                                            : sample_levels(point, level));
   }

private:
   lanes sampler_number(size_t offset) const
   {
      return code.load_constant(float32, arguments.sampler, offset);
   }

   /// Along x or y of the screen, in the units of the point's coordinates.
   lanes_list gradient(bool is_vertical) const
   {
      lanes_list result =
         arguments[is_vertical ? texture_role::gradient_y : texture_role::gradient_x];
      for (unsigned i = 0; i < spatial.size() && operation.lod == lod_source::derivatives; i++)
         result.push_back(quad_difference(spatial[i], is_vertical ? 2 : 1));
      return cube ? cube->gradient(result) : result;
   }

   lanes squared_texels(const lanes_list &step) const
   {
      lanes sum;
      for (unsigned axis = 0; axis < step.size(); axis++) {
         const lanes texels =
            key.filter.is_unnormalized ? step[axis] : step[axis] * image.extent(axis);
         sum = axis ? multiply_add(texels, texels, sum) : texels * texels;
      }
      return sum;
   }

   /// "Scale Factor Operation".
   lanes base_lod()
   {
      if (operation.lod == lod_source::zero)
         return code.constant(float32, 0);
      if (operation.lod == lod_source::operand)
         return arguments[texture_role::lod][0];
      const lanes_list steps[] = {gradient(false), gradient(true)};
      const lanes across = squared_texels(steps[0]);
      const lanes down = squared_texels(steps[1]);
      lanes longest = max(across, down);
      if (key.filter.is_anisotropic) {
         // More than a sample for each texel would add nothing.
         const lanes ratio = clamp(sqrt(longest / max(min(across, down), 1)), 1,
                                   sampler_number(offsetof(sampler_descriptor, max_anisotropy)));
         longest = longest / (ratio * ratio);
         // Rounding errors must not double the cost of a square footprint.
         sample_count = ceil(ratio - 1.0 / 64);
         for (unsigned axis = 0; axis < steps[0].size(); axis++)
            major_axis.push_back(select(across > down, steps[0][axis], steps[1][axis]));
      }
      return rough_log2(longest) * 0.5;
   }

   lanes biased(const lanes &lod) const
   {
      const lanes bias = sampler_number(offsetof(sampler_descriptor, lod_bias));
      return lod + (operation.has_bias
                       ? clamp(bias + arguments[texture_role::bias][0], -max_lod_bias, max_lod_bias)
                       : bias);
   }

   lanes clamped(const lanes &lod) const
   {
      return clamp(operation.has_min_lod ? max(lod, arguments[texture_role::min_lod][0]) : lod,
                   sampler_number(offsetof(sampler_descriptor, min_lod)),
                   sampler_number(offsetof(sampler_descriptor, max_lod)));
   }

   lanes level_of(const lanes &lod) const
   {
      return clamp(lod, 0, image.number(offsetof(image_descriptor, last_level)));
   }

   std::vector<lane_variable> make_totals() const
   {
      std::vector<lane_variable> totals;
      while (totals.size() < (operation.compares ? 1U : key.view.info().channels))
         totals.emplace_back(code, varying(float32), code.constant(float32, 0));
      return totals;
   }

   static lanes_list values_of(const std::vector<lane_variable> &totals)
   {
      lanes_list values;
      for (const lane_variable &total : totals)
         values.push_back(total.get());
      return values;
   }

   /// Two levels are two trips of a loop, which halves the code to compile.
   lanes_list sample_levels(const sample_point &where, const lanes &level) const
   {
      const auto filter_at = [&](const lanes &whole) {
         const lanes index = whole.exists() ? whole.to(int32).as(uint32) : whole;
         return footprint(image, key, arguments, where, index).filter();
      };
      if (!key.filter.mipmap)
         return filter_at(level.exists() ? ceil(level - 0.5) : level);

      const lanes fraction = level - floor(level);
      const lanes has_second = fraction > 0;
      const std::vector<lane_variable> totals = make_totals();
      const lane_variable is_first(code, uniform(boolean), code.constant(boolean, true));
      code.repeat([&] {
         const lanes first = is_first.get();
         const lanes_list channels = filter_at(select(first, level, ceil(level)));
         for (size_t i = 0; i < totals.size(); i++) {
            const lanes before = totals[i].get();
            const lanes both = key.filter.reduction
                                  ? reduced(key.filter, before, channels[i])
                                  : multiply_add(channels[i] - before, fraction, before);
            totals[i].set(select(has_second & !first, both, channels[i]));
         }
         is_first.set(code.constant(boolean, false));
         return first & any(has_second & arguments.mask);
      });
      return values_of(totals);
   }

   /// "Texel Anisotropic Filtering": the mean of samples that are spread along the longer axis.
   lanes_list sample_along_axis(const lanes &level) const
   {
      const lanes share = 1 / sample_count;
      const std::vector<lane_variable> totals = make_totals();
      const lane_variable taken(code, uniform(float32), code.constant(float32, 0));
      code.repeat([&] {
         const lanes index = taken.get();
         sample_point moved = point;
         for (size_t axis = 0; axis < major_axis.size(); axis++) {
            lanes &coordinate = moved.coordinates[axis];
            coordinate = select(
               sample_count > 1,
               multiply_add(major_axis[axis], (index + 0.5) * share - 0.5, coordinate), coordinate);
         }
         const lanes_list channels = sample_levels(moved, level);
         for (size_t i = 0; i < totals.size(); i++)
            totals[i].set(totals[i].get() + select(index < sample_count, channels[i], 0));
         taken.set(index + 1);
         return any((index + 1 < sample_count) & arguments.mask);
      });
      lanes_list means = values_of(totals);
      for (lanes &mean : means)
         mean = mean / sample_count;
      return means;
   }

   lane_builder &code;
   const routine_key &key;
   const image_operation &operation;
   const routine_arguments &arguments;
   const image_fields image;
   /// The coordinate as it was given, without the layer.
   lanes_list spatial;
   std::optional<cube_projection> cube;
   sample_point point;
   // With anisotropy.
   lanes sample_count;
   lanes_list major_axis;
};

} // namespace

lanes_list write_sampling(lane_builder &code, const routine_key &key,
                          const routine_arguments &arguments)
{
   sampler_writer writer(code, key, arguments);
   switch (key.operation.verb) {
   case image_verb::gather: return writer.gather();
   case image_verb::query_lod: return writer.query_lod();
   default: return writer.sample();
   }
}

} // namespace tepui::host
