#include "random/paths.h"

#include "compiler/passes/passes.h"
#include "compiler/spirv/reader.h"
#include "compiler/spirv/writer.h"
#include "random/intel_threads.h"
#include "support/compilation.h"
#include "support/files.h"
#include "support/vulkan_runner.h"

#include <shaderc/shaderc.hpp>
#include <spirv-tools/optimizer.hpp>

#include <cstring>

namespace tepui::test {
namespace {

using spirv_words = std::vector<uint32_t>;

// The writer has other ways to say things from version 1.4, so the paths use one on each side.
constexpr uint32_t spirv_1_0 = 0x00010000;
constexpr uint32_t spirv_1_5 = 0x00010500;

spirv_words compile_with_glslang(const std::string &source)
{
   // While one compiler lives, glslang keeps its built-ins parsed.
   static const shaderc::Compiler compiler;
   static std::pair<std::string, spirv_words> latest;
   if (source == latest.first)
      return latest.second;

   shaderc::CompileOptions options;
   // Before SPIR-V 1.4 OpSelect takes no arrays, but glslang 12 gives it some.
   options.SetTargetEnvironment(shaderc_target_env_vulkan, shaderc_env_version_vulkan_1_2);
   const shaderc::SpvCompilationResult result =
      compiler.CompileGlslToSpv(source, shaderc_compute_shader, "random.comp", options);
   if (result.GetCompilationStatus() != shaderc_compilation_status_success)
      throw std::runtime_error("glslang: " + result.GetErrorMessage());
   latest = {source, {result.begin(), result.end()}};
   return latest.second;
}

spirv_words after_spirv_opt(const spirv_words &module)
{
   spirv_words result;
   spvtools::Optimizer optimizer(SPV_ENV_VULKAN_1_3);
   if (!optimizer.RegisterPerformancePasses().Run(module.data(), module.size(), &result))
      throw std::runtime_error("spirv-opt: refuses the module");
   return result;
}

void check_spirv(const spirv_words &module)
{
   std::string problem;
   spvtools::SpirvTools tools(SPV_ENV_VULKAN_1_3);
   tools.SetMessageConsumer([&](spv_message_level_t, const char *, const spv_position_t &,
                                const char *message) { problem += message; });
   spvtools::ValidatorOptions options;
   options.SetFriendlyNames(false);
   if (!tools.Validate(module.data(), module.size(), options))
      throw std::runtime_error("invalid SPIR-V: " + problem);
}

/// A shader on its way through Tepui. The IR is validated after each step, in any build.
class journey {
public:
   explicit journey(const std::string &source) : shader(steps.glsl(shader_stage::compute, source))
   {
   }
   explicit journey(const spirv_words &module) : shader(read(module)) {}

   journey &prepare()
   {
      prepare_for_spirv(shader);
      steps.check(shader);
      return *this;
   }

   journey &optimize()
   {
      steps.optimize(shader);
      is_optimized = true;
      return *this;
   }

   journey &lower(bool optimizes, const lowering_options &options = {})
   {
      steps.lower(shader, optimizes, options);
      return *this;
   }

   spirv_words write(uint32_t version)
   {
      const spirv_writer_options options{
         .version = version, .optimizes = is_optimized, .has_names = false};
      spirv_words module = steps.run([&] { return write_spirv(shader, options, steps.log); });
      if (steps.log.has_errors())
         throw std::runtime_error(steps.log.render());
      return module;
   }

   journey &write_and_read(uint32_t version)
   {
      const spirv_words module = write(version);
      check_spirv(module);
      shader = read(module);
      return *this;
   }

   void interpret(const interpreter_resources &resources)
   {
      try {
         interpret_compute(shader, resources);
      } catch (const interpreter_error &error) {
         throw std::runtime_error("interpreter: " + error.message);
      }
   }

private:
   ir_shader read(const spirv_words &module)
   {
      const std::string_view bytes(reinterpret_cast<const char *>(module.data()),
                                   module.size() * sizeof(uint32_t));
      ir_shader result =
         steps.run([&] { return read_spirv("random.spv", bytes, {}, steps.log).shader; });
      steps.check(result);
      return result;
   }

