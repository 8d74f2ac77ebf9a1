#pragma once

#include <cstddef>
#include <cstdint>

/// What host code and the CPU device agree on. Nothing here needs LLVM.
namespace tepui::host {

constexpr uint32_t max_lanes = 16;
constexpr uint32_t max_bound_sets = 8;
constexpr uint32_t max_dynamic_buffers = 32;
constexpr uint32_t push_constant_bytes = 256;
/// Offsets into a buffer are signed words, as gathers take them.
constexpr uint32_t max_buffer_bytes = 0x7fffffff;

/// The invocations that run as one vector, and so the size of a subgroup: 16 with AVX-512, 8 with
/// AVX2, else 4. TEPUI_CPU_LANES narrows it, along with the instructions that are used.
uint32_t lane_count();

/// A uniform or storage buffer. All zeros is a null descriptor.
struct alignas(16) buffer_descriptor {
   uint64_t address;
   /// At most max_buffer_bytes.
   uint32_t size;
};

/// What every stage is given. Shaders only read it.
struct shader_resources {
   /// The address of each set's bytes, which descriptor_layout places.
   uint64_t sets[max_bound_sets];
   /// In order of set, binding and element.
   buffer_descriptor dynamic_buffers[max_dynamic_buffers];
   alignas(16) std::byte push_constants[push_constant_bytes];
};

/// A stage takes its large arrays, shared memory and what lives across barriers from memory that
/// the calling thread lends it, at a multiple of this. The contents do not matter.
constexpr size_t scratch_alignment = 64;

struct compute_info {
   /// In each workgroup.
   uint32_t invocations;
};

/// Some workgroups of one row of a dispatch.
struct compute_arguments {
   uint32_t group_count[3];
   /// The first one's id. The others follow along x.
   uint32_t group[3];
   /// Not 0.
   uint32_t run_length;
};

using compute_entry = void(const shader_resources *, std::byte *scratch, const compute_arguments *);

} // namespace tepui::host
