#include "tools/tepuic/command.h"

#include "tools/tepuic/failure.h"
#include "util/thread_pool.h"

#include <algorithm>
#include <charconv>
#include <optional>

namespace tepui::tool {
namespace {

template <typename Value>
struct choice {
   std::string_view name;
   Value value;
};

constexpr choice<uint32_t> option_flags[] = {
   {"--link", TEPUI_FLAG_LINK},
   {"--time", TEPUI_FLAG_TIME_PHASES},
   {"--cache", TEPUI_FLAG_CACHE},
   {"-g", TEPUI_FLAG_DEBUG_INFO},
   {"-w", TEPUI_FLAG_NO_WARNINGS},
   {"-Werror", TEPUI_FLAG_WARNINGS_AS_ERRORS},
   {"-fauto-bind-uniforms", TEPUI_FLAG_AUTO_BINDINGS},
   {"-fauto-map-locations", TEPUI_FLAG_AUTO_LOCATIONS},
};

constexpr choice<bool command_flags::*> switches[] = {
   {"-c", &command::names_outputs},   {"-fsyntax-only", &command::syntax_only},
   {"--reflect", &command::reflect},  {"-h", &command::show_help},
   {"--help", &command::show_help},   {"--version", &command::show_version},
   {"--compare", &command::compares},
};

constexpr choice<tepui_optimization> optimizations[] = {
   {"-O", TEPUI_OPTIMIZE_SPEED},
   {"-O0", TEPUI_OPTIMIZE_NONE},
   {"-Os", TEPUI_OPTIMIZE_SIZE},
};

constexpr choice<product> product_flags[] = {
   {"-S", product::assembly},
   {"-E", product::preprocessed},
};

constexpr choice<product> emitted_products[] = {
   {"ir", product::ir},
   {"llvm", product::llvm_ir},
   {"code", product::code},
};

constexpr choice<dependency_mode> dependency_flags[] = {
   {"-M", dependency_mode::only},
   {"-MM", dependency_mode::only},
   {"-MD", dependency_mode::beside_output},
};

constexpr choice<word_format> word_formats[] = {
   {"bin", word_format::binary},
   {"c", word_format::c_initializer},
   {"num", word_format::numbers},
};

constexpr choice<statistics_format> statistics_formats[] = {
   {"table", statistics_format::table},
   {"json", statistics_format::json},
};

constexpr choice<tepui_environment> environments[] = {
   {"vulkan", TEPUI_ENVIRONMENT_VULKAN_1_0},    {"vulkan1.0", TEPUI_ENVIRONMENT_VULKAN_1_0},
   {"vulkan1.1", TEPUI_ENVIRONMENT_VULKAN_1_1}, {"vulkan1.2", TEPUI_ENVIRONMENT_VULKAN_1_2},
   {"vulkan1.3", TEPUI_ENVIRONMENT_VULKAN_1_3}, {"opengl", TEPUI_ENVIRONMENT_OPENGL},
   {"opengl4.5", TEPUI_ENVIRONMENT_OPENGL},
};

constexpr choice<uint32_t> spirv_versions[] = {
   {"spv1.0", 0x10000}, {"spv1.1", 0x10100}, {"spv1.2", 0x10200}, {"spv1.3", 0x10300},
   {"spv1.4", 0x10400}, {"spv1.5", 0x10500}, {"spv1.6", 0x10600},
};

constexpr choice<tepui_profile> profiles[] = {
   {"", TEPUI_PROFILE_UNSPECIFIED},
   {"core", TEPUI_PROFILE_CORE},
   {"compatibility", TEPUI_PROFILE_COMPATIBILITY},
   {"es", TEPUI_PROFILE_ES},
};

/// HLSL's unordered access views are no kind of GLSL resource: as in glslc, their base is unused.
constexpr choice<std::optional<tepui_resource>> binding_base_flags[] = {
   {"-fubo-binding-base", TEPUI_RESOURCE_UNIFORM_BUFFER},
   {"-fcbuffer-binding-base", TEPUI_RESOURCE_UNIFORM_BUFFER},
   {"-fssbo-binding-base", TEPUI_RESOURCE_STORAGE_BUFFER},
   {"-ftexture-binding-base", TEPUI_RESOURCE_TEXTURE},
   {"-fsampler-binding-base", TEPUI_RESOURCE_SAMPLER},
   {"-fimage-binding-base", TEPUI_RESOURCE_IMAGE},
   {"-fuav-binding-base", std::nullopt},
};

/// Besides each stage's name and file extension.
constexpr choice<tepui_stage> stage_aliases[] = {
   {"tesscontrol", TEPUI_STAGE_TESSELLATION_CONTROL},
   {"tesseval", TEPUI_STAGE_TESSELLATION_EVALUATION},
};

constexpr std::string_view unsupported_glslc_flags[] = {
   "-fauto-combined-image-sampler",
   "-fhlsl-16bit-types",
   "-fhlsl-functionality1",
   "-fhlsl_functionality1",
   "-fhlsl-iomap",
   "-fhlsl-offsets",
   "-finvert-y",
   "-flimit",
   "-flimit-file",
   "-fmax-id-bound",
   "-fnan-clamp",
   "-fpreserve-bindings",
   "-fresource-set-binding",
   "--show-limits",
};

constexpr unsigned most_threads = 1024;

template <typename Value, size_t Count>
const Value *find(const choice<Value> (&choices)[Count], std::string_view name)
{
   const auto found = std::ranges::find(choices, name, &choice<Value>::name);
   return found == std::end(choices) ? nullptr : &found->value;
}

template <typename Number, typename... Base>
std::optional<Number> parse_number(std::string_view text, Base... base)
{
   Number number{};
   const char *end = text.data() + text.size();
   const auto [stop, error] = std::from_chars(text.data(), end, number, base...);
   return error == std::errc() && stop == end ? std::optional(number) : std::nullopt;
}

/// Takes numbers as GLSL spells them, but for octal.
std::optional<tepui_specialization> parse_constant(uint32_t id, std::string_view text)
{
   if (text == "true" || text == "false")
      return {{id, TEPUI_VALUE_UNSIGNED, {.bits = text == "true"}}};
   if (text.ends_with('u') || text.ends_with('U'))
      text.remove_suffix(1);
   const bool is_hexadecimal = text.starts_with("0x") || text.starts_with("0X");
   if (auto number =
          parse_number<uint64_t>(text.substr(is_hexadecimal ? 2 : 0), is_hexadecimal ? 16 : 10))
      return {{id, TEPUI_VALUE_UNSIGNED, {.bits = *number}}};
   if (auto number = parse_number<int64_t>(text))
      return {{id, TEPUI_VALUE_SIGNED, {.integer = *number}}};
   if (text.ends_with('f') && text != "inf" && text != "-inf")
      text.remove_suffix(1);
   if (auto number = parse_number<double>(text))
      return {{id, TEPUI_VALUE_REAL, {.real = *number}}};
   return std::nullopt;
}

class command_parser {
public:
   explicit command_parser(std::span<const std::string> arguments) : remaining(arguments) {}

