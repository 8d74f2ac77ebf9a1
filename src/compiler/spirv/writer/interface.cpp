#include "compiler/spirv/writer/interface.h"

#include <algorithm>

namespace tepui::spirv_output {
namespace {

using namespace spv;

bool is_stage_interface(const ir_variable &variable)
{
   return variable.mode == variable_mode::input || variable.mode == variable_mode::output;
}

bool is_resource(const ir_variable &variable)
{
   return variable.mode == variable_mode::uniform ||
          variable.mode == variable_mode::uniform_buffer ||
          variable.mode == variable_mode::storage_buffer;
}

bool has_location(const ir_member &member)
{
   return member.qualifiers.location != ir_qualifiers::unset;
}

/// A block that has no instance name goes by the name of its type.
std::string_view display_name(const ir_variable &variable)
{
   if (variable.name && *variable.name)
      return variable.name;
   const char *name = variable.type->without_arrays()->name;
   return name ? name : "";
}

/// Vulkan has a fragment shader say that it does not interpolate these, even for built-ins.
bool is_never_interpolated(const ir_type &type)
{
   const ir_type &element = *type.without_arrays();
   return element.is_integer() || element.base == base_type::float64;
}

constexpr spirv_pair<builtin_variable, Capability> builtin_capabilities[] = {
   {builtin_variable::clip_distance, CapabilityClipDistance},
   {builtin_variable::cull_distance, CapabilityCullDistance},
   {builtin_variable::base_vertex, CapabilityDrawParameters},
   {builtin_variable::base_instance, CapabilityDrawParameters},
   {builtin_variable::draw_index, CapabilityDrawParameters},
   {builtin_variable::device_index, CapabilityDeviceGroup},
   {builtin_variable::view_index, CapabilityMultiView},
   {builtin_variable::sample_id, CapabilitySampleRateShading},
   {builtin_variable::sample_position, CapabilitySampleRateShading},
   {builtin_variable::frag_stencil_ref, CapabilityStencilExportEXT},
   {builtin_variable::fully_covered, CapabilityFragmentFullyCoveredEXT},
   {builtin_variable::frag_size, CapabilityFragmentDensityEXT},
   {builtin_variable::frag_invocation_count, CapabilityFragmentDensityEXT},
   {builtin_variable::bary_coord, CapabilityFragmentBarycentricKHR},
   {builtin_variable::bary_coord_no_perspective, CapabilityFragmentBarycentricKHR},
   {builtin_variable::shading_rate, CapabilityFragmentShadingRateKHR},
   {builtin_variable::primitive_shading_rate, CapabilityFragmentShadingRateKHR},
   {builtin_variable::num_subgroups, CapabilityGroupNonUniform},
   {builtin_variable::subgroup_id, CapabilityGroupNonUniform},
};

bool is_subgroup_mask(builtin_variable builtin)
{
   return builtin >= builtin_variable::subgroup_eq_mask &&
          builtin <= builtin_variable::subgroup_lt_mask;
}

bool is_subgroup_index(builtin_variable builtin)
{
   return builtin == builtin_variable::subgroup_size ||
          builtin == builtin_variable::subgroup_invocation_id;
}

/// The members that glslang gives gl_PerVertex, used or not.
bool is_per_vertex(builtin_variable builtin)
{
   return builtin >= builtin_variable::position && builtin <= builtin_variable::cull_distance;
}

} // namespace

void interface_writer::declare_interface()
{
   for (const ir_variable *variable : shader.variables) {
      const bool is_private = variable->belongs_to_function() ||
                              variable->mode == variable_mode::global ||
                              variable->mode == variable_mode::constant;
      const bool is_kept = is_stage_interface(*variable) || !module.options.optimizes;
      if (is_kept && !is_private && !variable->is_implicit)
         declare(*variable);
   }
}

const binding &interface_writer::declare(const ir_variable &variable)
{
   binding &bound = bindings[variable.id];
   if (bound.is_bound)
      return bound;
   const source_location mentioned_at = module.location;
   if (variable.declared_at.is_known() && !variable.is_implicit)
      module.location = variable.declared_at;

   if (variable.mode == variable_mode::constant)
      bound.id = types.constant(variable.type, variable.initializer->payload.values);
   else if (variable.qualifiers.builtin == builtin_variable::workgroup_size)
      bound.id = workgroup_size();
   else
      bound = declare_in_memory(variable);
   bound.is_bound = true;
   module.location = mentioned_at;
   return bound;
}

StorageClass interface_writer::storage_of(const ir_variable &variable)
{
   if (variable.type->without_arrays()->base == base_type::atomic_counter)
      return StorageClassAtomicCounter;
   if (variable.mode == variable_mode::storage_buffer && !module.is_at_least(1, 3))
      return StorageClassUniform;
   // A function's ray query: every query is private, so that one pointer type passes any.
   if (variable.belongs_to_function())
      return StorageClassPrivate;
   return *to_spirv(spirv_storage_classes, variable.mode);
}

binding interface_writer::declare_in_memory(const ir_variable &variable)
{
   const ir_type &element = *variable.type->without_arrays();
   binding bound{.is_pointer = true,
                 .access = variable.qualifiers.access,
                 .storage = storage_of(variable),
                 .form = {.format = variable.qualifiers.format}};
   bound.form.is_loose_uniform =
      variable.mode == variable_mode::uniform && types.contains(variable.type, base_type::boolean);
   if (element.is_block && is_stage_interface(variable)) {
      declare_stage_block(variable);
   } else if (element.is_structure() && element.layout && variable.mode > variable_mode::uniform) {
      const bool is_old_buffer =
         variable.mode == variable_mode::storage_buffer && bound.storage == StorageClassUniform;
      bound.form.role = is_old_buffer ? block_role::buffer_block : block_role::block;
   }
   if (is_resource(variable))
      check_resource(variable);
   else if (variable.mode == variable_mode::push_constant && !module.is_for_vulkan())
      module.refuse("OpenGL's SPIR-V has no push constants");
   else if (variable.type->is_unsized_array())
      module.refuse("SPIR-V needs the size of the array '{}'", display_name(variable));

   const spirv_id type = types.of(variable.type, bound.form);
   spirv_id initializer = 0;
   if (variable.initializer && variable.mode == variable_mode::shared)
      initializer = module.declare_once(OpConstantNull, type, {});
   else if (variable.initializer)
      initializer = types.constant(variable.type, variable.initializer->payload.values, bound.form);
   bound.id = add_variable(bound.storage, type, initializer);
   describe(variable, bound.id, true);

   if (is_stage_interface(variable)) {
      decorate_stage_variable(variable, bound);
   } else if (is_resource(variable)) {
      decorate_resource(variable, bound.id);
   } else if (variable.mode == variable_mode::shared && bound.form.role != block_role::none) {
      module.require(CapabilityWorkgroupMemoryExplicitLayoutKHR);
      module.decorate(bound.id, DecorationAliased);
   }
   return bound;
}

spirv_id interface_writer::add_variable(StorageClass storage, spirv_id type, spirv_id initializer)
{
   module.check_limit(++variable_count, universal_limit::global_variables, "global variables");
   const spirv_id pointer = types.pointer(storage, type);
   const spirv_id id = module.new_id();
   if (initializer)
      module.add(section::declarations, OpVariable, {pointer, id, storage, initializer});
   else
      module.add(section::declarations, OpVariable, {pointer, id, storage});
   if (module.is_at_least(1, 4) || storage == StorageClassInput || storage == StorageClassOutput)
      listed_variables.push_back(id);
   return id;
}

spirv_id interface_writer::table(const ir_type *type, spirv_id constant)
{
   spirv_id &id = module.known.find({OpVariable, constant});
   if (id == 0) {
      id = add_variable(StorageClassPrivate, types.of(type), constant);
      if (module.is_at_least(1, 4))
         module.decorate(id, DecorationNonWritable);
   }
   return id;
}

void interface_writer::describe(const ir_variable &variable, spirv_id id, bool is_pointer)
{
   module.name(id, variable.name);
   if (is_relaxed(*variable.type, variable.qualifiers.precision))
      module.decorate(id, DecorationRelaxedPrecision);
   if (!variable.type->without_arrays()->is_reference())
      return;
   const bool is_restrict = variable.qualifiers.access & access_restrict;
   if (is_pointer)
      module.decorate(id, is_restrict ? DecorationRestrictPointer : DecorationAliasedPointer);
   else
      module.decorate(id, is_restrict ? DecorationRestrict : DecorationAliased);
}

void interface_writer::check_resource(const ir_variable &variable)
{
   const std::string_view name = display_name(variable);
   if (!variable.state_slots().empty())
      module.refuse("SPIR-V has no built-in uniforms, such as '{}'", name);
   if (!module.is_for_vulkan()) {
      if (variable.type->is_unsized_array())
         module.refuse("OpenGL's SPIR-V needs the size of the array '{}'", name);
      return;
   }
   if (variable.mode == variable_mode::uniform && !variable.type->without_arrays()->is_opaque())
      module.refuse("Vulkan has only opaque uniforms outside blocks, and '{}' is not one", name);
   if (variable.type->is_array() && variable.type->element->is_array())
      module.refuse("Vulkan has no arrays of arrays of resources, such as '{}'", name);
   if (variable.binding == ir_variable::unset)
      module.log.error(module.location, "Vulkan needs a binding for '{}'", name);
   if (variable.type->is_unsized_array())
      module.require(CapabilityRuntimeDescriptorArray);
}

void interface_writer::decorate_resource(const ir_variable &variable, spirv_id id)
{
   const ir_type &element = *variable.type->without_arrays();
   if (module.is_for_vulkan())
      module.decorate(id, DecorationDescriptorSet, {variable.set});
   else if (variable.mode == variable_mode::uniform && variable.qualifiers.location >= 0)
      module.decorate(id, DecorationLocation, {uint32_t(variable.qualifiers.location)});
   if (variable.binding != ir_variable::unset)
      module.decorate(id, DecorationBinding, {uint32_t(variable.binding)});

   const uint32_t number = std::max(variable.number, 0);
   const bool is_image = element.base == base_type::image;
   if (element.base == base_type::atomic_counter) {
      module.decorate(id, DecorationOffset, {number});
   } else if (is_image && element.shape.dimension == image_dimension::subpass) {
      module.decorate(id, DecorationInputAttachmentIndex, {number});
   } else if (is_image || variable.mode == variable_mode::storage_buffer) {
      uint8_t on_every_member = element.members.empty() ? 0 : UINT8_MAX;
      for (const ir_member &member : element.members)
         on_every_member &= member.qualifiers.access;
      uint8_t access = variable.qualifiers.access & ~on_every_member;
      // SPIR-V allows these two through one level of arrays only.
      if (variable.type->is_array() && variable.type->element->is_array())
         access &= ~(access_readonly | access_writeonly);
      decorate_access(module, shader, access, id);
   }
}

void interface_writer::decorate(decorated target, Decoration decoration, words arguments)
{
   if (target.member) {
      module.add(section::annotations, OpMemberDecorate, {target.id, *target.member, decoration},
                 arguments);
   } else {
      module.decorate(target.id, decoration, arguments);
   }
}

/// A built-in that nothing mentions could ask for a capability, or be unknown to SPIR-V. The usual
/// four stay, since Vulkan matches this block between stages member by member.
uint64_t interface_writer::kept_members(const ir_type &block) const
{
   if (!is_builtin_block(block))
      return UINT64_MAX;
   uint64_t kept = uses.mentioned_members(block);
   for (size_t i = 0; i < block.members.size(); i++) {
      const ir_qualifiers &qualifiers = block.members[i].qualifiers;
      const bool is_usual =
         is_per_vertex(qualifiers.builtin) && !block.members[i].type->is_unsized_array();
      if (is_usual || qualifiers.xfb_offset != ir_qualifiers::unset)
         kept |= uint64_t{1} << i;
   }
   return kept ? kept : 1;
}

void interface_writer::declare_stage_block(const ir_variable &variable)
{
   const ir_type &block = *variable.type->without_arrays();
   if (types.is_declared(block))
      return;
   const uint64_t kept = kept_members(block);
   const spirv_id id = types.declare_interface_block(block, kept);

   // Vulkan wants a location on the variable or on every member, never on both.
   const bool locates_members = std::ranges::any_of(block.members, has_location);
   int32_t next_location = variable.qualifiers.location;
   for (uint32_t i = 0; i < block.members.size(); i++) {
      if (i < 64 && !(kept >> i & 1))
         continue;
      const ir_member &member = block.members[i];
      ir_qualifiers qualifiers = member.qualifiers;
      if (locates_members && !has_location(member))
         qualifiers.location = next_location;
      if (locates_members && qualifiers.location < 0)
         module.refuse("SPIR-V needs a location for '{}'", member.name);
      if (locates_members)
         next_location = qualifiers.location + int32_t(member.type->location_count());
      decorate_stage_value(variable, {id, types.member_position(block, i)}, *member.type,
                           qualifiers);
   }
}

void interface_writer::decorate_stage_variable(const ir_variable &variable, binding &bound)
{
   const ir_type &element = *variable.type->without_arrays();
   ir_qualifiers qualifiers = variable.qualifiers;
   if (qualifiers.is_fetched)
      module.refuse("SPIR-V cannot read the framebuffer through '{}'", display_name(variable));
   if (std::ranges::any_of(element.members, has_location) && element.is_block) {
      qualifiers.location = ir_qualifiers::unset;
   } else if (qualifiers.location < 0 && qualifiers.builtin == builtin_variable::none &&
              !is_builtin_block(element)) {
      module.log.error(module.location, "SPIR-V needs a location for '{}'", display_name(variable));
   }
   if (element.is_block) {
      // The members have these, and SPIR-V allows them in one place.
      qualifiers.xfb_offset = ir_qualifiers::unset;
      for (const ir_member &member : element.members) {
         if (member.qualifiers.xfb_offset != ir_qualifiers::unset) {
            decorate_capture(bound.id, member.qualifiers);
            break;
         }
      }
   } else if (qualifiers.xfb_offset != ir_qualifiers::unset) {
      decorate_capture(bound.id, qualifiers);
   }
   decorate_stage_value(variable, {bound.id}, *variable.type, qualifiers);

   if (variable.mode == variable_mode::output && qualifiers.stream != 0) {
      module.require(CapabilityGeometryStreams);
      module.decorate(bound.id, DecorationStream, {qualifiers.stream});
   }
   if (qualifiers.has_blend_index || qualifiers.blend_index)
      module.decorate(bound.id, DecorationIndex, {qualifiers.blend_index});
   if (is_volatile(qualifiers.builtin)) {
      bound.access |= access_volatile;
      if (!shader.modes.uses_vulkan_memory_model)
         module.decorate(bound.id, DecorationVolatile);
   }
}

void interface_writer::decorate_capture(spirv_id id, const ir_qualifiers &qualifiers)
{
   module.require(CapabilityTransformFeedback);
   module.decorate(id, DecorationXfbBuffer, {qualifiers.xfb_buffer});
   module.decorate(id, DecorationXfbStride, {shader.modes.xfb_strides[qualifiers.xfb_buffer]});
}

void interface_writer::decorate_stage_value(const ir_variable &variable, decorated target,
                                            const ir_type &type, const ir_qualifiers &qualifiers)
{
   const builtin_variable builtin = qualifiers.builtin;
   if (builtin != builtin_variable::none) {
      const std::optional<BuiltIn> known = to_spirv(spirv_builtins, builtin);
      if (!known) {
         module.refuse("SPIR-V has no equivalent of the built-in '{}'",
                       target.member ? name_of(builtin) : display_name(variable));
      }
      decorate(target, DecorationBuiltIn, {*known});
      if (!target.member || !is_per_vertex(builtin))
         use_builtin(builtin);
   } else if (qualifiers.location >= 0 && !is_builtin_block(*type.without_arrays())) {
      decorate(target, DecorationLocation, {uint32_t(qualifiers.location)});
      if (qualifiers.has_component || qualifiers.component)
         decorate(target, DecorationComponent, {qualifiers.component});
   }

   if (qualifiers.is_patch || builtin == builtin_variable::tess_level_inner ||
       builtin == builtin_variable::tess_level_outer)
      decorate(target, DecorationPatch);
   if (qualifiers.is_per_primitive) {
      module.require(CapabilityMeshShadingEXT);
      decorate(target, DecorationPerPrimitiveEXT);
   }
   if (qualifiers.is_invariant)
      decorate(target, DecorationInvariant);
   if (qualifiers.xfb_offset != ir_qualifiers::unset)
      decorate(target, DecorationOffset, {uint32_t(qualifiers.xfb_offset)});
   decorate_interpolation(variable, target, type, qualifiers);
}

void interface_writer::decorate_interpolation(const ir_variable &variable, decorated target,
                                              const ir_type &type, const ir_qualifiers &qualifiers)
{
   const bool is_input = variable.mode == variable_mode::input;
   if (shader.stage == (is_input ? shader_stage::vertex : shader_stage::fragment))
      return;

   interpolation_mode interpolation = qualifiers.interpolation;
   if (shader.stage == shader_stage::fragment && is_never_interpolated(type) &&
       interpolation != interpolation_mode::per_vertex && !target.member)
      interpolation = interpolation_mode::flat;
   if (interpolation == interpolation_mode::per_vertex)
      module.require(CapabilityFragmentBarycentricKHR);
   if (const std::optional<Decoration> decoration = to_spirv(spirv_interpolations, interpolation))
      decorate(target, *decoration);
   if (qualifiers.is_centroid)
      decorate(target, DecorationCentroid);
   if (qualifiers.is_sample) {
      module.require(CapabilitySampleRateShading);
      decorate(target, DecorationSample);
   }
}

/// VUID-StandaloneSpirv-VulkanMemoryModel-04678, and SPIR-V 1.6's rule for helper invocations.
bool interface_writer::is_volatile(builtin_variable builtin) const
{
   if (builtin == builtin_variable::helper_invocation)
      return module.is_at_least(1, 6);
   if (builtin == builtin_variable::ray_t_max)
      return shader.stage == shader_stage::intersection;
   return shader.stage >= shader_stage::ray_generation && shader.stage != shader_stage::any_hit &&
          (is_subgroup_mask(builtin) || is_subgroup_index(builtin));
}

void interface_writer::use_builtin(builtin_variable builtin)
{
   const shader_stage stage = shader.stage;
   if (const std::optional<Capability> capability = to_spirv(builtin_capabilities, builtin))
      module.require(*capability);
   if (is_subgroup_mask(builtin) || is_subgroup_index(builtin)) {
      const Capability core =
         is_subgroup_mask(builtin) ? CapabilityGroupNonUniformBallot : CapabilityGroupNonUniform;
      module.require(module.is_at_least(1, 3) ? core : CapabilitySubgroupBallotKHR);
   }

   switch (builtin) {
   case builtin_variable::point_size:
      if (stage == shader_stage::geometry)
         module.require(CapabilityGeometryPointSize);
      else if (module.has(CapabilityTessellation))
         module.require(CapabilityTessellationPointSize);
      break;
   case builtin_variable::primitive_id:
      if (stage == shader_stage::fragment)
         module.require(CapabilityGeometry);
      break;
   case builtin_variable::layer:
   case builtin_variable::viewport_index: use_layer_or_viewport(builtin); break;
   case builtin_variable::vertex_id:
   case builtin_variable::instance_id:
      if (stage == shader_stage::vertex && module.is_for_vulkan())
         module.refuse("Vulkan has gl_VertexIndex and gl_InstanceIndex, not the IDs");
      break;
   case builtin_variable::frag_depth: writes_depth = true; break;
   default: break;
   }
}

void interface_writer::use_layer_or_viewport(builtin_variable builtin)
{
   const bool is_layer = builtin == builtin_variable::layer;
   if (shader.stage == shader_stage::mesh)
      return;
   if (shader.stage == shader_stage::geometry || shader.stage == shader_stage::fragment)
      module.require(is_layer ? CapabilityGeometry : CapabilityMultiViewport);
   else if (module.is_at_least(1, 5))
      module.require(is_layer ? CapabilityShaderLayer : CapabilityShaderViewportIndex);
   else
      module.require(CapabilityShaderViewportIndexLayerEXT);
}

} // namespace tepui::spirv_output
