// The default framebuffer, and what the window systems do with it.

#include "gallium/frontends/gl/framebuffers/blit.h"
#include "gallium/frontends/gl/framebuffers/framebuffer.h"
#include "gallium/frontends/gl/textures/conversion.h"

namespace tepui::gl {
namespace {

thread_local context *current_context = nullptr;

/// The device may compile while it runs, so it must be idle before LLVM's statics are destroyed.
/// Only a thread's own destructors come that early in exit(). What is not yet flushed would be
/// run by an exit handler that releases the context.
struct exit_guard {
   ~exit_guard()
   {
      if (current_context)
         flush_to_fence(*current_context);
      open_screen()->drain();
   }
};

/// Blue comes first, as X has it.
const internal_format &window_color_format(const surface_config &config)
{
   constexpr uint8_t uses = internal_format::es_rendered;
   static constexpr internal_format formats[] = {
      {GL_RGB8, GL_RGB, VK_FORMAT_B8G8R8A8_UNORM, uses, {GL_UNSIGNED_BYTE}},
      {GL_RGBA8, GL_RGBA, VK_FORMAT_B8G8R8A8_UNORM, uses, {GL_UNSIGNED_BYTE}},
      {GL_SRGB8, GL_RGB, VK_FORMAT_B8G8R8A8_SRGB, uses, {GL_UNSIGNED_BYTE}},
      {GL_SRGB8_ALPHA8, GL_RGBA, VK_FORMAT_B8G8R8A8_SRGB, uses, {GL_UNSIGNED_BYTE}},
   };
   return config.red_bits == 5 ? sized_format(GL_RGB565)
                               : formats[config.is_srgb * 2 + (config.alpha_bits > 0)];
}

const internal_format &window_depth_format(const surface_config &config)
{
   return sized_format(config.stencil_bits       ? GL_DEPTH24_STENCIL8
                       : config.depth_bits == 16 ? GL_DEPTH_COMPONENT16
                                                 : GL_DEPTH_COMPONENT24);
}

/// Returns whether it had to be allocated.
bool fit_buffer(context &gl, const drawable &window, std::shared_ptr<renderbuffer> &fitted,
                const internal_format &format)
{
   const VkExtent3D extent{std::max(window.extent.width, 1U), std::max(window.extent.height, 1U),
                           1};
   picture contents{&format, format.name,          int32_t(extent.width), int32_t(extent.height),
                    1,       window.config.samples};
   if (fitted && fitted->contents.width == contents.width &&
       fitted->contents.height == contents.height)
      return false;
   contents.storage = allocate_image(
      gl.device,
      {.format = format.storage, .extent = extent, .samples = std::max(contents.samples, 1U)});
   if (!fitted)
      fitted = std::make_shared<renderbuffer>();
   fitted->contents = contents;
   framebuffer_changed(gl);
   return true;
}

void copy_back_to_front(context &gl, const drawable &window)
{
   if (window.front && window.back) {
      const picture &back = window.back->contents;
      copy_slice(gl, {&back}, back.whole(), {&window.front->contents}, 0, 0,
                 VK_IMAGE_ASPECT_COLOR_BIT);
   }
}

bool selects_front(GLenum selected)
{
   return !is_any_of(selected, GL_NONE, GL_BACK, GL_BACK_LEFT);
}

void fit_buffers(context &gl, drawable &window, bool needs_front)
{
   const internal_format &color = window_color_format(window.config);
   if (window.config.is_double_buffered)
      fit_buffer(gl, window, window.back, color);
   if ((needs_front || window.front || !window.back) && fit_buffer(gl, window, window.front, color))
      copy_back_to_front(gl, window);
   if (window.config.depth_bits)
      fit_buffer(gl, window, window.depth_stencil, window_depth_format(window.config));
}

void follow_extent(context &gl, drawable &window, std::optional<VkExtent2D> extent)
{
   constexpr uint32_t largest = limits::max_texture_size;
   if (extent)
      window.extent = {std::min(extent->width, largest), std::min(extent->height, largest)};
   fit_buffers(gl, window, false);
}

void show(context &gl, drawable &window, const picture &shown)
{
   const slice_reader reader(gl, {&shown}, VK_IMAGE_ASPECT_COLOR_BIT, shown.whole());
   texel_rows rows = reader.rows;
   std::vector<std::byte> converted;
   if (const format_info &wanted = info_of(VK_FORMAT_B8G8R8A8_UNORM); rows.format != &wanted) {
      converted.resize(packed_bytes(wanted, shown.width, shown.height));
      rows = packed_rows(wanted, converted.data(), shown.width);
      convert_rows(reader.rows, rows, shown.width, shown.height, {});
   }
   follow_extent(
      gl, window,
      window.native->show(rows.data, rows.pitch, {uint32_t(shown.width), uint32_t(shown.height)}));
}

void bind_window(context &gl, framebuffer &target, std::shared_ptr<drawable> window)
{
   // A selection lasts from surface to surface, unless the new one lacks the buffer.
   const bool is_like_last =
      window && target.window &&
      window->config.is_double_buffered == target.window->config.is_double_buffered;
   if (!is_like_last) {
      const GLenum first = !window                                           ? GL_NONE
                           : window->config.is_double_buffered || gl.is_es() ? GL_BACK
                                                                             : GL_FRONT;
      target.draw_buffers = {first};
      target.read_buffer = first;
   }
   target.window = std::move(window);
   target.attachments = {};
   resize_window(gl, target);
   attach_window_buffers(gl, target);
   framebuffer_changed(gl);
}

void set_first_viewport(context &gl, VkExtent2D extent)
{
   for (viewport_settings &viewport : gl.viewports) {
      viewport.box = {0, 0, float(extent.width), float(extent.height)};
      viewport.scissor = {0, 0, GLint(extent.width), GLint(extent.height)};
   }
   gl.has_had_surface = true;
   gl.invalidate(dirty_viewport);
}

} // namespace

void attach_window_buffers(context &gl, framebuffer &target)
{
   drawable *window = target.window.get();
   if (!window)
      return;
   fit_buffers(gl, *window,
               selects_front(target.read_buffer) ||
                  std::ranges::any_of(target.draw_buffers, selects_front));
   target.attachments[front_attachment].renderbuffer_source = window->front;
   target.attachments[back_attachment].renderbuffer_source = window->back;
   target.attachments[depth_attachment].renderbuffer_source = window->depth_stencil;
   if (window->config.stencil_bits)
      target.attachments[stencil_attachment].renderbuffer_source = window->depth_stencil;
}

void resize_window(context &gl, framebuffer &target)
{
   if (target.window && target.window->native)
      follow_extent(gl, *target.window, target.window->native->extent());
}

void show_front_buffer(context &gl)
{
   const framebuffer &target = *gl.window_draw;
   drawable *window = target.window.get();
   if (!window || !window->front)
      return;
   // One output cannot go to two buffers, so what is meant for both is drawn to the back one.
   if (is_any_of(target.draw_buffers[0], GL_FRONT_AND_BACK, GL_LEFT))
      copy_back_to_front(gl, *window);
   const std::shared_ptr<const fence> &last_write = window->front->contents.storage->last_write;
   if (window->native && std::exchange(window->shown_write, last_write) != last_write)
      show(gl, *window, window->front->contents);
}

std::vector<surface_config> surface_configs()
{
   constexpr std::pair<uint8_t, uint8_t> colors[] = {{8, 8}, {8, 0}, {5, 0}};
   constexpr std::pair<uint8_t, uint8_t> depths[] = {{0, 0}, {16, 0}, {24, 0}, {24, 8}};
   std::vector<surface_config> configs;
   for (const uint8_t samples : {0, limits::max_samples}) {
      for (const auto &[red, alpha] : colors) {
         for (const auto &[depth, stencil] : depths)
            configs.push_back({red, alpha, depth, stencil, samples});
      }
   }
   return configs;
}

void make_current(context *current, std::shared_ptr<drawable> drawn, std::shared_ptr<drawable> read)
{
   if (current_context && current_context->flags.flushes_on_release)
      flush(*current_context, false);
   current_context = current;
   set_current_dispatcher(current);
   if (!current)
      return;
   thread_local const exit_guard guard;
   context &gl = *current;
   gl.run_guarded([&] {
      bind_window(gl, *gl.window_draw, drawn);
      bind_window(gl, *gl.window_read, read);
      if (drawn && !gl.has_had_surface)
         set_first_viewport(gl, drawn->extent);
   });
}

void swap_buffers(context &gl, drawable &shown)
{
   gl.run_guarded([&] {
      copy_back_to_front(gl, shown);
      gl.commands.flush();
      if (const renderbuffer *last = (shown.back ? shown.back : shown.front).get();
          last && shown.native)
         show(gl, shown, last->contents);
   });
}

} // namespace tepui::gl
