#pragma once

#include <tepui/tepui.h>

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace tepui::tool {

struct input_file {
   std::string path;
   tepui_stage stage = TEPUI_STAGE_UNSPECIFIED;
   std::string entry_point;
   /// A shader of a .shader_test file has its text here, in place of the whole file's.
   std::optional<std::string> section;
};

struct macro_definition {
   std::string name;
   std::string value;
};

/// In rising order of precedence, when flags ask for several.
enum class product : uint8_t { binary, code, assembly, llvm_ir, ir, preprocessed };

enum class word_format : uint8_t { binary, c_initializer, numbers };
enum class dependency_mode : uint8_t { none, only, beside_output };
enum class statistics_format : uint8_t { none, table, json };

/// Where glslangValidator differs from glslc in more than the spelling of flags.
struct glslang_manners {
   /// Of the C array, with --vn.
   std::string variable_name;
   /// What `main` is to be called in the module.
   std::string entry_point;
   bool writes_numbers = false;
   bool prints_names = true;
};

/// All of a command but its inputs.
struct command_flags {
   /// The plain numbers; those that point to memory are made from the fields below.
   tepui_options options{sizeof(tepui_options)};
   tepui_pipeline_state state{sizeof(tepui_pipeline_state)};
   /// A job has one; a command may have several, between commas.
   std::string target = "spirv";
   std::string cache_directory;
   std::vector<macro_definition> macros;
   std::vector<std::string> include_directories;
   std::vector<tepui_binding_base> binding_bases;
   std::vector<tepui_specialization> specializations;

   product made = product::binary;
   word_format words = word_format::binary;
   std::string output;
   /// -c
   bool names_outputs = false;
   bool syntax_only = false;
   bool reflect = false;
   statistics_format statistics = statistics_format::none;

   dependency_mode dependencies = dependency_mode::none;
   std::string dependency_file;
   std::string dependency_target;

   /// Set when it is called by that name.
   std::optional<glslang_manners> glslang;

   /// These are for the whole process.
   std::string report_file;
   bool compares = false;
   /// In percent.
   std::optional<double> threshold;
   std::string batch_file;
   unsigned threads = 1;
   bool show_help = false;
   bool show_version = false;

   bool is_for_spirv() const { return target == "spirv"; }
   bool links() const { return options.flags & TEPUI_FLAG_LINK; }
   bool makes_text() const { return made != product::binary && made != product::code; }
   /// --stats, --reflect and --report write no file unless -o or -c asks.
   bool only_reports() const;
   /// Whether the product goes anywhere.
   bool writes_product() const;
};

/// What one command line, or one line of a batch, asks for.
struct command : command_flags {
   std::vector<input_file> inputs;
};

/// Both throw a failure. The command that comes with --batch is parsed but, being only the start
/// of each line's, not checked.
command parse_command(std::span<const std::string> arguments);
void check_command(const command &parsed);

/// Unspecified if there is no such name or file extension.
tepui_stage find_stage(std::string_view name);

extern const char help_text[];
extern const char glslang_help_text[];

} // namespace tepui::tool
