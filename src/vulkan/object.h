#pragma once

#include "vulkan/registry.h"

#include <vulkan/vk_icd.h>

#include <new>
#include <utility>
#include <vector>

/// A handle points to a structure that Vulkan leaves incomplete. Completing it with the object lets
/// every handle be used as the pointer that it is.
#define TEPUI_HANDLE(Handle, type)                                                                 \
   struct Handle##_T final : tepui::vulkan::type {                                                 \
      using type::type;                                                                            \
   }

namespace tepui::vulkan {

static_assert(VK_USE_64_BIT_PTR_DEFINES, "handles must be pointers");

/// The start of all that a handle points to. No object has virtual functions, which would move it.
struct object {
   struct private_value {
      uint64_t slot;
      uint64_t value;
   };

   object() = default;
   object(const object &) = delete;

   /// The loader keeps its dispatch table here.
   uintptr_t loader_data = ICD_LOADER_MAGIC;
   std::vector<private_value> private_data;
};

/// Makes objects in the application's memory, if it gave callbacks.
class host_allocator {
public:
   host_allocator() = default;

   /// This one, unless the command has callbacks of its own.
   host_allocator unless(const VkAllocationCallbacks *own) const
   {
      return own ? host_allocator(*own) : *this;
   }

   template <typename Object, typename... Arguments>
   Object *create(VkSystemAllocationScope scope, Arguments &&...arguments) const
   {
      void *space = allocate(sizeof(Object), scope);
      try {
         return new (space) Object(std::forward<Arguments>(arguments)...);
      } catch (...) {
         release(space);
         throw;
      }
   }

   template <typename Object>
   void destroy(Object *made) const
   {
      if (!made)
         return;
      made->~Object();
      release(made);
   }

private:
   explicit host_allocator(const VkAllocationCallbacks &callbacks) : callbacks(callbacks) {}

   void *allocate(size_t bytes, VkSystemAllocationScope scope) const
   {
      if (!callbacks.pfnAllocation)
         return operator new(bytes);
      void *space =
         callbacks.pfnAllocation(callbacks.pUserData, bytes, alignof(max_align_t), scope);
      return space ? space : throw std::bad_alloc();
   }

   void release(void *space) const
   {
      callbacks.pfnFree ? callbacks.pfnFree(callbacks.pUserData, space) : operator delete(space);
   }

   VkAllocationCallbacks callbacks{};
};

/// An instance or a device, whose allocator serves the objects that are given none.
struct parent_object : object {
   explicit parent_object(const host_allocator &allocator) : allocator(allocator) {}

   template <typename Object, typename... Arguments>
   VkResult create(const VkAllocationCallbacks *own, Object **handle,
                   Arguments &&...arguments) const
   {
      *handle = allocator.unless(own).create<Object>(VK_SYSTEM_ALLOCATION_SCOPE_OBJECT,
                                                     std::forward<Arguments>(arguments)...);
      return VK_SUCCESS;
   }

   template <typename Object>
   void destroy(const VkAllocationCallbacks *own, Object *handle) const
   {
      allocator.unless(own).destroy(handle);
   }

   const host_allocator allocator;
};

} // namespace tepui::vulkan
