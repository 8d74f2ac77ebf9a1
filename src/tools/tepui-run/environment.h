#pragma once

#include <string_view>

namespace tepui::run {

struct device_choice {
   std::string_view name;
   /// The one that find_adapters is to ask.
   std::string_view driver;
   /// The library that fakes the kernel's device.
   std::string_view simulator;

   /// How the name of Mesa's manifest starts, and what keeps Mesa to what the simulator has.
   std::string_view system_manifest;
   const char *system_variable = nullptr;
   std::string_view system_options;
};

inline constexpr device_choice device_choices[] = {
   {"cpu", "cpu"},
   {"amd-sim", "amd", "libtepui-amd-sim.so", "radeon_icd", "RADV_DEBUG",
    "nongg,nodcc,nohiz,nofastclears,nofmask"},
   {"intel-sim", "intel", "libtepui-intel-sim.so", "intel_icd", "INTEL_DEBUG",
    "nocompact,noccs,nohiz,nofc"},
};

struct choices {
   const device_choice *device = device_choices;
   bool uses_zink = false;
   bool uses_system_driver = false;
};

/// Points the loaders at the chosen drivers. Throws std::runtime_error if one is missing.
void set_environment(const choices &chosen);

} // namespace tepui::run
