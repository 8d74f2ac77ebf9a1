// Runs the files in text/, which docs/passes.md describes. Each case is compared with its expected
// text, and executed before and after, so that a wrong expectation cannot pass either.

#include "../support/compilation.h"
#include "../support/files.h"
#include "compiler/ir/interpreter.h"
#include "compiler/ir/text.h"
#include "compiler/ir/validate.h"
#include "compiler/passes/convert_ifs.h"
#include "compiler/passes/graft_temporaries.h"
#include "compiler/passes/inline_functions.h"
#include "compiler/passes/localize_globals.h"
#include "compiler/passes/promote_locals.h"
#include "compiler/passes/propagate_copies.h"
#include "compiler/passes/remove_dead_code.h"
#include "compiler/passes/remove_dead_stores.h"
#include "compiler/passes/share_subexpressions.h"
#include "compiler/passes/simplify_control_flow.h"
#include "compiler/passes/split_aggregates.h"
#include "compiler/passes/tag_precise.h"
#include "compiler/passes/unroll_loops.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <filesystem>
#include <map>
#include <random>
#include <set>
#include <sstream>

namespace tepui {
namespace {

template <inlining_options::policy Callees>
bool inline_by_policy(ir_shader &shader)
{
   test::compilation compiled;
   return inline_functions(shader, {.callees = Callees}, compiled.log);
}

bool unroll_short_loops(ir_shader &shader)
{
   unrolling_options options{.trips = 4, .cost = 100};
   return unroll_loops(shader, options);
}

const std::map<std::string, bool (*)(ir_shader &)> passes_by_name = {
   {"convert_ifs", convert_ifs},
   {"graft_temporaries", graft_temporaries},
   {"inline_everything", inline_by_policy<inlining_options::policy::everything>},
   {"inline_profitable", inline_by_policy<inlining_options::policy::profitable>},
   {"localize_globals", localize_globals},
   {"promote_locals", promote_locals},
   {"propagate_copies", propagate_copies},
   {"remove_dead_code", remove_dead_code},
   {"remove_dead_stores", remove_dead_stores},
   {"share_subexpressions", share_subexpressions},
   {"simplify_control_flow", simplify_control_flow},
   {"split_aggregates", split_aggregates},
   {"tag_precise", tag_precise},
   {"unroll_loops", unroll_short_loops},
};

struct text_case {
   std::string name;
   std::string passes;
   std::string preamble;
   std::string before;
   std::string after;
};

std::vector<text_case> read_text_cases()
{
   std::vector<text_case> cases;
   for (const std::string &path : test::files_in("tests/passes/text")) {
      std::istringstream lines(test::read_file(path));
      text_case common{.name = std::filesystem::path(path).stem()};
      std::string *section = &common.preamble;
      for (std::string line; std::getline(lines, line);) {
         if (line.starts_with("passes: ")) {
            common.passes = line.substr(8);
         } else if (line.starts_with("=== ")) {
            cases.push_back(common);
            cases.back().name += "_" + line.substr(4);
            section = &cases.back().before;
         } else if (line == "---") {
            section = &cases.back().after;
         } else if (!line.empty()) {
            *section += line + "\n";
         }
      }
   }
   return cases;
}

/// Without empty lines, and without the declarations that all cases share.
std::string print_case(const ir_shader &shader, const std::string &preamble)
{
   std::set<std::string> shared = {""};
   std::istringstream shared_lines(preamble);
   for (std::string line; std::getline(shared_lines, line);)
      shared.insert(line);

   std::string text;
   std::istringstream lines(print_ir(shader));
   for (std::string line; std::getline(lines, line);) {
      const bool ends_function = line == "}" && !text.empty();
      if (ends_function || !shared.contains(line))
         text += line + "\n";
   }
   return text;
}

/// The outputs and the buffer after each of many quads. Locations 0 and 1 hold small whole floats,
/// so that no rewrite changes how anything rounds, and location 2 integers from 0 to 3, which
/// differ within a quad so that stores by them do not race.
std::vector<float> execute_case(const ir_shader &shader)
{
   std::minstd_rand random(1); // NOLINT(cert-msc51-cpp): both runs need the same inputs.
   const auto small_float = [&] { return float(int(random() % 9) - 4); };
   std::vector<float> results;
   for (unsigned quad = 0; quad < 8; quad++) {
      std::vector<float> buffer(16);
      std::ranges::generate(buffer, small_float);
      interpreter_interface inputs[4];
      for (unsigned lane = 0; lane < 4; lane++) {
         for (unsigned i = 0; i < 8; i++)
            inputs[lane].words.push_back(std::bit_cast<uint32_t>(small_float()));
         for (unsigned i = 0; i < 4; i++)
            inputs[lane].words.push_back((lane + i * quad) % 4);
      }
      const interpreter_resources resources{
         .buffers = {{.bytes = std::as_writable_bytes(std::span(buffer))}}};
      for (const interpreter_interface &output : interpret_invocations(shader, resources, inputs)) {
         results.push_back(output.is_discarded);
         for (const uint32_t word : output.words)
            results.push_back(output.is_discarded ? 0 : std::bit_cast<float>(word));
      }
      results.insert(results.end(), buffer.begin(), buffer.end());
   }
   return results;
}

class pass_text : public testing::TestWithParam<text_case> {};

TEST_P(pass_text, gives_the_expected_text_and_the_same_results)
{
   const text_case &tested = GetParam();
   ir_shader shader = test::compilation().ir(tested.preamble + tested.before);
   const std::string before = print_case(shader, tested.preamble);
   const std::vector<float> results = execute_case(shader);

   std::istringstream names(tested.passes);
   for (std::string name; names >> name;) {
      const std::string previous = print_ir(shader);
      const bool progress = passes_by_name.at(name)(shader);
      ASSERT_EQ(validate(shader), "") << name;
      EXPECT_TRUE(progress || print_ir(shader) == previous) << name << " reported no progress";
   }

   const std::string after = print_case(shader, tested.preamble);
   EXPECT_TRUE(after == (tested.after == "unchanged\n" ? before : tested.after))
      << "=== " << tested.name << " gave\n"
      << (after == before ? "unchanged\n" : after) << "=== end";
   EXPECT_EQ(execute_case(shader), results);
}

INSTANTIATE_TEST_SUITE_P(passes, pass_text, testing::ValuesIn(read_text_cases()),
                         [](const auto &tested) { return tested.param.name; });

} // namespace
} // namespace tepui
