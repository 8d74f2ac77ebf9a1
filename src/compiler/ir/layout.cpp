#include "compiler/ir/type_tables.h"

namespace tepui {
namespace {

uint64_t round_up(uint64_t value, uint32_t alignment)
{
   return (value + alignment - 1) / alignment * alignment;
}

/// std140 rounds the alignment of arrays and structures up to that of a vec4.
uint32_t least_aggregate_alignment(block_packing packing)
{
   return packing == block_packing::std430 || packing == block_packing::scalar ? 1 : 16;
}

ir_layout vector_layout(base_type base, unsigned components, block_packing packing)
{
   const uint32_t bytes = byte_size(base);
   const unsigned aligned_components = components == 3 ? 4 : components;
   return {bytes * components,
           packing == block_packing::scalar ? bytes : bytes * aligned_components};
}

ir_layout repeated_layout(const ir_layout &element, uint32_t count, block_packing packing)
{
   ir_layout layout;
   layout.alignment = std::max(element.alignment, least_aggregate_alignment(packing));
   layout.stride = saturate(round_up(element.size, layout.alignment));
   // The scalar rules leave no padding after the last element.
   const uint32_t last = packing == block_packing::scalar ? element.size : layout.stride;
   layout.size = count == 0 ? 0 : saturate(uint64_t{layout.stride} * (count - 1) + last);
   return layout;
}

ir_layout matrix_layout(const ir_type *type, block_packing packing, bool is_row_major)
{
   const ir_layout vector =
      vector_layout(type->base, is_row_major ? type->columns : type->rows, packing);
   ir_layout layout = repeated_layout(vector, is_row_major ? type->rows : type->columns, packing);
   layout.is_row_major = is_row_major;
   return layout;
}

} // namespace

ir_layout ir_types::compute_layout(const ir_type *type, block_packing packing, bool is_row_major)
{
   if (type->is_matrix())
      return matrix_layout(type, packing, is_row_major);
   if (type->is_scalar_or_vector())
      return vector_layout(type->base, type->rows, packing);
   if (type->is_array()) {
      const ir_layout *element = layout(type->element, packing, is_row_major);
      ir_layout result = repeated_layout(*element, type->length, packing);
      result.element = element;
      return result;
   }
   // Opaque and erroneous members have been reported; they only need some size.
   if (!type->is_structure())
      return {4, 4};

   const auto members = memory->create_array<ir_layout::member>(type->members.size());
   uint32_t alignment = least_aggregate_alignment(packing);
   uint64_t end = 0;
   for (size_t i = 0; i < members.size(); i++) {
      const ir_layout *member = layout(type->members[i].type, packing, is_row_major);
      members[i] = {saturate(round_up(end, member->alignment)), member};
      end = uint64_t{members[i].offset} + member->size;
      alignment = std::max(alignment, member->alignment);
   }
   if (packing != block_packing::scalar)
      end = round_up(end, alignment);
   return {.size = saturate(end), .alignment = alignment, .members = members};
}

const ir_layout *ir_types::layout(const ir_type *type, block_packing packing, bool is_row_major)
{
   is_row_major &= !type->is_scalar_or_vector();
   const uint64_t key = uint64_t{type->id} << 8 | unsigned(packing) << 1 | unsigned(is_row_major);
   if (const auto found = interned->layouts.find(key); found != interned->layouts.end())
      return found->second;
   const ir_layout *result = memory->create<ir_layout>(compute_layout(type, packing, is_row_major));
   interned->layouts.emplace(key, result);
   return result;
}

} // namespace tepui
