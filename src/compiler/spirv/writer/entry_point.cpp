#include "compiler/spirv/writer/interface.h"

#include <algorithm>

namespace tepui::spirv_output {
namespace {

using namespace spv;

bool has_workgroups(shader_stage stage)
{
   return stage == shader_stage::compute || stage == shader_stage::task ||
          stage == shader_stage::mesh;
}

} // namespace

void interface_writer::begin()
{
   const shader_stage stage = shader.stage;
   // Each of the others implies Shader, but tools look for it.
   module.require(CapabilityShader);
   if (stage == shader_stage::geometry) {
      module.require(CapabilityGeometry);
   } else if (stage == shader_stage::tessellation_control ||
              stage == shader_stage::tessellation_evaluation) {
      module.require(CapabilityTessellation);
   } else if (stage == shader_stage::task || stage == shader_stage::mesh) {
      module.require_version(spirv_version(1, 4), "a task or mesh shader");
      module.require(CapabilityMeshShadingEXT);
   } else if (stage >= shader_stage::ray_generation) {
      module.require_version(spirv_version(1, 4), "a ray-tracing shader");
      module.require(CapabilityRayTracingKHR);
   }
   if (shader.modes.culls_ray_primitives) {
      // It exists only under ray tracing or ray queries, even if no query is left.
      if (stage < shader_stage::ray_generation)
         module.require(CapabilityRayQueryKHR);
      module.require(CapabilityRayTraversalPrimitiveCullingKHR);
   }
   if (shader.modes.uses_vulkan_memory_model) {
      if (!module.is_for_vulkan())
         module.refuse("OpenGL's SPIR-V cannot use Vulkan's memory model");
      module.require(CapabilityVulkanMemoryModel);
   }
}

/// The WorkgroupSize built-in overrides LocalSize in every version, whereas LocalSizeId takes a
/// feature of Vulkan 1.3.
spirv_id interface_writer::workgroup_size()
{
   if (workgroup_size_id != 0)
      return workgroup_size_id;
   const spirv_id uint = types.of(base_type::uint32);
   spirv_id sizes[3];
   bool is_specialized = false;
   for (unsigned i = 0; i < 3; i++) {
      const ir_variable *constant = shader.modes.workgroup_size_constants[i];
      sizes[i] = constant ? bindings[constant->id].id
                          : types.uint_constant(std::max(shader.modes.workgroup_size[i], 1U));
      if (constant && constant->type->base != base_type::uint32) {
         sizes[i] =
            module.declare_once(OpSpecConstantOp, uint, {OpIAdd, sizes[i], types.uint_constant(0)});
      }
      is_specialized |= constant != nullptr;
   }
   workgroup_size_id =
      module.declare_once(is_specialized ? OpSpecConstantComposite : OpConstantComposite,
                          types.of(base_type::uint32, 3), {sizes[0], sizes[1], sizes[2]});
   if (is_specialized)
      module.decorate(workgroup_size_id, DecorationBuiltIn, {BuiltInWorkgroupSize});
   return workgroup_size_id;
}

void interface_writer::add_mode(ExecutionMode mode, words arguments)
{
   module.add(section::entry_point, OpExecutionMode, {entry_function, mode}, arguments);
}

void interface_writer::write_entry_point(spirv_id function)
{
   const ir_modes &modes = shader.modes;
   entry_function = function;
   module.add(section::entry_point, OpMemoryModel,
              {module.has(CapabilityPhysicalStorageBufferAddresses)
                  ? AddressingModelPhysicalStorageBuffer64
                  : AddressingModelLogical,
               modes.uses_vulkan_memory_model ? MemoryModelVulkan : MemoryModelGLSL450});
   module.add_with_text(section::entry_point, OpEntryPoint,
                        {*to_spirv(spirv_execution_models, shader.stage), function},
                        shader.entry->name, {listed_variables});

   if (has_workgroups(shader.stage))
      write_workgroup_modes();
   if (shader.stage == shader_stage::fragment)
      write_fragment_modes();
   else if (shader.stage <= shader_stage::mesh && shader.stage != shader_stage::task)
      write_primitive_modes();
}

void interface_writer::write_workgroup_modes()
{
   const ir_modes &modes = shader.modes;
   if (modes.has_variable_workgroup_size)
      module.refuse("SPIR-V has no variable workgroup size");
   add_mode(ExecutionModeLocalSize,
            {std::max(modes.workgroup_size[0], 1U), std::max(modes.workgroup_size[1], 1U),
             std::max(modes.workgroup_size[2], 1U)});
   if (std::ranges::any_of(modes.workgroup_size_constants, std::identity{}))
      workgroup_size();
   if (const auto mode = to_spirv(spirv_derivative_groups, modes.derivatives)) {
      module.require(modes.derivatives == derivative_group::quads
                        ? CapabilityComputeDerivativeGroupQuadsNV
                        : CapabilityComputeDerivativeGroupLinearNV);
      add_mode(*mode);
   }
}

void interface_writer::write_primitive_modes()
{
   ir_modes modes = shader.modes;
   const bool is_geometry = shader.stage == shader_stage::geometry;
   const bool is_mesh = shader.stage == shader_stage::mesh;
   if ((is_geometry || is_mesh) &&
       (modes.output_primitive == primitive_kind::none || modes.output_vertices < 0))
      module.refuse("SPIR-V needs the output primitive and the greatest number of vertices");
   if (is_geometry && modes.input_primitive == primitive_kind::none)
      module.refuse("SPIR-V needs the input primitive");
   if (is_mesh && (modes.output_vertices == 0 || modes.output_primitives <= 0))
      module.refuse("Vulkan needs a mesh to have room for a vertex and a primitive");

   // SPIR-V has no defaults for these, where GLSL has.
   if (shader.stage == shader_stage::tessellation_evaluation && module.options.source_version) {
      if (modes.spacing == tessellation_spacing::none)
         modes.spacing = tessellation_spacing::equal;
      if (modes.order == vertex_order::none)
         modes.order = vertex_order::ccw;
   }
   for (const std::optional<ExecutionMode> mode :
        {to_spirv(spirv_input_primitives, modes.input_primitive),
         to_spirv(spirv_output_primitives, modes.output_primitive),
         to_spirv(spirv_spacings, modes.spacing), to_spirv(spirv_vertex_orders, modes.order)}) {
      if (mode)
         add_mode(*mode);
   }
   if (modes.is_point_mode)
      add_mode(ExecutionModePointMode);
   if (is_geometry)
      add_mode(ExecutionModeInvocations, {std::max(modes.invocations, 1U)});
   if (modes.output_vertices >= 0)
      add_mode(ExecutionModeOutputVertices, {uint32_t(modes.output_vertices)});
   if (is_mesh)
      add_mode(ExecutionModeOutputPrimitivesEXT, {uint32_t(modes.output_primitives)});
   if (modes.has_transform_feedback || module.has(CapabilityTransformFeedback)) {
      module.require(CapabilityTransformFeedback);
      add_mode(ExecutionModeXfb);
   }
}

void interface_writer::write_fragment_modes()
{
   const ir_modes &modes = shader.modes;
   const bool is_upper_left = modes.is_origin_upper_left || module.is_for_vulkan();
   add_mode(is_upper_left ? ExecutionModeOriginUpperLeft : ExecutionModeOriginLowerLeft);
   if (modes.is_pixel_center_integer) {
      if (module.is_for_vulkan())
         module.refuse("Vulkan has no pixel_center_integer");
      add_mode(ExecutionModePixelCenterInteger);
   }
   if (modes.has_early_fragment_tests || modes.has_post_depth_coverage)
      add_mode(ExecutionModeEarlyFragmentTests);
   if (modes.has_post_depth_coverage) {
      module.require(CapabilitySampleMaskPostDepthCoverage);
      add_mode(ExecutionModePostDepthCoverage);
   }
   if (writes_depth)
      add_mode(ExecutionModeDepthReplacing);
   if (const std::optional<ExecutionMode> mode = to_spirv(spirv_depth_layouts, modes.depth))
      add_mode(*mode);
   if (module.has(CapabilityStencilExportEXT))
      add_mode(ExecutionModeStencilRefReplacingEXT);

   interlock_mode interlock = modes.interlock;
   if (uses_interlock && interlock == interlock_mode::none)
      interlock = interlock_mode::pixel_ordered;
   if (const std::optional<ExecutionMode> mode = to_spirv(spirv_interlocks, interlock)) {
      module.require(interlock <= interlock_mode::pixel_unordered
                        ? CapabilityFragmentShaderPixelInterlockEXT
                        : CapabilityFragmentShaderSampleInterlockEXT);
      add_mode(*mode);
   }
}

} // namespace tepui::spirv_output
