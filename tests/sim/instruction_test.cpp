// Corners of the instruction set that compiled tests seldom reach. Each case leaves a word in v1.

#include "sim/raw_device.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

namespace tepui::test {
namespace {

struct instruction_case {
   const char *name;
   const char *assembly;
   uint32_t (*expected)(uint32_t lane);
};

#define GIVES(expression) []([[maybe_unused]] uint32_t lane) -> uint32_t { return expression; }

constexpr instruction_case instruction_cases[] = {
   {"dpp_shift_leaves_lanes_with_no_source", "v_mov_b32 v1, 99\nv_mov_b32 v1, v0 row_shr:2",
    GIVES(lane % 16 < 2 ? 99 : lane - 2)},
   {"dpp_shift_reads_zero", "v_add_nc_u32 v1, v0, v0 row_shl:1 bound_ctrl:1",
    GIVES(lane % 16 == 15 ? lane : 2 * lane + 1)},
   {"dpp_masks", "v_mov_b32 v1, 0\nv_mov_b32 v1, v0 row_mirror row_mask:0x2 bank_mask:0x1",
    GIVES(lane / 4 == 4 ? lane ^ 15 : 0)},
   {"dpp8", "v_mov_b32 v1, v0 dpp8:[7,6,5,4,3,2,1,0]", GIVES(lane ^ 7)},
   {"permlanex16",
    "s_mov_b32 s8, 0x76543210\ns_mov_b32 s9, 0xfedcba98\nv_permlanex16_b32 v1, v0, s8, s9",
    GIVES(lane ^ 16)},
   {"bpermute_stays_in_its_half", "v_mov_b32 v2, 4 * 33\nds_bpermute_b32 v1, v2, v0",
    GIVES(lane / 32 * 32 + 1)},
   {"swizzle", "ds_swizzle_b32 v1, v0 offset:swizzle(SWAP,4)", GIVES(lane ^ 4)},
   {"lane_count", "v_mbcnt_lo_u32_b32 v1, -1, 0\nv_mbcnt_hi_u32_b32 v1, -1, v1", GIVES(lane)},
   {"sdwa", R"(v_mov_b32 v1, 0x11223344
               v_mov_b32 v2, 0x80ff
               v_add_nc_u32_sdwa v1, sext(v2), v0 dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_1 src1_sel:DWORD)",
    GIVES((lane - 128) << 16 | 0x3344)},
   {"half_keeps_the_rest", "v_mov_b32 v1, 0x12343c00\nv_add_f16 v1, 1.0, v1", GIVES(0x12344000)},
   {"packed_halves", "v_mov_b32 v2, 0x40003c00\nv_pk_add_f16 v1, v2, v2 op_sel:[1,0] neg_hi:[0,1]",
    GIVES(0x4200)},
   {"mixed_precision",
    "v_mov_b32 v2, 0x42003c00\nv_fma_mix_f32 v1, v2, 2.0, -v2 op_sel:[1,0,0] op_sel_hi:[1,0,1]",
    GIVES(0x40a00000)},
   {"halves_towards_zero", "v_mov_b32 v2, 0x3f803fff\nv_cvt_pkrtz_f16_f32 v1, 0x7f000000, v2",
    GIVES(0x3c017bff)},
   {"denormals_are_flushed", "v_mul_f32 v1, 1.0, v0", GIVES(0)},
   {"denormals_are_kept", "s_denorm_mode 15\nv_mul_f32 v1, 1.0, v0", GIVES(lane)},
   {"output_modifier_then_clamp", "v_add_f32_e64 v1, 0.5, 0.25 clamp mul:2", GIVES(0x3f800000)},
   {"minimum_ignores_nan", "v_mov_b32 v2, 0x7fc00000\nv_min_f32 v1, 2.0, v2", GIVES(0x40000000)},
   {"saturation", "v_sub_nc_u32_e64 v1, v0, 5 clamp", GIVES(lane < 5 ? 0 : lane - 5)},
   {"byte_permutation", "v_mov_b32 v2, 0x8044a211\nv_perm_b32 v1, 0, v2, 0x0c080d02",
    GIVES(0x00ffff44)},
   {"signed_field", "s_mov_b32 s9, 0x40004\ns_bfe_i32 s8, 0xa0, s9\nv_mov_b32 v1, s8", GIVES(-6)},
   {"whole_quads", "s_wqm_b32 s8, 0x10204\nv_mov_b32 v1, s8", GIVES(0xf0f0f)},
   {"shared_pairs", R"(v_lshlrev_b32 v2, 3, v0
                       v_add_nc_u32 v3, 1, v0
                       ds_write2_b32 v2, v0, v3 offset0:1 offset1:0
                       ds_read_b64 v[4:5], v2
                       s_waitcnt lgkmcnt(0)
                       v_lshl_or_b32 v1, v4, 8, v5)",
    GIVES((lane + 1) << 8 | lane)},
   {"shared_atomics",
    "v_mov_b32 v2, 0\nv_mov_b32 v3, 2\nds_write_b32 v2, v2\nds_add_rtn_u32 v1, v2, v3",
    GIVES(2 * lane)},
   {"buffer_is_checked_by_word", R"(v_mov_b32 v2, 4092
                                    v_mov_b32 v3, 7
                                    buffer_store_dword v3, v2, s[4:7], 0 offen
                                    buffer_load_dwordx2 v[4:5], v2, s[4:7], 0 offen
                                    s_waitcnt vmcnt(0)
                                    v_lshl_or_b32 v1, v5, 8, v4)",
    GIVES(7)},
};

using instructions = testing::TestWithParam<instruction_case>;

TEST_P(instructions, give_their_results_in_both_sizes_of_wave)
{
   for (const uint32_t size : {32, 64}) {
      raw_device device;
      device.dispatch({fmt::format(R"({}
                                      s_waitcnt 0
                                      v_lshlrev_b32 v0, 2, v0
                                      global_store_dword v0, v1, s[0:1])",
                                   GetParam().assembly),
                       size, size});
      ASSERT_EQ(device.submit(), "");
      for (uint32_t lane = 0; lane < size; lane++)
         ASSERT_EQ(device.results.words[lane], GetParam().expected(lane))
            << "lane " << lane << " of " << size;
   }
}

INSTANTIATE_TEST_SUITE_P(, instructions, testing::ValuesIn(instruction_cases),
                         [](const auto &test) { return test.param.name; });

} // namespace
} // namespace tepui::test
