#include "compiler/ir/interpreter/machine.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace tepui::interpreter {
namespace {

using texel_position = std::array<int64_t, 3>;

std::array<uint32_t, 4> &texel_at(const interpreter_image &image, const texel_position &at)
{
   for (unsigned axis = 0; axis < 3; axis++) {
      if (at[axis] < 0 || at[axis] >= image.size[axis])
         fail("texel ({}, {}, {}) is outside its image", at[0], at[1], at[2]);
   }
   return image.texels[(at[2] * image.size[1] + at[1]) * image.size[0] + at[0]];
}

const std::array<uint32_t, 4> &nearest_texel(const interpreter_image &image,
                                             const std::array<double, 3> &position)
{
   texel_position at{};
   for (unsigned axis = 0; axis < 3; axis++) {
      if (position[axis] > 0)
         at[axis] = int64_t(std::min(position[axis], image.size[axis] - 1.0));
   }
   return texel_at(image, at);
}

/// The coordinates on the face that a direction points at, then the face's number.
std::array<double, 3> cube_face_position(double x, double y, double z)
{
   const auto on_face = [](double s, double t, double major, int axis) {
      return std::array{(s / std::abs(major) + 1) / 2, (t / std::abs(major) + 1) / 2,
                        2.0 * axis + (major < 0)};
   };
   if (std::abs(z) >= std::abs(x) && std::abs(z) >= std::abs(y))
      return on_face(z < 0 ? -x : x, -y, z, 2);
   if (std::abs(y) >= std::abs(x))
      return on_face(x, y < 0 ? -z : z, y, 1);
   return on_face(x < 0 ? z : -z, -y, x, 0);
}

/// Between the 32 bits that an image holds and the type that a shader asks for.
ir_scalar convert_component(ir_scalar bits, base_type from, base_type to)
{
   if (from == to)
      return bits;
   return is_float(from) ? from_double(to_double(bits, from), to)
                         : to_integer(bits, from) & scalar_mask(to);
}

base_type stored_base(base_type texel)
{
   if (bit_size(texel) == 64)
      fail("images of 64-bit texels are not modelled");
   return is_float(texel) ? base_type::float32 : integer_base(32, is_signed(texel));
}

} // namespace

const interpreter_image &machine::find_image(const ir_expression &texture)
{
   const ir_scalar descriptor = *value(texture);
   const ir_variable &variable = *shader.variables[descriptor >> 32];
   const auto binding = uint32_t(std::max(variable.binding, 0));
   for (const interpreter_image &image : resources.images) {
      if (image.set != variable.set || image.binding != binding ||
          image.array_element != uint32_t(descriptor))
         continue;
      if (image.texels.size() != size_t{image.size[0]} * image.size[1] * image.size[2])
         fail("the image of '{}' has the wrong number of texels", variable.name);
      return image;
   }
   fail("'{}' has no image at set {}, binding {}, element {}", variable.name, variable.set, binding,
        uint32_t(descriptor));
}

texel_position machine::integer_coordinate(const ir_expression &operation)
{
   texel_position at{};
   for (const texture_role role : {texture_role::coordinate, texture_role::offset}) {
      const ir_expression *operand = operation.texture_operand(role);
      for (unsigned i = 0; operand && i < operand->type->components; i++)
         at[i] += integer(*operand, i);
   }
   for (const texture_role role : {texture_role::lod, texture_role::sample}) {
      const ir_expression *operand = operation.texture_operand(role);
      if (operand && integer(*operand) != 0)
         fail("an image has only one level and one sample");
   }
   if (operation.operand(0)->type->shape.dimension == image_dimension::subpass) {
      const std::vector<uint32_t> pixel = builtin_words(builtin_variable::frag_coord);
      for (size_t i = 0; i < 2 && i < pixel.size(); i++)
         at[i] = int64_t(std::bit_cast<float>(pixel[i]));
   }
   return at;
}

