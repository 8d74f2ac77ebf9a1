#pragma once

#include "gallium/drivers/cpu/raster/tiles/texels.h"
#include "gallium/drivers/cpu/raster/tiles/tile_memory.h"

namespace tepui::gallium::cpu::TEPUI_LANES_NAMESPACE {

/// Writes one attachment's colours for a vector of fragments.
template <typename Pixels>
class color_writer {
public:
   TEPUI_INLINE color_writer(const pixel_state &state, const color_state &color,
                             const tile_memory &memory, const Pixels &pixels)
      : state(state), color(color), target(memory.targets->surfaces[color.surface]), memory(memory),
        pixels(pixels)
   {
   }

   /// `live` has a bit for each sample.
   TEPUI_INLINE void write(const host::fragment_group &group, ints live) const
   {
      if (color.combines == color_state::combination::replace && is_unorm_word(target)) {
         const ints texels = encode_unorm_word(target, shaded(group, color.surface));
         for (uint32_t sample = 0; sample < state.samples; sample++)
            write_part(sample, 0, texels, has_sample(live, sample));
      } else if (color.combines == color_state::combination::blend) {
         write_blended(group, live);
      } else {
         write_unblended(group, live);
      }
   }

private:
   using blend_operands = floats[blend_operand_count];

   TEPUI_INLINE static ints has_sample(ints live, uint32_t sample)
   {
      return ints(words(live) << (31 - sample)) >> 31;
   }

   TEPUI_INLINE static color_vector shaded(const host::fragment_group &group, uint32_t index)
   {
      const auto &channels = group.colors[index];
      return {{load<floats>(channels[0]), load<floats>(channels[1]), load<floats>(channels[2]),
               load<floats>(channels[3])}};
   }

   TEPUI_INLINE ints read_part(uint32_t sample, uint32_t word) const
   {
      return pixels.read(memory.plane(target, sample, word));
   }

   TEPUI_INLINE void write_part(uint32_t sample, uint32_t word, ints texels, ints mask) const
   {
      pixels.write(memory.plane(target, sample, word), texels,
                   mask & int32_t(color.written_bits[word]));
   }

   [[gnu::noinline]] void write_unblended(const host::fragment_group &group, ints live) const
   {
      texel_vector texels;
      encode_any_texels(target, shaded(group, color.surface), texels);
      for (uint32_t sample = 0; sample < state.samples; sample++) {
         for (uint32_t word = 0; word < target.words; word++) {
            ints part = texels.parts[word];
            if (color.combines == color_state::combination::logic)
               part = apply_logic(part, read_part(sample, word));
            write_part(sample, word, part, has_sample(live, sample));
         }
      }
   }

   /// A VkLogicOp is its own truth table.
   TEPUI_INLINE ints apply_logic(ints source, ints stored) const
   {
      const auto row = [&](int bit) {
         return spread(-(int32_t(state.logic_operation) >> bit & 1));
      };
      return choose_bits(source, choose_bits(stored, row(0), row(1)),
                         choose_bits(stored, row(2), row(3)));
   }

   [[gnu::noinline]] void write_blended(const host::fragment_group &group, ints live) const
   {
      blend_operands operands;
      operands[zero_operand] = floats{};
      set_source(operands + source_operand, shaded(group, color.surface));
      set_source(operands + second_source_operand, shaded(group, 1));
      for (uint32_t sample = 0; sample < state.samples; sample++) {
         const ints mask = has_sample(live, sample);
         if (is_unorm_word(target)) {
            const color_vector stored = decode_unorm_word(target, read_part(sample, 0));
            write_part(sample, 0, encode_unorm_word(target, blend(operands, stored)), mask);
            continue;
         }
         texel_vector texels;
         color_vector stored;
         for (uint32_t word = 0; word < target.words; word++)
            texels.parts[word] = read_part(sample, word);
         decode_any_texels(target, texels, stored);
         encode_any_texels(target, blend(operands, stored), texels);
         for (uint32_t word = 0; word < target.words; word++)
            write_part(sample, word, texels.parts[word], mask);
      }
   }

   TEPUI_INLINE void set_source(floats *operands, const color_vector &source) const
   {
      const bool is_clamped = target.format->number != number_format::floating;
      const float least = target.format->number == number_format::snorm ? -1 : 0;
      for (int i = 0; i < 4; i++)
         operands[i] = is_clamped ? clamp(source.channels[i], least, 1) : source.channels[i];
   }

   TEPUI_INLINE color_vector blend(blend_operands &operands, const color_vector &stored) const
   {
      for (int i = 0; i < 4; i++)
         operands[destination_operand + i] = stored.channels[i];
      operands[saturated_alpha_operand] = min(operands[source_operand + 3], 1 - stored.channels[3]);

      const bool is_signed = target.format->number == number_format::snorm;
      const auto weigh = [&](floats value, const blend_term &term) {
         floats factor =
            multiply_add(operands[term.operand], spread(term.scale), spread(term.constant));
         if (is_signed)
            factor = clamp(factor, -1, 1);
         return floats(ints(value * factor) & term.kept);
      };
      color_vector result;
      for (int i = 0; i < 4; i++) {
         const floats source = operands[source_operand + i];
         const VkBlendOp operation = color.operations[i == 3];
         if (operation == VK_BLEND_OP_MIN)
            result.channels[i] = min(source, stored.channels[i]);
         else if (operation == VK_BLEND_OP_MAX)
            result.channels[i] = max(source, stored.channels[i]);
         else
            result.channels[i] = weigh(source, color.blends[i].source) +
                                 weigh(stored.channels[i], color.blends[i].destination);
      }
      return result;
   }

   const pixel_state &state;
   const color_state &color;
   const surface &target;
   const tile_memory &memory;
   const Pixels &pixels;
};

} // namespace tepui::gallium::cpu::TEPUI_LANES_NAMESPACE
