#pragma once

#include "compiler/spirv/writer/module.h"

namespace tepui::spirv_output {

enum class block_role : uint8_t { none, block, buffer_block };

/// What SPIR-V's types say beyond the IR's. The default is the form of a value.
struct type_form {
   const ir_layout *layout = nullptr;
   image_format format = image_format::unknown;
   /// For a block in memory, or arrays of one. Unless a layout is given, the block has its own.
   block_role role = block_role::none;
   /// For a uniform of OpenGL's default block that has booleans in it.
   bool is_loose_uniform = false;

   /// Whether the API sees it, so that its booleans are integers.
   bool is_external() const { return layout || role != block_role::none || is_loose_uniform; }
   /// The form of a member, element, column or component.
   type_form of_part(const ir_type &whole, uint32_t index) const;
};

/// What a variable of the IR is in the module.
struct binding {
   /// A pointer, or the current value. A value that is 0 is undefined.
   spirv_id id = 0;
   bool is_bound = false;
   bool is_pointer = false;
   /// An opaque parameter, whose argument was picked by a nonuniform index.
   bool is_nonuniform = false;
   uint8_t access = 0; ///< memory_access bits
   spv::StorageClass storage = spv::StorageClassFunction;
   type_form form;
};

/// Declares each type and constant once.
class type_table {
public:
   /// The bindings give the ids of the specialization constants that size arrays.
   type_table(module_builder &module, const ir_shader &shader, std::span<const binding> bindings);

   spirv_id of(const ir_type *type)
   {
      const spirv_id id = facts[type->id].plain;
      return id ? id : declare_plain(type);
   }
   spirv_id of(base_type base, unsigned components = 1)
   {
      return of(vector_type(base, components));
   }
   spirv_id of(const ir_type *type, type_form form);
   spirv_id pointer(spv::StorageClass storage, spirv_id pointee);
   /// The OpTypeImage of an image, a texture or a sampled texture.
   spirv_id image(const ir_type &type, image_format format);
   /// False where SPIR-V has the image stand for the sampled texture.
   bool is_combined(const ir_type &type) const;
   /// What OpUMulExtended, ModfStruct and the like return.
   spirv_id pair(const ir_type *first, const ir_type *second);
   static type_form pointee_form(const ir_type &reference);

   /// Declares an input or output block with some of its members, given as bits if it has up to 64.
   spirv_id declare_interface_block(const ir_type &block, uint64_t kept_members);
   bool is_declared(const ir_type &type) const { return facts[type.id].plain != 0; }
   /// Where a member is, once others are left out.
   uint32_t member_position(const ir_type &structure, uint32_t index) const;

   /// Whether a value has scalars of that base type, not counting what references point to.
   bool contains(const ir_type *type, base_type base)
   {
      return contents(type) >> unsigned(base) & 1;
   }

   /// Whether a specialization constant sizes any array in it.
   bool has_specialized_size(const ir_type *type) { return contents(type) & specialized_size_bit; }
   uint32_t largest_scalar_bytes(const ir_type *type);
   /// Whether any 8- or 16-bit type has been declared.
   bool has_narrow_types() const { return declares_narrow_type; }
   /// Of an array; 0 if it is unsized.
   spirv_id length_of(const ir_type &array);

   spirv_id constant(const ir_type *type, const ir_scalar *values);
   spirv_id constant(const ir_type *type, const ir_scalar *values, type_form form);
   /// Of a scalar or vector, with the same bits in every component.
   spirv_id splat_constant(const ir_type *type, ir_scalar bits);
   spirv_id int_constant(int32_t value) { return scalar(base_type::int32, uint32_t(value)); }
   spirv_id uint_constant(uint32_t value) { return scalar(base_type::uint32, value); }
   /// As int_constant, but faster for the small numbers that access chains are full of.
   spirv_id index_constant(uint32_t value);
   spirv_id undefined(const ir_type *type);
   /// The one or two words that spell a number in OpConstant and OpSwitch.
   static void add_literal(word_list &list, base_type base, ir_scalar bits);

private:
   /// Beside a bit for each base type.
   static constexpr uint32_t specialized_size_bit = 1U << 31;

   struct type_facts {
      spirv_id plain = 0;
      uint32_t contents = 0;
      uint64_t kept_members = UINT64_MAX;
   };

   spirv_id declare_plain(const ir_type *type);
   spirv_id declare(const ir_type *type, type_form form);
   spirv_id declare_numeric(const ir_type &type);
   spirv_id declare_array(const ir_type &type, type_form form);
   spirv_id declare_structure(const ir_type &type, type_form form);
   void decorate_member(spirv_id structure, uint32_t position, const ir_member &member,
                        const ir_layout::member *placed, block_role role);
   spirv_id declare_reference(const ir_type &type);
   void complete_references();
   spirv_id declare_opaque(const ir_type &type, image_format format);
   void require_for_image(const ir_type &type, image_format format);
   uint32_t contents(const ir_type *type);
   spirv_id scalar(base_type base, ir_scalar bits);
   spirv_id composite_constant(const ir_type *type, const ir_scalar *values, type_form form = {});

   module_builder &module;
   const ir_shader &shader;
   std::span<const binding> bindings;
   std::span<type_facts> facts;
   /// References that have their OpTypeForwardPointer, and how many types are being declared.
   std::vector<const ir_type *> pending_references;
   unsigned depth = 0;
   bool declares_narrow_type = false;
   std::array<spirv_id, 16> small_indices = {};
};

inline bool is_narrow(base_type base)
{
   return (is_integer(base) || is_float(base)) && bit_size(base) < 32;
}

/// Whether GLSL ES lets a value of this type and precision be computed in 16 bits.
bool is_relaxed(const ir_type &type, precision_level precision);

/// The decorations that stand for memory_access bits, on a variable or else on a member.
void decorate_access(module_builder &module, const ir_shader &shader, uint8_t access,
                     spirv_id target, std::optional<uint32_t> member = {});

} // namespace tepui::spirv_output
