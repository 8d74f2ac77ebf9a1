#pragma once

#include "compiler/ir/opcodes.h"
#include "compiler/ir/scalar.h"
#include "compiler/ir/variable.h"

namespace tepui {

struct ir_function;

/// The result has `count` components; a scalar may be swizzled too.
struct ir_swizzle {
   uint8_t count;
   uint8_t components[4];

   static constexpr ir_swizzle range(unsigned first, unsigned count)
   {
      ir_swizzle result{uint8_t(count), {}};
      for (unsigned i = 0; i < count; i++)
         result.components[i] = uint8_t(first + i);
      return result;
   }

   /// The components whose bits are set, in order.
   static constexpr ir_swizzle of_mask(unsigned mask)
   {
      ir_swizzle result{};
      for (uint8_t i = 0; i < 4; i++) {
         if (mask >> i & 1)
            result.components[result.count++] = i;
      }
      return result;
   }
};

/// The operands of a texture operation: those present, in this order.
TEPUI_NAMED_ENUM(texture_role, texture,
                 // With the layer last, but neither the projector nor the reference value.
                 coordinate, projector, compare, bias, lod, gradient_x, gradient_y, offset,
                 // A constant ivec2[4].
                 offsets, sample, min_lod, component,
                 // The four components that image_store writes.
                 value)

constexpr unsigned texture_role_count = unsigned(texture_role::value) + 1;

TEPUI_NAMED_ENUM(derivative_precision, any, coarse, fine)

TEPUI_NAMED_ENUM(ray_query_property, t_min, flags, world_ray_direction, world_ray_origin,
                 candidate_aabb_opaque, intersection_type, t, instance_custom_index, instance_id,
                 shader_record_offset, geometry_index, primitive_index, barycentrics, front_face,
                 object_ray_direction, object_ray_origin, object_to_world, world_to_object)

TEPUI_NAMED_ENUM(memory_scope, none, invocation, subgroup, workgroup, shader_call, queue_family,
                 device)

/// The bits of SPIR-V's memory semantics, which GLSL's gl_Semantics* constants share.
enum memory_semantics : uint16_t {
   semantics_acquire = 0x2,
   semantics_release = 0x4,
   semantics_acquire_release = 0x8,
   semantics_buffer = 0x40,
   semantics_shared = 0x100,
   semantics_atomic_counter = 0x400,
   semantics_image = 0x800,
   semantics_output = 0x1000,
   semantics_make_available = 0x2000,
   semantics_make_visible = 0x4000,
   semantics_volatile = 0x8000,
};

struct ir_memory_order {
   memory_scope execution;
   memory_scope memory;
   uint16_t semantics;
};

struct ir_reduction {
   /// add, multiply, min, max, a bitwise or logical operation, or not_equal for a logical XOR.
   opcode operation;
   /// 0 for the whole subgroup.
   uint8_t cluster_size;
};

struct ir_access {
   /// In bytes, of the whole address.
   uint16_t alignment;
   uint8_t flags; ///< memory_access bits
};

/// Some of the words of a vertex or patch, numbered as in interface_words.h.
struct ir_words {
   uint16_t first;
   uint16_t count;
   bool is_patch;

   bool operator==(const ir_words &) const = default;
};

/// The opcode table says which member is in use. Start from `ir_payload{}` or a designated
/// initialiser; `same_payload` compares.
union ir_payload {
   uint64_t number;
   /// Flattened in order: members, elements, columns, components. Never changed, so nodes share it.
   const ir_scalar *values;
   ir_variable *variable;
   ir_function *function;
   const char *text;
   ir_swizzle swizzle;
   /// A bit for each texture_role present.
   uint16_t roles;
   ir_memory_order order;
   ir_reduction reduction;
   ir_access access;
   ir_words words;
};

/// A node of an expression tree, tagged by its opcode. It has one parent; its operands follow it in
/// memory. Make one with ir_builder.
struct ir_expression {
   opcode op;
   /// Must be computed as written: no fusing, reordering or assuming away NaNs and signed zeros.
   bool is_precise : 1;
   /// On an index into an array of descriptors: it may differ between invocations.
   bool is_nonuniform : 1;
   /// GLSL ES lets this be computed at medium precision.
   bool is_relaxed : 1;
   uint32_t operand_count;
   const ir_type *type;
   ir_payload payload;

   std::span<ir_expression *> operands()
   {
      return {reinterpret_cast<ir_expression **>(this + 1), operand_count};
   }
   std::span<ir_expression *const> operands() const
   {
      return {reinterpret_cast<ir_expression *const *>(this + 1), operand_count};
   }
   ir_expression *operand(unsigned index) const
   {
      assert(index < operand_count);
      return operands()[index];
   }

   bool has(uint16_t property) const { return info(op).has(property); }
   bool is_constant() const { return op == opcode::constant; }

   std::span<const ir_scalar> values() const
   {
      assert(is_constant());
      return {payload.values, type->components};
   }
   /// The value of a constant scalar integer or boolean.
   int64_t integer_value() const { return to_integer(values()[0], type->base); }
   /// Whether this is a constant scalar, vector or matrix with that value in every component.
   bool is_constant_of(double value) const;

   ir_variable *variable() const
   {
      assert(op == opcode::variable);
      return payload.variable;
   }
   uint32_t member_index() const
   {
      assert(op == opcode::member);
      return uint32_t(payload.number);
   }
   const ir_swizzle &swizzle() const
   {
      assert(op == opcode::swizzle);
      return payload.swizzle;
   }
   ir_function *callee() const
   {
      assert(op == opcode::call);
      return payload.function;
   }
   /// Null if the role is absent.
   ir_expression *texture_operand(texture_role role) const;

   /// What is left after taking off members, indices and swizzles.
   const ir_expression *root() const
   {
      const ir_expression *node = this;
      while (node->op == opcode::member || node->op == opcode::index || node->op == opcode::swizzle)
         node = node->operand(0);
      return node;
   }
   /// Null if the root is no variable.
   ir_variable *root_variable() const
   {
      const ir_expression *node = root();
      return node->op == opcode::variable ? node->payload.variable : nullptr;
   }
   /// Whether this names a place: members and indices, but no swizzle, on a variable or memory.
   bool is_path() const;
   /// Whether the root is memory that others can write, which only `load` may read.
   bool is_in_memory() const;
};

static_assert(sizeof(ir_expression) == 24);

/// For two nodes of the same opcode and type.
bool same_payload(const ir_expression &left, const ir_expression &right);

/// Whether two trees of one shader are written alike, flags included.
bool same_tree(const ir_expression &left, const ir_expression &right);

/// The layout at a path into a block or behind a reference, else null. A matrix's column and a
/// vector's component have the layout of the whole.
const ir_layout *layout_at(const ir_expression &path);

/// The memory_access bits of the variable and of every member along a path.
uint8_t access_at(const ir_expression &path);

} // namespace tepui