   command parse()
   {
      bool only_files = false;
      while (!remaining.empty()) {
         argument = take();
         if (only_files || argument == "-" || !argument.starts_with('-'))
            add_input();
         else if (argument == "--")
            only_files = true;
         else if (!parse_switch() && !parse_output_flag() && !parse_language_flag() &&
                  !parse_target_flag())
            refuse_flag();
      }
      apply_trailing_flags();
      choose_opengl_rules();
      return std::move(parsed);
   }

private:
   std::string_view take()
   {
      const std::string_view first = remaining.front();
      remaining = remaining.subspan(1);
      return first;
   }

   std::string_view take_value()
   {
      if (remaining.empty() || remaining.front().empty())
         throw failure("'{}' needs a value", argument);
      return take();
   }

   /// `-Ivalue` or `-I value`
   bool match_short(std::string_view flag)
   {
      if (!argument.starts_with(flag))
         return false;
      value = argument == flag ? take_value() : argument.substr(flag.size());
      return true;
   }

   /// `--flag=value` or `--flag value`
   bool match_long(std::string_view flag)
   {
      if (argument.substr(0, argument.find('=')) != flag)
         return false;
      value = argument == flag ? take_value() : argument.substr(flag.size() + 1);
      if (value.empty())
         throw failure("'{}' needs a value", argument);
      argument = flag;
      return true;
   }

