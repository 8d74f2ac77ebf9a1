#include "compiler/targets/amd/vertex_fetch.h"

#include "compiler/targets/amd/data_formats.h"

namespace tepui::amd {
namespace {

/// The hardware's number for all of the format's channels, or for one of them.
std::optional<uint32_t> buffer_format(const shader_setup &setup, const format_info &format,
                                      unsigned channels)
{
   format_info loaded = format;
   if (channels == 1) {
      loaded.channels = 1;
      loaded.rgba = {{{format.bits, 0}}};
   }
   const std::optional<data_format> known = data_format_of(loaded);
   if (!known || known->number >= first_image_only_format || format.bits >= 32)
      return std::nullopt;
   return setup.is_at_least(architecture::rdna3) ? known->rdna3_number : known->number;
}

/// A typed load must be aligned to all that it reads, or it can fault. Vulkan promises only the
/// alignment of one channel.
unsigned channels_per_load(const format_info &format, const vertex_attribute &attribute,
                           const vertex_binding &binding)
{
   const unsigned bytes = format.channels * format.bits / 8;
   const bool is_whole = format.is_packed ||
                         (format.channels != 3 && (attribute.offset | binding.stride) % bytes == 0);
   return is_whole ? format.channels : 1;
}

struct attribute_loader {
   llvm_builder &build;
   llvm_value descriptor;
   llvm_value index;
   uint32_t offset;

   /// Channels of 32 or 64 bits need no conversion.
   components load_raw(const format_info &format) const
   {
      const unsigned words_per_channel = format.bits / 32;
      const unsigned total = format.channels * words_per_channel;
      components channels;
      for (unsigned first = 0; first < total; first += 4) {
         const unsigned count = std::min(total - first, 4U);
         llvm_value words = build.call(
            "llvm.amdgcn.struct.buffer.load", build.vector_type(build.i32, count),
            {descriptor, index, build.word(offset + 4 * first), build.word(0), build.word(0)});
         build.make_invariant(words);
         const components split = split_vector(build, words, count);
         for (unsigned i = 0; i < count; i += words_per_channel)
            channels.push_back(build.gather(std::span(split).subspan(i, words_per_channel)));
      }
      return channels;
   }

   /// OpenGL lets a 16-bit channel lie at an odd address, which only an untyped load can reach.
   components load_shorts(const format_info &format) const
   {
      const bool has_sign = format.is_signed_number();
      components channels;
      for (unsigned i = 0; i < format.channels; i++) {
         llvm_value value = build.call(
            "llvm.amdgcn.struct.buffer.load", build.i16,
            {descriptor, index, build.word(offset + 2 * i), build.word(0), build.word(0)});
         build.make_invariant(value);
         if (format.number == number_format::floating)
            value = build.bitcast(value, build.f16);
         value = build.convert(value, format.is_integer() ? build.i32 : build.f32, has_sign);
         if (format.is_normalized())
            value = build.multiply(value, build.real(build.f32, 1.0 / (has_sign ? 32767 : 65535)));
         channels.push_back(format.number == number_format::snorm
                               ? build.max(value, build.real(build.f32, -1))
                               : value);
      }
      return channels;
   }

   components load_typed(const format_info &format, unsigned count, uint32_t hardware_format) const
   {
      components channels;
      while (channels.size() < format.channels) {
         llvm_value converted =
            build.call("llvm.amdgcn.struct.tbuffer.load", build.vector_type(build.i32, count),
                       {descriptor, index, build.word(offset + channels.size() * format.bits / 8),
                        build.word(0), build.word(hardware_format), build.word(0)});
         build.make_invariant(converted);
         for (llvm_value channel : split_vector(build, converted, count))
            channels.push_back(channel);
      }
      return channels;
   }
};

} // namespace

components fetch_attribute(stage_target &target, const vertex_attribute &attribute,
                           const vertex_binding &binding, llvm_value index, base_type base)
{
   llvm_builder &build = target.build;
   const format_info *format = find_color_format(attribute.format);
   const unsigned count = format ? channels_per_load(*format, attribute, binding) : 0;
   const std::optional<uint32_t> typed =
      format ? buffer_format(target, *format, count) : std::nullopt;
   if (!format || (format->bits < 32 && !typed))
      target.refuse(fmt::format("VkFormat {}, of the vertex attribute at location {},",
                                attribute.format, attribute.location));
   if ((format->bits == 64) != (bit_size(base) == 64) || format->is_integer() == is_float(base))
      target.log.fatal(
         target.location,
         "the vertex attribute at location {} has VkFormat {}, which cannot be read as {}",
         attribute.location, attribute.format, name_of(base));

   llvm_value descriptor = target.load_constant(
      build.vector_type(build.i32, 4), target.user_register(user_data_kind::vertex_buffers),
      build.word(binding.binding * buffer_descriptor_bytes), 16);
   const attribute_loader loader{build, descriptor, index, attribute.offset};
   components channels = count == 1 && format->bits == 16 ? loader.load_shorts(*format)
                         : typed ? loader.load_typed(*format, count, *typed)
                                 : loader.load_raw(*format);
   if (format->swaps_red_and_blue)
      std::swap(channels[0], channels[2]);

   llvm_type type = build.type_of(base);
   llvm_type loaded = format->bits == 64 ? type : is_float(base) ? build.f32 : build.i32;
   for (llvm_value &channel : channels)
      channel = build.convert(build.bitcast(channel, loaded), type);
   while (channels.size() < 4)
      channels.push_back(build.constant(type, from_double(channels.size() == 3, base)));
   return channels;
}

} // namespace tepui::amd
