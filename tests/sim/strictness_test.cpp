// What the simulator must refuse, and the nearest thing that it must not.

#include "sim/raw_device.h"

#include <gtest/gtest.h>

namespace tepui::test {
namespace {

using namespace amd;
using namespace amd::pm4;

testing::AssertionResult says(const std::string &message, const char *part)
{
   return testing::IsSubstring("part", "message", part, message);
}

struct shader_case {
   const char *name;
   const char *assembly;
   /// A part of the message, or null if it must run.
   const char *fault;
};

constexpr shader_case shader_cases[] = {
   {"bits_that_are_no_instruction", "s_nop 0\n.long 0xffffffff",
    "unknown instruction 0xffffffff, at offset 0x4 of the compute shader"},
   {"instruction_that_is_not_simulated", "v_mullit_f32 v1, v0, v0, v0",
    "unknown instruction 'v_mullit_f32 v1, v0, v0, v0'"},
   {"last_declared_register", "v_mov_b32 v15, 0", nullptr},
   {"register_beyond_the_count", "v_mov_b32 v16, 0",
    "v16 is beyond the 16 VGPRs that the shader declares, in 'v_mov_b32_e32 v16, 0'"},
   {"pair_that_ends_beyond_the_count", "v_cvt_f64_u32 v[15:16], v0", "v16 is beyond"},
   {"relative_register_beyond_the_count", "s_mov_b32 m0, 15\nv_movrels_b32 v1, v1",
    "v16 is beyond"},
   {"load_past_a_buffer", "v_mov_b32 v1, 4096\nglobal_load_dword v1, v1, s[0:1]",
    "reaches an unmapped address, in 'global_load_dword"},
   {"load_past_a_descriptor", "v_mov_b32 v1, 4096\nbuffer_load_dword v1, v1, s[4:7], 0 offen",
    nullptr},
   {"scalar_load_of_null", "s_load_dword s8, s[2:3], 0",
    "a read of 4 bytes at 0x0 reaches an unmapped address"},
   {"store_to_code", "s_getpc_b64 s[2:3]\nv_mov_b32 v1, 0\nglobal_store_dword v1, v0, s[2:3]",
    "is not allowed by its mapping"},
   {"descriptor_of_garbage", "buffer_load_dword v1, off, s[8:11], 0",
    "s[8:11] is not a buffer descriptor"},
   {"shared_memory_beyond_its_size", "v_mov_b32 v1, 512\nds_write_b32 v1, v0",
    "LDS address 512 is beyond the 512 bytes"},
   {"scratch_that_is_not_set_up", "scratch_load_dword v1, v0, off",
    "FLAT_SCRATCH has not been set"},
   {"endless_loop", "again: s_branch again", "the shader runs away"},

   {"load_used_at_once", "buffer_load_dword v1, off, s[4:7], 0\nv_mov_b32 v2, v1",
    "v1 is used before s_waitcnt vmcnt"},
   {"load_overwritten_at_once", "buffer_load_dword v1, off, s[4:7], 0\nv_mov_b32 v1, 0",
    "v1 is used before s_waitcnt vmcnt"},
   {"older_of_two_loads", R"(buffer_load_dword v1, off, s[4:7], 0
                             buffer_load_dword v2, off, s[4:7], 0
                             s_waitcnt vmcnt(1)
                             v_mov_b32 v3, v1)",
    nullptr},
   {"newer_of_two_loads", R"(buffer_load_dword v1, off, s[4:7], 0
                             buffer_load_dword v2, off, s[4:7], 0
                             s_waitcnt vmcnt(1)
                             v_mov_b32 v3, v2)",
    "v2 is used before s_waitcnt vmcnt"},
   {"store_that_does_not_count", R"(buffer_load_dword v1, off, s[4:7], 0
                                    buffer_store_dword v0, off, s[4:7], 0
                                    s_waitcnt vmcnt(1)
                                    v_mov_b32 v3, v1)",
    "v1 is used before"},
   {"register_of_other_lanes", R"(s_mov_b64 exec, 1
                                  buffer_load_dword v1, off, s[4:7], 0
                                  s_mov_b64 exec, 2
                                  v_mov_b32 v1, 0)",
    nullptr},
   {"wait_for_the_wrong_counter", "ds_read_b32 v1, v0\ns_waitcnt vmcnt(0)\nv_mov_b32 v2, v1",
    "v1 is used before s_waitcnt lgkmcnt"},
   {"scalar_loads_out_of_order", R"(s_load_dword s8, s[0:1], 0
                                    s_load_dword s9, s[0:1], 4
                                    s_waitcnt lgkmcnt(1)
                                    s_mov_b32 s10, s8)",
    "s8 is used before s_waitcnt lgkmcnt(0)"},
   {"export_overwritten_at_once", "exp mrt0 v0, off, off, off\nv_mov_b32 v0, 0",
    "before s_waitcnt expcnt"},
};

