// Offsets and strides, from decorations. They are held to the scalar block layout, the loosest that
// Vulkan has (Vulkan 1.3, "Offset and Stride Assignment").

#include "compiler/spirv/reader/tables.h"

#include <algorithm>

namespace tepui::spirv_reader {
namespace {

using namespace spv;

/// What a member's decorations say, of itself and of the matrices within its arrays.
struct member_placement {
   std::optional<uint32_t> offset;
   std::optional<uint32_t> matrix_stride;
   bool is_row_major = false;
};

uint32_t checked_size(uint64_t bytes)
{
   require(bytes < UINT32_MAX, "a type in a buffer cannot take 4 GB or more");
   return bytes;
}

ir_layout repeat(const ir_layout &element, uint32_t count, uint32_t stride, const char *what)
{
   if (stride < element.size || stride == 0 || stride % element.alignment != 0)
      fail("{} {} does not fit parts of {} bytes that are aligned to {}", what, stride,
           element.size, element.alignment);
   const uint64_t size = count == 0 ? 0 : uint64_t{stride} * (count - 1) + element.size;
   return {.size = checked_size(size), .alignment = element.alignment, .stride = stride};
}

const ir_layout *layout_within(translator &reader, uint32_t id, const member_placement *member)
{
   const ir_type *type = reader.type_of(id);
   ir_types &types = reader.shader.types;
   arena &memory = reader.shader.memory();
   if (type->is_structure())
      return reader.structure_layout(id, type->members);
   if (type->is_array()) {
      const decoration *stride = reader.module.find_decoration(id, DecorationArrayStride);
      if (!stride)
         fail("the array %{} is in a buffer, and needs an ArrayStride", id);
      const ir_layout *element = layout_within(reader, reader.module.definition(id)[0], member);
      ir_layout array = repeat(*element, type->length, stride->operands[0], "ArrayStride");
      array.element = element;
      return memory.create<ir_layout>(array);
   }
   if (type->rows == 0 || type->is_boolean())
      fail("a buffer cannot hold a {}", type_name(type));
   // A pointer to a bare matrix has no member to take a stride from.
   if (!type->is_matrix() || !member)
      return types.layout(type, block_packing::scalar, false);

   require(member->matrix_stride.has_value(), "a matrix in a buffer needs a MatrixStride");
   const unsigned across = member->is_row_major ? type->columns : type->rows;
   const ir_layout *line =
      types.layout(vector_type(type->base, across), block_packing::scalar, false);
   ir_layout matrix =
      repeat(*line, type->components / across, *member->matrix_stride, "MatrixStride");
   matrix.is_row_major = member->is_row_major;
   // spirv-val lets nothing into the padding of a last column, though it does for a last row.
   if (!matrix.is_row_major)
      matrix.size = checked_size(uint64_t{matrix.stride} * type->columns);
   return memory.create<ir_layout>(matrix);
}

void check_overlap(uint32_t id, std::span<const ir_layout::member> members, bool ends_unsized)
{
   std::vector<ir_layout::member> sorted;
   if (!std::ranges::is_sorted(members, {}, &ir_layout::member::offset)) {
      sorted.assign(members.begin(), members.end());
      std::ranges::stable_sort(sorted, {}, &ir_layout::member::offset);
      require(!ends_unsized || sorted.back().offset == members.back().offset,
              "a run-time sized array must have the highest offset");
      members = sorted;
   }
   for (size_t i = 1; i < members.size(); i++) {
      if (members[i].offset - members[i - 1].offset < members[i - 1].layout->size)
         fail("the members of %{} at offsets {} and {} overlap", id, members[i - 1].offset,
              members[i].offset);
   }
}

} // namespace

const ir_layout *translator::layout_of(uint32_t type)
{
   return layout_within(*this, type, nullptr);
}

const ir_layout *translator::structure_layout(uint32_t id, std::span<const ir_member> members)
{
   if (const auto found = known->layouts.find(id); found != known->layouts.end())
      return found->second;

   std::vector<member_placement> placements(members.size());
   module.for_each_member_decoration(id, [&](const decoration &applied) {
      if (applied.member >= members.size())
         return;
      member_placement &member = placements[applied.member];
      if (applied.kind == DecorationOffset)
         member.offset = applied.operands[0];
      else if (applied.kind == DecorationMatrixStride)
         member.matrix_stride = applied.operands[0];
      member.is_row_major |= applied.kind == DecorationRowMajor;
   });

   const instruction declaration = module.definition(id);
   const auto placed = shader.memory().create_array<ir_layout::member>(members.size());
   ir_layout whole{.alignment = 1, .members = placed};
   for (size_t i = 0; i < members.size(); i++) {
      module.position = declaration.offset;
      check_growth();
      if (!placements[i].offset)
         fail("member {} of %{} is in a buffer, and needs an Offset", i, id);
      placed[i] = {*placements[i].offset, layout_within(*this, declaration[i], &placements[i])};
      module.position = declaration.offset;
      const ir_layout &member = *placed[i].layout;
      if (placed[i].offset % member.alignment != 0)
         fail("member {} of %{} has offset {}, but is aligned to {}", i, id, placed[i].offset,
              member.alignment);
      whole.size = std::max(whole.size, checked_size(uint64_t{placed[i].offset} + member.size));
      whole.alignment = std::max(whole.alignment, member.alignment);
   }
   check_overlap(id, placed, !members.empty() && members.back().type->contains_unsized_array);
   return known->layouts[id] = shader.memory().create<ir_layout>(whole);
}

} // namespace tepui::spirv_reader
