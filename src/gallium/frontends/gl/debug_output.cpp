// KHR_debug: messages, groups and labels.

#include "gallium/frontends/gl/debug_output.h"

#include "gallium/frontends/gl/draw/feedback.h"
#include "gallium/frontends/gl/framebuffers/framebuffer.h"
#include "gallium/frontends/gl/program_interface.h"
#include "gallium/frontends/gl/queries.h"

#include <cstring>

namespace tepui::gl {
namespace {

/// GL_DONT_CARE is allowed only in a rule.
void check_kinds(GLenum source, GLenum type, GLenum severity, bool is_rule)
{
   const auto check = [&](const char *what, GLenum value, bool is_valid) {
      if (!is_valid && !(is_rule && value == GL_DONT_CARE))
         fail_enum(what, value);
   };
   check("source", source,
         is_rule ? source >= GL_DEBUG_SOURCE_API && source <= GL_DEBUG_SOURCE_OTHER
                 : is_any_of(source, GL_DEBUG_SOURCE_APPLICATION, GL_DEBUG_SOURCE_THIRD_PARTY));
   check("type", type,
         (type >= GL_DEBUG_TYPE_ERROR && type <= GL_DEBUG_TYPE_OTHER) ||
            (type >= GL_DEBUG_TYPE_MARKER && type <= GL_DEBUG_TYPE_POP_GROUP));
   check("severity", severity,
         is_any_of(severity, GL_DEBUG_SEVERITY_HIGH, GL_DEBUG_SEVERITY_MEDIUM,
                   GL_DEBUG_SEVERITY_LOW, GL_DEBUG_SEVERITY_NOTIFICATION));
}

/// A negative length means that it ends at a null.
std::string take_string(const GLchar *text, GLsizei length, size_t limit)
{
   const size_t size = !text ? 0 : length < 0 ? strlen(text) : size_t(length);
   check_value(size < limit, "the text is too long");
   return {text, text + size};
}

void add_rule(debug_output &debug, const debug_rule &rule)
{
   std::vector<debug_rule> &rules = debug.groups.back().rules;
   std::erase_if(rules, [&](const debug_rule &older) { return rule.covers(older); });
   rules.push_back(rule);
}

object &labelled_object(context &gl, GLenum identifier, GLuint name)
{
   constexpr GLenum missing = GL_INVALID_VALUE;
   switch (identifier) {
   case GL_BUFFER: return *gl.shared->buffers.at(name, missing);
   case GL_TEXTURE: return *gl.shared->textures.at(name, missing);
   case GL_SAMPLER: return *gl.shared->samplers.at(name, missing);
   case GL_RENDERBUFFER: return *gl.shared->renderbuffers.at(name, missing);
   case GL_FRAMEBUFFER: return *gl.framebuffers.at(name, missing);
   case GL_VERTEX_ARRAY: return *gl.vertex_arrays.at(name, missing);
   case GL_QUERY: return *gl.queries.at(name, missing);
   case GL_TRANSFORM_FEEDBACK: return named_feedback(gl, name, missing);
   case GL_SHADER:
   case GL_PROGRAM:
   case GL_PROGRAM_PIPELINE: {
      object *found = find_program_object(gl, identifier, name);
      check_value(found, "there is no such object");
      return *found;
   }
   default: fail_enum("kind of object", identifier);
   }
}

object &labelled_sync(context &gl, const void *handle)
{
   object *found = find_sync(gl, handle).get();
   check_value(found, "it is not a sync object");
   return *found;
}

void return_label(const object &source, GLsizei room, GLsizei *length, GLchar *label)
{
   return_string(source.label, room, length, label);
   if (length && (!label || room == 0))
      *length = GLsizei(source.label.size());
}

} // namespace

bool debug_rule::covers(const debug_rule &other) const
{
   return is_any_of(source, GL_DONT_CARE, other.source) &&
          is_any_of(type, GL_DONT_CARE, other.type) &&
          is_any_of(severity, GL_DONT_CARE, other.severity) && (!id || id == other.id);
}

debug_output::debug_output() : groups(1)
{
   groups[0].rules.push_back({GL_DONT_CARE, GL_DONT_CARE, GL_DEBUG_SEVERITY_LOW, {}, false});
}

void debug_output::send(debug_message message)
{
   bool is_wanted = is_enabled;
   for (const debug_rule &rule : groups.back().rules) {
      if (is_enabled && rule.covers({message.source, message.type, message.severity, message.id}))
         is_wanted = rule.is_enabled;
   }
   if (!is_wanted)
      return;
   message.text.resize(std::min<size_t>(message.text.size(), limits::max_debug_message_length - 1));
   if (callback)
      callback(message.source, message.type, message.id, message.severity,
               GLsizei(message.text.size()), message.text.c_str(), callback_data);
   else if (log.size() < limits::max_debug_messages)
      log.push_back(std::move(message));
}

void api::DebugMessageCallback(context &gl, GLDEBUGPROC callback, const void *data)
{
   gl.debug.callback = callback;
   gl.debug.callback_data = data;
}

void api::DebugMessageControl(context &gl, GLenum source, GLenum type, GLenum severity,
                              GLsizei count, const GLuint *ids, GLboolean is_enabled)
{
   check_kinds(source, type, severity, true);
   if (counted(count, ids).empty())
      return add_rule(gl.debug, {source, type, severity, {}, bool(is_enabled)});
   check_operation(source != GL_DONT_CARE && type != GL_DONT_CARE && severity == GL_DONT_CARE,
                   "ids need a source and a type, and no severity");
   for (const GLuint id : counted(count, ids))
      add_rule(gl.debug, {source, type, severity, id, bool(is_enabled)});
}

void api::DebugMessageInsert(context &gl, GLenum source, GLenum type, GLuint id, GLenum severity,
                             GLsizei length, const GLchar *text)
{
   check_kinds(source, type, severity, false);
   gl.debug.send(
      {source, type, id, severity, take_string(text, length, limits::max_debug_message_length)});
}

GLuint api::GetDebugMessageLog(context &gl, GLuint count, GLsizei room, GLenum *sources,
                               GLenum *types, GLuint *ids, GLenum *severities, GLsizei *lengths,
                               GLchar *texts)
{
   check_value(!texts || room >= 0, "the size is negative");
   GLuint fetched = 0;
   const auto put = [&](auto *values, auto value) {
      if (values)
         values[fetched] = value;
   };
   for (; fetched < count && !gl.debug.log.empty(); fetched++) {
      const debug_message &message = gl.debug.log.front();
      const auto length = GLsizei(message.text.size() + 1);
      if (texts) {
         if (length > room)
            break;
         texts = std::copy_n(message.text.c_str(), length, texts);
         room -= length;
      }
      put(sources, message.source);
      put(types, message.type);
      put(ids, message.id);
      put(severities, message.severity);
      put(lengths, length);
      gl.debug.log.pop_front();
   }
   return fetched;
}

void api::PushDebugGroup(context &gl, GLenum source, GLuint id, GLsizei length, const GLchar *text)
{
   check_kinds(source, GL_DEBUG_TYPE_PUSH_GROUP, GL_DEBUG_SEVERITY_NOTIFICATION, false);
   const debug_message message{source, GL_DEBUG_TYPE_PUSH_GROUP, id, GL_DEBUG_SEVERITY_NOTIFICATION,
                               take_string(text, length, limits::max_debug_message_length)};
   if (gl.debug.groups.size() == limits::max_debug_groups)
      fail(GL_STACK_OVERFLOW, "there are too many debug groups");
   gl.debug.groups.push_back({message, gl.debug.groups.back().rules});
   gl.debug.send(message);
}

void api::PopDebugGroup(context &gl)
{
   if (gl.debug.groups.size() == 1)
      fail(GL_STACK_UNDERFLOW, "no debug group was pushed");
   debug_message message = std::move(gl.debug.groups.back().pushed);
   message.type = GL_DEBUG_TYPE_POP_GROUP;
   gl.debug.groups.pop_back();
   gl.debug.send(std::move(message));
}

void api::ObjectLabel(context &gl, GLenum identifier, GLuint name, GLsizei length,
                      const GLchar *label)
{
   labelled_object(gl, identifier, name).label =
      take_string(label, length, limits::max_label_length);
}

void api::ObjectPtrLabel(context &gl, const void *handle, GLsizei length, const GLchar *label)
{
   labelled_sync(gl, handle).label = take_string(label, length, limits::max_label_length);
}

void api::GetObjectLabel(context &gl, GLenum identifier, GLuint name, GLsizei room, GLsizei *length,
                         GLchar *label)
{
   return_label(labelled_object(gl, identifier, name), room, length, label);
}

void api::GetObjectPtrLabel(context &gl, const void *handle, GLsizei room, GLsizei *length,
                            GLchar *label)
{
   return_label(labelled_sync(gl, handle), room, length, label);
}

} // namespace tepui::gl
