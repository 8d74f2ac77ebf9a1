#pragma once

#include "compiler/ir/shader.h"

#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/spirv.hpp>

/// How the IR's words are said in SPIR-V. The reader and the writer share every table.
namespace tepui {

constexpr uint32_t spirv_version(unsigned major, unsigned minor)
{
   return major << 16 | minor << 8;
}

/// What an instruction has beside the operands of its IR operation.
enum class spirv_form : uint8_t {
   core,
   /// Its two operands come in the other order.
   swapped,
   /// It is of GLSL.std.450.
   extended,
   /// A scope and semantics follow the pointer.
   atomic,
   /// The subgroup scope comes first.
   subgroup,
   /// The opcode is an ir_reduction's. The scope and a GroupOperation come first.
   reduction,
};

/// A row of operations.inc.
struct spirv_operation {
   spirv_form form;
   opcode op;
   uint8_t domain;
   uint16_t instruction;
};

// Each of these gives null if there is no such row.

/// The first row for an operation whose T has this base type.
const spirv_operation *find_spirv_operation(opcode op, base_type base);
const spirv_operation *find_spirv_operation(opcode op, base_type base, spirv_form form);
const spirv_operation *find_core_instruction(uint32_t instruction);
const spirv_operation *find_extended_instruction(uint32_t instruction);

template <typename Ours, typename Theirs>
struct spirv_pair {
   Ours ours;
   Theirs theirs;
};

/// Both directions take the first row that matches.
template <typename Ours, typename Theirs, size_t Count>
constexpr std::optional<Theirs> to_spirv(const spirv_pair<Ours, Theirs> (&table)[Count], Ours ours)
{
   for (const auto &row : table) {
      if (row.ours == ours)
         return row.theirs;
   }
   return std::nullopt;
}

template <typename Ours, typename Theirs, size_t Count>
constexpr std::optional<Ours> from_spirv(const spirv_pair<Ours, Theirs> (&table)[Count],
                                         uint32_t theirs)
{
   for (const auto &row : table) {
      if (uint32_t(row.theirs) == theirs)
         return row.ours;
   }
   return std::nullopt;
}

inline constexpr spirv_pair<shader_stage, spv::ExecutionModel> spirv_execution_models[] = {
   {shader_stage::vertex, spv::ExecutionModelVertex},
   {shader_stage::tessellation_control, spv::ExecutionModelTessellationControl},
   {shader_stage::tessellation_evaluation, spv::ExecutionModelTessellationEvaluation},
   {shader_stage::geometry, spv::ExecutionModelGeometry},
   {shader_stage::task, spv::ExecutionModelTaskEXT},
   {shader_stage::mesh, spv::ExecutionModelMeshEXT},
   {shader_stage::fragment, spv::ExecutionModelFragment},
   {shader_stage::compute, spv::ExecutionModelGLCompute},
   {shader_stage::ray_generation, spv::ExecutionModelRayGenerationKHR},
   {shader_stage::intersection, spv::ExecutionModelIntersectionKHR},
   {shader_stage::any_hit, spv::ExecutionModelAnyHitKHR},
   {shader_stage::closest_hit, spv::ExecutionModelClosestHitKHR},
   {shader_stage::miss, spv::ExecutionModelMissKHR},
   {shader_stage::callable, spv::ExecutionModelCallableKHR},
};

/// Before SPIR-V 1.3 a storage buffer is in Uniform, and its block is a BufferBlock.
inline constexpr spirv_pair<variable_mode, spv::StorageClass> spirv_storage_classes[] = {
   {variable_mode::local, spv::StorageClassFunction},
   {variable_mode::input, spv::StorageClassInput},
   {variable_mode::output, spv::StorageClassOutput},
   {variable_mode::global, spv::StorageClassPrivate},
   {variable_mode::uniform, spv::StorageClassUniformConstant},
   {variable_mode::uniform, spv::StorageClassAtomicCounter},
   {variable_mode::uniform_buffer, spv::StorageClassUniform},
   {variable_mode::push_constant, spv::StorageClassPushConstant},
   {variable_mode::shader_record, spv::StorageClassShaderRecordBufferKHR},
   {variable_mode::storage_buffer, spv::StorageClassStorageBuffer},
   {variable_mode::shared, spv::StorageClassWorkgroup},
   {variable_mode::task_payload, spv::StorageClassTaskPayloadWorkgroupEXT},
   {variable_mode::ray_payload, spv::StorageClassRayPayloadKHR},
   {variable_mode::incoming_ray_payload, spv::StorageClassIncomingRayPayloadKHR},
   {variable_mode::hit_attribute, spv::StorageClassHitAttributeKHR},
   {variable_mode::callable_data, spv::StorageClassCallableDataKHR},
   {variable_mode::incoming_callable_data, spv::StorageClassIncomingCallableDataKHR},
};

inline constexpr spirv_pair<builtin_variable, spv::BuiltIn> spirv_builtins[] = {
#define BUILTIN(name, spirv) {builtin_variable::name, spv::BuiltIn##spirv},
#define OPENGL_BUILTIN(name)
#include "compiler/ir/builtin_variables.inc"
};

inline constexpr spirv_pair<image_dimension, spv::Dim> spirv_dimensions[] = {
   {image_dimension::d2, spv::Dim2D},
   {image_dimension::d1, spv::Dim1D},
   {image_dimension::d3, spv::Dim3D},
   {image_dimension::cube, spv::DimCube},
   {image_dimension::rectangle, spv::DimRect},
   {image_dimension::buffer, spv::DimBuffer},
   {image_dimension::subpass, spv::DimSubpassData},
};

inline constexpr spirv_pair<memory_scope, spv::Scope> spirv_scopes[] = {
   {memory_scope::invocation, spv::ScopeInvocation},
   {memory_scope::subgroup, spv::ScopeSubgroup},
   {memory_scope::workgroup, spv::ScopeWorkgroup},
   {memory_scope::shader_call, spv::ScopeShaderCallKHR},
   {memory_scope::queue_family, spv::ScopeQueueFamily},
   {memory_scope::device, spv::ScopeDevice},
};

inline constexpr spirv_pair<memory_access, spv::Decoration> spirv_access_decorations[] = {
   {access_coherent, spv::DecorationCoherent},     {access_volatile, spv::DecorationVolatile},
   {access_restrict, spv::DecorationRestrict},     {access_readonly, spv::DecorationNonWritable},
   {access_writeonly, spv::DecorationNonReadable},
};

inline constexpr spirv_pair<interpolation_mode, spv::Decoration> spirv_interpolations[] = {
   {interpolation_mode::flat, spv::DecorationFlat},
   {interpolation_mode::noperspective, spv::DecorationNoPerspective},
   {interpolation_mode::per_vertex, spv::DecorationPerVertexKHR},
};

inline constexpr spirv_pair<primitive_kind, spv::ExecutionMode> spirv_input_primitives[] = {
   {primitive_kind::points, spv::ExecutionModeInputPoints},
   {primitive_kind::lines, spv::ExecutionModeInputLines},
   {primitive_kind::lines_adjacency, spv::ExecutionModeInputLinesAdjacency},
   {primitive_kind::triangles, spv::ExecutionModeTriangles},
   {primitive_kind::triangles_adjacency, spv::ExecutionModeInputTrianglesAdjacency},
   {primitive_kind::quads, spv::ExecutionModeQuads},
   {primitive_kind::isolines, spv::ExecutionModeIsolines},
};

inline constexpr spirv_pair<primitive_kind, spv::ExecutionMode> spirv_output_primitives[] = {
   {primitive_kind::points, spv::ExecutionModeOutputPoints},
   {primitive_kind::line_strip, spv::ExecutionModeOutputLineStrip},
   {primitive_kind::triangle_strip, spv::ExecutionModeOutputTriangleStrip},
   {primitive_kind::lines, spv::ExecutionModeOutputLinesEXT},
   {primitive_kind::triangles, spv::ExecutionModeOutputTrianglesEXT},
};

inline constexpr spirv_pair<tessellation_spacing, spv::ExecutionMode> spirv_spacings[] = {
   {tessellation_spacing::equal, spv::ExecutionModeSpacingEqual},
   {tessellation_spacing::fractional_even, spv::ExecutionModeSpacingFractionalEven},
   {tessellation_spacing::fractional_odd, spv::ExecutionModeSpacingFractionalOdd},
};

inline constexpr spirv_pair<vertex_order, spv::ExecutionMode> spirv_vertex_orders[] = {
   {vertex_order::cw, spv::ExecutionModeVertexOrderCw},
   {vertex_order::ccw, spv::ExecutionModeVertexOrderCcw},
};

inline constexpr spirv_pair<depth_layout, spv::ExecutionMode> spirv_depth_layouts[] = {
   {depth_layout::greater, spv::ExecutionModeDepthGreater},
   {depth_layout::less, spv::ExecutionModeDepthLess},
   {depth_layout::unchanged, spv::ExecutionModeDepthUnchanged},
};

inline constexpr spirv_pair<interlock_mode, spv::ExecutionMode> spirv_interlocks[] = {
   {interlock_mode::pixel_ordered, spv::ExecutionModePixelInterlockOrderedEXT},
   {interlock_mode::pixel_unordered, spv::ExecutionModePixelInterlockUnorderedEXT},
   {interlock_mode::sample_ordered, spv::ExecutionModeSampleInterlockOrderedEXT},
   {interlock_mode::sample_unordered, spv::ExecutionModeSampleInterlockUnorderedEXT},
};

inline constexpr spirv_pair<derivative_group, spv::ExecutionMode> spirv_derivative_groups[] = {
   {derivative_group::quads, spv::ExecutionModeDerivativeGroupQuadsNV},
   {derivative_group::linear, spv::ExecutionModeDerivativeGroupLinearNV},
};

/// The execution modes that are one flag.
inline constexpr spirv_pair<bool ir_modes::*, spv::ExecutionMode> spirv_mode_flags[] = {
   {&ir_modes::is_point_mode, spv::ExecutionModePointMode},
   {&ir_modes::has_transform_feedback, spv::ExecutionModeXfb},
   {&ir_modes::is_origin_upper_left, spv::ExecutionModeOriginUpperLeft},
   {&ir_modes::is_pixel_center_integer, spv::ExecutionModePixelCenterInteger},
   {&ir_modes::has_early_fragment_tests, spv::ExecutionModeEarlyFragmentTests},
   {&ir_modes::has_post_depth_coverage, spv::ExecutionModePostDepthCoverage},
};

struct spirv_derivative {
   opcode op;
   derivative_precision precision;

