// A structure that holds samplers has been split by now, and `lights[2].color` is element 2 of the
// piece `lights.color`. The names and locations come from walking the declared type, and the values
// from the pieces. A piece is known by its location, which is that of its first element.

#include "gallium/frontends/gl/programs/linking/steps.h"

#include <algorithm>
#include <cstring>
#include <map>

namespace tepui::gl {
namespace {

bool is_atomic_counter(const ir_type *type)
{
   return type->without_arrays()->base == base_type::atomic_counter;
}

uint32_t aligned(uint32_t offset, const ir_layout &layout)
{
   return (offset + layout.alignment - 1) / layout.alignment * layout.alignment;
}

/// The same for the declarations of one uniform in all stages.
std::string identity_of(const ir_variable &uniform)
{
   if (uniform.qualifiers.location != glsl::unset)
      return std::to_string(uniform.qualifiers.location);
   if (!uniform.state_slots().empty())
      return uniform.name;
   return fmt::format("{} at {}, {}", type_name(uniform.type), uniform.binding, uniform.number);
}

class uniform_lister {
public:
   uniform_lister(std::span<stage_in_link> stages, executable &linked)
      : types(stages.front().shader.types), linked(linked)
   {
      for (stage_in_link &stage : stages)
         place_uniforms(stage);
      // Whole vectors can then be loaded from anywhere in it.
      linked.default_block.resize((linked.default_block.size() + 15) & ~size_t{15});
   }

   void add(const declared_uniform &declared)
   {
      const ir_variable &uniform = declared.variable;
      if (!listed.insert(identity_of(uniform)).second)
         return;
      whole = &declared;
      location = uniform.qualifiers.location;
      add_pieces(linked.is_spirv ? "" : uniform.name, uniform.type, location, 0);
   }

   void list_counter_buffers()
   {
      resource_list &uniforms = linked.interfaces[uniform_interface];
      for (auto &[binding, buffer] : counter_buffers) {
         buffer.binding = binding;
         const int32_t index = linked.interfaces[counter_buffer_interface].add(buffer);
         for (const int32_t counter : buffer.members)
            uniforms[counter].buffer = index;
      }
   }

private:
   struct piece {
      uint32_t storage = 0;
      uint8_t stages = 0;
   };

   /// Layouts are interned by a type's id, which means nothing in another shader.
   const ir_layout &layout_of(const ir_type *type)
   {
      return *types.layout(own_type(type), block_packing::scalar, false);
   }

   const ir_type *own_type(const ir_type *type)
   {
      if (!type->is_aggregate())
         return type;
      if (type->is_array())
         return types.array(own_type(type->element), type->length);
      if (const auto found = structures.find(type); found != structures.end())
         return found->second;
      std::vector<ir_member> members;
      for (const ir_member &member : type->members)
         members.push_back(ir_member{member.name, own_type(member.type)});
      return structures[type] = types.structure("", members);
   }

   void place_uniforms(stage_in_link &stage)
   {
      for (ir_variable *variable : stage.shader.variables) {
         if (variable->mode != variable_mode::uniform || !stage.is_live[variable->id] ||
             std::ranges::count(stage.linked.subroutine_uniforms, variable,
                                &glsl::subroutine_uniform::variable) != 0)
            continue;
         piece &placed = pieces[identity_of(*variable)];
         const bool has_storage =
            variable->state_slots().empty() && !is_atomic_counter(variable->type);
         if (has_storage && placed.stages == 0)
            placed.storage = allocate(*variable);
         placed.stages |= 1 << stage.index;
         if (has_storage && variable->type->contains_opaque)
            stage.first_slot[variable->id] = placed.storage;
         else if (has_storage)
            variable->number = int32_t(placed.storage);
      }
   }

   uint32_t allocate(const ir_variable &uniform)
   {
      if (uniform.type->contains_opaque) {
         const auto first = uint32_t(linked.units.size());
         for (uint32_t i = 0; i < uniform.type->flattened_length(); i++)
            linked.units.push_back(uniform.binding == glsl::unset ? 0 : uniform.binding + i);
         return first;
      }
      const ir_layout &layout = layout_of(uniform.type);
      const uint32_t offset = aligned(linked.default_block.size(), layout);
      linked.default_block.resize(offset + layout.size);
      if (uniform.initializer && uniform.initializer->is_constant())
         initialize(uniform.type, layout, offset, uniform.initializer->values());
      return offset;
   }

   static uint32_t offset_of_part(const ir_type *type, const ir_layout &layout, uint32_t index)
   {
      return type->is_array() ? layout.stride * index : layout.members[index].offset;
   }

   void initialize(const ir_type *type, const ir_layout &layout, uint32_t offset,
                   std::span<const ir_scalar> values)
   {
      for (uint32_t i = 0; type->is_aggregate() && i < type->part_count(); i++)
         initialize(type->part(i), type->is_array() ? *layout.element : *layout.members[i].layout,
                    offset + offset_of_part(type, layout, i), values.subspan(type->part_offset(i)));
      for (uint32_t i = 0; !type->is_aggregate() && i < type->components; i++) {
         const uint32_t bytes = byte_size(type->base);
         std::memcpy(&linked.default_block[offset + i * bytes], &values[i], bytes);
      }
   }

   /// `element` counts through the arrays that were around the piece.
   void add_pieces(const std::string &name, const ir_type *type, int32_t piece_location,
                   uint32_t element)
   {
      if (!type->contains_opaque || !type->without_arrays()->is_structure())
         return add_piece(name, type, piece_location, element);
      for (uint32_t i = 0; i < type->part_count(); i++) {
         add_pieces(part_name(name, type, i), type->part(i), piece_location,
                    type->is_array() ? element * type->length + i : element);
         if (type->is_structure())
            piece_location += int32_t(glsl::uniform_location_count(type->part(i)));
      }
   }

