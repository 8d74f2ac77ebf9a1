#pragma once

#include <cfenv>

namespace tepui {

/// Games often flush denormals, or trap. Neither may reach constant folding.
class default_float_environment {
public:
   default_float_environment()
   {
      std::fegetenv(&saved);
      std::fesetenv(FE_DFL_ENV);
   }
   ~default_float_environment() { std::fesetenv(&saved); }

private:
   std::fenv_t saved;
};

} // namespace tepui
