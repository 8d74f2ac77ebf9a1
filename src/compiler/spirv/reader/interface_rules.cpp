#include "compiler/spirv/reader/vulkan_rules.h"
#include "util/hash_map.h"
#include "util/limits.h"

#include <algorithm>
#include <bitset>

namespace tepui::spirv_reader {
namespace {

using namespace stages;

/// The type of a built-in, without the array of a stage that sees several vertices.
struct builtin_shape {
   /// int32 stands for either sign.
   base_type base;
   uint8_t rows = 1;
   uint8_t columns = 1;
   /// An array of exactly this length, or of any.
   uint8_t length = 0;

   static constexpr uint8_t any_length = UINT8_MAX;
};

struct builtin_rule {
   builtin_variable builtin;
   builtin_shape shape;
   stage_mask inputs;
   stage_mask outputs = 0;
};

constexpr builtin_shape boolean{base_type::boolean};
constexpr builtin_shape integer{base_type::int32};
constexpr builtin_shape ivec2{base_type::int32, 2};
constexpr builtin_shape ivec3{base_type::int32, 3};
constexpr builtin_shape ivec4{base_type::int32, 4};
constexpr builtin_shape real{base_type::float32};
constexpr builtin_shape vec2{base_type::float32, 2};
constexpr builtin_shape vec3{base_type::float32, 3};
constexpr builtin_shape vec4{base_type::float32, 4};
constexpr builtin_shape mat4x3{base_type::float32, 3, 4};

constexpr builtin_shape array_of(builtin_shape element, uint8_t length = builtin_shape::any_length)
{
   element.length = length;
   return element;
}

constexpr stage_mask vertex_readers = tessellation | geometry;
constexpr stage_mask vertex_writers = stages::vertex | tessellation | geometry | mesh;
constexpr stage_mask last_before_fragments = stages::vertex | evaluation | geometry | mesh;

using enum builtin_variable;

constexpr builtin_rule builtin_rules[] = {
   {position, vec4, vertex_readers, vertex_writers},
   {point_size, real, vertex_readers, vertex_writers},
   {clip_distance, array_of(real), vertex_readers | fragment, vertex_writers},
   {cull_distance, array_of(real), vertex_readers | fragment, vertex_writers},
   {vertex_index, integer, stages::vertex},
   {instance_index, integer, stages::vertex},
   {instance_id, integer, at_object},
   {base_vertex, integer, stages::vertex},
   {base_instance, integer, stages::vertex},
   {draw_index, integer, stages::vertex | task | mesh},
   {device_index, integer, all},
   {view_index, integer, graphics},
   {primitive_id, integer, vertex_readers | fragment | at_object, geometry | mesh},
   {invocation_id, integer, control | geometry},
   {layer, integer, fragment, last_before_fragments},
   {viewport_index, integer, fragment, last_before_fragments},
   {tess_level_outer, array_of(real, 4), evaluation, control},
   {tess_level_inner, array_of(real, 2), evaluation, control},
   {tess_coord, vec3, evaluation},
   {patch_vertices, integer, tessellation},
   {frag_coord, vec4, fragment},
   {point_coord, vec2, fragment},
   {front_facing, boolean, fragment},
   {sample_id, integer, fragment},
   {sample_position, vec2, fragment},
   {sample_mask, array_of(integer), fragment, fragment},
   {frag_depth, real, 0, fragment},
   {frag_stencil_ref, integer, 0, fragment},
   {helper_invocation, boolean, fragment},
   {fully_covered, boolean, fragment},
   {frag_size, ivec2, fragment},
   {frag_invocation_count, integer, fragment},
   {bary_coord, vec3, fragment},
   {bary_coord_no_perspective, vec3, fragment},
   {shading_rate, integer, fragment},
   {primitive_shading_rate, integer, 0, stages::vertex | geometry | mesh},
   {num_workgroups, ivec3, with_workgroups},
   {workgroup_id, ivec3, with_workgroups},
   {local_invocation_id, ivec3, with_workgroups},
   {global_invocation_id, ivec3, with_workgroups},
   {local_invocation_index, integer, with_workgroups},
   {subgroup_size, integer, all},
   {num_subgroups, integer, with_workgroups},
   {subgroup_id, integer, with_workgroups},
   {subgroup_invocation_id, integer, all},
   {subgroup_eq_mask, ivec4, all},
   {subgroup_ge_mask, ivec4, all},
   {subgroup_gt_mask, ivec4, all},
   {subgroup_le_mask, ivec4, all},
   {subgroup_lt_mask, ivec4, all},
   {primitive_point_indices, integer, 0, mesh},
   {primitive_line_indices, ivec2, 0, mesh},
   {primitive_triangle_indices, ivec3, 0, mesh},
   {cull_primitive, boolean, 0, mesh},
   {launch_id, ivec3, ray_tracing},
   {launch_size, ivec3, ray_tracing},
   {world_ray_origin, vec3, with_ray},
   {world_ray_direction, vec3, with_ray},
   {object_ray_origin, vec3, at_object},
   {object_ray_direction, vec3, at_object},
   {ray_t_min, real, with_ray},
   {ray_t_max, real, with_ray},
   {instance_custom_index, integer, at_object},
   {object_to_world, mat4x3, at_object},
   {world_to_object, mat4x3, at_object},
   {hit_kind, integer, any_hit | closest_hit},
   {incoming_ray_flags, integer, with_ray},
   {ray_geometry_index, integer, at_object},
};

/// More than any device has.
constexpr uint32_t location_limit = 4096;

bool has_shape(const ir_type *type, const builtin_shape &shape)
{
   if (type->is_array() != (shape.length != 0) ||
       (shape.length != builtin_shape::any_length && type->length != shape.length))
      return false;
   type = type->is_array() ? type->element : type;
   const base_type base = type->base == base_type::uint32 ? base_type::int32 : type->base;
   return base == shape.base && type->rows == shape.rows && type->columns == shape.columns;
}

stage_mask stages_of_mode(variable_mode mode)
{
   switch (mode) {
   case variable_mode::output: return graphics & ~task;
   case variable_mode::shared: return with_workgroups;
   case variable_mode::task_payload: return task | mesh;
   case variable_mode::shader_record: return ray_tracing;
   case variable_mode::ray_payload: return tracers;
   case variable_mode::incoming_ray_payload: return any_hit | closest_hit | miss;
   case variable_mode::hit_attribute: return at_object;
   case variable_mode::callable_data: return tracers | callable;
   case variable_mode::incoming_callable_data: return callable;
   default: return all;
   }
}

class interface_checker {
public:
   interface_checker(const ir_shader &shader, const spirv_reader_options &options)
      : shader(shader), stage(stage_bit(shader.stage)), is_for_opengl(options.is_for_opengl),
        allows_overlapping_locations(options.allows_overlapping_locations)
   {
   }

