// Runs a command with Tepui as its only Vulkan, EGL and GLX driver.

#include "tools/tepui-run/environment.h"
#include "util/version.h"

#include <fmt/core.h>

#include <unistd.h>

#include <algorithm>
#include <cstring>

namespace tepui::run {
namespace {

// As env(1) has them, but for wrong usage, which is as in tepuic.
constexpr int wrong_usage = 2;
constexpr int cannot_execute = 126;
constexpr int not_found = 127;

constexpr std::string_view help = R"(usage: tepui-run [OPTION...] COMMAND [ARGUMENT...]

Runs a command with Tepui as its only Vulkan, EGL and GLX driver.

  --device=NAME    cpu (the default), amd-sim or intel-sim
  --gl=NAME        OpenGL from tepui (the default), or from zink, Mesa's OpenGL on Vulkan
  --system-driver  use Mesa's RADV or ANV on the simulated device, not Tepui's Vulkan driver
  --help, --version
)";

const device_choice &find_device(std::string_view name)
{
   const auto found = std::ranges::find(device_choices, name, &device_choice::name);
   if (found == std::end(device_choices))
      throw std::runtime_error(
         fmt::format("unknown device '{}': use cpu, amd-sim or intel-sim", name));
   return *found;
}

void read_option(std::string_view option, choices &chosen)
{
   const std::string_view value = option.substr(option.find('=') + 1);
   if (option.starts_with("--device="))
      chosen.device = &find_device(value);
   else if (option == "--gl=zink" || option == "--gl=tepui")
      chosen.uses_zink = value == "zink";
   else if (option.starts_with("--gl="))
      throw std::runtime_error(fmt::format("unknown OpenGL '{}': use tepui or zink", value));
   else if (option == "--system-driver")
      chosen.uses_system_driver = true;
   else
      throw std::runtime_error(fmt::format("unknown option '{}'; see --help", option));
}

int run(char **arguments)
{
   choices chosen;
   while (*arguments && **arguments == '-') {
      const std::string_view option = *arguments++;
      if (option == "--")
         break;
      if (option == "--help" || option == "--version") {
         fmt::print("{}", option == "--help" ? std::string(help)
                                             : fmt::format("tepui-run {}\n", version_text));
         return 0;
      }
      read_option(option, chosen);
   }
   if (!*arguments)
      throw std::runtime_error("no command to run; see --help");
   if (chosen.uses_system_driver && chosen.device->system_manifest.empty())
      throw std::runtime_error("--system-driver needs --device=amd-sim or --device=intel-sim");

   set_environment(chosen);
   execvp(*arguments, arguments);
   const int cause = errno;
   fmt::print(stderr, "tepui-run: error: cannot run '{}': {}\n", *arguments, std::strerror(cause));
   return cause == ENOENT ? not_found : cannot_execute;
}

} // namespace
} // namespace tepui::run

int main(int, char **arguments)
{
   try {
      return tepui::run::run(arguments + 1);
   } catch (const std::exception &error) {
      fmt::print(stderr, "tepui-run: error: {}\n", error.what());
      return tepui::run::wrong_usage;
   }
}
