#pragma once

#include "compiler/ir/expression.h"

/// How the text form spells names, types and numbers, in both directions.
namespace tepui::ir_text {

constexpr std::string_view component_letters = "xyzw";
/// For variable_mode::parameter_in and the two after it.
constexpr std::string_view parameter_words = "in, out, inout";

constexpr bool is_name_character(char c)
{
   return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

/// In double quotes, with `\HH` for a quote, a backslash and what is not printable ASCII.
std::string quote(std::string_view text);
/// The name itself if it is an identifier, else quoted.
std::string spell_name(std::string_view name);
/// The name that a symbol stands for: without quotes and `#N`, and empty for `$label`.
std::string name_of_symbol(std::string_view symbol);

/// Whether a statement or an expression that starts with this word is no variable.
bool is_reserved_word(std::string_view word);

/// A type that needs no declaration; null if there is none of that name. If it is opaque, it is a
/// model to pass to ir_types::opaque.
const ir_type *find_predeclared_type(std::string_view name);

/// The result type that need not be written; null if it must be.
const ir_type *implied_type(opcode op, std::span<ir_expression *const> operands,
                            ir_payload payload);

/// The shortest text that reads back as the same bits. A NaN is its bits in hexadecimal.
std::string spell_scalar(ir_scalar bits, base_type base);
std::optional<ir_scalar> read_scalar(std::string_view text, base_type base);

/// Calls `visit(base_type)` for each flattened component.
template <typename Visit>
void for_each_component(const ir_type *type, Visit &&visit)
{
   if (type->is_aggregate()) {
      for (uint32_t i = 0; i < type->part_count(); i++)
         for_each_component(type->part(i), visit);
      return;
   }
   for (uint32_t i = 0; i < type->components; i++)
      visit(type->base < base_type::reference ? type->base : base_type::uint64);
}

} // namespace tepui::ir_text
