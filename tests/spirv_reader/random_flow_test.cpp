// Random control-flow graphs, in every shape that SPIR-V's rules allow. Each block stirs a hash
// that is carried by phis and that decides its branch, so the result tells the path taken. Walking
// the graph itself gives the expected value.

#include "assembly.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace tepui::test::reader {
namespace {

class random_graph {
public:
   explicit random_graph(uint32_t seed) : random(seed) { fill(add_block(0), {}, 0); }

   /// Sends one branch elsewhere, which most often leaves the graph unstructured.
   void damage()
   {
      is_intact = false;
      std::vector<uint32_t> &targets = blocks[below(blocks.size())].targets;
      if (!targets.empty())
         targets[below(targets.size())] = 1 + below(blocks.size() - 1);
   }

   /// Nothing if it does not end soon.
   std::optional<uint32_t> walk(uint32_t hash) const
   {
      std::vector<uint32_t> latest(blocks.size());
      latest[0] = hash;
      for (uint32_t at = 0, steps = 0; steps < 300; steps++) {
         const block &current = blocks[at];
         const uint32_t distant = at != 0 && is_intact ? latest[current.dominator] : hash;
         hash = latest[at] = (hash + at) * multiplier + (distant >> 7);
         if (current.targets.empty())
            return hash;
         at = current.targets[(hash >> 20) % current.targets.size()];
      }
      return std::nullopt;
   }

   std::string text() const
   {
      std::string declarations = fmt::format("%multiplier = OpConstant %uint {}\n", multiplier);
      for (size_t i = 0; i < std::max<size_t>(blocks.size(), 21); i++)
         declarations += fmt::format("%n{0} = OpConstant %uint {0}\n", i);
      std::string code = "%test = OpFunction %uint None %Test\n%in0 = OpFunctionParameter %uint\n"
                         "%b = OpFunctionParameter %uint\n";
      for (const uint32_t number : order)
         code += block_text(number) + exit_text(number);
      return declarations + code + "OpFunctionEnd\n";
   }

private:
   static constexpr uint32_t multiplier = 2654435761;
   static constexpr uint32_t none = 0;

   struct block {
      uint32_t dominator;
      std::vector<uint32_t> targets;
      uint32_t merge = none;
      uint32_t continue_target = none;
      bool is_switch = false;
   };

   /// Where a region may go.
   struct exits {
      uint32_t next = none;
      uint32_t switch_merge = none;
      uint32_t loop_merge = none;
      uint32_t loop_continue = none;
      bool can_return = true;
   };

   uint32_t below(size_t bound) { return random() % bound; }

   uint32_t add_block(uint32_t dominator)
   {
      blocks.push_back({dominator});
      return blocks.size() - 1;
   }

   uint32_t any_exit(const exits &open)
   {
      const uint32_t choices[] = {open.next, open.switch_merge, open.loop_merge,
                                  open.loop_continue};
      const uint32_t chosen = choices[below(4)];
      return chosen == none ? open.next : chosen;
   }

   void branch(uint32_t from, std::vector<uint32_t> targets)
   {
      if (below(2))
         std::ranges::reverse(targets);
      blocks[from].targets = std::move(targets);
   }

   void fill(uint32_t at, const exits &open, unsigned depth)
   {
      for (unsigned count = depth == 0 ? 3 : depth < 4 ? below(3) : 0; count > 0; count--) {
         order.push_back(at);
         const uint32_t after = add_block(at);
         switch (below(4)) {
         case 0: add_selection(at, after, open, depth + 1); break;
         case 1: add_switch(at, after, open, depth + 1); break;
         case 2: add_loop(at, after, open, depth + 1); break;
         default: branch(at, {after, open.next == none ? after : any_exit(open)});
         }
         at = after;
      }
      order.push_back(at);
      if (open.next == none || (open.can_return && below(12) == 0))
         return;
      if (below(5) == 0)
         branch(at, {open.next, any_exit(open)});
      else
         branch(at, {below(3) ? open.next : any_exit(open)});
   }

   void add_selection(uint32_t header, uint32_t merge, exits open, unsigned depth)
   {
      open.next = merge;
      const uint32_t first = add_block(header);
      const uint32_t second = below(2) ? add_block(header) : any_exit(open);
      blocks[header].merge = merge;
      branch(header, {first, second});
      fill(first, open, depth);
      if (second > first)
         fill(second, open, depth);
   }

   void add_switch(uint32_t header, uint32_t merge, exits open, unsigned depth)
   {
      open.switch_merge = merge;
      std::vector<uint32_t> cases(1 + below(3));
      for (uint32_t &label : cases)
         label = add_block(header);
      blocks[header].merge = merge;
      blocks[header].is_switch = true;
      blocks[header].targets = cases;
      if (below(2))
         blocks[header].targets.push_back(merge);
      for (size_t i = 0; i < cases.size(); i++) {
         open.next = i + 1 < cases.size() && below(2) ? cases[i + 1] : merge;
         fill(cases[i], open, depth);
      }
   }

