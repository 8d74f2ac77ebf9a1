#pragma once

#include "compiler/targets/amd/registers.h"
#include "util/named_enum.h"

#include <algorithm>
#include <vector>

namespace tepui::amd {

// What a driver must know to run a shader. docs/amd-abi.md gives its form in the ELF object, so the
// enumerations here only ever grow at their ends.

constexpr uint32_t metadata_version = 1;

TEPUI_NAMED_ENUM(hardware_stage, vertex, fragment, compute)

TEPUI_NAMED_ENUM(user_data_kind,
                 // 64-bit addresses, in two registers.
                 scratch, descriptor_set, descriptor_set_table, dynamic_buffers, push_constants,
                 vertex_buffers, sample_positions, attribute_ring,
                 // One register each.
                 push_constant_word, base_vertex, base_instance, draw_index, view_index,
                 workgroup_count)

struct user_data {
   user_data_kind kind;
   /// Which set, word of the push constants, or dimension.
   uint32_t index = 0;
   uint32_t first_register = 0;

   uint32_t register_count() const { return kind < user_data_kind::push_constant_word ? 2 : 1; }
};

TEPUI_NAMED_ENUM(varying_kind, location, clip_distance, cull_distance, primitive_id, viewport_index,
                 point_coord, unused)

/// Four components: a vertex shader's parameter, or a fragment shader's attribute.
struct varying {
   varying_kind kind;
   /// The location, or which four of the distances.
   uint32_t index = 0;
   bool is_flat = false;

   bool operator==(const varying &) const = default;
};

struct shader_metadata {
   hardware_stage stage;
   uint32_t wave_size = 0;
   /// Without the padding and the constant tables after it.
   uint32_t code_bytes = 0;
   uint32_t scratch_bytes_per_wave = 0;
   uint32_t shared_bytes = 0;
   bool runs_per_sample = false;
   std::vector<user_data> user_registers;
   std::vector<varying> varyings;
   std::vector<register_setting> registers;

   /// 0 if the shader does not set it.
   uint32_t setting(register_address address) const
   {
      const auto found = std::ranges::find(registers, address, &register_setting::address);
      return found == registers.end() ? 0 : found->value;
   }
};

} // namespace tepui::amd
