#include "compiler/glsl/preprocessor/expander.h"

#include "compiler/glsl/preprocessor/lexer.h"
#include "util/diagnostics.h"
#include "util/limits.h"
#include "util/source_map.h"

namespace tepui::glsl {
namespace {

bool is_pasted(std::span<const token> body, size_t index)
{
   return (index > 0 && body[index - 1].is(token_kind::hash_hash)) ||
          (index + 1 < body.size() && body[index + 1].is(token_kind::hash_hash));
}

} // namespace

token macro_expander::next_unexpanded()
{
   while (!pending.empty()) {
      token top = pending.back();
      pending.pop_back();
      if (top.is(token_kind::end_of_macro)) {
         top.name->is_expanding = false;
         continue;
      }
      if (top.is(token_kind::identifier) && top.name->is_expanding)
         top.is_painted = true;
      return top;
   }
   return source.read();
}

token macro_expander::next()
{
   while (true) {
      const token candidate = next_unexpanded();
      if (!candidate.is(token_kind::identifier) || candidate.is_painted)
         return candidate;
      const macro *const definition = macros.find(*candidate.name);
      if (!definition || !expand(candidate, *definition))
         return candidate;
   }
}

void macro_expander::push_line(directive_line line)
{
   push_reversed(line);
}

void macro_expander::push_reversed(std::span<const token> tokens)
{
   pending.insert(pending.end(), tokens.rbegin(), tokens.rend());
}

void macro_expander::charge(size_t tokens, source_location at)
{
   produced += tokens;
   if (produced > limits::macro_tokens)
      dialect.log->fatal(at, "macro expansion produces more than the limit of {} tokens",
                         limits::macro_tokens);
}

/// False if the name stands for itself, as that of a function-like macro does with no `(`.
bool macro_expander::expand(const token &name, const macro &definition)
{
   if (definition.kind == macro_kind::current_line || definition.kind == macro_kind::current_file) {
      const uint32_t value = definition.kind == macro_kind::current_line
                                ? dialect.log->sources().resolve(name.location).line
                                : source.source_string_number();
      push_back(macros.make_integer(value, name.location));
      pending.back().follows_space = name.follows_space;
      return true;
   }
   if (definition.kind == macro_kind::function) {
      const token following = next_unexpanded();
      if (!following.is(token_kind::left_paren)) {
         push_back(following);
         return false;
      }
   }

   const size_t scratch_size = scratch.size();
   const size_t first_argument = arguments.size();
   const bool is_valid = definition.kind == macro_kind::object || read_arguments(name, definition);
   if (is_valid)
      substitute(name, definition, first_argument);
   scratch.resize(scratch_size);
   arguments.resize(first_argument);
   // After a wrong call, a number in its place spares the user the errors that a gap would cause.
   if (!is_valid)
      push_back(macros.make_integer(1, name.location));
   return true;
}

/// From past the opening parenthesis.
bool macro_expander::read_arguments(const token &name, const macro &definition)
{
   const size_t first_argument = arguments.size();
   auto begin = uint32_t(scratch.size());
   for (size_t depth = 1; depth != 0;) {
      const token part = next_unexpanded();
      if (part.is(token_kind::end_of_file) || part.is(token_kind::end_of_line)) {
         push_back(part);
         dialect.log->error(name.location, "the arguments of macro '{}' have no closing ')'",
                            name.name->text);
         return false;
      }
      charge(1, name.location);
      depth += part.is(token_kind::left_paren);
      depth -= part.is(token_kind::right_paren);
      if (depth == 0 || (depth == 1 && part.is(token_kind::comma))) {
         const auto end = uint32_t(scratch.size());
         arguments.push_back({{std::exchange(begin, end), end}});
      } else {
         scratch.push_back(part);
      }
   }

   const size_t given = arguments.size() - first_argument;
   const size_t wanted = definition.parameters.size();
   const token_range last = arguments.back().written;
   const bool is_empty = given == 1 && last.begin == last.end;
   if (given == wanted || (wanted == 0 && is_empty))
      return true;
   dialect.log->error(name.location, "macro '{}' takes {} argument{}, but is given {}",
                      name.name->text, wanted, wanted == 1 ? "" : "s", is_empty ? 0 : given);
   return false;
}

void macro_expander::expand_argument(size_t index, source_location at)
{
   if (arguments[index].is_expanded)
      return;
   if (++argument_depth > limits::nesting)
      dialect.log->fatal(at, "macro calls are nested deeper than the limit of {}", limits::nesting);

   const token_range written = arguments[index].written;
   push_back({.kind = token_kind::end_of_line});
   push_reversed(std::span(scratch).subspan(written.begin, written.end - written.begin));
   const auto begin = uint32_t(scratch.size());
   for (token part = next(); !part.is(token_kind::end_of_line); part = next())
      scratch.push_back(part);
   arguments[index] = {written, {begin, uint32_t(scratch.size())}, true};
   argument_depth--;
}

void macro_expander::append(token_range range, source_location at)
{
   charge(range.end - range.begin, at);
   for (uint32_t i = range.begin; i < range.end; i++)
      scratch.push_back(scratch[i]);
}

void macro_expander::substitute(const token &name, const macro &definition, size_t first_argument)
{
   const std::span<const token> body = definition.body;
   charge(body.size() + 1, name.location);
   if (definition.has_paste && dialect.es)
      dialect.log->error(name.location, "macro '{}' uses '##', which GLSL ES does not have",
                         name.name->text);
   for (size_t i = 0; i < body.size(); i++) {
      if (body[i].is(token_kind::parameter) && !is_pasted(body, i))
         expand_argument(first_argument + body[i].length, name.location);
   }

   const size_t begin = scratch.size();
   // Where the left operand of a `##` would start: it may be an empty argument.
   size_t operand = begin;
   for (size_t i = 0; i < body.size(); i++) {
      const bool pastes = body[i].is(token_kind::hash_hash);
      const token &part = body[pastes ? ++i : i];
      const size_t added = scratch.size();
      if (part.is(token_kind::parameter)) {
         const argument &given = arguments[first_argument + part.length];
         append(is_pasted(body, i) ? given.written : given.expanded, name.location);
      } else {
         scratch.push_back(part);
         scratch.back().location = name.location;
      }
      if (!pastes)
         operand = added;
      if (added == scratch.size())
         continue;
      scratch[added].follows_space = added == begin ? name.follows_space : part.follows_space;
      if (operand != added)
         paste(added, name.location);
   }

   token marker = name;
   marker.kind = token_kind::end_of_macro;
   push_back(marker);
   name.name->is_expanding = true;
   push_reversed(std::span(scratch).subspan(begin));
}

/// Joins the token at `right` in `scratch` to the one before it.
void macro_expander::paste(size_t right, source_location at)
{
   diagnostics &log = *dialect.log;
   token &left = scratch[right - 1];
   const std::string text = std::string(left.spelling()).append(scratch[right].spelling());
   if (text.size() > limits::token_bytes)
      log.fatal(at, "'##' makes a token longer than the limit of {} bytes", limits::token_bytes);
   charge(text.size() / sizeof(token), at);

   if (!left.is(token_kind::string_literal) && !scratch[right].is(token_kind::string_literal) &&
       !text.starts_with("/*")) {
      lexer reader({memory.copy_string(text), text.size()}, at, names, memory, log);
      token joined = reader.next_in_line();
      if (!joined.is(token_kind::end_of_line) && joined.spelling().size() == text.size()) {
         joined.location = at;
         joined.follows_space = left.follows_space;
         left = joined;
         scratch.erase(scratch.begin() + ptrdiff_t(right));
         return;
      }
   }
   log.error(at, "pasting {} and {} does not give one token", describe(left),
             describe(scratch[right]));
}

} // namespace tepui::glsl
