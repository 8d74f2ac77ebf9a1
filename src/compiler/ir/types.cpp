#include "compiler/ir/types.h"

#include "compiler/ir/type_tables.h"

#include <cassert>
#include <cstring>

namespace tepui {
namespace {

constexpr std::array<ir_type, numeric_type_count> make_numeric_types()
{
   std::array<ir_type, numeric_type_count> types;
   for (uint32_t id = 0; id < numeric_type_count; id++) {
      ir_type &type = types[id];
      type.id = id;
      type.base = base_type(id / 16);
      type.columns = id / 4 % 4 + 1;
      type.rows = id % 4 + 1;
      type.components = type.rows * type.columns;
   }
   return types;
}

bool names_match(const char *left, const char *right)
{
   return std::strcmp(left ? left : "", right ? right : "") == 0;
}

/// A type may hold the same structure twice at each level, so pairs are compared only once. That
/// also ends the walk at a block that refers to itself.
class type_matcher {
public:
   explicit type_matcher(bool compare_names) : compare_names(compare_names) {}

   bool match(const ir_type *left, const ir_type *right)
   {
      pending.emplace_back(left, right);
      while (!pending.empty()) {
         const auto [next_left, next_right] = pending.back();
         pending.pop_back();
         if (!match_top(*next_left, *next_right))
            return false;
      }
      return true;
   }

private:
   bool match_top(const ir_type &left, const ir_type &right)
   {
      if (left.base != right.base || left.rows != right.rows || left.columns != right.columns ||
          left.shape != right.shape || left.length != right.length ||
          left.members.size() != right.members.size() ||
          (compare_names && !names_match(left.name, right.name)))
         return false;
      if (left.element && right.element)
         defer(left.element, right.element);
      for (size_t i = 0; i < left.members.size(); i++) {
         if (compare_names && !names_match(left.members[i].name, right.members[i].name))
            return false;
         defer(left.members[i].type, right.members[i].type);
      }
      return true;
   }

   void defer(const ir_type *left, const ir_type *right)
   {
      if (left != right && seen.insert(uint64_t{left->id} << 32 | right->id).second)
         pending.emplace_back(left, right);
   }

