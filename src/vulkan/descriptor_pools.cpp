#include "vulkan/descriptors.h"

#include <algorithm>
#include <map>

namespace tepui::vulkan {

/// One block of device memory. Sets are taken from its end, and then from the gaps between them.
struct descriptor_pool : object {
   descriptor_pool(const device &owner, const host_allocator &allocator,
                   const VkDescriptorPoolCreateInfo &info);
   ~descriptor_pool() { reset(); }

   VkResult allocate(const std::shared_ptr<const set_layout> &layout, uint32_t variable_count,
                     VkDescriptorSet &set);
   void release(VkDescriptorSet set);
   void reset();

private:
   std::optional<uint64_t> find_room(uint64_t bytes) const;

   host_allocator allocator;
   uint32_t max_sets;
   uint64_t capacity;
   uint64_t used = 0;
   std::unique_ptr<gallium::memory> memory;
   /// By offset.
   std::map<uint64_t, VkDescriptorSet> sets;
};

} // namespace tepui::vulkan

TEPUI_HANDLE(VkDescriptorPool, descriptor_pool);

namespace tepui::vulkan {
namespace {

/// That of descriptor_layout's bindings.
constexpr uint64_t set_alignment = 16;

/// Even an empty set takes room, so that each has an offset of its own.
uint64_t room_for(uint64_t set_bytes)
{
   return std::max((set_bytes + set_alignment - 1) / set_alignment, uint64_t(1)) * set_alignment;
}

uint64_t pool_bytes(const descriptor_sizes &sizes, const VkDescriptorPoolCreateInfo &info)
{
   std::vector<descriptor_binding> all;
   for (const VkDescriptorPoolSize &size : std::span(info.pPoolSizes, info.poolSizeCount))
      all.push_back({0, 0, uint32_t(size.type), size.descriptorCount});
   const auto *blocks = find_in_chain<VkDescriptorPoolInlineUniformBlockCreateInfo>(info.pNext);
   const uint64_t paddings =
      uint64_t(info.maxSets) + (blocks ? blocks->maxInlineUniformBlockBindings : 0);
   return descriptor_layout(all, sizes).set_bytes(0) + paddings * set_alignment;
}

} // namespace

descriptor_pool::descriptor_pool(const device &owner, const host_allocator &allocator,
                                 const VkDescriptorPoolCreateInfo &info)
   : allocator(allocator), max_sets(info.maxSets),
     capacity(room_for(pool_bytes(owner.descriptor_bytes, info))),
     memory(owner.driver->allocate(capacity))
{
}

std::optional<uint64_t> descriptor_pool::find_room(uint64_t bytes) const
{
   const auto end_of = [](const auto &entry) {
      return entry.first + room_for(entry.second->contents.bytes.size());
   };
   const uint64_t end = sets.empty() ? 0 : end_of(*sets.rbegin());
   if (end + bytes <= capacity)
      return end;

   uint64_t gap = 0;
   for (const auto &entry : sets) {
      if (gap + bytes <= entry.first)
         return gap;
      gap = end_of(entry);
   }
   return std::nullopt;
}

VkResult descriptor_pool::allocate(const std::shared_ptr<const set_layout> &layout,
                                   uint32_t variable_count, VkDescriptorSet &set)
{
   const uint64_t bytes = layout->bytes_with(variable_count);
   if (sets.size() == max_sets || used + room_for(bytes) > capacity)
      return VK_ERROR_OUT_OF_POOL_MEMORY;
   const std::optional<uint64_t> offset = find_room(room_for(bytes));
   if (!offset)
      return VK_ERROR_FRAGMENTED_POOL;

   set_contents contents{layout, {memory->data + *offset, bytes}};
   contents.dynamic_buffers.resize(layout->dynamic_buffers);
   std::ranges::fill(contents.bytes, std::byte(0));
   contents.write_immutable_samplers();

   const auto entry = sets.emplace_hint(sets.end(), *offset, nullptr);
   try {
      set = entry->second = allocator.create<VkDescriptorSet_T>(VK_SYSTEM_ALLOCATION_SCOPE_OBJECT);
   } catch (const std::bad_alloc &) {
      sets.erase(entry);
      throw;
   }
   set->contents = std::move(contents);
   set->address = memory->address + *offset;
   used += room_for(bytes);
   return VK_SUCCESS;
}

void descriptor_pool::release(VkDescriptorSet set)
{
   if (!set)
      return;
   used -= room_for(set->contents.bytes.size());
   sets.erase(set->address - memory->address);
   allocator.destroy(set);
}

void descriptor_pool::reset()
{
   for (const auto &[offset, set] : sets)
      allocator.destroy(set);
   sets.clear();
   used = 0;
}

VkResult create_descriptor_pool(VkDevice device, const VkDescriptorPoolCreateInfo *info,
                                const VkAllocationCallbacks *callbacks, VkDescriptorPool *pool)
{
   return device->create(callbacks, pool, *device, device->allocator.unless(callbacks), *info);
}

void destroy_descriptor_pool(VkDevice device, VkDescriptorPool pool,
                             const VkAllocationCallbacks *callbacks)
{
   device->destroy(callbacks, pool);
}

VkResult reset_descriptor_pool(VkDevice, VkDescriptorPool pool, VkDescriptorPoolResetFlags)
{
   pool->reset();
   return VK_SUCCESS;
}

VkResult allocate_descriptor_sets(VkDevice device, const VkDescriptorSetAllocateInfo *info,
                                  VkDescriptorSet *sets)
{
   const uint32_t count = info->descriptorSetCount;
   const auto *variable =
      find_in_chain<VkDescriptorSetVariableDescriptorCountAllocateInfo>(info->pNext);
   const bool has_counts = variable && variable->descriptorSetCount != 0;

   std::fill_n(sets, count, nullptr);
   VkResult result = VK_SUCCESS;
   try {
      for (uint32_t i = 0; i < count && result == VK_SUCCESS; i++)
         result = info->descriptorPool->allocate(
            info->pSetLayouts[i]->shared, has_counts ? variable->pDescriptorCounts[i] : 0, sets[i]);
   } catch (const std::bad_alloc &) {
      result = VK_ERROR_OUT_OF_HOST_MEMORY;
   }
   if (result != VK_SUCCESS) {
      free_descriptor_sets(device, info->descriptorPool, count, sets);
      std::fill_n(sets, count, nullptr);
   }
   return result;
}

VkResult free_descriptor_sets(VkDevice, VkDescriptorPool pool, uint32_t count,
                              const VkDescriptorSet *sets)
{
   for (const VkDescriptorSet set : std::span(sets, count))
      pool->release(set);
   return VK_SUCCESS;
}

} // namespace tepui::vulkan
