#include "compiler/glsl/preprocessor/dialect_directives.h"
#include "compiler/glsl/preprocessor/implementation.h"
#include "compiler/glsl/preprocessor/printer.h"
#include "util/diagnostics.h"
#include "util/limits.h"
#include "util/source_map.h"

#include <algorithm>

namespace tepui::glsl {
namespace {

constexpr std::string_view utf8_byte_order_mark = "\xef\xbb\xbf";

/// By its byte-order mark, or by the zero half of its first character.
bool looks_like_utf16(std::string_view text)
{
   return text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff") ||
          (text.size() >= 2 && (text[0] == '\0' || text[1] == '\0'));
}

} // namespace

preprocessor::implementation::implementation(std::string_view file_name, std::string text,
                                             const preprocessor_options &options, diagnostics &log)
   : dialect(log), has_stage(options.stage.has_value()), options(options), log(log),
     macros(dialect, memory), expander(*this, macros, names, dialect, memory)
{
   dialect.target = options.target;
   dialect.driver = options.driver;
   dialect.stage = options.stage.value_or(shader_stage::vertex);
   enter_file(file_name, std::string(file_name), std::move(text), {});
   start = reader().location();

   const token first = reader().next();
   const bool is_directive = first.is(token_kind::hash);
   const token directive = is_directive ? reader().next_in_line() : token{};
   const bool is_version =
      directive.is(token_kind::identifier) && directive.name->text == "version";
   settle_version(is_version ? &directive : nullptr);
   for (const macro_option &option : options.macros)
      apply_macro_option(option);
   if (is_directive && !is_version)
      run_directive(directive);
   expander.push_back(is_directive ? read() : finish_read(first));
   stage_is_settled = true;
}

void preprocessor::implementation::settle_version(const token *directive)
{
   version = options.version.number != 0 ? options.version : language_version{110};
   version_location = directive ? directive->location : start;
   if (directive) {
      const language_version written = read_version(read_line(reader()), log);
      if (!options.version_is_forced || options.version.number == 0)
         version = written;
      else if (written.number != version.number)
         log.warning(version_location, "compiling as version {}, as the options ask, not {}",
                     spell_version(version), spell_version(written));
      // Drivers let this rule of GLSL ES 3 pass, and their test suites break it.
      if (written.profile == profile::es && dialect.targets_spirv() &&
          log.sources().resolve(version_location).line != 1)
         log.error(version_location, "in GLSL ES, #version must be on the first line");
   }
   if (directive || options.version.number != 0)
      kept.push_back({version_location, "#version " + spell_version(version)});
   set_version(dialect, version);
}

void preprocessor::implementation::apply_macro_option(const macro_option &option)
{
   std::string text = option.value ? option.name + ' ' + *option.value : option.name;
   std::ranges::replace_if(text, [](char c) { return c == '\n' || c == '\r'; }, ' ');
   const auto added = log.sources().add_file("<command line>", std::move(text));
   lexer option_reader(added.text, added.start, names, memory, log);
   const directive_line words = read_line(option_reader);
   if (!option.value) {
      macros.undefine(words);
      return;
   }
   // The last option for a name wins.
   if (words[0].is(token_kind::identifier) && !words[0].name->text.starts_with("__") &&
       macros.find(*words[0].name))
      words[0].name->definition = nullptr;
   macros.define(words);
}

void preprocessor::implementation::enter_file(std::string_view name, std::string identity,
                                              std::string text, source_location from)
{
   const auto whole_file = [&] { return log.sources().add_position(name, 0, 0); };
   source_bytes += text.size();
   if (source_bytes > limits::source_bytes)
      log.fatal(from.is_known() ? from : whole_file(),
                "the source is larger than the limit of {} MiB", limits::source_bytes >> 20);
   if (looks_like_utf16(text))
      log.fatal(whole_file(), "the file is encoded as UTF-16 or UTF-32; save it as UTF-8");
   if (text.starts_with(utf8_byte_order_mark))
      text.erase(0, utf8_byte_order_mark.size());
   // Programs often count a string's terminator in its length.
   while (text.ends_with('\0'))
      text.pop_back();

   const auto added = log.sources().add_file(name, std::move(text));
   files.push_back({lexer(added.text, added.start, names, memory, log), std::string(name),
                    std::move(identity), conditionals.size(),
                    files.empty() ? 0 : source_string_number()});
}

/// False for the main file, which stays open.
bool preprocessor::implementation::leave_file()
{
   while (conditionals.size() > files.back().outer_conditionals) {
      log.error(conditionals.back().location, "this conditional has no #endif");
      conditionals.pop_back();
   }
   if (files.size() == 1)
      return false;
   files.pop_back();
   return true;
}

token preprocessor::implementation::read()
{
   return finish_read(reader().next());
}

/// Runs directives and leaves files, starting with `candidate`, until there is a token of text.
token preprocessor::implementation::finish_read(token candidate)
{
   for (;; candidate = reader().next()) {
      if (candidate.is(token_kind::hash) && reader().began_line())
         run_directive(reader().next_in_line());
      else if (!candidate.is(token_kind::end_of_file) || !leave_file())
         return candidate;
   }
}

void preprocessor::implementation::report_stray(const token &stray)
{
   const std::string_view text = stray.spelling();
   if (stray.is(token_kind::hash))
      log.error(stray.location, "unexpected '#': a directive must begin its line");
   else if (text == "\"")
      log.error(stray.location, "this string has no closing quote");
   else if (text == "\\")
      log.error(stray.location, "unexpected '\\': nothing may follow a line continuation");
   else if (text.starts_with("\xc2\xa0"))
      log.error(stray.location, "unexpected no-break space (U+00A0): use a plain space");
   else if (text.starts_with(utf8_byte_order_mark))
      log.error(stray.location, "unexpected byte-order mark inside the file");
   else
      log.error(stray.location, "unexpected {}", describe(stray));
}

token preprocessor::implementation::next_expanded()
{
   token result = expander.next();
   for (; result.kind >= token_kind::hash; result = expander.next())
      report_stray(result);
   return result;
}

inline token preprocessor::implementation::next()
{
   // GLSL ES 3.00, section 3.8.
   constexpr size_t longest_es_name = 1024;
   token result;
   bool is_plain = false;
   if (expander.is_idle()) {
      result = reader().next();
      if (result.is(token_kind::identifier))
         is_plain = !result.name->definition && !result.name->may_be_predefined;
      else
         is_plain = !result.is(token_kind::end_of_file) && result.kind < token_kind::hash;
      if (!is_plain)
         expander.push_back(finish_read(result));
   }
   if (!is_plain) {
      result = next_expanded();
      if (!std::exchange(has_seen_code, true))
         check_version_for_target(dialect, version, version_location);
   }

   brace_depth += result.is(token_kind::left_brace) - result.is(token_kind::right_brace);
   if (dialect.es && result.is(token_kind::identifier) &&
       result.name->text.size() > longest_es_name)
      log.error(result.location, "GLSL ES limits names to {} characters", longest_es_name);
   return result;
}

std::string preprocessor::implementation::print()
{
   token_printer printer(dialect, start);
   while (true) {
      const token part = next_expanded();
      for (const kept_directive &directive : kept)
         printer.add_directive(directive.location, directive.text);
      kept.clear();
      if (part.is(token_kind::end_of_file))
         return printer.finish();
      printer.add_token(part);
   }
}

preprocessor::preprocessor(std::string_view file_name, std::string text,
                           const preprocessor_options &options, diagnostics &log)
   : self(std::make_unique<implementation>(file_name, std::move(text), options, log))
{
}

preprocessor::~preprocessor() = default;

token preprocessor::next()
{
   return self->next();
}

std::string preprocessor::print()
{
   return self->print();
}

language &preprocessor::dialect()
{
   return self->dialect;
}

identifier_table &preprocessor::identifiers()
{
   return self->names;
}

const pragma_state &preprocessor::pragmas() const
{
   return self->pragmas;
}

bool preprocessor::has_stage() const
{
   return self->has_stage;
}

source_location preprocessor::start() const
{
   return self->start;
}

const std::vector<std::string> &preprocessor::included_files() const
{
   return self->included_files;
}

} // namespace tepui::glsl
