#pragma once

#include "compiler/ir/stage.h"
#include "util/source_location.h"

#include <cstdint>
#include <optional>
#include <string_view>

namespace tepui {
class diagnostics;
}

namespace tepui::glsl {

enum class extension : uint8_t {
   none,
#define EXTENSION(name, desktop, es, targets) name,
#include "compiler/glsl/extensions.inc"
   count,
};

/// With its `GL_` prefix.
std::string_view name_of(extension which);

/// extension::none if there is none of that name.
extension find_extension(std::string_view name);

class extension_set {
public:
   bool contains(extension which) const
   {
      return (words[unsigned(which) / 64] >> (unsigned(which) % 64)) & 1;
   }

   void set(extension which, bool value)
   {
      uint64_t &word = words[unsigned(which) / 64];
      const uint64_t bit = uint64_t(1) << (unsigned(which) % 64);
      word = value ? word | bit : word & ~bit;
   }

private:
   uint64_t words[(unsigned(extension::count) + 63) / 64] = {};
};

enum class extension_behavior : uint8_t { disable, warn, enable };

enum class target_environment : uint8_t {
   vulkan,
   /// GLSL as an OpenGL or OpenGL ES driver takes it.
   opengl,
   /// GLSL on its way to SPIR-V for OpenGL, under GL_ARB_gl_spirv.
   opengl_spirv,
};

/// What opens a feature: a version of either language, or any one of some extensions.
///
///    constexpr gate doubles{400, never, {extension::ARB_gpu_shader_fp64}};
struct gate {
   uint16_t desktop;
   uint16_t es;
   extension extensions[6] = {};
};

constexpr uint16_t never = 0;

constexpr gate always{110, 100};
constexpr gate vulkan_only{never, never, {extension::KHR_vulkan_glsl}};
constexpr gate spirv_only{never, never, {extension::KHR_vulkan_glsl, extension::ARB_gl_spirv}};

/// What the OpenGL context that compiles a shader adds to the language. For such a compile,
/// `shadow2D` and its kin are lookups with four components, which only the driver can fill: they
/// depend on the texture's GL_DEPTH_TEXTURE_MODE.
struct driver_profile {
   /// The extensions that the context does not advertise.
   extension_set withheld;
   bool is_es = false;
   bool is_compatibility = false;
};

/// The dialect that a shader is written in. The preprocessor sets it from `#version` before the
/// first token, and changes the extensions as it passes each `#extension`.
struct language {
   explicit language(diagnostics &log) : log(&log) {}

   diagnostics *log;
   /// As in `#version`: 100, 300, 310 and 320 for ES; 110 to 460 otherwise.
   uint16_t version = 110;
   bool es = false;
   /// Deprecated features and the fixed-function built-ins exist. Only for the opengl target.
   bool compatibility = false;
   target_environment target = target_environment::vulkan;
   shader_stage stage = shader_stage::vertex;
   /// Extensions set to `enable`, `require` or `warn`, and those of them set to `warn`.
   extension_set enabled;
   extension_set warned;
   std::optional<driver_profile> driver;

   bool is_vulkan() const { return target == target_environment::vulkan; }
   bool targets_spirv() const { return target != target_environment::opengl; }
   bool has(extension which) const { return enabled.contains(which); }

   /// Whether the version is at least the one given for its language, which is not `never`.
   bool at_least(uint16_t desktop_version, uint16_t es_version) const
   {
      const uint16_t first = es ? es_version : desktop_version;
      return first != never && version >= first;
   }

   bool allows(const gate &feature) const
   {
      if (at_least(feature.desktop, feature.es))
         return true;
      for (const extension which : feature.extensions) {
         if (has(which))
            return true;
      }
      return false;
   }

   /// As allows(), but says "`what` requires GLSL 4.00 or GL_ARB_gpu_shader_fp64" if it is false,
   /// and warns if only an extension set to `warn` makes it true.
   bool require(const gate &feature, source_location at, std::string_view what) const
   {
      return at_least(feature.desktop, feature.es) || require_extension(feature, at, what);
   }

   /// The extension that a use of the feature must be warned about, or extension::none.
   extension warning_for(const gate &feature) const;

   /// Whether `#extension` may name it, in this version and for this target.
   bool offers(extension which) const;

   /// Acts on the extensions that it implies too.
   void set_behavior(extension which, extension_behavior behavior);

private:
   bool require_extension(const gate &feature, source_location at, std::string_view what) const;
};

} // namespace tepui::glsl
