#include "compiler/spirv/writer/types.h"

#include <algorithm>
#include <bit>

namespace tepui::spirv_output {
namespace {

using namespace spv;

uint32_t low_word(const void *address)
{
   return uint32_t(reinterpret_cast<uintptr_t>(address));
}

uint32_t high_word(const void *address)
{
   return uint32_t(uint64_t(reinterpret_cast<uintptr_t>(address)) >> 32);
}

/// The layout of the matrices that a member is or has as elements; null if there are none.
const ir_layout *matrix_layout(const ir_type *type, const ir_layout *layout)
{
   for (; type->is_array(); type = type->element)
      layout = layout->element;
   return type->is_matrix() ? layout : nullptr;
}

bool is_extended_format(image_format format)
{
   using enum image_format;
   constexpr image_format basic[] = {unknown, rgba32f,  rgba16f,  r32f,   rgba8, rgba8_snorm,
                                     rgba32i, rgba16i,  rgba8i,   r32i,   r64i,  r64ui,
                                     r32ui,   rgba32ui, rgba16ui, rgba8ui};
   return std::ranges::find(basic, format) == std::end(basic);
}

} // namespace

bool is_relaxed(const ir_type &type, precision_level precision)
{
   if (precision != precision_level::lowp && precision != precision_level::mediump)
      return false;
   const ir_type &element = *type.without_arrays();
   return element.is_opaque() ||
          ((element.is_float() || element.is_integer()) && bit_size(element.base) == 32);
}

void decorate_access(module_builder &module, const ir_shader &shader, uint8_t access,
                     spirv_id target, std::optional<uint32_t> member)
{
   // Vulkan's memory model has each access say these two.
   if (shader.modes.uses_vulkan_memory_model)
      access &= ~(access_coherent | access_volatile);
   else if (access & access_volatile)
      access |= access_coherent;
   for (const auto &[bit, decoration] : spirv_access_decorations) {
      if ((access & bit) && member)
         module.add(section::annotations, OpMemberDecorate, {target, *member, decoration});
      else if (access & bit)
         module.decorate(target, decoration);
   }
}

type_form type_form::of_part(const ir_type &whole, uint32_t index) const
{
   if (whole.is_array())
      return layout ? type_form{layout->element} : *this;
   if (!whole.is_structure())
      return *this;
   const ir_layout *own = layout || role == block_role::none ? layout : whole.layout;
   return {own ? own->members[index].layout : nullptr, whole.members[index].qualifiers.format,
           block_role::none, is_loose_uniform};
}

type_table::type_table(module_builder &module, const ir_shader &shader,
                       std::span<const binding> bindings)
   : module(module), shader(shader), bindings(bindings),
     facts(module.memory.create_array<type_facts>(shader.types.count()))
{
}

spirv_id type_table::declare_plain(const ir_type *type)
{
   const spirv_id id = declare(type, {});
   facts[type->id].plain = id;
   complete_references();
   return id;
}

spirv_id type_table::of(const ir_type *type, type_form form)
{
   if (type->is_boolean() && form.is_external())
      return of(base_type::uint32, type->rows);
   if (type->rows > 0 || (!form.is_external() && form.format == image_format::unknown))
      return of(type);

   spirv_id &id =
      module.known.find({OpNop, type->id, low_word(form.layout), high_word(form.layout),
                         uint32_t(form.format), uint32_t(form.role), form.is_loose_uniform});
   if (id == 0) {
      id = declare(type, form);
      complete_references();
   }
   return id;
}

spirv_id type_table::declare(const ir_type *type, type_form form)
{
   depth++;
   spirv_id id = 0;
   if (type->is_void())
      id = module.declare_once(OpTypeVoid, 0, {});
   else if (type->is_reference())
      id = declare_reference(*type);
   else if (type->is_array())
      id = declare_array(*type, form);
   else if (type->is_structure())
      id = declare_structure(*type, form);
   else if (type->is_opaque())
      id = declare_opaque(*type, form.format);
   else
      id = declare_numeric(*type);
   depth--;
   return id;
}

spirv_id type_table::declare_numeric(const ir_type &type)
{
   const auto add = [&](Op op, words operands) {
      const spirv_id id = module.new_id();
      module.add(section::declarations, op, {id}, operands);
      return id;
   };
   if (type.is_matrix())
      return add(OpTypeMatrix, {of(type.base, type.rows), type.columns});
   if (type.is_vector())
      return add(OpTypeVector, {of(type.base), type.rows});
   if (type.is_boolean())
      return add(OpTypeBool, {});

   // What narrower types require depends on their uses: see require_for_narrow_types.
   const uint32_t bits = bit_size(type.base);
   declares_narrow_type |= bits < 32;
   if (bits == 64)
      module.require(type.is_float() ? CapabilityFloat64 : CapabilityInt64);
   return type.is_float() ? add(OpTypeFloat, {bits}) : add(OpTypeInt, {bits, type.is_signed()});
}

spirv_id type_table::length_of(const ir_type &array)
{
   if (!array.length_constant)
      return array.length != 0 ? uint_constant(array.length) : 0;
   const binding &length = bindings[array.length_constant->id];
   if (!length.is_bound || length.is_pointer) {
      module.refuse(
         "the size of '{}' takes an operation that SPIR-V's specialization constants lack",
         type_name(&array));
   }
   return length.id;
}

spirv_id type_table::declare_array(const ir_type &type, type_form form)
{
   const spirv_id element = of(type.element, form.of_part(type, 0));
   const spirv_id length = length_of(type);
   const uint32_t stride = form.layout ? form.layout->stride : 0;
   spirv_id &id = module.known.find({OpTypeArray, element, length, stride});
   if (id != 0)
      return id;
   id = module.new_id();
   if (length)
      module.add(section::declarations, OpTypeArray, {id, element, length});
   else
      module.add(section::declarations, OpTypeRuntimeArray, {id, element});
   if (form.layout)
      module.decorate(id, DecorationArrayStride, {stride});
   return id;
}

spirv_id type_table::declare_structure(const ir_type &type, type_form form)
{
   module.check_limit(type.members.size(), universal_limit::members, "members in a structure");
   module.check_limit(type.depth, universal_limit::structure_depth, "levels of nested types");
   if (!form.layout && form.role != block_role::none)
      form.layout = type.layout;
   const uint64_t kept = facts[type.id].kept_members;
   const auto is_kept = [&](uint32_t index) { return index >= 64 || (kept >> index & 1); };

   // Layouts that are alike share a type, so that copies between them are plain.
   word_list members(module.memory, type.members.size());
   word_list key(module.memory, 4 * type.members.size());
   for (uint32_t i = 0; i < type.members.size(); i++) {
      if (!is_kept(i))
         continue;
      const ir_type *member = type.members[i].type;
      const type_form member_form = form.of_part(type, i);
      members.add(of(member, member_form));
      key.add(members[members.size() - 1]);
      if (!form.layout)
         continue;
      key.add(form.layout->members[i].offset);
      if (const ir_layout *matrices = matrix_layout(member, member_form.layout))
         key.add({matrices->stride, matrices->is_row_major});
   }
   spirv_id &id = module.known.find({OpTypeStruct, type.id, uint32_t(form.role)}, key);
   if (id != 0)
      return id;

   id = module.new_id();
   module.add(section::declarations, OpTypeStruct, {id}, members);
   module.name(id, type.name);
   if (form.role != block_role::none)
      module.decorate(id, form.role == block_role::block ? DecorationBlock : DecorationBufferBlock);
   for (uint32_t i = 0, position = 0; i < type.members.size(); i++) {
      if (is_kept(i)) {
         decorate_member(id, position++, type.members[i],
                         form.layout ? &form.layout->members[i] : nullptr, form.role);
      }
   }
   return id;
}

void type_table::decorate_member(spirv_id structure, uint32_t position, const ir_member &member,
                                 const ir_layout::member *placed, block_role role)
{
   const auto decorate = [&](words decoration) {
      module.add(section::annotations, OpMemberDecorate, {structure, position}, decoration);
   };
   if (module.options.has_names)
      module.add_with_text(section::names, OpMemberName, {structure, position}, member.name);
   if (is_relaxed(*member.type, member.qualifiers.precision))
      decorate({DecorationRelaxedPrecision});
   if (!placed)
      return;

   decorate({DecorationOffset, placed->offset});
   if (const ir_layout *matrices = matrix_layout(member.type, placed->layout)) {
      decorate({matrices->is_row_major ? DecorationRowMajor : DecorationColMajor});
      decorate({DecorationMatrixStride, matrices->stride});
   }
   if (role != block_role::none && member.qualifiers.access)
      decorate_access(module, shader, member.qualifiers.access, structure, position);
}

spirv_id type_table::declare_interface_block(const ir_type &block, uint64_t kept_members)
{
   facts[block.id].kept_members = kept_members;
   const spirv_id id = declare_plain(&block);
   module.decorate(id, DecorationBlock);
   return id;
}

uint32_t type_table::member_position(const ir_type &structure, uint32_t index) const
{
   const uint64_t kept = facts[structure.id].kept_members;
   return kept == UINT64_MAX ? index : std::popcount(kept & ((uint64_t{1} << index) - 1));
}

type_form type_table::pointee_form(const ir_type &reference)
{
   const ir_type &pointee = *reference.element;
   const bool is_block =
      pointee.is_structure() && (pointee.is_block || pointee.contains_unsized_array);
   return {reference.layout, image_format::unknown,
           is_block ? block_role::block : block_role::none};
}

/// A reference to a structure is completed later, so that neither a cycle nor a long chain of
/// references recurses.
spirv_id type_table::declare_reference(const ir_type &type)
{
   if (!module.is_for_vulkan())
      module.refuse("OpenGL's SPIR-V has no buffer references");
   module.require(CapabilityPhysicalStorageBufferAddresses);
   if (!type.element->is_structure())
      return pointer(StorageClassPhysicalStorageBuffer, of(type.element, pointee_form(type)));

   const spirv_id id = module.new_id();
   module.add(section::declarations, OpTypeForwardPointer, {id, StorageClassPhysicalStorageBuffer});
   pending_references.push_back(&type);
   return id;
}

void type_table::complete_references()
{
   if (depth != 0 || pending_references.empty())
      return;
   depth++;
   for (size_t i = 0; i < pending_references.size(); i++) {
      const ir_type &type = *pending_references[i];
      const spirv_id pointee = of(type.element, pointee_form(type));
      module.add(section::declarations, OpTypePointer,
                 {facts[type.id].plain, StorageClassPhysicalStorageBuffer, pointee});
   }
   pending_references.clear();
   depth--;
}

spirv_id type_table::pointer(StorageClass storage, spirv_id pointee)
{
   return module.declare_once(OpTypePointer, 0, {storage, pointee});
}

spirv_id type_table::pair(const ir_type *first, const ir_type *second)
{
   return module.declare_once(OpTypeStruct, 0, {of(first), of(second)});
}

spirv_id type_table::declare_opaque(const ir_type &type, image_format format)
{
   switch (type.base) {
   case base_type::sampler: return module.declare_once(OpTypeSampler, 0, {});
   case base_type::atomic_counter:
      if (module.is_for_vulkan())
         module.refuse("Vulkan has no atomic counters");
      module.require(CapabilityAtomicStorage);
      return of(base_type::uint32);
   case base_type::subroutine: module.refuse("SPIR-V has no subroutines");
   case base_type::acceleration_structure:
      if (!module.has(CapabilityRayTracingKHR))
         module.require(CapabilityRayQueryKHR);
      return module.declare_once(OpTypeAccelerationStructureKHR, 0, {});
   case base_type::ray_query:
      module.require(CapabilityRayQueryKHR);
      return module.declare_once(OpTypeRayQueryKHR, 0, {});
   default:
      return is_combined(type) ? module.declare_once(OpTypeSampledImage, 0, {image(type, format)})
                               : image(type, format);
   }
}

bool type_table::is_combined(const ir_type &type) const
{
   return type.base == base_type::sampled_texture &&
          !(type.shape.dimension == image_dimension::buffer && module.is_at_least(1, 6));
}

spirv_id type_table::image(const ir_type &type, image_format format)
{
   const image_shape &shape = type.shape;
   const bool is_storage = type.base == base_type::image;
   if (!is_storage || shape.dimension == image_dimension::subpass)
      format = image_format::unknown;
   require_for_image(type, format);
   return module.declare_once(OpTypeImage, 0,
                              {of(shape.texel), *to_spirv(spirv_dimensions, shape.dimension),
                               shape.is_shadow, shape.is_arrayed, shape.is_multisampled,
                               is_storage ? 2U : 1U, uint32_t(format)});
}

void type_table::require_for_image(const ir_type &type, image_format format)
{
   const image_shape &shape = type.shape;
   const bool is_storage = type.base == base_type::image;
   const auto require = [&](Capability to_store, Capability to_sample) {
      module.require(is_storage ? to_store : to_sample);
   };
   switch (shape.dimension) {
   case image_dimension::d1: require(CapabilityImage1D, CapabilitySampled1D); break;
   case image_dimension::buffer: require(CapabilityImageBuffer, CapabilitySampledBuffer); break;
   case image_dimension::subpass: module.require(CapabilityInputAttachment); return;
   case image_dimension::external: module.refuse("SPIR-V has no '{}'", type_name(&type));
   case image_dimension::cube:
      if (shape.is_arrayed)
         require(CapabilityImageCubeArray, CapabilitySampledCubeArray);
      break;
   case image_dimension::rectangle:
      if (module.is_for_vulkan())
         module.refuse("Vulkan has no rectangle textures, such as '{}'", type_name(&type));
      require(CapabilityImageRect, CapabilitySampledRect);
      break;
   default: break;
   }
   if (is_storage && shape.is_multisampled) {
      module.require(CapabilityStorageImageMultisample);
      if (shape.is_arrayed)
         module.require(CapabilityImageMSArray);
   }
   if (is_extended_format(format))
      module.require(CapabilityStorageImageExtendedFormats);
   if (bit_size(shape.texel) == 64 && is_integer(shape.texel))
      module.require(CapabilityInt64ImageEXT);
   else if (bit_size(shape.texel) != 32)
      module.refuse("SPIR-V for shaders has no '{}'", type_name(&type));
}

uint32_t type_table::contents(const ir_type *type)
{
   if (!type->is_aggregate())
      return 1U << unsigned(type->base);
   uint32_t &bits = facts[type->id].contents;
   if (bits == 0) {
      bits = type->is_array() ? contents(type->element) : 1U << unsigned(type->base);
      for (const ir_member &member : type->members)
         bits |= contents(member.type);
      if (type->length_constant)
         bits |= specialized_size_bit;
   }
   return bits;
}

uint32_t type_table::largest_scalar_bytes(const ir_type *type)
{
   uint32_t bytes = 1;
   for (unsigned base = 0; base <= unsigned(base_type::reference); base++) {
      if (contains(type, base_type(base)))
         bytes = std::max(bytes, byte_size(base_type(base)));
   }
   return bytes;
}

void type_table::add_literal(word_list &list, base_type base, ir_scalar bits)
{
   list.add(uint32_t(to_integer(bits, base)));
   if (bit_size(base) == 64)
      list.add(uint32_t(bits >> 32));
}

spirv_id type_table::scalar(base_type base, ir_scalar bits)
{
   if (base == base_type::boolean)
      return module.declare_once(bits ? OpConstantTrue : OpConstantFalse, of(base), {});
   word_list literal(module.memory, 2);
   add_literal(literal, base, bits);
   return module.declare_once(OpConstant, of(base), literal);
}

spirv_id type_table::constant(const ir_type *type, const ir_scalar *values)
{
   if (contains(type, base_type::reference))
      module.refuse("SPIR-V has no constant buffer references to initialise a variable with");
   if (type->is_scalar())
      return scalar(type->base, values[0]);
   if (!type->is_aggregate())
      return composite_constant(type, values);

   // Every mention of a table shares its values, which need be looked at only once.
   spirv_id &id =
      module.known.find({OpConstantNull, type->id, low_word(values), high_word(values)});
   if (id != 0)
      return id;
   if (std::all_of(values, values + type->components, [](ir_scalar bits) { return bits == 0; }))
      id = module.declare_once(OpConstantNull, of(type), {});
   else
      id = composite_constant(type, values);
   return id;
}

spirv_id type_table::constant(const ir_type *type, const ir_scalar *values, type_form form)
{
   if (!form.is_loose_uniform || !contains(type, base_type::boolean))
      return constant(type, values);
   return type->is_aggregate() ? composite_constant(type, values, form)
                               : constant(with_base(type, base_type::uint32), values);
}

spirv_id type_table::composite_constant(const ir_type *type, const ir_scalar *values,
                                        type_form form)
{
   if (type->length_constant)
      module.refuse("SPIR-V cannot list the elements of an array of a specialized size");
   word_list parts(module.memory, type->part_count());
   for (uint32_t i = 0; i < type->part_count(); i++) {
      const ir_type *part = type->part(i);
      parts.add(constant(part, values, form.of_part(*type, i)));
      values += part->components;
   }
   return module.declare_once(OpConstantComposite, of(type, form), parts);
}

spirv_id type_table::splat_constant(const ir_type *type, ir_scalar bits)
{
   const ir_scalar values[] = {bits, bits, bits, bits};
   return constant(type, values);
}

spirv_id type_table::index_constant(uint32_t value)
{
   if (value >= small_indices.size())
      return int_constant(int32_t(value));
   if (small_indices[value] == 0)
      small_indices[value] = int_constant(int32_t(value));
   return small_indices[value];
}

spirv_id type_table::undefined(const ir_type *type)
{
   return module.declare_once(OpUndef, of(type), {});
}

} // namespace tepui::spirv_output
