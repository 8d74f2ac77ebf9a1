#include "compiler/api/c_options.h"
#include "compiler/api/compile.h"
#include "util/version.h"

/// The C structs point into `compiled`, which never changes once they are made.
struct tepui_result {
   tepui::compile_result compiled;
   uint32_t outputs = 0;
   std::vector<tepui_diagnostic> diagnostics;
   std::vector<tepui_shader> shaders;
   /// By shader.
   std::vector<std::vector<tepui_statistic>> statistics;
};

namespace {

using namespace tepui;

static_assert(unsigned(severity::note) == TEPUI_SEVERITY_NOTE &&
              unsigned(severity::warning) == TEPUI_SEVERITY_WARNING &&
              unsigned(severity::error) == TEPUI_SEVERITY_ERROR);

template <typename Element>
const Element *element_at(const std::vector<Element> &elements, size_t index)
{
   return index < elements.size() ? &elements[index] : nullptr;
}

void describe(tepui_result &result)
{
   for (const resolved_diagnostic &entry : result.compiled.messages)
      result.diagnostics.push_back({sizeof(tepui_diagnostic), entry.message.c_str(),
                                    entry.file.c_str(), entry.line, entry.column,
                                    uint32_t(entry.level)});
   for (compiled_shader &shader : result.compiled.shaders) {
      result.shaders.push_back({sizeof(tepui_shader), shader.input, shader.entry_point.c_str(),
                                to_public_stage(shader.stage)});
      result.statistics.emplace_back();
      for (const named_statistic &statistic : shader.statistics)
         result.statistics.back().push_back({statistic.name.c_str(), statistic.value});
      // Every output has a null character after it.
      shader.spirv.push_back(0);
   }
}

std::string_view output_of(const compiled_shader &shader, tepui_output output)
{
   switch (output) {
   case TEPUI_OUTPUT_PREPROCESSED: return shader.preprocessed;
   case TEPUI_OUTPUT_IR: return shader.ir;
   case TEPUI_OUTPUT_SPIRV:
      return {reinterpret_cast<const char *>(shader.spirv.data()),
              (shader.spirv.size() - 1) * sizeof(uint32_t)};
   case TEPUI_OUTPUT_ASSEMBLY: return shader.assembly;
   case TEPUI_OUTPUT_LLVM_IR: return shader.llvm_ir;
   case TEPUI_OUTPUT_ELF: return shader.object;
   case TEPUI_OUTPUT_CODE: return shader.code;
   case TEPUI_OUTPUT_REFLECTION: return shader.reflection;
   case TEPUI_OUTPUT_ANALYSIS: return shader.analysis;
   default: return {};
   }
}

const compiled_shader *shader_at(const tepui_result *result, size_t index)
{
   return result ? element_at(result->compiled.shaders, index) : nullptr;
}

} // namespace

tepui_result *tepui_compile(const tepui_options *options, const tepui_input *inputs,
                            size_t input_count)
try {
   auto result = std::make_unique<tepui_result>();
   try {
      const c_arguments arguments(options, inputs, input_count);
      result->outputs = arguments.options.outputs;
      result->compiled = compile(arguments.options, arguments.inputs);
   } catch (const compile_failure &failure) {
      result->compiled.fail(failure.status, failure.what());
   }
   describe(*result);
   return result.release();
} catch (const std::exception &) {
   return nullptr;
}

void tepui_result_destroy(tepui_result *result)
{
   delete result;
}

tepui_status tepui_result_status(const tepui_result *result)
{
   return result ? result->compiled.status : TEPUI_ERROR_OUT_OF_MEMORY;
}

const char *tepui_result_log(const tepui_result *result)
{
   return result ? result->compiled.log.c_str() : "error: out of memory\n";
}

const tepui_diagnostic *tepui_result_diagnostic(const tepui_result *result, size_t index)
{
   return result ? element_at(result->diagnostics, index) : nullptr;
}

const tepui_shader *tepui_result_shader(const tepui_result *result, size_t index)
{
   return result ? element_at(result->shaders, index) : nullptr;
}

const void *tepui_result_output(const tepui_result *result, size_t shader, tepui_output output,
                                size_t *size)
{
   const compiled_shader *found = shader_at(result, shader);
   const std::string_view bytes =
      found && (result->outputs & output) ? output_of(*found, output) : std::string_view();
   if (size)
      *size = bytes.size();
   return bytes.data();
}

const tepui_statistic *tepui_result_statistic(const tepui_result *result, size_t shader,
                                              size_t index)
{
   return shader_at(result, shader) ? element_at(result->statistics[shader], index) : nullptr;
}

const char *tepui_result_dependency(const tepui_result *result, size_t index)
{
   const std::string *name = result ? element_at(result->compiled.dependencies, index) : nullptr;
   return name ? name->c_str() : nullptr;
}

const tepui_phase *tepui_result_phase(const tepui_result *result, size_t index)
{
   return result ? element_at(result->compiled.phases, index) : nullptr;
}

const char *tepui_version(void)
{
   return tepui::version_text;
}

const char *tepui_stage_name(uint32_t stage)
{
   const std::optional<shader_stage> found = from_public_stage(stage);
   return found ? info(*found).name.data() : nullptr;
}

const char *tepui_stage_extension(uint32_t stage)
{
   const std::optional<shader_stage> found = from_public_stage(stage);
   return found ? info(*found).file_extension.data() : nullptr;
}

tepui_stage tepui_stage_of_file(const char *name)
{
   return to_public_stage(stage_of_file(name ? name : ""));
}
