#include "compiler/api/c_options.h"

#include "util/limits.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

namespace tepui {
namespace {

constexpr uint32_t all_outputs = TEPUI_OUTPUT_ANALYSIS * 2 - 1;
constexpr uint32_t all_flags = TEPUI_FLAG_CACHE * 2 - 1;
constexpr uint32_t all_pipeline_flags = TEPUI_PIPELINE_ROBUST_BUFFER_ACCESS;

/// A copy of a caller's struct, which may be from an older or a newer header.
template <typename Struct>
Struct read_struct(const void *given, std::string_view name)
{
   // A field added later must not fall in what was padding, where old programs leave garbage.
   static_assert(std::has_unique_object_representations_v<Struct>);
   constexpr size_t largest_size = 4096;

   size_t size;
   std::memcpy(&size, given, sizeof size);
   if (size < sizeof size || size > largest_size || size % sizeof(uint32_t) != 0)
      refuse_usage(fmt::format("{}.struct_size is {}; set it to sizeof({})", name, size, name));

   const std::string_view bytes(static_cast<const char *>(given), size);
   if (bytes.find_first_not_of('\0', sizeof(Struct)) != bytes.npos)
      refuse_usage(fmt::format("{} sets a field that is newer than this library", name));
   Struct copy{};
   std::memcpy(&copy, given, std::min(size, sizeof copy));
   return copy;
}

/// Also for sums of flags, whose largest value has every flag.
uint32_t known(uint32_t value, uint32_t largest, std::string_view field)
{
   if (value > largest)
      refuse_usage(fmt::format("{} has the unknown value {}", field, value));
   return value;
}

template <typename Element>
std::span<const Element> array_of(const Element *elements, size_t count, std::string_view field)
{
   if (!elements && count != 0)
      refuse_usage(fmt::format("{} is NULL, but its count is {}", field, count));
   return {elements, count};
}

const char *required(const char *text, std::string_view field)
{
   if (!text)
      refuse_usage(fmt::format("{} is NULL", field));
   return text;
}

glsl::language_version read_glsl_version(uint32_t version, uint32_t profile)
{
   constexpr const char *profile_names[] = {"", "core", "compatibility", "es"};
   known(profile, TEPUI_PROFILE_ES, "glsl_profile");
   if (version == 0 && profile == TEPUI_PROFILE_UNSPECIFIED)
      return {};
   const std::string name = fmt::format("{}{}", version, profile_names[profile]);
   const std::optional<glsl::language_version> found = glsl::parse_language_version(name);
   if (!found)
      refuse_usage(fmt::format("'{}' is not a version of GLSL", name));
   return *found;
}

} // namespace

c_arguments::c_arguments(const tepui_options *given, const tepui_input *given_inputs,
                         size_t input_count)
{
   if (given)
      read_options(read_struct<tepui_options>(given, "tepui_options"));

   array_of(given_inputs, input_count, "inputs");
   const char *next = reinterpret_cast<const char *>(given_inputs);
   for (size_t i = 0; i < input_count; i++) {
      const auto input = read_struct<tepui_input>(next, "tepui_input");
      read_input(input);
      next += input.struct_size;
   }
}

void c_arguments::read_input(const tepui_input &given)
{
   known(given.reserved, 0, "tepui_input.reserved");
   const auto bytes = array_of(static_cast<const char *>(given.data), given.size, "data");
   inputs.push_back({given.name ? given.name : "<source>",
                     {bytes.data(), bytes.size()},
                     from_public_stage(known(given.stage, TEPUI_STAGE_CALLABLE, "stage")),
                     given.entry_point ? given.entry_point : ""});
}

void c_arguments::read_options(const tepui_options &given)
{
   known(given.reserved, 0, "tepui_options.reserved");
   if (given.target)
      options.target = given.target;
   options.outputs = known(given.outputs, all_outputs, "outputs");
   options.flags = known(given.flags, all_flags, "flags");
   options.optimization =
      tepui_optimization(known(given.optimization, TEPUI_OPTIMIZE_SIZE, "optimization"));
   options.environment =
      tepui_environment(known(given.environment, TEPUI_ENVIRONMENT_OPENGL_SPIRV, "environment"));
   if (given.cache_directory)
      options.cache_directory = given.cache_directory;
   options.spirv_version = given.spirv_version;
   options.glsl_version = read_glsl_version(given.glsl_version, given.glsl_profile);

   for (const tepui_macro &macro : array_of(given.macros, given.macro_count, "macros"))
      options.macros.push_back(
         {required(macro.name, "a macro's name"), macro.value ? macro.value : ""});

   callback = given.include_callback;
   user_data = given.include_user_data;
   if (callback)
      options.include_callback = this;
   for (const char *directory :
        array_of(given.include_directories, given.include_directory_count, "include_directories"))
      options.include_directories.emplace_back(required(directory, "an include directory"));
   if (!options.include_directories.empty() && !options.has(TEPUI_FLAG_INCLUDE_FILES))
      refuse_usage("include_directories needs TEPUI_FLAG_INCLUDE_FILES");

   for (const tepui_binding_base &base :
        array_of(given.binding_bases, given.binding_base_count, "binding_bases")) {
      known(base.resource, TEPUI_RESOURCE_IMAGE, "a binding base's resource");
      known(base.stage, TEPUI_STAGE_CALLABLE, "a binding base's stage");
      options.binding_bases.push_back(base);
   }
   if (given.pipeline_state)
      read_state(read_struct<tepui_pipeline_state>(given.pipeline_state, "tepui_pipeline_state"));
}

void c_arguments::read_state(const tepui_pipeline_state &given)
{
   pipeline_state &state = options.state;
   state.has_robust_buffer_access = known(given.flags, all_pipeline_flags, "the pipeline's flags") &
                                    TEPUI_PIPELINE_ROBUST_BUFFER_ACCESS;
   state.wave_size = given.wave_size;

   if (given.descriptor_bindings)
      state.descriptors.emplace();
   for (const auto &binding :
        array_of(given.descriptor_bindings, given.descriptor_binding_count, "descriptor_bindings"))
      state.descriptors->push_back({binding.set, binding.binding, binding.type, binding.count});

   for (const auto &binding :
        array_of(given.vertex_bindings, given.vertex_binding_count, "vertex_bindings"))
      state.vertex_bindings.push_back(
         {binding.binding, binding.stride, known(binding.input_rate, 1, "input_rate") == 1});

   if (given.vertex_attributes)
      state.vertex_attributes.emplace();
   for (const auto &attribute :
        array_of(given.vertex_attributes, given.vertex_attribute_count, "vertex_attributes")) {
      if (!std::ranges::count(state.vertex_bindings, attribute.binding, &vertex_binding::binding))
         refuse_usage(fmt::format("the attribute at location {} is in binding {}, which "
                                  "vertex_bindings lacks",
                                  attribute.location, attribute.binding));
      state.vertex_attributes->push_back(
         {attribute.location, attribute.binding, attribute.format, attribute.offset});
   }

   const auto formats = array_of(given.color_formats, given.color_format_count, "color_formats");
   if (given.color_formats)
      state.color_formats.emplace(formats.begin(), formats.end());

   for (const tepui_specialization &value :
        array_of(given.specializations, given.specialization_count, "specializations")) {
      known(value.kind, TEPUI_VALUE_REAL, "a specialization's kind");
      options.specializations.push_back(value);
   }
}

glsl::include_result c_arguments::resolve(std::string_view requested, glsl::include_kind kind,
                                          std::string_view requester, uint32_t)
{
   const std::string name(requested);
   const std::string includer(requester);
   const tepui_include_request request{sizeof request, name.c_str(), includer.c_str(),
                                       kind == glsl::include_kind::angled};
   tepui_include_reply reply{sizeof reply};
   if (!callback(user_data, &request, &reply))
      return {};

   // One byte past the limit is enough for the preprocessor to refuse the file.
   const auto text = array_of(static_cast<const char *>(reply.data),
                              std::min<size_t>(reply.size, limits::source_bytes + 1),
                              "the include callback's data");
   return {
      .found = true, .name = reply.name ? reply.name : name, .text = {text.begin(), text.end()}};
}

} // namespace tepui
