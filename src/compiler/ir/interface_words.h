#pragma once

#include "compiler/ir/shader.h"

// Lowered stages pass vertices and patches as 32-bit words. The built-ins that a later stage can
// read have fixed numbers, and four words for each location follow them. A patch is numbered apart
// from its vertices.

namespace tepui {

constexpr uint16_t first_varying_word = 24;
/// Four outer levels, then two inner ones.
constexpr ir_words tessellation_level_words{0, 6, true};

/// As many as its largest declaration takes; nothing for one that only the rasteriser reads.
std::optional<ir_words> words_of(builtin_variable builtin);
/// Of a lowered input or output.
std::optional<ir_words> words_of(const ir_variable &variable);

/// The words that a load_input, load_output or store_output can reach.
ir_words accessed_words(const ir_expression &access);

class word_set {
public:
   void add(ir_words words);
   /// All that the shader's operations with this opcode can reach.
   void add_accessed(const ir_shader &shader, opcode op);

   bool has_any(ir_words words) const;
   /// How many of a vertex's or the patch's words come before this one. So when only the set is
   /// stored, words that were added together stay together.
   uint32_t rank(uint32_t word, bool is_patch) const;
   uint32_t count(bool is_patch) const { return rank(UINT32_MAX, is_patch); }

private:
   std::vector<bool> members[2];
};

} // namespace tepui
