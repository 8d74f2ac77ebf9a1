#include "timing.h"

#include <tepui/tepui.h>

#include <memory>

namespace tepui::bench {
namespace {

size_t compile(const settings &asked, const std::vector<source_file> &files)
{
   std::vector<tepui_input> inputs;
   for (const source_file &file : files)
      inputs.push_back(
         {sizeof(tepui_input), file.path.c_str(), file.text.data(), file.text.size()});

   const bool is_spirv = asked.target == "spirv";
   const tepui_output output = is_spirv ? TEPUI_OUTPUT_SPIRV : TEPUI_OUTPUT_ELF;
   tepui_options options{sizeof options, asked.target.c_str(), output};
   options.flags = TEPUI_FLAG_INCLUDE_FILES | (is_spirv ? 0 : TEPUI_FLAG_LINK);
   options.optimization = asked.optimizes ? TEPUI_OPTIMIZE_SPEED : TEPUI_OPTIMIZE_NONE;

   const std::unique_ptr<tepui_result, decltype(&tepui_result_destroy)> result(
      tepui_compile(&options, inputs.data(), inputs.size()), tepui_result_destroy);
   if (tepui_result_status(result.get()) != TEPUI_SUCCESS)
      throw std::runtime_error(tepui_result_log(result.get()));
   size_t total = 0;
   for (size_t i = 0, size = 0; tepui_result_output(result.get(), i, output, &size); i++)
      total += size;
   return total;
}

} // namespace
} // namespace tepui::bench

int main(int argc, char **argv)
{
   using namespace tepui::bench;
   const settings asked = read_settings(argc, argv);
   time_each_line(asked.repeat, [&](const auto &files) { return compile(asked, files); });
}
