#pragma once

#include "gallium/drivers/amd/program.h"

/// The fixed-function registers.
namespace tepui::gallium::rdna {

/// What every submission starts with, since other processes use the ring in between.
void emit_initial_state(command_stream &stream, const gpu &owner);

/// The draw_state::part bits that must be emitted again after a change of program.
constexpr uint32_t program_dependent_parts =
   draw_state::raster_part | draw_state::multisample_part | draw_state::blend_part;

void emit_draw_state(command_stream &stream, const draw_state &state, uint32_t parts,
                     const amd_program &shaders);

void emit_render_targets(command_stream &stream, const render_scope &scope);

/// x and y of each sample, from 0 to 1, as shaders read them.
std::array<float, 32> sample_positions(uint32_t samples);

} // namespace tepui::gallium::rdna