   void check(const ir_variable &checked)
   {
      variable = &checked;
      is_input = checked.mode == variable_mode::input;
      require_stage(shader.stage, stages_of_mode(checked.mode), "a variable of this storage class");
      const bool is_only_one = checked.mode == variable_mode::push_constant ||
                               checked.mode == variable_mode::shader_record ||
                               checked.mode == variable_mode::task_payload ||
                               checked.mode == variable_mode::hit_attribute ||
                               checked.mode == variable_mode::incoming_ray_payload ||
                               checked.mode == variable_mode::incoming_callable_data;
      require(!is_only_one || !modes_seen[unsigned(checked.mode)],
              "an entry point can have only one variable of this storage class");
      modes_seen[unsigned(checked.mode)] = true;

      const bool is_descriptor = checked.mode == variable_mode::uniform ||
                                 checked.mode == variable_mode::uniform_buffer ||
                                 checked.mode == variable_mode::storage_buffer;
      const bool has_binding = checked.binding != ir_variable::unset;
      require(is_descriptor || !(has_binding || checked.has_explicit_set),
              "only buffers, images and samplers have a DescriptorSet or a Binding");
      if (is_input || checked.mode == variable_mode::output) {
         check_varying();
         return;
      }
      require(checked.qualifiers.builtin == none, "only an input or output can be a built-in");
      if (checked.mode == variable_mode::shared)
         check_shared();
      else if (checked.mode == variable_mode::uniform)
         check_uniform();
      else if (checked.mode > variable_mode::uniform &&
               checked.mode <= variable_mode::storage_buffer)
         check_buffer(is_descriptor);
      require(!is_descriptor || is_for_opengl || (has_binding && checked.has_explicit_set),
              "in Vulkan, buffers, images and samplers need a DescriptorSet and a Binding");
   }

private:
   void check_shared()
   {
      const bool is_block = variable->type->without_arrays()->is_block;
      require(!is_block || variable->type->is_block, "a Workgroup Block cannot be in an array");
      require(shares_blocks.value_or(is_block) == is_block,
              "Workgroup variables are all Blocks, or none is");
      shares_blocks = is_block;
   }