   bool operator==(const spirv_derivative &) const = default;
};

inline constexpr spirv_pair<spirv_derivative, spv::Op> spirv_derivatives[] = {
   {{opcode::derivative_x, derivative_precision::any}, spv::OpDPdx},
   {{opcode::derivative_y, derivative_precision::any}, spv::OpDPdy},
   {{opcode::fwidth, derivative_precision::any}, spv::OpFwidth},
   {{opcode::derivative_x, derivative_precision::coarse}, spv::OpDPdxCoarse},
   {{opcode::derivative_y, derivative_precision::coarse}, spv::OpDPdyCoarse},
   {{opcode::fwidth, derivative_precision::coarse}, spv::OpFwidthCoarse},
   {{opcode::derivative_x, derivative_precision::fine}, spv::OpDPdxFine},
   {{opcode::derivative_y, derivative_precision::fine}, spv::OpDPdyFine},
   {{opcode::fwidth, derivative_precision::fine}, spv::OpFwidthFine},
};

/// A reduction with a cluster size is a ClusteredReduce.
inline constexpr spirv_pair<opcode, spv::GroupOperation> spirv_group_operations[] = {
   {opcode::subgroup_reduce, spv::GroupOperationReduce},
   {opcode::subgroup_reduce, spv::GroupOperationClusteredReduce},
   {opcode::subgroup_inclusive_scan, spv::GroupOperationInclusiveScan},
   {opcode::subgroup_exclusive_scan, spv::GroupOperationExclusiveScan},
};

/// Of OpGroupNonUniformBallotBitCount.
inline constexpr spirv_pair<opcode, spv::GroupOperation> spirv_ballot_counts[] = {
   {opcode::ballot_bit_count, spv::GroupOperationReduce},
   {opcode::ballot_inclusive_bit_count, spv::GroupOperationInclusiveScan},
   {opcode::ballot_exclusive_bit_count, spv::GroupOperationExclusiveScan},
};

inline constexpr spirv_pair<ray_query_property, spv::Op> spirv_ray_query_properties[] = {
   {ray_query_property::t_min, spv::OpRayQueryGetRayTMinKHR},
   {ray_query_property::flags, spv::OpRayQueryGetRayFlagsKHR},
   {ray_query_property::world_ray_direction, spv::OpRayQueryGetWorldRayDirectionKHR},
   {ray_query_property::world_ray_origin, spv::OpRayQueryGetWorldRayOriginKHR},
   {ray_query_property::candidate_aabb_opaque,
    spv::OpRayQueryGetIntersectionCandidateAABBOpaqueKHR},
   {ray_query_property::intersection_type, spv::OpRayQueryGetIntersectionTypeKHR},
   {ray_query_property::t, spv::OpRayQueryGetIntersectionTKHR},
   {ray_query_property::instance_custom_index,
    spv::OpRayQueryGetIntersectionInstanceCustomIndexKHR},
   {ray_query_property::instance_id, spv::OpRayQueryGetIntersectionInstanceIdKHR},
   {ray_query_property::shader_record_offset,
    spv::OpRayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR},
   {ray_query_property::geometry_index, spv::OpRayQueryGetIntersectionGeometryIndexKHR},
   {ray_query_property::primitive_index, spv::OpRayQueryGetIntersectionPrimitiveIndexKHR},
   {ray_query_property::barycentrics, spv::OpRayQueryGetIntersectionBarycentricsKHR},
   {ray_query_property::front_face, spv::OpRayQueryGetIntersectionFrontFaceKHR},
   {ray_query_property::object_ray_direction, spv::OpRayQueryGetIntersectionObjectRayDirectionKHR},
   {ray_query_property::object_ray_origin, spv::OpRayQueryGetIntersectionObjectRayOriginKHR},
   {ray_query_property::object_to_world, spv::OpRayQueryGetIntersectionObjectToWorldKHR},
   {ray_query_property::world_to_object, spv::OpRayQueryGetIntersectionWorldToObjectKHR},
};

} // namespace tepui
