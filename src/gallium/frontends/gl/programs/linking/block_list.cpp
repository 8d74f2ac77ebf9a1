#include "gallium/frontends/gl/programs/linking/steps.h"

#include <algorithm>

namespace tepui::gl {
namespace {

/// Nested arrays of structures let a short source ask for any number of entries.
constexpr size_t most_block_variables = 1 << 18;

class block_lister {
public:
   block_lister(variable_mode mode, executable &linked, diagnostics &log)
      : mode(mode), is_storage(mode == variable_mode::storage_buffer), is_spirv(linked.is_spirv),
        blocks(linked.interfaces[is_storage ? storage_block_interface : uniform_block_interface]),
        variables(linked.interfaces[is_storage ? buffer_variable_interface : uniform_interface]),
        log(log)
   {
   }

   void add(stage_in_link &stage)
   {
      for (const ir_variable *variable : stage.shader.variables) {
         if (variable->mode != mode)
            continue;
         // OpenGL 4.6, 7.6: unless its layout is `packed`, a block is active even if unused.
         const bool is_live = stage.is_live[variable->id];
         if (!is_live && (is_spirv || glsl::block_of(*variable)->packing == block_packing::packed))
            continue;
         const std::string identity =
            is_spirv ? fmt::format("{} {}", variable->binding, variable->type->flattened_length())
                     : std::string(glsl::linking_name(*variable));
         const auto [found, is_new] = first_blocks.emplace(identity, blocks.size());
         const uint32_t first = found->second;
         if (is_new)
            add_block(*variable);
         stage.first_slot[variable->id] = first;
         if (is_live)
            mark_referenced(first, variable->type->flattened_length(), stage.index);
      }
   }

private:
   void mark_referenced(uint32_t first, uint32_t count, stage_index stage)
   {
      for (uint32_t i = 0; i < count; i++)
         blocks[first + i].stages |= 1 << stage;
      for (const int32_t member : blocks[first].members)
         variables[member].stages |= 1 << stage;
   }

   void add_block(const ir_variable &variable)
   {
      const ir_type *type = glsl::block_of(variable);
      const std::string name = is_spirv ? "" : type->name;
      block = {.binding = variable.binding};
      uint32_t size = type->layout->size;
      for (uint32_t i = 0; i < type->members.size(); i++) {
         const ir_member &member = type->members[i];
         const auto &[offset, layout] = type->layout->members[i];
         const bool is_prefixed = is_spirv || glsl::has_instance_name(variable);
         add_member(is_prefixed ? part_name(name, type, i) : member.name, member.type, *layout,
                    offset);
         if (member.type->is_unsized_array())
            size = std::max(size, offset + layout->stride);
      }
      block.data_size = int32_t((size + 15) & ~15U);
      add_elements(name, variable.type);
   }

   void add_elements(const std::string &name, const ir_type *type)
   {
      for (uint32_t i = 0; i < type->length; i++)
         add_elements(part_name(name, type, i), type->element);
      if (type->is_array())
         return;
      check_room(blocks.size() * block.members.size() / 64);
      program_resource element = block;
      element.name = name;
      element.binding = block.binding == glsl::unset ? 0 : block.binding++;
      blocks.add(std::move(element));
   }

   /// Of a storage block's member that is an array of aggregates, only the first element is listed.
   void add_member(const std::string &name, const ir_type *type, const ir_layout &layout,
                   uint32_t offset)
   {
      const bool is_top_level = is_storage && type->is_array() && is_enumerated(type);
      top_level_size = is_top_level ? type->length : 1;
      top_level_stride = is_top_level ? layout.stride : 0;
      if (is_top_level)
         add_values(part_name(name, type, 0), type->element, *layout.element, offset);
      else
         add_values(name, type, layout, offset);
   }

   void add_values(const std::string &name, const ir_type *type, const ir_layout &layout,
                   uint32_t offset)
   {
      if (!is_enumerated(type))
         return add_value(name, type, layout, offset);
      for (uint32_t i = 0; i < type->part_count(); i++) {
         const ir_layout::member part = type->is_array()
                                           ? ir_layout::member{i * layout.stride, layout.element}
                                           : layout.members[i];
         add_values(part_name(name, type, i), type->part(i), *part.layout, offset + part.offset);
      }
   }

   void add_value(const std::string &name, const ir_type *type, const ir_layout &layout,
                  uint32_t offset)
   {
      check_room(variables.size());
      const ir_layout &element = type->is_array() ? *layout.element : layout;
      const bool is_matrix = type->without_arrays()->is_matrix();
      program_resource value = describe_value(name, type);
      value.block = int32_t(blocks.size());
      value.offset = int32_t(offset);
      value.array_stride = int32_t(type->is_array() ? layout.stride : 0);
      value.matrix_stride = int32_t(is_matrix ? element.stride : 0);
      value.is_row_major = is_matrix && element.is_row_major;
      value.top_level_size = int32_t(top_level_size);
      value.top_level_stride = int32_t(top_level_stride);
      block.members.push_back(variables.add(std::move(value)));
   }

   void check_room(size_t count) const
   {
      if (count >= most_block_variables)
         log.fatal({}, "the blocks have more than the limit of {} variables", most_block_variables);
   }

   const variable_mode mode;
   const bool is_storage;
   const bool is_spirv;
   resource_list &blocks;
   resource_list &variables;
   diagnostics &log;
   hash_map<std::string, uint32_t> first_blocks;

   // What is being listed
   program_resource block;
   uint32_t top_level_size = 1;
   uint32_t top_level_stride = 0;
};

} // namespace

void list_blocks(std::span<stage_in_link> stages, executable &linked, diagnostics &log)
{
   for (const variable_mode mode : {variable_mode::uniform_buffer, variable_mode::storage_buffer}) {
      block_lister lister(mode, linked, log);
      for (stage_in_link &stage : stages)
         lister.add(stage);
   }
}

} // namespace tepui::gl