   void add_loop(uint32_t before, uint32_t merge, const exits &open, unsigned depth)
   {
      const uint32_t header = add_block(before);
      branch(before, {header});
      order.push_back(header);
      blocks[merge].dominator = header;
      blocks[header].merge = merge;
      if (below(6) == 0) {
         blocks[header].continue_target = header;
         branch(header, {header, merge});
         return;
      }
      const uint32_t body = add_block(header);
      const uint32_t latch = add_block(body);
      const uint32_t back = below(2) ? latch : add_block(latch);
      blocks[header].continue_target = latch;
      branch(header, {body, below(2) ? merge : body});
      fill(body, {latch, none, merge, latch, open.can_return}, depth);
      if (back != latch) {
         order.push_back(latch);
         add_selection(latch, back, {.can_return = false}, depth + 1);
      }
      order.push_back(back);
      branch(back, {header, below(2) ? merge : header});
   }

   std::string block_text(uint32_t number) const
   {
      std::string sources;
      for (uint32_t source = 0; source < blocks.size(); source++) {
         if (std::ranges::count(blocks[source].targets, number))
            sources += fmt::format(" %out{0} %block{0}", source);
      }
      std::string text = fmt::format("%block{} = OpLabel\n", number);
      if (number != 0)
         text += fmt::format("%in{} = {} %uint{}\n", number, sources.empty() ? "OpUndef" : "OpPhi",
                             sources);
      const bool is_distant = number != 0 && is_intact;
      return text + fmt::format("%sum{0} = OpIAdd %uint %in{0} %n{0}\n"
                                "%product{0} = OpIMul %uint %sum{0} %multiplier\n"
                                "%distant{0} = OpShiftRightLogical %uint %{1}{2} %n7\n"
                                "%out{0} = OpIAdd %uint %product{0} %distant{0}\n",
                                number, is_distant ? "out" : "in",
                                is_distant ? blocks[number].dominator : number);
   }

   std::string exit_text(uint32_t number) const
   {
      const block &current = blocks[number];
      const std::vector<uint32_t> &targets = current.targets;
      if (targets.empty())
         return fmt::format("OpReturnValue %out{}\n", number);
      std::string text = fmt::format("%high{0} = OpShiftRightLogical %uint %out{0} %n20\n"
                                     "%choice{0} = OpUMod %uint %high{0} %n{1}\n"
                                     "%first{0} = OpIEqual %bool %choice{0} %n0\n",
                                     number, targets.size());
      if (current.continue_target != none)
         text += fmt::format("OpLoopMerge %block{} %block{} None\n", current.merge,
                             current.continue_target);
      else if (current.merge != none)
         text += fmt::format("OpSelectionMerge %block{} None\n", current.merge);

      if (current.is_switch) {
         text += fmt::format("OpSwitch %choice{} %block{}", number, targets.back());
         for (size_t i = 0; i + 1 < targets.size(); i++)
            text += fmt::format(" {} %block{}", i, targets[i]);
         return text + "\n";
      }
      if (targets.front() == targets.back())
         return text + fmt::format("OpBranch %block{}\n", targets[0]);
      return text + fmt::format("OpBranchConditional %first{} %block{} %block{}\n", number,
                                targets[0], targets[1]);
   }

   std::mt19937 random;
   std::vector<block> blocks;
   /// As the blocks stand in the module.
   std::vector<uint32_t> order;
   /// Whether blocks use values of their dominators, which damage would invalidate.
   bool is_intact = true;
};

struct tally {
   unsigned walks = 0;
   unsigned refusals = 0;
};

void expect_same_walks(const random_graph &graph, const module_words &words, tally &counts)
{
   const ir_shader shader = read_module(words);
   for (uint32_t start = 0; start < 8; start++) {
      if (const std::optional<uint32_t> expected = graph.walk(start)) {
         EXPECT_EQ(run_test_function(shader, start, 0), *expected);
         counts.walks++;
      }
   }
}

constexpr uint32_t graphs_per_run = 40;

/// A graph may be refused only if spirv-val refuses it too. `--gtest_repeat` goes on to new graphs.
tally follow_graphs(bool damages)
{
   static uint32_t seed = 0;
   tally counts;
   for (uint32_t i = 0; i < graphs_per_run; i++) {
      SCOPED_TRACE(fmt::format("seed {}", ++seed));
      random_graph graph(seed);
      if (damages)
         graph.damage();
      const module_words words = assemble_case(graph.text()).words;
      if (const std::string error = reading_error(bytes_of(words)); !error.empty()) {
         EXPECT_NE(validation_error(words), "") << error;
         counts.refusals++;
         continue;
      }
      expect_same_walks(graph, words, counts);
      const module_words written = write_back(words, seed % 2);
      EXPECT_EQ(validation_error(written), "");
      expect_same_walks(graph, written, counts);
   }
   return counts;
}

TEST(spirv_reader, follows_random_structured_graphs)
{
   const tally counts = follow_graphs(false);
   EXPECT_EQ(counts.refusals, 0);
   EXPECT_GT(counts.walks, graphs_per_run);
}

TEST(spirv_reader, follows_or_refuses_damaged_graphs)
{
   const tally counts = follow_graphs(true);
   EXPECT_GT(counts.refusals, 0);
   EXPECT_GT(counts.walks, 0);
}

} // namespace
} // namespace tepui::test::reader
