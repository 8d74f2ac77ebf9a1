// Finds descriptors, and the memory behind them.

#include "compiler/ir/visit.h"
#include "compiler/targets/cpu/host_stage.h"

#include <map>

namespace tepui::host {
namespace {

/// Each buffer that is no array, by id, and how far the shader reads it at constant offsets.
std::map<uint32_t, uint32_t> find_single_buffers(const ir_shader &shader)
{
   std::map<uint32_t, uint32_t> extents;
   walk_expressions(shader.entry->body, [&](const ir_expression *node) {
      if (node->op != opcode::buffer_at || node->operand(0)->op != opcode::variable)
         return;
      const ir_variable &block = *node->operand(0)->variable();
      if (block.mode != variable_mode::uniform_buffer &&
          block.mode != variable_mode::storage_buffer)
         return;
      uint32_t &extent = extents[block.id];
      const ir_expression &offset = *node->operand(1);
      if (block.mode == variable_mode::uniform_buffer && offset.is_constant() &&
          offset.values()[0] < 0x10000)
         extent = std::max(extent, uint32_t(offset.values()[0]) +
                                      node->type->rows * byte_size(node->type->base));
   });
   return extents;
}

bool holds_buffers(uint32_t type)
{
   return (type >= descriptor_uniform_buffer && type <= descriptor_dynamic_storage_buffer) ||
          type == descriptor_inline_uniform_block;
}

} // namespace

const placed_binding &host_stage::binding_of(const ir_variable &variable) const
{
   const ir_type *type = variable.type->without_arrays();
   const char *known_as = variable.name && *variable.name ? variable.name : type->name;
   const auto mismatch = [&](std::string_view problem) {
      log.fatal(location, "'{}' uses binding {} of set {}, which {}", known_as ? known_as : "",
                variable.binding, variable.set, problem);
   };
   const placed_binding *binding = layout.find(variable.set, variable.binding);
   if (!binding)
      mismatch("the pipeline layout does not have");
   if (holds_buffers(binding->type) == type->is_opaque())
      mismatch("holds another type of descriptor");
   const uint64_t end = binding->offset + uint64_t(binding->count) * binding->stride;
   if (variable.set >= max_bound_sets ||
       end > (binding->is_dynamic() ? sizeof(shader_resources::dynamic_buffers) : INT32_MAX))
      mismatch("is past the CPU's limits");
   return *binding;
}

lanes host_stage::descriptor_address(const descriptor_reference &descriptor)
{
   const placed_binding &binding = binding_of(*descriptor.variable);
   const lanes table = binding.is_dynamic()
                          ? resources + offsetof(shader_resources, dynamic_buffers)
                          : code.load_constant(uint64, resources,
                                               offsetof(shader_resources, sets) + 8 * binding.set);
   lanes index = code.wrap(descriptor.index, uint32);
   if (!index.is_uniform() && !descriptor.is_divergent)
      index = first_active(index);
   // An index out of bounds is undefined, but need not bring the process down.
   const uint32_t last = std::max(binding.count, 1U) - 1;
   index = index.known() ? code.constant(uint32, std::min<uint64_t>(*index.known(), last))
                         : min(index, last);
   return table + binding.offset + (index * binding.stride).to(uint64);
}

memory_region host_stage::region_of(const descriptor_reference &block)
{
   const ir_variable &variable = *block.variable;
   if (variable.mode == variable_mode::push_constant)
      return {resources + offsetof(shader_resources, push_constants),
              code.constant(uint32, push_constant_bytes), push_constant_bytes, true, true};
   if (const auto loaded = single_buffers.find(variable.id); loaded != single_buffers.end())
      return loaded->second;

   const placed_binding &binding = binding_of(variable);
   const lanes descriptor = descriptor_address(block);
   if (binding.type == descriptor_inline_uniform_block)
      return {descriptor, code.constant(uint32, binding.count), binding.count, true, true};
   const auto field = [&](base_type type, size_t offset) {
      return descriptor.is_uniform() ? code.load_constant(type, descriptor, offset)
                                     : code.load(type, descriptor, offset, active_lanes());
   };
   return {.address = field(uint64, offsetof(buffer_descriptor, address)),
           .size = field(uint32, offsetof(buffer_descriptor, size)),
           .is_guarded = state.has_robust_buffer_access,
           .is_constant = variable.mode == variable_mode::uniform_buffer};
}

/// Once for the whole function. Most reads of a uniform buffer are at constant offsets, and one
/// test here guards them all: a buffer that is too short gives way to a copy that is padded with
/// zeros.
void host_stage::load_buffer_descriptors()
{
   for (const auto &[id, extent] : find_single_buffers(shader)) {
      memory_region region = region_of({shader.variables[id], build.word(0)});
      if (region.is_guarded && extent > region.certain_bytes) {
         const lanes spare = reserve_scratch(extent);
         const auto pad = [&, bytes = uint64_t(extent)] {
            code.call("memset", {spare, 0, bytes});
            code.call("memcpy", {spare, region.address, region.size.to(uint64)});
            return lanes_list{spare};
         };
         region.address =
            code.choose(region.size < extent, pad, [&] { return lanes_list{region.address}; })[0];
         region.certain_bytes = extent;
      }
      single_buffers.emplace(id, region);
   }
}

llvm_value host_stage::block_size(const descriptor_reference &block)
{
   return region_of(block).size.value;
}

} // namespace tepui::host
