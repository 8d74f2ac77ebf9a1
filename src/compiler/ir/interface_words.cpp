#include "compiler/ir/interface_words.h"

#include "compiler/ir/visit.h"

#include <algorithm>

namespace tepui {

std::optional<ir_words> words_of(builtin_variable builtin)
{
   switch (builtin) {
   case builtin_variable::position: return ir_words{0, 4, false};
   case builtin_variable::point_size: return ir_words{4, 1, false};
   case builtin_variable::clip_distance: return ir_words{8, 8, false};
   case builtin_variable::cull_distance: return ir_words{16, 8, false};
   case builtin_variable::tess_level_outer: return ir_words{0, 4, true};
   case builtin_variable::tess_level_inner: return ir_words{4, 2, true};
   case builtin_variable::bounding_box: return ir_words{8, 8, true};
   default: return std::nullopt;
   }
}

std::optional<ir_words> words_of(const ir_variable &variable)
{
   const ir_qualifiers &qualifiers = variable.qualifiers;
   if (qualifiers.builtin != builtin_variable::none)
      return words_of(qualifiers.builtin);
   return ir_words{uint16_t(first_varying_word + 4 * qualifiers.location + qualifiers.component), 1,
                   false};
}

ir_words accessed_words(const ir_expression &access)
{
   const ir_words range = access.payload.words;
   const ir_expression &offset = *access.operand(1);
   if (!offset.is_constant())
      return range;
   const uint16_t count =
      (access.op == opcode::store_output ? access.operand(2) : &access)->type->rows;
   const uint64_t skipped = std::min<uint64_t>(offset.values()[0], range.count - count);
   return {uint16_t(range.first + skipped), count, range.is_patch};
}

void word_set::add(ir_words words)
{
   std::vector<bool> &bits = members[words.is_patch];
   bits.resize(std::max<size_t>(bits.size(), words.first + words.count));
   std::fill_n(bits.begin() + words.first, words.count, true);
}

void word_set::add_accessed(const ir_shader &shader, opcode op)
{
   walk_statements(shader.entry->body, [&](const ir_statement &statement) {
      const auto *effect = statement.as<ir_effect>();
      if (effect && effect->operation->op == op)
         add(accessed_words(*effect->operation));
   });
}

bool word_set::has_any(ir_words words) const
{
   return rank(words.first + words.count, words.is_patch) != rank(words.first, words.is_patch);
}

uint32_t word_set::rank(uint32_t word, bool is_patch) const
{
   const std::vector<bool> &bits = members[is_patch];
   const auto end = bits.begin() + ptrdiff_t(std::min<size_t>(word, bits.size()));
   return uint32_t(std::count(bits.begin(), end, true));
}

} // namespace tepui
