#pragma once

#include "compiler/ir/text/attributes.h"
#include "util/diagnostics.h"

namespace tepui::ir_text {

enum class lexeme_kind : uint8_t {
   /// An identifier or a quoted string, perhaps after one of `%$@&` or before `#N`.
   symbol,
   number,
   punctuation,
   end,
};

struct lexeme {
   lexeme_kind kind;
   bool starts_line;
   source_location location;
   std::string_view text;
};

/// A cursor over all the lexemes of a text. Every failure is fatal.
class scanner {
public:
   scanner(std::string_view file_name, std::string text, diagnostics &log);

   /// Where each line outside all brackets starts.
   std::vector<size_t> top_level_lines() const;

   const lexeme &peek(size_t ahead = 0) const;
   std::string_view take();
   bool accept(std::string_view text);
   /// Whether the next lexeme is this one, and continues the line.
   bool follows(std::string_view text) const { return !peek().starts_line && peek().text == text; }
   bool accept_in_line(std::string_view text) { return follows(text) && accept(text); }
   void expect(std::string_view text);
   void expect_line_end() const;
   std::string_view symbol();
   ir_scalar scalar(base_type base);
   /// The index of the next word among names separated by ", ".
   unsigned choice(std::string_view names);

   /// Calls `item()` for each element of a list separated by commas, then takes `close`.
   template <typename Item>
   void list(std::string_view close, Item &&item)
   {
      if (accept(close))
         return;
      do
         item();
      while (accept(","));
      expect(close);
   }

   /// An optional list in square brackets. `item()` returns whether it knew the attribute.
   template <typename Item>
   void attributes(Item &&item)
   {
      if (accept_in_line("["))
         list("]", [&] { item() ? void() : fail("an attribute"); });
   }

   template <typename Owner>
   bool accept(attribute_table<Owner> table, Owner &owner)
   {
      for (const attribute<Owner> &row : table) {
         if (!accept(row.name))
            continue;
         const int64_t value = row.is_flag   ? 1
                               : row.choices ? choice(row.choices())
                                             : int64_t(scalar(base_type::int64));
         row.set(owner, value);
         if (row.get(owner) != value)
            log.fatal(previous().location, "{} is out of range for '{}'", value, row.name);
         return true;
      }
      return false;
   }

   const lexeme &previous() const { return lexemes[position - 1]; }
   [[noreturn]] void fail(std::string_view expected) const;

   size_t position = 0;
   diagnostics &log;

private:
   std::vector<lexeme> lexemes;
};

} // namespace tepui::ir_text
