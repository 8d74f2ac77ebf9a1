#include "compiler/glsl/link/declarations.h"
#include "gallium/frontends/gl/programs/variants/passes.h"

namespace tepui::gl {
namespace {

ir_variable *find_input(const ir_shader &shader, builtin_variable builtin)
{
   return find_builtin(shader, variable_mode::input, builtin);
}

/// The device's gl_FragCoord is OpenGL's default one, since its row 0 is the bottom.
void convert_fragment_coordinate(ir_shader &shader)
{
   const bool is_flipped = std::exchange(shader.modes.is_origin_upper_left, true);
   const bool is_integer = std::exchange(shader.modes.is_pixel_center_integer, false);
   ir_variable *input = find_input(shader, builtin_variable::frag_coord);
   if (!input || (!is_flipped && !is_integer))
      return;
   ir_variable *coordinate = stand_in_for(shader, *input);
   ir_builder builder = at_start(shader);
   const auto part = [&](ir_swizzle which) {
      return builder.swizzle(builder.variable(coordinate), which);
   };
   builder.assign(coordinate, builder.variable(input));
   if (is_flipped) {
      ir_variable *size = declare_state(shader, glsl::gl_state::framebuffer_size, float_vector(2));
      const ir_swizzle y = ir_swizzle::range(1, 1);
      builder.assign(part(y),
                     builder.operation(opcode::subtract,
                                       {builder.swizzle(builder.variable(size), y), part(y)}));
   }
   if (is_integer) {
      const ir_swizzle xy = ir_swizzle::range(0, 2);
      builder.assign(part(xy),
                     builder.operation(opcode::subtract, {part(xy), builder.float_constant(0.5F)}));
   }
}

void replace_sprite_coordinates(ir_shader &shader, uint8_t replaced)
{
   ir_variable *input = find_input(shader, builtin_variable::tex_coord);
   if (!input)
      return;
   ir_variable *point =
      declare_builtin(shader, variable_mode::input, builtin_variable::point_coord, float_vector(2));
   ir_variable *coordinates = stand_in_for(shader, *input);
   ir_builder builder = at_start(shader);
   for (uint32_t i = 0; i < input->type->length; i++) {
      builder.assign(builder.part(builder.variable(coordinates), i),
                     replaced >> i & 1
                        ? builder.construct(float_vector(4),
                                            {builder.variable(point), builder.float_constant(0),
                                             builder.float_constant(1)})
                        : builder.part(builder.variable(input), i));
   }
}

void flip_point_coordinate(ir_shader &shader)
{
   ir_variable *input = find_input(shader, builtin_variable::point_coord);
   if (!input)
      return;
   ir_variable *coordinate = stand_in_for(shader, *input);
   ir_builder builder = at_start(shader);
   ir_expression *flipped = builder.operation(
      opcode::subtract, {builder.float_constant(1), builder.component(builder.variable(input), 1)});
   builder.assign(
      coordinate,
      builder.construct(float_vector(2), {builder.component(builder.variable(input), 0), flipped}));
}

void shift_primitive_id(ir_shader &shader, uint8_t shift)
{
   ir_variable *input = find_input(shader, builtin_variable::primitive_id);
   if (!input)
      return;
   ir_variable *id = stand_in_for(shader, *input);
   ir_builder builder = at_start(shader);
   builder.assign(id, builder.operation(opcode::shift_right,
                                        {builder.variable(input), builder.uint_constant(shift)}));
}

/// Afterwards the input is named as the output that feeds it.
void convert_color(ir_shader &shader, const ir_shader &producer, const shader_switches &switches,
                   std::array<builtin_variable, 3> builtins)
{
   const auto [read, front, back] = builtins;
   ir_variable *input = find_input(shader, read);
   if (!input)
      return;
   input->qualifiers.builtin = front;
   if (switches.is_flat && input->qualifiers.interpolation == interpolation_mode::none)
      input->qualifiers.interpolation = interpolation_mode::flat;
   if (!switches.is_two_sided || !find_builtin(producer, variable_mode::output, back))
      return;

   ir_variable *other = declare_builtin(shader, variable_mode::input, back, input->type);
   other->qualifiers = input->qualifiers;
   other->qualifiers.builtin = back;
   ir_variable *facing =
      declare_builtin(shader, variable_mode::input, builtin_variable::front_facing,
                      scalar_type(base_type::boolean));
   ir_variable *color = stand_in_for(shader, *input);
   ir_builder builder = at_start(shader);
   builder.assign(
      color, builder.operation(opcode::select, {builder.variable(facing), builder.variable(input),
                                                builder.variable(other)}));
}

void place_color(ir_variable *output, uint8_t blend_index)
{
   if (!output)
      return;
   output->qualifiers.builtin = builtin_variable::none;
   output->qualifiers.location = 0;
   output->qualifiers.blend_index = blend_index;
   output->qualifiers.has_blend_index = blend_index != 0;
}

void place_builtin_colors(ir_shader &shader, uint8_t draw_buffers)
{
   using enum builtin_variable;
   const auto find_output = [&](builtin_variable builtin) {
      return find_builtin(shader, variable_mode::output, builtin);
   };
   place_color(find_output(secondary_frag_color), 1);
   place_color(find_output(secondary_frag_data), 1);
   ir_variable *single = find_output(frag_color);
   ir_variable *last = find_input(shader, last_frag_data);
   if (single || last) {
      declare_builtin(shader, variable_mode::output, frag_data,
                      shader.types.array(float_vector(4), glsl::resource_limits::max_draw_buffers));
   }
   ir_variable *colors = find_output(frag_data);
   place_color(colors, 0);

   ir_builder start = at_start(shader);
   ir_builder end = at_end(shader);
   for (uint32_t i = 0; draw_buffers >> i != 0; i++) {
      if (last && draw_buffers >> i & 1)
         start.assign(start.part(start.variable(last), i), start.part(start.variable(colors), i));
      if (single && draw_buffers >> i & 1)
         end.assign(end.part(end.variable(colors), i), end.variable(single));
   }
   if (single)
      make_local(*single);
   if (last) {
      colors->qualifiers.is_fetched = true;
      colors->qualifiers.is_noncoherent = last->qualifiers.is_noncoherent;
      make_local(*last);
   }
}

/// Calls `visit(ir_expression *place, const ir_qualifiers &)` on the float outputs of some draw
/// buffers.
template <typename Visit>
void for_each_color(ir_builder &builder, uint8_t draw_buffers, Visit &&visit)
{
   for (size_t id = 0; id < builder.shader.variables.size(); id++) {
      ir_variable *output = builder.shader.variables[id];
      if (output->mode != variable_mode::output || glsl::is_builtin(*output) ||
          !output->type->without_arrays()->is_float() || output->type->depth > 1)
         continue;
      for (uint32_t i = 0; i < output->type->flattened_length(); i++) {
         const uint32_t location = output->qualifiers.location + i;
         ir_expression *place = builder.variable(output);
         if (location < glsl::resource_limits::max_draw_buffers && draw_buffers >> location & 1)
            visit(output->type->is_array() ? builder.part(place, i) : place, output->qualifiers);
      }
   }
}

ir_expression *passes_alpha_test(ir_builder &builder, alpha_comparison test, ir_expression *alpha)
{
   ir_expression *reference = builder.variable(
      declare_state(builder.shader, glsl::gl_state::alpha_reference, float_vector(1)));
   switch (test) {
   case alpha_comparison::less: return builder.operation(opcode::less, {alpha, reference});
   case alpha_comparison::equal: return builder.operation(opcode::equal, {alpha, reference});
   case alpha_comparison::less_equal:
      return builder.operation(opcode::less_equal, {alpha, reference});
   case alpha_comparison::greater: return builder.operation(opcode::less, {reference, alpha});
   case alpha_comparison::not_equal:
      return builder.operation(opcode::not_equal, {alpha, reference});
   case alpha_comparison::greater_equal:
      return builder.operation(opcode::less_equal, {reference, alpha});
   default: return builder.bool_constant(test == alpha_comparison::always);
   }
}

void test_alpha(ir_builder &builder, alpha_comparison test)
{
   ir_expression *alpha = builder.float_constant(1);
   for_each_color(builder, 1, [&](ir_expression *place, const ir_qualifiers &qualifiers) {
      if (qualifiers.blend_index == 0 && qualifiers.component + place->type->rows == 4)
         alpha = builder.component(place, place->type->rows - 1);
   });
   builder.within(builder.emit_if(passes_alpha_test(builder, test, alpha))->else_body,
                  [&] { builder.operation(opcode::discard, {}); });
}

} // namespace

void convert_fragment_inputs(ir_shader &shader, const ir_shader &producer,
                             const shader_switches &switches)
{
   using enum builtin_variable;
   convert_fragment_coordinate(shader);
   if (switches.sprite_coordinates)
      replace_sprite_coordinates(shader, switches.sprite_coordinates);
   if (switches.flips_point_coordinate)
      flip_point_coordinate(shader);
   if (switches.primitive_shift)
      shift_primitive_id(shader, switches.primitive_shift);
   convert_color(shader, producer, switches, {color, front_color, back_color});
   convert_color(shader, producer, switches,
                 {secondary_color, front_secondary_color, back_secondary_color});
}

void convert_fragment_outputs(ir_shader &shader, const shader_switches &switches)
{
   // The first alpha decides coverage, even without an attachment.
   const auto draw_buffers = uint8_t(switches.draw_buffers | 1);
   place_builtin_colors(shader, draw_buffers);
   ir_builder builder = at_end(shader);
   if (switches.clamps_fragment_colors) {
      for_each_color(builder, draw_buffers, [&](ir_expression *place, const ir_qualifiers &) {
         builder.assign(builder.clone(place), saturate(builder, place));
      });
   }
   if (switches.alpha_test != alpha_comparison::always)
      test_alpha(builder, switches.alpha_test);
}

} // namespace tepui::gl
