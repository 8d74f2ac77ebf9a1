#include "compiler/targets/amd/stage_target.h"
#include "compiler/targets/amd/waterfall.h"

namespace tepui::amd {
const placed_binding &stage_target::binding_of(const ir_variable &variable, descriptor_part part)
{
   return find_binding(*this, layout, variable, part == descriptor_part::image);
}

llvm_value stage_target::set_address(uint32_t set)
{
   if (llvm_value address = user_register(user_data_kind::descriptor_set, set))
      return address;
   return load_constant(build.pointer_type(address_space::constant),
                        user_register(user_data_kind::descriptor_set_table), build.word(8 * set));
}

llvm_value stage_target::load_descriptor(const descriptor_reference &reference,
                                         descriptor_part part)
{
   const placed_binding &binding = binding_of(*reference.variable, part);
   llvm_value table = binding.is_dynamic() ? user_register(user_data_kind::dynamic_buffers)
                                           : set_address(binding.set);
   uint32_t offset = uint32_t(binding.offset);
   if (part == descriptor_part::sampler && binding.type == descriptor_combined_image_sampler)
      offset += image_descriptor_bytes;
   const uint32_t bytes =
      part == descriptor_part::image ? image_descriptor_bytes : buffer_descriptor_bytes;
   llvm_value element = build.multiply(reference.index, build.word(binding.stride));
   return load_constant(build.vector_type(build.i32, bytes / 4),
                        build.offset_pointer(table, element), build.word(offset), 16);
}

waterfall::waterfall(llvm_builder &build, std::initializer_list<descriptor_reference *> references)
   : build(build)
{
   for (const descriptor_reference *reference : references) {
      if (reference->is_divergent && !head && !build.constant_bits(reference->index)) {
         head = build.create_block();
         build.branch(head);
         build.enter(head);
      }
   }
   for (descriptor_reference *reference : references) {
      if (build.constant_bits(reference->index))
         continue;
      llvm_value own = reference->index;
      reference->index = build.call("llvm.amdgcn.readfirstlane", {own});
      if (reference->is_divergent) {
         llvm_value is_same = build.compare(comparison::equal, own, reference->index);
         agrees = agrees ? build.bit_and(agrees, is_same) : is_same;
      }
   }
   if (!head)
      return;
   llvm_block body = build.create_block();
   latch = build.create_block();
   build.branch(agrees, body, latch);
   build.enter(body);
}

components waterfall::finish(components result)
{
   if (!head)
      return result;
   // The body goes through the latch: were it to leave directly, LLVM would run it after the loop.
   llvm_block body = build.current_block();
   build.branch(latch);
   build.enter(latch);
   for (llvm_value &value : result) {
      llvm_value merged = build.phi(build.type_of(value));
      build.add_incoming(merged, value, body);
      build.add_incoming(merged, build.undefined(build.type_of(value)), head);
      value = merged;
   }
   llvm_block after = build.create_block();
   build.branch(agrees, after, head);
   build.enter(after);
   return result;
}

} // namespace tepui::amd
