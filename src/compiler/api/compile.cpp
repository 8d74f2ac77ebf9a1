#include "compiler/api/compile.h"

#include "compiler/api/analysis.h"
#include "compiler/api/code_module.h"
#include "compiler/api/include_search.h"
#include "compiler/api/reflection.h"
#include "compiler/api/result_cache.h"
#include "compiler/api/specialization_values.h"
#include "compiler/ir/text.h"
#include "compiler/ir/validate.h"
#include "compiler/passes/passes.h"
#include "compiler/spirv/disassembler.h"
#include "compiler/spirv/reader.h"
#include "compiler/spirv/writer.h"
#include "compiler/targets/intel/metadata.h"
#include "util/float_environment.h"
#include "util/limits.h"
#include "util/source_map.h"

#include <algorithm>
#include <chrono>
#include <map>

namespace tepui {
namespace {

/// A damaged module is better told what is wrong with it as SPIR-V, than as GLSL.
bool is_meant_as_spirv(const compile_input &input)
{
   return is_spirv(input.bytes) ||
          (input.name.ends_with(".spv") &&
           (input.bytes.size() < sizeof(uint32_t) || input.bytes.find('\0') != input.bytes.npos));
}

std::vector<named_statistic> statistics_of(std::span<const uint32_t> spirv)
{
   constexpr size_t header_words = 5;
   uint64_t instructions = 0;
   for (size_t at = header_words; at < spirv.size(); at += spirv[at] >> 16)
      instructions++;
   return {{"instructions", instructions}, {"code_bytes", spirv.size_bytes()}};
}

std::vector<named_statistic> statistics_of(const code_statistics &code, std::string_view target)
{
   if (target == intel::target_name) {
      return {
         {"instructions", code.instructions},
         {"code_bytes", code.code_bytes},
         {"simd_width", code.wave_size},
         {"registers", code.vector_registers},
         {"sends", code.sends},
         {"spills", code.spills},
         {"scratch_bytes", code.scratch_bytes},
         {"slm_bytes", code.shared_bytes},
         {"threads_per_eu", code.waves_per_simd},
      };
   }
   return {
      {"instructions", code.instructions},     {"code_bytes", code.code_bytes},
      {"wave_size", code.wave_size},           {"sgprs", code.scalar_registers},
      {"vgprs", code.vector_registers},        {"spills", code.spills},
      {"scratch_bytes", code.scratch_bytes},   {"lds_bytes", code.shared_bytes},
      {"waves_per_simd", code.waves_per_simd},
   };
}

class compilation {
public:
   compilation(const compile_options &options, std::span<const compile_input> inputs,
               include_search &includes, diagnostics &log, compile_result &result)
      : options(options), inputs(inputs), log(log), result(result), includes(includes)
   {
   }

   /// Any phase may end it by throwing compile_abandoned.
   void run()
   {
      check_options(options, inputs.size());
      if (options.outputs == TEPUI_OUTPUT_PREPROCESSED)
         return preprocess_inputs();

      const code_generator *generator = nullptr;
      if (!options.is_for_spirv()) {
         generator = &code_generator_for(options.target);
         end_phase("load code generator");
      }

      read_inputs();
      // OpenGL compiles a shader without linking it, and such a shader may lack `main`.
      if (options.environment == TEPUI_ENVIRONMENT_OPENGL && options.outputs == 0 &&
          !options.has(TEPUI_FLAG_LINK))
         return;
      link();
      if (options.wants(TEPUI_OUTPUT_REFLECTION))
         reflect_stages();

      if (generator && (options.outputs & ~TEPUI_OUTPUT_REFLECTION)) {
         if (!linked.front().dialect.targets_spirv()) {
            glsl::apply_opengl_abi(linked, program, log);
            end_pass("link");
         }
         specialize_stages();
         generate_code(*generator);
      } else if (!generator && (options.outputs & ~TEPUI_OUTPUT_REFLECTION)) {
         if (!options.specializations.empty())
            specialize_stages();
         generate_spirv();
      }

      for (auto &[stage, work] : stages)
         result.shaders.push_back(std::move(work.made));
      std::ranges::sort(result.shaders, {}, &compiled_shader::input);
   }

private:
   using clock = std::chrono::steady_clock;

