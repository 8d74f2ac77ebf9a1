#pragma once

#include "compiler/ir/builder.h"
#include "compiler/ir/text/scanner.h"
#include "util/hash_map.h"

namespace tepui::ir_text {

/// Makes exactly the nodes that are written: nothing is folded, and nothing is checked that the
/// validator checks, so that its tests can be text too.
class parser {
public:
   parser(scanner &in, ir_shader &shader) : in(in), shader(shader), build(shader) {}

   /// From just after the word `shader`.
   void parse();

private:
   template <typename Value>
   using symbol_table = hash_map<std::string_view, Value>;

   /// Counts the depth of recursion while it lives.
   class nested {
   public:
      explicit nested(parser &owner);
      ~nested() { owner.depth--; }

   private:
      parser &owner;
   };

   // parse_declarations.cpp

   void introduce();
   void declare_type();
   void declare_value();
   void structure(bool is_block);
   void layout_declaration();
   const ir_layout *layout();
   void reference_target();
   void shader_header();
   void global_declaration();
   void function_signature(bool is_entry);
   ir_variable *local_declaration(variable_mode mode);
   ir_variable *create_variable(variable_mode mode, const ir_type *type, std::string_view symbol);
   void variable_qualifiers(ir_variable &variable);
   void state_slots(ir_variable &variable);
   bool is_type_next() const;
   const ir_type *type();
   const ir_type *array_suffixes(const ir_type *element);

   /// A clash is reported at the lexeme that was taken last.
   template <typename Value>
   void define(symbol_table<Value> &table, std::string_view symbol, Value value)
   {
      if (!table.emplace(symbol, value).second)
         in.log.fatal(in.previous().location, "'{}' is already declared", symbol);
   }
   template <typename Value>
   Value look_up(const symbol_table<Value> &table, std::string_view what)
   {
      const auto found = table.find(in.peek().text);
      if (found == table.end())
         in.fail(what);
      in.take();
      return found->second;
   }

   // parse_code.cpp

   void body(ir_list &list);
   void statement();
   void simple_statement();
   control_hint open(ir_statement *statement);
   control_hint hint();
   void if_statement();
   void switch_statement();
   ir_case case_label(base_type base);
   void loop_statement();
   ir_statement *jump_target(bool needs_loop);

   ir_expression *expression();
   ir_expression *primary();
   ir_expression *selection(ir_expression *base);
   uint32_t member_index(const ir_type *structure);
   ir_expression *literal();
   ir_expression *constant(const ir_type *type);
   ir_expression *operation(opcode op);
   std::vector<ir_expression *> operands();

   /// An initialiser or a body, left until everything is declared.
   struct deferred_code {
      size_t position;
      ir_variable *variable = nullptr;
      ir_function *function = nullptr;
      symbol_table<ir_variable *> parameters;
   };

   struct enclosing_statement {
      std::string_view label;
      ir_statement *statement;
   };

   scanner &in;
   ir_shader &shader;
   ir_builder build;
   symbol_table<const ir_type *> types;
   symbol_table<ir_type *> references;
   symbol_table<const ir_layout *> layouts;
   symbol_table<ir_variable *> globals;
   symbol_table<ir_variable *> locals;
   symbol_table<ir_function *> functions;
   hash_map<const ir_type *, symbol_table<uint32_t>> member_indices;
   std::vector<deferred_code> deferred;
   std::vector<enclosing_statement> enclosing;
   unsigned depth = 0;
};

} // namespace tepui::ir_text
