#include "compiler/ir/interpreter/machine.h"

#include <algorithm>
#include <cstring>

namespace tepui::interpreter {
namespace {

std::string_view describe_variable(const ir_variable *variable)
{
   if (!variable)
      return "memory";
   const char *block = variable->type->without_arrays()->name;
   return variable->name && *variable->name ? variable->name : block ? block : "a temporary";
}

/// Moves a place in memory from a whole to one of its parts.
void step_by_layout(place &at, uint32_t index)
{
   const ir_type &whole = *at.type;
   if (whole.is_structure()) {
      at.offset += at.layout->members[index].offset;
      at.layout = at.layout->members[index].layout;
   } else if (whole.is_array()) {
      at.offset += uint64_t{index} * at.layout->stride;
      at.layout = at.layout->element;
   } else if (whole.is_matrix() && at.layout->is_row_major) {
      at.offset += index * byte_size(whole.base);
      at.component_stride = at.layout->stride;
   } else if (whole.is_matrix()) {
      at.offset += index * at.layout->stride;
   } else {
      at.offset += index * (at.component_stride ? at.component_stride : byte_size(whole.base));
   }
}

opcode arithmetic_of(opcode atomic)
{
   switch (atomic) {
   case opcode::atomic_add: return opcode::add;
   case opcode::atomic_min: return opcode::min;
   case opcode::atomic_max: return opcode::max;
   case opcode::atomic_and: return opcode::bit_and;
   case opcode::atomic_or: return opcode::bit_or;
   default: return opcode::bit_xor;
   }
}

} // namespace

std::span<std::byte> machine::find_buffer(const ir_variable &variable, uint32_t element) const
{
   const auto binding = uint32_t(std::max(variable.binding, 0));
   for (const interpreter_buffer &buffer : resources.buffers) {
      if (buffer.set == variable.set && buffer.binding == binding &&
          buffer.array_element == element)
         return buffer.bytes;
   }
   fail("'{}' has no buffer at set {}, binding {}, element {}", describe_variable(&variable),
        variable.set, binding, element);
}

/// Once a path has chosen one block among the descriptors, it goes on in that buffer.
place machine::bind_block(place descriptor) const
{
   if (!descriptor.type->is_block)
      return descriptor;
   return {.where = place::kind::bytes,
           .type = descriptor.type,
           .variable = descriptor.variable,
           .bytes = find_buffer(*descriptor.variable, descriptor.offset),
           .layout = descriptor.type->layout};
}

place machine::locate_variable(const ir_variable &variable)
{
   const ir_type *type = variable.type;
   switch (variable.mode) {
   case variable_mode::uniform:
      if (!type->without_arrays()->is_opaque())
         break;
      [[fallthrough]];
   case variable_mode::uniform_buffer:
   case variable_mode::storage_buffer:
      return bind_block({place::kind::descriptor, type, &variable});
   case variable_mode::push_constant:
      return {place::kind::bytes,       type, &variable,   nullptr,
              resources.push_constants, 0,    type->layout};
   case variable_mode::shared:
      // Shared blocks all start at the same address.
      if (type->layout && type->is_block)
         return {place::kind::bytes, type, &variable, nullptr, shared_memory, 0, type->layout};
      break;
   default: break;
   }
   return {place::kind::cells, type, &variable, cells_of(variable)};
}

place machine::locate_lowered(const ir_expression &path)
{
   place at;
   if (path.op == opcode::shared_at)
      at = {.where = place::kind::bytes, .bytes = shared_memory};
   else if (path.operand(0)->type->is_scalar())
      at = {.where = place::kind::address, .offset = *value(*path.operand(0))};
   else
      at = locate(*path.operand(0));
   at.type = path.type;
   at.offset += *value(*path.operands().back());

   const unsigned alignment = path.payload.access.alignment;
   if (alignment > 1 && at.offset % alignment != 0)
      fail("an access at {:#x} promises an alignment of {}", at.offset, alignment);
   return at;
}

place machine::locate(const ir_expression &path)
{
   switch (path.op) {
   case opcode::variable: return locate_variable(*path.variable());
   case opcode::member: return part_of(locate(*path.operand(0)), path.member_index());
   case opcode::index: return part_of(locate(*path.operand(0)), integer(*path.operand(1)));
   case opcode::pointee:
      return {.where = place::kind::address,
              .type = path.type,
              .offset = *value(*path.operand(0)),
              .layout = path.operand(0)->type->layout};
   case opcode::texel: return locate_texel(path);
   case opcode::buffer_at:
   case opcode::shared_at: return locate_lowered(path);
   default: fail("'{}' names no place", info(path.op).name);
   }
}

place machine::part_of(place whole, int64_t index) const
{
   const ir_type &type = *whole.type;
   const bool is_open = type.is_unsized_array() && whole.where != place::kind::cells;
   if (index < 0 || index >= (is_open ? UINT32_MAX : type.part_count())) {
      fail("index {} is out of bounds of {} in '{}'", index, type_name(&type),
           describe_variable(whole.variable));
   }

   if (whole.where == place::kind::cells)
      whole.cells += type.part_offset(index);
   else if (whole.where == place::kind::descriptor)
      whole.offset += index * type.element->flattened_length();
   else
      step_by_layout(whole, index);
   whole.type = type.part(index);
   return whole.where == place::kind::descriptor ? bind_block(whole) : whole;
}

std::byte *machine::bytes_at(const place &scalar) const
{
   const unsigned size = byte_size(scalar.type->base);
   const auto fits = [&](uint64_t offset, std::span<std::byte> bytes) {
      return offset < bytes.size() && size <= bytes.size() - offset;
   };
   if (scalar.where == place::kind::bytes) {
      if (!fits(scalar.offset, scalar.bytes)) {
         fail("offset {} is outside the {} bytes of '{}'", scalar.offset, scalar.bytes.size(),
              describe_variable(scalar.variable));
      }
      return &scalar.bytes[scalar.offset];
   }
   for (const interpreter_buffer &buffer : resources.buffers) {
      if (buffer.address != 0 && fits(scalar.offset - buffer.address, buffer.bytes))
         return &buffer.bytes[scalar.offset - buffer.address];
   }
   fail("address {:#x} is in no buffer", scalar.offset);
}

/// The value of a descriptor is its variable's id above its element's number.
void machine::read(const place &source, ir_scalar *result) const
{
   const ir_type &type = *source.type;
   if (source.where == place::kind::cells) {
      std::copy_n(source.cells, type.components, result);
   } else if (type.is_opaque()) {
      *result = uint64_t{source.variable->id} << 32 | source.offset;
   } else if (type.is_scalar()) {
      *result = 0;
      std::memcpy(result, bytes_at(source), byte_size(type.base));
      if (type.is_boolean())
         *result = *result != 0;
   } else {
      for (uint32_t i = 0; i < type.part_count(); i++)
         read(part_of(source, i), result + type.part_offset(i));
   }
}

void machine::write(const place &target, const ir_scalar *source)
{
   const ir_type &type = *target.type;
   if (target.where == place::kind::cells) {
      std::memmove(target.cells, source, type.components * sizeof(ir_scalar));
      variable_storage &stored = storage[target.variable->id];
      if (!stored.is_written.empty()) {
         std::fill_n(stored.is_written.begin() + (target.cells - stored.cells.data()),
                     type.components, true);
      }
   } else if (!type.is_scalar()) {
      for (uint32_t i = 0; i < type.part_count(); i++)
         write(part_of(target, i), source + type.part_offset(i));
   } else if (!lanes[current].is_helper) {
      std::memcpy(bytes_at(target), source, byte_size(type.base));
   }
}

void machine::assign(const ir_assign &assignment)
{
   const ir_scalar *source = value(*assignment.value);
   const place target = locate(*assignment.target);
   if (assignment.write_mask == 0)
      return write(target, source);
   const ir_swizzle written = ir_swizzle::of_mask(assignment.write_mask);
   for (unsigned i = 0; i < written.count; i++)
      write(part_of(target, written.components[i]), source + i);
}

uint32_t machine::array_length(const ir_expression &path)
{
   const place array = locate(path);
   if (array.where != place::kind::bytes)
      fail("an array in '{}' has no known length", describe_variable(array.variable));
   const uint64_t rest = array.bytes.size() - std::min<uint64_t>(array.offset, array.bytes.size());
   return path.op == opcode::buffer_at ? rest : rest / array.layout->stride;
}

void machine::run_atomic(const ir_expression &operation, ir_scalar *result)
{
   const ir_expression &path = *operation.operand(0);
   place at = locate(path);
   if (path.type->base == base_type::atomic_counter) {
      const ir_scalar descriptor = *value(path);
      const ir_variable &counter = *shader.variables[descriptor >> 32];
      at = {place::kind::bytes,
            scalar_type(base_type::uint32),
            &counter,
            nullptr,
            find_buffer(counter, 0),
            std::max(counter.number, 0) + 4 * (descriptor & UINT32_MAX)};
   }

   const ir_expression &last = *operation.operands().back();
   if (operation.op == opcode::atomic_store)
      return write(at, value(last));
   read(at, result);
   if (operation.op == opcode::atomic_load)
      return;

   ir_scalar next = *value(last);
   if (operation.op == opcode::atomic_compare_exchange) {
      const ir_scalar expected = *value(*operation.operand(1));
      const base_type base = last.type->base;
      if (is_float(base) ? to_double(*result, base) != to_double(expected, base)
                         : *result != expected)
         return;
   } else if (operation.op != opcode::atomic_exchange) {
      const ir_scalar *operands[] = {result, value(last)};
      apply(arithmetic_of(operation.op), last, operands, &next);
   }
   write(at, &next);
}

} // namespace tepui::interpreter
