#include "gallium/drivers/cpu/raster/tiles/tile_memory.h"

#include "gallium/drivers/cpu/raster/tiles/texels.h"

namespace tepui::gallium::cpu::TEPUI_LANES_NAMESPACE {
namespace {

template <typename Visit>
void for_each_bit(uint32_t bits, Visit visit)
{
   for (; bits; bits &= bits - 1)
      visit(uint32_t(std::countr_zero(bits)));
}

/// Part of a linear picture, and the planes of a tile that stand for it.
struct transfer {
   /// The row and column where the tile starts.
   std::byte *memory;
   size_t row_pitch;
   int32_t *planes;
   raster::pixel_box box;
};

/// A texel is `count` of `Part`.
template <typename Part, int count, bool is_store>
struct texel_mover {
   using four_parts [[gnu::vector_size(4 * sizeof(Part))]] = Part;

   static void move_one(const transfer &job, int x, int y)
   {
      std::byte *texel = job.memory + y * job.row_pitch + x * count * sizeof(Part);
      for (int word = 0; word < count; word++) {
         int32_t &pixel = job.planes[word * tile_pixels + pixel_offset(x, y)];
         if (is_store)
            store(texel + word * sizeof(Part), Part(pixel));
         else
            pixel = int32_t(load<Part>(texel + word * sizeof(Part)));
      }
   }

   /// Two quads side by side become two rows of four, and the other way about.
   TEPUI_INLINE static void regroup(quad &first, quad &second)
   {
      const quad upper = __builtin_shufflevector(first, second, 0, 1, 4, 5);
      second = __builtin_shufflevector(first, second, 2, 3, 6, 7);
      first = upper;
   }

   TEPUI_INLINE static void move_row(std::byte *texels, quad (&row)[count])
   {
      if constexpr (count > 1) {
         for (int i = 0; i < 4 * count; i++) {
            if (is_store)
               store(texels + 4 * i, int32_t(row[i % count][i / count]));
            else
               row[i % count][i / count] = load<int32_t>(texels + 4 * i);
         }
      } else if constexpr (is_store) {
         store(texels, __builtin_convertvector(row[0], four_parts));
      } else {
         row[0] = __builtin_convertvector(load<four_parts>(texels), quad);
      }
   }

   TEPUI_INLINE static void move_eight(std::byte *texels, size_t row_pitch, int32_t *pixels)
   {
      quad upper[count] = {};
      quad lower[count] = {};
      for (int word = 0; is_store && word < count; word++) {
         upper[word] = load<quad>(pixels + word * tile_pixels);
         lower[word] = load<quad>(pixels + word * tile_pixels + 4);
         regroup(upper[word], lower[word]);
      }
      move_row(texels, upper);
      move_row(texels + row_pitch, lower);
      for (int word = 0; !is_store && word < count; word++) {
         regroup(upper[word], lower[word]);
         store(pixels + word * tile_pixels, upper[word]);
         store(pixels + word * tile_pixels + 4, lower[word]);
      }
   }

   /// Few wide stores keep more of their cache misses in flight than many narrow ones.
   TEPUI_INLINE static void store_wide(std::byte *texels, size_t row_pitch, const int32_t *pixels)
   {
      const ints first = load_quads([&](int block) { return pixels + 16 * block; });
      const ints second = load_quads([&](int block) { return pixels + 16 * block + 4; });
      store(texels, interleave<2, 0>(first, second));
      store(texels + row_pitch, interleave<2, 2>(first, second));
   }

