#include "compiler/spirv/writer/expressions.h"

namespace tepui::spirv_output {
namespace {

using namespace spv;

/// An image, a coordinate, a reference value, a mask, and the operands that a mask can ask for.
constexpr unsigned most_lookup_operands = 12;

bool has_levels(const ir_type &image)
{
   return image.base != base_type::image && !image.shape.is_multisampled &&
          image.shape.dimension <= image_dimension::cube;
}

bool is_sparse(const ir_expression &lookup)
{
   return lookup.type->is_structure();
}

bool allows_atomics(image_format format)
{
   using enum image_format;
   return format == r32i || format == r32ui || format == r32f || format == r64i || format == r64ui;
}

/// The eight kinds of sample have the same order among the sparse instructions.
Op sample_instruction(bool is_explicit, bool compares, bool projects, bool sparse)
{
   const Op first = sparse ? OpImageSparseSampleImplicitLod : OpImageSampleImplicitLod;
   return Op(first + is_explicit + 2 * compares + 4 * projects);
}

} // namespace

bool expression_writer::has_derivatives() const
{
   return shader.stage == shader_stage::fragment ||
          shader.modes.derivatives != derivative_group::none;
}

expression_writer::image_value expression_writer::load_image(const ir_expression &node,
                                                             bool with_sampler)
{
   if (node.op == opcode::combine) {
      image_value image = load_image(*node.operand(0), false);
      if (!with_sampler)
         return image;
      const place sampler = place_of(*node.operand(1));
      image.flags |= sampler.flags;
      // It must be in the block that uses it, so it is never shared.
      image.id = code.perform(
         OpSampledImage,
         module.declare_once(OpTypeSampledImage, 0, {types.image(*image.type, image.format)}),
         {image.id, load(sampler)}, image.flags);
      return image;
   }

   const place where = place_of(node);
   image_value image{load(where), node.type, where.form.format, where.access, where.flags};
   if (!with_sampler && types.is_combined(*node.type)) {
      image.id =
         code.compute(OpImage, types.image(*node.type, image.format), {image.id}, image.flags);
   }
   return image;
}

spirv_id expression_writer::texture_coordinate(const ir_expression &node, bool projects)
{
   const ir_expression *coordinate = node.texture_operand(texture_role::coordinate);
   if (!coordinate)
      return types.splat_constant(vector_type(base_type::int32, 2), 0);
   if (!coordinate->type->is_float())
      return value_as(*coordinate, integer_base(32, coordinate->type->is_signed()));
   const spirv_id id = value_as(*coordinate, base_type::float32);
   if (!projects)
      return id;

   const uint8_t count = coordinate->type->rows;
   component parts[4];
   for (uint8_t i = 0; i < count; i++)
      parts[i] = {id, i, count};
   parts[count] = {value_as(*node.texture_operand(texture_role::projector), base_type::float32)};
   return code.assemble(vector_type(base_type::float32, count + 1), parts);
}

void expression_writer::add_image_operands(word_list &operands, const ir_expression &node,
                                           const image_value &image)
{
   // They come in the order of their bits.
   uint32_t mask = 0;
   word_list values(module.memory, most_lookup_operands);
   const auto add = [&](ImageOperandsMask bit, spirv_id id) {
      mask |= bit;
      values.add(id);
   };
   const auto add_role = [&](ImageOperandsMask bit, texture_role role) {
      if (const ir_expression *operand = node.texture_operand(role)) {
         const bool is_real = operand->type->is_float();
         add(bit, value_as(*operand, is_real ? base_type::float32 : base_type::int32));
      }
   };

   const bool lacks_derivatives = node.op == opcode::sample && !has_derivatives();
   if (lacks_derivatives)
      add(ImageOperandsLodMask, types.splat_constant(scalar_type(base_type::float32), 0));
   else
      add_role(ImageOperandsBiasMask, texture_role::bias);
   if (has_levels(*image.type) || image.type->base == base_type::image ||
       node.op == opcode::sample_lod)
      add_role(ImageOperandsLodMask, texture_role::lod);
   add_role(ImageOperandsGradMask, texture_role::gradient_x);
   add_role(ImageOperandsGradMask, texture_role::gradient_y);
   if (const ir_expression *offset = node.texture_operand(texture_role::offset)) {
      if (const spirv_id fixed = constant_value(*offset)) {
         add(ImageOperandsConstOffsetMask, fixed);
      } else if (node.op == opcode::gather || !module.is_for_vulkan()) {
         module.require(CapabilityImageGatherExtended);
         add(ImageOperandsOffsetMask, value(*offset));
      } else {
         module.refuse("Vulkan needs a texel offset to be constant, except in a gather");
      }
   }
   if (const ir_expression *offsets = node.texture_operand(texture_role::offsets)) {
      module.require(CapabilityImageGatherExtended);
      const spirv_id fixed = constant_value(*offsets);
      if (fixed == 0)
         module.refuse("SPIR-V needs the four offsets of a gather to be constant");
      add(ImageOperandsConstOffsetsMask, fixed);
   }
   add_role(ImageOperandsSampleMask, texture_role::sample);
   if (!lacks_derivatives)
      add_role(ImageOperandsMinLodMask, texture_role::min_lod);
   if (mask & ImageOperandsMinLodMask)
      module.require(CapabilityMinLod);

   if (shader.modes.uses_vulkan_memory_model && image.type->base == base_type::image &&
       (image.access & (access_coherent | access_volatile))) {
      add(node.op == opcode::image_store ? ImageOperandsMakeTexelAvailableMask
                                         : ImageOperandsMakeTexelVisibleMask,
          scope(memory_scope::queue_family));
      mask |= ImageOperandsNonPrivateTexelMask;
      if (image.access & access_volatile)
         mask |= ImageOperandsVolatileTexelMask;
   }
   if (mask) {
      operands.add(mask);
      operands.add(values);
   }
}

spirv_id expression_writer::texture_lookup(const ir_expression &node)
{
   const ir_expression *compare = node.texture_operand(texture_role::compare);
   const bool projects = node.texture_operand(texture_role::projector);
   const bool sparse = is_sparse(node);
   if (sparse && projects)
      module.refuse("SPIR-V has no sparse lookup with a projection");
   if (sparse)
      module.require(CapabilitySparseResidency);

   word_list operands(module.memory, most_lookup_operands);
   operands.add({0, texture_coordinate(node, projects)});
   if (compare) {
      operands.add(value_as(*compare, base_type::float32));
   } else if (node.op == opcode::gather) {
      const ir_expression *channel = node.texture_operand(texture_role::component);
      operands.add(channel ? constant_value(*channel) : types.int_constant(0));
      if (operands[2] == 0)
         module.refuse("SPIR-V needs the component of a gather to be constant");
   }
   // Of the sampled image only its type is needed here, and no branch may come after it.
   const ir_expression &texture = *node.operand(0);
   add_image_operands(operands, node, {.type = texture.type});
   operands[0] = load_image(texture, node.op != opcode::fetch).id;

   Op op = sparse ? OpImageSparseFetch : OpImageFetch;
   if (node.op == opcode::gather) {
      if (node.texture_operand(texture_role::bias) || node.texture_operand(texture_role::lod))
         module.require(CapabilityImageGatherBiasLodAMD);
      op = compare ? (sparse ? OpImageSparseDrefGather : OpImageDrefGather)
                   : (sparse ? OpImageSparseGather : OpImageGather);
   } else if (node.op != opcode::fetch) {
      const bool is_explicit = node.op == opcode::sample_lod || !has_derivatives();
      op = sample_instruction(is_explicit, compare, projects, sparse);
   }
   const uint8_t flags = flags_of(node) & result_relaxed;
   return node.has(property::statement) ? code.perform(op, types.of(node.type), operands, flags)
                                        : code.compute(op, node.type, operands, flags);
}

spirv_id expression_writer::texture_query(const ir_expression &node)
{
   module.require(CapabilityImageQuery);
   const ir_expression &texture = *node.operand(0);
   if (node.op == opcode::query_lod) {
      check_stage(node);
      const spirv_id coordinate = texture_coordinate(node, false);
      return code.perform(OpImageQueryLod, types.of(node.type),
                          {load_image(texture, true).id, coordinate});
   }

   const spirv_id image = load_image(texture, false).id;
   if (node.op == opcode::texture_samples)
      return code.compute(OpImageQuerySamples, node.type, {image});
   if (node.op == opcode::texture_levels) {
      return has_levels(*texture.type) ? code.compute(OpImageQueryLevels, node.type, {image})
                                       : types.splat_constant(node.type, 1);
   }
   if (!has_levels(*texture.type))
      return code.compute(OpImageQuerySize, node.type, {image});
   const ir_expression *lod = node.texture_operand(texture_role::lod);
   return code.compute(OpImageQuerySizeLod, node.type,
                       {image, lod ? value_as(*lod, base_type::int32) : types.int_constant(0)});
}

spirv_id expression_writer::image_access(const ir_expression &node)
{
   const bool writes = node.op == opcode::image_store;
   const image_value image = load_image(*node.operand(0), false);
   if (image.format == image_format::unknown &&
       image.type->shape.dimension != image_dimension::subpass) {
      module.require(writes ? CapabilityStorageImageWriteWithoutFormat
                            : CapabilityStorageImageReadWithoutFormat);
   }
   if (node.texture_operand(texture_role::lod))
      module.require(CapabilityImageReadWriteLodAMD);
   if (is_sparse(node))
      module.require(CapabilitySparseResidency);

   word_list operands(module.memory, most_lookup_operands);
   operands.add({image.id, texture_coordinate(node, false)});
   if (writes)
      operands.add(value(*node.texture_operand(texture_role::value)));
   add_image_operands(operands, node, image);
   if (writes) {
      code.add(OpImageWrite, operands);
      return 0;
   }
   return code.perform(is_sparse(node) ? OpImageSparseRead : OpImageRead, types.of(node.type),
                       operands, flags_of(node) & result_relaxed);
}

spirv_id expression_writer::texel_pointer(const ir_expression &texel)
{
   const place image = place_of(*texel.operand(0));
   if (module.is_for_vulkan() && !allows_atomics(image.form.format))
      module.refuse(
         "Vulkan has image atomics only in the formats r32i, r32ui, r32f, r64i and r64ui");
   const spirv_id sample =
      texel.operand_count > 2 ? value(*texel.operand(2)) : types.uint_constant(0);
   return code.compute(OpImageTexelPointer, types.pointer(StorageClassImage, types.of(texel.type)),
                       {pointer_to(image), value(*texel.operand(1)), sample}, image.flags);
}

} // namespace tepui::spirv_output
