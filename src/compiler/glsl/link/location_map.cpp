#include "compiler/glsl/link/location_map.h"

#include "util/limits.h"

namespace tepui::glsl {

location_map::location_map(const linked_stage &stage, variable_mode mode, diagnostics &log)
   : stage(stage), log(log),
     is_opengl_vertex_input(!stage.dialect.is_vulkan() && mode == variable_mode::input &&
                            stage.shader.stage == shader_stage::vertex)
{
   for (ir_variable *variable : stage.shader.variables) {
      if (variable->mode == mode && !is_builtin(*variable))
         declared.push_back(variable);
   }
   for (const ir_variable *variable : declared) {
      if (is_placed(*variable))
         add(*variable);
   }
}

bool location_map::is_placed(const ir_variable &variable)
{
   const std::span<const ir_member> members = variable.type->without_arrays()->members;
   return variable.qualifiers.location != ir_qualifiers::unset ||
          (!members.empty() && members[0].qualifiers.location != ir_qualifiers::unset);
}

uint32_t location_map::length_of(const ir_variable &variable) const
{
   return interface_type(variable, stage.shader.stage)->location_count(is_opengl_vertex_input);
}

void location_map::add(const ir_variable &variable)
{
   const ir_type *type = interface_type(variable, stage.shader.stage);
   const ir_type *innermost = type->without_arrays();
   uint32_t location = variable.qualifiers.location;
   if (!innermost->is_structure()) {
      add_value(variable, type, variable.qualifiers, location);
      return;
   }
   // Each element of an array of blocks repeats the members' locations, after those before it.
   const uint32_t stride = innermost->location_count();
   for (uint32_t element = 0; element < type->flattened_length() && stride != 0; element++) {
      for (const ir_member &member : innermost->members) {
         if (member.qualifiers.location != ir_qualifiers::unset)
            location = member.qualifiers.location + element * stride;
         if (!add_value(variable, member.type, member_qualifiers(variable, member), location))
            return;
      }
   }
}

bool location_map::add_value(const ir_variable &variable, const ir_type *type,
                             const ir_qualifiers &qualifiers, uint32_t &location)
{
   if (type->is_scalar_or_vector())
      return add_vector(variable, type, qualifiers, location);
   for (uint32_t i = 0; i < type->part_count() && type->components != 0; i++) {
      if (!add_value(variable, type->part(i), qualifiers, location))
         return false;
   }
   return true;
}

bool location_map::add_vector(const ir_variable &variable, const ir_type *type,
                              const ir_qualifiers &qualifiers, uint32_t &location)
{
   if (location >= limits::interface_locations) {
      log.error(variable.declared_at, "'{}' goes past the limit of {} locations",
                linking_name(variable), limits::interface_locations);
      return false;
   }
   const cell claimed{&variable,
                      type->base,
                      qualifiers.interpolation,
                      qualifiers.is_centroid,
                      qualifiers.is_sample,
                      qualifiers.is_patch,
                      qualifiers.is_per_primitive};
   const unsigned row =
      qualifiers.blend_index || (qualifiers.is_patch && !stage.dialect.targets_spirv());
   unsigned count = type->rows * (bit_size(type->base) == 64 ? 2 : 1);
   if (is_opengl_vertex_input)
      count = std::min(count, 4U);
   const uint32_t first = location * 4 + qualifiers.component;
   location += type->location_count(is_opengl_vertex_input);
   // A module may give a component from which the vector runs into the next location.
   const size_t cell_count = std::max(location * 4, (first + count + 3) & ~3U);
   rows[row].resize(std::max(rows[row].size(), cell_count));
   for (unsigned i = 0; i < count; i++) {
      if (!claim(claimed, row, first + i))
         return false;
   }
   return true;
}

bool location_map::claim(const cell &claimed, unsigned row, uint32_t index)
{
   // Desktop OpenGL lets attributes alias, if no path through the shader reads two of them.
   const bool may_alias = is_opengl_vertex_input && !stage.dialect.at_least(never, 300);
   const auto is_smooth = [](const cell &each) {
      return each.interpolation <= interpolation_mode::smooth;
   };
   for (uint32_t i = index & ~3U; i <= (index | 3) && !may_alias; i++) {
      const cell &other = rows[row][i];
      const char *fault = nullptr;
      if (!other.variable)
         continue;
      if (i == index)
         fault = "overlaps";
      else if (is_float(other.base) != is_float(claimed.base) ||
               bit_size(other.base) != bit_size(claimed.base))
         fault = "differs in numeric type from";
      else if ((other.interpolation != claimed.interpolation &&
                !(is_smooth(other) && is_smooth(claimed))) ||
               other.is_centroid != claimed.is_centroid || other.is_sample != claimed.is_sample ||
               other.is_patch != claimed.is_patch)
         fault = "differs in interpolation from";
      if (fault) {
         log.error(claimed.variable->declared_at, "at location {}, '{}' {} '{}'", index / 4,
                   linking_name(*claimed.variable), fault, linking_name(*other.variable));
         return false;
      }
   }
   rows[row][index] = claimed;
   return true;
}

uint32_t location_map::find_free(uint32_t first, uint32_t count) const
{
   for (uint64_t index = uint64_t{first} * 4; index < (uint64_t{first} + count) * 4; index++) {
      if (index >= rows[0].size() && index >= rows[1].size())
         break;
      for (const std::vector<cell> &row : rows) {
         if (index < row.size() && row[index].variable) {
            first = uint32_t(index / 4 + 1);
            index |= 3;
         }
      }
   }
   return first;
}

} // namespace tepui::glsl
