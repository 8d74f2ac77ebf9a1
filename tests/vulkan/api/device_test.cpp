// Instances and devices: what they report, and how they fail.

#include "vulkan/harness.h"

#include <cstdlib>
#include <ctime>

namespace tepui::test {

namespace {

using devices = vulkan_test;

/// Asks for one queue, and what else is given.
VkResult try_device(VkPhysicalDevice physical, VkDeviceCreateInfo info, VkDevice &made,
                    const VkAllocationCallbacks *callbacks = nullptr)
{
   const float priority = 1;
   const auto queue =
      typed<VkDeviceQueueCreateInfo>({.queueCount = 1, .pQueuePriorities = &priority});
   info = typed(info);
   info.queueCreateInfoCount = 1;
   info.pQueueCreateInfos = &queue;
   return vkCreateDevice(physical, &info, callbacks, &made);
}

TEST_F(devices, promoted_structures_agree_with_the_core_ones)
{
   NEEDS("VK_KHR_get_physical_device_properties2", "VK_KHR_driver_properties",
         "VK_KHR_maintenance3");
   auto subgroups = typed<VkPhysicalDeviceSubgroupProperties>();
   auto driver = typed<VkPhysicalDeviceDriverProperties>({.pNext = &subgroups});
   auto limits = typed<VkPhysicalDeviceMaintenance3Properties>({.pNext = &driver});
   auto core11 = typed<VkPhysicalDeviceVulkan11Properties>({.pNext = &limits});
   auto core12 = typed<VkPhysicalDeviceVulkan12Properties>({.pNext = &core11});
   auto head = typed<VkPhysicalDeviceProperties2>({.pNext = &core12});
   vkGetPhysicalDeviceProperties2(host.physical_device, &head);
   EXPECT_STREQ(head.properties.deviceName, host.properties.deviceName);
   EXPECT_NE(subgroups.subgroupSize, 0U);
   EXPECT_EQ(subgroups.subgroupSize, core11.subgroupSize);
   EXPECT_EQ(subgroups.supportedOperations, core11.subgroupSupportedOperations);
   EXPECT_GE(limits.maxPerSetDescriptors, 1024U);
   EXPECT_EQ(limits.maxMemoryAllocationSize, core11.maxMemoryAllocationSize);
   EXPECT_STREQ(driver.driverName, core12.driverName);
   if (host.is_tepui()) {
      EXPECT_STREQ(driver.driverName, "Tepui");
      EXPECT_EQ(driver.conformanceVersion.major, 0);
   }

   auto timelines = typed<VkPhysicalDeviceTimelineSemaphoreFeatures>();
   auto protection = typed<VkPhysicalDeviceProtectedMemoryFeatures>({{}, &timelines, true});
   auto features = typed<VkPhysicalDeviceFeatures2>({.pNext = &protection});
   vkGetPhysicalDeviceFeatures2(host.physical_device, &features);
   EXPECT_EQ(bool(timelines.timelineSemaphore), host.has("timelineSemaphore"));
   EXPECT_EQ(bool(protection.protectedMemory), host.has("protectedMemory"));
}

TEST_F(devices, a_short_array_is_filled_and_incomplete)
{
   std::array<VkExtensionProperties, 3> extensions{};
   uint32_t count = 2;
   EXPECT_EQ(vkEnumerateDeviceExtensionProperties(host.physical_device, nullptr, &count,
                                                  extensions.data()),
             VK_INCOMPLETE);
   EXPECT_EQ(count, 2U);
   EXPECT_TRUE(host.has(extensions[1].extensionName));
   EXPECT_STREQ(extensions[2].extensionName, "");
}

TEST_F(devices, an_absent_feature_is_refused_by_name)
{
   if (!host.is_tepui())
      GTEST_SKIP() << "it is about Tepui's messages";
   gpu plain({.validates = false});
   const VkPhysicalDeviceFeatures sparse{.sparseBinding = true};
   VkDevice made = nullptr;
   EXPECT_EQ(try_device(plain.physical_device, {.pEnabledFeatures = &sparse}, made),
             VK_ERROR_FEATURE_NOT_PRESENT);
   EXPECT_EQ(plain.take_errors().at(0), "sparseBinding is not supported");
}

TEST_F(devices, only_enabled_extensions_have_commands)
{
   NEEDS("VK_KHR_push_descriptor");
   VkDevice bare = nullptr;
   ASSERT_EQ(try_device(host.physical_device, {}, bare), VK_SUCCESS);
   EXPECT_NE(vkGetDeviceProcAddr(bare, "vkCmdDispatchBase"), nullptr);
   EXPECT_EQ(vkGetDeviceProcAddr(bare, "vkCmdDispatchBaseKHR"), nullptr);
   EXPECT_EQ(vkGetDeviceProcAddr(bare, "vkCmdPushDescriptorSetKHR"), nullptr);
   EXPECT_EQ(vkGetDeviceProcAddr(bare, "vkGetPhysicalDeviceFeatures"), nullptr);
   EXPECT_EQ(vkGetDeviceProcAddr(bare, "vkNothing"), nullptr);
   EXPECT_NE(vkGetDeviceProcAddr(device, "vkCmdPushDescriptorSetKHR"), nullptr);
   vkDestroyDevice(bare, nullptr);
}

TEST_F(devices, a_group_has_one_device_and_dispatches_from_a_base)
{
   NEEDS("VK_KHR_device_group_creation", "VK_KHR_device_group");
   const auto groups =
      enumerate<VkPhysicalDeviceGroupProperties>(vkEnumeratePhysicalDeviceGroups, host.instance);
   EXPECT_EQ(groups.at(0).physicalDeviceCount, 1U);
   EXPECT_EQ(groups.at(0).physicalDevices[0], host.physical_device);

   const buffer results = make_buffer(5 * sizeof(uint32_t));
   bind(make_compute(R"(
      #extension GL_EXT_device_group : require
      layout(binding = 0) buffer destination { uint results[]; };
      void main() { results[gl_WorkGroupID.x] = gl_NumWorkGroups.x + gl_DeviceIndex; })",
                     {storage(results)},
                     [](auto &info) { info.flags = VK_PIPELINE_CREATE_DISPATCH_BASE_BIT; }));
   vkCmdSetDeviceMask(commands, 1);
   vkCmdDispatchBase(commands, 2, 0, 0, 2, 1, 1);
   EXPECT_EQ(read<uint32_t>(results), (std::vector<uint32_t>{0, 0, 2, 2, 0}));
}

TEST_F(devices, no_handle_can_be_shared)
{
   NEEDS("VK_KHR_external_fence_capabilities", "VK_KHR_external_memory_capabilities",
         "VK_KHR_external_semaphore_capabilities", "VK_KHR_external_fence",
         "VK_KHR_external_memory", "VK_KHR_external_semaphore");
   if (!host.is_tepui())
      GTEST_SKIP() << "other drivers share handles";
   const auto fence = typed<VkPhysicalDeviceExternalFenceInfo>(
      {.handleType = VK_EXTERNAL_FENCE_HANDLE_TYPE_OPAQUE_FD_BIT});
   auto of_fence = typed<VkExternalFenceProperties>({.externalFenceFeatures = ~0U});
   vkGetPhysicalDeviceExternalFenceProperties(host.physical_device, &fence, &of_fence);
   EXPECT_EQ(of_fence.externalFenceFeatures, 0U);

   const auto semaphore = typed<VkPhysicalDeviceExternalSemaphoreInfo>(
      {.handleType = VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT});
   auto of_semaphore = typed<VkExternalSemaphoreProperties>({.externalSemaphoreFeatures = ~0U});
   vkGetPhysicalDeviceExternalSemaphoreProperties(host.physical_device, &semaphore, &of_semaphore);
   EXPECT_EQ(of_semaphore.externalSemaphoreFeatures, 0U);

   const auto shared = typed<VkPhysicalDeviceExternalBufferInfo>(
      {.usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT,
       .handleType = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT});
   auto of_buffer = typed<VkExternalBufferProperties>({.externalMemoryProperties = {~0U}});
   vkGetPhysicalDeviceExternalBufferProperties(host.physical_device, &shared, &of_buffer);
   EXPECT_EQ(of_buffer.externalMemoryProperties.externalMemoryFeatures, 0U);
}

TEST_F(devices, private_data_belongs_to_a_slot_and_an_object)
{
   NEEDS("privateData", "VK_EXT_private_data");
   const auto new_slot = [&] {
      return create(vkCreatePrivateDataSlot, vkDestroyPrivateDataSlot, {});
   };
   const VkPrivateDataSlot slots[] = {new_slot(), new_slot()};
   const std::pair<VkObjectType, uint64_t> objects[] = {
      {VK_OBJECT_TYPE_DEVICE, uint64_t(device)},
      {VK_OBJECT_TYPE_QUEUE, uint64_t(host.queue)},
      {VK_OBJECT_TYPE_COMMAND_BUFFER, uint64_t(commands)},
      {VK_OBJECT_TYPE_SAMPLER, uint64_t(make_sampler())},
   };
   for (const auto &[type, handle] : objects) {
      check(vkSetPrivateData(device, type, handle, slots[0], 1));
      check(vkSetPrivateData(device, type, handle, slots[0], 100 + type));
   }
   for (const auto &[type, handle] : objects) {
      uint64_t values[2] = {7, 7};
      vkGetPrivateData(device, type, handle, slots[0], &values[0]);
      vkGetPrivateData(device, type, handle, slots[1], &values[1]);
      EXPECT_EQ(values[0], 100U + type);
      EXPECT_EQ(values[1], 0U);
   }
}

TEST_F(devices, calibrated_timestamps_bracket_a_query)
{
   NEEDS("VK_EXT_calibrated_timestamps");
   const auto sample = [&](VkTimeDomainEXT domain) {
      const auto info = typed<VkCalibratedTimestampInfoEXT>({.timeDomain = domain});
      uint64_t time = 0;
      uint64_t deviation = 0;
      check(VK_FUNCTION(vkGetCalibratedTimestampsEXT)(device, 1, &info, &time, &deviation));
      return time;
   };
   const uint64_t before = sample(VK_TIME_DOMAIN_DEVICE_EXT);
   const VkQueryPool pool = make_queries(VK_QUERY_TYPE_TIMESTAMP, 1);
   vkCmdResetQueryPool(commands, pool, 0, 1);
   vkCmdWriteTimestamp2(commands, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT, pool, 0);
   submit();
   uint64_t written = 0;
   check(vkGetQueryPoolResults(device, pool, 0, 1, 8, &written, 8, VK_QUERY_RESULT_64_BIT));
   EXPECT_LE(before, written);
   EXPECT_LE(written, sample(VK_TIME_DOMAIN_DEVICE_EXT));

   timespec now;
   clock_gettime(CLOCK_MONOTONIC, &now);
   EXPECT_NEAR(sample(VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT) * 1e-9, now.tv_sec, 60);
}

/// Counts blocks, and fails once `budget` of them have been asked for.
struct counting_allocator {
   int budget;
   int live = 0;
   const VkAllocationCallbacks callbacks{
      this,
      [](void *user, size_t bytes, size_t, VkSystemAllocationScope) -> void * {
         auto &self = *static_cast<counting_allocator *>(user);
         if (self.budget-- <= 0)
            return nullptr;
         self.live++;
         return std::malloc(bytes);
      },
      [](void *, void *block, size_t bytes, size_t, VkSystemAllocationScope) {
         return std::realloc(block, bytes);
      },
      [](void *user, void *block) {
         static_cast<counting_allocator *>(user)->live -= block != nullptr;
         std::free(block);
      }};
};

/// Tries with more and more memory until it works. `attempt` destroys what it makes.
void sweep_budgets(const char *name,
                   const std::function<VkResult(const VkAllocationCallbacks *)> &attempt)
{
   for (int budget = 0;; budget++) {
      counting_allocator allocator{budget};
      const VkResult result = attempt(&allocator.callbacks);
      EXPECT_EQ(allocator.live, 0) << name << " leaks with a budget of " << budget;
      if (result == VK_SUCCESS) {
         EXPECT_GT(budget, 0) << name << " does not use the callbacks";
         return;
      }
      ASSERT_EQ(result, VK_ERROR_OUT_OF_HOST_MEMORY) << name;
   }
}

template <typename Info, typename Handle>
void sweep_object(const char *name, VkDevice device,
                  VkResult (*make)(VkDevice, const Info *, const VkAllocationCallbacks *, Handle *),
                  void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks *), Info info,
                  const std::type_identity_t<std::function<VkResult(Handle)>> &use = {})
{
   info = typed(info);
   sweep_budgets(name, [&](const VkAllocationCallbacks *callbacks) {
      Handle made = nullptr;
      VkResult result = make(device, &info, callbacks, &made);
      if (result == VK_SUCCESS && use)
         result = use(made);
      destroy(device, made, callbacks);
      return result;
   });
}

