// Usage: time-device REPEATS [NAME...]. Runs the workloads on the loader's first Vulkan device, and
// prints a JSON object for each, with its shortest time. The exit status is 1 if a result is wrong.

#include "workloads.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>

namespace {

using namespace tepui;

constexpr std::pair<std::string_view, bench::workload (*)(test::workbench &)> workloads[] = {
   {"n-body", bench::n_body},           {"matrix-product", bench::matrix_product},
   {"reduction", bench::reduction},     {"blur", bench::blur},
   {"ray-marcher", bench::ray_marcher}, {"scene", bench::scene},
};

/// From the start of recording until the queue is idle.
double milliseconds_to_run(test::workbench &bench, const bench::workload &job)
{
   const auto start = std::chrono::steady_clock::now();
   job.record();
   bench.submit();
   const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
   return taken.count();
}

bool run_all(int repeats, const std::vector<std::string_view> &chosen)
{
   // Robustness is off, as it is in most programs.
   test::gpu device({.validates = false,
                     .disabled = {"robustBufferAccess", "robustBufferAccess2", "robustImageAccess",
                                  "robustImageAccess2", "nullDescriptor"}});
   bool all_are_right = true;
   for (const auto &[name, prepare] : workloads) {
      if (!chosen.empty() && !std::ranges::count(chosen, name))
         continue;
      test::workbench bench(device);
      const bench::workload job = prepare(bench);
      bench.submit();
      double best = INFINITY;
      for (int i = 0; i < repeats; i++)
         best = std::min(best, milliseconds_to_run(bench, job));
      const double wrong = job.share_wrong();
      fmt::print(R"({{"name": "{}", "milliseconds": {:.3f}, "share_wrong": {:.4f}}})"
                 "\n",
                 name, best, wrong);
      all_are_right &= wrong <= job.share_tolerated;
   }
   return all_are_right;
}

} // namespace

int main(int count, char **arguments)
try {
   const int repeats = count > 1 ? std::atoi(arguments[1]) : 0;
   if (repeats < 1)
      throw std::invalid_argument("usage: time-device REPEATS [NAME...]");
   return run_all(repeats, {arguments + 2, arguments + count}) ? 0 : 1;
} catch (const std::exception &error) {
   fmt::print(stderr, "time-device: {}\n", error.what());
   return 2;
}
