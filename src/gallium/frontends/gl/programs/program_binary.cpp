// A program binary holds what was linked, not machine code: code depends on state that is known
// only at a draw, and linking takes a small part of the time that generating it does.

#include "gallium/frontends/gl/programs/program_objects.h"
#include "util/build_key.h"

#include <xxhash.h>

namespace tepui::gl {
namespace {

/// Its length is always the same.
std::string header_for(std::string_view body)
{
   return fmt::format("Tepui program 1 {} {:016x}\n", build_key(),
                      XXH3_64bits(body.data(), body.size()));
}

/// Writing and reading are one walk, with either of these.
struct binary_writer {
   void number(auto &value)
   {
      const auto wide = uint64_t(value);
      bytes.append(reinterpret_cast<const char *>(&wide), sizeof(wide));
   }
   void size(auto &items)
   {
      size_t count = items.size();
      number(count);
   }
   void text(std::string &value)
   {
      size(value);
      bytes += value;
   }

   std::string bytes;
};

/// Past the end it reads zeros.
struct binary_reader {
   template <typename Number>
   void number(Number &value)
   {
      uint64_t wide = 0;
      bytes.remove_prefix(bytes.copy(reinterpret_cast<char *>(&wide), sizeof(wide)));
      value = Number(wide);
   }
   void size(auto &items)
   {
      size_t count = 0;
      number(count);
      items.resize(std::min(count, bytes.size()));
   }
   void text(std::string &value)
   {
      size(value);
      bytes.remove_prefix(bytes.copy(value.data(), value.size()));
   }

   std::string_view bytes;
};

void transfer(auto &stream, link_request &request)
{
   stream.size(request.shaders);
   for (std::shared_ptr<const shader_source> &shared : request.shaders) {
      shader_source shader = shared ? *shared : shader_source();
      stream.number(shader.stage);
      stream.text(shader.text);
      stream.number(shader.is_spirv);
      stream.text(shader.entry_point);
      stream.size(shader.specializations);
      for (specialization_value &value : shader.specializations) {
         stream.number(value.id);
         stream.number(value.bits);
      }
      shared = std::make_shared<shader_source>(std::move(shader));
   }
   for (std::vector<bound_location> *locations : {&request.attributes, &request.fragment_outputs}) {
      stream.size(*locations);
      for (bound_location &bound : *locations) {
         stream.text(bound.name);
         stream.number(bound.location);
         stream.number(bound.blend_index);
      }
   }
   stream.size(request.feedback_varyings);
   for (std::string &name : request.feedback_varyings)
      stream.text(name);
   stream.number(request.has_separate_feedback_buffers);
   stream.number(request.is_separable);
   stream.number(request.is_binary_wanted);
}

} // namespace

std::string save_program(const executable &linked)
{
   link_request request = linked.request;
   binary_writer writer;
   transfer(writer, request);
   return header_for(writer.bytes) + writer.bytes;
}

void api::GetProgramBinary(context &gl, GLuint program, GLsizei room, GLsizei *length,
                           GLenum *format, void *binary)
{
   check_value(room >= 0, "the size of the buffer is negative");
   const std::string bytes = save_program(executable_named(gl, program));
   check_operation(bytes.size() <= size_t(room), "the buffer is too small for the binary");
   bytes.copy(static_cast<char *>(binary), bytes.size());
   *format = program_binary_format;
   if (length)
      *length = GLsizei(bytes.size());
}

void api::ProgramBinary(context &gl, GLuint program, GLenum format, const void *binary,
                        GLsizei length)
{
   const std::shared_ptr<program_object> target = program_named(gl, program);
   check_value(length >= 0, "the length is negative");
   check_operation(!is_captured_from(gl, *target), "transform feedback is using the program");
   if (format != program_binary_format) {
      install_executable(gl, *target, nullptr);
      fail_enum("format of program binaries", format);
   }

   const std::string_view bytes(static_cast<const char *>(binary), length);
   binary_reader reader{bytes.substr(std::min(header_for("").size(), bytes.size()))};
   if (!bytes.starts_with(header_for(reader.bytes))) {
      target->log = "error: the binary is damaged, or from another driver or build\n";
      return install_executable(gl, *target, nullptr);
   }
   auto made = std::make_shared<linked_program>();
   transfer(reader, made->request);
   const bool is_linked = link_executable(*made, gl.programs->profile, target->log);
   made->request.is_binary_wanted |= target->request.is_binary_wanted;
   if (is_linked)
      target->request.is_separable = made->request.is_separable;
   install_executable(gl, *target, is_linked ? made : nullptr);
}

} // namespace tepui::gl