TEST_F(devices, failed_host_allocations_are_errors_and_leak_nothing)
{
   if (!host.is_tepui())
      GTEST_SKIP() << "other drivers need not use the callbacks";
#define SWEEP(Type, ...) sweep_object(#Type, device, vkCreate##Type, vkDestroy##Type, __VA_ARGS__)
   SWEEP(Buffer, {.size = 4, .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT});
   SWEEP(Sampler, {});
   SWEEP(Fence, {});
   SWEEP(Semaphore, {});
   SWEEP(Event, {});
   SWEEP(QueryPool, {.queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = 1});
   SWEEP(PipelineCache, {});
   SWEEP(PipelineLayout, {});
   SWEEP(DescriptorSetLayout, {});
   SWEEP(CommandPool, {}, [&](VkCommandPool pool) {
      const auto info =
         typed<VkCommandBufferAllocateInfo>({.commandPool = pool, .commandBufferCount = 2});
      VkCommandBuffer made[2];
      return vkAllocateCommandBuffers(device, &info, made);
   });

   const VkDescriptorSetLayout layout =
      create(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout, {});
   const VkDescriptorPoolSize size{VK_DESCRIPTOR_TYPE_SAMPLER, 1};
   SWEEP(DescriptorPool, {.maxSets = 2, .poolSizeCount = 1, .pPoolSizes = &size},
         [&](VkDescriptorPool pool) {
            const VkDescriptorSetLayout layouts[] = {layout, layout};
            const auto info = typed<VkDescriptorSetAllocateInfo>({{}, nullptr, pool, 2, layouts});
            VkDescriptorSet made[2];
            return vkAllocateDescriptorSets(device, &info, made);
         });
#undef SWEEP

   const auto compute = typed<VkComputePipelineCreateInfo>(
      {.stage = make_stage(VK_SHADER_STAGE_COMPUTE_BIT, "void main() {}"),
       .layout = make_layout({}).layout});
   sweep_budgets("Pipeline", [&](const VkAllocationCallbacks *callbacks) {
      VkPipeline made = nullptr;
      const VkResult result =
         vkCreateComputePipelines(device, nullptr, 1, &compute, callbacks, &made);
      vkDestroyPipeline(device, made, callbacks);
      return result;
   });
}

