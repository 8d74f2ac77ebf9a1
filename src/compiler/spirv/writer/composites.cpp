// Swizzles, constructors and partial writes all come down to naming the source of each component.
// When optimising, those are traced to where they were computed, so that
//
//    v.x = a; v.y = b; w = v.yx
//
// is one OpCompositeConstruct of b and a.

#include "compiler/spirv/writer/code.h"

#include <algorithm>

namespace tepui::spirv_output {
namespace {

using namespace spv;
using component_span = std::span<const component>;

constexpr unsigned extraction_words = 5;
constexpr unsigned insertion_words = 6;
constexpr unsigned longest_insertion_chain = 16;

/// The vector that has all but at most `misses` of these components in the same places, or 0.
spirv_id matching_vector(component_span parts, unsigned misses)
{
   for (const component &candidate : parts) {
      if (candidate.width != parts.size())
         continue;
      unsigned different = 0;
      for (unsigned i = 0; i < parts.size(); i++)
         different += parts[i].id != 0 && (parts[i].id != candidate.id || parts[i].index != i);
      if (different <= misses)
         return candidate.id;
   }
   return 0;
}

/// The one component that `vector` does not have in place.
unsigned missing_position(component_span parts, spirv_id vector)
{
   unsigned i = 0;
   while (parts[i].id == 0 || (parts[i].id == vector && parts[i].index == i))
      i++;
   return i;
}

/// The operands of an OpVectorShuffle that gives these components, if one can.
std::optional<std::pair<component, component>> shuffle_sources(component_span parts)
{
   component first;
   component second;
   for (const component &part : parts) {
      if (part.id == 0 || part.id == first.id || part.id == second.id)
         continue;
      if (part.width == 1 || second.id != 0)
         return std::nullopt;
      (first.id == 0 ? first : second) = part;
   }
   if (first.id == 0)
      return std::nullopt;
   return std::pair(first, second.id ? second : first);
}

/// Whether the components start with all of one scalar or vector.
bool starts_with_whole(component_span parts)
{
   const unsigned width = parts[0].width;
   if (width > parts.size())
      return false;
   for (unsigned i = 0; i < width; i++) {
      if (parts[i].id != parts[0].id || parts[i].index != i)
         return false;
   }
   return true;
}

unsigned construction_words(component_span parts)
{
   unsigned count = 3;
   while (!parts.empty()) {
      const bool is_whole = starts_with_whole(parts);
      count += is_whole ? 1 : 1 + extraction_words;
      parts = parts.subspan(is_whole ? parts[0].width : 1);
   }
   return count;
}

enum class vector_method : uint8_t { construct, shuffle, insert };

/// The way to build a vector that takes the fewest words, and how many.
std::pair<unsigned, vector_method> cheapest_method(component_span parts)
{
   std::pair best(construction_words(parts), vector_method::construct);
   if (shuffle_sources(parts))
      best = std::min(best, {5 + parts.size(), vector_method::shuffle});
   if (const spirv_id vector = matching_vector(parts, 1)) {
      const bool is_scalar = parts[missing_position(parts, vector)].width == 1;
      best = std::min(
         best, {insertion_words + (is_scalar ? 0 : extraction_words), vector_method::insert});
   }
   return best;
}

} // namespace

spirv_id code_builder::constant(const ir_type *type, const ir_scalar *values)
{
   const spirv_id id = types.constant(type, values);
   if (module.options.optimizes)
      facts_of(id).values = values;
   return id;
}

component code_builder::origin(component part)
{
   const value_facts &known = facts_of(part.id);
   return known.parts ? known.parts[part.index] : part;
}

spirv_id code_builder::scalar_of(component part, base_type base)
{
   const ir_type *type = scalar_type(base);
   if (part.id == 0 || part.width == 1)
      return or_undefined(part.id, type);
   if (!simplifies())
      return compute(OpCompositeExtract, type, {part.id, part.index});
   if (const ir_scalar *values = facts_of(part.id).values)
      return constant(type, values + part.index);
   const spirv_id id = compute(OpCompositeExtract, type, {part.id, part.index});
   facts_of(id).parts = module.memory.create<component>(part);
   return id;
}

/// 0 unless every component is constant or undefined.
spirv_id code_builder::fold_vector(const ir_type *type, component_span parts)
{
   if (std::ranges::any_of(
          parts, [&](component part) { return part.id != 0 && !facts_of(part.id).values; }))
      return 0;
   const std::span<ir_scalar> values = module.memory.create_array<ir_scalar>(parts.size());
   for (unsigned i = 0; i < parts.size(); i++)
      values[i] = parts[i].id ? facts_of(parts[i].id).values[parts[i].index] : 0;
   return constant(type, values.data());
}

/// A source that was itself assembled is likely to have no other use, so it counts too.
unsigned code_builder::vector_cost(component_span parts)
{
   unsigned cost = cheapest_method(parts).first;
   for (unsigned i = 0; i < parts.size(); i++) {
      const bool is_new = i == 0 || parts[i].id != parts[i - 1].id;
      if (is_new && facts_of(parts[i].id).parts)
         cost += parts[i].width == 1 ? extraction_words : insertion_words;
   }
   return cost;
}

spirv_id code_builder::build_vector(const ir_type *type, component_span parts)
{
   word_list operands(module.memory, 6);
   const vector_method method = cheapest_method(parts).second;
   if (method == vector_method::insert) {
      const spirv_id vector = matching_vector(parts, 1);
      const unsigned position = missing_position(parts, vector);
      return compute(OpCompositeInsert, type,
                     {scalar_of(parts[position], type->base), vector, position});
   }
   if (method == vector_method::shuffle) {
      const auto [first, second] = *shuffle_sources(parts);
      operands.add({first.id, second.id});
      for (const component &part : parts)
         operands.add(part.id == first.id || part.id == 0 ? part.index : first.width + part.index);
      return compute(OpVectorShuffle, type, operands);
   }
   while (!parts.empty()) {
      const bool is_whole = parts[0].width > 1 && starts_with_whole(parts) && !is_specializing;
      operands.add(is_whole ? parts[0].id : scalar_of(parts[0], type->base));
      parts = parts.subspan(is_whole ? parts[0].width : 1);
   }
   return compute(OpCompositeConstruct, type, operands);
}

spirv_id code_builder::assemble(const ir_type *type, const component *parts)
{
   const component_span given(parts, type->rows);
   if (const spirv_id same = matching_vector(given, 0))
      return same;
   if (type->is_scalar())
      return scalar_of(simplifies() ? origin(parts[0]) : parts[0], type->base);
   if (!simplifies())
      return build_vector(type, given);

   const std::span<component> origins = module.memory.create_array<component>(given.size());
   for (unsigned i = 0; i < given.size(); i++)
      origins[i] = origin(given[i]);
   if (const spirv_id same = matching_vector(origins, 0))
      return same;
   if (const spirv_id folded = fold_vector(type, origins))
      return folded;
   const spirv_id id =
      build_vector(type, vector_cost(origins) <= vector_cost(given) ? origins : given);
   // The same instruction may have been asked for before, with other components undefined.
   const component *earlier = std::exchange(facts_of(id).parts, origins.data());
   for (unsigned i = 0; earlier && i < origins.size(); i++)
      origins[i] = origins[i].id ? origins[i] : earlier[i];
   return id;
}

spirv_id code_builder::splat(spirv_id scalar, const ir_type *type)
{
   const component parts[] = {{scalar}, {scalar}, {scalar}, {scalar}};
   return assemble(type, parts);
}

spirv_id code_builder::construct(const ir_type *type, words parts)
{
   if (type->length_constant)
      module.refuse("SPIR-V cannot list the elements of an array of a specialized size");
   word_list operands(module.memory, parts.size());
   for (uint32_t i = 0; i < parts.size(); i++)
      operands.add(or_undefined(parts[i], type->part(i)));
   const spirv_id id = compute(OpCompositeConstruct, type, operands);
   if (simplifies()) {
      const std::span<component> known = module.memory.create_array<component>(parts.size());
      for (uint32_t i = 0; i < parts.size(); i++)
         known[i].id = parts[i];
      facts_of(id).parts = known.data();
   }
   return id;
}

/// Of a matrix, array or structure.
std::optional<spirv_id> code_builder::known_part(spirv_id whole, const ir_type *type,
                                                 uint32_t index)
{
   for (unsigned step = 0; step < longest_insertion_chain; step++) {
      const value_facts &known = facts_of(whole);
      if (known.values)
         return constant(type->part(index), known.values + type->part_offset(index));
      if (!known.parts)
         break;
      if (known.base == 0)
         return known.parts[index].id;
      if (known.inserted_at == index)
         return known.parts[0].id;
      whole = known.base;
   }
   return std::nullopt;
}

spirv_id code_builder::extract(spirv_id whole, const ir_type *type, words indices)
{
   std::span<const uint32_t> rest = indices;
   while (simplifies() && whole != 0 && !rest.empty() && !type->is_vector()) {
      const std::optional<spirv_id> part = known_part(whole, type, rest[0]);
      if (!part)
         break;
      whole = *part;
      type = type->part(rest[0]);
      rest = rest.subspan(1);
   }
   if (whole == 0 || rest.empty())
      return whole;
   if (type->is_vector()) {
      const component part{whole, uint8_t(rest[0]), type->rows};
      return assemble(type->part(0), &part);
   }

   word_list operands(module.memory, rest.size() + 1);
   operands.add(whole);
   for (uint32_t index : rest) {
      operands.add(index);
      type = type->part(index);
   }
   return compute(OpCompositeExtract, type, operands);
}

spirv_id code_builder::insert(spirv_id whole, const ir_type *type, uint32_t index, spirv_id part)
{
   if (type->is_vector()) {
      component parts[4];
      for (uint8_t i = 0; i < type->rows; i++)
         parts[i] = i == index ? component{part}
                    : whole    ? component{whole, i, type->rows}
                               : component{};
      return assemble(type, parts);
   }

   const value_facts known = facts_of(whole);
   if (whole == 0 || (known.parts && known.base == 0)) {
      word_list parts(module.memory, type->part_count());
      for (uint32_t i = 0; i < type->part_count(); i++)
         parts.add(i == index ? part : whole ? known.parts[i].id : 0);
      return construct(type, parts);
   }
   const spirv_id id =
      compute(OpCompositeInsert, type, {or_undefined(part, type->part(index)), whole, index});
   value_facts &result = facts_of(id);
   result.parts = module.memory.create<component>(component{part});
   result.base = whole;
   result.inserted_at = index;
   return id;
}

} // namespace tepui::spirv_output
