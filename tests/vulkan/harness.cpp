#include "vulkan/harness.h"

#include <cstdlib>
#include <memory>
#include <sstream>

namespace tepui::test {

namespace {

std::unique_ptr<gpu> shared_device;

/// The device must go before the layers' and drivers' own static objects do.
class device_closer : public testing::Environment {
   void TearDown() override { shared_device.reset(); }
};

/// A test that fails may have lost the device, which must not fail those after it.
class device_replacer : public testing::EmptyTestEventListener {
   void OnTestEnd(const testing::TestInfo &test) override
   {
      if (test.result()->Failed())
         shared_device.reset();
   }
};

[[maybe_unused]] const bool replaces =
   (testing::UnitTest::GetInstance()->listeners().Append(new device_replacer), true);
testing::Environment *const closer = testing::AddGlobalTestEnvironment(new device_closer);

} // namespace

gpu &shared_gpu()
{
   if (!shared_device) {
      gpu_options options{!std::getenv("TEPUI_TEST_NO_VALIDATION")};
      const char *left_out = std::getenv("TEPUI_TEST_WITHOUT");
      std::istringstream names(left_out ? left_out : "");
      for (std::string name; std::getline(names, name, ',');)
         options.disabled.insert(name);
      shared_device = std::make_unique<gpu>(options);
   }
   return *shared_device;
}

void vulkan_test::require_graphics() const
{
   if (host.can_draw)
      return;
   [] { GTEST_SKIP() << "the queue cannot draw"; }();
   // GoogleTest takes this for a result that has been reported already.
   throw testing::AssertionException({testing::TestPartResult::kSkip, __FILE__, __LINE__, ""});
}

vulkan_test::~vulkan_test()
{
   for (const std::string &error : host.take_errors())
      ADD_FAILURE() << error;
}

} // namespace tepui::test
