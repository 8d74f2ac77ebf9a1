#include "compiler/machine/liveness.h"
#include "compiler/machine/passes.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace tepui::mir {
namespace {

struct test_program : program {
   explicit test_program(std::vector<std::vector<uint32_t>> edges = {{}}, uint16_t units = 8)
   {
      classes = {{units, 1}, {2, 1}};
      for (std::vector<uint32_t> &successors : edges)
         blocks.push_back({.successors = std::move(successors)});
   }

   reference define(uint32_t where, reference source = {}, virtual_register shape = {})
   {
      const reference result = add_register(shape);
      blocks[where].instructions.push_back(
         {.is_lanewise = true, .result = result, .sources = {source}});
      return result;
   }

   void use(uint32_t where, reference source)
   {
      blocks[where].instructions.push_back({.has_effect = true, .sources = {source}});
   }

   size_t count(instruction_kind kind) const
   {
      size_t found = 0;
      for (const block &one : blocks)
         found += std::ranges::count(one.instructions, kind, &instruction::kind);
      return found;
   }
};

TEST(machine, a_value_that_leaves_a_loop_lives_through_all_of_it)
{
   test_program code({{1}, {1, 2}, {}});
   const reference early = code.define(1);
   code.use(1, early);
   const reference leaving = code.define(1);
   code.use(2, leaving);
   const liveness live(code);
   EXPECT_EQ(live.intervals[leaving.id].start, live.block_starts[1]);
   EXPECT_EQ(live.intervals[early.id].end, live.block_starts[1] + 1);
}

TEST(machine, a_value_that_enters_a_loop_lives_to_its_end)
{
   test_program code({{1}, {1, 2}, {}});
   const reference entering = code.define(0);
   code.use(1, entering);
   code.use(1, code.define(1));
   const liveness live(code);
   EXPECT_EQ(live.intervals[entering.id].end, live.block_starts[2] - 1);
}

TEST(machine, the_checker_finds_an_overwritten_value)
{
   test_program code;
   const reference wide = code.define(0, {}, {.size = 2, .location = 0});
   const reference other = code.define(0, {}, {.location = 2});
   code.use(0, wide);
   EXPECT_EQ(check_allocation(code), "");
   code.registers[other.id].location = 1;
   EXPECT_NE(check_allocation(code), "");
}

/// A machine of one lane could give both of these one location.
TEST(machine, the_checker_finds_what_another_branch_overwrites)
{
   test_program code({{1, 2}, {3}, {3}, {}});
   code.use(2, code.define(0));
   const reference in_then = code.define(1, {}, {.location = 1});
   code.use(1, in_then);
   EXPECT_EQ(check_allocation(code), "");
   code.registers[in_then.id].location = 0;
   EXPECT_NE(check_allocation(code), "");
}

TEST(machine, the_checker_finds_what_a_later_trip_overwrites)
{
   test_program code({{1}, {1, 2}, {}});
   code.use(1, code.define(1));
   const reference leaving = code.define(1, {}, {.location = 1});
   code.use(2, leaving);
   EXPECT_EQ(check_allocation(code), "");
   code.registers[leaving.id].location = 0;
   EXPECT_NE(check_allocation(code), "");
}

TEST(machine, the_checker_follows_values_through_the_spill_area)
{
   test_program code({{}}, 2);
   const reference values[] = {code.define(0), code.define(0), code.define(0), code.define(0)};
   for (const reference value : values)
      code.use(0, value);
   ASSERT_TRUE(allocate_registers(code, true));
   EXPECT_EQ(check_allocation(code), "");
   for (instruction &in : code.blocks[0].instructions)
      in.code = in.kind == instruction_kind::spill ? 0 : in.code;
   EXPECT_NE(check_allocation(code), "");
}

TEST(machine, each_class_spills_by_itself)
{
   test_program code;
   std::vector<reference> values;
   for (const uint8_t file : {0, 0, 0, 0, 0, 1, 1, 1, 1})
      values.push_back(code.define(0, {}, {.file = file}));
   for (const reference value : values)
      code.use(0, value);
   EXPECT_FALSE(allocate_registers(code, false));
   ASSERT_TRUE(allocate_registers(code, true));
   EXPECT_EQ(check_allocation(code), "");
   EXPECT_GT(code.count(instruction_kind::spill), 0U);
   for (const instruction &in : code.blocks[0].instructions)
      EXPECT_TRUE(in.kind != instruction_kind::spill || code.registers[in.sources[0].id].file == 1);
}

TEST(machine, fixed_registers_stay_and_are_avoided)
{
   test_program code({{}}, 3);
   const reference argument = code.add_register({.place = placement::argument, .location = 0});
   const reference last = code.define(0, {}, {.place = placement::final, .location = 1});
   const reference free = code.define(0);
   for (const reference value : {free, argument, last})
      code.use(0, value);
   ASSERT_TRUE(allocate_registers(code, false));
   EXPECT_EQ(code.location_of(free), 2U);
}

TEST(machine, arguments_are_spilled_to_make_room)
{
   test_program code({{}}, 4);
   std::vector<reference> values;
   for (uint16_t location = 0; location < 4; location++)
      values.push_back(code.add_register({.place = placement::argument, .location = location}));
   code.use(0, values[0]);
   code.use(0, code.define(0, {}, {.size = 3, .place = placement::unspillable}));
   for (const reference value : values)
      code.use(0, value);
   ASSERT_TRUE(allocate_registers(code, true));
   EXPECT_EQ(check_allocation(code), "");
}

TEST(machine, a_value_that_one_branch_changes_needs_no_copy)
{
   for (const bool is_old_value_needed : {false, true}) {
      test_program code({{1, 2}, {2}, {}});
      const reference before = code.define(0);
      const reference merged = code.add_register({});
      code.blocks[2].phis = {{merged, {{0, before}, {1, code.define(1, before)}}}};
      code.use(2, merged);
      if (is_old_value_needed)
         code.use(2, before);
      leave_ssa(code);
      coalesce_webs(code);
      EXPECT_EQ(code.count(instruction_kind::copy), is_old_value_needed ? 1U : 0U);
   }
}

TEST(machine, a_loop_counter_needs_no_copy_but_a_swap_does)
{
   test_program code({{1}, {1, 2}, {}});
   const reference counter = code.add_register({});
   const reference start = code.define(0);
   code.blocks[1].phis = {{counter, {{0, start}, {1, code.define(1, counter)}}}};
   test_program swapping = code;
   leave_ssa(code);
   EXPECT_EQ(code.count(instruction_kind::copy), 0U);

   const reference left = swapping.add_register({});
   const reference right = swapping.add_register({});
   swapping.blocks[1].phis = {{left, {{0, swapping.define(0)}, {1, right}}},
                              {right, {{0, swapping.define(0)}, {1, left}}}};
   leave_ssa(swapping);
   EXPECT_GE(swapping.count(instruction_kind::copy), 3U);
}

TEST(machine, the_scheduler_starts_slow_work_early_and_keeps_effects_in_order)
{
   test_program code({{}}, 64);
   const reference quick = code.define(0, code.define(0));
   code.use(0, quick);
   const reference slow = code.define(0);
   code.blocks[0].instructions.back().latency = 200;
   code.use(0, slow);
   schedule(code);
   const std::vector<instruction> &order = code.blocks[0].instructions;
   EXPECT_EQ(order.front().result, slow);
   EXPECT_EQ(order[3].sources[0], quick);
   EXPECT_EQ(order[4].sources[0], slow);
}

TEST(machine, what_nothing_needs_is_removed)
{
   test_program code;
   code.define(0, code.define(0));
   code.use(0, code.define(0));
   remove_unused(code);
   EXPECT_EQ(code.blocks[0].instructions.size(), 2U);
}

} // namespace
} // namespace tepui::mir