   struct stage_work {
      std::vector<glsl::unit> units;
      std::optional<spirv_input> module;
      const glsl::language *dialect = nullptr;
      ir_shader *shader = nullptr;
      compiled_shader made;
   };

   void record_time(const char *name)
   {
      if (!options.has(TEPUI_FLAG_TIME_PHASES))
         return;
      const clock::time_point start = std::exchange(phase_start, clock::now());
      auto phase = std::ranges::find(result.phases, std::string_view(name), &tepui_phase::name);
      if (phase == result.phases.end())
         phase = result.phases.insert(phase, {name, 0});
      phase->nanoseconds += std::chrono::nanoseconds(phase_start - start).count();
   }

   /// Later phases trust their input, so none runs after an error.
   void end_phase(const char *name)
   {
      record_time(name);
      if (log.has_errors())
         throw compile_abandoned{};
   }

   /// For a phase that changes the IR.
   void end_pass(const char *name)
   {
      end_phase(name);
      for (const ir_shader *shader : shaders)
         assert_valid(*shader, name);
   }

   source_location whole_file(const compile_input &input)
   {
      return log.sources().add_position(input.name, 0, 0);
   }

   void check_size(const compile_input &input)
   {
      if (input.bytes.size() > limits::source_bytes)
         log.fatal(whole_file(input), "the file is larger than the limit of {} bytes",
                   limits::source_bytes);
   }

   std::string preprocess(const compile_input &input, diagnostics &reported_to)
   {
      const glsl::preprocessor_options settings =
         preprocessor_options_for(options, input, includes);
      return glsl::preprocessor(input.name, std::string(input.bytes), settings, reported_to)
         .print();
   }

   void preprocess_inputs()
   {
      for (size_t i = 0; i < inputs.size(); i++) {
         const compile_input &input = inputs[i];
         check_size(input);
         if (is_meant_as_spirv(input))
            log.fatal(whole_file(input), "SPIR-V cannot be preprocessed");
         result.shaders.push_back({.input = i,
                                   .stage = input.stage ? input.stage : stage_of_file(input.name),
                                   .preprocessed = preprocess(input, log)});
      }
      end_phase("preprocess");
   }

   stage_work &work_for(shader_stage stage, size_t input, bool is_module)
   {
      const auto [found, is_new] = stages.try_emplace(stage);
      stage_work &work = found->second;
      if (is_new) {
         work.made.input = input;
         work.made.stage = stage;
      } else if (is_module || work.module) {
         log.fatal(whole_file(inputs[input]),
                   "'{}' is a {} shader too, and only GLSL files can share a stage",
                   inputs[work.made.input].name, info(stage).name);
      }
      return work;
   }

   void read_module(size_t index)
   {
      const compile_input &input = inputs[index];
      spirv_input module =
         read_spirv(input.name, input.bytes,
                    {input.entry_point, input.stage,
                     options.has(TEPUI_FLAG_DEBUG_INFO) || options.wants(TEPUI_OUTPUT_ANALYSIS),
                     options.environment >= TEPUI_ENVIRONMENT_OPENGL},
                    log);
      stage_work &work = work_for(module.shader.stage, index, true);
      work.module.emplace(std::move(module));
      record_time("read SPIR-V");
   }

