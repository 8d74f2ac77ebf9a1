#include "gallium/frontends/egl/egl.h"
#include "gallium/frontends/gl/driver_limits.h"

#include <X11/X.h>

#include <algorithm>
#include <map>

namespace tepui::egl {
namespace {

enum class criterion : uint8_t { at_least, exact, mask, ignored };

struct config_attribute {
   EGLint name;
   criterion match;
   /// What eglChooseConfig takes if it is not given.
   EGLint wanted;
   EGLint value;
};

EGLint client_apis(const display &owner)
{
   const unsigned es =
      gl::highest_level(gl::api_profile::es, owner.screen->adapter->supported()).version;
   return EGL_OPENGL_BIT | EGL_OPENGL_ES2_BIT | (es >= 30 ? EGL_OPENGL_ES3_BIT : 0);
}

/// Table 3.4.
auto attributes_of(const display &owner, const config &settings)
{
   using enum criterion;
   const gl::surface_config &buffers = settings.buffers;
   constexpr EGLint largest = gl::limits::max_texture_size;
   const EGLint apis = client_apis(owner);
   return std::to_array<config_attribute>({
      {EGL_BUFFER_SIZE, at_least, 0, EGLint(buffers.color_bits())},
      {EGL_RED_SIZE, at_least, 0, buffers.red_bits},
      {EGL_GREEN_SIZE, at_least, 0, EGLint(buffers.green_bits())},
      {EGL_BLUE_SIZE, at_least, 0, buffers.red_bits},
      {EGL_LUMINANCE_SIZE, at_least, 0, 0},
      {EGL_ALPHA_SIZE, at_least, 0, buffers.alpha_bits},
      {EGL_ALPHA_MASK_SIZE, at_least, 0, 0},
      {EGL_BIND_TO_TEXTURE_RGB, exact, EGL_DONT_CARE, EGL_FALSE},
      {EGL_BIND_TO_TEXTURE_RGBA, exact, EGL_DONT_CARE, EGL_FALSE},
      {EGL_COLOR_BUFFER_TYPE, exact, EGL_RGB_BUFFER, EGL_RGB_BUFFER},
      {EGL_CONFIG_CAVEAT, exact, EGL_DONT_CARE, EGL_NONE},
      {EGL_CONFIG_ID, exact, EGL_DONT_CARE, settings.id},
      {EGL_CONFORMANT, mask, 0, apis},
      {EGL_DEPTH_SIZE, at_least, 0, buffers.depth_bits},
      {EGL_LEVEL, exact, 0, 0},
      {EGL_MAX_PBUFFER_WIDTH, ignored, 0, largest},
      {EGL_MAX_PBUFFER_HEIGHT, ignored, 0, largest},
      {EGL_MAX_PBUFFER_PIXELS, ignored, 0, largest * largest},
      {EGL_MAX_SWAP_INTERVAL, exact, EGL_DONT_CARE, 1},
      {EGL_MIN_SWAP_INTERVAL, exact, EGL_DONT_CARE, 0},
      {EGL_NATIVE_RENDERABLE, exact, EGL_DONT_CARE, EGL_FALSE},
      {EGL_NATIVE_VISUAL_ID, ignored, 0, settings.visual},
      {EGL_NATIVE_VISUAL_TYPE, exact, EGL_DONT_CARE, settings.visual ? TrueColor : EGL_NONE},
      {EGL_RENDERABLE_TYPE, mask, EGL_OPENGL_ES_BIT, apis},
      {EGL_SAMPLE_BUFFERS, at_least, 0, buffers.samples > 0},
      {EGL_SAMPLES, at_least, 0, buffers.samples},
      {EGL_STENCIL_SIZE, at_least, 0, buffers.stencil_bits},
      {EGL_SURFACE_TYPE, mask, EGL_WINDOW_BIT,
       EGL_PBUFFER_BIT | EGL_SWAP_BEHAVIOR_PRESERVED_BIT | (settings.visual ? EGL_WINDOW_BIT : 0)},
      {EGL_TRANSPARENT_TYPE, exact, EGL_NONE, EGL_NONE},
      {EGL_TRANSPARENT_RED_VALUE, ignored, 0, 0},
      {EGL_TRANSPARENT_GREEN_VALUE, ignored, 0, 0},
      {EGL_TRANSPARENT_BLUE_VALUE, ignored, 0, 0},
   });
}

using config_request = std::map<EGLint, EGLint>;

bool matches(const config_attribute &offered, EGLint wanted)
{
   if (wanted == EGL_DONT_CARE)
      return true;
   switch (offered.match) {
   case criterion::at_least: check(wanted >= 0, EGL_BAD_ATTRIBUTE); return offered.value >= wanted;
   case criterion::exact: return offered.value == wanted;
   case criterion::mask: return (offered.value & wanted) == wanted;
   default: return true;
   }
}

config_request read_request(const display &owner, const EGLint *list)
{
   config_request request{{EGL_MATCH_NATIVE_PIXMAP, EGL_NONE}};
   for (const config_attribute &row : attributes_of(owner, owner.configs[0]))
      request[row.name] = row.wanted;
   // There is no OpenGL ES 1, and an application that says nothing rarely means it.
   request[EGL_RENDERABLE_TYPE] = 0;
   for (const auto &[name, value] : read_attributes(list)) {
      check(request.contains(name), EGL_BAD_ATTRIBUTE);
      request[name] = EGLint(value);
   }
   return request;
}

/// Section 3.4.1.2.
auto sort_key(const config &settings, config_request &request)
{
   const gl::surface_config &buffers = settings.buffers;
   const auto counted = [&](EGLint name, unsigned bits) {
      return request[name] > 0 ? int(bits) : 0;
   };
   const int colors =
      counted(EGL_RED_SIZE, buffers.red_bits) + counted(EGL_GREEN_SIZE, buffers.green_bits()) +
      counted(EGL_BLUE_SIZE, buffers.red_bits) + counted(EGL_ALPHA_SIZE, buffers.alpha_bits);
   return std::tuple(-colors, buffers.color_bits(), buffers.samples, buffers.depth_bits,
                     buffers.stencil_bits, settings.id);
}

EGLBoolean return_configs(std::span<const config *const> chosen, EGLConfig *configs, EGLint room,
                          EGLint *count)
{
   check(count, EGL_BAD_PARAMETER);
   *count = configs ? std::clamp(room, 0, EGLint(chosen.size())) : EGLint(chosen.size());
   for (EGLint index = 0; configs && index < *count; index++)
      configs[index] = const_cast<config *>(chosen[index]);
   return EGL_TRUE;
}

} // namespace

const config &display::config_of(EGLConfig handle) const
{
   const auto found =
      std::ranges::find_if(configs, [&](const config &other) { return &other == handle; });
   check(found != configs.end(), EGL_BAD_CONFIG);
   return *found;
}

EGLBoolean api::GetConfigs(EGLDisplay handle, EGLConfig *configs, EGLint room, EGLint *count)
{
   std::vector<const config *> all;
   for (const config &settings : display_of(handle).configs)
      all.push_back(&settings);
   return return_configs(all, configs, room, count);
}

EGLBoolean api::ChooseConfig(EGLDisplay handle, const EGLint *list, EGLConfig *configs, EGLint room,
                             EGLint *count)
{
   const display &owner = display_of(handle);
   config_request request = read_request(owner, list);
   const EGLint id = request[EGL_CONFIG_ID];
   const auto is_met = [&](const config_attribute &row) { return matches(row, request[row.name]); };
   std::vector<const config *> chosen;
   for (const config &settings : owner.configs) {
      if (id != EGL_DONT_CARE ? settings.id == id
                              : request[EGL_MATCH_NATIVE_PIXMAP] == EGL_NONE &&
                                   std::ranges::all_of(attributes_of(owner, settings), is_met))
         chosen.push_back(&settings);
   }
   std::ranges::sort(chosen, {},
                     [&](const config *settings) { return sort_key(*settings, request); });
   return return_configs(chosen, configs, room, count);
}

EGLBoolean api::GetConfigAttrib(EGLDisplay handle, EGLConfig settings, EGLint name, EGLint *value)
{
   const display &owner = display_of(handle);
   const auto attributes = attributes_of(owner, owner.config_of(settings));
   const auto found = std::ranges::find(attributes, name, &config_attribute::name);
   check(found != attributes.end(), EGL_BAD_ATTRIBUTE);
   check(value, EGL_BAD_PARAMETER);
   *value = found->value;
   return EGL_TRUE;
}

} // namespace tepui::egl
