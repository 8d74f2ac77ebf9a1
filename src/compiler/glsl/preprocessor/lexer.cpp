#include "compiler/glsl/preprocessor/lexer.h"

#include "util/diagnostics.h"
#include "util/limits.h"

#include <algorithm>
#include <array>
#include <cstring>

namespace tepui::glsl {
namespace {

enum character_class : uint8_t { letter = 1, digit = 2, space = 4, newline = 8 };

constexpr auto character_classes = [] {
   std::array<uint8_t, 256> classes{};
   for (char c = 'a'; c <= 'z'; c++)
      classes[c] = classes[c - 'a' + 'A'] = letter;
   for (char c = '0'; c <= '9'; c++)
      classes[c] = digit;
   classes['_'] = letter;
   classes[' '] = classes['\t'] = classes['\v'] = classes['\f'] = space;
   classes['\n'] = classes['\r'] = newline;
   return classes;
}();

bool is(char c, unsigned classes)
{
   return (character_classes[uint8_t(c)] & classes) != 0;
}

const char *skip(const char *text, unsigned classes)
{
   while (is(*text, classes))
      text++;
   return text;
}

/// The bytes in the line ending at `text`, or 0.
unsigned newline_length(const char *text)
{
   return text[0] == '\r' && text[1] == '\n' ? 2 : is(text[0], newline);
}

size_t find_continuation(std::string_view text, size_t from)
{
   size_t at = text.find('\\', from);
   while (at != text.npos && !is(text.data()[at + 1], newline))
      at = text.find('\\', at + 1);
   return at;
}

/// What each punctuator becomes when a character is added, so that the longest match is a walk:
/// every prefix of a punctuator is one too.
struct punctuator_table {
   struct extension {
      char added;
      token_kind result;
   };

   token_kind single[256] = {};
   extension longer[unsigned(token_kind::stray)][2] = {};

   constexpr void add(token_kind kind, std::string_view spelling)
   {
      if (spelling.size() == 1) {
         single[uint8_t(spelling[0])] = kind;
         return;
      }
      token_kind prefix = single[uint8_t(spelling[0])];
      if (spelling.size() == 3)
         prefix = extend(prefix, spelling[1]);
      extension *choices = longer[unsigned(prefix)];
      choices[choices[0].added == 0 ? 0 : 1] = {spelling.back(), kind};
   }

