#include "support/vulkan_runner.h"

#include <spirv/unified1/spirv.hpp>
#include <vulkan/vulkan_core.h>

#include <cstdlib>
#include <cstring>
#include <glob.h>
#include <stdexcept>

namespace tepui::test {
namespace {

constexpr uint32_t max_sets = 4;
constexpr uint32_t push_constant_bytes = 128;
constexpr uint64_t timeout_nanoseconds = 60'000'000'000;

void check(VkResult result, const char *call)
{
   if (result != VK_SUCCESS)
      throw std::runtime_error(std::string(call) + " failed with " + std::to_string(result));
}

#define CALL(function, ...) check(function(__VA_ARGS__), #function)

/// What a run must know of one id of the module.
struct module_id {
   uint32_t set = 0;
   uint32_t binding = 0;
   uint32_t scalar_bytes = 4;
   std::optional<uint32_t> specialization_id;
   bool is_buffer_block = false;
   std::optional<VkDescriptorType> descriptor;
};

std::vector<module_id> scan_module(std::span<const uint32_t> module)
{
   std::vector<module_id> ids(module[3]);
   for (size_t at = 5; at < module.size(); at += module[at] >> spv::WordCountShift) {
      const uint32_t *words = &module[at];
      switch (words[0] & spv::OpCodeMask) {
      case spv::OpDecorate:
         if (words[2] == spv::DecorationDescriptorSet)
            ids[words[1]].set = words[3];
         else if (words[2] == spv::DecorationBinding)
            ids[words[1]].binding = words[3];
         else if (words[2] == spv::DecorationSpecId)
            ids[words[1]].specialization_id = words[3];
         else if (words[2] == spv::DecorationBufferBlock)
            ids[words[1]].is_buffer_block = true;
         break;
      case spv::OpTypeInt:
      case spv::OpTypeFloat: ids[words[1]].scalar_bytes = words[2] / 8; break;
      case spv::OpTypeArray:
      case spv::OpTypeRuntimeArray:
         ids[words[1]].is_buffer_block = ids[words[2]].is_buffer_block;
         break;
      case spv::OpTypePointer: ids[words[1]].is_buffer_block = ids[words[3]].is_buffer_block; break;
      case spv::OpSpecConstant: ids[words[2]].scalar_bytes = ids[words[1]].scalar_bytes; break;
      case spv::OpVariable:
         if (words[3] == spv::StorageClassStorageBuffer || ids[words[1]].is_buffer_block)
            ids[words[2]].descriptor = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
         else if (words[3] == spv::StorageClassUniform)
            ids[words[2]].descriptor = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
         break;
      default: break;
      }
   }
   return ids;
}

std::optional<VkDescriptorType> descriptor_type(const std::vector<module_id> &ids,
                                                const interpreter_buffer &buffer)
{
   for (const module_id &id : ids) {
      if (id.descriptor && id.set == buffer.set && id.binding == buffer.binding)
         return id.descriptor;
   }
   return std::nullopt;
}

/// The objects of one run.
struct pipeline_objects {
   VkDevice device;
   VkShaderModule module = VK_NULL_HANDLE;
   VkDescriptorSetLayout set_layouts[max_sets] = {};
   VkPipelineLayout layout = VK_NULL_HANDLE;
   VkPipeline pipeline = VK_NULL_HANDLE;

   ~pipeline_objects()
   {
      vkDestroyPipeline(device, pipeline, nullptr);
      vkDestroyPipelineLayout(device, layout, nullptr);
      for (VkDescriptorSetLayout set_layout : set_layouts)
         vkDestroyDescriptorSetLayout(device, set_layout, nullptr);
      vkDestroyShaderModule(device, module, nullptr);
   }

