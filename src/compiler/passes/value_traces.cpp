#include "compiler/passes/value_traces.h"

#include <algorithm>
#include <bit>

namespace tepui {
namespace {

/// How far a read looks, along one trace and along a chain of copies. It keeps the cost linear.
constexpr unsigned search_limit = 16;

/// Forwarding builds a path as long as the type is deep.
constexpr unsigned type_depth_limit = 16;

constexpr ir_scalar zeros[16] = {};

uint64_t sparse_key(const ir_variable &variable, uint32_t component)
{
   return uint64_t{variable.id} << 32 | component;
}

} // namespace

value_traces::value_traces(const ir_shader &shader) : shader(shader), dependents(shader)
{
   records.reserve(64);
   records.emplace_back();
   states.resize(shader.variables.size() + shader.variables.size() / 2 + 8);
}

value_traces::type_traits value_traces::traits_of(const ir_type &type)
{
   if (type.rows > 0)
      return type.is_reference() ? type_traits::has_references : type_traits::plain;
   if (type.contains_opaque || type.contains_unsized_array || type.length_constant ||
       type.components == 0 || type.components == UINT32_MAX || type.depth > type_depth_limit)
      return type_traits::irregular;
   if (type.is_array())
      return traits_of(*type.element);

   traits.resize(shader.types.count());
   if (traits[type.id] == type_traits::not_computed) {
      for (const ir_member &member : type.members) {
         const type_traits of_member = traits_of(*member.type);
         traits[type.id] = std::max(traits[type.id], of_member);
      }
   }
   return traits[type.id];
}

value_traces::variable_state &value_traces::state_of(const ir_variable &variable)
{
   if (variable.id >= states.size())
      states.resize(size_t{variable.id} * 2);
   return states[variable.id];
}

uint32_t &value_traces::head_of(slot place)
{
   variable_state &state = state_of(*place.variable);
   if (place.component == whole)
      return state.newest_whole;
   const uint32_t components = place.variable->type->components;
   if (components > component_limit)
      return sparse_heads[sparse_key(*place.variable, place.component)];
   if (state.last_partial_write == 0) {
      state.first_head = uint32_t(heads.size());
      heads.resize(heads.size() + components);
   }
   return heads[state.first_head + place.component];
}

uint32_t value_traces::newest_of_component(const ir_variable &variable, uint32_t component)
{
   const variable_state &state = state_of(variable);
   if (state.last_partial_write == 0)
      return 0;
   if (variable.type->components <= component_limit)
      return heads[state.first_head + component];
   const auto found = sparse_heads.find(sparse_key(variable, component));
   return found == sparse_heads.end() ? 0 : found->second;
}

void value_traces::push(slot place, known_value value)
{
   const uint32_t previous = std::exchange(head_of(place), uint32_t(records.size()));
   records.push_back({now, previous, place, value});
   if (place.component != whole)
      state_of(*place.variable).last_partial_write = now;
}

/// Does nothing the second time in one statement, so that nested joins do not multiply records.
void value_traces::forget(slot place)
{
   const bool is_forgotten =
      records[state_of(*place.variable).newest_whole].time == now ||
      (place.component != whole &&
       records[newest_of_component(*place.variable, place.component)].time == now);
   if (!is_forgotten)
      push(place, {});
}

void value_traces::write(ir_variable &variable, uint32_t offset, uint32_t count, known_value value)
{
   const bool is_known = value.constants || value.source;
   if (count == variable.type->components && is_known) {
      push({&variable, whole}, value);
   } else if (count == variable.type->components || count > component_limit) {
      forget({&variable, whole});
   } else {
      for (uint32_t i = 0; i < count; i++) {
         if (is_known)
            push({&variable, offset + i}, value.advanced(i));
         else
            forget({&variable, offset + i});
      }
   }
}

void value_traces::forget_written_by(const ir_function &callee)
{
   for (auto sets = dependents.of(callee).writes; sets != 0; sets &= sets - 1)
      called_at[std::countr_zero(sets)] = now;
}

uint32_t value_traces::last_call_that_wrote(const ir_variable &variable) const
{
   const auto set = dependents.sets_of(variable);
   return set != 0 ? called_at[std::countr_zero(set)] : 0;
}

uint32_t value_traces::last_write(const ir_variable &variable, uint32_t offset, uint32_t count)
{
   const variable_state state = state_of(variable);
   uint32_t time = std::max(records[state.newest_whole].time, last_call_that_wrote(variable));
   if (state.last_partial_write <= time)
      return time;
   if (count > component_limit)
      return state.last_partial_write;
   for (uint32_t i = 0; i < count; i++)
      time = std::max(time, records[newest_of_component(variable, offset + i)].time);
   return time;
}

/// THE TIMESTAMP RULE. A copy holds only while the last write of its source is older than the copy.
bool value_traces::copy_still_holds(const known_value &copy, uint32_t count, uint32_t copied_at)
{
   return copy.source->is_immutable() || last_write(*copy.source, copy.offset, count) < copied_at;
}

/// The newest record of a trace that is older than `time`; null if that is too far back.
const value_traces::record *value_traces::as_of(uint32_t newest, uint32_t time) const
{
   const record *found = &records[newest];
   for (unsigned steps = 0; found->time >= time; steps++) {
      if (steps == search_limit)
         return nullptr;
      found = &records[found->previous];
   }
   return found;
}

const ir_scalar *value_traces::initial_value(const ir_variable &variable, uint32_t offset,
                                             uint32_t count)
{
   const ir_expression *initializer = variable.initializer;
   if (variable.mode == variable_mode::constant && initializer && initializer->is_constant())
      return initializer->payload.values + offset;
   // A local that was never written may give any value. Zero is what careless shaders expect.
   const bool may_be_zero = variable.mode == variable_mode::local && count <= std::size(zeros) &&
                            traits_of(*variable.type) == type_traits::plain;
   return may_be_zero ? zeros : nullptr;
}

known_value value_traces::read(ir_variable &variable, uint32_t offset, uint32_t count)
{
   known_value result{.source = &variable, .offset = offset};
   // Each step asks what the source of a copy held at the time of the copy.
   known_value at = result;
   uint32_t time = UINT32_MAX;
   for (unsigned steps = 0; steps < search_limit; steps++) {
      const variable_state state = state_of(*at.source);
      const record *found = as_of(state.newest_whole, time);
      known_value value = found ? found->value.advanced(at.offset) : known_value{};
      if (found && state.last_partial_write > found->time) {
         result.is_fragmented = count > 1;
         const record *part =
            count == 1 ? as_of(newest_of_component(*at.source, at.offset), time) : nullptr;
         if (!part || part->time > found->time) {
            found = part;
            value = part ? part->value : known_value{};
         }
      }
      if (!found || found->time < last_call_that_wrote(*at.source))
         break;

      result.constants =
         found->time == 0 ? initial_value(*at.source, at.offset, count) : value.constants;
      if (!value.source)
         break;
      if (copy_still_holds(value, count, found->time)) {
         result.source = value.source;
         result.offset = value.offset;
      }
      at = value;
      time = found->time;
   }
   return result;
}

void value_traces::close_scope(scope opened)
{
   for (; records.size() > opened.records; records.pop_back()) {
      const record &undone = records.back();
      head_of(undone.written) = undone.previous;
      if (undone.written.variable->mode != variable_mode::temporary)
         pending.push_back(undone.written);
   }
}

void value_traces::join(scope first)
{
   tick();
   for (; pending.size() > first.pending; pending.pop_back())
      forget(pending.back());
}

void value_traces::defer(scope first)
{
   deferred.insert(deferred.end(), pending.begin() + first.pending, pending.end());
   pending.resize(first.pending);
}

void value_traces::join_jumps(uint32_t first)
{
   tick();
   for (; deferred.size() > first; deferred.pop_back())
      forget(deferred.back());
}

void value_traces::clear()
{
   close_scope({.records = 1});
   pending.clear();
   deferred.clear();
}

} // namespace tepui
