#include "compiler/glsl/preprocessor/printer.h"

#include "util/diagnostics.h"
#include "util/source_map.h"

namespace tepui::glsl {
namespace {

bool is_number(const token &part)
{
   return part.is(token_kind::integer_literal) || part.is(token_kind::float_literal);
}

bool is_word(const token &part)
{
   return part.is(token_kind::identifier) || is_number(part);
}

bool is_operator(const token &part)
{
   return part.kind >= token_kind::plus && part.kind <= token_kind::xor_assign;
}

/// Whether two tokens, set side by side by a macro, might be read back as something else.
bool might_merge(const token &left, const token &right)
{
   return (is_word(left) && is_word(right)) || (is_operator(left) && is_operator(right)) ||
          (is_number(left) && right.is(token_kind::dot)) ||
          (left.is(token_kind::dot) && is_number(right));
}

} // namespace

token_printer::token_printer(const language &dialect, source_location start)
   : dialect(dialect), file(dialect.log->sources().resolve(start).file), furthest(start)
{
}

void token_printer::end_line()
{
   out += '\n';
   line++;
   line_is_empty = true;
}

std::string token_printer::line_directive(uint32_t next_line, std::string_view name) const
{
   const bool names_next_line = dialect.at_least(330, 100) || next_line == 0;
   std::string text = fmt::format("#line {}", names_next_line ? next_line : next_line - 1);
   if (!name.empty()) {
      text += " \"";
      for (const char c : name) {
         if (c == '"' || c == '\\')
            text += '\\';
         text += c == '\n' || c == '\r' ? '?' : c;
      }
      text += '"';
   }
   return text + '\n';
}

/// Returns the column.
uint32_t token_printer::move_to(source_location at)
{
   constexpr uint32_t most_blank_lines = 64;
   const source_position position = dialect.log->sources().resolve(at);
   const bool changes_file = position.file != file;
   // The body of a macro is placed at its name, which lies before arguments already printed.
   if (!changes_file && at.offset < furthest.offset)
      return position.column;
   furthest = at;

   if (changes_file || position.line < line || position.line - line > most_blank_lines) {
      if (!line_is_empty)
         end_line();
      out += line_directive(position.line, changes_file ? position.file : "");
      names_files |= changes_file;
      file = position.file;
      line = position.line;
   }
   while (line < position.line)
      end_line();
   return position.column;
}

void token_printer::add_token(const token &next)
{
   constexpr uint32_t widest_indent = 200;
   const uint32_t column = move_to(next.location);
   if (line_is_empty)
      out.append(column <= widest_indent ? column - 1 : 0, ' ');
   else if (next.follows_space || might_merge(previous, next))
      out += ' ';
   const std::string_view quote = next.is(token_kind::string_literal) ? "\"" : "";
   out.append(quote).append(next.spelling()).append(quote);
   previous = next;
   line_is_empty = false;
}

void token_printer::add_directive(source_location at, std::string_view text)
{
   // Nothing, not even `#line`, may come before `#version`.
   const bool is_version = text.starts_with("#version");
   if (!is_version)
      move_to(at);
   if (!line_is_empty)
      end_line();
   out += text;
   end_line();
   if (is_version) {
      body_offset = out.size();
      body_line = line;
   }
}

std::string token_printer::finish()
{
   if (!line_is_empty)
      end_line();
   if (names_files)
      out.insert(body_offset, "#extension GL_GOOGLE_cpp_style_line_directive : enable\n" +
                                 line_directive(body_line, ""));
   return std::move(out);
}

} // namespace tepui::glsl
