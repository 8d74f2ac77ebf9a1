#pragma once

#include "compiler/glsl/features.h"
#include "compiler/glsl/front_end.h"
#include "compiler/glsl/semantics/symbols.h"
#include "compiler/glsl/semantics/type_contents.h"
#include "compiler/glsl/semantics/value.h"
#include "util/diagnostics.h"

#include <map>

namespace tepui::glsl {

constexpr bool is_interface(variable_mode mode)
{
   return mode == variable_mode::input || mode == variable_mode::output;
}

/// What all the checks of one file share: where messages and IR go, and what is in scope.
///
/// Expressions are emitted in one pass. A tree is evaluated only at its statement, so an operand
/// that waits while a later one writes something is copied to a temporary, at the sequence point
/// where it stood:
///
///    x + x++       int %0 = x    int %1 = x    x = add(%1, 1)    ... add(%0, %1)
class context {
public:
   context(unit &result, preprocessor &source, const parser_options &options, diagnostics &log);

   value invalid(source_location at) const { return {.tree = error_node, .at = at}; }
   value nothing(source_location at) const { return {.tree = void_node, .at = at}; }

   /// Logs an error, and gives a value that causes no more.
   template <typename... Arguments>
   value fail(source_location at, fmt::format_string<Arguments...> text, Arguments &&...arguments)
   {
      log.error(at, text, std::forward<Arguments>(arguments)...);
      return invalid(at);
   }

   shader_stage stage() const { return dialect.stage; }
   /// Shaders for SPIR-V are written against glslang, and rely on what it lets pass. Where the
   /// meaning is clear they are taken too; docs/glsl.md lists the cases.
   bool is_lenient() const { return dialect.targets_spirv(); }

   // Evaluation order

   sequence_point here() const { return {builder.cursor.list->last(), writes}; }
   /// Says that a statement which may change a variable or memory has been emitted.
   void note_write() { writes++; }
   bool has_written_since(sequence_point point) const { return writes != point.writes; }

   /// Checks that it may be read, and loads it if it is in memory.
   value read(value operand);
   /// The same, as of an earlier moment.
   value read_at(sequence_point point, value operand);
   /// Evaluates the indices of a place as of an earlier moment, and moves the point past that.
   ir_reusable place_at(sequence_point &point, ir_expression *place);

   /// The result of an operation, which has absorbed its operands. A tree that grows too high is
   /// cut by a temporary.
   value result(value inherited, ir_expression *tree, uint8_t added_height = 3);

   /// Reports the reads in a loop of variables that nothing has written by its end.
   void report_uninitialized_reads();

   // Bounds

   /// Counts one level of the parser's recursion, for as long as it lives.
   class nesting {
   public:
      nesting(context &state, source_location at);
      nesting(const nesting &) = delete;
      ~nesting() { state.nesting_depth--; }

   private:
      context &state;
   };

   /// Puts the cursor back where it was, and forgets the lists entered since.
   class cursor_guard {
   public:
      explicit cursor_guard(context &state)
         : state(state), list(state.builder.cursor.list), depth(state.statement_depth)
      {
      }
      cursor_guard(context &state, ir_list &inner) : cursor_guard(state) { state.enter(inner); }
      cursor_guard(const cursor_guard &) = delete;
      ~cursor_guard() { state.leave(list, depth); }

   private:
      context &state;
      ir_list *list;
      uint32_t depth;
   };

   /// Moves the cursor into a list that is, or will be, nested in the current one.
   void enter(ir_list &inner, uint32_t levels = 1);
   void leave(ir_list *outer, uint32_t depth)
   {
      builder.cursor = {outer, nullptr};
      statement_depth = depth;
   }
   /// Constants can be far larger than their source. This stops at the limit on memory.
   void check_growth(source_location at) const;

   unit &output;
   ir_shader &shader;
   const language &dialect;
   const parser_options &options;
   diagnostics &log;
   identifier_table &identifiers;
   ir_builder builder;
   /// For what the IR does not keep.
   arena scratch;
   symbol_table symbols{scratch};
   type_contents contents;
   /// The variables that hold constants, or parts of them, which are indexed dynamically.
   std::map<std::pair<const ir_scalar *, const ir_type *>, ir_variable *> tables;

   /// Where the cursor is outside functions.
   ir_list global_statements;
   /// Null outside functions.
   ir_function *function = nullptr;
   bool is_in_main = false;
   bool has_returned = false;
   uint32_t loop_depth = 0;
   /// Of the IR's lists; 0 at the top level of a function.
   uint32_t statement_depth = 0;
   /// Whether a variable got another type after it was used.
   bool has_stale_types = false;

private:
   struct early_read {
      ir_variable *variable;
      source_location at;
   };

   template <typename Emit>
   void at_point(sequence_point &point, Emit &&emit);
   void check_initialized(const value &operand);
   value read_from_memory(value operand);

   ir_expression *error_node;
   ir_expression *void_node;
   std::vector<early_read> early_reads;
   uint32_t writes = 0;
   uint32_t nesting_depth = 0;
};

} // namespace tepui::glsl