   void check_uniform() const
   {
      const ir_type *type = variable->type;
      const ir_type *element = type->without_arrays();
      if (is_for_opengl) {
         require(!type->contains_unsized_array && type->components <= limits::value_components,
                 "the uniform is run-time sized, or too large");
      } else {
         require(element->is_opaque() && element->base != base_type::atomic_counter &&
                    type->depth <= 1,
                 "in Vulkan, a uniform outside a block is an image, sampler or acceleration "
                 "structure, or one array of them");
      }
      require(element->base != base_type::ray_query && !element->is_block,
              "a uniform cannot be a ray query, nor a Block without a buffer");
      const bool is_subpass = element->shape.dimension == image_dimension::subpass;
      require(is_subpass == (variable->number != ir_variable::unset) ||
                 element->base == base_type::atomic_counter,
              "a subpass input needs an InputAttachmentIndex, and nothing else has one");
      require_stage(shader.stage, is_subpass ? fragment : all, "a subpass input");
   }

   void check_buffer(bool is_descriptor) const
   {
      const ir_type *element = variable->type;
      if (is_descriptor && element->is_array())
         element = is_for_opengl ? element->without_arrays() : element->element;
      require(element->is_block && element->layout,
              "a buffer's type must be a Block, or one array of them");
      require(!element->contains_unsized_array || variable->mode == variable_mode::storage_buffer ||
                 variable->mode == variable_mode::shader_record,
              "only a storage buffer can end in a run-time sized array");
      for (const ir_member &member : element->members)
         require(member.qualifiers.builtin == none, "only an input or output can be a built-in");
   }

   /// Whether the outermost array counts vertices or primitives.
   bool is_arrayed() const
   {
      const ir_qualifiers &qualifiers = variable->qualifiers;
      const ir_type *element = variable->type->without_arrays();
      if (stage == fragment)
         return is_input && qualifiers.interpolation == interpolation_mode::per_vertex;
      if (stage == mesh)
         return !is_input;
      if (qualifiers.builtin > cull_distance || qualifiers.is_patch ||
          (element->is_block && !element->members.empty() &&
           element->members[0].qualifiers.is_patch))
         return false;
      return stage & (is_input ? vertex_readers : control);
   }

   void check_varying()
   {
      const ir_type *type = variable->type;
      const ir_qualifiers &qualifiers = variable->qualifiers;
      if (is_arrayed()) {
         require(type->is_array(), "this stage needs an array with an element for each vertex");
         const bool holds_indices = qualifiers.builtin >= primitive_point_indices &&
                                    qualifiers.builtin <= primitive_triangle_indices;
         require(!holds_indices || type->length == uint32_t(shader.modes.output_primitives),
                 "the array of indices must be as long as OutputPrimitivesEXT says");
         type = type->element;
      }
      check_qualifiers(qualifiers);
      if (qualifiers.builtin != none) {
         check_builtin(qualifiers, type);
         return;
      }
      const bool has_builtins =
         !type->members.empty() && type->members[0].qualifiers.builtin != none;
      if (has_builtins) {
         require(type->is_block && qualifiers.location == ir_qualifiers::unset,
                 "a structure of built-ins must be a Block without a Location");
         for (const ir_member &member : type->members)
            check_builtin(member.qualifiers, member.type);
         return;
      }

      require_stage(shader.stage, is_input ? graphics & ~(task | mesh) : all,
                    "an input that is not built in");
      require(!(stage & (is_input ? stages::vertex : fragment)) ||
                 !type->without_arrays()->is_block,
              "a vertex input or fragment output cannot be a Block");
      require(qualifiers.location != ir_qualifiers::unset ||
                 (type->is_block && !type->members.empty()),
              "an input or output needs a Location");
      next_location = qualifiers.location;
      occupy(type, qualifiers, qualifiers.interpolation, true);
   }

   void check_qualifiers(const ir_qualifiers &qualifiers) const
   {
      require(qualifiers.interpolation != interpolation_mode::per_vertex ||
                 (stage == fragment && is_input),
              "only a fragment input can be PerVertexKHR");
      require(!qualifiers.has_blend_index || (stage == fragment && !is_input),
              "only a fragment output can have an Index");
      require_stage(shader.stage, qualifiers.is_patch ? tessellation : all, "a Patch variable");
      const bool is_captured = !is_input && qualifiers.xfb_offset != ir_qualifiers::unset;
      require_stage(shader.stage, is_captured ? vertex_processing : all,
                    "an output with an Offset");
   }

