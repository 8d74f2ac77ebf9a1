#pragma once

#include "compiler/ir/text/attributes.h"
#include "util/hash_map.h"

namespace tepui::ir_text {

/// What stands between a pair of brackets, separated by commas.
class attribute_list {
public:
   void add(std::string_view item);
   void add(std::string_view name, std::string_view value);

   template <typename Owner>
   void add(attribute_table<Owner> table, const Owner &owner)
   {
      for (const attribute<Owner> &row : table) {
         const int64_t value = row.get(owner);
         if (value == row.usual)
            continue;
         if (row.is_flag)
            add(row.name);
         else if (row.choices)
            add(row.name, name_in_list(row.choices(), value));
         else
            add(row.name, std::to_string(value));
      }
   }

   /// Nothing at all if the list is empty.
   std::string enclosed(std::string_view open = " [", std::string_view close = "]") const;

private:
   std::string items;
};

/// Gives out symbols that differ from one another: `name`, `name#1`, `name#2`.
class symbol_scope {
public:
   /// `other` is a scope whose symbols must be avoided too.
   std::string claim(const std::string &spelling, bool needs_suffix = false,
                     const symbol_scope *other = nullptr);

private:
   hash_map<std::string, uint32_t> next_suffixes;
};

/// The printer's symbols, and the declarations of the types and layouts that it has mentioned.
/// Symbols are chosen in order of first mention, so that they do not depend on ids.
class declarations {
public:
   std::string type(const ir_type *type);
   std::string member(const ir_type *structure, uint32_t index);
   std::string variable(const ir_variable *variable);
   std::string function(const ir_function *function);

   /// Forgets the symbols of the function before.
   void enter_function();
   /// Those mentioned since enter_function.
   const std::vector<const ir_variable *> &function_variables() const { return mentioned; }

   /// The declarations of all that was mentioned, each after what it contains.
   std::string finish();

private:
   std::string declare_type(const ir_type *type);
   void declare_structure(const ir_type *structure, std::string_view symbol);
   std::string block_layout(const ir_type *block);
   uint32_t layout_shape(const ir_layout *layout);
   std::string layout(const ir_layout *layout);

   std::string text;
   symbol_scope globals;
   symbol_scope locals;
   symbol_scope functions;
   hash_map<const void *, std::string> symbols;
   std::vector<const ir_variable *> mentioned;
   uint32_t nameless_locals = 0;
   /// The members whose names do not tell them apart.
   hash_set<const ir_member *> numbered_members;
   /// Declared last, since they may form cycles.
   std::vector<const ir_type *> references;

   /// Layouts that are alike have one number, and one declaration.
   hash_map<const ir_layout *, uint32_t> layout_shapes;
   hash_map<std::string, uint32_t> shapes_by_description;
   hash_map<uint32_t, std::string> layout_symbols;
   arena scratch;
   ir_types standard_layouts{scratch};
};

} // namespace tepui::ir_text
