#pragma once

#include "compiler/ir/interpreter.h"
#include "compiler/passes/specialize.h"

#include <memory>

namespace tepui::test {

struct vulkan_dispatch {
   std::array<uint32_t, 3> workgroup_count = {1, 1, 1};
   std::span<const specialization_value> specializations;
};

/// Runs compute modules on one Vulkan 1.3 device, with every feature that it has. It is for one
/// thread, and throws std::runtime_error when a call fails.
class vulkan_runner {
public:
   static constexpr size_t max_buffers = 16;
   static constexpr size_t max_buffer_bytes = 1 << 20;

   /// The loader is given this manifest alone or, if it is empty, left as the environment has it.
   explicit vulkan_runner(const std::string &icd_manifest);
   ~vulkan_runner();

   /// A runner on lavapipe that lasts as long as the process; null if lavapipe is not installed.
   /// $TEPUI_TEST_LAVAPIPE names the manifest of another than the system's.
   static vulkan_runner *lavapipe();

   /// Takes the interpreter's buffers and push constants, and updates the buffers in place. The
   /// module says which are uniform buffers, and those that it does not declare are not bound.
   void run(std::span<const uint32_t> module, const interpreter_resources &resources,
            const vulkan_dispatch &dispatch = {});

   /// The device address that `resources.buffers[index]` has in every run.
   uint64_t buffer_address(size_t index) const;
   uint32_t subgroup_size() const;
   bool has_doubles() const;

private:
   struct context;

   std::unique_ptr<context> vulkan;
};

} // namespace tepui::test
