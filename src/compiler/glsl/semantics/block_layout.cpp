#include "compiler/glsl/semantics/block_layout.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace tepui::glsl {
namespace {

uint64_t round_up(uint64_t number, uint64_t multiple)
{
   return (number + multiple - 1) / multiple * multiple;
}

uint32_t declared_alignment(context &state, const qualifier_list &list, block_packing packing,
                            uint32_t inherited)
{
   if (list.has(layout_id::offset))
      state.dialect.require(
         {440, never, {extension::ARB_enhanced_layouts, extension::KHR_vulkan_glsl}}, list.at,
         "an 'offset' on a member");
   if ((list.has(layout_id::offset) || list.has(layout_id::align)) &&
       packing >= block_packing::shared)
      state.log.error(list.at, "'offset' and 'align' need a 'std140' or 'std430' block");
   const auto alignment = uint32_t(list.get(layout_id::align, int32_t(inherited)));
   if (std::has_single_bit(alignment))
      return alignment;
   state.log.error(list.at, "'align' must be a power of two");
   return 1;
}

/// SPIR-V lets the offsets come in any order.
void check_overlaps(context &state, const block_syntax &block,
                    std::span<const ir_layout::member> members)
{
   std::vector<uint32_t> order(members.size());
   std::iota(order.begin(), order.end(), 0);
   std::ranges::stable_sort(order, {}, [&](uint32_t index) { return members[index].offset; });
   for (size_t i = 1; i < order.size(); i++) {
      const ir_layout::member &lower = members[order[i - 1]];
      const declarator &first = block.members[order[i - 1]].declared;
      const declarator &second = block.members[order[i]].declared;
      if (uint64_t(lower.offset) + lower.layout->size > members[order[i]].offset ||
          first.type->is_unsized_array())
         return state.log.error(second.at, "'{}' overlaps '{}'", second.text(), first.text());
   }
}

} // namespace

const ir_layout *lay_out_block(context &state, const block_syntax &block, block_defaults rules)
{
   arena &memory = state.shader.memory();
   const std::span<ir_layout::member> members =
      memory.create_array<ir_layout::member>(block.members.size());
   const uint32_t block_alignment = declared_alignment(state, block.qualifiers, rules.packing, 1);
   const bool is_padded =
      rules.packing != block_packing::std430 && rules.packing != block_packing::scalar;
   uint32_t alignment = is_padded ? 16 : 1;
   uint64_t next = 0;
   uint64_t end = 0;
   bool is_out_of_order = false;
   for (size_t i = 0; i < members.size(); i++) {
      const auto &[list, declared] = block.members[i];
      const ir_layout *own = state.shader.types.layout(
         declared.type, rules.packing, list.get(layout_id::row_major, rules.is_row_major) != 0);
      uint64_t offset = next;
      if (list.has(layout_id::offset)) {
         offset = list.get(layout_id::offset);
         is_out_of_order = is_out_of_order || offset < next;
         if (offset % own->alignment != 0)
            state.log.error(list.at, "the 'offset' of '{}' must be a multiple of {}",
                            declared.text(), own->alignment);
         else if (offset < next && !state.dialect.targets_spirv())
            state.log.error(list.at, "'{}' must come after the member before it, at {} or later",
                            declared.text(), next);
      }
      offset = round_up(
         offset,
         std::max(own->alignment, declared_alignment(state, list, rules.packing, block_alignment)));
      members[i] = {uint32_t(offset), own};
      next = offset + own->size;
      end = std::max(end, next);
      alignment = std::max(alignment, own->alignment);
   }
   if (end > INT32_MAX)
      state.log.error(block.name.at, "the block '{}' is larger than 2 GB", block.name.text());
   else if (is_out_of_order && state.dialect.targets_spirv())
      check_overlaps(state, block, members);

   ir_layout *whole = memory.create<ir_layout>();
   whole->size = uint32_t(rules.packing == block_packing::scalar ? end : round_up(end, alignment));
   whole->alignment = alignment;
   whole->members = members;
   return whole;
}

} // namespace tepui::glsl
