#pragma once

#include <cstdint>
#include <map>
#include <optional>

namespace tepui::sim {

/// Jobs are numbered from 1 and end in order, so a fence is the number of the job that signals it.
using fence = uint64_t;
constexpr fence signaled_fence = 0;

/// A DRM sync object. Point 0 uses it as a binary one.
class sync_object {
public:
   void attach(uint64_t point, fence added)
   {
      if (point == 0)
         points.clear();
      // A point is reached only after all those before it.
      if (!points.empty())
         added = std::max(added, points.rbegin()->second);
      points[point] = added;
   }

   void reset() { points.clear(); }

   /// Empty if nothing that signals the point has been submitted.
   std::optional<fence> find(uint64_t point) const
   {
      if (points.empty() || points.rbegin()->first < point)
         return std::nullopt;
      return point == 0 ? points.rbegin()->second : points.lower_bound(point)->second;
   }

   /// The highest point that is reached once the jobs up to `done` are.
   uint64_t value(fence done) const
   {
      for (auto point = points.rbegin(); point != points.rend(); ++point) {
         if (point->second <= done)
            return point->first;
      }
      return 0;
   }

private:
   std::map<uint64_t, fence> points;
};

} // namespace tepui::sim
