#include "compiler/spirv/writer/expressions.h"

#include <bit>

namespace tepui::spirv_output {
namespace {

using namespace spv;

constexpr uint16_t ordering_semantics =
   semantics_acquire | semantics_release | semantics_acquire_release;
constexpr uint16_t storage_semantics = semantics_buffer | semantics_shared | semantics_image |
                                       semantics_atomic_counter | semantics_output;

constexpr stage_mask workgroup_stages =
   stage_bit(shader_stage::compute) | stage_bit(shader_stage::task) | stage_bit(shader_stage::mesh);
constexpr stage_mask tracing_stages = stage_bit(shader_stage::ray_generation) |
                                      stage_bit(shader_stage::closest_hit) |
                                      stage_bit(shader_stage::miss);

stage_mask stages_with(opcode op)
{
   if (op == opcode::query_lod || (op >= opcode::derivative_x && op <= opcode::end_interlock))
      return stage_bit(shader_stage::fragment);
   switch (op) {
   case opcode::emit_vertex:
   case opcode::end_primitive: return stage_bit(shader_stage::geometry);
   case opcode::trace_ray: return tracing_stages;
   case opcode::execute_callable: return tracing_stages | stage_bit(shader_stage::callable);
   case opcode::report_intersection: return stage_bit(shader_stage::intersection);
   case opcode::ignore_intersection:
   case opcode::terminate_ray: return stage_bit(shader_stage::any_hit);
   case opcode::emit_mesh_tasks: return stage_bit(shader_stage::task);
   case opcode::set_mesh_outputs: return stage_bit(shader_stage::mesh);
   default: return UINT16_MAX;
   }
}

bool is_atomic_storage(StorageClass storage)
{
   return storage == StorageClassUniform || storage == StorageClassStorageBuffer ||
          storage == StorageClassWorkgroup || storage == StorageClassPhysicalStorageBuffer ||
          storage == StorageClassAtomicCounter || storage == StorageClassTaskPayloadWorkgroupEXT;
}

/// Without one direction of its ordering, and what goes with that.
uint16_t without_direction(uint16_t semantics, memory_semantics direction)
{
   const bool is_acquire = direction == semantics_acquire;
   if (semantics & semantics_acquire_release)
      semantics ^= semantics_acquire_release | (is_acquire ? semantics_release : semantics_acquire);
   semantics &= ~(direction | (is_acquire ? semantics_make_visible : semantics_make_available));
   return semantics & ordering_semantics ? semantics : semantics & semantics_volatile;
}

} // namespace

void expression_writer::check_stage(const ir_expression &node)
{
   const bool is_derivative = node.op == opcode::query_lod ||
                              (node.op >= opcode::derivative_x && node.op <= opcode::fwidth);
   if (!(stages_with(node.op) & stage_bit(shader.stage)) && !(is_derivative && has_derivatives()))
      module.refuse("SPIR-V has no '{}' in a {} shader", info(node.op).name,
                    info(shader.stage).name);
}

spirv_id expression_writer::effect(const ir_expression &node)
{
   check_stage(node);
   if (info(node.op).payload == payload_kind::order && node.op != opcode::barrier)
      return atomic(node);
   if (node.op >= opcode::subgroup_elect && node.op <= opcode::quad_swap)
      return subgroup_operation(node);

   switch (node.op) {
   case opcode::call: return call(node);
   case opcode::load: return load(place_of(*node.operand(0)), flags_of(node));
   case opcode::image_load:
   case opcode::image_store: return image_access(node);
   case opcode::barrier: barrier(node.payload.order); return 0;
   case opcode::derivative_x:
   case opcode::derivative_y:
   case opcode::fwidth: return derivative(node);
   case opcode::emit_vertex:
   case opcode::end_primitive: emit_primitive_part(node); return 0;
   case opcode::debug_printf: return debug_printf(node);
   case opcode::read_clock: {
      module.require(CapabilityShaderClockKHR);
      const bool is_local = memory_scope(node.payload.number) == memory_scope::subgroup;
      const ir_type *type = node.type->is_scalar() ? scalar_type(base_type::uint64)
                                                   : vector_type(base_type::uint32, 2);
      const spirv_id clock = types.uint_constant(is_local ? ScopeSubgroup : ScopeDevice);
      return bitcast(code.perform(OpReadClockKHR, types.of(type), {clock}), type, node.type);
   }
   case opcode::discard:
      code.end_block(module.is_at_least(1, 6) ? OpTerminateInvocation : OpKill);
      return 0;
   case opcode::is_helper_invocation:
      module.require_extension("SPV_EXT_demote_to_helper_invocation");
      [[fallthrough]];
   case opcode::demote: module.require(CapabilityDemoteToHelperInvocation); break;
   case opcode::begin_interlock:
   case opcode::end_interlock: interface.uses_interlock = true; break;
   case opcode::interpolate_at_centroid:
   case opcode::interpolate_at_sample:
   case opcode::interpolate_at_offset: module.require(CapabilityInterpolationFunction); break;
   default: break;
   }
   return plain_effect(node);
}

/// One instruction, with the operands of the node.
spirv_id expression_writer::plain_effect(const ir_expression &node)
{
   word_list operands(module.memory, node.operand_count + 2);
   Op op = OpExtInst;
   if (node.op == opcode::ray_query_get) {
      op = *to_spirv(spirv_ray_query_properties, ray_query_property(node.payload.number));
   } else {
      const spirv_operation &row = *find_spirv_operation(node.op, base_type::float32);
      if (row.form == spirv_form::extended)
         operands.add({module.glsl_instructions(), row.instruction});
      else
         op = Op(row.instruction);
   }

   for (unsigned i = 0; i < node.operand_count; i++) {
      const ir_expression &operand = *node.operand(i);
      const bool is_interpolant = i == 0 && node.has(property::takes_path);
      if (is_interpolant || operand.type->base == base_type::ray_query || operand.is_in_memory()) {
         const place where = place_of(operand);
         if (is_interpolant && where.storage != StorageClassInput)
            module.refuse("SPIR-V can interpolate only an input of the shader");
         operands.add(pointer_to(where));
      } else if (operand.type->is_integer()) {
         operands.add(value_as(operand, base_type::uint32));
      } else {
         operands.add(value(operand));
      }
   }

   if (node.has(property::terminates))
      code.end_block(op, operands);
   else if (node.type->is_void())
      code.add(op, operands);
   else
      return code.perform(op, types.of(node.type), operands);
   return 0;
}

spirv_id expression_writer::opaque_argument(const ir_expression &argument, binding &parameter)
{
   if (!argument.is_path()) {
      module.refuse("SPIR-V cannot pass a constructed '{}' to a function",
                    type_name(argument.type));
   }
   const place where = place_of(argument);
   if (where.storage != StorageClassUniformConstant && where.indices.size() != 0)
      module.refuse("SPIR-V cannot pass an element of an array of '{}'", type_name(argument.type));
   parameter = {.is_bound = true,
                .is_pointer = true,
                .is_nonuniform = where.flags != 0,
                .access = shader.modes.uses_vulkan_memory_model ? where.access : uint8_t{0},
                .storage = where.storage,
                .form = where.form};
   return pointer_to(where);
}

spirv_id expression_writer::call(const ir_expression &node)
{
   const ir_function &callee = *node.callee();
   const std::span<binding> parameters = module.memory.create_array<binding>(node.operand_count);
   word_list operands(module.memory, node.operand_count + 1);
   word_list variant(module.memory, 4 * size_t{node.operand_count});
   operands.add(0);
   for (unsigned i = 0; i < node.operand_count; i++) {
      const ir_expression &argument = *node.operand(i);
      if (argument.type->contains_opaque) {
         binding &parameter = parameters[i];
         operands.add(opaque_argument(argument, parameter));
         variant.add({uint32_t(parameter.form.format), parameter.is_nonuniform, parameter.access,
                      parameter.storage});
      } else if (callee.parameters[i]->mode == variable_mode::parameter_in) {
         operands.add(value(argument));
      } else {
         operands.add(binding_of(*argument.variable()).id);
      }
   }

   spirv_id &function = module.known.find({OpFunction, callee.id}, variant);
   if (function == 0) {
      function = module.new_id();
      instances.push_back({&callee, function, parameters});
   }
   operands[0] = function;
   return code.perform(OpFunctionCall, types.of(node.type), operands,
                       is_relaxed(*node.type, callee.return_precision) ? result_relaxed : 0);
}

spirv_id expression_writer::scope(memory_scope wanted)
{
   if (wanted == memory_scope::subgroup && module.is_for_vulkan())
      module.require_version(spirv_version(1, 3), "the subgroup scope");
   if (wanted == memory_scope::device && shader.modes.uses_vulkan_memory_model)
      module.require(CapabilityVulkanMemoryModelDeviceScope);
   return types.uint_constant(*to_spirv(spirv_scopes, wanted));
}

/// At least as strong an order, in the terms that the stage and the memory model allow.
ir_memory_order expression_writer::valid_order(ir_memory_order order) const
{
   const bool has_model = shader.modes.uses_vulkan_memory_model;
   uint16_t &semantics = order.semantics;
   if (module.is_for_vulkan())
      semantics &= ~semantics_atomic_counter;
   if (!has_model) {
      semantics &= ~(semantics_output | semantics_make_available | semantics_make_visible |
                     semantics_volatile);
   }
   if (std::popcount(unsigned(semantics & ordering_semantics)) > 1 ||
       (semantics & MemorySemanticsSequentiallyConsistentMask)) {
      semantics &= ~(ordering_semantics | MemorySemanticsSequentiallyConsistentMask);
      semantics |= semantics_acquire_release;
   }
   if (!(semantics & (semantics_acquire | semantics_acquire_release)))
      semantics &= ~semantics_make_visible;
   if (!(semantics & (semantics_release | semantics_acquire_release)))
      semantics &= ~semantics_make_available;
   if (order.memory <= memory_scope::invocation || !(semantics & storage_semantics) ||
       !(semantics & ordering_semantics))
      semantics &= semantics_volatile;

   const bool has_workgroup = (stage_bit(shader.stage) & workgroup_stages) ||
                              (shader.stage == shader_stage::tessellation_control && has_model);
   const bool is_missing =
      order.memory == memory_scope::none ||
      (order.memory == memory_scope::workgroup && !has_workgroup) ||
      (order.memory == memory_scope::shader_call && shader.stage < shader_stage::ray_generation) ||
      (order.memory == memory_scope::queue_family && !has_model);
   if (is_missing)
      order.memory = has_model ? memory_scope::queue_family : memory_scope::device;
   return order;
}

void expression_writer::barrier(ir_memory_order order)
{
   order = valid_order(order);
   order.semantics &= ~semantics_volatile;
   if (order.execution <= memory_scope::invocation) {
      if (order.semantics != 0)
         code.add(OpMemoryBarrier, {scope(order.memory), types.uint_constant(order.semantics)});
      return;
   }

   if (order.execution > memory_scope::workgroup)
      module.refuse("a barrier in SPIR-V for shaders waits for at most a workgroup");
   const stage_mask allowed = workgroup_stages | stage_bit(shader_stage::tessellation_control);
   if (order.execution == memory_scope::subgroup)
      module.require(CapabilityGroupNonUniform);
   else if (!(stage_bit(shader.stage) & allowed))
      module.refuse("a {} shader has no workgroup to wait for", info(shader.stage).name);
   code.add(OpControlBarrier, {scope(order.execution),
                               scope(order.semantics ? order.memory : memory_scope::invocation),
                               types.uint_constant(order.semantics)});
}

void expression_writer::require_for_atomic(opcode op, base_type base)
{
   const unsigned bits = bit_size(base);
   const auto by_size = [&](Capability half, Capability single, Capability twice) {
      module.require(bits == 16 ? half : bits == 32 ? single : twice);
   };
   if (is_integer(base) && bits < 32) {
      module.refuse("SPIR-V for shaders has no atomics on {}-bit integers", bits);
   } else if (is_integer(base) && bits == 64) {
      module.require(CapabilityInt64Atomics);
   } else if (is_float(base) && op == opcode::atomic_add) {
      by_size(CapabilityAtomicFloat16AddEXT, CapabilityAtomicFloat32AddEXT,
              CapabilityAtomicFloat64AddEXT);
      module.require_extension("SPV_EXT_shader_atomic_float_add");
   } else if (is_float(base) && (op == opcode::atomic_min || op == opcode::atomic_max)) {
      by_size(CapabilityAtomicFloat16MinMaxEXT, CapabilityAtomicFloat32MinMaxEXT,
              CapabilityAtomicFloat64MinMaxEXT);
   }
}

spirv_id expression_writer::atomic(const ir_expression &node)
{
   const ir_expression &path = *node.operand(0);
   const bool is_counter = path.type->base == base_type::atomic_counter;
   const base_type base = is_counter ? base_type::uint32 : path.type->base;
   require_for_atomic(node.op, base);

   word_list operands(module.memory, 6);
   if (path.op == opcode::texel) {
      operands.add(texel_pointer(path));
   } else {
      const place where = place_of(path);
      if (!is_atomic_storage(where.storage))
         module.refuse("SPIR-V has atomics only on buffers, images and shared memory");
      operands.add(pointer_to(where));
   }
   ir_memory_order order = valid_order(node.payload.order);
   if (node.op == opcode::atomic_load)
      order.semantics = without_direction(order.semantics, semantics_release);
   else if (node.op == opcode::atomic_store)
      order.semantics = without_direction(order.semantics, semantics_acquire);
   operands.add({scope(order.memory), types.uint_constant(order.semantics)});

   if (is_counter && node.op == opcode::atomic_add) {
      if (node.operand(1)->is_constant_of(1))
         return code.perform(OpAtomicIIncrement, types.of(base), operands);
      if (node.operand(1)->is_constant_of(UINT32_MAX))
         return code.perform(OpAtomicIDecrement, types.of(base), operands);
   }
   if (is_counter && node.op != opcode::atomic_load)
      module.require(CapabilityAtomicStorageOps);
   if (node.op == opcode::atomic_compare_exchange) {
      operands.add({types.uint_constant(without_direction(order.semantics, semantics_release)),
                    value(*node.operand(2)), value(*node.operand(1))});
      return code.perform(OpAtomicCompareExchange, types.of(base), operands);
   }
   if (node.operand_count > 1)
      operands.add(value(*node.operand(1)));
   const auto op = Op(find_spirv_operation(node.op, base)->instruction);
   if (node.op != opcode::atomic_store)
      return code.perform(op, types.of(base), operands);
   code.add(op, operands);
   return 0;
}

/// SPIR-V has derivatives of 32-bit floats alone.
spirv_id expression_writer::derivative(const ir_expression &node)
{
   const auto precision = derivative_precision(node.payload.number);
   if (precision != derivative_precision::any)
      module.require(CapabilityDerivativeControl);
   const ir_type *type = with_base(node.type, base_type::float32);
   const spirv_id result =
      code.perform(*to_spirv(spirv_derivatives, {node.op, precision}), types.of(type),
                   {value_as(*node.operand(0), type->base)}, flags_of(node) & result_relaxed);
   return convert(result, type, node.type->base);
}

void expression_writer::emit_primitive_part(const ir_expression &node)
{
   const bool is_vertex = node.op == opcode::emit_vertex;
   if (!uses.has_streams()) {
      code.add(is_vertex ? OpEmitVertex : OpEndPrimitive);
      return;
   }
   module.require(CapabilityGeometryStreams);
   code.add(is_vertex ? OpEmitStreamVertex : OpEndStreamPrimitive,
            {types.int_constant(int32_t(node.payload.number))});
}

spirv_id expression_writer::debug_printf(const ir_expression &node)
{
   constexpr uint32_t printf_instruction = 1;
   word_list operands(module.memory, node.operand_count + 3);
   operands.add(
      {module.debug_printf_instructions(), printf_instruction, module.string(node.payload.text)});
   for (const ir_expression *argument : node.operands())
      operands.add(value(*argument));
   return code.perform(OpExtInst, types.of(&void_type), operands);
}

} // namespace tepui::spirv_output
