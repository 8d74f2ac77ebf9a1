#pragma once

#include "util/arena.h"
#include "util/source_location.h"

#include <cstdint>
#include <string_view>

namespace tepui::glsl {

struct macro;

/// A word of the source. There is one for each spelling in a compile, so pointers compare.
struct identifier {
   /// Valid as long as the table and the source_map. Not followed by a null character.
   std::string_view text;
   /// Dense from 0, in order of first appearance: an index for the parser's own tables.
   uint32_t id = 0;
   /// The parser's, to remember whether this is a keyword. Starts as 0.
   uint16_t keyword = 0;
   /// The preprocessor's: the name starts like a predefined macro, and has not been looked up.
   bool may_be_predefined = false;
   /// The preprocessor's: tokens from this macro's body are being read.
   bool is_expanding = false;
   macro *definition = nullptr;
};

class identifier_table {
public:
   identifier_table();

   /// The text is copied if it is new.
   identifier *intern(std::string_view text);

   /// As intern(), for text that outlives the table's use, with its hash at hand.
   identifier *intern_in_place(std::string_view text, uint32_t hash);

   /// Null if the word has not been seen.
   identifier *find(std::string_view text) const;

   /// One more than the highest id.
   uint32_t size() const { return count; }

   /// A hash starts as 0 and takes in one character at a time.
   static constexpr uint32_t hash_step(uint32_t hash, char next)
   {
      return hash * 33 + uint8_t(next);
   }

private:
   struct slot {
      uint32_t hash;
      identifier *entry;
   };

   slot &slot_for(std::string_view text, uint32_t hash) const;
   void grow();

   arena memory;
   std::span<slot> slots;
   uint32_t count = 0;
};

/// The brackets of an attribute, `[[` and `]]`, are two tokens each, since `a[b[i]]` ends alike.
/// The parser never sees `hash`, `hash_hash` or the kinds after them.
enum class token_kind : uint8_t {
   end_of_file,
   /// Keywords too.
   identifier,
   /// Starts with a digit, and runs on over letters and digits: `0x1Fu`, but also `09z`. The
   /// parser checks the digits and the suffix.
   integer_literal,
   /// Has a decimal point or an exponent, then any letters and digits: `1.`, `.5e-3lf`, `1.0q`.
   float_literal,
   /// The spelling is what stands between the quotes, with its escapes as written.
   string_literal,
#define PUNCTUATOR(name, spelling) name,
#include "compiler/glsl/punctuators.inc"
   /// A character that the language has no use for.
   stray,
   end_of_line,
   /// In the body of a macro; `length` says which.
   parameter,
   /// Follows the expansion of the macro `name`.
   end_of_macro,
};

/// "+=" for a punctuator; for other kinds a description, such as "end of file".
std::string_view spelling_of(token_kind kind);

struct token {
   token_kind kind = token_kind::end_of_file;
   bool follows_space : 1 = false;
   /// Named a macro inside that macro's own expansion, so it is never expanded.
   bool is_painted : 1 = false;
   uint16_t length = 0;
   /// For a token from the body of a macro, where the outermost macro was used.
   source_location location;
   union {
      identifier *name = nullptr;
      /// `length` characters, for literals. Valid as long as the preprocessor.
      const char *characters;
   };

   bool is(token_kind other) const { return kind == other; }

   /// The text of any token.
   std::string_view spelling() const;
};

static_assert(sizeof(token) == 16);

} // namespace tepui::glsl
