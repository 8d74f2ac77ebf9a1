#include "tools/tepuic/job.h"

#include "tools/tepuic/argument_files.h"
#include "tools/tepuic/glslang_mode.h"
#include "tools/tepuic/shader_test.h"
#include "util/limits.h"

#include <algorithm>
#include <sstream>

namespace tepui::tool {
namespace {

using result_pointer = std::unique_ptr<tepui_result, decltype(&tepui_result_destroy)>;

struct product_form {
   tepui_output output;
   std::string_view extension;
};

product_form form_of(const command &asked)
{
   const bool spirv = asked.is_for_spirv();
   switch (asked.made) {
   case product::binary: break;
   case product::code: return {TEPUI_OUTPUT_CODE, ".bin"};
   case product::assembly: return {TEPUI_OUTPUT_ASSEMBLY, spirv ? ".spvasm" : ".s"};
   case product::llvm_ir: return {TEPUI_OUTPUT_LLVM_IR, ".ll"};
   case product::ir: return {TEPUI_OUTPUT_IR, ".ir"};
   // Its extension is for the targets of dependency rules.
   case product::preprocessed: return {TEPUI_OUTPUT_PREPROCESSED, spirv ? ".spv" : ".o"};
   }
   return spirv ? product_form{TEPUI_OUTPUT_SPIRV, ".spv"} : product_form{TEPUI_OUTPUT_ELF, ".o"};
}

/// As in glslc: in the current directory, adding to the extension of one of the six classic stages
/// and replacing any other. The stages of a pipeline often share a stem, so there all keep theirs.
std::string default_name(const command &asked, const input_file &input)
{
   std::string name = input.path.substr(input.path.rfind('/') + 1);
   if (input.section)
      name.replace(name.rfind('.') + 1, name.npos, tepui_stage_extension(input.stage));
   const tepui_stage stage =
      name.ends_with(".glsl") ? TEPUI_STAGE_UNSPECIFIED : tepui_stage_of_file(name.c_str());
   const bool is_classic =
      stage <= TEPUI_STAGE_COMPUTE && stage != TEPUI_STAGE_TASK && stage != TEPUI_STAGE_MESH;
   if (!stage || (!is_classic && !asked.links()))
      name.resize(std::min(name.rfind('.'), name.size()));
   return name.append(form_of(asked).extension);
}

std::string display_name(const input_file &input)
{
   return input.path == "-" ? "<stdin>" : input.path;
}

bool accepts_many_outputs(const command &asked, bool from_one_job)
{
   const bool is_text = asked.makes_text();
   return asked.output.empty() || asked.output == "/dev/null" || is_directory(asked.output) ||
          (is_text && (from_one_job || is_standard_output(asked.output)));
}

void check_many_outputs(const command &asked, bool from_one_job)
{
   if (!accepts_many_outputs(asked, from_one_job))
      throw failure("'-o {}' names one file, but there are several outputs; name a directory, or "
                    "leave -o out",
                    asked.output);
}

uint32_t wanted_outputs(const command &asked)
{
   uint32_t outputs = 0;
   if (asked.writes_product() || asked.made == product::preprocessed)
      outputs |= form_of(asked).output;
   if (asked.reflect)
      outputs |= TEPUI_OUTPUT_REFLECTION;
   if (asked.statistics != statistics_format::none)
      outputs |= TEPUI_OUTPUT_STATISTICS;
   if (!asked.report_file.empty())
      outputs |= TEPUI_OUTPUT_STATISTICS | TEPUI_OUTPUT_ANALYSIS;
   return outputs;
}

result_pointer compile(const command &asked, std::span<const input_file> files)
{
   std::vector<std::string> names;
   std::vector<std::string> contents;
   for (const input_file &file : files) {
      names.push_back(display_name(file));
      contents.push_back(file.section ? *file.section
                                      : read_input(file.path, limits::source_bytes));
   }
   std::vector<tepui_input> inputs;
   for (size_t i = 0; i < files.size(); i++)
      inputs.push_back({sizeof(tepui_input), names[i].c_str(), contents[i].data(),
                        contents[i].size(), files[i].entry_point.c_str(), files[i].stage});

   std::vector<tepui_macro> macros;
   for (const macro_definition &macro : asked.macros)
      macros.push_back({macro.name.c_str(), macro.value.c_str()});
   std::vector<const char *> directories;
   for (const std::string &directory : asked.include_directories)
      directories.push_back(directory.c_str());

   tepui_pipeline_state state = asked.state;
   state.specializations = asked.specializations.data();
   state.specialization_count = asked.specializations.size();

   tepui_options options = asked.options;
   options.target = asked.target.c_str();
   options.outputs = wanted_outputs(asked);
   options.flags |= TEPUI_FLAG_INCLUDE_FILES;
   options.macros = macros.data();
   options.macro_count = macros.size();
   options.include_directories = directories.data();
   options.include_directory_count = directories.size();
   options.binding_bases = asked.binding_bases.data();
   options.binding_base_count = asked.binding_bases.size();
   options.pipeline_state = &state;
   options.cache_directory = asked.cache_directory.c_str();
   return {tepui_compile(&options, inputs.data(), inputs.size()), tepui_result_destroy};
}

/// Turns a successful result into the files and reports that the command asks for.
class output_planner {
public:
   output_planner(const job &work, const tepui_result *result, outcome &planned)
      : work(work), asked(*work.asked), result(result), planned(planned)
   {
   }

