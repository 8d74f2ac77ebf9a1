#include "compiler/spirv/writer/finishing.h"

#include "compiler/spirv/instruction.h"
#include "util/hash_map.h"

#include <algorithm>

namespace tepui::spirv_output {
namespace {

using namespace spv;

/// Calls `visit(spirv_id)` on the result type and on the operands, but a switch's labels.
template <typename Visit>
void for_each_used_id(spirv_instruction instruction, Visit &&visit)
{
   if (instruction.op() == OpSwitch) {
      visit(instruction.words[1]);
      return;
   }
   instruction.for_each_operand([&](spirv_operand operand, std::span<const uint32_t> words) {
      if (operand.kind == spirv_operand_kind::id || operand.kind == spirv_operand_kind::result_type)
         visit(words[0]);
   });
}

/// The id that an instruction lives and dies with; 0 if it always stays.
spirv_id subject_of(spirv_instruction instruction)
{
   switch (instruction.op()) {
   case OpName:
   case OpMemberName:
   case OpMemberDecorate:
   case OpTypeForwardPointer: return instruction.words[1];
   case OpDecorate: return instruction.words[2] == DecorationBuiltIn ? 0 : instruction.words[1];
   case OpFunction:
   case OpFunctionParameter:
   case OpLabel: return 0;
   default: return instruction.result();
   }
}

enum narrow_kind : uint8_t { narrow_int8 = 1, narrow_int16 = 2, narrow_float16 = 4 };

class narrow_type_scan {
public:
   explicit narrow_type_scan(module_builder &module)
      : module(module), kinds(module.id_bound()), is_composite(module.id_bound()),
        is_buffer_block(module.id_bound())
   {
   }

   void visit(spirv_instruction instruction)
   {
      const Op op = instruction.op();
      const std::span<const uint32_t> words = instruction.words;
      if (op == OpDecorate && words[2] == DecorationBufferBlock)
         is_buffer_block[words[1]] = true;
      else if (op == OpTypePointer)
         visit_pointer(words[1], StorageClass(words[2]), words[3]);
      else if (op >= OpTypeInt && op <= OpTypeStruct)
         visit_type(op, words);
      else if (op == OpTypeFunction || instruction.result_type() || op == OpStore ||
               op == OpSwitch || op == OpAtomicStore)
         visit_use(instruction);
   }

   void finish()
   {
      computed |= declared & ~stored;
      if (computed & narrow_int8)
         module.require(CapabilityInt8);
      if (computed & narrow_int16)
         module.require(CapabilityInt16);
      if (computed & narrow_float16)
         module.require(CapabilityFloat16);
   }

private:
   void visit_type(Op op, std::span<const uint32_t> words)
   {
      uint8_t &kind = kinds[words[1]];
      if (op == OpTypeInt || op == OpTypeFloat) {
         if (words[2] < 32)
            kind = op == OpTypeFloat ? narrow_float16 : words[2] == 8 ? narrow_int8 : narrow_int16;
         declared |= kind;
      } else if (op == OpTypeStruct) {
         for (uint32_t member : words.subspan(2))
            kind |= kinds[member];
      } else if (op != OpTypeSampler) {
         kind = kinds[words[2]];
         is_buffer_block[words[1]] = is_buffer_block[words[2]];
      }
      is_composite[words[1]] = op >= OpTypeArray;
   }

   void visit_pointer(spirv_id pointer, StorageClass storage, spirv_id pointee)
   {
      // The variable's own pointer has told which kind of block its parts are in.
      if (storage == StorageClassUniform) {
         uniform_pointees.emplace(pointer, pointee);
         return;
      }
      require_storage(storage, kinds[pointee]);
   }

