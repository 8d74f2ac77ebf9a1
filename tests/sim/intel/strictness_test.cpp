// What the simulator must refuse, the nearest thing that it must not, and corners of the
// instruction set. Intel's assembler encodes the kernels.

#include "sim/intel/raw_device.h"

#include <gtest/gtest.h>

namespace tepui::test {
namespace {

using namespace intel;

testing::AssertionResult says(const std::string &message, const char *part)
{
   return testing::IsSubstring("part", "message", part, message);
}

// Of r11 and surface 0, with token 0 and 1.
#define LOAD "send.dc1 (8|M0) r11 r10 null 0x0 0x02106E00 {$0}\n"
#define STORE "send.dc1 (8|M0) null r10 r11 0x40 0x02026E00 {@1,$1}\n"
#define FILL "(W) mov (8|M0) r20.0<1>:ud 0:ud\n"
#define SIGNAL                                                                                     \
   "(W) and (8|M0) r11.0<1>:ud r0.2<0;1,0>:ud 0x7f000000:ud\n"                                     \
   "(W) send.gtwy (1|M0) null r11 null 0x0 0x02000004 {@1,$2}\n"
#define LOW_HALF "cmp (8|M0) (lt)f0.0 null<1>:ud r10.0<8;8,1>:ud 16:uw\n"

struct kernel_case {
   const char *name;
   raw_kernel kernel;
   /// A part of the message, or null if it must run.
   const char *fault;
};

const kernel_case kernel_cases[] = {
   {"running_off_the_end",
    {.is_ended = false},
    "the instruction is illegal, in 'illegal' at offset 0x40 of the kernel at 0x"},
   {"instruction_that_is_not_simulated", {"(W) ret (1|M0) r10.0"}, "unknown instruction 0x"},
   {"compacted_instruction",
    {"mov (8|M0) r11.0<1>:f r10.0<8;8,1>:f {Compacted}"},
    "compacted instructions are not simulated"},
   {"endless_loop", {"again:\n(W) jmpi again"}, "the shader runs away"},

   {"wide_type", {"mov (4|M0) r11.0<1>:df r10.0<4;4,1>:df"}, "64-bit types"},
   {"product_of_two_words", {"mul (8|M0) r11.0<1>:d r10.0<8;8,1>:d r10.0<8;8,1>:d"}, "16 bits"},
   {"product_with_a_half_word", {"mul (8|M0) r11.0<1>:d r10.0<8;8,1>:d r10.0<16;8,2>:w"}, nullptr},
   {"integer_plus_float", {"add (8|M0) r11.0<1>:f r10.0<8;8,1>:f r10.0<8;8,1>:d"}, "mix"},
   {"operand_of_three_registers", {"mov (16|M0) r12.0<1>:ud r10.1<1;1,0>:ud"}, "two registers"},
   {"row_across_registers", {"mov (8|M0) r12.0<1>:ud r10.1<8;8,1>:ud"}, "a row"},
   {"packed_narrow_destination", {"mov (8|M0) r11.0<1>:w r10.0<8;8,1>:d"}, "stride"},
   {"operand_past_the_last_register", {"mov (16|M0) r127.0<1>:ud 0:ud"}, "r127"},
   {"indirect_operand_past_the_last_register",
    {"(W) mov (1|M0) a0.0<1>:uw 4096:uw\nmov (8|M0) r11.0<1>:ud r[a0.0]<0;1,0>:ud {@1}"},
    "byte 4096"},
   {"end_from_a_low_register",
    {"(W) send.ts (8|M0) null r10 null 0x0 0x02000010 {EOT,@1}"},
    "r112"},
   {"end_with_no_wait", {"(W) send.ts (8|M0) null r127 null 0x0 0x02000010 {EOT}"}, "distance 1"},
   {"end_with_a_used_accumulator",
    {"mov (8|M0) acc0.0<1>:ud 1:ud"},
    "without clearing the accumulator"},
   {"second_source_of_bytes", {"add (8|M0) r11.0<1>:d r10.0<8;8,1>:d r10.0<8;8,1>:b"}, "bytes"},
   {"sixteen_halves_to_floats", {"mov (16|M0) r12.0<1>:f r10.0<16;16,1>:hf"}, "only in SIMD8"},
   {"sixteen_divisions",
    {"math.iqot (16|M0) r12.0<1>:d r10.0<8;8,1>:d r10.0<8;8,1>:d {$0}"},
    "must be SIMD8"},
   {"payloads_that_overlap", {"send.dc1 (8|M0) null r10 r10 0x40 0x02026E00 {$0}"}, "overlap"},

   {"rounding_mode_used_at_once",
    {"(W) or (1|M0) cr0.0<1>:ud cr0.0<0;1,0>:ud 48:ud\nmov (8|M0) r11.0<1>:f r10.0<8;8,1>:d"},
    "cr0 is read"},
   {"result_used_at_once",
    {"mov (8|M0) r11.0<1>:ud 1:ud\nmov (8|M0) r12.0<1>:ud r11.0<8;8,1>:ud"},
    "r11 is read with no wait for the instruction at distance 1"},
   {"wait_for_an_older_result",
    {"mov (8|M0) r11.0<1>:ud 1:ud\n" FILL "mov (8|M0) r12.0<1>:ud r11.0<8;8,1>:ud {@3}"},
    "distance 2"},
   {"wait_for_a_newer_result",
    {"mov (8|M0) r11.0<1>:ud 1:ud\n" FILL "mov (8|M0) r12.0<1>:ud r11.0<8;8,1>:ud {@1}"},
    nullptr},
   {"result_that_has_left_the_pipeline",
    {"mov (8|M0) r11.0<1>:ud 1:ud\n" FILL FILL FILL FILL FILL FILL FILL FILL FILL FILL
     "mov (8|M0) r12.0<1>:ud r11.0<8;8,1>:ud"},
    nullptr},
   {"neighbour_of_a_result",
    {"(W) mov (1|M0) r11.0<1>:ud 1:ud\nmov (8|M0) r12.0<1>:ud r11.1<0;1,0>:ud"},
    nullptr},
   {"address_used_at_once",
    {"(W) mov (1|M0) a0.0<1>:uw 0:uw\nmov (8|M0) r11.0<1>:ud r[a0.0]<0;1,0>:ud"},
    "a0 is read"},
   {"load_used_at_once",
    {LOAD "mov (8|M0) r12.0<1>:ud r11.0<8;8,1>:ud"},
    "r11 is read with no wait for $0.dst"},
   {"load_used_after_its_sources",
    {LOAD "mov (8|M0) r12.0<1>:ud r11.0<8;8,1>:ud {$0.src}"},
    "$0.dst"},
   {"load_used_after_its_token", {LOAD "mov (8|M0) r12.0<1>:ud r11.0<8;8,1>:ud {$0.dst}"}, nullptr},
   {"load_used_after_all_tokens",
    {LOAD "sync.allwr null\nmov (8|M0) r12.0<1>:ud r11.0<8;8,1>:ud"},
    nullptr},
   {"load_overwritten_at_once",
    {LOAD "mov (8|M0) r11.0<1>:ud 0:ud"},
    "r11 is written with no wait for $0.dst"},
   {"payload_overwritten_at_once",
    {LOAD "mov (8|M0) r10.0<1>:ud 0:ud"},
    "r10 is written with no wait for $0.src"},
   {"payload_overwritten_after_its_token", {LOAD "mov (8|M0) r10.0<1>:ud 0:ud {$0.src}"}, nullptr},
   {"load_over_a_register_being_read",
    {"mov (8|M0) r12.0<1>:ud r11.0<8;8,1>:ud\n" LOAD},
    "r11 is written out of order"},
   {"math_used_at_once",
    {"math.inv (8|M0) r11.0<1>:f r10.0<8;8,1>:f {$3}\nmov (8|M0) r12.0<1>:f r11.0<8;8,1>:f {@1}"},
    "$3.dst"},
   {"message_with_no_token", {"send.dc1 (8|M0) r11 r10 null 0x0 0x02106E00"}, "token"},

   {"message_of_the_wrong_length",
    {"send.dc1 (8|M0) r11 r10 null 0x0 0x02206E00 {$0}"},
    "its type needs 1 and 1"},
   {"message_that_is_not_simulated",
    {"send.dc1 (8|M0) r11 r10 null 0x0 0x02110000 {$0}"},
    "message 4 of data cache 1"},
   {"output_of_a_compute_thread",
    {"send.urb (8|M0) null r10 null 0x0 0x04080007 {$0}"},
    "shared function 6"},
   {"size_of_a_later_level",
    {"send.smpl (8|M0) r11 r10 null 0x0 0x0212A000 {$0}"},
    "only the size of a view's first level"},
   {"handle_with_no_heap",
    {"send.dc1 (8|M0) r11 r10 null 0x0 0x02106EFC {$0}"},
    "the bindless surface state base address has not been set"},
   {"load_past_a_surface",
    {"add (8|M0) r10.0<1>:ud r10.0<8;8,1>:ud 0x10000:ud\nsync.nop null {@1}\n" LOAD},
    nullptr},
   {"load_that_is_not_aligned",
    {"mov (8|M0) r10.0<1>:ud 2:ud\nsync.nop null {@1}\n" LOAD},
    "not a multiple of 4"},
   {"load_of_null",
    {"(W) mov (16|M0) r12.0<1>:ud 0:ud\nsend.dc1 (8|M0) r11 r12 null 0x0 0x04146EFD {@1,$0}"},
    "a read of 4 bytes at 0x0 reaches an unmapped address, in 'send.dc1"},
   {"shared_memory_beyond_its_size",
    {"mov (8|M0) r10.0<1>:ud 1024:ud\nsend.dc1 (8|M0) r11 r10 null 0x0 0x02106EFE {@1,$0}"},
    "past the 1024 bytes of shared memory"},
   {"last_register_of_scratch", {"(W) send.dc0 (8|M0) r11 r0 null 0x0 0x021C001F {$0}"}, nullptr},
   {"scratch_beyond_its_size",
    {"(W) send.dc0 (8|M0) r11 r0 null 0x0 0x021C0020 {$0}"},
    "past the 1024 bytes of scratch memory"},

   {"barrier", {SIGNAL "(W) sync.bar null", 3, 0xff, true}, nullptr},
   {"barrier_that_is_not_enabled", {SIGNAL "(W) sync.bar null", 3}, "does not enable the barrier"},
   {"barrier_that_is_not_signaled", {"(W) sync.bar null", 3, 0xff, true}, "has not signaled"},
   {"barrier_that_a_thread_skips",
    {"(W) and (1|M0) (eq)f0.0 null<1>:ud r0.5<0;1,0>:ud 1:uw\n(W&f0.0) jmpi done\n" SIGNAL
     "(W) sync.bar null",
     2, 0xff, true},
    "another has ended without reaching"},

   {"end_while_channels_wait",
    {LOW_HALF "(f0.0) goto (8|M0) late late\n(W) send.ts (8|M0) null r127 null 0x0 0x02000010 "
              "{EOT,@1}\nlate:\njoin (8|M0) done"},
    "while channels 0xf wait"},
   {"jump_past_waiting_channels",
    {LOW_HALF "(f0.0) goto (8|M0) late late\ngoto (8|M0) done done\n" FILL
              "late:\njoin (8|M0) done"},
    "where channel 0 waits"},
};

using kernel_rules = testing::TestWithParam<kernel_case>;

TEST_P(kernel_rules, hold_for)
{
   raw_tiger_lake device;
   device.dispatch(GetParam().kernel);
   const std::string message = device.submit();
   if (GetParam().fault)
      EXPECT_TRUE(says(message, GetParam().fault));
   else
      EXPECT_EQ(message, "");
   EXPECT_EQ(device.accepts_work(), !GetParam().fault);
}

INSTANTIATE_TEST_SUITE_P(, kernel_rules, testing::ValuesIn(kernel_cases),
                         [](const auto &test) { return test.param.name; });

struct value_case {
   const char *name;
   /// It leaves its results in r11.
   const char *assembly;
   std::vector<uint32_t> expected;
};

const value_case value_cases[] = {
   {"unwritten_registers_are_poison", "", {0x7fdead00}},
   {"bytes_above_a_narrow_load_are_poison",
    "send.dc0 (8|M0) r11 r10 null 0x0 0x02110000 {$0}\nsync.nop null {$0.dst}",
    {0x7fdead00}},
   {"conversions_saturate",
    "mov (4|M0) r12.0<1>:f 0xFF7F30B8:vf\nmul (4|M0) r12.0<1>:f r12.0<4;4,1>:f 1e8:f {@1}\nmov "
    "(4|M0) r11.0<1>:d r12.0<4;4,1>:f {@1}",
    {uint32_t(-150000000), 100000000, 0x7fffffff, 0x80000000}},
   {"arithmetic_flushes_denormals",
    "mov (8|M0) r12.0<1>:ud 1:ud\nadd (1|M0) r11.0<1>:f r12.0<0;1,0>:f r12.0<0;1,0>:f {@1}\n(W) "
    "mov (1|M0) r11.1<1>:f r12.0<0;1,0>:f",
    {0, 1}},
   {"a_maximum_passes_over_nan",
    "mov (8|M0) r12.0<1>:f 2.0:f\nsel (8|M0) (ge)f0.0 r11.0<1>:f r13.0<8;8,1>:f r12.0<8;8,1>:f "
    "{@1}",
    {0x40000000}},
   {"the_accumulator_gives_a_high_product",
    "mov (8|M0) r12.0<1>:d -3:d\nmul (8|M0) acc0.0<1>:ud r12.0<8;8,1>:ud r12.0<16;8,2>:uw "
    "{@1}\nmach (8|M0) r11.0<1>:ud r12.0<8;8,1>:ud r12.0<8;8,1>:ud {AccWrEn}\n(W) mov (16|M0) "
    "acc0.0<1>:f 0:f\nsync.nop null {@1}",
    {0xfffffffa}},
   {"channels_leave_a_loop_in_turn",
    "mov (8|M0) r11.0<1>:ud 0:ud\nagain:\nadd (8|M0) r11.0<1>:ud r11.0<8;8,1>:ud 3:uw {@1}\n"
    "cmp (8|M0) (lt)f0.0 null<1>:ud r11.0<8;8,1>:ud r10.0<8;8,1>:ud {@1}\n(f0.0) goto.b (8|M0) "
    "after again\nafter:\njoin (8|M0) done",
    {3, 6, 9, 12, 18, 21, 24, 30}},
};

using kernel_values = testing::TestWithParam<value_case>;

TEST_P(kernel_values, show_that)
{
   raw_tiger_lake device;
   device.dispatch({std::string(GetParam().assembly) + "\n" STORE});
   ASSERT_EQ(device.submit(), "");
   EXPECT_EQ(std::vector(device.results, device.results + GetParam().expected.size()),
             GetParam().expected);
}

INSTANTIATE_TEST_SUITE_P(, kernel_values, testing::ValuesIn(value_cases),
                         [](const auto &test) { return test.param.name; });

TEST(fused_threads, run_unmasked_messages_where_no_channel_is_on)
{
   const auto run = [] {
      raw_tiger_lake device;
      device.dispatch(
         {"goto (8|M0) late late\n(W) mov (16|M0) r12.0<1>:ud 0:ud\n"
          "(W) send.dc1 (8|M0) r11 r12 null 0x0 0x04146EFD {@1,$0}\nlate:\njoin (8|M0) done"});
      return device.submit();
   };
   EXPECT_EQ(run(), "");
   setenv("TEPUI_SIM_FUSED_THREADS", "1", true);
   EXPECT_TRUE(says(run(), "unmapped address"));
   unsetenv("TEPUI_SIM_FUSED_THREADS");
}

TEST(command_rules, refuse_an_unknown_command_and_a_draw)
{
   raw_tiger_lake unknown, drawing;
   unknown.add(command(0x3f << 23), {0, 0});
   EXPECT_TRUE(says(unknown.submit(), "unknown command, in command 0x1f800000 at 0x"));
   drawing.add(command::primitive, std::vector<uint32_t>(7));
   EXPECT_TRUE(says(drawing.submit(), "the 3D pipeline is not simulated"));
}

TEST(command_rules, refuse_a_command_of_the_wrong_length)
{
   raw_tiger_lake device;
   device.add(command::pipe_control, {0, 0});
   EXPECT_TRUE(says(device.submit(), "has 2 words, and needs 6"));
}

TEST(command_rules, refuse_a_register_that_was_never_written)
{
   raw_tiger_lake device;
   device.add(command::store_register, {0, streamer_register::general, device.results_address, 0});
   EXPECT_TRUE(says(device.submit(), "register 0x2600 is not simulated, or has not been written"));
}

TEST(command_rules, refuse_a_walker_with_no_descriptor)
{
   raw_tiger_lake device;
   device.add(command::walker, std::vector<uint32_t>(walker::words));
   EXPECT_TRUE(says(device.submit(), "no interface descriptor"));
}

TEST(command_rules, need_room_for_the_prefetcher_after_a_kernel)
{
   // With the five that every kernel has, 248 instructions end 128 bytes before their page does.
   for (const unsigned count : {243, 244}) {
      std::string padding;
      for (unsigned i = 0; i < count; i++)
         padding += "nop\n";
      raw_tiger_lake device;
      device.dispatch({padding});
      EXPECT_EQ(bool(says(device.submit(), "reaches an unmapped address")), count == 244);
   }
}

TEST(command_rules, map_only_the_buffers_that_are_listed)
{
   for (const bool is_listed : {true, false}) {
      raw_tiger_lake device;
      device.add(command::store_data, {0, device.results_address, 0, 7});
      if (!is_listed)
         device.objects.erase(device.objects.begin());
      const std::string message = device.submit();
      EXPECT_EQ(bool(says(message, "reaches an unmapped address")), !is_listed);
      EXPECT_EQ(device.results[0], is_listed ? 7U : 0U);
   }
}

TEST(command_rules, need_a_stall_before_the_front_end_changes)
{
   for (const bool stalls : {true, false}) {
      raw_tiger_lake device;
      device.dispatch({});
      if (stalls)
         device.control_pipe({pipe_control::stalls_streamer});
      device.add(command::media_front_end_state, std::vector<uint32_t>(front_end::words));
      EXPECT_EQ(bool(says(device.submit(), "with no stall after a walker")), !stalls);
   }
}

TEST(command_rules, leave_other_contexts_alone)
{
   raw_tiger_lake guilty, innocent;
   guilty.add(command::primitive, {0, 0});
   EXPECT_NE(guilty.submit(), "");
   EXPECT_TRUE(innocent.accepts_work());
}

/// One walker stores, and after some PIPE_CONTROLs another reads.
std::string read_after_write(const char *load,
                             std::initializer_list<std::initializer_list<state_field>> between)
{
   raw_tiger_lake device;
   device.dispatch({STORE});
   for (const std::initializer_list<state_field> bits : between)
      device.control_pipe(bits);
   device.dispatch({load});
   return device.submit();
}

TEST(barrier_rules, need_a_stall_between_walkers)
{
   using namespace pipe_control;
   EXPECT_TRUE(says(read_after_write(LOAD, {{flushes_data_port}}),
                    "a stall of the command streamer is missing"));
   EXPECT_EQ(read_after_write(LOAD, {{stalls_streamer}}), "");
}

TEST(barrier_rules, need_a_flush_and_then_an_invalidation_for_a_cache)
{
   using namespace pipe_control;
   const char *load = FILL "(W) send.dcro (8|M0) r11 r20 null 0x0 0x02180200 {@1,$0}";
   EXPECT_TRUE(says(read_after_write(load, {{stalls_streamer}, {invalidates_constants}}),
                    "a flush of the data port"));
   EXPECT_TRUE(
      says(read_after_write(load, {{stalls_streamer, flushes_data_port, invalidates_constants}}),
           "an invalidation"));
   EXPECT_TRUE(
      says(read_after_write(load, {{stalls_streamer, flushes_data_port}, {invalidates_textures}}),
           "an invalidation"));
   EXPECT_EQ(
      read_after_write(load, {{stalls_streamer, flushes_data_port}, {invalidates_constants}}), "");
}

TEST(barrier_rules, let_atomics_race)
{
   EXPECT_EQ(read_after_write("send.dc1 (8|M0) null r10 null 0x0 0x02009500 {$0}", {}), "");
}

} // namespace
} // namespace tepui::test