   /// end_of_file if there is no such punctuator.
   constexpr token_kind extend(token_kind prefix, char added) const
   {
      for (const extension &choice : longer[unsigned(prefix)]) {
         if (choice.added == added)
            return choice.result;
      }
      return token_kind::end_of_file;
   }
};

constexpr punctuator_table punctuators = [] {
   punctuator_table table;
   for (size_t length = 1; length <= 3; length++) {
#define PUNCTUATOR(name, spelling)                                                                 \
   if (sizeof(spelling) - 1 == length)                                                             \
      table.add(token_kind::name, spelling);
#include "compiler/glsl/punctuators.inc"
   }
   return table;
}();

} // namespace

lexer::lexer(std::string_view text, source_location start, identifier_table &names, arena &memory,
             diagnostics &log)
   : begin(text.data()), cursor(begin), end(begin + text.size()), start(start), names(&names),
     log(&log)
{
   if (find_continuation(text, 0) != text.npos)
      remove_continuations(text, memory);
}

/// A continuation may split any token or comment mark. Scanning a copy without them keeps that
/// question out of every loop below.
void lexer::remove_continuations(std::string_view text, arena &memory)
{
   size_t count = 0;
   for (size_t at = find_continuation(text, 0); at != text.npos;
        at = find_continuation(text, at + 1))
      count++;

   const std::span<splice> list = memory.create_array<splice>(count + 1);
   char *out = static_cast<char *>(memory.allocate(text.size() + 1));
   begin = cursor = out;
   size_t from = 0;
   for (splice &entry : list.first(count)) {
      const size_t at = find_continuation(text, from);
      out = std::copy(text.data() + from, text.data() + at, out);
      from = at + 1 + newline_length(text.data() + at + 1);
      entry = {out, uint32_t(from - (out - begin))};
   }
   out = std::copy(text.data() + from, text.data() + text.size(), out);
   *out = '\0';
   end = out;
   list.back().position = end + 1;
   splices = list.data();
}

source_location lexer::location()
{
   if (splices) [[unlikely]] {
      for (; splices->position <= cursor; splices++)
         removed = splices->removed;
   }
   return start.advanced(uint32_t(cursor - begin) + removed);
}

source_location lexer::next_line()
{
   return location().advanced(newline_length(cursor));
}

/// At a slash. False if it starts no comment.
bool lexer::skip_comment()
{
   if (cursor[1] == '/') {
      // A comment may hold null characters, at which strcspn stops too.
      do
         cursor += 1 + std::strcspn(cursor + 1, "\r\n");
      while (*cursor == '\0' && cursor != end);
      return true;
   }
   if (cursor[1] != '*')
      return false;
   const size_t close = std::string_view(cursor, end).find("*/", 2);
   if (close == std::string_view::npos)
      log->fatal(location(), "unterminated comment");
   cursor += close + 2;
   return true;
}

bool lexer::skip_space_in_line()
{
   const char *const from = cursor;
   do
      cursor = skip(cursor, space);
   while (*cursor == '/' && skip_comment());
   return cursor != from;
}

token lexer::next()
{
   const char *const from = cursor;
   token_began_line = std::exchange(at_line_start, false);
   do {
      cursor = skip(cursor, space);
      if (is(*cursor, newline)) {
         token_began_line = true;
         cursor = skip(cursor, space | newline);
      }
   } while (*cursor == '/' && skip_comment());
   return scan(cursor != from);
}

token lexer::next_in_line()
{
   at_line_start = false;
   const bool follows_space = skip_space_in_line();
   if (cursor == end || is(*cursor, newline))
      return {.kind = token_kind::end_of_line, .location = location()};
   return scan(follows_space);
}

bool lexer::skip_to_directive()
{
   while (cursor != end) {
      if (is(*cursor, newline)) {
         cursor = skip(cursor, newline);
         skip_space_in_line();
         if (cursor[0] == '#' && cursor[1] != '#') {
            cursor++;
            return true;
         }
      } else if (*cursor == '"') {
         const char *const close = string_end();
         cursor = close ? close : cursor + 1;
      } else if (*cursor == '\\' && cursor[1] == '"') {
         cursor += 2;
      } else if (*cursor != '/' || !skip_comment()) {
         cursor++;
      }
   }
   return false;
}

std::optional<std::string_view> lexer::header_name()
{
   skip_space_in_line();
   if (*cursor != '"' && *cursor != '<')
      return std::nullopt;
   const char *const close =
      cursor + 1 + std::strcspn(cursor + 1, *cursor == '"' ? "\"\r\n" : ">\r\n");
   if (*close != '"' && *close != '>')
      return std::nullopt;
   return std::string_view(std::exchange(cursor, close + 1), close + 1);
}

/// Past the closing quote of the string at the cursor, or null if its line has none.
const char *lexer::string_end() const
{
   for (const char *at = cursor + 1; at != end && !is(*at, newline); at++) {
      if (*at == '"')
         return at + 1;
      if (*at == '\\' && (at[1] == '"' || at[1] == '\\'))
         at++;
   }
   return nullptr;
}

inline void lexer::check_length(size_t length, source_location at) const
{
   if (length > limits::token_bytes) [[unlikely]]
      log->fatal(at, "a token is longer than the limit of {} bytes", limits::token_bytes);
}

inline token lexer::scan(bool follows_space)
{
   token result{.follows_space = follows_space, .location = location()};
   const char *first = cursor;
   if (is(*first, letter)) {
      uint32_t hash = 0;
      const char *last = first;
      for (; is(*last, letter | digit); last++)
         hash = identifier_table::hash_step(hash, *last);
      check_length(last - first, result.location);
      cursor = last;
      result.kind = token_kind::identifier;
      result.name = names->intern_in_place({first, last}, hash);
      return result;
   }

   const bool is_number = is(first[0], digit) || (first[0] == '.' && is(first[1], digit));
   if (!is_number && punctuators.single[uint8_t(*first)] != token_kind::end_of_file) {
      result.kind = scan_punctuator();
      return result;
   }

   result.kind = is_number ? scan_number() : scan_other();
   const size_t quote = result.is(token_kind::string_literal);
   const size_t length = cursor - first - 2 * quote;
   check_length(length, result.location);
   result.characters = first + quote;
   result.length = uint16_t(length);
   return result;
}

inline token_kind lexer::scan_punctuator()
{
   token_kind kind = punctuators.single[uint8_t(*cursor++)];
   for (;; cursor++) {
      const token_kind longer = punctuators.extend(kind, *cursor);
      if (longer == token_kind::end_of_file)
         return kind;
      kind = longer;
   }
}

/// Narrower than C's preprocessing number, so that `0xe+1` is a sum and `1.0.xx` a swizzle.
token_kind lexer::scan_number()
{
   token_kind kind = token_kind::integer_literal;
   const char *at = skip(cursor, digit);
   if (*at == '.') {
      kind = token_kind::float_literal;
      at = skip(at + 1, digit);
   }
   if (*at == 'e' || *at == 'E') {
      const char *const exponent = at + (at[1] == '+' || at[1] == '-' ? 2 : 1);
      if (is(*exponent, digit)) {
         kind = token_kind::float_literal;
         at = exponent;
      }
   }
   cursor = skip(at, letter | digit);
   return kind;
}

token_kind lexer::scan_other()
{
   if (cursor == end)
      return token_kind::end_of_file;
   if (const char *const close = *cursor == '"' ? string_end() : nullptr) {
      cursor = close;
      return token_kind::string_literal;
   }
   // An escaped quote opens no string. Else a line of them would be searched once for each.
   if (cursor[0] == '\\' && cursor[1] == '"')
      cursor++;
   // A word in another script is one mistake.
   const bool is_ascii = uint8_t(*cursor++) < 0x80;
   while (!is_ascii && uint8_t(*cursor) >= 0x80)
      cursor++;
   return token_kind::stray;
}

} // namespace tepui::glsl
