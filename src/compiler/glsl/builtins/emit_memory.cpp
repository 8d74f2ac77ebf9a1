#include "compiler/glsl/builtins/value_row.h"

namespace tepui::glsl {
namespace {

constexpr uint16_t ordering_bits =
   semantics_acquire | semantics_release | semantics_acquire_release;
constexpr uint16_t model_bits =
   semantics_make_available | semantics_make_visible | semantics_volatile;
constexpr uint16_t storage_bits =
   semantics_buffer | semantics_shared | semantics_image | semantics_output;

/// Under the Vulkan memory model, the device scope is a feature that a program must ask for.
memory_scope widest_scope(const builtin_call &call)
{
   return call.builder.shader.modes.uses_vulkan_memory_model ? memory_scope::queue_family
                                                             : memory_scope::device;
}

bool has_workgroup(const builtin_call &call)
{
   return (stages::with_workgroups | stages::control) & stage_bit(call.dialect.stage);
}

memory_scope scope_argument(const builtin_call &call, unsigned index)
{
   // By the value of gl_ScopeDevice and its like.
   constexpr memory_scope scopes[] = {memory_scope::none,       memory_scope::device,
                                      memory_scope::workgroup,  memory_scope::subgroup,
                                      memory_scope::invocation, memory_scope::queue_family,
                                      memory_scope::shader_call};
   const memory_scope scope = scopes[call.integer_argument(index, "scope", 1, 6).value_or(1)];
   const bool is_ray_tracing = stages::ray_tracing & stage_bit(call.dialect.stage);
   if ((scope == memory_scope::workgroup && !has_workgroup(call)) ||
       (scope == memory_scope::shader_call && !is_ray_tracing))
      call.log().error(call.arguments[index].at, "this stage has no {} scope", name_of(scope));
   if (scope == memory_scope::queue_family)
      call.builder.shader.modes.uses_vulkan_memory_model = true;
   return scope;
}

/// What GL_KHR_memory_scope_semantics forbids of a combination, or null.
const char *semantics_fault(opcode op, uint16_t storage, uint16_t semantics)
{
   const uint16_t ordering = semantics & ordering_bits;
   if (storage & ~storage_bits)
      return "the storage semantics must be made of gl_StorageSemantics* values";
   if (semantics & ~(ordering_bits | model_bits))
      return "the semantics must be made of gl_Semantics* values";
   if (std::popcount(ordering) > 1)
      return "the semantics may have only one of acquire, release and acquire-release";
   if (op == opcode::atomic_load && (ordering & ~semantics_acquire))
      return "a load cannot release";
   if (op == opcode::atomic_store && (ordering & ~semantics_release))
      return "a store cannot acquire";
   if ((semantics & semantics_make_available) && !(ordering & ~semantics_acquire))
      return "gl_SemanticsMakeAvailable needs release semantics";
   if ((semantics & semantics_make_visible) && !(ordering & ~semantics_release))
      return "gl_SemanticsMakeVisible needs acquire semantics";
   if (op == opcode::barrier && (semantics & semantics_volatile))
      return "a barrier cannot be volatile";
   if (!storage && ((op == opcode::barrier && ordering) ||
                    (semantics & (semantics_make_available | semantics_make_visible))))
      return "these semantics need storage semantics";
   return nullptr;
}

/// From two arguments: storage semantics, then semantics.
uint16_t semantics_arguments(const builtin_call &call, opcode op, unsigned first)
{
   const auto storage = call.integer_argument(first, "storage semantics", 0, UINT16_MAX);
   const auto semantics = call.integer_argument(first + 1, "semantics", 0, UINT16_MAX);
   if (!storage || !semantics)
      return 0;
   if (const char *fault = semantics_fault(op, uint16_t(*storage), uint16_t(*semantics)))
      call.log().error(call.arguments[first].at, "in a call of '{}', {}", call.name, fault);
   if ((*semantics & model_bits) || (*storage & semantics_output))
      call.builder.shader.modes.uses_vulkan_memory_model = true;
   return uint16_t(*storage | *semantics);
}

ir_expression *emit_memory_atomic(opcode op, const builtin_call &call)
{
   ir_expression *place = call.builder.as_path(call.argument(0));
   const ir_variable *variable = place->root_variable();
   const bool is_shared_or_buffer = variable ? variable->mode == variable_mode::storage_buffer ||
                                                  variable->mode == variable_mode::shared ||
                                                  variable->mode == variable_mode::task_payload
                                             : place->is_in_memory();
   if (!is_shared_or_buffer || !place->is_path()) {
      call.log().error(call.arguments[0].at,
                       "the first argument of '{}' must be a buffer or shared variable", call.name);
      return nullptr;
   }
   return emit_atomic(call, op, place, 1);
}

ir_expression *emit_counter_atomic(const recipe &how, const builtin_call &call)
{
   ir_builder &builder = call.builder;
   const auto add = [&](ir_expression *amount) {
      return builder.operation(opcode::atomic_add, {call.argument(0), amount},
                               {.order = {memory_scope::none, memory_scope::device, 0}});
   };
   switch (how.kind) {
   case recipe_kind::counter_increment: return add(builder.uint_constant(1));
   case recipe_kind::counter_subtract:
      return add(builder.operation(opcode::negate, {call.argument(1)}));
   // This one alone returns the value afterwards.
   case recipe_kind::counter_decrement:
      return builder.operation(opcode::subtract,
                               {add(builder.uint_constant(UINT32_MAX)), builder.uint_constant(1)});
   default: return emit_atomic(call, how.op, call.argument(0), 1);
   }
}

ir_memory_order scoped_barrier_order(const builtin_call &call)
{
   const bool is_control = call.arguments.size() == 4;
   ir_memory_order order{};
   if (is_control) {
      order.execution = scope_argument(call, 0);
      if (order.execution != memory_scope::workgroup && order.execution != memory_scope::subgroup) {
         call.log().error(call.arguments[0].at,
                          "the execution scope of '{}' must be the workgroup or the subgroup",
                          call.name);
      }
   }
   order.memory = scope_argument(call, is_control);
   const uint32_t errors_before = call.log().error_count();
   order.semantics = semantics_arguments(call, opcode::barrier, is_control + 1);
   if (!(order.semantics & ordering_bits)) {
      order.semantics = 0;
      if (!is_control && call.log().error_count() == errors_before)
         call.log().error(call.at, "'{}' needs acquire or release semantics", call.name);
   }
   return order;
}

ir_memory_order barrier_order(const recipe &how, const builtin_call &call)
{
   uint16_t semantics = how.number | semantics_acquire_release;
   if (call.dialect.is_vulkan())
      semantics &= ~semantics_atomic_counter;
   switch (how.kind) {
   case recipe_kind::barrier:
      if (call.dialect.stage != shader_stage::tessellation_control)
         return {memory_scope::workgroup, memory_scope::workgroup, semantics};
      // Without the memory model, a patch's outputs are ordered by the control barrier itself.
      if (!call.builder.shader.modes.uses_vulkan_memory_model)
         return {memory_scope::workgroup, memory_scope::invocation, 0};
      return {memory_scope::workgroup, memory_scope::workgroup,
              semantics_acquire_release | semantics_output};
   case recipe_kind::subgroup_barrier:
      return {memory_scope::subgroup, memory_scope::subgroup, semantics};
   case recipe_kind::subgroup_memory_barrier:
      return {memory_scope::none, memory_scope::subgroup, semantics};
   case recipe_kind::workgroup_memory_barrier:
      return {memory_scope::none, memory_scope::workgroup, semantics};
   case recipe_kind::device_memory_barrier:
      return {memory_scope::none, widest_scope(call), semantics};
   default: return scoped_barrier_order(call);
   }
}

} // namespace

ir_expression *emit_atomic(const builtin_call &call, opcode op, ir_expression *place,
                           unsigned first)
{
   const uint8_t access = access_at(*place);
   if ((access & access_readonly) && op != opcode::atomic_load)
      call.log().error(call.arguments[0].at, "'{}' writes memory that is 'readonly'", call.name);
   else if ((access & access_writeonly) && op != opcode::atomic_store)
      call.log().error(call.arguments[0].at, "'{}' reads memory that is 'writeonly'", call.name);

   ir_expression *operands[3] = {place};
   const unsigned count = info(op).operand_count();
   for (unsigned i = 1; i < count; i++)
      operands[i] = call.argument(first++);

   ir_memory_order order{memory_scope::none, widest_scope(call), 0};
   if (first < call.arguments.size()) {
      order.memory = scope_argument(call, first);
      order.semantics = semantics_arguments(call, op, first + 1);
      // A comparison that fails is a load, and the order of one that succeeds serves for it too.
      if (op == opcode::atomic_compare_exchange)
         semantics_arguments(call, opcode::atomic_load, first + 3);
      // Nothing is ordered without both an ordering and storage, or against the invocation itself.
      if (!(order.semantics & ordering_bits) || !(order.semantics & storage_bits) ||
          order.memory == memory_scope::invocation)
         order.semantics &= semantics_volatile;
   }
   return call.builder.operation(op, std::span(operands, count), {.order = order});
}

ir_expression *emit_memory_function(const recipe &how, const builtin_call &call)
{
   if (how.kind == recipe_kind::atomic)
      return emit_memory_atomic(how.op, call);
   if (how.kind < recipe_kind::barrier)
      return emit_counter_atomic(how, call);
   return call.builder.operation(opcode::barrier, {}, {.order = barrier_order(how, call)});
}

} // namespace tepui::glsl
