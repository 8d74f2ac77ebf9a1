#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace tepui::amd {

enum register_address : uint32_t {
#define REGISTER(name, address) name = address,
#include "compiler/targets/amd/registers.inc"
};

/// Empty if the table lacks it.
constexpr std::string_view name_of(register_address address)
{
   switch (address) {
#define REGISTER(name, address)                                                                    \
   case name: return #name;
#include "compiler/targets/amd/registers.inc"
   }
   return {};
}

struct register_setting {
   register_address address;
   uint32_t value;
};

struct bit_field {
   uint8_t first;
   uint8_t count = 1;

   constexpr uint32_t mask() const { return (1U << count) - 1; }
   /// The value in its place.
   template <typename Value>
   constexpr uint32_t operator()(Value value) const
   {
      return (uint32_t(value) & mask()) << first;
   }
   constexpr uint32_t of(uint32_t word) const { return word >> first & mask(); }
};

// Fields have AMD's names, in lower case.

namespace pgm_rsrc1 {
constexpr bit_field vgprs{0, 6}, sgprs{6, 4}, float_mode{12, 8}, dx10_clamp{21};
constexpr bit_field ieee_mode{23}, ps_mem_ordered{25};
constexpr bit_field vs_vgpr_comp_cnt{24, 2}, vs_mem_ordered{27};
constexpr bit_field gs_mem_ordered{25}, gs_vgpr_comp_cnt{29, 2};
constexpr bit_field compute_wgp_mode{29}, compute_mem_ordered{30};
/// Round to nearest even; flush 32-bit denormals, and keep the others.
constexpr uint32_t keep_16_and_64_bit_denormals = 0xc0;
} // namespace pgm_rsrc1

namespace pgm_rsrc2 {
constexpr bit_field scratch_en{0}, user_sgpr{1, 5};
constexpr bit_field graphics_user_sgpr_msb{27}, graphics_shared_vgpr_cnt{28, 4}, vs_so_en{12};
constexpr bit_field es_vgpr_comp_cnt{16, 2};
constexpr bit_field tgid_xyz_en{7, 3}, tg_size_en{10}, tidig_comp_cnt{11, 2}, lds_size{15, 9};
} // namespace pgm_rsrc2

namespace pgm_rsrc3 {
constexpr bit_field compute_shared_vgpr_cnt{0, 4}, cu_en{0, 16}, wave_limit{16, 6};
}

namespace tmpring_size {
constexpr bit_field waves{0, 12}, wavesize{12, 13};
/// As wide as any generation has it.
constexpr bit_field widest_wavesize{12, 18};
} // namespace tmpring_size

namespace spi_vs_out_config {
constexpr bit_field vs_export_count{1, 5}, no_pc_export{7}, prim_export_count{8, 5};
}

/// RDNA4's, of which each stage gives its part.
namespace spi_shader_gs_out_config_ps {
constexpr bit_field vs_export_count{0, 5}, prim_export_count{5, 5}, no_pc_export{10},
   num_interp{11, 6};
}

namespace spi_shader_pos_format {
constexpr uint32_t four_components = 4;
}

namespace pa_cl_vs_out_cntl {
constexpr bit_field clip_dist_ena{0, 8}, cull_dist_ena{8, 8}, use_vtx_point_size{16},
   use_vtx_render_target_indx{18}, use_vtx_viewport_indx{19}, vs_out_misc_vec_ena{21},
   vs_out_ccdist0_vec_ena{22}, vs_out_ccdist1_vec_ena{23}, vs_out_misc_side_bus_ena{24};
}

namespace vgt_gs_mode {
/// No geometry shader, but the vertex shader gets primitive ids.
constexpr uint32_t scenario_a = 1;
} // namespace vgt_gs_mode

namespace spi_ps_in_control {
constexpr bit_field num_interp{0, 6}, ps_w32_en{15};
}

namespace spi_baryc_cntl {
constexpr bit_field pos_float_location{16, 2}, front_face_all_bits{24};
constexpr uint32_t at_center = 0, at_sample = 2;
} // namespace spi_baryc_cntl

namespace db_shader_control {
constexpr bit_field z_export_enable{0}, stencil_test_val_export_enable{1}, z_order{4, 2},
   kill_enable{6}, mask_export_enable{8}, exec_on_hier_fail{9}, exec_on_noop{10},
   alpha_to_mask_disable{11}, depth_before_shader{12}, conservative_z_export{13, 2},
   pre_shader_depth_coverage_enable{23};
constexpr uint32_t late_z = 0, early_z_then_late_z = 1;
constexpr uint32_t export_any_z = 0, export_less_than_z = 1, export_greater_than_z = 2;
} // namespace db_shader_control

