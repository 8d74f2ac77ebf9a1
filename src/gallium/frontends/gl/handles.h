#pragma once

#include "util/hash_map.h"

#include <memory>
#include <mutex>

namespace tepui::gl {

/// The objects that EGL or GLX has given the application handles for. Any thread may call it.
template <typename Handle, typename Object>
class handle_table {
public:
   void insert(Handle handle, std::shared_ptr<Object> made)
   {
      const std::lock_guard lock(mutex);
      objects[handle] = std::move(made);
   }

   /// Null if there is none.
   std::shared_ptr<Object> find(Handle handle) const
   {
      const std::lock_guard lock(mutex);
      const auto found = objects.find(handle);
      return found == objects.end() ? nullptr : found->second;
   }

   template <typename Predicate>
   bool any_of(const Predicate &holds) const
   {
      const std::lock_guard lock(mutex);
      for (const auto &[handle, object] : objects) {
         if (holds(*object))
            return true;
      }
      return false;
   }

   std::shared_ptr<Object> remove(Handle handle)
   {
      const std::shared_ptr<Object> removed = find(handle);
      const std::lock_guard lock(mutex);
      objects.erase(handle);
      return removed;
   }

   void clear()
   {
      hash_map<Handle, std::shared_ptr<Object>> removed;
      const std::lock_guard lock(mutex);
      removed.swap(objects);
   }

private:
   mutable std::mutex mutex;
   hash_map<Handle, std::shared_ptr<Object>> objects;
};

} // namespace tepui::gl
