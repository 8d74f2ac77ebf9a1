// OpenGL 4.6 (compatibility), chapter 16

#include "gallium/frontends/gl/compat/generated_program.h"

namespace tepui::gl {
namespace {

struct unit_key {
   /// 0 if the unit is off.
   GLenum base_format = 0;
   /// Among fixed_targets.
   uint16_t target = 0;
   uint16_t is_shadow = 0;
   GLenum mode = 0;
   std::array<combiner, 2> combiners;
};

struct fragment_stage_key {
   std::array<unit_key, limits::max_texture_units> units;
   /// 0 for none.
   GLenum fog_mode = 0;
   uint16_t sums_colors = 0;
   uint16_t clamps = 0;
};

std::string write_source(const fragment_stage_key &key, unsigned unit, GLenum source)
{
   switch (source) {
   case GL_CONSTANT: return fmt::format("gl_TextureEnvColor[{}]", unit);
   case GL_PRIMARY_COLOR: return "gl_Color";
   case GL_PREVIOUS: return "color";
   default:
      if (source != GL_TEXTURE)
         unit = source - GL_TEXTURE0;
      return key.units[unit].base_format ? fmt::format("texel{}", unit) : "vec4(0.0)";
   }
}

/// It gives a vec4, of which the caller takes the colour or the alpha.
std::string write_combiner(const fragment_stage_key &key, unsigned unit, const combiner &settings)
{
   std::string arguments[3];
   for (unsigned i = 0; i < 3; i++) {
      const GLenum operand = settings.operands[i];
      arguments[i] =
         fmt::format("({}{}{})", is_any_of(operand, GL_SRC_COLOR, GL_SRC_ALPHA) ? "" : "1.0 - ",
                     write_source(key, unit, settings.sources[i]),
                     is_any_of(operand, GL_SRC_COLOR, GL_ONE_MINUS_SRC_COLOR) ? "" : ".aaaa");
   }
   const auto apply = [&](std::string_view formula) {
      return fmt::format(
         "({}.0 * ({}))", settings.scale,
         fmt::format(fmt::runtime(formula), arguments[0], arguments[1], arguments[2]));
   };
   switch (settings.function) {
   case GL_REPLACE: return apply("{0}");
   case GL_MODULATE: return apply("{0} * {1}");
   case GL_ADD: return apply("{0} + {1}");
   case GL_ADD_SIGNED: return apply("{0} + {1} - 0.5");
   case GL_INTERPOLATE: return apply("mix({1}, {0}, {2})");
   case GL_SUBTRACT: return apply("{0} - {1}");
   default: return apply("vec4(4.0 * dot({0}.rgb - 0.5, {1}.rgb - 0.5))");
   }
}

/// The colour and the alpha, each as a vec4, in terms of `color`, `texel` and `constant`.
std::array<std::string, 2> write_function(const fragment_stage_key &key, unsigned unit)
{
   const unit_key &settings = key.units[unit];
   const bool is_intensity = settings.base_format == GL_INTENSITY;
   const auto &[color, alpha] = settings.combiners;
   switch (settings.mode) {
   case GL_REPLACE: return {"texel", "texel"};
   case GL_MODULATE: return {"color * texel", "color * texel"};
   case GL_DECAL: return {"mix(color, texel, texel.a)", "color"};
   case GL_BLEND:
      return {"mix(color, constant, texel)",
              is_intensity ? "mix(color, constant, texel)" : "color * texel"};
   case GL_ADD: return {"color + texel", is_intensity ? "color + texel" : "color * texel"};
   default:
      return {write_combiner(key, unit, color),
              write_combiner(key, unit, color.function == GL_DOT3_RGBA ? color : alpha)};
   }
}

std::string write_environment(const fragment_stage_key &key, unsigned unit)
{
   const unit_key &settings = key.units[unit];
   auto [color, alpha] = write_function(key, unit);
   // The older functions leave alone what the texture lacks.
   if (settings.mode != GL_COMBINE && settings.base_format == GL_ALPHA)
      color = "color";
   if (settings.mode != GL_COMBINE &&
       is_any_of(settings.base_format, GL_LUMINANCE, GL_RED, GL_RG, GL_RGB))
      alpha = "color";
   const bool may_leave_range = is_any_of(settings.mode, GL_ADD, GL_COMBINE);
   return fmt::format("texel = texel{0};\n"
                      "constant = gl_TextureEnvColor[{0}];\n"
                      "color = vec4(({1}).rgb, ({2}).a);\n{3}",
                      unit, color, alpha,
                      key.clamps && may_leave_range ? "color = clamp(color, 0.0, 1.0);\n" : "");
}

std::string write_fragment_stage(const fragment_stage_key &key)
{
   constexpr std::string_view dimensions[std::size(fixed_targets)] = {"Cube", "3D", "2DRect", "2D",
                                                                      "1D"};
   std::string samplers;
   std::string lookups;
   std::string body;
   for (unsigned unit = 0; unit < key.units.size(); unit++) {
      const unit_key &settings = key.units[unit];
      if (settings.base_format == 0)
         continue;
      const std::string_view dimension = dimensions[settings.target];
      const bool is_cube = fixed_targets[settings.target].target == texture_target::cube;
      samplers += fmt::format("layout(binding = {0}) uniform sampler{1}{2} unit{0};\n", unit,
                              dimension, settings.is_shadow ? "Shadow" : "");
      lookups +=
         is_cube && settings.is_shadow
            ? fmt::format("vec4 texel{0} = vec4(vec3(texture(unit{0}, gl_TexCoord[{0}])), 1.0);\n",
                          unit)
            : fmt::format("vec4 texel{0} = {1}{2}{3}(unit{0}, gl_TexCoord[{0}]{4});\n", unit,
                          settings.is_shadow ? "shadow" : "texture", dimension,
                          is_cube ? "" : "Proj", is_cube ? ".xyz" : "");
      body += write_environment(key, unit);
   }
   if (key.sums_colors)
      body += fmt::format("color.rgb = {}(color.rgb + gl_SecondaryColor.rgb{});\n",
                          key.clamps ? "min" : "", key.clamps ? ", 1.0" : "");
   if (key.fog_mode) {
      body +=
         fmt::format("float thickness = gl_Fog.density * gl_FogFragCoord;\n"
                     "color.rgb = mix(gl_Fog.color.rgb, color.rgb, clamp({}, 0.0, 1.0));\n",
                     key.fog_mode == GL_LINEAR ? "(gl_Fog.end - gl_FogFragCoord) * gl_Fog.scale"
                     : key.fog_mode == GL_EXP  ? "exp(-thickness)"
                                               : "exp(-thickness * thickness)");
   }
   return fmt::format("{}void main() {{\nvec4 color = gl_Color, texel, constant;\n{}{}"
                      "gl_FragColor = color;\n}}\n",
                      samplers, lookups, body);
}

} // namespace

const std::shared_ptr<linked_program> &fixed_fragment_program(context &gl)
{
   const compatibility_state &fixed = *gl.compatibility;
   fragment_stage_key key{.fog_mode = fixed.fog.is_on ? fixed.fog.mode : 0,
                          .sums_colors = sums_colors(fixed),
                          .clamps = gl.color.clamps_fragments != GL_FALSE};
   for (unsigned index = 0; index < fixed.units.size(); index++) {
      const fixed_unit &unit = fixed.units[index];
      const auto enabled = uint16_t(std::ranges::find(unit.enabled, true) - unit.enabled.begin());
      if (enabled == unit.enabled.size())
         continue;
      const texture_target target = fixed_targets[enabled].target;
      key.units[index] = {sampled_base_format(gl, index, target), enabled,
                          is_compared(gl, index, target), unit.mode};
      if (unit.mode == GL_COMBINE)
         key.units[index].combiners = unit.combiners;
   }
   return generated_program(gl, shader_stage::fragment, key, write_fragment_stage);
}

} // namespace tepui::gl
