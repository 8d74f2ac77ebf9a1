#include "compiler/ir/variable.h"

namespace tepui {

void ir_variable::track_highest_indices(arena &memory)
{
   assert(holds != extra::state_slots);
   const ir_type *block = type->without_arrays();
   const auto fresh = memory.create_array<int32_t>(1 + (block->is_block ? block->part_count() : 0));
   for (int32_t &index : fresh)
      index = -1;
   indices = memory.create<std::span<int32_t>>(fresh);
   holds = extra::highest_indices;
}

void ir_variable::set_state_slots(arena &memory, std::span<const ir_state_slot> state)
{
   assert(holds != extra::highest_indices);
   slots = memory.create<std::span<const ir_state_slot>>(memory.copy_array(state));
   holds = extra::state_slots;
}

} // namespace tepui
