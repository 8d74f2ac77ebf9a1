#include "compiler/api/code_module.h"

#include "compiler/api/options.h"
#include "compiler/targets/cpu/host_compiler.h"

#include <fmt/core.h>

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <climits>
#include <cstdlib>

namespace tepui {
namespace {

/// The loader made this absolute when it loaded the core, so a later chdir() does no harm.
std::string core_directory()
{
   Dl_info symbol;
   void *core = nullptr;
   char directory[PATH_MAX];
   if (!dladdr1(reinterpret_cast<void *>(&core_directory), &symbol, &core, RTLD_DL_LINKMAP) ||
       dlinfo(core, RTLD_DI_ORIGIN, directory) != 0)
      throw compile_failure(TEPUI_ERROR_SYSTEM, "cannot find where Tepui is installed");
   return directory;
}

const code_generator *load_module()
{
   const std::string path = core_directory() + "/libtepui-codegen.so";
   void *module = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
   void *entry = module ? dlsym(module, "tepui_code_generator") : nullptr;
   if (!entry)
      throw compile_failure(TEPUI_ERROR_SYSTEM,
                            fmt::format("cannot load the code generator: {}", dlerror()));
   return reinterpret_cast<decltype(&tepui_code_generator)>(entry)();
}

const code_generator *loaded_module()
{
   static const code_generator *const generator = load_module();
   return generator;
}

} // namespace

const host::host_compiler &host::compiler()
{
   return loaded_module()->host();
}

const code_generator &code_generator_for(std::string_view target)
{
   const code_generator *generator = loaded_module();
   if (std::ranges::count(generator->targets(), target) == 0) {
      std::string known = "spirv";
      for (const std::string_view name : generator->targets())
         known.append(", ").append(name);
      refuse_usage(fmt::format("the target '{}' is not supported; these are: {}", target, known));
   }
   return *generator;
}

uint32_t register_limit()
{
   const char *const given = std::getenv("TEPUI_REGISTER_LIMIT");
   return given ? std::strtoul(given, nullptr, 10) : 0;
}

} // namespace tepui
