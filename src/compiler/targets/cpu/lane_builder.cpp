// The function, memory and control flow of lanes.h.

#include "compiler/targets/cpu/lanes.h"

#include <cassert>

namespace tepui::host {
namespace {

/// `count` elements from `first`, of which those past `end` may be anything.
std::vector<int> element_run(unsigned first, unsigned count, unsigned end = ~0U)
{
   std::vector<int> sources;
   for (unsigned i = first; i < first + count; i++)
      sources.push_back(i < end ? int(i) : -1);
   return sources;
}

llvm_value load_elements(llvm_builder &build, llvm_value pointer, llvm_value mask,
                         llvm_value others)
{
   llvm_type type = build.type_of(others);
   if (!mask)
      return build.load(type, pointer, {.alignment = 1});
   return build.call("llvm.masked.load", type, {pointer, build.word(1), mask, others});
}

void store_elements(llvm_builder &build, llvm_value value, llvm_value pointer, llvm_value mask)
{
   if (mask)
      build.call("llvm.masked.store", build.void_type, {value, pointer, build.word(1), mask});
   else
      build.store(value, pointer, {.alignment = 1});
}

lanes highest_lane(const lanes &mask)
{
   return 31 - leading_zeros(bits_of(mask));
}

} // namespace

lane_variable::lane_variable(lane_builder &code, lane_type type)
   : code(&code), type(type), place(code.build.allocate_variable(code.type_of(type)))
{
}

lane_variable::lane_variable(lane_builder &code, lane_type type, const lanes &first)
   : lane_variable(code, type)
{
   set(first);
}

lanes lane_variable::get() const
{
   return {*code, code->build.load(code->type_of(type), place, {}), type.base};
}

void lane_variable::set(const lanes &value) const
{
   code->build.store(code->shaped(type, value), place, {});
}

lane_builder::lane_builder(llvm_builder &build, unsigned width, const char *name)
   : build(build), width(width), name(name)
{
   build.set_precise(true);
}

llvm_type lane_builder::type_of(lane_type type)
{
   return build.vector_type(build.type_of(type.base), type.is_uniform ? 1 : width);
}

std::vector<llvm_type> lane_builder::types_of(const std::vector<lane_type> &types)
{
   std::vector<llvm_type> converted;
   for (const lane_type type : types)
      converted.push_back(type_of(type));
   return converted;
}

llvm_value lane_builder::shaped(lane_type type, const lanes &value)
{
   assert(value.is_uniform() || !type.is_uniform);
   return build.spread(constant(type.base, value).value, type_of(type));
}

lanes_list lane_builder::begin_function(const std::vector<lane_type> &parameters,
                                        const std::vector<lane_type> &results)
{
   std::vector<llvm_parameter> declared;
   for (const lane_type parameter : parameters)
      declared.push_back({type_of(parameter)});
   result_types = results;
   constexpr unsigned c_convention = 0;
   build.begin_function(name, c_convention, declared, types_of(results));
   build.set_attribute("prefer-vector-width", "512");
   // Estimates with a Newton step miss exact results, such as that of 1 / sqrt(1).
   build.set_attribute("reciprocal-estimates", "none");

   lanes_list values;
   for (unsigned i = 0; i < parameters.size(); i++)
      values.push_back(wrap(build.parameter(i), parameters[i].base));
   return values;
}

void lane_builder::set_results(const lanes_list &results)
{
   assert(results.size() == result_types.size());
   for (size_t i = 0; i < results.size(); i++)
      result_values.push_back(shaped(result_types[i], results[i]));
}

void lane_builder::end_function()
{
   build.end_function(std::span<const llvm_value>(result_values));
}

lanes lane_builder::constant(base_type type, const lanes &number)
{
   assert(number.exists());
   llvm_type scalar = build.type_of(type);
   if (number.code) {
      assert(build.shaped_like(number.value, scalar) == build.type_of(number.value));
      return wrap(number.value, type);
   }
   return wrap(is_float(type) ? build.real(scalar, double(number.literal))
                              : build.constant(scalar, number.literal_bits()),
               type);
}

lanes lane_builder::wrap(llvm_value value)
{
   const unsigned bits = build.element_bits(value);
   if (build.is_float(value))
      return wrap(value, bits == 16 ? float16 : bits == 32 ? float32 : float64);
   return wrap(value, bits == 1 ? boolean : integer_base(bits, false));
}

lanes lane_builder::per_lane(base_type type, const std::function<lanes(unsigned)> &of)
{
   std::vector<llvm_value> parts;
   for (unsigned lane = 0; lane < width; lane++)
      parts.push_back(constant(type, of(lane)).value);
   return wrap(build.gather(std::span<const llvm_value>(parts)), type);
}

lanes lane_builder::lane_index()
{
   return per_lane(uint32, [](unsigned lane) { return lane; });
}

lanes lane_builder::mask_of(const lanes &bits)
{
   if (const std::optional<uint64_t> known = bits.known())
      return per_lane(boolean, [&](unsigned lane) { return bool(*known >> lane & 1); });
   if (!bits.is_uniform())
      return (bits.to(uint32) >> lane_index() & 1) != 0;
   llvm_value narrow = build.convert(bits.value, build.integer_type(width));
   return wrap(build.bitcast(narrow, type_of(varying(boolean))), boolean);
}

lanes lane_builder::table(std::string_view bytes)
{
   return wrap(build.to_address(build.constant_table(bytes, 0)), uint64);
}

lanes lane_builder::zeros()
{
   if (!zero_table.exists())
      zero_table = table(std::string(64, 0));
   return zero_table;
}

lanes lane_builder::stack(uint32_t bytes)
{
   return wrap(build.to_address(build.allocate(bytes, 64)), uint64);
}

llvm_value lane_builder::pointer_to(const lanes &address, const lanes &offset)
{
   lanes index = constant(offset.type, offset);
   if (bit_size(index.type) < 32)
      index = index.to(int32);
   return build.index_pointer(build.to_pointer(address.value, 0), index.value);
}

/// Null if all lanes are on.
llvm_value lane_builder::mask_value(const lanes &mask)
{
   llvm_value vector = mask.exists() ? shaped(varying(boolean), mask) : nullptr;
   return vector && !build.is_all_ones(vector) ? vector : nullptr;
}

lanes lane_builder::load(base_type type, const lanes &address, const lanes &offset,
                         const lanes &mask)
{
   llvm_value pointer = pointer_to(address, offset);
   llvm_value on = mask_value(mask);
   const lanes zero = constant(type, 0);
   if (build.is_vector(pointer)) {
      on = on ? on : shaped(varying(boolean), true);
      return wrap(build.call("llvm.masked.gather", type_of(varying(type)),
                             {pointer, build.word(1), on, zero.spread().value}),
                  type);
   }
   const auto read = [&] {
      return lanes_list{wrap(build.load(build.type_of(type), pointer, {.alignment = 1}), type)};
   };
   if (!on)
      return read()[0];
   const lanes value = choose(any(mask), read, [&] { return lanes_list{zero}; })[0];
   return mask.is_uniform() ? value : select(mask, value, zero);
}

void lane_builder::store(const lanes &value, const lanes &address, const lanes &offset,
                         const lanes &mask)
{
   const lanes stored = constant(value.type, value);
   llvm_value pointer = pointer_to(address, offset);
   const lanes on = constant(boolean, mask.exists() ? mask : true);
   if (build.is_vector(pointer)) {
      build.call("llvm.masked.scatter", build.void_type,
                 {stored.spread().value, pointer, build.word(1), on.spread().value});
      return;
   }
   when(any(on), [&] {
      const lanes last = stored.is_uniform() ? stored : stored.at(highest_lane(on));
      build.store(last.value, pointer, {.alignment = 1});
   });
}

lanes lane_builder::load_constant(base_type type, const lanes &address, const lanes &offset)
{
   if (!address.is_uniform() || !offset.is_uniform())
      return load(type, address, offset);
   return wrap(build.load(build.type_of(type), pointer_to(address, offset),
                          {.alignment = 1, .is_invariant = true}),
               type);
}

lanes lane_builder::load_vector(base_type type, const lanes &address, const lanes &offset,
                                const lanes &mask)
{
   return wrap(
      load_elements(build, pointer_to(address, offset), mask_value(mask), shaped(varying(type), 0)),
      type);
}

void lane_builder::store_vector(const lanes &value, const lanes &address, const lanes &offset,
                                const lanes &mask)
{
   store_elements(build, shaped(varying(value.type), value), pointer_to(address, offset),
                  mask_value(mask));
}

lanes lane_builder::load_part(const lanes &into, unsigned first, unsigned count,
                              const lanes &address, const lanes &offset, const lanes &mask)
{
   const std::vector<int> part = element_run(first, count);
   llvm_value whole = shaped(varying(into.type), into);
   llvm_value on = mask_value(mask);
   llvm_value none = build.shuffle(shaped(varying(into.type), 0), nullptr, part);
   llvm_value loaded = load_elements(build, pointer_to(address, offset),
                                     on ? build.shuffle(on, nullptr, part) : nullptr, none);
   loaded = build.shuffle(loaded, nullptr, element_run(0, width, count));
   return shuffle(wrap(whole, into.type), wrap(loaded, into.type), [&](unsigned lane) {
      return lane - first < count ? width + lane - first : lane;
   });
}

void lane_builder::store_part(const lanes &value, unsigned first, unsigned count,
                              const lanes &address, const lanes &offset, const lanes &mask)
{
   const std::vector<int> part = element_run(first, count);
   llvm_value on = mask_value(mask);
   store_elements(build, build.shuffle(shaped(varying(value.type), value), nullptr, part),
                  pointer_to(address, offset), on ? build.shuffle(on, nullptr, part) : nullptr);
}

lanes lane_builder::atomic(atomic_operation operation, const lanes &address, const lanes &value,
                           const lanes &expected, const lanes &mask)
{
   const base_type type = value.type;
   const lane_variable before(*this, varying(type), 0);
   for_each_lane(mask, [&](const lanes &lane) {
      const auto own = [&](const lanes &of) { return constant(type, of).at(lane).value; };
      llvm_value found = build.atomic(operation, pointer_to(address.at(lane), 0), own(value),
                                      expected.exists() ? own(expected) : nullptr, "");
      before.set(before.get().with(lane, wrap(found, type)));
   });
   return before.get();
}

void lane_builder::when(const lanes &condition, const body &then, const body &otherwise)
{
   const auto nothing_from = [](const body &part) {
      return [&part] {
         if (part)
            part();
         return lanes_list();
      };
   };
   choose(condition, nothing_from(then), nothing_from(otherwise));
}

lanes_list lane_builder::choose(const lanes &condition, const std::function<lanes_list()> &then,
                                const std::function<lanes_list()> &otherwise)
{
   assert(condition.is_uniform() && condition.type == boolean);
   if (const std::optional<uint64_t> known = condition.known())
      return *known ? then() : otherwise();

   llvm_block blocks[2] = {build.create_block(), build.create_block()};
   llvm_block end = build.create_block();
   build.branch(condition.value, blocks[0], blocks[1]);
   lanes_list values[2];
   for (unsigned way = 0; way < 2; way++) {
      build.enter(blocks[way]);
      values[way] = way == 0 ? then() : otherwise();
      blocks[way] = build.current_block();
      build.branch(end);
   }

   build.enter(end);
   assert(values[0].size() == values[1].size());
   lanes_list merged;
   for (size_t i = 0; i < values[0].size(); i++) {
      const base_type type = values[values[0][i].code || !values[1][i].code ? 0 : 1][i].type;
      llvm_value phi =
         build.phi(type_of({type, values[0][i].is_uniform() && values[1][i].is_uniform()}));
      for (unsigned way = 0; way < 2; way++)
         build.add_incoming(phi, constant(type, values[way][i]).value, blocks[way]);
      merged.push_back(wrap(phi, type));
   }
   return merged;
}

void lane_builder::while_loop(const std::function<lanes()> &condition, const body &trip)
{
   llvm_block head = build.create_block();
   llvm_block inside = build.create_block();
   llvm_block end = build.create_block();
   build.branch(head);
   build.enter(head);
   build.branch(shaped(uniform(boolean), condition()), inside, end);
   build.enter(inside);
   trip();
   build.branch(head);
   build.enter(end);
}

void lane_builder::repeat(const std::function<lanes()> &trip)
{
   llvm_block head = build.create_block();
   llvm_block end = build.create_block();
   build.branch(head);
   build.enter(head);
   build.branch(shaped(uniform(boolean), trip()), head, end);
   build.enter(end);
}

void lane_builder::for_range(const lanes &first, const lanes &end, const lanes &step,
                             const std::function<void(lanes)> &trip)
{
   const base_type type = first.code ? first.type : end.type;
   const lane_variable counter(*this, uniform(type), first);
   when(constant(type, first) < end, [&] {
      repeat([&] {
         const lanes count = counter.get();
         trip(count);
         const lanes next = count + step;
         counter.set(next);
         return next < end;
      });
   });
}

void lane_builder::for_each_lane(const lanes &mask, const std::function<void(lanes)> &trip)
{
   const lane_variable left(*this, uniform(uint32),
                            bits_of(constant(boolean, mask.exists() ? mask : true)));
   while_loop([&] { return left.get() != 0; },
              [&] {
                 const lanes bits = left.get();
                 left.set(bits & (bits - 1));
                 trip(trailing_zeros(bits));
              });
}

void lane_builder::for_each_value(const lanes &value, const lanes &mask,
                                  const std::function<void(lanes, lanes)> &trip)
{
   const lanes on = constant(boolean, mask.exists() ? mask : true).spread();
   if (value.is_uniform()) {
      when(any(on), [&] { trip(value, on); });
      return;
   }
   const lanes bits =
      is_float(value.type) ? value.as(integer_base(bit_size(value.type), false)) : value;
   const lane_variable left(*this, varying(boolean), on);
   while_loop([&] { return any(left.get()); },
              [&] {
                 const lanes waiting = left.get();
                 const lanes chosen = bits.at(trailing_zeros(bits_of(waiting)));
                 const lanes same = waiting & (bits == chosen);
                 left.set(waiting ^ same);
                 trip(chosen.as(value.type), same);
              });
}

lanes_list lane_builder::call(llvm_value callee, const lanes_list &arguments,
                              const std::vector<lane_type> &results)
{
   std::vector<llvm_value> values;
   for (const lanes &argument : arguments)
      values.push_back(constant(argument.type, argument).value);
   values = build.call_function(callee, std::span<const llvm_value>(values), types_of(results));
   lanes_list returned;
   for (size_t i = 0; i < results.size(); i++)
      returned.push_back(wrap(values[i], results[i].base));
   return returned;
}

lanes_list lane_builder::call(const lanes &address, const lanes_list &arguments,
                              const std::vector<lane_type> &results)
{
   return call(pointer_to(address, 0), arguments, results);
}

lanes_list lane_builder::call(const char *function, const lanes_list &arguments,
                              const std::vector<lane_type> &results)
{
   return call(build.declare(function), arguments, results);
}

} // namespace tepui::host
