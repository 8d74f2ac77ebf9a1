#include "tools/tepuic/glslang_mode.h"

#include <algorithm>
#include <cctype>
#include <cstring>
#include <utility>

namespace tepui::tool {
namespace {

/// Each means what these flags of tepuic mean.
constexpr std::pair<std::string_view, std::string_view> synonyms[] = {
   {"--amb", "-fauto-bind-uniforms"},
   {"--auto-map-bindings", "-fauto-bind-uniforms"},
   {"--aml", "-fauto-map-locations"},
   {"--auto-map-locations", "-fauto-map-locations"},
   {"-l", "--link"},
   {"-g", "-g"},
   {"-Os", "-Os"},
   {"-Od", "-O0"},
   {"-E", "-E"},
   {"-w", "-w"},
   {"--suppress-warnings", "-w"},
   {"-t", "-j"},
   {"-h", "--help"},
   {"--help", "--help"},
   {"-v", "--version"},
   {"--version", "--version"},
};

bool is_identifier(std::string_view name)
{
   return !std::isdigit(static_cast<unsigned char>(name[0])) &&
          std::ranges::all_of(
             name, [](unsigned char letter) { return std::isalnum(letter) || letter == '_'; });
}

/// Rewrites the arguments as tepuic's own.
class glslang_parser {
public:
   explicit glslang_parser(std::span<const std::string> arguments) : remaining(arguments) {}

   command parse()
   {
      while (!remaining.empty()) {
         argument = remaining.front();
         remaining = remaining.subspan(1);
         if (!argument.starts_with('-'))
            files.push_back(argument);
         else if (!parse_synonym() && !parse_target() && !parse_input() && !parse_output())
            throw failure("glslangValidator's flag '{}' is not supported", argument);
      }
      const bool only_checks = environment.empty();
      if (only_checks && writes_file)
         throw failure("no SPIR-V is asked for: give -V or -G");
      flags.push_back("--target-env=" + (only_checks ? "opengl" : environment));
      if (only_checks && !std::ranges::count(flags, "-E"))
         flags.emplace_back("-fsyntax-only");
      // Making SPIR-V implies linking.
      if (!only_checks && files.size() > 1)
         flags.emplace_back("--link");
      manners.prints_names &=
         (!only_checks || files.size() > 1) && !std::ranges::count(flags, "-E");
      flags.emplace_back("--");
      flags.insert(flags.end(), files.begin(), files.end());

      command parsed = parse_command(flags);
      parsed.glslang = manners;
      return parsed;
   }

private:
   std::string take_value()
   {
      if (remaining.empty() || remaining.front().empty())
         throw failure("'{}' needs a value", argument);
      return std::exchange(remaining, remaining.subspan(1)).front();
   }

   bool is_any(std::initializer_list<std::string_view> names) const
   {
      return std::ranges::count(names, argument) != 0;
   }

   bool parse_synonym()
   {
      const auto known = std::ranges::find(synonyms, argument,
                                           &std::pair<std::string_view, std::string_view>::first);
      if (known != std::end(synonyms))
         flags.emplace_back(known->second);
      return known != std::end(synonyms);
   }

   bool parse_target()
   {
      if (is_any({"-V", "-V100"})) {
         environment = environment.starts_with("vulkan") ? environment : "vulkan1.0";
      } else if (is_any({"-G", "-G100"})) {
         environment = "opengl";
      } else if (argument == "--target-env") {
         const std::string value = take_value();
         if (value.starts_with("spirv"))
            flags.push_back("--target-spv=spv" + value.substr(std::strlen("spirv")));
         else
            environment = value;
      } else {
         return false;
      }
      return true;
   }

   bool parse_input()
   {
      if (argument == "-D")
         throw failure("'-D' alone means HLSL, which is not supported; compile it to SPIR-V first");
      if (argument.starts_with("-D") || argument.starts_with("-I"))
         flags.push_back(argument == "-I" ? argument + take_value() : argument);
      else if (is_any({"--D", "--define-macro"}))
         flags.push_back("-D" + take_value());
      else if (argument == "-S")
         flags.push_back("-fshader-stage=" + take_value());
      else if (argument == "--stdin")
         files.emplace_back("-");
      else if (is_any({"-e", "--entry-point"}))
         manners.entry_point = take_value();
      else if (!is_any({"--sep", "--source-entrypoint"}))
         return false;
      else if (take_value() != "main")
         throw failure("the entry point of GLSL is always 'main'");
      return true;
   }

