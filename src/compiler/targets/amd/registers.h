#pragma once

#include <cstdint>

namespace tepui::amd {

enum register_address : uint32_t {
#define REGISTER(name, address) name = address,
#include "compiler/targets/amd/registers.inc"
};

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
constexpr bit_field ps_mem_ordered{25};
constexpr bit_field vs_vgpr_comp_cnt{24, 2}, vs_mem_ordered{27};
constexpr bit_field compute_wgp_mode{29}, compute_mem_ordered{30};
/// Round to nearest even; flush 32-bit denormals, and keep the others.
constexpr uint32_t keep_16_and_64_bit_denormals = 0xc0;
} // namespace pgm_rsrc1

namespace pgm_rsrc2 {
constexpr bit_field scratch_en{0}, user_sgpr{1, 5};
constexpr bit_field graphics_user_sgpr_msb{27};
constexpr bit_field tgid_xyz_en{7, 3}, tg_size_en{10}, tidig_comp_cnt{11, 2}, lds_size{15, 9};
} // namespace pgm_rsrc2

namespace tmpring_size {
constexpr bit_field wavesize{12, 13};
}

namespace spi_vs_out_config {
constexpr bit_field vs_export_count{1, 5}, no_pc_export{7};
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
   depth_before_shader{12}, conservative_z_export{13, 2}, pre_shader_depth_coverage_enable{23};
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
constexpr bit_field wave_id{20, 5};
}

namespace buffer_descriptor {
constexpr unsigned num_records_word = 2;
}

namespace image_descriptor {
/// Of a multisampled image, this holds the logarithm of the sample count.
constexpr unsigned last_level_word = 3;
constexpr bit_field last_level{16, 4};
} // namespace image_descriptor

} // namespace tepui::amd