   void plan()
   {
      if (asked.writes_product() && tepui_result_shader(result, 1))
         check_many_outputs(asked, true);

      std::vector<std::string> rule_targets;
      for (size_t i = 0; const tepui_shader *shader = tepui_result_shader(result, i); i++) {
         const input_file &input = work.inputs[shader->input];
         stage = tepui_stage(shader->stage);
         if (asked.writes_product())
            add(product_path(input), product_bytes(i));
         if (!asked.report_file.empty())
            planned.report.push_back(
               {statistics_of(i, input), std::string(output(i, TEPUI_OUTPUT_ANALYSIS))});
         if (asked.reflect)
            add("-", std::string(output(i, TEPUI_OUTPUT_REFLECTION)));
         if (asked.statistics != statistics_format::none)
            add_statistics(i, input);
         if (asked.dependencies != dependency_mode::none)
            rule_targets.push_back(rule_target(input));
      }
      if (!rule_targets.empty())
         add_rules(rule_targets);
   }

private:
   std::string_view output(size_t shader, tepui_output kind) const
   {
      size_t size = 0;
      const void *data = tepui_result_output(result, shader, kind, &size);
      return {static_cast<const char *>(data), size};
   }

   std::string product_bytes(size_t shader) const
   {
      const std::string_view bytes = output(shader, form_of(asked).output);
      return asked.glslang && !asked.makes_text() ? as_glslang_writes(bytes, *asked.glslang)
                                                  : format_words(bytes, asked.words);
   }

   void add(const std::string &path, std::string bytes)
   {
      const auto same = std::ranges::find(planned.files, path, &output_file::path);
      if (same == planned.files.end())
         planned.files.push_back({path, std::move(bytes)});
      else if (path == "-" || path == "/dev/null" || (path == asked.output && asked.makes_text()))
         same->bytes += bytes;
      else
         throw failure("two outputs would both be written to '{}'", path);
   }

   std::string own_path(const input_file &input) const
   {
      std::string name = default_name(asked, input);
      if (asked.output.empty() || !is_directory(asked.output))
         return name;
      return asked.output + (asked.output.ends_with('/') ? "" : "/") + name;
   }

   std::string product_path(const input_file &input) const
   {
      if (!asked.output.empty())
         return is_directory(asked.output) ? own_path(input) : asked.output;
      if (asked.made == product::preprocessed || asked.only_reports())
         return "-";
      if (asked.glslang)
         return fmt::format("{}.spv", tepui_stage_extension(stage));
      if (asked.made == product::binary && !asked.names_outputs && !asked.links())
         return "a" + std::string(form_of(asked).extension);
      return own_path(input);
   }

   std::string rule_target(const input_file &input) const
   {
      const bool is_named = asked.dependencies == dependency_mode::beside_output &&
                            !asked.output.empty() && !is_standard_output(asked.output) &&
                            asked.output != "/dev/null";
      return is_named || asked.glslang ? product_path(input) : own_path(input);
   }

   std::string rule(std::span<const std::string> targets) const
   {
      // As in other compilers, -MT gives the text of the target as Make should read it.
      std::string text = asked.dependency_target;
      if (text.empty()) {
         for (const std::string &target : targets)
            text += (text.empty() ? "" : " ") + escape_for_make(target);
      }
      text += ':';
      for (const input_file &input : work.inputs) {
         if (input.path != "-" && (!input.section || &input == work.inputs.data()))
            text += ' ' + escape_for_make(input.path);
      }
      for (const std::string &path : planned.included_files)
         text += ' ' + escape_for_make(path);
      return text + '\n';
   }

