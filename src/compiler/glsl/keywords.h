#pragma once

#include "compiler/glsl/language.h"
#include "compiler/glsl/token.h"
#include "compiler/ir/types.h"

#include <vector>

namespace tepui::glsl {

/// The qualifiers come first, up to `layout`, so that a set of them fits in a word.
enum class keyword : uint8_t {
#define KEYWORD(name, ...) name,
#include "compiler/glsl/keywords.inc"
   /// The name of a built-in type.
   type,
   reserved,
   none,
};

constexpr bool is_qualifier(keyword kind)
{
   return kind <= keyword::layout;
}

std::string_view spelling_of(keyword kind);

/// A word that is not a keyword, and where it stands.
struct located_name {
   identifier *name = nullptr;
   source_location at;

   std::string_view text() const { return name ? name->text : std::string_view(); }
};

/// A word that is a keyword, or is reserved, in some dialect.
struct word {
   char text[26] = {};
   uint8_t length = 0;
   keyword kind = keyword::none;
   base_type base = base_type::none;
   uint8_t rows = 1;
   uint8_t columns = 1;
   image_shape shape;
   gate available{};
   /// The versions from which the word may not be a name, even where it is not available.
   uint16_t reserved_desktop = never;
   uint16_t reserved_es = never;

   constexpr std::string_view spelling() const { return {text, length}; }
   /// Of the name of a type.
   const ir_type *type(ir_types &types) const;
};

/// Null if it is an ordinary name everywhere. The answer is kept in the identifier.
const word *find_word(identifier &name);

/// The built-in types of a dialect, for suggestions.
std::vector<std::string_view> type_names(const language &dialect);

} // namespace tepui::glsl
