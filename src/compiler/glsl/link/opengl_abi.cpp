// Code generators know only descriptors and locations, so what OpenGL has besides becomes those:
//
//    uniform mat4 transform                uniform_buffer default_block "" [binding 90]
//    output vec4 gl_FrontColor       =>    output vec4 gl_FrontColor [location 2]
//    ... transform ...                     ... "".transform ...
//
// docs/linking.md has the numbers.

#include "compiler/glsl/link/opengl_abi.h"

#include "compiler/glsl/link/location_map.h"
#include "compiler/glsl/link/steps.h"
#include "compiler/ir/builder.h"
#include "compiler/ir/visit.h"

#include <algorithm>
#include <numeric>

namespace tepui::glsl {
namespace {

/// After the bindings that a shader can name.
constexpr int32_t default_block_binding = resource_limits::max_uniform_buffer_bindings;

void gather_default_block(ir_shader &shader, uint32_t size)
{
   std::vector<ir_variable *> uniforms;
   for (ir_variable *variable : shader.variables) {
      if (variable->mode == variable_mode::uniform && !variable->type->contains_opaque)
         uniforms.push_back(variable);
   }
   if (!uniforms.empty())
      gather_uniforms(shader, uniforms, block_packing::std140, size)->binding =
         default_block_binding;
}

// An atomic counter becomes a number: its binding, then in the low bits its place in that buffer.
// So it can be passed to functions, and a plain use folds to one word of one buffer.
constexpr uint32_t counter_set = 4;
constexpr uint32_t counter_word_bits = 24;

bool is_counter(const ir_type *type)
{
   return type->without_arrays()->base == base_type::atomic_counter;
}

/// Returns how many bindings the counters span.
uint32_t turn_counters_into_numbers(ir_builder &builder)
{
   uint32_t binding_count = 0;
   for (ir_variable *counter : builder.shader.variables) {
      if (!is_counter(counter->type))
         continue;
      counter->type = with_innermost(counter->type, scalar_type(base_type::uint32), builder.shader);
      if (counter->is_parameter())
         continue;
      const auto binding =
         uint32_t(std::max(std::exchange(counter->binding, ir_variable::unset), 0));
      const auto offset = uint32_t(std::max(std::exchange(counter->number, ir_variable::unset), 0));
      std::vector<ir_scalar> numbers(counter->type->components);
      std::iota(numbers.begin(), numbers.end(), (binding << counter_word_bits) + offset / 4);
      counter->mode = variable_mode::constant;
      counter->initializer = builder.constant(counter->type, numbers);
      binding_count = std::max(binding_count, binding + 1);
   }
   return binding_count;
}

ir_variable *declare_counter_buffers(ir_shader &shader, uint32_t count)
{
   ir_types &types = shader.types;
   const ir_member words[] = {{"words", types.array(scalar_type(base_type::uint32), 0)}};
   const ir_layout *layout =
      types.layout(types.structure("counters", words), block_packing::std430, false);
   ir_variable *buffers = shader.create_variable(
      variable_mode::storage_buffer,
      types.array(types.block("counters", words, block_packing::std430, layout), count),
      "counters");
   buffers->set = counter_set;
   buffers->binding = 0;
   buffers->declared_at = shader.location;
   return buffers;
}

void place_at(ir_variable &variable, uint32_t location)
{
   variable.qualifiers.builtin = builtin_variable::none;
   variable.qualifiers.location = int32_t(location);
}

void place_vertex_builtins(const ir_shader &shader)
{
   using enum builtin_variable;
   for (ir_variable *variable : shader.variables) {
      const builtin_variable builtin = variable->qualifiers.builtin;
      if (const std::optional<uint32_t> attribute = conventional_attribute(*variable)) {
         place_at(*variable, *attribute);
      } else if (builtin == back_color || builtin == back_secondary_color ||
                 builtin == clip_vertex) {
         // These matter only with two-sided lighting and user clip planes, which are off.
         variable->mode = variable_mode::global;
         variable->qualifiers = ir_qualifiers();
      }
   }
}

/// Those that either side has follow all the declared varyings.
void place_builtin_varyings(std::span<linked_stage> stages, diagnostics &log)
{
   using enum builtin_variable;
   constexpr std::pair<builtin_variable, builtin_variable> varyings[] = {
      {front_color, color},
      {front_secondary_color, secondary_color},
      {fog_frag_coord, fog_frag_coord},
      {tex_coord, tex_coord}};

   uint32_t next = 0;
   for (const linked_stage &stage : stages) {
      const bool is_input = stage.shader.stage == shader_stage::fragment;
      next = std::max(
         next,
         location_map(stage, is_input ? variable_mode::input : variable_mode::output, log).end());
   }
   for (const auto &[output, input] : varyings) {
      const uint32_t location = next;
      for (const linked_stage &stage : stages) {
         const builtin_variable wanted =
            stage.shader.stage == shader_stage::fragment ? input : output;
         for (ir_variable *variable : stage.shader.variables) {
            if (variable->qualifiers.builtin != wanted)
               continue;
            place_at(*variable, location);
            next = std::max(next, location + variable->type->location_count());
         }
      }
   }
}

/// It needs the height of the framebuffer, which is state that no shader is given.
void refuse_upper_left_origin(const ir_shader &shader, diagnostics &log)
{
   for (const ir_variable *variable : shader.variables) {
      if (variable->qualifiers.builtin == builtin_variable::frag_coord &&
          variable->is_statically_used && shader.modes.is_origin_upper_left)
         log.error(variable->declared_at,
                   "'origin_upper_left' in OpenGL is not supported yet for this target");
   }
}

} // namespace

ir_variable *gather_uniforms(ir_shader &shader, std::span<ir_variable *> uniforms,
                             block_packing packing, uint32_t size)
{
   constexpr uint32_t absent = UINT32_MAX;
   std::ranges::sort(uniforms, {}, &ir_variable::number);

   std::vector<uint32_t> member_of(shader.variables.size(), absent);
   std::vector<ir_member> members;
   const auto places = shader.memory().create_array<ir_layout::member>(uniforms.size());
   for (ir_variable *uniform : uniforms) {
      member_of[uniform->id] = members.size();
      places[members.size()] = {uint32_t(uniform->number),
                                shader.types.layout(uniform->type, packing, false)};
      members.push_back(ir_member{uniform->name ? uniform->name : "", uniform->type});
      // Nothing will mention it, and compaction drops it.
      uniform->mode = variable_mode::global;
   }
   const ir_layout *layout = shader.memory().create<ir_layout>(
      ir_layout{.size = size, .alignment = 16, .members = places});
   ir_variable *block =
      shader.create_variable(variable_mode::uniform_buffer,
                             shader.types.block("default_block", members, packing, layout), "");
   block->declared_at = shader.location;

   ir_builder builder(shader);
   for (const ir_function *function : shader.functions) {
      walk_expressions(function->body, [&](ir_expression *&node) {
         if (node->op == opcode::variable && member_of[node->variable()->id] != absent)
            node = builder.member(builder.variable(block), member_of[node->variable()->id]);
      });
   }
   return block;
}

ir_variable *move_counters_to_buffers(ir_shader &shader)
{
   if (std::ranges::none_of(shader.variables, is_counter, &ir_variable::type))
      return nullptr;
   std::vector<ir_expression **> places;
   for (const ir_function *function : shader.functions) {
      walk_expressions(function->body, [&](ir_expression *node) {
         if (node->has(property::takes_path) && is_counter(node->operand(0)->type))
            places.push_back(&node->operands()[0]);
      });
   }
   ir_builder builder(shader);
   ir_variable *buffers =
      declare_counter_buffers(shader, std::max(turn_counters_into_numbers(builder), 1U));
   retype_paths(shader);
   for (ir_expression **place : places) {
      ir_expression *binding = builder.operation(
         opcode::shift_right, {builder.clone(*place), builder.uint_constant(counter_word_bits)});
      ir_expression *word = builder.operation(
         opcode::bit_and, {*place, builder.uint_constant((1U << counter_word_bits) - 1)});
      *place =
         builder.index(builder.member(builder.index(builder.variable(buffers), binding), 0), word);
   }
   return buffers;
}

std::optional<uint32_t> conventional_attribute(const ir_variable &variable)
{
   switch (variable.qualifiers.builtin) {
   case builtin_variable::vertex: return position_attribute;
   case builtin_variable::normal: return normal_attribute;
   case builtin_variable::color: return color_attribute;
   case builtin_variable::secondary_color: return secondary_color_attribute;
   case builtin_variable::fog_coord: return fog_attribute;
   case builtin_variable::multi_tex_coord:
      return first_coordinate_attribute + variable.qualifiers.location;
   default: return std::nullopt;
   }
}

void apply_opengl_abi(std::span<linked_stage> stages, const linked_program &program,
                      diagnostics &log)
{
   for (linked_stage &stage : stages) {
      refuse_upper_left_origin(stage.shader, log);
      gather_default_block(stage.shader, program.default_block_size);
      move_counters_to_buffers(stage.shader);
      if (stage.shader.stage == shader_stage::vertex)
         place_vertex_builtins(stage.shader);
   }
   place_builtin_varyings(stages, log);
}

} // namespace tepui::glsl
