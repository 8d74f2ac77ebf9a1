#pragma once

#include "compiler/targets/descriptor_layout.h"

/// What a driver must know to run a shader. docs/intel-abi.md explains each part.
namespace tepui::intel {

constexpr std::string_view target_name = "tgl";
constexpr uint32_t metadata_version = 1;

/// A shader reads only the first word of a descriptor, its handle, and only in a large array.
constexpr descriptor_sizes descriptor_bytes{
   .buffer = 16, .texel_buffer = 16, .image = 16, .sampler = 16};

constexpr uint32_t binding_table_entries = 240;
constexpr uint32_t threads_per_workgroup = 64;
constexpr uint32_t workgroup_invocations = 1024;
constexpr uint32_t shared_bytes_per_workgroup = 65536;
constexpr uint32_t scratch_bytes_per_thread = 2 << 20;

enum class hardware_stage : uint32_t { vertex, fragment, compute };

enum class resource_kind : uint32_t {
   descriptor,
   /// The bytes of the set itself.
   descriptor_set,
   push_constants,
   driver_constants,
   /// The shader's constant tables.
   tables,
   /// The colour attachment at location `element`.
   render_target,
};

struct resource {
   resource_kind kind = resource_kind::descriptor;
   uint32_t set = 0;
   uint32_t binding = 0;
   uint32_t element = 0;

   bool operator==(const resource &) const = default;
};

struct driver_constants {
   uint32_t workgroup_count[3];
   uint32_t view_index;
};

/// Part of a buffer that arrives in registers. Both numbers count 32 bytes.
struct pushed_range {
   resource source;
   uint32_t first = 0;
   uint32_t count = 0;
};

enum class attribute_kind : uint32_t {
   location,
   /// The first vertex, the first instance, and the vertex and instance counted from those.
   vertex_ids,
   draw_index,
   /// Four of the clip distances followed by the cull distances.
   distances,
   primitive_id,
   point_coord,
};

struct attribute {
   attribute_kind kind = attribute_kind::location;
   uint32_t index = 0;
   /// For a fragment shader: 1 for constant interpolation.
   uint32_t is_flat = 0;

   auto operator<=>(const attribute &) const = default;
};

/// The optional parts of a fragment thread's payload, in the order in which they arrive.
enum class fragment_input : uint32_t {
   perspective_pixel,
   perspective_centroid,
   perspective_sample,
   linear_pixel,
   linear_centroid,
   linear_sample,
   depth,
   w,
   sample_offsets,
   coverage,
};

enum shader_flag : uint32_t {
   has_barrier = 1 << 0,
   writes_memory = 1 << 1,
   runs_per_sample = 1 << 2,
   discards = 1 << 3,
   writes_depth = 1 << 4,
   writes_stencil = 1 << 5,
   writes_sample_mask = 1 << 6,
   has_second_source = 1 << 7,
   has_early_tests = 1 << 8,
   has_post_depth_coverage = 1 << 9,
   asks_interpolator = 1 << 10,
   writes_point_size = 1 << 11,
   writes_layer = 1 << 12,
   writes_viewport = 1 << 13,
};

/// The slots of a vertex's URB entry, of 16 bytes each.
enum vertex_slot : uint32_t { header_slot, position_slot, distance_slot, first_location_slot = 4 };

struct shader_properties {
   hardware_stage stage = hardware_stage::compute;
   uint32_t simd_width = 8;
   uint32_t flags = 0;
   uint32_t code_bytes = 0;
   /// From the start of the code.
   uint32_t tables_offset = 0;
   uint32_t tables_bytes = 0;
   /// For each thread: 0, or a power of two from 1024.
   uint32_t scratch_bytes = 0;
   uint32_t shared_bytes = 0;
   uint32_t workgroup_size[3] = {1, 1, 1};
   /// Where the pushed ranges start. A compute thread's own register, or the attributes, follow.
   uint32_t first_pushed_register = 0;
   /// A bit for each fragment_input.
   uint32_t fragment_inputs = 0;
   uint32_t vertex_slots = 0;
   uint32_t clip_distances = 0;
   uint32_t cull_distances = 0;
};

struct shader_metadata : shader_properties {
   /// The binding table.
   std::vector<resource> surfaces;
   std::vector<resource> samplers;
   std::vector<pushed_range> pushed;
   std::vector<attribute> attributes;

   uint32_t pushed_registers() const;
};

struct shader_object {
   /// The instructions, padding, and the tables.
   std::string_view code;
   shader_metadata metadata;
};

std::string write_object(const shader_object &shader);
/// Takes what write_object made, and points into it.
shader_object read_object(std::string_view object);

} // namespace tepui::intel
