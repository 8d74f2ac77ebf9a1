#pragma once

#include "vulkan/harness/workbench.h"

#include <gtest/gtest.h>

namespace tepui::test {

/// The device that the tests share: it has all of its features on, and the validation layers unless
/// $TEPUI_TEST_NO_VALIDATION is set. $TEPUI_TEST_WITHOUT lists features and extensions to leave
/// off.
gpu &shared_gpu();

/// The tests run on whatever driver the loader is given, so Mesa's drivers can vouch for them. An
/// error from the layers or the driver fails the test, unless it takes them from `host`.
class vulkan_test : public testing::Test, public workbench {
protected:
   vulkan_test() : workbench(shared_gpu()) {}
   ~vulkan_test() override;

public:
   /// Ends the test as skipped.
   void require_graphics() const override;
};

} // namespace tepui::test

/// Skips the test if the device lacks any of these features or extensions, which must be string
/// literals. It is also the test's claim to check what they do.
#define NEEDS(...)                                                                                 \
   for (const char *needed : {__VA_ARGS__}) {                                                      \
      if (!shared_gpu().has(needed))                                                               \
         GTEST_SKIP() << "the device lacks " << needed;                                            \
   }
