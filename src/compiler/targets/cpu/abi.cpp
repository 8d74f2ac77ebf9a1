#include "compiler/targets/cpu/abi.h"

#include <cstdlib>

namespace tepui::host {
namespace {

uint32_t widest_lane_count()
{
#ifdef __x86_64__
   const bool has_level_3 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                            __builtin_cpu_supports("bmi2");
   const bool has_level_4 = __builtin_cpu_supports("avx512bw") &&
                            __builtin_cpu_supports("avx512dq") &&
                            __builtin_cpu_supports("avx512vl");
   if (has_level_3)
      return has_level_4 ? 16 : 8;
#endif
   return 4;
}

} // namespace

uint32_t lane_count()
{
   static const uint32_t count = [] {
      const char *text = std::getenv("TEPUI_CPU_LANES");
      const uint32_t wanted = text ? std::strtoul(text, nullptr, 10) : 0;
      const uint32_t widest = widest_lane_count();
      return (wanted == 4 || wanted == 8) && wanted < widest ? wanted : widest;
   }();
   return count;
}

} // namespace tepui::host
