#pragma once

#include "compiler/analysis/uniformity.h"
#include "compiler/llvm/variable_storage.h"

namespace tepui {

/// Emits the statements that are not control flow, and the expressions of those that are.
class expression_emitter {
public:
   expression_emitter(const ir_shader &shader, shader_target &target, variable_storage &variables)
      : variables(variables), shader(shader), target(target), build(target.build)
   {
   }

   /// No component is LLVM's `undef`, which could be another value at each use.
   components evaluate(const ir_expression &node);
   void assign(const ir_assign &statement);
   /// Any effect that does not end the invocation.
   void perform(const ir_effect &statement);

   /// Made when first asked for: most shaders for a GPU index nothing dynamically.
   const uniformity &uniform_values();

   variable_storage &variables;
   /// How many operations so far depend on which invocations run them together: those of subgroups,
   /// and those that take one invocation's descriptor index for all.
   uint32_t lockstep_operations = 0;

private:
   /// These may give undefined components.
   components evaluate_loosely(const ir_expression &node);
   components evaluate_swizzle(const ir_expression &node, const ir_swizzle &swizzle);
   components evaluate_index(const ir_expression &node);

   components evaluate_bitcast(const ir_expression &node);
   components evaluate_conversion(const ir_expression &node);
   components evaluate_per_component(const ir_expression &node);
   components evaluate_effect(const ir_expression &node);
   components evaluate_interpolation(const ir_expression &node);
   llvm_value evaluate_atomic(const ir_expression &node);
   llvm_value evaluate_word(const ir_expression &node);

   variable_place place_in_variable(const ir_expression &path);
   memory_place place_in_memory(const ir_expression &path);
   descriptor_reference descriptor(const ir_expression &path);
   texture_call describe_image(const ir_expression &node, const ir_expression &image);
   texture_call describe_texture(const ir_expression &node);
   bool is_uniform(const ir_expression &value);

   const ir_shader &shader;
   shader_target &target;
   llvm_builder &build;
   std::optional<uniformity> analysis;
};

} // namespace tepui
