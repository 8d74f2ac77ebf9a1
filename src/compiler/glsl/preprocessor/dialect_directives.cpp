#include "compiler/glsl/preprocessor/dialect_directives.h"

#include "util/diagnostics.h"

#include <algorithm>
#include <charconv>

namespace tepui::glsl {
namespace {

constexpr uint16_t desktop_versions[] = {110, 120, 130, 140, 150, 330, 400,
                                         410, 420, 430, 440, 450, 460};
constexpr uint16_t es_versions[] = {100, 300, 310, 320};
constexpr std::string_view profile_names[] = {"", "core", "compatibility", "es"};

bool is_es(uint16_t number)
{
   return std::ranges::count(es_versions, number) != 0;
}

std::optional<uint16_t> find_version(std::string_view digits)
{
   uint16_t number = 0;
   const char *const end = digits.data() + digits.size();
   if (digits.size() != 3 || std::from_chars(digits.data(), end, number).ptr != end)
      return std::nullopt;
   if (!is_es(number) && std::ranges::count(desktop_versions, number) == 0)
      return std::nullopt;
   return number;
}

std::optional<profile> find_profile(std::string_view name)
{
   const auto *const found = std::ranges::find(profile_names, name);
   if (found == std::end(profile_names))
      return std::nullopt;
   return profile(found - profile_names);
}

/// Why the version cannot have that profile, or null.
const char *profile_problem(language_version version)
{
   if (version.number < 150)
      return version.profile == profile::unspecified ? nullptr : "takes no profile";
   if (is_es(version.number))
      return version.profile == profile::es ? nullptr : "must be followed by 'es'";
   return version.profile == profile::es ? "is not a version of GLSL ES" : nullptr;
}

void set_all_extensions(language &dialect, extension_behavior behavior)
{
   for (unsigned i = 1; i < unsigned(extension::count); i++) {
      if (dialect.offers(extension(i)))
         dialect.set_behavior(extension(i), behavior);
   }
}

std::optional<extension_behavior> find_behavior(std::string_view name)
{
   if (name == "require" || name == "enable")
      return extension_behavior::enable;
   if (name == "warn")
      return extension_behavior::warn;
   if (name == "disable")
      return extension_behavior::disable;
   return std::nullopt;
}

void set_one_extension(const token &name, extension_behavior behavior, bool is_required,
                       language &dialect)
{
   const extension which = find_extension(name.name->text);
   if (dialect.offers(which)) {
      dialect.set_behavior(which, behavior);
      if (which == extension::ARB_compatibility && behavior != extension_behavior::disable)
         dialect.compatibility = true;
      return;
   }
   // Editors ask for a line that names this one, which the target has turned on already.
   if (which == extension::KHR_vulkan_glsl && dialect.is_vulkan())
      return;

   std::string message = fmt::format("extension {} is not supported", name.name->text);
   if (which != extension::none)
      message +=
         fmt::format(" in GLSL {}{}.{:02} for {}", dialect.es ? "ES " : "", dialect.version / 100,
                     dialect.version % 100, dialect.is_vulkan() ? "Vulkan" : "OpenGL");
   if (is_required)
      dialect.log->error(name.location, "{}", message);
   else
      dialect.log->warning(name.location, "{}", message);
}

} // namespace

std::optional<language_version> parse_language_version(std::string_view text)
{
   const std::optional<uint16_t> number = find_version(text.substr(0, 3));
   const std::optional<profile> named = number ? find_profile(text.substr(3)) : std::nullopt;
   if (!named)
      return std::nullopt;
   // On a command line, "100es" and "310" leave no doubt.
   if (is_es(*number) && (*named == profile::es || *named == profile::unspecified))
      return language_version{*number, *number == 100 ? profile::unspecified : profile::es};
   const language_version version{*number, *named};
   return profile_problem(version) ? std::nullopt : std::optional(version);
}

language_version read_version(directive_line line, diagnostics &log)
{
   constexpr language_version latest{460};
   if (!line[0].is(token_kind::integer_literal)) {
      log.error(line[0].location, "expected a number such as 450 after #version, found {}",
                describe(line[0]));
      return latest;
   }
   const std::optional<uint16_t> number = find_version(line[0].spelling());
   if (!number) {
      log.error(line[0].location, "there is no version {} of GLSL", line[0].spelling());
      return line[1].spelling() == "es" ? language_version{320, profile::es} : latest;
   }

   language_version version{*number};
   const language_version repaired{*number, *number > 100 && is_es(*number) ? profile::es
                                                                            : profile::unspecified};
   const bool has_profile = line[1].is(token_kind::identifier);
   if (has_profile) {
      const std::optional<profile> named = find_profile(line[1].name->text);
      if (!named) {
         log.error(line[1].location, "expected 'core', 'compatibility' or 'es', found {}",
                   describe(line[1]));
         return repaired;
      }
      version.profile = *named;
   }
   if (const char *const problem = profile_problem(version)) {
      log.error(line[0].location, "#version {} {}", *number, problem);
      return repaired;
   }
   expect_end(line.subspan(has_profile ? 2 : 1), "version", log);
   return version;
}

std::string spell_version(language_version version)
{
   const std::string_view name = profile_names[unsigned(version.profile)];
   return fmt::format("{}{}{}", version.number, name.empty() ? "" : " ", name);
}

void set_version(language &dialect, language_version version)
{
   dialect.version = version.number;
   dialect.es = is_es(version.number);
   const bool is_desktop_driver = !dialect.targets_spirv() && !dialect.es;
   const uint16_t first_core = dialect.driver && dialect.driver->is_compatibility ? 150 : 140;
   dialect.compatibility = is_desktop_driver && (version.number < first_core ||
                                                 version.profile == profile::compatibility);
   dialect.enabled.set(extension::KHR_vulkan_glsl, dialect.is_vulkan());
   dialect.enabled.set(extension::ARB_gl_spirv, dialect.target == target_environment::opengl_spirv);
   // This extension is older than `#extension`, so drivers have it on from the start.
   dialect.enabled.set(extension::ARB_texture_rectangle, is_desktop_driver);
}

void check_version_for_target(const language &dialect, language_version version, source_location at)
{
   if (dialect.driver && dialect.driver->is_es && !dialect.es)
      dialect.log->fatal(at, "an OpenGL ES context takes only GLSL ES");
   if (dialect.driver && !dialect.driver->is_compatibility &&
       version.profile == profile::compatibility)
      dialect.log->error(at, "this context does not have the compatibility profile");
   if (!dialect.targets_spirv())
      return;
   const uint16_t lowest = dialect.is_vulkan() ? 140 : 330;
   if (!dialect.at_least(lowest, 310))
      dialect.log->fatal(at, "a shader for {} needs #version {} or 310 es, or later",
                         dialect.is_vulkan() ? "Vulkan" : "OpenGL SPIR-V", lowest);
   if (version.profile == profile::compatibility)
      dialect.log->error(at, "the compatibility profile cannot be compiled to SPIR-V");
}

void run_extension_directive(directive_line line, language &dialect)
{
   diagnostics &log = *dialect.log;
   if (!line[0].is(token_kind::identifier)) {
      log.error(line[0].location, "expected the name of an extension, found {}", describe(line[0]));
      return;
   }
   if (!line[1].is(token_kind::colon)) {
      log.error(line[1].location, "expected ':' after the name of the extension, found {}",
                describe(line[1]));
      return;
   }
   const std::string_view word = line[2].is(token_kind::identifier) ? line[2].name->text : "";
   const std::optional<extension_behavior> behavior = find_behavior(word);
   if (!behavior) {
      log.error(line[2].location, "expected 'require', 'enable', 'warn' or 'disable', found {}",
                describe(line[2]));
      return;
   }
   expect_end(line.subspan(3), "extension", log);

   if (line[0].name->text != "all")
      set_one_extension(line[0], *behavior, word == "require", dialect);
   else if (*behavior == extension_behavior::enable)
      log.error(line[2].location, "'#extension all' takes only 'warn' or 'disable'");
   else
      set_all_extensions(dialect, *behavior);
}

} // namespace tepui::glsl