   compilation steps;
   ir_shader shader;
   bool is_optimized = false;
};

void run_in_workgroups(vulkan_runner &runner, const spirv_words &module,
                       const interpreter_resources &resources, uint32_t workgroup_size)
{
   const uint64_t address = runner.buffer_address(far_buffer);
   std::memcpy(resources.push_constants.data(), &address, sizeof(address));
   const specialization_value size{workgroup_size_id, workgroup_size};
   runner.run(module, resources, {{invocation_count / workgroup_size, 1, 1}, {&size, 1}});
}

/// Each invocation gets a workgroup of its own, for which lavapipe compiles less code.
void run_on_lavapipe(const spirv_words &module, const interpreter_resources &resources)
{
   vulkan_runner *const runner = vulkan_runner::lavapipe();
   if (!runner)
      throw std::runtime_error("lavapipe is not installed");
   run_in_workgroups(*runner, module, resources, 1);
}

/// The invocations are the lanes of one vector.
void run_on_cpu_device(const spirv_words &module, const interpreter_resources &resources)
{
   // Never destroyed, as with lavapipe.
   static vulkan_runner *const runner = new vulkan_runner(build_path("tepui_icd.json"));
   const uint64_t address = runner->buffer_address(far_buffer);
   std::memcpy(resources.push_constants.data(), &address, sizeof(address));
   runner->run(module, resources);
}

lowering_options every_lowering()
{
   lowering_options options = expanding_everything();
   options.clamps_indices = true;
   return options;
}

using text = const std::string &;
using memory = const interpreter_resources &;

spirv_words plain_module(text source)
{
   return journey(source).prepare().write(spirv_1_5);
}

spirv_words optimized_module(text source)
{
   return journey(source).optimize().write(spirv_1_0);
}

/// For devices that lack them. The generator's only double is the exact product of two floats.
std::string without_doubles(std::string source)
{
   constexpr std::string_view wide = "double(";
   for (size_t at = 0; (at = source.find(wide, at)) != source.npos;)
      source.replace(at, wide.size(), "float(");
   return source;
}

/// The invocations share a workgroup, so that they diverge within a subgroup.
void run_on_loaded_driver(text source, memory buffers)
{
   // Never destroyed: at exit, the driver's own static objects may be gone first.
   static vulkan_runner *const runner = new vulkan_runner("");
   run_in_workgroups(*runner,
                     plain_module(runner->has_doubles() ? source : without_doubles(source)),
                     buffers, invocation_count);
}

template <spirv_words (*Compile)(text)>
constexpr execution_path on_lavapipe(const char *name, const char *description, bool is_default)
{
   return {name,
           description,
           [](text source, memory buffers) { run_on_lavapipe(Compile(source), buffers); },
           is_default,
           true,
           [](text source, memory buffers) {
              run_on_lavapipe(after_spirv_opt(Compile(source)), buffers);
           }};
}

constexpr execution_path paths[] = {
   {"written", "the interpreter, on the shader as written",
    [](text source, memory buffers) { journey(source).interpret(buffers); }},
   {"optimized", "the interpreter, after -O",
    [](text source, memory buffers) { journey(source).optimize().interpret(buffers); }},
   {"lowered", "the interpreter, after lowering with every expansion",
    [](text source, memory buffers) {
       journey(source).lower(false, every_lowering()).interpret(buffers);
    }},
   {"lowered-optimized", "the same with -O",
    [](text source, memory buffers) {
       journey(source).lower(true, every_lowering()).interpret(buffers);
    }},
   {"round-trip", "the interpreter, after our SPIR-V writer, spirv-val and our reader",
    [](text source, memory buffers) {
       journey(source).prepare().write_and_read(spirv_1_0).interpret(buffers);
    }},
   {"round-trip-optimized", "the same, with -O before the writer and after the reader",
    [](text source, memory buffers) {
       journey(source).optimize().write_and_read(spirv_1_5).optimize().interpret(buffers);
    }},
   {"glslang-read", "the interpreter, on glslang's SPIR-V, read and lowered with -O",
    [](text source, memory buffers) {
       journey(compile_with_glslang(source)).lower(true).interpret(buffers);
    }},
   {"spirv-opt-read", "the interpreter, on spirv-opt's SPIR-V, read, optimised and written again",
    [](text source, memory buffers) {
       journey(after_spirv_opt(compile_with_glslang(source)))
          .optimize()
          .write_and_read(spirv_1_5)
          .interpret(buffers);
    },
    false},
   {"cpu", "our Vulkan driver's CPU device, on our SPIR-V",
    [](text source, memory buffers) { run_on_cpu_device(plain_module(source), buffers); }},
   on_lavapipe<compile_with_glslang>("lavapipe-glslang", "lavapipe, on glslang's SPIR-V", true),
   on_lavapipe<optimized_module>("lavapipe-optimized", "lavapipe, on our SPIR-V with -O", true),
   on_lavapipe<plain_module>("lavapipe-plain", "lavapipe, on our SPIR-V without -O", false),
   {"driver", "the Vulkan driver that tepui-run chose, on our SPIR-V without -O",
    run_on_loaded_driver, false},
   {"tgl-vertex", "a vertex thread on the simulated Tiger Lake",
    [](text source, memory buffers) { run_as_vertex_thread(without_doubles(source), buffers); },
    false},
   {"tgl-fragment8", "SIMD8 fragment threads on the simulated Tiger Lake",
    [](text source, memory buffers) {
       run_as_fragment_threads(without_doubles(source), buffers, 8);
    },
    false},
   {"tgl-fragment16", "the same in SIMD16",
    [](text source, memory buffers) {
       run_as_fragment_threads(without_doubles(source), buffers, 16);
    },
    false},
};

bool agrees_on_second_try(const execution_path &path, text source, const shader_buffers &expected)
{
   if (!path.run_rearranged)
      return false;
   shader_buffers found;
   path.run_rearranged(source, found.resources());
   return found.difference_from(expected).empty();
}

} // namespace

std::span<const execution_path> execution_paths()
{
   return paths;
}

std::optional<disagreement> compare_paths(const std::string &source,
                                          std::span<const execution_path *const> compared)
{
   const execution_path *running = &paths[0];
   std::optional<disagreement> excused;
   try {
      shader_buffers expected;
      running->run(source, expected.resources());
      for (const execution_path *path : compared) {
         running = path;
         shader_buffers found;
         path->run(source, found.resources());
         std::string difference = found.difference_from(expected);
         if (difference.empty())
            continue;
         if (!agrees_on_second_try(*path, source, expected))
            return disagreement{path, fault::wrong_result, std::move(difference)};
         excused = {path, fault::of_driver, std::move(difference)};
      }
   } catch (const std::exception &error) {
      return disagreement{running, fault::no_result, error.what()};
   }
   return excused;
}

bool glslang_accepts(const std::string &source)
{
   try {
      return !compile_with_glslang(source).empty();
   } catch (const std::runtime_error &) {
      return false;
   }
}

} // namespace tepui::test
