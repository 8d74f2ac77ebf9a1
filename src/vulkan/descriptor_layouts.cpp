#include "vulkan/descriptors.h"
#include "vulkan/resources.h"

#include <algorithm>

namespace tepui::vulkan {
namespace {

bool has_immutable_samplers(const VkDescriptorSetLayoutBinding &binding)
{
   return (binding.descriptorType == VK_DESCRIPTOR_TYPE_SAMPLER ||
           binding.descriptorType == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER) &&
          binding.pImmutableSamplers;
}

/// Null if there is none.
const VkDescriptorSetLayoutBinding *variable_binding(const VkDescriptorSetLayoutCreateInfo &info)
{
   const auto *flags = find_in_chain<VkDescriptorSetLayoutBindingFlagsCreateInfo>(info.pNext);
   for (uint32_t i = 0; flags && i < flags->bindingCount; i++) {
      if (flags->pBindingFlags[i] & VK_DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT)
         return &info.pBindings[i];
   }
   return nullptr;
}

} // namespace

set_layout::set_layout(const descriptor_sizes &sizes, const VkDescriptorSetLayoutCreateInfo &info)
{
   const std::span given(info.pBindings, info.bindingCount);
   std::vector<descriptor_binding> plain;
   for (const VkDescriptorSetLayoutBinding &binding : given) {
      if (binding.descriptorCount != 0)
         plain.push_back(
            {0, binding.binding, uint32_t(binding.descriptorType), binding.descriptorCount});
   }
   const descriptor_layout placed(plain, sizes);
   bytes = placed.set_bytes(0);
   for (const placed_binding &binding : placed.bindings()) {
      bindings.push_back({binding});
      if (binding.is_dynamic())
         bindings.back().offset = std::exchange(dynamic_buffers, dynamic_buffers + binding.count);
   }

   for (const VkDescriptorSetLayoutBinding &binding : given) {
      for (uint32_t i = 0; has_immutable_samplers(binding) && i < binding.descriptorCount; i++) {
         auto &samplers = bindings[find(binding.binding) - bindings.data()].immutable_samplers;
         const std::vector<std::byte> &descriptor = binding.pImmutableSamplers[i]->descriptor;
         samplers.insert(samplers.end(), descriptor.begin(), descriptor.end());
      }
   }
   const VkDescriptorSetLayoutBinding *variable = variable_binding(info);
   has_variable_count = variable && variable->descriptorCount != 0;
}

const set_binding *set_layout::find(uint32_t number) const
{
   return std::to_address(std::ranges::lower_bound(bindings, number, {}, &set_binding::binding));
}

uint64_t set_layout::bytes_with(uint32_t variable_count) const
{
   if (!has_variable_count)
      return bytes;
   return bindings.back().offset + uint64_t(variable_count) * bindings.back().stride;
}

pipeline_layout::pipeline_layout(const VkPipelineLayoutCreateInfo &info)
{
   uint32_t dynamic_buffers = 0;
   for (const VkDescriptorSetLayout layout : std::span(info.pSetLayouts, info.setLayoutCount)) {
      sets.push_back({layout ? layout->shared : nullptr, dynamic_buffers});
      dynamic_buffers += layout ? layout->shared->dynamic_buffers : 0;
   }
}

std::vector<descriptor_binding> pipeline_layout::all_bindings() const
{
   std::vector<descriptor_binding> all;
   for (uint32_t set = 0; set < sets.size(); set++) {
      if (!sets[set].layout)
         continue;
      for (const set_binding &binding : sets[set].layout->bindings)
         all.push_back({set, binding.binding, binding.type, binding.count});
   }
   return all;
}

VkResult create_descriptor_set_layout(VkDevice device, const VkDescriptorSetLayoutCreateInfo *info,
                                      const VkAllocationCallbacks *callbacks,
                                      VkDescriptorSetLayout *layout)
{
   return device->create(callbacks, layout,
                         std::make_shared<set_layout>(device->descriptor_bytes, *info));
}

void destroy_descriptor_set_layout(VkDevice device, VkDescriptorSetLayout layout,
                                   const VkAllocationCallbacks *callbacks)
{
   device->destroy(callbacks, layout);
}

void get_descriptor_set_layout_support(VkDevice device, const VkDescriptorSetLayoutCreateInfo *info,
                                       VkDescriptorSetLayoutSupport *support)
{
   // Shaders find a descriptor by a 32-bit offset.
   constexpr uint64_t largest_set_bytes = INT32_MAX;
   const set_layout layout(device->descriptor_bytes, *info);
   support->supported = layout.bytes <= largest_set_bytes;

   auto *limit = find_in_chain<VkDescriptorSetVariableDescriptorCountLayoutSupport>(support->pNext);
   if (!limit)
      return;
   limit->maxVariableDescriptorCount = 0;
   const VkDescriptorSetLayoutBinding *variable = variable_binding(*info);
   if (!variable || !support->supported)
      return;
   const descriptor_binding one{0, 0, uint32_t(variable->descriptorType), 1};
   const uint32_t stride =
      descriptor_layout({&one, 1}, device->descriptor_bytes).bindings()[0].stride;
   limit->maxVariableDescriptorCount =
      variable->descriptorType == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK
         ? device->physical->properties.maxInlineUniformBlockSize
         : (largest_set_bytes - layout.bytes_with(0)) / stride;
}

VkResult create_pipeline_layout(VkDevice device, const VkPipelineLayoutCreateInfo *info,
                                const VkAllocationCallbacks *callbacks, VkPipelineLayout *layout)
{
   return device->create(callbacks, layout, *info);
}

void destroy_pipeline_layout(VkDevice device, VkPipelineLayout layout,
                             const VkAllocationCallbacks *callbacks)
{
   device->destroy(callbacks, layout);
}

} // namespace tepui::vulkan