   void check_builtin(const ir_qualifiers &qualifiers, const ir_type *type)
   {
      require(qualifiers.builtin != none, "a structure's members are all built-ins, or none is");
      const std::string_view name =
         find_spirv_enumerant("BuiltIn", *to_spirv(spirv_builtins, qualifiers.builtin))->name();
      const bool is_opengl_index =
         is_for_opengl && stage == stages::vertex &&
         (qualifiers.builtin == vertex_id || qualifiers.builtin == instance_id);
      const builtin_rule *rule =
         std::ranges::find(builtin_rules, is_opengl_index ? vertex_index : qualifiers.builtin,
                           &builtin_rule::builtin);
      if (rule == std::end(builtin_rules) || !(stage & (is_input ? rule->inputs : rule->outputs)))
         fail("in {}, {} is not an {} of a {} shader", is_for_opengl ? "OpenGL" : "Vulkan", name,
              is_input ? "input" : "output", info(shader.stage).name);
      if (!has_shape(type, rule->shape))
         fail("the built-in {} cannot be a {}", name, type_name(type));
      require(qualifiers.location == ir_qualifiers::unset && !qualifiers.has_component,
              "a built-in has no Location or Component");
      if (builtins_seen[is_input][unsigned(qualifiers.builtin)])
         fail("the built-in {} is declared twice", name);
      builtins_seen[is_input][unsigned(qualifiers.builtin)] = true;
   }

   /// Takes the locations from `next_location` on.
   void occupy(const ir_type *type, const ir_qualifiers &qualifiers,
               interpolation_mode interpolation, bool is_outermost)
   {
      if (type->is_structure()) {
         require(!qualifiers.has_component, "a structure has no Component");
         require(!type->members.empty(), "an input or output cannot be an empty structure");
         for (const ir_member &member : type->members)
            occupy_member(member, interpolation, is_outermost && type->is_block);
      } else if (type->is_array() || type->is_matrix()) {
         require(type->is_array() || !qualifiers.has_component, "a matrix has no Component");
         for (uint32_t i = 0; i < type->part_count(); i++)
            occupy(type->part(i), qualifiers, interpolation, false);
      } else {
         occupy_components(type, qualifiers, interpolation);
      }
   }

   void occupy_member(const ir_member &member, interpolation_mode interpolation,
                      bool can_have_location)
   {
      const ir_qualifiers &own = member.qualifiers;
      check_qualifiers(own);
      require(own.builtin == none, "a structure's members are all built-ins, or none is");
      if (own.location != ir_qualifiers::unset) {
         require(can_have_location, "only the members of the outermost Block can have a Location");
         next_location = own.location;
      }
      require(next_location != ir_qualifiers::unset, "an input or output needs a Location");
      occupy(member.type, own,
             own.interpolation == interpolation_mode::none ? interpolation : own.interpolation,
             false);
   }

   void occupy_components(const ir_type *type, const ir_qualifiers &qualifiers,
                          interpolation_mode interpolation)
   {
      if (type->is_boolean() || type->is_reference() || bit_size(type->base) == 8)
         fail("an input or output cannot hold a {}", type_name(type));
      const bool is_wide = bit_size(type->base) == 64;
      const bool is_flat = interpolation == interpolation_mode::flat ||
                           interpolation == interpolation_mode::per_vertex;
      require(stage != fragment || !is_input || is_flat || (type->is_float() && !is_wide) ||
                 variable->qualifiers.is_per_primitive || qualifiers.is_per_primitive,
              "a fragment input of integers or doubles must be Flat");
      const unsigned count = type->rows << is_wide;
      require(qualifiers.component == 0 ||
                 (qualifiers.component + count <= 4 && !(is_wide && qualifiers.component % 2)),
              "the Component does not leave room for the type");
      // Patches have locations of their own in practice, and so has the second blend source.
      const bool is_apart = variable->qualifiers.is_patch || variable->qualifiers.blend_index;
      const uint32_t space = is_input | is_apart << 1;
      const bool may_alias = (is_for_opengl && is_input && stage == stages::vertex) ||
                             (allows_overlapping_locations && (is_input || stage != fragment));
      for (unsigned mask = ((1U << count) - 1) << qualifiers.component; mask != 0; mask >>= 4) {
         require(uint32_t(next_location) < location_limit,
                 "the Location is beyond what any device has");
         uint8_t &taken = components_taken[next_location << 2 | space];
         if ((taken & mask & 0xf) && !may_alias)
            fail("two {}s share a component of Location {}", is_input ? "input" : "output",
                 next_location);
         taken |= mask & 0xf;
         next_location++;
      }
   }

   const ir_shader &shader;
   const stage_mask stage;
   const bool is_for_opengl;
   const bool allows_overlapping_locations;
   const ir_variable *variable = nullptr;
   bool is_input = false;
   int32_t next_location = 0;
   std::optional<bool> shares_blocks;
   std::bitset<256> modes_seen;
   std::bitset<256> builtins_seen[2];
   hash_map<uint32_t, uint8_t> components_taken;
};

} // namespace

void check_interface(module_index &module, const ir_shader &shader,
                     std::span<const declared_variable> variables,
                     const spirv_reader_options &options)
{
   interface_checker checker(shader, options);
   for (const declared_variable &declared : variables) {
      module.position = declared.offset;
      checker.check(*declared.variable);
   }
}

} // namespace tepui::spirv_reader
