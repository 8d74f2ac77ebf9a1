// A fault on a simulated GPU must reach the application as a lost device.

#include "vulkan/harness.h"

#include <cstdlib>

namespace tepui::test {

namespace {

struct faulty_shader {
   const char *name;
   const char *source;
   const char *message;
};

constexpr faulty_shader faulty_shaders[] = {
   {"that_never_ends", R"(
       layout(binding = 0) volatile buffer flag { uint is_set; };
       void main() { while (is_set == 0) {} })",
    "the shader runs away"},
   {"that_writes_to_no_memory", R"(
       #extension GL_EXT_buffer_reference_uvec2 : require
       #extension GL_EXT_buffer_reference : require
       layout(buffer_reference) buffer word { uint value; };
       layout(binding = 0) buffer source { uvec2 address; };
       void main() { word(address).value = 1; })",
    "at 0x0 reaches an unmapped address"},
};

using device_loss = testing::TestWithParam<faulty_shader>;

TEST_P(device_loss, follows_a_shader)
{
   const char *preloaded = std::getenv("LD_PRELOAD");
   if (!preloaded || !std::strstr(preloaded, "-sim.so"))
      GTEST_SKIP() << "only a simulated GPU may be made to fault";
   gpu doomed({.validates = false});
   workbench bench(doomed);
   bench.dispatch(bench.make_compute(GetParam().source, {storage(bench.make_buffer(8))}));
   testing::internal::CaptureStderr();
   std::string error;
   try {
      bench.submit();
      // RADV learns of it only from the next submission.
      bench.barrier();
      bench.submit();
   } catch (const std::runtime_error &thrown) {
      error = thrown.what();
   }
   EXPECT_PRED_FORMAT2(testing::IsSubstring, GetParam().message,
                       testing::internal::GetCapturedStderr());
   EXPECT_PRED_FORMAT2(testing::IsSubstring, "VkResult " + std::to_string(VK_ERROR_DEVICE_LOST),
                       error);
}

INSTANTIATE_TEST_SUITE_P(, device_loss, testing::ValuesIn(faulty_shaders),
                         [](const auto &test) { return test.param.name; });

} // namespace

} // namespace tepui::test
