#include "compiler/glsl/semantics/stage_layout.h"

#include "compiler/glsl/builtins/resource_limits.h"

#include <algorithm>

namespace tepui::glsl {
namespace {

using enum shader_stage;

constexpr layout_set local_sizes = set_between(layout_id::local_size_x, layout_id::local_size_z);
constexpr layout_set workgroup_layouts =
   set_between(layout_id::local_size_x, layout_id::local_size_z_id);

uint32_t vertices_in(primitive_kind primitive)
{
   switch (primitive) {
   case primitive_kind::points: return 1;
   case primitive_kind::lines: return 2;
   case primitive_kind::triangles: return 3;
   case primitive_kind::lines_adjacency: return 4;
   case primitive_kind::triangles_adjacency: return 6;
   default: return 0;
   }
}

layout_set input_layouts(shader_stage stage)
{
   switch (stage) {
   case tessellation_evaluation: return set_between(layout_id::primitive, layout_id::point_mode);
   case geometry: return set_of(layout_id::primitive, layout_id::invocations);
   case fragment: return set_between(layout_id::early_fragment_tests, layout_id::interlock);
   case compute:
   case task:
   case mesh: return workgroup_layouts;
   default: return 0;
   }
}

layout_set output_layouts(shader_stage stage)
{
   switch (stage) {
   case tessellation_control: return set_of(layout_id::vertices);
   case geometry: return set_of(layout_id::primitive, layout_id::max_vertices);
   case mesh:
      return set_of(layout_id::primitive, layout_id::max_vertices, layout_id::max_primitives);
   case fragment: return set_of(layout_id::blend_support);
   default: return 0;
   }
}

bool is_per_primitive(const ir_variable &variable)
{
   const builtin_variable builtin = variable.qualifiers.builtin;
   return variable.qualifiers.is_per_primitive ||
          (builtin >= builtin_variable::primitive_point_indices &&
           builtin <= builtin_variable::primitive_triangle_indices);
}

} // namespace

capture_extent captured_extent(type_contents &contents, const ir_type *type)
{
   const base_set held = contents.of(type);
   const bool is_small =
      (held & bases(base_type::int32, base_type::uint32, base_type::float32)) == 0;
   const uint32_t alignment = (held & bases_of_64_bits) != 0 ? 8 : is_small ? 2 : 4;
   // Far too large for any buffer, so there is no need to look inside.
   if (type->components > INT16_MAX)
      return {type->components, alignment};
   if (type->is_array())
      return {type->length * captured_extent(contents, type->element).size, alignment};
   if (!type->is_structure())
      return {type->base <= base_type::float64 ? uint64_t(type->components) * byte_size(type->base)
                                               : 0,
              alignment};
   uint64_t size = 0;
   for (const ir_member &member : type->members) {
      const capture_extent part = captured_extent(contents, member.type);
      size = (size + part.alignment - 1) / part.alignment * part.alignment + part.size;
   }
   return {(size + alignment - 1) / alignment * alignment, alignment};
}

stage_layout::stage_layout(context &state, specialization_constants &constants)
   : state(state), constants(constants), modes(state.shader.modes),
     uniforms{state.dialect.targets_spirv() ? block_packing::std140 : block_packing::shared},
     buffers{state.dialect.targets_spirv() ? block_packing::std430 : block_packing::shared}
{
   modes.is_origin_upper_left = state.dialect.is_vulkan() && state.stage() == fragment;
}

void stage_layout::declare(const qualifier_list &list)
{
   const keyword_set interfaces =
      set_of(keyword::in, keyword::out, keyword::uniform, keyword::buffer);
   if (!state.symbols.is_global())
      return state.log.error(list.at, "a layout declaration must be at global scope");
   if (!allow_only(state, list, interfaces, ~layout_set{0}, "a declaration without a type"))
      return;
   const variable_mode mode = storage_of(state, list);
   if (mode == variable_mode::input)
      declare_inputs(list);
   else if (mode == variable_mode::output)
      declare_outputs(list);
   else if (mode == variable_mode::global && list.layouts == set_of(layout_id::primitive_culling))
      modes.culls_ray_primitives = true;
   else if (mode == variable_mode::global)
      state.log.error(list.at, "a layout declaration needs 'in', 'out', 'uniform' or 'buffer'");
   else
      declare_block_defaults(list, mode);
}

void stage_layout::declare_block_defaults(const qualifier_list &list, variable_mode mode)
{
   allow_only(state, list, storage_keywords, set_of(layout_id::packing, layout_id::row_major),
              "the default for blocks");
   block_defaults &defaults = mode == variable_mode::storage_buffer ? buffers : uniforms;
   defaults.packing = block_packing(list.get(layout_id::packing, int32_t(defaults.packing)));
   defaults.is_row_major = list.get(layout_id::row_major, defaults.is_row_major) != 0;
   if (&defaults == &uniforms && defaults.packing == block_packing::std430 &&
       !state.dialect.has(extension::EXT_scalar_block_layout)) {
      state.log.error(list.at, "uniform blocks cannot be 'std430'");
      defaults.packing = block_packing::std140;
   }
}

template <typename Mode>
void stage_layout::set_once(const qualifier_list &list, layout_id id, Mode &mode, Mode unset,
                            std::string_view what)
{
   if (!list.has(id))
      return;
   if (mode != unset && mode != Mode(list.get(id)))
      state.log.error(list.at, "{} was declared differently before", what);
   else
      mode = Mode(list.get(id));
}

void stage_layout::set_primitive(const qualifier_list &list, primitive_kind &mode, uint64_t allowed)
{
   const auto primitive = primitive_kind(list.get(layout_id::primitive, 0));
   if (primitive != primitive_kind::none && (allowed & set_of(primitive)) == 0)
      state.log.error(list.at, "'{}' is not an {} primitive of a {} shader", name_of(primitive),
                      list.has(keyword::in) ? "input" : "output", info(state.stage()).name);
   else
      set_once(list, layout_id::primitive, mode, primitive_kind::none, "the primitive");
}

bool stage_layout::is_within(const qualifier_list &list, layout_id id, int32_t least, int32_t most,
                             std::string_view name)
{
   const int32_t number = list.get(id, least);
   if (number < least || number > most)
      state.log.error(list.at, "{} must be from {} to {}, not {}", name, least, most, number);
   return number >= least && number <= most;
}

void stage_layout::declare_inputs(const qualifier_list &list)
{
   using enum primitive_kind;
   if (!allow_only(state, list, storage_keywords, input_layouts(state.stage()),
                   "the inputs of this stage"))
      return;
   set_primitive(list, modes.input_primitive,
                 state.stage() == shader_stage::geometry
                    ? set_of(points, lines, lines_adjacency, triangles, triangles_adjacency)
                    : set_of(triangles, quads, isolines));
   set_once(list, layout_id::spacing, modes.spacing, tessellation_spacing::none, "the spacing");
   set_once(list, layout_id::order, modes.order, vertex_order::none, "the vertex order");
   set_once(list, layout_id::interlock, modes.interlock, interlock_mode::none, "the interlock");
   if (is_within(list, layout_id::invocations, 1, resource_limits::max_geometry_shader_invocations,
                 "'invocations'"))
      set_once(list, layout_id::invocations, modes.invocations, 0U, "'invocations'");
   modes.is_point_mode |= list.has(layout_id::point_mode);
   modes.has_post_depth_coverage |= list.has(layout_id::post_depth_coverage);
   modes.has_early_fragment_tests |=
      list.has(layout_id::early_fragment_tests) || modes.has_post_depth_coverage;
   if ((list.layouts & workgroup_layouts) != 0)
      declare_workgroup_size(list);
   size_waiting_arrays(list.at);
}

void stage_layout::declare_outputs(const qualifier_list &list)
{
   using enum primitive_kind;
   const layout_set allowed =
      output_layouts(state.stage()) | (capture_layouts() & ~set_of(layout_id::xfb_offset));
   if (!allow_only(state, list, storage_keywords, allowed, "the outputs of this stage"))
      return;
   const bool is_mesh = state.stage() == shader_stage::mesh;
   set_primitive(list, modes.output_primitive,
                 is_mesh ? set_of(points, lines, triangles)
                         : set_of(points, line_strip, triangle_strip));
   if (is_within(list, layout_id::vertices, 1, resource_limits::max_patch_vertices, "'vertices'"))
      set_once(list, layout_id::vertices, modes.output_vertices, -1, "'vertices'");
   if (is_within(list, layout_id::max_vertices, is_mesh,
                 is_mesh ? resource_limits::max_mesh_output_vertices
                         : resource_limits::max_geometry_output_vertices,
                 "'max_vertices'"))
      set_once(list, layout_id::max_vertices, modes.output_vertices, -1, "'max_vertices'");
   if (is_within(list, layout_id::max_primitives, 1, resource_limits::max_mesh_output_primitives,
                 "'max_primitives'"))
      set_once(list, layout_id::max_primitives, modes.output_primitives, -1, "'max_primitives'");
   modes.blend_equations |= list.get(layout_id::blend_support, 0);

   ir_qualifiers defaults;
   apply_capture(list, &void_type, defaults);
   default_stream = defaults.stream;
   default_xfb_buffer = defaults.xfb_buffer;
   size_waiting_arrays(list.at);
}

void stage_layout::declare_workgroup_constant(const qualifier_list &list, unsigned axis)
{
   constexpr std::string_view names[] = {"gl_WorkGroupSize.x", "gl_WorkGroupSize.y",
                                         "gl_WorkGroupSize.z"};
   ir_variable *&constant = modes.workgroup_size_constants[axis];
   const int32_t id = list.get(layout_id(unsigned(layout_id::local_size_x_id) + axis));
   if (id != ir_variable::unset && constant && constant->number != id)
      state.log.error(list.at, "the id of {} was declared differently before", names[axis]);
   else if (id != ir_variable::unset && !constant && is_workgroup_size_used)
      state.log.error(list.at, "the id of {} must be declared before its use", names[axis]);
   else if (constant)
      constant->initializer = state.builder.uint_constant(modes.workgroup_size[axis]);
   else if (id != ir_variable::unset)
      constant = constants.create(names[axis], id,
                                  state.builder.uint_constant(modes.workgroup_size[axis]), list.at);
}

void stage_layout::declare_workgroup_size(const qualifier_list &list)
{
   // For OpenGL an axis that is left out is declared as 1. For SPIR-V it may come later.
   const bool declares_all = !state.dialect.targets_spirv() && (list.layouts & local_sizes) != 0;
   uint64_t invocations = 1;
   for (unsigned axis = 0; axis < 3; axis++) {
      const auto id = layout_id(unsigned(layout_id::local_size_x) + axis);
      uint32_t &size = modes.workgroup_size[axis];
      size = std::max(size, 1U);
      if ((list.has(id) || declares_all) &&
          is_within(list, id, 1, resource_limits::max_compute_work_group_size[axis],
                    "a workgroup size")) {
         const bool is_settled = (sized_axes >> axis & 1) != 0 || is_workgroup_size_used;
         if (is_settled && size != uint32_t(list.get(id, 1)))
            return state.log.error(list.at, "the workgroup size was declared differently before");
         size = list.get(id, 1);
         sized_axes |= 1 << axis;
      }
      invocations *= size;
      declare_workgroup_constant(list, axis);
   }
   if (invocations > resource_limits::max_compute_work_group_invocations &&
       !state.dialect.is_vulkan())
      state.log.error(list.at, "a workgroup may have {} invocations, not {}",
                      resource_limits::max_compute_work_group_invocations, invocations);
}

value stage_layout::workgroup_size(source_location at)
{
   if (modes.workgroup_size[0] == 0)
      return state.fail(at, "'gl_WorkGroupSize' is used before the workgroup size is declared");
   is_workgroup_size_used = true;
   ir_builder &builder = state.builder;
   ir_expression *axes[3];
   for (unsigned axis = 0; axis < 3; axis++) {
      ir_variable *constant = modes.workgroup_size_constants[axis];
      axes[axis] =
         constant ? builder.variable(constant) : builder.uint_constant(modes.workgroup_size[axis]);
   }
   ir_expression *size = builder.construct(vector_type(base_type::uint32, 3), axes);
   return {.tree = size,
           .at = at,
           .level = size->is_constant() ? constness::constant : constness::specialized,
           .precision = precision_level::highp,
           .height = 2};
}

bool stage_layout::is_arrayed(variable_mode mode, const ir_qualifiers &qualifiers) const
{
   const shader_stage stage = state.stage();
   if (qualifiers.is_patch)
      return false;
   if (mode == variable_mode::output)
      return stage == tessellation_control || stage == shader_stage::mesh;
   return mode == variable_mode::input &&
          ((stage >= tessellation_control && stage <= shader_stage::geometry) ||
           qualifiers.interpolation == interpolation_mode::per_vertex);
}

uint32_t stage_layout::required_length(const ir_variable &variable) const
{
   if (variable.mode == variable_mode::output)
      return std::max(is_per_primitive(variable) ? modes.output_primitives : modes.output_vertices,
                      0);
   if (state.stage() == shader_stage::geometry)
      return vertices_in(modes.input_primitive);
   return state.stage() == fragment ? 3 : resource_limits::max_patch_vertices;
}

void stage_layout::apply_length(ir_variable &variable, uint32_t length, source_location at)
{
   const ir_type *type = variable.type;
   const std::span<const int32_t> highest = variable.highest_indices();
   const bool may_be_shorter = state.stage() == fragment && type->length < length;
   if (type->length != 0 && type->length != length && !may_be_shorter) {
      state.log.error(at, "'{}' must have {} elements, not {}", variable.name, length,
                      type->length);
   } else if (!highest.empty() && highest[0] >= int32_t(length)) {
      state.log.error(at, "'{}' gets {} elements, but was indexed with {}", variable.name, length,
                      highest[0]);
   } else if (type->length == 0) {
      variable.type = state.shader.types.array(type->element, length);
      state.has_stale_types |= variable.is_statically_used;
   }
}

void stage_layout::add_interface_variable(ir_variable &variable)
{
   const shader_stage stage = state.stage();
   variable.is_shared_output = variable.mode == variable_mode::output &&
                               (stage == tessellation_control || stage == shader_stage::mesh);
   if (!is_arrayed(variable.mode, variable.qualifiers) || !variable.type->is_array())
      return;
   if (const uint32_t length = required_length(variable))
      return apply_length(variable, length, variable.declared_at);

   waiting_arrays.push_back(&variable);
   const uint32_t length = variable.type->length;
   if (length == 0 || stage == shader_stage::mesh)
      return;
   if (early_length != 0 && length != early_length)
      state.log.error(variable.declared_at,
                      "'{}' has {} elements, but an earlier per-vertex array has {}", variable.name,
                      length, early_length);
   else if (stage == tessellation_control && length > resource_limits::max_patch_vertices)
      state.log.error(variable.declared_at, "a patch may have {} vertices, not {}",
                      resource_limits::max_patch_vertices, length);
   early_length = length;
}

void stage_layout::size_waiting_arrays(source_location at)
{
   std::erase_if(waiting_arrays, [&](ir_variable *variable) {
      const uint32_t length = required_length(*variable);
      if (length != 0)
         apply_length(*variable, length, at);
      return length != 0;
   });
}

layout_set stage_layout::capture_layouts() const
{
   if (state.stage() > shader_stage::geometry)
      return 0;
   return xfb_layouts | (state.stage() == shader_stage::geometry ? set_of(layout_id::stream) : 0);
}

void stage_layout::apply_stride(const qualifier_list &list, unsigned buffer)
{
   const int32_t stride = list.get(layout_id::xfb_stride);
   if (!is_within(list, layout_id::xfb_stride, 0,
                  4 * resource_limits::max_transform_feedback_interleaved_components,
                  "'xfb_stride'"))
      return;
   if ((strided_buffers >> buffer & 1) != 0 && modes.xfb_strides[buffer] != uint32_t(stride))
      state.log.error(list.at, "the stride of buffer {} was declared differently before", buffer);
   modes.xfb_strides[buffer] = stride;
   strided_buffers |= 1 << buffer;
}

void stage_layout::apply_capture(const qualifier_list &list, const ir_type *type,
                                 ir_qualifiers &target, const ir_qualifiers *block)
{
   target.stream = block ? block->stream : default_stream;
   target.xfb_buffer = block ? block->xfb_buffer : default_xfb_buffer;
   if ((list.layouts & capture_layouts()) == 0 ||
       !is_within(list, layout_id::stream, 0, resource_limits::max_vertex_streams - 1,
                  "'stream'") ||
       !is_within(list, layout_id::xfb_buffer, 0,
                  resource_limits::max_transform_feedback_buffers - 1, "'xfb_buffer'") ||
       !is_within(list, layout_id::xfb_offset, 0, INT16_MAX, "'xfb_offset'"))
      return;
   target.stream = list.get(layout_id::stream, target.stream);
   target.xfb_buffer = list.get(layout_id::xfb_buffer, target.xfb_buffer);
   target.has_xfb_buffer = list.has(layout_id::xfb_buffer);
   target.xfb_offset = int16_t(list.get(layout_id::xfb_offset));
   modes.has_transform_feedback |= (list.layouts & xfb_layouts) != 0;
   if (block && (target.stream != block->stream || target.xfb_buffer != block->xfb_buffer))
      state.log.error(list.at, "a member must have the 'stream' and 'xfb_buffer' of its block");

   const uint32_t alignment = type->is_void() ? 4 : captured_extent(state.contents, type).alignment;
   if (list.get(layout_id::xfb_offset, 0) % alignment != 0 ||
       list.get(layout_id::xfb_stride, 0) % alignment != 0)
      state.log.error(list.at, "'xfb_offset' and 'xfb_stride' must be multiples of {} here",
                      alignment);
   if (list.has(layout_id::xfb_offset) && type->contains_unsized_array &&
       !is_arrayed(variable_mode::output, target))
      state.log.error(list.at, "an array without a size cannot have an 'xfb_offset'");
   if (list.has(layout_id::xfb_stride))
      apply_stride(list, target.xfb_buffer);
}

} // namespace tepui::glsl
