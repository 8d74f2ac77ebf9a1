#include "compiler/glsl/builtins/resource_limits.h"
#include "compiler/glsl/builtins/texture_row.h"
#include "compiler/glsl/semantics/constants.h"

namespace tepui::glsl {
namespace {

/// Takes the reference value and the projector out of a sampling coordinate.
void unpack_coordinate(const texture_row &row, ir_builder &builder, texture_operands &operands)
{
   const image_shape &shape = operands[texture_role::texture]->type->shape;
   const unsigned components = shape.coordinate_components();
   const unsigned given = operands[texture_role::coordinate]->type->rows;
   if (given == components)
      return;
   const ir_reusable packed = builder.reuse(operands[texture_role::coordinate]);
   operands[texture_role::coordinate] = builder.swizzle(packed, ir_swizzle::range(0, components));
   if (shape.is_shadow)
      operands[texture_role::compare] = builder.component(packed, std::max(components, 2U));
   if (row.has(trait_projective))
      operands[texture_role::projector] = builder.component(packed, given - 1);
}

/// The specialization constant that an argument comes to, if it depends on any; else null.
ir_expression *as_specialized(const builtin_call &call, unsigned index)
{
   ir_expression *value = call.argument(index);
   if (value->is_constant() || !is_specialization_tree(*value))
      return nullptr;
   if (value->op == opcode::variable)
      return value;
   ir_variable *derived =
      call.builder.shader.create_variable(variable_mode::specialization_constant, value->type, "");
   derived->initializer = value;
   derived->declared_at = call.at;
   return call.builder.variable(derived);
}

ir_expression *checked_component(const builtin_call &call, unsigned index)
{
   if (ir_expression *specialized = as_specialized(call, index))
      return specialized;
   const auto component = call.integer_argument(index, "component", 0, 3);
   return call.builder.int_constant(int32_t(component.value_or(0)));
}

/// A constant in the range that the implementation takes. A gather may take any value instead.
ir_expression *checked_offset(const texture_row &row, const builtin_call &call, unsigned index)
{
   constexpr gate variable_offsets{
      400, 320, {extension::ARB_gpu_shader5, extension::OES_gpu_shader5}};
   if (ir_expression *specialized = row.has(trait_offsets) ? nullptr : as_specialized(call, index))
      return specialized;
   const bool is_gather = row.op == opcode::gather;
   const bool may_vary =
      is_gather && !row.has(trait_offsets) && call.dialect.allows(variable_offsets);
   ir_expression *offset = may_vary ? as_constant(call.argument(index), call.builder)
                                    : call.constant_argument(index, "offset");
   if (!offset)
      return call.argument(index);

   // For a gather, OpenGL leaves the result undefined and Vulkan leaves the range to the device.
   if (is_gather)
      return offset;
   constexpr int32_t least = resource_limits::min_program_texel_offset;
   constexpr int32_t most = resource_limits::max_program_texel_offset;
   for (const ir_scalar bits : offset->values()) {
      if (int32_t(bits) < least || int32_t(bits) > most) {
         call.log().error(call.arguments[index].at,
                          "the offset of '{}' must be from {} to {}, not {}", call.name, least,
                          most, int32_t(bits));
         break;
      }
   }
   return offset;
}

/// Where there are no derivatives, a lookup takes the base level.
opcode choose_sampling(const builtin_call &call, texture_operands &operands)
{
   ir_builder &builder = call.builder;
   if (operands[texture_role::lod] || operands[texture_role::gradient_x])
      return opcode::sample_lod;
   if (builder.shader.stage == shader_stage::fragment ||
       builder.shader.modes.derivatives != derivative_group::none)
      return opcode::sample;
   // A rectangle has no levels, and SPIR-V lets it have only gradients.
   if (operands[texture_role::texture]->type->shape.dimension == image_dimension::rectangle) {
      for (const texture_role role : {texture_role::gradient_x, texture_role::gradient_y})
         operands[role] = builder.zero(vector_type(base_type::float32, 2));
      return opcode::sample_lod;
   }
   ir_expression *lod = builder.float_constant(0);
   if (ir_expression *least = std::exchange(operands[texture_role::min_lod], nullptr))
      lod = builder.operation(opcode::max, {lod, least});
   operands[texture_role::lod] = lod;
   return opcode::sample_lod;
}

void check_image_access(const texture_row &row, const builtin_call &call)
{
   const uint8_t access = access_at(*call.argument(0));
   if (row.op == opcode::image_load && (access & access_writeonly))
      call.log().error(call.arguments[0].at, "'{}' reads an image that is 'writeonly'", call.name);
   if (row.op == opcode::image_store && (access & access_readonly))
      call.log().error(call.arguments[0].at, "'{}' writes an image that is 'readonly'", call.name);
}

ir_expression *emit_image_atomic(const texture_row &row, const builtin_call &call)
{
   const image_shape &shape = call.argument(0)->type->shape;
   // A parameter has the format of its argument, and desktop OpenGL may leave it to the API.
   const ir_variable *image = call.argument(0)->root_variable();
   if (image && !image->is_parameter() &&
       (call.dialect.es || call.dialect.targets_spirv() ||
        image->qualifiers.format != image_format::unknown)) {
      const image_format needed = is_float(shape.texel)    ? image_format::r32f
                                  : is_signed(shape.texel) ? image_format::r32i
                                                           : image_format::r32ui;
      if (image->qualifiers.format != needed) {
         call.log().error(call.arguments[0].at, "'{}' needs an image with the format '{}'",
                          call.name, name_of(needed));
      }
   }

   const unsigned count = shape.is_multisampled ? 3 : 2;
   ir_expression *operands[3];
   for (unsigned i = 0; i < count; i++)
      operands[i] = call.argument(i);
   ir_expression *texel =
      call.builder.node(opcode::texel, scalar_type(shape.texel), std::span(operands, count));
   return emit_atomic(call, row.op, texel, count);
}

const ir_type *sparse_result_type(const ir_type *texel, const builtin_call &call)
{
   for (const ir_type *type : call.memo.sparse_types) {
      if (type->part(1) == texel)
         return type;
   }
   const ir_member members[] = {{"code", scalar_type(base_type::int32)}, {"texel", texel}};
   return call.memo.sparse_types.emplace_back(
      call.builder.shader.types.structure("sparse_result", members));
}

ir_expression *emit_sparse(opcode op, const ir_type *texel, const builtin_call &call,
                           texture_operands &operands)
{
   ir_builder &builder = call.builder;
   ir_expression *destination = std::exchange(operands[texture_role::value], nullptr);
   const ir_type *type = sparse_result_type(texel, call);
   const ir_reusable result = builder.reuse(builder.texture(op, type, operands));
   builder.assign(destination, builder.member(result, 1));
   return builder.member(result, 0);
}

ir_expression *emit_lookup(const texture_row &row, const builtin_call &call)
{
   ir_builder &builder = call.builder;
   const image_shape &shape = call.argument(0)->type->shape;
   const texture_parameters parameters = parameters_of(row, shape, builder.shader.types);
   texture_operands operands;
   operands[texture_role::texture] = call.argument(0);
   for (unsigned i = 1; i < call.arguments.size(); i++) {
      const texture_role role = parameters.list[i - 1].role;
      if (role == texture_role::offset || role == texture_role::offsets) {
         operands[role] = checked_offset(row, call, i);
      } else if (role == texture_role::component) {
         operands[role] = checked_component(call, i);
      } else {
         operands[role] = call.argument(i);
      }
   }

   opcode op = row.op;
   if (op == opcode::sample) {
      unpack_coordinate(row, builder, operands);
      op = choose_sampling(call, operands);
   } else if (op == opcode::gather && !shape.is_shadow && !operands[texture_role::component]) {
      operands[texture_role::component] = builder.int_constant(0);
   }
   if (row.has(trait_sparse))
      return emit_sparse(op, parameters.texel, call, operands);

   if (!row.has(trait_legacy) || !shape.is_shadow)
      return builder.texture(op, parameters.texel, operands);
   if (call.dialect.driver)
      return builder.texture(op, call.signature.return_type, operands);
   // A comparison is a luminance, as under the default GL_DEPTH_TEXTURE_MODE.
   ir_expression *result = builder.texture(op, parameters.texel, operands);
   return builder.construct(call.signature.return_type,
                            {builder.splat(result, 3), builder.float_constant(1)});
}

} // namespace

builtin_result emit_texture_function(const texture_row &row, const builtin_call &call)
{
   if (row.is_atomic())
      return {emit_image_atomic(row, call), precision_level::highp};
   if (row.has(trait_image))
      check_image_access(row, call);
   const bool gives_texels = !row.has(trait_sparse) && row.op != opcode::query_lod &&
                             (row.op < opcode::texture_size || row.op > opcode::texture_samples);
   return {emit_lookup(row, call),
           gives_texels ? call.arguments[0].precision : precision_level::highp};
}

} // namespace tepui::glsl