/// In texels, with the layer on the axis after the last spatial one.
std::array<double, 3> machine::sampling_position(const ir_expression &operation)
{
   const interpreter_image &image = find_image(*operation.operand(0));
   const image_shape &shape = operation.operand(0)->type->shape;
   const ir_expression &coordinate = *operation.texture_operand(texture_role::coordinate);
   const ir_expression *projector = operation.texture_operand(texture_role::projector);
   const ir_expression *offset = operation.texture_operand(texture_role::offset);
   const auto component = [&](unsigned i) {
      return to_double(value(coordinate)[i], coordinate.type->base);
   };

   const unsigned axes = shape.spatial_components();
   const double layer = shape.is_arrayed ? std::nearbyint(component(axes)) : 0;
   if (shape.dimension == image_dimension::cube) {
      const auto [s, t, face] = cube_face_position(component(0), component(1), component(2));
      const double cube = std::max(std::min(layer, image.size[2] / 6.0 - 1), 0.0);
      return {s * image.size[0], t * image.size[1], face + 6 * cube};
   }

   std::array<double, 3> position{};
   for (unsigned i = 0; i < axes; i++) {
      position[i] = component(i);
      if (projector)
         position[i] = float(position[i] / to_double(*value(*projector), projector->type->base));
      if (shape.dimension != image_dimension::rectangle)
         position[i] *= image.size[i];
      if (offset)
         position[i] += double(integer(*offset, i));
   }
   if (axes < 3)
      position[axes] = layer;
   return position;
}

std::array<uint32_t, 4> machine::sample(const ir_expression &operation)
{
   const interpreter_image &image = find_image(*operation.operand(0));
   const std::array<double, 3> position = sampling_position(operation);
   std::array<uint32_t, 4> result = nearest_texel(image, position);

   if (operation.op == opcode::gather) {
      const ir_expression *component = operation.texture_operand(texture_role::component);
      const ir_expression *offsets = operation.texture_operand(texture_role::offsets);
      constexpr int64_t square[4][2] = {{0, 1}, {1, 1}, {1, 0}, {0, 0}};
      for (unsigned i = 0; i < 4; i++) {
         std::array<double, 3> corner = position;
         for (unsigned axis = 0; axis < 2; axis++) {
            const int64_t step = offsets ? int32_t(value(*offsets)[2 * i + axis]) : square[i][axis];
            corner[axis] += double(step) - 0.5;
         }
         result[i] = nearest_texel(image, corner)[component ? integer(*component) & 3 : 0];
      }
   }

   if (const ir_expression *compare = operation.texture_operand(texture_role::compare)) {
      auto reference = float(to_double(*value(*compare), compare->type->base));
      if (const ir_expression *projector = operation.texture_operand(texture_role::projector))
         reference /= float(to_double(*value(*projector), projector->type->base));
      for (uint32_t &depth : result)
         depth = std::bit_cast<uint32_t>(reference <= std::bit_cast<float>(depth) ? 1.0F : 0.0F);
   }
   return result;
}

place machine::locate_texel(const ir_expression &path)
{
   if (stored_base(path.type->base) != path.type->base)
      fail("atomics on images of {} are not modelled", type_name(path.type));
   if (path.operand_count == 3 && integer(*path.operand(2)) != 0)
      fail("an image has only one level and one sample");
   texel_position at{};
   for (unsigned i = 0; i < path.operand(1)->type->components; i++)
      at[i] = integer(*path.operand(1), i);
   const std::span<uint32_t> texel = texel_at(find_image(*path.operand(0)), at);
   return {.where = place::kind::bytes, .type = path.type, .bytes = std::as_writable_bytes(texel)};
}

void machine::run_texture(const ir_expression &operation, ir_scalar *result)
{
   const interpreter_image &image = find_image(*operation.operand(0));
   const image_shape &shape = operation.operand(0)->type->shape;
   std::array<uint32_t, 4> texel{};
   switch (operation.op) {
   case opcode::texture_size:
      std::copy_n(image.size.begin(), operation.type->components, result);
      if (shape.dimension == image_dimension::cube && shape.is_arrayed)
         result[2] /= 6;
      return;
   case opcode::texture_levels:
   case opcode::texture_samples: *result = 1; return;
   case opcode::image_store:
      for (unsigned i = 0; i < 4; i++) {
         texel[i] = convert_component(value(*operation.texture_operand(texture_role::value))[i],
                                      shape.texel, stored_base(shape.texel));
      }
      if (!lanes[current].is_helper)
         texel_at(image, integer_coordinate(operation)) = texel;
      return;
   case opcode::fetch:
   case opcode::image_load: texel = texel_at(image, integer_coordinate(operation)); break;
   case opcode::query_lod: fail("'query_lod' is not modelled");
   default: texel = sample(operation); break;
   }

   // A sparse lookup starts with its code, and every texel is resident.
   const bool is_sparse = operation.type->is_structure();
   result[0] = 0;
   for (unsigned i = 0; i + is_sparse < operation.type->components; i++)
      result[i + is_sparse] = convert_component(texel[i], stored_base(shape.texel), shape.texel);
}

} // namespace tepui::interpreter
