#include "gallium/frontends/gl/draw/feedback.h"

#include "gallium/frontends/gl/program_interface.h"

namespace tepui::gl {
namespace {

auto counter_addresses(context &gl, const capture &running)
{
   gl.commands.use(running.counters, access::write);
   std::array<gallium::device_address, gallium::max_feedback_buffers> addresses;
   for (unsigned index = 0; index < addresses.size(); index++)
      addresses[index] = running.counters->memory->address + index * sizeof(uint32_t);
   return addresses;
}

/// Ending the scope also orders what reads the buffers after their writes.
void stop_capture(context &gl)
{
   if (gl.feedback->is_running)
      gl.commands.end_scope();
}

const buffer_binding &feedback_binding(context &gl, GLuint name, GLuint index)
{
   const feedback_object &source = named_feedback(gl, name);
   check_value(index < source.buffers.size(), "there is no such binding");
   return source.buffers[index];
}

} // namespace

bool is_capturing(const context &gl)
{
   return gl.feedback->is_active && !gl.feedback->is_paused;
}

bool is_captured_from(const context &gl, const object &program)
{
   return std::ranges::count(gl.captured_programs, &program) > 0;
}

feedback_object &named_feedback(context &gl, GLuint name, GLenum error)
{
   return name ? *gl.feedback_objects.at(name, error) : *gl.default_feedback;
}

void resume_capture(context &gl)
{
   feedback_object &feedback = *gl.feedback;
   if (feedback.is_running)
      return;
   std::array<gallium::buffer_range, gallium::max_feedback_buffers> ranges{};
   for (unsigned index = 0; index < ranges.size(); index++) {
      if (feedback.current.strides[index])
         ranges[index] = use_buffer(gl, feedback.buffers[index], access::write);
   }
   gl.commands.encoder().begin_feedback(ranges, counter_addresses(gl, feedback.current));
   feedback.is_running = true;
}

void suspend_capture(context &gl)
{
   if (std::exchange(gl.feedback->is_running, false))
      gl.commands.encoder().end_feedback(counter_addresses(gl, gl.feedback->current));
}

void api::GenTransformFeedbacks(context &gl, GLsizei count, GLuint *names)
{
   gl.feedback_objects.reserve(count, names);
}

void api::CreateTransformFeedbacks(context &gl, GLsizei count, GLuint *names)
{
   gl.feedback_objects.create(count, names);
}

void api::DeleteTransformFeedbacks(context &gl, GLsizei count, const GLuint *names)
{
   for (const GLuint name : counted(count, names)) {
      const feedback_object *found = gl.feedback_objects.find(name).get();
      check_operation(!found || !found->is_active, "the transform feedback object is active");
   }
   for (const GLuint name : counted(count, names)) {
      if (gl.feedback_objects.remove(name) == gl.feedback)
         gl.feedback = gl.default_feedback;
   }
}

GLboolean api::IsTransformFeedback(context &gl, GLuint name)
{
   return gl.feedback_objects.find(name) != nullptr;
}

void api::BindTransformFeedback(context &gl, GLenum target, GLuint name)
{
   if (target != GL_TRANSFORM_FEEDBACK)
      fail_enum("target", target);
   check_operation(!is_capturing(gl), "transform feedback is active");
   gl.feedback = name ? gl.feedback_objects.realize(name, true) : gl.default_feedback;
}

void api::BeginTransformFeedback(context &gl, GLenum mode)
{
   if (!is_any_of(mode, GL_POINTS, GL_LINES, GL_TRIANGLES))
      fail_enum("primitive mode", mode);
   feedback_object &feedback = *gl.feedback;
   check_operation(!feedback.is_active, "transform feedback is active already");
   const pipeline_summary *pipeline = summarize_pipeline(gl);
   check_operation(pipeline && std::ranges::max(pipeline->feedback_strides) > 0,
                   "the program captures nothing");
   for (unsigned index = 0; index < feedback.buffers.size(); index++)
      check_operation(!pipeline->feedback_strides[index] || feedback.buffers[index].source,
                      "a buffer that captures is not bound");

   feedback.current = {allocate_storage(gl, sizeof(capture::strides)), pipeline->feedback_strides,
                       pipeline->feedback_streams};
   feedback.is_active = true;
   feedback.mode = mode;
   feedback.program = pipeline->feedback_program;
   gl.captured_programs.push_back(feedback.program);
   // Earlier draws may read what is about to be written.
   gl.commands.end_scope();
}

void api::EndTransformFeedback(context &gl)
{
   feedback_object &feedback = *gl.feedback;
   check_operation(feedback.is_active, "transform feedback is not active");
   stop_capture(gl);
   gl.captured_programs.erase(std::ranges::find(gl.captured_programs, feedback.program));
   feedback.is_active = feedback.is_paused = false;
   feedback.last = std::move(feedback.current);
}

void api::PauseTransformFeedback(context &gl)
{
   check_operation(is_capturing(gl), "transform feedback is not active, or is paused");
   stop_capture(gl);
   gl.feedback->is_paused = true;
}

void api::ResumeTransformFeedback(context &gl)
{
   check_operation(gl.feedback->is_paused, "transform feedback is not paused");
   const pipeline_summary *pipeline = summarize_pipeline(gl);
   check_operation(pipeline && pipeline->feedback_program == gl.feedback->program,
                   "the program is not the one that capturing began with");
   gl.feedback->is_paused = false;
}

void api::GetTransformFeedbackiv(context &gl, GLuint name, GLenum parameter, GLint *value)
{
   const feedback_object &source = named_feedback(gl, name);
   if (!is_any_of(parameter, GL_TRANSFORM_FEEDBACK_ACTIVE, GL_TRANSFORM_FEEDBACK_PAUSED))
      fail_enum("parameter name", parameter);
   *value = parameter == GL_TRANSFORM_FEEDBACK_ACTIVE ? source.is_active : source.is_paused;
}

void api::GetTransformFeedbacki_v(context &gl, GLuint name, GLenum parameter, GLuint index,
                                  GLint *value)
{
   const buffer_binding &binding = feedback_binding(gl, name, index);
   if (parameter != GL_TRANSFORM_FEEDBACK_BUFFER_BINDING)
      fail_enum("parameter name", parameter);
   *value = GLint(name_of(binding.source));
}

void api::GetTransformFeedbacki64_v(context &gl, GLuint name, GLenum parameter, GLuint index,
                                    GLint64 *value)
{
   const buffer_binding &binding = feedback_binding(gl, name, index);
   if (!is_any_of(parameter, GL_TRANSFORM_FEEDBACK_BUFFER_START, GL_TRANSFORM_FEEDBACK_BUFFER_SIZE))
      fail_enum("parameter name", parameter);
   *value = parameter == GL_TRANSFORM_FEEDBACK_BUFFER_START ? binding.offset : binding.size;
}

} // namespace tepui::gl
