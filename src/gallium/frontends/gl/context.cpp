#include "gallium/frontends/gl/context.h"

#include "gallium/frontends/gl/draw/draw.h"
#include "gallium/frontends/gl/draw/feedback.h"
#include "gallium/frontends/gl/queries.h"

#include <cstdlib>

namespace tepui::gl {
namespace {

bool is_real_version(const context_request &request)
{
   // The highest minor version of each major one.
   constexpr unsigned desktop[] = {5, 1, 3, 6};
   constexpr unsigned es[] = {0, 0, 2, 0};
   const bool is_es = request.profile == api_profile::es;
   return request.major >= (is_es ? 2 : 1) && request.major <= 4 &&
          request.minor <= (is_es ? es : desktop)[request.major - 1];
}

std::shared_ptr<screen> open_first_adapter()
{
   for (std::unique_ptr<gallium::adapter> &found : gallium::find_adapters()) {
      if (highest_level(api_profile::compatibility, found->supported()).version)
         return std::make_shared<screen>(std::move(found));
   }
   return nullptr;
}

} // namespace

context::context(std::shared_ptr<screen> opened, std::shared_ptr<share_group> group,
                 const api_level &level, const context_flags &flags)
   : dispatcher(level, *this, group->mutex), display(std::move(opened)), device(*display->device),
     shared(std::move(group)), flags(flags),
     commands(*display, {.scope_ending = [this] { suspend_capture(*this); },
                         .batch_ending = [this] { suspend_queries(*this); },
                         .batch_started =
                            [this] {
                               invalidate(dirty_everything);
                               resume_queries(*this);
                            }})
{
   debug.is_enabled = flags.is_debug;
   color.encodes_srgb = has_seamless_cubes = is_es() && version >= 30;
   if (is_compatibility()) {
      color.clamps_vertices = GL_TRUE;
      color.clamps_fragments = GL_FIXED_ONLY;
   }
   current_attributes[color_slot].floats = {1, 1, 1, 1};
   current_attributes[normal_slot].floats = {0, 0, 1, 1};
   for (image_unit &unit : image_units)
      unit.format = is_es() ? GL_R32UI : GL_R8;

   arrays = default_arrays = std::make_shared<vertex_array>();
   feedback = default_feedback = std::make_shared<feedback_object>();
   draw_framebuffer = window_draw = std::make_shared<framebuffer>();
   read_framebuffer = window_read = std::make_shared<framebuffer>();
   drawing = std::make_shared<draw_cache>();
   const std::lock_guard lock(shared->mutex);
   create_program_state(*this);
}

context::~context()
{
   // Other contexts may be about to use what this one has written, or has bound.
   run_guarded([this] {
      commands.finish();
      programs = nullptr;
   });
}

void dispatcher::raise(GLenum code, std::string_view message)
{
   static const bool prints = getenv("TEPUI_GL_DEBUG") != nullptr;
   if (owner.error == GL_NO_ERROR)
      owner.error = code;
   owner.is_lost |= code == GL_CONTEXT_LOST;
   if (prints)
      fmt::print(stderr, "tepui: error {:#06x} in {}: {}\n", code, call_name(), message);
   if (owner.debug.is_enabled)
      owner.debug.send({GL_DEBUG_SOURCE_API, GL_DEBUG_TYPE_ERROR, code, GL_DEBUG_SEVERITY_HIGH,
                        fmt::format("{}: {}", call_name(), message)});
}

void return_string(std::string_view text, GLsizei room, GLsizei *length, GLchar *destination)
{
   check_value(room >= 0, "the size is negative");
   size_t copied = 0;
   if (destination && room > 0) {
      copied = text.copy(destination, room - 1);
      destination[copied] = 0;
   }
   if (length)
      *length = GLsizei(copied);
}

std::shared_ptr<screen> open_screen()
{
   // Never destroyed, as a thread may be drawing while the process exits.
   static const auto *opened = new std::shared_ptr<screen>(open_first_adapter());
   return *opened;
}

std::shared_ptr<context> create_context(std::shared_ptr<screen> display, context_request request,
                                        const context *shared)
{
   if (!is_real_version(request))
      return nullptr;
   const unsigned version = request.major * 10 + request.minor;
   const bool is_forward = request.flags.is_forward_compatible;
   if (request.profile != api_profile::es && version < 32)
      request.profile = is_forward ? api_profile::core : api_profile::compatibility;

   const api_level level = highest_level(request.profile, display->adapter->supported());
   if (level.version < version || (is_forward && (version < 30 || level.is_es())) ||
       (shared && (shared->display != display ||
                   shared->flags.notifies_of_reset != request.flags.notifies_of_reset)))
      return nullptr;
   return std::make_shared<context>(std::move(display),
                                    shared ? shared->shared : std::make_shared<share_group>(),
                                    level, request.flags);
}

void flush(context &gl, bool waits)
{
   gl.run_guarded([&] { waits ? api::Finish(gl) : api::Flush(gl); });
}

uint64_t flush_to_fence(context &gl)
{
   gl.run_guarded([&] { gl.commands.flush(); });
   return gl.display->last_submitted();
}

void api::Flush(context &gl)
{
   show_front_buffer(gl);
   gl.commands.flush();
}

void api::Finish(context &gl)
{
   show_front_buffer(gl);
   gl.commands.finish();
}

GLenum api::GetError(context &gl)
{
   return std::exchange(gl.error, GL_NO_ERROR);
}

GLenum api::GetGraphicsResetStatus(context &gl)
{
   return gl.is_lost && gl.flags.notifies_of_reset ? GL_UNKNOWN_CONTEXT_RESET : GL_NO_ERROR;
}

} // namespace tepui::gl
