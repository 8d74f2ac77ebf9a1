#pragma once

#include <cstdint>
#include <string_view>

namespace tepui::amd {

enum class architecture : uint8_t { rdna2, rdna3, rdna4 };

/// What the processors of one generation share.
struct generation {
   architecture level;
   /// Of one SIMD, as 32 lanes wide.
   uint32_t vector_registers;
   /// What a wave of 32 is given at a time. A wave of 64 gets half as many, twice as wide.
   uint32_t vector_register_granule;
   uint32_t waves_per_simd;
   uint32_t simds_per_workgroup_processor;
   uint32_t shared_bytes_per_workgroup_processor;
   uint32_t shared_bytes_per_workgroup;
   uint32_t shared_granule_bytes;
   /// The units of LDS_SIZE and of a scratch ring's WAVESIZE.
   uint32_t shared_unit_bytes;
   uint32_t scratch_unit_bytes;
   uint32_t scratch_units_per_wave;
   uint32_t compute_user_registers;
   uint32_t graphics_user_registers;
   /// How far past its end a shader's code may be fetched.
   uint32_t prefetch_bytes;
};

constexpr generation rdna2 = {
   .level = architecture::rdna2,
   .vector_registers = 1024,
   .vector_register_granule = 16,
   .waves_per_simd = 16,
   .simds_per_workgroup_processor = 4,
   .shared_bytes_per_workgroup_processor = 128 * 1024,
   .shared_bytes_per_workgroup = 64 * 1024,
   .shared_granule_bytes = 1024,
   .shared_unit_bytes = 512,
   .scratch_unit_bytes = 1024,
   .scratch_units_per_wave = 8191,
   .compute_user_registers = 16,
   .graphics_user_registers = 32,
   .prefetch_bytes = 3 * 64,
};

/// Its larger chips.
constexpr generation rdna3 = [] {
   generation changed = rdna2;
   changed.level = architecture::rdna3;
   changed.vector_registers = 1536;
   changed.vector_register_granule = 24;
   changed.scratch_unit_bytes = 256;
   changed.scratch_units_per_wave = 32767;
   changed.prefetch_bytes = 3 * 128;
   return changed;
}();

constexpr generation rdna4 = [] {
   generation changed = rdna3;
   changed.level = architecture::rdna4;
   return changed;
}();

struct processor {
   /// As LLVM has it, and with a null character after it.
   std::string_view name;
   const generation &hardware;
};

inline constexpr processor processors[] = {
   {"gfx1030", rdna2}, {"gfx1031", rdna2}, {"gfx1032", rdna2}, {"gfx1033", rdna2},
   {"gfx1034", rdna2}, {"gfx1035", rdna2}, {"gfx1036", rdna2}, {"gfx1100", rdna3},
   {"gfx1101", rdna3}, {"gfx1200", rdna4}, {"gfx1201", rdna4},
};

/// With no operating system, LLVM reaches constant tables relative to the program counter.
constexpr const char *triple = "amdgcn--";

constexpr uint32_t workgroup_invocations = 1024;
constexpr uint32_t vertex_bindings = 32;
constexpr uint32_t parameters = 32;
constexpr uint32_t color_targets = 8;
constexpr uint32_t clip_and_cull_distances = 8;

namespace address_space {
constexpr unsigned global = 1;
constexpr unsigned shared = 3;
constexpr unsigned constant = 4;
} // namespace address_space

/// The last operand of LLVM's buffer and image intrinsics.
namespace cache_policy {
constexpr uint32_t globally_coherent = 1 << 0;
constexpr uint32_t device_coherent = 1 << 2;
constexpr uint32_t swizzled = 1 << 3;
/// RDNA4 names how far an access must be seen, in place of the bits above.
constexpr uint32_t rdna4_device_scope = 2 << 3;
constexpr uint32_t rdna4_swizzled = 1 << 6;
constexpr uint32_t is_volatile = 1U << 31;
} // namespace cache_policy

namespace export_target {
constexpr uint32_t first_color = 0;
constexpr uint32_t depth = 8;
constexpr uint32_t nothing = 9;
constexpr uint32_t first_position = 12;
constexpr uint32_t primitive = 20;
constexpr uint32_t first_dual_source = 21;
constexpr uint32_t first_parameter = 32;
} // namespace export_target

} // namespace tepui::amd
