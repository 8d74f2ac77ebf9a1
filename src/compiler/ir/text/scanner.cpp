#include "compiler/ir/text/scanner.h"

#include "compiler/ir/text/spelling.h"
#include "util/source_map.h"

#include <algorithm>

namespace tepui::ir_text {
namespace {

bool is_decimal(char c)
{
   return c >= '0' && c <= '9';
}

// The text ends in a null character, at which all of these stop.

const char *skip_name(const char *next)
{
   while (is_name_character(*next))
      next++;
   return next;
}

const char *skip_number(const char *start)
{
   const char *next = skip_name(start + 1);
   if (next[0] == '.' && is_decimal(next[1]))
      next = skip_name(next + 1);
   if (next[-1] == 'e' && (next[0] == '-' || next[0] == '+'))
      next = skip_name(next + 1);
   return next;
}

/// Null if a string does not end on its line.
const char *skip_symbol(const char *next)
{
   if (*next == '"') {
      do
         next++;
      while (*next != '"' && *next != '\n' && *next != '\0');
      if (*next++ != '"')
         return nullptr;
   } else {
      next = skip_name(next + 1);
   }
   return *next == '#' ? skip_name(next + 1) : next;
}

} // namespace

scanner::scanner(std::string_view file_name, std::string text, diagnostics &log) : log(log)
{
   const source_map::added_file file = log.sources().add_file(file_name, std::move(text));
   bool starts_line = true;
   for (size_t offset = 0; offset < file.text.size();) {
      const char *start = &file.text[offset];
      if (*start == '/' && start[1] == '/') {
         offset = file.text.find('\n', offset);
         continue;
      }
      if (*start == ' ' || *start == '\t' || *start == '\r' || *start == '\n') {
         starts_line |= file.text[offset++] == '\n';
         continue;
      }

      lexeme_kind kind = lexeme_kind::punctuation;
      const char *end = start + 1;
      if (is_decimal(*start) || *start == '-') {
         kind = lexeme_kind::number;
         end = skip_number(start);
      } else if (is_name_character(*start) || std::string_view("\"%$@&#").find(*start) < 6) {
         kind = lexeme_kind::symbol;
         end = skip_symbol(start);
      }
      const source_location location = file.start.advanced(offset);
      if (!end)
         log.fatal(location, "the string does not end on its line");
      lexemes.push_back({kind, std::exchange(starts_line, false), location, {start, end}});
      offset += end - start;
   }
   lexemes.push_back({lexeme_kind::end, true, file.start.advanced(file.text.size()), {}});
}

std::vector<size_t> scanner::top_level_lines() const
{
   std::vector<size_t> starts;
   int depth = 0;
   for (size_t i = 0; i + 1 < lexemes.size(); i++) {
      const std::string_view text = lexemes[i].text;
      if (depth == 0 && lexemes[i].starts_line)
         starts.push_back(i);
      depth += text == "{" || text == "[" || text == "(";
      depth -= text == "}" || text == "]" || text == ")";
   }
   return starts;
}

const lexeme &scanner::peek(size_t ahead) const
{
   return lexemes[std::min(position + ahead, lexemes.size() - 1)];
}

std::string_view scanner::take()
{
   if (peek().kind == lexeme_kind::end)
      fail("more");
   return lexemes[position++].text;
}

bool scanner::accept(std::string_view text)
{
   const bool matches = peek().text == text;
   position += matches;
   return matches;
}

void scanner::expect(std::string_view text)
{
   if (!accept(text))
      fail(fmt::format("'{}'", text));
}

void scanner::expect_line_end() const
{
   if (!peek().starts_line && peek().text != "}")
      fail("the end of the line");
}

std::string_view scanner::symbol()
{
   if (peek().kind != lexeme_kind::symbol)
      fail("a name");
   return take();
}

ir_scalar scanner::scalar(base_type base)
{
   const std::optional<ir_scalar> value = read_scalar(peek().text, base);
   if (!value)
      fail(fmt::format("a value of type {}", type_name(scalar_type(base))));
   position++;
   return *value;
}

unsigned scanner::choice(std::string_view names)
{
   const std::optional<unsigned> index = index_in_list(names, peek().text);
   if (!index)
      fail(fmt::format("one of {}", names));
   position++;
   return *index;
}

void scanner::fail(std::string_view expected) const
{
   if (peek().kind == lexeme_kind::end)
      log.fatal(peek().location, "expected {} before the end of the text", expected);
   log.fatal(peek().location, "expected {}, not '{}'", expected, peek().text);
}

} // namespace tepui::ir_text