using shader_rules = testing::TestWithParam<shader_case>;

TEST_P(shader_rules, hold)
{
   raw_device device;
   device.dispatch({GetParam().assembly});
   const std::string message = device.submit();
   if (GetParam().fault) {
      EXPECT_TRUE(says(message, GetParam().fault));
      EXPECT_TRUE(says(message, "in packet DISPATCH_DIRECT at 0x"));
   } else {
      EXPECT_EQ(message, "");
   }
   EXPECT_EQ(device.accepts_work(), !GetParam().fault);
}

INSTANTIATE_TEST_SUITE_P(, shader_rules, testing::ValuesIn(shader_cases),
                         [](const auto &test) { return test.param.name; });

TEST(packet_rules, refuse_an_unknown_packet)
{
   raw_device device;
   device.add(opcode(0xee), {0});
   EXPECT_TRUE(says(device.submit(), "unknown packet 0xc000ee00 at 0x"));
}

TEST(packet_rules, refuse_a_packet_that_leaves_its_buffer)
{
   raw_device device;
   device.add(NOP, {0, 0});
   device.commands.pop_back();
   EXPECT_TRUE(says(device.submit(), "the packet is cut short, in packet NOP"));
}

TEST(packet_rules, refuse_a_register_that_was_never_set)
{
   raw_device device;
   device.add(DISPATCH_DIRECT, {1, 1, 1, dispatch_initiator::compute_shader_en(1)});
   EXPECT_TRUE(says(device.submit(), "COMPUTE_PGM_RSRC2 is needed"));
}

TEST(packet_rules, refuse_a_write_to_an_unmapped_address)
{
   raw_device device;
   device.add(WRITE_DATA, {data_control::dst_sel(data_control::to_memory), 0x1000, 0, 7});
   EXPECT_TRUE(
      says(device.submit(), "at 0x1000 reaches an unmapped address, in packet WRITE_DATA"));
}

TEST(packet_rules, leave_other_contexts_alone)
{
   raw_device guilty, innocent;
   guilty.add(opcode(0xee), {0});
   EXPECT_NE(guilty.submit(), "");
   EXPECT_TRUE(innocent.accepts_work());
}

/// One dispatch stores a word, and after the packets of `between` another reads it.
std::string read_after_write(const char *load, const std::function<void(raw_device &)> &between)
{
   raw_device device;
   device.dispatch({"buffer_store_dword v0, off, s[4:7], 0"});
   between(device);
   device.dispatch({load});
   return device.submit();
}

void wait_for_dispatches(raw_device &device)
{
   device.add(EVENT_WRITE,
              {event::type(event::cs_partial_flush) | event::index(event::partial_flush_index)});
}

constexpr const char *vector_load = "buffer_load_dword v1, off, s[4:7], 0";
constexpr const char *scalar_load = "s_load_dword s8, s[0:1], 0";

TEST(barrier_rules, need_a_wait_and_then_an_invalidation)
{
   EXPECT_TRUE(
      says(read_after_write(vector_load, [](raw_device &device) { device.invalidate(all_caches); }),
           "CS_PARTIAL_FLUSH is missing"));
   EXPECT_TRUE(says(read_after_write(vector_load,
                                     [](raw_device &device) {
                                        device.invalidate(all_caches);
                                        wait_for_dispatches(device);
                                     }),
                    "GLV_INV and GL1_INV must follow"));
}

TEST(barrier_rules, know_one_cache_from_another)
{
   const auto for_vectors = [](raw_device &device) {
      wait_for_dispatches(device);
      device.invalidate(gcr_cntl::glv_inv(1) | gcr_cntl::gl1_inv(1));
   };
   EXPECT_EQ(read_after_write(vector_load, for_vectors), "");
   EXPECT_TRUE(says(read_after_write(scalar_load, for_vectors), "GLK_INV and GL1_INV must follow"));
}

TEST(barrier_rules, let_atomics_race)
{
   EXPECT_EQ(read_after_write("buffer_atomic_add v0, off, s[4:7], 0", [](raw_device &) {}), "");
}

TEST(barrier_rules, need_an_invalidation_in_each_submission)
{
   raw_device device;
   device.commands.clear();
   device.dispatch({""});
   EXPECT_TRUE(says(device.submit(), "this submission has had no GLI_INV"));
}

} // namespace
} // namespace tepui::test