   void read_glsl(size_t index)
   {
      const compile_input &input = inputs[index];
      const glsl::preprocessor_options settings =
         preprocessor_options_for(options, input, includes);
      glsl::preprocessor tokens(input.name, std::string(input.bytes), settings, log);
      if (!tokens.has_stage())
         return log.error(
            whole_file(input),
            "the stage is unknown: give the file an extension such as .vert or .frag, "
            "or use -fshader-stage or '#pragma shader_stage'");

      stage_work &work = work_for(tokens.dialect().stage, index, false);
      work.units.push_back(
         glsl::parse(tokens,
                     {options.has(TEPUI_FLAG_AUTO_BINDINGS), options.has(TEPUI_FLAG_AUTO_LOCATIONS),
                      options.has(TEPUI_FLAG_DEBUG_INFO)},
                     log));
      record_time("parse");

      if (options.wants(TEPUI_OUTPUT_PREPROCESSED) && !log.has_errors()) {
         // The first run has given the warnings.
         diagnostics unreported(log.sources());
         work.made.preprocessed += preprocess(input, unreported);
         record_time("preprocess");
      }
   }

   void read_inputs()
   {
      for (size_t i = 0; i < inputs.size(); i++) {
         check_size(inputs[i]);
         if (is_meant_as_spirv(inputs[i]))
            read_module(i);
         else
            read_glsl(i);
      }
      if (log.has_errors())
         throw compile_abandoned{};
   }

   glsl::linked_stage link_stage(stage_work &work)
   {
      if (!work.module)
         return glsl::link_stage(std::move(work.units), log);
      glsl::language dialect(log);
      dialect.version = 460;
      dialect.stage = work.module->shader.stage;
      return {std::move(work.module->shader), dialect};
   }

   void link()
   {
      linked.reserve(stages.size());
      for (auto &[stage, work] : stages) {
         glsl::linked_stage &joined = linked.emplace_back(link_stage(work));
         work.dialect = &joined.dialect;
         work.shader = shaders.emplace_back(&joined.shader);
      }
      end_phase("link");
      program = glsl::link_program(linked, link_options_for(options), log);
      end_pass("link");
      for (auto &[stage, work] : stages)
         work.made.entry_point = work.shader->entry->name;
   }

   void reflect_stages()
   {
      for (auto &[stage, work] : stages) {
         work.made.reflection = reflect(*work.shader, inputs[work.made.input].name);
         if (!work.made.reflection.ends_with('\n'))
            work.made.reflection += '\n';
      }
      end_phase("reflect");
   }

   void specialize_stages()
   {
      warn_of_unused_values(shaders, options.specializations, log);
      for (ir_shader *shader : shaders)
         specialize(*shader, convert_values(*shader, options.specializations, log), log);
      end_pass("specialize");
   }

   /// Returns whether there is more to make.
   bool print_stages()
   {
      if (options.wants(TEPUI_OUTPUT_IR)) {
         for (auto &[stage, work] : stages)
            work.made.ir = print_ir(*work.shader);
         end_phase("print IR");
      }
      return options.outputs &
             ~(TEPUI_OUTPUT_PREPROCESSED | TEPUI_OUTPUT_REFLECTION | TEPUI_OUTPUT_IR);
   }

   spirv_writer_options writer_options(const stage_work &work) const
   {
      const bool is_debug = options.has(TEPUI_FLAG_DEBUG_INFO);
      return {
         .version = spirv_version_for(options, work.module ? work.module->version : 0),
         .is_for_opengl = options.environment == TEPUI_ENVIRONMENT_OPENGL_SPIRV,
         .optimizes = options.optimizes(),
         .has_names = is_debug || !options.optimizes(),
         .has_lines = is_debug,
         .source_version = work.module ? 0U : work.dialect->version,
         .is_source_es = work.dialect->es,
      };
   }

   void generate_spirv()
   {
      for (ir_shader *shader : shaders) {
         if (options.optimizes())
            optimize_for_spirv(*shader, log);
         else
            prepare_for_spirv(*shader);
      }
      end_pass("passes");
      if (!print_stages())
         return;

      for (auto &[stage, work] : stages) {
         compiled_shader &made = work.made;
         made.spirv = write_spirv(*work.shader, writer_options(work), log);
         end_phase("write SPIR-V");
         if (options.wants(TEPUI_OUTPUT_STATISTICS))
            made.statistics = statistics_of(made.spirv);
         if (options.wants(TEPUI_OUTPUT_ASSEMBLY)) {
            made.assembly = disassemble_spirv(made.spirv);
            end_phase("disassemble");
         }
      }
   }

