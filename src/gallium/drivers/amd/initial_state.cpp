#include "compiler/targets/amd/graphics_registers.h"
#include "gallium/drivers/amd/graphics_state.h"

namespace tepui::gallium::rdna {

using namespace amd;

namespace {

/// With it, the firmware leaves out the compute units that the kernel keeps for itself.
constexpr uint32_t masks_compute_units = 3;

void start_compute(command_stream &stream, const gpu &owner)
{
   stream.set(COMPUTE_DESTINATION_EN_SE0, {~0U, ~0U});
   stream.set(COMPUTE_DESTINATION_EN_SE2, {~0U, ~0U});
   stream.set(COMPUTE_RESOURCE_LIMITS, 0U);
   stream.set(COMPUTE_TMPRING_SIZE, 0U);
   stream.set(COMPUTE_USER_ACCUM_0, {0, 0, 0, 0});
   stream.set(COMPUTE_DISPATCH_TUNNEL, 0U);
   const uint64_t borders = owner.border_colors() / 256;
   stream.set(TA_CS_BC_BASE_ADDR, {low_word(borders), high_word(borders)});
   stream.set(TA_BC_BASE_ADDR, {low_word(borders), high_word(borders)});
}

void start_shader_stages(command_stream &stream)
{
   using namespace pgm_rsrc3;
   for (const register_address limits : {SPI_SHADER_PGM_RSRC3_VS, SPI_SHADER_PGM_RSRC3_PS})
      stream.set(limits, cu_en(~0U) | wave_limit(~0U), masks_compute_units);
   for (const register_address more : {SPI_SHADER_PGM_RSRC4_VS, SPI_SHADER_PGM_RSRC4_PS})
      stream.set(more, cu_en(~0U), masks_compute_units);
   for (const register_address sums : {SPI_SHADER_USER_ACCUM_VS_0, SPI_SHADER_USER_ACCUM_PS_0})
      stream.set(sums, {0, 0, 0, 0});
   // Starting waves before there is room for their exports is faster, but can deadlock.
   for (const register_address unused :
        {SPI_SHADER_LATE_ALLOC_VS, GE_PC_ALLOC, SPI_SHADER_REQ_CTRL_VS, SPI_SHADER_REQ_CTRL_PS})
      stream.set(unused, 0U);

   using namespace spi_interp_control_0;
   stream.set(SPI_INTERP_CONTROL_0,
              flat_shade_ena(1) | pnt_sprite_ena(1) |
                 pnt_sprite_ovrd(select_s | select_t << 3 | select_0 << 6 | select_1 << 9));
}

void start_geometry(command_stream &stream)
{
   for (const register_address unused : {GE_MIN_VTX_INDX, GE_INDX_OFFSET, GE_STEREO_CNTL,
                                         GE_USER_VGPR_EN, VGT_INSTANCE_BASE_ID, VGT_STRMOUT_CONFIG})
      stream.set(unused, 0U);
   stream.set(GE_MAX_VTX_INDX, ~0U);
   stream.set(GE_CNTL, ge_cntl::prim_grp_size(128) | ge_cntl::vert_grp_size(256));
   stream.set(VGT_VERTEX_REUSE_BLOCK_CNTL, 14U);
   stream.set(PA_CL_VTE_CNTL,
              pa_cl_vte_cntl::scales_and_offsets(~0U) | pa_cl_vte_cntl::vtx_w0_fmt(1));

   using namespace pa_su_vtx_cntl;
   stream.set(PA_SU_VTX_CNTL,
              pix_center(1) | round_mode(round_to_even) | quant_mode(steps_of_1_256));
   stream.set(PA_SU_POINT_MINMAX, pa_su_size::high(~0U));
}

void start_rasterizer(command_stream &stream)
{
   using namespace pa_sc_binner_cntl_0;
   // The bins are 128 pixels square, which matters even when nothing is binned.
   stream.set(PA_SC_BINNER_CNTL_0, binning_mode(disabled_with_new_scan_converter) |
                                      bin_size_x_extend(2) | bin_size_y_extend(2) |
                                      disable_start_of_prim(1) | flush_on_binning_transition(1));
   stream.set(PA_SC_NGG_MODE_CNTL, pa_sc_ngg_mode_cntl::max_deallocs_in_wave(512));
   stream.set(PA_SC_CONSERVATIVE_RASTERIZATION_CNTL,
              pa_sc_conservative_rasterization_cntl::null_squad_aa_mask_enable(1));
   stream.set(PA_CL_VRS_CNTL, pa_cl_vrs_cntl::sample_iter_combiner_mode(pa_cl_vrs_cntl::overrides));
   stream.set(DB_DFSM_CONTROL, db_dfsm_control::punchout_forced_off);

   using namespace db_render_override;
   stream.set(DB_RENDER_OVERRIDE, force_hiz_enable(force_disable) |
                                     force_his_enable0(force_disable) |
                                     force_his_enable1(force_disable));
}

} // namespace

void emit_initial_state(command_stream &stream, const gpu &owner)
{
   using pm4::context_control::update_enables;
   stream.packet(pm4::CONTEXT_CONTROL, {update_enables(1), update_enables(1)});
   stream.packet(pm4::CLEAR_STATE, {0});
   // That process may have used the other kind of vertex stage.
   stream.event(pm4::event::vgt_flush, 0);
   start_compute(stream, owner);
   start_shader_stages(stream);
   start_geometry(stream);
   start_rasterizer(stream);
}

} // namespace tepui::gallium::rdna
