#pragma once

#include "vulkan/harness/workbench.h"

namespace tepui::bench {

/// One job for a Vulkan device, with its resources made.
struct workload {
   /// Records the job, which can be repeated.
   std::function<void()> record;
   /// After it has run: the share of the checked results that differ from the host's.
   std::function<double()> share_wrong;
   /// Not 0 where rounding decides which side of an edge a result is on.
   double share_tolerated = 0;
};

workload n_body(test::workbench &bench);
workload matrix_product(test::workbench &bench);
workload reduction(test::workbench &bench);
workload blur(test::workbench &bench);
workload ray_marcher(test::workbench &bench);
workload scene(test::workbench &bench);

/// Tries about `samples` indices below `count`, spread evenly but not in step with any row.
template <typename Predicate>
double share_failing(uint32_t count, uint32_t samples, const Predicate &holds)
{
   uint32_t tried = 0;
   uint32_t failed = 0;
   for (uint32_t index = 0; index < count; index += count / samples | 1, tried++)
      failed += !holds(index);
   return double(failed) / tried;
}

} // namespace tepui::bench
