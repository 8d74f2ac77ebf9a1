#include "timing.h"

#include <shaderc/shaderc.hpp>

namespace {

shaderc_shader_kind kind_of(std::string_view path)
{
   if (path.ends_with(".vert"))
      return shaderc_vertex_shader;
   if (path.ends_with(".frag"))
      return shaderc_fragment_shader;
   return path.ends_with(".comp") ? shaderc_compute_shader : shaderc_glsl_infer_from_source;
}

} // namespace

int main(int argc, char **argv)
{
   using namespace tepui::bench;
   const settings asked = read_settings(argc, argv);

   // One compiler for all, so that shaderc parses its built-in functions only once.
   const shaderc::Compiler compiler;
   shaderc::CompileOptions options;
   if (asked.optimizes)
      options.SetOptimizationLevel(shaderc_optimization_level_performance);

   time_each_line(asked.repeat, [&](const std::vector<source_file> &files) {
      const source_file &file = files.front();
      const shaderc::SpvCompilationResult result =
         compiler.CompileGlslToSpv(file.text, kind_of(file.path), file.path.c_str(), options);
      if (result.GetCompilationStatus() != shaderc_compilation_status_success)
         throw std::runtime_error(result.GetErrorMessage());
      return (result.end() - result.begin()) * sizeof(uint32_t);
   });
}
