#pragma once

#include "compiler/spirv/writer/code.h"
#include "compiler/spirv/writer/interface.h"

namespace tepui::spirv_output {

/// A function as one call needs it. SPIR-V's types and decorations say things of an opaque argument
/// that the IR leaves to the caller, such as an image's format, so one function may take several.
struct function_instance {
   const ir_function *function;
   spirv_id id;
   /// For each parameter that is opaque, all but the id.
   std::span<const binding> parameters;
};

/// Writes expressions and effects, and reads and writes memory.
class expression_writer {
public:
   expression_writer(module_builder &module, const ir_shader &shader, const survey &uses,
                     type_table &types, interface_writer &interface, code_builder &code,
                     std::span<binding> bindings)
      : module(module), shader(shader), uses(uses), types(types), interface(interface), code(code),
        bindings(bindings)
   {
   }

   spirv_id value(const ir_expression &node)
   {
      return code.or_undefined(value_if_defined(node), node.type);
   }
   /// 0 for an undefined value, and for an effect that has no result.
   spirv_id value_if_defined(const ir_expression &node);
   /// Whether a path leads into an OpVariable or through a reference, rather than into a value.
   bool is_addressable(const ir_expression &path);
   /// To a path that is addressable.
   void store(const ir_expression &path, spirv_id stored, unsigned write_mask);
   /// What a variable that is a value holds, once a path into it is written.
   spirv_id updated(const ir_expression &path, spirv_id stored, unsigned write_mask);
   /// Declares the variable if this is its first mention.
   const binding &binding_of(const ir_variable &variable);
   /// Forgets the OpVariables of the function.
   void end_function();

   /// Declares them all, each after those that it depends on.
   void declare_specialization_constants();
   /// At the start of the entry point, computes those that OpSpecConstantOp cannot.
   void compute_remaining_constants();

   /// Those that calls have asked for so far.
   std::vector<function_instance> instances;
   /// Results that may be unused, of instructions that must stay.
   std::vector<spirv_id> effects;

private:
   /// A pointer, and indices that are yet to be applied to it.
   struct place {
      spirv_id base;
      word_list indices;
      const ir_type *type;
      type_form form;
      spv::StorageClass storage;
      uint8_t access = 0; ///< memory_access bits
      uint8_t flags = 0;  ///< result_flags
      bool is_read_only = false;
      /// What the address is a multiple of, behind a reference.
      uint32_t alignment = 0;
   };

   /// An image, with or without its sampler.
   struct image_value {
      spirv_id id;
      const ir_type *type;
      image_format format;
      uint8_t access;
      uint8_t flags;
   };

   // expressions.cpp
   spirv_id constant(const ir_type *type, const ir_scalar *values);
   spirv_id read_part(const ir_expression &node);
   spirv_id swizzle(const ir_expression &node);
   spirv_id construct(const ir_expression &node);
   spirv_id masked(spirv_id old, const ir_type *type, spirv_id stored, unsigned write_mask);
   spirv_id convert(spirv_id operand, const ir_type *from, base_type base, uint8_t flags = 0);
   spirv_id convert_integer(spirv_id operand, const ir_type *from, const ir_type *to);
   spirv_id bitcast(spirv_id operand, const ir_type *from, const ir_type *to);
   spirv_id value_as(const ir_expression &node, base_type base);
   spirv_id apply(opcode op, base_type base, const ir_type *type, words operands,
                  uint8_t flags = 0);
   spirv_id operation(const ir_expression &node);
   spirv_id product(const ir_expression &node);
   spirv_id half_of_pair(const ir_expression &node);
   static uint8_t flags_of(const ir_expression &node);

   // bits.cpp
   spirv_id bit_operation(const ir_expression &node);
   spirv_id narrow_bit_operation(const ir_expression &node);
   spirv_id wide_bit_operation(const ir_expression &node);
   spirv_id wide_bitfield(const ir_expression &node);

   // places.cpp
   place place_of(const ir_expression &path, unsigned spare_indices = 0);
   place root_place(const ir_expression &root, unsigned index_count);
   place scratch(const ir_type *type, unsigned index_count);
   void enter_part(place &where, uint32_t index);
   void enter_index(place &where, const ir_expression &index);
   void enter_element(place &where, spirv_id index);
   void require_for_descriptor_index(const place &array, const ir_expression &node);
   place branch_off(const place &where);
   spirv_id pointer_to(const place &where);
   void add_memory_operands(word_list &operands, const place &where, bool writes);
   spirv_id load(const place &where, uint8_t flags = 0);
   void store(const place &where, spirv_id stored);
   bool can_copy_logically(const ir_type *type);
   bool takes_loop(const place &where);
   void copy(const place &from, const place &to);
   spirv_id change_form(spirv_id source, const ir_type *type, type_form from, type_form to);
   spirv_id array_length(const ir_expression &array);

   // textures.cpp
   image_value load_image(const ir_expression &node, bool with_sampler);
   spirv_id texture_coordinate(const ir_expression &node, bool projects);
   void add_image_operands(word_list &operands, const ir_expression &node,
                           const image_value &image);
   spirv_id texture_lookup(const ir_expression &node);
   spirv_id texture_query(const ir_expression &node);
   spirv_id image_access(const ir_expression &node);
   spirv_id texel_pointer(const ir_expression &texel);
   bool has_derivatives() const;

   // effects.cpp
   spirv_id effect(const ir_expression &node);
   void check_stage(const ir_expression &node);
   spirv_id plain_effect(const ir_expression &node);
   spirv_id call(const ir_expression &node);
   spirv_id opaque_argument(const ir_expression &argument, binding &parameter);
   spirv_id scope(memory_scope wanted);
   ir_memory_order valid_order(ir_memory_order order) const;
   void barrier(ir_memory_order order);
   spirv_id atomic(const ir_expression &node);
   void require_for_atomic(opcode op, base_type base);
   spirv_id derivative(const ir_expression &node);
   void emit_primitive_part(const ir_expression &node);
   spirv_id debug_printf(const ir_expression &node);

   // subgroups.cpp
   spirv_id subgroup_operation(const ir_expression &node);
   spirv_id subgroup_reduction(const ir_expression &node);
   spirv_id subgroup_broadcast(const ir_expression &node);

   // specialization.cpp
   bool is_specializable(const ir_expression &node);
   /// The id of a constant or specialization constant; 0 if it takes code.
   spirv_id constant_value(const ir_expression &node);
   void declare_specialization_constant(const ir_variable &variable);

   module_builder &module;
   const ir_shader &shader;
   const survey &uses;
   type_table &types;
   interface_writer &interface;
   code_builder &code;
   std::span<binding> bindings;
   std::vector<uint32_t> function_variables;
   std::vector<const ir_variable *> remaining_constants;
};

} // namespace tepui::spirv_output
