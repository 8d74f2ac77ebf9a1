#pragma once

#include "compiler/spirv/writer/survey.h"
#include "compiler/spirv/writer/types.h"

namespace tepui::spirv_output {

/// Declares the variables outside functions, and the entry point that lists them.
class interface_writer {
public:
   interface_writer(module_builder &module, const ir_shader &shader, const survey &uses,
                    type_table &types, std::span<binding> bindings)
      : module(module), shader(shader), uses(uses), types(types), bindings(bindings)
   {
   }

   /// The capabilities of the stage, which come before all else.
   void begin();
   /// Those that stay although the code may not mention them.
   void declare_interface();
   /// Binds a constant or a variable outside functions, unless it is bound.
   const binding &declare(const ir_variable &variable);
   /// A private variable that holds a constant, so that it can be indexed.
   spirv_id table(const ir_type *type, spirv_id constant);
   /// A bare OpVariable.
   spirv_id add_variable(spv::StorageClass storage, spirv_id type, spirv_id initializer = 0);
   /// Its name, its precision, and what a pointer to references must say.
   void describe(const ir_variable &variable, spirv_id id, bool is_pointer);
   /// A block may declare a built-in without the capability to use it.
   void use_builtin(builtin_variable builtin);

   void write_entry_point(spirv_id function);

private:
   /// A variable, or a member of a block.
   struct decorated {
      spirv_id id;
      std::optional<uint32_t> member;
   };

   void decorate(decorated target, spv::Decoration decoration, words arguments = {});
   binding declare_in_memory(const ir_variable &variable);
   spv::StorageClass storage_of(const ir_variable &variable);
   void check_resource(const ir_variable &variable);
   void decorate_resource(const ir_variable &variable, spirv_id id);
   uint64_t kept_members(const ir_type &block) const;
   void declare_stage_block(const ir_variable &variable);
   void decorate_stage_variable(const ir_variable &variable, binding &bound);
   void decorate_stage_value(const ir_variable &variable, decorated target, const ir_type &type,
                             const ir_qualifiers &qualifiers);
   void decorate_interpolation(const ir_variable &variable, decorated target, const ir_type &type,
                               const ir_qualifiers &qualifiers);
   void decorate_capture(spirv_id id, const ir_qualifiers &qualifiers);
   bool is_volatile(builtin_variable builtin) const;
   void use_layer_or_viewport(builtin_variable builtin);
   spirv_id workgroup_size();

   void add_mode(spv::ExecutionMode mode, words arguments = {});
   void write_workgroup_modes();
   void write_primitive_modes();
   void write_fragment_modes();

   module_builder &module;
   const ir_shader &shader;
   const survey &uses;
   type_table &types;
   std::span<binding> bindings;
   std::vector<spirv_id> listed_variables;
   size_t variable_count = 0;
   spirv_id entry_function = 0;
   spirv_id workgroup_size_id = 0;
   bool writes_depth = false;

public:
   /// Set by the code that enters a critical section.
   bool uses_interlock = false;
};

} // namespace tepui::spirv_output
