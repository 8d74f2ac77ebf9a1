#include "fuzz/targets.h"

#include <cstdint>
#include <cstdio>
#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
   const std::string problem =
      tepui::test::FUZZ_TARGET({reinterpret_cast<const char *>(data), size});
   if (!problem.empty()) {
      std::fprintf(stderr, "broken promise: %s\n", problem.c_str());
      std::abort();
   }
   return 0;
}