   static void move(const transfer job)
   {
      const raster::pixel_box box = job.box;
      const int first = std::min((box.left + 3) & ~3, box.right + 1);
      const int end = std::max((box.right + 1) & ~3, first);
      for (int y = box.top; y <= box.bottom; y++) {
         const bool is_paired = (y & ~1) >= box.top && (y | 1) <= box.bottom;
         for (int x = box.left; x < first; x++)
            move_one(job, x, y);
         for (int x = is_paired ? end : first; x <= box.right; x++)
            move_one(job, x, y);
         if (!is_paired || y & 1)
            continue;
         std::byte *row = job.memory + y * job.row_pitch;
         int32_t *pixels = job.planes + pixel_offset(0, y);
         int x = first;
         for (; is_store && count * sizeof(Part) == 4 && x + width <= end; x += width)
            store_wide(row + 4 * x, job.row_pitch, pixels + 4 * x);
         for (; x < end; x += 4)
            move_eight(row + x * count * sizeof(Part), job.row_pitch, pixels + 4 * x);
      }
   }
};

template <bool is_store>
void move_texels(const transfer &job, uint32_t texel_bytes)
{
   switch (texel_bytes) {
   case 1: return texel_mover<uint8_t, 1, is_store>::move(job);
   case 2: return texel_mover<uint16_t, 1, is_store>::move(job);
   case 4: return texel_mover<uint32_t, 1, is_store>::move(job);
   case 8: return texel_mover<uint32_t, 2, is_store>::move(job);
   default: return texel_mover<uint32_t, 4, is_store>::move(job);
   }
}

void fill_plane(int32_t *plane, const raster::pixel_box &box, int32_t value)
{
   for (int y = box.top & -vector_rows; y <= box.bottom; y += vector_rows) {
      const ints row_outside = (lane_y + (y - box.top)) | (box.bottom - y - lane_y);
      for (int x = box.left & -vector_columns; x <= box.right; x += vector_columns) {
         const ints outside = row_outside | (lane_x + (x - box.left)) | (box.right - x - lane_x);
         adjacent_pixels{pixel_offset(x, y)}.write(plane, spread(value), outside >= 0);
      }
   }
}

constexpr uint32_t resolved_samples = 4;

/// Two channels at a time, in fields of 16 bits.
ints average_bytes(const texel_vector (&samples)[resolved_samples])
{
   constexpr uint32_t fields = 0x00ff00ff;
   words even = 0x00020002 - words{};
   words odd = even;
   for (const texel_vector &sample : samples) {
      even += words(sample.parts[0]) & fields;
      odd += words(sample.parts[0]) >> 8 & fields;
   }
   return ints((even >> 2 & fields) | (odd >> 2 & fields) << 8);
}

/// The result replaces the first sample.
void resolve_vector(const surface &source, texel_vector (&samples)[resolved_samples])
{
   ints &first = samples[0].parts[0];
   const format_info &format = *source.format;
   if (source.resolve_mode != VK_RESOLVE_MODE_AVERAGE_BIT) {
      for (const texel_vector &sample : samples) {
         first = source.resolve_mode == VK_RESOLVE_MODE_MIN_BIT ? min(first, sample.parts[0])
                                                                : max(first, sample.parts[0]);
      }
   } else if (format.number == number_format::unorm && format.bits == 8 && !format.is_packed) {
      first = average_bytes(samples);
   } else if (format.number == number_format::unorm && format.channels == 1) {
      first = (first + samples[1].parts[0] + samples[2].parts[0] + samples[3].parts[0] + 2) >> 2;
   } else {
      color_vector sum{};
      for (const texel_vector &sample : samples) {
         color_vector color;
         decode_any_texels(source, sample, color);
         for (int i = 0; i < 4; i++)
            sum.channels[i] += color.channels[i] * (1.0F / resolved_samples);
      }
      encode_any_texels(source, sum, samples[0]);
   }
}

} // namespace

void tile_memory::open(const render_targets &scope_targets, tile_place where)
{
   targets = &scope_targets;
   place = where;
   box = {0, 0, tile_size - 1, tile_size - 1};
   box = within(targets->area);
   present = dirty = cleared = 0;
   if (plane_count < targets->planes) {
      planes = std::make_unique<plane_memory[]>(targets->planes);
      plane_count = targets->planes;
   }
}

void tile_memory::prepare(uint32_t used, uint32_t written)
{
   for_each_bit(used & ~present, [&](uint32_t index) { fetch(index); });
   dirty |= written | (cleared & used);
   cleared &= ~used;
   present |= used;
}

void tile_memory::fetch(uint32_t index)
{
   const surface &source = targets->surfaces[index];
   const uint32_t bytes = source.format->bytes;
   for (uint32_t sample = 0; sample < targets->samples; sample++) {
      if (cleared >> index & 1) {
         for (uint32_t word = 0; word < source.words; word++)
            std::fill_n(plane(source, sample, word), tile_pixels, clear_texels[index][word]);
         continue;
      }
      int32_t *pixels = plane(source, sample);
      move_texels<false>({source.memory.row(place.layer, sample, place.y) + place.x * bytes,
                          source.memory.layout.row_pitch, pixels, box},
                         bytes);
      // Copies may leave anything in the bits above a depth of 24.
      for (int i = 0; source.format->bits == 24 && i < tile_pixels; i += width)
         store(pixels + i, load(pixels + i) & 0xffffff);
   }
}

void tile_memory::clear(const tile_clear &clear)
{
   const uint32_t bit = 1U << clear.surface;
   const raster::pixel_box part = within(clear.area);
   if (part == box) {
      clear_texels[clear.surface] = clear.texel;
      cleared |= bit;
      present &= ~bit;
      dirty &= ~bit;
      return;
   }
   prepare(bit, bit);
   const surface &target = targets->surfaces[clear.surface];
   for (uint32_t sample = 0; sample < targets->samples; sample++) {
      for (uint32_t word = 0; word < target.words; word++)
         fill_plane(plane(target, sample, word), part, int32_t(clear.texel[word]));
   }
}

void tile_memory::store_picture(const surface &source, const picture &to, uint32_t sample) const
{
   const uint32_t bytes = source.format->bytes;
   move_texels<true>({to.row(place.layer, sample, place.y) + place.x * bytes, to.layout.row_pitch,
                      plane(source, sample), box},
                     bytes);
}

void tile_memory::fill_picture(uint32_t index, const picture &to, uint32_t sample) const
{
   const uint32_t bytes = targets->surfaces[index].format->bytes;
   texel_words four_words = clear_texels[index];
   four_words[0] *= bytes == 1 ? 0x01010101 : bytes == 2 ? 0x00010001 : 1;
   for (uint32_t word = 1; word < max_texel_words; word++)
      four_words[word] = four_words[word % targets->surfaces[index].words];
   const ints pattern = load_quads([&](int) { return four_words.data(); });

   const size_t length = (box.right - box.left + 1) * bytes;
   for (int y = box.top; y <= box.bottom; y++) {
      std::byte *row = to.row(place.layer, sample, place.y + y) + (place.x + box.left) * bytes;
      size_t done = 0;
      for (; done + sizeof(pattern) <= length; done += sizeof(pattern))
         store(row + done, pattern);
      if (done < length)
         std::memcpy(row + done, &pattern, length - done);
   }
}

void tile_memory::resolve()
{
   // The attachments are stored first, so that the results can replace sample 0.
   close();
   for (uint32_t index = 0; index < surface_count; index++) {
      const surface &source = targets->surfaces[index];
      if (!source.resolved.address)
         continue;
      if (cleared >> index & 1) {
         fill_picture(index, source.resolved, 0);
         continue;
      }
      prepare(1U << index, 0);
      const bool combines = source.resolve_mode != VK_RESOLVE_MODE_SAMPLE_ZERO_BIT &&
                            targets->samples == resolved_samples;
      for (int offset = 0; combines && offset < tile_pixels; offset += width) {
         texel_vector samples[resolved_samples];
         for (uint32_t i = 0; i < resolved_samples * source.words; i++) {
            samples[i % resolved_samples].parts[i / resolved_samples] =
               load(plane(source, i % resolved_samples, i / resolved_samples) + offset);
         }
         resolve_vector(source, samples);
         for (uint32_t word = 0; word < source.words; word++)
            store(plane(source, 0, word) + offset, samples[0].parts[word]);
      }
      store_picture(source, source.resolved, 0);
   }
   present = dirty = cleared = 0;
}

void tile_memory::close()
{
   for_each_bit(dirty | cleared, [&](uint32_t index) {
      const surface &source = targets->surfaces[index];
      for (uint32_t sample = 0; sample < targets->samples; sample++) {
         if (cleared >> index & 1)
            fill_picture(index, source.memory, sample);
         else
            store_picture(source, source.memory, sample);
      }
   });
}

} // namespace tepui::gallium::cpu::TEPUI_LANES_NAMESPACE
