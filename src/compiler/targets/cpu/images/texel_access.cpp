#include "compiler/targets/cpu/images/texel_access.h"

#include "compiler/targets/cpu/lane_texels.h"

#include <algorithm>
#include <bit>

namespace tepui::host {
namespace {

/// The inverse of separate_words.
lanes_list interleave_words(lanes_list vectors, unsigned width)
{
   const size_t half = vectors.size() / 2;
   for (size_t round = 1; round < vectors.size(); round *= 2) {
      const lanes_list before = vectors;
      for (unsigned i = 0; i < vectors.size(); i++)
         vectors[i] = shuffle(before[i / 2], before[half + i / 2], [&](unsigned lane) {
            return lane % 2 * width + (i % 2 * width + lane) / 2;
         });
   }
   return vectors;
}

} // namespace

texel_access::texel_access(lane_builder &code, const image_operation &operation,
                           const format_info &format, const routine_arguments &arguments)
   : code(code), image(code, arguments.image), format(format), run(operation.run),
     inside(code.constant(boolean, true))
{
   const auto below = [&](const lanes &coordinate, const lanes &end) {
      inside = inside & (coordinate.as(uint32) < end);
      return coordinate.as(uint32);
   };
   if (operation.lod == lod_source::operand)
      level = below(arguments[texture_role::lod][0], image.levels());
   const lanes_list &coordinate = arguments[texture_role::coordinate];
   lanes *const axes[] = {&place.x, &place.y, &place.slice};
   const unsigned spatial = operation.spatial_components();
   for (unsigned i = 0; i < spatial; i++)
      *axes[i] = below(coordinate[i], image.size(i, level));
   if (operation.is_arrayed)
      place.slice = below(coordinate[spatial], image.layers());
   if (operation.is_multisampled)
      place.sample = below(arguments[texture_role::sample][0], image.samples());
   offsets = image_level(image, format, level).offset_of(place).spread();
}

lanes texel_access::is_in_runs() const
{
   const lanes starts = shuffle(offsets, [&](unsigned lane) { return lane - lane % run; });
   return offsets ==
          starts + code.per_lane(uint32, [&](unsigned lane) { return lane % run * format.bytes; });
}

lanes_list texel_access::load(const lanes &mask) const
{
   if (format.is_compressed()) {
      const auto kept = [&](const lanes &value) {
         return value.exists() ? select(mask, value, 0) : value;
      };
      const texel_place safe{kept(place.x), kept(place.y), kept(place.slice)};
      lanes_list words = image_level(image, format, kept(level)).read({&safe, 1})[0];
      std::ranges::transform(words, words.begin(), kept);
      return words;
   }
   if (format.bytes >= 4)
      return gather_words(image.address(), offsets, words_of(format), mask);
   // A texel buffer may end at the end of a page, but a whole aligned word never crosses that.
   const lanes skew = image.address() & 3;
   const lanes bytes = offsets + skew.to(uint32);
   return {code.load(uint32, image.address() - skew, bytes & ~3U, mask) >> (bytes & 3) * 8};
}

base_type texel_access::element_type() const
{
   return integer_base(std::min(8 * format.bytes, 32), false);
}

void texel_access::store(const lanes_list &words, const lanes &mask) const
{
   if (format.bytes < 4) {
      return code.for_each_lane(mask, [&](const lanes &lane) {
         code.store(words[0].at(lane).to(element_type()), image.address(), offsets.at(lane));
      });
   }
   for (unsigned i = 0; i < words.size(); i++)
      code.store(words[i], image.address() + 4 * i, offsets, mask);
}

void texel_access::for_each_part(
   const std::function<void(unsigned, unsigned, unsigned, lanes)> &part) const
{
   const unsigned words = words_of(format);
   const unsigned count = std::min(code.width, run * words);
   for (unsigned element = 0; element < words * code.width; element += count) {
      const unsigned lane = element / words;
      part(element / code.width, element % code.width, count,
           offsets.at(lane - lane % run) + lane % run * format.bytes);
   }
}

lanes_list texel_access::load_runs() const
{
   lanes_list vectors(words_of(format), code.constant(element_type(), 0).spread());
   for_each_part([&](unsigned vector, unsigned first, unsigned count, const lanes &offset) {
      vectors[vector] = code.load_part(vectors[vector], first, count, image.address(), offset);
   });
   vectors[0] = vectors[0].to(uint32);
   return separate_words(vectors);
}

void texel_access::store_runs(const lanes_list &words) const
{
   lanes_list vectors;
   for (const lanes &word : words)
      vectors.push_back(word.to(element_type()).spread());
   vectors = interleave_words(vectors, code.width);
   for_each_part([&](unsigned vector, unsigned first, unsigned count, const lanes &offset) {
      code.store_part(vectors[vector], first, count, image.address(), offset);
   });
}

lanes_list write_texel_access(lane_builder &code, const routine_key &key,
                              const routine_arguments &arguments)
{
   const format_info &format = key.view.info();
   const texel_access texels(code, key.operation, format, arguments);
   const lanes mask = arguments.mask & texels.is_inside();
   const bool tries_runs =
      key.operation.run != 0 && !format.is_compressed() && std::has_single_bit(format.bytes);
   if (key.operation.verb == image_verb::load) {
      const auto scattered = [&] { return texels.load(mask); };
      const auto in_runs = [&] { return texels.load_runs(); };
      const lanes_list words =
         tries_runs ? code.choose(all(texels.is_inside() & texels.is_in_runs()), in_runs, scattered)
                    : scattered();
      return swizzled(code, key.view, unpack_lanes(info_of(format.decoded), words));
   }
   if (format.is_compressed())
      return {};
   const lanes_list words = pack_lanes(format, arguments[texture_role::value]);
   const auto scattered = [&] { texels.store(words, mask); };
   if (tries_runs)
      code.when(all(mask & texels.is_in_runs()), [&] { texels.store_runs(words); }, scattered);
   else
      scattered();
   return {};
}

} // namespace tepui::host
