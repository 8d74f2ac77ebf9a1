#include "compiler/spirv/reader/vulkan_rules.h"

namespace tepui::spirv_reader {
namespace {

using namespace spv;

stage_mask stages_of_operation(opcode op, const ir_modes &modes)
{
   switch (op) {
   case opcode::sample:
   case opcode::query_lod:
   case opcode::derivative_x:
   case opcode::derivative_y:
   case opcode::fwidth:
      return stages::fragment | (modes.derivatives == derivative_group::none ? 0 : stages::compute);
   case opcode::interpolate_at_centroid:
   case opcode::interpolate_at_sample:
   case opcode::interpolate_at_offset:
   case opcode::discard:
   case opcode::demote:
   case opcode::is_helper_invocation:
   case opcode::begin_interlock:
   case opcode::end_interlock: return stages::fragment;
   case opcode::emit_vertex:
   case opcode::end_primitive: return stages::geometry;
   case opcode::trace_ray: return stages::tracers;
   case opcode::execute_callable: return stages::tracers | stages::callable;
   case opcode::report_intersection: return stages::intersection;
   case opcode::ignore_intersection:
   case opcode::terminate_ray: return stages::any_hit;
   case opcode::emit_mesh_tasks: return stages::task;
   case opcode::set_mesh_outputs: return stages::mesh;
   default: return stages::all;
   }
}

void check_order(const ir_shader &shader, const ir_memory_order &order)
{
   const bool has_model = shader.modes.uses_vulkan_memory_model;
   if (order.execution == memory_scope::workgroup || order.memory == memory_scope::workgroup)
      require_stage(shader.stage, stages::with_workgroups | stages::control, "the Workgroup scope");
   if (order.memory == memory_scope::shader_call)
      require_stage(shader.stage, stages::ray_tracing, "the ShaderCallKHR scope");
   constexpr uint16_t model_bits =
      semantics_make_available | semantics_make_visible | semantics_volatile | semantics_output;
   require(has_model ||
              (order.memory != memory_scope::queue_family && !(order.semantics & model_bits)),
           "this scope or these semantics need the Vulkan memory model");
   const bool acquires = order.semantics & (semantics_acquire | semantics_acquire_release);
   const bool releases = order.semantics & (semantics_release | semantics_acquire_release);
   require((acquires || !(order.semantics & semantics_make_visible)) &&
              (releases || !(order.semantics & semantics_make_available)),
           "MakeVisible needs Acquire, and MakeAvailable needs Release");
   require(order.memory != memory_scope::invocation || !(acquires || releases),
           "the Invocation scope orders nothing");
}

void check_payload(const ir_expression &operation, variable_mode outgoing, variable_mode incoming)
{
   const variable_mode mode = operation.operands().back()->variable()->mode;
   require(mode == outgoing || mode == incoming, "the payload has the wrong storage class");
}

stage_mask stages_of_mode(uint32_t mode)
{
   switch (mode) {
   case ExecutionModeSignedZeroInfNanPreserve:
   case ExecutionModeRoundingModeRTE: return stages::all;
   case ExecutionModeLocalSize:
   case ExecutionModeLocalSizeId: return stages::with_workgroups;
   case ExecutionModeDerivativeGroupQuadsNV:
   case ExecutionModeDerivativeGroupLinearNV: return stages::compute;
   case ExecutionModeXfb: return stages::vertex_processing;
   case ExecutionModeInvocations:
   case ExecutionModeInputPoints:
   case ExecutionModeInputLines:
   case ExecutionModeInputLinesAdjacency:
   case ExecutionModeInputTrianglesAdjacency:
   case ExecutionModeOutputLineStrip:
   case ExecutionModeOutputTriangleStrip: return stages::geometry;
   case ExecutionModeTriangles: return stages::geometry | stages::tessellation;
   case ExecutionModeQuads:
   case ExecutionModeIsolines:
   case ExecutionModePointMode:
   case ExecutionModeSpacingEqual:
   case ExecutionModeSpacingFractionalEven:
   case ExecutionModeSpacingFractionalOdd:
   case ExecutionModeVertexOrderCw:
   case ExecutionModeVertexOrderCcw: return stages::tessellation;
   case ExecutionModeOutputVertices: return stages::geometry | stages::tessellation | stages::mesh;
   case ExecutionModeOutputPoints: return stages::geometry | stages::mesh;
   case ExecutionModeOutputLinesEXT:
   case ExecutionModeOutputTrianglesEXT:
   case ExecutionModeOutputPrimitivesEXT: return stages::mesh;
   default: return stages::fragment;
   }
}

} // namespace

void require_stage(shader_stage stage, stage_mask allowed, std::string_view what)
{
   if (!(stage_bit(stage) & allowed))
      fail("{} cannot be in a {} shader", what, info(stage).name);
}

void check_operation(const ir_shader &shader, const ir_expression &operation)
{
   require_stage(shader.stage, stages_of_operation(operation.op, shader.modes), "this instruction");
   if (info(operation.op).payload == payload_kind::order)
      check_order(shader, operation.payload.order);
   switch (operation.op) {
   case opcode::begin_interlock:
   case opcode::end_interlock:
      require(shader.modes.interlock != interlock_mode::none,
              "an interlock needs its execution mode");
      break;
   case opcode::trace_ray:
      check_payload(operation, variable_mode::ray_payload, variable_mode::incoming_ray_payload);
      break;
   case opcode::execute_callable:
      check_payload(operation, variable_mode::callable_data, variable_mode::incoming_callable_data);
      break;
   case opcode::emit_mesh_tasks:
      if (operation.operand_count == 4)
         check_payload(operation, variable_mode::task_payload, variable_mode::task_payload);
      break;
   default: break;
   }
}

void check_execution_mode(shader_stage stage, uint32_t mode)
{
   require_stage(stage, stages_of_mode(mode), "this execution mode");
}

void check_modes(const ir_shader &shader, bool is_for_opengl)
{
   const ir_modes &modes = shader.modes;
   const stage_mask stage = stage_bit(shader.stage);
   if (stage & stages::with_workgroups) {
      uint64_t invocations = 1;
      for (const uint32_t size : modes.workgroup_size) {
         require(size > 0, "the entry point needs a workgroup size, of at least 1 each way");
         invocations *= size;
         require(invocations <= UINT16_MAX, "the workgroup is larger than any device allows");
      }
   }
   require(stage != stages::fragment || modes.is_origin_upper_left || is_for_opengl,
           "Vulkan needs a fragment shader to declare OriginUpperLeft");
   require(!modes.is_pixel_center_integer || is_for_opengl, "Vulkan forbids PixelCenterInteger");
   require(stage != stages::geometry || modes.input_primitive != primitive_kind::none,
           "the entry point needs an input primitive");
   if (stage & (stages::geometry | stages::mesh))
      require(modes.output_primitive != primitive_kind::none && modes.output_vertices >= 0,
              "the entry point needs an output primitive and OutputVertices");
   require(stage != stages::mesh || modes.output_primitives >= 0,
           "the entry point needs OutputPrimitivesEXT");
}

} // namespace tepui::spirv_reader