/// For SPI_SHADER_COL_FORMAT and SPI_SHADER_Z_FORMAT.
enum class export_format : uint8_t {
   zero,
   r32,
   gr32,
   ar32,
   float16,
   unorm16,
   snorm16,
   uint16,
   sint16,
   abgr32,
};

/// The fragment shader's VGPR of that name.
namespace ancillary {
constexpr bit_field rate_x{2, 2}, rate_y{4, 2}, sample_id{8, 4}, layer{16, 13};
}

/// The compute shader's SGPR of that name.
namespace tg_size {
constexpr bit_field waves{0, 6}, ordered_wave_id{6, 12}, wave_id{20, 5}, is_first_wave{31};
}

/// A field of a descriptor of several words.
struct descriptor_field {
   uint8_t word;
   bit_field bits;

   constexpr uint32_t of(const uint32_t *words) const { return bits.of(words[word]); }
   template <typename Value>
   constexpr void set(uint32_t *words, Value value) const
   {
      words[word] |= bits(value);
   }
};

/// What `dst_sel` gives for one channel, in three bits.
enum class channel_select : uint8_t { zero, one, x = 4, y, z, w };

namespace buffer_descriptor {
constexpr unsigned num_records_word = 2;
constexpr descriptor_field base_address_hi{1, {0, 16}}, stride{1, {16, 14}},
   swizzle_enable{1, {31}}, dst_sel{3, {0, 12}}, format{3, {12, 7}}, index_stride{3, {21, 2}},
   add_tid_enable{3, {23}}, resource_level{3, {24}}, oob_select{3, {28, 2}}, type{3, {30, 2}};
enum bounds_check : uint8_t { index_and_offset, index_only, only_if_empty, raw };
} // namespace buffer_descriptor

namespace image_descriptor {
constexpr descriptor_field base_address_hi{1, {0, 8}}, min_lod{1, {8, 12}}, format{1, {20, 9}},
   width_lo{1, {30, 2}}, width_hi{2, {0, 12}}, height{2, {14, 14}}, resource_level{2, {31}},
   dst_sel{3, {0, 12}}, base_level{3, {12, 4}}, sw_mode{3, {20, 5}}, bc_swizzle{3, {25, 3}},
   type{3, {28, 4}}, depth{4, {0, 14}}, base_array{4, {16, 13}}, array_pitch{5, {0, 4}},
   max_mip{5, {4, 4}}, perf_mod{5, {20, 3}}, compression_en{6, {21}};
/// Of a multisampled image, this holds the logarithm of the sample count.
constexpr descriptor_field last_level{3, {16, 4}}, rdna4_last_level{3, {15, 5}};
/// Which of a border colour's red, green, blue and alpha stand for x, y, z and w, by `bc_swizzle`.
constexpr std::array<std::array<uint8_t, 4>, 6> border_components{
   {{0, 1, 2, 3}, {0, 3, 1, 2}, {3, 2, 1, 0}, {3, 0, 1, 2}, {2, 1, 0, 3}, {1, 0, 3, 2}}};
} // namespace image_descriptor

/// An image instruction's `dim`. A descriptor's `type` is 8 more.
enum class image_kind : uint8_t {
   line,
   plane,
   volume,
   cube,
   line_array,
   plane_array,
   multisampled,
   multisampled_array,
};
constexpr uint32_t first_image_type = 8;

namespace swizzle_mode {
constexpr uint32_t linear = 0, depth_64k = 24, render_64k = 27;
}

namespace sampler_descriptor {
constexpr descriptor_field clamp_xyz{0, {0, 9}}, max_aniso_ratio{0, {9, 3}},
   depth_compare_func{0, {12, 3}}, force_unnormalized{0, {15}}, trunc_coord{0, {27}},
   disable_cube_wrap{0, {28}}, filter_mode{0, {29, 2}}, min_lod{1, {0, 12}}, max_lod{1, {12, 12}},
   lod_bias{2, {0, 14}}, xy_mag_filter{2, {20, 2}}, xy_min_filter{2, {22, 2}},
   mip_filter{2, {26, 2}}, border_color_ptr{3, {0, 12}}, border_color_type{3, {30, 2}};
enum clamp : uint8_t { wrap, mirror, clamp_last_texel, mirror_once_last_texel, clamp_border = 6 };
enum mip_filtering : uint8_t { no_mips, nearest_mip, linear_mips };
enum border : uint8_t { transparent_black, opaque_black, opaque_white, border_in_table };
/// Levels of detail have this many steps from one level to the next.
constexpr float lod_steps = 256;
} // namespace sampler_descriptor

} // namespace tepui::amd