   void require_storage(StorageClass storage, uint8_t kind)
   {
      const auto require = [&](Capability bytes, Capability halves) {
         if (kind & narrow_int8)
            module.require(bytes);
         if (kind & ~narrow_int8)
            module.require(halves);
         stored |= kind;
      };
      if (kind == 0)
         return;
      if (storage == StorageClassStorageBuffer || storage == StorageClassPhysicalStorageBuffer) {
         require(CapabilityStorageBuffer8BitAccess, CapabilityStorageBuffer16BitAccess);
      } else if (storage == StorageClassUniform) {
         require(CapabilityUniformAndStorageBuffer8BitAccess,
                 CapabilityUniformAndStorageBuffer16BitAccess);
      } else if (storage == StorageClassPushConstant) {
         require(CapabilityStoragePushConstant8, CapabilityStoragePushConstant16);
      } else if (storage == StorageClassInput || storage == StorageClassOutput) {
         if (kind & narrow_int8)
            module.refuse("SPIR-V has no 8-bit inputs or outputs");
         require(CapabilityInt8, CapabilityStorageInputOutput16);
      } else {
         computed |= kind;
      }
   }

   void visit_uniform_variable(spirv_id block)
   {
      // Before the StorageBuffer class, only 16-bit types had a capability for storage buffers.
      const bool is_storage = is_buffer_block[block] && !(kinds[block] & narrow_int8);
      require_storage(is_storage ? StorageClassStorageBuffer : StorageClassUniform, kinds[block]);
   }

   void visit_use(spirv_instruction instruction)
   {
      const Op op = instruction.op();
      if (op == OpVariable && instruction.words[3] == StorageClassUniform)
         visit_uniform_variable(uniform_pointees.at(instruction.words[1]));
      const spirv_id type = instruction.result_type();
      if (type)
         kinds[instruction.result()] = kinds[type];
      const bool only_moves =
         op == OpLoad || op == OpStore || op == OpFConvert || op == OpSConvert || op == OpUConvert;
      if (!only_moves || is_composite[type])
         for_each_used_id(instruction, [&](spirv_id id) { computed |= kinds[id]; });
   }

   module_builder &module;
   /// For a type or a value, the narrow_kind bits of what it contains. Pointers contain nothing.
   std::vector<uint8_t> kinds;
   std::vector<bool> is_composite;
   std::vector<bool> is_buffer_block;
   hash_map<spirv_id, spirv_id> uniform_pointees;
   uint8_t declared = 0;
   uint8_t stored = 0;
   uint8_t computed = 0;
};

} // namespace

void remove_unused(std::vector<uint32_t> &instructions, uint32_t id_bound,
                   std::span<const spirv_id> kept)
{
   std::vector<const uint32_t *> definitions(id_bound);
   std::vector<uint8_t> is_used(id_bound);
   std::vector<spirv_id> pending;
   const auto use = [&](spirv_id id) {
      if (!std::exchange(is_used[id], true))
         pending.push_back(id);
   };
   std::ranges::for_each(kept, use);
   for_each_spirv_instruction(instructions, [&](spirv_instruction instruction) {
      const spirv_id result = instruction.result();
      definitions[result] = instruction.words.data();
      if (subject_of(instruction) != 0)
         return;
      is_used[result] = true;
      for_each_used_id(instruction, use);
   });
   while (!pending.empty()) {
      const spirv_instruction definition(definitions[pending.back()]);
      pending.pop_back();
      for_each_used_id(definition, use);
   }

   is_used[0] = true;
   size_t size = 0;
   for_each_spirv_instruction(instructions, [&](spirv_instruction instruction) {
      if (!is_used[subject_of(instruction)])
         return;
      std::memmove(&instructions[size], instruction.words.data(), instruction.words.size_bytes());
      size += instruction.words.size();
   });
   instructions.resize(size);
}

void require_for_narrow_types(module_builder &module, std::span<const uint32_t> instructions)
{
   narrow_type_scan scan(module);
   for_each_spirv_instruction(instructions, [&](spirv_instruction next) { scan.visit(next); });
   scan.finish();
}

} // namespace tepui::spirv_output