   void add_piece(const std::string &name, const ir_type *type, int32_t piece_location,
                  uint32_t element)
   {
      const auto found = pieces.find(location == glsl::unset ? identity_of(whole->variable)
                                                             : std::to_string(piece_location));
      if (found == pieces.end()) {
         const auto count = uint32_t(glsl::uniform_location_count(type));
         if (whole->has_declared_location)
            take_locations(uniform_location::inactive, count);
         else if (location != glsl::unset)
            location += int32_t(count);
         return;
      }
      const uint32_t stride = type->contains_opaque
                                 ? type->flattened_length()
                                 : aligned(layout_of(type).size, layout_of(type));
      add_values(name, type, {found->second.storage + element * stride, found->second.stages});
   }

   void add_values(const std::string &name, const ir_type *type, piece place)
   {
      if (!is_enumerated(type))
         return add_value(name, type, place);
      for (uint32_t i = 0; i < type->part_count(); i++) {
         const uint32_t offset = type->contains_opaque ? i * type->element->flattened_length()
                                                       : offset_of_part(type, layout_of(type), i);
         add_values(part_name(name, type, i), type->part(i),
                    {place.storage + offset, place.stages});
      }
   }

   void add_value(const std::string &name, const ir_type *type, piece place)
   {
      resource_list &uniforms = linked.interfaces[uniform_interface];
      program_resource value = describe_value(name, type);
      value.location = location;
      value.storage = place.storage;
      value.stages = place.stages;
      if (is_atomic_counter(type)) {
         value.offset = std::max(whole->variable.number, 0) + int32_t(place.storage) * 4;
         value.array_stride = value.is_array ? 4 : 0;
         value.matrix_stride = 0;
         program_resource &buffer = counter_buffers[std::max(whole->variable.binding, 0)];
         buffer.members.push_back(int32_t(uniforms.size()));
         buffer.stages |= value.stages;
         buffer.data_size = std::max(buffer.data_size, value.offset + 4 * value.array_size);
      }
      take_locations(int32_t(uniforms.size()), value.array_size);
      uniforms.add(std::move(value));
   }

   void take_locations(int32_t uniform, uint32_t count)
   {
      if (location == glsl::unset)
         return;
      std::vector<uniform_location> &locations = linked.uniform_locations;
      locations.resize(std::max<size_t>(locations.size(), location + count));
      for (uint32_t i = 0; i < count; i++)
         locations[location++] = {uniform, i};
   }

   ir_types &types;
   executable &linked;
   hash_map<const ir_type *, const ir_type *> structures;
   /// The active ones, by identity.
   hash_map<std::string, piece> pieces;
   hash_set<std::string> listed;
   std::map<int32_t, program_resource> counter_buffers;

   // The uniform being listed, and its next location.
   const declared_uniform *whole = nullptr;
   int32_t location = glsl::unset;
};

} // namespace

program_resource describe_value(std::string name, const ir_type *type)
{
   program_resource value{.name = std::move(name), .type = basic_type::of(*type->without_arrays())};
   if (type->is_array()) {
      value.is_array = true;
      value.array_size = int32_t(type->length);
      if (!value.name.empty())
         value.name += "[0]";
   }
   return value;
}

std::string part_name(const std::string &whole, const ir_type *type, uint32_t index)
{
   if (whole.empty())
      return {};
   return type->is_array() ? fmt::format("{}[{}]", whole, index)
                           : fmt::format("{}.{}", whole, type->members[index].name);
}

void list_uniforms(std::span<stage_in_link> stages, std::span<const declared_uniform> declared,
                   executable &linked)
{
   uniform_lister lister(stages, linked);
   for (const declared_uniform &uniform : declared)
      lister.add(uniform);
   lister.list_counter_buffers();
}

std::vector<subroutine_location> list_subroutines(const stage_in_link &stage, executable &linked)
{
   // A subroutine's index is its place in the list, so declared indices may leave gaps.
   resource_list &subroutines = linked.interfaces[subroutines_of(stage.index)];
   std::map<uint32_t, const glsl::subroutine_function *> by_index;
   for (const glsl::subroutine_function &function : stage.linked.subroutine_functions)
      by_index[function.index] = &function;
   for (const auto &[index, function] : by_index) {
      while (subroutines.size() < index)
         subroutines.add({});
      subroutines.add({.name = function->function->name});
   }

   std::vector<subroutine_location> locations;
   for (const auto &[variable, type] : stage.linked.subroutine_uniforms) {
      resource_list &uniforms = linked.interfaces[subroutine_uniforms_of(stage.index)];
      std::vector<int32_t> choices;
      for (const auto &[index, function] : by_index) {
         if (std::ranges::count(function->types, type) != 0)
            choices.push_back(int32_t(index));
      }
      uint32_t location = variable->qualifiers.location;
      locations.resize(std::max<size_t>(locations.size(), location + variable->type->components));
      const auto add = [&](const auto &again, const std::string &name,
                           const ir_type *part) -> void {
         for (uint32_t i = 0; is_enumerated(part) && i < part->length; i++)
            again(again, part_name(name, part, i), part->element);
         if (is_enumerated(part))
            return;
         program_resource uniform = describe_value(name, part);
         uniform.location = int32_t(location);
         uniform.members = choices;
         const int32_t index = uniforms.add(std::move(uniform));
         for (uint32_t i = 0; i < part->components; i++)
            locations[location++] = {index, uint32_t(choices.front())};
      };
      add(add, variable->name, variable->type);
   }
   return locations;
}

} // namespace tepui::gl
