#pragma once

#include "compiler/ir/builder.h"

namespace tepui {

/// Copies IR, giving the copy its own variables, functions and types as it first meets them. It is
/// the one mechanism behind unrolling, inlining, linking and compaction.
class ir_remapper {
public:
   enum class renew : uint8_t {
      /// Within a function: only the temporaries that the copied statements assign.
      temporaries,
      /// Into another function: all that belongs to the function. Parameters become locals.
      function_variables,
      /// Into another shader.
      everything,
   };

   ir_remapper(ir_shader &destination, renew what) : destination(destination), what(what) {}

   /// Uses this in the copy, not a new one.
   void bind(const ir_variable *source, ir_variable *replacement);
   void bind(const ir_function *source, ir_function *replacement);
   void bind(const ir_type *source, const ir_type *replacement);
   /// Each mention of the variable becomes a clone of a path or constant of the destination. An
   /// array that the variable sizes takes the constant as its length.
   void substitute(const ir_variable *source, const ir_expression *replacement);
   /// Jumps to a statement outside what is copied keep their target, unless it is bound.
   void bind(const ir_statement *source, ir_statement *replacement);
   /// Forgets every binding, in time that does not depend on the size of the shader.
   void reset();

   const ir_type *type(const ir_type *source);
   ir_variable *variable(const ir_variable *source);
   /// The body is copied by copy_function_bodies, so that deep call chains need no recursion.
   ir_function *function(const ir_function *source);
   ir_expression *expression(const ir_expression *source);
   void copy_statements(const ir_list &source, ir_cursor at);
   /// Of every function that function() made, and of all that they call.
   void copy_function_bodies();
   ir_modes modes(const ir_modes &source);

private:
   struct variable_binding {
      ir_variable *variable = nullptr;
      const ir_expression *substitute = nullptr;
   };

   struct statement_binding {
      const ir_statement *source;
      ir_statement *copy;
   };

   variable_binding &binding_of(const ir_variable *source);
   ir_variable *copy_variable(const ir_variable *source);
   ir_variable *assigned_variable(const ir_variable *source);
   const ir_type *copy_type(const ir_type *source);
   const ir_type *copy_array_type(const ir_type *source);
   const ir_layout *layout(const ir_layout *source);
   void complete_references();
   void copy_statement(const ir_statement &source, ir_builder &builder);
   void copy_control_flow(const ir_statement &source, ir_builder &builder);
   ir_statement *jump_target(ir_statement *source) const;

   struct layout_table;

   ir_shader &destination;
   renew what;
   std::vector<variable_binding> variables;
   std::vector<uint32_t> bound_variables;
   std::vector<ir_function *> functions;
   std::vector<const ir_function *> pending_functions;
   std::vector<const ir_type *> types;
   std::vector<std::pair<const ir_type *, ir_type *>> pending_references;
   uint32_t type_depth = 0;
   std::vector<statement_binding> statements;
   std::shared_ptr<layout_table> layouts;
};

/// A copy with every variable and function, under the same ids.
ir_shader clone(const ir_shader &source);

} // namespace tepui
