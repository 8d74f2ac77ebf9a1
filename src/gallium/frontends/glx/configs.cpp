#include "gallium/frontends/gl/driver_limits.h"
#include "gallium/frontends/glx/glx.h"
#include "gallium/winsys/x11/window.h"

#include <X11/Xlib-xcb.h>

#include <algorithm>
#include <cstdlib>
#include <map>

namespace tepui::glx {
namespace {

constexpr int dont_care = int(GLX_DONT_CARE);

enum class criterion : uint8_t { at_least, exact, mask, ignored };

struct config_attribute {
   int name;
   criterion match;
   /// What glXChooseFBConfig takes if it is not given.
   int wanted;
   int value;
};

/// Table 3.4.
auto attributes_of(const config &settings)
{
   using enum criterion;
   const gl::surface_config &buffers = settings.buffers;
   constexpr int largest = gl::limits::max_texture_size;
   const int visual = int(settings.visual);
   return std::to_array<config_attribute>({
      {GLX_FBCONFIG_ID, exact, dont_care, settings.id},
      {GLX_BUFFER_SIZE, at_least, 0, int(buffers.color_bits())},
      {GLX_LEVEL, exact, 0, 0},
      {GLX_DOUBLEBUFFER, exact, dont_care, buffers.is_double_buffered},
      {GLX_STEREO, exact, False, False},
      {GLX_AUX_BUFFERS, at_least, 0, 0},
      {GLX_RED_SIZE, at_least, 0, buffers.red_bits},
      {GLX_GREEN_SIZE, at_least, 0, int(buffers.green_bits())},
      {GLX_BLUE_SIZE, at_least, 0, buffers.red_bits},
      {GLX_ALPHA_SIZE, at_least, 0, buffers.alpha_bits},
      {GLX_DEPTH_SIZE, at_least, 0, buffers.depth_bits},
      {GLX_STENCIL_SIZE, at_least, 0, buffers.stencil_bits},
      {GLX_ACCUM_RED_SIZE, at_least, 0, 0},
      {GLX_ACCUM_GREEN_SIZE, at_least, 0, 0},
      {GLX_ACCUM_BLUE_SIZE, at_least, 0, 0},
      {GLX_ACCUM_ALPHA_SIZE, at_least, 0, 0},
      {GLX_SAMPLE_BUFFERS, at_least, 0, buffers.samples > 0},
      {GLX_SAMPLES, at_least, 0, buffers.samples},
      {GLX_FRAMEBUFFER_SRGB_CAPABLE_ARB, at_least, False, buffers.is_srgb},
      {GLX_RENDER_TYPE, mask, GLX_RGBA_BIT, GLX_RGBA_BIT},
      {GLX_DRAWABLE_TYPE, mask, GLX_WINDOW_BIT,
       GLX_PBUFFER_BIT | (visual ? GLX_WINDOW_BIT | GLX_PIXMAP_BIT : 0)},
      {GLX_X_RENDERABLE, exact, dont_care, visual != 0},
      {GLX_X_VISUAL_TYPE, exact, dont_care, visual ? GLX_TRUE_COLOR : GLX_NONE},
      {GLX_CONFIG_CAVEAT, exact, dont_care, GLX_NONE},
      {GLX_TRANSPARENT_TYPE, exact, GLX_NONE, GLX_NONE},
      {GLX_TRANSPARENT_INDEX_VALUE, ignored, 0, 0},
      {GLX_TRANSPARENT_RED_VALUE, ignored, 0, 0},
      {GLX_TRANSPARENT_GREEN_VALUE, ignored, 0, 0},
      {GLX_TRANSPARENT_BLUE_VALUE, ignored, 0, 0},
      {GLX_TRANSPARENT_ALPHA_VALUE, ignored, 0, 0},
      {GLX_MAX_PBUFFER_WIDTH, ignored, 0, largest},
      {GLX_MAX_PBUFFER_HEIGHT, ignored, 0, largest},
      {GLX_MAX_PBUFFER_PIXELS, ignored, 0, largest * largest},
      {GLX_VISUAL_ID, ignored, 0, visual},
      {GLX_SCREEN, ignored, 0, settings.screen},
      {GLX_USE_GL, ignored, 0, True},
      {GLX_RGBA, exact, dont_care, True},
   });
}

/// Those of the screen's depth that can be shown in, its own first.
std::vector<VisualID> usable_visuals(Display *display, int screen)
{
   XVisualInfo wanted{
      .screen = screen, .depth = DefaultDepth(display, screen), .c_class = TrueColor};
   int count = 0;
   XVisualInfo *found = XGetVisualInfo(
      display, VisualScreenMask | VisualDepthMask | VisualClassMask, &wanted, &count);
   std::vector<VisualID> visuals;
   for (const XVisualInfo &info : std::span(found, count)) {
      if (gallium::can_show_on_visual(XGetXCBConnection(display), info.visualid))
         visuals.insert(info.visual == DefaultVisual(display, screen) ? visuals.begin()
                                                                      : visuals.end(),
                        info.visualid);
   }
   XFree(found);
   return visuals;
}

// The older calls know a configuration only by its visual, so each gets its own while they last.
// The screen's own visual goes to the one that suits the most applications.
std::vector<config> make_configs(Display *display, int screen)
{
   std::vector<gl::surface_config> kinds = gl::surface_configs();
   std::ranges::stable_sort(kinds, {}, [](const gl::surface_config &kind) {
      return std::pair(kind.samples, -kind.stencil_bits);
   });
   const std::vector<VisualID> visuals = usable_visuals(display, screen);
   std::vector<config> configs;
   size_t used = 0;
   for (gl::surface_config buffers : kinds) {
      for (const bool is_double_buffered : {true, false}) {
         buffers.is_double_buffered = is_double_buffered;
         buffers.is_srgb = buffers.red_bits == 8;
         const bool is_shown = buffers.red_bits == 8 && !visuals.empty();
         configs.push_back({buffers, int(configs.size() + 1), screen,
                            is_shown ? visuals[used < visuals.size() ? used++ : 0] : 0});
      }
   }
   return configs;
}

std::span<const config> configs_of(Display *display, int screen)
{
   static std::mutex mutex;
   static auto &known = *new std::map<std::pair<std::string, int>, std::vector<config>>;
   if (screen < 0 || screen >= ScreenCount(display))
      return {};
   const std::lock_guard lock(mutex);
   std::vector<config> &configs = known[{DisplayString(display), screen}];
   if (configs.empty() && gl::open_screen())
      configs = make_configs(display, screen);
   return configs;
}

using config_request = std::map<int, int>;

bool satisfies(const config &settings, const config_request &request)
{
   const auto id = request.find(GLX_FBCONFIG_ID);
   if (id != request.end() && id->second != dont_care)
      return settings.id == id->second;
   return std::ranges::all_of(attributes_of(settings), [&](const config_attribute &row) {
      const int wanted = request.contains(row.name) ? request.at(row.name) : row.wanted;
      switch (wanted == dont_care ? criterion::ignored : row.match) {
      case criterion::at_least: return row.value >= wanted;
      case criterion::exact: return row.value == wanted;
      case criterion::mask: return (row.value & wanted) == wanted;
      default: return true;
      }
   });
}

/// In the order of section 3.3.3.
std::vector<const config *> choose_configs(Display *display, int screen,
                                           const config_request &request)
{
   const auto counted = [&](int name, unsigned bits) {
      return request.contains(name) && request.at(name) > 0 ? int(bits) : 0;
   };
   std::vector<const config *> chosen;
   for (const config &settings : configs_of(display, screen)) {
      if (satisfies(settings, request))
         chosen.push_back(&settings);
   }
   std::ranges::sort(chosen, {}, [&](const config *settings) {
      const gl::surface_config &buffers = settings->buffers;
      const int colors =
         counted(GLX_RED_SIZE, buffers.red_bits) + counted(GLX_GREEN_SIZE, buffers.green_bits()) +
         counted(GLX_BLUE_SIZE, buffers.red_bits) + counted(GLX_ALPHA_SIZE, buffers.alpha_bits);
      return std::tuple(-colors, buffers.color_bits(), buffers.is_double_buffered, buffers.samples,
                        buffers.depth_bits > 0, -buffers.depth_bits, buffers.stencil_bits);
   });
   return chosen;
}

/// For XFree.
GLXFBConfig *return_configs(const std::vector<const config *> &chosen, int *count)
{
   auto *list = chosen.empty()
                   ? nullptr
                   : static_cast<GLXFBConfig *>(malloc(chosen.size() * sizeof(GLXFBConfig)));
   *count = list ? int(chosen.size()) : 0;
   for (int index = 0; index < *count; index++)
      list[index] = reinterpret_cast<GLXFBConfig>(const_cast<config *>(chosen[index]));
   return list;
}

XVisualInfo *describe_visual(Display *display, const config &settings)
{
   XVisualInfo wanted{.visualid = settings.visual};
   int count = 0;
   return XGetVisualInfo(display, VisualIDMask, &wanted, &count);
}

int query_config(const config &settings, int name, int *value)
{
   const auto attributes = attributes_of(settings);
   const auto found = std::ranges::find(attributes, name, &config_attribute::name);
   if (found == attributes.end())
      return GLX_BAD_ATTRIBUTE;
   *value = found->value;
   return Success;
}

} // namespace

// libglvnd has checked that it is one of this vendor's.
const config &config_of(GLXFBConfig handle)
{
   return *reinterpret_cast<const config *>(handle);
}

const config *find_config(Display *display, int screen, VisualID visual)
{
   const std::span<const config> configs = configs_of(display, screen);
   const auto found = std::ranges::find(configs, visual, &config::visual);
   if (found != configs.end())
      return &*found;
   return !configs.empty() && gallium::can_show_on_visual(XGetXCBConnection(display), visual)
             ? &configs[0]
             : nullptr;
}

std::vector<std::pair<int, int>> read_attributes(const int *list)
{
   std::vector<std::pair<int, int>> attributes;
   for (; list && list[0] != None; list += 2)
      attributes.emplace_back(list[0], list[1]);
   return attributes;
}

GLXFBConfig *api::GetFBConfigs(Display *display, int screen, int *count)
{
   return return_configs(choose_configs(display, screen, {{GLX_DRAWABLE_TYPE, 0}}), count);
}

GLXFBConfig *api::ChooseFBConfig(Display *display, int screen, const int *list, int *count)
{
   config_request request;
   for (const auto &[name, value] : read_attributes(list))
      request[name] = value;
   return return_configs(choose_configs(display, screen, request), count);
}

XVisualInfo *api::ChooseVisual(Display *display, int screen, int *list)
{
   config_request request{{GLX_RGBA, False}, {GLX_DOUBLEBUFFER, False}};
   while (list && *list != None) {
      const int name = *list++;
      const bool is_flag =
         name == GLX_USE_GL || name == GLX_RGBA || name == GLX_DOUBLEBUFFER || name == GLX_STEREO;
      request[name] = is_flag ? True : *list++;
   }
   for (const config *settings : choose_configs(display, screen, request)) {
      if (find_config(display, screen, settings->visual) == settings)
         return describe_visual(display, *settings);
   }
   return nullptr;
}

XVisualInfo *api::GetVisualFromFBConfig(Display *display, GLXFBConfig handle)
{
   return describe_visual(display, config_of(handle));
}

int api::GetFBConfigAttrib(Display *, GLXFBConfig handle, int name, int *value)
{
   return query_config(config_of(handle), name, value);
}

int api::GetConfig(Display *display, XVisualInfo *visual, int name, int *value)
{
   if (const config *settings = find_config(display, visual->screen, visual->visualid))
      return query_config(*settings, name, value);
   *value = False;
   return name == GLX_USE_GL ? Success : GLX_BAD_VISUAL;
}

} // namespace tepui::glx