   [[noreturn]] void refuse_value(std::string_view expected) const
   {
      throw failure("invalid value '{}' for '{}': expected {}", value, argument, expected);
   }

   template <typename Value, size_t Count>
   Value choose(const choice<Value> (&choices)[Count]) const
   {
      if (const Value *found = find(choices, value))
         return *found;
      std::string names(choices[0].name);
      for (size_t i = 1; i < Count; i++)
         names.append(i + 1 == Count ? " or " : ", ").append(choices[i].name);
      refuse_value(names);
   }

   uint32_t number_value() const
   {
      const std::optional<uint32_t> number = parse_number<uint32_t>(value);
      if (!number)
         refuse_value("a whole number");
      return *number;
   }

   [[noreturn]] void refuse_flag() const
   {
      const std::string_view flag = argument.substr(0, argument.find('='));
      if (std::ranges::count(unsupported_glslc_flags, flag))
         throw failure("glslc's flag '{}' is not supported", flag);
      if (flag.starts_with("-O"))
         throw failure("unknown optimisation level '{}': expected -O, -Os or -O0", argument);
      throw failure("unknown flag '{}'; --help lists the flags", argument);
   }

   void add_input()
   {
      if (argument.ends_with(".spvasm") && !is_glsl)
         throw failure("'{}': SPIR-V assembly is not supported as input; assemble it first",
                       argument);
      if (argument.ends_with(".hlsl") && !is_glsl)
         throw failure("'{}': HLSL is not supported; compile it to SPIR-V first", argument);
      parsed.inputs.push_back({std::string(argument), stage, entry_point});
      stage_is_used = true;
      entry_point_is_used = true;
   }

   /// These flags are for the files after them. With none there, they can only mean those before.
   void apply_trailing_flags()
   {
      for (input_file &input : parsed.inputs) {
         if (!stage_is_used && !input.stage && !tepui_stage_of_file(input.path.c_str()))
            input.stage = stage;
         if (!entry_point_is_used && input.entry_point.empty())
            input.entry_point = entry_point;
      }
   }

   /// As in glslc, `opengl` means GL_ARB_gl_spirv on the way to SPIR-V.
   void choose_opengl_rules()
   {
      const bool only_checks = parsed.syntax_only || parsed.made == product::ir ||
                               (parsed.only_reports() && !parsed.writes_product() &&
                                parsed.statistics == statistics_format::none);
      if (parsed.options.environment == TEPUI_ENVIRONMENT_OPENGL && parsed.is_for_spirv() &&
          !only_checks)
         parsed.options.environment = TEPUI_ENVIRONMENT_OPENGL_SPIRV;
   }

   bool parse_switch()
   {
      if (const auto *flag = find(option_flags, argument))
         parsed.options.flags |= *flag;
      else if (const auto *field = find(switches, argument))
         parsed.*(*field) = true;
      else if (const auto *level = find(optimizations, argument))
         parsed.options.optimization = *level;
      else if (match_long("--batch"))
         parsed.batch_file = value;
      else if (match_long("--cache"))
         choose_cache();
      else if (match_long("--report"))
         parsed.report_file = value;
      else if (match_long("--threshold"))
         parse_threshold();
      else if (argument.starts_with("-j"))
         parse_thread_count();
      else
         return false;
      return true;
   }

   void choose_cache()
   {
      parsed.options.flags |= TEPUI_FLAG_CACHE;
      parsed.cache_directory = value;
   }

