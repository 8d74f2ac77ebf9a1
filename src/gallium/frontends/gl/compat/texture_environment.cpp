// glTexEnv and glTexGen

#include "gallium/frontends/gl/compat/parameter.h"

namespace tepui::gl {
namespace {

parameter combiner_parameter(fixed_unit &unit, GLenum name)
{
   static constexpr GLenum functions[] = {GL_REPLACE,     GL_MODULATE, GL_ADD,      GL_ADD_SIGNED,
                                          GL_INTERPOLATE, GL_SUBTRACT, GL_DOT3_RGB, GL_DOT3_RGBA};
   static constexpr GLenum sources[] = {GL_TEXTURE,  GL_CONSTANT, GL_PRIMARY_COLOR, GL_PREVIOUS,
                                        GL_TEXTURE0, GL_TEXTURE1, GL_TEXTURE2,      GL_TEXTURE3,
                                        GL_TEXTURE4, GL_TEXTURE5, GL_TEXTURE6,      GL_TEXTURE7};
   static constexpr GLenum operands[] = {GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_SRC_COLOR,
                                         GL_ONE_MINUS_SRC_COLOR};
   static constexpr GLenum scales[] = {1, 2, 4};
   auto &[color, alpha] = unit.combiners;
   if (name - GL_SRC0_RGB < 3)
      return {color.sources[name - GL_SRC0_RGB], sources};
   if (name - GL_SRC0_ALPHA < 3)
      return {alpha.sources[name - GL_SRC0_ALPHA], sources};
   if (name - GL_OPERAND0_RGB < 3)
      return {color.operands[name - GL_OPERAND0_RGB], operands};
   if (name - GL_OPERAND0_ALPHA < 3)
      return {alpha.operands[name - GL_OPERAND0_ALPHA], std::span(operands).first(2)};
   switch (name) {
   case GL_COMBINE_RGB: return {color.function, functions};
   case GL_COMBINE_ALPHA: return {alpha.function, std::span(functions).first(6)};
   case GL_RGB_SCALE: return {color.scale, scales, GL_INVALID_VALUE};
   case GL_ALPHA_SCALE: return {alpha.scale, scales, GL_INVALID_VALUE};
   default: return {};
   }
}

parameter environment_parameter(context &gl, GLenum target, GLenum name)
{
   static constexpr GLenum modes[] = {GL_REPLACE, GL_MODULATE, GL_DECAL,
                                      GL_BLEND,   GL_ADD,      GL_COMBINE};
   if (target == GL_TEXTURE_FILTER_CONTROL)
      return name == GL_TEXTURE_LOD_BIAS ? parameter(gl.texture_units[gl.active_texture].lod_bias)
                                         : parameter();
   if (target != GL_TEXTURE_ENV && target != GL_POINT_SPRITE)
      fail_enum("texture environment", target);
   fixed_unit &unit = active_fixed_unit(gl);
   if (target == GL_POINT_SPRITE)
      return name == GL_COORD_REPLACE ? parameter(unit.replaces_coordinate) : parameter();
   if (name == GL_TEXTURE_ENV_MODE)
      return {unit.mode, modes};
   return name == GL_TEXTURE_ENV_COLOR ? parameter::color(unit.color)
                                       : combiner_parameter(unit, name);
}

void set_environment(context &gl, GLenum target, GLenum name, const given_values &given)
{
   environment_parameter(gl, target, name).set(gl, name, given);
   if (target == GL_TEXTURE_FILTER_CONTROL)
      gl.invalidate(dirty_textures);
}

state_value get_environment(context &gl, GLenum target, GLenum name)
{
   return environment_parameter(gl, target, name).get();
}

parameter generation_parameter(context &gl, GLenum coordinate, GLenum name)
{
   static constexpr GLenum modes[] = {GL_OBJECT_LINEAR, GL_EYE_LINEAR, GL_REFLECTION_MAP,
                                      GL_NORMAL_MAP, GL_SPHERE_MAP};
   constexpr size_t mode_counts[] = {5, 5, 4, 2};
   fixed_unit &unit = active_fixed_unit(gl);
   if (coordinate < GL_S || coordinate > GL_Q)
      fail_enum("texture coordinate", coordinate);
   coordinate_generation &generation = unit.generation[coordinate - GL_S];
   switch (name) {
   case GL_TEXTURE_GEN_MODE: return {generation.mode, {modes, mode_counts[coordinate - GL_S]}};
   case GL_OBJECT_PLANE: return {generation.object_plane};
   case GL_EYE_PLANE: return {generation.eye_plane};
   default: return {};
   }
}

void set_generation(context &gl, GLenum coordinate, GLenum name, const given_values &given)
{
   generation_parameter(gl, coordinate, name).set(gl, name, given);
   vector4 &plane = active_fixed_unit(gl).generation[coordinate - GL_S].eye_plane;
   if (name == GL_EYE_PLANE)
      plane = transformed(transposed(gl.compatibility->model_view.inverse()), plane);
}

state_value get_generation(context &gl, GLenum coordinate, GLenum name)
{
   return generation_parameter(gl, coordinate, name).get();
}

} // namespace

fixed_unit::fixed_unit()
{
   for (const unsigned i : {0, 1}) {
      generation[i].object_plane[i] = generation[i].eye_plane[i] = 1;
      combiners[0].operands[i] = GL_SRC_COLOR;
   }
}

fixed_unit &active_fixed_unit(context &gl)
{
   check_operation(gl.active_texture < limits::max_texture_units,
                   "the active texture unit has no fixed-function state");
   return gl.compatibility->units[gl.active_texture];
}

TARGET_CALLS(TexEnvf, GLfloat, set_environment, get_environment)
TARGET_CALLS(TexEnvi, GLint, set_environment, get_environment)
TARGET_CALLS(TexGend, GLdouble, set_generation, get_generation)
TARGET_CALLS(TexGenf, GLfloat, set_generation, get_generation)
TARGET_CALLS(TexGeni, GLint, set_generation, get_generation)

} // namespace tepui::gl
