#include "compiler/glsl/preprocessor/dialect_directives.h"
#include "compiler/glsl/preprocessor/expression.h"
#include "compiler/glsl/preprocessor/implementation.h"
#include "util/diagnostics.h"
#include "util/limits.h"
#include "util/source_map.h"

#include <algorithm>

namespace tepui::glsl {
namespace {

/// As `#pragma shader_stage` names them in glslc.
constexpr std::string_view stage_pragma_names[] = {
   "vertex",  "tesscontrol", "tesseval",  "geometry", "task",    "mesh", "fragment",
   "compute", "raygen",      "intersect", "anyhit",   "closest", "miss", "callable",
};
static_assert(std::size(stage_pragma_names) == std::size(stage_table));

std::string_view word_of(const token &part)
{
   return part.is(token_kind::identifier) ? part.name->text : "";
}

bool opens_conditional(std::string_view name)
{
   return name == "if" || name == "ifdef" || name == "ifndef";
}

bool ends_group(std::string_view name)
{
   return name == "elif" || name == "else" || name == "endif";
}

std::string spell_line(directive_line line)
{
   std::string text;
   for (const token &part : line.first(line.size() - 1)) {
      const std::string_view quote = part.is(token_kind::string_literal) ? "\"" : "";
      text.append(part.follows_space ? " " : "").append(quote).append(part.spelling());
      text.append(quote);
   }
   return text;
}

/// The argument, if the line is `name(argument)`.
const token *pragma_argument(directive_line line, std::string_view name)
{
   const bool matches = line.size() == 5 && word_of(line[0]) == name &&
                        line[1].is(token_kind::left_paren) && line[3].is(token_kind::right_paren);
   return matches ? &line[2] : nullptr;
}

/// Other backslashes stay, since they are mostly those of Windows paths.
std::string unescape_file_name(std::string_view text)
{
   std::string name;
   for (size_t i = 0; i < text.size(); i++) {
      i += text.substr(i).starts_with("\\\\") || text.substr(i).starts_with("\\\"");
      name += text[i];
   }
   return name;
}

} // namespace

directive_line preprocessor::implementation::read_line(lexer &from)
{
   line.clear();
   do
      line.push_back(from.next_in_line());
   while (!line.back().is(token_kind::end_of_line));
   return line;
}

void preprocessor::implementation::keep(const token &directive, directive_line rest)
{
   kept.push_back({directive.location, fmt::format("#{}{}", word_of(directive), spell_line(rest))});
}

void preprocessor::implementation::run_directive(const token &directive)
{
   const std::string_view name = word_of(directive);
   if (name == "include") {
      run_include(directive);
      return;
   }
   const directive_line rest = read_line(reader());
   if (name == "define") {
      macros.define(rest);
   } else if (name == "undef") {
      macros.undefine(rest);
   } else if (opens_conditional(name)) {
      run_if(directive, rest);
   } else if (ends_group(name)) {
      if (!enter_next_group(directive, rest))
         skip_groups();
   } else if (name == "extension") {
      run_extension(directive, rest);
   } else if (name == "pragma") {
      run_pragma(directive, rest);
   } else if (name == "line") {
      run_line(rest);
   } else if (name == "error") {
      log.error(directive.location, "#error{}", spell_line(rest));
   } else if (name == "version") {
      log.error(directive.location, "#version must come before anything else in the shader");
   } else if (!directive.is(token_kind::end_of_line)) {
      log.error(directive.location, "unknown preprocessor directive {}", describe(directive));
   }
}

bool preprocessor::implementation::test_condition(const token &directive, directive_line rest)
{
   const std::string_view name = word_of(directive);
   if (name == "if" || name == "elif") {
      directive_reader expression(rest, expander, macros, dialect);
      const std::optional<int64_t> value = expression.evaluate();
      expression.finish(name);
      return value.value_or(0) != 0;
   }
   if (!rest[0].is(token_kind::identifier)) {
      log.error(rest[0].location, "expected a macro name after #{}, found {}", name,
                describe(rest[0]));
      return false;
   }
   expect_end(rest.subspan(1), name, log);
   return (macros.find(*rest[0].name) != nullptr) == (name == "ifdef");
}

void preprocessor::implementation::run_if(const token &directive, directive_line rest)
{
   const bool is_taken = test_condition(directive, rest);
   conditionals.push_back({directive.location, is_taken});
   if (!is_taken)
      skip_groups();
}

/// `#elif`, `#else` or `#endif`. Returns whether the text after it is to be read.
bool preprocessor::implementation::enter_next_group(const token &directive, directive_line rest)
{
   const std::string_view name = word_of(directive);
   if (conditionals.size() == files.back().outer_conditionals) {
      log.error(directive.location, "#{} without #if", name);
      return true;
   }
   if (name != "elif")
      expect_end(rest, name, log);
   if (name == "endif") {
      conditionals.pop_back();
      return true;
   }
   conditional &open = conditionals.back();
   if (open.has_else)
      log.error(directive.location, "#{} after #else", name);
   open.has_else |= name == "else";
   if (open.was_taken)
      return false;
   open.was_taken = name == "else" || test_condition(directive, rest);
   return open.was_taken;
}

/// Drops text until a group of the innermost conditional is taken, or that ends. In dropped text
/// only the names of conditional directives count.
void preprocessor::implementation::skip_groups()
{
   const size_t own = conditionals.size();
   while (reader().skip_to_directive()) {
      const token directive = reader().next_in_line();
      const std::string_view name = word_of(directive);
      if (opens_conditional(name)) {
         conditionals.push_back({directive.location, true});
      } else if (ends_group(name)) {
         const bool is_own = conditionals.size() == own;
         const directive_line rest = read_line(reader());
         if (enter_next_group(directive, is_own ? rest : rest.last(1)) && is_own)
            return;
      }
   }
}

void preprocessor::implementation::run_line(directive_line rest)
{
   directive_reader words(rest, expander, macros, dialect);
   const auto read_number = [&]() -> std::optional<uint32_t> {
      const token first = words.peek();
      const std::optional<int64_t> value = words.evaluate();
      const bool is_name = first.is(token_kind::identifier) && !dialect.es;
      if (!value || (!is_name && *value >= 0 && *value <= INT32_MAX))
         return value;
      log.error(first.location, "#line takes numbers from 0 to {}", INT32_MAX);
      return std::nullopt;
   };

   const std::optional<uint32_t> number = read_number();
   std::string name;
   if (words.peek().is(token_kind::string_literal)) {
      constexpr gate file_names{
         never,
         never,
         {extension::GOOGLE_cpp_style_line_directive, extension::ARB_shading_language_include}};
      if (!dialect.targets_spirv())
         dialect.require(file_names, words.peek().location, "a file name in #line");
      name = unescape_file_name(words.take().spelling());
   } else if (number && !words.peek().is(token_kind::end_of_line)) {
      const uint32_t source_string = read_number().value_or(0);
      files.back().source_string_number = source_string;
      name = source_string == 0 ? files.back().name : std::to_string(source_string);
   }
   // Before GLSL 3.30 the number is that of the directive's own line.
   if (words.finish("line") && number)
      log.sources().renumber(reader().next_line(), *number + !dialect.at_least(330, 100), name);
}

/// With its delimiters. Reads the whole line.
std::optional<std::string> preprocessor::implementation::read_header_name()
{
   if (const std::optional<std::string_view> written = reader().header_name()) {
      expect_end(read_line(reader()), "include", log);
      return std::string(*written);
   }
   directive_reader words(read_line(reader()), expander, macros, dialect);
   const token name = words.take();
   if (name.is(token_kind::string_literal)) {
      words.finish("include");
      return fmt::format("\"{}\"", name.spelling());
   }
   log.error(name.location, "expected \"file\" or <file> after #include, found {}", describe(name));
   while (!words.take().is(token_kind::end_of_line)) {
   }
   return std::nullopt;
}

void preprocessor::implementation::run_include(const token &directive)
{
   const source_location at = directive.location;
   const std::optional<std::string> header = read_header_name();
   if (!header)
      return;
   // Build tools take it without an extension, as glslc does.
   if (options.driver)
      dialect.require({never, never, {extension::ARB_shading_language_include}}, at, "#include");
   // Without the file, nearly every later message would be about a name that it declares.
   if (!options.includes)
      log.fatal(at, "cannot include {}: this compile was given no way to read files", *header);
   if (files.size() > limits::include_depth)
      log.fatal(at, "#include is nested deeper than the limit of {}; does {} include itself?",
                limits::include_depth, *header);
   if (++include_count > limits::includes)
      log.fatal(at, "more than the limit of {} files are included", limits::includes);

   const include_kind kind = header->front() == '"' ? include_kind::quoted : include_kind::angled;
   const std::string requested = header->substr(1, header->size() - 2);
   include_result file =
      options.includes->resolve(requested, kind, files.back().name, uint32_t(files.size()));
   if (!file.found)
      log.fatal(at, "cannot include {}: {}", *header,
                file.text.empty() ? "file not found" : file.text);
   include_bytes += file.text.size();
   if (include_bytes > limits::include_bytes)
      log.fatal(at, "#include reads more than the limit of {} MiB", limits::include_bytes >> 20);

   if (included_names.insert(file.name).second)
      included_files.push_back(file.name);
   if (file.identity.empty())
      file.identity = file.name;
   if (!once_only.contains(file.identity))
      enter_file(file.name, std::move(file.identity), std::move(file.text), at);
}

void preprocessor::implementation::run_extension(const token &directive, directive_line rest)
{
   // glslang lets this rule pass, and with #include it is hard to keep.
   if (has_seen_code && !dialect.targets_spirv())
      log.error(directive.location, "#extension must come before any declaration");
   run_extension_directive(rest, dialect);
   keep(directive, rest);
}

void preprocessor::implementation::run_stage_pragma(const token &name)
{
   const auto *const found = std::ranges::find(stage_pragma_names, word_of(name));
   if (found == std::end(stage_pragma_names)) {
      log.error(name.location, "unknown stage {} in #pragma shader_stage", describe(name));
      return;
   }
   const auto stage = shader_stage(found - stage_pragma_names);
   if (!has_stage_pragma && !stage_is_settled) {
      dialect.stage = stage;
      has_stage = has_stage_pragma = true;
   } else if (!has_stage_pragma) {
      log.error(name.location, "#pragma shader_stage must come before any declaration");
   } else if (stage != dialect.stage) {
      log.error(name.location, "#pragma shader_stage conflicts with an earlier one");
   }
}

/// A pragma that is not understood is ignored, as the specifications ask.
void preprocessor::implementation::run_pragma(const token &directive, directive_line rest)
{
   const std::string_view name = word_of(rest[0]);
   if (name == "once" && rest.size() == 2) {
      once_only.insert(files.back().identity);
      return;
   }
   keep(directive, rest);

   const token *const argument = pragma_argument(rest, name);
   const std::string_view setting = argument ? word_of(*argument) : "";
   if (argument && name == "shader_stage" && !options.stage_is_forced) {
      run_stage_pragma(*argument);
   } else if ((name == "optimize" || name == "debug") && (setting == "on" || setting == "off")) {
      (name == "debug" ? pragmas.debug : pragmas.optimize) = setting == "on";
      if (brace_depth > 0 && !dialect.es && !dialect.targets_spirv())
         log.error(rest[0].location, "#pragma {} cannot be used inside a function", name);
   } else if (name == "STDGL") {
      const token *const scope = pragma_argument(rest.subspan(1), "invariant");
      if (!scope || word_of(*scope) != "all")
         return;
      if (dialect.at_least(never, 300) && dialect.stage == shader_stage::fragment)
         log.error(rest[1].location, "invariant(all) cannot be used in a fragment shader");
      pragmas.invariant_all = true;
   }
}

} // namespace tepui::glsl