   void parse_threshold()
   {
      parsed.threshold = parse_number<double>(value.substr(0, value.size() - value.ends_with('%')));
      if (!parsed.threshold || !(*parsed.threshold >= 0))
         refuse_value("a percentage, such as 0 or 1.5");
   }

   void parse_thread_count()
   {
      value = argument.substr(2);
      argument = "-j";
      if (value.empty() && !remaining.empty() && parse_number<uint32_t>(remaining.front()))
         value = take();
      const unsigned count = value.empty() ? 0 : number_value();
      parsed.threads = std::clamp(count != 0 ? count : available_processors(), 1U, most_threads);
   }

   bool parse_output_flag()
   {
      if (const auto *made = find(product_flags, argument))
         ask_for(*made);
      else if (match_long("--emit"))
         ask_for(choose(emitted_products));
      else if (const auto *mode = find(dependency_flags, argument))
         set_dependency_mode(*mode);
      else if (match_short("-MF"))
         parsed.dependency_file = value;
      else if (match_short("-MT"))
         parsed.dependency_target = value;
      else if (match_short("-o"))
         parsed.output = value;
      else if (match_long("-mfmt"))
         parsed.words = choose(word_formats);
      else if (argument == "--stats")
         parsed.statistics = statistics_format::table;
      else if (match_long("--stats"))
         parsed.statistics = choose(statistics_formats);
      else
         return false;
      return true;
   }

   void ask_for(product made) { parsed.made = std::max(parsed.made, made); }

   void set_dependency_mode(dependency_mode mode)
   {
      if (parsed.dependencies != dependency_mode::none && parsed.dependencies != mode)
         throw failure("-M and -MD cannot be used together");
      parsed.dependencies = mode;
      if (mode == dependency_mode::only) {
         ask_for(product::preprocessed);
         parsed.options.flags |= TEPUI_FLAG_NO_WARNINGS;
      }
   }

   bool parse_language_flag()
   {
      if (match_short("-D"))
         define_macro();
      else if (match_short("-I"))
         parsed.include_directories.emplace_back(value);
      else if (match_short("-x"))
         parse_language();
      else if (match_long("-std"))
         parse_standard();
      else if (match_long("-fshader-stage"))
         parse_stage();
      else if (match_long("-fentry-point"))
         parse_entry_point();
      else if (const auto *resource = find(binding_base_flags, argument))
         parse_binding_base(*resource);
      else
         return false;
      return true;
   }

   void define_macro()
   {
      const size_t equals = value.find('=');
      parsed.macros.push_back({std::string(value.substr(0, equals)),
                               std::string(equals == value.npos ? "" : value.substr(equals + 1))});
   }

   void parse_language()
   {
      if (value == "hlsl")
         throw failure("'-x hlsl' is not supported; compile HLSL to SPIR-V first");
      if (value != "glsl")
         refuse_value("glsl");
      is_glsl = true;
   }

   void parse_standard()
   {
      const size_t digits = std::min(value.find_first_not_of("0123456789"), value.size());
      const std::optional<uint32_t> version = parse_number<uint32_t>(value.substr(0, digits));
      const tepui_profile *profile = find(profiles, value.substr(digits));
      if (!version || *version == 0 || !profile)
         refuse_value("a version and a profile, such as 450, 330core or 310es");
      parsed.options.glsl_version = *version;
      parsed.options.glsl_profile = *profile;
   }

   void parse_stage()
   {
      stage = find_stage(value);
      if (!stage)
         refuse_value("a stage, such as vert, frag or comp");
      stage_is_used = false;
   }

   void parse_entry_point()
   {
      entry_point = value;
      entry_point_is_used = false;
   }

   void parse_binding_base(std::optional<tepui_resource> resource)
   {
      value = take_value();
      const tepui_stage only_stage = find_stage(value);
      if (only_stage)
         value = take_value();
      const uint32_t base = number_value();
      if (resource)
         parsed.binding_bases.push_back({*resource, only_stage, base});
   }

