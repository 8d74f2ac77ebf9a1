#pragma once

#include "compiler/ir/shader.h"
#include "compiler/targets/cpu/abi.h"
#include "compiler/targets/cpu/vertex_layout.h"

/// What the stages before the rasteriser and the CPU device agree on. Each call of a stage runs one
/// vector of invocations. Attributes come in *columns*, a vector for each word. A stage that makes
/// vertices leaves them in columns too, and the device turns those into records, which the next
/// stage or the rasteriser reads.
namespace tepui::host {

constexpr uint32_t max_vertex_attributes = 32;
constexpr uint32_t max_vertex_buffers = 32;
constexpr uint32_t max_patch_vertices = 32;
constexpr uint32_t max_primitive_vertices = 6;
constexpr uint32_t max_emitted_vertices = 1024;
constexpr uint32_t max_geometry_invocations = 32;
/// Of a record, or of a patch apart from its vertices. OpenGL's 128 components may be an array of
/// scalars, whose elements take four words each.
constexpr uint32_t max_record_words = 4 * 128 + 64;
constexpr uint32_t max_captures = 160;

struct alignas(64) column {
   uint32_t lanes[max_lanes];
};

/// Bytes that transform feedback copies from each record.
struct feedback_capture {
   uint16_t source;
   uint16_t destination;
   uint16_t bytes;
   uint16_t buffer;
};

struct feedback_layout {
   /// 0 for a buffer that is not written.
   std::array<uint32_t, 4> strides{};
   std::array<uint32_t, 4> streams{};
   uint32_t capture_count = 0;
   std::array<feedback_capture, max_captures> captures{};
};

/// For any stage but the last, this is no more than a stride.
struct output_info {
   vertex_layout layout;
   feedback_layout feedback;
};

// Vertex shaders

constexpr uint32_t max_attribute_words = 8;

struct fetched_attribute {
   /// Its first column, of four or eight. One that is per instance has all its bytes in the first.
   uint32_t column;
   uint32_t binding;
   uint32_t offset;
   uint32_t bytes;
   uint32_t is_per_instance;
   uint32_t divisor;
};

struct vertex_info {
   output_info outputs;
   uint32_t attribute_count = 0;
   std::array<fetched_attribute, max_vertex_attributes> attributes{};
};

struct vertex_arguments {
   uint32_t view;
   uint32_t draw_index;
   uint32_t base_vertex;
   uint32_t base_instance;
   /// It counts from 0.
   uint32_t instance;
};

/// `indices` has a whole vector of vertex indices, of which `count` are used.
using vertex_entry = void(const shader_resources *, std::byte *scratch, const vertex_arguments *,
                          const uint32_t *indices, uint32_t count, const column *attributes,
                          column *outputs);

// Tessellation

struct control_info {
   /// Of what it makes of a patch. That starts with the six tessellation levels.
   uint32_t patch_bytes = 0;
};

struct patch_arguments {
   uint32_t view;
   uint32_t primitive_id;
   uint32_t input_vertices;
   const std::byte *records;
   /// Of each input vertex's record.
   uint32_t offsets[max_patch_vertices];
   std::byte *patch;
};

/// Runs all the invocations of one patch.
using control_entry = void(const shader_resources *, std::byte *scratch, const patch_arguments *);

/// From both stages, since either may declare them.
struct tessellation_modes {
   primitive_kind domain = primitive_kind::none;
   tessellation_spacing spacing = tessellation_spacing::equal;
   bool is_clockwise = false;
   bool makes_points = false;

   bool operator==(const tessellation_modes &) const = default;
};

struct evaluation_info {
   output_info outputs;
   tessellation_modes modes;
};

/// `u` and `v` are whole vectors, of which `count` are used.
using evaluation_entry = void(const shader_resources *, std::byte *scratch, const patch_arguments *,
                              const float *u, const float *v, uint32_t count, column *outputs);

// Geometry shaders

struct geometry_info {
   output_info outputs;
   uint32_t invocations = 1;
   uint32_t max_vertices = 0;
   /// Of each output primitive.
   uint32_t primitive_vertices = 1;
};

/// Each lane is one invocation for one primitive.
struct geometry_arguments {
   /// It is given a bit for each lane that it applies to.
   using callback = void(void *receiver, uint32_t stream, uint32_t lanes);

   /// Of the record of each of the primitive's vertices.
   column offsets[max_primitive_vertices];
   column primitive_ids;
   column invocations;
   uint32_t view;
   uint32_t count;
   const std::byte *records;
   void *receiver;
   /// The vertices are in the columns.
   callback *emit_vertex;
   callback *end_primitive;
};

using geometry_entry = void(const shader_resources *, std::byte *scratch,
                            const geometry_arguments *, column *outputs);

} // namespace tepui::host
