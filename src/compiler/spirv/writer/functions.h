#pragma once

#include "compiler/spirv/writer/expressions.h"
#include "compiler/spirv/writer/promotion.h"

namespace tepui::spirv_output {

/// Writes functions and their statements. They must have been through limit_exits.
class function_writer {
public:
   function_writer(module_builder &module, const ir_shader &shader, const survey &uses,
                   type_table &types, interface_writer &interface, code_builder &code,
                   expression_writer &expressions, std::span<binding> bindings)
      : module(module), shader(shader), uses(uses), types(types), interface(interface), code(code),
        expressions(expressions), bindings(bindings),
        values(module, shader, uses, types, code, bindings)
   {
   }

   /// Writes the entry point and all that it calls, and gives its id.
   spirv_id write_all();

private:
   struct open_construct {
      const ir_statement *statement;
      join *merge;
      join *continue_target;
   };

   /// A condition without the negations around it.
   struct branch_condition {
      spirv_id id;
      bool is_negated;
   };

   void write_function(function_instance instance);
   word_list write_signature(const function_instance &instance);
   void bind_parameters(const function_instance &instance, const word_list &ids);
   void write_list(const ir_list &list);
   void write_scope(const ir_list &list);
   void write_statement(const ir_statement &statement);
   void write_assignment(const ir_assign &assign);
   void write_effect(const ir_effect &effect);
   void set_variable(const ir_variable &variable, spirv_id value);
   void write_return(const ir_expression *value);

   branch_condition condition_of(const ir_expression *condition);
   void branch_on(branch_condition condition, spirv_id if_true, spirv_id if_false);
   join &target_of(const ir_statement &jump);
   void jump_to(join &target);
   void start_merge(const join &merge);
   bool write_conditional_jump(const ir_if &branch);
   void write_if(const ir_if &branch);
   void write_block(const ir_block &block);
   void write_switch(const ir_switch &choice);
   std::vector<join> write_switch_header(const ir_switch &choice, join &merge);
   void write_loop(const ir_loop &loop);

   module_builder &module;
   const ir_shader &shader;
   const survey &uses;
   type_table &types;
   interface_writer &interface;
   code_builder &code;
   expression_writer &expressions;
   std::span<binding> bindings;
   promotion values;
   const ir_function *function = nullptr;
   std::vector<open_construct> constructs;
   unsigned continuing_depth = 0;
};

} // namespace tepui::spirv_output
