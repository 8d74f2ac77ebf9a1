#pragma once

#include "gallium/device/adapter.h"

#include <bitset>
#include <string_view>

namespace tepui::gl {

enum class api_profile : uint8_t { core, compatibility, es };

enum class extension : uint16_t {
#define EXTENSION(name, profiles, feature) name,
#include "gallium/frontends/gl/extensions.inc"
   none,
};

constexpr unsigned extension_count = unsigned(extension::none);

/// With its `GL_` prefix, and a null after it.
std::string_view name_of(extension which);

/// What a context of one profile offers.
struct api_level {
   api_profile profile = api_profile::core;
   /// 45 for 4.5. It is 0 if the device is too weak for the profile.
   unsigned version = 0;
   std::bitset<extension_count> extensions;

   bool is_es() const { return profile == api_profile::es; }
   bool is_core() const { return profile == api_profile::core; }
   bool is_compatibility() const { return profile == api_profile::compatibility; }
   bool has(extension which) const { return extensions[unsigned(which)]; }
   /// As in `#version`.
   unsigned glsl_version() const;
};

/// The highest that the device allows, unless TEPUI_GL_VERSION or TEPUI_GLES_VERSION names another.
api_level highest_level(api_profile profile, const gallium::capabilities &device);

} // namespace tepui::gl