   bool compare_names;
   std::vector<std::pair<const ir_type *, const ir_type *>> pending;
   hash_set<uint64_t> seen;
};

void absorb_part(ir_type &whole, const ir_type &part, uint32_t count)
{
   whole.components = saturate(whole.components + uint64_t{part.components} * count);
   whole.contains_opaque |= part.contains_opaque;
   whole.contains_unsized_array |= part.contains_unsized_array;
   if (part.depth >= whole.depth)
      whole.depth = part.depth == UINT16_MAX ? part.depth : part.depth + 1;
}

} // namespace

constinit const std::array<ir_type, numeric_type_count> numeric_types = make_numeric_types();
constinit const ir_type void_type{.base = base_type::none, .id = numeric_type_count};
constinit const ir_type error_type{.base = base_type::error, .id = numeric_type_count + 1};

std::string_view enumerator_list(builtin_variable)
{
   return "none"
#define BUILTIN(name, spirv) ", " #name
#define OPENGL_BUILTIN(name) ", " #name
#include "compiler/ir/builtin_variables.inc"
      ;
}

unsigned image_shape::spatial_components() const
{
   switch (dimension) {
   case image_dimension::d1:
   case image_dimension::buffer: return 1;
   case image_dimension::d3:
   case image_dimension::cube: return 3;
   default: return 2;
   }
}

unsigned image_shape::size_components() const
{
   return (dimension == image_dimension::cube ? 2 : spatial_components()) + is_arrayed;
}

uint32_t ir_type::part_count() const
{
   if (is_structure())
      return members.size();
   if (is_array())
      return length;
   return is_matrix() ? columns : rows;
}

const ir_type *ir_type::part(uint32_t index) const
{
   if (is_structure())
      return members[index].type;
   if (is_array())
      return element;
   if (is_reference())
      return this;
   assert(rows > 0);
   return vector_type(base, is_matrix() ? rows : 1);
}

uint32_t ir_type::part_offset(uint32_t index) const
{
   return is_structure() ? members[index].first_component : index * part(0)->components;
}

const ir_type *ir_type::without_arrays() const
{
   const ir_type *type = this;
   while (type->is_array())
      type = type->element;
   return type;
}

uint32_t ir_type::flattened_length() const
{
   return is_array() ? saturate(uint64_t{length} * element->flattened_length()) : 1;
}

uint32_t ir_type::location_count(bool is_opengl_vertex_input) const
{
   if (is_array())
      return saturate(uint64_t{length} * element->location_count(is_opengl_vertex_input));
   if (is_structure()) {
      uint64_t count = 0;
      for (const ir_member &member : members)
         count += member.type->location_count(is_opengl_vertex_input);
      return saturate(count);
   }
   if (rows == 0)
      return 1;
   const bool is_wide = rows > 2 && bit_size(base) == 64 && !is_opengl_vertex_input;
   return columns * (is_wide ? 2 : 1);
}

bool types_match(const ir_type *left, const ir_type *right, bool compare_names)
{
   return left == right || type_matcher(compare_names).match(left, right);
}

ir_types::ir_types(arena &memory) : memory(&memory), interned(std::make_unique<tables>()) {}
ir_types::ir_types(ir_types &&) noexcept = default;
ir_types &ir_types::operator=(ir_types &&) noexcept = default;
ir_types::~ir_types() = default;

ir_type *ir_types::create(base_type base, std::string_view name)
{
   ir_type *type = memory->create<ir_type>();
   type->base = base;
   type->id = next_id++;
   type->name = name.empty() ? nullptr : memory->copy_string(name);
   return type;
}

const ir_type *ir_types::array(const ir_type *element, uint32_t length,
                               ir_variable *length_constant)
{
   if (element->is_error())
      return element;
   const ir_type *&found = interned->arrays[{element, length, length_constant}];
   if (!found) {
      ir_type *type = create(base_type::array, {});
      type->element = element;
      type->length = length;
      type->length_constant = length_constant;
      type->contains_unsized_array = length == 0;
      absorb_part(*type, *element, length);
      found = type;
   }
   return found;
}

const ir_type *ir_types::opaque(base_type base, image_shape shape)
{
   if (base == base_type::sampler)
      shape = {.is_shadow = shape.is_shadow};
   else if (base > base_type::image)
      shape = {};
   for (const ir_type *type : interned->opaque) {
      if (type->base == base && type->shape == shape)
         return type;
   }
   ir_type *type = create(base, {});
   type->shape = shape;
   type->components = 1;
   type->contains_opaque = true;
   return interned->opaque.emplace_back(type);
}

ir_type *ir_types::create_structure(std::string_view name, std::span<const ir_member> members)
{
   ir_type *type = create(base_type::structure, name);
   const std::span<ir_member> copies = memory->copy_array(members);
   type->depth = 1;
   for (ir_member &member : copies) {
      member.name = memory->copy_string(member.name ? member.name : "");
      member.first_component = type->components;
      absorb_part(*type, *member.type, 1);
   }
   type->members = copies;
   return type;
}

const ir_type *ir_types::structure(std::string_view name, std::span<const ir_member> members)
{
   return create_structure(name, members);
}

const ir_type *ir_types::block(std::string_view name, std::span<const ir_member> members,
                               block_packing packing, const ir_layout *layout)
{
   ir_type *type = create_structure(name, members);
   type->is_block = true;
   type->packing = packing;
   type->layout = layout;
   return type;
}

ir_type *ir_types::reference(std::string_view name)
{
   ir_type *type = create(base_type::reference, name);
   type->rows = 1;
   type->columns = 1;
   type->components = 1;
   return type;
}

const ir_type *ir_types::subroutine(std::string_view name)
{
   ir_type *type = create(base_type::subroutine, name);
   type->components = 1;
   type->contains_opaque = true;
   return type;
}

} // namespace tepui
