#include "compiler/glsl/builtins/resource_limits.h"
#include "compiler/glsl/builtins/value_row.h"

#include <algorithm>
#include <numbers>

namespace tepui::glsl {
namespace {

/// The arguments' values, side by side.
class argument_values {
public:
   explicit argument_values(const builtin_call &call) : count(call.arguments.size())
   {
      std::ranges::transform(call.arguments, values, &builtin_argument::value);
   }

   std::span<ir_expression *> all() { return {values, count}; }

private:
   ir_expression *values[builtin_signature::max_parameters];
   size_t count;
};

ir_expression *emit_scaled(const builtin_call &call, double factor)
{
   ir_expression *angle = call.argument(0);
   return call.builder.operation(opcode::multiply,
                                 {angle, call.builder.constant_number(angle->type, factor)});
}

/// For a function that returns one part of a number, and writes the other to its second argument.
ir_expression *emit_split(const builtin_call &call, opcode returned, opcode written)
{
   ir_builder &builder = call.builder;
   const ir_reusable value = builder.reuse(call.argument(0));
   builder.assign(call.argument(1), builder.convert(builder.operation(written, {value}),
                                                    call.argument(1)->type->base));
   return builder.operation(returned, {value});
}

ir_expression *emit_with_carry(const builtin_call &call, opcode op)
{
   ir_builder &builder = call.builder;
   const ir_reusable left = builder.reuse(call.argument(0));
   const ir_reusable right = builder.reuse(call.argument(1));
   const ir_reusable result = builder.reuse(builder.operation(op, {left, right}));
   ir_expression *wraps = op == opcode::add ? builder.operation(opcode::less, {result, left})
                                            : builder.operation(opcode::less, {left, right});
   builder.assign(call.argument(2), builder.convert(wraps, base_type::uint32));
   return result;
}

ir_expression *emit_multiply_extended(const builtin_call &call)
{
   ir_builder &builder = call.builder;
   const ir_reusable left = builder.reuse(call.argument(0));
   const ir_reusable right = builder.reuse(call.argument(1));
   builder.assign(call.argument(2), builder.operation(opcode::multiply_high, {left, right}));
   builder.assign(call.argument(3), builder.operation(opcode::multiply, {left, right}));
   return nullptr;
}

ir_expression *emit_median(const builtin_call &call)
{
   ir_builder &builder = call.builder;
   const ir_reusable first = builder.reuse(call.argument(0));
   const ir_reusable second = builder.reuse(call.argument(1));
   ir_expression *low = builder.operation(opcode::min, {first, second});
   ir_expression *high = builder.operation(opcode::max, {first, second});
   return builder.operation(opcode::max,
                            {low, builder.operation(opcode::min, {high, call.argument(2)})});
}

ir_expression *emit_derivative(const recipe &how, const builtin_call &call)
{
   ir_builder &builder = call.builder;
   const ir_type *type = call.signature.return_type;
   if (call.argument(0)->is_constant())
      return builder.zero(type);
   // SPIR-V has derivatives of 32-bit floats only.
   ir_expression *value = builder.convert(call.argument(0), base_type::float32);
   return builder.convert(builder.operation(how.op, {value}, {.number = how.number}), type->base);
}

ir_expression *emit_ftransform(const builtin_call &call)
{
   ir_expression *matrix = call.scope.read_builtin("gl_ModelViewProjectionMatrix", call.at);
   ir_expression *vertex = call.scope.read_builtin("gl_Vertex", call.at);
   // It must give the position that fixed function gives, in every shader.
   ir_expression *position = call.builder.operation(opcode::matrix_multiply, {matrix, vertex});
   position->is_precise = true;
   return position;
}

/// Components are picked from the result, since only whole vectors are interpolated.
ir_expression *emit_interpolation(const recipe &how, const builtin_call &call)
{
   argument_values operands(call);
   ir_expression *whole = call.argument(0);
   const ir_variable *input = whole->root_variable();
   if (!input || input->mode != variable_mode::input) {
      call.log().error(call.arguments[0].at, "the first argument of '{}' must be a shader input",
                       call.name);
      return nullptr;
   }
   if (whole->op == opcode::swizzle && !call.dialect.at_least(440, never) &&
       !call.dialect.targets_spirv()) {
      call.log().error(call.arguments[0].at, "the first argument of '{}' cannot be swizzled{}",
                       call.name, call.dialect.es ? "" : " before GLSL 4.40");
      return nullptr;
   }

   ir_expression **place = &whole;
   while ((*place)->op == opcode::swizzle ||
          ((*place)->op == opcode::index && (*place)->operand(0)->type->is_vector()))
      place = &(*place)->operands()[0];
   operands.all()[0] = *place;
   *place = call.builder.operation(how.op, operands.all());
   return whole;
}

ir_expression *emit_on_stream(const recipe &how, const builtin_call &call)
{
   const auto stream =
      call.integer_argument(0, "stream", 0, resource_limits::max_vertex_streams - 1);
   return call.builder.operation(how.op, {}, {.number = uint64_t(stream.value_or(0))});
}

ir_expression *emit_reduction(const recipe &how, const builtin_call &call)
{
   ir_reduction reduction{opcode(how.number), 0};
   if (call.signature.return_type->is_boolean()) {
      reduction.operation = reduction.operation == opcode::bit_and  ? opcode::logical_and
                            : reduction.operation == opcode::bit_or ? opcode::logical_or
                                                                    : opcode::not_equal;
   }
   if (call.arguments.size() > 1) {
      reduction.cluster_size =
         uint8_t(call.integer_argument(1, "cluster size", 1, 128).value_or(1));
      if (!std::has_single_bit(reduction.cluster_size)) {
         call.log().error(call.arguments[1].at, "the cluster size of '{}' must be a power of two",
                          call.name);
      }
   }
   return call.builder.operation(how.op, {call.argument(0)}, {.reduction = reduction});
}

ir_expression *emit_ballot_64(const builtin_call &call)
{
   ir_builder &builder = call.builder;
   ir_expression *ballot = builder.operation(opcode::subgroup_ballot, {call.argument(0)});
   return builder.bitcast(builder.swizzle(ballot, ir_swizzle::range(0, 2)),
                          call.signature.return_type);
}

ir_expression *emit_ray_query_get(const recipe &how, const builtin_call &call)
{
   argument_values operands(call);
   if (call.arguments.size() > 1) {
      const auto is_committed = call.integer_argument(1, "second argument", 0, 1);
      operands.all()[1] = call.builder.int_constant(int32_t(is_committed.value_or(0)));
   }
   return call.builder.operation(how.op, call.signature.return_type, operands.all(),
                                 {.number = how.number});
}

/// Null if the shader has declared none.
ir_expression *use_payload(const builtin_call &call, variable_mode mode, int32_t location)
{
   builtin_memo &memo = call.memo;
   const std::vector<ir_variable *> &variables = call.builder.shader.variables;
   for (; memo.variables_seen < variables.size(); memo.variables_seen++) {
      ir_variable *variable = variables[memo.variables_seen];
      if (variable->mode >= variable_mode::task_payload)
         memo.payloads.emplace(std::pair(variable->mode, variable->qualifiers.location), variable);
   }
   const auto found = memo.payloads.find({mode, location});
   if (found == memo.payloads.end())
      return nullptr;
   found->second->is_statically_used = true;
   return call.builder.variable(found->second);
}

/// The last argument is the location of a payload or of callable data.
ir_expression *emit_with_payload(const recipe &how, const builtin_call &call)
{
   const unsigned last = call.arguments.size() - 1;
   const auto location = call.integer_argument(last, "location", 0, INT32_MAX);
   if (!location)
      return nullptr;
   const bool is_ray = how.op == opcode::trace_ray;
   const variable_mode outgoing =
      is_ray ? variable_mode::ray_payload : variable_mode::callable_data;
   const variable_mode incoming =
      is_ray ? variable_mode::incoming_ray_payload : variable_mode::incoming_callable_data;
   for (const variable_mode mode : {outgoing, incoming}) {
      if (ir_expression *payload = use_payload(call, mode, int32_t(*location))) {
         argument_values operands(call);
         operands.all()[last] = payload;
         return call.builder.operation(how.op, &void_type, operands.all());
      }
   }
   call.log().error(call.arguments[last].at, "no '{}' variable is declared with location {}",
                    is_ray ? "rayPayloadEXT" : "callableDataEXT", *location);
   return nullptr;
}

ir_expression *emit_mesh_tasks(const builtin_call &call)
{
   ir_expression *operands[4] = {
      call.argument(0), call.argument(1), call.argument(2),
      use_payload(call, variable_mode::task_payload, ir_qualifiers::unset)};
   return call.builder.operation(opcode::emit_mesh_tasks, &void_type,
                                 std::span(operands, operands[3] ? 4 : 3));
}

ir_expression *emit_recipe(const recipe &how, const builtin_call &call)
{
   ir_builder &builder = call.builder;
   const ir_type *type = call.signature.return_type;
   argument_values operands(call);
   switch (how.kind) {
   case recipe_kind::reversed: std::ranges::reverse(operands.all()); [[fallthrough]];
   case recipe_kind::operation: return builder.operation(how.op, operands.all());
   case recipe_kind::typed:
      return builder.operation(how.op, type, operands.all(), {.number = how.number});
   case recipe_kind::bitcast: return builder.bitcast(call.argument(0), type);
   case recipe_kind::radians: return emit_scaled(call, std::numbers::pi / 180);
   case recipe_kind::degrees: return emit_scaled(call, 180 / std::numbers::pi);
   case recipe_kind::modf: return emit_split(call, opcode::modf_fraction, opcode::trunc);
   case recipe_kind::frexp:
      return emit_split(call, opcode::frexp_significand, opcode::frexp_exponent);
   case recipe_kind::add_carry: return emit_with_carry(call, opcode::add);
   case recipe_kind::subtract_borrow: return emit_with_carry(call, opcode::subtract);
   case recipe_kind::multiply_extended: return emit_multiply_extended(call);
   case recipe_kind::of_three:
      return builder.operation(
         how.op, {builder.operation(how.op, operands.all().first(2)), call.argument(2)});
   case recipe_kind::median: return emit_median(call);
   case recipe_kind::derivative: return emit_derivative(how, call);
   // GLSL 4.40 defines noise as zero, which is what drivers always gave.
   case recipe_kind::noise: return builder.zero(type);
   case recipe_kind::ftransform: return emit_ftransform(call);
   case recipe_kind::interpolate: return emit_interpolation(how, call);
   case recipe_kind::stream: return emit_on_stream(how, call);
   case recipe_kind::reduction: return emit_reduction(how, call);
   case recipe_kind::ballot_64: return emit_ballot_64(call);
   case recipe_kind::ray_query_get: return emit_ray_query_get(how, call);
   case recipe_kind::with_payload: return emit_with_payload(how, call);
   case recipe_kind::emit_mesh_tasks: return emit_mesh_tasks(call);
   default: return emit_memory_function(how, call);
   }
}

/// Whether the function works on all 32 bits, whatever its arguments' precision. GLSL ES gives some
/// of these a lower result, such as bitCount, but that would not be true of their operands.
bool needs_high_precision(const recipe &how)
{
   switch (how.kind) {
   case recipe_kind::operation:
      return how.op == opcode::ldexp ||
             (how.op >= opcode::bit_count && how.op <= opcode::unpack_half_2x16) ||
             (how.op >= opcode::subgroup_ballot && how.op <= opcode::ballot_find_msb);
   case recipe_kind::reversed:
   case recipe_kind::radians:
   case recipe_kind::degrees:
   case recipe_kind::modf:
   case recipe_kind::of_three:
   case recipe_kind::median:
   case recipe_kind::derivative:
   case recipe_kind::interpolate:
   case recipe_kind::reduction: return false;
   default: return true;
   }
}

} // namespace

builtin_result emit_value_function(const recipe &how, const builtin_call &call)
{
   precision_level precision = precision_level::none;
   for (const builtin_argument &argument : call.arguments)
      precision = std::max(precision, argument.precision);
   return {emit_recipe(how, call), needs_high_precision(how) ? precision_level::highp : precision};
}

} // namespace tepui::glsl
