#include "compiler/targets/intel/kernel/builder.h"

#include <algorithm>
#include <utility>

namespace tepui::intel {
namespace {

constexpr uint16_t message_latency = 200;
constexpr uint8_t handle_word = 2;
constexpr size_t remembered_headers = 4;

void drop_spare_results(message_form &form, message_operands &operands)
{
   if (form.spare == spare_results::atomic && operands.used_results == 0) {
      form.descriptor &= ~data_port::atomic_returns(1);
      form.results = 0;
   }
   if (form.spare != spare_results::masked)
      return;
   form.results = uint8_t(std::max(operands.used_results, 1U));
   const uint32_t unread = ~0U << form.results;
   if (form.unit != shared_function::sampler)
      form.descriptor |= data_port::disabled_channels(unread);
   else
      operands.header[0].bits |= sampler_header::disabled_channels(unread);
}

value address_word(uint8_t index)
{
   return {{.number = address_register, .offset = uint8_t(4 * index)}};
}

/// The operands already lie one after another, as a payload wants them.
bool lie_in_order(std::span<const value> operands, channels where, unsigned simd_width)
{
   if (operands.size() > 1 && where.width != simd_width)
      return false;
   for (size_t i = 0; i < operands.size(); i++) {
      const value &one = operands[i];
      if (one.is_uniform() || one.has_modifiers() || one.id != operands[0].id ||
          one.byte != operands[0].byte + 4 * where.width * i)
         return false;
   }
   return true;
}

} // namespace

value kernel_builder::build_header(const message_form &form, const message_operands &operands)
{
   const bool is_copy = form.header == header_source::thread_header;
   if (is_copy && !form.header_words[0] && !form.ends_thread)
      return argument(0);
   const std::array<value, 2> words = {uniform(operands.header[0]), uniform(operands.header[1])};
   for (const known_header &known : headers) {
      if (known.source == form.header && known.places == form.header_words &&
          known.words == words && !form.ends_thread)
         return known.header;
   }
   const value header = new_registers(1);
   if (headers.size() == remembered_headers)
      headers.erase(headers.begin());
   headers.push_back({form.header, form.header_words, words, header});
   move(whole_register, header, is_copy ? argument(0) : value::immediate(0));
   for (unsigned i = 0; i < words.size() && form.header_words[i]; i++) {
      if (is_copy || words[i] != value::immediate(0))
         move(one_channel, header.from_channel(form.header_words[i]), words[i]);
   }
   return header;
}

kernel_builder::message_payload kernel_builder::pack(const message_form &form,
                                                     std::span<const value> all, size_t first,
                                                     size_t end, channels where)
{
   if (first == end)
      return {};
   const auto narrow_bytes = [&](size_t index) -> unsigned {
      return index == 0                ? form.first_operand_bytes
             : index + 1 == all.size() ? form.last_operand_bytes
                                       : 0;
   };
   const auto registers_of = [&](size_t index) {
      return narrow_bytes(index) ? 1U : where.width / 8U;
   };
   unsigned registers = 0;
   for (size_t index = first; index < end; index++)
      registers += registers_of(index);

   const bool is_wide = form.has_wide_address && first == 0;
   // The two payloads must not overlap, even once copies are coalesced.
   const bool is_shared = std::ranges::count(all.first(first), all[first].id, &value::id) ||
                          std::ranges::count(all.subspan(end), all[first].id, &value::id);
   if (!is_wide && !is_shared && !narrow_bytes(first) && !narrow_bytes(end - 1) &&
       lie_in_order(all.subspan(first, end - first), where, built.simd_width)) {
      // The last message pins its payload. That is harmless only for the reply to another.
      const mir::virtual_register &held = built.code.registers[all[first].id];
      if (!form.ends_thread ||
          (end - first > 1 && !held.is_fixed() && held.size == registers * units_per_register))
         return {all[first].from_channel(where.first), registers};
   }

   const value payload = new_registers(registers);
   value place = payload;
   for (size_t index = first; index < end; index++) {
      const value source = all[index].from_channel(where.first);
      if (is_wide && index < 2) {
         move(where, payload.from_channel(index).with({2, 1, 0}), source);
      } else if (const unsigned bytes = narrow_bytes(index)) {
         const data_type type = bytes == 1 ? data_type::ub : data_type::uw;
         const value held = in_register(source);
         add(mir::instruction_kind::undefined, reference_to(place, 8));
         emit(where, operation::mov, place.as(type), {held.part(type)});
      } else {
         move(where, place, source);
      }
      place = place.advanced(registers_of(index) * register_bytes);
   }
   return {payload, registers};
}

void kernel_builder::send_once(const message_form &form, const message_operands &operands,
                               const value &header, channels where, const value &response)
{
   const std::span<const value> all = operands.payload;
   const bool has_header = form.header != header_source::none;
   const size_t split = has_header ? 0 : std::min<size_t>(form.leading_operands, all.size());
   const message_payload payloads[] = {has_header ? message_payload{header, 1}
                                                  : pack(form, all, 0, split, where),
                                       pack(form, all, split, all.size(), where)};
   const unsigned response_length = form.results * (form.is_uniform ? 1 : where.width / 8);
   // To these, the register is no header.
   const bool names_header = has_header && form.unit != shared_function::gateway &&
                             form.unit != shared_function::thread_spawner &&
                             form.unit != shared_function::pixel_interpolator;
   const uint32_t descriptor = form.descriptor | message::length(payloads[0].registers) |
                               message::response_length(response_length) |
                               message::has_header(names_header) |
                               form.width_bits[where.width == 16 ? 0 : 1 + where.first / 8];
   const uint32_t extended =
      form.extended_descriptor | extended_message::length(payloads[1].registers);

   bool is_glued = operands.predicate.has_value();
   if (operands.predicate)
      set_flag(*operands.predicate, where);
   const auto set_address = [&](uint8_t word, const value &bits, uint32_t fixed) {
      if (bits.is_immediate())
         return;
      emit(one_channel, operation::or_, address_word(word), {bits, value::immediate(fixed)});
      last().is_glued = std::exchange(is_glued, true);
   };
   set_address(0, operands.descriptor, descriptor);
   set_address(handle_word, operands.handle, extended | extended_message::function(form.unit));

   instruction &sent = emit(where, form.is_in_pixel_order ? operation::sendc : operation::send,
                            response, {payloads[0].start, payloads[1].start});
   sent.function = uint8_t(form.unit);
   sent.descriptor = descriptor | operands.descriptor.bits;
   sent.extended_descriptor = extended;
   sent.has_indirect_descriptor = !operands.descriptor.is_immediate();
   if (!operands.handle.is_immediate())
      sent.extended_descriptor_word = handle_word;
   sent.ends_thread = form.ends_thread;
   if (operands.predicate)
      use_flag(sent, *operands.predicate);

   mir::instruction &added = last();
   added.is_glued = is_glued;
   added.has_effect = operands.has_effect;
   added.ends_block = form.ends_thread;
   added.latency = message_latency;
   added.result.size = uint16_t(response_length * units_per_register);
   unsigned top = general_registers;
   for (unsigned i = 0; i < 2 && payloads[i].registers; i++) {
      added.sources[i].size = uint16_t(payloads[i].registers * units_per_register);
      if (form.ends_thread) {
         top -= payloads[i].registers;
         mir::virtual_register &pinned = built.code.registers[payloads[i].start.id];
         pinned.place = mir::placement::final;
         pinned.location = uint16_t(top * units_per_register);
      }
   }
}

/// The interpolator replies as the payload is laid out: both axes for eight channels at a time.
value kernel_builder::separate_weights(const value &reply)
{
   const value apart = new_registers(4);
   for (uint8_t part = 0; part < 4; part++) {
      const auto first = uint8_t(part / 2 * 8);
      move({8, first}, apart.from_channel(part % 2 * 16 + first), reply.from_channel(8 * part));
   }
   return apart;
}

value kernel_builder::send(message_form form, message_operands operands)
{
   if (form.may_be_block && operands.payload[0].is_uniform() &&
       operands.descriptor.is_immediate() && operands.handle.is_immediate()) {
      form = block_read_form(data_cache0_message::unaligned_block_read, 16);
      operands.header[0] = std::exchange(operands.payload, {})[0];
   }
   drop_spare_results(form, operands);
   operands.descriptor = uniform(operands.descriptor);
   operands.handle = uniform(operands.handle);
   const value header = form.header == header_source::none ? value() : build_header(form, operands);
   const auto new_response = [&](unsigned registers) {
      return form.results ? new_registers(form.results * registers) : value();
   };
   const value response = new_response(form.is_uniform ? 1 : built.simd_width / 8);
   if (form.is_uniform || !form.is_simd8_only || built.simd_width == 8) {
      send_once(form, operands, header, form.is_uniform ? whole_register : all_channels(),
                response);
      if (form.unit == shared_function::pixel_interpolator && built.simd_width == 16)
         return separate_weights(response);
      return form.is_uniform ? response.with({}) : response;
   }

   for (uint8_t first = 0; first < built.simd_width; first += 8) {
      const channels half{8, first};
      if (form.results == 1) {
         send_once(form, operands, header, half, response.from_channel(first));
         continue;
      }
      const value part = new_response(1);
      send_once(form, operands, header, half, part);
      for (unsigned i = 0; i < form.results; i++)
         move(half, response.from_channel(i * built.simd_width + first), part.from_channel(8 * i));
   }
   return response;
}

} // namespace tepui::intel
