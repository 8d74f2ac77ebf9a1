#include "compiler/targets/amd/fragment_exports.h"

#include "compiler/formats/formats.h"

namespace tepui::amd {
namespace {

/// The narrowest that loses nothing, even if the attachment is blended or its alpha gives coverage.
export_format choose_export_format(const format_info &format)
{
   const bool is_wide = format.bits == 32 || (format.bits == 16 && !format.is_integer() &&
                                              format.number != number_format::floating);
   if (is_wide && format.channels == 1)
      return format.is_integer() ? export_format::r32 : export_format::ar32;
   if (is_wide)
      return format.is_integer() && format.channels == 2 ? export_format::gr32
                                                         : export_format::abgr32;
   if (!format.is_integer())
      return export_format::float16;
   return format.number == number_format::signed_integer ? export_format::sint16
                                                         : export_format::uint16;
}

/// The hardware wraps integers that are too large for a narrow channel.
llvm_value clamp_integer(llvm_builder &build, llvm_value value, unsigned bits, bool is_signed)
{
   const uint32_t highest = (1U << (bits - is_signed)) - 1;
   value = build.min(value, build.word(highest), is_signed);
   return is_signed ? build.max(value, build.word(~highest), true) : value;
}

components compress(llvm_builder &build, const components &color, export_format format)
{
   const bool is_half = format == export_format::float16;
   const char *instruction = is_half                           ? "llvm.amdgcn.cvt.pkrtz"
                             : format == export_format::sint16 ? "llvm.amdgcn.cvt.pk.i16"
                                                               : "llvm.amdgcn.cvt.pk.u16";
   llvm_value unwritten = build.undefined(is_half ? build.f32 : build.i32);
   llvm_type pair = build.vector_type(is_half ? build.f16 : build.i16, 2);
   components packed;
   for (unsigned i = 0; i < 4; i += 2) {
      llvm_value low = color[i];
      llvm_value high = color[i + 1];
      packed.push_back(low || high ? build.call(instruction, pair,
                                                {low ? low : unwritten, high ? high : unwritten})
                                   : nullptr);
   }
   return packed;
}

} // namespace

uint32_t fragment_export::channel_mask() const
{
   switch (format) {
   case export_format::zero: return 0;
   case export_format::r32: return 0b0001;
   case export_format::gr32: return 0b0011;
   case export_format::ar32: return 0b1001;
   default: return 0b1111;
   }
}

fragment_export convert_color(stage_target &target, components color, base_type base,
                              uint32_t vulkan_format)
{
   llvm_builder &build = target.build;
   const format_info *format = find_color_format(vulkan_format);
   if (!format || format->bits == 64 || bit_size(base) == 64)
      target.refuse(fmt::format("writing {} to a colour attachment of VkFormat {}", name_of(base),
                                vulkan_format));

   for (unsigned i = 0; i < 4; i++) {
      if (!color[i])
         continue;
      // A type that does not match the attachment gives undefined colours, but is no error.
      llvm_value wide =
         build.convert(color[i], is_float(base) ? build.f32 : build.i32, is_signed(base));
      color[i] = build.bitcast(wide, format->is_integer() ? build.i32 : build.f32);
      if (format->is_integer() && format->bits < 16)
         color[i] = clamp_integer(build, color[i], i == 3 && format->is_packed ? 2 : format->bits,
                                  format->number == number_format::signed_integer);
   }
   switch (const export_format chosen = choose_export_format(*format)) {
   case export_format::r32: return {chosen, {color[0]}};
   case export_format::gr32: return {chosen, {color[0], color[1]}};
   case export_format::ar32: return {chosen, {color[0], color[3]}};
   case export_format::abgr32: return {chosen, color};
   default: return {chosen, compress(build, color, chosen), true};
   }
}

void interleave_sources(stage_target &target, fragment_export &first, fragment_export &second)
{
   constexpr uint8_t swap_neighbours = 0b10'11'00'01;
   llvm_builder &build = target.build;
   llvm_value is_odd =
      build.convert(target.subgroup_input(builtin_variable::subgroup_invocation_id, 0), build.i1);
   for (unsigned i = 0; i < first.values.size(); i++) {
      if (!first.values[i] && !second.values[i])
         continue;
      const auto as_word = [&](llvm_value value) {
         return value ? build.bitcast(value, build.i32) : build.word(0);
      };
      llvm_value color = as_word(first.values[i]);
      llvm_value factor = as_word(second.values[i]);
      first.values[i] = build.select(is_odd, target.permute_quad(factor, swap_neighbours), color);
      second.values[i] = build.select(is_odd, factor, target.permute_quad(color, swap_neighbours));
   }
}

fragment_export convert_depth(llvm_builder &build, llvm_value depth, llvm_value stencil,
                              llvm_value sample_mask)
{
   if (depth) {
      const export_format format = sample_mask ? export_format::abgr32
                                   : stencil   ? export_format::gr32
                                               : export_format::r32;
      return {format, {depth, stencil, sample_mask}};
   }
   if (!stencil && !sample_mask)
      return {};
   // As four 16-bit channels, the stencil is still the second and the mask the third.
   llvm_value shifted = stencil ? build.shift_left(stencil, build.word(16)) : nullptr;
   return {export_format::uint16, {shifted, sample_mask}, true};
}

} // namespace tepui::amd
