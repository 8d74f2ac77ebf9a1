#include "compiler/targets/cpu/images/image_memory.h"

#include "compiler/targets/cpu/images/decoded_blocks.h"
#include "compiler/targets/cpu/images/lane_s3tc.h"
#include "compiler/targets/cpu/lane_texels.h"

#include <algorithm>
#include <bit>

namespace tepui::host {

lanes image_fields::address() const
{
   return code.load_constant(uint64, descriptor, offsetof(texel_buffer_descriptor, address));
}

lanes image_fields::state(const view_state &field) const
{
   const uint32_t bits = std::bit_cast<uint32_t>(field);
   return (word(offsetof(texel_buffer_descriptor, state)) & bits) >> std::countr_zero(bits);
}

lanes image_fields::size(unsigned axis, const lanes &level) const
{
   constexpr size_t offsets[] = {offsetof(texel_buffer_descriptor, width),
                                 offsetof(image_descriptor, height),
                                 offsetof(image_descriptor, depth)};
   return level.exists() ? max(word(offsets[axis]) >> level, 1) : word(offsets[axis]);
}

lanes image_fields::extent(unsigned axis, const lanes &level) const
{
   return level.exists() ? size(axis, level).as(int32).to(float32)
                         : number(offsetof(image_descriptor, extent) + 4 * axis);
}

lanes image_level::from_table(size_t table) const
{
   if (!level.exists())
      return image.word(table);
   if (level.is_uniform() || code.width < 8)
      return code.load(uint32, image.descriptor + table, (level & 15) * 4);
   const auto part = [&](unsigned first) {
      return permute(code.load_vector(uint32, image.descriptor, table + 4 * first), level);
   };
   return code.width == 16 ? part(0) : select(level < 8, part(0), part(8));
}

lanes image_level::offset_of(const texel_place &place) const
{
   const auto in_blocks = [](const lanes &texels, unsigned size) {
      return size == 1 ? texels : texels / size;
   };
   // Texels of one row share all but the last term.
   lanes row = level.exists() ? from_table(offsetof(image_descriptor, level_offsets))
                              : code.constant(uint32, 0);
   if (place.sample.exists())
      row = row + place.sample * image.word(offsetof(image_descriptor, sample_pitch));
   if (place.slice.exists())
      row = row + place.slice * from_table(offsetof(image_descriptor, slice_pitches));
   if (place.y.exists())
      row = row + in_blocks(place.y, format.block_height) *
                     from_table(offsetof(image_descriptor, row_pitches));
   return row + in_blocks(place.x, format.block_width) * format.bytes;
}

lanes image_level::index_in_block(const texel_place &place) const
{
   const lanes column = place.x % format.block_width;
   return place.y.exists() ? column + place.y % format.block_height * format.block_width : column;
}

std::vector<lanes_list> image_level::read_blocks(std::span<const texel_place> places) const
{
   const unsigned vector_bytes = 4 * code.width;
   const unsigned half = places.size() * vector_bytes;
   const lanes exchanged = code.stack(2 * half);
   for (unsigned i = 0; i < places.size(); i++) {
      code.store_vector(offset_of(places[i]).spread(), exchanged, i * vector_bytes);
      code.store_vector(index_in_block(places[i]).spread(), exchanged, half + i * vector_bytes);
   }
   code.call(block_reader_name, {code.constant(uint32, uint32_t(format.format)), image.address(),
                                 exchanged, code.constant(uint32, half / 4)});
   std::vector<lanes_list> texels(places.size());
   for (unsigned i = 0; i < places.size(); i++) {
      for (unsigned word = 0; word < words_of(info_of(format.decoded)); word++)
         texels[i].push_back(code.load_vector(uint32, exchanged, word * half + i * vector_bytes));
   }
   return texels;
}

std::vector<lanes_list> image_level::read(std::span<const texel_place> places) const
{
   if (format.encoding > format_encoding::bc5)
      return read_blocks(places);
   std::vector<lanes_list> texels;
   for (const texel_place &place : places) {
      texels.push_back(gather_words(image.address(), offset_of(place), words_of(format)));
      if (format.is_compressed())
         texels.back() = {decode_s3tc_lanes(format, texels.back(), index_in_block(place))};
   }
   return texels;
}

std::vector<lanes_list> image_level::read_pairs(std::span<const texel_place> places,
                                                const lanes &needs_second) const
{
   if (format.is_compressed() || format.bytes > 8)
      return read(places);
   const unsigned count = words_of(format);
   lanes_list firsts;
   lanes_list seconds;
   lanes_list second_offsets;
   lanes is_apart = code.constant(boolean, false);
   for (size_t i = 0; i < places.size(); i += 2) {
      const lanes offset = offset_of(places[i]);
      const lanes_list words = gather_words(image.address(), offset, (2 * format.bytes + 3) / 4);
      for (unsigned word = 0; word < count; word++) {
         firsts.push_back(words[word]);
         seconds.push_back(format.bytes < 4 ? words[0] >> 8 * format.bytes : words[count + word]);
      }
      second_offsets.push_back(offset_of(places[i + 1]));
      is_apart = is_apart | (second_offsets.back() != offset + format.bytes);
   }
   if (needs_second.known() != 0) {
      const auto read_apart = [&] {
         lanes_list words;
         for (const lanes &offset : second_offsets)
            std::ranges::copy(gather_words(image.address(), offset, count),
                              std::back_inserter(words));
         return words;
      };
      seconds = code.choose(any(is_apart & needs_second), read_apart, [&] { return seconds; });
   }
   std::vector<lanes_list> texels;
   for (size_t i = 0; i < firsts.size(); i += count) {
      texels.emplace_back(firsts.begin() + i, firsts.begin() + i + count);
      texels.emplace_back(seconds.begin() + i, seconds.begin() + i + count);
   }
   return texels;
}

/// Each round moves the lowest bit of an element's number to the top.
lanes_list separate_words(lanes_list vectors)
{
   const size_t half = vectors.size() / 2;
   for (size_t round = 1; round < vectors.size(); round *= 2) {
      const lanes_list before = vectors;
      for (unsigned i = 0; i < vectors.size(); i++)
         vectors[i] = shuffle(before[i % half * 2], before[i % half * 2 + 1],
                              [&](unsigned lane) { return 2 * lane + i / half; });
   }
   return vectors;
}

lanes_list gather_words(const lanes &address, const lanes &offsets, unsigned count,
                        const lanes &mask)
{
   lane_builder &code = *address.code;
   lanes_list words;
   if (count == 4 && !mask.exists()) {
      // One load for each lane takes half the time of two gathers.
      words.assign(count, code.constant(uint32, 0));
      for (unsigned lane = 0; lane < code.width; lane++) {
         lanes &vector = words[lane * count / code.width];
         vector = code.load_part(vector, lane * count % code.width, count, address,
                                 offsets.at(lane).to(uint64));
      }
      return separate_words(words);
   }
   // A gather costs by the element, whatever its size.
   while (words.size() + 2 <= count) {
      const lanes both = code.load(uint64, address + 4 * words.size(), offsets, mask);
      words.insert(words.end(), {both.to(uint32), (both >> 32).to(uint32)});
   }
   if (words.size() < count)
      words.push_back(code.load(uint32, address + 4 * words.size(), offsets, mask));
   return words;
}

lanes_list swizzled(lane_builder &code, const view_state &view, const lanes_list &channels)
{
   const size_t present = std::min<size_t>(channels.size(), view.info().channels);
   lanes_list result;
   for (unsigned i = 0; i < 4; i++) {
      const uint32_t source = view.source_of(i);
      const int constant = source == source_one || source == 3;
      result.push_back(source < present ? channels[source]
                                        : code.constant(channel_type(view.info()), constant));
   }
   return result;
}

} // namespace tepui::host
