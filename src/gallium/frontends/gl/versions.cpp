#include "gallium/frontends/gl/versions.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>

namespace tepui::gl {
namespace {

struct device_features {
   bool always = true;
   bool feedback, clip_distances, bc, geometry, non_seamless_cubes, dual_source, tessellation;
   bool doubles, cube_arrays, gather, sample_shading, viewports, stores, etc2, int64, anisotropy;
   bool filter_minmax, statistics, stencil_export, vertex_layers, subgroups, clock, float_atomics;
   bool framebuffer_fetch;
};

device_features features_of(const gallium::capabilities &device)
{
   const VkPhysicalDeviceFeatures &base = device.features;
   const gallium::extended_features &extended = device.extended;
   constexpr VkSubgroupFeatureFlags votes =
      VK_SUBGROUP_FEATURE_VOTE_BIT | VK_SUBGROUP_FEATURE_BALLOT_BIT;
   return {
      .feedback = extended.transform_feedback,
      .clip_distances = base.shaderClipDistance && base.shaderCullDistance,
      .bc = bool(base.textureCompressionBC),
      .geometry = bool(base.geometryShader),
      .non_seamless_cubes = extended.non_seamless_cube_map,
      .dual_source = bool(base.dualSrcBlend),
      .tessellation = bool(base.tessellationShader),
      .doubles = bool(base.shaderFloat64),
      .cube_arrays = bool(base.imageCubeArray),
      .gather = bool(base.shaderImageGatherExtended),
      .sample_shading = bool(base.sampleRateShading),
      .viewports = bool(base.multiViewport),
      .stores = bool(base.fragmentStoresAndAtomics),
      .etc2 = bool(base.textureCompressionETC2),
      .int64 = bool(base.shaderInt64),
      .anisotropy = bool(base.samplerAnisotropy),
      .filter_minmax = bool(device.features12.samplerFilterMinmax),
      .statistics = bool(base.pipelineStatisticsQuery),
      .stencil_export = extended.shader_stencil_export,
      .vertex_layers =
         device.features12.shaderOutputLayer && device.features12.shaderOutputViewportIndex,
      .subgroups = (device.properties11.subgroupSupportedOperations & votes) == votes,
      .clock = extended.shader_clock,
      .float_atomics = extended.shader_atomic_float,
      .framebuffer_fetch = extended.framebuffer_fetch,
   };
}

/// The highest versions that do without a feature.
struct version_ceiling {
   bool device_features::*feature;
   unsigned desktop;
   unsigned es;
};

constexpr version_ceiling version_ceilings[] = {
   {&device_features::feedback, 21, 20},    {&device_features::clip_distances, 21, 32},
   {&device_features::bc, 21, 32},          {&device_features::geometry, 31, 31},
   {&device_features::dual_source, 32, 32}, {&device_features::tessellation, 33, 31},
   {&device_features::doubles, 33, 32},     {&device_features::cube_arrays, 33, 31},
   {&device_features::gather, 33, 30},      {&device_features::sample_shading, 33, 31},
   {&device_features::viewports, 40, 32},   {&device_features::stores, 41, 30},
   {&device_features::etc2, 42, 20},        {&device_features::framebuffer_fetch, 45, 31},
};

struct extension_row {
   std::string_view name;
   unsigned profiles;
   bool device_features::*feature;
};

namespace profile_bits {
constexpr unsigned compatibility = 1 << unsigned(api_profile::compatibility);
constexpr unsigned desktop = 1 << unsigned(api_profile::core) | compatibility;
constexpr unsigned es = 1 << unsigned(api_profile::es);

constexpr extension_row extension_rows[] = {
#define EXTENSION(name, profiles, feature) {"GL_" #name, profiles, &device_features::feature},
#include "gallium/frontends/gl/extensions.inc"
};
} // namespace profile_bits

/// 0 if there is none.
unsigned version_override(api_profile profile)
{
   const char *text =
      getenv(profile == api_profile::es ? "TEPUI_GLES_VERSION" : "TEPUI_GL_VERSION");
   unsigned major = 0;
   unsigned minor = 0;
   return text && sscanf(text, "%1u.%1u", &major, &minor) == 2 ? major * 10 + minor : 0;
}

} // namespace

std::string_view name_of(extension which)
{
   return profile_bits::extension_rows[unsigned(which)].name;
}

unsigned api_level::glsl_version() const
{
   if (is_es())
      return version < 30 ? 100 : version * 10;
   if (version >= 33)
      return version * 10;
   return version >= 30 ? 130 + (version - 30) * 10 : 110 + (version - 20) * 10;
}

api_level highest_level(api_profile profile, const gallium::capabilities &device)
{
   api_level level{profile, profile == api_profile::es ? 32U : 45U};
   device_features features = features_of(device);
   const unsigned forced = version_override(profile);
   if (forced)
      level.version = std::clamp(forced, 20U, level.version);
   else if (!device.has_graphics)
      level.version = 0;

   for (const version_ceiling &row : version_ceilings) {
      const unsigned ceiling = level.is_es() ? row.es : row.desktop;
      if (forced > ceiling)
         features.*row.feature = true;
      if (!(features.*row.feature))
         level.version = std::min(level.version, ceiling);
   }
   if (level.is_core() && level.version < 31)
      level.version = 0;

   for (unsigned index = 0; index < extension_count; index++) {
      const extension_row &row = profile_bits::extension_rows[index];
      level.extensions[index] = (row.profiles >> unsigned(profile) & 1) && features.*row.feature;
   }
   return level;
}

} // namespace tepui::gl
