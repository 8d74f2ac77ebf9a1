#include "compiler/glsl/builtins/resource_limits.h"
#include "compiler/glsl/link/steps.h"
#include "compiler/ir/visit.h"
#include "util/limits.h"

#include <algorithm>

namespace tepui::glsl {
namespace {

uint32_t vertex_count(primitive_kind primitive)
{
   switch (primitive) {
   case primitive_kind::points: return 1;
   case primitive_kind::lines: return 2;
   case primitive_kind::lines_adjacency: return 4;
   case primitive_kind::triangles_adjacency: return 6;
   default: return 3;
   }
}

bool is_per_primitive(const ir_variable &variable)
{
   const ir_type *block = block_of(variable);
   const builtin_variable builtin = variable.qualifiers.builtin;
   return variable.qualifiers.is_per_primitive ||
          (block && !block->members.empty() && block->members[0].qualifiers.is_per_primitive) ||
          (builtin >= builtin_variable::primitive_point_indices &&
           builtin <= builtin_variable::primitive_triangle_indices);
}

/// The length that the stage and its layout declarations give a per-vertex array.
uint32_t required_length(const ir_variable &variable, const ir_shader &shader)
{
   const ir_modes &modes = shader.modes;
   if (variable.mode == variable_mode::output)
      return std::max(1,
                      is_per_primitive(variable) ? modes.output_primitives : modes.output_vertices);
   if (shader.stage == shader_stage::geometry)
      return vertex_count(modes.input_primitive);
   return shader.stage == shader_stage::fragment ? 3 : resource_limits::max_patch_vertices;
}

int32_t highest_index(const ir_variable &variable, size_t which)
{
   return which < variable.highest_indices().size() ? variable.highest_indices()[which] : -1;
}

void size_per_vertex_array(ir_variable &variable, ir_shader &shader, diagnostics &log)
{
   const uint32_t length = required_length(variable, shader);
   const source_location at =
      variable.declared_at.is_known() ? variable.declared_at : shader.location;
   const int32_t highest = highest_index(variable, 0);
   if (variable.type->length != 0) {
      const bool is_free =
         variable.mode == variable_mode::input && shader.stage != shader_stage::geometry;
      if (variable.type->length != length && !is_free) {
         log.error(at, "'{}' has {} elements, but the layout declarations give it {}",
                   variable.name, variable.type->length, length);
      }
      return;
   }
   if (highest >= int64_t{length}) {
      log.error(at, "'{}' is indexed with {}, but the layout declarations give it {} elements",
                variable.name, highest, length);
   }
   variable.type = resized(variable.type, length, shader);
}

void size_members(ir_variable &variable, ir_shader &shader)
{
   const ir_type *block = block_of(variable);
   const bool has_run_time_array = variable.mode == variable_mode::storage_buffer ||
                                   variable.mode == variable_mode::shader_record;
   std::vector<ir_member> members(block->members.begin(), block->members.end());
   bool has_changed = false;
   for (size_t i = 0; i + has_run_time_array < members.size(); i++) {
      if (members[i].type->is_unsized_array()) {
         members[i].type =
            resized(members[i].type, std::max(highest_index(variable, i + 1), 0) + 1U, shader);
         has_changed = true;
      }
   }
   if (has_changed)
      replace_members(variable, members, shader);
}

/// Members keep their offsets, which may be declared ones, unless one before them has grown.
const ir_layout *grown_layout(const ir_type &block, std::span<const ir_member> members,
                              ir_shader &shader)
{
   ir_layout *layout = shader.memory().create<ir_layout>(*block.layout);
   const auto places = shader.memory().copy_array(block.layout->members);
   uint64_t end = 0;
   const auto round_up = [&](uint32_t alignment) {
      return uint32_t(
         std::min<uint64_t>((end + alignment - 1) / alignment * alignment, UINT32_MAX));
   };
   for (size_t i = 0; i < members.size(); i++) {
      const ir_layout *innermost = places[i].layout;
      while (innermost->element)
         innermost = innermost->element;
      if (members[i].type != block.members[i].type) {
         ir_layout *array = shader.memory().create<ir_layout>(*places[i].layout);
         array->size =
            shader.types.layout(members[i].type, block.packing, innermost->is_row_major)->size;
         places[i].layout = array;
      }
      places[i].offset = std::max(places[i].offset, round_up(places[i].layout->alignment));
      end = uint64_t{places[i].offset} + places[i].layout->size;
   }
   layout->members = places;
   layout->size = round_up(block.packing == block_packing::scalar ? 1 : layout->alignment);
   return layout;
}

} // namespace

const ir_type *with_innermost(const ir_type *type, const ir_type *innermost, ir_shader &shader)
{
   if (!type->is_array())
      return innermost;
   return shader.types.array(with_innermost(type->element, innermost, shader), type->length,
                             type->length_constant);
}

void replace_members(ir_variable &variable, std::span<const ir_member> members, ir_shader &shader)
{
   const ir_type &block = *block_of(variable);
   const ir_layout *layout = block.layout ? grown_layout(block, members, shader) : nullptr;
   variable.type = with_innermost(
      variable.type, shader.types.block(block.name, members, block.packing, layout), shader);
}

void size_arrays(ir_shader &shader, diagnostics &log)
{
   bool has_changed = false;
   for (ir_variable *variable : shader.variables) {
      const ir_type *declared = variable->type;
      if (!declared->is_aggregate())
         continue;
      if (is_per_vertex_array(*variable, shader.stage))
         size_per_vertex_array(*variable, shader, log);
      else if (declared->is_unsized_array() && highest_index(*variable, 0) != run_time_sized)
         variable->type = resized(declared, std::max(highest_index(*variable, 0), 0) + 1U, shader);
      if (variable->type->contains_unsized_array && block_of(*variable))
         size_members(*variable, shader);
      if (variable->type == declared)
         continue;

      has_changed = true;
      if (variable->type->components > limits::value_components &&
          !variable->type->without_arrays()->layout) {
         log.error(variable->declared_at, "as it is indexed, '{}' has more than {} components",
                   linking_name(*variable), limits::value_components);
      }
   }
   if (has_changed)
      retype_paths(shader);
}

} // namespace tepui::glsl