   void generate_code(const code_generator &generator)
   {
      pipeline_state state = options.state;
      complete_pipeline_state(state, shaders);
      prepare_for_target(shaders, generator.lowering(options.target, state), options.optimizes(),
                         log);
      end_pass("passes");
      if (!print_stages())
         return;

      const code_request request{
         .target = options.target,
         .state = &state,
         .optimizes = options.optimizes(),
         .wants_assembly = options.wants(TEPUI_OUTPUT_ASSEMBLY),
         .wants_llvm_ir = options.wants(TEPUI_OUTPUT_LLVM_IR),
         .wants_statistics = options.wants(TEPUI_OUTPUT_STATISTICS),
         .wants_source_lines = options.has(TEPUI_FLAG_DEBUG_INFO),
         .wants_analysis = options.wants(TEPUI_OUTPUT_ANALYSIS),
         .register_limit = register_limit(),
      };
      for (auto &[stage, work] : stages) {
         generated_code generated = generator.generate(*work.shader, request, log);
         work.made.object = std::move(generated.object);
         work.made.code = std::move(generated.code);
         work.made.assembly = std::move(generated.assembly);
         work.made.llvm_ir = std::move(generated.llvm_ir);
         if (request.wants_analysis)
            work.made.analysis = format_analysis(generated, log.sources());
         if (request.wants_statistics)
            work.made.statistics = statistics_of(generated.statistics, options.target);
      }
      end_phase("generate code");
   }

   const compile_options &options;
   std::span<const compile_input> inputs;
   diagnostics &log;
   compile_result &result;
   include_search &includes;
   clock::time_point phase_start = clock::now();

   /// All three are in pipeline order.
   std::map<shader_stage, stage_work> stages;
   std::vector<glsl::linked_stage> linked;
   glsl::linked_program program;
   std::vector<ir_shader *> shaders;
};

warning_policy warning_policy_of(const compile_options &options)
{
   if (options.has(TEPUI_FLAG_NO_WARNINGS))
      return warning_policy::ignore;
   return options.has(TEPUI_FLAG_WARNINGS_AS_ERRORS) ? warning_policy::treat_as_error
                                                     : warning_policy::report;
}

void record_messages(const diagnostics &log, compile_result &result)
{
   result.log = log.render();
   for (const diagnostic &entry : log.messages()) {
      const source_position position = log.sources().resolve(entry.location);
      result.messages.push_back(
         {entry.level, std::string(position.file), position.line, position.column, entry.message});
   }
}

} // namespace

void compile_result::fail(tepui_status reason, const std::string &message)
{
   status = reason;
   shaders.clear();
   log += fmt::format("error: {}\n", message);
   messages.push_back({severity::error, "", 0, 0, message});
}

compile_result compile(const compile_options &options, std::span<const compile_input> inputs)
{
   const default_float_environment float_environment;
   compile_result result;
   source_map sources;
   diagnostics log(sources, warning_policy_of(options));
   try {
      std::optional<result_cache> cache;
      if (options.has(TEPUI_FLAG_CACHE)) {
         if (std::optional<compile_result> stored = cache.emplace(options, inputs).find())
            return std::move(*stored);
      }
      include_search includes(options, result.dependencies);
      compilation(options, inputs, includes, log, result).run();
      record_messages(log, result);
      if (cache)
         cache->store(result, includes.records());
   } catch (const compile_abandoned &) {
      result.status = TEPUI_ERROR_INPUT;
      result.shaders.clear();
      record_messages(log, result);
   } catch (const compile_failure &failure) {
      result.fail(failure.status, failure.what());
   } catch (const std::bad_alloc &) {
      result.fail(TEPUI_ERROR_OUT_OF_MEMORY, "out of memory");
   } catch (const std::exception &error) {
      result.fail(TEPUI_ERROR_INTERNAL, fmt::format("internal fault: {}", error.what()));
   }
   return result;
}

} // namespace tepui
