#include "compiler/spirv/reader/tables.h"

#include <algorithm>

namespace tepui::spirv_reader {
namespace {

using namespace spv;
using enum texture_role;

/// An instruction that takes an image, a coordinate and image operands.
struct lookup_form {
   Op instruction;
   /// The same with a residency code, or OpNop.
   Op sparse_instruction;
   opcode op;
   /// What the operand after the coordinate is; `texture` if there is none.
   texture_role third = texture;
   bool is_projective = false;
};

constexpr lookup_form lookup_forms[] = {
   {OpImageSampleImplicitLod, OpImageSparseSampleImplicitLod, opcode::sample},
   {OpImageSampleExplicitLod, OpImageSparseSampleExplicitLod, opcode::sample_lod},
   {OpImageSampleDrefImplicitLod, OpImageSparseSampleDrefImplicitLod, opcode::sample, compare},
   {OpImageSampleDrefExplicitLod, OpImageSparseSampleDrefExplicitLod, opcode::sample_lod, compare},
   {OpImageSampleProjImplicitLod, OpNop, opcode::sample, texture, true},
   {OpImageSampleProjExplicitLod, OpNop, opcode::sample_lod, texture, true},
   {OpImageSampleProjDrefImplicitLod, OpNop, opcode::sample, compare, true},
   {OpImageSampleProjDrefExplicitLod, OpNop, opcode::sample_lod, compare, true},
   {OpImageFetch, OpImageSparseFetch, opcode::fetch},
   {OpImageGather, OpImageSparseGather, opcode::gather, component},
   {OpImageDrefGather, OpImageSparseDrefGather, opcode::gather, compare},
   {OpImageRead, OpImageSparseRead, opcode::image_load},
   {OpImageWrite, OpNop, opcode::image_store, value},
};

bool has_levels(const image_shape &shape)
{
   return shape.dimension <= image_dimension::cube && !shape.is_multisampled;
}

/// A coordinate may have more components than the image needs.
ir_expression *leading(translator &reader, ir_expression *vector, unsigned count)
{
   if (!vector->type->is_scalar_or_vector() || vector->type->is_reference() ||
       vector->type->rows < count)
      fail("a {} stands where {} components are needed", type_name(vector->type), count);
   return reader.builder.swizzle(vector, ir_swizzle::range(0, count));
}

ir_expression *texel_coordinate(translator &reader, uint32_t id, const image_shape &shape)
{
   const unsigned count =
      shape.dimension == image_dimension::cube ? 3 : shape.coordinate_components();
   return leading(reader, reader.value(id), count);
}

void read_coordinate(translator &reader, const lookup_form &form, uint32_t id,
                     texture_operands &operands)
{
   const image_shape &shape = operands[texture]->type->shape;
   if (form.op == opcode::fetch || form.op == opcode::image_load ||
       form.op == opcode::image_store) {
      if (shape.dimension != image_dimension::subpass)
         operands[coordinate] = texel_coordinate(reader, id, shape);
      return;
   }
   const unsigned count = shape.coordinate_components();
   if (!form.is_projective) {
      operands[coordinate] = leading(reader, reader.value(id), count);
      return;
   }
   require(!shape.is_arrayed && shape.dimension != image_dimension::cube,
           "an array or cube cannot be sampled projectively");
   const ir_reusable whole = reader.builder.reuse(reader.value(id));
   operands[projector] = reader.builder.component(leading(reader, whole, count + 1), count);
   operands[coordinate] = leading(reader, whole, count);
}

bool is_constant_operand(const ir_expression &operand)
{
   const ir_variable *root = operand.root_variable();
   return operand.is_constant() || (root && root->mode == variable_mode::specialization_constant);
}

/// They follow their mask in the order of its bits.
void read_image_operands(translator &reader, operand_words words, texture_operands &operands)
{
   size_t next = 1;
   uint8_t access = 0;
   for (uint32_t mask = words.size() > 0 ? words[0] : 0; mask != 0; mask &= mask - 1) {
      switch (const uint32_t bit = mask & -mask) {
      case ImageOperandsBiasMask: operands[bias] = reader.value(words[next++]); break;
      case ImageOperandsLodMask: operands[lod] = reader.value(words[next++]); break;
      case ImageOperandsGradMask:
         operands[gradient_x] = reader.value(words[next++]);
         operands[gradient_y] = reader.value(words[next++]);
         break;
      case ImageOperandsConstOffsetMask:
      case ImageOperandsOffsetMask: operands[offset] = reader.value(words[next++]); break;
      case ImageOperandsConstOffsetsMask:
      case ImageOperandsOffsetsMask:
         operands[offsets] = reader.value(words[next++]);
         require(operands[offsets]->is_constant(),
                 "gather offsets that are not constant are not supported");
         break;
      case ImageOperandsSampleMask: operands[sample] = reader.value(words[next++]); break;
      case ImageOperandsMinLodMask: operands[min_lod] = reader.value(words[next++]); break;
      case ImageOperandsMakeTexelAvailableMask:
      case ImageOperandsMakeTexelVisibleMask: read_scope(reader, words[next++]); [[fallthrough]];
      case ImageOperandsNonPrivateTexelMask: access |= access_coherent; break;
      case ImageOperandsVolatileTexelMask: access |= access_volatile; break;
      case ImageOperandsSignExtendMask:
      case ImageOperandsZeroExtendMask:
         require(is_signed(operands[texture]->type->shape.texel) ==
                    (bit == ImageOperandsSignExtendMask),
                 "extending texels against the sign of the sampled type is not supported");
         break;
      case ImageOperandsNontemporalMask: break;
      default: reader.module.refuse("ImageOperands", bit);
      }
   }
   if (ir_variable *image = operands[texture]->root_variable();
       image && operands[texture]->type->base == base_type::image)
      image->qualifiers.access |= access;
}

/// The rules of SPIR-V and Vulkan that the IR's own types leave open.
void check_lookup(opcode op, texture_operands &operands)
{
   const image_shape &shape = operands[texture]->type->shape;
   const bool is_cube = shape.dimension == image_dimension::cube;
   const bool is_texel_access = op == opcode::image_load || op == opcode::image_store;
   if (op == opcode::fetch)
      require(!is_cube, "a cube cannot be fetched from");
   else if (!is_texel_access)
      require(!shape.is_multisampled && shape.dimension != image_dimension::buffer,
              "a buffer or multisampled image cannot be sampled");
   require(op != opcode::image_store || shape.dimension != image_dimension::subpass,
           "a subpass input cannot be written");
   require(!operands[compare] || (shape.dimension != image_dimension::d3 && is_float(shape.texel)),
           "a comparison needs an image of floats that is not 3D");
   require(!(operands[lod] || operands[bias] || operands[min_lod]) || has_levels(shape),
           "the image has no levels of detail");
   require(!(operands[offset] || operands[offsets]) || !is_cube, "a cube takes no offset");
   require(!operands[offset] || !operands[offsets], "there can be only one kind of offset");
   for (const texture_role role : {offset, offsets, compare, component}) {
      const ir_type *type = operands[role] ? operands[role]->type->without_arrays() : nullptr;
      if (type && type->rows > 0 && bit_size(type->base) != 32)
         fail("the lookup's {} must have 32 bits", name_of(role));
   }
   if (op == opcode::gather) {
      require(is_cube || shape.spatial_components() == 2,
              "only a 2D image or a cube can be gathered from");
      require(!operands[component] || is_constant_operand(*operands[component]),
              "the component to gather must be a constant");
   } else {
      require(!operands[offset] || is_constant_operand(*operands[offset]),
              "Vulkan allows an offset that is not constant only in a gather");
   }
}

ir_expression *texture_operation(translator &reader, opcode op, const ir_type *type,
                                 const texture_operands &operands)
{
   ir_expression *present[texture_role_count];
   size_t count = 0;
   uint16_t roles = 0;
   for (unsigned role = 0; role < texture_role_count; role++) {
      present[count] = operands.by_role[role];
      roles |= (present[count] != nullptr) << role;
      count += present[count] != nullptr;
   }
   return reader.operation(op, type, std::span(present, count), {.roles = roles});
}

/// A texel that is written may lack the components that its format lacks.
ir_expression *whole_texel(translator &reader, ir_expression *texel, base_type base)
{
   require(texel->type->is_scalar_or_vector(), "the texel is not a scalar or vector");
   texel = reader.as_type(texel, with_base(texel->type, base));
   const unsigned missing = 4 - texel->type->rows;
   if (missing == 0)
      return texel;
   return reader.builder.construct(vector_type(base, 4),
                                   {texel, reader.builder.zero(vector_type(base, missing))});
}

ir_expression *declared_texel(translator &reader, ir_expression *texel, const ir_type *type)
{
   require(type->is_scalar_or_vector(), "the result has the wrong type");
   return reader.as_type(leading(reader, texel, type->rows), type);
}

void read_lookup(translator &reader, const lookup_form &form, const instruction &code)
{
   texture_operands operands;
   operands[texture] = reader.opaque_value(code[0]);
   const base_type base = operands[texture]->type->shape.texel;
   read_coordinate(reader, form, code[1], operands);
   if (form.third != texture)
      operands[form.third] = reader.value(code[2]);
   read_image_operands(reader, code.operands.from(form.third == texture ? 2 : 3), operands);
   check_lookup(form.op, operands);
   if (form.op == opcode::image_store) {
      operands[value] = whole_texel(reader, operands[value], base);
      texture_operation(reader, form.op, &void_type, operands);
      return;
   }

   const ir_type *declared = reader.value_type(code.type);
   const ir_type *texel = vector_type(base, operands[compare] && form.op != opcode::gather ? 1 : 4);
   if (code.op == form.instruction) {
      ir_expression *result = texture_operation(reader, form.op, texel, operands);
      reader.define_value(code, declared_texel(reader, result, declared));
      return;
   }

   require(declared->members.size() == 2, "the result is not a structure of two members");
   const ir_member members[] = {{"code", scalar_type(base_type::int32)}, {"texel", texel}};
   if (declared->part(0) == members[0].type && declared->part(1) == texel) {
      reader.define_value(code, texture_operation(reader, form.op, declared, operands));
      return;
   }
   ir_builder &builder = reader.builder;
   const ir_type *&pair = reader.known->sparse_results[texel];
   if (!pair)
      pair = reader.shader.types.structure("sparse_result", members);
   const ir_reusable result = builder.reuse(texture_operation(reader, form.op, pair, operands));
   reader.define_value(
      code,
      reader.operation(opcode::construct, declared,
                       {reader.as_type(builder.member(result, 0), declared->part(0)),
                        declared_texel(reader, builder.member(result, 1), declared->part(1))}));
}

void read_query(translator &reader, opcode op, const instruction &code)
{
   texture_operands operands;
   operands[texture] = reader.opaque_value(code[0]);
   const ir_type *image = operands[texture]->type;
   const bool is_mipmapped = has_levels(image->shape) && image->base != base_type::image;
   const bool asks_of_levels = code.op != OpImageQuerySize && code.op != OpImageQuerySamples;
   require(is_mipmapped == asks_of_levels && image->shape.dimension != image_dimension::subpass &&
              (op != opcode::texture_samples || image->shape.is_multisampled),
           "this kind of image cannot be asked that");
   if (code.op == OpImageQuerySizeLod)
      operands[lod] = reader.value(code[1]);
   else if (code.op == OpImageQueryLod)
      operands[coordinate] =
         leading(reader, reader.value(code[1]), image->shape.spatial_components());
   reader.define_value(code, texture_operation(reader, op, reader.value_type(code.type), operands));
}

void read_texel_pointer(translator &reader, const instruction &code)
{
   ir_expression *operands[3] = {reader.opaque_value(code[0])};
   const image_shape &shape = operands[0]->type->shape;
   require(shape.dimension != image_dimension::subpass, "a subpass input has no texel pointers");
   operands[1] = texel_coordinate(reader, code[1], shape);
   operands[2] = reader.value(code[2]);
   const entity &declared = reader.lookup(code.type);
   require(declared.kind == entity_kind::pointer_type, "the result is not a pointer");
   reader.define_place(code, reader.operation(opcode::texel, declared.type,
                                              std::span(operands, 2 + shape.is_multisampled)));
}

/// The IR's operations take a sampled texture wherever they take a texture.
void read_image_part(translator &reader, const instruction &code)
{
   ir_expression *image = reader.opaque_value(code[0]);
   require(image->type->base == base_type::sampled_texture, "the operand is not a sampled image");
   reader.define_place(code, image->op == opcode::combine ? image->operand(0) : image);
}

void read_sampled_image(translator &reader, const instruction &code)
{
   ir_expression *image = reader.opaque_value(code[0]);
   require(image->is_path(), "the image is already combined with a sampler");
   reader.define_place(code, reader.operation(opcode::combine, reader.type_of(code.type),
                                              {image, reader.opaque_value(code[1])}));
}

} // namespace

bool read_image_instruction(translator &reader, const instruction &code)
{
   switch (code.op) {
   case OpSampledImage: read_sampled_image(reader, code); return true;
   case OpImage: read_image_part(reader, code); return true;
   case OpImageTexelPointer: read_texel_pointer(reader, code); return true;
   case OpImageQuerySizeLod:
   case OpImageQuerySize: read_query(reader, opcode::texture_size, code); return true;
   case OpImageQueryLod: read_query(reader, opcode::query_lod, code); return true;
   case OpImageQueryLevels: read_query(reader, opcode::texture_levels, code); return true;
   case OpImageQuerySamples: read_query(reader, opcode::texture_samples, code); return true;
   default: break;
   }
   const lookup_form *form = std::ranges::find_if(lookup_forms, [&](const lookup_form &row) {
      return code.op == row.instruction || code.op == row.sparse_instruction;
   });
   if (form != std::end(lookup_forms))
      read_lookup(reader, *form, code);
   return form != std::end(lookup_forms);
}

} // namespace tepui::spirv_reader