   void create_layout(const std::vector<module_id> &ids, const interpreter_resources &resources);
   void create_pipeline(std::span<const uint32_t> words, const std::vector<module_id> &ids,
                        std::span<const specialization_value> values);
};

void pipeline_objects::create_layout(const std::vector<module_id> &ids,
                                     const interpreter_resources &resources)
{
   for (uint32_t set = 0; set < max_sets; set++) {
      std::vector<VkDescriptorSetLayoutBinding> bindings;
      for (const interpreter_buffer &buffer : resources.buffers) {
         const std::optional<VkDescriptorType> type = descriptor_type(ids, buffer);
         if (buffer.set != set || buffer.array_element != 0 || !type)
            continue;
         uint32_t count = 0;
         for (const interpreter_buffer &other : resources.buffers)
            count += other.set == set && other.binding == buffer.binding;
         bindings.push_back({buffer.binding, *type, count, VK_SHADER_STAGE_COMPUTE_BIT});
      }
      const VkDescriptorSetLayoutCreateInfo info = {
         .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
         .bindingCount = uint32_t(bindings.size()),
         .pBindings = bindings.data()};
      CALL(vkCreateDescriptorSetLayout, device, &info, nullptr, &set_layouts[set]);
   }
   const VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0, push_constant_bytes};
   const VkPipelineLayoutCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                            .setLayoutCount = max_sets,
                                            .pSetLayouts = set_layouts,
                                            .pushConstantRangeCount = 1,
                                            .pPushConstantRanges = &range};
   CALL(vkCreatePipelineLayout, device, &info, nullptr, &layout);
}

void pipeline_objects::create_pipeline(std::span<const uint32_t> words,
                                       const std::vector<module_id> &ids,
                                       std::span<const specialization_value> values)
{
   const VkShaderModuleCreateInfo code = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                          .codeSize = words.size_bytes(),
                                          .pCode = words.data()};
   CALL(vkCreateShaderModule, device, &code, nullptr, &module);

   std::vector<VkSpecializationMapEntry> entries;
   for (size_t i = 0; i < values.size(); i++) {
      const size_t offset = i * sizeof(values[i]) + offsetof(specialization_value, bits);
      for (const module_id &id : ids) {
         if (id.specialization_id == values[i].id) {
            entries.push_back({values[i].id, uint32_t(offset), id.scalar_bytes});
            break;
         }
      }
   }
   const VkSpecializationInfo specialization = {uint32_t(entries.size()), entries.data(),
                                                values.size_bytes(), values.data()};
   const VkComputePipelineCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .module = module,
                .pName = "main",
                .pSpecializationInfo = &specialization},
      .layout = layout};
   CALL(vkCreateComputePipelines, device, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline);
}

} // namespace

struct vulkan_runner::context {
   VkInstance instance = VK_NULL_HANDLE;
   VkPhysicalDevice physical_device = VK_NULL_HANDLE;
   VkDevice device = VK_NULL_HANDLE;
   VkQueue queue = VK_NULL_HANDLE;
   /// Every buffer of a run is a slice of this one.
   VkBuffer buffer = VK_NULL_HANDLE;
   VkDeviceMemory memory = VK_NULL_HANDLE;
   std::byte *mapped = nullptr;
   VkDescriptorPool descriptor_pool = VK_NULL_HANDLE;
   VkCommandPool command_pool = VK_NULL_HANDLE;
   VkCommandBuffer commands = VK_NULL_HANDLE;
   VkFence fence = VK_NULL_HANDLE;

   ~context()
   {
      if (device) {
         vkDestroyFence(device, fence, nullptr);
         vkDestroyCommandPool(device, command_pool, nullptr);
         vkDestroyDescriptorPool(device, descriptor_pool, nullptr);
         vkDestroyBuffer(device, buffer, nullptr);
         vkFreeMemory(device, memory, nullptr);
         vkDestroyDevice(device, nullptr);
      }
      vkDestroyInstance(instance, nullptr);
   }

   void create_device();
   void create_buffer();
   void create_pools();
   void bind_buffers(const pipeline_objects &objects, const std::vector<module_id> &ids,
                     const interpreter_resources &resources);
   void submit_and_wait();
};

