#include "compiler/llvm/variable_storage.h"

#include "compiler/ir/visit.h"

#include <cstring>

namespace tepui {
namespace {

/// Selecting beats a trip to scratch memory for longer than it beats a load from a constant table.
constexpr uint32_t selected_constant_components = 4;

unsigned widest_scalar_bytes(const ir_type *type)
{
   type = type->without_arrays();
   if (!type->is_structure())
      return std::max(4U, byte_size(type->base));
   unsigned widest = 4;
   for (const ir_member &member : type->members)
      widest = std::max(widest, widest_scalar_bytes(member.type));
   return widest;
}

} // namespace

variable_storage::variable_storage(const ir_shader &shader, shader_target &target,
                                   uint32_t most_selected)
   : shader(shader), target(target), build(target.build), most_selected(most_selected),
     homes(shader.variables.size())
{
   walk_expressions(shader.entry->body, [&](const ir_expression *node) {
      if (node->op != opcode::index || node->operand(1)->is_constant())
         return;
      if (const ir_variable *variable = node->root_variable())
         homes[variable->id].is_indexed = true;
   });
}

variable_storage::home &variable_storage::home_of(const ir_variable &variable)
{
   home &place = homes[variable.id];
   if (place.memory || place.first_slot != home::no_slot)
      return place;

   const uint32_t count = variable.type->components;
   const bool is_constant = variable.mode == variable_mode::constant;
   if (place.is_indexed && variable.mode != variable_mode::input &&
       count > (is_constant ? selected_constant_components : most_selected)) {
      place.scalar_bytes = uint8_t(widest_scalar_bytes(variable.type));
      place.memory = is_constant ? create_table(variable, place.scalar_bytes)
                                 : allocate(count * place.scalar_bytes);
   } else if (!variable.is_read_only()) {
      place.first_slot = slots.add_slots(count);
   }
   return place;
}

llvm_value variable_storage::create_table(const ir_variable &variable, unsigned scalar_bytes)
{
   std::string bytes;
   for (const ir_scalar scalar : variable.initializer->values()) {
      for (unsigned i = 0; i < scalar_bytes; i++)
         bytes.push_back(char(scalar >> 8 * i));
   }
   return build.constant_table(bytes, target.constant_address_space());
}

llvm_value variable_storage::scalar_at(const variable_place &place, uint32_t component)
{
   const ir_variable &variable = *place.variable;
   llvm_type type = build.type_of(place.type->base);
   if (variable.mode == variable_mode::input)
      return target.read_input(variable, component);
   if (variable.mode == variable_mode::constant)
      return build.constant(type, variable.initializer->values()[component]);
   llvm_value value = slots.get(home_of(variable).first_slot + component);
   return value ? value : build.undefined(type);
}

llvm_value variable_storage::select_scalar(const variable_place &place, size_t step,
                                           uint32_t component)
{
   if (step == place.steps.size())
      return scalar_at(place, component);
   const auto &[index, stride, count] = place.steps[step];
   llvm_value result = select_scalar(place, step + 1, component);
   for (uint32_t i = 1; i < count; i++) {
      llvm_value candidate = select_scalar(place, step + 1, component + i * stride);
      result =
         build.select(build.compare(comparison::equal, index, build.word(i)), candidate, result);
   }
   return result;
}

void variable_storage::write_scalar(const variable_place &place, size_t step, uint32_t component,
                                    llvm_value condition, llvm_value value)
{
   if (step == place.steps.size()) {
      const uint32_t slot = home_of(*place.variable).first_slot + component;
      if (place.variable->mode == variable_mode::temporary)
         slots.define(slot, value);
      else if (llvm_value before = slots.get(slot); condition && before)
         slots.set(slot, build.select(condition, value, before));
      else
         slots.set(slot, value);
      return;
   }
   const auto &[index, stride, count] = place.steps[step];
   for (uint32_t i = 0; i < count; i++) {
      llvm_value is_here = build.compare(comparison::equal, index, build.word(i));
      write_scalar(place, step + 1, component + i * stride,
                   condition ? build.bit_and(condition, is_here) : is_here, value);
   }
}

llvm_value variable_storage::address_of(const variable_place &place, uint32_t component)
{
   const home &where = home_of(*place.variable);
   llvm_value offset = build.word(0);
   for (const auto &[index, stride, count] : place.steps)
      offset = build.add(offset, build.multiply(index, build.word(stride * where.scalar_bytes)));
   // The constant part comes last, where it can become the instruction's own offset.
   return build.offset_pointer(build.offset_pointer(where.memory, offset),
                               build.word((place.first + component) * where.scalar_bytes));
}

components variable_storage::read(const variable_place &place, const ir_swizzle &swizzle)
{
   const bool is_known = place.variable->mode == variable_mode::constant && place.steps.empty();
   if (home_of(*place.variable).memory && !is_known)
      return read_memory(place, swizzle);
   components result;
   for (const unsigned component : std::span(swizzle.components, swizzle.count))
      result.push_back(select_scalar(place, 0, place.first + component));
   return result;
}

components variable_storage::read_memory(const variable_place &place, const ir_swizzle &swizzle)
{
   const home &where = home_of(*place.variable);
   const bool is_constant = place.variable->mode == variable_mode::constant;
   const std::span wanted(swizzle.components, swizzle.count);
   components result;
   unsigned first = 3;
   unsigned last = 0;
   for (const unsigned component : wanted) {
      first = std::min(first, component);
      last = std::max(last, component);
   }
   llvm_type cells =
      build.vector_type(build.integer_type(8 * where.scalar_bytes), last - first + 1);
   llvm_value loaded = build.load(cells, address_of(place, first),
                                  {.alignment = where.scalar_bytes, .is_invariant = is_constant});
   const base_type base = place.type->base;
   for (const unsigned component : wanted) {
      llvm_value bits = build.convert(build.element(loaded, component - first),
                                      build.integer_type(bit_size(base)));
      result.push_back(build.bitcast(bits, build.type_of(base)));
   }
   return result;
}

void variable_storage::write(const variable_place &place, const ir_swizzle &swizzle,
                             const components &value)
{
   if (home_of(*place.variable).memory)
      return write_memory(place, swizzle, value);
   for (unsigned i = 0; i < swizzle.count; i++)
      write_scalar(place, 0, place.first + swizzle.components[i], nullptr, value[i]);
}

void variable_storage::write_memory(const variable_place &place, const ir_swizzle &swizzle,
                                    const components &value)
{
   const home &where = home_of(*place.variable);
   components run;
   for (unsigned i = 0; i < swizzle.count; i++) {
      const unsigned component = swizzle.components[i];
      llvm_value bits = build.bitcast(value[i], build.integer_type(build.bits_of(value[i])));
      run.push_back(build.convert(bits, build.integer_type(8 * where.scalar_bytes)));
      if (i + 1 < swizzle.count && swizzle.components[i + 1] == component + 1)
         continue;
      build.store(build.gather(run), address_of(place, component + 1 - run.size()),
                  {.alignment = where.scalar_bytes});
      run = {};
   }
}

std::vector<uint32_t> variable_storage::possible_places(const ir_expression &path)
{
   if (path.op == opcode::variable)
      return {0};
   const ir_type *whole = path.operand(0)->type;
   uint32_t first = 0;
   uint32_t end = whole->part_count();
   if (path.op == opcode::member || path.operand(1)->is_constant()) {
      const uint64_t part =
         path.op == opcode::member ? path.member_index() : path.operand(1)->integer_value();
      first = uint32_t(std::min<uint64_t>(part, end - 1));
      end = first + 1;
   }
   std::vector<uint32_t> places;
   for (const uint32_t outer : possible_places(*path.operand(0))) {
      for (uint32_t part = first; part < end; part++)
         places.push_back(outer + whole->part_offset(part));
   }
   return places;
}

std::vector<output_value> variable_storage::outputs()
{
   std::vector<output_value> written;
   for (const ir_variable *variable : shader.variables) {
      const uint32_t first = homes[variable->id].first_slot;
      if (variable->mode != variable_mode::output || first == home::no_slot)
         continue;
      output_value &output = written.emplace_back(output_value{variable, {}});
      for (uint32_t i = 0; i < variable->type->components; i++) {
         llvm_value value = slots.get(first + i);
         output.scalars.push_back(value && !build.is_undefined(value) ? value : nullptr);
      }
   }
   return written;
}

} // namespace tepui
