#include "compiler/glsl/language.h"

#include "util/diagnostics.h"

namespace tepui::glsl {
namespace {

constexpr uint8_t target_bit(target_environment target)
{
   return uint8_t(1U << unsigned(target));
}

namespace target_sets {
constexpr uint8_t opengl = target_bit(target_environment::opengl);
constexpr uint8_t vulkan = target_bit(target_environment::vulkan);
constexpr uint8_t spirv = vulkan | target_bit(target_environment::opengl_spirv);
constexpr uint8_t any = opengl | spirv;
} // namespace target_sets

/// The name is held in place, so that the table needs no relocation when the library is loaded.
struct extension_info {
   char name[50];
   uint8_t name_length;
   uint8_t targets;
   uint16_t desktop;
   uint16_t es;
};

constexpr extension_info extension_table[] = {
   {},
#define EXTENSION(name, desktop, es, targets)                                                      \
   {"GL_" #name, sizeof("GL_" #name) - 1, target_sets::targets, desktop, es},
#include "compiler/glsl/extensions.inc"
};

struct implication {
   extension cause;
   extension effect;
};

constexpr implication implications[] = {
#define IMPLIES(name, implied) {extension::name, extension::implied},
#include "compiler/glsl/extensions.inc"
};

/// Such as "GLSL 4.00 or GL_ARB_gpu_shader_fp64". Empty if nothing would open the gate.
std::string ways_to_open(const language &dialect, const gate &feature)
{
   std::string ways;
   const auto add = [&](std::string_view way) {
      ways += ways.empty() ? "" : " or ";
      ways += way;
   };
   if (const uint16_t first = dialect.es ? feature.es : feature.desktop; first != never)
      add(fmt::format("GLSL {}{}.{:02}", dialect.es ? "ES " : "", first / 100, first % 100));
   for (const extension which : feature.extensions) {
      const extension_info &entry = extension_table[unsigned(which)];
      if (which == extension::KHR_vulkan_glsl)
         add("Vulkan");
      else if (which == extension::ARB_gl_spirv)
         add("SPIR-V for OpenGL");
      else if ((dialect.es ? entry.es : entry.desktop) != never &&
               (entry.targets & target_bit(dialect.target)) != 0)
         add(name_of(which));
   }
   return ways;
}

} // namespace

std::string_view name_of(extension which)
{
   const extension_info &entry = extension_table[unsigned(which)];
   return {entry.name, entry.name_length};
}

extension find_extension(std::string_view name)
{
   for (unsigned i = 1; i < unsigned(extension::count); i++) {
      if (name_of(extension(i)) == name)
         return extension(i);
   }
   return extension::none;
}

bool language::offers(extension which) const
{
   const extension_info &entry = extension_table[unsigned(which)];
   return (entry.targets & target_bit(target)) != 0 && at_least(entry.desktop, entry.es) &&
          !(driver && driver->withheld.contains(which));
}

void language::set_behavior(extension which, extension_behavior behavior)
{
   enabled.set(which, behavior != extension_behavior::disable);
   warned.set(which, behavior == extension_behavior::warn);
   for (const implication &rule : implications) {
      if (rule.cause == which && offers(rule.effect))
         set_behavior(rule.effect, behavior);
   }
}

extension language::warning_for(const gate &feature) const
{
   if (at_least(feature.desktop, feature.es))
      return extension::none;
   extension culprit = extension::none;
   for (const extension which : feature.extensions) {
      if (has(which) && !warned.contains(which))
         return extension::none;
      if (has(which) && culprit == extension::none)
         culprit = which;
   }
   return culprit;
}

bool language::require_extension(const gate &feature, source_location at,
                                 std::string_view what) const
{
   if (allows(feature)) {
      if (const extension culprit = warning_for(feature); culprit != extension::none)
         log->warning(at, "{} uses the extension {}", what, name_of(culprit));
      return true;
   }
   const std::string ways = ways_to_open(*this, feature);
   if (!ways.empty())
      log->error(at, "{} requires {}", what, ways);
   else
      log->error(at, "{} is not available in {} for {}", what, es ? "GLSL ES" : "desktop GLSL",
                 is_vulkan() ? "Vulkan" : "OpenGL");
   return false;
}

} // namespace tepui::glsl
