#pragma once

#include "compiler/ir/types.h"
#include "util/source_location.h"

#include <cassert>

namespace tepui {

struct ir_expression;

TEPUI_NAMED_ENUM(variable_mode,
                 // Belonging to one function. A temporary is assigned once, and whole.
                 temporary, local, parameter_in, parameter_out, parameter_inout,
                 // Belonging to one invocation.
                 global, output,
                 // Read-only. `uniform` is for opaque types and OpenGL's default block.
                 constant, specialization_constant, input, uniform, uniform_buffer, push_constant,
                 shader_record,
                 // Memory that others can write.
                 storage_buffer, shared, task_payload, ray_payload, incoming_ray_payload,
                 hit_attribute, callable_data, incoming_callable_data)

/// Names the piece of OpenGL state behind one vec4 of a built-in uniform.
struct ir_state_slot {
   /// What state, then its indices. The GLSL built-ins define the meaning.
   uint16_t tokens[4];
   /// Two bits for each component of the uniform: where in the state's vec4 it is.
   uint8_t swizzle;
};

/// Made by ir_shader::create_variable. Shaders hold thousands, so every byte counts.
class ir_variable {
public:
   static constexpr int32_t unset = ir_qualifiers::unset;

   const ir_type *type = nullptr;
   /// Null for a temporary, and empty for a block that has no instance name.
   const char *name = nullptr;
   /// A constant; for a derived specialization constant, an expression of others. Variables that
   /// belong to a function have none.
   ir_expression *initializer = nullptr;

   /// Dense: the index in ir_shader::variables.
   uint32_t id = 0;
   source_location declared_at;
   ir_qualifiers qualifiers;
   int32_t binding = unset;
   /// A specialization constant's id, an atomic counter's offset, or a subpass input's attachment.
   int32_t number = unset;
   uint8_t set = 0;
   variable_mode mode = variable_mode::temporary;
   /// For a built-in: one more than the index of the extension that warns about its use, or 0.
   uint8_t extension_warning = 0;

   /// An output of a tessellation control or mesh shader, which other invocations see.
   bool is_shared_output : 1 = false;
   /// The source uses it, even if only in dead code. Linking rules ask.
   bool is_statically_used : 1 = false;
   bool is_statically_written : 1 = false;
   /// A built-in that the source did not redeclare.
   bool is_implicit : 1 = false;
   /// `const` on a parameter or local, or a built-in that cannot be written.
   bool is_declared_const : 1 = false;
   bool has_explicit_set : 1 = false;

   bool belongs_to_function() const { return mode <= variable_mode::parameter_inout; }
   bool is_parameter() const
   {
      return belongs_to_function() && mode >= variable_mode::parameter_in;
   }
   bool is_read_only() const
   {
      return mode >= variable_mode::constant && mode <= variable_mode::shader_record;
   }
   /// Whether every read gives the same value.
   bool is_immutable() const { return mode == variable_mode::temporary || is_read_only(); }
   /// Whether it is read by `load` statements, never by expressions.
   bool is_memory() const { return mode >= variable_mode::storage_buffer || is_shared_output; }

   /// The highest constant index used, or -1: first of the variable itself, then of each member of
   /// its interface block. It sizes implicit arrays and bounds redeclarations. Empty if not
   /// tracked.
   std::span<int32_t> highest_indices() const
   {
      return holds == extra::highest_indices ? *indices : std::span<int32_t>();
   }

   /// Empty unless this is a built-in uniform.
   std::span<const ir_state_slot> state_slots() const
   {
      return holds == extra::state_slots ? *slots : std::span<const ir_state_slot>();
   }

   /// Starts every index at -1. A variable has these or state slots, never both.
   void track_highest_indices(arena &memory);
   void set_state_slots(arena &memory, std::span<const ir_state_slot> state);

private:
   friend class ir_remapper;

   enum class extra : uint8_t { nothing, highest_indices, state_slots };

   extra holds : 2 = extra::nothing;
   union {
      const std::span<int32_t> *indices = nullptr;
      const std::span<const ir_state_slot> *slots;
   };
};

static_assert(sizeof(ir_variable) <= 64);

} // namespace tepui
