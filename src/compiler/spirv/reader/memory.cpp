#include "compiler/spirv/reader/translator.h"
#include "util/limits.h"

namespace tepui::spirv_reader {
namespace {

using namespace spv;

const ir_type *address_type()
{
   return scalar_type(base_type::uint64);
}

ir_expression *read_index(translator &reader, uint32_t id)
{
   ir_expression *index = reader.value(id);
   require(index->type->is_integer() && index->type->is_scalar(), "an index must be an integer");
   return index;
}

/// `address + index * stride`. SPIR-V's indices are signed.
ir_expression *advance(translator &reader, ir_expression *address, ir_expression *index,
                       uint32_t stride)
{
   ir_builder &builder = reader.builder;
   ir_expression *count = builder.convert(reader.with_sign(index, true), base_type::uint64);
   ir_expression *bytes =
      builder.operation(opcode::multiply, {count, builder.constant_bits(address_type(), stride)});
   return bytes->is_constant_of(0) ? address : builder.operation(opcode::add, {address, bytes});
}

/// The bytes from one element, column or component to the next.
uint32_t stride_at(const ir_expression &whole)
{
   const ir_layout &layout = *layout_at(whole);
   const bool is_strided = whole.type->is_array() || whole.type->is_matrix() != layout.is_row_major;
   return is_strided ? layout.stride : byte_size(whole.type->base);
}

ir_expression *integer_address(translator &reader, ir_expression *path)
{
   ir_builder &builder = reader.builder;
   path = builder.as_path(path);
   ir_expression *base = path->operand(0);
   if (path->op == opcode::pointee)
      return builder.bitcast(base->op == opcode::bitcast ? base->operand(0) : base, address_type());
   const bool is_member = path->op == opcode::member;
   const uint32_t bytes =
      is_member ? layout_at(*base)->members[path->member_index()].offset : stride_at(*base);
   return advance(reader, integer_address(reader, base),
                  is_member ? builder.int_constant(1) : path->operand(1), bytes);
}

/// A reference type says nothing of the member that it came from, so its matrices are plain.
bool has_plain_matrices(const ir_type *type, const ir_layout *layout)
{
   for (; type->is_array(); type = type->element)
      layout = layout->element;
   if (type->is_matrix() && layout->stride != type->rows * byte_size(type->base))
      return false;
   return !layout->is_row_major || type->is_scalar();
}

/// The element operand of OpPtrAccessChain.
ir_expression *step_over(translator &reader, const instruction &code, ir_expression *path)
{
   ir_expression *count = read_index(reader, code[1]);
   if (count->is_constant_of(0))
      return path;
   if (path->root()->op != opcode::pointee) {
      require(path->op == opcode::index && path->operand(0)->type->is_array(),
              "a logical pointer can only step from one element of an array to another");
      ir_expression *first = reader.with_sign(path->operand(1), true);
      path->operands()[1] = reader.operation(
         opcode::add, nullptr,
         {first, reader.builder.convert(reader.with_sign(count, true), first->type->base)});
      return path;
   }
   const uint32_t base_type = reader.module.definition(code[0]).type;
   const decoration *stride = reader.module.find_decoration(base_type, DecorationArrayStride);
   require(stride, "the base pointer's type needs an ArrayStride");
   const ir_type *reference = reader.type_of(base_type);
   ir_expression *start = address_of(reader, path, reference);
   ir_expression *address = advance(reader, integer_address(reader, reader.builder.pointee(start)),
                                    count, stride->operands[0]);
   return reader.builder.pointee(reader.builder.bitcast(address, reference));
}

ir_expression *step_into(translator &reader, ir_expression *path, uint32_t index)
{
   const ir_type *type = path->type;
   if (type->is_structure()) {
      const uint32_t member = reader.constant_number(index);
      if (member >= type->members.size())
         fail("{} has no member {}", type_name(type), member);
      return reader.builder.member(path, member);
   }
   if (!type->is_array() && type->rows < 2)
      fail("a {} cannot be indexed", type_name(type));
   return reader.builder.index(path, read_index(reader, index));
}

/// The memory_access bits that the memory operands from `first` ask for.
uint8_t requested_access(const instruction &code, size_t first)
{
   const uint32_t mask = first < code.operands.size() ? code[first] : 0;
   const uint32_t coherent = MemoryAccessMakePointerAvailableMask |
                             MemoryAccessMakePointerVisibleMask | MemoryAccessNonPrivatePointerMask;
   return (mask & MemoryAccessVolatileMask ? access_volatile : 0) |
          (mask & coherent ? access_coherent : 0);
}

/// The IR keeps these on declarations. A buffer takes them for all its accesses, and an address is
/// seen as that of a block whose one member has them.
ir_expression *with_access(translator &reader, ir_expression *path, uint8_t access)
{
   if ((access & ~access_at(*path)) == 0 || !path->is_in_memory())
      return path;
   if (ir_variable *root = path->root_variable()) {
      if (root->mode == variable_mode::storage_buffer)
         root->qualifiers.access |= access;
      return path;
   }
   if (path->root()->op != opcode::pointee)
      return path;

   ir_shader &shader = reader.shader;
   const bool is_column = path->type->is_vector() && layout_at(*path)->is_row_major;
   require(!is_column, "a coherent or volatile access to a row-major column is not supported");
   const ir_layout *inner = path->type->is_scalar_or_vector()
                               ? shader.types.layout(path->type, block_packing::scalar, false)
                               : layout_at(*path);
   const auto placed = shader.memory().create_array<ir_layout::member>(1);
   placed[0] = {0, inner};
   const ir_member member{.type = path->type, .qualifiers = {.access = access}};
   ir_type *view = shader.types.reference("view");
   view->layout = shader.memory().create<ir_layout>(
      ir_layout{.size = inner->size, .alignment = inner->alignment, .members = placed});
   view->element = shader.types.block("view", {&member, 1}, block_packing::given, view->layout);
   ir_builder &builder = reader.builder;
   return builder.member(builder.pointee(builder.bitcast(integer_address(reader, path), view)), 0);
}

ir_expression *load(translator &reader, ir_expression *path, uint8_t access)
{
   require(path->root()->op != opcode::texel, "only an atomic can use a texel pointer");
   require(!path->type->contains_unsized_array, "a run-time sized array cannot be loaded");
   const ir_variable *root = path->root_variable();
   if (root && root->qualifiers.builtin == builtin_variable::helper_invocation &&
       ((root->qualifiers.access | access) & access_volatile))
      return reader.operation(opcode::is_helper_invocation, nullptr, {});
   if (root && !root->is_immutable() && !root->is_memory())
      reader.operands_used.reads_mutable = true;
   return reader.builder.read(with_access(reader, path, access));
}

} // namespace

void mark_nonuniform(ir_expression &place)
{
   if (place.op == opcode::index && !place.operand(1)->is_constant()) {
      const ir_variable *root = place.root_variable();
      place.is_nonuniform |= root && root->binding != ir_variable::unset &&
                             root->type->without_arrays() == place.type->without_arrays();
   }
   if (place.op == opcode::combine)
      mark_nonuniform(*place.operand(1));
   if (place.operand_count > 0 && place.op != opcode::pointee &&
       place.op != opcode::acceleration_structure_at)
      mark_nonuniform(*place.operand(0));
}

ir_expression *address_of(translator &reader, ir_expression *path, const ir_type *type)
{
   if (path->op == opcode::pointee)
      return reader.builder.bitcast(path->operand(0), type);
   require(has_plain_matrices(path->type, layout_at(*path)),
           "the address of a padded or row-major matrix, or of its column, is not supported");
   // The sum is deeper than the path was.
   ir_expression *address = integer_address(reader, path);
   if (depth_of(*address) > 16)
      address = reader.builder.reuse(address);
   reader.operands_used.depth += 16;
   return reader.builder.bitcast(address, type);
}

void read_access_chain(translator &reader, const instruction &code)
{
   ir_expression *path = reader.pointer(code[0]);
   const bool has_element = code.op == OpPtrAccessChain || code.op == OpInBoundsPtrAccessChain;
   if (has_element)
      path = step_over(reader, code, path);
   for (const uint32_t index : code.operands.from(1 + has_element))
      path = step_into(reader, path, index);

   const entity &declared = reader.lookup(code.type);
   const bool is_physical = path->root()->op == opcode::pointee;
   const bool fits = is_physical
                        ? declared.kind == entity_kind::type && declared.type->is_reference() &&
                             declared.type->element == path->type
                        : declared.kind == entity_kind::pointer_type && declared.type == path->type;
   if (!fits)
      fail("the result is a pointer to a {}, but is declared otherwise", type_name(path->type));
   reader.define_place(code, path, is_physical ? entity_kind::address : entity_kind::place);
}

void read_load(translator &reader, const instruction &code)
{
   ir_expression *path = reader.pointer(code[0]);
   if (path->type->contains_opaque) {
      require(reader.type_of(code.type) == path->type,
              "the result is not what the pointer points to");
      reader.define_place(code, path);
      return;
   }
   if (reader.module.facts(code.result).is_nonuniform)
      mark_nonuniform(*path);
   reader.define_value(code, load(reader, path, requested_access(code, 1)));
}

void store(translator &reader, ir_expression *target, ir_expression *value)
{
   require(target->root()->op != opcode::texel, "only an atomic can use a texel pointer");
   const ir_variable *root = target->root_variable();
   require(!root || !root->is_read_only(), "the pointer's storage class is read-only");
   reader.write(target, value);
}

void read_store(translator &reader, const instruction &code)
{
   ir_expression *target = reader.pointer(code[0]);
   require(!target->type->contains_opaque, "Vulkan forbids storing images and samplers");
   ir_expression *value = reader.value(code[1]);
   store(reader, with_access(reader, target, requested_access(code, 2)), value);
}

void read_copy_memory(translator &reader, const instruction &code)
{
   const uint8_t access = requested_access(code, 2);
   ir_expression *target = with_access(reader, reader.pointer(code[0]), access);
   ir_expression *source = reader.pointer(code[1]);
   require(source->type->components <= limits::value_components && !source->type->contains_opaque,
           "what the pointers point to is opaque, or too large to copy");
   store(reader, target, load(reader, source, access));
}

void read_copy_object(translator &reader, const instruction &code)
{
   const entity_kind kind = reader.lookup(code[0]).kind;
   if (kind != entity_kind::place && kind != entity_kind::address) {
      reader.define_value(code, reader.value(code[0]));
      return;
   }
   require(reader.module.definition(code[0]).type == code.type, "the copy has another type");
   reader.define_place(code, reader.pointer(code[0]), kind);
}

void read_opaque_part(translator &reader, const instruction &code)
{
   ir_expression *path = reader.place(code[0]);
   require(path->type->contains_opaque, "a pointer stands where a value is needed");
   for (const uint32_t index : code.operands.from(1)) {
      if (path->type->is_scalar() || index >= path->type->part_count())
         fail("a {} has no part {}", type_name(path->type), index);
      path = reader.builder.part(path, index);
   }
   require(reader.type_of(code.type) == path->type, "the part does not have the result's type");
   if (path->type->contains_opaque)
      reader.define_place(code, path);
   else
      reader.define_value(code, path);
}

ir_expression *read_array_length(translator &reader, const instruction &code)
{
   ir_expression *block = reader.place(code[0]);
   const ir_variable *root = block->root_variable();
   require(code[1] < block->type->members.size() && root &&
              root->mode == variable_mode::storage_buffer,
           "there is no such member of a storage buffer");
   return reader.operation(opcode::array_length, nullptr, {reader.builder.member(block, code[1])});
}

} // namespace tepui::spirv_reader
