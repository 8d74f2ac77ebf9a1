#include "random/buffers.h"
#include "random/generator.h"
#include "random/shrinker.h"

#include <gtest/gtest.h>

#include <cstring>

namespace tepui::test {
namespace {

TEST(random_shaders, depend_on_the_seed_alone)
{
   const auto text = [](uint32_t seed) {
      return render_shader(generate_program(seed, default_program_size));
   };
   EXPECT_EQ(text(7), text(7));
   EXPECT_NE(text(7), text(8));
}

TEST(random_shaders, shrink_to_what_the_failure_needs)
{
   const auto has_loop = [](const std::string &text) { return mentions(text, "continue"); };
   unsigned shrunk = 0;
   for (uint32_t seed = 0; seed < 30; seed++) {
      node program = generate_program(seed, default_program_size);
      if (!has_loop(render(program)))
         continue;
      shrink(program, has_loop);
      EXPECT_TRUE(has_loop(render(program)));
      EXPECT_LT(program.size(), 25U) << render(program);
      shrunk++;
   }
   EXPECT_GT(shrunk, 0U);
}

TEST(random_shaders, differ_by_any_bit_but_the_sign_of_a_zero_float)
{
   const auto with_state = [](uint32_t real, uint32_t integer) {
      shader_buffers buffers;
      const uint32_t words[] = {real, integer};
      std::memcpy(buffers.resources().buffers[2].bytes.data(), words, sizeof(words));
      return buffers;
   };
   const shader_buffers expected = with_state(0, 0);
   EXPECT_EQ(with_state(0x80000000, 0).difference_from(expected), "");
   EXPECT_EQ(with_state(1, 0).difference_from(expected),
             "wrong result: word 0 of 'state' is 0x1, not 0x0");
   EXPECT_NE(with_state(0, 0x80000000).difference_from(expected), "");
}

} // namespace
} // namespace tepui::test
