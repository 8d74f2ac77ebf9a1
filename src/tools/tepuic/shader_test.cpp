#include "tools/tepuic/shader_test.h"

#include "tools/tepuic/argument_files.h"
#include "tools/tepuic/failure.h"
#include "tools/tepuic/output_files.h"

#include <algorithm>
#include <cstdio>
#include <filesystem>

namespace tepui::tool {
namespace {

constexpr std::pair<std::string_view, tepui_stage> shader_headings[] = {
   {"[vertex shader]", TEPUI_STAGE_VERTEX},
   {"[tessellation control shader]", TEPUI_STAGE_TESSELLATION_CONTROL},
   {"[tessellation evaluation shader]", TEPUI_STAGE_TESSELLATION_EVALUATION},
   {"[geometry shader]", TEPUI_STAGE_GEOMETRY},
   {"[fragment shader]", TEPUI_STAGE_FRAGMENT},
   {"[compute shader]", TEPUI_STAGE_COMPUTE},
};

constexpr std::string_view passthrough_shader = R"(#if __VERSION__ >= 130
in
#else
attribute
#endif
vec4 piglit_vertex;
void main() { gl_Position = piglit_vertex; }
)";

class shader_test_reader {
public:
   explicit shader_test_reader(const std::string &path) : path(path) {}

   std::vector<input_file> read()
   {
      for (const std::string &line : read_lines(path)) {
         number++;
         if (line.starts_with('[') && !line.starts_with("[["))
            start_section(line.substr(0, line.find(']') + 1));
         else if (is_in_shader)
            *shaders.back().section += line + '\n';
         else
            read_requirement(line);
      }
      if (shaders.empty())
         throw unusable_input(fmt::format("{}: error: the file holds no GLSL shader\n", path));
      // As in piglit, a shader that names no version has the one that the test requires.
      for (input_file &shader : shaders) {
         if (shader.section->find("#version") == std::string::npos)
            shader.section->insert(0, version);
      }
      return std::move(shaders);
   }

private:
   void start_section(const std::string &heading)
   {
      const auto known = std::ranges::find(shader_headings, heading,
                                           &std::pair<std::string_view, tepui_stage>::first);
      is_in_shader = known != std::end(shader_headings);
      if (is_in_shader) {
         // Blank lines keep the numbers in messages those of the file.
         shaders.push_back({path, known->second, "", std::string(number, '\n')});
      } else if (heading == "[vertex shader passthrough]") {
         shaders.push_back({path, TEPUI_STAGE_VERTEX, "", '\n' + std::string(passthrough_shader)});
      } else if (heading.ends_with(" program]")) {
         throw unusable_input(
            fmt::format("{}:{}: error: assembly programs are not supported\n", path, number));
      }
   }

   void read_requirement(const std::string &line)
   {
      unsigned major = 0;
      unsigned minor = 0;
      if (std::sscanf(line.c_str(), " GLSL ES >= %u.%u", &major, &minor) == 2)
         version = fmt::format("#version {}{:02}{}", major, minor, major > 1 ? " es" : "");
      else if (std::sscanf(line.c_str(), " GLSL >= %u.%u", &major, &minor) == 2)
         version = fmt::format("#version {}{:02}", major, minor);
   }

   const std::string &path;
   size_t number = 0;
   bool is_in_shader = false;
   std::string version;
   std::vector<input_file> shaders;
};

} // namespace

bool is_shader_test(const std::string &path)
{
   return path.ends_with(".shader_test");
}

void expand_folders(std::vector<input_file> &inputs)
{
   std::vector<input_file> expanded;
   for (input_file &input : inputs) {
      const size_t first = expanded.size();
      if (input.path != "-" && is_directory(input.path)) {
         for (const auto &entry : std::filesystem::recursive_directory_iterator(input.path)) {
            if (is_shader_test(entry.path()))
               expanded.push_back({entry.path()});
         }
         std::ranges::sort(expanded.begin() + first, expanded.end(), {}, &input_file::path);
      }
      // Reading a folder that has none gives the error.
      if (expanded.size() == first)
         expanded.push_back(std::move(input));
   }
   inputs = std::move(expanded);
}

command open_shader_test(const command_flags &asked, const std::string &path)
{
   if (asked.is_for_spirv() && !asked.syntax_only && asked.made != product::ir &&
       (asked.writes_product() || asked.statistics != statistics_format::none))
      throw failure("'{}' is an OpenGL program, which has no SPIR-V form; give a GPU as --target, "
                    "or -fsyntax-only",
                    path);
   command program{asked, shader_test_reader(path).read()};
   program.options.flags |= TEPUI_FLAG_LINK;
   program.options.environment = TEPUI_ENVIRONMENT_OPENGL;
   return program;
}

} // namespace tepui::tool