void vulkan_runner::context::create_device()
{
   const VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                          .apiVersion = VK_API_VERSION_1_3};
   const VkInstanceCreateInfo instance_info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                               .pApplicationInfo = &application};
   CALL(vkCreateInstance, &instance_info, nullptr, &instance);
   uint32_t count = 1;
   vkEnumeratePhysicalDevices(instance, &count, &physical_device);
   if (!physical_device)
      throw std::runtime_error("the Vulkan driver has no device");

   VkPhysicalDeviceVulkan13Features of_1_3 = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES};
   VkPhysicalDeviceVulkan12Features of_1_2 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                              &of_1_3};
   VkPhysicalDeviceVulkan11Features of_1_1 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES,
                                              &of_1_2};
   VkPhysicalDeviceFeatures2 features = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &of_1_1};
   vkGetPhysicalDeviceFeatures2(physical_device, &features);

   const float priority = 1;
   const VkDeviceQueueCreateInfo queue_info = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                               .queueCount = 1,
                                               .pQueuePriorities = &priority};
   const VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                    .pNext = &features,
                                    .queueCreateInfoCount = 1,
                                    .pQueueCreateInfos = &queue_info};
   CALL(vkCreateDevice, physical_device, &info, nullptr, &device);
   vkGetDeviceQueue(device, 0, 0, &queue);
}

void vulkan_runner::context::create_buffer()
{
   const VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                    .size = max_buffers * max_buffer_bytes,
                                    .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                             VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                                             VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT};
   CALL(vkCreateBuffer, device, &info, nullptr, &buffer);
   VkMemoryRequirements needs;
   vkGetBufferMemoryRequirements(device, buffer, &needs);
   VkPhysicalDeviceMemoryProperties offered;
   vkGetPhysicalDeviceMemoryProperties(physical_device, &offered);

   // Vulkan promises that a buffer can have a type with both.
   constexpr VkMemoryPropertyFlags wanted =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
   uint32_t type = 0;
   while (!(needs.memoryTypeBits >> type & 1) ||
          (offered.memoryTypes[type].propertyFlags & wanted) != wanted)
      type++;

   const VkMemoryAllocateFlagsInfo flags = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                            .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
   const VkMemoryAllocateInfo allocation = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags,
                                            needs.size, type};
   CALL(vkAllocateMemory, device, &allocation, nullptr, &memory);
   CALL(vkBindBufferMemory, device, buffer, memory, 0);
   CALL(vkMapMemory, device, memory, 0, VK_WHOLE_SIZE, 0, reinterpret_cast<void **>(&mapped));
}

void vulkan_runner::context::create_pools()
{
   const VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, max_buffers},
                                         {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, max_buffers}};
   const VkDescriptorPoolCreateInfo descriptors = {.sType =
                                                      VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                                   .maxSets = max_sets,
                                                   .poolSizeCount = std::size(sizes),
                                                   .pPoolSizes = sizes};
   CALL(vkCreateDescriptorPool, device, &descriptors, nullptr, &descriptor_pool);
   const VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
   CALL(vkCreateCommandPool, device, &pool, nullptr, &command_pool);
   const VkCommandBufferAllocateInfo allocation = {
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
      .commandPool = command_pool,
      .commandBufferCount = 1};
   CALL(vkAllocateCommandBuffers, device, &allocation, &commands);
   const VkFenceCreateInfo fence_info = {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
   CALL(vkCreateFence, device, &fence_info, nullptr, &fence);
}

void vulkan_runner::context::bind_buffers(const pipeline_objects &objects,
                                          const std::vector<module_id> &ids,
                                          const interpreter_resources &resources)
{
   CALL(vkResetDescriptorPool, device, descriptor_pool, 0);
   VkDescriptorSet sets[max_sets];
   const VkDescriptorSetAllocateInfo allocation = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
      .descriptorPool = descriptor_pool,
      .descriptorSetCount = max_sets,
      .pSetLayouts = objects.set_layouts};
   CALL(vkAllocateDescriptorSets, device, &allocation, sets);

   for (size_t i = 0; i < resources.buffers.size(); i++) {
      const interpreter_buffer &given = resources.buffers[i];
      if (i >= max_buffers || given.bytes.size() > max_buffer_bytes || given.set >= max_sets)
         throw std::runtime_error("a buffer is past the limits of the Vulkan runner");
      std::memcpy(mapped + i * max_buffer_bytes, given.bytes.data(), given.bytes.size());
      const std::optional<VkDescriptorType> type = descriptor_type(ids, given);
      if (!type)
         continue;
      const VkDescriptorBufferInfo slice = {buffer, i * max_buffer_bytes, given.bytes.size()};
      const VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                          .dstSet = sets[given.set],
                                          .dstBinding = given.binding,
                                          .dstArrayElement = given.array_element,
                                          .descriptorCount = 1,
                                          .descriptorType = *type,
                                          .pBufferInfo = &slice};
      vkUpdateDescriptorSets(device, 1, &write, 0, nullptr);
   }
   vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, objects.layout, 0, max_sets,
                           sets, 0, nullptr);
}

