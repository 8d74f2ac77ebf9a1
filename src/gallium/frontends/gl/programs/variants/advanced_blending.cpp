// OpenGL ES 3.2, 15.1.5.

#include "compiler/glsl/link/declarations.h"
#include "compiler/passes/lower/formula.h"
#include "gallium/frontends/gl/programs/variants/passes.h"

namespace tepui::gl {
namespace {

using lowering_steps::term;

/// In the order of ir_modes::blend_equations.
enum class blend_equation : uint8_t {
   multiply,
   screen,
   overlay,
   darken,
   lighten,
   color_dodge,
   color_burn,
   hard_light,
   soft_light,
   difference,
   exclusion,
   hue,
   saturation,
   color,
   luminosity,
};

term over_channels(opcode op, term color)
{
   return color.component(0).apply(op, color.component(1)).apply(op, color.component(2)).keep();
}

term luminosity_of(term color)
{
   return (color.component(0) * 0.30 + color.component(1) * 0.59 + color.component(2) * 0.11)
      .keep();
}

term with_luminosity(term base, term model)
{
   const term luminosity = luminosity_of(model);
   const term color = (base + (luminosity - luminosity_of(base))).keep();
   const term least = over_channels(opcode::min, color);
   const term most = over_channels(opcode::max, color);
   const term raised = luminosity + (color - luminosity) * luminosity / (luminosity - least);
   const term lowered = luminosity + (color - luminosity) * (1 - luminosity) / (most - luminosity);
   return choose(least < 0, raised, choose(1 < most, lowered, color));
}

term with_saturation(term base, term model)
{
   const term least = over_channels(opcode::min, base);
   const term own = (over_channels(opcode::max, base) - least).keep();
   const term wanted = over_channels(opcode::max, model) - over_channels(opcode::min, model);
   return choose(0 < own, (base - least) * wanted / own, base.number(0)).keep();
}

term hard_light(term source, term destination)
{
   return choose(0.5 < source, 1 - 2 * (1 - source) * (1 - destination), 2 * source * destination);
}

term soft_light(term source, term destination)
{
   const term dark = destination * ((16 * destination - 12) * destination + 3);
   const term light =
      choose(0.25 < destination, destination.apply(opcode::sqrt) - destination, dark);
   return destination +
          (2 * source - 1) * choose(0.5 < source, light, destination * (1 - destination));
}

term blend_channels(blend_equation equation, term source, term destination)
{
   const term zero = source.number(0);
   const term one = source.number(1);
   switch (equation) {
   case blend_equation::multiply: return source * destination;
   case blend_equation::screen: return source + destination - source * destination;
   case blend_equation::overlay: return hard_light(destination, source);
   case blend_equation::darken: return source.apply(opcode::min, destination);
   case blend_equation::lighten: return source.apply(opcode::max, destination);
   case blend_equation::color_dodge:
      return choose(0 < destination,
                    choose(source < 1, one.apply(opcode::min, destination / (1 - source)), one),
                    zero);
   case blend_equation::color_burn:
      return choose(
         destination < 1,
         choose(0 < source, 1 - one.apply(opcode::min, (1 - destination) / source), zero), one);
   case blend_equation::hard_light: return hard_light(source, destination);
   case blend_equation::soft_light: return soft_light(source, destination);
   case blend_equation::difference: return (destination - source).apply(opcode::abs);
   case blend_equation::exclusion: return source + destination - 2 * source * destination;
   case blend_equation::hue:
      return with_luminosity(with_saturation(source, destination), destination);
   case blend_equation::saturation:
      return with_luminosity(with_saturation(destination, source), destination);
   case blend_equation::color: return with_luminosity(source, destination);
   default: return with_luminosity(destination, source);
   }
}

term without_alpha(term color)
{
   const term channels =
      color.formulas->wrap(color.formulas->builder.swizzle(color.clone(), ir_swizzle::range(0, 3)));
   const term alpha = color.component(3);
   return choose(alpha.apply(opcode::equal, alpha.number(0)), channels.number(0), channels / alpha)
      .keep();
}

/// Makes locals of the outputs at location 0, and gathers their components into `source`.
void divert_outputs(ir_builder &end, ir_variable &source, ir_variable &blended)
{
   ir_builder start = at_start(end.shader);
   end.assign(&source, end.constant_number(source.type, 1));
   for (ir_variable *output : end.shader.variables) {
      if (output == &blended || output->mode != variable_mode::output ||
          glsl::is_builtin(*output) || output->qualifiers.location != 0 ||
          output->qualifiers.blend_index != 0)
         continue;
      ir_expression *place = end.variable(output);
      while (place->type->is_array())
         place = end.part(place, 0);
      const ir_swizzle part = ir_swizzle::range(output->qualifiers.component, place->type->rows);
      if (output->qualifiers.is_fetched)
         start.assign(
            start.clone(place),
            start.convert(start.swizzle(start.variable(&blended), part), place->type->base));
      end.assign(end.swizzle(end.variable(&source), part), end.convert(place, base_type::float32));
      make_local(*output);
   }
}

} // namespace

void blend_in_shader(ir_shader &shader, unsigned equation)
{
   ir_variable *color = shader.create_variable(variable_mode::local, float_vector(4), "source");
   ir_variable *blended = shader.create_variable(variable_mode::output, float_vector(4), "blended");
   blended->qualifiers.location = 0;
   blended->qualifiers.is_fetched = true;
   ir_builder builder = at_end(shader);
   divert_outputs(builder, *color, *blended);

   const std::bitset<opcode_count> nothing_expanded;
   lowering_steps::formula_builder formulas(builder, nothing_expanded);
   const term source = formulas.wrap(saturate(builder, builder.variable(color))).keep();
   const term destination = formulas.wrap(builder.variable(blended)).keep();
   const term both = (source.component(3) * destination.component(3)).keep();
   const term only_source = (source.component(3) - both).keep();
   const term only_destination = (destination.component(3) - both).keep();
   const term new_channels = without_alpha(source);
   const term old_channels = without_alpha(destination);
   const term channels =
      blend_channels(blend_equation(equation), new_channels, old_channels) * both +
      new_channels * only_source + old_channels * only_destination;
   const term alpha = both + only_source + only_destination;
   builder.assign(blended, builder.construct(float_vector(4), {channels.clone(), alpha.clone()}));
}

} // namespace tepui::gl
