// Pointers, loads and stores. A type with offsets and strides is another type to SPIR-V than the
// same one without, so aggregates and booleans change form on their way to and from a buffer.

#include "compiler/spirv/writer/expressions.h"

#include <algorithm>
#include <bit>

namespace tepui::spirv_output {
namespace {

using namespace spv;

/// Larger aggregates change form in a loop, not part by part.
constexpr uint32_t most_unrolled_components = 256;

bool is_path_step(const ir_expression &node)
{
   return node.op == opcode::member || node.op == opcode::index;
}

uint32_t alignment_after(uint32_t alignment, uint32_t offset)
{
   const uint32_t both = alignment | offset;
   return both & -both;
}

/// The distance between the parts of an array, matrix or vector; for a row-major matrix, a divisor
/// of every distance.
uint32_t part_stride(const ir_type &whole, const ir_layout &layout)
{
   const bool is_strided = whole.is_array() || (whole.is_matrix() && !layout.is_row_major);
   return is_strided ? layout.stride : byte_size(whole.base);
}

struct indexing_capabilities {
   Capability nonuniform;
   /// Where Vulkan 1.0 had no dynamic indexing.
   std::optional<Capability> dynamic;
};

std::optional<indexing_capabilities> capabilities_to_index(const ir_type &element, type_form form,
                                                           StorageClass storage)
{
   using result = indexing_capabilities;
   const bool is_storage = element.base == base_type::image;
   if (form.role == block_role::buffer_block || storage == StorageClassStorageBuffer)
      return result{CapabilityStorageBufferArrayNonUniformIndexing, {}};
   if (storage == StorageClassUniform)
      return result{CapabilityUniformBufferArrayNonUniformIndexing, {}};
   if (element.base < base_type::sampler || element.base > base_type::image)
      return std::nullopt;
   if (element.shape.dimension == image_dimension::subpass) {
      return result{CapabilityInputAttachmentArrayNonUniformIndexing,
                    CapabilityInputAttachmentArrayDynamicIndexing};
   }
   if (element.shape.dimension == image_dimension::buffer) {
      return is_storage ? result{CapabilityStorageTexelBufferArrayNonUniformIndexing,
                                 CapabilityStorageTexelBufferArrayDynamicIndexing}
                        : result{CapabilityUniformTexelBufferArrayNonUniformIndexing,
                                 CapabilityUniformTexelBufferArrayDynamicIndexing};
   }
   return result{is_storage ? CapabilityStorageImageArrayNonUniformIndexing
                            : CapabilitySampledImageArrayNonUniformIndexing,
                 {}};
}

} // namespace

bool expression_writer::is_addressable(const ir_expression &path)
{
   const ir_expression *root = &path;
   while (is_path_step(*root))
      root = root->operand(0);
   if (root->op != opcode::variable)
      return root->op == opcode::pointee;
   const ir_variable &variable = *root->variable();
   return variable.mode != variable_mode::constant && binding_of(variable).is_pointer;
}

expression_writer::place expression_writer::scratch(const ir_type *type, unsigned index_count)
{
   const spirv_id variable = code.add_local(types.of(type));
   if (type->without_arrays()->is_reference())
      module.decorate(variable, DecorationAliasedPointer);
   return {variable, {module.memory, index_count}, type, {}, StorageClassFunction};
}

/// A value is put in memory first, where it is to be indexed.
expression_writer::place expression_writer::root_place(const ir_expression &root,
                                                       unsigned index_count)
{
   const word_list indices(module.memory, index_count);
   if (root.op == opcode::pointee) {
      const ir_type &reference = *root.operand(0)->type;
      place where{value(*root.operand(0)), indices, root.type, type_table::pointee_form(reference),
                  StorageClassPhysicalStorageBuffer};
      where.alignment = std::max(reference.layout->alignment, 1U);
      return where;
   }
   if (is_addressable(root)) {
      const ir_variable &variable = *root.variable();
      const binding &bound = binding_of(variable);
      place where{bound.id, indices, root.type, bound.form, bound.storage, bound.access};
      where.flags = bound.is_nonuniform ? result_nonuniform : 0;
      where.is_read_only = variable.is_read_only() || variable.type->contains_opaque;
      // Demotion changes it.
      where.is_read_only &= variable.qualifiers.builtin != builtin_variable::helper_invocation;
      return where;
   }
   if (const spirv_id table = constant_value(root)) {
      place where{interface.table(root.type, table), indices, root.type, {}, StorageClassPrivate};
      where.is_read_only = true;
      return where;
   }
   const place where = scratch(root.type, index_count);
   store(where, value(root));
   return where;
}

expression_writer::place expression_writer::place_of(const ir_expression &path,
                                                     unsigned spare_indices)
{
   if (!is_path_step(path))
      return root_place(path, spare_indices);
   place where = place_of(*path.operand(0), spare_indices + 1);
   if (path.op == opcode::member) {
      enter_part(where, path.member_index());
      return where;
   }

   const ir_expression &index = *path.operand(1);
   const bool picks_descriptor = where.type->contains_opaque || where.form.role != block_role::none;
   if (picks_descriptor && !index.is_constant() && module.is_for_vulkan()) {
      require_for_descriptor_index(where, path);
      enter_index(where, index);
      if (path.is_nonuniform) {
         where.flags |= result_nonuniform;
         code.mark_nonuniform(where.indices[where.indices.size() - 1]);
      }
   } else {
      enter_index(where, index);
   }
   return where;
}

void expression_writer::require_for_descriptor_index(const place &array, const ir_expression &node)
{
   const std::optional<indexing_capabilities> needed =
      capabilities_to_index(*node.type, array.form, array.storage);
   if (node.is_nonuniform)
      module.require(CapabilityShaderNonUniform);
   if (needed && node.is_nonuniform)
      module.require(needed->nonuniform);
   else if (needed && needed->dynamic)
      module.require(*needed->dynamic);
}

void expression_writer::enter_part(place &where, uint32_t index)
{
   const ir_type &whole = *where.type;
   uint32_t position = index;
   if (whole.is_structure()) {
      const ir_qualifiers &qualifiers = whole.members[index].qualifiers;
      position = types.member_position(whole, index);
      where.access |= qualifiers.access;
      if (qualifiers.builtin != builtin_variable::none)
         interface.use_builtin(qualifiers.builtin);
   }
   if (where.alignment) {
      const ir_layout &layout = *where.form.layout;
      where.alignment = alignment_after(where.alignment, whole.is_structure()
                                                            ? layout.members[index].offset
                                                            : index * part_stride(whole, layout));
   }
   where.indices.add(types.index_constant(position));
   where.form = where.form.of_part(whole, index);
   where.type = whole.part(whole.is_structure() ? index : 0);
}

void expression_writer::enter_element(place &where, spirv_id index)
{
   const ir_type &whole = *where.type;
   if (where.alignment)
      where.alignment = alignment_after(where.alignment, part_stride(whole, *where.form.layout));
   where.indices.add(index);
   where.form = where.form.of_part(whole, 0);
   where.type = whole.part(0);
}

void expression_writer::enter_index(place &where, const ir_expression &index)
{
   if (index.is_constant()) {
      // One that is out of bounds may name anything, but must not make the module invalid.
      const ir_type &whole = *where.type;
      const bool is_open = whole.is_unsized_array() || whole.length_constant;
      const uint64_t number = index.integer_value();
      enter_part(where, number < (is_open ? INT32_MAX : whole.part_count()) ? number : 0);
   } else if (is_narrow(index.type->base)) {
      // An access chain takes every index as signed.
      enter_element(where, value_as(index, base_type::int32));
   } else {
      enter_element(where, value(index));
   }
}

/// A copy that has room for one more index.
expression_writer::place expression_writer::branch_off(const place &where)
{
   place copy = where;
   copy.indices = word_list(module.memory, where.indices.size() + 1);
   copy.indices.add(where.indices);
   return copy;
}

spirv_id expression_writer::pointer_to(const place &where)
{
   if (where.indices.size() == 0)
      return where.base;
   module.check_limit(where.indices.size(), universal_limit::indices, "indices in one access");
   word_list operands(module.memory, where.indices.size() + 1);
   operands.add(where.base);
   operands.add(where.indices);
   return code.compute(OpAccessChain,
                       types.pointer(where.storage, types.of(where.type, where.form)), operands,
                       where.flags);
}

void expression_writer::add_memory_operands(word_list &operands, const place &where, bool writes)
{
   uint32_t mask = where.alignment ? MemoryAccessAlignedMask : 0;
   memory_scope visibility = memory_scope::none;
   if (shader.modes.uses_vulkan_memory_model) {
      const bool is_buffer = where.storage == StorageClassStorageBuffer || where.alignment;
      if (where.storage == StorageClassWorkgroup)
         visibility = memory_scope::workgroup;
      else if (is_buffer && (where.access & (access_coherent | access_volatile)))
         visibility = memory_scope::queue_family;
      if (where.access & access_volatile)
         mask |= MemoryAccessVolatileMask;
   }
   if (visibility != memory_scope::none) {
      mask |= MemoryAccessNonPrivatePointerMask |
              (writes ? MemoryAccessMakePointerAvailableMask : MemoryAccessMakePointerVisibleMask);
   }

   if (mask)
      operands.add(mask);
   if (where.alignment)
      operands.add(std::max(where.alignment, types.largest_scalar_bytes(where.type)));
   if (visibility != memory_scope::none)
      operands.add(scope(visibility));
}

bool expression_writer::can_copy_logically(const ir_type *type)
{
   return module.is_at_least(1, 4) && !types.contains(type, base_type::boolean);
}

bool expression_writer::takes_loop(const place &where)
{
   const ir_type *type = where.type;
   return type->is_aggregate() && where.form.is_external() && !can_copy_logically(type) &&
          (type->components > most_unrolled_components || types.has_specialized_size(type));
}

spirv_id expression_writer::load(const place &where, uint8_t flags)
{
   if (takes_loop(where)) {
      const place local = scratch(where.type, 0);
      copy(where, local);
      return load(local);
   }
   word_list operands(module.memory, 4);
   operands.add(pointer_to(where));
   add_memory_operands(operands, where, false);
   const spirv_id type = types.of(where.type, where.form);
   flags = (flags & result_relaxed) | (where.type->is_opaque() ? where.flags : 0);

   const bool is_volatile = where.access & access_volatile;
   const spirv_id id = where.is_read_only && !is_volatile
                          ? code.compute(OpLoad, type, operands, flags)
                          : code.perform(OpLoad, type, operands, flags);
   if (is_volatile)
      effects.push_back(id);
   return where.type->contains_opaque ? id : change_form(id, where.type, where.form, {});
}

void expression_writer::store(const place &where, spirv_id stored)
{
   if (takes_loop(where)) {
      const place local = scratch(where.type, 0);
      store(local, stored);
      copy(local, where);
      return;
   }
   word_list operands(module.memory, 5);
   operands.add({pointer_to(where), change_form(stored, where.type, {}, where.form)});
   add_memory_operands(operands, where, true);
   code.add(OpStore, operands);
}

void expression_writer::store(const ir_expression &path, spirv_id stored, unsigned write_mask)
{
   const place where = place_of(path);
   if (write_mask == 0) {
      store(where, stored);
      return;
   }
   // Where others write too, the components outside the mask must not be touched.
   const auto width = uint8_t(std::popcount(write_mask));
   if (width > 1 && !path.is_in_memory() && !is_narrow(path.type->base)) {
      store(where, masked(load(where), path.type, stored, write_mask));
      return;
   }
   const ir_swizzle written = ir_swizzle::of_mask(write_mask);
   for (uint8_t i = 0; i < width; i++) {
      place target = branch_off(where);
      enter_part(target, written.components[i]);
      const component part{stored, i, width};
      store(target, code.assemble(target.type, &part));
   }
}

void expression_writer::copy(const place &from, const place &to)
{
   if (!takes_loop(from) && !takes_loop(to)) {
      store(to, load(from));
      return;
   }
   if (from.type->is_structure()) {
      for (uint32_t i = 0; i < from.type->members.size(); i++) {
         place source = branch_off(from);
         place target = branch_off(to);
         enter_part(source, i);
         enter_part(target, i);
         copy(source, target);
      }
      return;
   }

   const ir_type *number = scalar_type(base_type::uint32);
   const place counter = scratch(number, 0);
   const spirv_id header = module.new_id();
   const spirv_id latch = module.new_id();
   const spirv_id merge = module.new_id();
   store(counter, types.uint_constant(0));
   code.branch(header);
   code.start_block(header);
   code.start_loop(merge, latch, control_hint::none);
   const uint32_t outer = code.open_scope();
   const spirv_id index = load(counter);
   place source = branch_off(from);
   place target = branch_off(to);
   enter_element(source, index);
   enter_element(target, index);
   copy(source, target);
   code.branch(latch);

   code.start_block(latch);
   const spirv_id next = code.compute(OpIAdd, number, {index, types.uint_constant(1)});
   store(counter, next);
   code.branch_if(code.compute(OpULessThan, scalar_type(base_type::boolean),
                               {next, types.length_of(*from.type)}),
                  header, merge);
   code.close_scope(outer);
   code.start_block(merge);
}

spirv_id expression_writer::change_form(spirv_id source, const ir_type *type, type_form from,
                                        type_form to)
{
   if (!type->is_aggregate() && !type->is_boolean())
      return source;
   const spirv_id result_type = types.of(type, to);
   if (types.of(type, from) == result_type)
      return source;
   if (type->is_boolean()) {
      return to.is_external()
                ? convert(source, type, base_type::uint32)
                : convert(source, with_base(type, base_type::uint32), base_type::boolean);
   }
   if (can_copy_logically(type))
      return code.compute(OpCopyLogical, result_type, {source});

   const bool is_storing = types.of(type, from) == types.of(type);
   word_list parts(module.memory, type->part_count());
   for (uint32_t i = 0; i < type->part_count(); i++) {
      const ir_type *part = type->part(i);
      const type_form part_form = from.of_part(*type, i);
      const spirv_id taken =
         is_storing ? code.or_undefined(code.extract(source, type, {i}), part)
                    : code.compute(OpCompositeExtract, types.of(part, part_form), {source, i});
      parts.add(change_form(taken, part, part_form, to.of_part(*type, i)));
   }
   return is_storing ? code.compute(OpCompositeConstruct, result_type, parts)
                     : code.construct(type, parts);
}

spirv_id expression_writer::array_length(const ir_expression &array)
{
   if (array.op != opcode::member || array.root()->op == opcode::pointee)
      module.refuse("SPIR-V knows the length only of an array that ends a storage buffer");
   return code.compute(OpArrayLength, scalar_type(base_type::uint32),
                       {pointer_to(place_of(*array.operand(0))), array.member_index()});
}

} // namespace tepui::spirv_output
