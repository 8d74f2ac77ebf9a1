// Lights, materials, fog, points and the alpha test, and the switches of all fixed-function state.

#include "gallium/frontends/gl/compat/parameter.h"

#include <bit>

namespace tepui::gl {
namespace {

light_settings &light_named(context &gl, GLenum light)
{
   if (light - GL_LIGHT0 >= limits::max_lights)
      fail_enum("light", light);
   return gl.compatibility->lighting.lights[light - GL_LIGHT0];
}

parameter light_parameter(light_settings &light, GLenum name)
{
   switch (name) {
   case GL_AMBIENT: return parameter::color(light.ambient);
   case GL_DIFFUSE: return parameter::color(light.diffuse);
   case GL_SPECULAR: return parameter::color(light.specular);
   case GL_POSITION: return {light.position};
   case GL_SPOT_DIRECTION: return {std::span(light.spot_direction).first(3)};
   case GL_SPOT_EXPONENT: return {light.spot_exponent, 0, 128};
   case GL_SPOT_CUTOFF: return {light.spot_cutoff, 0, 180};
   case GL_CONSTANT_ATTENUATION:
   case GL_LINEAR_ATTENUATION:
   case GL_QUADRATIC_ATTENUATION: return {light.attenuation[name - GL_CONSTANT_ATTENUATION], 0};
   default: return {};
   }
}

void set_light(context &gl, GLenum target, GLenum name, const given_values &given)
{
   light_settings &light = light_named(gl, target);
   check_value(name != GL_SPOT_CUTOFF || given.at(0, false) <= 90 || given.at(0, false) == 180,
               "the cutoff is neither 180 nor at most 90");
   light_parameter(light, name).set(gl, name, given);
   const matrix4 &model_view = gl.compatibility->model_view.top();
   if (name == GL_POSITION)
      light.position = transformed(model_view, light.position);
   if (name == GL_SPOT_DIRECTION) {
      light.spot_direction = transformed(model_view, light.spot_direction);
      light.spot_direction[3] = 0;
   }
}

state_value get_light(context &gl, GLenum target, GLenum name)
{
   return light_parameter(light_named(gl, target), name).get();
}

/// A bit for each material_color that a name stands for.
uint8_t material_colors_of(GLenum name)
{
   switch (name) {
   case GL_EMISSION: return 1 << emitted_color;
   case GL_AMBIENT: return 1 << ambient_color;
   case GL_DIFFUSE: return 1 << diffuse_color;
   case GL_SPECULAR: return 1 << specular_color;
   case GL_AMBIENT_AND_DIFFUSE: return 1 << ambient_color | 1 << diffuse_color;
   default: return 0;
   }
}

parameter material_parameter(material_settings &material, GLenum name)
{
   if (const uint8_t colors = material_colors_of(name); std::has_single_bit(colors))
      return parameter::color(material.colors[std::countr_zero(colors)]);
   if (name == GL_COLOR_INDEXES)
      return {material.color_indices};
   return name == GL_SHININESS ? parameter(material.shininess, 0, 128) : parameter();
}

void set_material(context &gl, GLenum face, GLenum name, const given_values &given)
{
   if (!is_any_of(face, GL_FRONT, GL_BACK, GL_FRONT_AND_BACK))
      fail_enum("face", face);
   check_operation(
      !gl.is_inside_begin() || gl.compatibility->immediate.count == 0,
      "a material for each vertex is outside Tepui's subset of the compatibility profile");
   if (name == GL_AMBIENT_AND_DIFFUSE) {
      set_material(gl, face, GL_AMBIENT, given);
      name = GL_DIFFUSE;
   }
   for (const unsigned side : {0, 1}) {
      if (face != (side ? GL_FRONT : GL_BACK))
         material_parameter(gl.compatibility->lighting.materials[side], name).set(gl, name, given);
   }
}

state_value get_material(context &gl, GLenum face, GLenum name)
{
   if (!is_any_of(face, GL_FRONT, GL_BACK))
      fail_enum("face", face);
   settle_materials(gl);
   return material_parameter(gl.compatibility->lighting.materials[face == GL_BACK], name).get();
}

parameter model_parameter(lighting_settings &lighting, GLenum name)
{
   static constexpr GLenum controls[] = {GL_SINGLE_COLOR, GL_SEPARATE_SPECULAR_COLOR};
   switch (name) {
   case GL_LIGHT_MODEL_AMBIENT: return parameter::color(lighting.ambient);
   case GL_LIGHT_MODEL_LOCAL_VIEWER: return lighting.has_local_viewer;
   case GL_LIGHT_MODEL_TWO_SIDE: return lighting.has_two_sides;
   case GL_LIGHT_MODEL_COLOR_CONTROL: return {lighting.color_control, controls};
   default: return {};
   }
}

void set_light_model(context &gl, GLenum name, const given_values &given)
{
   model_parameter(gl.compatibility->lighting, name).set(gl, name, given);
}

parameter fog_parameter(fog_settings &fog, GLenum name)
{
   static constexpr GLenum modes[] = {GL_LINEAR, GL_EXP, GL_EXP2};
   static constexpr GLenum sources[] = {GL_FRAGMENT_DEPTH, GL_FOG_COORD};
   switch (name) {
   case GL_FOG_MODE: return {fog.mode, modes};
   case GL_FOG_COORD_SRC: return {fog.source, sources};
   case GL_FOG_COLOR: return parameter::color(fog.color);
   case GL_FOG_DENSITY: return {fog.density, 0};
   case GL_FOG_START: return fog.start;
   case GL_FOG_END: return fog.end;
   case GL_FOG_INDEX: return fog.index;
   default: return {};
   }
}

void set_fog(context &gl, GLenum name, const given_values &given)
{
   fog_parameter(gl.compatibility->fog, name).set(gl, name, given);
}

parameter point_parameter(point_settings &point, GLenum name)
{
   switch (name) {
   case GL_POINT_SIZE_MIN: return {point.min_size, 0};
   case GL_POINT_SIZE_MAX: return {point.max_size, 0};
   case GL_POINT_DISTANCE_ATTENUATION: return {point.attenuation};
   default: return {};
   }
}

bool *find_unit_switch(context &gl, GLenum name)
{
   if (name >= GL_TEXTURE_GEN_S && name <= GL_TEXTURE_GEN_Q)
      return &active_fixed_unit(gl).generation[name - GL_TEXTURE_GEN_S].is_on;
   const fixed_target *found = std::ranges::find(fixed_targets, name, &fixed_target::name);
   return found == std::end(fixed_targets) ? nullptr
                                           : &active_fixed_unit(gl).enabled[found - fixed_targets];
}

} // namespace

uint8_t lighting_settings::tracked_colors(unsigned face) const
{
   const bool is_tracked = tracks_color && tracked_face != (face ? GL_FRONT : GL_BACK);
   return is_tracked ? material_colors_of(tracked_parameter) : 0;
}

void settle_materials(context &gl)
{
   lighting_settings &lighting = gl.compatibility->lighting;
   for (unsigned face = 0; lighting.tracks_color && face < 2; face++) {
      for (unsigned color = 0; color < 4; color++) {
         if (lighting.tracked_colors(face) >> color & 1)
            lighting.materials[face].colors[color] = gl.current_attributes[color_slot].floats;
      }
   }
}

bool *find_fixed_function_switch(context &gl, GLenum name)
{
   if (!gl.compatibility)
      return nullptr;
   compatibility_state &fixed = *gl.compatibility;
   if (name - GL_LIGHT0 < limits::max_lights)
      return &light_named(gl, name).is_on;
   switch (name) {
   case GL_ALPHA_TEST: return &fixed.tests_alpha;
   case GL_COLOR_SUM: return &fixed.sums_colors;
   case GL_FOG: return &fixed.fog.is_on;
   case GL_LIGHTING: return &fixed.lighting.is_on;
   case GL_NORMALIZE: return &fixed.normalizes;
   case GL_POINT_SPRITE: return &fixed.point.is_sprite;
   case GL_RESCALE_NORMAL: return &fixed.rescales_normals;
   case GL_VERTEX_PROGRAM_TWO_SIDE: return &fixed.has_program_two_sides;
   case GL_COLOR_MATERIAL:
      // If it is being turned off, the materials keep the last colour.
      settle_materials(gl);
      return &fixed.lighting.tracks_color;
   default: return find_unit_switch(gl, name);
   }
}

state_value query_fixed_state(context &gl, GLenum name)
{
   compatibility_state &fixed = *gl.compatibility;
   switch (name) {
   case GL_SHADE_MODEL: return fixed.shade_model;
   case GL_ALPHA_TEST_FUNC: return fixed.alpha_comparison;
   case GL_ALPHA_TEST_REF: return state_value(fixed.alpha_reference).normalized();
   case GL_COLOR_MATERIAL_FACE: return fixed.lighting.tracked_face;
   case GL_COLOR_MATERIAL_PARAMETER: return fixed.lighting.tracked_parameter;
   default: break;
   }
   for (const state_value &value :
        {model_parameter(fixed.lighting, name).get(), fog_parameter(fixed.fog, name).get(),
         point_parameter(fixed.point, name).get(), query_matrices(gl, name)}) {
      if (value)
         return value;
   }
   return query_client_state(gl, name);
}

void set_fixed_point_parameter(context &gl, GLenum name, std::span<const float> values)
{
   const parameter found =
      gl.compatibility ? point_parameter(gl.compatibility->point, name) : parameter();
   found.set(gl, name, values.size() == 1 ? given_values::single(values[0]) : values.data());
}

TARGET_CALLS(Lightf, GLfloat, set_light, get_light)
TARGET_CALLS(Lighti, GLint, set_light, get_light)
TARGET_CALLS(Materialf, GLfloat, set_material, get_material)
TARGET_CALLS(Materiali, GLint, set_material, get_material)
SETTERS(LightModelf, GLfloat, set_light_model)
SETTERS(LightModeli, GLint, set_light_model)
SETTERS(Fogf, GLfloat, set_fog)
SETTERS(Fogi, GLint, set_fog)

void api::ColorMaterial(context &gl, GLenum face, GLenum name)
{
   if (!is_any_of(face, GL_FRONT, GL_BACK, GL_FRONT_AND_BACK))
      fail_enum("face", face);
   if (material_colors_of(name) == 0)
      fail_enum("colour of a material", name);
   settle_materials(gl);
   gl.compatibility->lighting.tracked_face = face;
   gl.compatibility->lighting.tracked_parameter = name;
   gl.invalidate(dirty_fixed_function);
}

void api::ShadeModel(context &gl, GLenum model)
{
   if (!is_any_of(model, GL_FLAT, GL_SMOOTH))
      fail_enum("shading model", model);
   gl.compatibility->shade_model = model;
   gl.invalidate(dirty_fixed_function);
}

void api::AlphaFunc(context &gl, GLenum comparison, GLfloat reference)
{
   if (comparison < GL_NEVER || comparison > GL_ALWAYS)
      fail_enum("comparison", comparison);
   gl.compatibility->alpha_comparison = comparison;
   gl.compatibility->alpha_reference = reference;
   gl.invalidate(dirty_fixed_function);
}

} // namespace tepui::gl