TEST_F(devices, resources_too_large_are_out_of_device_memory)
{
   if (!host.is_tepui())
      GTEST_SKIP() << "it breaks the rules of valid usage";
   gpu plain({.validates = false});
   const auto memory = typed<VkMemoryAllocateInfo>({.allocationSize = uint64_t(1) << 60});
   VkDeviceMemory no_memory;
   EXPECT_EQ(vkAllocateMemory(plain.device, &memory, nullptr, &no_memory),
             VK_ERROR_OUT_OF_DEVICE_MEMORY);

   const auto huge = typed<VkBufferCreateInfo>({.size = UINT64_MAX, .usage = 1});
   VkBuffer no_buffer;
   EXPECT_EQ(vkCreateBuffer(plain.device, &huge, nullptr, &no_buffer),
             VK_ERROR_OUT_OF_DEVICE_MEMORY);

   const auto deep = typed<VkImageCreateInfo>({{},
                                               nullptr,
                                               0,
                                               VK_IMAGE_TYPE_2D,
                                               VK_FORMAT_R32G32B32A32_SFLOAT,
                                               {16384, 16384, 1},
                                               1,
                                               2048,
                                               VK_SAMPLE_COUNT_1_BIT,
                                               {},
                                               1});
   VkImage no_image;
   EXPECT_EQ(vkCreateImage(plain.device, &deep, nullptr, &no_image), VK_ERROR_OUT_OF_DEVICE_MEMORY);
   EXPECT_TRUE(plain.take_errors().empty());
}

} // namespace

} // namespace tepui::test
