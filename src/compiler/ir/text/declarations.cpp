#include "compiler/ir/text/declarations.h"

#include "compiler/ir/text/spelling.h"

#include <fmt/core.h>

#include <algorithm>

namespace tepui::ir_text {
namespace {

/// `spell(const ir_layout *)` says how to refer to a part.
template <typename Spell>
std::string describe_layout(const ir_layout &layout, Spell &&spell)
{
   attribute_list attributes;
   attributes.add(layout_attributes, layout);
   if (layout.element)
      attributes.add("element", spell(layout.element));
   attribute_list members;
   for (const ir_layout::member &member : layout.members)
      members.add(fmt::format("{}: {}", member.offset, spell(member.layout)));
   return attributes.enclosed() + members.enclosed(" {", "}");
}

} // namespace

void attribute_list::add(std::string_view item)
{
   if (!items.empty())
      items += ", ";
   items += item;
}

void attribute_list::add(std::string_view name, std::string_view value)
{
   add(fmt::format("{} {}", name, value));
}

std::string attribute_list::enclosed(std::string_view open, std::string_view close) const
{
   return items.empty() ? "" : fmt::format("{}{}{}", open, items, close);
}

std::string symbol_scope::claim(const std::string &spelling, bool needs_suffix,
                                const symbol_scope *other)
{
   uint32_t &next = next_suffixes[spelling];
   next = std::max<uint32_t>(next, needs_suffix);
   if (other && other->next_suffixes.contains(spelling))
      next = std::max(next, other->next_suffixes.at(spelling));
   const uint32_t suffix = next++;
   return suffix == 0 ? spelling : fmt::format("{}#{}", spelling, suffix);
}

std::string declarations::type(const ir_type *type)
{
   if (type->is_array()) {
      std::string spelled = this->type(type->without_arrays());
      for (; type->is_array(); type = type->element) {
         if (type->length_constant)
            spelled += fmt::format("[{}: {}]", variable(type->length_constant), type->length);
         else
            spelled += type->length == 0 ? "[]" : fmt::format("[{}]", type->length);
      }
      return spelled;
   }
   if (!type->is_structure() && !type->is_reference() && type->base != base_type::subroutine)
      return type_name(type);
   const auto found = symbols.find(type);
   return found != symbols.end() ? found->second : declare_type(type);
}

std::string declarations::declare_type(const ir_type *type)
{
   const std::string spelling = type->name ? spell_name(type->name) : "$type";
   // Opcodes, keywords and attributes are all in lower case, and a type may stand where they do.
   const bool may_be_mistaken =
      (type->name && std::ranges::none_of(spelling, [](char c) { return c >= 'A' && c <= 'Z'; })) ||
      is_reserved_word(spelling);
   std::string symbol = globals.claim(spelling, may_be_mistaken, &locals);
   symbols.emplace(type, symbol);
   if (type->is_reference())
      references.push_back(type);
   else if (type->is_structure())
      declare_structure(type, symbol);
   else
      text += fmt::format("subroutine {}\n\n", symbol);
   return symbol;
}

void declarations::declare_structure(const ir_type *structure, std::string_view symbol)
{
   std::string body;
   hash_set<std::string_view> names;
   for (const ir_member &member : structure->members) {
      if (!names.insert(member.name).second || member.name[0] == '\0')
         numbered_members.insert(&member);
      attribute_list attributes;
      attributes.add(qualifier_attributes, member.qualifiers);
      body += fmt::format("   {} {}{}\n", type(member.type), spell_name(member.name),
                          attributes.enclosed());
   }
   const std::string placement = structure->is_block ? block_layout(structure) : "";
   text += fmt::format("{} {}{} {{\n{}}}\n\n", structure->is_block ? "block" : "struct", symbol,
                       placement, body);
}

std::string declarations::block_layout(const ir_type *block)
{
   if (block->packing == block_packing::none && !block->layout)
      return "";
   const bool is_standard = block->packing != block_packing::none &&
                            layout_shape(block->layout) ==
                               layout_shape(standard_layouts.layout(block, block->packing, false));
   if (is_standard)
      return fmt::format(" {}", name_of(block->packing));
   return fmt::format(" {} {}", name_of(block->packing), layout(block->layout));
}

uint32_t declarations::layout_shape(const ir_layout *layout)
{
   if (!layout)
      return 0;
   if (const auto found = layout_shapes.find(layout); found != layout_shapes.end())
      return found->second;
   std::string description = describe_layout(
      *layout, [&](const ir_layout *part) { return std::to_string(layout_shape(part)); });
   const uint32_t fresh = shapes_by_description.size() + 1;
   const uint32_t shape =
      shapes_by_description.emplace(std::move(description), fresh).first->second;
   layout_shapes.emplace(layout, shape);
   return shape;
}

std::string declarations::layout(const ir_layout *layout)
{
   if (!layout)
      return "&none";
   const uint32_t shape = layout_shape(layout);
   if (const auto found = layout_symbols.find(shape); found != layout_symbols.end())
      return found->second;
   const std::string description =
      describe_layout(*layout, [&](const ir_layout *part) { return this->layout(part); });
   std::string symbol = fmt::format("&{}", layout_symbols.size());
   layout_symbols.emplace(shape, symbol);
   text += fmt::format("layout {}{}\n", symbol, description);
   return symbol;
}

std::string declarations::member(const ir_type *structure, uint32_t index)
{
   if (index >= structure->members.size())
      return fmt::format("#{}", index);
   type(structure);
   const ir_member &member = structure->members[index];
   return numbered_members.contains(&member) ? fmt::format("#{}", index) : spell_name(member.name);
}

std::string declarations::variable(const ir_variable *variable)
{
   if (const auto found = symbols.find(variable); found != symbols.end())
      return found->second;

   const bool is_local = variable->belongs_to_function();
   std::string symbol;
   if (is_local && (!variable->name || variable->mode == variable_mode::temporary)) {
      symbol = fmt::format("%{}", nameless_locals++);
   } else {
      std::string spelling = variable->name ? spell_name(variable->name) : "%global";
      if (variable->name && variable->name[0] == '\0') {
         const char *block = variable->type->without_arrays()->name;
         spelling = block && spell_name(block) == block ? std::string("$") + block : "$unnamed";
      }
      symbol = (is_local ? locals : globals)
                  .claim(spelling, is_reserved_word(spelling), is_local ? &globals : &locals);
   }
   if (is_local)
      mentioned.push_back(variable);
   symbols.emplace(variable, symbol);
   return symbol;
}

std::string declarations::function(const ir_function *function)
{
   std::string &symbol = symbols[function];
   if (symbol.empty())
      symbol = functions.claim(spell_name(function->name ? function->name : ""));
   return symbol;
}

void declarations::enter_function()
{
   for (const ir_variable *variable : mentioned)
      symbols.erase(variable);
   mentioned.clear();
   locals = {};
   nameless_locals = 0;
}

std::string declarations::finish()
{
   // What a reference points to may hold further references.
   for (size_t i = 0; i < references.size(); i++) {
      const ir_type *reference = references[i];
      const std::string target = type(reference->element ? reference->element : &void_type);
      const std::string placement = layout(reference->layout);
      text += fmt::format("reference {} to {} {}\n\n", type(reference), target, placement);
   }
   return std::move(text);
}

} // namespace tepui::ir_text
