#pragma once

#include "compiler/ir/stage.h"
#include "compiler/ir/types.h"
#include "util/hash_map.h"

#include <string>
#include <vector>

namespace tepui::gl {

/// OpenGL's stages. Arrays by stage are in this order.
inline constexpr shader_stage program_stages[] = {
   shader_stage::vertex,
   shader_stage::tessellation_control,
   shader_stage::tessellation_evaluation,
   shader_stage::geometry,
   shader_stage::fragment,
   shader_stage::compute,
};

enum stage_index : uint8_t {
   vertex_stage,
   control_stage,
   evaluation_stage,
   geometry_stage,
   fragment_stage,
   compute_stage,
   stage_count,
};

constexpr stage_index index_of(shader_stage stage)
{
   return stage <= shader_stage::geometry   ? stage_index(stage)
          : stage == shader_stage::fragment ? fragment_stage
                                            : compute_stage;
}

/// OpenGL 4.6, 7.3.1. The last two kinds have an interface for each stage.
enum interface_kind : uint8_t {
   uniform_interface,
   uniform_block_interface,
   counter_buffer_interface,
   input_interface,
   output_interface,
   feedback_varying_interface,
   feedback_buffer_interface,
   buffer_variable_interface,
   storage_block_interface,
   subroutine_interface,
   subroutine_uniform_interface = subroutine_interface + uint8_t(stage_count),
   interface_count = subroutine_uniform_interface + uint8_t(stage_count),
};

constexpr interface_kind subroutines_of(stage_index stage)
{
   return interface_kind(subroutine_interface + uint8_t(stage));
}

constexpr interface_kind subroutine_uniforms_of(stage_index stage)
{
   return interface_kind(subroutine_uniform_interface + uint8_t(stage));
}

/// A type that is no array or structure. Unlike an ir_type, it belongs to no shader.
struct basic_type {
   base_type base = base_type::none;
   uint8_t rows = 0;
   uint8_t columns = 0;
   image_shape shape;

   static basic_type of(const ir_type &type)
   {
      return {type.base, type.rows, type.columns, type.shape};
   }
   bool is_opaque() const { return rows == 0; }
   /// In the default block.
   uint32_t bytes() const { return rows * columns * byte_size(base); }
};

/// An entry of any interface, with the value of each property where the property does not apply.
struct program_resource {
   /// That of an array of a basic type ends in "[0]". SPIR-V has no names.
   std::string name;
   basic_type type;
   bool is_array = false;
   bool is_row_major = false;
   bool is_patch = false;
   /// The first index in its name counts vertices.
   bool is_per_vertex = false;
   /// A bit for each stage_index that refers to it.
   uint8_t stages = 0;
   int32_t array_size = 1;

   int32_t location = -1;
   /// The locations that each element of an array takes.
   int32_t location_stride = 1;
   int32_t component = 0;
   int32_t blend_index = -1;

   int32_t offset = -1;
   int32_t array_stride = -1;
   int32_t matrix_stride = -1;
   int32_t block = -1;
   /// Among the atomic counter buffers or the feedback buffers.
   int32_t buffer = -1;
   int32_t top_level_size = 1;
   int32_t top_level_stride = 0;

   /// Of a block or buffer. The application may change that of a block.
   int32_t binding = 0;
   /// Its least size; the stride of a feedback buffer.
   int32_t data_size = 0;
   /// Its variables, or the subroutines that a subroutine uniform may hold.
   std::vector<int32_t> members;

   /// Where a uniform's first value is: a byte of the default block, or an index into the units.
   uint32_t storage = 0;
};

class resource_list {
public:
   struct element {
      uint32_t index;
      uint32_t array_index;
   };

   /// Returns its index.
   int32_t add(program_resource added);
   /// Takes an array's name with any index or none.
   std::optional<element> find(std::string_view name) const;
   /// With the terminator; 0 if the list is empty.
   int32_t longest_name() const { return longest; }

   size_t size() const { return entries.size(); }
   program_resource &operator[](size_t index) { return entries[index]; }
   const program_resource &operator[](size_t index) const { return entries[index]; }
   auto begin() const { return entries.begin(); }
   auto end() const { return entries.end(); }

private:
   std::vector<program_resource> entries;
   hash_map<std::string, uint32_t> by_name;
   int32_t longest = 0;
};

} // namespace tepui::gl
