// Operations that take several instructions, or have rules of their own.

#include "compiler/targets/intel/kernel/builder.h"

namespace tepui::intel {
namespace {

constexpr value accumulator{{.number = accumulator_register}};
constexpr value ballot_bits{{.type = data_type::uw,
                             .number = flag_register + ballot_flag / 2,
                             .offset = ballot_flag % 2 * 2}};

} // namespace

value kernel_builder::math(math_function function, const value &first, const value &second)
{
   const bool is_division = !second.is_null();
   const value left = in_register(first);
   const bool is_uniform = left.is_uniform() && second.is_uniform();
   const value result = new_value(is_uniform, first.type);
   const uint8_t width = is_uniform ? 1 : is_division ? 8 : built.simd_width;
   const uint8_t end = is_uniform ? 1 : built.simd_width;
   for (uint8_t channel = 0; channel < end; channel += width) {
      emit({width, channel, is_uniform}, operation::math, result.from_channel(channel),
           {left.from_channel(channel), second.from_channel(channel)})
         .function = uint8_t(function);
   }
   return result;
}

value kernel_builder::extreme(condition test, const value &left, const value &right)
{
   const value result = left.is_immediate() ? compute(operation::sel, left.type, {right, left})
                                            : compute(operation::sel, left.type, {left, right});
   built.forms.back().test = test;
   return result;
}

value kernel_builder::saturate(const value &source, bool may_overwrite)
{
   if (may_overwrite && source.is_general() && !source.has_modifiers()) {
      instruction &writer = built.forms[writers[source.id]];
      const bool is_whole = writer.width == (source.is_uniform() ? 1 : built.simd_width);
      if (is_whole && writer.destination.type == data_type::f && writer.test == condition::none) {
         writer.saturates = true;
         return source;
      }
   }
   const value result = compute(operation::mov, data_type::f, {source});
   built.forms.back().saturates = true;
   return result;
}

/// The multiplier takes 32 bits by 16.
value kernel_builder::multiply(const value &left, const value &right, bool is_narrow)
{
   const value wide = in_register(left);
   const value low = compute(operation::mul, data_type::ud, {wide, right.part(data_type::uw)});
   if (is_narrow)
      return low;
   const value high = compute(operation::mul, data_type::ud, {wide, right.part(data_type::uw, 1)});
   const value upper = low.part(data_type::uw, 1);
   emit(low.is_uniform() ? one_channel : all_channels(), operation::add, upper,
        {upper, high.part(data_type::uw)});
   return low;
}

value kernel_builder::multiply_high(const value &left, const value &right)
{
   const value first = in_register(left);
   const value second = in_register(right);
   const value result = new_value(false, left.type);
   // The accumulator holds eight such products.
   for (uint8_t channel = 0; channel < built.simd_width; channel += 8) {
      const value factor = first.from_channel(channel);
      const value other = second.from_channel(channel);
      emit({8, channel}, operation::mul, accumulator.as(left.type),
           {factor, other.part(data_type::uw)});
      emit({8, channel}, operation::mach, result.from_channel(channel), {factor, other})
         .writes_accumulator = true;
      last().is_glued = true;
   }
   return result;
}

value kernel_builder::to_half(const value &source)
{
   const value held = in_register(source);
   const value halves = new_value(source.is_uniform());
   emit(source.is_uniform() ? one_channel : all_channels(), operation::mov,
        halves.as(data_type::hf).with({2, 1, 0}), {held});
   return compute(operation::mov, data_type::ud, {halves.part(data_type::uw)});
}

value kernel_builder::from_half(const value &source)
{
   const value halves = in_register(source).part(data_type::hf);
   if (source.is_uniform())
      return compute(operation::mov, data_type::f, {halves});
   const value result = new_value(false, data_type::f);
   for (uint8_t channel = 0; channel < built.simd_width; channel += 8)
      emit({8, channel}, operation::mov, result.from_channel(channel),
           {halves.from_channel(channel)});
   return result;
}

value kernel_builder::derivative(const value &source, bool is_vertical, bool is_fine)
{
   constexpr unsigned across = 4;
   constexpr unsigned down = 8;
   const value pixels = in_channels(source);
   const value result = new_value(false, data_type::f);
   if (!is_vertical || !is_fine) {
      const value from = pixels.with(is_fine ? region{2, 2, 0} : region{4, 4, 0});
      emit(all_channels(), operation::add, result,
           {from.advanced(is_vertical ? down : across), from.negated()});
      return result;
   }
   // No region repeats a row and also steps from quad to quad.
   for (uint8_t quad = 0; quad < built.simd_width; quad += 4) {
      const value from = pixels.from_channel(quad).with({0, 2, 1});
      emit({4, quad}, operation::add, result.from_channel(quad),
           {from.advanced(down), from.negated()});
   }
   return result;
}

value kernel_builder::channel_index()
{
   const value words = new_registers(1).as(data_type::uw);
   emit(whole_register, operation::mov, words, {value::immediate(0x76543210, data_type::uv)});
   if (built.simd_width > 8) {
      emit(whole_register, operation::mov, words.from_channel(8),
           {value::immediate(0xfedcba98, data_type::uv)});
   }
   return compute(operation::mov, data_type::ud, {words});
}

value kernel_builder::payload(unsigned byte, unsigned channel_bytes)
{
   const unsigned registers = std::max(channel_bytes * built.simd_width / register_bytes, 1U);
   const value start = argument(byte / register_bytes, registers).advanced(byte % register_bytes);
   if (channel_bytes == 2)
      return compute(operation::mov, data_type::ud, {start.as(data_type::uw)});
   return channel_bytes ? start : start.with({});
}

/// Each eight channels have a register for one axis, and then one for the other.
value kernel_builder::weight(unsigned first_register, unsigned axis)
{
   if (built.simd_width == 8)
      return argument(first_register + axis);
   const value result = new_value(false);
   for (uint8_t half = 0; half < 2; half++) {
      move({8, uint8_t(8 * half)}, result.from_channel(8 * half),
           argument(first_register + 2 * half + axis));
   }
   return result;
}

/// From its third word on, r1 has the column and row of each quad's first pixel.
value kernel_builder::pixel(unsigned axis)
{
   const value corners = argument(1).advanced(8 + 2 * axis).as(data_type::uw).with({2, 4, 0});
   const value words = new_registers(1).as(data_type::uw);
   emit(all_channels(), operation::add, words,
        {corners, value::immediate(axis ? 0x11001100 : 0x10101010, data_type::uv)});
   return compute(operation::mov, data_type::ud, {words});
}

value kernel_builder::clock(unsigned word)
{
   const value result = new_value(false);
   emit(all_channels(), operation::mov, result,
        {value{{.number = timestamp_register, .offset = uint8_t(4 * word)}}});
   last().has_effect = true;
   return result;
}

value kernel_builder::ballot(const flag_test &test)
{
   flag_test held = test;
   if (held.left.is_immediate())
      held.left = in_register(held.left);
   // Inactive channels leave their bits as they were, so those must start as what means false.
   const value start = value::immediate(test.is_inverted ? 0xffff : 0, data_type::uw);
   const value result = new_value(true);
   emit(one_channel, operation::mov, ballot_bits, {start});
   set_flag(held, all_channels());
   built.forms.back().flag = ballot_flag;
   last().is_glued = true;
   emit(one_channel, operation::mov, result, {ballot_bits});
   last().is_glued = true;
   if (!test.is_inverted)
      return result;
   return compute(operation::xor_, data_type::ud, {result, value::immediate(0xffff)});
}

value kernel_builder::channel_offset(const value &channel)
{
   const value bounded =
      compute(operation::and_, data_type::ud, {channel, value::immediate(built.simd_width - 1)});
   return compute(operation::shl, data_type::ud, {bounded, value::immediate(2)});
}

value kernel_builder::read_at(const value &source, const value &offset)
{
   const value result = new_value(offset.is_uniform());
   // The address is added once the source has its place.
   emit(offset.is_uniform() ? one_channel : all_channels(), operation::mov, result,
        {source, offset.part(data_type::uw)})
      .sources[0]
      .is_indirect = true;
   last().sources[0] = reference_to(source, built.simd_width);
   return result;
}

value kernel_builder::shuffle(const value &source, const value &channel)
{
   if (source.is_uniform())
      return source;
   if (!channel.is_immediate())
      return read_at(source, channel_offset(channel));
   return compute(operation::mov, data_type::ud,
                  {source.from_channel(channel.bits % built.simd_width).with({})});
}

/// Sklansky's scan, with the identity in the inactive channels and in a register before them all.
value kernel_builder::scan_all_channels(const scan_form &form, const value &source)
{
   const value before = new_registers(1 + built.simd_width / 8).as(source.type);
   const value sums = before.advanced(register_bytes);
   move({built.simd_width, 0, true}, sums, form.identity);
   emit(all_channels(), operation::mov, sums, {source});
   const auto step = [&](unsigned width, const value &from, const value &to) {
      emit({uint8_t(width), 0, true}, form.op, to, {from, to}).test = form.test;
   };
   const auto every = [&](uint8_t stride, unsigned first) {
      return sums.from_channel(first).with({stride, 1, 0});
   };
   step(built.simd_width / 2, every(2, 0), every(2, 1));
   for (unsigned last = 2; last < 4 && form.cluster >= 4; last++)
      step(built.simd_width / 4, every(4, 1), every(4, last));
   for (unsigned half = 4; half < form.cluster; half *= 2) {
      for (unsigned first = half; first < built.simd_width; first += 2 * half)
         step(half, every(0, first - 1), every(1, first));
   }
   return sums;
}

value kernel_builder::reduce(const scan_form &form, const value &source)
{
   const value totals = scan_all_channels(form, source).from_channel(form.cluster - 1);
   if (form.cluster == built.simd_width)
      return compute(operation::mov, data_type::ud, {totals.with({}).as(data_type::ud)});
   return compute(operation::mov, data_type::ud,
                  {totals.with({form.cluster, form.cluster, 0}).as(data_type::ud)});
}

value kernel_builder::scan(const scan_form &form, const value &source, bool is_exclusive)
{
   value sums = scan_all_channels(form, source).as(data_type::ud);
   if (!is_exclusive)
      return compute(operation::mov, data_type::ud, {sums});
   sums.byte -= 4;
   move(one_channel, sums, form.identity);
   const value result = new_value(false);
   for (uint8_t first = 0; first < built.simd_width; first += 8)
      emit({8, first}, operation::mov, result.from_channel(first), {sums.from_channel(first)});
   return result;
}

value kernel_builder::uniform(const value &source)
{
   if (source.is_uniform())
      return source;
   if (first_active.is_null()) {
      const value any = argument(0).with({});
      const value active = ballot({.test = condition::equal, .left = any, .right = any});
      first_active = channel_offset(compute(operation::fbl, data_type::ud, {active}));
   }
   return read_at(source, first_active);
}

void kernel_builder::barrier()
{
   const value id =
      compute(operation::and_, data_type::ud,
              {argument(0).from_channel(2).with({}), value::immediate(gateway::barrier_id_mask)});
   send({.unit = shared_function::gateway,
         .descriptor = gateway::type(gateway::barrier),
         .is_uniform = true,
         .header = header_source::zeros,
         .header_words = {2}},
        {.header = {id}, .has_effect = true});
   emit(one_channel, operation::sync, {}).function = uint8_t(sync_function::barrier);
   last().has_effect = true;
}

} // namespace tepui::intel
