#include "compiler/api/options.h"

#include "compiler/targets/intel/metadata.h"
#include <fmt/core.h>

#include <algorithm>

namespace tepui {
namespace {

struct environment_info {
   glsl::target_environment rules;
   /// The newest that every implementation takes.
   uint32_t spirv_version;
};

/// By tepui_environment.
constexpr environment_info environment_table[] = {
   {glsl::target_environment::vulkan, 0x10000},       {glsl::target_environment::vulkan, 0x10000},
   {glsl::target_environment::vulkan, 0x10300},       {glsl::target_environment::vulkan, 0x10500},
   {glsl::target_environment::vulkan, 0x10600},       {glsl::target_environment::opengl, 0},
   {glsl::target_environment::opengl_spirv, 0x10000},
};

/// By tepui_resource.
constexpr glsl::resource_kind resource_kinds[] = {
   glsl::resource_kind::uniform_buffer, glsl::resource_kind::storage_buffer,
   glsl::resource_kind::texture,        glsl::resource_kind::sampler,
   glsl::resource_kind::image,
};

static_assert(std::size(environment_table) == TEPUI_ENVIRONMENT_OPENGL_SPIRV + 1);
static_assert(std::size(resource_kinds) == TEPUI_RESOURCE_IMAGE + 1);
static_assert(std::size(stage_table) == TEPUI_STAGE_CALLABLE &&
              unsigned(shader_stage::fragment) + 1 == TEPUI_STAGE_FRAGMENT);

void check_outputs(const compile_options &options)
{
   constexpr uint32_t for_gpus =
      TEPUI_OUTPUT_LLVM_IR | TEPUI_OUTPUT_ELF | TEPUI_OUTPUT_CODE | TEPUI_OUTPUT_ANALYSIS;
   constexpr uint32_t from_spirv =
      TEPUI_OUTPUT_SPIRV | TEPUI_OUTPUT_ASSEMBLY | TEPUI_OUTPUT_STATISTICS;

   if (!options.is_for_spirv()) {
      if (options.wants(TEPUI_OUTPUT_SPIRV))
         refuse_usage(fmt::format("the target '{}' gives no SPIR-V", options.target));
      return;
   }
   if (options.outputs & for_gpus)
      refuse_usage("LLVM IR, machine code and reports need a GPU as the target, such as gfx1030");
   if (options.environment == TEPUI_ENVIRONMENT_OPENGL && (options.outputs & from_spirv))
      refuse_usage("SPIR-V for OpenGL needs TEPUI_ENVIRONMENT_OPENGL_SPIRV");
}

} // namespace

void refuse_usage(const std::string &message)
{
   throw compile_failure(TEPUI_ERROR_USAGE, message);
}

void check_options(const compile_options &options, size_t input_count)
{
   if (input_count == 0)
      refuse_usage("no input");
   if (input_count > 1 && !options.has(TEPUI_FLAG_LINK))
      refuse_usage("more than one input needs TEPUI_FLAG_LINK");
   check_outputs(options);

   const uint32_t version = options.spirv_version;
   if (version != 0 && (version < 0x10000 || version > 0x10600 || version % 0x100 != 0))
      refuse_usage(fmt::format("{:#010x} is not a version of SPIR-V from 1.0 to 1.6", version));
   const uint32_t wave_size = options.state.wave_size;
   const uint32_t narrow = options.target == intel::target_name ? 8 : 32;
   if (wave_size != 0 && wave_size != narrow && wave_size != 2 * narrow)
      refuse_usage(
         fmt::format("the wave size is {}, but must be {} or {}", wave_size, narrow, 2 * narrow));
   for (const tepui_binding_base &base : options.binding_bases) {
      if (base.base > INT32_MAX)
         refuse_usage(fmt::format("the binding base {} is too large", base.base));
   }
}

std::optional<shader_stage> from_public_stage(uint32_t stage)
{
   if (stage == TEPUI_STAGE_UNSPECIFIED || stage > std::size(stage_table))
      return std::nullopt;
   return shader_stage(stage - 1);
}

tepui_stage to_public_stage(std::optional<shader_stage> stage)
{
   return stage ? tepui_stage(unsigned(*stage) + 1) : TEPUI_STAGE_UNSPECIFIED;
}

std::optional<shader_stage> stage_of_file(std::string_view name)
{
   constexpr std::string_view generic = ".glsl";
   if (name.ends_with(generic))
      name.remove_suffix(generic.size());
   const size_t dot = name.rfind('.');
   if (dot == name.npos)
      return std::nullopt;
   const stage_info *found =
      std::ranges::find(stage_table, name.substr(dot + 1), &stage_info::file_extension);
   if (found == std::end(stage_table))
      return std::nullopt;
   return shader_stage(found - stage_table);
}

glsl::preprocessor_options preprocessor_options_for(const compile_options &options,
                                                    const compile_input &input,
                                                    glsl::include_resolver &includes)
{
   return {
      .target = environment_table[options.environment].rules,
      .stage = input.stage ? input.stage : stage_of_file(input.name),
      .stage_is_forced = input.stage.has_value(),
      .version = options.glsl_version,
      .version_is_forced = options.glsl_version.number != 0,
      .macros = options.macros,
      .includes = &includes,
   };
}

glsl::link_options link_options_for(const compile_options &options)
{
   glsl::link_options result;
   result.assigns_bindings = options.has(TEPUI_FLAG_AUTO_BINDINGS);
   result.assigns_locations = options.has(TEPUI_FLAG_AUTO_LOCATIONS);
   result.is_separable = !options.has(TEPUI_FLAG_LINK);
   for (const tepui_binding_base &base : options.binding_bases) {
      for (unsigned stage = 0; stage < std::size(stage_table); stage++) {
         if (!base.stage || from_public_stage(base.stage) == shader_stage(stage))
            result.binding_bases[stage][unsigned(resource_kinds[base.resource])] = base.base;
      }
   }
   return result;
}

uint32_t spirv_version_for(const compile_options &options, uint32_t input_version)
{
   if (options.spirv_version != 0)
      return options.spirv_version;
   const uint32_t usual = environment_table[options.environment].spirv_version;
   return options.environment == TEPUI_ENVIRONMENT_DEFAULT ? std::max(usual, input_version) : usual;
}

} // namespace tepui
