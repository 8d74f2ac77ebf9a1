#include "compiler/glsl/token.h"

namespace tepui::glsl {
namespace {

constexpr size_t initial_slots = 256;

uint32_t hash_of(std::string_view text)
{
   uint32_t hash = 0;
   for (const char next : text)
      hash = identifier_table::hash_step(hash, next);
   return hash;
}

/// Scales to the table by the high bits of a product, which depend on all bits of the hash.
size_t first_slot(uint32_t hash, size_t slot_count)
{
   return uint64_t(hash * 0x9e3779b1U) * slot_count >> 32;
}

bool starts_like_predefined_macro(std::string_view text)
{
   return text.starts_with("GL_") || text.starts_with("__") || text == "VULKAN";
}

} // namespace

identifier_table::identifier_table() : slots(memory.create_array<slot>(initial_slots)) {}

identifier_table::slot &identifier_table::slot_for(std::string_view text, uint32_t hash) const
{
   for (size_t i = first_slot(hash, slots.size());; i = (i + 1) & (slots.size() - 1)) {
      slot &candidate = slots[i];
      if (!candidate.entry || (candidate.hash == hash && candidate.entry->text == text))
         return candidate;
   }
}

void identifier_table::grow()
{
   const std::span<slot> old = std::exchange(slots, memory.create_array<slot>(slots.size() * 4));
   for (const slot &used : old) {
      if (used.entry)
         slot_for(used.entry->text, used.hash) = used;
   }
}

identifier *identifier_table::intern_in_place(std::string_view text, uint32_t hash)
{
   slot &found = slot_for(text, hash);
   if (found.entry)
      return found.entry;

   identifier *added = memory.create<identifier>();
   added->text = text;
   added->id = count++;
   added->may_be_predefined = starts_like_predefined_macro(text);
   found = {hash, added};
   if (count > slots.size() / 2)
      grow();
   return added;
}

identifier *identifier_table::intern(std::string_view text)
{
   if (identifier *known = find(text))
      return known;
   return intern_in_place({memory.copy_string(text), text.size()}, hash_of(text));
}

identifier *identifier_table::find(std::string_view text) const
{
   return slot_for(text, hash_of(text)).entry;
}

std::string_view spelling_of(token_kind kind)
{
   switch (kind) {
#define PUNCTUATOR(name, spelling)                                                                 \
   case token_kind::name: return spelling;
#include "compiler/glsl/punctuators.inc"
   case token_kind::end_of_file: return "end of file";
   case token_kind::identifier: return "identifier";
   case token_kind::integer_literal: return "integer literal";
   case token_kind::float_literal: return "floating-point literal";
   case token_kind::string_literal: return "string literal";
   case token_kind::stray: return "stray character";
   case token_kind::end_of_line: return "end of line";
   case token_kind::parameter: return "macro parameter";
   case token_kind::end_of_macro: return "end of macro";
   }
   return {};
}

std::string_view token::spelling() const
{
   switch (kind) {
   case token_kind::identifier: return name->text;
   case token_kind::integer_literal:
   case token_kind::float_literal:
   case token_kind::string_literal:
   case token_kind::stray: return {characters, length};
   default: return spelling_of(kind);
   }
}

} // namespace tepui::glsl
