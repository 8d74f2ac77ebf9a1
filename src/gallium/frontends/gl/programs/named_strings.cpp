// ARB_shading_language_include

#include "gallium/frontends/gl/programs/program_objects.h"

#include <filesystem>

namespace tepui::gl {
namespace {

std::string_view text_of(const GLchar *text, GLint length)
{
   check_value(text != nullptr, "a string is null");
   return length < 0 ? std::string_view(text) : std::string_view(text, length);
}

/// Without `.` and `..`. Nothing unless it is a valid path from the root.
std::optional<std::string> normal_path(std::string_view path)
{
   const bool has_bad_character = std::ranges::any_of(
      path, [](char each) { return each < ' ' || each > '~' || each == '"' || each == '\\'; });
   if (!path.starts_with('/') || path.find("//") != path.npos || has_bad_character)
      return std::nullopt;
   return std::filesystem::path(path).lexically_normal().string();
}

std::string string_name(const GLchar *name, GLint length)
{
   const std::optional<std::string> path = normal_path(text_of(name, length));
   check_value(path && !path->ends_with('/'), "the name is not a valid path");
   return *path;
}

const std::string &named_string(context &gl, const GLchar *name, GLint length)
{
   const std::map<std::string, std::string> &strings = gl.shared->programs->named_strings;
   const auto found = strings.find(string_name(name, length));
   check_operation(found != strings.end(), "no string has that name");
   return found->second;
}

class named_string_resolver : public glsl::include_resolver {
public:
   explicit named_string_resolver(const context &gl) : strings(gl.shared->programs->named_strings)
   {
   }

   glsl::include_result resolve(std::string_view requested, glsl::include_kind kind,
                                std::string_view requester, uint32_t depth) override
   {
      std::vector<std::filesystem::path> folders(paths.begin(), paths.end());
      if (requested.starts_with('/'))
         folders = {"/"};
      else if (kind == glsl::include_kind::quoted && depth > 1)
         folders.insert(folders.begin(), std::filesystem::path(requester).parent_path());
      for (const std::filesystem::path &folder : folders) {
         const auto found = strings.find(normal_path((folder / requested).string()).value_or(""));
         if (found != strings.end())
            return {.found = true, .name = found->first, .text = found->second};
      }
      return {.text = "no named string has that path"};
   }

   std::vector<std::string> paths;

private:
   const std::map<std::string, std::string> &strings;
};

} // namespace

void compile_shader_object(context &gl, shader_object &shader)
{
   named_string_resolver includes(gl);
   compile_shader_object(gl, shader, includes);
}

void api::CompileShaderIncludeARB(context &gl, GLuint shader, GLsizei count,
                                  const GLchar *const *paths, const GLint *lengths)
{
   check_value(paths || count == 0, "the array of paths is null");
   named_string_resolver includes(gl);
   for (const GLchar *const &given : counted(count, paths)) {
      const std::optional<std::string> path =
         normal_path(text_of(given, lengths ? lengths[&given - paths] : -1));
      check_value(path.has_value(), "a search path is not valid");
      includes.paths.push_back(*path);
   }
   compile_shader_object(gl, *shader_named(gl, shader), includes);
}

void api::NamedStringARB(context &gl, GLenum type, GLint name_length, const GLchar *name,
                         GLint length, const GLchar *text)
{
   if (type != GL_SHADER_INCLUDE_ARB)
      fail_enum("type of named string", type);
   const std::string_view contents = text_of(text, length);
   gl.shared->programs->named_strings[string_name(name, name_length)] = contents;
}

void api::DeleteNamedStringARB(context &gl, GLint length, const GLchar *name)
{
   check_operation(gl.shared->programs->named_strings.erase(string_name(name, length)) != 0,
                   "no string has that name");
}

GLboolean api::IsNamedStringARB(context &gl, GLint length, const GLchar *name)
{
   return name && gl.shared->programs->named_strings.contains(
                     normal_path(text_of(name, length)).value_or(""));
}

void api::GetNamedStringARB(context &gl, GLint name_length, const GLchar *name, GLsizei room,
                            GLint *length, GLchar *text)
{
   return_string(named_string(gl, name, name_length), room, length, text);
}

void api::GetNamedStringivARB(context &gl, GLint length, const GLchar *name, GLenum parameter,
                              GLint *value)
{
   const std::string &text = named_string(gl, name, length);
   if (!is_any_of(parameter, GL_NAMED_STRING_LENGTH_ARB, GL_NAMED_STRING_TYPE_ARB))
      fail_enum("parameter of a named string", parameter);
   *value = parameter == GL_NAMED_STRING_TYPE_ARB ? GL_SHADER_INCLUDE_ARB : GLint(text.size() + 1);
}

} // namespace tepui::gl
