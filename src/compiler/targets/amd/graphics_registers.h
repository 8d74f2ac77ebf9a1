#pragma once

#include "compiler/targets/amd/registers.h"

/// The fields of the fixed-function registers, which no shader decides. Comparisons have the values
/// of VkCompareOp.
namespace tepui::amd {

namespace vgt_shader_stages_en {
constexpr bit_field other_stages{0, 8}, primgen_en{13}, max_primgrp_in_wave{15, 4}, vs_w32_en{23};
}

enum class primitive_type : uint8_t {
   points = 1,
   lines,
   line_strip,
   triangles,
   triangle_fan,
   triangle_strip,
   adjacent_lines = 10,
   adjacent_line_strip,
   adjacent_triangles,
   adjacent_triangle_strip,
   rectangles = 17,
};

namespace vgt_index_type {
constexpr bit_field index_type{0, 2};
constexpr uint32_t bits16 = 0, bits32 = 1, bits8 = 2;
} // namespace vgt_index_type

namespace ge_cntl {
constexpr bit_field prim_grp_size{0, 9}, vert_grp_size{9, 9}, break_wave_at_eoi{18},
   packet_to_one_pa{19};
}

namespace pa_cl_clip_cntl {
constexpr bit_field clip_disable{16}, dx_clip_space_def{19}, dx_rasterization_kill{22},
   dx_linear_attr_clip_ena{24}, zclip_near_disable{26}, zclip_far_disable{27};
}

namespace pa_cl_vte_cntl {
constexpr bit_field scales_and_offsets{0, 6}, vtx_xy_fmt{8}, vtx_z_fmt{9}, vtx_w0_fmt{10};
}

/// From one viewport's registers to the next one's, in bytes.
constexpr uint32_t viewport_stride = 24, viewport_scissor_stride = 8, viewport_depth_stride = 8;

/// Of every scissor, whose second register is the corner past its end.
namespace scissor_corner {
constexpr bit_field x{0, 15}, y{16, 15}, window_offset_disable{31};
}

namespace pa_su_sc_mode_cntl {
constexpr bit_field cull_front{0}, cull_back{1}, front_is_clockwise{2}, poly_mode{3, 2},
   polymode_front_ptype{5, 3}, polymode_back_ptype{8, 3}, poly_offset_front_enable{11},
   poly_offset_back_enable{12}, poly_offset_para_enable{13}, provoking_vtx_last{19},
   keep_together_enable{24};
constexpr uint32_t draw_points = 0, draw_lines = 1, draw_triangles = 2;
} // namespace pa_su_sc_mode_cntl

/// PA_SU_POINT_SIZE, PA_SU_POINT_MINMAX and PA_SU_LINE_CNTL.
namespace pa_su_size {
constexpr bit_field low{0, 16}, high{16, 16};
constexpr float steps_per_pixel = 8;
} // namespace pa_su_size

namespace pa_su_vtx_cntl {
constexpr bit_field pix_center{0}, round_mode{1, 2}, quant_mode{3, 3};
constexpr uint32_t round_to_even = 2, steps_of_1_256 = 5;
} // namespace pa_su_vtx_cntl

namespace pa_su_poly_offset {
constexpr bit_field neg_num_db_bits{0, 8}, db_is_float_fmt{8};
/// The slope's factor is stored multiplied by this.
constexpr float slope_scale = 16;
} // namespace pa_su_poly_offset

namespace pa_sc_mode_cntl_0 {
constexpr bit_field msaa_enable{0}, vport_scissor_enable{1}, line_stipple_enable{2},
   alternate_rbs_per_tile{5};
}

namespace pa_sc_mode_cntl_1 {
constexpr bit_field walk_align8_prim_fits_st{2}, walk_fence_enable{3}, walk_fence_size{4, 3},
   supertile_walk_order_enable{7}, tile_walk_order_enable{8}, ps_iter_sample{16},
   multi_shader_engine_prim_discard_enable{17}, force_eov_cntdwn_enable{25},
   force_eov_rez_enable{26};
}

namespace pa_sc_line_cntl {
constexpr bit_field expand_line_width{9}, perpendicular_endcap_ena{11}, dx10_diamond_test_ena{12};
}

namespace pa_sc_aa_config {
constexpr bit_field msaa_num_samples{0, 3}, max_sample_dist{13, 4}, msaa_exposed_samples{20, 3},
   covered_centroid_is_center{29};
}

namespace pa_sc_binner_cntl_0 {
constexpr bit_field binning_mode{0, 2}, bin_size_x_extend{4, 3}, bin_size_y_extend{7, 3},
   disable_start_of_prim{18}, flush_on_binning_transition{28};
constexpr uint32_t disabled_with_new_scan_converter = 2;
} // namespace pa_sc_binner_cntl_0

namespace pa_sc_ngg_mode_cntl {
constexpr bit_field max_deallocs_in_wave{0, 11};
}

namespace pa_sc_conservative_rasterization_cntl {
constexpr bit_field null_squad_aa_mask_enable{20};
}

namespace pa_cl_vrs_cntl {
constexpr bit_field sample_iter_combiner_mode{9, 3};
/// Shading each sample wins over any coarser rate.
constexpr uint32_t overrides = 1;
} // namespace pa_cl_vrs_cntl

namespace db_dfsm_control {
constexpr uint32_t punchout_forced_off = 2;
}

/// The bits of SPI_PS_INPUT_ENA and _ADDR, in the order of their VGPRs.
enum class pixel_input : uint8_t {
   perspective_sample,
   perspective_center,
   perspective_centroid,
   pull_model,
   linear_sample,
   linear_center,
   linear_centroid,
   line_stipple,
   position_x,
   position_y,
   position_z,
   position_w,
   front_face,
   ancillary,
   sample_coverage,
   fixed_position,
};

namespace spi_ps_input_cntl {
constexpr bit_field offset{0, 5}, use_default{5}, default_val{8, 2}, flat_shade{10},
   pt_sprite_tex{17}, fp16_interp_mode{19};
}

namespace spi_interp_control_0 {
constexpr bit_field flat_shade_ena{0}, pnt_sprite_ena{1}, pnt_sprite_ovrd{2, 12},
   pnt_sprite_top_1{14};
/// Three bits for each component.
enum sprite_select : uint8_t { select_0, select_1, select_s, select_t };
} // namespace spi_interp_control_0

namespace db_render_control {
constexpr bit_field clears_and_copies{0, 4};
}

namespace db_count_control {
constexpr bit_field zpass_increment_disable{0}, perfect_zpass_counts{1},
   disable_conservative_zpass_counts{2}, sample_rate{4, 3}, zpass_enable{8, 4},
   slice_even_enable{24, 4}, slice_odd_enable{28, 4};
}

namespace db_render_override {
constexpr bit_field force_hiz_enable{0, 2}, force_his_enable0{2, 2}, force_his_enable1{4, 2},
   disable_viewport_clamp{16};
constexpr uint32_t force_disable = 2;
} // namespace db_render_override

namespace db_depth_view {
constexpr bit_field slice_start{0, 13}, slice_max{13, 11}, z_read_only{24}, stencil_read_only{25},
   mipid{26, 4}, slice_max_hi{30, 2};
}

namespace db_depth_size_xy {
constexpr bit_field x_max{0, 14}, y_max{16, 14};
}

/// DB_STENCIL_INFO has `format` and `sw_mode` too.
namespace db_z_info {
constexpr bit_field format{0, 2}, num_samples{2, 2}, sw_mode{4, 5}, maxmip{16, 4},
   tile_surface_enable{29}, tile_stencil_disable{29}, zrange_precision{31};
enum depth_format : uint8_t { no_depth, unorm16, unorm24, float32 };
} // namespace db_z_info

namespace db_depth_control {
constexpr bit_field stencil_enable{0}, z_enable{1}, z_write_enable{2}, depth_bounds_enable{3},
   zfunc{4, 3}, backface_enable{7}, stencilfunc{8, 3}, stencilfunc_bf{20, 3};
}

namespace db_stencil_control {
constexpr bit_field front{0, 12}, back{12, 12};
/// Within a face's twelve bits.
constexpr bit_field stencilfail{0, 4}, stencilzpass{4, 4}, stencilzfail{8, 4};
enum operation : uint8_t {
   keep,
   zero,
   ones,
   replace_test,
   replace_op,
   add_clamp,
   sub_clamp,
   invert,
   add_wrap,
   sub_wrap,
};
} // namespace db_stencil_control

namespace db_stencilrefmask {
constexpr bit_field testval{0, 8}, mask{8, 8}, writemask{16, 8}, opval{24, 8};
}

namespace db_eqaa {
constexpr bit_field max_anchor_samples{0, 3}, ps_iter_samples{4, 3}, mask_export_num_samples{8, 3},
   alpha_to_mask_num_samples{12, 3}, high_quality_intersections{16}, incoherent_eqaa_reads{17},
   static_anchor_associations{20};
}

namespace db_alpha_to_mask {
constexpr bit_field enable{0}, offsets{8, 8};
}

namespace cb_color_control {
constexpr bit_field disable_dual_quad{0}, mode{4, 3}, rop3{16, 8};
constexpr uint32_t disabled = 0, normal = 1, resolve = 3;
/// A ROP3 code is the truth table that the operation makes of these two.
constexpr uint32_t rop_source = 0xcc, rop_destination = 0xaa;
} // namespace cb_color_control

namespace cb_blend_control {
constexpr bit_field color{0, 13}, alpha{16, 13}, separate_alpha_blend{29}, enable{30},
   disable_rop3{31};
/// Within `color` and `alpha`.
constexpr bit_field srcblend{0, 5}, comb_fcn{5, 3}, destblend{8, 5};
enum function : uint8_t { add, subtract, minimum, maximum, reverse_subtract };
enum factor : uint8_t {
   zero,
   one,
   source_color,
   inverse_source_color,
   source_alpha,
   inverse_source_alpha,
   destination_alpha,
   inverse_destination_alpha,
   destination_color,
   inverse_destination_color,
   saturated_alpha,
   constant_color = 13,
   inverse_constant_color,
   second_color,
   inverse_second_color,
   second_alpha,
   inverse_second_alpha,
   constant_alpha,
   inverse_constant_alpha,
};
} // namespace cb_blend_control

/// From one colour target's BASE, VIEW, INFO and ATTRIB to the next one's. Its others are packed.
constexpr uint32_t color_target_stride = 60;

namespace cb_color_view {
constexpr bit_field slice_start{0, 13}, slice_max{13, 13}, mip_level{26, 4};
}

namespace cb_color_info {
constexpr bit_field format{2, 5}, number_type{8, 3}, comp_swap{11, 2}, fast_clear{13},
   compression{14}, blend_clamp{15}, blend_bypass{16}, simple_float{17}, round_mode{18},
   dcc_enable{28};
/// Which of red, green, blue and alpha are kept in x, y, z and w: by the number of channels less
/// one, then by `comp_swap`.
constexpr std::array<uint8_t, 4> stored_components[4][4] = {
   {{0}, {1}, {2}, {3}},
   {{0, 1}, {0, 3}, {1, 0}, {3, 0}},
   {{0, 1, 2}, {0, 1, 3}, {2, 1, 0}, {3, 1, 0}},
   {{0, 1, 2, 3}, {2, 1, 0, 3}, {3, 2, 1, 0}, {3, 0, 1, 2}},
};
enum swap : uint8_t { standard, alternate, reversed, alternate_reversed };
} // namespace cb_color_info

namespace cb_color_attrib {
constexpr bit_field num_samples{12, 3}, num_fragments{15, 2}, force_dst_alpha_1{17};
}

namespace cb_color_attrib2 {
constexpr bit_field mip0_height{0, 14}, mip0_width{14, 14}, max_mip{28, 4};
}

namespace cb_color_attrib3 {
constexpr bit_field mip0_depth{0, 13}, color_sw_mode{14, 5}, resource_type{24, 2},
   resource_level{27, 3};
}

} // namespace tepui::amd