void vulkan_runner::context::submit_and_wait()
{
   const VkMemoryBarrier to_host = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                    .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT,
                                    .dstAccessMask = VK_ACCESS_HOST_READ_BIT};
   vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_HOST_BIT,
                        0, 1, &to_host, 0, nullptr, 0, nullptr);
   CALL(vkEndCommandBuffer, commands);
   const VkSubmitInfo submission = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                    .commandBufferCount = 1,
                                    .pCommandBuffers = &commands};
   CALL(vkResetFences, device, 1, &fence);
   CALL(vkQueueSubmit, queue, 1, &submission, fence);
   CALL(vkWaitForFences, device, 1, &fence, VK_TRUE, timeout_nanoseconds);
}

vulkan_runner::vulkan_runner(const std::string &icd_manifest) : vulkan(std::make_unique<context>())
{
   if (!icd_manifest.empty())
      setenv("VK_DRIVER_FILES", icd_manifest.c_str(), true);
   vulkan->create_device();
   vulkan->create_buffer();
   vulkan->create_pools();
}

vulkan_runner::~vulkan_runner() = default;

vulkan_runner *vulkan_runner::lavapipe()
{
   // Never destroyed: at exit, the driver's own static objects may be gone first.
   static vulkan_runner *const runner = []() -> vulkan_runner * {
      if (const char *chosen = std::getenv("TEPUI_TEST_LAVAPIPE"))
         return new vulkan_runner(chosen);
      glob_t found;
      if (glob("/usr/share/vulkan/icd.d/lvp_icd*.json", 0, nullptr, &found) != 0)
         return nullptr;
      // A machine with several architectures has a manifest for each.
      std::string manifests = found.gl_pathv[0];
      for (size_t i = 1; i < found.gl_pathc; i++)
         manifests += std::string(":") + found.gl_pathv[i];
      globfree(&found);
      return new vulkan_runner(manifests);
   }();
   return runner;
}

void vulkan_runner::run(std::span<const uint32_t> module, const interpreter_resources &resources,
                        const vulkan_dispatch &dispatch)
{
   const std::vector<module_id> ids = scan_module(module);
   pipeline_objects objects{vulkan->device};
   objects.create_layout(ids, resources);
   objects.create_pipeline(module, ids, dispatch.specializations);

   const VkCommandBuffer commands = vulkan->commands;
   const VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
   CALL(vkResetCommandPool, vulkan->device, vulkan->command_pool, 0);
   CALL(vkBeginCommandBuffer, commands, &begin);
   vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, objects.pipeline);
   vulkan->bind_buffers(objects, ids, resources);
   if (!resources.push_constants.empty()) {
      vkCmdPushConstants(commands, objects.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                         uint32_t(resources.push_constants.size()),
                         resources.push_constants.data());
   }
   const auto [x, y, z] = dispatch.workgroup_count;
   vkCmdDispatch(commands, x, y, z);
   vulkan->submit_and_wait();

   for (size_t i = 0; i < resources.buffers.size(); i++) {
      const std::span<std::byte> bytes = resources.buffers[i].bytes;
      std::memcpy(bytes.data(), vulkan->mapped + i * max_buffer_bytes, bytes.size());
   }
}

uint64_t vulkan_runner::buffer_address(size_t index) const
{
   const VkBufferDeviceAddressInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                           .buffer = vulkan->buffer};
   return vkGetBufferDeviceAddress(vulkan->device, &info) + index * max_buffer_bytes;
}

bool vulkan_runner::has_doubles() const
{
   VkPhysicalDeviceFeatures features;
   vkGetPhysicalDeviceFeatures(vulkan->physical_device, &features);
   return features.shaderFloat64;
}

uint32_t vulkan_runner::subgroup_size() const
{
   VkPhysicalDeviceSubgroupProperties subgroups = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
   VkPhysicalDeviceProperties2 properties = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                             &subgroups};
   vkGetPhysicalDeviceProperties2(vulkan->physical_device, &properties);
   return subgroups.subgroupSize;
}

} // namespace tepui::test