   bool parse_target_flag()
   {
      if (match_long("--target"))
         parsed.target = value;
      else if (match_long("--target-env"))
         parsed.options.environment = choose(environments);
      else if (match_long("--target-spv"))
         parsed.options.spirv_version = choose(spirv_versions);
      else if (match_long("--wave-size"))
         parsed.state.wave_size = number_value();
      else if (match_long("--specialize"))
         parse_specialization();
      else if (argument == "--robust-buffer-access")
         parsed.state.flags |= TEPUI_PIPELINE_ROBUST_BUFFER_ACCESS;
      else
         return false;
      return true;
   }

   void parse_specialization()
   {
      const size_t equals = value.find('=');
      const std::optional<uint32_t> id = parse_number<uint32_t>(value.substr(0, equals));
      const std::optional<tepui_specialization> constant =
         id && equals != value.npos ? parse_constant(*id, value.substr(equals + 1)) : std::nullopt;
      if (!constant)
         refuse_value("ID=VALUE, such as 0=64, 1=0.5 or 2=true");
      parsed.specializations.push_back(*constant);
   }

   std::span<const std::string> remaining;
   std::string_view argument;
   std::string_view value;
   command parsed;

   tepui_stage stage = TEPUI_STAGE_UNSPECIFIED;
   std::string entry_point;
   bool stage_is_used = true;
   bool entry_point_is_used = true;
   bool is_glsl = false;
};

} // namespace

tepui_stage find_stage(std::string_view name)
{
   for (uint32_t stage = TEPUI_STAGE_VERTEX; tepui_stage_name(stage); stage++) {
      if (name == tepui_stage_name(stage) || name == tepui_stage_extension(stage))
         return tepui_stage(stage);
   }
   const tepui_stage *alias = find(stage_aliases, name);
   return alias ? *alias : TEPUI_STAGE_UNSPECIFIED;
}

bool command_flags::only_reports() const
{
   return (reflect || statistics != statistics_format::none || !report_file.empty()) &&
          output.empty() && !names_outputs;
}

bool command_flags::writes_product() const
{
   // Text that may not go to a file goes to standard output.
   return !syntax_only && dependencies != dependency_mode::only &&
          (!only_reports() || makes_text());
}

command parse_command(std::span<const std::string> arguments)
{
   return command_parser(arguments).parse();
}

void check_command(const command &parsed)
{
   if (parsed.inputs.empty())
      throw failure("no input files");

   const bool names_rule = !parsed.dependency_file.empty() || !parsed.dependency_target.empty();
   if (names_rule && parsed.dependencies == dependency_mode::none)
      throw failure("-MF and -MT need -M or -MD");
   if (names_rule && parsed.inputs.size() > 1 && !parsed.links())
      throw failure("-MF and -MT need a single input file, or --link");

   if (parsed.threshold)
      throw failure("--threshold needs --compare");
   if (parsed.target.find(',') != std::string::npos && parsed.writes_product())
      throw failure(
         "several targets can be given only for --stats or --report, with no other output");
   if (!parsed.report_file.empty() && (parsed.syntax_only || parsed.made == product::preprocessed))
      throw failure(
         "--report needs machine code, so it cannot be used with -fsyntax-only, -E or -M");
   if (parsed.words != word_format::binary && parsed.makes_text())
      throw failure("-mfmt needs binary output");
   if (parsed.statistics != statistics_format::none && parsed.syntax_only)
      throw failure("--stats cannot be used with -fsyntax-only, which makes no code");
   if (parsed.made == product::preprocessed &&
       (parsed.reflect || parsed.statistics != statistics_format::none))
      throw failure("--stats and --reflect cannot be used with -E or -M, which only preprocess");

   if (parsed.inputs.size() > 1 && parsed.writes_product() && parsed.made == product::binary &&
       !parsed.glslang && !parsed.names_outputs && !parsed.links() && parsed.output.empty())
      throw failure("several input files need -c, to compile each, or --link, as one pipeline");
}

} // namespace tepui::tool
