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
   /// The last step in filling a new shader from one other: its modes, its entry point and all that
   /// this reaches. The variables keep their order.
   void copy_entry_point(const ir_shader &source);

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
   ir_variable *find(const ir_variable *source) const;
   const ir_expression *substitute_of(const ir_variable *source) const;
   ir_variable *copy_variable(const ir_variable *source);
   ir_variable *assigned_variable(const ir_variable *source);
   const ir_type *copy_type(const ir_type *source);
   const ir_type *copy_array_type(const ir_type *source);
   const ir_layout *layout(const ir_layout *source);
   const ir_scalar *constant_values(const ir_expression &source, const ir_type *type);
   void complete_pending();
   void copy_statement(const ir_statement &source, ir_builder &builder);
   void copy_control_flow(const ir_statement &source, ir_builder &builder);
   ir_statement *jump_target(ir_statement *source) const;

   struct shared_copies;

   shared_copies &shared();

   ir_shader &destination;
   renew what;
   std::vector<variable_binding> variables;
   std::vector<uint32_t> bound_variables;
   std::vector<ir_function *> functions;
   std::vector<const ir_function *> pending_functions;
   std::vector<const ir_type *> types;
   /// Chains of references and of initialisers can be any length, so their links wait here until
   /// the outermost copy of a type or variable ends.
   std::vector<std::pair<const ir_type *, ir_type *>> pending_references;
   std::vector<std::pair<const ir_variable *, ir_variable *>> pending_initializers;
   uint32_t open_copies = 0;
   std::vector<statement_binding> statements;
   std::shared_ptr<shared_copies> copies;
};

/// A copy with every variable and function, under the same ids.
ir_shader clone(const ir_shader &source);

} // namespace tepui
