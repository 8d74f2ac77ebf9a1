#include "compiler/glsl/parser/token_stream.h"

#include "compiler/glsl/features.h"
#include "compiler/glsl/preprocessor.h"
#include "util/diagnostics.h"
#include "util/source_map.h"

namespace tepui::glsl {

token_stream::token_stream(preprocessor &source, diagnostics &log)
   : source(source), dialect(source.dialect()), log(log)
{
   advance();
}

const token &token_stream::peek()
{
   if (!has_next)
      next = source.next();
   has_next = true;
   return next;
}

void token_stream::advance()
{
   braces += int(is(token_kind::left_brace)) - int(is(token_kind::right_brace));
   passed++;
   previous = now;
   now = has_next ? next : source.next();
   has_next = false;
   meaning = keyword::none;
   entry = is(token_kind::identifier) ? find_word(*now.name) : nullptr;
   if (entry)
      classify();
}

/// Before GLSL 1.40 and ES 3.00, any extension that has a layout qualifier brings the keyword.
bool token_stream::has_layout_keyword() const
{
   using enum extension;
   if (dialect.at_least(140, 300))
      return true;
   for (const extension which :
        {ARB_conservative_depth, ARB_explicit_attrib_location, ARB_explicit_uniform_location,
         ARB_post_depth_coverage, ARB_separate_shader_objects, ARB_uniform_buffer_object,
         ARB_fragment_coord_conventions, ARB_shading_language_420pack, ARB_compute_shader,
         ARB_tessellation_shader, ARB_shader_image_load_store, ARB_shader_atomic_counters,
         ARB_shader_storage_buffer_object, EXT_separate_shader_objects,
         EXT_shader_framebuffer_fetch_non_coherent, KHR_blend_equation_advanced}) {
      if (dialect.has(which))
         return true;
   }
   return false;
}

void token_stream::classify()
{
   const gate &available = entry->available;
   if (dialect.at_least(available.desktop, available.es)) {
      if (entry->kind != keyword::layout || has_layout_keyword())
         meaning = entry->kind;
   } else if (dialect.allows(available)) {
      dialect.require(available, now.location, fmt::format("'{}'", entry->text));
      meaning = entry->kind;
   } else if (dialect.at_least(entry->reserved_desktop, entry->reserved_es)) {
      // Uniform blocks turn these into the names of layouts.
      const std::string_view text = now.name->text;
      if ((text == "packed" || text == "row_major") && dialect.allows(features::uniform_blocks))
         return;
      if (entry->kind == keyword::reserved) {
         log.error(now.location, "'{}' is a reserved word", entry->text);
         return;
      }
      dialect.require(available, now.location, fmt::format("the reserved word '{}'", entry->text));
      meaning = entry->kind;
      failed_at = passed;
   }
}

located_name token_stream::expect_name()
{
   if (!is_name())
      fail("a name");
   const located_name found{now.name, now.location};
   advance();
   return found;
}

void token_stream::fail(std::string_view what)
{
   if (std::exchange(failed_at, passed) == passed)
      throw syntax_error{};
   if (is(token_kind::end_of_file))
      log.error(previous.location, "expected {} before the end of the file", what);
   else if (is(token_kind::string_literal))
      log.error(now.location, "expected {}, found a string", what);
   else
      log.error(now.location, "expected {}, found {}'{}'", what,
                is(keyword::none) ? "" : "the keyword ", now.spelling());
   throw syntax_error{};
}

/// A closing brace, or a word on a line of its own.
bool token_stream::may_start_statement() const
{
   const source_map &sources = log.sources();
   return is(token_kind::right_brace) ||
          (is(token_kind::identifier) &&
           sources.resolve(now.location).line != sources.resolve(previous.location).line);
}

void token_stream::report_missing(token_kind kind)
{
   // `demote;` or `layout(...)` without its extension reads as a name, and goes wrong just after.
   const word *before = previous.is(token_kind::identifier) ? find_word(*previous.name) : nullptr;
   if (before && before->kind != keyword::reserved && !dialect.allows(before->available) &&
       !dialect.at_least(before->reserved_desktop, before->reserved_es)) {
      dialect.require(before->available, previous.location, fmt::format("'{}'", before->text));
      throw syntax_error{};
   }
   if (kind != token_kind::semicolon || failed_at == passed || !may_start_statement())
      fail(fmt::format("'{}'", spelling_of(kind)));
   failed_at = passed;
   log.error(previous.location, "expected ';' after '{}'", previous.spelling());
}

void token_stream::recover(recovery_point start)
{
   while (!is(token_kind::end_of_file)) {
      const bool closes = is(token_kind::right_brace);
      // The brace of the enclosing block is that block's to take.
      if (closes && braces == start.braces && braces > 0 && passed != start.position)
         return;
      const bool ends = closes || is(token_kind::semicolon);
      advance();
      if (ends && braces <= start.braces) {
         braces = start.braces;
         // A structure or block ends only after its declarators.
         if (closes && is_name() && peek().is(token_kind::semicolon))
            advance();
         return;
      }
   }
}

} // namespace tepui::glsl
