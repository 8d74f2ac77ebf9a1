#include "compiler/glsl/builtins/state_slots.h"

#include <vector>

namespace tepui::glsl {
namespace {

struct state_structure {
   gl_state state;
   char name[26];
};

constexpr state_structure structures[] = {
   {gl_state::depth_range, "gl_DepthRangeParameters"},
   {gl_state::point, "gl_PointParameters"},
   {gl_state::material, "gl_MaterialParameters"},
   {gl_state::light_source, "gl_LightSourceParameters"},
   {gl_state::light_model, "gl_LightModelParameters"},
   {gl_state::light_model_product, "gl_LightModelProducts"},
   {gl_state::light_product, "gl_LightProducts"},
   {gl_state::fog, "gl_FogParameters"},
};

struct state_member {
   gl_state state;
   char name[29];
   uint8_t components;
   /// Where it starts in the state.
   uint8_t row;
   uint8_t first_component;
};

constexpr state_member members[] = {
   {gl_state::depth_range, "near", 1, 0, 0},
   {gl_state::depth_range, "far", 1, 0, 1},
   {gl_state::depth_range, "diff", 1, 0, 2},
   {gl_state::point, "size", 1, 0, 0},
   {gl_state::point, "sizeMin", 1, 0, 1},
   {gl_state::point, "sizeMax", 1, 0, 2},
   {gl_state::point, "fadeThresholdSize", 1, 0, 3},
   {gl_state::point, "distanceConstantAttenuation", 1, 1, 0},
   {gl_state::point, "distanceLinearAttenuation", 1, 1, 1},
   {gl_state::point, "distanceQuadraticAttenuation", 1, 1, 2},
   {gl_state::material, "emission", 4, 0, 0},
   {gl_state::material, "ambient", 4, 1, 0},
   {gl_state::material, "diffuse", 4, 2, 0},
   {gl_state::material, "specular", 4, 3, 0},
   {gl_state::material, "shininess", 1, 4, 0},
   {gl_state::light_source, "ambient", 4, 0, 0},
   {gl_state::light_source, "diffuse", 4, 1, 0},
   {gl_state::light_source, "specular", 4, 2, 0},
   {gl_state::light_source, "position", 4, 3, 0},
   {gl_state::light_source, "halfVector", 4, 4, 0},
   {gl_state::light_source, "spotDirection", 3, 5, 0},
   {gl_state::light_source, "spotExponent", 1, 6, 3},
   {gl_state::light_source, "spotCutoff", 1, 7, 0},
   {gl_state::light_source, "spotCosCutoff", 1, 5, 3},
   {gl_state::light_source, "constantAttenuation", 1, 6, 0},
   {gl_state::light_source, "linearAttenuation", 1, 6, 1},
   {gl_state::light_source, "quadraticAttenuation", 1, 6, 2},
   {gl_state::light_model, "ambient", 4, 0, 0},
   {gl_state::light_model_product, "sceneColor", 4, 0, 0},
   {gl_state::light_product, "ambient", 4, 0, 0},
   {gl_state::light_product, "diffuse", 4, 1, 0},
   {gl_state::light_product, "specular", 4, 2, 0},
   {gl_state::fog, "color", 4, 0, 0},
   {gl_state::fog, "density", 1, 1, 0},
   {gl_state::fog, "start", 1, 1, 1},
   {gl_state::fog, "end", 1, 1, 2},
   {gl_state::fog, "scale", 1, 1, 3},
};

/// The last component is repeated to make four.
uint8_t swizzle_of(unsigned first, unsigned count)
{
   unsigned swizzle = 0;
   for (unsigned i = 0; i < 4; i++)
      swizzle |= (first + std::min(i, count - 1)) << (2 * i);
   return uint8_t(swizzle);
}

} // namespace

gl_state find_state_structure(std::string_view name)
{
   for (const state_structure &structure : structures) {
      if (name == structure.name)
         return structure.state;
   }
   return gl_state::none;
}

const ir_type *make_state_structure(gl_state state, bool is_es, ir_types &types)
{
   std::vector<ir_member> fields;
   for (const state_member &member : members) {
      if (member.state != state)
         continue;
      ir_member &field = fields.emplace_back();
      field.name = member.name;
      field.type = vector_type(base_type::float32, member.components);
      field.qualifiers.precision = is_es ? precision_level::highp : precision_level::none;
   }
   for (const state_structure &structure : structures) {
      if (structure.state == state)
         return types.structure(structure.name, fields);
   }
   return nullptr;
}

std::span<const ir_state_slot> make_state_slots(gl_state state, uint8_t variant,
                                                const ir_type *type, arena &memory)
{
   const ir_type *element = type->without_arrays();
   const auto slots = memory.create_array<ir_state_slot>(type->location_count());
   size_t count = 0;
   for (uint32_t index = 0; index < type->flattened_length(); index++) {
      const auto add = [&](uint16_t row, uint8_t swizzle) {
         slots[count++] = {{uint16_t(state), uint16_t(index), row, variant}, swizzle};
      };
      for (uint16_t column = 0; column < element->columns; column++)
         add(column, swizzle_of(0, element->rows));
      for (const state_member &member : members) {
         if (member.state == state)
            add(member.row, swizzle_of(member.first_component, member.components));
      }
   }
   return slots;
}

} // namespace tepui::glsl
