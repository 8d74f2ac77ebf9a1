#include "sim/amd/render_targets.h"

#include "compiler/targets/amd/graphics_registers.h"
#include "sim/amd/formats.h"
#include "sim/sampling/comparison.h"

#include <algorithm>

namespace tepui::sim::navi {
namespace {

uint8_t apply_stencil(uint32_t operation, uint8_t stored, uint8_t reference, uint8_t operand)
{
   using namespace db_stencil_control;
   switch (operation) {
   case keep: return stored;
   case zero: return 0;
   case ones: return 0xff;
   case replace_test: return reference;
   case replace_op: return operand;
   case add_clamp: return uint8_t(std::min(stored + operand, 0xff));
   case sub_clamp: return uint8_t(std::max(stored - operand, 0));
   case invert: return uint8_t(~stored);
   case add_wrap: return uint8_t(stored + operand);
   case sub_wrap: return uint8_t(stored - operand);
   default: fail("stencil operation {} is not simulated", operation);
   }
}

struct blend_inputs {
   texel_value source;
   texel_value second;
   texel_value destination;
   texel_value constant;

   float factor(uint32_t which, unsigned channel) const
   {
      using namespace cb_blend_control;
      switch (which) {
      case zero: return 0;
      case source_color: return source.float32[channel];
      case source_alpha: return source.float32[3];
      case destination_color: return destination.float32[channel];
      case destination_alpha: return destination.float32[3];
      case constant_color: return constant.float32[channel];
      case constant_alpha: return constant.float32[3];
      case second_color: return second.float32[channel];
      case second_alpha: return second.float32[3];
      case saturated_alpha:
         return channel == 3 ? 1 : std::min(source.float32[3], 1 - destination.float32[3]);
      default:
         if (which > inverse_constant_alpha || (which > saturated_alpha && which < constant_color))
            fail("blend factor {} is not simulated", which);
         // Each inverse follows its factor.
         return 1 - factor(which - 1, channel);
      }
   }

