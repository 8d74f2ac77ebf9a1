#include "fuzz/targets.h"

#include "compiler/api/compile.h"
#include "compiler/ir/validate.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/specialize.h"
#include "compiler/spirv/reader.h"
#include "util/source_map.h"

#include <spirv-tools/libspirv.hpp>

#include <cstring>

namespace tepui::test {
namespace {

/// No input may make a fuzzer read the disk.
class fixed_files : public glsl::include_resolver {
public:
   glsl::include_result resolve(std::string_view requested, glsl::include_kind, std::string_view,
                                uint32_t) override
   {
      constexpr const char *texts[] = {"#pragma once\n#define A(x) x##x\n", "A(", "#if 1\n",
                                       "#include <a>\nint __LINE__;"};
      return {!requested.empty(), std::string(requested), "", texts[requested.size() % 4]};
   }
};

struct preprocessed {
   bool is_valid = false;
   std::string text;
};

preprocessed preprocess(std::string_view bytes, glsl::target_environment target, bool prints)
{
   source_map sources;
   diagnostics log(sources);
   fixed_files files;
   const glsl::preprocessor_options options{.target = target, .includes = &files};
   preprocessed result;
   try {
      glsl::preprocessor tokens("input", std::string(bytes), options, log);
      if (prints)
         result.text = tokens.print();
      for (glsl::token next; !prints && !(next = tokens.next()).is(glsl::token_kind::end_of_file);)
         result.text.append(next.spelling()) += ' ';
   } catch (const compile_abandoned &) {
      // The log has the error.
   }
   log.render();
   result.is_valid = !log.has_errors();
   return result;
}

/// Empty if the module is valid.
std::string spirv_problem(std::span<const uint32_t> module)
{
   std::string problem;
   spvtools::SpirvTools tools(SPV_ENV_VULKAN_1_3);
   tools.SetMessageConsumer([&](spv_message_level_t, const char *, const spv_position_t &,
                                const char *message) { problem += message; });
   spvtools::ValidatorOptions options;
   options.SetScalarBlockLayout(true);
   return tools.Validate(module.data(), module.size(), options) ? "" : "invalid SPIR-V: " + problem;
}

struct compiled {
   std::string problem;
   std::vector<uint32_t> module;
};

compiled compile_to_spirv(const compile_input &input, tepui_optimization optimization)
{
   fixed_files files;
   const compile_options options{
      .outputs = TEPUI_OUTPUT_SPIRV | TEPUI_OUTPUT_REFLECTION,
      .flags = TEPUI_FLAG_AUTO_BINDINGS | TEPUI_FLAG_AUTO_LOCATIONS |
               (input.bytes.size() % 8 == 0 ? uint32_t(TEPUI_FLAG_DEBUG_INFO) : 0),
      .optimization = optimization,
      .environment = TEPUI_ENVIRONMENT_VULKAN_1_3,
      .include_callback = &files,
   };
   compile_result result = compile(options, {&input, 1});
   if (result.status != TEPUI_SUCCESS)
      return {result.status == TEPUI_ERROR_INPUT ? "" : result.log};
   std::vector<uint32_t> &module = result.shaders[0].spirv;
   return {spirv_problem(module), std::move(module)};
}

std::string lower_module(std::string_view bytes)
{
   source_map sources;
   diagnostics log(sources);
   try {
      ir_shader shader = read_spirv("input", bytes, {}, log).shader;
      if (shader.stage != shader_stage::vertex && shader.stage != shader_stage::fragment &&
          shader.stage != shader_stage::compute)
         return {};
      specialize(shader, {}, log);
      ir_shader *const stage = &shader;
      if (!log.has_errors())
         prepare_for_target({&stage, 1}, {}, true, log);
      return log.has_errors() ? "" : validate(shader);
   } catch (const compile_abandoned &) {
      return {};
   }
}

} // namespace

std::string fuzz_preprocessor(std::string_view bytes)
{
   for (const auto target : {glsl::target_environment::opengl, glsl::target_environment::vulkan}) {
      const preprocessed tokens = preprocess(bytes, target, false);
      if (!tokens.is_valid)
         continue;
      const std::string printed = preprocess(bytes, target, true).text;
      const preprocessed again = preprocess(printed, target, false);
      if (again.is_valid && again.text != tokens.text)
         return "the output of -E reads back differently:\n" + printed;
   }
   return {};
}

std::string fuzz_parser(std::string_view bytes)
{
   compile_input input{"input", bytes, shader_stage::fragment};
   for (size_t i = 0; i < std::size(stage_table); i++) {
      if (bytes.substr(0, bytes.find_last_not_of('\n') + 1)
             .ends_with(stage_table[i].file_extension))
         input.stage = shader_stage(i);
   }
   if (is_spirv(bytes))
      return {};

   fixed_files files;
   const compile_options for_opengl{.outputs = TEPUI_OUTPUT_REFLECTION,
                                    .environment = TEPUI_ENVIRONMENT_OPENGL,
                                    .include_callback = &files};
   const compile_result checked = compile(for_opengl, {&input, 1});
   if (checked.status != TEPUI_SUCCESS && checked.status != TEPUI_ERROR_INPUT)
      return checked.log;

   const compiled plain = compile_to_spirv(input, TEPUI_OPTIMIZE_NONE);
   if (!plain.problem.empty() || plain.module.empty())
      return plain.problem;
   const compiled optimized = compile_to_spirv(input, TEPUI_OPTIMIZE_SPEED);
   if (!optimized.problem.empty())
      return optimized.problem;
   return fuzz_reader({reinterpret_cast<const char *>(plain.module.data()),
                       plain.module.size() * sizeof(uint32_t)});
}

std::string fuzz_reader(std::string_view bytes)
{
   if (!is_spirv(bytes))
      return {};
   std::vector<uint32_t> words(bytes.size() / sizeof(uint32_t));
   std::memcpy(words.data(), bytes.data(), words.size() * sizeof(uint32_t));
   for (const auto optimization : {TEPUI_OPTIMIZE_NONE, TEPUI_OPTIMIZE_SPEED}) {
      const compiled result = compile_to_spirv({"input", bytes}, optimization);
      if (result.module.empty())
         return result.problem;
      if (!result.problem.empty() && spirv_problem(words).empty())
         return result.problem;
   }
   return lower_module(bytes);
}

} // namespace tepui::test
