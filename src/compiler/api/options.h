#pragma once

#include "compiler/glsl/linker.h"
#include "compiler/targets/pipeline_state.h"

#include <tepui/tepui.h>

#include <stdexcept>

namespace tepui {

// The C++ form of include/tepui/tepui.h, which says what each field means.

struct compile_input {
   std::string_view name;
   std::string_view bytes;
   std::optional<shader_stage> stage;
   std::string_view entry_point;
};

/// What changes the result must also be in the key of result_cache.
struct compile_options {
   std::string_view target = "spirv";
   /// tepui_output
   uint32_t outputs = 0;
   /// tepui_flags
   uint32_t flags = 0;
   tepui_optimization optimization = TEPUI_OPTIMIZE_NONE;
   tepui_environment environment = TEPUI_ENVIRONMENT_DEFAULT;
   uint32_t spirv_version = 0;
   glsl::language_version glsl_version;

   std::vector<glsl::macro_option> macros;
   glsl::include_resolver *include_callback = nullptr;
   std::vector<std::string_view> include_directories;
   std::vector<tepui_binding_base> binding_bases;
   std::vector<tepui_specialization> specializations;
   pipeline_state state;
   std::string_view cache_directory;

   bool is_for_spirv() const { return target == "spirv"; }
   bool has(tepui_flags flag) const { return flags & flag; }
   bool wants(tepui_output output) const { return outputs & output; }
   bool optimizes() const { return optimization != TEPUI_OPTIMIZE_NONE; }
};

/// Ends a compile for a reason other than its input.
class compile_failure : public std::runtime_error {
public:
   compile_failure(tepui_status status, const std::string &message)
      : std::runtime_error(message), status(status)
   {
   }

   tepui_status status;
};

[[noreturn]] void refuse_usage(const std::string &message);

/// Refuses what is wrong whatever the inputs hold.
void check_options(const compile_options &options, size_t input_count);

/// Nothing for TEPUI_STAGE_UNSPECIFIED, or a number that is no stage.
std::optional<shader_stage> from_public_stage(uint32_t stage);
tepui_stage to_public_stage(std::optional<shader_stage> stage);

/// From a name such as "a.frag" or "a.frag.glsl".
std::optional<shader_stage> stage_of_file(std::string_view name);

glsl::preprocessor_options preprocessor_options_for(const compile_options &options,
                                                    const compile_input &input,
                                                    glsl::include_resolver &includes);
glsl::link_options link_options_for(const compile_options &options);

/// `input_version` is 0 for GLSL.
uint32_t spirv_version_for(const compile_options &options, uint32_t input_version);

} // namespace tepui
