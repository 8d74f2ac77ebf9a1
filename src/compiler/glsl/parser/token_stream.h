#pragma once

#include "compiler/glsl/keywords.h"

namespace tepui {
class diagnostics;
}

namespace tepui::glsl {

class preprocessor;

/// Thrown once the error is logged, and caught where a statement or declaration begins.
struct syntax_error {};

/// The parser's view of the preprocessor: the current token, and whether it is a keyword here.
class token_stream {
public:
   token_stream(preprocessor &source, diagnostics &log);

   const token &current() const { return now; }
   source_location location() const { return now.location; }
   /// How many tokens have been passed.
   uint64_t position() const { return passed; }
   /// keyword::none for a name, and for a word that this dialect does not have.
   keyword current_keyword() const { return meaning; }
   /// Not null for a keyword, nor for a name that is a keyword in another dialect.
   const word *current_word() const { return entry; }
   const token &peek();

   bool is(token_kind kind) const { return now.kind == kind; }
   bool is(keyword kind) const { return meaning == kind; }
   bool is_name() const { return is(token_kind::identifier) && is(keyword::none); }

   void advance();
   template <typename Kind>
   bool accept(Kind kind)
   {
      const bool matches = is(kind);
      if (matches)
         advance();
      return matches;
   }
   /// Throws syntax_error if it is not there, unless it is a semicolon that was plainly left out.
   void expect(token_kind kind)
   {
      if (!accept(kind))
         report_missing(kind);
   }
   located_name expect_name();

   /// Says "expected `what`, found ...", and throws syntax_error.
   [[noreturn]] void fail(std::string_view what);

   struct recovery_point {
      uint64_t position;
      int32_t braces;
   };

   recovery_point checkpoint() const { return {passed, braces}; }
   /// Skips what is left of the statement or declaration that began there.
   void recover(recovery_point start);

private:
   void classify();
   bool has_layout_keyword() const;
   bool may_start_statement() const;
   void report_missing(token_kind kind);

   preprocessor &source;
   const language &dialect;
   diagnostics &log;
   token now;
   token next;
   token previous;
   bool has_next = false;
   keyword meaning = keyword::none;
   const word *entry = nullptr;
   uint64_t passed = 0;
   /// Where the last syntax error was: one token gets one message.
   uint64_t failed_at = UINT64_MAX;
   int32_t braces = 0;
};

} // namespace tepui::glsl
