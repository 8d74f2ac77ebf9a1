#include "compiler/spirv/reader.h"
#include "gallium/frontends/gl/programs/program_objects.h"

namespace tepui::gl {

void compile_shader_object(context &gl, shader_object &shader, glsl::include_resolver &includes)
{
   check_operation(!shader.is_spirv, "the shader holds SPIR-V, which is specialized, not compiled");
   shader_source source{shader.stage, shader.source.value_or("")};
   const bool has_includes = gl.has(extension::ARB_shading_language_include);
   const bool is_compiled =
      compile_shader(source, gl.programs->profile, has_includes ? &includes : nullptr, shader.log);
   shader.compiled =
      is_compiled && shader.source ? std::make_shared<shader_source>(std::move(source)) : nullptr;
}

GLuint api::CreateShader(context &gl, GLenum type)
{
   return gl.shared->programs->names.add(
      std::make_shared<shader_object>(program_stages[stage_of_type(gl, type)]));
}

void api::DeleteShader(context &gl, GLuint shader)
{
   if (shader != 0)
      gl.shared->programs->names.remove(shader_named(gl, shader)->name);
}

GLboolean api::IsShader(context &gl, GLuint shader)
{
   return find_program_object(gl, GL_SHADER, shader) != nullptr;
}

void api::ShaderSource(context &gl, GLuint shader, GLsizei count, const GLchar *const *strings,
                       const GLint *lengths)
{
   const std::shared_ptr<shader_object> target = shader_named(gl, shader);
   check_value(strings != nullptr, "the array of strings is null");
   std::string text;
   for (const GLchar *const &part : counted(count, strings)) {
      check_operation(part != nullptr, "a string is null");
      const GLint length = lengths ? lengths[&part - strings] : -1;
      text += length < 0 ? std::string_view(part) : std::string_view(part, length);
   }
   target->source = std::move(text);
   if (std::exchange(target->is_spirv, false))
      target->compiled = nullptr;
}

void api::CompileShader(context &gl, GLuint shader)
{
   compile_shader_object(gl, *shader_named(gl, shader));
}

void api::ReleaseShaderCompiler(context &)
{
   // It is a hint, and the compiler holds nothing between compiles.
}

void api::ShaderBinary(context &gl, GLsizei count, const GLuint *shaders, GLenum format,
                       const void *binary, GLsizei length)
{
   const std::span<const char> bytes = counted(length, static_cast<const char *>(binary));
   std::vector<std::shared_ptr<shader_object>> targets;
   stage_mask stages = 0;
   for (const GLuint name : counted(count, shaders))
      targets.push_back(shader_named(gl, name));
   if (gl.known(format) != GL_SHADER_BINARY_FORMAT_SPIR_V)
      fail_enum("format of shader binaries", format);
   for (const std::shared_ptr<shader_object> &target : targets) {
      check_operation(!(stages & stage_bit(target->stage)), "two of the shaders are of one type");
      stages |= stage_bit(target->stage);
   }
   const std::string_view module(bytes.data(), bytes.size());
   check_value(is_spirv(module) && module.size() % 4 == 0, "the binary is not SPIR-V");
   for (const std::shared_ptr<shader_object> &target : targets) {
      target->source = module;
      target->is_spirv = true;
      target->compiled = nullptr;
   }
}

void api::SpecializeShader(context &gl, GLuint shader, const GLchar *entry_point, GLuint count,
                           const GLuint *ids, const GLuint *values)
{
   const std::shared_ptr<shader_object> target = shader_named(gl, shader);
   check_operation(target->is_spirv, "the shader holds no SPIR-V");
   check_operation(!target->compiled, "the shader has been specialized already");
   check_value(entry_point && *entry_point, "the entry point has no name");
   shader_source source{target->stage, *target->source, true, entry_point};
   const std::optional<std::vector<uint32_t>> known = specialization_ids(source, target->log);
   if (!known)
      fail(GL_INVALID_VALUE, "{}", target->log);
   for (GLuint i = 0; i < count; i++) {
      if (std::ranges::count(*known, ids[i]) == 0)
         fail(GL_INVALID_VALUE, "the module has no specialization constant {}", ids[i]);
      source.specializations.push_back({ids[i], values[i]});
   }
   if (compile_shader(source, gl.programs->profile, nullptr, target->log))
      target->compiled = std::make_shared<shader_source>(std::move(source));
}

void api::GetShaderiv(context &gl, GLuint shader, GLenum name, GLint *value)
{
   const std::shared_ptr<shader_object> asked = shader_named(gl, shader);
   switch (gl.known(name)) {
   case GL_SHADER_TYPE: *value = GLint(shader_types[index_of(asked->stage)]); break;
   case GL_DELETE_STATUS: *value = asked->is_deleted; break;
   case GL_COMPILE_STATUS: *value = asked->compiled != nullptr; break;
   case GL_INFO_LOG_LENGTH: *value = length_with_terminator(asked->log); break;
   case GL_SPIR_V_BINARY: *value = asked->is_spirv; break;
   case GL_SHADER_SOURCE_LENGTH:
      *value = asked->source && !asked->is_spirv ? GLint(asked->source->size() + 1) : 0;
      break;
   default: fail_enum("parameter of a shader", name);
   }
}

void api::GetShaderInfoLog(context &gl, GLuint shader, GLsizei room, GLsizei *length, GLchar *log)
{
   return_string(shader_named(gl, shader)->log, room, length, log);
}

void api::GetShaderSource(context &gl, GLuint shader, GLsizei room, GLsizei *length, GLchar *source)
{
   const std::shared_ptr<shader_object> asked = shader_named(gl, shader);
   return_string(asked->is_spirv ? "" : asked->source.value_or(""), room, length, source);
}

/// Every precision is computed in 32 bits.
void api::GetShaderPrecisionFormat(context &, GLenum type, GLenum format, GLint *range,
                                   GLint *precision)
{
   if (!is_any_of(type, GL_VERTEX_SHADER, GL_FRAGMENT_SHADER))
      fail_enum("type of shader", type);
   if (format < GL_LOW_FLOAT || format > GL_HIGH_INT)
      fail_enum("precision", format);
   const bool is_integer = format >= GL_LOW_INT;
   range[0] = is_integer ? 31 : 127;
   range[1] = is_integer ? 30 : 127;
   *precision = is_integer ? 0 : 23;
}

// ARB_shader_objects, where it differs from OpenGL 2.0

void api::DeleteObjectARB(context &gl, GLhandleARB handle)
{
   if (handle != 0)
      gl.shared->programs->names.remove(shader_or_program_named(gl, handle)->name);
}

GLhandleARB api::GetHandleARB(context &gl, GLenum name)
{
   if (name != GL_PROGRAM_OBJECT_ARB)
      fail_enum("kind of handle", name);
   return name_of(gl.programs->current);
}

void api::GetAttachedObjectsARB(context &gl, GLhandleARB program, GLsizei room, GLsizei *count,
                                GLhandleARB *shaders)
{
   GetAttachedShaders(gl, program, room, count, shaders);
}

void api::GetInfoLogARB(context &gl, GLhandleARB handle, GLsizei room, GLsizei *length,
                        GLcharARB *log)
{
   return_string(shader_or_program_named(gl, handle)->log, room, length, log);
}

void api::GetObjectParameterivARB(context &gl, GLhandleARB handle, GLenum name, GLint *value)
{
   const bool is_program = shader_or_program_named(gl, handle)->is_program;
   if (name == GL_OBJECT_TYPE_ARB)
      *value = is_program ? GL_PROGRAM_OBJECT_ARB : GL_SHADER_OBJECT_ARB;
   else if (is_program)
      GetProgramiv(gl, handle, name, value);
   else
      GetShaderiv(gl, handle, name, value);
}

void api::GetObjectParameterfvARB(context &gl, GLhandleARB handle, GLenum name, GLfloat *value)
{
   GLint integers[3] = {};
   GetObjectParameterivARB(gl, handle, name, integers);
   *value = GLfloat(integers[0]);
}

} // namespace tepui::gl
