#include "sim/amd/register_file.h"

#include "compiler/targets/amd/graphics_registers.h"
#include "compiler/targets/amd/hardware.h"

namespace tepui::sim::navi {
namespace {

/// The context registers that CLEAR_STATE does not set to 0, of those that the simulator reads.
constexpr register_setting cleared_values[] = {
   {register_address(PA_SC_SCREEN_SCISSOR_TL + 4), 0x40004000},
   {register_address(PA_SC_WINDOW_SCISSOR_TL + 4), 0x40004000},
   {register_address(PA_SC_GENERIC_SCISSOR_TL + 4), 0x40004000},
   {PA_SC_CLIPRECT_RULE, 0xffff},
   {CB_TARGET_MASK, ~0U},
   {PA_SC_AA_MASK_X0Y0_X1Y0, ~0U},
};

struct stage_registers {
   const char *name;
   /// The high word of the address follows the low, and RSRC2 follows RSRC1.
   register_address program;
   register_address rsrc1;
   register_address user_data;
   register_address tmpring_size;
   register_address border_colors;
   uint32_t most_user_registers;
};

constexpr stage_registers stages[] = {
   {"compute", COMPUTE_PGM_LO, COMPUTE_PGM_RSRC1, COMPUTE_USER_DATA_0, COMPUTE_TMPRING_SIZE,
    TA_CS_BC_BASE_ADDR, rdna2.compute_user_registers},
   {"vertex", SPI_SHADER_PGM_LO_VS, SPI_SHADER_PGM_RSRC1_VS, SPI_SHADER_USER_DATA_VS_0,
    SPI_TMPRING_SIZE, TA_BC_BASE_ADDR, rdna2.graphics_user_registers},
   {"pixel", SPI_SHADER_PGM_LO_PS, SPI_SHADER_PGM_RSRC1_PS, SPI_SHADER_USER_DATA_PS_0,
    SPI_TMPRING_SIZE, TA_BC_BASE_ADDR, rdna2.graphics_user_registers},
};

} // namespace

register_file::register_file() : values(pm4::user_config_space.end / 4) {}

void register_file::clear_context()
{
   for (uint32_t address = pm4::context_space.first; address < pm4::context_space.end; address += 4)
      set(address, 0);
   for (const register_setting &setting : cleared_values)
      set(setting.address, setting.value);
}

uint32_t register_file::operator[](uint32_t address) const
{
   if (!values[address / 4])
      fail("register {:#x} {} is needed, but this submission has not set it", address,
           name_of(register_address(address)));
   return *values[address / 4];
}

shader_stage_setup set_up_stage(stage_kind kind, const register_file &registers,
                                const memory_port &memory, bool is_wave32)
{
   const stage_registers &stage = stages[size_t(kind)];
   const bool is_compute = kind == stage_kind::compute;
   const uint32_t wave_size = is_wave32 ? 32 : 64;
   const uint32_t rsrc2 = registers[stage.rsrc1 + 4];
   const uint32_t shared_groups =
      is_compute ? pgm_rsrc3::compute_shared_vgpr_cnt.of(registers[COMPUTE_PGM_RSRC3])
                 : pgm_rsrc2::graphics_shared_vgpr_cnt.of(rsrc2);
   const bool has_scratch = pgm_rsrc2::scratch_en.of(rsrc2);
   const uint64_t borders = registers.unchecked(stage.border_colors) |
                            uint64_t(registers.unchecked(stage.border_colors + 4) & 0xff) << 32;
   shader_stage_setup setup{.name = stage.name,
                            .memory = memory.as(client::vector_cache),
                            .code = {memory.as(client::instruction_cache),
                                     registers.address(stage.program, stage.program + 4),
                                     wave_size},
                            .wave_size = wave_size,
                            .rsrc1 = registers[stage.rsrc1],
                            .shared_vector_registers = is_wave32 ? 0 : 8 * shared_groups,
                            .has_scratch = has_scratch,
                            .tmpring_size = has_scratch ? registers[stage.tmpring_size] : 0,
                            .border_colors = borders << 8};

   const uint32_t count = pgm_rsrc2::user_sgpr.of(rsrc2) +
                          (is_compute ? 0 : 32 * pgm_rsrc2::graphics_user_sgpr_msb.of(rsrc2));
   if (count > stage.most_user_registers)
      fail("the {} shader asks for {} user SGPRs", stage.name, count);
   for (uint32_t i = 0; i < count; i++)
      setup.user_data.push_back(registers.unchecked(stage.user_data + 4 * i));
   return setup;
}

} // namespace tepui::sim::navi