   bool parse_output()
   {
      if (argument == "--quiet") {
         manners.prints_names = false;
         return true;
      }
      if (argument == "-o") {
         flags.insert(flags.end(), {"-o", take_value()});
      } else if (argument == "--depfile") {
         flags.insert(flags.end(), {"-MD", "-MF", take_value()});
      } else if (argument == "-x") {
         manners.writes_numbers = true;
      } else if (is_any({"--vn", "--variable-name"})) {
         manners.variable_name = take_value();
         manners.writes_numbers = true;
         if (!is_identifier(manners.variable_name))
            throw failure("'{}' cannot name a C array", manners.variable_name);
      } else {
         return false;
      }
      writes_file = true;
      return true;
   }

   std::span<const std::string> remaining;
   std::string argument;
   std::vector<std::string> flags;
   std::vector<std::string> files;
   std::string environment;
   bool writes_file = false;
   glslang_manners manners;
};

void rename_entry_point(std::vector<uint32_t> &words, const std::string &name)
{
   constexpr size_t header_words = 5;
   constexpr uint32_t op_entry_point = 15;
   constexpr size_t name_operand = 3;
   size_t at = header_words;
   while ((words[at] & 0xffff) != op_entry_point)
      at += words[at] >> 16;
   const auto old_name = words.begin() + at + name_operand;
   const size_t old_words = std::strlen(reinterpret_cast<const char *>(&*old_name)) / 4 + 1;
   std::vector<uint32_t> packed(name.size() / 4 + 1);
   std::memcpy(packed.data(), name.data(), name.size());
   const size_t count = (words[at] >> 16) - old_words + packed.size();
   if (count > 0xffff)
      throw failure("the name of the entry point is too long");
   words[at] = count << 16 | op_entry_point;
   words.insert(words.erase(old_name, old_name + old_words), packed.begin(), packed.end());
}

} // namespace

bool is_glslang_name(std::string_view program_path)
{
   const std::string_view name = program_path.substr(program_path.rfind('/') + 1);
   return name == "glslangValidator" || name == "glslang";
}

command parse_glslang_command(std::span<const std::string> arguments)
{
   return glslang_parser(arguments).parse();
}

std::string as_glslang_writes(std::string_view spirv, const glslang_manners &asked)
{
   std::vector<uint32_t> words(spirv.size() / sizeof(uint32_t));
   std::memcpy(words.data(), spirv.data(), spirv.size());
   if (!asked.entry_point.empty())
      rename_entry_point(words, asked.entry_point);
   if (!asked.writes_numbers)
      return {reinterpret_cast<const char *>(words.data()), words.size() * sizeof(uint32_t)};

   constexpr size_t words_per_line = 8;
   std::string numbers;
   for (size_t i = 0; i < words.size(); i++)
      numbers += fmt::format("{}{:#010x}",
                             i == 0               ? "\t"
                             : i % words_per_line ? ","
                                                  : ",\n\t",
                             words[i]);
   if (asked.variable_name.empty())
      return numbers + '\n';
   return fmt::format("#pragma once\nconst uint32_t {}[] = {{\n{}\n}};\n", asked.variable_name,
                      numbers);
}

std::string glslang_messages(const tepui_result *result, std::span<const input_file> inputs,
                             const glslang_manners &asked)
{
   std::string text;
   for (const input_file &input : inputs)
      text += asked.prints_names ? (input.path == "-" ? "stdin" : input.path) + '\n' : "";
   for (size_t i = 0; const tepui_diagnostic *entry = tepui_result_diagnostic(result, i); i++) {
      if (entry->severity == TEPUI_SEVERITY_NOTE)
         continue;
      // A shader's own file is its string number 0.
      const bool is_only_file = inputs.size() == 1 && (entry->file == inputs[0].path ||
                                                       entry->file == std::string_view("<stdin>"));
      text += fmt::format("{}: {}:{}: {}\n",
                          entry->severity == TEPUI_SEVERITY_ERROR ? "ERROR" : "WARNING",
                          is_only_file ? "0" : entry->file, entry->line, entry->message);
   }
   return text;
}

int glslang_status(exit_status status)
{
   return status == exit_status::done ? 0 : status == exit_status::input_errors ? 2 : 1;
}

} // namespace tepui::tool
