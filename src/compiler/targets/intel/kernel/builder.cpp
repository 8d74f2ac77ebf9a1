#include "compiler/targets/intel/kernel/builder.h"

#include <cassert>

namespace tepui::intel {
namespace {

constexpr uint32_t sign_bit = 0x80000000;
constexpr uint16_t arithmetic_latency = 10;
constexpr uint16_t math_latency = 22;
/// A loop has the first block load its constants, while that has fewer than this.
constexpr size_t most_hoisted_constants = 24;

bool commutes(operation op)
{
   return op == operation::add || op == operation::mul ||
          (op >= operation::and_ && op <= operation::xor_);
}

condition mirrored(condition test)
{
   switch (test) {
   case condition::greater: return condition::less;
   case condition::greater_equal: return condition::less_equal;
   case condition::less: return condition::greater;
   case condition::less_equal: return condition::greater_equal;
   default: return test;
   }
}

} // namespace

value value::immediate(uint32_t bits, data_type type)
{
   const bool is_short = type == data_type::uw || type == data_type::w;
   return {{.file = register_file::immediate,
            .type = type,
            .bits = is_short ? (bits & 0xffff) * 0x10001 : bits}};
}

value value::as(data_type other) const
{
   value changed = *this;
   changed.type = other;
   return changed;
}

value value::negated() const
{
   value changed = *this;
   if (is_immediate())
      changed.bits = is_float(type) ? bits ^ sign_bit : -bits;
   else
      changed.is_negated = !is_negated;
   return changed;
}

value value::absolute() const
{
   if (is_immediate())
      return bits & sign_bit ? negated() : *this;
   value changed = *this;
   changed.is_negated = false;
   changed.is_absolute = true;
   return changed;
}

value value::advanced(unsigned bytes) const
{
   value changed = *this;
   changed.byte = uint16_t(byte + bytes);
   return changed;
}

value value::with(region other) const
{
   value changed = *this;
   changed.elements = other;
   return changed;
}

value value::from_channel(unsigned channel) const
{
   return advanced(elements.element(channel) * bytes_of(type));
}

value value::part(data_type narrow, unsigned index) const
{
   if (is_immediate())
      return immediate(bits >> 8 * bytes_of(narrow) * index, narrow);
   return advanced(index * bytes_of(narrow))
      .as(narrow)
      .with({uint8_t(elements.vertical * 4 / bytes_of(narrow)), 1, 0});
}

kernel_builder::kernel_builder(kernel &built) : built(built)
{
   arguments.fill(mir::no_register);
   built.code.spill_context = reference_to(argument(0), 8);
}

void kernel_builder::enter(uint32_t block, bool has_loop)
{
   is_in_loop = has_loop;
   first_active = {};
   if (!recipes.empty())
      recipes = {};
   current = block;
   headers.clear();
   if (!constants[1].empty())
      constants[1] = {};
}

value kernel_builder::new_registers(unsigned count)
{
   return {{.file = register_file::general, .elements = {1, 1, 0}},
           built.code.add_register({uint16_t(count * units_per_register)}).id};
}

value kernel_builder::new_value(bool is_uniform, data_type type)
{
   if (!is_uniform)
      return new_registers(built.simd_width / 8).as(type);
   return {{.file = register_file::general, .type = type},
           built.code.add_register({.is_shared = true}).id};
}

value kernel_builder::argument(unsigned first, unsigned count)
{
   if (arguments[first] == mir::no_register) {
      arguments[first] = new_registers(count).id;
      built.code.registers.back().place = mir::placement::argument;
      built.code.registers.back().location = uint16_t(first * units_per_register);
   }
   return {{.file = register_file::general, .elements = {1, 1, 0}}, arguments[first]};
}

mir::reference kernel_builder::reference_to(const value &place, unsigned width) const
{
   if (!place.is_general())
      return {};
   const unsigned end = place.byte + (place.elements.element(width - 1) + 1) * bytes_of(place.type);
   const unsigned first = place.byte / unit_bytes;
   return {place.id, uint16_t(first), uint16_t((end + unit_bytes - 1) / unit_bytes - first)};
}

instruction &kernel_builder::emit(channels where, operation op, const value &result,
                                  const std::array<value, 3> &sources)
{
   const auto index = uint32_t(built.forms.size());
   instruction &form = built.forms.emplace_back(instruction{.op = op,
                                                            .width = where.width,
                                                            .first_channel = where.first,
                                                            .ignores_mask = where.ignores_mask});
   mir::instruction added{.latency = op == operation::math ? math_latency : arithmetic_latency,
                          .code = index,
                          .location = location,
                          .result = reference_to(result, where.width)};
   const auto operand_of = [](const value &place) {
      operand relative = place;
      if (place.is_general())
         relative.offset = uint8_t(place.byte % unit_bytes);
      return relative;
   };
   form.destination = operand_of(result);
   form.destination.elements = {std::max<uint8_t>(result.elements.vertical, 1), 1, 0};
   for (unsigned i = 0; i < sources.size(); i++) {
      form.sources[i] = operand_of(sources[i]);
      added.sources[i] = reference_to(sources[i], where.width);
   }
   built.code.blocks[current].instructions.push_back(added);
   writers.resize(built.code.registers.size());
   if (added.result)
      writers[result.id] = index;
   return form;
}

void kernel_builder::add(mir::instruction_kind kind, mir::reference result, mir::reference source)
{
   built.code.blocks[current].instructions.push_back({.kind = kind,
                                                      .latency = arithmetic_latency,
                                                      .location = location,
                                                      .result = result,
                                                      .sources = {source}});
}

void kernel_builder::move(channels where, const value &result, const value &source)
{
   const mir::reference target = reference_to(result, where.width);
   if (source.is_null())
      return add(mir::instruction_kind::undefined, target);
   // Only a move of integers is sure to keep every bit.
   const data_type type = source.has_modifiers() ? source.type : data_type::ud;
   if (where.width == built.simd_width && !where.ignores_mask && !source.is_uniform() &&
       !source.has_modifiers() && result.elements == source.elements)
      return add(mir::instruction_kind::copy, target, reference_to(source, where.width));
   // Computing it again in every channel takes no more than spreading it.
   const auto known = source.is_general() && source.is_uniform() && !source.has_modifiers()
                         ? recipes.find(source.id)
                         : recipes.end();
   if (known != recipes.end() && result.elements.vertical <= 1)
      emit(where, known->second.op, result.as(known->second.type), known->second.sources);
   else
      emit(where, operation::mov, result.as(type), {source.as(type)});
   last().is_lanewise = true;
}

value kernel_builder::in_register(const value &source)
{
   if (!source.is_immediate())
      return source;
   for (const auto &known : constants) {
      if (const auto found = known.find(source.bits); found != known.end())
         return found->second.as(source.type);
   }
   const value held = new_value(true, source.type);
   move(one_channel, held, source);
   if (!is_in_loop || constants[0].size() >= most_hoisted_constants)
      return constants[current > 0][source.bits] = held;
   std::vector<mir::instruction> &first_block = built.code.blocks[0].instructions;
   first_block.insert(first_block.begin(), last());
   built.code.blocks[current].instructions.pop_back();
   return constants[0][source.bits] = held;
}

value kernel_builder::without_modifiers(const value &source)
{
   return source.has_modifiers() ? compute(operation::mov, source.type, {source}) : source;
}

value kernel_builder::in_channels(const value &source)
{
   if (!source.is_uniform() && !source.has_modifiers())
      return source;
   const value spread = new_value(false, source.type);
   move(all_channels(), spread, source);
   return spread;
}

value kernel_builder::in_own_unit(const value &source)
{
   assert(source.is_uniform());
   if (source.is_general() && !source.has_modifiers() && built.code.registers[source.id].is_shared)
      return source;
   const value held = new_value(true, source.type);
   move(one_channel, held, source);
   return held;
}

value kernel_builder::compute(operation op, data_type type, std::array<value, 3> sources)
{
   const size_t count = std::min<size_t>(info(op).sources, sources.size());
   if (sources[0].is_immediate() && commutes(op))
      std::swap(sources[0], sources[1]);
   bool is_uniform = true;
   for (unsigned i = 0; i < count; i++) {
      is_uniform &= sources[i].is_uniform();
      // Only the last source can be a 32-bit immediate, and not that of a ternary instruction.
      if (i + 1 < count || count == 3 || op == operation::math)
         sources[i] = in_register(sources[i]);
   }
   const value result = new_value(is_uniform, type);
   emit(is_uniform ? one_channel : all_channels(), op, result, sources);
   if (is_uniform && !is_float(type) && (op == operation::add || op == operation::shl))
      recipes[result.id] = {op, type, sources};
   last().is_lanewise = true;
   return result;
}

void kernel_builder::set_flag(flag_test test, channels where, const value &result)
{
   if (test.left.is_immediate()) {
      std::swap(test.left, test.right);
      test.test = mirrored(test.test);
   }
   const value left = in_register(test.left).from_channel(where.first);
   emit(where, test.op, result.as(left.type), {left, test.right.from_channel(where.first)}).test =
      test.test;
}

void kernel_builder::use_flag(instruction &user, const flag_test &test)
{
   user.predicate = predication::normal;
   user.inverts_predicate = test.is_inverted;
   last().is_glued = true;
}

value kernel_builder::compare(flag_test test)
{
   const bool is_uniform = test.left.is_uniform() && test.right.is_uniform();
   const value result = new_value(is_uniform);
   set_flag(test, is_uniform ? one_channel : all_channels(), result);
   return result;
}

value kernel_builder::select(const flag_test &test, value if_true, value if_false)
{
   flag_test used = test;
   if (if_true.is_immediate()) {
      std::swap(if_true, if_false);
      used.is_inverted = !used.is_inverted;
   }
   const data_type type =
      if_true.has_modifiers() || if_false.has_modifiers() ? data_type::f : data_type::ud;
   if_true = in_register(if_true);
   const bool is_uniform = test.left.is_uniform() && test.right.is_uniform() &&
                           if_true.is_uniform() && if_false.is_uniform();
   const channels where = is_uniform ? one_channel : all_channels();
   const value result = new_value(is_uniform, type);
   set_flag(used, where);
   use_flag(emit(where, operation::sel, result, {if_true.as(type), if_false.as(type)}), used);
   last().is_lanewise = true;
   return result;
}

void kernel_builder::jump(uint32_t block, const std::optional<flag_test> &test)
{
   if (test)
      set_flag(*test, all_channels());
   instruction &form = emit(all_channels(), operation::goto_, {});
   form.uip = int32_t(block);
   form.has_branch_control = block <= current;
   last().ends_block = true;
   if (test)
      use_flag(form, *test);
}

} // namespace tepui::intel
