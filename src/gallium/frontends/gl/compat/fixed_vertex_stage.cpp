// OpenGL 4.6 (compatibility), chapter 12

#include "gallium/frontends/gl/compat/generated_program.h"

namespace tepui::gl {
namespace {

struct vertex_stage_key {
   /// For each coordinate of each unit: its mode, or 0.
   std::array<std::array<uint16_t, 4>, limits::max_texture_coords> generation{};
   /// A bit for each unit whose coordinates are read.
   uint8_t coordinates = 0;
   /// A bit for each light.
   uint8_t lights = 0;
   uint8_t positional_lights = 0;
   uint8_t spot_lights = 0;
   std::array<uint8_t, 2> tracked_colors{};
   bool has_color = false;
   bool has_secondary_color = false;
   bool is_lit = false;
   bool has_two_sides = false;
   bool has_local_viewer = false;
   bool separates_specular = false;
   bool normalizes = false;
   bool rescales_normals = false;
   bool has_fog = false;
   bool has_fog_attribute = false;
   bool attenuates_points = false;
   bool padding = false;
};

std::string write_light(const vertex_stage_key &key, unsigned light, unsigned face)
{
   const auto product = [&](material_color color, std::string_view member) {
      return key.tracked_colors[face] >> color & 1
                ? fmt::format("gl_LightSource[{}].{}.rgb * gl_Color.rgb", light, member)
                : fmt::format("gl_{}LightProduct[{}].{}.rgb", face ? "Back" : "Front", light,
                              member);
   };
   std::string text = fmt::format("   light = gl_LightSource[{}];\n", light);
   if (key.positional_lights >> light & 1) {
      text += "   to_light = light.position.xyz / light.position.w - eye.xyz / eye.w;\n"
              "   range = length(to_light);\n"
              "   to_light /= range;\n"
              "   weight = 1.0 / (light.constantAttenuation + range * (light.linearAttenuation +\n"
              "                   range * light.quadraticAttenuation));\n";
   } else {
      text += "   to_light = normalize(light.position.xyz);\n"
              "   weight = 1.0;\n";
   }
   if (key.spot_lights >> light & 1) {
      text +=
         "   cosine = dot(-to_light, normalize(light.spotDirection));\n"
         "   weight *= cosine < light.spotCosCutoff ? 0.0 : power(cosine, light.spotExponent);\n";
   }
   return text + fmt::format("   cosine = max(dot(facing, to_light), 0.0);\n"
                             "   color += weight * ({} + cosine * {});\n"
                             "   if (cosine > 0.0)\n"
                             "      shine += weight * power(dot(facing, normalize(to_light + "
                             "to_eye)), shininess) * {};\n",
                             product(ambient_color, "ambient"), product(diffuse_color, "diffuse"),
                             product(specular_color, "specular"));
}

std::string write_lighting(const vertex_stage_key &key, unsigned face)
{
   const std::string_view side = face ? "Back" : "Front";
   const auto material = [&](material_color color, std::string_view member) {
      return key.tracked_colors[face] >> color & 1 ? "gl_Color"
                                                   : fmt::format("gl_{}Material.{}", side, member);
   };
   std::string text = fmt::format(
      "{{\n"
      "   vec3 facing = {}normal, to_eye = {}, to_light, shine = vec3(0.0);\n"
      "   vec3 color = {}.rgb + {}.rgb * gl_LightModel.ambient.rgb;\n"
      "   float shininess = gl_{}Material.shininess, weight, range, cosine;\n"
      "   gl_LightSourceParameters light;\n",
      face ? "-" : "", key.has_local_viewer ? "-normalize(eye.xyz)" : "vec3(0.0, 0.0, 1.0)",
      material(emitted_color, "emission"), material(ambient_color, "ambient"), side);
   for (unsigned light = 0; light < limits::max_lights; light++) {
      if (key.lights >> light & 1)
         text += write_light(key, light, face);
   }
   text += fmt::format("   gl_{}Color = vec4({}, {}.a);\n", side,
                       key.separates_specular ? "color" : "color + shine",
                       material(diffuse_color, "diffuse"));
   if (key.has_secondary_color)
      text += fmt::format("   gl_{}SecondaryColor = vec4({}, 1.0);\n", side,
                          key.separates_specular ? "shine" : "vec3(0.0)");
   return text + "}\n";
}

std::string write_coordinate(GLenum mode, unsigned unit, unsigned index)
{
   const char plane = "STRQ"[index];
   switch (mode) {
   case GL_OBJECT_LINEAR: return fmt::format("dot(gl_Vertex, gl_ObjectPlane{}[{}])", plane, unit);
   case GL_EYE_LINEAR: return fmt::format("dot(eye, gl_EyePlane{}[{}])", plane, unit);
   case GL_NORMAL_MAP: return fmt::format("normal[{}]", index);
   case GL_REFLECTION_MAP: return fmt::format("reflected[{}]", index);
   case GL_SPHERE_MAP:
      return fmt::format("reflected[{}] / (2.0 * length(reflected + vec3(0.0, 0.0, 1.0))) + 0.5",
                         index);
   default: return fmt::format("gl_MultiTexCoord{}[{}]", unit, index);
   }
}

/// What is not needed is dead, and takes neither attributes nor uniforms.
std::string write_vertex_stage(const vertex_stage_key &key)
{
   std::string text = fmt::format(
      "float power(float x, float y) {{ return y == 0.0 ? 1.0 : x > 0.0 ? pow(x, y) : 0.0; }}\n"
      "void main() {{\n"
      "gl_Position = ftransform();\n"
      "vec4 eye = gl_ModelViewMatrix * gl_Vertex;\n"
      "gl_ClipVertex = eye;\n"
      "vec3 normal = {}(gl_NormalMatrix * gl_Normal);\n"
      "vec3 reflected = reflect(normalize(eye.xyz), normal);\n",
      key.normalizes         ? "normalize"
      : key.rescales_normals ? "gl_NormalScale * "
                             : "");
   for (unsigned face = 0; key.is_lit && face <= key.has_two_sides; face++)
      text += write_lighting(key, face);
   if (key.has_color && !key.is_lit)
      text += "gl_FrontColor = gl_Color;\n";
   if (key.has_secondary_color && !key.is_lit)
      text += "gl_FrontSecondaryColor = gl_SecondaryColor;\n";
   if (key.has_fog)
      text += fmt::format("gl_FogFragCoord = {};\n",
                          key.has_fog_attribute ? "gl_FogCoord" : "abs(eye.z)");
   for (unsigned unit = 0; key.coordinates >> unit != 0; unit++) {
      const auto coordinate = [&](unsigned i) {
         return write_coordinate(key.generation[unit][i], unit, i);
      };
      if (key.coordinates >> unit & 1)
         text +=
            fmt::format("gl_TexCoord[{0}] = gl_TextureMatrix[{0}] * vec4({1}, {2}, {3}, {4});\n",
                        unit, coordinate(0), coordinate(1), coordinate(2), coordinate(3));
   }
   if (key.attenuates_points) {
      text += "float range = length(eye.xyz);\n"
              "float fading = gl_Point.distanceConstantAttenuation + range *\n"
              "   (gl_Point.distanceLinearAttenuation + range * "
              "gl_Point.distanceQuadraticAttenuation);\n"
              "gl_PointSize = clamp(gl_Point.size * inversesqrt(fading), gl_Point.sizeMin,\n"
              "                     gl_Point.sizeMax);\n";
   }
   return text + "}\n";
}

void note_outputs(const compatibility_state &fixed, const executable_stage *next,
                  vertex_stage_key &key)
{
   using enum builtin_variable;
   if (next) {
      const builtin_set &read = next->inputs;
      key.has_color = read.has(color) || read.has(front_color) || read.has(back_color);
      key.has_secondary_color = read.has(secondary_color) || read.has(front_secondary_color) ||
                                read.has(back_secondary_color);
      key.has_fog = read.has(fog_frag_coord);
      key.coordinates = next->coordinates_read;
      return;
   }
   key.has_color = true;
   key.has_secondary_color = sums_colors(fixed);
   key.has_fog = fixed.fog.is_on;
   for (unsigned unit = 0; unit < fixed.units.size(); unit++)
      key.coordinates |= (std::ranges::count(fixed.units[unit].enabled, true) != 0) << unit;
}

void note_lighting(const lighting_settings &lighting, vertex_stage_key &key)
{
   key.is_lit = true;
   key.has_two_sides = lighting.has_two_sides;
   key.has_local_viewer = lighting.has_local_viewer;
   key.separates_specular = lighting.color_control == GL_SEPARATE_SPECULAR_COLOR;
   key.tracked_colors = {lighting.tracked_colors(0), lighting.tracked_colors(1)};
   for (unsigned i = 0; i < lighting.lights.size(); i++) {
      const light_settings &light = lighting.lights[i];
      key.lights |= light.is_on << i;
      key.positional_lights |= (light.is_on && light.position[3] != 0) << i;
      key.spot_lights |= (light.is_on && light.spot_cutoff != 180) << i;
   }
}

} // namespace

const std::shared_ptr<linked_program> &fixed_vertex_program(context &gl, const stage_array &stages)
{
   const compatibility_state &fixed = *gl.compatibility;
   const executable_stage *next = nullptr;
   for (unsigned stage = fragment_stage; stage > vertex_stage; stage--)
      next = stages[stage] ? stages[stage] : next;

   vertex_stage_key key;
   note_outputs(fixed, next, key);
   if (fixed.lighting.is_on && (key.has_color || key.has_secondary_color))
      note_lighting(fixed.lighting, key);
   for (unsigned unit = 0; key.coordinates >> unit != 0; unit++) {
      for (unsigned i = 0; i < 4; i++) {
         const coordinate_generation &generation = fixed.units[unit].generation[i];
         key.generation[unit][i] = uint16_t(generation.is_on ? generation.mode : 0);
      }
   }
   key.normalizes = fixed.normalizes;
   key.rescales_normals = fixed.rescales_normals;
   key.has_fog_attribute = key.has_fog && fixed.fog.source == GL_FOG_COORD;
   const point_settings initial;
   key.attenuates_points = fixed.point.attenuation != initial.attenuation ||
                           fixed.point.min_size != initial.min_size ||
                           fixed.point.max_size != initial.max_size;
   return generated_program(gl, shader_stage::vertex, key, write_vertex_stage);
}

} // namespace tepui::gl
