#include "compiler/ir/types.h"

#include <fmt/core.h>

namespace tepui {
namespace {

struct number_spelling {
   const char *scalar;
   /// Before `vec`, `mat`, `sampler` and `image`.
   const char *prefix;
};

constexpr number_spelling number_spellings[] = {
   {"bool", "b"},       {"int8_t", "i8"},     {"uint8_t", "u8"}, {"int16_t", "i16"},
   {"uint16_t", "u16"}, {"int", "i"},         {"uint", "u"},     {"int64_t", "i64"},
   {"uint64_t", "u64"}, {"float16_t", "f16"}, {"float", ""},     {"double", "d"},
};

constexpr const char *dimension_spellings[] = {"1D",     "2D",     "3D", "Cube",
                                               "2DRect", "Buffer", "",   "ExternalOES"};

std::string numeric_name(const ir_type &type)
{
   const number_spelling &spelling = number_spellings[unsigned(type.base)];
   if (type.is_scalar())
      return spelling.scalar;
   if (type.is_vector())
      return fmt::format("{}vec{}", spelling.prefix, type.rows);
   if (type.rows == type.columns)
      return fmt::format("{}mat{}", spelling.prefix, type.rows);
   return fmt::format("{}mat{}x{}", spelling.prefix, type.columns, type.rows);
}

std::string image_name(const image_shape &shape, const char *noun)
{
   return fmt::format("{}{}{}{}{}{}", number_spellings[unsigned(shape.texel)].prefix,
                      shape.dimension == image_dimension::subpass ? "subpassInput" : noun,
                      dimension_spellings[unsigned(shape.dimension)],
                      shape.is_multisampled ? "MS" : "", shape.is_arrayed ? "Array" : "",
                      shape.is_shadow ? "Shadow" : "");
}

std::string array_name(const ir_type *type)
{
   std::string name = type_name(type->without_arrays());
   for (; type->is_array(); type = type->element)
      name += type->length == 0 ? "[]" : fmt::format("[{}]", type->length);
   return name;
}

} // namespace

std::string type_name(const ir_type *type)
{
   switch (type->base) {
   case base_type::reference: return type->name ? type->name : "reference";
   case base_type::structure: return type->name ? type->name : "structure";
   case base_type::subroutine: return type->name ? type->name : "subroutine";
   case base_type::array: return array_name(type);
   case base_type::sampler: return type->shape.is_shadow ? "samplerShadow" : "sampler";
   case base_type::texture: return image_name(type->shape, "texture");
   case base_type::sampled_texture: return image_name(type->shape, "sampler");
   case base_type::image: return image_name(type->shape, "image");
   case base_type::atomic_counter: return "atomic_uint";
   case base_type::acceleration_structure: return "accelerationStructureEXT";
   case base_type::ray_query: return "rayQueryEXT";
   case base_type::none: return "void";
   case base_type::error: return "<error>";
   default: return numeric_name(*type);
   }
}

} // namespace tepui