   float combine(uint32_t equation, unsigned channel) const
   {
      using namespace cb_blend_control;
      const auto weighted = [&](const texel_value &color, uint32_t which) {
         return which == zero ? 0 : color.float32[channel] * factor(which, channel);
      };
      // Hardware applies the factors even to a minimum or maximum.
      const float a = weighted(source, srcblend.of(equation));
      const float b = weighted(destination, destblend.of(equation));
      switch (comb_fcn.of(equation)) {
      case add: return a + b;
      case subtract: return a - b;
      case minimum: return std::min(a, b);
      case maximum: return std::max(a, b);
      default: return b - a;
      }
   }
};

uint8_t apply_rop3(uint32_t table, uint8_t source, uint8_t stored)
{
   const int minterms[] = {~source & ~stored, ~source & stored, source & ~stored, source & stored};
   uint8_t result = 0;
   for (unsigned i = 0; i < 4; i++)
      result |= table >> i & 1 ? minterms[i] : 0;
   return result;
}

} // namespace

depth_block::depth_block(const register_file &registers, const memory_port &memory)
   : registers(registers), memory(memory.as(client::depth_block)),
     control(registers[DB_DEPTH_CONTROL]), view(registers[DB_DEPTH_VIEW])
{
   using namespace db_z_info;
   const uint32_t info = registers[DB_Z_INFO], size = registers[DB_DEPTH_SIZE_XY];
   const auto plane = [&](VkFormat stored, uint32_t own_info, uint32_t base) {
      constexpr uint32_t to_write_base = DB_Z_WRITE_BASE - DB_Z_READ_BASE;
      constexpr uint32_t to_high_word = DB_Z_READ_BASE_HI - DB_Z_READ_BASE;
      const uint64_t address = registers.address(base, base + to_high_word);
      if (address != registers.address(base + to_write_base, base + to_write_base + to_high_word))
         fail("a depth or stencil plane is read and written at different addresses");
      if (sw_mode.of(own_info) != swizzle_mode::depth_64k)
         fail("the depth block takes only the 64KB_Z_X swizzle, not mode {}", sw_mode.of(own_info));
      return surface({address, &info_of(stored), db_depth_size_xy::x_max.of(size) + 1,
                      db_depth_size_xy::y_max.of(size) + 1, maxmip.of(info) + 1,
                      1U << num_samples.of(info), swizzle_mode::depth_64k});
   };
   constexpr VkFormat formats[] = {VK_FORMAT_D16_UNORM, VK_FORMAT_X8_D24_UNORM_PACK32,
                                   VK_FORMAT_D32_SFLOAT};
   if (format.of(info) != no_depth)
      depths = plane(formats[format.of(info) - unorm16], info, DB_Z_READ_BASE);
   if (format.of(registers[DB_STENCIL_INFO]) % 2 != 0)
      stencils = plane(VK_FORMAT_S8_UINT, registers[DB_STENCIL_INFO], DB_STENCIL_READ_BASE);
   if ((depths || stencils) &&
       (tile_surface_enable.of(info) ||
        db_render_control::clears_and_copies.of(registers[DB_RENDER_CONTROL]) > 3))
      fail("HTILE and depth copies are not simulated: give RADV_DEBUG=nohiz");
}

bool depth_block::test(texel_place place, float depth, bool is_front_facing,
                       std::optional<uint32_t> exported_stencil) const
{
   using namespace db_depth_control;
   using namespace db_depth_view;
   const bool tests_stencil = stencils && stencil_enable.of(control);
   const bool uses_depth = depths && (z_enable.of(control) || depth_bounds_enable.of(control));
   if (!tests_stencil && !uses_depth)
      return true;
   const surface &either = depths ? *depths : *stencils;
   place.level = mipid.of(view);
   place.slice = std::min(slice_start.of(view) + place.slice,
                          slice_max.of(view) | slice_max_hi.of(view) << slice_max.count);
   if (place.x >= either.width_at(place.level) || place.y >= either.height_at(place.level) ||
       place.sample >= either.samples)
      fail("pixel {}, {} is outside the depth target", place.x, place.y);

   bool passes_depth = true;
   packed_texel packed;
   if (uses_depth) {
      const float stored = depths->read(memory, place).float32[0];
      if (depth_bounds_enable.of(control) && (stored < registers.real(DB_DEPTH_BOUNDS_MIN) ||
                                              stored > registers.real(DB_DEPTH_BOUNDS_MAX)))
         return false;
      pack_texel(*depths->format, {{depth}}, packed.data());
      const float rounded = unpack_texel(*depths->format, packed.data()).float32[0];
      passes_depth = !z_enable.of(control) || passes(zfunc.of(control), rounded, stored);
   }
   bool passes_stencil = true;
   if (tests_stencil) {
      using namespace db_stencil_control;
      using namespace db_stencilrefmask;
      const bool is_back = !is_front_facing && backface_enable.of(control);
      const uint32_t values = registers[is_back ? DB_STENCILREFMASK_BF : DB_STENCILREFMASK];
      const uint32_t operations = (is_back ? back : front).of(registers[DB_STENCIL_CONTROL]);
      const uint8_t reference = exported_stencil.value_or(testval.of(values));
      const uint8_t stored = uint8_t(*stencils->locate(memory, place, may_read));
      passes_stencil = passes((is_back ? stencilfunc_bf : stencilfunc).of(control),
                              reference & mask.of(values), stored & mask.of(values));
      const bit_field chosen = !passes_stencil ? stencilfail
                               : passes_depth  ? stencilzpass
                                               : stencilzfail;
      const uint8_t changed = stencil_read_only.of(view) ? 0 : writemask.of(values);
      const uint8_t updated =
         apply_stencil(chosen.of(operations), stored, reference, opval.of(values));
      if ((updated ^ stored) & changed)
         *stencils->locate(memory, place, may_write) =
            std::byte((stored & ~changed) | (updated & changed));
   }
   if (!passes_depth || !passes_stencil)
      return false;
   if (uses_depth && z_enable.of(control) && z_write_enable.of(control) && !z_read_only.of(view))
      std::memcpy(depths->locate(memory, place, may_write), packed.data(), depths->format->bytes);
   return true;
}

color_target::color_target(const register_file &registers, const memory_port &memory,
                           uint32_t index)
   : memory(memory.as(client::color_block))
{
   using namespace cb_color_info;
   const uint32_t own = index * color_target_stride, packed = 4 * index;
   const uint32_t info = registers[CB_COLOR0_INFO + own], control = registers[CB_COLOR_CONTROL];
   const uint32_t mode = cb_color_control::mode.of(control);
   channel_mask = (registers[CB_TARGET_MASK] & registers[CB_SHADER_MASK]) >> 4 * index & 0xf;
   if (format.of(info) == 0 || channel_mask == 0 || mode == cb_color_control::disabled)
      return;
   if (mode != cb_color_control::normal || dcc_enable.of(info) || compression.of(info) ||
       fast_clear.of(info))
      fail("DCC, CMASK, FMASK and resolving are not simulated: give RADV_DEBUG=nodcc,nofastclears");
   const format_info *stored = describe_color_format(format.of(info), number_type.of(info));
   if (!stored)
      fail("colour format {} of number type {} is not simulated", format.of(info),
           number_type.of(info));
   const uint32_t attrib = registers[CB_COLOR0_ATTRIB + own];
   const uint32_t sizes = registers[CB_COLOR0_ATTRIB2 + packed];
   image = surface(
      {registers.address(CB_COLOR0_BASE + own, CB_COLOR0_BASE_EXT + packed), stored,
       cb_color_attrib2::mip0_width.of(sizes) + 1, cb_color_attrib2::mip0_height.of(sizes) + 1,
       cb_color_attrib2::max_mip.of(sizes) + 1, 1U << cb_color_attrib::num_fragments.of(attrib),
       cb_color_attrib3::color_sw_mode.of(registers[CB_COLOR0_ATTRIB3 + packed])});
   view = registers[CB_COLOR0_VIEW + own];
   components = stored_components[stored->channels - 1][comp_swap.of(info)];
   blend_control = registers[CB_BLEND0_CONTROL + packed];
   logic_operation = cb_blend_control::disable_rop3.of(blend_control) ||
                           stored->number == number_format::floating || stored->is_srgb()
                        ? cb_color_control::rop_source
                        : cb_color_control::rop3.of(control);
   if (blend_bypass.of(info))
      blend_control = 0;
   clamps = blend_clamp.of(info);
   has_opaque_destination = cb_color_attrib::force_dst_alpha_1.of(attrib);
   for (unsigned i = 0; i < 4; i++)
      constants.uint32[i] = registers[CB_BLEND_RED + 4 * i];
}

texel_value color_target::blend(texel_value source, texel_value second,
                                const texel_value &stored) const
{
   using namespace cb_blend_control;
   blend_inputs inputs{source, second, {{0, 0, 0, 1}}, constants};
   for (unsigned i = 0; i < image.format->channels; i++)
      inputs.destination.float32[components[i]] = stored.float32[i];
   if (has_opaque_destination)
      inputs.destination.float32[3] = 1;
   const float lowest = image.format->is_signed_number() ? -1 : 0;
   for (texel_value *clamped : {&inputs.source, &inputs.second, &inputs.constant}) {
      for (float &channel : clamped->float32)
         channel = clamps ? std::clamp(channel, lowest, 1.0F) : channel;
   }
   texel_value result;
   for (unsigned i = 0; i < 4; i++) {
      const bool is_separate = i == 3 && separate_alpha_blend.of(blend_control);
      result.float32[i] = inputs.combine((is_separate ? alpha : color).of(blend_control), i);
   }
   return result;
}

void color_target::write(texel_place place, texel_value color,
                         const texel_value &second_color) const
{
   const format_info &format = *image.format;
   place.level = cb_color_view::mip_level.of(view);
   place.slice = std::min(cb_color_view::slice_start.of(view) + place.slice,
                          cb_color_view::slice_max.of(view));
   if (place.x >= image.width_at(place.level) || place.y >= image.height_at(place.level) ||
       place.sample >= image.samples)
      fail("pixel {}, {} is outside its colour target", place.x, place.y);
   std::byte *stored = image.locate(memory, place, may_write);
   if (cb_blend_control::enable.of(blend_control))
      color = blend(color, second_color, unpack_texel(format, stored));

   texel_value channels{};
   for (unsigned i = 0; i < format.channels; i++)
      channels.uint32[i] = color.uint32[components[i]];
   if (channel_mask == 0xf && logic_operation == cb_color_control::rop_source)
      return pack_texel(format, channels, stored);
   packed_texel packed;
   pack_texel(format, channels, packed.data());
   std::array<uint8_t, max_texel_bytes> changed{};
   for (unsigned i = 0; i < format.channels; i++) {
      const format_channel field = format.rgba[i];
      for (unsigned bit = field.shift; bit < field.shift + field.bits; bit++)
         changed[bit / 8] |= (channel_mask >> components[i] & 1) << bit % 8;
   }
   for (unsigned i = 0; i < format.bytes; i++) {
      const uint8_t old = uint8_t(stored[i]);
      const uint8_t combined = apply_rop3(logic_operation, uint8_t(packed[i]), old);
      stored[i] = std::byte((old & ~changed[i]) | (combined & changed[i]));
   }
}

} // namespace tepui::sim::navi
