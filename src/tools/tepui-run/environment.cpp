#include "tools/tepui-run/environment.h"

#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>
#include <sstream>

namespace tepui::run {
namespace {

using std::filesystem::path;

struct installation {
   path libraries;
   path simulators;
   path vulkan_manifest;
   path egl_manifest;
};

/// All is found from this program's own place, so that a build folder or a prefix can be moved.
installation find_installation()
{
   const path here = std::filesystem::read_symlink("/proc/self/exe").parent_path();
   if (exists(here / "tepui_icd.json"))
      return {here, here / "src/sim", here / "tepui_icd.json", here / "tepui_egl.json"};

   const path libraries = (here / TEPUI_LIBRARY_DIRECTORY).lexically_normal();
   const path data = (here / TEPUI_DATA_DIRECTORY).lexically_normal();
   return {libraries, libraries / "tepui", data / "vulkan/icd.d/tepui_icd.json",
           data / "glvnd/egl_vendor.d/60_tepui.json"};
}

/// Every manifest in the system's `folder` whose name has `part`, such as one for each
/// architecture.
std::string find_system_manifests(std::string_view folder, std::string_view part)
{
   const char *set = std::getenv("XDG_DATA_DIRS");
   std::istringstream roots(std::string(set ? set : "") + ":/usr/local/share:/usr/share");
   std::string found;
   for (std::string root; found.empty() && std::getline(roots, root, ':');) {
      if (!path(root).is_absolute())
         continue;
      std::error_code unreadable;
      for (const path &file :
           std::filesystem::directory_iterator(path(root) / folder, unreadable)) {
         if (file.extension() == ".json" &&
             file.filename().string().find(part) != std::string::npos)
            found.append(found.empty() ? "" : ":").append(file.string());
      }
   }
   if (found.empty())
      throw std::runtime_error(
         fmt::format("Mesa is not installed: no manifest named like '{}' in {}", part, folder));
   return found;
}

/// The loaders' variables are lists, with no way to quote a separator.
std::string listable(const path &file)
{
   if (file.string().find(':') != std::string::npos)
      throw std::runtime_error(
         fmt::format("the loaders cannot take '{}', which has a ':'", file.string()));
   return file;
}

const path &installed(const path &file)
{
   if (!exists(file))
      throw std::runtime_error(fmt::format("'{}' is not built or installed", file.string()));
   return file;
}

void set(const char *name, std::string_view value)
{
   setenv(name, std::string(value).c_str(), true);
}

void prepend(const char *name, std::string_view value, char separator = ':')
{
   const char *old = std::getenv(name);
   set(name, old && *old ? fmt::format("{}{}{}", value, separator, old) : std::string(value));
}

void choose_device(const device_choice &device, const installation &tepui)
{
   set("TEPUI_DEVICE", device.driver);
   if (device.simulator.empty())
      return;
   // By bare name, since LD_PRELOAD splits a path at its spaces.
   prepend("LD_LIBRARY_PATH",
           listable(installed(tepui.simulators / device.simulator).parent_path()));
   prepend("LD_PRELOAD", device.simulator);
}

void choose_vulkan(const choices &chosen, const installation &tepui)
{
   const device_choice &device = *chosen.device;
   const std::string manifests = chosen.uses_system_driver
                                    ? find_system_manifests("vulkan/icd.d", device.system_manifest)
                                    : listable(installed(tepui.vulkan_manifest));
   set("VK_DRIVER_FILES", manifests);
   // For loaders before 1.3.207.
   set("VK_ICD_FILENAMES", manifests);
   if (chosen.uses_system_driver && device.system_variable)
      prepend(device.system_variable, device.system_options, ',');
}

void choose_opengl(const choices &chosen, const installation &tepui)
{
   if (!chosen.uses_zink) {
      set("__EGL_VENDOR_LIBRARY_FILENAMES", listable(tepui.egl_manifest));
      set("__GLX_VENDOR_LIBRARY_NAME", "tepui");
      // libglvnd finds both libraries by name alone.
      prepend("LD_LIBRARY_PATH", listable(tepui.libraries));
      return;
   }
   set("__EGL_VENDOR_LIBRARY_FILENAMES", find_system_manifests("glvnd/egl_vendor.d", "mesa"));
   set("__GLX_VENDOR_LIBRARY_NAME", "mesa");
   set("GALLIUM_DRIVER", "zink");
   // With the first, Zink takes only a device of the CPU type, and without it never one.
   if (chosen.device->simulator.empty()) {
      set("LIBGL_ALWAYS_SOFTWARE", "1");
   } else {
      unsetenv("LIBGL_ALWAYS_SOFTWARE");
      set("MESA_LOADER_DRIVER_OVERRIDE", "zink");
   }
}

} // namespace

void set_environment(const choices &chosen)
{
   const installation tepui = find_installation();
   choose_device(*chosen.device, tepui);
   choose_vulkan(chosen, tepui);
   choose_opengl(chosen, tepui);
}

} // namespace tepui::run
