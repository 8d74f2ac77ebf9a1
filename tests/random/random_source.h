#pragma once

#include <cstdint>
#include <iterator>
#include <random>

namespace tepui::test {

/// The standard fixes the engine's numbers but not those of its distributions, and a seed must mean
/// the same shader everywhere. For that reason too, no two draws are arguments of one call.
class random_source {
public:
   explicit random_source(uint32_t seed) : engine(seed) {}

   uint32_t bits() { return uint32_t(engine()); }
   uint32_t below(size_t count) { return uint32_t(bits() % count); }
   int32_t between(int32_t low, int32_t high) { return low + int32_t(below(high - low + 1)); }
   bool chance(uint32_t percent) { return below(100) < percent; }

   template <typename Range>
   const auto &pick(const Range &choices)
   {
      return choices[below(std::size(choices))];
   }

private:
   std::mt19937 engine;
};

} // namespace tepui::test
