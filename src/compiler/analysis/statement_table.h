#pragma once

#include "compiler/ir/shader.h"

namespace tepui {

/// What a break or continue names; null for any other statement.
ir_statement *jump_target(const ir_statement &statement);

/// Numbers a shader's statements, and says what decides whether each one runs.
///
/// In structured code that is its enclosing statements, and the jumps that name one of those: a
/// jump that passes over a statement names something that encloses it. Each function has a row with
/// no statement, which is the parent of its body and the target of its returns.
class statement_table {
public:
   static constexpr uint32_t none = UINT32_MAX;

   struct row {
      ir_statement *statement;
      ir_list *list;
      uint32_t parent;
      /// The jumps to this row, as a chain.
      uint32_t first_jump = none;
      uint32_t next_jump = none;
   };

   explicit statement_table(const ir_shader &shader);

   uint32_t size() const { return uint32_t(rows.size()); }
   /// Rows are in program order, each before those within it.
   const row &operator[](uint32_t index) const { return rows[index]; }
   uint32_t row_of(const ir_function &function) const { return function_rows[function.id]; }

private:
   void add(ir_list &list, uint32_t parent);

   std::vector<row> rows;
   std::vector<uint32_t> function_rows;
};

} // namespace tepui
