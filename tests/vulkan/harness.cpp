#include "vulkan/harness.h"

#include <cstdlib>
#include <memory>

namespace tepui::test {

namespace {

std::unique_ptr<gpu> shared_device;

/// The device must go before the layers' and drivers' own static objects do.
class device_closer : public testing::Environment {
   void TearDown() override { shared_device.reset(); }
};

testing::Environment *const closer = testing::AddGlobalTestEnvironment(new device_closer);

} // namespace

gpu &shared_gpu()
{
   if (!shared_device)
      shared_device = std::make_unique<gpu>(gpu_options{!std::getenv("TEPUI_TEST_NO_VALIDATION")});
   return *shared_device;
}

vulkan_test::~vulkan_test()
{
   for (const std::string &error : host.take_errors())
      ADD_FAILURE() << error;
}

} // namespace tepui::test
