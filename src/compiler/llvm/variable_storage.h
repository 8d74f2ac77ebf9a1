#pragma once

#include "compiler/analysis/flow_values.h"
#include "compiler/llvm/shader_target.h"

namespace tepui {

/// A scalar or vector within a variable, by its flattened components.
struct variable_place {
   struct dynamic_step {
      /// In 32 bits.
      llvm_value index;
      uint32_t stride;
      uint32_t count;
   };

   const ir_variable *variable = nullptr;
   const ir_type *type = nullptr;
   uint32_t first = 0;
   std::vector<dynamic_step> steps;
};

/// Holds an invocation's own variables and the constant ones.
///
/// Each scalar is an SSA value, and a dynamic index selects among them. Only a large variable that
/// is indexed dynamically is in memory, with the same stride for all its scalars.
class variable_storage {
public:
   /// Selecting costs an instruction for each scalar, so larger variables go to memory.
   variable_storage(const ir_shader &shader, shader_target &target, uint32_t most_selected = 64);
   virtual ~variable_storage() = default;

   /// The swizzle is of the place. What was never written is undefined.
   components read(const variable_place &place, const ir_swizzle &swizzle);
   /// The value has a component for each of the swizzle's.
   void write(const variable_place &place, const ir_swizzle &swizzle, const components &value);

   /// Calls `visit(slot, type)` for each slot that an assignment may change.
   template <typename Visit>
   void for_each_written_slot(const ir_assign &assign, Visit &&visit);

   /// Every output that the shader writes, as it is now.
   std::vector<output_value> outputs();

   /// Null in a slot that was never written.
   flow_values<llvm_value> slots;

protected:
   struct home {
      static constexpr uint32_t no_slot = ~0U;

      bool is_indexed = false;
      uint8_t scalar_bytes = 0;
      uint32_t first_slot = no_slot;
      llvm_value memory = nullptr;
   };

   // Variables in memory, as a target with scalar values holds them.
   virtual llvm_value allocate(uint32_t bytes) { return build.allocate(bytes); }
   virtual components read_memory(const variable_place &place, const ir_swizzle &swizzle);
   virtual void write_memory(const variable_place &place, const ir_swizzle &swizzle,
                             const components &value);

   home &home_of(const ir_variable &variable);

private:
   llvm_value create_table(const ir_variable &variable, unsigned scalar_bytes);
   llvm_value scalar_at(const variable_place &place, uint32_t component);
   llvm_value select_scalar(const variable_place &place, size_t step, uint32_t component);
   void write_scalar(const variable_place &place, size_t step, uint32_t component,
                     llvm_value condition, llvm_value value);
   llvm_value address_of(const variable_place &place, uint32_t component);
   /// The first component of each place that a path may name.
   static std::vector<uint32_t> possible_places(const ir_expression &path);

   const ir_shader &shader;
   shader_target &target;
   llvm_builder &build;
   const uint32_t most_selected;
   std::vector<home> homes;
};

template <typename Visit>
void variable_storage::for_each_written_slot(const ir_assign &assign, Visit &&visit)
{
   const ir_variable *variable = assign.target->root_variable();
   if (!variable || variable->is_immutable() || home_of(*variable).memory)
      return;
   const ir_type *type = assign.target->type;
   for (const uint32_t first : possible_places(*assign.target)) {
      for (unsigned i = 0; i < type->rows; i++) {
         if (!assign.write_mask || assign.write_mask >> i & 1)
            visit(home_of(*variable).first_slot + first + i, build.type_of(type->base));
      }
   }
}

} // namespace tepui
