#include "compiler/glsl/builtins/condition.h"

#include "util/diagnostics.h"

#include <algorithm>

namespace tepui::glsl {

bool condition::is_alive(const language &dialect) const
{
   const bool is_before_420 = dialect.compatibility || !dialect.at_least(420, 300);
   switch (life) {
   case lifetime::not_in_vulkan: return !dialect.is_vulkan();
   case lifetime::not_in_spirv: return !dialect.targets_spirv();
   case lifetime::not_in_es_300: return !dialect.at_least(never, 300);
   case lifetime::before_integers: return !dialect.at_least(130, 300);
   case lifetime::before_420: return is_before_420;
   case lifetime::deprecated: return is_before_420 && !dialect.targets_spirv();
   case lifetime::compatibility: return dialect.compatibility;
   default: return true;
   }
}

void condition::explain(const language &dialect, source_location at, std::string_view name) const
{
   diagnostics &log = *dialect.log;
   if (!includes(dialect.stage)) {
      std::string stage(info(dialect.stage).name);
      std::ranges::replace(stage, '_', ' ');
      log.error(at, "'{}' is not available in {} shaders", name, stage);
   } else if (is_alive(dialect)) {
      dialect.require(dialect.allows(first) ? second : first, at, fmt::format("'{}'", name));
   } else if (dialect.targets_spirv()) {
      log.error(at, "'{}' is not available for {}", name,
                dialect.is_vulkan() ? "Vulkan" : "SPIR-V");
   } else if (dialect.es || life == lifetime::before_integers) {
      log.error(at, "'{}' is not available in this version of GLSL", name);
   } else {
      log.error(at, "'{}' requires the compatibility profile", name);
   }
}

extension condition::warning(const language &dialect) const
{
   const extension culprit = dialect.warning_for(first);
   return culprit != extension::none ? culprit : dialect.warning_for(second);
}

} // namespace tepui::glsl
