#include "compiler/glsl/semantics/type_contents.h"

namespace tepui::glsl {

base_set type_contents::summary(const ir_type *type)
{
   base_set found = bases(type->base);
   if (type->is_array())
      return found | summary(type->element) | (type->length_constant ? specialized_bit : 0);
   if (!type->is_structure())
      return found;

   const uint32_t index = type->id - numeric_type_count;
   if (index < known.size() && known[index] != 0)
      return known[index];
   for (const ir_member &member : type->members)
      found |= summary(member.type);
   if (index >= known.size())
      known.resize(size_t(index) * 2 + 16);
   return known[index] = found;
}

} // namespace tepui::glsl