   void add_rules(std::vector<std::string> &targets)
   {
      targets.erase(std::unique(targets.begin(), targets.end()), targets.end());
      if (!asked.dependency_file.empty()) {
         add(asked.dependency_file, rule(targets));
      } else if (asked.dependencies == dependency_mode::only) {
         add(asked.output.empty() ? "-" : asked.output, rule(targets));
      } else {
         for (const std::string &target : targets)
            add(target + ".d", rule({&target, 1}));
      }
   }

   statistics_row statistics_of(size_t shader, const input_file &input) const
   {
      statistics_row row{display_name(input),
                         tepui_stage_name(tepui_result_shader(result, shader)->stage),
                         asked.target};
      for (size_t i = 0; const auto *statistic = tepui_result_statistic(result, shader, i); i++)
         row.values.emplace_back(statistic->name, statistic->value);
      return row;
   }

   void add_statistics(size_t shader, const input_file &input)
   {
      statistics_row row = statistics_of(shader, input);
      if (asked.statistics == statistics_format::json)
         add("-", format_statistics_json(row));
      else
         planned.table_rows.push_back(std::move(row));
   }

   const job &work;
   const command &asked;
   const tepui_result *result;
   outcome &planned;
   /// Of the shader in hand.
   tepui_stage stage = TEPUI_STAGE_UNSPECIFIED;
};

void compile_and_plan(const job &work, outcome &planned)
{
   if (!work.asked)
      throw failure("{}", work.usage_error);
   if (is_shader_test(work.inputs[0].path) && !work.inputs[0].section) {
      const auto program =
         std::make_shared<const command>(open_shader_test(*work.asked, work.inputs[0].path));
      return compile_and_plan({program, program->inputs, work.origin}, planned);
   }

   const result_pointer result = compile(*work.asked, work.inputs);
   for (size_t i = 0; const tepui_phase *phase = tepui_result_phase(result.get(), i); i++)
      planned.phases.push_back({phase->name, phase->nanoseconds});
   for (size_t i = 0; const char *path = tepui_result_dependency(result.get(), i); i++)
      planned.included_files.emplace_back(path);

   const tepui_status status = tepui_result_status(result.get());
   if (status != TEPUI_SUCCESS && status != TEPUI_ERROR_INPUT) {
      planned.messages = work.origin + ": " + tepui_result_log(result.get());
      planned.status = exit_status::usage_or_io;
      return;
   }
   if (work.asked->glslang)
      planned.listed_messages = glslang_messages(result.get(), work.inputs, *work.asked->glslang);
   else
      planned.messages = tepui_result_log(result.get());
   if (status == TEPUI_SUCCESS)
      output_planner(work, result.get(), planned).plan();
   else
      planned.status = exit_status::input_errors;
}

} // namespace

std::string error_line(std::string_view origin, std::string_view message)
{
   return fmt::format("{}: error: {}\n", origin, message);
}

void add_jobs(command asked, const std::string &origin, std::vector<job> &jobs)
{
   expand_folders(asked.inputs);
   check_command(asked);
   const bool has_programs = std::ranges::any_of(asked.inputs, is_shader_test, &input_file::path);
   if (has_programs && asked.links() &&
       !std::ranges::all_of(asked.inputs, is_shader_test, &input_file::path))
      throw failure(
         "a .shader_test file is a whole program, and cannot be linked with other files");
   const bool is_one_job = asked.links() && !has_programs;
   if (!is_one_job && asked.inputs.size() > 1 && !asked.syntax_only)
      check_many_outputs(asked, false);

   std::istringstream targets(asked.target);
   while (std::getline(targets, asked.target, ',')) {
      const auto shared = std::make_shared<const command>(asked);
      if (is_one_job) {
         jobs.push_back({shared, shared->inputs, origin});
         continue;
      }
      for (const input_file &input : shared->inputs)
         jobs.push_back({shared, {&input, 1}, origin});
   }
}

outcome run_job(const job &work) noexcept
{
   outcome planned;
   try {
      compile_and_plan(work, planned);
   } catch (const unusable_input &error) {
      planned.messages += error.what();
      planned.status = exit_status::input_errors;
   } catch (const std::exception &error) {
      planned.files.clear();
      planned.table_rows.clear();
      planned.report.clear();
      planned.messages += error_line(work.origin, error.what());
      planned.status = exit_status::usage_or_io;
   }
   return planned;
}

} // namespace tepui::tool
