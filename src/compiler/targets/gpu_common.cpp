#include "compiler/targets/gpu_common.h"

#include <cmath>

namespace tepui {
namespace {

/// Whether a binding of the layout can stand behind what the shader declares.
bool provides(uint32_t given, descriptor_type declared, bool wants_image)
{
   switch (given) {
   case descriptor_combined_image_sampler: return declared <= descriptor_sampled_image;
   case descriptor_sampled_image:
      return declared == given || (declared == descriptor_combined_image_sampler && wants_image);
   case descriptor_dynamic_uniform_buffer:
   case descriptor_inline_uniform_block: return declared == descriptor_uniform_buffer;
   case descriptor_dynamic_storage_buffer: return declared == descriptor_storage_buffer;
   default: return declared == given;
   }
}

std::string_view name_for_messages(const ir_variable &variable)
{
   if (variable.name && *variable.name)
      return variable.name;
   const char *block = variable.type->without_arrays()->name;
   return block ? block : "";
}

} // namespace

components gpu_target::effect(const ir_expression &operation, std::span<const components> operands)
{
   const opcode op = operation.op;
   if (op >= opcode::subgroup_elect && op <= opcode::quad_swap)
      return subgroup_operation(operation, operands);
   if (op == opcode::read_clock)
      return read_clock(operation.type,
                        memory_scope(operation.payload.number) > memory_scope::subgroup);
   if (op != opcode::barrier)
      refuse(fmt::format("'{}' in a {} shader", info(op).name, info(source_stage).name));
   barrier(operation.payload.order);
   return {};
}

const placed_binding &find_binding(const shader_target &target, const descriptor_layout &layout,
                                   const ir_variable &variable, bool wants_image)
{
   const std::string_view resource = name_for_messages(variable);
   const std::optional<descriptor_type> declared = natural_descriptor_type(variable);
   if (!declared)
      target.refuse(fmt::format("the {} '{}'", name_of(variable.mode), resource));
   if (variable.binding < 0)
      target.log.fatal(target.location, "'{}' has no binding", resource);
   if (variable.set >= descriptor_sets)
      target.log.fatal(target.location, "'{}' is in descriptor set {}, but {} has {} sets",
                       resource, variable.set, target.name, descriptor_sets);

   const placed_binding *binding = layout.find(variable.set, variable.binding);
   const auto mismatch = [&](std::string_view problem) {
      target.log.fatal(target.location, "'{}' uses binding {} of set {}, which {}", resource,
                       variable.binding, variable.set, problem);
   };
   if (!binding)
      mismatch("the pipeline layout does not have");
   if (!provides(binding->type, *declared, wants_image))
      mismatch("holds another type of descriptor");
   if (binding->offset + uint64_t(binding->count) * binding->stride > INT32_MAX)
      mismatch("ends more than 2 GiB into its set");
   return *binding;
}

void refuse_builtin(const shader_target &target, shader_stage stage, const ir_variable &variable)
{
   target.refuse(fmt::format("the built-in {} '{}' of a {} shader", name_of(variable.mode),
                             name_of(variable.qualifiers.builtin), info(stage).name));
}

bool is_flat(const ir_variable &input)
{
   return input.qualifiers.interpolation == interpolation_mode::flat ||
          !input.type->without_arrays()->is_float();
}

pixel_point point_of(const ir_variable &input, const pipeline_state &state)
{
   if (input.qualifiers.is_sample || state.has_sample_shading)
      return pixel_point::sample;
   return input.qualifiers.is_centroid ? pixel_point::centroid : pixel_point::center;
}

void check_workgroup(const shader_target &target, const ir_modes &modes, uint32_t invocations,
                     uint32_t shared_bytes)
{
   const auto size = [&](unsigned axis) { return std::max(modes.workgroup_size[axis], 1U); };
   if (modes.has_variable_workgroup_size)
      target.refuse("a workgroup size that is given at dispatch");
   if (double(size(0)) * size(1) * size(2) > invocations)
      target.log.fatal(target.location,
                       "a workgroup of {} x {} x {} invocations is more than the {} of {}", size(0),
                       size(1), size(2), invocations, target.name);
   if (modes.shared_bytes > shared_bytes)
      target.log.fatal(target.location, "{} bytes of shared memory are more than the {} of {}",
                       modes.shared_bytes, shared_bytes, target.name);
}

void zero_shared_memory(shader_target &target, llvm_value index, uint32_t invocations,
                        uint32_t bytes)
{
   llvm_builder &build = target.build;
   llvm_value first = build.multiply(index, build.word(4));
   llvm_block before = build.current_block();
   llvm_block head = build.create_block();
   llvm_block body = build.create_block();
   llvm_block after = build.create_block();
   build.branch(head);
   build.enter(head);
   llvm_value offset = build.phi(build.i32);
   build.branch(build.compare(comparison::less, offset, build.word(bytes)), body, after);
   build.enter(body);
   target.store({.space = memory_space::shared, .offset = offset, .access = {4, 0}},
                {build.word(0)});
   build.add_incoming(offset, first, before);
   build.add_incoming(offset, build.add(offset, build.word(4 * invocations)), body);
   build.branch(head);
   build.enter(after);
}

ir_scalar reduction_identity(opcode op, base_type base)
{
   const ir_scalar all = scalar_mask(base);
   switch (op) {
   case opcode::multiply: return from_double(1, base);
   case opcode::min: return is_float(base) ? from_double(INFINITY, base) : all >> is_signed(base);
   case opcode::max:
      return is_float(base) ? from_double(-INFINITY, base) : is_signed(base) ? all ^ all >> 1 : 0;
   case opcode::bit_and:
   case opcode::logical_and: return all;
   default: return 0;
   }
}

llvm_value combine_by_exchange(llvm_builder &build, atomic_operation operation, llvm_value value,
                               const std::function<llvm_value(llvm_value, llvm_value)> &exchange)
{
   llvm_type bits = build.integer_type(build.bits_of(value));
   llvm_block before = build.current_block();
   llvm_block head = build.create_block();
   llvm_block after = build.create_block();
   build.branch(head);
   build.enter(head);
   llvm_value guess = build.phi(bits);
   llvm_value old = build.bitcast(guess, build.type_of(value));
   llvm_value combined = operation == atomic_operation::float_add   ? build.add(old, value)
                         : operation == atomic_operation::float_min ? build.min(old, value)
                                                                    : build.max(old, value);
   llvm_value found = exchange(build.bitcast(combined, bits), guess);
   build.add_incoming(guess, build.constant(bits, 0), before);
   build.add_incoming(guess, found, head);
   build.branch(build.compare(comparison::equal, found, guess), after, head);
   build.enter(after);
   return build.bitcast(found, build.type_of(value));
}

} // namespace tepui
